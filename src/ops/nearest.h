/* For each query, the references that may be among its k nearest, as far as float32 can tell.
 * cl/knn/nearest.h has the layouts. Scores are never stored for more than a block. */
#ifndef BW_OPS_NEAREST_H
#define BW_OPS_NEAREST_H

#include "host/step.h"

#include "cl/knn/nearest.h"

typedef struct bw_nearest_size {
    int32_t references, features, k; /* the most */
    int32_t batch;                   /* the most queries at once; it may be lowered */
    bool manhattan;
} bw_nearest_size;

/* How far rounding can move a score: by at most the score × relative + the query's score against
 * the origin × absolute. It covers rounding the points to float32, and sketches that are float32
 * products with orthonormal axes, or for Manhattan sums of separate features. */
typedef struct bw_doubt {
    double relative, absolute;
} bw_doubt;

typedef struct bw_nearest {
    bw_step step;
    bw_nearest_size size;
    bw_nearest_view view;
    bw_doubt over, under; /* of an exact score, and of one that the device found */
    int32_t least_parts, list_count;
    float *index, *queries; /* for the caller to fill */
    bw_candidate *lists;    /* as of the latest run */
    bool pairs, index_sent; /* the first: products are summed as BW_SUM_PAIRS */
    bw_buffer *index_buffer, *query_buffer, *list_buffer, *products;
} bw_nearest;

bw_status bw_nearest_create(bw_nearest *nearest, bw_plan *plan, bw_nearest_size size,
                            bw_error *error);

/* Sets the view for a new index, which the caller then fills. `k` may be one more than the size's.
 */
void bw_nearest_lay_out(bw_nearest *nearest, int32_t references, int32_t sketch, int32_t k);

/* What the device needs as a point's squared length, which is `norm`. */
float bw_nearest_stored_norm(const bw_nearest *nearest, const float *point, float norm);

/* The first value of a query. The next is `view.panel` floats on. */
float *bw_nearest_query(const bw_nearest *nearest, int32_t query);

/* What a query's limit needs beyond its doubt, since its k-th score is rounded too. Too little
 * would cost time, not accuracy. */
#define BW_DOUBT_MARGIN 1.125

bw_status bw_nearest_run(bw_nearest *nearest, int32_t queries, bw_error *error);

#endif
