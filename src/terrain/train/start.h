/* The model that training starts from. */
#ifndef BW_TERRAIN_TRAIN_START_H
#define BW_TERRAIN_TRAIN_START_H

#include "src/terrain/train/atlas.h"

/* Makes a model with the atlas's classes and those of any model to resume, whose numbers it takes.
 * It sets the atlas's outputs, and marks the new classes. Destroy `*model` after a failure too. */
bw_status bw_terrain_start(bw_atlas *atlas, const bw_terrain_train_options *options,
                           bw_terrain_model **model, bw_terrain_fit *fit, bw_error *error);

#endif
