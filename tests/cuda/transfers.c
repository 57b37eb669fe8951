/* Copies of every shape from both kinds of host memory, and order between the two streams. */
#include "tests/cuda/support.h"

#include <stdlib.h>
#include <string.h>

#define MEBIBYTE ((size_t)1 << 20)
enum { OFFSET = 13, UNWRITTEN = 0xff };

typedef struct shape {
    size_t width, height, host_pitch, buffer_pitch;
} shape;

/* Uploads pass through four stages of 2 MiB. */
static const shape shapes[] = {
    {1, 1, 0, 0},
    {7, 5, 11, 9},
    {100, 1000, 100, 100},
    {11 * MEBIBYTE + 3, 1, 0, 0},
    {70001, 150, 70010, 70003},
    {3 * MEBIBYTE, 3, 3 * MEBIBYTE + 5, 3 * MEBIBYTE + 1},
};

static void enqueue(bw_queue queue, bw_copy copy)
{
    succeeds(plan.context->backend->copy(plan.context->device, queue, &copy, &fault));
}

static void *zeroed(size_t size)
{
    void *memory = bw_arena_zeroed(&plan.arena, (int64_t)size, 1);
    assert_non_null(memory);
    return memory;
}

static size_t span(shape size, size_t pitch)
{
    return (size.height - 1) * pitch + size.width;
}

/* Up as a rectangle; down both as a whole and as the same rectangle. */
static void check_shape(shape size, uint8_t *host)
{
    const size_t host_bytes = span(size, size.host_pitch);
    const size_t buffer_bytes = OFFSET + span(size, size.buffer_pitch);
    uint8_t *expected = memset(zeroed(buffer_bytes), UNWRITTEN, buffer_bytes);
    uint8_t *expected_back = zeroed(host_bytes), *actual = zeroed(buffer_bytes);
    for (size_t i = 0; i < host_bytes; i++) {
        host[i] = (uint8_t)(i % 251 + 1);
    }
    for (size_t run = 0; run < size.height; run++) {
        const size_t start = run * size.host_pitch;
        memcpy(expected + OFFSET + run * size.buffer_pitch, host + start, size.width);
        memcpy(expected_back + start, host + start, size.width);
    }
    bw_copy copy = {
        host, NULL, true, OFFSET, size.width, size.height, size.host_pitch, size.buffer_pitch};
    succeeds(bw_plan_buffer(&plan, (int64_t)buffer_bytes, 1, &copy.buffer, &fault));
    enqueue(BW_QUEUE_TRANSFER, copy);
    succeeds(bw_context_wait(plan.context, &fault));
    succeeds(bw_plan_read(&plan, copy.buffer, actual, (int64_t)buffer_bytes, 1, &fault));
    assert_int_equal(memcmp(actual, expected, buffer_bytes), 0);

    memset(host, 0, host_bytes);
    copy.to_device = false;
    enqueue(BW_QUEUE_TRANSFER, copy);
    succeeds(bw_context_wait(plan.context, &fault));
    assert_int_equal(memcmp(host, expected_back, host_bytes), 0);
}

static void check_shapes(const char *gpu)
{
    bw_context *context = open_cuda(gpu);
    for (int32_t i = 0; i < BW_COUNT(shapes); i++) {
        bw_host_memory memory;
        succeeds(
            bw_host_memory_create(context, span(shapes[i], shapes[i].host_pitch), &memory, &fault));
        check_shape(shapes[i], memory.data);
        bw_host_memory_release(context, &memory);
    }
}

TEST_CASE(pageable_memory_is_copied)
{
    check_shapes(NULL);
}

TEST_CASE(page_locked_memory_is_copied)
{
    check_shapes("10020 75");
}

/* As between the bands of a very large cube. Only the runs' own pages are ever touched. */
TEST_CASE(a_pitch_may_exceed_the_drivers_limit)
{
    open_cuda("10020 75");
    const size_t pitch = (size_t)INT32_MAX + 1;
    char *host = malloc(2 * pitch + 1), runs[4] = "";
    assert_non_null(host);
    host[0] = 'a', host[pitch] = 'b', host[2 * pitch] = 'c';
    bw_buffer *buffer = NULL;
    succeeds(bw_plan_buffer(&plan, 3, 1, &buffer, &fault));
    enqueue(BW_QUEUE_COMPUTE, (bw_copy){host, buffer, true, 0, 1, 3, pitch, 1});
    succeeds(bw_plan_read(&plan, buffer, runs, 3, 1, &fault));
    assert_string_equal(runs, "abc");
    free(host);
}

static uint8_t read_after_upload(bool ordered)
{
    const bw_context *context = open_cuda(NULL);
    bw_buffer *buffer = NULL;
    bw_event *event = NULL;
    uint8_t sent = 5, received = 0;
    succeeds(bw_plan_buffer(&plan, 1, 1, &buffer, &fault));
    succeeds(bw_plan_event(&plan, &event, &fault));
    enqueue(BW_QUEUE_TRANSFER, (bw_copy){&sent, buffer, true, 0, 1, 1, 1, 1});
    if (ordered) {
        succeeds(context->backend->event_record(context->device, BW_QUEUE_TRANSFER, event, &fault));
    }
    succeeds(context->backend->event_await(context->device, BW_QUEUE_COMPUTE, event, &fault));
    succeeds(bw_plan_read(&plan, buffer, &received, 1, 1, &fault));
    return received;
}

TEST_CASE(an_event_orders_the_streams)
{
    assert_int_equal(read_after_upload(true), 5);
}

/* This is what lets the stand-in catch a missing event. */
TEST_CASE(an_event_never_recorded_orders_nothing)
{
    assert_int_equal(read_after_upload(false), UNWRITTEN);
}

TEST_CASE(a_copy_past_the_end_fails)
{
    open_cuda(NULL);
    bw_buffer *buffer = NULL;
    succeeds(bw_plan_buffer(&plan, 3, 1, &buffer, &fault));
    fails_with(bw_plan_write(&plan, buffer, "abcd", 4, 1, &fault), BW_ERROR_DEVICE,
               "copy to the device: CUDA_ERROR_INVALID_VALUE");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(pageable_memory_is_copied),
        CASE(page_locked_memory_is_copied),
        CASE(a_pitch_may_exceed_the_drivers_limit),
        CASE(an_event_orders_the_streams),
        CASE(an_event_never_recorded_orders_nothing),
        CASE(a_copy_past_the_end_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
