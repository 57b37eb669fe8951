/* How CPU variants read a cube: a tile of 32 pixels at a time, converted to floats in the first
 * cache level, with one pixel in each lane. Every type and interleave ends up in the same form, so
 * the arithmetic on a tile is written once. BANDS_ADJACENT says that a pixel's bands lie together,
 * and BAND_ROOM is at least the number of bands in use. */
#include "prelude/cpu_lanes.cl"

#include "cube/samples.cl"

#define TILE_PIXELS 32
#define TILE_VECTORS (TILE_PIXELS / LANES)
#define RUN_SHIFT 3
#define RUN_TILES (1 << RUN_SHIFT)
/* The most rows that a tile is multiplied by at once: their sums fill most of the registers. */
#define TILE_DOTS (LANES == 16 ? 12 : 3)

typedef stored_lanes __attribute__((aligned(SAMPLE_BITS / 8))) unaligned_stored_lanes;

/* One vector of a tile's pixels. Lanes past the region's end repeat its last pixel. */
typedef struct {
    lanes_mask valid;   /* inside the region and measured in every band */
    lanes_mask counted; /* and not excluded */
    long offsets[LANES], places[LANES];
    int count;
    bool offsets_run, places_run; /* all in a row */
} tile_vector;

/* What to fetch while a tile is in use, as aim_fetching() explains. */
typedef struct {
    const __global STORED *start;
    long stride, step; /* between bands, and to the next start */
    int slot, shift;
} later_samples;

typedef struct {
    lanes values[BAND_ROOM][TILE_VECTORS]; /* 0 for a pixel that isn't valid */
    tile_vector vectors[TILE_VECTORS];
    later_samples ahead;
} tile;

HELPER void locate(tile_vector *vector, int first, const bw_cube_view view)
{
    vector->count = clamp(view.pixels - first, 0, LANES);
    const uint start = min(first, view.pixels - 1);
    const int line = start / (uint)view.samples;
    int sample = start - line * view.samples;
    const bool whole = vector->count == LANES, one_line = sample + LANES <= view.samples;
    vector->offsets_run =
        whole && view.sample_stride == 1 && (one_line || view.line_stride == view.samples);
    vector->places_run =
        whole && view.sample_places == 1 && (one_line || view.line_places == view.samples);
    long line_offset = view.offset + line * view.line_stride;
    long line_place = view.place + line * view.line_places;
    if (whole && one_line) {
#pragma unroll
        for (int lane = 0; lane < LANES; lane++) {
            vector->offsets[lane] =
                line_offset + sample * view.sample_stride + lane * view.sample_stride;
            vector->places[lane] =
                line_place + sample * view.sample_places + lane * view.sample_places;
        }
        return;
    }
#pragma nounroll
    for (int lane = 0; lane < LANES; lane++) {
        vector->offsets[lane] = line_offset + sample * view.sample_stride;
        vector->places[lane] = line_place + sample * view.sample_places;
        sample += lane + 1 < vector->count;
        if (sample == view.samples) {
            sample = 0;
            line_offset += view.line_stride;
            line_place += view.line_places;
        }
    }
}

HELPER stored_lanes load_run(const __global STORED *start)
{
    return *(const __global unaligned_stored_lanes *)start;
}

HELPER stored_lanes load_scattered(const __global STORED *band, const long *at)
{
    stored_lanes loaded;
#pragma unroll
    for (int lane = 0; lane < LANES; lane++) {
        loaded[lane] = band[at[lane]];
    }
    return loaded;
}

/* Memory is fast only when it is read in long runs, and a tile has a short one in every band. So
 * each tile fetches its share of what later ones will read, in the order in which that lies. */
HELPER void aim_fetching(tile *pixels, int first, CUBE_PARAMETERS)
{
    const __global STORED *own = stored + pixels->vectors[0].offsets[0];
    if (BANDS_ADJACENT) {
        const long step = TILE_PIXELS * view.sample_stride;
        pixels->ahead = (later_samples){own + step, TILE_PIXELS, step};
    } else if (view.band_stride < view.line_stride) { /* the next line, which has all the bands */
        const int sample = (uint)first % (uint)view.samples;
        const long line_bands = (int)((float)view.line_stride / (float)view.band_stride + 0.5f);
        pixels->ahead = (later_samples){own - sample + view.line_stride + sample * line_bands,
                                        TILE_PIXELS, TILE_PIXELS * line_bands};
    } else { /* a few bands of the next RUN_TILES tiles */
        const int turn = first / TILE_PIXELS % RUN_TILES;
        pixels->ahead = (later_samples){own + (RUN_TILES - turn) * TILE_PIXELS, view.band_stride,
                                        RUN_TILES * TILE_PIXELS, turn * view.bands, RUN_SHIFT};
    }
}

