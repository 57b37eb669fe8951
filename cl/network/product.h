/* A matrix product of a layer, and what becomes of its sums. */
#ifndef BW_CL_NETWORK_PRODUCT_H
#define BW_CL_NETWORK_PRODUCT_H

#ifndef KERNEL
#include <stdint.h>
#endif

#define BW_END_ACTIVATE 0  /* the result is their activation */
#define BW_END_WITH_ONES 1 /* and a row of ones follows it */
#define BW_END_SLOPE 2     /* the result held activations, and gets sum × slope */
#define BW_END_STORE 3
#define BW_END_ADD 4

/* Element (line, k) of a factor, where a line is a row of the left or a column of the right. */
typedef struct bw_factor {
    int64_t offset;
    int32_t line_stride, depth_stride;
} bw_factor;

/* Part p sums `part_depth` of the depth, into a result that lies p × part_stride further on. */
typedef struct bw_product {
    bw_factor left, right;
    int64_t offset; /* of the result */
    int32_t pitch, ending;
    int32_t rows, columns, depth;
    int32_t part_depth, part_stride, padding;
} bw_product;

#endif
