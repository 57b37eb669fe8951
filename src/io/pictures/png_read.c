/* Reads PNG as stored values: indices, grey levels or channels, with no gamma or scaling.
 * Only a cube's grey levels of under 8 bits are stretched, since there they stand for brightness.
 */
#include "host/numbers.h"
#include "host/rasters/paging.h"
#include "host/rasters/raster.h"
#include "src/io/formats.h"
#include "src/io/json.h"
#include "src/io/metadata_json.h"
#include "src/io/pictures/exif.h"
#include "src/io/pictures/picture.h"
#include "src/io/pictures/png_shared.h"

#include <string.h>

typedef struct decoder {
    const bw_file *source;
    bool as_cube;
    int64_t position, memory;
    png_structp png;
    png_infop info;
    bw_error *error;
} decoder;

static bool recognises(const bw_file *source)
{
    return png_sig_cmp((png_const_bytep)source->head, 0, 8) == 0;
}

static void on_error(png_structp png, png_const_charp message)
{
    const decoder *state = png_get_error_ptr(png);
    bw_error_set(state->error, BW_ERROR_FORMAT, "%s: damaged PNG: %s; copy the file again",
                 state->source->path, message);
    png_longjmp(png, 1);
}

void bw_png_ignore_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

png_voidp bw_png_allocate(png_structp png, png_alloc_size_t size)
{
    void *block = malloc(size);
    *(bool *)png_get_mem_ptr(png) |= !block;
    return block;
}

static void on_read(png_structp png, png_bytep bytes, size_t count)
{
    decoder *state = png_get_io_ptr(png);
    if (bw_file_read(state->source, state->position, (int64_t)count, bytes, state->error)) {
        png_longjmp(png, 1);
    }
    state->position += (int64_t)count;
}

static bw_status allocate(const decoder *state, bw_raster *raster)
{
    const bw_file *source = state->source;
    const int64_t rows = png_get_image_height(state->png, state->info);
    const int64_t columns = png_get_image_width(state->png, state->info);
    const int64_t bands = png_get_channels(state->png, state->info);
    const int depth = png_get_bit_depth(state->png, state->info);
    BW_TRY(bw_raster_check_size(source->path, rows, columns, bands, state->error));
    BW_TRY(bw_file_require(source, 0, rows * columns * bands * depth / 8 / BW_MAX_INFLATION,
                           state->error));
    BW_TRY(bw_raster_create_within(state->memory, depth == 16 ? BW_UINT16 : BW_UINT8, rows, columns,
                                   bands, BW_BIP, raster, state->error));
    raster->byte_swapped = depth == 16 && !BW_BIG_ENDIAN;
    return BW_OK;
}

/* libpng's failures jump out of this function, so it holds nothing. */
static bw_status decode(decoder *state, bw_raster *raster)
{
    png_structp png = state->png;
    png_set_read_fn(png, state, on_read);
    png_set_user_limits(png, BW_MAX_SIDE, BW_MAX_SIDE);
    /* By default a damaged text chunk is skipped, and with it the table of labels. */
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_read_info(png, state->info);
    BW_TRY(allocate(state, raster));
    png_set_packing(png);
    if (state->as_cube && png_get_color_type(png, state->info) == PNG_COLOR_TYPE_GRAY) {
        png_set_expand_gray_1_2_4_to_8(png);
    }
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, state->info);
    const int64_t row_bytes = raster->row_stride * (int64_t)bw_sample_size(raster->type);
    for (int pass = 0; pass < passes; pass++) {
        for (int64_t row = 0; row < raster->rows; row++) {
            png_read_row(png, (png_bytep)raster->data + row * row_bytes, NULL);
            bw_raster_note_row(raster);
        }
    }
    png_read_end(png, state->info);
    return BW_OK;
}

static bw_status decode_guarded(decoder *state, bw_raster *raster)
{
    if (setjmp(png_jmpbuf(state->png))) {
        return BW_ERROR_FORMAT;
    }
    return decode(state, raster);
}

static bw_status turn_upright(const decoder *state, bw_raster *raster)
{
    png_uint_32 size = 0;
    png_bytep exif = NULL;
    png_get_eXIf_1(state->png, state->info, &size, &exif);
    const int orientation = bw_exif_orientation(exif, size);
    if (orientation == 1) {
        return BW_OK;
    }
    bw_raster upright;
    BW_TRY(bw_exif_create_raster(state->memory, orientation, raster->type, raster->rows,
                                 raster->columns, raster->bands, &upright, state->error));
    const int64_t row_bytes = raster->row_stride * (int64_t)bw_sample_size(raster->type);
    for (int64_t y = 0; y < raster->rows; y++) {
        bw_exif_place_line(orientation, y, (uint8_t *)raster->data + y * row_bytes, &upright);
        bw_raster_note_row(raster);
    }
    upright.byte_swapped = raster->byte_swapped;
    bw_raster_release(raster);
    *raster = upright;
    return BW_OK;
}

