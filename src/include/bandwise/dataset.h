/* Points and their labels from files, for the k-NN classifier, and its results as tables.
 *
 * A table has a row for each point. Its header, labels and identifiers are recognised as
 * docs/knn.md describes, and where they could be read in two ways the error names the option that
 * decides. A folder has a subfolder of pictures for each class; one of queries may instead hold the
 * pictures itself. Any other file is a cube. */
#ifndef BANDWISE_DATASET_H
#define BANDWISE_DATASET_H

#include <bandwise/files.h>
#include <bandwise/knn.h>

typedef enum bw_dataset_kind {
    BW_DATASET_TABLE,
    BW_DATASET_PICTURES,
    BW_DATASET_CUBE
} bw_dataset_kind;

typedef enum bw_header_row { BW_HEADER_AUTO, BW_HEADER_YES, BW_HEADER_NO } bw_header_row;

typedef enum bw_decimal_mark {
    BW_DECIMAL_AUTO,
    BW_DECIMAL_POINT,
    BW_DECIMAL_COMMA
} bw_decimal_mark;

/* A column is given by its heading or by its number, from 1. "none" says that there is none. */
typedef struct bw_dataset_options {
    bw_read_options read; /* for files other than text and pictures */
    const char *label_column, *id_column;
    const char *ignored_columns; /* separated by commas */
    bw_header_row header;
    bw_decimal_mark decimal;
    bool match_case; /* labels that differ only in case are different classes, and not an error */
    /* To which reference pictures are scaled. Zero: their own if they share one that has at most
     * BW_MAX_BANDS values, else 32 × 32. */
    bw_image_shape picture_size;
} bw_dataset_options;

typedef struct bw_dataset {
    bw_dataset_kind kind;
    bw_raster points; /* but for a cube, one column with a row for each point */
    /* On the points' grid; zeroed if there are none. Whole numbers are their own labels. Names are
     * numbered from 1 in byte order, and the legend has them. */
    bw_raster labels;
    bool has_named_labels;
    const char *const *ids; /* for each row, its identifier or its picture's path; or NULL */
    const char *id_heading;
    const char *remarks; /* how its columns or pictures were taken, for the user to check */
    struct bw_dataset_layout *layout;
    struct bw_arena *owned;
} bw_dataset;

BW_API bw_dataset_options bw_dataset_defaults(void);

/* Reads references, or with `references` queries, whose features and classes then follow theirs.
 * `labels_path` is NULL, or a file with a label for each row of a table. It is not read for a cube,
 * whose label map the caller may put in `labels`. Text is read from a file named .csv, .tsv, .txt
 * or .data. `options` may be NULL. */
BW_API bw_status bw_dataset_read(const char *path, const char *labels_path,
                                 const bw_dataset *references, const bw_dataset_options *options,
                                 bw_dataset *dataset, bw_error *error);

/* Accepts NULL and a zeroed dataset. */
BW_API void bw_dataset_release(bw_dataset *dataset);

/* Both write to a reserved output. For queries that are a table or pictures, a CSV file or a
 * document gets a header and a row for each query, which starts with any identifier. Text that a
 * spreadsheet would take for a formula gets an apostrophe before it. Otherwise they write the
 * result's map and its neighbours as rasters. */
BW_API bw_status bw_outputs_write_predictions(bw_outputs *outputs, const char *path,
                                              const bw_dataset *queries,
                                              const bw_knn_result *result, bw_error *error);
BW_API bw_status bw_outputs_write_neighbours(bw_outputs *outputs, const char *path,
                                             const bw_dataset *references,
                                             const bw_dataset *queries, const bw_knn_result *result,
                                             bw_error *error);

/* The same for the distances alone. */
BW_API bw_status bw_outputs_write_distances(bw_outputs *outputs, const char *path,
                                            const bw_dataset *queries, const bw_knn_result *result,
                                            bw_error *error);

#endif
