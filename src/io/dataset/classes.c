/* Turns the text of labels into a label map and its legend. */
#include "host/rasters/raster.h"
#include "src/io/dataset/reader.h"
#include "src/io/labels/legend.h"

#include <bandwise/compare.h>

#include <math.h>
#include <strings.h>

/* A last column of so many rows, most of them different, is hardly labels. */
enum { TELLING_ROWS = 20 };

typedef struct labelling {
    bw_dataset_reader *reader;
    const char *path;
    const char **names; /* the distinct texts, sorted */
    int64_t count;
    bw_class *classes; /* one for each name */
} labelling;

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static int compare_ignoring_case(const void *left, const void *right)
{
    return strcasecmp(((const bw_class *)left)->name, ((const bw_class *)right)->name);
}

/* 3.0 and +3 are 3, but 003 is a code whose zeros must come back. */
static bool is_whole(const char *text, int32_t *label)
{
    double value = 0;
    const bool whole =
        bw_cell_number(text, &value) && value == floor(value) && fabs(value) <= INT32_MAX;
    *label = whole ? (int32_t)value : 0;
    return whole && !(text[0] == '0' && text[1] >= '0' && text[1] <= '9');
}

static const bw_class *known_class(const bw_dataset_reader *reader, const char *name)
{
    const bw_metadata *legend = reader->references ? &reader->references->labels.metadata : NULL;
    int32_t label = 0;
    const bool whole = is_whole(name, &label);
    for (int32_t i = 0; legend && i < legend->class_count; i++) {
        const bw_class *entry = &legend->classes[i];
        if ((entry->name && strcmp(entry->name, name) == 0) ||
            (whole && entry->label == label && !reader->references->has_named_labels)) {
            return entry;
        }
    }
    return NULL;
}

/* Takes off the apostrophe that keeps a formula as text, and the marks of a missing label. */
static bw_status list_names(labelling *job, const char **texts, int64_t rows, bw_error *error)
{
    bw_dataset_reader *reader = job->reader;
    job->names = bw_arena_zeroed(&reader->scratch, rows, sizeof *job->names);
    if (!job->names) {
        return BW_FAIL_MEMORY(error);
    }
    int64_t listed = 0;
    for (int64_t i = 0; i < rows; i++) {
        const char *text = texts[i] ? texts[i] : "";
        text += *text == '\'' && bw_table_is_formula(text + 1);
        const bool missing = !*text || (reader->references && bw_cell_is_missing(text) &&
                                        !known_class(reader, text));
        texts[i] = missing ? NULL : bw_text_to_utf8(&reader->scratch, text);
        if (!missing && !texts[i]) {
            return BW_FAIL_MEMORY(error);
        }
        job->names[listed] = texts[i];
        listed += !missing && (listed == 0 || strcmp(job->names[listed - 1], texts[i]) != 0);
    }
    qsort((void *)job->names, (size_t)listed, sizeof *job->names, compare_texts);
    for (int64_t i = 0; i < listed; i++) {
        if (i == 0 || strcmp(job->names[i], job->names[job->count - 1]) != 0) {
            job->names[job->count++] = job->names[i];
        }
    }
    return BW_OK;
}

/* Single letters, as in an alphabet of both cases, are taken as they are. */
static bw_status check_case(const labelling *job, bw_error *error)
{
    bw_dataset_reader *reader = job->reader;
    const bw_metadata *known =
        reader->references ? &reader->references->labels.metadata : &(bw_metadata){0};
    bw_class *all = bw_arena_zeroed(&reader->scratch, job->count + known->class_count, sizeof *all);
    if (!all) {
        return BW_FAIL_MEMORY(error);
    }
    size_t count = 0;
    for (int64_t i = 0; i < job->count + known->class_count; i++) {
        all[count].name = i < job->count ? job->names[i] : known->classes[i - job->count].name;
        count += all[count].name && all[count].name[1];
    }
    qsort(all, count, sizeof *all, compare_ignoring_case);
    for (size_t i = 1; i < count && !reader->options.match_case; i++) {
        if (compare_ignoring_case(&all[i - 1], &all[i]) == 0 &&
            strcmp(all[i - 1].name, all[i].name) != 0) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: the labels '%.60s' and '%.60s' are ambiguous; spell them alike, or "
                           "add --match-case if they are different classes",
                           job->path, all[i - 1].name, all[i].name);
        }
    }
    return BW_OK;
}

