#include "src/io/recast.h"

#include "host/rasters/walk.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

enum { RUN = 512 };

typedef struct recaster {
    bw_recast wanted;
    bw_walk source, result;
    double old_no_data, new_no_data; /* NaN if no sample can equal it */
    double lowest, beyond;           /* the range of an integer type */
    double stays_above, stays_below; /* a stored value between these needs no translating */
} recaster;

static bool is_float(bw_sample_type type)
{
    return type >= BW_FLOAT16;
}

static bool is_wide_integer(bw_sample_type type)
{
    return type == BW_INT64 || type == BW_UINT64;
}

uint64_t bw_raster_sample_bits(const bw_raster *raster, int64_t offset)
{
    const uint64_t bits = ((const uint64_t *)raster->data)[offset];
    return raster->byte_swapped ? __builtin_bswap64(bits) : bits;
}

#define SWAP_ROW(type, swap)                                                                       \
    for (int64_t i = 0; i < block->columns; i++) {                                                 \
        const int64_t place = first + i * block->column_stride;                                    \
        ((type *)block->data)[place] = swap(((type *)block->data)[place]);                         \
    }                                                                                              \
    break

static void swap_row(const bw_raster *block, int64_t row, int64_t band)
{
    const int64_t first = bw_raster_index(block, row, 0, band);
    switch (bw_sample_size(block->type)) {
    case 2: SWAP_ROW(uint16_t, __builtin_bswap16);
    case 4: SWAP_ROW(uint32_t, __builtin_bswap32);
    case 8: SWAP_ROW(uint64_t, __builtin_bswap64);
    default: break;
    }
}

#define STORE_EACH(type, stride)                                                                   \
    for (int64_t i = 0; i < count; i++) {                                                          \
        ((type *)result->data)[first + i * (stride)] = (type)values[i];                            \
    }                                                                                              \
    break
#define STORE(type)                                                                                \
    if (stride == 1) { /* so plain that it runs on vectors */                                      \
        STORE_EACH(type, 1);                                                                       \
    }                                                                                              \
    STORE_EACH(type, stride)

static void store_run(const bw_raster *result, int64_t first, int64_t stride, int64_t count,
                      const double *restrict values)
{
    switch (result->type) {
    case BW_UINT8: STORE(uint8_t);
    case BW_INT8: STORE(int8_t);
    case BW_UINT16: STORE(uint16_t);
    case BW_INT16: STORE(int16_t);
    case BW_UINT32: STORE(uint32_t);
    case BW_INT32: STORE(int32_t);
    case BW_UINT64: STORE(uint64_t);
    case BW_INT64: STORE(int64_t);
    case BW_FLOAT32: STORE(float);
    default: STORE(double);
    }
}

/* Replaces a stored value by the new one. Returns what is wrong with it, or NULL. */
static const char *translate(const recaster *state, int64_t band, double *value)
{
    const bw_recast *wanted = &state->wanted;
    const bw_metadata *metadata = &state->source.block.metadata;
    if (*value == state->old_no_data || isnan(*value)) {
        *value = isnan(*value) && is_float(wanted->type) ? NAN : state->new_no_data;
        return isnan(*value) && !is_float(wanted->type) ? "choose a float type, which holds no-data"
                                                        : NULL;
    }
    double exact = *value;
    if (wanted->apply_scale) {
        exact = exact * (metadata->gains ? metadata->gains[band] : 1) +
                (metadata->offsets ? metadata->offsets[band] : 0);
    }
    bool in_range = true;
    if (wanted->type == BW_FLOAT32) {
        in_range = isinf(exact) || fabs(exact) <= FLT_MAX;
        *value = in_range ? (float)exact : exact;
    } else if (wanted->type == BW_FLOAT64) {
        *value = exact;
    } else {
        *value = nearbyint(exact);
        in_range = *value >= state->lowest && *value < state->beyond;
    }
    if (!in_range) {
        return "choose a wider type";
    }
    if (*value == state->new_no_data) {
        return "it would become the no-data value; choose a wider type";
    }
    return *value == exact || wanted->round || wanted->apply_scale
               ? NULL
               : "choose a wider type, or allow rounding with --round";
}

