/* Reads a table's numbers, labels and identifiers, once its rows and columns are known. */
#include "host/rasters/raster.h"
#include "src/io/dataset/reader.h"

#include <float.h>
#include <math.h>

#define NAME(column) bw_dataset_column_name(reader->layout, column).text

static void split_row(const bw_row *row, int64_t columns, const char **cells)
{
    for (int64_t i = 0; i < columns; i++) {
        cells[i] = i >= row->count ? "" : i ? bw_table_next(cells[i - 1]) : row->cells;
    }
}

/* The first number that only one mark can read decides. Failing that, 1.234 is a fraction unless
 * semicolons separate the cells, and 1,234 only if they do. */
static bw_status choose_decimal(bw_dataset_reader *reader, const char **cells, bw_error *error)
{
    const bw_dataset_layout *layout = reader->layout;
    const bw_ragged_table *sheet = &reader->sheet;
    const char *doubtful = NULL;
    int64_t doubtful_row = 0, doubtful_column = 0;
    reader->decimal = sheet->separator == ';' ? ',' : '.';
    for (const bw_row *row = sheet->rows; row < sheet->rows + sheet->count; row++) {
        split_row(row, layout->columns, cells);
        for (int64_t i = 0; i < layout->feature_count; i++) {
            const char *cell = cells[layout->features[i]];
            const bool marked = strpbrk(cell, ".,") != NULL;
            const bool by_point = marked && bw_text_measurement(cell, '.', &(double){0});
            if (marked && by_point != bw_text_measurement(cell, ',', &(double){0})) {
                reader->decimal = by_point ? '.' : ',';
                return BW_OK;
            }
            if (by_point && !doubtful && !strchr(cell, reader->decimal)) {
                doubtful = cell;
                doubtful_row = row->number;
                doubtful_column = layout->features[i];
            }
        }
    }
    return doubtful ? BW_FAIL_DATASET(reader, error,
                                      "row %" PRId64 ", %s is ambiguous: '%s' could be a fraction "
                                      "or thousands; add --decimal point or --decimal comma",
                                      doubtful_row, NAME(doubtful_column), doubtful)
                    : BW_OK;
}

static bw_status refuse_cell(const bw_dataset_reader *reader, const bw_row *row, int64_t column,
                             const char *cell, bw_error *error)
{
    if (!*cell) {
        return BW_FAIL_DATASET(
            reader, error, "row %" PRId64 ", %s is %s; fill it in or remove the row", row->number,
            NAME(column), column < row->count ? "empty" : "missing");
    }
    double value = 0;
    const char *fault =
        bw_text_measurement(cell, reader->decimal, &value)
            ? "is beyond 3.4e38; scale the column down"
        : !bw_cell_number(cell, &value) ? "is not a number; correct it or remove the row"
        : reader->decimal == '.'        ? "has a decimal comma where others have a point; use one"
                                        : "has a decimal point where others have a comma; use one";
    return BW_FAIL_DATASET(reader, error, "row %" PRId64 ", %s holds '%.40s', which %s",
                           row->number, NAME(column), cell, fault);
}

static bw_status read_row(const bw_dataset_reader *reader, const bw_row *row, const char **cells,
                          double *values, bw_error *error)
{
    const bw_dataset_layout *layout = reader->layout;
    if (row->used > layout->columns) {
        return BW_FAIL_DATASET(reader, error,
                               "row %" PRId64 " has %" PRId64 " cells, but the table has %" PRId64
                               " columns; put a cell that holds the separator in quotes",
                               row->number, row->used, layout->columns);
    }
    split_row(row, layout->columns, cells);
    for (int64_t i = 0; i < layout->feature_count; i++) {
        const char *cell = cells[layout->features[i]];
        if (!bw_text_measurement(cell, reader->decimal, &values[i]) || fabs(values[i]) > FLT_MAX) {
            return refuse_cell(reader, row, layout->features[i], cell, error);
        }
    }
    const bool needs_label =
        layout->label != BW_NO_COLUMN && !reader->references && !reader->labels_path;
    const char *label = needs_label ? cells[layout->label] : NULL;
    /* Among names, NA may be one. */
    if (label && (!*label || (!bw_column_is_text(&reader->columns[layout->label]) &&
                              bw_cell_is_missing(label)))) {
        return refuse_cell(reader, row, layout->label, label, error);
    }
    return BW_OK;
}

static bw_status keep_id(bw_dataset_reader *reader, const char *cell, const char **id,
                         bw_error *error)
{
    const char *text = bw_text_to_utf8(&reader->scratch, cell);
    return text && bw_arena_keep_text(&reader->dataset->owned, text, id) ? BW_OK
                                                                         : BW_FAIL_MEMORY(error);
}

static bw_status describe(bw_dataset_reader *reader, bw_error *error)
{
    const bw_dataset_layout *layout = reader->layout;
    const bool has_labels = layout->label != BW_NO_COLUMN && !reader->labels_path;
    const bool has_ids = layout->id != BW_NO_COLUMN;
    const int64_t unused = layout->columns - layout->feature_count - has_labels - has_ids;
    char rest[64] = "";
    if (unused > 0) {
        snprintf(rest, sizeof rest, ", %" PRId64 " column%s left out", unused,
                 unused > 1 ? "s" : "");
    }
    reader->dataset->remarks = bw_arena_format(
        &reader->dataset->owned, "%s%s%s%s%s%s", layout->headings ? "a header" : "no header",
        has_labels ? ", labels in " : "", has_labels ? NAME(layout->label) : "",
        has_ids ? ", identifiers in " : "", has_ids ? NAME(layout->id) : "", rest);
    return reader->dataset->remarks ? BW_OK : BW_FAIL_MEMORY(error);
}

