/* Copying samples from one layout to another. */
#ifndef BW_HOST_RASTERS_TRANSPOSE_H
#define BW_HOST_RASTERS_TRANSPOSE_H

#include <stdint.h>

typedef struct bw_axis {
    int64_t count, from, to; /* the strides are in bytes */
} bw_axis;

/* Copies a box of samples of 1, 2, 4 or 8 bytes, whose axes may come in any order. It may read what
 * lies between the source's samples, but writes only the target's. The two must not overlap. */
void bw_transpose(const void *from, void *to, const bw_axis axes[3], int64_t size);

#endif
