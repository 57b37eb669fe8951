/* The tuning file: what is kept, and that no state of it harms a job. */
#include "tests/source_file.h"
#include "tests/tune/toy.h"

#include <sys/stat.h>
#include <unistd.h>

#define UNTUNED "default task WIDTH=4 DEPTH=1"
#define TUNED "tuned data GROUP=128"

enum { PIXELS = 1 << 16, BANDS = 64 };

static file_bytes install_fixture(void)
{
    const file_bytes fixture = read_bytes(SOURCE_FILE("tests/tune/version-1.json"));
    write_bytes(TOY_FILE, fixture.bytes, fixture.count);
    return fixture;
}

/* toy_choice() also checks the answer. NULL: any choice. */
static void chooses(const char *device, const char *forced, const char *expected)
{
    bw_context *context = toy_open(device, forced);
    const char *choice = toy_choice(context, PIXELS, BANDS);
    assert_string_equal(choice, expected ? expected : choice);
    bw_context_destroy(context);
}

TEST_CASE(version_1_is_read)
{
    install_fixture();
    chooses("one", NULL, TUNED);
    chooses("one", "task", "forced task WIDTH=8 DEPTH=2");
    chooses("one", "blas", "forced blas tiled");
    chooses("two", NULL, UNTUNED);
}

TEST_CASE(what_is_stale_is_passed_over)
{
    static const char *const changes[][4] = {
        {"\"1.0\"", "\"1.1\"", NULL, UNTUNED},
        {"units\": 2", "units\": 1", NULL, UNTUNED},
        {"\"bands\"", "\"bends\"", NULL, UNTUNED},
        {"r\": \"data", "r\": \"gone", NULL, UNTUNED},
        {"\"GROUP\": 128", "\"GROUP\": 129", NULL, UNTUNED},
        {"\"GROUP\"", "\"TROOP\"", NULL, UNTUNED},
        {"\"WIDTH\": 8", "\"WIDTH\": 0", "task", "forced task WIDTH=4 DEPTH=1"},
        {"\"tiled\"", "\"other\"", "blas", "forced blas plain"},
        {"\"tiled\"", "\"other\"", NULL, TUNED},
    };
    for (int32_t i = 0; i < BW_COUNT(changes); i++) {
        install_fixture();
        patch_file(TOY_FILE, changes[i][0], changes[i][1]);
        chooses("one", changes[i][2], changes[i][3]);
    }
}

TEST_CASE(no_cut_or_changed_byte_harms_a_job)
{
    file_bytes fixture = install_fixture();
    for (size_t at = 0; at < fixture.count; at++) {
        write_bytes(TOY_FILE, fixture.bytes, at);
        chooses("one", NULL, at + 1 < fixture.count ? UNTUNED : TUNED);
        const char original = fixture.bytes[at];
        for (const char *other = "-09x"; *other; other++) {
            fixture.bytes[at] = *other;
            write_bytes(TOY_FILE, fixture.bytes, fixture.count);
            chooses("one", NULL, NULL);
        }
        fixture.bytes[at] = original;
    }
}

static void is_ignored_and_not_replaced(bw_status status, const char *words)
{
    bw_context *context = toy_open("one", NULL);
    assert_string_equal(toy_choice(context, PIXELS, BANDS), UNTUNED);
    fails_with(bw_tuning_save(context, &fault), status, words);
    assert_int_equal(count_files(), 1);
    bw_context_destroy(context);
}

TEST_CASE(a_newer_damaged_or_foreign_file_is_ignored_and_kept)
{
    install_fixture();
    patch_file(TOY_FILE, "version\": 1", "version\": 2");
    const file_bytes newer = read_bytes(TOY_FILE);
    is_ignored_and_not_replaced(BW_ERROR_FORMAT, "newer bandwise");
    assert_string_equal(read_bytes(TOY_FILE).bytes, newer.bytes);

    static const char *const texts[] = {"{\"format_version\": 1, \"devi", "{\"format_version\": 1}",
                                        "[]", "notes"};
    for (int32_t i = 0; i < BW_COUNT(texts); i++) {
        write_text(TOY_FILE, "%s", texts[i]);
        is_ignored_and_not_replaced(BW_ERROR_FORMAT, "not a tuning file");
        assert_string_equal(read_bytes(TOY_FILE).bytes, texts[i]);
    }
    write_bytes(TOY_FILE, "a\0b", 3);
    is_ignored_and_not_replaced(BW_ERROR_FORMAT, "not a tuning file");

    assert_int_equal(unlink(TOY_FILE), 0);
    assert_int_equal(mkfifo(TOY_FILE, 0600), 0);
    is_ignored_and_not_replaced(BW_ERROR_FILE, "pipe");
}

TEST_CASE(saving_keeps_what_others_have_saved_meanwhile)
{
    install_fixture();
    bw_context *contexts[] = {toy_open("one", NULL), toy_open("two", NULL), toy_open("one", NULL)};
    toy_tune(contexts[0], PIXELS, 512);
    toy_tune(contexts[1], PIXELS, BANDS);
    toy_tune(contexts[2], PIXELS, 2);
    for (int i = 0; i < 3; i++) {
        succeeds(bw_tuning_save(contexts[i], &fault));
        bw_context_destroy(contexts[i]);
    }
    assert_int_equal(count_files(), 1);
    assert_contains(read_bytes(TOY_FILE).bytes, "this bandwise lacks");
    chooses("two", NULL, TUNED);
    bw_context *context = toy_open("one", NULL);
    assert_string_equal(toy_choice(context, PIXELS, BANDS), TUNED);
    assert_string_equal(toy_choice(context, PIXELS, 512), "tuned task WIDTH=8 DEPTH=2");
    assert_string_equal(toy_choice(context, PIXELS, 2), TUNED);
    bw_context_destroy(context);
}

TEST_CASE(no_number_in_it_spoils_what_is_saved)
{
    write_text(TOY_FILE, "{\"format_version\": 1, \"devices\": [1.7976931348623157e308]}");
    bw_context *context = toy_open("one", NULL);
    toy_tune(context, PIXELS, BANDS);
    succeeds(bw_tuning_save(context, &fault));
    bw_context_destroy(context);
    chooses("one", NULL, TUNED);
}

TEST_CASE(an_empty_file_is_filled_and_no_file_is_refused)
{
    write_bytes(TOY_FILE, "", 0);
    bw_context *context = toy_open("one", NULL);
    toy_tune(context, PIXELS, BANDS);
    succeeds(bw_tuning_save(context, &fault));
    chooses("one", NULL, TUNED);
    context->tuning.path = NULL;
    fails_with(bw_tuning_save(context, &fault), BW_ERROR_ARGUMENT, "no tuning file");
    bw_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(version_1_is_read),
        TEST(what_is_stale_is_passed_over),
        TEST(no_cut_or_changed_byte_harms_a_job),
        TEST(a_newer_damaged_or_foreign_file_is_ignored_and_kept),
        TEST(saving_keeps_what_others_have_saved_meanwhile),
        TEST(no_number_in_it_spoils_what_is_saved),
        TEST(an_empty_file_is_filled_and_no_file_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
