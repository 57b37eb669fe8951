/* bandwise report */
#include "failure.h"
#include "job.h"
#include "signals.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LARGEST_SIZE 1e15

typedef struct report_job {
    cli_job job;
    const char *output_path, *folder;
    option_list size_list, label_list;
    bw_bench_report_options options;
    int64_t sizes[BW_MAX_PREDICTED_SIZES];
    const char *labels[BW_MAX_REPORTED_DEVICES];
    bw_bench_results *results;
    bw_bench_report report;
    bool made_folder;
} report_job;

static const cli_option report_options[] = {
    {"output", "REPORT.html", .letter = 'o', FIELD(report_job, output_path), .required = true,
     .help = "The page to write"},
    {"export", "FOLDER", FIELD(report_job, folder),
     .help = "Also write each figure as SVG, and each table as CSV and LaTeX"},
    {"predict", "SIZE,...", FIELD(report_job, size_list),
     .help = "Predict time and energy for ROWSxCOLUMNS, or for a number of items"},
    {"labels", "NAME,...", FIELD(report_job, label_list),
     .help = "What to call the devices, in the order of the page's first table"},
    {"title", "TEXT", FIELD(report_job, options.title), .help = "The page's heading"},
    {"separate", FIELD(report_job, options.separate),
     .help = "Show a device once for each file, instead of its latest results"},
    {"gnuplot", "PROGRAM", FIELD(report_job, options.gnuplot), .help = "What draws the charts"},
    {"quiet", .letter = 'q', FIELD(report_job, job.quiet), .help = "Print nothing but errors"},
    {0},
};

static bool is_count(double value)
{
    return value >= 1 && value <= LARGEST_SIZE && value == floor(value);
}

static int64_t parse_size(const char *text)
{
    char *end = NULL;
    const double rows = strtod(text, &end);
    const double columns = *end == 'x' || *end == 'X' ? strtod(end + 1, &end) : 1;
    if (*end == 'x' || *end == 'X') {
        exit_with_usage_error("--predict takes no bands, as in '%s': give ROWSxCOLUMNS, and each "
                              "job is predicted for the bands that it was measured with",
                              text);
    }
    if (*end || *text == '0' || !is_count(rows) || !is_count(columns) ||
        !is_count(rows * columns)) {
        exit_with_usage_error("--predict needs a size such as 1000x1000 or 1000000, not '%s'",
                              text);
    }
    return (int64_t)(rows * columns);
}

static void complete_options(report_job *self)
{
    bw_bench_report_options *options = &self->options;
    const char *sizes[BW_MAX_PREDICTED_SIZES];
    options->size_count = split_list(&self->size_list, "predict", sizes, BW_MAX_PREDICTED_SIZES);
    for (int32_t i = 0; i < options->size_count; i++) {
        self->sizes[i] = parse_size(sizes[i]);
    }
    options->sizes = self->sizes;
    options->label_count =
        split_list(&self->label_list, "labels", self->labels, BW_MAX_REPORTED_DEVICES);
    options->labels = options->label_count ? self->labels : NULL;
    self->job.quiet |= is_standard_output(self->output_path);
}

/* The reason for a missing energy is long, so it is not repeated from the prediction before. */
static void print_prediction(const bw_prediction *made, const bw_prediction *before)
{
    printf("%s (%s), %" PRId64 " %s on %s:\n", PRINTABLE(made->job), PRINTABLE(made->series),
           made->items, PRINTABLE(made->units), PRINTABLE(made->device));
    printf("  %s; up to %.1f%% off on sizes left out", DURATION(made->seconds.value),
           100 * made->seconds.held_out_error);
    if (made->seconds.extrapolation > 1) {
        printf(", and this is %.1f times beyond them", made->seconds.extrapolation);
    }
    if (isnan(made->joules.value)) {
        const bool told = before && strcmp(before->rails, made->rails) == 0;
        printf("\n  energy %s\n", told ? "not measured" : PRINTABLE(made->rails));
    } else {
        printf("\n  %.3g J of %s; up to %.1f%% off\n", made->joules.value, PRINTABLE(made->rails),
               100 * made->joules.held_out_error);
    }
}

static void print_result(const report_job *self)
{
    const bw_bench_report *report = &self->report;
    for (int32_t i = 0; i < report->warning_count; i++) {
        fprintf(stderr, "bandwise: %s\n", PRINTABLE(report->warnings[i]));
    }
    for (int32_t i = 0; i < report->prediction_count; i++) {
        print_prediction(&report->predictions[i], i ? &report->predictions[i - 1] : NULL);
    }
    printf("%s: %d device%s, %d figures and %d tables\n", PRINTABLE(self->output_path),
           report->device_count, report->device_count == 1 ? "" : "s", report->figure_count,
           report->table_count);
}

static bw_status make_folder(report_job *self, bw_error *error)
{
    self->made_folder = self->folder && mkdir(self->folder, 0777) == 0;
    if (self->folder && !self->made_folder && errno != EEXIST) {
        return FAIL(error, BW_ERROR_FILE, "%s: cannot make this folder: %s", self->folder,
                    strerror(errno));
    }
    return BW_OK;
}

static bw_status make_report(report_job *self, operand_list files, bw_error *error)
{
    defer_interruption();
    TRY(job_begin(&self->job, files, error));
    for (int i = 0; i < files.count; i++) {
        TRY(bw_bench_results_read(files.values[i], &self->results[i], error));
    }
    const bw_status status =
        bw_bench_report_create(self->results, (const char *const *)files.values, files.count,
                               &self->options, &self->report, error);
    TRY(job_check_interruption(error)); /* Ctrl-C ends gnuplot too, which is no fault of its own */
    TRY(status);
    TRY(make_folder(self, error));
    TRY(bw_outputs_write_bench_report(self->job.outputs, self->output_path, self->folder,
                                      &self->report, error));
    if (!self->job.quiet) {
        print_result(self);
    }
    TRY(flush_results(error));
    TRY(job_check_interruption(error));
    return bw_outputs_commit(self->job.outputs, error);
}

static bw_status run_report(int argc, char **argv, bw_error *error)
{
    report_job self = {.job = job_defaults(), .options = bw_bench_report_defaults()};
    option_group groups[] = {{"Options", report_options, .settings = &self}, {0}};
    const operand_list files = parse_arguments(&report_command, groups, argc, argv);
    complete_options(&self);
    self.results = calloc((size_t)files.count, sizeof *self.results);
    const bw_status status = self.results ? make_report(&self, files, error) : FAIL_MEMORY(error);
    job_end(&self.job);
    if (status != BW_OK && self.made_folder) {
        rmdir(self.folder);
    }
    for (int i = 0; self.results && i < files.count; i++) {
        bw_bench_results_release(&self.results[i]);
    }
    free(self.results);
    bw_bench_report_release(&self.report);
    return status;
}

const cli_command report_command = {
    .name = "report",
    .summary = "Merge benchmarks into one page of charts and tables",
    .usage = "RESULTS.json ... -o REPORT.html",
    .details =
        "Takes what 'bandwise bench' wrote on any number of machines. The page needs no other "
        "file, and has links that save its figures and tables. gnuplot draws the charts.",
    .example = "laptop.json jetson.json -o report.html --predict 1000x1000 --export figures",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .run = run_report,
};
