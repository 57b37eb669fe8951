/* Writes PNG: a picture as it is, and a label map indexed. A label from 0 to 255 is its own index,
 * so any program reads it; other labels take free indices, which a table in the legend translates.
 */
#include "host/numbers.h"
#include "host/rasters/paging.h"
#include "host/rasters/raster.h"
#include "src/io/labels/legend.h"
#include "src/io/metadata_json.h"
#include "src/io/pictures/picture.h"
#include "src/io/pictures/png_shared.h"
#include "src/io/recast.h"

#include <inttypes.h>
#include <zlib.h>

enum { INDICES = PNG_MAX_PALETTE_LENGTH };

typedef struct encoder {
    const bw_sink *sink;
    const bw_raster *raster; /* a map, or a picture as bw_picture_samples() gives it */
    bool is_map;
    bw_error *error;
    int32_t labels[INDICES]; /* by index */
    bool used[INDICES];
    int32_t large[INDICES]; /* the labels that can't be their own index */
    int32_t large_count;
    double *values; /* one row */
    uint8_t *indices;
    char *text; /* NULL if there is no metadata */
} encoder;

static bool is_own_index(double label)
{
    return label >= 0 && label < INDICES;
}

static bw_status fail_too_many(const encoder *state)
{
    return BW_FAIL(state->error, BW_ERROR_DATA,
                   "%s: a PNG holds at most 256 labels; write .hdr or .npy", state->sink->path);
}

static bool is_label(double value)
{
    return value >= INT32_MIN && value <= INT32_MAX && value == (int32_t)value;
}

static bw_status note_label(encoder *state, double value)
{
    if (!is_label(value)) {
        return BW_FAIL(state->error, BW_ERROR_DATA,
                       "%s: %g is not a label, which is a whole number of 32 bits; write .hdr or "
                       ".npy",
                       state->sink->path, value);
    }
    const int32_t label = (int32_t)value;
    if (is_own_index(label)) {
        state->used[label] = true;
        return BW_OK;
    }
    for (int32_t i = 0; i < state->large_count; i++) {
        if (state->large[i] == label) {
            return BW_OK;
        }
    }
    if (state->large_count == INDICES) {
        return fail_too_many(state);
    }
    state->large[state->large_count++] = label;
    return BW_OK;
}

static void load_row(const encoder *state, int64_t row)
{
    const bw_raster *map = state->raster;
    bw_raster_read_run(map, row * map->row_stride, map->column_stride, map->columns, state->values);
}

static bw_status assign_indices(encoder *state)
{
    const bw_raster *map = state->raster;
    /* The legend goes first, so that the maps of one model share their indices. */
    for (int32_t i = 0; i < map->metadata.class_count; i++) {
        BW_TRY(note_label(state, map->metadata.classes[i].label));
    }
    if (map->metadata.has_no_data && is_label(map->metadata.no_data)) {
        BW_TRY(note_label(state, map->metadata.no_data));
    }
    for (int64_t row = 0; row < map->rows; row++) {
        load_row(state, row);
        for (int64_t column = 0; column < map->columns; column++) {
            BW_TRY(note_label(state, state->values[column]));
        }
    }
    int32_t placed = 0;
    for (int32_t index = INDICES - 1; index >= 0; index--) {
        const bool takes_large = !state->used[index] && placed < state->large_count;
        state->labels[index] = takes_large ? state->large[placed++] : index;
        state->used[index] |= takes_large;
    }
    return placed == state->large_count ? BW_OK : fail_too_many(state);
}

static uint8_t index_of(const encoder *state, double label)
{
    int32_t index = is_own_index(label) ? (int32_t)label : INDICES - 1;
    while (index > 0 && state->labels[index] != label) {
        index--;
    }
    return (uint8_t)index;
}

/* NULL when memory runs out. */
static char *metadata_text(const encoder *state)
{
    json_t *object = bw_metadata_to_json(&state->raster->metadata, state->raster->bands);
    int failed = 0;
    if (state->large_count) {
        json_t *table = json_array();
        for (int32_t i = 0; i < INDICES; i++) {
            failed |= json_array_append_new(table, json_integer(state->labels[i]));
        }
        failed |= json_object_set_new(object, "labels", table);
    }
    if (failed) {
        json_decref(object);
    }
    return failed ? NULL : bw_metadata_dump(object);
}

static void set_palette(const encoder *state, png_structp png, png_infop info)
{
    png_color palette[INDICES];
    int size = 0;
    for (int index = 0; index < INDICES; index++) {
        uint8_t colour[3];
        bw_legend_colour(&state->raster->metadata, state->labels[index], colour);
        palette[index] = (png_color){colour[0], colour[1], colour[2]};
        size = state->used[index] ? index + 1 : size;
    }
    png_set_PLTE(png, info, palette, size);
}

