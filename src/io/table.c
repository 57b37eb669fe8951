#include "src/io/table.h"

#include "src/io/text.h"

#include <inttypes.h>

static char separator_of(const char *text)
{
    const size_t line = strcspn(text, "\n");
    for (const char *candidate = ",;\t"; *candidate; candidate++) {
        if (memchr(text, *candidate, line)) {
            return *candidate;
        }
    }
    return ',';
}

/* Copies the cell at `text` to `*kept`, without its quotes or the spaces around it. Returns the
 * place of the separator or end that follows, or NULL if a quote is out of place. */
static const char *copy_cell(const char *text, char separator, char **kept)
{
    const char ends[] = {separator, '\n', '\0'};
    text += strspn(text, " ");
    if (*text != '"') {
        const size_t span = strcspn(text, ends);
        size_t length = span;
        while (length && text[length - 1] == ' ') {
            length--;
        }
        *kept = mempcpy(*kept, text, length);
        return text + span;
    }
    for (text++; *text && (*text != '"' || text[1] == '"'); text++) {
        text += *text == '"';
        *(*kept)++ = *text;
    }
    const char *end = *text ? text + 1 + strspn(text + 1, " ") : NULL;
    return end && strcspn(end, ends) == 0 ? end : NULL;
}

static const char *skip_blank_lines(const char *text)
{
    for (const char *end = text + strspn(text, " "); *end == '\n'; end = text + strspn(text, " ")) {
        text = end + 1;
    }
    return text + strspn(text, " ");
}

bw_status bw_table_read(const bw_source *source, bw_arena **arena, bw_table *table, bw_error *error)
{
    char *text = NULL;
    BW_TRY(bw_source_text(source, 0, source->size, arena, &text, error));
    bw_text_unify_line_ends(text);
    /* Each cell but the last gives up a separator for its ending zero. */
    char *kept = bw_arena_zeroed(arena, source->size + 1, 1);
    if (!kept) {
        return BW_FAIL_MEMORY(error);
    }
    *table = (bw_table){.cells = kept};
    const char *at = text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    const char separator = separator_of(skip_blank_lines(at));
    while (*(at = skip_blank_lines(at))) {
        int64_t cells = 0;
        table->rows++;
        do {
            at = copy_cell(cells++ ? at + 1 : at, separator, &kept);
            kept++;
        } while (at && *at == separator);
        if (!at) {
            return BW_FAIL(error, BW_ERROR_FORMAT,
                           "%s: row %" PRId64 " has a stray or unclosed quote; correct it",
                           source->path, table->rows);
        }
        if (table->rows > 1 && cells != table->columns) {
            return BW_FAIL(error, BW_ERROR_FORMAT,
                           "%s: row %" PRId64 " has %" PRId64 " cells but the first has %" PRId64
                           "; give every row the same",
                           source->path, table->rows, cells, table->columns);
        }
        table->columns = cells;
    }
    return BW_OK;
}

static void put(FILE *stream, const char *cell, bool guarded, bool ends_row)
{
    if (guarded ||
        (*cell && (strpbrk(cell, ",;\"\t\r\n") || *cell == ' ' || cell[strlen(cell) - 1] == ' '))) {
        fputs(guarded ? "\"'" : "\"", stream);
        for (; *cell; cell++) {
            fputs(*cell == '"' ? "\"\"" : (char[]){*cell, '\0'}, stream);
        }
        fputc('"', stream);
    } else {
        fputs(cell, stream);
    }
    fputc(ends_row ? '\n' : ',', stream);
}

void bw_table_put(FILE *stream, const char *cell, bool ends_row)
{
    put(stream, cell, false, ends_row);
}

void bw_table_put_text(FILE *stream, const char *cell, bool ends_row)
{
    put(stream, cell, strspn(cell + strspn(cell, BW_BLANKS), "=+-@") > 0, ends_row);
}

void bw_table_write(FILE *stream, const bw_table *table)
{
    const char *cell = table->cells;
    for (int64_t i = 1; i <= table->rows * table->columns; i++, cell = bw_table_next(cell)) {
        /* A row of one empty cell would otherwise be a blank line, which readers skip. */
        fputs(table->columns == 1 && !*cell ? "\"\"" : "", stream);
        bw_table_put(stream, cell, i % table->columns == 0);
    }
}
