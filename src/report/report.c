/* A report from benchmarks' results, and its files. */
#include "src/io/outputs/outputs.h"
#include "src/io/text.h"
#include "src/report/sections/sections.h"

#include <inttypes.h>

bw_bench_report_options bw_bench_report_defaults(void)
{
    return (bw_bench_report_options){.title = "Benchmark report", .gnuplot = "gnuplot"};
}

void bw_bench_report_release(bw_bench_report *report)
{
    if (report) {
        bw_arena_release(&report->owned);
        *report = (bw_bench_report){0};
    }
}

static bw_status check_request(const bw_survey *survey, const bw_bench_report_options *options,
                               bw_error *error)
{
    if (!survey->results || !survey->files || survey->file_count < 1 || !options->title ||
        !options->gnuplot) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "a report needs results with their names, a title and gnuplot");
    }
    if (options->size_count < 0 || options->size_count > BW_MAX_PREDICTED_SIZES) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "a report predicts for at most %d sizes, not %d",
                       BW_MAX_PREDICTED_SIZES, options->size_count);
    }
    BW_EACH (int64_t, size, options->sizes, options->size_count) {
        if (*size < 1) {
            return BW_FAIL(error, BW_ERROR_ARGUMENT,
                           "a size to predict for must be at least 1, not %" PRId64, *size);
        }
    }
    return BW_OK;
}

static const char *subtitle(const bw_survey *survey)
{
    const char *first = survey->results->date, *last = first;
    BW_EACH (bw_bench_results, results, survey->results, survey->file_count) {
        first = strcmp(results->date, first) < 0 ? results->date : first;
        last = strcmp(results->date, last) > 0 ? results->date : last;
    }
    const int day = sizeof "2025-03-01" - 1;
    const bool one_day = strncmp(first, last, day) == 0;
    return bw_draft_text(
        survey->draft, "%d cases on %d device%s, measured by bandwise %s %.*s%s%.*s",
        survey->entry_count, survey->platform_count, survey->platform_count == 1 ? "" : "s",
        one_day ? "on" : "from", day, first, one_day ? "" : " to ", one_day ? 0 : day, last);
}

static void write_page(const bw_survey *survey, const bw_bench_report_options *options,
                       bw_bench_report *report)
{
    bw_page page;
    if (!bw_page_begin(&page, survey->draft, options->gnuplot)) {
        return;
    }
    bw_write_warnings(&page, survey, report);
    bw_write_devices(&page, survey);
    bw_write_stages(&page, survey);
    bw_write_throughput(&page, survey);
    bw_write_chains(&page, survey);
    bw_write_strategies(&page, survey);
    bw_write_rooflines(&page, survey);
    bw_write_portability(&page, survey, report);
    bw_write_sizes(&page, survey, options, report);
    bw_write_scaling(&page, survey);
    bw_write_spread(&page, survey);
    bw_write_checks(&page, survey);
    bw_write_machines(&page, survey);
    report->html = bw_page_finish(&page, options->title, subtitle(survey));
    report->exports = page.exports;
    report->export_count = page.export_count;
    report->device_count = survey->platform_count;
    report->figure_count = page.figures;
    report->table_count = page.tables;
}

static bw_status create(bw_survey *survey, const bw_bench_report_options *options,
                        bw_bench_report *report, bw_error *error)
{
    BW_TRY(check_request(survey, options, error));
    BW_TRY(bw_survey_merge(survey, options, error));
    write_page(survey, options, report);
    const bw_error *failure = &survey->draft->error;
    if (failure->status != BW_OK) {
        return BW_FAIL(error, failure->status, "%s", failure->message);
    }
    if (options->size_count && !report->prediction_count) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: no job was measured at three sizes, so nothing can be predicted; run "
                       "`bandwise bench` with more sizes",
                       survey->files[0]);
    }
    return BW_OK;
}

bw_status bw_bench_report_create(const bw_bench_results *results, const char *const *names,
                                 int32_t count, const bw_bench_report_options *options,
                                 bw_bench_report *report, bw_error *error)
{
    const bw_bench_report_options defaults = bw_bench_report_defaults();
    bw_draft draft = {0};
    bw_survey survey = {.draft = &draft, .results = results, .files = names, .file_count = count};
    *report = (bw_bench_report){0};
    const locale_t locale = bw_locale_enter();
    const bw_status status = create(&survey, options ? options : &defaults, report, error);
    bw_locale_leave(locale);
    report->owned = draft.owned;
    if (status != BW_OK) {
        bw_bench_report_release(report);
    }
    return status;
}

static bw_status put_text(const bw_sink *sink, const void *text, bw_error *error)
{
    (void)error;
    fputs(text, sink->stream);
    return BW_OK;
}

static bw_status write_text(bw_outputs *outputs, const char *path, const char *text,
                            bw_error *error)
{
    const bool is_table = strcmp(bw_path_extension(path), ".csv") == 0;
    BW_TRY(
        bw_outputs_reserve(outputs, path, is_table ? BW_OUTPUT_VALUES : BW_OUTPUT_DOCUMENT, error));
    return bw_outputs_write_document(outputs, path, put_text, text, error);
}

bw_status bw_outputs_write_bench_report(bw_outputs *outputs, const char *path, const char *folder,
                                        const bw_bench_report *report, bw_error *error)
{
    const char *extension = path ? bw_path_extension(path) : "";
    if (!path ||
        (*extension && strcasecmp(extension, ".html") != 0 && strcasecmp(extension, ".htm") != 0)) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "%s: the report is a page; end its name with .html",
                       path ? path : "no name");
    }
    bw_status status = write_text(outputs, path, report->html, error);
    bw_arena *scratch = NULL;
    for (int32_t i = 0; folder && status == BW_OK && i < report->export_count; i++) {
        const char *file = bw_arena_format(&scratch, "%s/%s", folder, report->exports[i].name);
        status = file ? write_text(outputs, file, report->exports[i].text, error)
                      : BW_FAIL_MEMORY(error);
    }
    bw_arena_release(&scratch);
    return status;
}
