/* The one-against-one RBF machines at one C and gamma. */
#ifndef BW_TRAIN_RBF_MACHINES_H
#define BW_TRAIN_RBF_MACHINES_H

#include "host/tasks.h"
#include "src/hyperspectral/train/examples.h"

typedef struct bw_rbf_setting {
    bw_context *context;
    int32_t fold_count;
    double cost, gamma;
} bw_rbf_setting;

/* Fits the model's sigmoids to held-out decision values. `accuracy` is the share of held-out
 * examples whose own class wins the pairs' vote; NaN if none was held out. */
bw_status bw_rbf_calibrate(const bw_rbf_setting *setting, const bw_examples *sample, bw_span span,
                           bw_model *model, double *accuracy, bw_error *error);

/* Fits every pair to all of its examples, and gives the model its kernel and support vectors. */
bw_status bw_rbf_fit(const bw_rbf_setting *setting, const bw_examples *examples, bw_span span,
                     bw_model *model, bw_error *error);

#endif
