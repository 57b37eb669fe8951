#include "src/io/models/model_file.h"

#include "host/numbers.h"
#include "src/io/json.h"
#include "src/io/labels/legend.h"
#include "src/io/text.h"

#include <inttypes.h>
#include <string.h>

json_t *bw_model_file_classes(const bw_class *classes, int32_t count)
{
    json_t *list = bw_legend_to_json(classes, count);
    char *text = bw_json_dump(list, JSON_COMPACT | JSON_SORT_KEYS);
    json_t *string = json_string(text);
    json_decref(list);
    free(text);
    return string;
}

bw_status bw_model_file_fail(const bw_safetensors *file, const char *key, bw_error *error)
{
    return BW_FAIL(error, BW_ERROR_FORMAT, "%s: damaged: its '%s' is missing or out of range",
                   file->source->path, key);
}

bw_status bw_model_file_integer(const bw_safetensors *file, const char *key, int64_t highest,
                                int64_t *value, bw_error *error)
{
    return bw_text_integer(bw_safetensors_text(file, key), 0, highest, value)
               ? BW_OK
               : bw_model_file_fail(file, key, error);
}

bw_status bw_model_file_number(const bw_safetensors *file, const char *key, double *value,
                               bw_error *error)
{
    return bw_text_number(bw_safetensors_text(file, key), value)
               ? BW_OK
               : bw_model_file_fail(file, key, error);
}

int32_t bw_model_file_length(const bw_safetensors *file, const char *tensor)
{
    return (int32_t)bw_clamp(bw_safetensors_length(file, tensor), 0, INT32_MAX);
}

bw_status bw_model_file_check_kind(const bw_safetensors *file, const char *kind, const char *noun,
                                   bw_error *error)
{
    const char *found = bw_safetensors_text(file, "kind");
    if (strcmp(found, kind) != 0) {
        return BW_FAIL(error, BW_ERROR_FORMAT,
                       "%s: the model is of the kind '%.40s', where %s is needed; make one with "
                       "bandwise %s train",
                       file->source->path, found, noun, kind);
    }
    return BW_OK;
}

bw_status bw_model_file_check(const bw_safetensors *file, int32_t version, const char *command,
                              bw_error *error)
{
    const char *path = file->source->path;
    if (strcmp(bw_safetensors_text(file, "format"), BW_MODEL_FORMAT_NAME) != 0) {
        return BW_FAIL(error, BW_ERROR_FORMAT,
                       "%s: this safetensors file is not a bandwise model; make one with "
                       "bandwise %s",
                       path, command);
    }
    int64_t stored = 0;
    BW_TRY(bw_model_file_integer(file, "format_version", INT64_MAX, &stored, error));
    if (stored != version) {
        return BW_FAIL(error, BW_ERROR_FORMAT,
                       "%s: the model has format version %" PRId64 ", and bandwise " BW_VERSION
                       " reads version %d; use a newer bandwise or train again",
                       path, stored, version);
    }
    return BW_OK;
}

bw_status bw_model_file_read(const char *path, bw_model_builder *build, void *result,
                             bw_error *error)
{
    bw_file source;
    BW_TRY(bw_file_open(path, &source, error));
    const locale_t locale = bw_locale_enter();
    bw_arena *scratch = NULL;
    bw_safetensors file = {0};
    bw_status status =
        bw_safetensors_recognises(&source)
            ? bw_safetensors_open(&source, &scratch, &file, error)
            : BW_FAIL(error, BW_ERROR_FORMAT,
                      "%s: it is not a safetensors file, as a model of this kind is", path);
    if (status == BW_OK) {
        status = build(&file, result, error);
    }
    json_decref(file.header);
    bw_arena_release(&scratch);
    bw_locale_leave(locale);
    bw_file_close(&source);
    return status;
}

static bw_status read_kind(const bw_safetensors *file, void *result, bw_error *error)
{
    (void)error;
    const char *kind = bw_safetensors_text(file, "kind");
    *(bw_file_kind *)result = strcmp(kind, BW_TERRAIN_KIND) == 0       ? BW_FILE_TERRAIN_MODEL
                              : strcmp(kind, BW_AUTOENCODER_KIND) == 0 ? BW_FILE_AUTOENCODER
                                                                       : BW_FILE_MODEL;
    return BW_OK;
}

bw_status bw_model_file_identify(const char *path, bw_file_kind *kind, bw_error *error)
{
    return bw_model_file_read(path, read_kind, kind, error);
}
