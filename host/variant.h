/* Operations, their variants, and the choice between them. */
#ifndef BW_HOST_VARIANT_H
#define BW_HOST_VARIANT_H

#include "host/error.h"

#include <bandwise/report.h>

#define BW_MAX_OPERATIONS 48
#define BW_MAX_SIZES 4
#define BW_MAX_CANDIDATES 6

typedef struct bw_step bw_step;
typedef struct bw_region bw_region;

typedef enum bw_strategy {
    BW_TASK,   /* a work-item does a whole task: a run of pixels, a tile */
    BW_DATA,   /* a work-group cooperates on one task through local memory */
    BW_BLAS,   /* the library GEMM */
    BW_DENSE,  /* overlapping tasks share their work */
    BW_ON_HOST /* no kernel at all */
} bw_strategy;

/* Sets of device classes. */
enum { BW_CPU = 1 << BW_DEVICE_CPU, BW_GPU = 1 << BW_DEVICE_GPU, BW_ANY = BW_CPU | BW_GPU };

/* A whole number that changes a variant's speed but not its result. Its kernels see it as a macro
 * of this name. The candidates end at the first 0, and the first is the default. */
typedef struct bw_tunable {
    const char *name;
    int32_t candidates[BW_MAX_CANDIDATES];
} bw_tunable;

/* Rows may share a name if no device class runs both: "task" can be vectors on a CPU and scalars
 * on a GPU. Only a row that runs on GPUs has to keep to the portable dialect. */
typedef struct bw_variant {
    const char *name;
    bw_strategy strategy;
    unsigned runs_on, default_on;
    bool (*suits)(const bw_step *step);       /* its shape; NULL: any */
    bool (*default_for)(const bw_step *step); /* the shapes to which `default_on` applies */
    bw_status (*prepare)(bw_step *step, bw_error *error);
    /* Enqueues the work for one region, or for NULL if the operation makes no pass. */
    bw_status (*launch)(bw_step *step, const bw_region *region, bw_error *error);
    bw_tunable tunables[BW_MAX_TUNABLES];
} bw_variant;

/* The sizes on which the best variant may depend; they end at the first without a name. The first
 * is the amount of work, such as the number of pixels. A yes or no is 1 or 0. */
typedef struct bw_size {
    const char *name;
    int64_t value;
} bw_size;

typedef struct bw_shape {
    bw_size sizes[BW_MAX_SIZES];
} bw_shape;

typedef struct bw_operation {
    const char *name;
    const bw_variant *variants; /* of those that qualify, the first is chosen */
    int32_t variant_count;
    bw_shape (*shape)(const bw_step *step); /* NULL: one choice serves every job */
} bw_operation;

/* One way to run an operation. */
typedef struct bw_setting {
    const bw_variant *variant;
    int32_t tunables[BW_MAX_TUNABLES];
    int32_t gemm; /* for a BW_BLAS variant, one of the back end's sets of GEMM parameters */
} bw_setting;

/* What the user has forced. */
typedef struct bw_choices {
    bool has_strategy;
    bw_strategy strategy;
    int32_t count;
    struct {
        const bw_operation *operation;
        const char *variant; /* static */
    } named[BW_MAX_OPERATIONS];
    bool unsuited; /* set when a plan fails because a named one doesn't suit its shape */
} bw_choices;

/* Reads bw_context_options.variants against a NULL-terminated list. */
bw_status bw_choices_parse(const char *text, const bw_operation *const *operations,
                           bw_choices *choices, bw_error *error);

/* `variant` is one of the operation's own names. */
void bw_choices_force(bw_choices *choices, const bw_operation *operation, const char *variant);

/* "task", "data", "blas", "dense" or "host". */
const char *bw_strategy_name(bw_strategy strategy);

/* The operation's distinct variant names; NULL past the last. */
const char *bw_operation_variant_name(const bw_operation *operation, int32_t index);

bool bw_variant_runs_on(const bw_variant *variant, const bw_device_info *device);

bw_setting bw_setting_default(const bw_variant *variant);

/* The name of one of the device's sets of GEMM parameters; NULL past the last. */
const char *bw_gemm_set_name(const bw_context *context, int32_t index);

/* A setting in the words of a report. */
bw_parameters bw_setting_parameters(const bw_context *context, const bw_setting *setting);

/* Gives the step a setting if that suits its device and shape, and says whether it did. */
bool bw_step_adopt(bw_step *step, const bw_setting *setting);

/* Sets the variant and tunables of a step whose operation and shape are filled in: by what the user
 * has forced, then by saved measurements, then by the default for the device's class. */
bw_status bw_variant_choose(bw_step *step, bw_error *error);

/* Whether the user or the context's chooser asked for the step's variant, which must then run. */
bool bw_step_is_forced(const bw_step *step);

#endif
