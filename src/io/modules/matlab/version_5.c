/* Reads files of version 5, which MATLAB also calls 6 and 7, through matio. */
#include "host/numbers.h"
#include "src/io/modules/matlab/matlab_module.h"

#include <inttypes.h>
#include <string.h>
#include <zlib.h>

enum { HEADER_BYTES = 128, BYTE_ORDER_OFFSET = 126, TAG_BYTES = 8 };

/* The first words of a variable, which hold its class, lengths and name, and the tag of its data.
 */
typedef struct opening {
    uint32_t words[128];
    bool swapped;
} opening;

static uint32_t word_at(const opening *start, int64_t index)
{
    const uint32_t word = index < BW_COUNT(start->words) ? start->words[index] : 0;
    return start->swapped ? __builtin_bswap32(word) : word;
}

/* An element of up to four bytes may have its size in the upper half of its type. */
static int64_t element_bytes(const opening *start, int64_t index)
{
    const uint32_t packed = word_at(start, index) >> 16;
    return packed ? packed : word_at(start, index + 1);
}

static int64_t after_element(const opening *start, int64_t index)
{
    return index + 2 +
           (word_at(start, index) >> 16 ? 0 : 2 * bw_divide_up(element_bytes(start, index), 8));
}

/* matio reads as many samples as the lengths ask for, whatever is there. */
static bw_status check_lengths(const bw_matlab_file *file, const opening *start, bw_error *error)
{
    enum { CLASS_WORD = 4, LENGTHS_WORD = 6 };
    const uint32_t class_type = word_at(start, CLASS_WORD) & UINT8_MAX;
    const int64_t data = after_element(start, after_element(start, LENGTHS_WORD));
    if (word_at(start, 0) != MAT_T_MATRIX || class_type < MAT_C_DOUBLE ||
        class_type > MAT_C_UINT64 || data + 1 >= BW_COUNT(start->words)) {
        return BW_OK;
    }
    const uint32_t type = word_at(start, data) & UINT16_MAX;
    double needed = type <= MAT_T_UINT64 ? (double)Mat_SizeOf((enum matio_types)type) : 0;
    for (int64_t i = 0; i < element_bytes(start, LENGTHS_WORD) / 4; i++) {
        needed *= word_at(start, LENGTHS_WORD + 2 + i);
    }
    const int64_t stored = element_bytes(start, data);
    if (needed != (double)stored) {
        return BW_FAIL(error, BW_ERROR_FORMAT,
                       "%s: damaged MATLAB file: an array has %" PRId64
                       " bytes but its lengths need %.0f; copy it again",
                       file->source->path, stored, needed);
    }
    return BW_OK;
}

/* Also gives the variable's opening. matio stops unpacking when it has what it asked for, short of
 * the checksum. */
static bw_status check_checksum(const bw_matlab_file *file, int64_t offset, int64_t end,
                                opening *start, bw_error *error)
{
    Bytef packed[1 << 14], unpacked[1 << 16];
    z_stream stream = {0};
    int outcome = inflateInit(&stream);
    bw_status status = BW_OK;
    while (outcome == Z_OK && status == BW_OK) {
        if (!stream.avail_in) {
            stream.next_in = packed;
            stream.avail_in = (uInt)bw_min(sizeof packed, end - offset);
            status = bw_file_read(file->source, offset, stream.avail_in, packed, error);
            offset += stream.avail_in;
        }
        stream.next_out = unpacked;
        stream.avail_out = sizeof unpacked;
        const uLong done = stream.total_out;
        outcome = status == BW_OK ? inflate(&stream, Z_NO_FLUSH) : outcome;
        if (done < sizeof start->words) {
            memcpy((char *)start->words + done, unpacked,
                   (size_t)bw_min(sizeof start->words, (int64_t)stream.total_out) - done);
        }
    }
    inflateEnd(&stream);
    BW_TRY(status);
    return outcome == Z_STREAM_END ? BW_OK
           : outcome == Z_MEM_ERROR
               ? BW_FAIL_MEMORY(error)
               : bw_matlab_fail_damaged(file, "a compressed variable fails its checksum", error);
}

/* A file of version 5 is a chain of tagged variables. matio takes a broken link for the end. */
static bw_status check_chain(const bw_matlab_file *file, bw_error *error)
{
    const bw_file *source = file->source;
    const bool swapped = (source->head[BYTE_ORDER_OFFSET] == 'M') != BW_BIG_ENDIAN;
    for (int64_t offset = HEADER_BYTES; offset + TAG_BYTES <= source->size;) {
        opening start = {.swapped = swapped};
        BW_TRY(bw_file_read(source, offset, bw_min(sizeof start.words, source->size - offset),
                            start.words, error));
        const int64_t bytes = word_at(&start, 1);
        offset += TAG_BYTES;
        BW_TRY(bw_file_require(source, offset, bytes, error));
        if (word_at(&start, 0) == MAT_T_COMPRESSED) {
            BW_TRY(check_checksum(file, offset, offset + bytes, &start, error));
        }
        BW_TRY(check_lengths(file, &start, error));
        offset += bytes;
    }
    return BW_OK;
}

