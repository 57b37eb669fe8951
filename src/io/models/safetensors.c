#include "src/io/models/safetensors.h"

#include "host/numbers.h"
#include "src/io/json.h"

#include <string.h>

_Static_assert(!BW_BIG_ENDIAN, "tensors are copied without a change of byte order");

enum { LENGTH_BYTES = 8 };

static int64_t header_length(const bw_file *source)
{
    int64_t length = 0;
    memcpy(&length, source->head, sizeof length);
    return length;
}

bool bw_safetensors_recognises(const bw_file *source)
{
    const char *header = source->head + LENGTH_BYTES;
    return header_length(source) >= 2 && header_length(source) <= BW_MAX_HEADER_BYTES &&
           header[0] == '{' && header[1 + strspn(header + 1, " \r\n")] == '"';
}

static int64_t data_offset(const json_t *entry, size_t which)
{
    return json_integer_value(json_array_get(json_object_get(entry, "data_offsets"), which));
}

bw_status bw_safetensors_open(const bw_file *source, bw_arena **scratch, bw_safetensors *file,
                              bw_error *error)
{
    *file = (bw_safetensors){.source = source, .data_offset = LENGTH_BYTES + header_length(source)};
    char *text = NULL;
    BW_TRY(bw_file_text(source, LENGTH_BYTES, header_length(source), scratch, &text, error));
    json_error_t fault;
    BW_TRY(bw_json_parse(text, JSON_REJECT_DUPLICATES, &file->header, &fault, error));
    if (!file->header) {
        return BW_FAIL(error, BW_ERROR_FORMAT, "%s: damaged: its header is not JSON (%s)",
                       source->path, fault.text);
    }
    int64_t end = 0;
    for (void *at = json_object_iter(file->header); at;
         at = json_object_iter_next(file->header, at)) {
        end = bw_max(end, data_offset(json_object_iter_value(at), 1));
    }
    return bw_file_require(source, file->data_offset, end, error);
}

const char *bw_safetensors_text(const bw_safetensors *file, const char *key)
{
    const char *text =
        json_string_value(json_object_get(json_object_get(file->header, "__metadata__"), key));
    return text ? text : "";
}

int64_t bw_safetensors_length(const bw_safetensors *file, const char *name)
{
    const json_t *shape = json_object_get(json_object_get(file->header, name), "shape");
    return json_integer_value(json_array_get(shape, 0));
}

bw_status bw_safetensors_require(const bw_safetensors *file, int64_t count, size_t size,
                                 bw_error *error)
{
    if (count > (file->source->size - file->data_offset) / (int64_t)size) {
        return BW_FAIL(error, BW_ERROR_FORMAT,
                       "%s: damaged: its tensors' shapes need more data than it has",
                       file->source->path);
    }
    return BW_OK;
}

static int64_t tensor_bytes(const bw_tensor *tensor)
{
    return bw_max(tensor->rows, 1) * tensor->columns * (int64_t)bw_sample_size(tensor->type);
}

/* The header's entry for a tensor whose data starts at `start`. */
static json_t *describe(const bw_tensor *tensor, int64_t start)
{
    const json_int_t rows = tensor->rows, columns = tensor->columns;
    const json_int_t first = start, end = start + tensor_bytes(tensor);
    const char *type = tensor->type == BW_INT32     ? "I32"
                       : tensor->type == BW_INT16   ? "I16"
                       : tensor->type == BW_FLOAT32 ? "F32"
                                                    : "F64";
    return json_pack("{s:s,s:o,s:[II]}", "dtype", type, "shape",
                     rows ? json_pack("[II]", rows, columns) : json_pack("[I]", columns),
                     "data_offsets", first, end);
}

bw_status bw_safetensors_load(const bw_safetensors *file, const bw_tensor *tensor, bw_error *error)
{
    json_t *entry = json_object_get(file->header, tensor->name);
    const int64_t start = bw_clamp(data_offset(entry, 0), 0, file->source->size);
    json_t *expected = describe(tensor, start);
    if (!expected) {
        return BW_FAIL_MEMORY(error);
    }
    const bool matches = json_equal(entry, expected);
    json_decref(expected);
    if (!matches) {
        return BW_FAIL(error, BW_ERROR_FORMAT, "%s: damaged: its tensor '%s' %s",
                       file->source->path, tensor->name,
                       entry ? "has the wrong type or size" : "is missing");
    }
    return bw_file_read(file->source, file->data_offset + start, tensor_bytes(tensor), tensor->data,
                        error);
}

bw_status bw_safetensors_write(FILE *stream, json_t *metadata, const bw_tensor *tensors,
                               int32_t count, bw_error *error)
{
    json_t *header = json_object();
    int failed = json_object_set_new(header, "__metadata__", metadata);
    int64_t start = 0;
    for (int32_t i = 0; i < count; i++) {
        failed |= json_object_set_new(header, tensors[i].name, describe(&tensors[i], start));
        start += tensor_bytes(&tensors[i]);
    }
    char *text = failed ? NULL : bw_json_dump(header, JSON_COMPACT | JSON_SORT_KEYS);
    json_decref(header);
    if (!text) {
        return BW_FAIL_MEMORY(error);
    }
    const int64_t length = bw_round_up((int64_t)strlen(text), sizeof(double));
    fwrite(&length, sizeof length, 1, stream);
    fprintf(stream, "%-*s", (int)length, text);
    free(text);
    for (int32_t i = 0; i < count; i++) {
        fwrite(tensors[i].data, 1, (size_t)tensor_bytes(&tensors[i]), stream);
    }
    return BW_OK;
}
