/* The KNN filter's search for the few pixels whose neighbours may lie beyond the window that it
 * had. It looks at the rest of the guide one window after another, so it needs no more memory
 * however far they are. */
#ifndef BW_OPS_COMMON_FAR_SEARCH_H
#define BW_OPS_COMMON_FAR_SEARCH_H

#include "cl/filters/knn_far.h"
#include "host/teams/sheet.h"
#include "src/ops/knn_filter.h"

typedef struct bw_far_search {
    const bw_knn_filter *filter;
    const bw_division *division;
    const bw_kernel *kernel;
    int32_t room, count;
    bw_far_query *queries; /* the caller adds up to `room` */
    uint64_t *keys;
    bw_buffer *query_buffer, *key_buffer;
} bw_far_search;

bw_status bw_far_search_create(bw_far_search *search, const bw_knn_filter *filter,
                               const bw_division *division, bw_error *error);

/* The pixels of the image that may be within a query's bound. */
bw_rectangle bw_far_reach(const bw_far_search *search, const bw_far_query *query);

/* For at least one query, with the settings of the filter's latest run. */
bw_status bw_far_search_run(bw_far_search *search, const bw_sheet *guide, bw_error *error);

/* Then the row-major index of one of the filter's `wanted` pixels, in no order; -1 for none. */
int64_t bw_far_neighbour(const bw_far_search *search, int32_t query, int32_t index);

#endif