/* Aims at the share of the tile after. */
HELPER void fetch_further(later_samples *ahead, int bands)
{
    ahead->slot += bands;
    if (ahead->slot >= bands << ahead->shift) {
        ahead->slot = 0;
        ahead->start += ahead->step;
    }
}

/* Asks for one band's share of that. Loops over a tile's bands call this, so that memory is busy
 * while they compute. */
HELPER void tile_fetch_next(const tile *pixels, const __global int *band_indices, int band)
{
    const int slot = BANDS_ADJACENT ? band : pixels->ahead.slot + band;
    const int shift = BANDS_ADJACENT ? 0 : pixels->ahead.shift;
    const __global STORED *start = pixels->ahead.start +
                                   band_indices[slot >> shift] * pixels->ahead.stride +
                                   (slot & ((1 << shift) - 1)) * TILE_PIXELS;
#pragma unroll
    for (int bit = 0; bit < TILE_PIXELS * SAMPLE_BITS; bit += 512) {
        fetch_ahead(start + bit / SAMPLE_BITS);
    }
}

/* Converts bands [first, end) of one vector, a band at a time. */
HELPER lanes convert_bands(tile *pixels, int v, int first, int end, CUBE_PARAMETERS)
{
    lanes taint = lanes_of(0.0f);
    const tile_vector *vector = &pixels->vectors[v];
    const bool run = !BANDS_ADJACENT && vector->offsets_run;
#pragma nounroll
    for (int band = first; band < end; band++) {
        const __global STORED *plane = stored + band_indices[band] * view.band_stride;
        const stored_lanes raw =
            run ? load_run(plane + vector->offsets[0]) : load_scattered(plane, vector->offsets);
        const lanes value =
            sample_value(raw, lanes_of(terms[band]), lanes_of(terms[view.bands + band]), view);
        pixels->values[band][v] = value;
        taint = add_taint(taint, value);
    }
    return taint;
}

/* Converts LANES adjacent bands of one vector by turning a square block. */
HELPER lanes convert_block(tile *pixels, int v, int first, CUBE_PARAMETERS)
{
    const __global STORED *start = stored + band_indices[first];
    const lanes centre = lanes_load(terms + first), gain = lanes_load(terms + view.bands + first);
    lanes block[LANES];
#pragma unroll
    for (int lane = 0; lane < LANES; lane++) {
        block[lane] =
            sample_value(load_run(start + pixels->vectors[v].offsets[lane]), centre, gain, view);
    }
    lanes_transpose(block);
    lanes taint = lanes_of(0.0f);
#pragma unroll
    for (int i = 0; i < LANES; i++) {
        pixels->values[first + i][v] = block[i];
        taint = add_taint(taint, block[i]);
    }
    return taint;
}

HELPER lanes convert_vector(tile *pixels, int v, CUBE_PARAMETERS)
{
    lanes taint = lanes_of(0.0f);
    for (int band = 0; band < view.bands; band += LANES) {
        const int first = min(band, view.bands - LANES); /* the last block overlaps */
        if (BANDS_ADJACENT && first >= 0 &&
            band_indices[first + LANES - 1] - band_indices[first] == LANES - 1) {
            taint += convert_block(pixels, v, first, CUBE_ARGUMENTS);
        } else {
            taint += convert_bands(pixels, v, band, min(band + LANES, view.bands), CUBE_ARGUMENTS);
        }
    }
    return taint;
}

/* Converts a tile that is one run in every band, so that each band's page is looked up once. */
HELPER void convert_runs(tile *pixels, lanes *taints, CUBE_PARAMETERS)
{
    const __global STORED *run = stored + pixels->vectors[0].offsets[0];
    lanes taint[TILE_VECTORS] = {0.0f};
#pragma nounroll
    for (int band = 0; band < view.bands; band++) {
        const __global STORED *start = run + band_indices[band] * view.band_stride;
#pragma unroll
        for (int v = 0; v < TILE_VECTORS; v++) {
            const lanes value = sample_value(load_run(start + v * LANES), lanes_of(terms[band]),
                                             lanes_of(terms[view.bands + band]), view);
            pixels->values[band][v] = value;
            taint[v] = add_taint(taint[v], value);
        }
    }
#pragma unroll
    for (int v = 0; v < TILE_VECTORS; v++) {
        taints[v] = taint[v];
    }
}

