/* The layout of an ENVI raster, and its samples. */
#include "host/numbers.h"
#include "host/rasters/raster.h"
#include "src/io/envi/envi.h"
#include "src/io/text.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

enum { COMPLEX64_CODE = 6, COMPLEX128_CODE = 9 };
enum { STRAY_BYTES = 2 }; /* such as a line end, or GDAL's padding of a tiny file */

int bw_envi_type_code(bw_sample_type type)
{
    static const int codes[] = {
        [BW_UINT8] = 1,   [BW_INT16] = 2,   [BW_INT32] = 3,  [BW_FLOAT32] = 4, [BW_FLOAT64] = 5,
        [BW_UINT16] = 12, [BW_UINT32] = 13, [BW_INT64] = 14, [BW_UINT64] = 15,
    };
    return codes[type];
}

static bw_status examine(const bw_file *source, bool *recognised, bw_error *error)
{
    *recognised =
        bw_envi_is_header(source) || strcasecmp(bw_path_extension(source->path), ".hdr") == 0;
    if (*recognised) {
        return BW_OK;
    }
    bw_arena *scratch = NULL;
    const char *header = NULL;
    const bw_status status = bw_envi_find_header(source->path, &scratch, &header, NULL);
    *recognised = header != NULL;
    bw_arena_release(&scratch);
    return status == BW_ERROR_MEMORY ? BW_FAIL_MEMORY(error) : BW_OK;
}

static bw_status fail_missing(const bw_envi_header *header, const char *key, bw_error *error)
{
    return BW_FAIL(error, BW_ERROR_FORMAT, "%s: the header has no '%s'; add that line",
                   header->path, key);
}

static bw_status required_integer(const bw_envi_header *header, const char *key, int64_t *value,
                                  bw_error *error)
{
    *value = -1;
    BW_TRY(bw_envi_integer(header, key, value, error));
    return *value < 0 ? fail_missing(header, key, error) : BW_OK;
}

/* A key that is 0 or 1, and 0 when it is absent. */
static bw_status read_flag(const bw_envi_header *header, const char *key, bool *flag,
                           bw_error *error)
{
    const char *text = NULL;
    int64_t value = 0;
    BW_TRY(bw_envi_text(header, key, &text, error));
    if (text && !bw_text_integer(text, 0, 1, &value)) {
        return BW_ENVI_FAIL(header, key, text, "0 or 1", error);
    }
    *flag = value == 1;
    return BW_OK;
}

static bw_status read_type(const bw_envi_header *header, bw_sample_type *type, bw_error *error)
{
    int64_t code = 0;
    BW_TRY(required_integer(header, "data type", &code, error));
    for (*type = BW_UINT8; code && *type <= BW_FLOAT64; ++*type) {
        if (bw_envi_type_code(*type) == code) {
            return BW_OK;
        }
    }
    return BW_FAIL(error, BW_ERROR_FORMAT,
                   "%s: data type %" PRId64 " is %s; bandwise reads the real types, 1 to 5 and 12 "
                   "to 15",
                   header->path, code,
                   code == COMPLEX64_CODE || code == COMPLEX128_CODE ? "complex" : "unknown");
}

static bw_status read_interleave(const bw_envi_header *header, int64_t bands,
                                 bw_interleave *interleave, bw_error *error)
{
    static const char *const names[] = {[BW_BIP] = "bip", [BW_BIL] = "bil", [BW_BSQ] = "bsq"};
    const char *text = NULL;
    BW_TRY(bw_envi_text(header, "interleave", &text, error));
    if (!text) {
        *interleave = BW_BSQ;
        return bands == 1 ? BW_OK : fail_missing(header, "interleave", error);
    }
    for (int32_t i = 0; i < BW_COUNT(names); i++) {
        if (strcasecmp(text, names[i]) == 0) {
            *interleave = (bw_interleave)i;
            return BW_OK;
        }
    }
    return BW_ENVI_FAIL(header, "interleave", text, "bil, bip or bsq", error);
}

bool bw_envi_describes_container(const bw_envi_header *header)
{
    static const char *const containers[] = {"tiff", "jpeg", "hdf", "nitf", "meta", "erdas", "bmp"};
    const char *file_type = NULL;
    bw_envi_text(header, "file type", &file_type, NULL);
    bool found = false;
    for (int32_t i = 0; file_type && i < BW_COUNT(containers); i++) {
        found |= strcasestr(file_type, containers[i]) != NULL;
    }
    return found;
}

bw_status bw_envi_container_header(const char *path, bw_arena **scratch, bw_envi_header *header,
                                   bw_error *error)
{
    const char *found = NULL;
    bw_status status = bw_envi_find_header(path, scratch, &found, NULL);
    if (status == BW_OK && found) {
        status = bw_envi_header_read(found, scratch, header, NULL);
    }
    if (status != BW_OK || !found || !bw_envi_describes_container(header)) {
        header->path = NULL;
    }
    return status == BW_ERROR_MEMORY ? BW_FAIL_MEMORY(error) : BW_OK;
}

