/* bandwise bench */
#include "failure.h"
#include "job.h"
#include "power.h"
#include "reading.h"
#include "signals.h"

#include <math.h>
#include <string.h>

typedef struct bench_job {
    cli_job job;
    const char *output_path, *csv_path, *cube_path, *model_path, *labels_path;
    label_settings label_settings;
    bool list;
    bw_bench_options options;

    bw_raster cube, labels;
    bw_model *model;
    bw_bench_results results;
    int32_t devices_shown;
    char input[TEXT_SIZE]; /* the latest heading */
} bench_job;

static const cli_option bench_options[] = {
    {"output", "FILE", .letter = 'o', FIELD(bench_job, output_path),
     .help = "The results, as .json for 'bandwise report' or as .csv"},
    {"csv", "FILE", FIELD(bench_job, csv_path), .help = "Also write them as CSV"},
    {"cube", "CUBE", FIELD(bench_job, cube_path),
     .help = "Measure on this cube, in place of the built-in inputs"},
    {"model", "MODEL", .letter = 'm', FIELD(bench_job, model_path),
     .help = "A model for CUBE; without one, classification is left out"},
    {"labels", "LABELS", FIELD(bench_job, labels_path),
     .help = "A label map of CUBE; without one, training is left out"},
    {"full", FIELD(bench_job, options.full),
     .help = "Every variant in every form of a job, at every size and in more layouts"},
    {"seconds", "N", FIELD(bench_job, options.seconds), .minimum = 0.001, .maximum = 1e6,
     .help = "The most time to spend on each device (default 100; with --full, no limit)"},
    {"samples", "N", FIELD(bench_job, options.samples), .minimum = 1, .maximum = 100000,
     .help = "Time each case N times (default 5; more if it is short, fewer if it is long)"},
    {"machine", "NAME", FIELD(bench_job, options.machine_name),
     .help = "What to call this machine in the results (default its host name)"},
    {"untuned", FIELD(bench_job, job.untuned), .help = "Ignore what 'bandwise tune' has saved"},
    {"list", FIELD(bench_job, list), .help = "Only list the jobs and operations"},
    {0},
};

static void print_names(const char *title, const char *(*name)(int32_t))
{
    fputs(title, stdout);
    for (int32_t i = 0; name(i); i++) {
        printf(" %s", name(i));
    }
    putchar('\n');
}

static void print_rails(const bw_bench_results *results, const bw_bench_case *measured)
{
    const bool several = results->device_count > 1;
    printf("Energy%s%s: ", several ? " on " : "",
           several ? PRINTABLE(results->devices[measured->device].info.name) : "");
    if (measured->energy.note) {
        printf("not measured: %s\n", PRINTABLE(measured->energy.note));
        return;
    }
    const char *lead = "of ";
    for (int32_t i = 0; i < measured->rail_count; i++) {
        if (measured->rails[i].in_total) {
            printf("%s%s", lead, measured->rails[i].name);
            lead = " + ";
        }
    }
    putchar('\n');
}

static void print_headings(bench_job *self, const bw_bench_results *results,
                           const bw_bench_case *measured)
{
    if (measured->device >= self->devices_shown) {
        const bw_bench_device *device = &results->devices[measured->device];
        printf("%s (%s)", PRINTABLE(device->info.name), device->info.backend);
        if (!isnan(device->bytes_per_second + device->flops_per_second)) {
            printf(": %.1f GB/s, %.0f GFLOP/s", device->bytes_per_second / 1e9,
                   device->flops_per_second / 1e9);
        }
        putchar('\n');
        self->devices_shown = measured->device + 1;
        self->input[0] = '\0';
    }
    if (strcmp(PRINTABLE(measured->input), self->input) != 0) {
        printf("  %s\n", copy_printable(measured->input, self->input));
    }
}

static void print_rate(double rate, const char *unit)
{
    static const char *const prefixes[] = {"", "k ", "M ", "G "};
    int prefix = 0;
    for (; rate >= 999.5 && prefix < 3; prefix++) {
        rate /= 1000;
    }
    printf("  %.3g %s%s/s", rate, prefixes[prefix], unit);
}

