/* Finds the one array of a file that is its cube or its label map. */
#include "host/numbers.h"
#include "host/text.h"
#include "src/io/modules/matlab/matlab_module.h"
#include "src/io/shape.h"
#include "src/io/wavelengths.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

typedef bool array_test(const bw_matlab_array *array, const bw_read_options *options);

static bool is_anything(const bw_matlab_array *array, const bw_read_options *options)
{
    (void)options;
    return array->size[0] > 0 && array->size[1] > 0;
}

static bool is_cube(const bw_matlab_array *array, const bw_read_options *options)
{
    return is_anything(array, options) && array->rank >= 3;
}

static bool is_matrix(const bw_matlab_array *array, const bw_read_options *options)
{
    const int64_t rows = array->size[0], columns = array->size[1];
    const bw_image_shape shape = options->shape;
    const bool is_vector = rows == 1 || columns == 1;
    if (array->rank != 2 || !shape.rows) {
        return array->rank == 2 && rows > 1 && columns > 1;
    }
    return options->role == BW_READ_LABELS
               ? (rows == shape.rows && columns == shape.columns) ||
                     (is_vector && bw_image_shape_fits_matrix(shape, rows, columns))
               : !is_vector && bw_image_shape_fits_matrix(shape, rows, columns);
}

/* The arrays that pass a test: their count, the last of them, and their names and sizes. */
typedef struct selection {
    int32_t count;
    const bw_matlab_array *array;
    char list[600];
} selection;

static selection select_arrays(const bw_matlab_file *file, array_test *test)
{
    selection found = {0};
    for (const bw_matlab_array *array = file->arrays; array; array = array->next) {
        if (test(array, file->options)) {
            char entry[160], bands[32] = "";
            if (array->rank > 2) {
                snprintf(bands, sizeof bands, " x %" PRId64, array->size[2]);
            }
            snprintf(entry, sizeof entry, "%.64s (%" PRId64 " x %" PRId64 "%s)", array->name,
                     array->size[0], array->size[1], bands);
            bw_list_append(found.list, sizeof found.list, ", ", entry);
            found.array = array;
            found.count++;
        }
    }
    return found;
}

static const bw_matlab_array *find_named(const bw_matlab_file *file, const char *name)
{
    const bw_matlab_array *array = name ? file->arrays : NULL;
    while (array && strcmp(array->name, name) != 0) {
        array = array->next;
    }
    return array;
}

/* The length is 0 if there is no such scalar. */
static bw_status read_length(const bw_matlab_file *file, const char *name, int32_t *length,
                             bw_error *error)
{
    const bw_matlab_array *array = find_named(file, name);
    *length = 0;
    if (!array || array->is_complex || array->rank != 2 || array->size[0] != 1 ||
        array->size[1] != 1) {
        return BW_OK;
    }
    bw_raster scalar = {0};
    const bw_status status = bw_matlab_load(file, array, &scalar, error);
    const double value = status == BW_OK ? bw_raster_sample(&scalar, 0, 0, 0) : 0;
    *length = value >= 1 && value <= INT32_MAX ? (int32_t)value : 0;
    bw_raster_release(&scalar);
    return status;
}

/* A matrix may be a grey picture or the spectra of a cube. Unmixing data sets, which are the
 * latter, state their shape but not the order of their pixels. */
static bw_status check_matrix(const bw_matlab_file *file, const bw_matlab_array *array,
                              bw_error *error)
{
    const bw_read_options *options = file->options;
    if (array->rank != 2 || options->shape.rows || options->role == BW_READ_LABELS ||
        file->metadata) {
        return BW_OK;
    }
    bw_image_shape stated;
    BW_TRY(read_length(file, "nRow", &stated.rows, error));
    BW_TRY(read_length(file, "nCol", &stated.columns, error));
    const bool lists_pixels = bw_image_shape_fits_matrix(stated, array->size[0], array->size[1]);
    if (options->role == BW_READ_ANYTHING && (!lists_pixels || options->variable)) {
        return BW_OK;
    }
    char shape[96] = "ROWSxCOLUMNS";
    if (lists_pixels) {
        snprintf(shape, sizeof shape, "%dx%d, as its nRow and nCol say", stated.rows,
                 stated.columns);
    }
    return BW_FAIL(error, BW_ERROR_DATA,
                   "%s: %s is a matrix of %" PRId64 " x %" PRId64 ", not a cube; if it is bands x "
                   "pixels, give the image's shape with --shape %s",
                   file->source->path, array->name, array->size[0], array->size[1], shape);
}

