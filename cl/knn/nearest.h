/* How the host and the kernels of the operation `nearest` lay out their data.
 *
 * A score is a squared Euclidean distance, or a Manhattan distance, as float32 finds it. A sketch
 * is a few numbers for each point, whose score never exceeds that of the points themselves. */
#ifndef BW_CL_KNN_NEAREST_H
#define BW_CL_KNN_NEAREST_H

#define BW_LEAF 32   /* references in a leaf of the tree */
#define BW_SKETCH 16 /* floats that are set aside for a sketch */
#define BW_PANEL 32  /* queries that lie side by side */

/* How a score is summed. Products take half the instructions of squares, and lose more digits.
 * Pairs are products that have Winograd's terms in their norms. */
#define BW_SUM_PRODUCTS 0
#define BW_SUM_SQUARES 1
#define BW_SUM_MAGNITUDES 2
#define BW_SUM_PAIRS 3

/* A query's values after its features. */
#define BW_QUERY_NORM 0  /* its squared length */
#define BW_QUERY_SLACK 1 /* what is added to its limit */
#define BW_QUERY_HOME 2  /* the leaf in which it would lie */
#define BW_QUERY_SKETCH 3
#define BW_QUERY_EXTRAS (BW_QUERY_SKETCH + BW_SKETCH)

/* The index has a row for each reference, of its features and then its squared length, padded to
 * whole leaves. The sketches follow, and then a box for each node: the least and the greatest of
 * its sketches. A node holds leaves [first, end) and is split at (first + end) / 2.
 *
 * Queries lie in panels: value v of query q is at (q / panel × values + v) × panel + q % panel. */
typedef struct bw_nearest_view {
    int64_t sketches, boxes; /* floats from the start of the index */
    int32_t references, leaves, features;
    int32_t sketch;  /* how many of its floats are in use; 0: nothing is pruned */
    int32_t screens; /* a pair's sketches are compared before its features */
    int32_t sum;
    int32_t queries, panel;
    int32_t parts; /* into which a GPU divides the references, with a list for each */
    int32_t k, list_pitch;
    float growth; /* a query's limit is growth × its k-th score + its slack */
} bw_nearest_view;

/* A query's list starts with a head, whose `slot` is the number of candidates that follow, in no
 * order. Every reference that is not among them scored at least the head's `score`. */
typedef struct bw_candidate {
    float score;
    int32_t slot;
} bw_candidate;

/* The place of a node's box. */
#define BW_NODE(first, end, leaves)                                                                \
    ((end) - (first) == 1 ? (first) : (leaves) + ((first) + (end)) / 2 - 1)

#endif
