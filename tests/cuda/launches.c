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
    SUCCEED(compile_source(source, &run.program, NULL, NULL));
    SUCCEED(context->backend->entry_create(context->device, run.program, name, &run.entry,
                                           &run.limits, &error));
    for (int32_t i = 0; i < BW_COUNT(run.values); i++) {
        run.values[i] = i;
    }
    SUCCEED(bw_plan_table(&plan, run.values, sizeof run.values, 1, &run.buffer, &error));
}

static bw_status launch(int64_t groups, int32_t argument_count)
{
    const char small = 3;
    const bw_argument arguments[] = {BW_BUFFER(run.buffer), BW_STRUCT(small),
                                     BW_LONG(INT64_C(100) << 40)};
    return plan.context->backend->launch(plan.context->device, run.entry, groups, GROUP, arguments,
                                         argument_count, &error);
}

static bw_status read_values(void)
{
    return bw_plan_read(&plan, run.buffer, run.values, sizeof run.values, 1, &error);
}

static void arguments_barriers_and_local_memory_work(void **state)
{
    (void)state;
    prepare("reverse");
    assert_int_equal(run.limits.max_group_size, GROUP);
    assert_int_equal(run.limits.local_memory, GROUP * 6);
    SUCCEED(launch(2, 3));
    SUCCEED(read_values());
    for (int32_t i = 0; i < BW_COUNT(run.values); i++) {
        assert_int_equal(run.values[i], (i ^ (GROUP - 1)) + 103);
    }
}

static void shuffles_work(void **state)
{
    (void)state;
    prepare("swap");
    SUCCEED(launch(1, 1));
    SUCCEED(read_values());
    for (int32_t i = 0; i < GROUP; i++) {
        assert_int_equal(run.values[i], i ^ 5);
    }
}

/* Each copy ends a run of launches, so the ring of timers goes round several times. */
static void many_launches_are_timed(void **state)
{
    (void)state;
    enum { ROUNDS = 200 };
    prepare("count");
    bw_buffer *other = NULL;
    SUCCEED(bw_plan_buffer(&plan, 1, 1, &other, &error));
    for (int32_t round = 0; round < ROUNDS; round++) {
        SUCCEED(launch(1, 1));
        SUCCEED(launch(1, 1));
        SUCCEED(bw_plan_write(&plan, other, "", 1, 1, &error));
    }
    SUCCEED(read_values());
    assert_int_equal(run.values[0], 2 * ROUNDS * GROUP);
    const double seconds = plan.context->clock.kernel_seconds;
    assert_true(seconds > 0);
    SUCCEED(read_values());
    assert_true(plan.context->clock.kernel_seconds == seconds);
}

static void a_refused_launch_leaves_the_device_usable(void **state)
{
    (void)state;
    prepare("count");
    assert_failure(launch(1, 0), BW_ERROR_DEVICE, "launch a kernel: CUDA_ERROR_INVALID_VALUE");
    assert_failure(launch(1, 2), BW_ERROR_DEVICE, "launch a kernel: CUDA_ERROR_INVALID_VALUE");
    SUCCEED(read_values());
    SUCCEED(launch(1, 1));
    SUCCEED(read_values());
    assert_int_equal(run.values[0], GROUP);
}

static void too_much_local_memory_is_refused(void **state)
{
    (void)state;
    prepare("hoard");
    assert_true(run.limits.local_memory > plan.context->info.local_memory);
    assert_failure(launch(1, 1), BW_ERROR_DEVICE, "launch a kernel");
}

static void a_barrier_that_some_threads_miss_is_a_failure(void **state)
{
    (void)state;
    prepare("diverge");
    SUCCEED(launch(1, 1));
    assert_failure(bw_context_wait(plan.context, &error), BW_ERROR_DEVICE, "LAUNCH_FAILED");
}

static void the_watchdog_is_named(void **state)
{
    (void)state;
    prepare("count");
    setenv("BW_STAND_IN_WATCHDOG", "1", 1);
    SUCCEED(launch(1, 1));
    assert_failure(read_values(), BW_ERROR_DEVICE, "watchdog");
}

static void a_binary_loads_again_and_rubbish_does_not(void **state)
{
    (void)state;
    const bw_context *context = open_cuda(NULL);
    void *binary = NULL;
    size_t size = 0;
    bw_program *loaded = NULL;
    SUCCEED(compile_source(source, &run.program, &binary, &size));
    SUCCEED(context->backend->load(context->device, binary, size, &loaded, &error));
    free(binary);
    SUCCEED(context->backend->entry_create(context->device, loaded, "count", &run.entry,
                                           &run.limits, &error));
    context->backend->program_destroy(context->device, loaded);
    assert_failure(context->backend->load(context->device, "rubbish", 8, &loaded, &error),
                   BW_ERROR_DEVICE, "CUDA_ERROR_INVALID_PTX (218): not an image for this device");
}

/* `values` holds 0, 1, 2, ..., so an element's value is its place. */
static int64_t element(const bw_matrix *matrix, int64_t row, int64_t column)
{
    return matrix->offset +
           (matrix->transposed ? column * matrix->pitch + row : row * matrix->pitch + column);
}

static void the_gemm_is_row_major_in_every_form(void **state)
{
    (void)state;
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
    SUCCEED(bw_plan_table(&plan, values, sizeof values, 1, &gemm.left.buffer, &error));
    SUCCEED(bw_plan_buffer(&plan, sizeof product, 1, &gemm.product.buffer, &error));
    gemm.right.buffer = gemm.left.buffer;
    SUCCEED(context->backend->gemm_open(context->device, &error));
    for (int form = 0; form < 4; form++) {
        gemm.left.transposed = form & 1;
        gemm.right.transposed = form & 2;
        SUCCEED(context->backend->gemm(context->device, &gemm, &error));
        SUCCEED(bw_plan_read(&plan, gemm.product.buffer, product, sizeof product, 1, &error));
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
static void a_gemm_without_its_stream_stays_closed(void **state)
{
    (void)state;
    const bw_context *context = open_cuda(NULL);
    setenv("BW_STAND_IN_NO_BLAS_STREAM", "1", 1);
    for (int attempt = 0; attempt < 2; attempt++) {
        assert_failure(context->backend->gemm_open(context->device, &error), BW_ERROR_DEVICE,
                       "cuBLAS failed to start");
    }
    unsetenv("BW_STAND_IN_NO_BLAS_STREAM");
    SUCCEED(context->backend->gemm_open(context->device, &error));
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
