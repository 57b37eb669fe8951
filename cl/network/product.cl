/* A work-group sums one tile of one part of a product, from factors that it stages in local
 * memory. An item keeps ITEM_ROWS × ITEM_COLUMNS sums in registers. Its columns lie ACROSS apart,
 * so that neighbouring items write neighbouring floats. */
#include "network/endings.cl"

#define ACROSS 16
#define ITEM_COLUMNS (TILE_COLUMNS / ACROSS)
#define ITEM_ROWS (TILE_ROWS * ACROSS / GROUP)
#define STAGE_DEPTH 16

/* Neighbouring items read whichever way the factor is contiguous. A staged row is one float longer
 * than `lines`, against bank conflicts. */
HELPER void stage_factor(__local float *staged, const int lines, const __global float *values,
                         bw_factor factor, int first_line, int line_end, int first_k, int k_end)
{
    const bool along_depth = factor.depth_stride == 1;
#pragma unroll
    for (int round = 0; round < lines * STAGE_DEPTH / GROUP; round++) {
        const int i = round * GROUP + item_index();
        const int line = along_depth ? i / STAGE_DEPTH : i % lines;
        const int k = along_depth ? i % STAGE_DEPTH : i / lines;
        const long place = factor.offset + (long)(first_line + line) * factor.line_stride +
                           (long)(first_k + k) * factor.depth_stride;
        staged[k * (lines + 1) + line] =
            first_line + line < line_end && first_k + k < k_end ? values[place] : 0.0f;
    }
}

KERNEL(GROUP)
multiply(bw_product product, const __global float *left, const __global float *right,
         __global float *result)
{
    LOCAL_ARRAY(float, lefts, (TILE_ROWS + 1) * STAGE_DEPTH);
    LOCAL_ARRAY(float, rights, (TILE_COLUMNS + 1) * STAGE_DEPTH);
    const int down = (product.rows - 1) / TILE_ROWS + 1;
    const int across = (product.columns - 1) / TILE_COLUMNS + 1;
    const int first_row = group_index() % down * TILE_ROWS;
    const int first_column = group_index() / down % across * TILE_COLUMNS;
    const int part = group_index() / down / across;
    const int end = min((part + 1) * product.part_depth, product.depth);
    const int row = item_index() / ACROSS * ITEM_ROWS, column = item_index() % ACROSS;
    float sums[ITEM_ROWS * ITEM_COLUMNS];
#pragma unroll
    for (int i = 0; i < ITEM_ROWS * ITEM_COLUMNS; i++) {
        sums[i] = 0.0f;
    }
    for (int first = part * product.part_depth; first < end; first += STAGE_DEPTH) {
        stage_factor(lefts, TILE_ROWS, left, product.left, first_row, product.rows, first, end);
        stage_factor(rights, TILE_COLUMNS, right, product.right, first_column, product.columns,
                     first, end);
        group_barrier();
#pragma unroll 4
        for (int k = 0; k < STAGE_DEPTH; k++) {
#pragma unroll
            for (int i = 0; i < ITEM_ROWS * ITEM_COLUMNS; i++) {
                sums[i] += lefts[k * (TILE_ROWS + 1) + row + i / ITEM_COLUMNS] *
                           rights[k * (TILE_COLUMNS + 1) + column + i % ITEM_COLUMNS * ACROSS];
            }
        }
        group_barrier();
    }
#pragma unroll
    for (int i = 0; i < ITEM_ROWS * ITEM_COLUMNS; i++) {
        const int to_row = first_row + row + i / ITEM_COLUMNS;
        const int to_column = first_column + column + i % ITEM_COLUMNS * ACROSS;
        if (to_row < product.rows && to_column < product.columns) {
            end_sum(sums[i], product, result + (long)part * product.part_stride, to_row, to_column);
        }
    }
}
