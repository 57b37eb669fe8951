/* Dot products straight from a cube in which a line's pixels are one run in every band. It takes a
 * few bands of all a work-item's BLOCK_PIXELS at a time, which memory delivers twice as fast as a
 * tile's short runs. */
#include "cube/spectra_cpu.cl"

#define BLOCK_TILES (BLOCK_PIXELS / TILE_PIXELS)
/* These runs, the next ones and the sums should fit the first cache level together. */
#define PLANES (SAMPLE_BITS >= 32 ? 2 : 4)

/* Then a vector of pixels is in one run or two. */
HELPER bool lines_are_runs(const bw_cube_view view)
{
    return !BANDS_ADJACENT && view.sample_stride == 1 &&
           (view.line_stride == view.samples ||
            (view.line_stride > view.samples && view.samples >= LANES));
}

HELPER bool block_is_runs(int first, const bw_cube_view view)
{
    return lines_are_runs(view) && view.line_stride == view.samples &&
           view.pixels - first >= BLOCK_PIXELS;
}

/* Where a vector starts in a band, and how many of its lanes come before a gap between lines. */
typedef struct {
    long offset;
    int before_gap;
} vector_run;

HELPER void find_runs(vector_run *runs, int first, int count, const bw_cube_view view)
{
    const long gap = view.line_stride - view.samples;
    const int line = (uint)first / (uint)view.samples;
    long offset = view.offset + first + line * gap;
    int left = (line + 1) * view.samples - first;
#pragma nounroll
    for (int i = 0; i < count; i++) {
        runs[i] = (vector_run){offset, gap ? left : LANES};
        offset += left <= LANES ? LANES + gap : LANES;
        left += left <= LANES ? view.samples - LANES : -LANES;
    }
}

HELPER lanes run_values(const __global STORED *start, float centre, const bw_cube_view view)
{
    return sample_value(load_run(start), lanes_of(centre), lanes_of(1.0f), view);
}

/* Takes the whole tiles of the block that starts at `first`, and returns where they end. Sum (tile,
 * row, v) goes to dots[(tile × count + row)][v]. `count` is a constant of at most
 * MOST_SPECTRUM_DOTS. */
HELPER int plane_dots(int first, const __global float *weights, const int count,
                      lanes (*dots)[TILE_VECTORS], CUBE_PARAMETERS)
{
    const int vectors = min(view.pixels - first, BLOCK_PIXELS) / TILE_PIXELS * TILE_VECTORS;
    const long gap = view.line_stride - view.samples;
    const long next_block = BLOCK_PIXELS + (uint)BLOCK_PIXELS / (uint)view.samples * gap;
    vector_run runs[BLOCK_PIXELS / LANES];
    find_runs(runs, first, vectors, view);
#pragma nounroll
    for (int i = 0; i < vectors * count; i++) {
        dots[i / TILE_VECTORS][i % TILE_VECTORS] = lanes_of(0.0f);
    }
    for (int start = 0; start < view.bands; start += PLANES) {
        const __global STORED *bands[PLANES];
        long ahead[PLANES];
        float centres[PLANES], factors[PLANES][MOST_SPECTRUM_DOTS];
#pragma unroll
        for (int p = 0; p < PLANES; p++) {
            /* Past the last band it repeats that one, with no weight. */
            const int band = min(start + p, view.bands - 1), next = start + p + PLANES;
            const float gain = band == start + p ? terms[view.bands + band] : 0.0f;
            bands[p] = stored + band_indices[band] * view.band_stride;
            ahead[p] =
                (band_indices[next < view.bands ? next : min(p, band)] - band_indices[band]) *
                    view.band_stride +
                (next < view.bands ? 0 : next_block);
            centres[p] = terms[band];
#pragma unroll
            for (int row = 0; row < count; row++) {
                factors[p][row] = gain * weights[row * view.bands + band];
            }
        }
#pragma nounroll
        for (long i = 0; i < vectors; i++) {
            const vector_run run = runs[i];
            lanes values[PLANES];
#pragma unroll
            for (int p = 0; p < PLANES; p++) {
                fetch_ahead(bands[p] + run.offset + ahead[p]);
                values[p] = run_values(bands[p] + run.offset, centres[p], view);
            }
            if (run.before_gap < LANES) {
#pragma unroll
                for (int p = 0; p < PLANES; p++) {
                    const lanes after = run_values(bands[p] + run.offset + gap, centres[p], view);
                    values[p] = lanes_select(LANE_NUMBERS < run.before_gap, values[p], after);
                }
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
    return first + vectors * LANES;
}
