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

static void store(const bw_raster *result, int64_t offset, double value)
{
    void *data = result->data;
    switch (result->type) {
    case BW_UINT8: ((uint8_t *)data)[offset] = (uint8_t)value; break;
    case BW_INT8: ((int8_t *)data)[offset] = (int8_t)value; break;
    case BW_UINT16: ((uint16_t *)data)[offset] = (uint16_t)value; break;
    case BW_INT16: ((int16_t *)data)[offset] = (int16_t)value; break;
    case BW_UINT32: ((uint32_t *)data)[offset] = (uint32_t)value; break;
    case BW_INT32: ((int32_t *)data)[offset] = (int32_t)value; break;
    case BW_UINT64: ((uint64_t *)data)[offset] = (uint64_t)value; break;
    case BW_INT64: ((int64_t *)data)[offset] = (int64_t)value; break;
    case BW_FLOAT32: ((float *)data)[offset] = (float)value; break;
    default: ((double *)data)[offset] = value; break;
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

/* Whether the double that a 64-bit integer was read as is that integer. */
static bool is_exact(const bw_raster *source, int64_t offset, double value)
{
    const uint64_t bits = bw_raster_sample_bits(source, offset);
    return source->type == BW_INT64 ? value < 0x1p63 && (int64_t)value == (int64_t)bits
                                    : value < 0x1p64 && (uint64_t)value == bits;
}

static bw_status translate_row(const recaster *state, int64_t row, int64_t band, bw_error *error)
{
    const bw_raster *source = &state->source.block, *result = &state->result.block;
    const bw_rectangle place = state->source.place;
    const bool checks_digits =
        is_wide_integer(source->type) && !state->wanted.round && !state->wanted.apply_scale;
    double run[RUN];
    for (int64_t column = 0; column < source->columns; column++) {
        const int64_t from = bw_raster_index(source, row, column, band);
        if (column % RUN == 0) {
            bw_raster_read_run(source, from, source->column_stride,
                               bw_min(RUN, source->columns - column), run);
        }
        const double stored = run[column % RUN];
        double value = stored;
        const char *remedy = checks_digits && !is_exact(source, from, stored)
                                 ? "keep its type, or allow rounding with --round"
                                 : translate(state, band, &value);
        if (remedy) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: %s cannot hold the %.17g at row %" PRId64 ", column %" PRId64
                           ", band %" PRId64 "; %s",
                           bw_raster_name(source, "the raster"),
                           bw_sample_type_name(state->wanted.type), stored, place.top + row,
                           place.left + column, band, remedy);
        }
        store(result, bw_raster_index(result, row, column, band), value);
    }
    return BW_OK;
}

static recaster plan(const bw_raster *source, bw_recast wanted, bw_raster *result)
{
    const bw_sample_type type = wanted.type;
    const bool is_signed =
        type == BW_INT8 || type == BW_INT16 || type == BW_INT32 || type == BW_INT64;
    const double beyond = ldexp(1, 8 * (int)bw_sample_size(type) - is_signed);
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
                      .lowest = is_signed ? -beyond : 0,
                      .beyond = beyond};
}

static bw_status recast_block(const recaster *state, bool copies, bw_error *error)
{
    const bw_raster *source = &state->source.block;
    if (copies) {
        bw_raster_copy(source, &state->result.block);
    }
    for (int64_t row = 0; row < source->rows && (!copies || source->byte_swapped); row++) {
        for (int64_t band = 0; band < source->bands; band++) {
            if (copies) {
                swap_row(&state->result.block, row, band);
            } else {
                BW_TRY(translate_row(state, row, band, error));
            }
        }
    }
    return BW_OK;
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
        BW_TRY(recast_block(&state, copies, error));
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
