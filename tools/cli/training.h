/* What train and evaluate share: training's options, and reading the labelled scenes. */
#ifndef BW_CLI_TRAINING_H
#define BW_CLI_TRAINING_H

#include "pairs.h"
#include "reading.h"
#include "scenes.h"

typedef enum svm_kernel { KERNEL_LINEAR, KERNEL_RBF } svm_kernel;

typedef struct cli_training {
    cli_job job;
    svm_kernel kernel;
    option_list weights;
    bw_class_weight class_weights[BW_MAX_CLASSES];
    bw_train_options options;
    cli_preprocessing preprocessing;
    label_settings labels;
    cli_scenes listing;

    raster_pairs pairs;
    cli_references *files; /* for each scene */
    bw_references *references;
} cli_training;

/* Parses the command's `own` options, `more` of them unless that is zeroed, and the shared ones.
 * Exits on --help and on wrong usage. */
operand_list training_parse(cli_training *self, const cli_command *command, option_group own,
                            option_group more, int argc, char **argv);

/* Begins the job, and reads the scenes and their references. */
bw_status training_begin(cli_training *self, operand_list operands, bw_error *error);

/* Prints a warning if folds of this kind flatter a model. */
void print_fold_warning(FILE *stream, bw_fold_rule rule);

void training_end(cli_training *self);

#endif
