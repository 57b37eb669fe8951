/* Every pixel's scores on a few axes. */
#ifndef BW_OPS_PROJECTION_H
#define BW_OPS_PROJECTION_H

#include "src/ops/common/products.h"

/* Kernels score a pixel x, less the cube's centre, as x · axis - shift. */
typedef struct bw_projection {
    bw_pass pass;
    int32_t count;
    float *axes; /* count × bands, and zeros up to a multiple of BW_AXIS_PADDING rows */
    float *shifts;
    bw_buffer *axes_buffer, *shifts_buffer, *scores;
    bw_products products;
} bw_projection;

#define BW_AXIS_PADDING 3

bw_status bw_projection_create(bw_projection *projection, bw_cube *cube, int32_t count,
                               bw_error *error);

/* `axes` is count × bands. `scores` gets a plane of floats for each: (x - mean) · axis, or NaN for
 * an invalid pixel. Excluded pixels are scored like any other. */
bw_status bw_projection_run(bw_projection *projection, const double *axes, const double *mean,
                            const bw_sheet *scores, bw_error *error);

#endif
