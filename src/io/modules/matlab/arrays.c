/* The arrays of a file, whatever its version. */
#include "host/numbers.h"
#include "src/io/metadata_json.h"
#include "src/io/modules/matlab/matlab_module.h"

#include <string.h>

bw_status bw_matlab_fail_damaged(const bw_matlab_file *file, const char *cause, bw_error *error)
{
    return BW_FAIL(error, BW_ERROR_FORMAT, "%s: damaged MATLAB file: %s; copy it again",
                   file->source->path, cause ? cause : "matio gives no reason");
}

bw_status bw_matlab_add(bw_matlab_file *file, bw_matlab_array array, bool is_text,
                        const size_t *lengths, int rank, bw_error *error)
{
    if (is_text && strcmp(array.name, BW_MATLAB_METADATA) != 0) {
        return BW_OK;
    }
    array.rank = 2;
    for (int i = 0; i < bw_max(rank, BW_COUNT(array.size)); i++) {
        const int64_t length = i >= rank                ? 1
                               : lengths[i] > INT64_MAX ? INT64_MAX
                                                        : (int64_t)lengths[i];
        array.rank = i >= 2 && length != 1 ? i + 1 : array.rank;
        if (i < BW_COUNT(array.size)) {
            array.size[i] = length;
        }
    }
    bw_matlab_array *kept = bw_arena_copy(file->scratch, &array, 1, sizeof array),
                    **last = &file->arrays;
    while (*last) {
        last = &(*last)->next;
    }
    if (is_text) {
        file->metadata = kept;
    } else {
        *last = kept;
    }
    return kept ? BW_OK : BW_FAIL_MEMORY(error);
}

bw_status bw_matlab_list(bw_matlab_file *file, bw_error *error)
{
    enum { VERSION_OFFSET = 124 };
    const char *head = file->source->head, *version = head + VERSION_OFFSET;
    const bool is_5 = version[0] + version[1] == 1 && strncmp(head, "\x89HDF", 4) != 0;
    file->version = is_5 ? &bw_matlab_version_5 : &bw_matlab_version_7_3;
    return file->version->list(file, error);
}

bw_status bw_matlab_describe(const bw_matlab_file *file, const bw_matlab_array *array,
                             bw_raster *raster, bw_error *error)
{
    const char *path = file->source->path;
    if (array->is_complex || array->rank > 3) {
        return BW_FAIL(error, BW_ERROR_FORMAT, "%s: %s %s", path, array->name,
                       array->is_complex
                           ? "holds complex data; save its real part or its magnitude"
                           : "has over three dimensions; reshape it to rows x columns x bands");
    }
    const int64_t *size = array->size;
    BW_TRY(bw_raster_check_size(path, size[0], size[1], size[2], error));
    *raster = bw_raster_view(NULL, array->type, size[0], size[1], size[2], BW_COLUMN_MAJOR);
    return BW_OK;
}

bw_status bw_matlab_load(const bw_matlab_file *file, const bw_matlab_array *array,
                         bw_raster *raster, bw_error *error)
{
    BW_TRY(bw_matlab_describe(file, array, raster, error));
    char *name = bw_arena_format(file->scratch, "%s", array->name);
    return name ? file->version->load(file, name, raster, error) : BW_FAIL_MEMORY(error);
}

bw_status bw_matlab_load_metadata(const bw_matlab_file *file, bw_raster *raster, bw_error *error)
{
    if (file->metadata->size[1] > BW_MAX_HEADER_BYTES) {
        return BW_FAIL(error, BW_ERROR_FORMAT,
                       "%s: its text " BW_MATLAB_METADATA " is past the limit of 64 MiB",
                       file->source->path);
    }
    bw_raster letters = {0};
    const bw_status status = bw_matlab_load(file, file->metadata, &letters, error);
    char *text = status == BW_OK ? bw_arena_zeroed(file->scratch, letters.columns + 1, 1) : NULL;
    for (int64_t i = 0; text && i < letters.columns; i++) {
        const double letter = bw_raster_sample(&letters, 0, i, 0);
        text[i] = (char)(letter >= 0 && letter <= INT8_MAX ? (int)letter : '?');
    }
    bw_raster_release(&letters);
    BW_TRY(status);
    return text ? bw_metadata_from_text(file->source->path, text, raster, error)
                : BW_FAIL_MEMORY(error);
}
