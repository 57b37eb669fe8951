/* What the KNN filter's far search is told. The host includes this file too. */
#ifndef BW_CL_FILTERS_KNN_FAR_H
#define BW_CL_FILTERS_KNN_FAR_H

#ifndef KERNEL
#include <stdint.h>
#endif

/* Covers the rounding of distances where pixels, cells and buckets are ruled out. */
#define BW_KNN_SAFETY 1.00001f

typedef struct bw_far_query {
    float guide;
    float bound; /* a squared distance within which all its neighbours lie */
    int32_t row, column;
} bw_far_query;

/* The part of the image whose guide values the kernel has. */
typedef struct bw_far_window {
    int32_t top, left, rows, columns, image_columns;
} bw_far_window;

#endif