/* The legend of another program's indexed picture: the colours of the indices in use. */
static bw_status legend_from_palette(const decoder *state, bw_raster *raster)
{
    bool used[PNG_MAX_PALETTE_LENGTH] = {false};
    const uint8_t *indices = raster->data;
    for (int64_t i = 0; i < raster->rows * raster->columns; i++) {
        used[indices[i]] = true;
        bw_raster_note_pixel(raster, i);
    }
    png_colorp palette = NULL;
    int size = 0;
    png_get_PLTE(state->png, state->info, &palette, &size);
    bw_class *classes = bw_arena_zeroed(&raster->owned, size, sizeof *classes);
    if (!classes) {
        return BW_FAIL_MEMORY(state->error);
    }
    png_bytep opacities = NULL;
    int translucent = 0;
    png_get_tRNS(state->png, state->info, &opacities, &translucent, NULL);
    raster->metadata.has_no_data = translucent > 0 && opacities[0] == 0;
    for (int i = 0; i < size; i++) {
        const bw_class entry = {.label = i,
                                .has_colour = true,
                                .colour = {palette[i].red, palette[i].green, palette[i].blue}};
        if (used[i] &&
            !bw_palette_entry_is_blank(&entry, i < translucent ? opacities[i] : UINT8_MAX)) {
            raster->metadata.classes = classes;
            raster->metadata.palette_only = true;
            classes[raster->metadata.class_count++] = entry;
        }
    }
    return BW_OK;
}

/* Replaces each index by its entry in `table`. */
static bw_status translate(const decoder *state, json_t *table, bw_raster *raster)
{
    int32_t labels[PNG_MAX_PALETTE_LENGTH];
    for (int32_t i = 0; i < BW_COUNT(labels); i++) {
        const json_t *entry = json_array_get(table, (size_t)i);
        labels[i] = (int32_t)json_integer_value(entry);
        if (!json_is_integer(entry) || labels[i] != json_integer_value(entry)) {
            return bw_metadata_fail_damaged(state->source->path, state->error);
        }
    }
    return bw_picture_translate(raster, labels, state->error);
}

static bw_status read_metadata(const decoder *state, bw_raster *raster)
{
    const bool indexed = png_get_color_type(state->png, state->info) == PNG_COLOR_TYPE_PALETTE;
    png_textp texts = NULL;
    const int count = png_get_text(state->png, state->info, &texts, NULL);
    for (int i = 0; i < count; i++) {
        if (strcmp(texts[i].key, BW_PNG_KEYWORD) != 0) {
            continue;
        }
        json_t *object = NULL;
        BW_TRY(bw_json_parse(texts[i].text, 0, &object, NULL, state->error));
        json_t *table = json_object_get(object, "labels");
        /* An editor keeps the text of a map that it turns into red, green and blue. */
        const bool stale = !indexed && json_object_get(object, "classes");
        bw_status status =
            stale ? BW_OK
                  : bw_metadata_from_json(state->source->path, object, raster, state->error);
        if (status == BW_OK && table && indexed) {
            status = translate(state, table, raster);
        }
        json_decref(object);
        return status;
    }
    return indexed ? legend_from_palette(state, raster) : BW_OK;
}

static bw_status read_raster(const bw_file *source, const bw_read_options *options,
                             bw_arena **scratch, bw_raster *raster, bw_error *error)
{
    (void)scratch;
    decoder state = {.source = source,
                     .as_cube = options->role == BW_READ_CUBE,
                     .memory = options->memory,
                     .error = error};
    bool starved = false;
    state.png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &state, on_error,
                                         bw_png_ignore_warning, &starved, bw_png_allocate, NULL);
    state.info = png_create_info_struct(state.png);
    bw_status status = state.info ? decode_guarded(&state, raster) : BW_FAIL_MEMORY(error);
    status = starved ? BW_FAIL_MEMORY(error) : status;
    if (status == BW_OK) {
        status = turn_upright(&state, raster);
    }
    if (status == BW_OK) {
        status = read_metadata(&state, raster);
        raster->metadata.has_alpha =
            png_get_color_type(state.png, state.info) & PNG_COLOR_MASK_ALPHA;
    }
    png_destroy_read_struct(&state.png, &state.info, NULL);
    return status;
}

const bw_format bw_png_format = {.name = "png",
                                 .recognises = recognises,
                                 .read_raster = read_raster,
                                 .extensions = {".png"},
                                 .holds = BW_HOLDS(BW_OUTPUT_MAP) | BW_HOLDS(BW_OUTPUT_PICTURE),
                                 .lacks_types = ~(BW_HOLDS(BW_UINT8) | BW_HOLDS(BW_UINT16)),
                                 .most_labels = PNG_MAX_PALETTE_LENGTH,
                                 .keeps_metadata = true,
                                 .side_car = BW_SIDE_CAR_PLACE,
                                 .write_raster = bw_png_write};
