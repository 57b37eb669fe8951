/* Compiling, launching and timing, the GEMM, and the faults that the stand-in must catch. */
#include "tests/cuda/support.h"

#include <stdlib.h>

enum { GROUP = 64 };

static const char source[] =
    "KERNEL(64) reverse(__global int *values, char small, long large) {\n"
    "    LOCAL_ARRAY(int, shared, 64);\n"
    "    LOCAL_ARRAY(short, more, 64);\n"
    "    __global int *own = values + group_index() * 64 + item_index();\n"
    "    shared[item_index()] = *own + (int)(large >> 40);\n"
    "    more[item_index()] = small;\n"
    "    group_barrier();\n"
    "    *own = shared[63 - item_index()] + more[0];\n"
    "}\n"
    "KERNEL(64) swap(__global int *values) {\n"
    "    values[item_index()] = __shfl_xor_sync(~0u, item_index(), 5);\n"
    "}\n"
    "KERNEL(64) count(__global int *values) { atomic_add(values, 1); }\n"
    "KERNEL(64) diverge(__global int *values) { if (item_index() < 40) group_barrier(); }\n"
    "KERNEL(64) hoard(__global int *values) {\n"
    "    LOCAL_ARRAY(int, shared, 12289);\n"
    "    shared[values[0]] = 1;\n"
    "    values[1] = shared[values[2]];\n"
    "}\n";

static struct {
    bw_program *program;
    bw_entry *entry;
    bw_entry_limits limits;
    bw_buffer *buffer;
    int32_t values[2 * GROUP];
} run;

static void prepare(const char *name)
{
    const bw_context *context = open_cuda(NULL);
    succeeds(compile_source(source, &run.program, NULL, NULL));
    succeeds(context->backend->entry_create(context->device, run.program, name, &run.entry,
                                            &run.limits, &fault));
    for (int32_t i = 0; i < BW_COUNT(run.values); i++) {
        run.values[i] = i;
    }
    succeeds(bw_plan_table(&plan, run.values, sizeof run.values, 1, &run.buffer, &fault));
}

static bw_status launch(int64_t groups, int32_t argument_count)
{
    const char small = 3;
    const bw_argument arguments[] = {BW_BUFFER(run.buffer), BW_STRUCT(small),
                                     BW_LONG(INT64_C(100) << 40)};
    return plan.context->backend->launch(plan.context->device, run.entry, groups, GROUP, arguments,
                                         argument_count, &fault);
}

static bw_status read_values(void)
{
    return bw_plan_read(&plan, run.buffer, run.values, sizeof run.values, 1, &fault);
}

TEST_CASE(arguments_barriers_and_local_memory_work)
{
    prepare("reverse");
    assert_int_equal(run.limits.max_group_size, GROUP);
    assert_int_equal(run.limits.local_memory, GROUP * 6);
    succeeds(launch(2, 3));
    succeeds(read_values());
    for (int32_t i = 0; i < BW_COUNT(run.values); i++) {
        assert_int_equal(run.values[i], (i ^ (GROUP - 1)) + 103);
    }
}

TEST_CASE(shuffles_work)
{
    prepare("swap");
    succeeds(launch(1, 1));
    succeeds(read_values());
    for (int32_t i = 0; i < GROUP; i++) {
        assert_int_equal(run.values[i], i ^ 5);
    }
}

/* Each copy ends a run of launches, so the ring of timers goes round several times. */
TEST_CASE(many_launches_are_timed)
{
    enum { ROUNDS = 200 };
    prepare("count");
    bw_buffer *other = NULL;
    succeeds(bw_plan_buffer(&plan, 1, 1, &other, &fault));
    for (int32_t round = 0; round < ROUNDS; round++) {
        succeeds(launch(1, 1));
        succeeds(launch(1, 1));
        succeeds(bw_plan_write(&plan, other, "", 1, 1, &fault));
    }
    succeeds(read_values());
    assert_int_equal(run.values[0], 2 * ROUNDS * GROUP);
    const double seconds = plan.context->clock.kernel_seconds;
    assert_true(seconds > 0);
    succeeds(read_values());
    assert_true(plan.context->clock.kernel_seconds == seconds);
}

TEST_CASE(a_refused_launch_leaves_the_device_usable)
{
    prepare("count");
    fails_with(launch(1, 0), BW_ERROR_DEVICE, "launch a kernel: CUDA_ERROR_INVALID_VALUE");
    fails_with(launch(1, 2), BW_ERROR_DEVICE, "launch a kernel: CUDA_ERROR_INVALID_VALUE");
    succeeds(read_values());
    succeeds(launch(1, 1));
    succeeds(read_values());
    assert_int_equal(run.values[0], GROUP);
}