static bw_status number_classes(labelling *job, bw_error *error)
{
    bw_dataset_reader *reader = job->reader;
    bw_dataset *dataset = reader->dataset;
    job->classes = bw_arena_zeroed(&reader->scratch, job->count, sizeof *job->classes);
    if (!job->classes) {
        return BW_FAIL_MEMORY(error);
    }
    const bw_metadata *known =
        reader->references ? &reader->references->labels.metadata : &(bw_metadata){0};
    int32_t highest = known->class_count ? known->classes[known->class_count - 1].label : 0;
    dataset->has_named_labels = reader->references && reader->references->has_named_labels;
    for (int64_t i = 0; i < job->count; i++) {
        dataset->has_named_labels |= !is_whole(job->names[i], &job->classes[i].label);
    }
    if (dataset->has_named_labels && reader->references &&
        reader->references->kind == BW_DATASET_CUBE && !reader->references->labels.data) {
        return BW_FAIL(
            error, BW_ERROR_DATA,
            "%s: its labels are text; give the numbers that the references' label map uses",
            job->path);
    }
    for (int64_t i = 0; i < job->count && dataset->has_named_labels; i++) {
        const bw_class *entry = known_class(reader, job->names[i]);
        highest += !entry && highest < INT32_MAX;
        job->classes[i].label = entry ? entry->label : highest;
        if (!bw_arena_keep_text(&dataset->owned, entry ? entry->name : job->names[i],
                                &job->classes[i].name)) {
            return BW_FAIL_MEMORY(error);
        }
    }
    return BW_OK;
}

/* A column that only its place makes the labels must look like them. */
static bw_status check_assumed(const labelling *job, int64_t rows, bw_error *error)
{
    const bw_dataset_reader *reader = job->reader;
    const char *fault = NULL;
    for (int64_t i = 0; i < job->count; i++) {
        double value = 0;
        fault = bw_cell_number(job->names[i], &value) && value != floor(value) ? "has fractions"
                                                                               : fault;
    }
    if (!fault && !reader->references && rows >= TELLING_ROWS) {
        fault = job->count == 1         ? "has only one value"
                : 2 * job->count > rows ? "has mostly different values"
                                        : NULL;
    }
    if (fault && reader->layout->label_is_assumed) {
        return BW_FAIL_DATASET(reader, error,
                               "%s is the last, but %s, so it isn't taken for the labels; name "
                               "theirs with --label-column, or their file with --labels",
                               bw_dataset_column_name(reader->layout, reader->layout->label).text,
                               fault);
    }
    return BW_OK;
}

/* Numbers that are written in two ways are one class. */
static bw_status fill_legend(const labelling *job, bw_raster *labels, bw_error *error)
{
    bw_class *legend = bw_arena_copy(&labels->owned, job->classes, job->count, sizeof *legend);
    labels->name = bw_arena_format(&labels->owned, "%s", job->path);
    if (!legend || !labels->name) {
        return BW_FAIL_MEMORY(error);
    }
    bw_legend_sort(legend, (int32_t)job->count);
    labels->metadata =
        (bw_metadata){.classes = legend, .has_no_data = true, .no_data = BW_TABLE_NO_LABEL};
    for (int64_t i = 0; i < job->count; i++) {
        if (i == 0 || legend[i].label != legend[labels->metadata.class_count - 1].label) {
            legend[labels->metadata.class_count++] = legend[i];
        }
    }
    return BW_OK;
}

static int32_t label_of(const labelling *job, const char *name)
{
    int64_t low = 0;
    for (int64_t high = job->count - 1; low < high;) {
        const int64_t middle = (low + high) / 2;
        const bool later = strcmp(job->names[middle], name) < 0;
        low = later ? middle + 1 : low;
        high = later ? high : middle;
    }
    return job->classes[low].label;
}

bw_status bw_dataset_classify(bw_dataset_reader *reader, const char **texts, bw_error *error)
{
    labelling job = {reader, .path = reader->labels_path ? reader->labels_path : reader->path};
    bw_raster *labels = &reader->dataset->labels;
    const int64_t rows = reader->dataset->points.rows;
    BW_TRY(list_names(&job, texts, rows, error));
    if (job.count == 0) {
        return BW_OK;
    }
    BW_TRY(check_assumed(&job, rows, error));
    BW_TRY(check_case(&job, error));
    BW_TRY(number_classes(&job, error));
    BW_TRY(bw_raster_create(BW_INT32, rows, 1, 1, BW_BSQ, labels, error));
    for (int64_t i = 0; i < rows; i++) {
        ((int32_t *)labels->data)[i] = texts[i] ? label_of(&job, texts[i]) : BW_TABLE_NO_LABEL;
    }
    return fill_legend(&job, labels, error);
}

bw_status bw_dataset_classify_samples(bw_dataset_reader *reader, const bw_raster *raster,
                                      int64_t first, int64_t stride, bw_error *error)
{
    const int64_t rows = reader->dataset->points.rows;
    const char **texts = bw_arena_zeroed(&reader->scratch, rows, sizeof *texts);
    bw_number_text *numbers = bw_arena_bulk(&reader->scratch, rows, sizeof *numbers);
    if (!texts || !numbers) {
        return BW_FAIL_MEMORY(error);
    }
    for (int64_t i = 0; i < rows; i++) {
        double value = 0;
        bw_raster_read_run(raster, first + i * stride, 0, 1, &value);
        numbers[i] = bw_text_from_number(value);
        texts[i] = isfinite(value) ? numbers[i].text : NULL;
    }
    return bw_dataset_classify(reader, texts, error);
}
