/* Benchmarks from any number of machines as one HTML page, with its figures and tables as files.
 *
 * The charts are drawn by gnuplot, which runs as a child process and is given nothing but numbers.
 * Only correct cases are drawn, ranked or fitted. docs/report.md explains each section. */
#ifndef BANDWISE_BENCH_REPORT_H
#define BANDWISE_BENCH_REPORT_H

#include <bandwise/bench.h>

#define BW_MAX_REPORTED_DEVICES 32
#define BW_MAX_PREDICTED_SIZES 8

typedef struct bw_bench_report_options {
    const char *title;
    /* A device that is in several results, with the same machine, driver, power mode and version of
     * bandwise, is shown once with the latest of each case, unless this is set. */
    bool separate;
    /* NULL, or a name for each device, in the order in which the page would list them. */
    const char *const *labels;
    int32_t label_count;
    const int64_t *sizes; /* numbers of items, such as pixels, to predict time and energy for */
    int32_t size_count;
    const char *gnuplot; /* a path, or a name to find through PATH */
} bw_bench_report_options;

BW_API bw_bench_report_options bw_bench_report_defaults(void);

/* A figure as SVG, or a table as CSV or LaTeX. */
typedef struct bw_report_export {
    const char *name; /* of small letters, digits and hyphens, with .svg, .csv or .tex */
    const char *text;
} bw_report_export;

typedef struct bw_estimate {
    double value; /* NaN if fewer than three sizes were measured */
    /* The largest relative error at a measured size, when that size was left out of the fit. */
    double held_out_error;
    /* How many times the size is above the largest measured, or below the smallest; else 1. */
    double extrapolation;
} bw_estimate;

typedef struct bw_prediction {
    const char *device, *job, *series;
    const char *units; /* what the items are, such as "pixels" */
    int64_t items;
    bw_estimate seconds, joules;
    const char *rails; /* that the joules cover, or "not measured" and why */
} bw_prediction;

/* Pennycook's performance portability: the harmonic mean of an efficiency over the devices on which
 * the job was benchmarked, and 0 if any of them can't run it correctly. NaN: not known. */
typedef struct bw_portability {
    const char *job, *input;
    const char *strategy; /* "default", "task", "data" or "blas" */
    int32_t devices;
    double application;   /* from efficiencies against the fastest case on each device */
    double architectural; /* from efficiencies against each device's roofline */
} bw_portability;

typedef struct bw_bench_report {
    const char *html;
    const bw_report_export *exports;
    const bw_prediction *predictions;
    const bw_portability *scores;
    const char *const *warnings; /* which the page also opens with */
    int32_t export_count, prediction_count, score_count, warning_count;
    int32_t device_count, figure_count, table_count;
    struct bw_arena *owned;
} bw_bench_report;

/* `names` says what to call each of the results, such as its path. They must be as
 * bw_bench_results_read() gives them, and are not needed afterwards. `options` may be NULL. */
BW_API bw_status bw_bench_report_create(const bw_bench_results *results, const char *const *names,
                                        int32_t count, const bw_bench_report_options *options,
                                        bw_bench_report *report, bw_error *error);

/* Zeroes `report`, which may be NULL or zeroed. */
BW_API void bw_bench_report_release(bw_bench_report *report);

/* Reserves and writes the page, and every export in `folder`, which must exist or be NULL. */
BW_API bw_status bw_outputs_write_bench_report(bw_outputs *outputs, const char *path,
                                               const char *folder, const bw_bench_report *report,
                                               bw_error *error);

#endif
