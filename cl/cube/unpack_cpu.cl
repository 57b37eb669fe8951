/* A work-item converts UNPACK_PIXELS pixels of a region into a float matrix with a row per band,
 * and after those a row that is 1 for the pixels that count. All other pixels are 0 throughout.
 * Pixel p of row r goes to offset + (p / block_pixels) × block_stride + r × pitch + p %
 * block_pixels. */
#include "cube/tile.cl"

KERNEL(1)
unpack(CUBE_PARAMETERS, __global float *restrict matrix, int block_pixels, int pitch,
       int block_stride, long offset)
{
    tile pixels;
    FOR_EACH_TILE (first, UNPACK_PIXELS) {
        tile_load(&pixels, first, CUBE_ARGUMENTS);
        tile_keep_counted(&pixels, view.bands);
        __global float *row =
            matrix + offset + first / block_pixels * block_stride + first % block_pixels;
        for (int band = 0; band < view.bands; band++, row += pitch) {
            tile_fetch_next(&pixels, band_indices, band);
#pragma unroll
            for (int v = 0; v < TILE_VECTORS; v++) {
                lanes_store(row + v * LANES, pixels.values[band][v]);
            }
        }
#pragma unroll
        for (int v = 0; v < TILE_VECTORS; v++) {
            lanes_store(row + v * LANES, to_lanes(-pixels.vectors[v].counted));
        }
    }
}
