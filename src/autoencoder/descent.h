/* The updates of one training run, and the choice of its best weights.
 *
 * The device gets a window of updates at a time. Only between windows does the host see their
 * errors, report progress and decide whether to go on. */
#ifndef BW_AUTOENCODER_DESCENT_H
#define BW_AUTOENCODER_DESCENT_H

#include "src/autoencoder/share.h"
#include "src/ops/optimizer.h"

typedef struct bw_descent {
    bw_autoencoder_options options; /* with nothing left to a default */
    bw_autoencoder *model;
    bw_autoencoder_fit fit;
    bw_share share;
    bw_dense dense;
    bw_optimizer optimizer;

    int64_t batch;
    bw_batches window;
    float *best; /* flat parameters */
    double best_error;
    int64_t best_update;
    double latest_error; /* on all of the pixels; NaN until it has been measured */
    bw_buffer *best_buffer;
    char activity[48];
    bw_progress progress;
} bw_descent;

/* `model` gets a checkpoint. `pixels` is the size of the share. */
bw_status bw_descent_create(bw_descent *descent, bw_plan *plan, bw_autoencoder *model,
                            const bw_autoencoder_options *options, int64_t pixels, bw_error *error);

/* Trains on the share, which has been read, on the model's scale. */
bw_status bw_descent_run(bw_descent *descent, bw_error *error);

#endif
