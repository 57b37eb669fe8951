/* The index that the KNN filter searches on a CPU where cells are the wrong size. The host includes
 * this file too.
 *
 * The image is cut into square tiles, and each has a k-d tree of its valid pixels. A leaf is a
 * vector's worth of points that follow each other. BW_TREE_FAN leaves in a row make a branch, as
 * many branches a larger one, and so on. Tile t's root is box t. */
#ifndef BW_CL_FILTERS_KNN_TREE_H
#define BW_CL_FILTERS_KNN_TREE_H

#ifndef KERNEL
#include <stdint.h>
#endif

#define BW_TREE_FAN 16
#define BW_TREE_MOST_SIDE 1024
/* The points that a work-item of the search takes. */
#define BW_TREE_QUERIES 256

/* A tile has room for a point for each pixel and BW_TREE_SPARE more, which fill its last leaf. It
 * has a box for every BW_TREE_POINTS_PER_BOX of those, and BW_TREE_SPARE more. */
#define BW_TREE_SPARE 16
#define BW_TREE_POINTS_PER_BOX 7

typedef struct bw_knn_box {
    float low[3], high[3]; /* guide value, row and column; if empty, infinity and its negative */
    uint32_t first;        /* a leaf's point, or a branch's box */
    int32_t points;        /* under it */
    short children, has_leaves;
} bw_knn_box;

#endif
