/* Writes ENVI in the raster's own type and byte order, band-sequential unless asked otherwise. */
#include "host/numbers.h"
#include "host/rasters/raster.h"
#include "src/io/dense.h"
#include "src/io/envi/envi.h"
#include "src/io/envi/map_info.h"
#include "src/io/labels/legend.h"
#include "src/io/recast.h"
#include "src/io/text.h"

#include <inttypes.h>
#include <string.h>

/* ENVI's class table has a row for every value from 0 to the highest label. */
enum { MAX_TABLE_ROWS = 4096, ITEMS_PER_LINE = 6 };

int bw_envi_character(char character, bool item)
{
    switch (character) {
    case '{': return '(';
    case '}': return ')';
    case ',': return item ? ';' : ',';
    default: return (unsigned char)character < ' ' ? ' ' : (unsigned char)character;
    }
}

static void put_text(FILE *stream, const char *text, bool item)
{
    for (; *text; text++) {
        fputc(bw_envi_character(*text, item), stream);
    }
}

static void put_value(FILE *stream, const char *key, const char *text)
{
    if (text) {
        fprintf(stream, "%s = {", key);
        put_text(stream, text, false);
        fputs("}\n", stream);
    }
}

/* Writes one item of a list, and the key or brace that goes with the first or last. Lines are kept
 * short for GDAL, but none starts with a semicolon, which would make it a comment. */
static void put_item(FILE *stream, const char *key, int64_t index, int64_t count, const char *text)
{
    if (index == 0) {
        fprintf(stream, "%s = {", key);
    }
    const bool may_start_line = (unsigned char)*text > ' ' && *text != ';' && *text != ',';
    if (index > 0) {
        fputs(index % ITEMS_PER_LINE == 0 && may_start_line ? "\n " : " ", stream);
    }
    put_text(stream, text, true);
    fputs(index + 1 < count ? "," : "}\n", stream);
}

static void put_numbers(FILE *stream, const char *key, const double *values, int64_t count)
{
    for (int64_t i = 0; values && i < count; i++) {
        put_item(stream, key, i, count, bw_text_from_number(values[i]).text);
    }
}

static void put_bands(FILE *stream, const bw_metadata *metadata, int64_t bands)
{
    for (int64_t i = 0; metadata->band_names && i < bands; i++) {
        const char *name = metadata->band_names[i];
        put_item(stream, "band names", i, bands,
                 name && *name ? name : bw_text_from_number((double)i + 1).text);
    }
    if (metadata->wavelengths) {
        fputs("wavelength units = Nanometers\n", stream);
    }
    put_numbers(stream, "wavelength", metadata->wavelengths, bands);
    put_numbers(stream, "data gain values", metadata->gains, bands);
    put_numbers(stream, "data offset values", metadata->offsets, bands);
    for (int64_t i = 0; metadata->bad_bands && i < bands; i++) {
        put_item(stream, "bbl", i, bands, metadata->bad_bands[i] ? "0" : "1");
    }
}

/* Names and colours of the labels from 0 up, or if `listed` is given, of its classes. */
static void put_table(FILE *stream, const char *names_key, const char *lookup_key,
                      const bw_metadata *metadata, const bw_class *listed, int32_t rows)
{
    for (int32_t row = 0; row < rows; row++) {
        const int32_t label = listed ? listed[row].label : row;
        const bw_class *entry = bw_legend_find(metadata, label);
        const bw_number_text number = bw_text_from_number(label);
        const char *name = bw_legend_is_blank(metadata, label) ? "Unclassified" : "Unused";
        if (entry) {
            name = entry->name && *entry->name ? entry->name : number.text;
        }
        put_item(stream, names_key, row, rows, name);
    }
    for (int32_t row = 0; row < rows; row++) {
        uint8_t colour[3];
        bw_legend_colour(metadata, listed ? listed[row].label : row, colour);
        for (int i = 0; i < 3; i++) {
            put_item(stream, lookup_key, INT64_C(3) * row + i, INT64_C(3) * rows,
                     bw_text_from_number(colour[i]).text);
        }
    }
}

