#include "tests/cuda/support.h"

#include "host/kernel_text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bw_plan plan;

static bw_program *latest_program;

bw_status try_cuda(const char *gpu)
{
    if (gpu) {
        setenv("BW_STAND_IN_GPU", gpu, 1);
    }
    bw_context_options options = bw_context_defaults();
    options.device = "cuda";
    BW_TRY(bw_context_create(&options, &plan.context, &fault));
    assert_contains(plan.context->info.name, "Simulation");
    return BW_OK;
}

bw_context *open_cuda(const char *gpu)
{
    succeeds(try_cuda(gpu));
    return plan.context;
}

static void drop_program(const bw_context *context)
{
    context->backend->program_destroy(context->device, latest_program);
    latest_program = NULL;
}

int close_cuda(void **state)
{
    (void)state;
    bw_context *context = plan.context;
    bw_plan_release(&plan);
    if (context) {
        drop_program(context);
    }
    bw_context_destroy(context);
    unsetenv("BW_STAND_IN_GPU");
    unsetenv("BW_STAND_IN_WATCHDOG");
    unsetenv("BW_STAND_IN_NO_BLAS_STREAM");
    return 0;
}

bw_status compile_source(const char *source, bw_program **program, void **binary, size_t *size)
{
    const bw_context *context = plan.context;
    const char *prelude = context->backend->prelude;
    char *start = NULL, *text = NULL;
    succeeds(bw_kernel_text(prelude, "", prelude, &start, &fault));
    assert_true(asprintf(&text, "%s#line 1 \"test.cl\"\n%s\n", start, source) > 0);
    drop_program(context);
    const bw_status status =
        context->backend->compile(context->device, text, &latest_program, binary, size, &fault);
    *program = latest_program;
    free(start);
    free(text);
    return status;
}