static bw_status read_rows(bw_dataset_reader *reader, const char **cells, const char **labels,
                           const char **ids, bw_error *error)
{
    const bw_dataset_layout *layout = reader->layout;
    bw_raster *points = &reader->dataset->points;
    BW_TRY(bw_raster_create(BW_FLOAT64, reader->sheet.count, 1, layout->feature_count, BW_BIP,
                            points, error));
    for (int64_t i = 0; i < points->rows; i++) {
        BW_TRY(read_row(reader, &reader->sheet.rows[i], cells,
                        (double *)points->data + i * points->bands, error));
        labels[i] = layout->label != BW_NO_COLUMN ? cells[layout->label] : NULL;
        BW_TRY(ids ? keep_id(reader, cells[layout->id], &ids[i], error) : BW_OK);
    }
    return BW_OK;
}

bw_status bw_dataset_read_text(bw_dataset_reader *reader, bw_error *error)
{
    const bw_dataset_layout *layout = reader->layout;
    bw_dataset *dataset = reader->dataset;
    BW_TRY(bw_dataset_find_rows(reader, error));
    BW_TRY(bw_dataset_assign_columns(reader, error));
    const bool has_ids = layout->id != BW_NO_COLUMN;
    const char **cells = bw_arena_zeroed(&reader->scratch, layout->columns, sizeof *cells);
    const char **labels = bw_arena_zeroed(&reader->scratch, reader->sheet.count, sizeof *labels);
    const char **ids =
        has_ids ? bw_arena_zeroed(&dataset->owned, reader->sheet.count, sizeof *ids) : NULL;
    if (!cells || !labels || (has_ids && !ids)) {
        return BW_FAIL_MEMORY(error);
    }
    reader->decimal = reader->options.decimal == BW_DECIMAL_COMMA ? ',' : '.';
    BW_TRY(reader->options.decimal == BW_DECIMAL_AUTO ? choose_decimal(reader, cells, error)
                                                      : BW_OK);
    BW_TRY(read_rows(reader, cells, labels, ids, error));
    dataset->ids = ids;
    dataset->id_heading = has_ids && layout->headings && *layout->headings[layout->id]
                              ? layout->headings[layout->id]
                              : "id";
    BW_TRY(describe(reader, error));
    return layout->label != BW_NO_COLUMN && !reader->labels_path
               ? bw_dataset_classify(reader, labels, error)
               : BW_OK;
}

/* The features stay where they are if they are neighbours, and are copied otherwise. */
static bw_status gather_features(const bw_dataset_layout *layout, const bw_raster *matrix,
                                 bw_raster *points, bw_error *error)
{
    const int64_t count = layout->feature_count, *features = layout->features;
    const size_t size = bw_sample_size(matrix->type);
    *points = (bw_raster){.data = (char *)matrix->data + features[0] * matrix->column_stride * size,
                          .type = matrix->type,
                          .rows = matrix->rows,
                          .columns = 1,
                          .bands = count,
                          .row_stride = matrix->row_stride,
                          .band_stride = matrix->column_stride};
    if (features[count - 1] - features[0] != count - 1) {
        BW_TRY(bw_raster_create(matrix->type, matrix->rows, 1, count, BW_BIP, points, error));
        for (int64_t i = 0; i < matrix->rows * count; i++) {
            const int64_t place = bw_raster_index(matrix, i / count, features[i % count], 0);
            memcpy((char *)points->data + i * size, (const char *)matrix->data + place * size,
                   size);
        }
    }
    points->byte_swapped = matrix->byte_swapped;
    points->metadata.has_no_data = matrix->metadata.has_no_data;
    points->metadata.no_data = matrix->metadata.no_data;
    return BW_OK;
}

bw_status bw_dataset_read_matrix(bw_dataset_reader *reader, bw_error *error)
{
    bw_dataset_layout *layout = reader->layout;
    bw_dataset *dataset = reader->dataset;
    bw_arena_merge(&dataset->owned, &dataset->points.owned);
    bw_raster matrix = dataset->points;
    const int64_t features = reader->references ? reader->references->points.bands : 0;
    if (matrix.columns == 1 && matrix.rows == features) {
        /* A vector is one query. */
        matrix.columns = features;
        matrix.column_stride = matrix.row_stride;
        matrix.rows = 1;
    }
    layout->columns = matrix.columns;
    BW_TRY(bw_dataset_assign_columns(reader, error));
    BW_TRY(gather_features(layout, &matrix, &dataset->points, error));
    layout->id = BW_NO_COLUMN;
    BW_TRY(describe(reader, error));
    return layout->label != BW_NO_COLUMN && !reader->labels_path
               ? bw_dataset_classify_samples(reader, &matrix, layout->label * matrix.column_stride,
                                             matrix.row_stride, error)
               : BW_OK;
}
