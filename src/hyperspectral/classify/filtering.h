/* A spatial filter over an image that may be divided. The device has one tile at a time, with a
 * margin around it. The Gaussian's reach is known, but the KNN filter's is not, so a pixel whose
 * neighbours may lie beyond the margin is searched for again in the whole image. */
#ifndef BW_HYPERSPECTRAL_CLASSIFY_FILTERING_H
#define BW_HYPERSPECTRAL_CLASSIFY_FILTERING_H

#include "host/rasters/walk.h"
#include "src/ops/common/far_search.h"
#include "src/ops/gaussian.h"
#include "src/ops/svm.h"

#include <bandwise/classify.h>

typedef struct bw_filtering {
    const bw_division *division;
    /* What it reads, and writes. Those that the job doesn't have are NULL. */
    const bw_sheet *probabilities, *guide, *filtered, *winners;
    bw_svm *svm; /* unless NULL, it computes each window's probabilities, and none are kept */

    int64_t margin;
    bw_block_size tile;
    bw_gaussian gaussian;
    bw_knn_filter knn;
    int64_t valid_pixels;

    bw_sheet bounds; /* as the KNN filter leaves them, if the image is divided */
    bw_far_search far;
    bw_rectangle far_reach; /* of the pixels that are searched for again */
} bw_filtering;

/* The pixels that a window needs, for the smallest tile and its margin. */
int64_t bw_filtering_least_pixels(const bw_classify_options *options);

/* Whether to set `svm`: the probabilities would go to a temporary file, and computing those of the
 * margins twice costs less. */
bool bw_filtering_computes_windows(const bw_division *division, const bw_classify_options *options);

/* The division and the sheets must be set, and the rest zeroed. With a guide it is the KNN filter,
 * for which `weight` is that of a squared distance in pixels. */
bw_status bw_filtering_create(bw_filtering *filtering, const bw_classify_options *options,
                              double weight, bw_error *error);

/* `valid_pixels` matters to the KNN filter only. */
bw_status bw_filtering_run(bw_filtering *filtering, int64_t valid_pixels, bw_error *error);

#endif
