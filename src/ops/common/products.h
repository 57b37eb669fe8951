/* The dot products of a region's pixels with the rows of a matrix, for the variants of a pass that
 * run on GPUs. The variant's strategy says how: a pixel for each work-item (task), register-blocked
 * tiles (data), or the library GEMM on an unpacked copy (blas). Only the last has no GROUP among
 * its tunables. */
#ifndef BW_OPS_COMMON_PRODUCTS_H
#define BW_OPS_COMMON_PRODUCTS_H

#include "src/ops/common/unpack.h"

/* The most rows for which a pixel to a work-item is the better way. */
#define BW_TASK_ROWS 32

typedef struct bw_products {
    bw_pass *pass;
    bw_buffer *matrix; /* count × bands */
    int32_t count;
    const bw_kernel *kernel;
    int32_t group_size, tile_pixels, tile_rows;
    bw_unpacked unpacked;
    /* A region's own products: row r of its pixel i is at r × pitch + i. */
    bw_buffer *dots;
    int64_t pitch;
} bw_products;

/* For prepare(). `for_dots` says which of the two functions below will follow. It may lower the
 * pass's `max_pixels`. */
bw_status bw_products_create(bw_products *products, bw_pass *pass, bw_buffer *matrix, int32_t count,
                             bool for_dots, bw_error *error);

/* Writes product less shift to a plane of a sheet for each row: NaN for an invalid pixel. */
bw_status bw_products_to_planes(const bw_products *products, const bw_region *region,
                                bw_buffer *shifts, bw_buffer *planes, bw_error *error);

/* Fills `dots`, whose first row is NaN for an invalid pixel. */
bw_status bw_products_to_dots(const bw_products *products, const bw_region *region,
                              bw_error *error);

#endif
