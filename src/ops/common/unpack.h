/* A region of a cube as a matrix of floats on the device, for variants that multiply matrices.
 *
 * The matrix has a row for each band in use and a column for each pixel, and then a row that is 1
 * for the pixels that count. Invalid and excluded pixels are 0 throughout, and so are the columns
 * up to the next multiple of 32. It is stored in blocks of `block_pixels` columns. */
#ifndef BW_OPS_COMMON_UNPACK_H
#define BW_OPS_COMMON_UNPACK_H

#include "src/ops/common/pass.h"

typedef struct bw_unpacked {
    const bw_kernel *kernel;
    int32_t group_size, group_pixels;
    bw_buffer *matrix;
    int64_t block_pixels;
    int64_t pitch, block_stride; /* floats between rows, and between blocks */
    int64_t offset;              /* of the first block */
} bw_unpacked;

/* For prepare(). Lowers the pass's `max_pixels` so that the matrix stays small. `block_pixels` is a
 * multiple of 32, or 0 for one block. Each block has room for `row_multiple` × n rows. */
bw_status bw_unpacked_create(bw_unpacked *unpacked, bw_pass *pass, int64_t block_pixels,
                             int64_t row_multiple, bw_error *error);

/* In place of that, for a matrix that the caller describes. */
bw_status bw_unpacked_choose_kernel(bw_unpacked *unpacked, const bw_pass *pass, bw_error *error);

bw_status bw_unpacked_fill(const bw_unpacked *unpacked, const bw_pass *pass,
                           const bw_region *region, bw_error *error);

/* Floats between the rows of a block: off a power of two, so that rows share no cache set. */
static inline int64_t bw_unpacked_pitch(int64_t block_pixels)
{
    return block_pixels + 16;
}

#endif
