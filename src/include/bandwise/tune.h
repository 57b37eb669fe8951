/* Measuring which variant of each operation, with which tunables, is fastest on a device.
 *
 * The tuner runs the real jobs, with one operation's variant changed at a time. A candidate that
 * fails, or whose results differ from the default's, is rejected. One that agrees races the best so
 * far and replaces it only if it is clearly faster. */
#ifndef BANDWISE_TUNE_H
#define BANDWISE_TUNE_H

#include <bandwise/model.h>
#include <bandwise/report.h>

#define BW_MAX_WORKLOADS 64

typedef struct bw_contender {
    const char *variant;
    bw_parameters parameters;
    double seconds; /* its stage's least time in this race; 0: it didn't run */
} bw_contender;

typedef enum bw_verdict {
    BW_FASTER,
    BW_NOT_FASTER,
    BW_TOO_SLOW, /* to race at all: its time is an estimate, from a small part of the workload */
    BW_REJECTED
} bw_verdict;

typedef struct bw_finding {
    const char *workload, *operation;
    char shape[128]; /* the class, such as "pixels=65536 bands=128" */
    /* The rival is the best setting so far: of the candidate's variant, or of the operation. */
    bw_contender candidate, rival;
    bw_verdict verdict;
    const char *reason; /* for a rejection, else NULL */
} bw_finding;

/* Called once the context has taken a finding in, so this is where to call bw_tuning_save(). The
 * finding lasts for the call. A failure ends bw_tune() with that status. */
typedef bw_status (*bw_finding_callback)(void *user, const bw_finding *finding, bw_error *error);

typedef struct bw_tune_options {
    /* The budget; default 120. A compilation or a kernel that has begun is waited for. */
    double seconds;
    /* Measure again what is already known, starting from its winners. Otherwise tuning goes on
     * where it last stopped. */
    bool again;
    uint64_t seed; /* of the built-in workloads */
    /* The caller's own data, in place of the built-in workloads. Classifying needs a model. */
    const bw_raster *cube;
    const bw_model *model;
    bw_finding_callback on_finding; /* may be NULL */
    void *user;
} bw_tune_options;

/* How far a workload has been measured, by this call and earlier ones. Each includes the last. */
typedef enum bw_tune_depth {
    BW_TUNED_NOT_REACHED,
    BW_TUNED_PARTLY,
    BW_TUNED_LIKELY,   /* the variants for this class of device, with the fast ones' tunables */
    BW_TUNED_GEMM,     /* the GEMM parameters of slow `blas` variants, for when they are forced */
    BW_TUNED_VARIANTS, /* on a CPU, the variants written for GPUs */
    BW_TUNED_FULLY     /* the tunables of all other slow variants */
} bw_tune_depth;

typedef struct bw_workload_summary {
    char name[128];
    bw_tune_depth depth;
} bw_workload_summary;

typedef struct bw_tune_summary {
    double seconds;
    int32_t verdicts[BW_REJECTED + 1]; /* how many findings had each */
    int32_t workload_count;
    bw_workload_summary workloads[BW_MAX_WORKLOADS];
} bw_tune_summary;

BW_API bw_tune_options bw_tune_defaults(void);

/* Measures, the most valuable things first, until all is known or the budget is spent; neither is
 * a failure. Plans made from the context afterwards use what was found, even after a failure or a
 * cancellation. It ignores the context's forced variants, resets its report and writes no tuning
 * file. `options` and `summary` may be NULL. */
BW_API bw_status bw_tune(bw_context *context, const bw_tune_options *options,
                         bw_tune_summary *summary, bw_error *error);

/* The context's tuning file, which need not exist; NULL if it has none. */
BW_API const char *bw_tuning_path(const bw_context *context);

/* Merges the context's findings into its tuning file, atomically, keeping all other entries. It
 * refuses to replace a file that is damaged, of another kind, or from a newer bandwise. */
BW_API bw_status bw_tuning_save(const bw_context *context, bw_error *error);

#endif
