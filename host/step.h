/* A step is one operation of a plan, bound to a variant.
 *
 * An operation's own struct starts with a bw_step and goes on with its shape and buffers, which is
 * how a variant's functions reach them. */
#ifndef BW_HOST_STEP_H
#define BW_HOST_STEP_H

#include "host/numbers.h"
#include "host/plan.h"
#include "host/program.h"
#include "host/variant.h"

#define BW_STEP_KERNELS 4

/* The most multiplications in one launch: about a quarter of a second on a Jetson TX1, the slowest
 * device with a watchdog. It also bounds the wait for a cancellation. */
#define BW_LAUNCH_WORK (INT64_C(1) << 33)

struct bw_step {
    bw_plan *plan;
    const bw_operation *operation;
    const bw_variant *variant;
    int32_t tunables[BW_MAX_TUNABLES];
    int32_t gemm_set;
    const char *origin;                        /* of the choice, as a report gives it */
    const bw_kernel *kernels[BW_STEP_KERNELS]; /* for the variant to use as it likes */
};

/* The macros that a kernel file is compiled with. Starts zeroed. */
typedef struct bw_macros {
    char text[1024];
} bw_macros;

void bw_macros_set(bw_macros *macros, const char *name, int64_t value);

/* Chooses the variant, for the shape that the caller has filled in, and prepares it. */
bw_status bw_step_create(bw_step *step, bw_plan *plan, const bw_operation *operation,
                         bw_error *error);

/* A kernel of a file under cl/, compiled with `macros` (may be NULL) and the step's tunables. */
bw_status bw_step_kernel(const bw_step *step, const char *file, const bw_macros *macros,
                         const char *name, const bw_kernel **kernel, bw_error *error);

/* The value of one of the variant's tunables; 0 if it has none of that name. */
int32_t bw_step_tunable(const bw_step *step, const char *name);

bw_setting bw_step_setting(const bw_step *step);

const bw_device_info *bw_step_device(const bw_step *step);

/* Whether a CPU adds beside its multiply-adds, which is where Winograd's inner product pays. */
bool bw_step_has_separate_adders(const bw_step *step);

/* Opens and closes the step's stage in the report. */
void bw_step_begin(const bw_step *step);
bw_status bw_step_end(const bw_step *step, bw_status status, bw_error *error);

/* Adds to the work of the step's stage in this run, for a roofline. Count what the algorithm needs,
 * which is the same for every variant: a multiplication and an addition are two operations, and
 * each input and output is moved once. Call it during the stage or after it. */
void bw_step_count(const bw_step *step, double flops, double bytes);

/* Begins, launches with no region, and ends. */
bw_status bw_step_run(bw_step *step, bw_error *error);

/* Launches the variant of `step` on a region. It is a bw_region_visitor. */
bw_status bw_step_visit(void *step, const bw_region *region, bw_error *error);

/* Enqueue work on the compute queue. */
bw_status bw_step_launch(const bw_step *step, const bw_kernel *kernel, int64_t groups,
                         int32_t group_size, const bw_argument *arguments, int32_t count,
                         bw_error *error);
bw_status bw_step_gemm(const bw_step *step, const bw_gemm *gemm, bw_error *error);

/* Launches `groups` that each take `work` multiplications, in as many launches as keep each short.
 * The kernel's last parameter, after `arguments`, is an int: the index of the launch's first group.
 */
bw_status bw_step_launch_batches(const bw_step *step, const bw_kernel *kernel, int64_t groups,
                                 int32_t group_size, int64_t work, const bw_argument *arguments,
                                 int32_t count, bw_error *error);

#define BW_BUFFER(which) ((bw_argument){.buffer = (which)})
#define BW_STRUCT(object) ((bw_argument){.value = &(object), .size = sizeof(object)})
#define BW_INT(number) BW_STRUCT((int32_t){(int32_t)(number)})
#define BW_UINT(number) BW_STRUCT((uint32_t){(uint32_t)(number)})
#define BW_LONG(number) BW_STRUCT((int64_t){(int64_t)(number)})
#define BW_FLOAT(number) BW_STRUCT((float){(float)(number)})

#define BW_LAUNCH(step, kernel, groups, group_size, error, ...)                                    \
    bw_step_launch(step, kernel, groups, group_size, (const bw_argument[]){__VA_ARGS__},           \
                   BW_COUNT(((const bw_argument[]){__VA_ARGS__})), error)

#endif
