/* Made-up terrain models, and what their maps should hold. */
#ifndef BW_TESTS_TERRAIN_MAPS_H
#define BW_TESTS_TERRAIN_MAPS_H

#include "tests/ops/scene.h"
#include "tests/terrain_oracle.h"

/* A random model that is scaled for the scene, with biases and thresholds. */
static inline bw_status scene_terrain_model(const scene *made, bw_terrain_sizes sizes,
                                            uint64_t *random, bw_terrain_model **model,
                                            bw_error *error)
{
    sizes.channels = made->pixels.bands;
    BW_TRY(bw_terrain_model_create(&sizes, *random, model, error));
    for (int32_t i = 0; i < sizes.channels; i++) {
        (*model)->centre[i] = (float)made->level[i];
        (*model)->scale[i] = (float)(1 / made->spread[i]);
    }
    for (int32_t i = 0; i < BW_TERRAIN_LAYERS; i++) {
        for (int32_t unit = 0; unit < (*model)->layers[i].outputs; unit++) {
            (*model)->layers[i].biases[unit] = (float)(0.3 * random_signed(random));
        }
    }
    for (int32_t i = 0; i < sizes.classes; i++) {
        (*model)->thresholds[i] = (float)(0.6 * random_signed(random));
    }
    return BW_OK;
}

/* The outputs for the pattern around a pixel. False if that pixel is no-data. */
static inline bool scene_terrain_outputs(const scene *made, const oracle_terrain *network,
                                         int64_t row, int64_t column, double *outputs)
{
    double pattern[BW_TERRAIN_MAX_CHANNELS * ORACLE_PATTERN * ORACLE_PATTERN];
    oracle_terrain_pattern(network, &made->pixels, made->raster.columns, row, column, pattern);
    oracle_terrain_outputs(network, pattern, outputs);
    return oracle_is_valid(&made->pixels, row * made->raster.columns + column);
}

#endif
