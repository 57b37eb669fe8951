/* A work-item converts BLOCK_PIXELS pixels of a region into rows of the matrix, each at its place.
 * Unless `labels` is null, it also gives the valid ones label 1 and their squared length as a key,
 * at the same place. */
#include "cluster/sweep.h"
#include "cube/tile.cl"

HELPER void store_span(__global float *start, lanes values, int pitch)
{
    if (pitch >= LANES) {
        lanes_store(start, values);
    } else {
        *(__global float4 *)start = values.lo;
    }
}

/* Returns the pixels' squared lengths. */
HELPER lanes store_rows(const tile *pixels, int v, const __global int *band_indices, int bands,
                        __global float *matrix, int pitch)
{
    const tile_vector *vector = &pixels->vectors[v];
    lanes squares = 0.0f;
#pragma nounroll
    for (int first = 0; first < pitch; first += LANES) {
        lanes block[LANES];
#pragma unroll
        for (int i = 0; i < LANES; i++) {
            block[i] = first + i < bands ? pixels->values[first + i][v] : lanes_of(0.0f);
            squares += block[i] * block[i];
        }
        for (int band = first + v; band < min(first + LANES, bands); band += TILE_VECTORS) {
            tile_fetch_next(pixels, band_indices, band);
        }
        lanes_transpose(block);
        /* Lanes past the region's end are zeros at its last pixel's place, so they go first. */
#pragma unroll
        for (int lane = LANES - 1; lane >= 0; lane--) {
            store_span(matrix + vector->places[lane] * pitch + first, block[lane], pitch);
        }
    }
    return squares;
}

KERNEL(1)
pack(CUBE_PARAMETERS, __global float *restrict matrix, int pitch, __global ushort *restrict labels,
     __global float *restrict keys)
{
    tile pixels;
    FOR_EACH_TILE (first, BLOCK_PIXELS) {
        tile_load(&pixels, first, CUBE_ARGUMENTS);
#pragma nounroll
        for (int v = 0; v < TILE_VECTORS && pixels.vectors[v].count > 0; v++) {
            const tile_vector *vector = &pixels.vectors[v];
            lanes_array squares, valid;
            squares.all = store_rows(&pixels, v, band_indices, view.bands, matrix, pitch);
            valid.all_int = vector->valid;
#pragma nounroll
            for (int lane = 0; labels && lane < vector->count; lane++) {
                labels[vector->places[lane]] = valid.lane_int[lane] ? 1 : BW_NO_LABEL;
                keys[vector->places[lane]] = squares.lane[lane];
            }
        }
    }
}