TEST_CASE(too_much_local_memory_is_refused)
{
    prepare("hoard");
    assert_true(run.limits.local_memory > plan.context->info.local_memory);
    fails_with(launch(1, 1), BW_ERROR_DEVICE, "launch a kernel");
}

TEST_CASE(a_barrier_that_some_threads_miss_is_a_failure)
{
    prepare("diverge");
    succeeds(launch(1, 1));
    fails_with(bw_context_wait(plan.context, &fault), BW_ERROR_DEVICE, "LAUNCH_FAILED");
}

TEST_CASE(the_watchdog_is_named)
{
    prepare("count");
    setenv("BW_STAND_IN_WATCHDOG", "1", 1);
    succeeds(launch(1, 1));
    fails_with(read_values(), BW_ERROR_DEVICE, "watchdog");
}

TEST_CASE(a_binary_loads_again_and_rubbish_does_not)
{
    const bw_context *context = open_cuda(NULL);
    void *binary = NULL;
    size_t size = 0;
    bw_program *loaded = NULL;
    succeeds(compile_source(source, &run.program, &binary, &size));
    succeeds(context->backend->load(context->device, binary, size, &loaded, &fault));
    free(binary);
    succeeds(context->backend->entry_create(context->device, loaded, "count", &run.entry,
                                            &run.limits, &fault));
    context->backend->program_destroy(context->device, loaded);
    fails_with(context->backend->load(context->device, "rubbish", 8, &loaded, &fault),
               BW_ERROR_DEVICE, "CUDA_ERROR_INVALID_PTX (218): not an image for this device");
}

/* `values` holds 0, 1, 2, ..., so an element's value is its place. */
static int64_t element(const bw_matrix *matrix, int64_t row, int64_t column)
{
    return matrix->offset +
           (matrix->transposed ? column * matrix->pitch + row : row * matrix->pitch + column);
}

TEST_CASE(the_gemm_is_row_major_in_every_form)
{
    const bw_context *context = open_cuda(NULL);
    float values[64], product[64];
    for (int32_t i = 0; i < BW_COUNT(values); i++) {
        values[i] = (float)i;
    }
    bw_gemm gemm = {.rows = 2,
                    .columns = 3,
                    .depth = 4,
                    .left = {.offset = 1, .pitch = 5},
                    .right = {.offset = 2, .pitch = 6},
                    .product = {.offset = 3, .pitch = 7}};
    succeeds(bw_plan_table(&plan, values, sizeof values, 1, &gemm.left.buffer, &fault));
    succeeds(bw_plan_buffer(&plan, sizeof product, 1, &gemm.product.buffer, &fault));
    gemm.right.buffer = gemm.left.buffer;
    succeeds(context->backend->gemm_open(context->device, &fault));
    for (int form = 0; form < 4; form++) {
        gemm.left.transposed = form & 1;
        gemm.right.transposed = form & 2;
        succeeds(context->backend->gemm(context->device, &gemm, &fault));
        succeeds(bw_plan_read(&plan, gemm.product.buffer, product, sizeof product, 1, &fault));
        for (int64_t i = 0; i < gemm.rows * gemm.columns; i++) {
            const int64_t row = i / gemm.columns, column = i % gemm.columns;
            int64_t sum = 0;
            for (int64_t k = 0; k < gemm.depth; k++) {
                sum += element(&gemm.left, row, k) * element(&gemm.right, k, column);
            }
            assert_true(product[element(&gemm.product, row, column)] == (float)sum);
        }
    }
}

/* It would multiply on the default stream, out of order with the kernels. */
TEST_CASE(a_gemm_without_its_stream_stays_closed)
{
    const bw_context *context = open_cuda(NULL);
    setenv("BW_STAND_IN_NO_BLAS_STREAM", "1", 1);
    for (int attempt = 0; attempt < 2; attempt++) {
        fails_with(context->backend->gemm_open(context->device, &fault), BW_ERROR_DEVICE,
                   "cuBLAS failed to start");
    }
    unsetenv("BW_STAND_IN_NO_BLAS_STREAM");
    succeeds(context->backend->gemm_open(context->device, &fault));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(arguments_barriers_and_local_memory_work),
        CASE(shuffles_work),
        CASE(many_launches_are_timed),
        CASE(a_refused_launch_leaves_the_device_usable),
        CASE(too_much_local_memory_is_refused),
        CASE(a_barrier_that_some_threads_miss_is_a_failure),
        CASE(the_watchdog_is_named),
        CASE(a_binary_loads_again_and_rubbish_does_not),
        CASE(the_gemm_is_row_major_in_every_form),
        CASE(a_gemm_without_its_stream_stays_closed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
