/* A work-item takes BLOCK_PIXELS pixels from samples to probabilities. */
#include "cube/planes_cpu.cl"
#include "svm/valid_tiles_cpu.cl"

#define PAIR_BLOCK (3 * LANES / 8)
/* The tiles that a packed one is taken to have come from. */
#define PACKED_SPAN 3

/* The tile stands for `tiles` of the cube, and fetches for as many. That is spread over all the
 * blocks of pairs, because a processor drops requests that come all at once. */
HELPER void pair_dots(tile *pixels, int tiles, const __global float *weights,
                      lanes (*dots)[TILE_VECTORS], CUBE_PARAMETERS)
{
    const int parts = max((PAIRS / PAIR_BLOCK + tiles - 1) / tiles, 1), rest = PAIRS % PAIR_BLOCK;
    int part = 0;
#pragma nounroll
    for (int pair = 0; pair + PAIR_BLOCK <= PAIRS; pair += PAIR_BLOCK) {
        tile_dots_in_part(pixels, weights + pair * view.bands, PAIR_BLOCK, view.bands, band_indices,
                          part, parts, dots + pair);
        if (++part == parts && --tiles > 0) {
            part = 0;
            fetch_further(&pixels->ahead, view.bands);
        }
    }
    if (rest) {
        tile_dots_in_part(pixels, weights + (PAIRS - rest) * view.bands, rest, view.bands,
                          band_indices, part % parts, parts, dots + PAIRS - rest);
    }
}

#if PAIRS > MOST_SPECTRUM_DOTS

KERNEL(1) classify(CUBE_PARAMETERS, const __global float *restrict weights, OUTPUT_PARAMETERS)
{
    valid_tiles tiles;
    lanes dots[PAIRS][TILE_VECTORS];
    valid_tiles_begin(&tiles, view);
    for (tile *pixels; (pixels = next_valid_tile(&tiles, CUBE_ARGUMENTS, OUTPUT_ARGUMENTS));) {
        pair_dots(pixels, pixels == &tiles.packed ? PACKED_SPAN : 1, weights, dots, CUBE_ARGUMENTS);
        finish_tile(pixels->vectors, dots, OUTPUT_ARGUMENTS);
    }
}

#else

/* With few pairs, reading the cube sets the pace, and it is read in the order in which it lies. */
KERNEL(1) classify(CUBE_PARAMETERS, const __global float *restrict weights, OUTPUT_PARAMETERS)
{
    tile pixels;
    lanes dots[BANDS_ADJACENT ? PAIRS : BLOCK_TILES * PAIRS][TILE_VECTORS];
    spectrum_weights arranged;
    const bool by_spectra = spectra_are_runs(band_indices, view.bands);
    int planes_end = 0;
    if (by_spectra) {
        arrange_weights(&arranged, weights, PAIRS, CUBE_ARGUMENTS);
    } else if (lines_are_runs(view)) {
        planes_end = plane_dots(group_index() * BLOCK_PIXELS, weights, PAIRS, dots, CUBE_ARGUMENTS);
    }
    FOR_EACH_TILE (first, BLOCK_PIXELS) {
        const bool by_planes = first < planes_end;
        lanes(*own)[TILE_VECTORS] =
            dots + (by_planes ? first % BLOCK_PIXELS / TILE_PIXELS * PAIRS : 0);
        if (by_spectra || by_planes) {
            locate_tile(pixels.vectors, first, view);
            if (by_spectra) {
                spectrum_dots(pixels.vectors, &arranged, PAIRS, own, CUBE_ARGUMENTS);
            }
            bound_overflows(pixels.vectors, own[0], CUBE_ARGUMENTS);
            validate_by_dots(pixels.vectors, own, PAIRS);
        } else {
            tile_load(&pixels, first, CUBE_ARGUMENTS);
            pair_dots(&pixels, 1, weights, own, CUBE_ARGUMENTS);
        }
        finish_tile(pixels.vectors, own, OUTPUT_ARGUMENTS);
    }
}

#endif
