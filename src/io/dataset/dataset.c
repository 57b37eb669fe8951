/* Tells a table from a folder of pictures and a cube, and hands it to its reader. */
#include "src/io/dataset/reader.h"

#include <strings.h>
#include <sys/stat.h>

bw_dataset_options bw_dataset_defaults(void)
{
    bw_dataset_options options = {.read = bw_read_defaults()};
    options.read.role = BW_READ_CUBE;
    return options;
}

bool bw_path_is_text_table(const char *path)
{
    static const char *const extensions[] = {".csv", ".tsv", ".txt", ".data"};
    for (int32_t i = 0; i < BW_COUNT(extensions); i++) {
        if (strcasecmp(bw_path_extension(path), extensions[i]) == 0) {
            return true;
        }
    }
    return false;
}

bool bw_path_is_folder(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

/* An array of two dimensions is a table. A picture of one band is a cube. */
static bw_status read_array(bw_dataset_reader *reader, bw_error *error)
{
    bw_dataset *dataset = reader->dataset;
    bw_file_kind kind = BW_FILE_RASTER;
    const char *format = NULL;
    reader->options.read.vectors = true;
    BW_TRY(bw_file_identify(reader->path, &kind, &format, error));
    BW_TRY(bw_raster_read(reader->path, &reader->options.read, &dataset->points, error));
    if (dataset->points.bands == 1 &&
        (strcmp(format, "npy") == 0 || strcmp(format, "matlab") == 0)) {
        return bw_dataset_read_matrix(reader, error);
    }
    dataset->kind = BW_DATASET_CUBE;
    dataset->remarks = "a cube";
    return BW_OK;
}

static bw_status read_dataset(bw_dataset_reader *reader, bw_error *error)
{
    bw_dataset *dataset = reader->dataset;
    const bw_dataset *references = reader->references;
    dataset->layout = reader->layout = bw_arena_zeroed(&dataset->owned, 1, sizeof *reader->layout);
    const char *name = bw_arena_format(&dataset->owned, "%s", reader->path);
    if (!reader->layout || !name) {
        return BW_FAIL_MEMORY(error);
    }
    reader->layout->label = reader->layout->id = BW_NO_COLUMN;
    const bool is_folder = bw_path_is_folder(reader->path);
    if (references ? references->kind == BW_DATASET_PICTURES : is_folder) {
        dataset->kind = BW_DATASET_PICTURES;
        if (reader->labels_path || bw_path_is_text_table(reader->path)) {
            return BW_FAIL_DATASET(reader, error, "%s",
                                   "pictures are compared only with pictures, and their subfolders "
                                   "are their labels");
        }
        BW_TRY(bw_dataset_read_pictures(reader, error));
    } else {
        BW_TRY(bw_path_is_text_table(reader->path) ? bw_dataset_read_text(reader, error)
                                                   : read_array(reader, error));
    }
    dataset->points.name = name;
    return reader->labels_path && dataset->kind == BW_DATASET_TABLE
               ? bw_dataset_read_label_file(reader, error)
               : BW_OK;
}

bw_status bw_dataset_read(const char *path, const char *labels_path, const bw_dataset *references,
                          const bw_dataset_options *options, bw_dataset *dataset, bw_error *error)
{
    *dataset = (bw_dataset){0};
    if (!path || !*path) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "an input has no file name");
    }
    bw_dataset_reader reader = {path, labels_path, references,
                                options ? *options : bw_dataset_defaults(), .dataset = dataset};
    const locale_t locale = bw_locale_enter();
    const bw_status status = read_dataset(&reader, error);
    bw_locale_leave(locale);
    bw_arena_release(&reader.scratch);
    if (status != BW_OK) {
        bw_dataset_release(dataset);
    }
    return status;
}

void bw_dataset_release(bw_dataset *dataset)
{
    if (dataset) {
        bw_raster_release(&dataset->points);
        bw_raster_release(&dataset->labels);
        bw_arena_release(&dataset->owned);
        *dataset = (bw_dataset){0};
    }
}
