/* Benchmarks: what each job costs on each device and with each kernel variant, and their files.
 *
 * A case is one job on one input and device, with one choice of variants. A sample is the time of
 * one whole run, from input in host memory to result in host memory. In results, a number that was
 * not measured is NaN, and only text that is said to be may be NULL. docs/bench.md has the method.
 */
#ifndef BANDWISE_BENCH_H
#define BANDWISE_BENCH_H

#include <bandwise/files.h>

#define BW_BENCH_FORMAT_VERSION 1

/* A temperature or a clock, as the benchmark began and as it ended. */
typedef struct bw_bench_reading {
    const char *name;
    const char *unit; /* "celsius" or "MHz" */
    double start, end;
} bw_bench_reading;

typedef struct bw_bench_machine {
    const char *name;                  /* the host's, unless another was given */
    const char *system, *architecture; /* such as "Linux 4.9.253-tegra" and "aarch64" */
    /* Each is NULL if the system doesn't say. */
    const char *board, *processor, *power_mode, *governor;
    int32_t cores;
    int64_t memory;      /* bytes */
    double load_average; /* over the minute before the benchmark */
    const bw_bench_reading *readings;
    int32_t reading_count;
} bw_bench_machine;

/* With the roofs of its roofline, as measured. */
typedef struct bw_bench_device {
    bw_device_info info;
    double bytes_per_second; /* reading its own memory */
    double flops_per_second; /* float32; a multiplication and an addition are two */
} bw_bench_device;

/* Of one run. */
typedef struct bw_bench_energy {
    double joules, joules_above_idle;
    int64_t samples;   /* the sensor's readings, over all the runs that were metered */
    const char *note;  /* why it was not measured; else NULL */
    double mean_watts; /* over those runs, which are not the ones that were timed */
} bw_bench_energy;

typedef struct bw_bench_rail {
    const char *name;
    bool in_total; /* the case's energy and its stages' are sums over these rails */
    bw_bench_energy energy;
} bw_bench_rail;

typedef struct bw_bench_stage {
    const char *name;       /* a device operation, or a step on the host */
    const char *variant;    /* "host" for a step on the host */
    const char *strategy;   /* "task", "data", "blas", "dense" or "host" */
    const char *parameters; /* such as "GROUP=128 gemm=tiled"; may be empty */
    int32_t calls;
    double seconds, kernel_seconds; /* medians, by the host's clock and the device's */
    double flops, bytes;            /* what the algorithm needs in one run; 0: not counted */
    const double *samples;          /* one for each of the case's */
    int32_t sample_count;
    bw_bench_energy energy;
} bw_bench_stage;

typedef enum bw_bench_kind {
    BW_CASE_DEFAULT,  /* as users get it, with any tuning */
    BW_CASE_LATENCY,  /* the same for a batch of one */
    BW_CASE_ONE_CORE, /* the same on one core of a CPU */
    BW_CASE_STRATEGY, /* every operation that can has the strategy `variant` */
    BW_CASE_VARIANT   /* `operation` has `variant`: its stage is the one of interest */
} bw_bench_kind;

typedef enum bw_bench_verdict {
    BW_CASE_CORRECT,
    BW_CASE_WRONG, /* its times are kept, but must not be drawn or ranked */
    BW_CASE_FAILED /* it didn't run, so it has no samples or stages */
} bw_bench_verdict;

typedef struct bw_bench_case {
    const char *job, *form; /* such as "classify" and "knn" */
    const char *input;      /* its name, which is the same on every machine */
    /* Inputs of one series differ only in their number of items. May be NULL. */
    const char *series;
    int32_t device;        /* an index of the results' devices */
    int32_t compute_units; /* that it ran on */
    bw_bench_kind kind;
    const char *operation, *variant; /* NULL unless the kind names them */

    bw_bench_verdict verdict;
    const char *check; /* how it was checked, or what went wrong */

    int64_t items;
    const char *unit;      /* what an item is, in the singular, such as "pixel" */
    const double *samples; /* seconds, in the order in which they were taken, without warm-up */
    int32_t sample_count;
    double seconds;         /* their median */
    double prepare_seconds; /* planning and the first run, with any compiling */
    /* The most that planning and running added to the process's resident memory, and the buffers
     * that the plan has on the device. Neither includes the input in host memory. */
    double peak_host_bytes, device_bytes;

    /* Of a default case on a CPU: its speed over one core's, and that for each compute unit. */
    double speed_up, efficiency;
    /* The form of the same job that this one stands in for, or NULL, and the share of the items on
     * which their answers differ. */
    const char *alternative_to;
    double differing_share;
    double celsius, clock_mhz; /* afterwards: the hottest sensor, and the device's clock */

    bw_bench_energy energy;
    const bw_bench_rail *rails;
    int32_t rail_count;
    const bw_bench_stage *stages;
    int32_t stage_count;
} bw_bench_case;

