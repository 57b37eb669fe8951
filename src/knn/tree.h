/* A k-d tree over sketches, in the layout of cl/knn/nearest.h. */
#ifndef BW_KNN_TREE_H
#define BW_KNN_TREE_H

#include "host/plan.h"

typedef struct bw_knn_span {
    int32_t first, end; /* leaves */
} bw_knn_span;

typedef struct bw_knn_split {
    bw_knn_span node;
    int32_t axis;
    float value;
} bw_knn_split;

typedef struct bw_knn_tree {
    bw_context *context;
    int32_t leaves;
    bw_knn_split *splits; /* by the first leaf of the higher side */
    uint64_t *keys;
} bw_knn_tree;

bw_status bw_knn_tree_create(bw_knn_tree *tree, bw_plan *plan, int32_t most_points,
                             bw_error *error);

/* Puts the listed points in the order of the leaves, and gives each node its box. */
bw_status bw_knn_tree_build(bw_knn_tree *tree, const float *sketches, int32_t *listed,
                            int32_t count, float *boxes, bw_error *error);

/* The leaf in which a sketch would lie. */
int32_t bw_knn_tree_home(const bw_knn_tree *tree, const float *sketch);

#endif
