/* For each of several labels, its pixels' scatter matrix S = Σ (x - mean)(x - mean)ᵀ times an axis,
 * and the trace of S, although that matrix is never formed. */
#ifndef BW_OPS_SCATTER_H
#define BW_OPS_SCATTER_H

#include "src/ops/common/sweep.h"

/* A label's rows of the sweep's table are its mean and its axis. */
typedef struct bw_scatter {
    bw_sweep sweep;
    double *bounds; /* by label; 0 for one that isn't wanted */
    int64_t pixels; /* of those that are */
} bw_scatter;

/* `labels` and `swept_labels` are as in bw_sweep_size. */
bw_status bw_scatter_create(bw_scatter *scatter, bw_pack *pack, int32_t labels,
                            int32_t swept_labels, bw_error *error);

/* Turns to `count` labels from `first` on, and wants none of them yet. */
void bw_scatter_select(bw_scatter *scatter, int32_t first, int32_t count);

/* Wants one of them, which has `pixels`. The mean is less the cube's centre, the axis has unit
 * length, and `bound` is at least the trace and above 0. A loose bound costs time, but no accuracy.
 */
void bw_scatter_want(bw_scatter *scatter, int32_t label, int64_t pixels, const double *mean,
                     const double *axis, double bound);

bw_status bw_scatter_run(bw_scatter *scatter, bw_error *error);

/* Gives S × axis of a label that was wanted, and returns the trace. */
double bw_scatter_result(const bw_scatter *scatter, int32_t label, double *product);

#endif
