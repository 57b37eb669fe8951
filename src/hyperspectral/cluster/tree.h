/* The hierarchical method's tree. A node's index is its pixels' label on the device. */
#ifndef BW_HYPERSPECTRAL_CLUSTER_TREE_H
#define BW_HYPERSPECTRAL_CLUSTER_TREE_H

#include "src/hyperspectral/cluster/partition.h"
#include "src/ops/scatter.h"

#define BW_MAX_BATCH 32 /* nodes that are split together */

typedef struct bw_node {
    int32_t children; /* the first of two; 0 until a split has been tried */
    uint64_t random;  /* from its place in the tree, so that the order of work changes nothing */
    int64_t size;
    double *mean;   /* less the cube's centre */
    double *spread; /* the direction of most variance, as long as the standard deviation along it */
    double inertia; /* about the mean; until that is measured, a bound on it */
    double excess;  /* σ₁² of its uncentred pixels, less size × |their mean|² */

    double gain;        /* of its split; 0 if it can't be split */
    double step;        /* from the mean to the second centre of that split's start, in spreads */
    int32_t iterations; /* that its split took */
    bool converged;
    bool chosen; /* its split is among the first `clusters` - 1, as far as is known */
} bw_node;

typedef struct bw_tree {
    bw_partition *partition;
    bw_scatter scatter;
    bw_node *nodes;
    int32_t node_count; /* the first stands for no-data */
    int32_t guesses_left;
    struct bw_lanczos *solvers; /* for each child of a batch */
} bw_tree;

/* Makes the root, with every valid pixel. */
bw_status bw_tree_plant(bw_tree *tree, bw_error *error);

/* Tries a split of each of `count` nodes by 2-means, and sets its gain. */
bw_status bw_tree_split(bw_tree *tree, const int32_t *batch, int32_t count, bw_error *error);

/* Sets the inertia, excess and spread of `count` nodes from `first` on, up to 2 × BW_MAX_BATCH. */
bw_status bw_tree_prepare_measures(bw_tree *tree, int32_t most_nodes, bw_error *error);
bw_status bw_tree_measure(bw_tree *tree, int32_t first, int32_t count, bw_error *error);

/* A direction of unit length, by the node's own random numbers. */
void bw_node_direction(bw_node *node, double *direction, int32_t bands);

#endif
