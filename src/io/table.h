/* A CSV file as cells of text. */
#ifndef BW_IO_TABLE_H
#define BW_IO_TABLE_H

#include "src/io/file.h"

#include <stdio.h>
#include <string.h>

typedef struct bw_table {
    const char *cells; /* one string after another, row by row */
    int64_t rows, columns;
} bw_table;

typedef struct bw_row {
    const char *cells; /* one string after another */
    int64_t number;    /* as a spreadsheet shows it */
    int64_t count;
    int64_t filled, used; /* the cells that aren't empty, and all up to the last of those */
} bw_row;

/* Every line that isn't blank, whatever its length. */
typedef struct bw_ragged_table {
    bw_row *rows;
    int64_t count;
    char separator;
} bw_ragged_table;

/* Cells are separated by whichever of tabs, semicolons, commas and bars divides the most lines
 * alike, or if they are numbers, by spaces. UTF-16 needs its byte-order mark. */
bw_status bw_ragged_table_read(const bw_file *source, bw_arena **arena, bw_ragged_table *sheet,
                               bw_error *error);

/* The same, but every row must have as many cells as the first. */
bw_status bw_table_read(const bw_file *source, bw_arena **arena, bw_table *table, bw_error *error);

static inline const char *bw_table_next(const char *cell)
{
    return cell + strlen(cell) + 1;
}

/* Writes a cell, in quotes if it needs them, and the comma or line end after it. */
void bw_table_put(FILE *stream, const char *cell, bool ends_row);

/* The same for a name, which gets an apostrophe in front if a spreadsheet would run it. */
void bw_table_put_text(FILE *stream, const char *cell, bool ends_row);

/* Whether a spreadsheet would evaluate it. */
bool bw_table_is_formula(const char *text);

void bw_table_write(FILE *stream, const bw_table *table);

#endif
