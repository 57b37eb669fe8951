/* A k-d tree over sketches, in the layout of cl/knn/nearest.h. */
#ifndef BW_KNN_TREE_H
#define BW_KNN_TREE_H

#include "host/plan.h"

typedef struct bw_knn_span {
    int32_t first, end; /* leaves */
} bw_knn_span;

typedef struct bw_knn_split {
    int32_t axis;
    float value;
    int32_t sides[2]; /* the lower and the higher node; a leaf is both of its own */
} bw_knn_split;

typedef struct bw_knn_tree {
    bw_context *context;
    int32_t leaves, axes;
    bw_knn_split *splits; /* in the order of BW_NODE */
    uint64_t *keys;
} bw_knn_tree;

bw_status bw_knn_tree_create(bw_knn_tree *tree, bw_plan *plan, int32_t most_points,
                             bw_error *error);

/* Puts the listed points in the order of the leaves, and gives each node its box. `sketches` has
 * `axes` floats for each point, and is read for BW_SKETCH from any of them on. */
bw_status bw_knn_tree_build(bw_knn_tree *tree, const float *sketches, int32_t axes, int32_t *listed,
                            int32_t count, float *boxes, bw_error *error);

/* The leaves in which up to BW_PANEL sketches would lie, which are `pitch` floats apart. */
void bw_knn_tree_find_homes(const bw_knn_tree *tree, const float *sketches, int64_t pitch,
                            int32_t count, int32_t *homes);

#endif
