/* Rasters as CSV. One band is a grid of numbers. Several are a list of pixels, under a header that
 * starts with "row,column". */
#include "host/rasters/walk.h"
#include "src/io/formats.h"
#include "src/io/recast.h"
#include "src/io/table.h"
#include "src/io/text.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum { PLACE_COLUMNS = 2 };

static bool recognises(const bw_file *source)
{
    return strcasecmp(bw_path_extension(source->path), ".csv") == 0;
}

static bool read_number(const char *cell, double *value)
{
    *value = NAN;
    return !*cell || strcmp(cell, "NA") == 0 ||
           (!strpbrk(cell, "xX") && bw_text_number(cell, value));
}

static bool read_integer(const char *cell, int64_t *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtoll(cell, &end, 10);
    return end != cell && !*end && !errno;
}

static bool read_unsigned(const char *cell, uint64_t *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtoull(cell, &end, 10);
    return end != cell && !*end && !errno && !strchr(cell, '-');
}

static bool lists_pixels(const bw_table *table)
{
    return table->columns > PLACE_COLUMNS && strcasecmp(table->cells, "row") == 0 &&
           strcasecmp(bw_table_next(table->cells), "column") == 0;
}

/* What follows the first row if that is a header, else the whole table. Text among a grid's numbers
 * is likelier a spoilt cell, and skipping its row would move all the others. */
static bw_table body_of(const bw_table *table)
{
    bw_table rest = {table->cells, table->rows - 1, table->columns};
    bool has_text = false, has_number = false;
    for (int64_t i = 0; i < table->columns; i++, rest.cells = bw_table_next(rest.cells)) {
        double value = 0;
        const bool is_text = !read_number(rest.cells, &value);
        has_text |= is_text;
        has_number |= !is_text && !isnan(value);
    }
    return has_text && (!has_number || lists_pixels(table)) ? rest : *table;
}

static bw_sample_type type_of(const bw_table *body)
{
    bool narrow = true, is_signed = true, is_unsigned = true;
    const char *cell = body->cells;
    for (int64_t i = 0; i < body->rows * body->columns && (is_signed || is_unsigned); i++) {
        int64_t value = 0;
        const bool whole = read_integer(cell, &value);
        is_signed &= whole;
        is_unsigned &= whole ? value >= 0 : read_unsigned(cell, &(uint64_t){0});
        narrow &= whole && value >= INT32_MIN && value <= INT32_MAX;
        cell = bw_table_next(cell);
    }
    return narrow ? BW_INT32 : is_signed ? BW_INT64 : is_unsigned ? BW_UINT64 : BW_FLOAT64;
}

static bool store(const char *cell, const bw_raster *grid, int64_t index)
{
    int64_t whole = 0;
    if (grid->type == BW_FLOAT64) {
        return read_number(cell, (double *)grid->data + index);
    }
    if (grid->type == BW_UINT64) {
        return read_unsigned(cell, (uint64_t *)grid->data + index);
    }
    if (grid->type == BW_INT64) {
        return read_integer(cell, (int64_t *)grid->data + index);
    }
    const bool valid = read_integer(cell, &whole);
    ((int32_t *)grid->data)[index] = (int32_t)whole;
    return valid;
}

static bw_status read_grid(const char *path, const bw_table *body, int64_t skipped_rows,
                           bw_raster *grid, bw_error *error)
{
    BW_TRY(bw_raster_check_size(path, body->rows, body->columns, 1, error));
    BW_TRY(bw_raster_create(type_of(body), body->rows, body->columns, 1, BW_BSQ, grid, error));
    const char *cell = body->cells;
    for (int64_t i = 0; i < body->rows * body->columns; i++, cell = bw_table_next(cell)) {
        if (!store(cell, grid, i)) {
            return BW_FAIL(
                error, BW_ERROR_DATA,
                "%s: row %" PRId64 ", column %" PRId64 " holds the text '%.40s', and a "
                "raster holds only numbers; remove that column, or keep the table as .csv",
                path, skipped_rows + i / body->columns + 1, i % body->columns + 1, cell);
        }
    }
    return BW_OK;
}

/* Turns the grid of a list of pixels into its cube, by looking past the first two columns. */
static bw_status fold_pixels(const char *path, bw_raster *grid, bw_error *error)
{
    const int64_t pixels = grid->rows, bands = grid->columns - PLACE_COLUMNS;
    const double last_column = bw_raster_sample(grid, pixels - 1, 1, 0);
    const int64_t columns =
        last_column >= 0 && last_column < (double)pixels ? (int64_t)last_column + 1 : 1;
    for (int64_t i = 0; i < pixels; i++) {
        const int64_t row = i / columns;
        if (pixels % columns || bw_raster_sample(grid, i, 0, 0) != (double)row ||
            bw_raster_sample(grid, i, 1, 0) != (double)(i % columns)) {
            return BW_FAIL(
                error, BW_ERROR_FORMAT,
                "%s: its pixels don't fill an image; list every one, row by row, counting "
                "from 0",
                path);
        }
    }
    BW_TRY(bw_raster_check_size(path, pixels / columns, columns, bands, error));
    bw_raster places = *grid;
    places.data = (char *)grid->data + PLACE_COLUMNS * bw_sample_size(grid->type);
    places.rows = pixels / columns;
    places.columns = columns;
    places.bands = bands;
    places.band_stride = 1;
    places.column_stride = grid->columns;
    places.row_stride = grid->columns * columns;
    const bw_status status =
        bw_raster_recast(&places, (bw_recast){.type = places.type}, grid, error);
    bw_raster_release(&places);
    return status;
}