static bw_status choose(const bw_matlab_file *file, const bw_matlab_array **chosen, bw_error *error)
{
    const bw_read_options *options = file->options;
    const char *path = file->source->path;
    const bool labels = options->role == BW_READ_LABELS;
    const char *name = labels ? options->labels_variable : options->variable;
    const selection all = select_arrays(file, is_anything);
    selection found = labels ? (selection){0} : select_arrays(file, is_cube);
    found = found.count ? found : select_arrays(file, is_matrix);
    found = found.count || all.count != 1 ? found : all;

    /* One name serves all the label maps of a run, so one without a choice need not have it. */
    *chosen = name ? find_named(file, name) : NULL;
    if (!name && !found.count && file->metadata) {
        *chosen = find_named(file, "cube"); /* one row or column, beside its wavelength */
    }
    if (*chosen || (found.count == 1 && (!name || labels))) {
        *chosen = *chosen ? *chosen : found.array;
        return check_matrix(file, *chosen, error);
    }
    if (!all.count) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: it holds no numeric array; save the one that you need as a full array, "
                       "outside any cell",
                       path);
    }
    if (name) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s: it has no array named %s; it has %s", path, name,
                       all.list);
    }
    return BW_FAIL(error, BW_ERROR_DATA,
                   "%s: %s of its arrays could be the %s; name one with --%s: %s", path,
                   found.count ? "several" : "none", labels ? "label map" : "cube",
                   labels ? "labels-variable" : "variable", found.count ? found.list : all.list);
}

static bool names_wavelengths(const bw_matlab_array *array, int64_t bands)
{
    const char *dot = strrchr(array->name, '.'), *name = dot ? dot + 1 : array->name;
    return array->rank == 2 && !array->is_complex && bands > 1 &&
           bw_min(array->size[0], array->size[1]) == 1 &&
           bw_max(array->size[0], array->size[1]) == bands &&
           (strncasecmp(name, "wav", 3) == 0 || strcasecmp(name, "lambda") == 0 ||
            strcasecmp(name, "wl") == 0 || strcasecmp(name, "wvl") == 0);
}

static bw_status read_wavelengths(const bw_matlab_file *file, bw_raster *cube, bw_error *error)
{
    const bw_matlab_array *array = file->arrays;
    while (array && !names_wavelengths(array, cube->bands)) {
        array = array->next;
    }
    if (!array) {
        return BW_OK;
    }
    double *values = bw_arena_zeroed(&cube->owned, cube->bands, sizeof *values);
    bw_raster vector = {0};
    const bw_status status =
        values ? bw_matlab_load(file, array, &vector, error) : BW_FAIL_MEMORY(error);
    if (status == BW_OK) {
        bw_raster_read_run(&vector, 0, 1, cube->bands, values);
        const char *unit = bw_wavelength_unit_is_wavenumber(array->name) ? "wavenumber" : NULL;
        cube->metadata.wavelengths =
            bw_wavelengths_convert(unit, values, cube->bands) ? values : NULL;
    }
    bw_raster_release(&vector);
    return status;
}

static bw_status read_file(bw_matlab_file *file, bw_raster *raster, bw_error *error)
{
    const bw_read_options *options = file->options;
    const bw_matlab_array *array = NULL;
    BW_TRY(bw_matlab_list(file, error));
    BW_TRY(choose(file, &array, error));
    BW_TRY(
        (options->metadata_only ? bw_matlab_describe : bw_matlab_load)(file, array, raster, error));
    BW_TRY(bw_image_shape_apply(file->source->path, options->shape,
                                options->pixel_order != BW_PIXELS_BY_ROWS, raster, error));
    BW_TRY(read_wavelengths(file, raster, error));
    /* The metadata says nothing of arrays that were added to the file later. */
    const bool own = strcmp(array->name, "cube") == 0 || strcmp(array->name, "labels") == 0;
    return file->metadata && own ? bw_matlab_load_metadata(file, raster, error) : BW_OK;
}

bw_status bw_matlab_read(const bw_file *source, const bw_read_options *options, bw_arena **scratch,
                         bw_raster *raster, bw_error *error)
{
    bw_matlab_file file = {.source = source, .scratch = scratch, .options = options};
    bw_matlab_enter();
    const bw_status status = read_file(&file, raster, error);
    bw_matlab_leave();
    return status;
}
