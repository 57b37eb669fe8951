/* A cube's pixels as rows of floats, less the cube's centre, with a label and a key for each.
 *
 * Clustering returns hundreds of times to a scattered few of the pixels. In a row, one of them
 * costs a few cache lines whatever the cube's interleave, and kernels are the same for every type.
 * If the device has room for all rows they are packed once for each frame. If not, every walk packs
 * one region at a time, and labels and keys lie on the host in between. */
#ifndef BW_OPS_PACK_H
#define BW_OPS_PACK_H

#include "cl/cluster/sweep.h"
#include "src/ops/common/pass.h"

typedef struct bw_pack {
    bw_pass pass;
    int32_t group_size, group_pixels;
    int32_t pitch;
    bool whole; /* the matrix holds every pixel */
    bw_buffer *matrix;
    bw_buffer *labels, *keys; /* a uint16 and a float for each row */
    int64_t span;             /* how many of those the device has room for: at least a row's */

    /* Unless it is whole. */
    bw_raster kept_labels, kept_keys; /* in the order in which the pixels are stored */
    uint16_t *span_labels;
    float *span_keys;

    bool labelling; /* the pass in progress is a frame's first */
} bw_pack;

bw_status bw_pack_create(bw_pack *pack, bw_cube *cube, bw_error *error);

/* Starts on the attached frame. Valid pixels get label 1, and their squared length as a key. */
bw_status bw_pack_run(bw_pack *pack, bw_error *error);

/* Visits every pixel, in regions of one line of at most `max_pixels`. A region's `offset` is its
 * first row of the matrix. Its `place` counts the pixels before it: in row-major order if the pack
 * is whole, and else as they are stored. */
bw_status bw_pack_walk(bw_pack *pack, const char *activity, int64_t max_pixels,
                       bw_region_visitor visit, void *user, bw_error *error);

/* The rest number the pixels in row-major order. */

/* Reads the `pitch` floats of a valid pixel. */
bw_status bw_pack_read_row(bw_pack *pack, int64_t pixel, float *row, bw_error *error);

/* Reads the labels of some pixels, and their keys unless that is NULL. */
bw_status bw_pack_read_marks(bw_pack *pack, int64_t first, int64_t count, uint16_t *labels,
                             float *keys, bw_error *error);

/* Has `labels` and `keys` start with those of up to `span` pixels. A whole pack's do already. */
bw_status bw_pack_load_marks(bw_pack *pack, int64_t first, int64_t count, bw_error *error);

#endif
