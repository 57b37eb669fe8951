/* A work-item takes BLOCK_PIXELS pixels x and writes x · axis - shift for each of `count` axes, to
 * a plane of `plane` floats each. The rows of `axes` are padded to a multiple of AXES. */
#include "cube/spectra_cpu.cl"

#define AXES 3

KERNEL(1)
project(CUBE_PARAMETERS, const __global float *restrict axes, const __global float *restrict shifts,
        int count, __global float *restrict scores, long plane)
{
    tile pixels;
    spectrum_weights weights;
    const bool by_spectra = count <= AXES && spectra_are_runs(band_indices, view.bands);
    if (by_spectra) {
        arrange_weights(&weights, axes, AXES, CUBE_ARGUMENTS);
    }
    FOR_EACH_TILE (first, BLOCK_PIXELS) {
        if (by_spectra) {
            locate_tile(pixels.vectors, first, view);
        } else {
            tile_load(&pixels, first, CUBE_ARGUMENTS);
        }
        for (int axis = 0; axis < count; axis += AXES) {
            lanes dots[AXES][TILE_VECTORS];
            if (by_spectra) {
                spectrum_dots(pixels.vectors, &weights, AXES, dots, CUBE_ARGUMENTS);
                validate_by_dots(pixels.vectors, dots, 1);
            } else {
                tile_dots(&pixels, axes + axis * view.bands, AXES, view.bands, band_indices, dots);
            }
#pragma nounroll
            for (int i = 0; i < min(AXES, count - axis) * TILE_VECTORS; i++) {
                const int row = i / TILE_VECTORS, v = i % TILE_VECTORS;
                tile_store(&pixels.vectors[v], scores + (axis + row) * plane,
                           dots[row][v] - shifts[axis + row]);
            }
        }
    }
}
