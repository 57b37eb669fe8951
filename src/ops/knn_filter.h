/* The mean probabilities of each pixel's nearest valid pixels in the whole image, by
 *
 *     d² = (difference of guide values)² + weight × (rows² + columns² apart)
 *
 * Of equal distances the lower row-major index wins. The search is exact. */
#ifndef BW_OPS_KNN_FILTER_H
#define BW_OPS_KNN_FILTER_H

#include "src/ops/common/filter.h"

typedef struct bw_knn_filter {
    bw_step step;
    bw_filter_planes planes;
    bw_buffer *guide; /* a plane of floats, NaN just where the probabilities are */
    int32_t neighbours;
    bool without_self;
    float weight;

    bw_buffer *bounds; /* unless NULL, gets a squared distance that holds each pixel's neighbours */
    bw_buffer *cells, *points, *sorted; /* the index of knn_cells.h or knn_tree.h */
    /* For this run: how many points to find, the pixel itself included, and whether to skip it. */
    int32_t wanted;
    bool skip_self;
} bw_knn_filter;

bw_status bw_knn_filter_create(bw_knn_filter *filter, bw_plan *plan, const bw_filter_planes *planes,
                               bw_buffer *guide, int32_t neighbours, double weight,
                               bool without_self, bw_error *error);

/* If guide values are spread over 0..1, a pixel's neighbours fill a ball of so many pixels. */
double bw_knn_usual_radius(int32_t neighbours, double weight);

/* The most that an array of the index takes for each pixel of an image, if a point has `bytes`. */
int64_t bw_knn_bytes_per_pixel(bw_rectangle image, int64_t bytes);

/* Sets `wanted` and `skip_self`, as a run does. */
void bw_knn_filter_count(bw_knn_filter *filter, int64_t valid_pixels);

/* With too few valid pixels all of them are used, and a lone one keeps its own probabilities. */
bw_status bw_knn_filter_run(bw_knn_filter *filter, int64_t valid_pixels, bw_error *error);

#endif
