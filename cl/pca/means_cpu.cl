/* A work-item sums BLOCK_PIXELS pixels, and writes each band's sum, each band's sum of squares and
 * the number of pixels. */
#include "pca/tile_sums_cpu.cl"

KERNEL(1) sum_bands(CUBE_PARAMETERS, __global float *restrict partials)
{
    tile pixels;
    lanes sums[BAND_ROOM], squares[BAND_ROOM], count = 0.0f;
    for (int band = 0; band < view.bands; band++) {
        sums[band] = squares[band] = 0.0f;
    }
    FOR_EACH_TILE (first, BLOCK_PIXELS) {
        tile_load(&pixels, first, CUBE_ARGUMENTS);
        count += tile_keep_counted(&pixels, view.bands);
#pragma nounroll
        for (int band = 0; band < view.bands; band++) {
            tile_fetch_next(&pixels, band_indices, band);
            sums[band] += band_total(pixels.values[band]);
            squares[band] += band_product(pixels.values[band], pixels.values[band]);
        }
    }
    partials += group_index() * (2 * view.bands + 1);
#pragma nounroll
    for (int band = 0; band < view.bands; band++) {
        partials[band] = lanes_sum(sums[band]);
        partials[view.bands + band] = lanes_sum(squares[band]);
    }
    partials[2 * view.bands] = lanes_sum(count);
}