/* Zeroes the pixels of one vector that `kept` leaves out. */
HELPER void tile_keep(tile *pixels, int v, lanes_mask kept, int bands)
{
    if (!lanes_all(kept)) {
#pragma nounroll
        for (int band = 0; band < bands; band++) {
            pixels->values[band][v] = lanes_select(kept, pixels->values[band][v], lanes_of(0.0f));
        }
    }
}

/* Loads the region's pixels from `first` on. */
HELPER void tile_load(tile *pixels, int first, CUBE_PARAMETERS)
{
    bool one_run = !BANDS_ADJACENT;
#pragma nounroll
    for (int v = 0; v < TILE_VECTORS; v++) {
        locate(&pixels->vectors[v], first + v * LANES, view);
        one_run &= pixels->vectors[v].offsets_run &&
                   pixels->vectors[v].offsets[0] == pixels->vectors[0].offsets[0] + v * LANES;
    }
    lanes taints[TILE_VECTORS];
    if (one_run) {
        convert_runs(pixels, taints, CUBE_ARGUMENTS);
    }
#pragma nounroll
    for (int v = 0; v < TILE_VECTORS; v++) {
        tile_vector *vector = &pixels->vectors[v];
        const lanes taint = one_run ? taints[v] : convert_vector(pixels, v, CUBE_ARGUMENTS);
        vector->counted = vector->valid = (taint == 0.0f) & (LANE_NUMBERS < vector->count);
        tile_keep(pixels, v, vector->valid, view.bands);
        if (excluded) {
            lanes_array flags;
#pragma nounroll
            for (int lane = 0; lane < LANES; lane++) {
                flags.lane_int[lane] = excluded[vector->places[lane]];
            }
            vector->counted &= flags.all_int == 0;
        }
    }
    aim_fetching(pixels, first, CUBE_ARGUMENTS);
}

/* Writes a value for each pixel of a vector to its place in a plane: NaN if it isn't valid. */
HELPER void tile_store(const tile_vector *vector, __global float *plane, lanes value)
{
    lanes_array values;
    values.all = lanes_select(vector->valid, value, lanes_of(NAN));
    if (vector->places_run) {
        /* A store that waits for memory holds up every later one. */
        fetch_ahead(plane + vector->places[0] + 3 * TILE_PIXELS);
        lanes_store(plane + vector->places[0], values.all);
        return;
    }
#pragma nounroll
    for (int lane = 0; lane < vector->count; lane++) {
        plane[vector->places[lane]] = values.lane[lane];
    }
}

/* Adds one row of `values`, times a weight for each of `count` sums, which are `stride` apart. */
HELPER void add_multiples(lanes (*sums)[TILE_VECTORS], const int count, const lanes *values,
                          const __global float *weights, int stride)
{
#pragma unroll
    for (int i = 0; i < TILE_DOTS * TILE_VECTORS; i++) {
        const int row = LANES == 16 ? i / TILE_VECTORS : i % TILE_DOTS;
        const int v = LANES == 16 ? i % TILE_VECTORS : i / TILE_DOTS;
        if (row < count) {
            sums[row][v] += values[v] * weights[row * stride];
        }
    }
}

HELPER void copy_sums(lanes (*to)[TILE_VECTORS], const lanes (*from)[TILE_VECTORS], const int count)
{
#pragma unroll
    for (int i = 0; i < TILE_DOTS * TILE_VECTORS; i++) {
        if (i / TILE_VECTORS < count) {
            to[i / TILE_VECTORS][i % TILE_VECTORS] = from[i / TILE_VECTORS][i % TILE_VECTORS];
        }
    }
}

/* The dot products of `depth` rows of `values` with `count` rows of `weights`, whose entry (row, i)
 * is at row × row_stride + i × step. `count` is a constant of at most TILE_DOTS. */
