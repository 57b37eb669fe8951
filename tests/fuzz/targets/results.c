/* What bandwise has measured: the results of up to three benchmarks, which are written again or
 * laid out as a report; a tuning file; an entry of the kernel cache. */
#include "host/cache.h"
#include "src/io/text.h"
#include "tests/fuzz/harness.h"
#include "tests/tune/toy.h"

#include <bandwise/bench_report.h>

#include <math.h>

const size_t expansion = 64;

static void check_copy(const bw_bench_results *results)
{
    bw_bench_results copy;
    succeeds(bw_bench_results_write("copy.csv", results, &fault));
    succeeds(bw_bench_results_write("copy.json", results, &fault));
    succeeds(bw_bench_results_read("copy.json", &copy, &fault));
    assert_true(copy.case_count == results->case_count && copy.seed == results->seed);
    succeeds(bw_bench_results_write("again.json", &copy, &fault));
    assert_same_files("copy.json", "again.json");
    bw_bench_results_release(&copy);
}

static void assert_is_share(double value)
{
    assert_true(isnan(value) || (value >= 0 && value <= 1 + 1e-9));
}

static bool use_report(const bw_bench_results *results, const char *const *names, int32_t count)
{
    bw_bench_report_options options = bw_bench_report_defaults();
    const int64_t size = INT64_C(1) << option_number("predict", 50);
    options.separate = option("separate");
    options.sizes = &size;
    options.size_count = option("predict") != NULL;
    bw_bench_report report;
    if (!accepted(bw_bench_report_create(results, names, count, &options, &report, &fault))) {
        return false;
    }
    /* The seeds' names hold this tag, and the page has none of its own. */
    assert_null(strstr(report.html, "<script"));
    assert_true(bw_text_is_utf8(report.html));
    for (int32_t i = 0; i < report.export_count; i++) {
        const char *name = report.exports[i].name;
        const size_t stem = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-");
        assert_true(stem > 0 && name[stem] == '.' && strlen(name + stem) == strlen(".svg"));
    }
    for (int32_t i = 0; i < report.score_count; i++) {
        assert_is_share(report.scores[i].application);
        assert_is_share(report.scores[i].architectural);
    }
    for (int32_t i = 0; i < report.prediction_count; i++) {
        assert_false(report.predictions[i].seconds.value < 0);
        assert_false(report.predictions[i].joules.value < 0);
    }
    bw_bench_report_release(&report);
    return true;
}

static bool use_results(const part parts[MOST_PARTS])
{
    static const char *const names[MOST_PARTS] = {"sample.1.json", "sample.2.json",
                                                  "sample.3.json"};
    bw_bench_results results[MOST_PARTS] = {{0}};
    int32_t count = 0;
    bool sound = true;
    for (; sound && count < MOST_PARTS && parts[count].bytes; count++) {
        put_file(names[count], parts[count]);
        sound = accepted(bw_bench_results_read(names[count], &results[count], &fault));
    }
    if (sound && option("write")) {
        check_copy(results);
    } else if (sound) {
        sound = use_report(results, names, count);
    }
    for (int32_t i = 0; i < count; i++) {
        bw_bench_results_release(&results[i]);
    }
    return sound;
}

/* Whatever it holds, the job gives its answer, before and after it is saved again. */
static bool use_tuning_file(part contents)
{
    static const char *const forced[] = {NULL, "task", "data", "blas"};
    const char *variant = forced[option_number("force", BW_COUNT(forced) - 1)];
    put_file(TOY_FILE, contents);
    bw_context *context = toy_open("one", variant);
    const bool sound = context->tuning.entries != NULL;
    toy_choice(context, 1 << 16, 64);
    for (bw_tuned *entry = context->tuning.entries; entry; entry = entry->next) {
        entry->changed = true;
    }
    const bw_status status = bw_tuning_save(context, &fault);
    assert_true(status == BW_OK || (status == BW_ERROR_FORMAT && !sound));
    bw_context_destroy(context);
    context = toy_open("one", variant);
    assert_true(sound == (context->tuning.entries != NULL));
    toy_choice(context, 1 << 16, 64);
    bw_context_destroy(context);
    return sound;
}

/* Any bytes may lie under an entry's name, and one that is written over them comes back whole. */
static bool use_cache_entry(part contents)
{
    static const char path[] = "00000000000000000000000000000000.kernel";
    const bw_hash key = {{0}};
    size_t size = 0;
    put_file(path, contents);
    void *found = bw_cache_read(".", key, &size);
    assert_true(!found || size < contents.size);
    free(found);
    bw_cache_write(".", key, contents.bytes, contents.size, BW_CACHE_LIMIT);
    found = bw_cache_read(".", key, &size);
    assert_true(found ? size == contents.size && memcmp(found, contents.bytes, size) == 0
                      : contents.size == 0);
    free(found);
    return true;
}

bool try_parts(const part parts[MOST_PARTS])
{
    return read_as("tuning")  ? use_tuning_file(parts[0])
           : read_as("cache") ? use_cache_entry(parts[0])
                              : use_results(parts);
}
