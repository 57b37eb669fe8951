/* A terrain model as its oracle takes it. */
#ifndef BW_TESTS_TERRAIN_ORACLE_H
#define BW_TESTS_TERRAIN_ORACLE_H

#include "src/models/terrain.h"
#include "tests/oracles/terrain.h"

static inline double *widened(const float *values, int64_t count)
{
    double *wide = oracle_allocate(count, sizeof *wide);
    for (int64_t i = 0; i < count; i++) {
        wide[i] = values[i];
    }
    return wide;
}

/* To oracle_terrain_release(). */
static inline oracle_terrain terrain_oracle_of(const bw_terrain_model *model)
{
    oracle_terrain network = {0};
    for (int32_t i = 0; i < model->sizes.channels; i++) {
        network.centre[i] = model->centre[i];
        network.scale[i] = model->scale[i];
    }
    for (int32_t i = 0; i < BW_TERRAIN_LAYERS; i++) {
        const bw_terrain_layer *layer = &model->layers[i];
        network.layers[i] = (oracle_terrain_layer){
            layer->outputs, layer->inputs, layer->side,
            widened(layer->weights, layer->outputs * bw_terrain_fan_in(layer)),
            widened(layer->biases, layer->outputs)};
    }
    return network;
}

#endif
