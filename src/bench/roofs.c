#include "src/bench/roofs.h"

#include "host/context.h"

#include <math.h>

enum { FILL, READ_ALL, MULTIPLY_ADD };
enum { CPU_GROUPS_PER_UNIT = 8, GPU_GROUPS_PER_UNIT = 32, GPU_GROUP = 256 };
/* A group's floats are a multiple of the first. The other two keep the kernels' sums exact. */
enum { FLOAT_QUANTUM = 1024, MOST_GROUP_FLOATS = 1 << 23, MOST_ROUNDS = 8192 };
enum { LAUNCHES = 10, STEPS_PER_ROUND = 8 * 12 };

/* Several times the largest caches. */
#define READ_BYTES (INT64_C(512) << 20)

/* Long enough to dwarf a launch's own cost, and far below a watchdog's limit. */
static const double long_enough_seconds = 0.008;

static bw_status prepare(bw_step *step, bw_error *error)
{
    static const char *const names[] = {"fill", "read_all", "multiply_add"};
    bw_roofs *roofs = (bw_roofs *)step;
    const bw_device_info *device = bw_step_device(step);
    const bool on_cpu = step->variant->runs_on == BW_CPU;
    roofs->group_size = on_cpu ? 1 : (int32_t)bw_min(GPU_GROUP, device->max_work_group);
    roofs->groups = device->compute_units * (on_cpu ? CPU_GROUPS_PER_UNIT : GPU_GROUPS_PER_UNIT);
    bw_macros macros = {""};
    bw_macros_set(&macros, "GROUP", roofs->group_size);
    for (int32_t i = 0; i < BW_COUNT(names); i++) {
        BW_TRY(bw_step_kernel(step, on_cpu ? "bench/roofs_cpu.cl" : "bench/roofs.cl", &macros,
                              names[i], &step->kernels[i], error));
    }
    return BW_OK;
}

static const bw_variant variants[] = {
    {.name = "task", .runs_on = BW_CPU, .prepare = prepare, .tunables = {{"MOST_LANES", {16}}}},
    {.name = "task", .runs_on = BW_GPU, .prepare = prepare},
};

static const bw_operation operation = {"roofs", variants, BW_COUNT(variants), NULL};

bw_status bw_roofs_create(bw_roofs *roofs, bw_plan *plan, bw_error *error)
{
    *roofs = (bw_roofs){0};
    BW_TRY(bw_step_create(&roofs->step, plan, &operation, error));
    const bw_device_info *device = bw_step_device(&roofs->step);
    const int64_t bytes = bw_min(bw_min(READ_BYTES, device->max_allocation), device->memory / 8);
    /* Less would measure a cache. */
    if (bytes > bw_context_room(plan->context)) {
        return BW_FAIL(error, BW_ERROR_MEMORY, "it takes %d MiB, more than the limit on memory",
                       (int)(bytes >> 20));
    }
    const int64_t share = bytes / (int64_t)sizeof(float) / roofs->groups;
    roofs->group_floats =
        (int32_t)bw_clamp(share - share % FLOAT_QUANTUM, FLOAT_QUANTUM, MOST_GROUP_FLOATS);
    const int64_t items = (int64_t)roofs->groups * roofs->group_size;
    BW_TRY(BW_PLAN_ARRAY(plan, roofs->counts, items, error));
    BW_TRY(bw_plan_buffer(plan, items, sizeof(float), &roofs->count_buffer, error));
    return bw_plan_bulk_buffer(plan, (int64_t)roofs->groups * roofs->group_floats, sizeof(float),
                               &roofs->values, error);
}

/* One launch, by the device's clock. */
typedef struct launch {
    double seconds, additions;
} launch;

/* With no `rounds` it reads the values, and otherwise it multiplies. */
static bw_status time_launch(bw_roofs *roofs, int32_t rounds, launch *timed, bw_error *error)
{
    const bw_step *step = &roofs->step;
    bw_context *context = step->plan->context;
    BW_TRY(bw_progress_report(context, "measuring the device", -1, error));
    BW_TRY(bw_context_wait(context, error));
    context->clock.kernel_seconds = 0;
    BW_TRY(rounds ? BW_LAUNCH(step, step->kernels[MULTIPLY_ADD], roofs->groups, roofs->group_size,
                              error, BW_FLOAT(1), BW_INT(rounds), BW_BUFFER(roofs->count_buffer))
                  : BW_LAUNCH(step, step->kernels[READ_ALL], roofs->groups, roofs->group_size,
                              error, BW_BUFFER(roofs->values), BW_INT(roofs->group_floats),
                              BW_BUFFER(roofs->count_buffer)));
    const int64_t items = (int64_t)roofs->groups * roofs->group_size;
    BW_TRY(
        bw_plan_read(step->plan, roofs->count_buffer, roofs->counts, items, sizeof(float), error));
    *timed = (launch){.seconds = context->clock.kernel_seconds};
    for (int64_t i = 0; i < items; i++) {
        timed->additions += roofs->counts[i];
    }
    /* Only the kernel knows how wide its vectors are. */
    const double lanes = timed->additions / (rounds ? (double)(items * rounds * STEPS_PER_ROUND)
                                                    : (double)roofs->groups * roofs->group_floats);
    if (lanes != 1 && !(rounds && (lanes == 8 || lanes == 16))) {
        return BW_FAIL(error, BW_ERROR_DEVICE, "%s gave a wrong sum while its speed was measured",
                       context->info.name);
    }
    return BW_OK;
}

/* Additions in a second; NaN if the device's clock saw no time pass. */
static bw_status best_rate(bw_roofs *roofs, int32_t rounds, double *rate, bw_error *error)
{
    *rate = NAN;
    for (int32_t i = 0; i < LAUNCHES; i++) {
        launch timed;
        BW_TRY(time_launch(roofs, rounds, &timed, error));
        *rate = timed.seconds > 0 ? fmax(*rate, timed.additions / timed.seconds) : *rate;
    }
    return BW_OK;
}

bw_status bw_roofs_measure(bw_roofs *roofs, bw_bench_device *device, bw_error *error)
{
    const bw_step *step = &roofs->step;
    double rate = 0;
    BW_TRY(BW_LAUNCH(step, step->kernels[FILL], roofs->groups, roofs->group_size, error,
                     BW_BUFFER(roofs->values), BW_INT(roofs->group_floats)));
    BW_TRY(best_rate(roofs, 0, &rate, error));
    device->bytes_per_second = sizeof(float) * rate;

    /* The first launch may include compiling, so it says nothing of their length. */
    launch timed;
    int32_t rounds = 1;
    BW_TRY(time_launch(roofs, rounds, &timed, error));
    do {
        rounds *= 2;
        BW_TRY(time_launch(roofs, rounds, &timed, error));
    } while (rounds < MOST_ROUNDS && timed.seconds < long_enough_seconds);
    BW_TRY(best_rate(roofs, rounds, &rate, error));
    device->flops_per_second = 2 * rate;
    return BW_OK;
}
