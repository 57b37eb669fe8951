/* What the readers of a dataset share. */
#ifndef BW_IO_DATASET_READER_H
#define BW_IO_DATASET_READER_H

#include "host/numbers.h"
#include "src/io/table.h"
#include "src/io/text.h"

#include <bandwise/dataset.h>

#include <inttypes.h>

#define BW_NO_COLUMN (-1)

/* Where a table keeps what, or how pictures were scaled. Queries follow their references'. */
typedef struct bw_dataset_layout {
    int64_t columns, label, id;
    const char **headings; /* NULL without a header */
    int64_t *features;
    int64_t feature_count;
    bool label_is_assumed; /* only because its column is the last */

    bw_image_shape picture_size;
    int32_t channels;
    bool unscaled; /* the pictures have a type whose white is unknown */
} bw_dataset_layout;

/* A column of a text table, as judged from a sample of its rows. */
typedef struct bw_column {
    int64_t filled, numbers; /* cells */
    bool repeats;            /* some value occurs twice */
    bool counts;             /* it goes up by one from row to row */
    double least, greatest;
} bw_column;

typedef struct bw_dataset_reader {
    const char *path, *labels_path;
    const bw_dataset *references; /* NULL: these are they */
    bw_dataset_options options;
    bw_dataset *dataset;
    bw_dataset_layout *layout;
    bw_arena *scratch;

    bw_ragged_table sheet; /* of a text table: only its points' rows */
    bw_column *columns;
    char decimal;
} bw_dataset_reader;

#define BW_FAIL_DATASET(reader, error, format, ...)                                                \
    BW_FAIL(error, BW_ERROR_DATA, "%s: " format, (reader)->path, __VA_ARGS__)

/* rows.c: leaves the points' rows in `sheet`, and fills in `columns` and the layout's headings. */
bw_status bw_dataset_find_rows(bw_dataset_reader *reader, bw_error *error);

/* Reads the sheet without its empty rows and comments. */
bw_status bw_dataset_read_sheet(const char *path, bw_arena **arena, bw_ragged_table *sheet,
                                bw_error *error);

/* "" past the row's end. */
const char *bw_row_cell(const bw_row *row, int64_t column);

/* With either decimal mark. */
bool bw_cell_number(const char *cell, double *value);

/* Empty, or a word for a missing value. */
bool bw_cell_is_missing(const char *cell);

static inline bool bw_column_is_text(const bw_column *column)
{
    return 2 * column->numbers < column->filled;
}

/* headings.c */
bool bw_heading_names_labels(const char *heading);
bool bw_heading_names_notes(const char *heading);
bool bw_heading_names_totals(const char *heading);
bool bw_heading_names_ids(const char *heading);

/* Such as "column 5 (species)". */
typedef struct bw_column_name {
    char text[96];
} bw_column_name;
bw_column_name bw_dataset_column_name(const bw_dataset_layout *layout, int64_t column);

/* The column that an option names. In queries, one that isn't there is BW_NO_COLUMN. */
bw_status bw_dataset_find_column(const bw_dataset_reader *reader, const char *name, int64_t *column,
                                 bw_error *error);

/* columns.c: fills in the rest of the layout. Without `columns`, all hold numbers. */
bw_status bw_dataset_assign_columns(bw_dataset_reader *reader, bw_error *error);

/* classes.c: makes the dataset's labels from one text for each point, or NULL for none. */
bw_status bw_dataset_classify(bw_dataset_reader *reader, const char **texts, bw_error *error);

/* label_file.c: reads `labels_path`, once the points and their identifiers are known. */
bw_status bw_dataset_read_label_file(bw_dataset_reader *reader, bw_error *error);

/* Takes labels from a run of a raster's samples, one for each point. */
bw_status bw_dataset_classify_samples(bw_dataset_reader *reader, const bw_raster *raster,
                                      int64_t first, int64_t stride, bw_error *error);

bool bw_path_is_text_table(const char *path);
bool bw_path_is_folder(const char *path);

/* values.c and pictures.c */
bw_status bw_dataset_read_text(bw_dataset_reader *reader, bw_error *error);
bw_status bw_dataset_read_matrix(bw_dataset_reader *reader, bw_error *error);
bw_status bw_dataset_read_pictures(bw_dataset_reader *reader, bw_error *error);

#endif
