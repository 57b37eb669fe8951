/* A terrain model in a safetensors file. The shapes of its tensors give the layers' sizes. */
#include "host/numbers.h"
#include "src/io/json.h"
#include "src/io/labels/legend.h"
#include "src/io/models/model_file.h"
#include "src/io/outputs/outputs.h"
#include "src/io/text.h"
#include "src/models/terrain.h"

enum { FORMAT_VERSION = 1, TENSORS = 2 * BW_TERRAIN_LAYERS + 4 };

static const char *const weight_names[] = {"first.weight", "second.weight", "hidden.weight",
                                           "last.weight"};
static const char *const bias_names[] = {"first.bias", "second.bias", "hidden.bias", "last.bias"};

/* One list serves reading and writing. Returns its length. */
static int32_t list_tensors(const bw_terrain_model *model, bw_tensor *tensor)
{
    for (int32_t i = 0; i < BW_TERRAIN_LAYERS; i++) {
        const bw_terrain_layer *layer = &model->layers[i];
        *tensor++ = (bw_tensor){weight_names[i], BW_FLOAT32, layer->outputs,
                                bw_terrain_fan_in(layer), layer->weights};
        *tensor++ = (bw_tensor){bias_names[i], BW_FLOAT32, 0, layer->outputs, layer->biases};
    }
    *tensor++ = (bw_tensor){"centre", BW_FLOAT32, 0, model->sizes.channels, (void *)model->centre};
    *tensor++ = (bw_tensor){"scale", BW_FLOAT32, 0, model->sizes.channels, (void *)model->scale};
    *tensor++ = (bw_tensor){"thresholds", BW_FLOAT32, 0, model->sizes.classes, model->thresholds};
    *tensor = (bw_tensor){"kept", BW_INT16, model->kept_count, bw_terrain_kept_length(model),
                          model->kept};
    return TENSORS - (model->kept_count == 0);
}

static bw_status serialise(const bw_sink *sink, const void *subject, bw_error *error)
{
    const bw_terrain_model *model = subject;
    BW_TRY(bw_terrain_model_check(model, error));
    bw_tensor tensors[TENSORS];
    const int32_t count = list_tensors(model, tensors);
    /* clang-format off */
    json_t *metadata = json_pack("{ss ss ss so ss}",
        "format", BW_MODEL_FORMAT_NAME,
        "format_version", bw_text_from_number(FORMAT_VERSION).text,
        "kind", BW_TERRAIN_KIND,
        "classes", bw_model_file_classes(model->classes, model->sizes.classes),
        "targets", bw_terrain_targets_name(model->targets));
    /* clang-format on */
    return bw_safetensors_write(sink->stream, metadata, tensors, count, error);
}

bw_status bw_outputs_write_terrain_model(bw_outputs *outputs, const char *path,
                                         const bw_terrain_model *model, bw_error *error)
{
    return bw_outputs_write_document(outputs, path, serialise, model, error);
}

bw_status bw_terrain_model_write(const char *path, const bw_terrain_model *model, bw_error *error)
{
    return bw_document_write(path, serialise, model, error);
}

static bw_status read_classes(const bw_safetensors *file, bw_terrain_model *model, bw_error *error)
{
    json_t *list = NULL;
    BW_TRY(bw_json_parse(bw_safetensors_text(file, "classes"), 0, &list, NULL, error));
    const bw_status status =
        json_array_size(list) == (size_t)model->sizes.classes
            ? bw_legend_from_json(file->source->path, list, &model->owned, model->classes, error)
            : bw_model_file_fail(file, "classes", error);
    json_decref(list);
    return status;
}

static bw_status read_contents(const bw_safetensors *file, bw_terrain_model *model, bw_error *error)
{
    if (!bw_arena_keep_text(&model->owned, file->source->path, &model->name)) {
        return BW_FAIL_MEMORY(error);
    }
    const char *targets = bw_safetensors_text(file, "targets");
    while (!bw_same_text(targets, bw_terrain_targets_name(model->targets))) {
        if (++model->targets > BW_TERRAIN_PRESENT) {
            return bw_model_file_fail(file, "targets", error);
        }
    }
    BW_TRY(read_classes(file, model, error));
    const int32_t kept = bw_model_file_length(file, "kept");
    BW_TRY(bw_safetensors_require(file, kept * bw_terrain_kept_length(model), sizeof *model->kept,
                                  error));
    BW_TRY(bw_terrain_allocate_kept(model, kept, error));
    bw_tensor tensors[TENSORS];
    for (int32_t i = 0, count = list_tensors(model, tensors); i < count; i++) {
        BW_TRY(bw_safetensors_load(file, &tensors[i], error));
    }
    return bw_terrain_model_check(model, error);
}

static bw_status build(const bw_safetensors *file, void *result, bw_error *error)
{
    const char *path = file->source->path;
    BW_TRY(bw_model_file_check(file, FORMAT_VERSION, "terrain train", error));
    BW_TRY(bw_model_file_check_kind(file, BW_TERRAIN_KIND, "a terrain model", error));
    const bw_terrain_sizes sizes = {
        bw_model_file_length(file, "centre"), bw_model_file_length(file, bias_names[0]),
        bw_model_file_length(file, bias_names[1]), bw_model_file_length(file, bias_names[2]),
        bw_model_file_length(file, bias_names[3])};
    bw_terrain_model **model = result;
    BW_TRY(bw_terrain_check_sizes(path, &sizes, error));
    const int64_t kernels = (int64_t)sizes.second_maps * (sizes.first_maps + sizes.hidden);
    BW_TRY(bw_safetensors_require(file, kernels * BW_TERRAIN_KERNEL * BW_TERRAIN_KERNEL,
                                  sizeof(float), error));
    BW_TRY(bw_terrain_model_create(&sizes, 0, model, error));
    return read_contents(file, *model, error);
}

bw_status bw_terrain_model_read(const char *path, bw_terrain_model **model, bw_error *error)
{
    *model = NULL;
    const bw_status status = bw_model_file_read(path, build, model, error);
    if (status != BW_OK) {
        bw_terrain_model_destroy(*model);
        *model = NULL;
    }
    return status;
}
