/* A model as the device holds it, and which cubes it fits. */
#ifndef BW_AUTOENCODER_NETWORK_H
#define BW_AUTOENCODER_NETWORK_H

#include "src/models/autoencoder.h"
#include "src/ops/common/probe.h"
#include "src/ops/dense.h"

/* All four layers, and the length of their flat buffer. */
bw_dense_size bw_network_size(const bw_autoencoder *model, int64_t batch);

/* `flat` has zeros where a layer is padded. */
void bw_network_flatten(const bw_autoencoder *model, float *flat);
void bw_network_unflatten(const float *flat, bw_autoencoder *model);

/* Draws the first weights, for inputs with these means. */
void bw_network_draw(bw_autoencoder *model, const double *means, uint64_t seed);

/* The error for a cost that was summed over `pixels`. */
static inline double bw_network_error(const bw_autoencoder *model, double cost, int64_t pixels)
{
    return 2 * cost / (double)pixels / model->sizes.bands;
}

/* Refuses a cube with other bands than the model's. */
bw_status bw_network_check_bands(const bw_autoencoder *model, const bw_raster *cube,
                                 bw_error *error);

/* And one in other units. It runs the probe, which has room for the model's bands. */
bw_status bw_network_check_frame(const bw_autoencoder *model, const bw_raster *cube,
                                 bw_probe *probe, bw_error *error);

#endif