static bool is_one_struct(const matvar_t *variable)
{
    return variable->class_type == MAT_C_STRUCT && variable->rank == 2 && variable->dims &&
           variable->dims[0] == 1 && variable->dims[1] == 1;
}

static bw_status add_array(bw_matlab_file *file, const matvar_t *variable, const char *name,
                           bw_error *error)
{
    bw_matlab_array array = {.name = name, .is_complex = variable->isComplex};
    const bool is_text = variable->class_type == MAT_C_CHAR;
    while (!is_text && array.type <= BW_FLOAT64 &&
           bw_matlab_type_of(array.type).class_type != variable->class_type) {
        array.type++;
    }
    return array.type <= BW_FLOAT64 && variable->class_type != MAT_C_EMPTY && variable->dims
               ? bw_matlab_add(file, array, is_text, variable->dims, variable->rank, error)
               : BW_OK;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static bw_status add_variable(bw_matlab_file *file, matvar_t *variable, const char *name, int depth,
                              bw_error *error)
{
    if (!name) {
        return BW_FAIL_MEMORY(error);
    }
    if (!is_one_struct(variable) || depth == BW_MATLAB_DEEPEST_FIELD) {
        return add_array(file, variable, name, error);
    }
    char *const *fields = Mat_VarGetStructFieldnames(variable);
    for (unsigned i = 0; fields && variable->data && i < Mat_VarGetNumberOfFields(variable); i++) {
        matvar_t *field = Mat_VarGetStructFieldByIndex(variable, i, 0);
        if (field && fields[i]) {
            const char *full = bw_arena_format(file->scratch, "%s.%s", name, fields[i]);
            BW_TRY(add_variable(file, field, full, depth + 1, error));
        }
    }
    return BW_OK;
}

static bw_status list(bw_matlab_file *file, bw_error *error)
{
    BW_TRY(check_chain(file, error));
    mat_t *handle = Mat_Open(file->source->path, MAT_ACC_RDONLY);
    if (!handle) {
        return bw_matlab_fail_damaged(file, bw_matlab_take_complaint(), error);
    }
    bw_status status = BW_OK;
    for (matvar_t *variable; status == BW_OK && (variable = Mat_VarReadNextInfo(handle));) {
        if (variable->name && *variable->name) {
            status = add_variable(file, variable,
                                  bw_arena_format(file->scratch, "%s", variable->name), 0, error);
        }
        Mat_VarFree(variable);
    }
    Mat_Close(handle);
    BW_TRY(status);
    /* A variable of a kind that matio doesn't know is no fault of the others. */
    const char *complaint = bw_matlab_take_complaint();
    return complaint && !file->arrays ? bw_matlab_fail_damaged(file, complaint, error) : BW_OK;
}

static bw_status load(const bw_matlab_file *file, char *name, bw_raster *raster, bw_error *error)
{
    /* MATLAB may store a sample of any type in one byte. */
    const int64_t samples = raster->rows * raster->columns * raster->bands;
    BW_TRY(bw_file_require(file->source, 0, samples / BW_MAX_INFLATION, error));
    BW_TRY(bw_file_check_whole(file->source, "an array of MATLAB's version 5 to 7",
                               bw_raster_bytes(raster), file->options->memory, "save it with -v7.3",
                               error));
    mat_t *handle = Mat_Open(file->source->path, MAT_ACC_RDONLY);
    matvar_t *top = handle ? Mat_VarRead(handle, strsep(&name, ".")) : NULL, *variable = top;
    while (variable && name) {
        variable = Mat_VarGetStructFieldByName(variable, strsep(&name, "."), 0);
    }
    if (variable && variable->class_type == MAT_C_CHAR && variable->data_size == sizeof(uint16_t)) {
        raster->type = BW_UINT16;
    }
    const char *complaint = bw_matlab_take_complaint();
    const bool whole = !complaint && variable && variable->data && !variable->isComplex &&
                       (int64_t)variable->nbytes == bw_raster_bytes(raster);
    if (whole) {
        raster->data = bw_arena_adopt(&raster->owned, variable->data);
        variable->data = NULL;
    }
    Mat_VarFree(top);
    if (handle) {
        Mat_Close(handle);
    }
    return !whole         ? bw_matlab_fail_damaged(file, complaint, error)
           : raster->data ? BW_OK
                          : BW_FAIL_MEMORY(error);
}

const bw_matlab_version bw_matlab_version_5 = {list, load};
