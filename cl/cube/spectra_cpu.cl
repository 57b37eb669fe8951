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
    return BANDS_ADJACENT && bands > LANES &&
           band_indices[bands - 1] - band_indices[0] == bands - 1;
}

/* Sums of lanes are taken inside blocks of four first, where shuffles are quickest. */
#if LANES == 16
#define IN_BLOCKS(pick, a, b)                                                                      \
    (lanes)(pick(a.s0123, b.s0123), pick(a.s4567, b.s4567), pick(a.s89ab, b.s89ab),                \
            pick(a.scdef, b.scdef))
#else
#define IN_BLOCKS(pick, a, b) (lanes)(pick(a.lo, b.lo), pick(a.hi, b.hi))
#endif
#define EVEN_LANES(a, b) a.even, b.even
#define ODD_LANES(a, b) a.odd, b.odd

HELPER lanes add_whole(lanes a, lanes b)
{
    keep_whole(a);
    return a + b;
}

/* In each block, the sums of neighbouring lanes: those of `a`, then those of `b`. */
HELPER lanes fold_lanes(lanes a, lanes b)
{
    return add_whole(IN_BLOCKS(EVEN_LANES, a, b), IN_BLOCKS(ODD_LANES, a, b));
}

/* The sums of neighbouring blocks: those of `a`, then those of `b`. */
HELPER lanes fold_blocks(lanes a, lanes b)
{
#if LANES == 16
    return add_whole((lanes)(a.s012389ab, b.s012389ab), (lanes)(a.s4567cdef, b.s4567cdef));
#else
    return (lanes)(a.lo, b.lo) + (lanes)(a.hi, b.hi);
#endif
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

/* From the sums of SPECTRA pixels to one of the four quarters of a vector of pixels. */
HELPER lanes fold_spectra(const lanes *sums)
{
    const lanes two = fold_lanes(sums[0], sums[1]);
    return SPECTRA == 2 ? two : fold_lanes(two, fold_lanes(sums[SPECTRA - 2], sums[SPECTRA - 1]));
}

HELPER lanes fold_half(const lanes *quarters)
{
    return SPECTRA == 2 ? fold_lanes(quarters[0], quarters[1])
                        : fold_blocks(quarters[0], quarters[1]);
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
        quarters[row][quarter] = fold_spectra(sums[row]);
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
            dots[row][v] = fold_blocks(fold_half(quarters[row]), fold_half(quarters[row] + 2));
        }
    }
}
