/* Writes version 5, which SciPy and Octave read too, or 7.3 for an array that is too large for it.
 */
#include "src/io/legend.h"
#include "src/io/metadata_json.h"
#include "src/io/modules/matlab/matlab_module.h"
#include "src/io/recast.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

enum { MOST_VARIABLES = 3, VERSION_5_BYTES = INT32_MAX - 1024 };

typedef struct variable {
    const char *name;
    bw_matlab_type type;
    size_t size[3];
    const void *data;
} variable;

static bool put(mat_t *handle, variable entry)
{
    matvar_t *made = Mat_VarCreate(entry.name, entry.type.class_type, entry.type.data_type,
                                   entry.size[2] > 1 ? 3 : 2, entry.size, (void *)entry.data,
                                   MAT_F_DONT_COPY_DATA);
    const bool written = made && Mat_VarWrite(handle, made, MAT_COMPRESSION_NONE) == 0;
    Mat_VarFree(made);
    return written;
}

/* matio doesn't check its writes. The samples go last, so a full disk shows in them. */
static bool reads_back(const char *file, const variable *last, size_t bytes)
{
    mat_t *handle = Mat_Open(file, MAT_ACC_RDONLY);
    matvar_t *found = handle ? Mat_VarRead(handle, last->name) : NULL;
    const bool same = found && found->data && found->nbytes == bytes &&
                      memcmp(found->data, last->data, bytes) == 0;
    Mat_VarFree(found);
    if (handle) {
        Mat_Close(handle);
    }
    return same;
}

static bool is_out_of_room(int cause)
{
    return cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
}

/* HDF5 crashes at exit once a file has failed to close, so the room is tried first. matio then
 * empties the file. */
static bool lacks_room(const bw_sink *sink, size_t bytes)
{
    enum { OVERHEAD_BYTES = 1 << 20 };
    return fallocate(fileno(sink->stream), 0, 0, (off_t)bytes + OVERHEAD_BYTES) != 0 &&
           is_out_of_room(errno);
}

static bw_status write_variables(const bw_sink *sink, const variable *variables, int32_t count,
                                 size_t bytes, bw_error *error)
{
    const bool large = bytes > VERSION_5_BYTES;
    if (large && lacks_room(sink, bytes)) {
        return BW_FAIL_ERRNO(error, sink->path, "cannot write");
    }
    /* matio's own header has the time in it, and the same input should give the same bytes. */
    errno = 0;
    mat_t *handle = Mat_CreateVer(sink->file,
                                  large ? "MATLAB 7.3 MAT-file, from bandwise"
                                        : "MATLAB 5.0 MAT-file, from bandwise",
                                  large ? MAT_FT_MAT73 : MAT_FT_MAT5);
    bool written = handle != NULL;
    for (int32_t i = 0; written && i < count; i++) {
        written = put(handle, variables[i]);
    }
    written &= handle && Mat_Close(handle) == 0;
    const int cause = errno;
    written = written && reads_back(sink->file, &variables[count - 1], bytes);
    const char *complaint = bw_matlab_take_complaint();
    if (is_out_of_room(cause) || cause == EIO) {
        errno = cause;
        return BW_FAIL_ERRNO(error, sink->path, "cannot write");
    }
    if (!written || complaint) {
        return BW_FAIL(error, BW_ERROR_FILE, "%s: cannot write: %s", sink->path,
                       complaint ? complaint : "the file does not read back");
    }
    return BW_OK;
}

static bw_status write_array(const bw_sink *sink, const bw_raster *array, bw_error *error)
{
    const bw_metadata *metadata = &array->metadata;
    variable variables[MOST_VARIABLES];
    int32_t count = 0;
    char *text = NULL;
    if (!bw_metadata_is_empty(metadata)) {
        text = bw_metadata_dump(bw_metadata_to_json(metadata, array->bands));
        if (!text) {
            return BW_FAIL_MEMORY(error);
        }
        variables[count++] =
            (variable){BW_MATLAB_METADATA, {MAT_C_CHAR, MAT_T_UINT8}, {1, strlen(text)}, text};
    }
    if (metadata->wavelengths) {
        variables[count++] = (variable){"wavelengths",
                                        bw_matlab_type_of(BW_FLOAT64),
                                        {(size_t)array->bands, 1},
                                        metadata->wavelengths};
    }
    variables[count++] =
        (variable){bw_legend_is_map(array) ? "labels" : "cube",
                   bw_matlab_type_of(array->type),
                   {(size_t)array->rows, (size_t)array->columns, (size_t)array->bands},
                   array->data};
    bw_matlab_enter();
    const bw_status status =
        write_variables(sink, variables, count, (size_t)bw_raster_bytes(array), error);
    bw_matlab_leave();
    free(text);
    return status;
}

bw_status bw_matlab_write(const bw_sink *sink, const bw_raster *raster, bw_error *error)
{
    const bw_recast wanted = {.type = raster->type == BW_FLOAT16 ? BW_FLOAT32 : raster->type,
                              .interleave = BW_COLUMN_MAJOR};
    bw_raster array;
    BW_TRY(bw_raster_recast(raster, wanted, &array, error));
    const bw_status status = write_array(sink, &array, error);
    bw_raster_release(&array);
    return status;
}
