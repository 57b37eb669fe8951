/* A file with a label for each row of a table: a vector, or a column of text. */
#include "src/io/dataset/reader.h"
#include "src/io/npy.h"

static bw_status check_count(const bw_dataset_reader *reader, int64_t count, bw_error *error)
{
    const int64_t rows = reader->dataset->points.rows;
    return count == rows ? BW_OK
                         : BW_FAIL(error, BW_ERROR_DATA,
                                   "%s: it has %" PRId64 " labels, but %s has %" PRId64
                                   " points; give one for each, in the same order",
                                   reader->labels_path, count, reader->path, rows);
}

static bw_status read_vector(bw_dataset_reader *reader, bw_error *error)
{
    bw_read_options options = reader->options.read;
    options.role = BW_READ_LABELS;
    options.vectors = true;
    options.variable = options.labels_variable;
    bw_raster vector;
    BW_TRY(bw_raster_read(reader->labels_path, &options, &vector, error));
    bw_arena_merge(&reader->scratch, &vector.owned);
    if (vector.bands > 1 || (vector.rows > 1 && vector.columns > 1)) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: the labels of the table %s must be one row or one column",
                       reader->labels_path, reader->path);
    }
    BW_TRY(check_count(reader, vector.rows * vector.columns, error));
    return bw_dataset_classify_samples(
        reader, &vector, 0, vector.rows > 1 ? vector.row_stride : vector.column_stride, error);
}

static bw_status read_array(bw_dataset_reader *reader, bw_error *error)
{
    bw_file source;
    const char **texts = NULL;
    int64_t count = 0;
    BW_TRY(bw_file_open(reader->labels_path, &source, error));
    const bw_status status = bw_npy_read_texts(&source, &reader->scratch, &texts, &count, error);
    bw_file_close(&source);
    BW_TRY(status);
    if (!texts) {
        return read_vector(reader, error);
    }
    BW_TRY(check_count(reader, count, error));
    return bw_dataset_classify(reader, texts, error);
}

/* One row too many is a header only if it is no label: else every label could be one row off. */
static bool starts_with_header(const bw_ragged_table *sheet, int64_t column, int64_t points)
{
    const char *first = bw_row_cell(sheet->rows, column);
    bool is_label = bw_cell_number(first, &(double){0});
    for (int64_t i = 1; i < sheet->count && !is_label; i++) {
        is_label = strcmp(bw_row_cell(&sheet->rows[i], column), first) == 0;
    }
    return !is_label && (sheet->count > points || bw_heading_names_labels(first));
}

/* Of two columns, the first identifies the rows. */
static bw_status check_id(const bw_dataset_reader *reader, const bw_row *row, int64_t point,
                          bw_error *error)
{
    const char *const *ids = reader->dataset->ids;
    if (ids && row->used == 2 && bw_text_is_utf8(row->cells) &&
        strcmp(row->cells, ids[point]) != 0) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: row %" PRId64 " is for '%.40s', where %s has '%.40s'; sort both alike",
                       reader->labels_path, row->number, row->cells, reader->path, ids[point]);
    }
    return BW_OK;
}

static bw_status take_column(bw_dataset_reader *reader, bw_ragged_table sheet, const char **texts,
                             bw_error *error)
{
    const int64_t points = reader->dataset->points.rows;
    const int64_t column = sheet.rows[sheet.count - 1].used - 1;
    if (column > 1) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: it has %" PRId64
                       " columns; keep the labels, after an identifier at most",
                       reader->labels_path, column + 1);
    }
    const int64_t first = starts_with_header(&sheet, column, points);
    BW_TRY(check_count(reader, sheet.count - first, error));
    for (int64_t i = 0; i < points; i++) {
        const bw_row *row = &sheet.rows[first + i];
        BW_TRY(check_id(reader, row, i, error));
        if (row->used != column + 1) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: row %" PRId64 " has %" PRId64 " cells but the last has %" PRId64
                           "; give every row the same",
                           reader->labels_path, row->number, row->used, column + 1);
        }
        texts[i] = bw_row_cell(row, column);
    }
    return BW_OK;
}

bw_status bw_dataset_read_label_file(bw_dataset_reader *reader, bw_error *error)
{
    if (!bw_path_is_text_table(reader->labels_path)) {
        return read_array(reader, error);
    }
    bw_ragged_table sheet;
    BW_TRY(bw_dataset_read_sheet(reader->labels_path, &reader->scratch, &sheet, error));
    const int64_t points = reader->dataset->points.rows;
    const char **texts = bw_arena_zeroed(&reader->scratch, points, sizeof *texts);
    if (!texts) {
        return BW_FAIL_MEMORY(error);
    }
    const bool one_row = sheet.count == 1 && points > 1;
    BW_TRY(one_row ? check_count(reader, sheet.rows->used, error)
                   : take_column(reader, sheet, texts, error));
    for (int64_t i = 0; one_row && i < points; i++) {
        texts[i] = i ? bw_table_next(texts[i - 1]) : sheet.rows->cells;
    }
    return bw_dataset_classify(reader, texts, error);
}
