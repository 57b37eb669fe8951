/* Dot products straight from a cube in which a work-item's BLOCK_PIXELS are one run in every band.
 * It takes a few whole runs at a time, which memory delivers twice as fast as a tile's short ones.
 */
#include "cube/spectra_cpu.cl"

#define BLOCK_TILES (BLOCK_PIXELS / TILE_PIXELS)
/* These runs, the next ones and the sums should fit the first cache level together. */
#define PLANES (SAMPLE_BITS >= 32 ? 2 : 4)

HELPER bool block_is_runs(int first, const bw_cube_view view)
{
    return !BANDS_ADJACENT && view.sample_stride == 1 && view.line_stride == view.samples &&
           view.pixels - first >= BLOCK_PIXELS;
}

/* Sum (tile, row, v) goes to dots[(tile × count + row)][v]. `count` is a constant of at most
 * MOST_SPECTRUM_DOTS. */
HELPER void plane_dots(int first, const __global float *weights, const int count,
                       lanes (*dots)[TILE_VECTORS], CUBE_PARAMETERS)
{
    const __global STORED *block = stored + view.offset + first;
#pragma nounroll
    for (int i = 0; i < BLOCK_TILES * count * TILE_VECTORS; i++) {
        dots[i / TILE_VECTORS][i % TILE_VECTORS] = lanes_of(0.0f);
    }
    for (int start = 0; start < view.bands; start += PLANES) {
        const __global STORED *runs[PLANES];
        long ahead[PLANES];
        float centres[PLANES], factors[PLANES][MOST_SPECTRUM_DOTS];
#pragma unroll
        for (int p = 0; p < PLANES; p++) {
            /* Past the last band it repeats that one, with no weight. */
            const int band = min(start + p, view.bands - 1), next = start + p + PLANES;
            const float gain = band == start + p ? terms[view.bands + band] : 0.0f;
            runs[p] = block + band_indices[band] * view.band_stride;
            ahead[p] =
                (band_indices[next < view.bands ? next : min(p, band)] - band_indices[band]) *
                    view.band_stride +
                (next < view.bands ? 0 : BLOCK_PIXELS);
            centres[p] = terms[band];
#pragma unroll
            for (int row = 0; row < count; row++) {
                factors[p][row] = gain * weights[row * view.bands + band];
            }
        }
#pragma nounroll
        for (long i = 0; i < BLOCK_PIXELS / LANES; i++) {
            lanes values[PLANES];
#pragma unroll
            for (int p = 0; p < PLANES; p++) {
                fetch_ahead(runs[p] + i * LANES + ahead[p]);
                values[p] = sample_value(load_run(runs[p] + i * LANES), lanes_of(centres[p]),
                                         lanes_of(1.0f), view);
            }
#pragma unroll
            for (int row = 0; row < count; row++) {
                lanes *own = &dots[i / TILE_VECTORS * count + row][i % TILE_VECTORS], sum = *own;
#pragma unroll
                for (int p = 0; p < PLANES; p++) {
                    sum += values[p] * factors[p][row];
                }
                *own = sum;
            }
        }
    }
}
