/* Host memory for a caller's arrays carries data to the default device and back. */
#include "tests/io/support.h"
#include "tests/ops/pose.h"

enum { BYTES = 300000 };

static bool round_trip_was_locked(bool shares_host_memory)
{
    bw_context *context = NULL;
    succeeds(bw_context_create(NULL, &context, &fault));
    context->info.shares_host_memory = shares_host_memory;
    bw_host_memory sent, received;
    succeeds(bw_host_memory_create(context, BYTES, &sent, &fault));
    succeeds(bw_host_memory_create(context, BYTES, &received, &fault));
    for (int32_t i = 0; i < BYTES; i++) {
        ((uint8_t *)sent.data)[i] = (uint8_t)(i % 251);
    }
    bw_plan plan = {.context = context};
    bw_buffer *buffer = NULL;
    succeeds(bw_plan_table(&plan, sent.data, BYTES, 1, &buffer, &fault));
    succeeds(bw_plan_read(&plan, buffer, received.data, BYTES, 1, &fault));
    assert_memory_equal(received.data, sent.data, BYTES);
    const bool locked = sent.page_locked;
    bw_plan_release(&plan);
    bw_host_memory_release(context, &sent);
    bw_host_memory_release(context, &received);
    bw_context_destroy(context);
    return locked;
}

TEST_CASE(is_ordinary_for_a_device_that_reads_in_place)
{
    assert_false(round_trip_was_locked(true));
}

/* Whether it is locked is then the back end's choice. */
TEST_CASE(serves_a_device_that_copies)
{
    round_trip_was_locked(false);
}

TEST_CASE(a_mirrored_buffer_is_copied_to_any_place_but_its_own)
{
    bw_context *context = NULL;
    succeeds(bw_context_create(NULL, &context, &fault));
    bw_plan plan = {.context = context};
    bw_buffer *buffer = NULL;
    char *mirror = NULL, received[8] = "";
    succeeds(bw_plan_mirrored_buffer(&plan, 8, 1, (void *)&mirror, &buffer, &fault));
    memcpy(mirror, "abcdefg", 8);
    succeeds(bw_plan_write(&plan, buffer, mirror, 8, 1, &fault));
    succeeds(bw_plan_read(&plan, buffer, received, 8, 1, &fault));
    assert_string_equal(received, "abcdefg");
    succeeds(bw_plan_write(&plan, buffer, "wxyz", 4, 1, &fault));
    succeeds(bw_plan_read(&plan, buffer, mirror, 8, 1, &fault));
    assert_string_equal(mirror, "wxyzefg");
    bw_plan_release(&plan);
    bw_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(is_ordinary_for_a_device_that_reads_in_place),
        cmocka_unit_test(serves_a_device_that_copies),
        cmocka_unit_test(a_mirrored_buffer_is_copied_to_any_place_but_its_own)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
