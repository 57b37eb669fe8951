#include "src/autoencoder/network.h"

#include "host/rasters/level.h"
#include "host/rasters/raster.h"
#include "host/text.h"

#include <math.h>

bw_dense_size bw_network_size(const bw_autoencoder *model, int64_t batch)
{
    bw_dense_size size = {
        .stack = {.count = BW_AUTOENCODER_LAYERS}, .activation = BW_SIGMOID, .batch = batch};
    for (int32_t i = 0; i < BW_AUTOENCODER_LAYERS; i++) {
        size.stack.layers[i] = bw_layer_append(model->layers[i].inputs, model->layers[i].outputs,
                                               &size.parameter_count);
    }
    return size;
}

void bw_network_flatten(const bw_autoencoder *model, float *flat)
{
    const bw_stack stack = bw_network_size(model, 0).stack;
    for (int32_t i = 0; i < stack.count; i++) {
        bw_layer_put(stack.layers[i], model->layers[i].weights, model->layers[i].biases, flat);
    }
}

void bw_network_unflatten(const float *flat, bw_autoencoder *model)
{
    const bw_stack stack = bw_network_size(model, 0).stack;
    for (int32_t i = 0; i < stack.count; i++) {
        bw_layer_get(stack.layers[i], flat, model->layers[i].weights, model->layers[i].biases);
    }
}

static double logit(double value)
{
    const double inside = fmin(fmax(value, 0.01), 0.99);
    return log(inside / (1 - inside));
}

/* The biases put every neuron at its steepest for the mean spectrum, and make that spectrum the
 * output. Training then starts on how the pixels differ. */
void bw_network_draw(bw_autoencoder *model, const double *means, uint64_t seed)
{
    /* Spectra differ by little, so the first layer magnifies; the last starts quiet. */
    static const double spreads[BW_AUTOENCODER_LAYERS] = {20, 4, 4, 0.5};
    for (int32_t i = 0; i < BW_AUTOENCODER_LAYERS; i++) {
        const bw_autoencoder_layer *layer = &model->layers[i];
        const double limit = spreads[i] * sqrt(3.0 / layer->inputs);
        float *weight = layer->weights;
        for (int32_t output = 0; output < layer->outputs; output++) {
            double bias = i == BW_AUTOENCODER_LAYERS - 1 ? logit(means[output]) : 0;
            for (int32_t input = 0; input < layer->inputs; input++, weight++) {
                *weight = (float)(limit * (2 * bw_random_unit(&seed) - 1));
                bias -= *weight * (i == 0 ? means[input] : 0.5);
            }
            layer->biases[output] = (float)bias;
        }
    }
}

bw_status bw_network_check_bands(const bw_autoencoder *model, const bw_raster *cube,
                                 bw_error *error)
{
    BW_TRY(bw_raster_check(cube, "the cube", error));
    const char *name = bw_raster_name(cube, "the cube"), *model_name = bw_autoencoder_name(model);
    if (cube->bands != model->sizes.cube_bands) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s has %d bands, but %s is for cubes of %d", name,
                       (int)cube->bands, model_name, model->sizes.cube_bands);
    }
    const double *own = cube->metadata.wavelengths, *learnt = model->metadata.wavelengths;
    for (int32_t i = 0; i < model->sizes.bands; i++) {
        const int32_t band = model->band_indices[i];
        if (bw_raster_band_is_bad(cube, band)) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: band %d is marked bad, but %s needs it: train on this cube", name,
                           band + 1, model_name);
        }
        if (own && learnt && !bw_raster_band_is_at(cube, band, learnt[band])) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: band %d is at %g nm, but %s has it at %g nm: train on this cube",
                           name, band + 1, own[band], model_name, learnt[band]);
        }
    }
    const char *done = cube->metadata.preprocessing;
    if (done && !bw_same_text(done, model->metadata.preprocessing)) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s was pre-processed otherwise than the cube of %s: train on this cube",
                       name, model_name);
    }
    return BW_OK;
}

bw_status bw_network_check_frame(const bw_autoencoder *model, const bw_raster *cube,
                                 bw_probe *probe, bw_error *error)
{
    BW_TRY(bw_network_check_bands(model, cube, error));
    bw_probe_bands(probe, cube, model->band_indices, model->sizes.bands);
    const char *name = bw_raster_name(cube, "the cube"), *model_name = bw_autoencoder_name(model);
    if (!probe->any_valid) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s has no pixel that is valid in all bands of %s",
                       name, model_name);
    }
    if (!bw_levels_agree(probe->level, model->level)) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s has values of about %.3g, but %s was trained on values of about %.3g: "
                       "convert the cube to the same units, or train on it",
                       name, probe->level, model_name, model->level);
    }
    return BW_OK;
}
