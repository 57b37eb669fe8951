/* How each filter does on the held-out pixels, and which filter that speaks for. */
#ifndef BW_EVALUATE_MARKS_H
#define BW_EVALUATE_MARKS_H

#include "src/hyperspectral/evaluate/split.h"

#include <bandwise/classify.h>

/* One scene's share of what a fold holds out. */
typedef struct bw_held_out {
    const char *name;     /* of the group, scene or fold under which it is scored */
    bw_raster truth;      /* int32, with only those pixels labelled */
    bw_pixel_list pixels; /* the same */
    bool *knn_right;      /* for each */
} bw_held_out;

/* Starts zeroed, but for `threads`. */
typedef struct bw_filter_marks {
    int32_t threads; /* the most cores to count on */
    bw_tally *tallies[BW_FILTER_COUNT];
    /* Against KNN: the pixels that a filter gets right less those that KNN does, and the pixels
     * that just one of the two does. */
    int64_t gains[BW_FILTER_COUNT], disputes[BW_FILTER_COUNT];
} bw_filter_marks;

bw_status bw_held_out_create(const bw_training_set *set, const bw_split *split, int32_t fold,
                             int32_t scene, bw_arena **arena, bw_held_out *held_out,
                             bw_error *error);

/* To choose among the filters, add KNN's result before the others'. */
bw_status bw_filter_marks_add(bw_filter_marks *marks, bw_filter filter, const bw_held_out *held_out,
                              const bw_classification *result, bw_error *error);

/* KNN, unless another filter is clearly better on `pixels`; of two such, the better. */
bw_filter bw_filter_marks_choose(const bw_filter_marks *marks, int64_t pixels);

void bw_filter_marks_release(bw_filter_marks *marks);

#endif