/* Something that a run left out. */
typedef struct bw_bench_omission {
    const char *what, *reason;
    const char *remedy; /* a command that measures it; may be NULL */
    /* NULL, unless it is a strategy that the device can't run for this job, form and input. */
    const char *strategy, *job, *form, *input;
    int32_t device;
} bw_bench_omission;

/* One machine's results. */
typedef struct bw_bench_results {
    const char *bandwise_version;
    const char *date; /* of the start, as "2025-03-01T09:30:00Z" */
    double seconds;   /* that the whole benchmark took */
    uint64_t seed;
    bool interrupted;
    const char *failure; /* what ended a device's cases early, or NULL */
    bw_bench_machine machine;
    const bw_bench_device *devices;
    const bw_bench_case *cases;
    const bw_bench_omission *omissions;
    int32_t device_count, case_count, omission_count;
    int64_t memory_limit;   /* the context options' `memory`; 0: none was given */
    struct bw_arena *owned; /* what bw_bench_results_release() frees; NULL in a caller's own */
} bw_bench_results;

/* Called as soon as a case has been measured. Both arguments last for the call. */
typedef void (*bw_bench_callback)(void *user, const bw_bench_results *so_far,
                                  const bw_bench_case *latest);

typedef struct bw_bench_options {
    /* Jobs, and operations of which to compare the variants. With none, all of both. */
    const char *const *names;
    int32_t name_count;
    /* Every variant in every form of a job and at every size, and more layouts. */
    bool full;
    /* The budget for each device. 0: 100, or no limit for a full run. A compilation or a kernel
     * that has begun is waited for. */
    double seconds;
    int32_t samples; /* of each case. 0: five, or more if they are short and fewer if long */
    uint64_t seed;   /* of the built-in inputs */
    /* The caller's own data, in place of those. Classifying needs a model, and training labels. */
    const bw_raster *cube, *labels;
    const bw_model *model;
    const char *machine_name; /* NULL: the host's */

    /* Unless this or $BANDWISE_DEVICE names a device, it runs on each. */
    bw_context_options context;
    bw_energy_options energy;  /* clocks and temperatures come from its `sysfs_root` too */
    bw_bench_callback on_case; /* may be NULL */
    void *user;
} bw_bench_options;

BW_API bw_bench_options bw_bench_defaults(void);

/* The jobs that can be named, by index; NULL past the last one. */
BW_API const char *bw_bench_job_name(int32_t index);

/* Measures, the most valuable things first, until all is done or the budget is spent. It succeeds
 * with what it has, and a list of the rest, even if it is cancelled or cases fail: see their
 * verdicts, `interrupted` and `failure`. It resets the process's peak of resident memory.
 * `options` may be NULL. */
BW_API bw_status bw_bench(const bw_bench_options *options, bw_bench_results *results,
                          bw_error *error);

/* Zeroes `results`, which may be NULL or zeroed. */
BW_API void bw_bench_results_release(bw_bench_results *results);

/* Reads the JSON form, and checks the type and range of every field. */
BW_API bw_status bw_bench_results_read(const char *path, bw_bench_results *results,
                                       bw_error *error);

/* Writes CSV if the name ends in .csv, and otherwise JSON. Results that couldn't be read back are
 * refused. */
BW_API bw_status bw_bench_results_write(const char *path, const bw_bench_results *results,
                                        bw_error *error);

/* The same as one of a set of outputs, which has its own way to reserve the name. */
BW_API bw_status bw_outputs_reserve_bench(bw_outputs *outputs, const char *path, bw_error *error);
BW_API bw_status bw_outputs_write_bench(bw_outputs *outputs, const char *path,
                                        const bw_bench_results *results, bw_error *error);

/* NULL if the case has no such stage. */
BW_API const bw_bench_stage *bw_bench_case_stage(const bw_bench_case *measured, const char *name);

#endif
