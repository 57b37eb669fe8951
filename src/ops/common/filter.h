/* What both spatial filters read and write. */
#ifndef BW_OPS_COMMON_FILTER_H
#define BW_OPS_COMMON_FILTER_H

#include "host/rasters/rectangle.h"
#include "host/step.h"

typedef struct bw_filter_planes {
    int32_t rows, columns, classes; /* between runs, the image may be made smaller */
    bw_rectangle core;              /* the pixels whose results are needed; empty: all */
    bw_buffer
        *probabilities;  /* a plane of floats for each class; NaN in all for an invalid pixel */
    bw_buffer *filtered; /* the same after the filter; NULL: not wanted */
    bw_buffer *winners;  /* as cl/winner.h says; of equal planes the first wins */
} bw_filter_planes;

/* bw_step_count() for a filter that takes `flops` for each pixel, and bytes beside the planes'. */
static inline void bw_filter_count(const bw_step *step, const bw_filter_planes *planes,
                                   double flops, double other_bytes)
{
    const double pixels = (double)planes->rows * planes->columns;
    bw_step_count(step, pixels * flops,
                  pixels * ((planes->filtered ? 8.0 : 4.0) * planes->classes + 1 + other_bytes));
}

static inline bw_shape bw_filter_shape(const bw_filter_planes *planes, bw_size reach)
{
    return (bw_shape){
        {{"pixels", (int64_t)planes->rows * planes->columns}, {"classes", planes->classes}, reach}};
}

#endif