HELPER void multiply_rows(const lanes (*values)[TILE_VECTORS], int depth,
                          const __global float *weights, int row_stride, int step, const int count,
                          lanes (*dots)[TILE_VECTORS])
{
    lanes sums[TILE_DOTS][TILE_VECTORS] = {{lanes_of(0.0f)}};
#pragma nounroll
    for (int i = 0; i < depth; i++, weights += step) {
        add_multiples(sums, count, values[i], weights, row_stride);
    }
    copy_sums(dots, sums, count);
}

/* The same for a tile's pixels and row-major weights, while one of `parts` of the next tile is
 * fetched. */
HELPER void tile_dots_in_part(const tile *pixels, const __global float *weights, const int count,
                              int bands, const __global int *band_indices, int part, int parts,
                              lanes (*dots)[TILE_VECTORS])
{
    lanes sums[TILE_DOTS][TILE_VECTORS] = {{lanes_of(0.0f)}};
    const int rate = (1 << 16) / parts;
#pragma nounroll
    for (int band = 0; band < bands; band++) {
        tile_fetch_next(pixels, band_indices, (part * bands + band) * rate >> 16);
        add_multiples(sums, count, pixels->values[band], weights + band, bands);
    }
    copy_sums(dots, sums, count);
}

HELPER void tile_dots(const tile *pixels, const __global float *weights, const int count, int bands,
                      const __global int *band_indices, lanes (*dots)[TILE_VECTORS])
{
    tile_dots_in_part(pixels, weights, count, bands, band_indices, 0, 1, dots);
}

/* Zeroes the pixels that aren't counted, and says for each lane how many are. */
HELPER lanes tile_keep_counted(tile *pixels, int bands)
{
    lanes_int count = 0;
#pragma nounroll
    for (int v = 0; v < TILE_VECTORS; v++) {
        const tile_vector *vector = &pixels->vectors[v];
        tile_keep(pixels, v, vector->counted | lanes_not(vector->valid), bands);
        count -= vector->counted;
    }
    return to_lanes(count);
}

/* The pixels of the region that this work-item takes, a tile at a time. */
#define FOR_EACH_TILE(first, block_pixels)                                                         \
    for (int first = group_index() * (block_pixels),                                               \
             block_end = min(first + (block_pixels), view.pixels);                                 \
         first < block_end; first += TILE_PIXELS)

/* For variants that find a tile's products without loading it. */

HELPER void locate_tile(tile_vector *vectors, int first, const bw_cube_view view)
{
#pragma nounroll
    for (int v = 0; v < TILE_VECTORS; v++) {
        locate(&vectors[v], first + v * LANES, view);
    }
}

/* Finite floats can overflow a product too. Such a pixel has data, so its product is made finite.
 * No-data usually shows in the first band, which ends the search. */
HELPER void bound_overflows(const tile_vector *vectors, lanes *dots, CUBE_PARAMETERS)
{
#pragma nounroll
    for (int v = 0; SAMPLE_KIND == BW_SAMPLE_FLOAT && v < TILE_VECTORS; v++) {
        lanes_mask overflowed = lanes_not(add_taint(lanes_of(0.0f), dots[v]) == 0.0f);
#pragma nounroll
        for (int band = 0; band < view.bands && lanes_any(overflowed); band++) {
            const lanes value = sample_value(
                load_scattered(stored + band_indices[band] * view.band_stride, vectors[v].offsets),
                lanes_of(terms[band]), lanes_of(terms[view.bands + band]), view);
            overflowed &= add_taint(lanes_of(0.0f), value) == 0.0f;
        }
        dots[v] = lanes_select(overflowed, lanes_finite(dots[v]), dots[v]);
    }
}

/* One value that isn't finite spoils every product, whatever its weight, so the first of `count`
 * tells which pixels are valid. The others' are zeroed. */
HELPER void validate_by_dots(tile_vector *vectors, lanes (*dots)[TILE_VECTORS], int count)
{
#pragma nounroll
    for (int v = 0; v < TILE_VECTORS; v++) {
        const lanes_mask valid =
            (add_taint(lanes_of(0.0f), dots[0][v]) == 0.0f) & (LANE_NUMBERS < vectors[v].count);
        vectors[v].valid = valid;
        for (int row = 0; !lanes_all(valid) && row < count; row++) {
            dots[row][v] = lanes_select(valid, dots[row][v], lanes_of(0.0f));
        }
    }
}
