#include "src/io/table.h"

#include "host/numbers.h"
#include "src/io/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

enum { SAMPLED_LINES = 64 };

/* Where they divide as many lines alike, the first wins: a comma may also be a decimal mark. */
static const char separators[] = "\t;,|";

/* How often a separator occurs outside quotes in the line at `*text`, which moves past it. */
static int64_t count_in_line(const char **text, char separator)
{
    int64_t count = 0;
    bool quoted = false, starts_cell = true;
    const char *at = *text;
    for (; *at && (quoted || *at != '\n'); at++) {
        quoted ^= *at == '"' && (quoted || starts_cell || at[-1] == '"');
        const bool pads = *at == '\t' && at > *text && strchr(",;", at[-1]);
        count += !quoted && *at == separator && !pads;
        starts_cell = *at == ' ' ? starts_cell : strchr(separators, *at) != NULL;
    }
    *text = at + (*at != '\0');
    return count;
}

/* The most of the first lines that a separator divides into the same number of cells. */
static int64_t lines_alike(const char *text, char separator)
{
    int64_t counts[SAMPLED_LINES], most = 0;
    for (int line = 0; line < SAMPLED_LINES && *text; line++) {
        counts[line] = count_in_line(&text, separator);
        int64_t alike = 0;
        for (int other = 0; other <= line && counts[line] > 0; other++) {
            alike += counts[other] == counts[line];
        }
        most = bw_max(most, alike);
    }
    return most;
}

/* Whether some early line starts with two numbers that only spaces separate. */
static bool has_spaced_numbers(const char *text)
{
    for (int line = 0; line < SAMPLED_LINES && text; line++, text = strchr(text + 1, '\n')) {
        char *end = NULL;
        (void)strtod(text, &end);
        const char next = end[strspn(end, " ")];
        if (end != text && *end == ' ' && (isdigit((unsigned char)next) || next == '-')) {
            return true;
        }
    }
    return false;
}

/* Moves past Excel's line that names it. */
static char separator_of(char **text)
{
    if (strncasecmp(*text, "sep=", 4) == 0 && (*text)[4] && (*text)[5] == '\n') {
        *text += 6;
        return (*text)[-2];
    }
    char best = ',';
    int64_t most = 0;
    for (const char *candidate = separators; *candidate; candidate++) {
        const int64_t lines = lines_alike(*text, *candidate);
        if (lines > most) {
            best = *candidate;
            most = lines;
        }
    }
    if (most <= 1 && lines_alike(*text, ' ') > most && has_spaced_numbers(*text)) {
        return ' ';
    }
    return best;
}

/* Spreadsheets keep the no-break spaces of pasted text. */
static size_t blank_length(const char *text, char separator)
{
    return *text == ' ' || (*text == '\t' && separator != '\t') ? 1
           : text[0] == '\xc2' && text[1] == '\xa0'             ? 2
                                                                : 0;
}

static char *skip_blanks(char *text, char separator)
{
    for (size_t length = 0; (length = blank_length(text, separator));) {
        text += length;
    }
    return text;
}

/* Moves the cell at `text` back to `*kept`, without its quotes or the blanks after it. Returns the
 * place of the separator or end that follows, or NULL if a quote is out of place. */
static char *move_cell(char *text, char separator, char **kept)
{
    char *start = *kept, *end = start;
    if (*text != '"') {
        while (*text != separator && *text != '\n' && *text) {
            *end++ = *text++;
        }
        while (end > start && (end[-1] == ' ' || end[-1] == '\t' ||
                               (end - start > 1 && end[-1] == '\xa0' && end[-2] == '\xc2'))) {
            end -= end[-1] == '\xa0' ? 2 : 1;
        }
        *kept = end;
        return text;
    }
    for (text++; *text && (*text != '"' || text[1] == '"'); text++) {
        text += *text == '"';
        *end++ = *text;
    }
    *kept = end;
    text = !*text ? NULL : separator == ' ' ? text + 1 : skip_blanks(text + 1, separator);
    return text && (*text == separator || *text == '\n' || !*text) ? text : NULL;
}

