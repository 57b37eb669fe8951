/* Writes version 5, which SciPy and Octave read too, or 7.3 for an array that is too large for it.
 * matio takes an array only whole, so it writes just the small ones. */
#include "host/numbers.h"
#include "src/io/dense.h"
#include "src/io/labels/legend.h"
#include "src/io/metadata_json.h"
#include "src/io/modules/matlab/matlab_module.h"
#include "src/io/modules/room.h"
#include "src/io/recast.h"

#include <errno.h>
#include <string.h>

enum { MOST_VARIABLES = 2, VERSION_5_BYTES = INT32_MAX - 1024 };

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

/* All of a variable of version 5 but its samples and their padding. */
static void begin_version_5(FILE *stream, const char *name, const bw_raster *array)
{
    const bw_matlab_type type = bw_matlab_type_of(array->type);
    const uint32_t bytes = (uint32_t)bw_raster_bytes(array), rank = array->bands > 1 ? 3 : 2;
    const uint32_t flags[] = {MAT_T_UINT32, 8, type.class_type, 0};
    const uint32_t lengths[6] = {MAT_T_INT32, 4 * rank, (uint32_t)array->rows,
                                 (uint32_t)array->columns, (uint32_t)array->bands};
    const size_t length_bytes = rank == 3 ? sizeof lengths : sizeof lengths - 8;
    uint32_t title[4] = {MAT_T_INT8, (uint32_t)strlen(name)};
    memcpy(title + 2, name, title[1]);
    const uint32_t samples[] = {type.data_type, bytes};
    const uint32_t whole[] = {MAT_T_MATRIX,
                              (uint32_t)(sizeof flags + length_bytes + sizeof title +
                                         sizeof samples + (size_t)bw_round_up(bytes, 8))};
    fwrite(whole, sizeof whole, 1, stream);
    fwrite(flags, sizeof flags, 1, stream);
    fwrite(lengths, length_bytes, 1, stream);
    fwrite(title, sizeof title, 1, stream);
    fwrite(samples, sizeof samples, 1, stream);
}

static bool is_large(const bw_raster *array)
{
    return bw_raster_bytes(array) > VERSION_5_BYTES;
}

/* Leaves the stream where the array's samples go. matio doesn't check its writes, but a full disk
 * will show in those. */
static bw_status begin_file(const bw_sink *sink, const variable *variables, int32_t count,
                            const bw_raster *array, bw_error *error)
{
    const char *name = bw_legend_is_map(array) ? "labels" : "cube";
    const bool large = is_large(array);
    /* HDF5 crashes at exit once a file has failed to close. */
    BW_TRY(large ? bw_sink_try_room(sink, bw_raster_bytes(array), error) : BW_OK);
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
    int64_t offset = 0;
    written = written && (!large || bw_matlab_reserve_7_3(sink->file, name, array, &offset)) &&
              fseeko(sink->stream, offset, large ? SEEK_SET : SEEK_END) == 0;
    const int cause = errno;
    const char *complaint = bw_matlab_take_complaint();
    if (bw_is_out_of_room(cause) || cause == EIO) {
        errno = cause;
        return BW_FAIL_ERRNO(error, sink->path, "cannot write");
    }
    if (!written || complaint) {
        return BW_FAIL(error, BW_ERROR_FILE, "%s: cannot write: %s", sink->path,
                       complaint ? complaint : "matio gives no reason");
    }
    if (!large) {
        begin_version_5(sink->stream, name, array);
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
    bw_matlab_enter();
    const bw_status status = begin_file(sink, variables, count, array, error);
    bw_matlab_leave();
    free(text);
    BW_TRY(status);
    BW_TRY(bw_dense_write(sink, sink->stream, array, BW_COLUMN_MAJOR, error));
    for (int64_t end = bw_raster_bytes(array); !is_large(array) && end % 8; end++) {
        fputc(0, sink->stream);
    }
    return BW_OK;
}

bw_status bw_matlab_write(const bw_sink *sink, const bw_raster *raster, bw_error *error)
{
    const bw_recast wanted = {.type = raster->type == BW_FLOAT16 ? BW_FLOAT32 : raster->type,
                              .interleave = bw_raster_interleave(raster)};
    bw_raster copy = {0};
    if (wanted.type != raster->type || raster->byte_swapped) {
        BW_TRY(bw_raster_recast(raster, wanted, &copy, error));
        raster = &copy;
    }
    const bw_status status = write_array(sink, raster, error);
    bw_raster_release(&copy);
    return status;
}