static void print_figures(const bw_bench_case *measured)
{
    const bw_bench_stage *stage =
        measured->operation ? bw_bench_case_stage(measured, measured->operation) : NULL;
    printf("%10s", DURATION(stage ? stage->seconds : measured->seconds));
    if (stage) {
        printf("  of %s", DURATION(measured->seconds));
    } else {
        print_rate((double)measured->items / measured->seconds, measured->unit);
    }
    if (!isnan(measured->energy.joules)) {
        printf(", %.3g J", measured->energy.joules);
    }
    if (!isnan(measured->speed_up)) {
        printf(", %.2f x one core", measured->speed_up);
    }
    if (measured->alternative_to) {
        printf(", %.2f%% differ from %s", 100 * measured->differing_share,
               measured->alternative_to);
    }
}

static void print_case(void *user, const bw_bench_results *results, const bw_bench_case *measured)
{
    bench_job *self = user;
    progress_erase(&self->job.progress);
    print_headings(self, results, measured);
    char job[64], choice[64];
    snprintf(job, sizeof job, "%s %s", measured->job, measured->form);
    snprintf(choice, sizeof choice, "%s%s%s", measured->operation ? measured->operation : "",
             measured->operation ? "=" : "",
             measured->variant                    ? measured->variant
             : measured->kind == BW_CASE_ONE_CORE ? "one core"
             : measured->kind == BW_CASE_LATENCY  ? "batch of one"
                                                  : "");
    printf("    %-21s %-23s", job, choice);
    if (measured->verdict == BW_CASE_CORRECT) {
        print_figures(measured);
    } else {
        printf("FAILED: %s", PRINTABLE(measured->check));
    }
    putchar('\n');
    fflush(stdout);
}

static void print_summary(const bench_job *self)
{
    enum { MOST_LISTED = 5 };
    const bw_bench_results *results = &self->results;
    const char *path = self->output_path ? self->output_path : self->csv_path;
    printf("%s%s%d cases in %s\n", path ? PRINTABLE(path) : "", path ? ": " : "",
           results->case_count, DURATION(results->seconds));
    for (int32_t i = 0; i < results->case_count; i++) {
        if (i == 0 || results->cases[i].device != results->cases[i - 1].device) {
            print_rails(results, &results->cases[i]);
        }
    }
    for (int32_t i = 0; i < results->omission_count; i++) {
        const bw_bench_omission *omission = &results->omissions[i];
        if (i == MOST_LISTED && path && i + 1 < results->omission_count) {
            printf("Left out: %d more, which a .json file of results lists\n",
                   results->omission_count - i);
            break;
        }
        printf("Left out: %s: %s%s%s\n", PRINTABLE(omission->what), PRINTABLE(omission->reason),
               omission->remedy ? "; run " : "", omission->remedy ? omission->remedy : "");
    }
}

static bw_status prepare(bench_job *self, bw_error *error)
{
    cli_job *job = &self->job;
    TRY(job_begin(job, (operand_list){0}, error));
    TRY(job_protect(job, self->cube_path, error));
    TRY(job_protect(job, self->model_path, error));
    TRY(job_protect(job, self->labels_path, error));
    TRY(job_protect(job, meter_log_of(&self->options.energy), error));
    TRY(job_protect(job, job->context_options.tuning_file, error));
    const char *const paths[] = {self->output_path, self->csv_path};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        job->quiet |= paths[i] && is_standard_output(paths[i]);
        TRY(paths[i] ? bw_outputs_reserve_bench(job->outputs, paths[i], error) : BW_OK);
    }
    if (self->cube_path) {
        job->read_options.map = false; /* or its pages would count as a job's memory */
        TRY(bw_raster_read(self->cube_path, &job->read_options, &self->cube, error));
        self->options.cube = &self->cube;
    }
    if (self->labels_path) {
        const bw_read_options options =
            with_label_settings(job->read_options, &self->label_settings);
        TRY(read_label_maps(&self->labels_path, 1, &self->cube, 1, &options, &self->labels, error));
        self->options.labels = &self->labels;
    }
    TRY(self->model_path ? bw_model_read(self->model_path, &self->model, error) : BW_OK);
    self->options.model = self->model;
    return BW_OK;
}

