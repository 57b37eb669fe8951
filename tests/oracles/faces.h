/* Face detection, a window at a time. */
#ifndef BW_TESTS_ORACLES_FACES_H
#define BW_TESTS_ORACLES_FACES_H

#include "oracles.h"

/* Whole numbers from 0 to 255, by rows. The functions that make one leave `values` to free(). */
typedef struct oracle_image {
    int32_t width, height;
    double *values;
} oracle_image;

double oracle_luma(double red, double green, double blue);

/* Plane `index` of the Epiphany's pyramid. */
oracle_image oracle_plane(oracle_image image, int32_t index);

enum { ORACLE_NODES = 3, ORACLE_TREES = 4, ORACLE_STAGES = 5 };

typedef struct oracle_node {
    int32_t left, top, width, height; /* the last two of one block */
    bool subset[256];
    int32_t inside, outside; /* a later node, or a leaf's number negated */
} oracle_node;

typedef struct oracle_tree {
    oracle_node nodes[ORACLE_NODES];
    double leaves[ORACLE_NODES + 1];
} oracle_tree;

typedef struct oracle_cascade {
    int32_t width, height;
    oracle_tree trees[ORACLE_STAGES][ORACLE_TREES];
    double thresholds[ORACLE_STAGES];
} oracle_cascade;

typedef struct oracle_box {
    int32_t x, y, width, height, windows;
} oracle_box;

/* Both fill `boxes` with every window that passes, and return how many. */
int32_t oracle_scan_opencv(oracle_image image, const oracle_cascade *cascade, double step,
                           oracle_box *boxes);
int32_t oracle_scan_epiphany(oracle_image image, const oracle_cascade *cascade, oracle_box *boxes);

/* Groups the windows in place, clips the boxes, sorts them by y and x, and returns how many. */
int32_t oracle_faces(oracle_box *boxes, int32_t count, int32_t min_neighbours, bool by_area,
                     oracle_image image);

#endif
