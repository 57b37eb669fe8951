/* Finding and opening CUDA devices, and their memory. */
#include "backends/cuda/api.h"
#include "host/loader.h"
#include "tests/cuda/support.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

TEST_CASE(a_tx1_is_described_with_its_limits)
{
    const bw_device_info *info = &open_cuda(NULL)->info;
    assert_string_equal(info->name, "Simulation of a Jetson TX1 on the CPU (not a GPU)");
    assert_string_equal(info->driver, "CUDA 10.2 (NVRTC 10.2, sm_53)");
    assert_int_equal(info->max_work_group, 1024);
    assert_int_equal(info->local_memory, 48 << 10);
    assert_int_equal(info->clock_mhz, 998);
    assert_int_equal(info->max_allocation, info->memory / 4);
    assert_false(info->shares_host_memory);
}

TEST_CASE(cuda_is_the_default)
{
    unsetenv("BANDWISE_DEVICE");
    succeeds(bw_context_create(NULL, &plan.context, &fault));
    assert_string_equal(plan.context->info.backend, "cuda");
}

TEST_CASE(a_driver_that_is_too_old_is_named)
{
    fails_with(try_cuda("9000 53"), BW_ERROR_DEVICE, "driver (9.0) or GPU (sm_53) is too old");
}

/* The stand-in's NVRTC refuses any architecture but the newest that it knows. */
TEST_CASE(a_gpu_newer_than_nvrtc_gets_its_newest_ptx)
{
    open_cuda("10020 86");
    bw_program *program = NULL;
    succeeds(compile_source("KERNEL(1) nothing() {}", &program, NULL, NULL));
}

TEST_CASE(running_out_of_memory_is_told_and_survived)
{
    const bw_context *context = open_cuda(NULL);
    bw_buffer *buffer = NULL;
    fails_with(context->backend->buffer_create(context->device, (size_t)5 << 30, &buffer, &fault),
               BW_ERROR_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY");
    assert_null(buffer);
    succeeds(bw_plan_buffer(&plan, 1, 1, &buffer, &fault));
}

static void check_host_memory(const char *gpu, bool page_locked)
{
    bw_context *context = open_cuda(gpu);
    bw_host_memory memory;
    fails_with(bw_host_memory_create(context, 0, &memory, &fault), BW_ERROR_ARGUMENT, "no bytes");
    succeeds(bw_host_memory_create(context, 1000, &memory, &fault));
    assert_int_equal(memory.page_locked, page_locked);
    memset(memory.data, 1, 1000);
    bw_host_memory_release(context, &memory);
    assert_null(memory.data);
    bw_host_memory_release(context, &memory);
}

TEST_CASE(host_memory_is_locked_for_a_card)
{
    check_host_memory("10020 75", true);
}

TEST_CASE(host_memory_is_ordinary_for_a_tx1)
{
    check_host_memory(NULL, false);
}

static void *make_table(void *buffer)
{
    const int32_t value = 42;
    return bw_plan_table(&plan, &value, 1, sizeof value, buffer, &fault) == BW_OK ? buffer : NULL;
}

TEST_CASE(a_context_may_move_between_threads)
{
    open_cuda(NULL);
    bw_buffer *buffer = NULL;
    pthread_t thread;
    void *made = NULL;
    assert_int_equal(pthread_create(&thread, NULL, make_table, &buffer), 0);
    assert_int_equal(pthread_join(thread, &made), 0);
    assert_non_null(made);
    int32_t value = 0;
    succeeds(bw_plan_read(&plan, buffer, &value, 1, sizeof value, &fault));
    assert_int_equal(value, 42);
}

TEST_CASE(no_context_is_left_current)
{
    open_cuda(NULL);
    bw_buffer *buffer = NULL;
    assert_non_null(make_table(&buffer));
    CUresult (*allocate)(CUdeviceptr *, size_t) = NULL;
    succeeds(bw_library_load((const char *[]){"libcuda.so.1", NULL},
                             &(bw_symbol){"cuMemAlloc_v2", 0}, 1, &allocate, &fault));
    CUdeviceptr address = 0;
    assert_int_not_equal(allocate(&address, 1), CUDA_SUCCESS);
}

TEST_CASE(a_context_outlives_another_on_its_device)
{
    bw_context *first = open_cuda(NULL);
    open_cuda(NULL);
    bw_context_destroy(first);
    bw_buffer *buffer = NULL;
    assert_non_null(make_table(&buffer));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_tx1_is_described_with_its_limits),
        CASE(cuda_is_the_default),
        CASE(a_driver_that_is_too_old_is_named),
        CASE(a_gpu_newer_than_nvrtc_gets_its_newest_ptx),
        CASE(running_out_of_memory_is_told_and_survived),
        CASE(host_memory_is_locked_for_a_card),
        CASE(host_memory_is_ordinary_for_a_tx1),
        CASE(a_context_may_move_between_threads),
        CASE(no_context_is_left_current),
        CASE(a_context_outlives_another_on_its_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
