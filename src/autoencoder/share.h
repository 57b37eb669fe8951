/* The pixels that an autoencoder trains on: chosen, mixed, and put on the device batch by batch. */
#ifndef BW_AUTOENCODER_SHARE_H
#define BW_AUTOENCODER_SHARE_H

#include "host/rasters/walk.h"
#include "src/autoencoder/network.h"
#include "src/ops/common/unpack.h"

/* What one thread needs to read pixels, and the range of each band in those that it has read. */
typedef struct bw_share_reader {
    double *values; /* of a run of pixels */
    float *least, *greatest;
} bw_share_reader;

typedef struct bw_share {
    bw_plan *plan;
    const bw_autoencoder *model;
    int64_t wanted, count; /* the chosen pixels, and the valid among them */
    double low, high;
    double *means; /* of each band in the first pixels: on the model's scale once they are sent */
    bw_samples samples;

    int64_t block;
    bw_walk source;
    bw_raster lines;     /* its strip, turned if need be so that rows are what lies together */
    int64_t start, step; /* the rank of its first pixel, and what each further one adds */
    bw_share_reader *readers;
    int32_t reader_count;
    float *spectra;
    bool *valid;
    double *centre;
    bw_cube cube; /* the spectra, with a line for each block */
    bw_pass pass;
    bw_unpacked unpacked;
} bw_share;

/* How many of a cube's pixels a share of this size has. One of size 0 fits the memory limit, and
 * any other that doesn't is refused. */
bw_status bw_share_pixels(const bw_context *context, const bw_raster *cube, int32_t bands,
                          double share, int64_t *pixels, bw_error *error);

/* Makes room for `wanted` pixels in whole batches, as `dense` reads them. */
bw_status bw_share_create(bw_share *share, const bw_autoencoder *model, int64_t wanted,
                          const bw_dense *dense, bw_error *error);

/* Reads the chosen pixels, and finds their range. */
bw_status bw_share_read(bw_share *share, const bw_raster *cube, uint64_t seed, bw_error *error);

/* Sends them on the model's scale. The first ones again fill up the last batch. */
bw_status bw_share_send(bw_share *share, int64_t batch, bw_error *error);

/* The samples from `first` on, which is at the start of a block. */
bw_samples bw_share_from(const bw_share *share, int64_t first);

#endif
