/* A work-group writes one tile of x · row - shift, for a region's pixels x and `count` rows of a
 * matrix, to a plane of `plane` floats for each row. Groups that share pixels follow each other, so
 * all but the first find them in the cache. `shifts` may be null. */
#include "cube/product_tile.cl"

KERNEL(GROUP)
multiply(CUBE_PARAMETERS, const __global float *restrict matrix,
         const __global float *restrict shifts, int count, __global float *restrict products,
         long plane)
{
    LOCAL_ARRAY(product_tile, tile, 1);
    const int row_tiles = (count - 1) / TILE_ROWS + 1;
    const int first_row = group_index() % row_tiles * TILE_ROWS;
    const int first_pixel = group_index() / row_tiles * STAGE_PIXELS;
    float sums[ITEM_ROWS * ITEM_PIXELS];
    multiply_tile(tile, first_pixel, matrix + first_row * view.bands, count - first_row, sums,
                  CUBE_ARGUMENTS);
#pragma unroll
    for (int p = 0; p < ITEM_PIXELS; p++) {
        const int pixel = first_pixel + item_pixel(p);
        const bool valid = tile->pixels.states[item_pixel(p)] != PIXEL_INVALID;
        const long place = pixel_place(view, pixel);
#pragma unroll
        for (int r = 0; r < ITEM_ROWS; r++) {
            const int row = first_row + item_row(r);
            if (pixel < view.pixels && row < count) {
                products[row * plane + place] =
                    valid ? shifted_product(sums[r * ITEM_PIXELS + p], shifts, row) : NAN;
            }
        }
    }
}
