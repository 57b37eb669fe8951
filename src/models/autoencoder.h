/* What every layer needs to know of an autoencoder. */
#ifndef BW_MODELS_AUTOENCODER_H
#define BW_MODELS_AUTOENCODER_H

#include "host/arena.h"

#include <bandwise/autoencoder.h>

enum { BW_CHECKPOINT_RECORD = 4 };

/* Where training stood, which is later than where its best weights were. */
typedef struct bw_checkpoint {
    int32_t setting[2]; /* a hash of the pixels, the optimiser and the batch */
    int64_t updates;    /* since the optimiser started */
    int64_t count;
    float *values; /* the device's flat parameters, then the optimiser's state */
    float record[BW_CHECKPOINT_RECORD];
} bw_checkpoint;

/* What messages call it. */
static inline const char *bw_autoencoder_name(const bw_autoencoder *model)
{
    return model->name ? model->name : "the model";
}

/* `name` is what a message calls the model. */
bw_status bw_autoencoder_check_sizes(const char *name, const bw_autoencoder_sizes *sizes,
                                     bw_error *error);

/* Copies what the bands are: their wavelengths, names and pre-processing. */
bw_status bw_autoencoder_copy_bands(const bw_metadata *from, int32_t bands, bw_metadata *to,
                                    bw_arena **arena, bw_error *error);

/* Gives the model a zeroed checkpoint of `count` values. */
bw_status bw_autoencoder_add_checkpoint(bw_autoencoder *model, int64_t count, bw_error *error);

#endif