static bw_status save(bench_job *self, bw_error *error)
{
    bw_outputs *outputs = self->job.outputs;
    const char *const paths[] = {self->output_path, self->csv_path};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        TRY(paths[i] ? bw_outputs_write_bench(outputs, paths[i], &self->results, error) : BW_OK);
    }
    return bw_outputs_commit(outputs, error);
}

static bw_status judge(const bw_bench_results *results, bw_error *error)
{
    for (int32_t i = 0; i < results->case_count; i++) {
        const bw_bench_case *measured = &results->cases[i];
        if (measured->verdict != BW_CASE_CORRECT) {
            return FAIL(error, BW_ERROR_DEVICE, "a case of %s %s on %s failed: %s", measured->job,
                        measured->form, measured->input, measured->check);
        }
    }
    return results->failure ? FAIL(error, BW_ERROR_DEVICE, "%s", results->failure) : BW_OK;
}

static bw_status bench(bench_job *self, bw_error *error)
{
    cli_job *job = &self->job;
    TRY(prepare(self, error));
    self->options.context = *job_context_options(job);
    self->options.seed = job->seed;
    self->options.on_case = job->quiet ? NULL : print_case;
    self->options.user = self;
    defer_interruption();
    TRY(bw_bench(&self->options, &self->results, error));
    progress_erase(&job->progress);
    /* Earlier results are not replaced by none. */
    if (self->results.case_count == 0) {
        TRY(job_check_interruption(error));
        const bw_bench_omission *first = self->results.omissions;
        return FAIL(error, BW_ERROR_DATA, "nothing was measured: %s",
                    self->results.omission_count ? first->reason : "no job takes this cube");
    }
    TRY(save(self, error));
    if (!job->quiet) {
        print_summary(self);
    }
    if (self->results.interrupted) {
        return FAIL(error, BW_CANCELLED, "cancelled after %d cases%s", self->results.case_count,
                    self->output_path || self->csv_path ? ", which were saved" : "");
    }
    return judge(&self->results, error);
}

static bw_status run_bench(int argc, char **argv, bw_error *error)
{
    bench_job self = {.job = job_defaults(), .options = bw_bench_defaults()};
    option_group groups[] = {{"Options", bench_options, .settings = &self},
                             label_options(&self.label_settings),
                             sensor_options(&self.options.energy),
                             job_device_options(&self.job),
                             {0}};
    const operand_list names = parse_arguments(&bench_command, groups, argc, argv);
    if (self.list) {
        print_names("jobs:", bw_bench_job_name);
        print_names("operations:", bw_operation_name);
        return BW_OK;
    }
    if ((self.model_path || self.labels_path) && !self.cube_path) {
        exit_with_usage_error("--%s needs --cube", self.model_path ? "model" : "labels");
    }
    if (self.csv_path && !has_extension(self.csv_path, ".csv")) {
        exit_with_usage_error("--csv needs a name that ends in .csv");
    }
    self.options.names = (const char *const *)names.values;
    self.options.name_count = names.count;
    const bw_status status = bench(&self, error);
    job_end(&self.job);
    bw_bench_results_release(&self.results);
    bw_model_destroy(self.model);
    bw_raster_release(&self.labels);
    bw_raster_release(&self.cube);
    return status;
}

const cli_command bench_command = {
    .name = "bench",
    .summary = "Measure the time, energy and memory of each job, variant and size",
    .usage = "[NAME ...] [-o RESULTS.json]",
    .details =
        "A NAME is a job, such as classify, or an operation; with none it measures all. It "
        "runs on each device alone, or on those chosen, and checks each result. Ctrl-C saves "
        "what has been measured. Keep the machine otherwise idle.",
    .example = "classify -o results.json",
    .max_operands = ANY_NUMBER,
    .run = run_bench,
};
