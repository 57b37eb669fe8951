/* Every window of a pyramid's layers that passes a cascade. */
#ifndef BW_OPS_CASCADE_H
#define BW_OPS_CASCADE_H

#include "host/step.h"

#include "cl/faces/layers.h"

#include <bandwise/faces.h>

/* The memory of one of the Epiphany's cores. */
#define BW_SAMPLED_WORKING_SET (32 << 10)

typedef struct bw_face_layer_list {
    bw_face_layer *layers;
    int32_t count;
    int32_t *taps;
    int64_t tap_count;
} bw_face_layer_list;

typedef struct bw_cascade_scan {
    bw_step step;
    bw_cascade cascade; /* its sizes only */
    bool sampled;       /* the Epiphany's scan, rather than OpenCV's */
    int32_t first_features, tile_columns, tile_rows, group_size, groups;
    int64_t working_set; /* bytes: the commands, a tile and its lists */
    bw_buffer *commands, *tally, *spill;

    /* For the latest size of image. */
    bw_face_layer_list list;
    bw_band *bands;
    int32_t band_count, room;
    double operations, bytes;
    bw_buffer *pixels, *device_layers, *device_taps, *device_bands, *device_hits;

    /* Of the latest run, in no order. With more than `room`, none is read. */
    bw_hit *hits;
    bw_tally *counts;
} bw_cascade_scan;

/* Compiles, for images of any size. */
bw_status bw_cascade_scan_create(bw_cascade_scan *scan, bw_plan *plan, const bw_cascade *cascade,
                                 bool sampled, bw_error *error);

/* Makes room in `frame` for at least one layer. The list is borrowed. */
bw_status bw_cascade_scan_fit(bw_cascade_scan *scan, bw_plan *frame, bw_face_layer_list list,
                              bw_buffer *pixels, bw_error *error);

bw_status bw_cascade_scan_run(bw_cascade_scan *scan, bw_error *error);

#endif
