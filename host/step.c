#include "host/step.h"

#include "host/context.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void bw_macros_set(bw_macros *macros, const char *name, int64_t value)
{
    const size_t used = strlen(macros->text);
    snprintf(macros->text + used, sizeof macros->text - used, "#define %s %" PRId64 "\n", name,
             value);
}

bw_status bw_step_create(bw_step *step, bw_plan *plan, const bw_operation *operation,
                         bw_error *error)
{
    *step = (bw_step){.plan = plan, .operation = operation};
    BW_TRY(bw_context_require_device(plan->context, error));
    BW_TRY(bw_variant_choose(step, error));
    if (step->variant->strategy == BW_BLAS) {
        BW_TRY(plan->context->backend->gemm_open(plan->context->device, error));
    }
    return step->variant->prepare(step, error);
}

bw_status bw_step_kernel(const bw_step *step, const char *file, const bw_macros *macros,
                         const char *name, const bw_kernel **kernel, bw_error *error)
{
    bw_macros all = macros ? *macros : (bw_macros){""};
    for (int32_t i = 0; i < BW_MAX_TUNABLES && step->variant->tunables[i].name; i++) {
        bw_macros_set(&all, step->variant->tunables[i].name, step->tunables[i]);
    }
    return bw_kernel_get(step->plan->context, file, all.text, name, kernel, error);
}

int32_t bw_step_tunable(const bw_step *step, const char *name)
{
    for (int32_t i = 0; i < BW_MAX_TUNABLES && step->variant->tunables[i].name; i++) {
        if (strcmp(step->variant->tunables[i].name, name) == 0) {
            return step->tunables[i];
        }
    }
    return 0;
}

bw_setting bw_step_setting(const bw_step *step)
{
    bw_setting setting = {.variant = step->variant, .gemm = step->gemm_set};
    memcpy(setting.tunables, step->tunables, sizeof setting.tunables);
    return setting;
}

const bw_device_info *bw_step_device(const bw_step *step)
{
    return &step->plan->context->info;
}

bool bw_step_has_separate_adders(const bw_step *step)
{
    return strstr(bw_step_device(step)->vendor, "AMD") != NULL;
}

void bw_step_begin(const bw_step *step)
{
    bw_context *context = step->plan->context;
    bw_stage_begin(context, step->operation->name, step->variant->name);
    bw_stage *stage = context->clock.open_stage;
    if (stage) {
        const bw_setting setting = bw_step_setting(step);
        stage->current.choice = step->origin;
        stage->current.parameters = bw_setting_parameters(context, &setting);
    }
}

bw_status bw_step_end(const bw_step *step, bw_status status, bw_error *error)
{
    return bw_stage_end(step->plan->context, status, error);
}

void bw_step_count(const bw_step *step, double flops, double bytes)
{
    bw_clock *clock = &step->plan->context->clock;
    for (int32_t i = 0; i < clock->stage_count; i++) {
        bw_stage_report *stage = &clock->stages[i].current;
        if (strcmp(stage->name, step->operation->name) == 0) {
            stage->flops += flops;
            stage->bytes += bytes;
        }
    }
}

bw_status bw_step_visit(void *step, const bw_region *region, bw_error *error)
{
    return ((bw_step *)step)->variant->launch(step, region, error);
}

bw_status bw_step_run(bw_step *step, bw_error *error)
{
    BW_TRY(bw_progress_report(step->plan->context, step->operation->name, -1, error));
    bw_step_begin(step);
    return bw_step_end(step, step->variant->launch(step, NULL, error), error);
}

bw_status bw_step_launch(const bw_step *step, const bw_kernel *kernel, int64_t groups,
                         int32_t group_size, const bw_argument *arguments, int32_t count,
                         bw_error *error)
{
    const bw_context *context = step->plan->context;
    const bw_device_info *info = &context->info;
    if (group_size > bw_min(kernel->limits.max_group_size, info->max_work_group) ||
        kernel->limits.local_memory > info->local_memory || groups < 1 || groups > INT32_MAX ||
        count > BW_MAX_ARGUMENTS) {
        return BW_FAIL(error, BW_ERROR_DEVICE,
                       "%s can't run %s (%" PRId64 " groups of %d, %" PRId64
                       " bytes of local memory): choose another variant of %s",
                       info->name, kernel->name, groups, group_size, kernel->limits.local_memory,
                       step->operation->name);
    }
    return context->backend->launch(context->device, kernel->entry, groups, group_size, arguments,
                                    count, error);
}

bw_status bw_step_launch_batches(const bw_step *step, const bw_kernel *kernel, int64_t groups,
                                 int32_t group_size, int64_t work, const bw_argument *arguments,
                                 int32_t count, bw_error *error)
{
    bw_context *context = step->plan->context;
    const int64_t batch = bw_max(BW_LAUNCH_WORK / work, context->info.compute_units);
    bw_argument all[BW_MAX_ARGUMENTS + 1];
    count = (int32_t)bw_min(count, BW_MAX_ARGUMENTS);
    memcpy(all, arguments, (size_t)count * sizeof *all);
    for (int64_t first = 0; first < groups; first += batch) {
        if (first > 0) {
            BW_TRY(bw_context_wait(context, error));
            BW_TRY(bw_progress_report(context, step->operation->name,
                                      (double)first / (double)groups, error));
        }
        all[count] = BW_INT(first);
        BW_TRY(bw_step_launch(step, kernel, bw_min(batch, groups - first), group_size, all,
                              count + 1, error));
    }
    return BW_OK;
}

bw_status bw_step_gemm(const bw_step *step, const bw_gemm *gemm, bw_error *error)
{
    const bw_context *context = step->plan->context;
    bw_gemm tuned = *gemm;
    tuned.parameter_set = step->gemm_set;
    return context->backend->gemm(context->device, &tuned, error);
}
