/* A palette as people save it from a spreadsheet: a row for each class, under any headings. */
#include "host/numbers.h"
#include "src/io/labels/colour_mask.h"
#include "src/io/labels/legend.h"
#include "src/io/labels/palette.h"
#include "src/io/table.h"
#include "src/io/text.h"

#include <inttypes.h>
#include <strings.h>

enum { MOST_ROWS = 65536 };

/* In the order that they claim columns. */
typedef enum role { RED, GREEN, BLUE, COLOUR, NAME, LABEL, ROLE_COUNT } role;

/* The likeliest first: beside an "id", a "label" or a "class" is the name. */
static const char *const headings[ROLE_COUNT][10] = {
    [RED] = {"red", "r"},
    [GREEN] = {"green", "g"},
    [BLUE] = {"blue", "b"},
    [COLOUR] = {"colour", "color", "hex", "rgb"},
    [NAME] = {"name", "class name", "class_name"},
    [LABEL] = {"id", "class id", "class_id", "value", "code", "number", "label", "class"},
};

typedef struct palette_reader {
    bw_raster *palette;
    bw_class *classes;
    bw_table table;
    int64_t row;
    const char **cells;          /* of that row */
    int64_t columns[ROLE_COUNT]; /* -1: there is none */
} palette_reader;

#define FAIL_ROW(reader, error, format, ...)                                                       \
    BW_FAIL(error, BW_ERROR_FORMAT, "%s: row %" PRId64 ": " format, (reader)->palette->name,       \
            (reader)->row + 1, __VA_ARGS__)

static const char *cell_of(const palette_reader *reader, role part)
{
    return reader->columns[part] < 0 ? "" : reader->cells[reader->columns[part]];
}

static int64_t find_heading(const palette_reader *reader, role part)
{
    for (const char *const *heading = headings[part]; *heading; heading++) {
        for (int64_t column = 0; column < reader->table.columns; column++) {
            if (strcasecmp(reader->cells[column], *heading) == 0) {
                return column;
            }
        }
    }
    return -1;
}

/* Gives a role that has no column the first that is free, past any empty margin. */
static void claim_column(palette_reader *reader, role part)
{
    int64_t margin = 0;
    while (!*reader->cells[margin]) {
        margin++;
    }
    for (int64_t column = margin; reader->columns[part] < 0 && column < reader->table.columns;
         column++) {
        bool taken = false;
        for (int other = 0; other < ROLE_COUNT; other++) {
            taken |= reader->columns[other] == column;
        }
        reader->columns[part] = taken ? -1 : column;
    }
}

static int64_t count_numbers(const palette_reader *reader)
{
    int64_t count = 0;
    double value = 0;
    for (int64_t column = 0; column < reader->table.columns; column++) {
        count += bw_text_number(reader->cells[column], &value);
    }
    return count;
}

static bool has_headings(const palette_reader *reader)
{
    return reader->columns[LABEL] >= 0 && reader->columns[NAME] >= 0;
}

/* The rows before the first class are titles and headings. A class with a faulty label isn't. */
static bool is_class(const palette_reader *reader)
{
    bw_colour_set parsed;
    for (int64_t column = 0; column < reader->table.columns; column++) {
        const char *cell = reader->cells[column];
        if (*cell == '#' && bw_colour_set_parse(cell, &parsed, NULL) == BW_OK) {
            return true;
        }
    }
    return has_headings(reader) || count_numbers(reader) > 0;
}

/* At the first class: what has no known heading is taken in the order label, name, colour. */
static void settle_columns(palette_reader *reader)
{
    const bool headed = has_headings(reader);
    claim_column(reader, LABEL);
    claim_column(reader, NAME);
    if (headed || reader->columns[COLOUR] >= 0 || reader->columns[RED] >= 0) {
        return;
    }
    const bool channels = count_numbers(reader) > BLUE + 1;
    for (role part = channels ? RED : COLOUR; part <= (channels ? BLUE : COLOUR); part++) {
        claim_column(reader, part);
    }
}

/* The colours that people type by name, at full strength. */
static const char *spell_out(const char *colour)
{
    static const char *const known[][2] = {
        {"red", "ff0000"},   {"green", "00ff00"},   {"blue", "0000ff"},   {"yellow", "ffff00"},
        {"cyan", "00ffff"},  {"magenta", "ff00ff"}, {"orange", "ffa500"}, {"purple", "800080"},
        {"brown", "8b4513"}, {"pink", "ffc0cb"},    {"grey", "808080"},   {"gray", "808080"}};
    for (int32_t i = 0; i < BW_COUNT(known); i++) {
        if (strcasecmp(colour, known[i][0]) == 0) {
            return known[i][1];
        }
    }
    return colour;
}

