/* When a context compiles, when it loads from the cache, and that the kernel works either way. */
#include "host/context.h"
#include "src/ops/guide.h"
#include "tests/host/entries.h"

#include <unistd.h>

typedef enum origin { COMPILED, LOADED } origin;

static bool note_compiling(void *user, const bw_progress *progress)
{
    *(bool *)user |= progress->compiling;
    return true;
}

static bw_context *open_context(const char *cache, bool *told)
{
    bw_context_options options = bw_context_defaults();
    options.cache_directory = cache;
    options.progress = note_compiling;
    options.progress_user = told;
    bw_context *context = NULL;
    succeeds(bw_context_create(&options, &context, &fault));
    return context;
}

/* The guide is an operation with one small program. */
static void use_guide(bw_context *context)
{
    static const float scores[] = {2, -3, 5};
    bw_plan plan = {.context = context};
    bw_guide guide;
    bw_sheet plane = {0};
    const bw_division division = bw_division_of(&plan, 1, BW_COUNT(scores), false);
    bw_score_range range;
    succeeds(bw_guide_create(&guide, &division, &fault));
    succeeds(bw_plan_table(&plan, scores, BW_COUNT(scores), sizeof *scores, &plane.buffer, &fault));
    succeeds(bw_guide_range(&guide, &plane, NULL, &range, &fault));
    assert_true(range.count == 3 && range.least == -3 && range.greatest == 5);
    bw_plan_release(&plan);
}

/* The second plan must find the program in the context. */
static void assert_program_is(origin expected, const char *cache)
{
    bool told = false;
    bw_context *context = open_context(cache, &told);
    use_guide(context);
    use_guide(context);
    bw_report report;
    bw_context_report(context, &report);
    bw_context_destroy(context);
    assert_int_equal(report.programs_compiled, expected == COMPILED);
    assert_int_equal(report.programs_from_cache, expected == LOADED);
    assert_int_equal(told, expected == COMPILED);
}

TEST_CASE(a_program_is_compiled_once_and_again_if_its_entry_is_damaged)
{
    assert_program_is(COMPILED, ".");
    assert_program_is(LOADED, ".");
    assert_int_equal(truncate(only_entry().path, 100), 0);
    assert_program_is(COMPILED, ".");
    assert_program_is(LOADED, ".");
}

TEST_CASE(a_whole_entry_that_the_driver_refuses_is_replaced)
{
    static const char rubbish[256] = "no driver made this";
    assert_program_is(COMPILED, ".");
    bw_cache_write(".", only_entry().key, rubbish, sizeof rubbish, BW_CACHE_LIMIT);
    assert_program_is(COMPILED, ".");
    assert_program_is(LOADED, ".");
}

TEST_CASE(a_cache_that_is_off_or_unwritable_only_costs_time)
{
    write_text("file", "in the way");
    assert_program_is(COMPILED, "");
    assert_program_is(COMPILED, "file/cache");
    assert_int_equal(count_files(), 1);
}

TEST_CASE(another_driver_version_does_not_share_entries)
{
    assert_program_is(COMPILED, ".");
    bool told = false;
    bw_context *context = open_context(".", &told);
    context->info.driver[0] ^= 1;
    use_guide(context);
    bw_context_destroy(context);
    assert_true(told);
    assert_int_equal(count_files(), 2);
}

TEST_CASE(a_kernel_that_cannot_be_had_is_an_error_and_is_not_cached)
{
    bool told = false;
    bw_context *context = open_context(".", &told);
    const bw_kernel *kernel = NULL;
    fails_with(bw_kernel_get(context, "absent.cl", "", "any", &kernel, &fault), BW_ERROR_DEVICE,
               "absent.cl");
    fails_with(bw_kernel_get(context, "winner.h", "#error on purpose\n", "any", &kernel, &fault),
               BW_ERROR_DEVICE, "on purpose");
    assert_null(strchr(fault.message, '\n'));
    assert_int_equal(count_files(), 0);
    use_guide(context);
    bw_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_program_is_compiled_once_and_again_if_its_entry_is_damaged),
        TEST(a_whole_entry_that_the_driver_refuses_is_replaced),
        TEST(a_cache_that_is_off_or_unwritable_only_costs_time),
        TEST(another_driver_version_does_not_share_entries),
        TEST(a_kernel_that_cannot_be_had_is_an_error_and_is_not_cached),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