static bool all_stay(const recaster *state, const double *values, int64_t count)
{
    int64_t i = 0;
    while (i < count && values[i] > state->stays_above && values[i] < state->stays_below) {
        i++;
    }
    return i == count;
}

/* Whether the double that a 64-bit integer was read as is that integer. */
static bool is_exact(const bw_raster *source, int64_t offset, double value)
{
    const uint64_t bits = bw_raster_sample_bits(source, offset);
    return source->type == BW_INT64 ? value < 0x1p63 && (int64_t)value == (int64_t)bits
                                    : value < 0x1p64 && (uint64_t)value == bits;
}

/* Samples that are evenly spaced in both blocks: a band of a row, or all of two that lie alike. */
typedef struct line {
    int64_t row, band, count;
    int64_t from_stride, to_stride;
    bw_raster places; /* its size, and the strides by which its samples are numbered */
} line;

static int64_t index_along(int64_t number, int64_t stride, int64_t count)
{
    return count > 1 ? number / stride % count : 0;
}

static bw_status refuse(const recaster *state, const line *own, int64_t number, double stored,
                        const char *remedy, bw_error *error)
{
    const bw_raster *places = &own->places;
    const bw_rectangle corner = state->source.place;
    return BW_FAIL(
        error, BW_ERROR_DATA,
        "%s: %s cannot hold the %.17g at row %" PRId64 ", column %" PRId64 ", band %" PRId64 "; %s",
        bw_raster_name(&state->source.block, "the raster"), bw_sample_type_name(state->wanted.type),
        stored, corner.top + own->row + index_along(number, places->row_stride, places->rows),
        corner.left + index_along(number, places->column_stride, places->columns),
        own->band + index_along(number, places->band_stride, places->bands), remedy);
}

static bw_status translate_line(const recaster *state, const line *own, bw_error *error)
{
    const bw_raster *source = &state->source.block, *result = &state->result.block;
    const int64_t from = bw_raster_index(source, own->row, 0, own->band);
    const int64_t to = bw_raster_index(result, own->row, 0, own->band);
    const bool checks_digits =
        is_wide_integer(source->type) && !state->wanted.round && !state->wanted.apply_scale;
    double run[RUN];
    int64_t band = 0, in_band = 0;
    for (int64_t first = 0; first < own->count; first += RUN) {
        const int64_t count = bw_min(RUN, own->count - first);
        bw_raster_read_run(source, from + first * own->from_stride, own->from_stride, count, run);
        for (int64_t i = all_stay(state, run, count) ? count : 0; i < count; i++) {
            const double stored = run[i];
            const char *remedy =
                checks_digits && !is_exact(source, from + (first + i) * own->from_stride, stored)
                    ? "keep its type, or allow rounding with --round"
                    : translate(state, own->band + band, &run[i]);
            if (remedy) {
                return refuse(state, own, first + i, stored, remedy, error);
            }
            if (++in_band == own->places.band_stride) {
                in_band = 0;
                band = band + 1 < own->places.bands ? band + 1 : 0;
            }
        }
        store_run(result, to + first * own->to_stride, own->to_stride, count, run);
    }
    return BW_OK;
}

static bw_status translate_block(const recaster *state, bw_error *error)
{
    const bw_raster *source = &state->source.block, *result = &state->result.block;
    bw_raster retyped = *source;
    retyped.type = result->type;
    retyped.byte_swapped = result->byte_swapped;
    if (bw_raster_same_layout(&retyped, result) &&
        bw_raster_span(result) == bw_raster_bytes(result)) {
        const line all = {0, 0, source->rows * source->columns * source->bands, 1, 1, *result};
        return translate_line(state, &all, error);
    }
    line own = {0,
                0,
                source->columns,
                source->column_stride,
                result->column_stride,
                bw_raster_view(NULL, source->type, 1, source->columns, 1, BW_BSQ)};
    for (own.row = 0; own.row < source->rows; own.row++) {
        for (own.band = 0; own.band < source->bands; own.band++) {
            BW_TRY(translate_line(state, &own, error));
        }
    }
    return BW_OK;
}

