/* NumPy's .npy files: a signature, a Python dictionary that describes the array, and its bytes. */
#include "src/io/npy.h"

#include "host/numbers.h"
#include "host/rasters/raster.h"
#include "src/io/dense.h"
#include "src/io/formats.h"
#include "src/io/text.h"

#include <inttypes.h>
#include <string.h>

#define SIGNATURE "\x93NUMPY"
enum { SIGNATURE_BYTES = 6, LENGTH_OFFSET = 8, WRITTEN_HEADER_BYTES = 128 };

static const char *const type_codes[] = {
    [BW_UINT8] = "u1",   [BW_INT8] = "i1",    [BW_UINT16] = "u2",  [BW_INT16] = "i2",
    [BW_UINT32] = "u4",  [BW_INT32] = "i4",   [BW_UINT64] = "u8",  [BW_INT64] = "i8",
    [BW_FLOAT16] = "f2", [BW_FLOAT32] = "f4", [BW_FLOAT64] = "f8",
};

static bool recognises(const bw_file *source)
{
    return memcmp(source->head, SIGNATURE, SIGNATURE_BYTES) == 0;
}

static bw_status fail_header(const char *path, const char *key, bw_error *error)
{
    return BW_FAIL(error, BW_ERROR_FORMAT, "%s: damaged: its .npy header has no valid '%s'", path,
                   key);
}

/* What follows `key` and its colon, or "" if it isn't there. */
static const char *find_value(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    const char *colon = at ? strchr(at, ':') : NULL;
    return colon ? colon + 1 + strspn(colon + 1, BW_BLANKS) : "";
}

static bw_status parse_type(const char *path, const char *header, bw_sample_type *type,
                            bool *swapped, bw_error *error)
{
    const char *value = find_value(header, "descr");
    char order = 0, code[16] = "";
    if (*value != '[' && sscanf(value, "%*1['\"]%c%15[^'\"]", &order, code) != 2) {
        return fail_header(path, "descr", error);
    }
    const char *wanted = strcmp(code, "b1") == 0 ? "u1" : code;
    for (int32_t i = 0; i < BW_COUNT(type_codes); i++) {
        if (strcmp(wanted, type_codes[i]) == 0 && strchr("<>|=", order)) {
            *type = (bw_sample_type)i;
            *swapped = order == (BW_BIG_ENDIAN ? '<' : '>') && bw_sample_size(*type) > 1;
            return BW_OK;
        }
    }
    const char *kind = *value == '['                      ? "structured"
                       : code[0] == 'c'                   ? "complex"
                       : code[0] == 'O'                   ? "object"
                       : code[0] == 'f'                   ? "long double"
                       : code[0] == 'U' || code[0] == 'S' ? "text"
                                                          : code;
    return BW_FAIL(error, BW_ERROR_FORMAT,
                   "%s: it holds %s data; save the array as integers, float32 or float64", path,
                   kind);
}

static bw_status parse_shape(const char *path, const char *header, bool vectors, int64_t shape[3],
                             bw_error *error)
{
    const char *at = find_value(header, "shape");
    if (*at++ != '(') {
        return fail_header(path, "shape", error);
    }
    int32_t count = 0;
    for (; *at != ')'; count++) {
        char *end = NULL;
        const int64_t extent = strtoll(at, &end, 10);
        if (end == at) {
            return fail_header(path, "shape", error);
        }
        shape[bw_min(count, 2)] = extent;
        at = end + strspn(end, "L, "); /* Python 2 wrote long integers as 145L */
    }
    if (count < 2 - vectors || count > 3) {
        return BW_FAIL(error, BW_ERROR_FORMAT,
                       "%s: the array is %d-dimensional; reshape it to rows x columns [x bands]",
                       path, count);
    }
    return bw_raster_check_size(path, shape[0], shape[1], shape[2], error);
}

static bw_status read_header(const bw_file *source, bw_arena **scratch, char **header, int64_t *end,
                             bw_error *error)
{
    const uint8_t *head = (const uint8_t *)source->head;
    const int version = head[SIGNATURE_BYTES], length_bytes = version < 2 ? 2 : 4;
    BW_TRY(bw_file_require(source, LENGTH_OFFSET, length_bytes, error));
    if (version < 1 || version > 3) {
        return BW_FAIL(error, BW_ERROR_FORMAT, "%s: it is .npy version %d; bandwise reads 1 to 3",
                       source->path, version);
    }
    int64_t length = 0;
    for (int i = length_bytes - 1; i >= 0; i--) {
        length = length << 8 | head[LENGTH_OFFSET + i];
    }
    if (length > BW_MAX_HEADER_BYTES) {
        return fail_header(source->path, "length", error);
    }
    *end = LENGTH_OFFSET + length_bytes + length;
    return bw_file_text(source, *end - length, length, scratch, header, error);
}