static bw_status read_colour(const palette_reader *reader, bw_class *own, bw_error *error)
{
    const char *cell = cell_of(reader, COLOUR);
    bw_colour_set parsed = {0};
    if (*cell &&
        (bw_colour_set_parse(spell_out(cell), &parsed, NULL) != BW_OK || parsed.count != 1)) {
        return FAIL_ROW(reader, error, "'%s' is not a colour; write it as #RRGGBB", cell);
    }
    own->has_colour =
        *cell || *cell_of(reader, RED) || *cell_of(reader, GREEN) || *cell_of(reader, BLUE);
    for (role part = RED; own->has_colour && part <= BLUE; part++) {
        int64_t channel = parsed.colours[0] >> (16 - 8 * part) & UINT8_MAX;
        if (!*cell && !bw_text_integer(cell_of(reader, part), 0, UINT8_MAX, &channel)) {
            return FAIL_ROW(reader, error, "its %s is '%s'; give a whole number from 0 to 255",
                            headings[part][0], cell_of(reader, part));
        }
        own->colour[part] = (uint8_t)channel;
    }
    return BW_OK;
}

static bw_status read_class(palette_reader *reader, bw_error *error)
{
    bw_metadata *legend = &reader->palette->metadata;
    const char *name = cell_of(reader, NAME);
    int64_t label = 0;
    if (!bw_text_integer(cell_of(reader, LABEL), INT32_MIN, INT32_MAX, &label)) {
        return FAIL_ROW(reader, error,
                        "'%s' is not a label; give each row a whole number, a name and a colour",
                        cell_of(reader, LABEL));
    }
    if (bw_legend_find(legend, (int32_t)label)) {
        return FAIL_ROW(reader, error, "label %" PRId64 " is listed twice; keep one", label);
    }
    if (!bw_text_is_utf8(name)) {
        return FAIL_ROW(reader, error, "the name is not UTF-8; save the file as %s", "CSV UTF-8");
    }
    bw_class *own = &reader->classes[legend->class_count++];
    *own = (bw_class){.label = (int32_t)label, .name = *name ? name : NULL};
    return read_colour(reader, own, error);
}

static bw_status read_row(palette_reader *reader, bw_error *error)
{
    bool empty = true;
    for (int64_t column = 0; column < reader->table.columns; column++) {
        empty &= !*reader->cells[column];
    }
    if (empty) {
        return BW_OK;
    }
    if (reader->palette->metadata.class_count == 0) {
        if (!is_class(reader)) {
            for (role part = RED; part < ROLE_COUNT; part++) {
                reader->columns[part] = find_heading(reader, part);
            }
            return BW_OK;
        }
        settle_columns(reader);
    }
    return read_class(reader, error);
}

bw_status bw_palette_read_table(bw_raster *palette, bw_error *error)
{
    palette_reader reader = {.palette = palette, .columns = {-1, -1, -1, -1, -1, -1}};
    bw_file source;
    BW_TRY(bw_file_open(palette->name, &source, error));
    const bw_status status = bw_table_read(&source, &palette->owned, &reader.table, error);
    bw_file_close(&source);
    BW_TRY(status);
    if (reader.table.rows > MOST_ROWS) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s: over %d rows; is it a palette?", palette->name,
                       MOST_ROWS);
    }
    reader.classes = bw_arena_zeroed(&palette->owned, reader.table.rows, sizeof *reader.classes);
    reader.cells = bw_arena_zeroed(&palette->owned, reader.table.columns, sizeof *reader.cells);
    if (!reader.classes || !reader.cells) {
        return BW_FAIL_MEMORY(error);
    }
    palette->metadata.classes = reader.classes;
    for (const char *cell = reader.table.cells; reader.row < reader.table.rows; reader.row++) {
        for (int64_t i = 0; i < reader.table.columns; i++, cell = bw_table_next(cell)) {
            reader.cells[i] = cell;
        }
        BW_TRY(read_row(&reader, error));
    }
    bw_legend_sort(reader.classes, palette->metadata.class_count);
    return BW_OK;
}