/* Refuses the headers whose data file holds more than bare samples. */
static bw_status check_bare(const bw_envi_header *header, bw_error *error)
{
    static const char *const paddings[] = {"major frame offsets", "minor frame offsets"};
    const char *text = NULL;
    BW_TRY(bw_envi_text(header, "file type", &text, error));
    if (bw_envi_describes_container(header)) {
        return BW_ENVI_FAIL(header, "file type", text, "ENVI Standard; name the data file instead",
                            error);
    }
    for (int32_t i = 0; i < BW_COUNT(paddings); i++) {
        BW_TRY(bw_envi_text(header, paddings[i], &text, error));
        if (text && strpbrk(text, "123456789")) {
            return BW_ENVI_FAIL(header, paddings[i], text,
                                "zeros; convert it with gdal_translate -of ENVI", error);
        }
    }
    return BW_OK;
}

static bool is_spectral_library(const bw_envi_header *header)
{
    const char *type = NULL;
    bw_envi_text(header, "file type", &type, NULL);
    return type && strcasestr(type, "spectral library");
}

static bw_status read_layout(const bw_envi_header *header, bw_raster *raster, bw_error *error)
{
    int64_t rows = 0, columns = 0, bands = 0;
    bw_sample_type type = BW_UINT8;
    bw_interleave interleave = BW_BSQ;
    bool big_endian = false;
    BW_TRY(check_bare(header, error));
    BW_TRY(required_integer(header, "samples", &columns, error));
    BW_TRY(required_integer(header, "lines", &rows, error));
    BW_TRY(required_integer(header, "bands", &bands, error));
    BW_TRY(read_type(header, &type, error));
    if (bands == 1 && is_spectral_library(header)) {
        /* Each line is a spectrum, and the header's lists of bands describe its samples. */
        bands = columns;
        columns = 1;
        interleave = BW_BIP;
    } else {
        BW_TRY(read_interleave(header, bands, &interleave, error));
    }
    BW_TRY(bw_raster_check_size(header->path, rows, columns, bands, error));
    BW_TRY(read_flag(header, "byte order", &big_endian, error));
    *raster = bw_raster_view(NULL, type, rows, columns, bands, interleave);
    raster->byte_swapped = big_endian != BW_BIG_ENDIAN && bw_sample_size(type) > 1;
    return BW_OK;
}

/* Bytes may follow the samples. But whole rows, columns or bands of them show that a size or the
 * type is wrong, which would scramble the image. */
static bw_status check_surplus(const bw_envi_header *header, const bw_file *data, int64_t offset,
                               const bw_raster *raster, bw_error *error)
{
    const int64_t bytes = bw_raster_bytes(raster);
    BW_TRY(bw_file_require(data, offset, bytes, error));
    const int64_t surplus = data->size - offset - bytes;
    const int64_t extents[] = {raster->rows, raster->columns, raster->bands};
    for (int32_t i = 0; surplus > STRAY_BYTES && i < BW_COUNT(extents); i++) {
        if (surplus % (bytes / extents[i]) == 0) {
            return BW_FAIL(error, BW_ERROR_FORMAT,
                           "%s: it has %" PRId64 " bytes but %s describes only %" PRId64
                           "; correct the header's samples, lines, bands or data type",
                           data->path, data->size, header->path, offset + bytes);
        }
    }
    return BW_OK;
}

static bw_status read_samples(const bw_envi_header *header, const bw_file *data,
                              const bw_read_options *options, bw_raster *raster, bw_error *error)
{
    int64_t offset = 0;
    bool compressed = false;
    BW_TRY(bw_envi_integer(header, "header offset", &offset, error));
    BW_TRY(read_flag(header, "file compression", &compressed, error));
    if (compressed || strcasecmp(bw_path_extension(data->path), ".gz") == 0) {
        return bw_file_gzip_samples(data, offset, options, raster, error);
    }
    BW_TRY(check_surplus(header, data, offset, raster, error));
    return bw_file_samples(data, offset, options, raster, error);
}

static bw_status read_raster(const bw_file *source, const bw_read_options *options,
                             bw_arena **scratch, bw_raster *raster, bw_error *error)
{
    bw_envi_header header;
    const char *data_path = NULL;
    BW_TRY(bw_envi_locate(source, scratch, &header, &data_path, error));
    BW_TRY(read_layout(&header, raster, error));
    BW_TRY(bw_envi_read_metadata(&header, options->stored_values, raster, error));

    bw_file data;
    BW_TRY(bw_file_open(data_path, &data, error));
    const bw_status status = read_samples(&header, &data, options, raster, error);
    bw_file_close(&data);
    return status;
}

const bw_format bw_envi_format = {.name = "envi",
                                  .examine = examine,
                                  .read_raster = read_raster,
                                  .extensions = {".hdr"},
                                  .holds = BW_HOLDS_ALL,
                                  .lacks_types = BW_HOLDS(BW_INT8),
                                  .keeps_metadata = true,
                                  .interleaves =
                                      BW_HOLDS(BW_BIP) | BW_HOLDS(BW_BIL) | BW_HOLDS(BW_BSQ),
                                  .side_car = BW_SIDE_CAR_UNUSED,
                                  .companion_extension = ".img",
                                  .write_raster = bw_envi_write};
