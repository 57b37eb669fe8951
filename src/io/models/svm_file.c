/* An SVM in a safetensors file: its arrays as tensors, everything else as metadata strings. */
#include "src/io/models/model_file.h"

#include "host/numbers.h"
#include "src/io/json.h"
#include "src/io/labels/legend.h"
#include "src/io/outputs/outputs.h"
#include "src/io/text.h"

#include <inttypes.h>
#include <string.h>

/* A kind is a kernel's name and this. */
#define KIND_SUFFIX "-svm"
enum { FORMAT_VERSION = 1, MAX_TENSORS = 12 };

static bw_tensor class_vectors_tensor(const bw_model *model)
{
    return (bw_tensor){"class_vectors", BW_INT32, 0, model->class_count,
                       (void *)model->class_vectors};
}

/* One list serves reading and writing. Returns its length. */
static int32_t list_tensors(const bw_model *model, bw_tensor tensors[MAX_TENSORS])
{
    const int64_t pairs = bw_model_pair_count(model), bands = model->band_count;
    int32_t count = 0;
    const bool linear = model->kernel == BW_SVM_LINEAR;
    if (linear) {
        tensors[count++] = (bw_tensor){"weights", BW_FLOAT64, pairs, bands, model->weights};
    } else {
        const int64_t vectors = model->vector_count, others = model->class_count - 1;
        tensors[count++] = (bw_tensor){"vectors", BW_FLOAT64, vectors, bands, model->vectors};
        tensors[count++] =
            (bw_tensor){"coefficients", BW_FLOAT64, vectors, others, model->coefficients};
    }
    tensors[count++] = (bw_tensor){"rho", BW_FLOAT64, 0, pairs, model->rho};
    tensors[count++] = (bw_tensor){"prob_a", BW_FLOAT64, 0, pairs, model->prob_a};
    tensors[count++] = (bw_tensor){"prob_b", BW_FLOAT64, 0, pairs, model->prob_b};
    tensors[count++] = (bw_tensor){"centre", BW_FLOAT64, 0, bands, model->centre};
    tensors[count++] = (bw_tensor){"scale", BW_FLOAT64, 0, bands, model->scale};
    if (model->wavelengths) {
        tensors[count++] = (bw_tensor){"wavelengths", BW_FLOAT64, 0, bands, model->wavelengths};
    }
    tensors[count++] = (bw_tensor){"band_indices", BW_INT32, 0, bands, model->band_indices};
    if (!linear) {
        tensors[count++] = class_vectors_tensor(model);
    }
    return count;
}

static bool add_number(json_t *metadata, const char *key, double value)
{
    return json_object_set_new(metadata, key, json_string(bw_text_from_number(value).text)) == 0;
}

/* NULL when memory runs out. */
static json_t *describe_model(const bw_model *model)
{
    /* clang-format off */
    json_t *metadata = json_pack("{ss ss ss+ so ss ss ss ss ss ss}",
        "format", BW_MODEL_FORMAT_NAME,
        "format_version", bw_text_from_number(FORMAT_VERSION).text,
        "kind", bw_svm_kernel_name(model->kernel), KIND_SUFFIX,
        "classes", bw_model_file_classes(model->classes, model->class_count),
        "cube_bands", bw_text_from_number(model->cube_bands).text,
        "cube_bands_inferred", model->cube_bands_inferred ? "1" : "0",
        "has_probabilities", model->has_probabilities ? "1" : "0",
        "filter", bw_filter_name(model->filter),
        "level", bw_text_from_number(model->level).text,
        "cost", bw_text_from_number(model->cost).text);
    /* clang-format on */
    if (model->preprocessing &&
        json_object_set_new(metadata, "preprocessing", json_string(model->preprocessing))) {
        json_decref(metadata);
        return NULL;
    }
    if (metadata && model->kernel != BW_SVM_LINEAR &&
        !(add_number(metadata, "gamma", model->gamma) &&
          add_number(metadata, "coef0", model->coef0) &&
          add_number(metadata, "degree", model->degree))) {
        json_decref(metadata);
        return NULL;
    }
    return metadata;
}

static bw_status serialise(const bw_sink *sink, const void *subject, bw_error *error)
{
    const bw_model *model = subject;
    BW_TRY(bw_model_check(model, error));
    bw_tensor tensors[MAX_TENSORS];
    const int32_t count = list_tensors(model, tensors);
    return bw_safetensors_write(sink->stream, describe_model(model), tensors, count, error);
}

bw_status bw_outputs_write_model(bw_outputs *outputs, const char *path, const bw_model *model,
                                 bw_error *error)
{
    return bw_outputs_write_document(outputs, path, serialise, model, error);
}

bw_status bw_model_write(const char *path, const bw_model *model, bw_error *error)
{
    return bw_document_write(path, serialise, model, error);
}

static bw_status check_format(const bw_safetensors *file, bw_svm_kernel *kernel, bw_error *error)
{
    const char *path = file->source->path, *kind = bw_safetensors_text(file, "kind");
    BW_TRY(bw_model_file_check(file, FORMAT_VERSION, "train", error));
    *kernel = BW_SVM_LINEAR;
    for (const char *name; (name = bw_svm_kernel_name(*kernel)); ++*kernel) {
        if (strncmp(kind, name, strlen(name)) == 0 &&
            strcmp(kind + strlen(name), KIND_SUFFIX) == 0) {
            return BW_OK;
        }
    }
    return BW_FAIL(error, BW_ERROR_FORMAT,
                   "%s: the model is of the kind '%.40s', where an SVM is needed", path, kind);
}

