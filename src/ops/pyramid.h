/* An image as planes of grey bytes on the device: itself, and for the Epiphany's scan 7/8, 6/8 and
 * 5/8 of it, and then the half of each plane four places back. */
#ifndef BW_OPS_PYRAMID_H
#define BW_OPS_PYRAMID_H

#include "host/source.h"
#include "host/step.h"

#include "cl/faces/layers.h"

#define BW_OCTAVE_PLANES 4
#define BW_MAX_PLANES (21 * BW_OCTAVE_PLANES)

typedef struct bw_pyramid {
    bw_step step;
    bw_source source;
    bw_plane planes[BW_MAX_PLANES];
    int32_t plane_count;
    bw_buffer *pixels;
    int32_t colour, high_byte, shift; /* of the image in hand */
} bw_pyramid;

/* Plane `index` of an image of this size, and how many of its pixels make one of the plane's. */
bw_plane bw_pyramid_plane(int32_t width, int32_t height, int32_t index);
float bw_pyramid_scale(int32_t index);

/* Compiles, for images of any size and layout. */
bw_status bw_pyramid_create(bw_pyramid *pyramid, bw_plan *plan, bw_error *error);

/* Makes room in `frame` for the first planes of images laid out like this one. */
bw_status bw_pyramid_fit(bw_pyramid *pyramid, bw_plan *frame, const bw_raster *image,
                         int32_t plane_count, bw_error *error);

/* Each sample of 16 bits loses its `shift` low ones, and must then fit a byte. The image must last
 * until the next wait. */
bw_status bw_pyramid_run(bw_pyramid *pyramid, const bw_raster *image, int32_t shift,
                         bw_error *error);

#endif
