/* The terrain network on a batch of picked patterns: its outputs, or its cost and gradient. */
#ifndef BW_OPS_TERRAIN_GRADIENT_H
#define BW_OPS_TERRAIN_GRADIENT_H

#include "src/ops/common/layers.h"

#include "cl/terrain/training.h"

#include <bandwise/terrain.h>

typedef struct bw_terrain_batch {
    bw_buffer *parameters, *atlas, *picks;
    int64_t first;      /* of the picks */
    bw_buffer *outputs; /* a row for each class and a column for each pick; NULL: the gradient */
    int64_t output_pitch;
} bw_terrain_batch;

typedef struct bw_terrain_gradient {
    bw_step step;
    bw_terrain_sizes sizes;
    int32_t batch;
    bw_stack stack;
    int64_t parameter_count;
    bw_gradient gradient; /* of the latest batch */

    bw_terrain_batch call;
    bw_buffer *scratch; /* a CPU's */
    bw_layers layers;
    bw_buffer *windows[2], *values[BW_TERRAIN_LAYERS], *targets;
} bw_terrain_gradient;

bw_status bw_terrain_gradient_create(bw_terrain_gradient *network, bw_plan *plan,
                                     const bw_terrain_sizes *sizes, int32_t batch, bw_error *error);

/* Copy between a model of these sizes and `parameter_count` floats, whose padding is left alone. */
void bw_terrain_flatten(const bw_terrain_gradient *network, const bw_terrain_model *model,
                        float *flat);
void bw_terrain_unflatten(const bw_terrain_gradient *network, const float *flat,
                          bw_terrain_model *model);

bw_status bw_terrain_gradient_enqueue(bw_terrain_gradient *network, const bw_terrain_batch *call,
                                      bw_error *error);

#endif
