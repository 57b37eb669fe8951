/* The linear one-against-one machines of a cross-validation: a plane for every pair of classes in
 * every fold, and one more that learns from all examples. Each fit starts from the one before. */
#ifndef BW_TRAIN_MACHINES_H
#define BW_TRAIN_MACHINES_H

#include "host/tasks.h"
#include "src/hyperspectral/train/examples.h"
#include "src/hyperspectral/train/sigmoid.h"

typedef struct bw_machines bw_machines;

/* For `examples` and samples of them. They live as long as the arena. */
bw_status bw_machines_create(bw_context *context, const bw_examples *examples, int32_t fold_count,
                             bw_arena **arena, bw_machines **machines, bw_error *error);

/* Fits every fold's planes, and then each pair's sigmoid to its held-out decision values. `loss` is
 * the sum of the sigmoids' losses. */
bw_status bw_machines_validate(bw_machines *machines, const bw_examples *examples, double cost,
                               bw_span span, double *loss, bw_error *error);

/* Of the latest validation: the share of held-out examples whose own class wins the pairs' vote.
 * NaN if none was held out. */
bw_status bw_machines_accuracy(bw_machines *machines, bw_span span, double *accuracy,
                               bw_error *error);

/* Fits all examples of the latest validation at its cost, and fills in the model's pairs. */
bw_status bw_machines_finish(bw_machines *machines, bw_span span, bw_model *model, bw_error *error);

#endif
