/* Results as JSON and CSV. version-1.json is kept as it was written, and must always open. */
#include "tests/bench/support.h"

#include <jansson.h>

#define SAVED BW_SOURCE_DIR "/tests/bench/version-1.json"

static bw_bench_results read_results(const char *path)
{
    bw_bench_results results;
    succeeds(bw_bench_results_read(path, &results, &fault));
    return results;
}

static void is_refused(const char *path, const char *words)
{
    bw_bench_results results;
    fails_with(bw_bench_results_read(path, &results, &fault), BW_ERROR_FORMAT, words);
    assert_contains(fault.message, path);
    assert_null(results.owned);
}

/* Whether `copy` has all that `original` has, which may be from before a member was added. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the saved file
static bool has_all_of(json_t *copy, json_t *original)
{
    bool same = json_array_size(copy) == json_array_size(original);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (original, name, value) {
        same = same && has_all_of(json_object_get(copy, name), value);
    }
    for (size_t i = 0; i < json_array_size(original); i++) {
        same = same && has_all_of(json_array_get(copy, i), json_array_get(original, i));
    }
    return json_is_object(original) || json_is_array(original) ? same : json_equal(copy, original);
}

TEST_CASE(the_first_version_opens_and_is_written_back_whole)
{
    bw_bench_results results = read_results(SAVED);
    assert_true(results.seed == UINT64_MAX && results.case_count == 2);
    assert_int_equal(results.devices[0].info.device_class, BW_DEVICE_GPU);
    const bw_bench_case *first = &results.cases[0];
    assert_true(first->sample_count == 3 && first->samples[2] == 0.75 && isnan(first->speed_up));
    assert_true(bw_bench_case_stage(first, "svm")->flops == 2e8);
    assert_null(bw_bench_case_stage(first, "absent"));
    assert_int_equal(results.cases[1].verdict, BW_CASE_FAILED);

    succeeds(bw_bench_results_write("copy.json", &results, &fault));
    json_t *original = json_load_file(SAVED, 0, NULL), *copy = json_load_file("copy.json", 0, NULL);
    assert_true(has_all_of(copy, original));
    json_decref(original);
    json_decref(copy);
    bw_bench_results_release(&results);
}

/* Gives each member in turn a value of another type, and returns how many there were. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the saved file
static int damage_each(json_t *root, json_t *parent)
{
    int count = 0;
    for (size_t i = 0; i < json_array_size(parent); i++) {
        count += damage_each(root, json_array_get(parent, i));
    }
    for (void *at = json_object_iter(parent); at; at = json_object_iter_next(parent, at)) {
        json_t *value = json_incref(json_object_iter_value(at));
        const char *name = json_object_iter_key(at);
        json_object_iter_set_new(parent, at, json_is_boolean(value) ? json_real(1) : json_true());
        assert_int_equal(json_dump_file(root, "bad.json", 0), 0);
        is_refused("bad.json", strncmp(name, "format", 6) ? name : "not a benchmark's results");
        json_object_iter_set_new(parent, at, value);
        count += 1 + damage_each(root, value);
    }
    return count;
}

TEST_CASE(a_member_of_the_wrong_type_is_named)
{
    json_t *root = json_load_file(SAVED, 0, NULL);
    assert_true(damage_each(root, root) > 120);
    json_decref(root);
}

static void edit_is_refused(const char *old, const char *replacement, const char *words)
{
    const file_bytes saved = read_bytes(SAVED);
    write_bytes("bad.json", saved.bytes, saved.count);
    patch_file("bad.json", old, replacement);
    is_refused("bad.json", words);
}

TEST_CASE(values_that_make_no_sense_are_refused)
{
    edit_is_refused("\"format_version\": 1", "\"format_version\": 2", "a newer bandwise");
    edit_is_refused("0.75]", "-0.7]", "cases[0].samples[2] must be 0 or more");
    edit_is_refused("\"device\": 0", "\"device\": 1", "cases[0] names a device");
    edit_is_refused("\"seconds\": 0.5", "\"seconds\": 0.0", "no time");
    edit_is_refused("\"default\"", "\"variant\"", "doesn't fit its kind");
    edit_is_refused("\"correct\"", "\"perfect\"", "correct or wrong or failed");
    edit_is_refused("\"items\": 1000", "\"items\": 10.5", "a whole number");
    edit_is_refused("0.0625", "1.0625", "differing_share");
    edit_is_refused("\"job\"", "\"jab\"", "cases[0].job must be text");
    edit_is_refused("\"form\":", "\"unit\":", "duplicate");
    write_bytes("cut.json", read_bytes(SAVED).bytes, 900);
    is_refused("cut.json", "cut short");
    write_text("other.json", "{\"format_version\": 1, \"devices\": []}");
    is_refused("other.json", "not a benchmark's results");
}

TEST_CASE(a_file_that_an_editor_saved_still_opens)
{
    write_text("marked.json", "\xef\xbb\xbf\r\n{\"comment\": \"mine\",%s",
               read_bytes(SAVED).bytes + 1);
    patch_file("marked.json", "\"items\": 1000", "\"items\": 1e+3");
    bw_bench_results results = read_results("marked.json");
    assert_true(results.case_count == 2 && results.cases[0].items == 1000);
    bw_bench_results_release(&results);
}

TEST_CASE(csv_has_a_row_for_each_case_and_stage_and_names_stay_text)
{
    bw_bench_results results = read_results(SAVED);
    succeeds(bw_bench_results_write("results.csv", &results, &fault));
    bw_bench_results_release(&results);
    assert_string_equal(
        read_bytes("results.csv").bytes,
        "machine,power_mode,device,driver,compute_units,job,form,input,items,unit,kind,operation,"
        "variant,verdict,stage,stage_variant,seconds,flops,bytes,items_per_second,speed_up,"
        "efficiency,peak_host_bytes,device_bytes,differing_share,celsius,clock_mhz,joules,"
        "joules_above_idle,rails,energy_note,samples\n"
#define MACHINE "\"'=cmd()\",MAXN,\"'@GPU \"\"X1\"\", <b>\",10.2,2,classify,gaussian,\"'-cube\","
        MACHINE "1000,pixel,default,,,correct,,,0.5,,,2000,,,4096,8192,0.0625,44.5,998.4,3,-0.25,"
        "VDD_IN,,0.25 0.5 0.75\n" MACHINE
        "1000,pixel,default,,,correct,svm,data,0.25,200000000,64000000,,,,,,,,,,,VDD_IN,"
        "too short for the sensor,0.125 0.25 0.5\n" MACHINE
        "0,pixel,variant,svm,blas,failed,,,,,,,,,,,,,,,,,no sensor,\n");
    is_refused("results.csv", "give the JSON file");
}

TEST_CASE(results_that_could_not_be_read_back_are_not_written)
{
    bw_bench_results results = read_results(SAVED);
    results.device_count = 0;
    fails_with(bw_bench_results_write("a.csv", &results, &fault), BW_ERROR_FORMAT, "device");
    results.date = NULL;
    fails_with(bw_bench_results_write("a.json", &results, &fault), BW_ERROR_FORMAT, "date");
    fails_with(bw_bench_results_write("a.png", &results, &fault), BW_ERROR_ARGUMENT, ".json");
    assert_int_equal(count_files(), 0);
    bw_bench_results_release(&results);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_first_version_opens_and_is_written_back_whole),
        TEST(a_member_of_the_wrong_type_is_named),
        TEST(values_that_make_no_sense_are_refused),
        TEST(a_file_that_an_editor_saved_still_opens),
        TEST(csv_has_a_row_for_each_case_and_stage_and_names_stay_text),
        TEST(results_that_could_not_be_read_back_are_not_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