static void on_error(png_structp png, png_const_charp message)
{
    const encoder *state = png_get_error_ptr(png);
    bw_sink_fail(state->sink, message, state->error);
    png_longjmp(png, 1);
}

static void encode_map(const encoder *state, png_structp png, png_infop info)
{
    const bw_raster *map = state->raster;
    set_palette(state, png, info);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_NONE);
    png_write_info(png, info);
    for (int64_t row = 0; row < map->rows; row++) {
        load_row(state, row);
        for (int64_t column = 0; column < map->columns; column++) {
            state->indices[column] = index_of(state, state->values[column]);
        }
        png_write_row(png, state->indices);
    }
}

static void encode_picture(const bw_raster *picture, png_structp png, png_infop info)
{
    png_write_info(png, info);
    if (!BW_BIG_ENDIAN) {
        png_set_swap(png);
    }
    const int64_t row_bytes = picture->row_stride * (int64_t)bw_sample_size(picture->type);
    for (int64_t row = 0; row < picture->rows; row++) {
        png_write_row(png, (png_const_bytep)picture->data + row * row_bytes);
        bw_raster_note_row(picture);
    }
}

/* libpng's failures jump out of this function, so it holds nothing. */
static void encode(const encoder *state, png_structp png, png_infop info)
{
    static const int kinds[] = {PNG_COLOR_TYPE_PALETTE, PNG_COLOR_TYPE_GRAY,
                                PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                PNG_COLOR_TYPE_RGB_ALPHA};
    const bw_raster *raster = state->raster;
    png_init_io(png, state->sink->stream);
    png_set_user_limits(png, BW_MAX_SIDE, BW_MAX_SIDE);
    png_set_IHDR(png, info, (png_uint_32)raster->columns, (png_uint_32)raster->rows,
                 !state->is_map && raster->type == BW_UINT16 ? 16 : 8,
                 kinds[state->is_map ? 0 : raster->bands], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    char keyword[] = BW_PNG_KEYWORD;
    const png_text text = {
        .compression = PNG_TEXT_COMPRESSION_NONE, .key = keyword, .text = state->text};
    png_set_text(png, info, &text, state->text != NULL);
    /* Maps are runs and filtered photographs are noise, so deflate's fastest way loses little. */
    png_set_compression_strategy(png, Z_RLE);
    if (state->is_map) {
        encode_map(state, png, info);
    } else {
        encode_picture(raster, png, info);
    }
    png_write_end(png, NULL);
}

static bw_status encode_guarded(const encoder *state, png_structp png, png_infop info)
{
    if (setjmp(png_jmpbuf(png))) {
        return BW_ERROR_FILE;
    }
    encode(state, png, info);
    return BW_OK;
}

static bw_status write_prepared(encoder *state)
{
    const bool has_text = !bw_metadata_is_empty(&state->raster->metadata);
    state->text = has_text ? metadata_text(state) : NULL;
    bool starved = false;
    png_structp png =
        png_create_write_struct_2(PNG_LIBPNG_VER_STRING, state, on_error, bw_png_ignore_warning,
                                  &starved, bw_png_allocate, NULL);
    png_infop info = png_create_info_struct(png);
    const bw_status status = info && (state->text || !has_text) ? encode_guarded(state, png, info)
                                                                : BW_FAIL_MEMORY(state->error);
    png_destroy_write_struct(&png, &info);
    free(state->text);
    return starved ? BW_FAIL_MEMORY(state->error) : status;
}

/* `picture` also owns what a map needs. */
static bw_status prepare(encoder *state, bw_raster *picture)
{
    const bw_raster *raster = state->raster;
    if (state->is_map) {
        if (bw_raster_is_paged(raster) && bw_raster_lies_by_columns(raster)) {
            BW_TRY(
                bw_raster_recast(raster, (bw_recast){.type = raster->type}, picture, state->error));
            state->raster = picture;
        }
        state->values = bw_arena_bulk(&picture->owned, raster->columns, sizeof *state->values);
        state->indices = bw_arena_bulk(&picture->owned, raster->columns, sizeof *state->indices);
        return state->values && state->indices ? assign_indices(state)
                                               : BW_FAIL_MEMORY(state->error);
    }
    if (raster->bands > 4) {
        return BW_FAIL(state->error, BW_ERROR_DATA,
                       "%s: a PNG holds at most 4 bands, not %" PRId64 "; write .tif, .hdr or .npy",
                       state->sink->path, raster->bands);
    }
    state->raster = picture;
    return bw_picture_samples(state->sink->path, raster, true, picture, state->error);
}

bw_status bw_png_write(const bw_sink *sink, const bw_raster *raster, bw_error *error)
{
    encoder state = {
        .sink = sink, .raster = raster, .is_map = bw_legend_is_map(raster), .error = error};
    bw_raster picture = {0};
    bw_status status = prepare(&state, &picture);
    if (status == BW_OK) {
        status = write_prepared(&state);
    }
    bw_raster_release(&picture);
    return status;
}