static void put_legend(FILE *stream, const bw_metadata *metadata)
{
    int32_t rows = 1;
    bool all_fit = true;
    for (int32_t i = 0; i < metadata->class_count; i++) {
        const int32_t label = metadata->classes[i].label;
        const bool fits = label >= 0 && label < MAX_TABLE_ROWS;
        rows = fits ? (int32_t)bw_max(rows, label + 1) : rows;
        all_fit = all_fit && fits;
        put_item(stream, BW_ENVI_LABELS_KEY, i, metadata->class_count,
                 bw_text_from_number(label).text);
    }
    if (!all_fit) {
        put_table(stream, BW_ENVI_NAMES_KEY, BW_ENVI_LOOKUP_KEY, metadata, metadata->classes,
                  metadata->class_count);
    }
    fprintf(stream, "classes = %d\n", rows);
    put_table(stream, "class names", "class lookup", metadata, NULL, rows);
}

static void put_header(FILE *stream, const bw_raster *raster, bw_interleave order,
                       const char *map_info)
{
    static const char *const orders[] = {[BW_BIP] = "bip", [BW_BIL] = "bil", [BW_BSQ] = "bsq"};
    const bw_metadata *metadata = &raster->metadata;
    const bool is_map = bw_legend_is_map(raster);
    fprintf(stream,
            "ENVI\nsamples = %" PRId64 "\nlines = %" PRId64 "\nbands = %" PRId64 "\n"
            "header offset = 0\nfile type = ENVI %s\ndata type = %d\ninterleave = %s\n"
            "byte order = %d\n" BW_ENVI_EXTENSION_KEY " = %s\n",
            raster->columns, raster->rows, raster->bands, is_map ? "Classification" : "Standard",
            bw_envi_type_code(raster->type), orders[order], raster->byte_swapped != BW_BIG_ENDIAN,
            bw_envi_format.companion_extension);
    if (metadata->has_no_data) {
        fprintf(stream, "data ignore value = %s\n", bw_text_from_number(metadata->no_data).text);
    }
    put_value(stream, "map info", map_info);
    if (!map_info && metadata->georeference.has_transform) {
        put_numbers(stream, BW_ENVI_TRANSFORM_KEY, metadata->georeference.transform,
                    BW_COUNT(metadata->georeference.transform));
    }
    put_value(stream, "projection info", metadata->georeference.projection_info);
    put_value(stream, "coordinate system string", metadata->georeference.coordinate_system);
    put_value(stream, BW_ENVI_PREPROCESSING_KEY, metadata->preprocessing);
    put_bands(stream, metadata, raster->bands);
    if (is_map) {
        put_legend(stream, metadata);
    }
}

bw_status bw_envi_write(const bw_sink *sink, const bw_raster *raster, bw_error *error)
{
    const bw_interleave order = sink->interleave ? *sink->interleave : BW_BSQ;
    bw_raster wide = {0};
    if (!bw_envi_type_code(raster->type)) {
        /* ENVI lacks int8 and float16, which int16 and float32 hold exactly. */
        const bw_recast wanted = {raster->type == BW_INT8 ? BW_INT16 : BW_FLOAT32,
                                  .interleave = order};
        BW_TRY(bw_raster_recast(raster, wanted, &wide, error));
        raster = &wide;
    }
    const char *map_info = NULL;
    bw_status status =
        bw_map_info_of(&raster->metadata.georeference, &wide.owned, &map_info, error);
    if (status == BW_OK) {
        put_header(sink->stream, raster, order, map_info);
        status = bw_dense_write(sink, sink->companion, raster, order, error);
    }
    if (bw_raster_bytes(raster) == 1) {
        fputc(0, sink->companion); /* GDAL opens no file of one byte */
    }
    bw_raster_release(&wide);
    return status;
}
