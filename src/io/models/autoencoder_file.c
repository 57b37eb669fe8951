/* An autoencoder in a safetensors file, and the log of its training. */
#include "host/numbers.h"
#include "src/io/metadata_json.h"
#include "src/io/models/model_file.h"
#include "src/io/outputs/outputs.h"
#include "src/io/text.h"
#include "src/models/autoencoder.h"

#include <inttypes.h>

#define STATE "resume.values"
enum { FORMAT_VERSION = 1, MAX_TENSORS = 2 * BW_AUTOENCODER_LAYERS + 4 };

static const char *const weight_names[] = {"encoder.0.weight", "encoder.1.weight",
                                           "decoder.0.weight", "decoder.1.weight"};
static const char *const bias_names[] = {"encoder.0.bias", "encoder.1.bias", "decoder.0.bias",
                                         "decoder.1.bias"};

/* One list serves reading and writing. Returns its length. */
static int32_t list_tensors(const bw_autoencoder *model, bw_tensor *tensors)
{
    bw_tensor *next = tensors;
    for (int32_t i = 0; i < BW_AUTOENCODER_LAYERS; i++) {
        const bw_autoencoder_layer *layer = &model->layers[i];
        *next++ =
            (bw_tensor){weight_names[i], BW_FLOAT32, layer->outputs, layer->inputs, layer->weights};
        *next++ = (bw_tensor){bias_names[i], BW_FLOAT32, 0, layer->outputs, layer->biases};
    }
    *next++ = (bw_tensor){"band_indices", BW_INT32, 0, model->sizes.bands, model->band_indices};
    bw_checkpoint *saved = model->checkpoint;
    if (saved) {
        *next++ = (bw_tensor){STATE, BW_FLOAT32, 0, saved->count, saved->values};
        *next++ = (bw_tensor){"resume.record", BW_FLOAT32, 0, BW_CHECKPOINT_RECORD, saved->record};
        *next++ = (bw_tensor){"resume.setting", BW_INT32, 0, 2, saved->setting};
    }
    return (int32_t)(next - tensors);
}

static bw_status serialise(const bw_sink *sink, const void *subject, bw_error *error)
{
    const bw_autoencoder *model = subject;
    BW_TRY(bw_autoencoder_check(model, error));
    bw_tensor tensors[MAX_TENSORS];
    const int32_t count = list_tensors(model, tensors);
    char *bands = bw_metadata_dump(bw_metadata_to_json(&model->metadata, model->sizes.cube_bands));
    const int64_t updates = model->checkpoint ? model->checkpoint->updates : 0;
    /* clang-format off */
    json_t *metadata = json_pack("{ss ss ss ss ss ss ss ss ss ss ss}",
        "format", BW_MODEL_FORMAT_NAME,
        "format_version", bw_text_from_number(FORMAT_VERSION).text,
        "kind", BW_AUTOENCODER_KIND,
        "cube_bands", bw_text_from_number(model->sizes.cube_bands).text,
        "cube_metadata", bands,
        "low", bw_text_from_number(model->low).text,
        "high", bw_text_from_number(model->high).text,
        "level", bw_text_from_number(model->level).text,
        "error", bw_text_from_number(model->error).text,
        "iterations", bw_text_from_number((double)model->iterations).text,
        "resume.updates", bw_text_from_number((double)updates).text);
    /* clang-format on */
    free(bands);
    return bw_safetensors_write(sink->stream, metadata, tensors, count, error);
}

bw_status bw_outputs_write_autoencoder(bw_outputs *outputs, const char *path,
                                       const bw_autoencoder *model, bw_error *error)
{
    return bw_outputs_write_document(outputs, path, serialise, model, error);
}

bw_status bw_autoencoder_write(const char *path, const bw_autoencoder *model, bw_error *error)
{
    return bw_document_write(path, serialise, model, error);
}

