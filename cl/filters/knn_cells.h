/* The index that the KNN filter searches. The host includes this file too.
 *
 * The image is cut into square cells. Each cell's valid pixels are stored together as points,
 * ordered by buckets of guide value, so that those within any range of values are one run. */
#ifndef BW_CL_FILTERS_KNN_CELLS_H
#define BW_CL_FILTERS_KNN_CELLS_H

#ifndef KERNEL
#include <stdint.h>
#endif

#define BW_CELL_SIDE 16
#define BW_CELL_PIXELS 256
#define BW_CELL_BUCKETS 118

typedef struct bw_knn_cell {
    float least, greatest; /* guide values; an empty cell has infinity and its negative */
    float bucket_scale;
    int32_t first; /* point */
    /* How many of its points come before each bucket; the last entry is their number. */
    unsigned short before[BW_CELL_BUCKETS + 2];
} bw_knn_cell;

typedef struct __attribute__((aligned(16))) bw_knn_point {
    float guide;
    float row, column; /* within its cell */
    int32_t place;     /* row-major index in the image */
} bw_knn_point;

#endif
