/* Decides which of a table's columns are its features, its labels and its identifiers. */
#include "src/io/dataset/reader.h"

#include <strings.h>

#define NAME(column) bw_dataset_column_name(reader->layout, column).text

typedef bool (*column_test)(const bw_dataset_reader *reader, int64_t column);

static const char *heading_of(const bw_dataset_reader *reader, int64_t column)
{
    return reader->layout->headings ? reader->layout->headings[column] : "";
}

static bool is_text(const bw_dataset_reader *reader, int64_t column)
{
    return reader->columns && bw_column_is_text(&reader->columns[column]);
}

/* Empty and unnamed, or for remarks. */
static bool is_idle(const bw_dataset_reader *reader, int64_t column)
{
    const char *heading = heading_of(reader, column);
    if (bw_heading_names_notes(heading)) {
        return is_text(reader, column) || !reader->columns[column].filled;
    }
    return reader->columns && !reader->columns[column].filled && !*heading;
}

static bool counts_rows(const bw_dataset_reader *reader, int64_t column)
{
    return reader->columns && reader->columns[column].counts;
}

static bool has_label_heading(const bw_dataset_reader *reader, int64_t column)
{
    return bw_heading_names_labels(heading_of(reader, column));
}

/* pandas and R leave the heading of their row names empty. */
static bool has_id_heading(const bw_dataset_reader *reader, int64_t column)
{
    const char *heading = heading_of(reader, column);
    return reader->layout->headings && (*heading ? bw_heading_names_ids(heading) : column == 0);
}

static bool is_repeating_text(const bw_dataset_reader *reader, int64_t column)
{
    return is_text(reader, column) && reader->columns[column].repeats &&
           !has_id_heading(reader, column);
}

static bool identifies(const bw_dataset_reader *reader, int64_t column)
{
    return has_id_heading(reader, column) ||
           (is_text(reader, column) && !reader->columns[column].repeats);
}

/* Until the end, `features` lists the columns that have no other use. */
static void set_aside(bw_dataset_layout *layout, int64_t column)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < layout->feature_count; i++) {
        if (layout->features[i] != column) {
            layout->features[kept++] = layout->features[i];
        }
    }
    layout->feature_count = kept;
}

/* The first free column that passes, at or after `from`. */
static int64_t first_free(const bw_dataset_reader *reader, column_test test, int64_t from)
{
    const bw_dataset_layout *layout = reader->layout;
    for (int64_t i = 0; i < layout->feature_count; i++) {
        if (layout->features[i] >= from && test(reader, layout->features[i])) {
            return layout->features[i];
        }
    }
    return BW_NO_COLUMN;
}

static bw_status take_named(bw_dataset_reader *reader, const char *name, int64_t *column,
                            bw_error *error)
{
    BW_TRY(name ? bw_dataset_find_column(reader, name, column, error) : BW_OK);
    set_aside(reader->layout, *column);
    return BW_OK;
}

static bw_status take_options(bw_dataset_reader *reader, bw_error *error)
{
    const bw_dataset_options *options = &reader->options;
    BW_TRY(take_named(reader, options->label_column, &reader->layout->label, error));
    BW_TRY(take_named(reader, options->id_column, &reader->layout->id, error));
    char *rest = bw_arena_format(&reader->scratch, "%s",
                                 options->ignored_columns ? options->ignored_columns : "");
    if (!rest) {
        return BW_FAIL_MEMORY(error);
    }
    while (rest && *rest) {
        BW_TRY(take_named(reader, bw_text_trim(strsep(&rest, ",")), &(int64_t){0}, error));
    }
    return BW_OK;
}

static bw_status take_labels_by(bw_dataset_reader *reader, column_test test, bw_error *error)
{
    bw_dataset_layout *layout = reader->layout;
    if (layout->label != BW_NO_COLUMN || reader->options.label_column) {
        return BW_OK;
    }
    layout->label = first_free(reader, test, 0);
    const int64_t rival = first_free(reader, test, layout->label + 1);
    if (layout->label != BW_NO_COLUMN && rival != BW_NO_COLUMN) {
        return BW_FAIL_DATASET(reader, error,
                               "the labels could be %s or %s; name one with --label-column",
                               NAME(layout->label), NAME(rival));
    }
    set_aside(layout, layout->label);
    return BW_OK;
}

