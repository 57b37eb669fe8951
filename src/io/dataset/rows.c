/* Tells a text table's titles and header from its points. */
#include "src/io/dataset/reader.h"

#include <math.h>
#include <strings.h>

/* A pattern in fewer rows or columns than TELLING may be chance. */
enum { SAMPLED_ROWS = 128, TELLING = 8 };

const char *bw_row_cell(const bw_row *row, int64_t column)
{
    const char *cell = column < row->count ? row->cells : "";
    for (int64_t i = 0; column < row->count && i < column; i++) {
        cell = bw_table_next(cell);
    }
    return cell;
}

bool bw_cell_number(const char *cell, double *value)
{
    return bw_text_measurement(cell, '.', value) || bw_text_measurement(cell, ',', value);
}

bool bw_cell_is_missing(const char *cell)
{
    static const char *const words[] = {"", "NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "?"};
    for (int32_t i = 0; i < BW_COUNT(words); i++) {
        if (strcmp(cell, words[i]) == 0) {
            return true;
        }
    }
    return false;
}

static int64_t count_numbers(const bw_row *row)
{
    int64_t numbers = 0;
    const char *cell = row->cells;
    for (int64_t i = 0; i < row->used; i++, cell = bw_table_next(cell)) {
        numbers += bw_cell_number(cell, &(double){0});
    }
    return numbers;
}

/* NumPy writes a header behind the sign too, so a row as wide as the last is not a comment. */
static bool is_comment(const bw_row *row, const bw_row *last)
{
    return *row->cells == '#' && row->filled < last->filled && count_numbers(row) == 0;
}

bw_status bw_dataset_read_sheet(const char *path, bw_arena **arena, bw_ragged_table *sheet,
                                bw_error *error)
{
    bw_file source;
    BW_TRY(bw_file_open(path, &source, error));
    const bw_status status = bw_ragged_table_read(&source, arena, sheet, error);
    bw_file_close(&source);
    BW_TRY(status);
    int64_t last = bw_max(sheet->count - 1, 0), kept = 0;
    while (last > 0 && (!sheet->rows[last].filled || *sheet->rows[last].cells == '#')) {
        last--;
    }
    const bw_row model = sheet->rows[last];
    for (const bw_row *row = sheet->rows; row < sheet->rows + sheet->count; row++) {
        if (row->filled && !is_comment(row, &model)) {
            sheet->rows[kept++] = *row;
        }
    }
    sheet->count = kept;
    return kept ? BW_OK : BW_FAIL(error, BW_ERROR_DATA, "%s: every row is empty", path);
}

static void drop_first_row(bw_ragged_table *sheet)
{
    sheet->rows++;
    sheet->count--;
}

/* Of some late rows, one with the most numbers. */
static const bw_row *typical_row(const bw_ragged_table *sheet)
{
    const bw_row *best = &sheet->rows[sheet->count - 1];
    for (int64_t i = bw_max(sheet->count - TELLING, sheet->count / 2); i < sheet->count; i++) {
        best = count_numbers(&sheet->rows[i]) > count_numbers(best) ? &sheet->rows[i] : best;
    }
    return best;
}

/* A title starts with text, and is short or has a fuller row of text below it. */
static void drop_titles(bw_ragged_table *sheet)
{
    const int64_t typical = typical_row(sheet)->filled;
    for (; sheet->count > 1; drop_first_row(sheet)) {
        const bw_row *row = sheet->rows, *next = row + 1;
        const bool has_numbers = count_numbers(row) > 0;
        const bool above_text = count_numbers(next) == 0 && next->filled > row->filled;
        const bool is_short = 2 * row->filled <= typical && *row->cells;
        const bool named = bw_heading_names_labels(row->cells) || bw_heading_names_ids(row->cells);
        if (bw_cell_number(row->cells, &(double){0}) ||
            !(above_text || (is_short && (!has_numbers || count_numbers(next) < typical / 2)) ||
              (!has_numbers && !named && row->filled < typical - 1))) {
            return;
        }
    }
}

/* Judges each column from rows spread over the sheet from `first` on. */
static bw_status judge_columns(bw_dataset_reader *reader, int64_t first, bw_error *error)
{
    const bw_ragged_table *sheet = &reader->sheet;
    const int64_t rows = sheet->count - first, sample = bw_min(rows, SAMPLED_ROWS);
    const char *cells[SAMPLED_ROWS];
    reader->columns = bw_arena_zeroed(&reader->scratch, reader->layout->columns, sizeof(bw_column));
    if (!reader->columns) {
        return BW_FAIL_MEMORY(error);
    }
    for (int64_t place = 0; place < reader->layout->columns; place++) {
        bw_column column = {.counts = rows >= TELLING, .least = INFINITY, .greatest = -INFINITY};
        for (int64_t i = 0; i < sample; i++) {
            const int64_t row = i * rows / sample;
            cells[i] = place >= sheet->rows[first + row].count ? ""
                       : place                                 ? bw_table_next(cells[i])
                                                               : sheet->rows[first + row].cells;
            double value = NAN;
            if (bw_cell_number(cells[i], &value)) {
                column.numbers++;
                column.least = fmin(column.least, value);
                column.greatest = fmax(column.greatest, value);
            }
            column.counts &= column.numbers > i && value == column.least + (double)row;
            column.filled += !bw_cell_is_missing(cells[i]);
            for (int64_t j = 0; j < i && !column.repeats; j++) {
                column.repeats = strcmp(cells[i], cells[j]) == 0;
            }
        }
        reader->columns[place] = column;
    }
    return BW_OK;
}

/* How the first row compares with the columns below it. */
typedef struct first_row {
    int64_t numbers, words; /* over columns of numbers */
    int64_t word_column;
    int64_t outside;     /* numbers that are out of their column's range */
    bool rises, evenly;  /* as wavelengths or column numbers do */
    bool named;          /* it has a well-known heading */
    bool lone_text;      /* it has a word that a column of repeating ones lacks */
    bool number_on_text; /* a number heads a column of text */
} first_row;

static void compare_number(first_row *row, const bw_column *column, double value, double steps[2])
{
    const double step = value - steps[0];
    row->rises &= row->numbers == 0 || step > 0;
    row->evenly &= row->numbers < 2 || fabs(step - steps[1]) <= 0.2 * steps[1];
    row->outside += value < column->least || value > column->greatest;
    row->numbers++;
    steps[0] = value;
    steps[1] = step;
}

static bool occurs_below(const bw_ragged_table *sheet, int64_t column, const char *cell)
{
    for (int64_t i = 1; i < sheet->count; i++) {
        if (strcasecmp(bw_row_cell(&sheet->rows[i], column), cell) == 0) {
            return true;
        }
    }
    return false;
}

static first_row compare_row(const bw_dataset_reader *reader, const bw_row *row)
{
    first_row found = {.rises = true, .evenly = true};
    double steps[2] = {0}, value = 0;
    const char *cell = row->cells;
    for (int64_t i = 0; i < bw_min(row->count, reader->layout->columns); i++) {
        const bw_column *column = &reader->columns[i];
        const bool is_number = bw_cell_number(cell, &value);
        if (bw_column_is_text(column)) {
            found.lone_text |= column->repeats && !occurs_below(&reader->sheet, i, cell);
            found.number_on_text |= is_number && column->numbers == 0;
        } else if (is_number) {
            compare_number(&found, column, value, steps);
        } else if (!bw_cell_is_missing(cell) && found.words++ == 0) {
            found.word_column = i;
        }
        found.named |= (bw_heading_names_labels(cell) || (*cell && bw_heading_names_ids(cell))) &&
                       !occurs_below(&reader->sheet, i, cell);
        cell = bw_table_next(cell);
    }
    return found;
}

static bool repeats_references_header(const bw_dataset_reader *reader)
{
    const bw_dataset_layout *known = reader->references ? reader->references->layout : NULL;
    const bw_row *row = reader->sheet.rows;
    int64_t matches = 0;
    const char *cell = row->cells;
    for (int64_t i = 0; known && known->headings && i < row->used; i++) {
        bool found = false;
        for (int64_t j = 0; j < known->feature_count && !found; j++) {
            found = strcasecmp(cell, known->headings[known->features[j]]) == 0;
        }
        matches += found;
        cell = bw_table_next(cell);
    }
    /* Data may well be made of the same numbers as a header of 0, 1, 2, ... */
    return matches > 0 && matches >= known->feature_count &&
           (compare_row(reader, row).rises || count_numbers(row) < matches) &&
           reader->sheet.count > 1;
}

static bw_status decide_header(const bw_dataset_reader *reader, bool *header, bw_error *error)
{
    const bw_ragged_table *sheet = &reader->sheet;
    if (sheet->count == 1) {
        *header = count_numbers(sheet->rows) == 0;
        return BW_OK;
    }
    const first_row row = compare_row(reader, sheet->rows);
    const first_row second = compare_row(reader, sheet->rows + 1);
    const bool stands_out =
        2 * row.outside > row.numbers && sheet->count > TELLING && !second.rises;
    const bool regular = row.evenly && row.numbers >= TELLING && !(second.rises && second.evenly);
    const bool like_header =
        row.rises && row.numbers >= 3 - row.lone_text && (stands_out || regular);
    *header =
        row.named || row.words > row.numbers || (row.rises && row.number_on_text) ||
        (like_header && (row.words || (row.lone_text && row.evenly && row.numbers >= TELLING) ||
                         !*sheet->rows->cells)) ||
        repeats_references_header(reader);
    const char *option = reader->references ? "--query-header" : "--header";
    if (!*header && row.words) {
        return BW_FAIL_DATASET(reader, error,
                               "row %" PRId64 ", column %" PRId64 " holds '%.40s' among numbers; "
                               "correct it, or if that row is a header, add %s yes",
                               sheet->rows->number, row.word_column + 1,
                               bw_row_cell(sheet->rows, row.word_column), option);
    }
    if (!*header && like_header) {
        return BW_FAIL_DATASET(reader, error,
                               "row %" PRId64
                               " is ambiguous: its rising numbers could be a header or "
                               "a point; add %s yes or %s no",
                               sheet->rows->number, option, option);
    }
    return BW_OK;
}

/* R leaves out the heading of its row names. */
static bw_status keep_headings(bw_dataset_reader *reader, const bw_row *header, bw_error *error)
{
    bw_dataset_layout *layout = reader->layout;
    bw_arena **owned = &reader->dataset->owned;
    const bw_column *first = reader->columns;
    const int64_t shift = header->count == layout->columns - 1 && !first->repeats &&
                          (first->counts || bw_column_is_text(first));
    layout->headings = bw_arena_zeroed(owned, layout->columns, sizeof *layout->headings);
    const char *cell = header->cells;
    for (int64_t i = 0; layout->headings && i < layout->columns; i++) {
        const bool present = i >= shift && i - shift < header->count;
        const char *text = !present ? "" : cell + (i == 0 ? strspn(cell, "# ") : 0);
        text = bw_text_to_utf8(&reader->scratch, text);
        if (!text || !bw_arena_keep_text(owned, text, &layout->headings[i])) {
            return BW_FAIL_MEMORY(error);
        }
        cell = present ? bw_table_next(cell) : cell;
    }
    return layout->headings ? BW_OK : BW_FAIL_MEMORY(error);
}

/* A row of units, or the header again where files were joined. */
static bool continues_header(const bw_row *row, const bw_row *header)
{
    const char *cell = row->cells, *heading = header->cells;
    bool same = row->used == header->used;
    for (int64_t i = 0; same && i < row->used; i++) {
        same = strcmp(cell, heading) == 0;
        cell = bw_table_next(cell);
        heading = bw_table_next(heading);
    }
    return same || (row == header + 1 && row->filled > 2 && count_numbers(row) == 0);
}

static bw_status take_header(bw_dataset_reader *reader, bw_error *error)
{
    bw_ragged_table *sheet = &reader->sheet;
    const bw_row *header = sheet->rows;
    const bool has_words = count_numbers(header) < header->filled;
    int64_t kept = 1;
    for (const bw_row *row = header + 1; row < header + sheet->count; row++) {
        if (!has_words || !continues_header(row, header)) {
            sheet->rows[kept++] = *row;
        }
    }
    sheet->count = kept;
    drop_first_row(sheet);
    if (sheet->count == 0) {
        return BW_FAIL_DATASET(reader, error, "%s", "it has a header but no row of numbers");
    }
    BW_TRY(judge_columns(reader, 0, error));
    return keep_headings(reader, header, error);
}

/* Under a first column of labels, a row of totals would pass for a class of one point. */
static bw_status check_last_row(const bw_dataset_reader *reader, bw_error *error)
{
    const bw_ragged_table *sheet = &reader->sheet;
    const bw_row *last = &sheet->rows[sheet->count - 1];
    const bw_ragged_table above = {.rows = sheet->rows, .count = sheet->count - 1};
    if (reader->references || above.count < TELLING || !bw_heading_names_totals(last->cells) ||
        occurs_below(&above, 0, last->cells)) {
        return BW_OK;
    }
    return BW_FAIL_DATASET(reader, error,
                           "row %" PRId64 " is ambiguous: '%.40s' could sum up the others; remove "
                           "it, or move it up if it is a point",
                           last->number, last->cells);
}

bw_status bw_dataset_find_rows(bw_dataset_reader *reader, bw_error *error)
{
    bw_ragged_table *sheet = &reader->sheet;
    BW_TRY(bw_dataset_read_sheet(reader->path, &reader->scratch, sheet, error));
    drop_titles(sheet);
    BW_TRY(check_last_row(reader, error));
    const int64_t typical = typical_row(sheet)->used, second = sheet->rows[sheet->count > 1].used;
    /* One overlong row must not widen the table, but a last column may be mostly empty. */
    reader->layout->columns = bw_max(sheet->rows->used, bw_min(typical, second));
    if (reader->layout->columns > 2 * (int64_t)BW_MAX_BANDS) {
        return BW_FAIL_DATASET(reader, error,
                               "%" PRId64 " columns are past the limit of %d features; each row "
                               "should be one point",
                               reader->layout->columns, BW_MAX_BANDS);
    }
    BW_TRY(judge_columns(reader, sheet->count > 1, error));
    bool header = reader->options.header == BW_HEADER_YES;
    BW_TRY(reader->options.header == BW_HEADER_AUTO ? decide_header(reader, &header, error)
                                                    : BW_OK);
    return header ? take_header(reader, error) : judge_columns(reader, 0, error);
}
