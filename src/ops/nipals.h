/* One NIPALS iteration: the scores t = X v of the pixels on an axis v, and Xᵀ t, which is the
 * covariance matrix times the axis although that matrix is never formed. */
#ifndef BW_OPS_NIPALS_H
#define BW_OPS_NIPALS_H

#include "src/ops/common/pass.h"

/* Kernels score a pixel x, less the cube's centre, as t = x · axis - shift. A row of sums holds
 * each band's sum of t x, each band's sum of x, the sum of all squares, and the number of pixels;
 * the middle two matter only when `moments` is set. */
typedef struct bw_nipals {
    bw_pass pass;
    float *axis; /* and after it a copy that is scaled down */
    bw_buffer *axis_buffer;
    float shift;
    bool moments;
    bw_buffer *scores;  /* NULL: not wanted */
    bw_buffer *weights; /* between separate steps: a region's scores, 0 if a pixel doesn't count */

    int64_t count;
    double total_variance; /* over `count`; set only by a run that finds the mean */
    double *product;       /* covariance × axis */
} bw_nipals;

bw_status bw_nipals_create(bw_nipals *nipals, bw_cube *cube, bw_error *error);

/* `axis` is rounded, in place, to the float32 values that are used. `scores` (may be NULL) gets the
 * score of every pixel about `mean`, NaN if it is invalid. With `find_mean`, `mean` need only be a
 * guess and is replaced by the true one afterwards. */
bw_status bw_nipals_run(bw_nipals *nipals, double *axis, double *mean, bool find_mean,
                        const bw_sheet *scores, bw_error *error);

#endif