static bool is_last_text(const bw_dataset_reader *reader, int64_t column)
{
    const bw_dataset_layout *layout = reader->layout;
    return column == layout->features[layout->feature_count - 1] && is_text(reader, column) &&
           !has_id_heading(reader, column);
}

/* By their headings and their text. */
static bw_status take_evident(bw_dataset_reader *reader, bw_error *error)
{
    bw_dataset_layout *layout = reader->layout;
    for (int64_t idle = 0; (idle = first_free(reader, is_idle, 0)) != BW_NO_COLUMN;) {
        set_aside(layout, idle);
    }
    BW_TRY(take_labels_by(reader, has_label_heading, error));
    BW_TRY(take_labels_by(reader, is_repeating_text, error));
    BW_TRY(take_labels_by(reader, is_last_text, error));
    for (int64_t id = 0;
         !reader->options.id_column && (id = first_free(reader, identifies, 0)) != BW_NO_COLUMN;) {
        layout->id = layout->id == BW_NO_COLUMN ? id : layout->id;
        set_aside(layout, id);
    }
    return BW_OK;
}

static void take_last_as_labels(bw_dataset_layout *layout)
{
    if (layout->feature_count > 0) {
        layout->label = layout->features[--layout->feature_count];
        layout->label_is_assumed = true;
    }
}

static bw_status assign_references(bw_dataset_reader *reader, bw_error *error)
{
    bw_dataset_layout *layout = reader->layout;
    BW_TRY(take_options(reader, error));
    BW_TRY(take_evident(reader, error));
    if (layout->label == BW_NO_COLUMN && !reader->options.label_column && !reader->labels_path) {
        take_last_as_labels(layout);
    }
    const int64_t text = first_free(reader, is_text, 0);
    if (text != BW_NO_COLUMN) {
        return BW_FAIL_DATASET(reader, error,
                               "%s holds text such as '%.40s', and features are numbers; leave it "
                               "out with --ignore-columns",
                               NAME(text), bw_row_cell(reader->sheet.rows, text));
    }
    if (!reader->options.id_column && layout->feature_count > 1 && layout->features[0] == 0 &&
        counts_rows(reader, 0)) {
        return BW_FAIL_DATASET(reader, error,
                               "%s is ambiguous: it counts the rows, as an identifier would; add "
                               "--id-column 1, or --id-column none if it is a feature",
                               NAME(0));
    }
    return BW_OK;
}

/* Of equal headings, the first that is still free. */
static int64_t take_like(bw_dataset_reader *reader, int64_t known_column)
{
    bw_dataset_layout *layout = reader->layout;
    const char *const *known = reader->references->layout->headings;
    int64_t found = BW_NO_COLUMN;
    for (int64_t i = layout->feature_count - 1; known_column != BW_NO_COLUMN && i >= 0; i--) {
        const char *heading = layout->headings[layout->features[i]];
        if (strcmp(heading, known[known_column]) == 0 ||
            (found == BW_NO_COLUMN && strcasecmp(heading, known[known_column]) == 0)) {
            found = layout->features[i];
        }
    }
    set_aside(layout, found);
    return found;
}

static bw_status follow_headings(bw_dataset_reader *reader, bw_error *error)
{
    bw_dataset_layout *layout = reader->layout;
    const bw_dataset_layout *known = reader->references->layout;
    int64_t *features =
        bw_arena_zeroed(&reader->dataset->owned, known->feature_count, sizeof *features);
    if (!features) {
        return BW_FAIL_MEMORY(error);
    }
    layout->id = take_like(reader, known->id);
    for (int64_t i = 0; i < known->feature_count; i++) {
        features[i] = take_like(reader, known->features[i]);
        if (features[i] == BW_NO_COLUMN) {
            return BW_FAIL_DATASET(reader, error,
                                   "no column is headed '%.60s', as a feature of %s is; give both "
                                   "the same headings, or leave it out with --ignore-columns",
                                   known->headings[known->features[i]],
                                   reader->references->points.name);
        }
    }
    layout->label = take_like(reader, known->label);
    BW_TRY(take_labels_by(reader, has_label_heading, error));
    layout->id = layout->id == BW_NO_COLUMN ? first_free(reader, identifies, 0) : layout->id;
    layout->features = features;
    layout->feature_count = known->feature_count;
    return BW_OK;
}

