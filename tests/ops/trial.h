/* A trial runs one variant on one case, and compares what it gives with the oracle's answer. */
#ifndef BW_TESTS_OPS_TRIAL_H
#define BW_TESTS_OPS_TRIAL_H

#include "src/ops/common/cube.h"
#include "tests/ops/scene.h"

enum case_use {
    FULL = 1 << 0,    /* for every variant */
    DEFAULT = 1 << 1, /* only for a device's default: it proves code that the variants share */
    TINY = 1 << 2,    /* for simulators: small, but enough for several work-groups */
    TUNED = 1 << 3    /* for every candidate of every tunable */
};

/* How every operation's own description of a case starts. */
typedef struct test_case {
    const char *name;
    unsigned uses;
} test_case;

/* Whatever is made through the plan is released after the case. */
typedef struct trial {
    bw_plan plan;
    bw_cube cube; /* for an operation that reads one */
    uint64_t random;
    bool once; /* on a slow simulator: don't run again for the same answer */
    bw_error *error;
} trial;

typedef struct case_list {
    const void *first;
    int32_t count;
    size_t size;
} case_list;

#define CASE_LIST(array)                                                                           \
    {                                                                                              \
        (array), BW_COUNT(array), sizeof *(array)                                                  \
    }

typedef struct check {
    const char *operation;
    bw_status (*run)(trial *test, const void *description);
    const case_list *lists[2];
} check;

extern const check nearest_check;
extern const check calibrate_check, means_check, covariance_check, jacobi_check, nipals_check,
    projection_check, svm_check, kernel_svm_check, pack_check, assign_check, scatter_check,
    terrain_check, terrain_gradient_check, guide_check, knn_filter_check, gaussian_check;
extern const check pyramid_check, cascade_check;
extern const check dense_check, optimizer_check, codec_check;

double *trial_doubles(trial *test, int64_t count);

/* A buffer for results. It starts as poison, which no kernel may give, and has more after its end.
 */
bw_status trial_output(trial *test, int64_t count, size_t size, bw_buffer **buffer);

/* Rounds `values` in place to float32, and puts them in a buffer that is guarded likewise. */
bw_status trial_input(trial *test, double *values, int64_t count, bw_buffer **buffer);

/* Both fail if anything was written past the end. */
bw_status trial_read_bytes(trial *test, bw_buffer *buffer, int64_t count, uint8_t **bytes);
bw_status trial_read_floats(trial *test, bw_buffer *buffer, int64_t count, double **values);

/* NaN matches only NaN. `index` says which of `what` it is. */
bw_status expect_near(trial *test, const char *what, int64_t index, double actual, double expected,
                      double tolerance);
bw_status expect_all_near(trial *test, const char *what, const double *actual,
                          const double *expected, int64_t count, double tolerance);

/* Each pixel's winner must be a plane that is within `tolerance` of the largest there. */
bw_status expect_winners(trial *test, const uint8_t *winners, const oracle_planes *planes,
                         double tolerance);

/* Of two runs that should agree to the byte. */
bw_status expect_same_winners(trial *test, const uint8_t *actual, const uint8_t *expected,
                              int64_t count);

#endif
