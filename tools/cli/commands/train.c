/* bandwise train */
#include "failure.h"
#include "training.h"

#include <inttypes.h>
#include <math.h>

typedef struct train_job {
    cli_training training;
    const char *model_path;
    bw_model *model;
    bw_train_summary summary;
} train_job;

static const cli_option train_options[] = {
    {"output", "MODEL", .letter = 'o', FIELD(train_job, model_path), .required = true,
     .help = "The model to write, as safetensors"},
    {"filter", FIELD(train_job, training.options.filter), .choices = filter_names,
     .help = "The filter for classify to use, which skips trying them (default: knn, unless "
             "another is clearly better on held-out labels)"},
    {"folds", "N", FIELD(train_job, training.options.folds), .minimum = 2, .maximum = BW_MAX_FOLDS,
     .help = "The number of cross-validation folds"},
    {0},
};

static void print_trial(const bw_filter_trial *trial, bw_filter chosen)
{
    printf("Held-out accuracy (%d folds of %s", trial->folds, bw_fold_rule_name(trial->fold_rule));
    if (trial->finer_classes) {
        printf(", but finer units for %d of the classes", trial->finer_classes);
    }
    if (trial->sample_pixels) {
        printf(", learning from a sample of %" PRId64 " pixels", trial->sample_pixels);
    }
    printf("):\n  %-8s %8s %11s\n", "filter", "overall", "class mean");
    for (bw_filter filter = 0; filter < BW_FILTER_COUNT; filter++) {
        printf("  %-8s %7.2f%% %10.2f%%%s\n", filter_names[filter],
               100 * trial->overall_accuracy[filter], 100 * trial->average_accuracy[filter],
               filter == chosen ? "  classify's default" : "");
    }
    print_fold_warning(stdout, trial->fold_rule);
}

static void print_details(const bw_model *model, const bw_train_summary *summary)
{
    if (model->kernel == BW_SVM_RBF) {
        printf("RBF kernel with gamma = %g and %d support vectors\n", model->gamma,
               model->vector_count);
    }
    if (summary->glint_pixels) {
        printf("%" PRId64
               " labelled pixels are glints, far brighter than the rest, and were left out\n",
               summary->glint_pixels);
    }
    if (summary->invalid_pixels) {
        printf("%" PRId64 " labelled pixels are no-data and were left out\n",
               summary->invalid_pixels);
    }
    if (summary->trial.folds) {
        print_trial(&summary->trial, model->filter);
    } else if (!isnan(summary->held_out_accuracy)) {
        printf("Held-out accuracy before filtering: %.2f%% (%d folds of %s)\n",
               100 * summary->held_out_accuracy, summary->folds,
               bw_fold_rule_name(summary->fold_rule));
        print_fold_warning(stdout, summary->fold_rule);
    }
    if (summary->trial.obstacle.status != BW_OK) {
        printf("Skipped trying the filters, so classify will use %s: %s\n",
               filter_names[model->filter], PRINTABLE(summary->trial.obstacle.message));
    }
}

static bw_status train(train_job *self, operand_list operands, bw_error *error)
{
    cli_training *training = &self->training;
    cli_job *job = &training->job;
    TRY(training_begin(training, operands, error));
    TRY(job_reserve(job, self->model_path, BW_OUTPUT_DOCUMENT, error));
    job->context_options.device_optional = true;
    TRY(job_start(job, error));

    int32_t runs = 0;
    do {
        bw_model *model = NULL;
        TRY(bw_train(job->context, training->pairs.scenes, training->pairs.count,
                     &training->options, &model, &self->summary, error));
        bw_model_destroy(self->model);
        self->model = model;
        TRY(job_check_interruption(error));
    } while (++runs < job->repeat);
    TRY(bw_outputs_write_model(job->outputs, self->model_path, self->model, error));

    job_summarise(job, self->model_path, "%d classes from %" PRId64 " pixels of %d bands, C = %g",
                  self->model->class_count, self->summary.pixels, self->model->band_count,
                  self->model->cost);
    if (!job->quiet) {
        for (int32_t i = 0; i < training->pairs.count; i++) {
            print_calibration(training->pairs.count > 1 ? training->pairs.first[i].name : "",
                              &training->options.calibrations[i]);
        }
        print_details(self->model, &self->summary);
    }
    return job_commit(job, job->report_path, error);
}

static bw_status run_train(int argc, char **argv, bw_error *error)
{
    train_job self = {0};
    const option_group own = {"Options", train_options, .settings = &self};
    const bw_status status = train(
        &self, training_parse(&self.training, &train_command, own, (option_group){0}, argc, argv),
        error);
    bw_model_destroy(self.model);
    training_end(&self.training);
    return status;
}

const cli_command train_command = {
    .name = "train",
    .summary = "Train an SVM on the labelled pixels of one or more cubes",
    .usage = "CUBE LABELS [CUBE LABELS ...] -o MODEL",
    .details = "In LABELS, 0 is unlabelled and every other value is a class; in a colour mask, "
               "every colour is. The same input and "
               "seed give the same model.",
    .example = "cube.hdr labels.png -o model.safetensors",
    .min_operands = 2,
    .max_operands = ANY_NUMBER,
    .paired_operands = true,
    .run = run_train,
};
