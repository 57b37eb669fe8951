/* Half of an autoencoder on every valid pixel of a cube: two layers of sigmoids, whose outputs are
 * stored as codes or as restored values. An encoder that is given the other two layers as well
 * measures its error. */
#ifndef BW_OPS_CODEC_H
#define BW_OPS_CODEC_H

#include "cl/codec/results.h"
#include "src/ops/common/layers.h"
#include "src/ops/common/unpack.h"

#define BW_CODEC_LAYERS 2

typedef struct bw_codec_size {
    bw_stack stack;
    bool decodes;
    const int32_t *planes; /* of the result: one for each output, ascending */
    int32_t plane_count;
} bw_codec_size;

typedef struct bw_codec_call {
    bw_buffer *parameters;
    double low, high; /* what a decoder's 0 and 1 become */
    /* Some whole lines of the cube, and dense planes for them that aren't paged: uint16 with 0 for
     * an invalid pixel, or float32 with NaN. A plane that has no output is NaN. */
    bw_rectangle lines;
    bw_raster result;
} bw_codec_call;

typedef struct bw_codec {
    bw_pass pass;
    bw_codec_size size;
    /* Each call adds to these. An encoder of two layers has no errors. It sums the square of each
     * pixel's largest input, which overflows about where they would. */
    double valid_pixels, squared_errors;

    bw_codec_call call;
    bw_buffer *plane_buffer, *window; /* without a window, kernels write the result in place */
    bw_buffer *results;
    bw_codec_results target;
    int64_t sum_parts, blocks;
    float *sums;
    bw_buffer *sum_buffer, *scratch, *taken;
    int64_t batch;
    bw_unpacked unpacked;
    bw_layers layers;
} bw_codec;

bw_status bw_codec_create(bw_codec *codec, bw_cube *cube, const bw_codec_size *size,
                          bw_error *error);

/* The caller opens the stage, so that many calls make one. */
bw_status bw_codec_run(bw_codec *codec, const bw_codec_call *call, bw_error *error);

#endif
