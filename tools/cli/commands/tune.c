/* bandwise tune */
#include "failure.h"
#include "job.h"

#include <string.h>

typedef struct tune_job {
    cli_job job;
    const char *model_path;
    bool list;
    bw_tune_options options;

    bw_raster cube;
    bw_model *model;
    char workload[TEXT_SIZE], subject[TEXT_SIZE]; /* the latest headings */
} tune_job;

static const cli_option tune_options[] = {
    {"seconds", "N", FIELD(tune_job, options.seconds), .minimum = 0.001, .maximum = 1e6,
     .help = "The time to spend"},
    {"again", FIELD(tune_job, options.again),
     .help = "Measure again what is already saved, starting from its winners"},
    {"model", "MODEL", .letter = 'm', FIELD(tune_job, model_path),
     .help = "A model for CUBE; without one, classification isn't tuned"},
    {"list", FIELD(tune_job, list), .help = "Only list the operations and their variants"},
    {0},
};

static void list_variants(void)
{
    for (int32_t operation = 0; bw_operation_name(operation); operation++) {
        printf("%s:", bw_operation_name(operation));
        for (int32_t variant = 0; bw_variant_name(operation, variant); variant++) {
            printf(" %s", bw_variant_name(operation, variant));
        }
        putchar('\n');
    }
}

static void print_contender(const bw_contender *contender)
{
    const bw_parameters *parameters = &contender->parameters;
    fputs(contender->variant, stdout);
    for (int32_t i = 0; i < parameters->count; i++) {
        printf(" %s=%d", parameters->tunables[i].name, parameters->tunables[i].value);
    }
    if (parameters->gemm) {
        printf(" gemm=%s", parameters->gemm);
    }
}

static void print_finding(const bw_finding *finding)
{
    static const char *const verdicts[] = {[BW_FASTER] = "faster",
                                           [BW_NOT_FASTER] = "no gain",
                                           [BW_TOO_SLOW] = "too slow",
                                           [BW_REJECTED] = "rejected"};
    printf("    %-9s ", verdicts[finding->verdict]);
    print_contender(&finding->candidate);
    if (finding->verdict == BW_REJECTED) {
        printf(": %s\n", PRINTABLE(finding->reason));
    } else if (finding->verdict == BW_TOO_SLOW) {
        printf(": about %s\n", DURATION(finding->candidate.seconds));
    } else {
        printf(": %s against %s for %s\n", DURATION(finding->candidate.seconds),
               DURATION(finding->rival.seconds), finding->rival.variant);
    }
}

static void print_heading(const char *text, char latest[TEXT_SIZE])
{
    if (strcmp(text, latest) != 0) {
        puts(copy_printable(text, latest));
    }
}

static bw_status take_finding(void *user, const bw_finding *finding, bw_error *error)
{
    tune_job *self = user;
    TRY(bw_tuning_save(self->job.context, error));
    if (self->job.quiet) {
        return BW_OK;
    }
    progress_erase(&self->job.progress);
    char subject[TEXT_SIZE];
    snprintf(subject, sizeof subject, "  %s (%s)", finding->operation, finding->shape);
    print_heading(PRINTABLE(finding->workload), self->workload);
    print_heading(subject, self->subject);
    print_finding(finding);
    return flush_results(error);
}

static void print_summary(const bw_context *context, const bw_tune_summary *summary)
{
    static const char *const depths[] = {
        [BW_TUNED_NOT_REACHED] = "not reached",
        [BW_TUNED_PARTLY] = "begun",
        [BW_TUNED_LIKELY] = "tuned; left: unlikely variants, slow ones' parameters",
        [BW_TUNED_GEMM] = "tuned; left: unlikely variants, slow ones' tunables",
        [BW_TUNED_VARIANTS] = "tuned; left: slow variants' tunables",
        [BW_TUNED_FULLY] = "tuned"};
    const int32_t *verdicts = summary->verdicts;
    printf("%s: %d faster, %d not faster, %d rejected, in %s on %s\n",
           PRINTABLE(bw_tuning_path(context)), verdicts[BW_FASTER],
           verdicts[BW_NOT_FASTER] + verdicts[BW_TOO_SLOW], verdicts[BW_REJECTED],
           DURATION(summary->seconds), PRINTABLE(bw_context_device(context)->name));
    bool finished = true;
    for (int32_t i = 0; i < summary->workload_count; i++) {
        const bw_workload_summary *workload = &summary->workloads[i];
        printf("  %-44s %s\n", PRINTABLE(workload->name), depths[workload->depth]);
        finished = finished && workload->depth == BW_TUNED_FULLY;
    }
    puts(finished ? "Everything is measured; --again measures it anew."
                  : "The time ran out; the same command, without --again, goes on from here.");
}

static bw_status read_inputs(tune_job *self, operand_list paths, bw_error *error)
{
    if (paths.count) {
        TRY(bw_raster_read(paths.values[0], &self->job.read_options, &self->cube, error));
        self->options.cube = &self->cube;
    }
    if (self->model_path) {
        TRY(bw_model_read(self->model_path, &self->model, error));
        self->options.model = self->model;
    }
    return BW_OK;
}

static bw_status tune(tune_job *self, operand_list paths, bw_error *error)
{
    cli_job *job = &self->job;
    TRY(job_begin(job, paths, error));
    TRY(read_inputs(self, paths, error));
    TRY(job_open_device(job, error));
    /* So that a file that can't be written costs no time. */
    TRY(bw_tuning_save(job->context, error));

    self->options.seed = job->seed;
    self->options.on_finding = take_finding;
    self->options.user = self;
    bw_tune_summary summary;
    TRY(bw_tune(job->context, &self->options, &summary, error));
    TRY(bw_tuning_save(job->context, error));
    progress_erase(&job->progress);
    if (!job->quiet) {
        print_summary(job->context, &summary);
    }
    return job_check_interruption(error);
}

static bw_status run_tune(int argc, char **argv, bw_error *error)
{
    tune_job self = {.job = job_defaults(), .options = bw_tune_defaults()};
    option_group groups[] = {
        {"Options", tune_options, .settings = &self}, job_device_options(&self.job), {0}};
    const operand_list paths = parse_arguments(&tune_command, groups, argc, argv);
    if (self.list) {
        list_variants();
        return BW_OK;
    }
    if (self.model_path && !paths.count) {
        exit_with_usage_error("--model needs a cube; usage: bandwise tune %s", tune_command.usage);
    }
    const bw_status status = tune(&self, paths, error);
    job_end(&self.job);
    bw_model_destroy(self.model);
    bw_raster_release(&self.cube);
    return status;
}

const cli_command tune_command = {
    .name = "tune",
    .summary = "Find the fastest kernel variants for a device, and save them for later runs",
    .usage = "[CUBE [--model MODEL]]",
    .details = "It measures on built-in scenes of common shapes, or on CUBE, and rejects any "
               "variant that gives a wrong answer. Each finding is saved at once, and another run "
               "goes on where the last one stopped. Keep the machine otherwise idle.",
    .example = "--seconds 300",
    .max_operands = 1,
    .run = run_tune,
};
