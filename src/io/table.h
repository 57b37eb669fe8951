/* A CSV file as cells of text. */
#ifndef BW_IO_TABLE_H
#define BW_IO_TABLE_H

#include "src/io/source.h"

#include <stdio.h>
#include <string.h>

typedef struct bw_table {
    const char *cells; /* one string after another, row by row */
    int64_t rows, columns;
} bw_table;

/* Cells are separated by commas, or if the first line has none, by semicolons or tabs. Every row
 * must have as many as the first. */
bw_status bw_table_read(const bw_source *source, bw_arena **arena, bw_table *table,
                        bw_error *error);

static inline const char *bw_table_next(const char *cell)
{
    return cell + strlen(cell) + 1;
}

/* Writes a cell, in quotes if it needs them, and the comma or line end after it. */
void bw_table_put(FILE *stream, const char *cell, bool ends_row);

/* The same for a name, which gets an apostrophe in front if a spreadsheet would run it. */
void bw_table_put_text(FILE *stream, const char *cell, bool ends_row);

void bw_table_write(FILE *stream, const bw_table *table);

#endif