static bw_status name_bands(const char *cell, bw_raster *cube, bw_error *error)
{
    const char **names = bw_arena_zeroed(&cube->owned, cube->bands, sizeof *names);
    bool copied = names != NULL;
    for (int64_t band = 0; copied && band < cube->bands; band++, cell = bw_table_next(cell)) {
        copied = (names[band] = bw_arena_format(&cube->owned, "%s", cell)) != NULL;
    }
    cube->metadata.band_names = names;
    return copied ? BW_OK : BW_FAIL_MEMORY(error);
}

static bw_status read_raster(const bw_file *source, const bw_read_options *options,
                             bw_arena **scratch, bw_raster *raster, bw_error *error)
{
    BW_TRY(bw_file_check_whole(source, "a CSV file", source->size, options->memory,
                               "save it as .npy", error));
    bw_table table;
    BW_TRY(bw_table_read(source, scratch, &table, error));
    const bw_table body = body_of(&table);
    BW_TRY(read_grid(source->path, &body, table.rows - body.rows, raster, error));
    if (!lists_pixels(&table)) {
        return BW_OK;
    }
    BW_TRY(fold_pixels(source->path, raster, error));
    return name_bands(bw_table_next(bw_table_next(table.cells)), raster, error);
}

static void put_sample(FILE *stream, const bw_raster *raster, int64_t offset, bool ends_row)
{
    bw_number_text number;
    double value = 0;
    bw_raster_read_run(raster, offset, 0, 1, &value);
    if (raster->type == BW_UINT64) {
        snprintf(number.text, sizeof number.text, "%" PRIu64,
                 bw_raster_sample_bits(raster, offset));
    } else if (raster->type == BW_INT64) {
        snprintf(number.text, sizeof number.text, "%" PRId64,
                 (int64_t)bw_raster_sample_bits(raster, offset));
    } else if (raster->type < BW_FLOAT16) {
        snprintf(number.text, sizeof number.text, "%" PRId64, (int64_t)value);
    } else {
        number = bw_text_from_number(isnan(value) ? NAN : value);
    }
    bw_table_put(stream, number.text, ends_row);
}

static void put_header(FILE *stream, const bw_raster *raster)
{
    const bw_metadata *metadata = &raster->metadata;
    fputs("row,column,", stream);
    for (int64_t band = 0; band < raster->bands; band++) {
        const char *name = metadata->band_names ? metadata->band_names[band] : NULL;
        char made[48];
        if (metadata->wavelengths) {
            snprintf(made, sizeof made, "%s nm",
                     bw_text_from_number(metadata->wavelengths[band]).text);
        } else {
            snprintf(made, sizeof made, "band %" PRId64, band + 1);
        }
        bw_table_put_text(stream, name && *name ? name : made, band + 1 == raster->bands);
    }
}

static void put_rows(FILE *stream, const bw_raster *rows, int64_t top)
{
    const bool lists_pixels = rows->bands > 1;
    for (int64_t row = 0; row < rows->rows && !ferror(stream); row++) {
        for (int64_t column = 0; column < rows->columns; column++) {
            const int64_t start = bw_raster_index(rows, row, column, 0);
            if (lists_pixels) {
                fprintf(stream, "%" PRId64 ",%" PRId64 ",", top + row, column);
            }
            for (int64_t band = 0; band < rows->bands; band++) {
                put_sample(stream, rows, start + band * rows->band_stride,
                           lists_pixels ? band + 1 == rows->bands : column + 1 == rows->columns);
            }
        }
    }
}

static bw_status write_raster(const bw_sink *sink, const bw_raster *raster, bw_error *error)
{
    bw_arena *scratch = NULL;
    bw_walk walk;
    BW_TRY(bw_walk_open(&walk, raster, bw_walk_strips(raster, false), &scratch, error));
    if (raster->bands > 1) {
        put_header(sink->stream, raster);
    }
    while (!ferror(sink->stream) && bw_walk_read(&walk)) {
        put_rows(sink->stream, &walk.block, walk.place.top);
    }
    bw_arena_release(&scratch);
    return BW_OK;
}

const bw_format bw_csv_format = {.name = "csv",
                                 .recognises = recognises,
                                 .read_raster = read_raster,
                                 .extensions = {".csv"},
                                 .holds = BW_HOLDS_ALL,
                                 .write_raster = write_raster};