static bw_status read_raster(const bw_file *source, const bw_read_options *options,
                             bw_arena **scratch, bw_raster *raster, bw_error *error)
{
    char *header = NULL;
    int64_t offset = 0, shape[3] = {1, 1, 1};
    bw_sample_type type = BW_UINT8;
    bool swapped = false;
    BW_TRY(read_header(source, scratch, &header, &offset, error));
    BW_TRY(parse_type(source->path, header, &type, &swapped, error));
    BW_TRY(parse_shape(source->path, header, options->vectors, shape, error));
    const char *order = find_value(header, "fortran_order");
    const bool fortran = strncmp(order, "True", 4) == 0;
    if (!fortran && strncmp(order, "False", 5) != 0) {
        return fail_header(source->path, "fortran_order", error);
    }
    *raster = bw_raster_view(NULL, type, shape[0], shape[1], shape[2],
                             fortran ? BW_COLUMN_MAJOR : BW_BIP);
    raster->byte_swapped = swapped;
    return bw_file_samples(source, offset, options, raster, error);
}

/* Each string has `width` characters, the last of which may be zeros. */
static bool split_texts(bw_arena **arena, const char *all, int width, bool is_utf8, int64_t count,
                        const char **texts)
{
    for (int64_t i = 0; i < count; i++) {
        const char *start = all;
        for (int character = 0; character < width; character++) {
            for (all++; is_utf8 && (*all & 0xc0) == 0x80;) {
                all++;
            }
        }
        texts[i] = bw_arena_format(arena, "%.*s", (int)(all - start), start);
        if (!texts[i]) {
            return false;
        }
    }
    return true;
}

bw_status bw_npy_read_texts(const bw_file *source, bw_arena **arena, const char ***texts,
                            int64_t *count, bw_error *error)
{
    char *header = "", order = 0, kind = 0, digits[5] = "";
    int64_t offset = 0, shape[3] = {1, 1, 1};
    *texts = NULL;
    BW_TRY(recognises(source) ? read_header(source, arena, &header, &offset, error) : BW_OK);
    if (sscanf(find_value(header, "descr"), "%*1['\"]%c%c%4[0-9]", &order, &kind, digits) != 3 ||
        (kind != 'U' && kind != 'S')) {
        return BW_OK;
    }
    BW_TRY(parse_shape(source->path, header, true, shape, error));
    *count = shape[0] * shape[1] * shape[2];
    const int width = (int)bw_max(strtol(digits, NULL, 10), 1);
    const char *encoding = kind == 'S' ? NULL : order == '>' ? "UCS-4BE" : "UCS-4LE";
    char *all = NULL;
    BW_TRY(bw_file_decode(source, offset, *count * width * (encoding ? 4 : 1), encoding, arena,
                          &all, &(size_t){0}, error));
    *texts = bw_arena_zeroed(arena, *count, sizeof **texts);
    return *texts && split_texts(arena, all, width, encoding, *count, *texts)
               ? BW_OK
               : BW_FAIL_MEMORY(error);
}

static bw_status write_raster(const bw_sink *sink, const bw_raster *raster, bw_error *error)
{
    const char *order = bw_sample_size(raster->type) == 1       ? "|"
                        : raster->byte_swapped != BW_BIG_ENDIAN ? ">"
                                                                : "<";
    char bands[32] = "", header[192];
    if (raster->bands > 1) {
        snprintf(bands, sizeof bands, ", %" PRId64, raster->bands);
    }
    snprintf(header, sizeof header,
             "{'descr': '%s%s', 'fortran_order': False, 'shape': (%" PRId64 ", %" PRId64 "%s), }",
             order, type_codes[raster->type], raster->rows, raster->columns, bands);
    const int length = WRITTEN_HEADER_BYTES - LENGTH_OFFSET - 2;
    fprintf(sink->stream, "%s%c%c%c%c%-*s\n", SIGNATURE, 1, 0, length, 0, length - 1, header);
    return bw_dense_write(sink, sink->stream, raster, BW_BIP, error);
}

const bw_format bw_npy_format = {.name = "npy",
                                 .recognises = recognises,
                                 .read_raster = read_raster,
                                 .extensions = {".npy"},
                                 .holds = BW_HOLDS_ALL,
                                 .write_raster = write_raster};
