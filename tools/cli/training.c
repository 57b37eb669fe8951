#include "training.h"

#include "failure.h"

#include <stdlib.h>
#include <string.h>

static const char *const kernel_names[] = {[KERNEL_LINEAR] = "linear", [KERNEL_RBF] = "rbf", NULL};

static const cli_option options_table[] = {
    {"kernel", FIELD(cli_training, kernel), .choices = kernel_names, .help = "The SVM's kernel"},
    {"cost", "C", FIELD(cli_training, options.cost), .minimum = BW_MIN_COST, .maximum = BW_MAX_COST,
     .help = "The penalty for training errors (default: chosen by cross-validation)"},
    {"gamma", "G", FIELD(cli_training, options.gamma), .minimum = BW_MIN_GAMMA,
     .maximum = BW_MAX_GAMMA,
     .help = "The RBF's gamma, on standardised bands (default: chosen by cross-validation)"},
    {"class-weight", "WEIGHTS", FIELD(cli_training, weights),
     .help = "How much each class's pixels count: LABEL=WEIGHT,... or balanced, or both"},
    {0},
};

static void add_class_weight(cli_training *self, const char *text)
{
    char *equals = NULL, *end = NULL;
    const long long label = strtoll(text, &equals, 10);
    const double weight = *equals == '=' ? strtod(equals + 1, &end) : 0;
    if (equals == text || !end || end == equals + 1 || *end || label != (int32_t)label ||
        self->options.class_weight_count == BW_MAX_CLASSES) {
        exit_with_usage_error("--class-weight takes balanced, or LABEL=WEIGHT such as 2=2.5 for up "
                              "to %d classes, not '%s'",
                              BW_MAX_CLASSES, text);
    }
    self->class_weights[self->options.class_weight_count++] =
        (bw_class_weight){(int32_t)label, weight};
}

static void complete_options(cli_training *self)
{
    self->options.seed = self->job.seed;
    self->options.kernel = self->kernel == KERNEL_RBF ? BW_SVM_RBF : BW_SVM_LINEAR;
    if (self->options.gamma != 0 && self->kernel != KERNEL_RBF) {
        exit_with_usage_error("--gamma needs --kernel rbf");
    }
    self->options.class_weights = self->class_weights;
    char *rest = NULL;
    for (const char *word = strtok_r(self->weights.text, ", ", &rest); word;
         word = strtok_r(NULL, ", ", &rest)) {
        if (strcmp(word, "balanced") == 0) {
            self->options.balanced = true;
        } else {
            add_class_weight(self, word);
        }
    }
}

operand_list training_parse(cli_training *self, const cli_command *command, option_group own,
                            option_group more, int argc, char **argv)
{
    *self = (cli_training){.job = job_defaults(), .options = bw_train_defaults()};
    self->job.seed = self->options.seed;
    option_group groups[] = {own,
                             list_option(&self->listing),
                             {"The SVM", options_table, .settings = self},
                             preprocessing_options(&self->preprocessing),
                             label_options(&self->labels),
                             job_options(&self->job),
                             more,
                             {0}};
    const operand_list operands = parse_arguments(command, groups, argc, argv);
    self->preprocessing.listed = self->listing.list_path != NULL;
    self->options.steps = preprocessing_steps(&self->preprocessing);
    complete_options(self);
    return operands;
}

static bw_status read_scenes(cli_training *self, operand_list paths, bw_error *error)
{
    const bw_read_options options = with_label_settings(self->job.read_options, &self->labels);
    TRY(read_pairs(paths, &options, &self->pairs, error));
    for (int32_t i = 0; self->listing.list_path && i < self->pairs.count; i++) {
        self->pairs.scenes[i].group = self->listing.list.scenes[i].group;
    }
    return BW_OK;
}

static bw_status read_references(cli_training *self, operand_list paths, bw_error *error)
{
    const int32_t count = self->pairs.count;
    self->files = calloc(count, sizeof *self->files);
    self->options.references = self->references = calloc(count, sizeof *self->references);
    self->options.calibrations = calloc(count, sizeof *self->options.calibrations);
    if (!self->files || !self->references || !self->options.calibrations) {
        return FAIL_MEMORY(error);
    }
    for (int64_t i = 0; i < count; i++) {
        const cli_preprocessing own =
            scene_preprocessing(&self->listing, (int)i, self->preprocessing);
        TRY(take_references(&self->job, &own, paths.values[2 * i], &self->files[i], NULL, error));
        self->references[i] = self->files[i].given;
    }
    return BW_OK;
}

bw_status training_begin(cli_training *self, operand_list operands, bw_error *error)
{
    TRY(scenes_begin(&self->listing, operands, true, &self->job, error));
    TRY(job_protect(&self->job, self->labels.palette_name, error));
    TRY(read_scenes(self, self->listing.paths, error));
    return read_references(self, self->listing.paths, error);
}

void print_fold_warning(FILE *stream, bw_fold_rule rule)
{
    if (rule == BW_FOLD_PIXELS) {
        fputs("Neighbouring pixels flatter these figures; label several regions of each class\n",
              stream);
    }
}

void training_end(cli_training *self)
{
    job_end(&self->job);
    for (int32_t i = 0; self->files && i < self->pairs.count; i++) {
        release_references(&self->files[i]);
    }
    free(self->files);
    free(self->references);
    free(self->options.calibrations);
    release_pairs(&self->pairs);
    release_scenes(&self->listing);
}