/* A value of a smaller magnitude needs no rounding. */
static double exact_below(bw_sample_type old, bw_recast wanted)
{
    if (wanted.apply_scale || is_float(old)) {
        return !wanted.apply_scale && wanted.type > old ? INFINITY : 0;
    }
    return wanted.type == BW_FLOAT32 ? 0x1p24 : 0x1p53;
}

static recaster plan(const bw_raster *source, bw_recast wanted, bw_raster *result)
{
    const bw_sample_type type = wanted.type;
    const bool is_signed =
        type == BW_INT8 || type == BW_INT16 || type == BW_INT32 || type == BW_INT64;
    const double beyond = ldexp(1, 8 * (int)bw_sample_size(type) - is_signed);
    const double lowest = is_signed ? -beyond : 0, exact = exact_below(source->type, wanted);
    bw_metadata *metadata = &result->metadata;
    metadata->no_data = bw_raster_no_data(source);
    if (wanted.apply_scale) {
        metadata->gains = metadata->offsets = NULL;
        metadata->no_data = is_float(type) ? NAN : metadata->no_data;
    }
    metadata->no_data = bw_raster_no_data(result);
    metadata->has_no_data &= is_float(type) || !isnan(metadata->no_data);
    return (recaster){.wanted = wanted,
                      .old_no_data = bw_raster_no_data(source),
                      .new_no_data = metadata->no_data,
                      .stays_above = is_float(type) ? -exact : fmax(-exact, lowest - 1),
                      .stays_below = is_float(type) ? exact : fmin(exact, beyond),
                      .lowest = lowest,
                      .beyond = beyond};
}

static void copy_block(const bw_raster *source, const bw_raster *result)
{
    bw_raster_copy(source, result);
    for (int64_t row = 0; row < source->rows && source->byte_swapped; row++) {
        for (int64_t band = 0; band < source->bands; band++) {
            swap_row(result, row, band);
        }
    }
}

static bw_status recast_blocks(const bw_raster *source, bw_recast wanted, bw_raster *result,
                               bw_arena **scratch, bw_error *error)
{
    const bool copies = wanted.type == source->type && !wanted.apply_scale;
    recaster state = copies ? (recaster){0} : plan(source, wanted, result);
    const bw_block_size size =
        bw_smaller_blocks(bw_walk_blocks(source, bw_raster_lies_by_columns(result)),
                          bw_walk_blocks(result, bw_raster_lies_by_columns(source)));
    BW_TRY(bw_walk_open(&state.source, source, size, scratch, error));
    BW_TRY(bw_walk_open(&state.result, result, size, scratch, error));
    while (bw_walk_advance(&state.result) && bw_walk_read(&state.source)) {
        if (copies) {
            copy_block(&state.source.block, &state.result.block);
        } else {
            BW_TRY(translate_block(&state, error));
        }
        bw_walk_write(&state.result);
    }
    bw_raster_rest(source);
    return BW_OK;
}

bw_status bw_raster_recast(const bw_raster *source, bw_recast wanted, bw_raster *result,
                           bw_error *error)
{
    BW_TRY(bw_raster_create_within(source->memory, wanted.type, source->rows, source->columns,
                                   source->bands, wanted.interleave, result, error));
    result->name = source->name;
    result->metadata = source->metadata;
    bw_arena *scratch = NULL;
    const bw_status status = recast_blocks(source, wanted, result, &scratch, error);
    bw_arena_release(&scratch);
    if (status != BW_OK) {
        bw_raster_release(result);
    }
    return status;
}
