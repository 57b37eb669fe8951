/* Dot products straight from a cube whose pixels each have their bands in use in one run. The lanes
 * hold bands, and only the sums are turned to a pixel in each lane, which for a few rows of weights
 * takes far fewer shuffles than turning the tile does. */
#include "cube/tile.cl"

#define MOST_SPECTRUM_DOTS 6
/* Pixels whose sums are in registers at once. */
#define SPECTRA (LANES / 4)
/* 8 kB. Less doesn't cover memory's delay, and more pushes the weights out of the first cache
 * level. */
#define AHEAD_SAMPLES (65536 / SAMPLE_BITS)

HELPER bool spectra_are_runs(const __global int *band_indices, int bands)
{
    return BANDS_ADJACENT && bands >= 2 * LANES &&
           band_indices[bands - 1] - band_indices[0] == bands - 1;
}

/* Sums of neighbouring lanes: those of `a`, then those of `b`. */
HELPER lanes fold(lanes a, lanes b)
{
    lanes even = (lanes)(a.even, b.even);
    keep_whole(even);
    return even + (lanes)(a.odd, b.odd);
}

/* The weights times the gains, a vector of bands after another. The last vector overlaps the one
 * before, and is 0 where it does. */
typedef struct {
    lanes vectors[BAND_ROOM / LANES][MOST_SPECTRUM_DOTS];
} spectrum_weights;

HELPER void arrange_weights(spectrum_weights *arranged, const __global float *weights,
                            const int count, CUBE_PARAMETERS)
{
#pragma nounroll
    for (int wanted = 0; wanted < view.bands; wanted += LANES) {
        const int band = min(wanted, view.bands - LANES);
        const lanes gain = lanes_select(LANE_NUMBERS >= wanted - band,
                                        lanes_load(terms + view.bands + band), lanes_of(0.0f));
        for (int row = 0; row < count; row++) {
            arranged->vectors[wanted / LANES][row] =
                gain * lanes_load(weights + row * view.bands + band);
        }
    }
}

HELPER lanes fold_four(const lanes *parts)
{
    return fold(fold(parts[0], parts[1]), fold(parts[2], parts[3]));
}

/* Gives each row's sums for SPECTRA pixels, as one of the four `quarters` of a vector of pixels. */
HELPER void dot_spectra(const long *offsets, const spectrum_weights *weights, const int count,
                        int quarter, lanes (*quarters)[4], CUBE_PARAMETERS)
{
    const __global STORED *spectra[SPECTRA];
#pragma unroll
    for (int p = 0; p < SPECTRA; p++) {
        spectra[p] = stored + offsets[p] + band_indices[0];
    }
    /* In the order of memory, or the processor's own prefetching gives up. */
    const __global STORED *ahead = spectra[0] + SPECTRA * view.sample_stride + AHEAD_SAMPLES;
    const lanes *weight = weights->vectors[0];
    lanes sums[MOST_SPECTRUM_DOTS][SPECTRA] = {{lanes_of(0.0f)}};
#pragma nounroll
    for (long wanted = 0, last = view.bands - LANES; wanted < view.bands;
         wanted += LANES, weight += MOST_SPECTRUM_DOTS) {
        const long band = wanted < last ? wanted : last;
        lanes values[SPECTRA];
#pragma unroll
        for (int p = 0; p < SPECTRA; p++) {
            fetch_ahead(ahead + wanted * SPECTRA + p * LANES);
            values[p] = sample_value(load_run(spectra[p] + band), lanes_load(terms + band),
                                     lanes_of(1.0f), view);
        }
#pragma unroll
        for (int i = 0; i < MOST_SPECTRUM_DOTS * SPECTRA; i++) {
            if (i / SPECTRA < count) {
                sums[i / SPECTRA][i % SPECTRA] += values[i % SPECTRA] * weight[i / SPECTRA];
            }
        }
    }
#pragma unroll
    for (int row = 0; row < count; row++) {
        quarters[row][quarter] =
            SPECTRA == 4 ? fold_four(sums[row]) : fold(sums[row][0], sums[row][1]);
    }
}

/* Gives what tile_dots() would. `count` is a constant of at most MOST_SPECTRUM_DOTS. */
HELPER void spectrum_dots(const tile_vector *vectors, const spectrum_weights *weights,
                          const int count, lanes (*dots)[TILE_VECTORS], CUBE_PARAMETERS)
{
#pragma nounroll
    for (int v = 0; v < TILE_VECTORS; v++) {
        lanes quarters[MOST_SPECTRUM_DOTS][4];
#pragma nounroll
        for (int i = 0; i < 4; i++) {
            dot_spectra(vectors[v].offsets + i * SPECTRA, weights, count, i, quarters,
                        CUBE_ARGUMENTS);
        }
#pragma unroll
        for (int row = 0; row < count; row++) {
            dots[row][v] = fold_four(quarters[row]);
        }
    }
}