static bw_status read_settings(const bw_safetensors *file, bw_autoencoder *model, bw_error *error)
{
    BW_TRY(bw_model_file_number(file, "low", &model->low, error));
    BW_TRY(bw_model_file_number(file, "high", &model->high, error));
    BW_TRY(bw_model_file_number(file, "level", &model->level, error));
    BW_TRY(bw_model_file_number(file, "error", &model->error, error));
    BW_TRY(bw_model_file_integer(file, "iterations", INT64_MAX / 2, &model->iterations, error));
    bw_raster cube = {.bands = model->sizes.cube_bands};
    const bw_status status = bw_metadata_from_text(
        file->source->path, bw_safetensors_text(file, "cube_metadata"), &cube, error);
    model->metadata = cube.metadata;
    bw_arena_merge(&model->owned, &cube.owned);
    return status;
}

static bw_status read_contents(const bw_safetensors *file, bw_autoencoder *model, bw_error *error)
{
    if (!bw_arena_keep_text(&model->owned, file->source->path, &model->name)) {
        return BW_FAIL_MEMORY(error);
    }
    BW_TRY(read_settings(file, model, error));
    const int64_t saved = bw_model_file_length(file, STATE);
    if (saved > 0) {
        BW_TRY(bw_autoencoder_add_checkpoint(model, saved, error));
        BW_TRY(bw_model_file_integer(file, "resume.updates", model->iterations,
                                     &model->checkpoint->updates, error));
    }
    bw_tensor tensors[MAX_TENSORS];
    const int32_t count = list_tensors(model, tensors);
    for (int32_t i = 0; i < count; i++) {
        BW_TRY(bw_safetensors_load(file, &tensors[i], error));
    }
    return bw_autoencoder_check(model, error);
}

static bw_status build(const bw_safetensors *file, void *result, bw_error *error)
{
    int64_t cube_bands = 0;
    BW_TRY(bw_model_file_check(file, FORMAT_VERSION, "autoencoder train", error));
    BW_TRY(bw_model_file_check_kind(file, BW_AUTOENCODER_KIND, "an autoencoder", error));
    BW_TRY(bw_model_file_integer(file, "cube_bands", BW_MAX_BANDS, &cube_bands, error));
    const bw_autoencoder_sizes sizes = {
        (int32_t)cube_bands, bw_model_file_length(file, "band_indices"),
        bw_model_file_length(file, bias_names[0]), bw_model_file_length(file, bias_names[1])};
    bw_autoencoder **model = result;
    bw_error cause;
    if (bw_autoencoder_check_sizes("it", &sizes, &cause) != BW_OK) {
        return BW_FAIL(error, BW_ERROR_FORMAT, "%s: damaged: %s", file->source->path,
                       cause.message);
    }
    const int64_t weights = INT64_C(2) * sizes.hidden * (sizes.bands + sizes.code);
    BW_TRY(bw_safetensors_require(file, weights + bw_model_file_length(file, STATE), sizeof(float),
                                  error));
    BW_TRY(bw_autoencoder_create(&sizes, model, error));
    return read_contents(file, *model, error);
}

bw_status bw_autoencoder_read(const char *path, bw_autoencoder **model, bw_error *error)
{
    *model = NULL;
    const bw_status status = bw_model_file_read(path, build, model, error);
    if (status != BW_OK) {
        bw_autoencoder_destroy(*model);
        *model = NULL;
    }
    return status;
}

typedef struct history {
    const bw_autoencoder_step *steps;
    int64_t count;
} history;

static bw_status serialise_log(const bw_sink *sink, const void *subject, bw_error *error)
{
    (void)error;
    const history *log = subject;
    fputs("iteration,error,rate\n", sink->stream);
    for (const bw_autoencoder_step *step = log->steps; step < log->steps + log->count; step++) {
        fprintf(sink->stream, "%" PRId64 ",%.7g,%.7g\n", step->iteration, step->error, step->rate);
    }
    return BW_OK;
}

bw_status bw_outputs_write_autoencoder_log(bw_outputs *outputs, const char *path,
                                           const bw_autoencoder_step *steps, int64_t count,
                                           bw_error *error)
{
    return bw_outputs_write_document(outputs, path, serialise_log, &(history){steps, count}, error);
}