/* Each cell gives up what follows it for its ending zero. Returns where the next line starts. */
static char *split_row(char *at, char separator, char **kept, bw_row *row)
{
    row->cells = *kept;
    for (char after = separator; after == separator;) {
        const char *cell = *kept;
        at = move_cell(skip_blanks(at, separator), separator, kept);
        if (!at) {
            return NULL;
        }
        row->count++;
        row->filled += *kept != cell;
        row->used = *kept != cell ? row->count : row->used;
        after = *at;
        at += after != '\0';
        *(*kept)++ = '\0';
    }
    return at;
}

static int64_t count_lines(const char *text)
{
    int64_t lines = 1;
    for (; (text = strchr(text, '\n')); text++) {
        lines++;
    }
    return lines;
}

bw_status bw_ragged_table_read(const bw_file *source, bw_arena **arena, bw_ragged_table *sheet,
                               bw_error *error)
{
    char *text = NULL;
    const bool wide =
        strncmp(source->head, "\xff\xfe", 2) == 0 || strncmp(source->head, "\xfe\xff", 2) == 0;
    BW_TRY(
        bw_file_encoded_text(source, 0, source->size, wide ? "UTF-16" : NULL, arena, &text, error));
    bw_text_unify_line_ends(text);
    text += strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    *sheet = (bw_ragged_table){.separator = separator_of(&text)};
    sheet->rows = bw_arena_zeroed(arena, count_lines(text), sizeof *sheet->rows);
    if (!sheet->rows) {
        return BW_FAIL_MEMORY(error);
    }
    char *kept = text;
    for (int64_t number = 1; *(text = skip_blanks(text, sheet->separator)); number++) {
        /* DOS ended a file with Ctrl-Z. */
        if (*text == '\n' || *text == '\x1a') {
            text++;
            continue;
        }
        bw_row *row = &sheet->rows[sheet->count++];
        row->number = number;
        text = split_row(text, sheet->separator, &kept, row);
        if (!text) {
            return BW_FAIL(error, BW_ERROR_FORMAT,
                           "%s: row %" PRId64 " has a stray or unclosed quote; correct it",
                           source->path, number);
        }
    }
    return BW_OK;
}

bw_status bw_table_read(const bw_file *source, bw_arena **arena, bw_table *table, bw_error *error)
{
    bw_ragged_table sheet;
    BW_TRY(bw_ragged_table_read(source, arena, &sheet, error));
    const bw_row *first = sheet.rows;
    *table = (bw_table){sheet.count ? first->cells : "", sheet.count, first->count};
    for (const bw_row *row = first; row < first + sheet.count; row++) {
        if (row->count != first->count) {
            return BW_FAIL(error, BW_ERROR_FORMAT,
                           "%s: row %" PRId64 " has %" PRId64 " cells but the first has %" PRId64
                           "; give every row the same",
                           source->path, row->number, row->count, first->count);
        }
    }
    return BW_OK;
}

/* Whether the reader above might divide or trim it. */
static bool needs_quotes(const char *cell)
{
    return strpbrk(cell, ",;|\"\t\r\n\x1a") || strstr(cell, "\xc2\xa0") ||
           (strchr(cell, ' ') &&
            (*cell == ' ' || cell[strlen(cell) - 1] == ' ' || has_spaced_numbers(cell)));
}

static void put_cell(FILE *stream, const char *cell, bool guarded, bool ends_row)
{
    if (guarded || needs_quotes(cell)) {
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
    put_cell(stream, cell, false, ends_row);
}

bool bw_table_is_formula(const char *text)
{
    double value = 0;
    const char *start = text + strspn(text, BW_BLANKS);
    return *start && strchr("=+-@", *start) && start[1] && !bw_text_measurement(start, '.', &value);
}

void bw_table_put_text(FILE *stream, const char *cell, bool ends_row)
{
    put_cell(stream, cell, bw_table_is_formula(cell), ends_row);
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
