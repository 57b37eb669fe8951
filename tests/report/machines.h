/* Made-up results whose times and energies follow known laws. No such machine was measured. */
#ifndef BW_TESTS_REPORT_MACHINES_H
#define BW_TESTS_REPORT_MACHINES_H

#include <bandwise/bench.h>

typedef struct made_up {
    const char *machine, *device;
    bool cpu;
    double
        slowness; /* times the reference device's times, whose roofs are 10 GB/s and 100 GFLOP/s */
    double watts; /* 0: no sensor */
    const char *rail;   /* in the total; there is another that isn't */
    double strategy[3]; /* the times of task, data and blas over the default's; 0: it can't run */
    double noise;       /* the most that a time is off, as a share */
} made_up;

/* On the reference device a stage takes FIXED_SECONDS, and its nanoseconds for each pixel. */
#define FIXED_SECONDS 1e-4

/* `classify knn` has three stages and `classify gaussian` two, each at six sizes, with every
 * strategy and variant at the largest. `pca` has one size and no strategies. */
#define KNN_NANOSECONDS 200.0
#define LARGEST_PIXELS (479 * 552)

bw_bench_results make_up(made_up recipe);

/* The case on the largest input, to change. `variant` is NULL unless the kind has one. */
bw_bench_case *case_of(const bw_bench_results *results, const char *form, bw_bench_kind kind,
                       const char *variant);

#endif