static bw_status read_kernel(const bw_safetensors *file, bw_svm_kernel kernel, bw_model *model,
                             bw_error *error)
{
    if (kernel == BW_SVM_LINEAR) {
        return BW_OK;
    }
    int64_t degree = 0, listed = 0;
    BW_TRY(bw_model_file_number(file, "gamma", &model->gamma, error));
    BW_TRY(bw_model_file_number(file, "coef0", &model->coef0, error));
    BW_TRY(bw_model_file_integer(file, "degree", BW_MAX_DEGREE, &degree, error));
    model->degree = (int32_t)degree;
    const bw_tensor counts = class_vectors_tensor(model);
    BW_TRY(bw_safetensors_load(file, &counts, error));
    for (int32_t i = 0; i < model->class_count; i++) {
        listed += model->class_vectors[i];
    }
    if (listed != bw_safetensors_length(file, "vectors")) {
        return bw_model_file_fail(file, "class_vectors", error);
    }
    return bw_model_set_kernel(model, kernel, model->class_vectors, error);
}

/* A file that names none keeps the KNN filter. */
static bw_status read_filter(const bw_safetensors *file, bw_model *model, bw_error *error)
{
    const char *name = bw_safetensors_text(file, "filter");
    while (*name && strcmp(name, bw_filter_name(model->filter)) != 0) {
        if (++model->filter == BW_FILTER_COUNT) {
            return bw_model_file_fail(file, "filter", error);
        }
    }
    return BW_OK;
}

static bw_status read_settings(const bw_safetensors *file, bw_model *model, bw_error *error)
{
    int64_t cube_bands = 0, inferred = 0, has_probabilities = 0;
    BW_TRY(bw_model_file_integer(file, "cube_bands", BW_MAX_BANDS, &cube_bands, error));
    BW_TRY(bw_model_file_integer(file, "cube_bands_inferred", 1, &inferred, error));
    BW_TRY(bw_model_file_integer(file, "has_probabilities", 1, &has_probabilities, error));
    model->cube_bands = (int32_t)cube_bands;
    model->cube_bands_inferred = inferred;
    model->has_probabilities = has_probabilities;
    const char *preprocessing = bw_safetensors_text(file, "preprocessing");
    if (*preprocessing &&
        !bw_arena_keep_text(&model->owned, preprocessing, &model->preprocessing)) {
        return BW_FAIL_MEMORY(error);
    }
    BW_TRY(read_filter(file, model, error));
    BW_TRY(bw_model_file_number(file, "level", &model->level, error));
    return bw_model_file_number(file, "cost", &model->cost, error);
}

static bw_status read_tensors(const bw_safetensors *file, bw_model *model, bw_error *error)
{
    if (bw_safetensors_length(file, "wavelengths")) {
        model->wavelengths = bw_arena_zeroed(&model->owned, model->band_count, sizeof(double));
        if (!model->wavelengths) {
            return BW_FAIL_MEMORY(error);
        }
    }
    bw_tensor tensors[MAX_TENSORS];
    const int32_t count = list_tensors(model, tensors);
    for (int32_t i = 0; i < count; i++) {
        BW_TRY(bw_safetensors_load(file, &tensors[i], error));
    }
    return BW_OK;
}

static bw_status build_model(const bw_safetensors *file, json_t *classes, bw_model **model,
                             bw_error *error)
{
    bw_svm_kernel kernel = BW_SVM_LINEAR;
    BW_TRY(check_format(file, &kernel, error));
    const size_t class_count = json_array_size(classes);
    const int64_t band_count = bw_safetensors_length(file, "band_indices");
    if (class_count < 2 || class_count > BW_MAX_CLASSES) {
        return bw_model_file_fail(file, "classes", error);
    }
    if (band_count < 1 || band_count > BW_MAX_BANDS) {
        return bw_model_file_fail(file, "band_indices", error);
    }
    const int64_t pairs = (int64_t)(class_count * (class_count - 1) / 2);
    const int64_t rows = kernel == BW_SVM_LINEAR ? pairs : bw_model_file_length(file, "vectors");
    BW_TRY(
        bw_safetensors_require(file, (rows + 2) * band_count + 3 * pairs, sizeof(double), error));
    BW_TRY(bw_model_create((int32_t)class_count, (int32_t)band_count, model, error));
    BW_TRY(bw_legend_from_json(file->source->path, classes, &(*model)->owned, (*model)->classes,
                               error));
    (*model)->name = file->source->path;
    BW_TRY(read_settings(file, *model, error));
    BW_TRY(read_kernel(file, kernel, *model, error));
    return read_tensors(file, *model, error);
}

static bw_status read_model(const bw_file *source, bw_arena **scratch, bw_model **model,
                            bw_error *error)
{
    bw_safetensors file;
    bw_status status = bw_safetensors_open(source, scratch, &file, error);
    if (status == BW_OK) {
        json_t *classes = NULL;
        status = bw_json_parse(bw_safetensors_text(&file, "classes"), 0, &classes, NULL, error);
        status = status == BW_OK ? build_model(&file, classes, model, error) : status;
        json_decref(classes);
    }
    json_decref(file.header);
    return status;
}

const bw_format bw_safetensors_format = {
    .name = "safetensors", .recognises = bw_safetensors_recognises, .read_model = read_model};