/* The references' columns, or those without the one of their labels. */
static void follow_places(bw_dataset_layout *layout, const bw_dataset_layout *known)
{
    const int64_t gap = layout->columns < known->columns ? known->label : INT64_MAX;
    layout->label = layout->columns < known->columns ? BW_NO_COLUMN : known->label;
    layout->label_is_assumed = known->label_is_assumed;
    layout->id = known->id - (known->id > gap);
    layout->feature_count = known->feature_count;
    for (int64_t i = 0; i < known->feature_count; i++) {
        layout->features[i] = known->features[i] - (known->features[i] > gap);
    }
}

static bw_status assign_queries(bw_dataset_reader *reader, bw_error *error)
{
    bw_dataset_layout *layout = reader->layout;
    const bw_dataset_layout *known = reader->references->layout;
    const int64_t wanted = reader->references->points.bands;
    if (layout->headings && known->headings) {
        return follow_headings(reader, error);
    }
    if (layout->columns == wanted && !layout->headings && !is_text(reader, wanted - 1)) {
        return BW_OK;
    }
    /* With an identifier and a label, one column fewer could lack either. */
    const bool lacks_label =
        known->label != BW_NO_COLUMN && layout->columns == known->columns - 1 &&
        (known->id == BW_NO_COLUMN || is_text(reader, 0) || counts_rows(reader, 0));
    if (!layout->headings && layout->columns == wanted + 1 && known->id == BW_NO_COLUMN &&
        known->label != 0 && !reader->options.id_column && counts_rows(reader, 0)) {
        return BW_FAIL_DATASET(reader, error, "%s",
                               "column 1 is ambiguous: it counts the rows, as an identifier would; "
                               "remove it, or add --id-column none if it is a feature");
    }
    if (!layout->headings &&
        (lacks_label || (layout->columns == known->columns && known->columns > wanted))) {
        follow_places(layout, known);
        return BW_OK;
    }
    BW_TRY(take_options(reader, error));
    BW_TRY(take_evident(reader, error));
    if (layout->label == BW_NO_COLUMN && layout->feature_count == wanted + 1 &&
        !reader->labels_path && !counts_rows(reader, layout->features[0]) &&
        (known->id == BW_NO_COLUMN || layout->id != BW_NO_COLUMN)) {
        take_last_as_labels(layout);
    }
    if (layout->feature_count != wanted) {
        return BW_FAIL_DATASET(reader, error,
                               "it has %" PRId64 " columns of numbers, but %s has %" PRId64
                               " features; give both the same columns, or a header each",
                               layout->feature_count, reader->references->points.name, wanted);
    }
    return BW_OK;
}

bw_status bw_dataset_assign_columns(bw_dataset_reader *reader, bw_error *error)
{
    bw_dataset_layout *layout = reader->layout;
    layout->features = bw_arena_zeroed(&reader->dataset->owned, layout->columns, sizeof(int64_t));
    if (!layout->features) {
        return BW_FAIL_MEMORY(error);
    }
    for (; layout->feature_count < layout->columns; layout->feature_count++) {
        layout->features[layout->feature_count] = layout->feature_count;
    }
    BW_TRY(reader->references ? assign_queries(reader, error) : assign_references(reader, error));
    if (layout->feature_count == 0 || layout->feature_count > BW_MAX_BANDS) {
        return BW_FAIL_DATASET(reader, error,
                               "it has %" PRId64 " columns of features; each row should be one "
                               "point, of 1 to %d numbers",
                               layout->feature_count, BW_MAX_BANDS);
    }
    return BW_OK;
}
