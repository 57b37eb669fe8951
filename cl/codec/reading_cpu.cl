/* Going through a region in stretches: up to LANES pixels of one line, of which those that are
 * measured in the first band are converted and packed. */
#include "codec/packing_cpu.cl"
#include "cube/tile.cl"

#define WORDS (SAMPLE_BITS == 64 ? 2 : 1)
#define FEW_SAMPLES 4

typedef struct {
    int line, sample, left; /* `left`: the pixels to go */
} cursor;

HELPER int stretch_count(cursor at, const bw_cube_view view)
{
    return min(min(at.left, view.samples - at.sample), LANES);
}

HELPER long offset_of(cursor at, const bw_cube_view view)
{
    return view.offset + at.line * view.line_stride + at.sample * view.sample_stride;
}

HELPER long place_of(cursor at, const bw_cube_view view)
{
    return view.place + at.line * view.line_places + at.sample * view.sample_places;
}

HELPER cursor moved_on(cursor at, const bw_cube_view view)
{
    const int count = stretch_count(at, view);
    const bool ends_line = at.sample + count == view.samples;
    return (cursor){at.line + ends_line, ends_line ? 0 : at.sample + count, at.left - count};
}

/* LANES neighbouring bands of a stretch, as words: a vector for each band. */
typedef struct {
    lanes words[WORDS][LANES];
    int first_band;
} square;

HELPER lanes load_words(const __global STORED *start, const int word)
{
    const stored_lanes raw = load_run(start);
    return bits_as_lanes(to_lanes_uint(word ? raw >> (SAMPLE_BITS / 2) : raw));
}

/* Pixels of a few samples each lie in as many vectors. */
HELPER void deal_words(lanes *bands, const __global STORED *start, int stride, const int word)
{
    lanes runs[FEW_SAMPLES];
#pragma unroll
    for (int i = 0; i < FEW_SAMPLES; i++) {
        runs[i] = load_words(start + min(i, stride - 1) * LANES, word);
    }
#pragma unroll
    for (int band = 0; band < FEW_SAMPLES; band++) {
        const lanes_int sample = LANE_NUMBERS * stride + band;
        lanes dealt = 0.0f;
#pragma unroll
        for (int i = 0; i < FEW_SAMPLES; i++) {
            dealt = lanes_select(sample >= i * LANES, lanes_choose(runs[i], sample), dealt);
        }
        bands[band] = dealt;
    }
}

HELPER void turn_words(lanes *bands, const __global STORED *start, long stride, const int word)
{
    lanes rows[LANES];
#pragma unroll
    for (int lane = 0; lane < LANES; lane++) {
        rows[lane] = load_words(start + lane * stride, word);
    }
    lanes_transpose(rows);
#pragma unroll
    for (int band = 0; band < LANES; band++) {
        bands[band] = rows[band];
    }
}

HELPER void fill_square(square *turned, const __global STORED *start, long stride, int first_band)
{
    turned->first_band = first_band;
#pragma unroll
    for (int word = 0; word < WORDS; word++) {
        if (stride <= FEW_SAMPLES) {
            deal_words(turned->words[word], start + first_band, stride, word);
        } else {
            turn_words(turned->words[word], start + first_band, stride, word);
        }
    }
}

HELPER stored_lanes band_of_square(const square *turned, int band)
{
    const int row = band - turned->first_band;
    stored_lanes raw = __builtin_convertvector(lanes_as_uint(turned->words[0][row]), stored_lanes);
#if SAMPLE_BITS == 64
    raw |= __builtin_convertvector(lanes_as_uint(turned->words[1][row]), stored_lanes) << 32;
#endif
    return raw;
}

/* `whole` is a constant, and says that whole vectors may be read. */
HELPER stored_lanes read_band(const bool whole, square *turned, const __global STORED *start,
                              int count, int band, const bw_cube_view view)
{
    if (!whole) {
        stored_lanes raw = 0;
#pragma nounroll
        for (int lane = 0; lane < count; lane++) {
            const stored_lanes one = start[band * view.band_stride + lane * view.sample_stride];
            raw = __builtin_convertvector(LANE_NUMBERS == lane, stored_lanes) & one | raw;
        }
        return raw;
    }
    if (!BANDS_ADJACENT) {
        return load_run(start + band * view.band_stride);
    }
    if (band >= turned->first_band + LANES) {
        fill_square(turned, start, view.sample_stride, band);
    }
    return band_of_square(turned, band);
}

/* Most invalid pixels are invalid throughout. The others are packed too, and masked later. Returns
 * the size of each pixel's largest value, which isn't finite for an invalid one. */
HELPER lanes convert_stretch(const bool whole, long offset, int count, packing *kept,
                             __global float *column, long pitch, CUBE_PARAMETERS)
{
    square turned;
    turned.first_band = -LANES;
    lanes_uint largest = 0;
    packing own;
#pragma nounroll
    for (int band = 0; band < view.bands; band++) {
        const stored_lanes raw =
            read_band(whole, &turned, stored + offset, count, band_indices[band], view);
        const lanes value =
            sample_value(raw, lanes_of(terms[band]), lanes_of(terms[view.bands + band]), view);
        const lanes_uint size = lanes_as_uint(lanes_abs(value));
        largest = size > largest ? size : largest;
        if (band == 0) {
            packing_for(&own, (lanes_abs(value) <= FLT_MAX) & (LANE_NUMBERS < count));
            if (view.bands > LANES && own.count == 0) {
                break;
            }
        }
        lanes_store(column + band * pitch, pack_lanes(&own, value));
    }
    *kept = own;
    return bits_as_lanes(largest);
}

/* Vectors may run past the stretch, but not past the region's last pixel at `last_offset`. */
HELPER lanes read_stretch(cursor at, long last_offset, packing *kept, __global float *column,
                          long pitch, CUBE_PARAMETERS)
{
    const long offset = offset_of(at, view);
    const long reach = (LANES - 1) * (view.sample_stride + BANDS_ADJACENT);
    const int count = stretch_count(at, view);
    const bool in_rows = BANDS_ADJACENT ? band_indices[view.bands - 1] < view.sample_stride
                                        : view.sample_stride == 1;
    return in_rows && offset + reach <= last_offset
               ? convert_stretch(true, offset, count, kept, column, pitch, CUBE_ARGUMENTS)
               : convert_stretch(false, offset, count, kept, column, pitch, CUBE_ARGUMENTS);
}
