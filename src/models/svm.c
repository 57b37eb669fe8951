#include "src/models/svm.h"
#include "host/arena.h"

#include <bandwise/model.h>

#include <inttypes.h>
#include <math.h>
#include <string.h>

const char *bw_svm_kernel_name(bw_svm_kernel kernel)
{
    static const char *const names[] = {"linear", "polynomial", "rbf", "sigmoid"};
    return (unsigned)kernel <= BW_SVM_SIGMOID ? names[kernel] : NULL;
}

const char *bw_filter_name(bw_filter filter)
{
    static const char *const names[BW_FILTER_COUNT] = {"knn", "gaussian", "none"};
    return (unsigned)filter < BW_FILTER_COUNT ? names[filter] : NULL;
}

static bw_status check_counts(const char *name, int32_t classes, int32_t bands, bw_error *error)
{
    if (classes < 2 || classes > BW_MAX_CLASSES) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s: a model needs 2 to %d classes, not %d", name,
                       BW_MAX_CLASSES, classes);
    }
    if (bands < 1 || bands > BW_MAX_BANDS) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s: a model needs 1 to %d bands, not %d", name,
                       BW_MAX_BANDS, bands);
    }
    return BW_OK;
}

int32_t bw_model_pair_count(const bw_model *model)
{
    return model->class_count * (model->class_count - 1) / 2;
}

bw_status bw_model_create(int32_t class_count, int32_t band_count, bw_model **model,
                          bw_error *error)
{
    *model = NULL;
    BW_TRY(check_counts("the model", class_count, band_count, error));
    bw_model made = {
        .class_count = class_count, .cube_bands = band_count, .band_count = band_count};
    const int64_t pairs = bw_model_pair_count(&made);
    made.classes = bw_arena_zeroed(&made.owned, class_count, sizeof *made.classes);
    made.band_indices = bw_arena_zeroed(&made.owned, band_count, sizeof *made.band_indices);
    made.centre = bw_arena_zeroed(&made.owned, band_count, sizeof(double));
    made.scale = bw_arena_zeroed(&made.owned, band_count, sizeof(double));
    made.weights = bw_arena_zeroed(&made.owned, pairs * band_count, sizeof(double));
    made.rho = bw_arena_zeroed(&made.owned, pairs, sizeof(double));
    made.prob_a = bw_arena_zeroed(&made.owned, pairs, sizeof(double));
    made.prob_b = bw_arena_zeroed(&made.owned, pairs, sizeof(double));
    bw_model *home = bw_arena_zeroed(&made.owned, 1, sizeof *home);
    if (!made.classes || !made.band_indices || !made.centre || !made.scale || !made.weights ||
        !made.rho || !made.prob_a || !made.prob_b || !home) {
        bw_arena_release(&made.owned);
        return BW_FAIL_MEMORY(error);
    }
    for (int32_t i = 0; i < class_count; i++) {
        made.classes[i].label = i + 1;
    }
    for (int32_t i = 0; i < band_count; i++) {
        made.band_indices[i] = i;
        made.scale[i] = 1;
    }
    *home = made;
    *model = home;
    return BW_OK;
}

static bw_status count_vectors(const bw_model *model, const int32_t *class_vectors, int32_t *count,
                               bw_error *error)
{
    const int64_t most = BW_MAX_VECTOR_VALUES / (model->band_count + model->class_count);
    int64_t total = 0;
    bool negative = false;
    for (int32_t i = 0; i < model->class_count; i++) {
        total += class_vectors[i];
        negative |= class_vectors[i] < 0;
    }
    if (negative || total < 1 || total > most) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: a model of these bands and classes needs 1 to %" PRId64
                       " support vectors, not %" PRId64,
                       bw_model_name(model), most, total);
    }
    *count = (int32_t)total;
    return BW_OK;
}

bw_status bw_model_set_kernel(bw_model *model, bw_svm_kernel kernel, const int32_t *class_vectors,
                              bw_error *error)
{
    if (kernel == BW_SVM_LINEAR || !bw_svm_kernel_name(kernel)) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "that kernel has no support vectors");
    }
    int32_t count = 0;
    BW_TRY(count_vectors(model, class_vectors, &count, error));
    double *vectors =
        bw_arena_zeroed(&model->owned, (int64_t)count * model->band_count, sizeof(double));
    double *coefficients =
        bw_arena_zeroed(&model->owned, (int64_t)count * (model->class_count - 1), sizeof(double));
    if (!vectors || !coefficients) {
        return BW_FAIL_MEMORY(error);
    }
    model->kernel = kernel;
    model->vector_count = count;
    model->vectors = vectors;
    model->coefficients = coefficients;
    memmove(model->class_vectors, class_vectors, (size_t)model->class_count * sizeof(int32_t));
    return BW_OK;
}

static bw_status check_kernel(const bw_model *model, bw_error *error)
{
    if (model->kernel == BW_SVM_LINEAR) {
        return BW_OK;
    }
    int32_t count = 0;
    BW_TRY(count_vectors(model, model->class_vectors, &count, error));
    if (!bw_svm_kernel_name(model->kernel) || count != model->vector_count) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: its kernel or its count of support vectors is wrong",
                       bw_model_name(model));
    }
    if (!(model->gamma >= 0) || model->degree < 0 || model->degree > BW_MAX_DEGREE) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: it needs a gamma of 0 or more and a degree of 0 to %d",
                       bw_model_name(model), BW_MAX_DEGREE);
    }
    return BW_OK;
}

static bool all_finite(const double *values, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        if (!isfinite(values[i])) {
            return false;
        }
    }
    return true;
}

static bool numbers_are_finite(const bw_model *model)
{
    const int64_t pairs = bw_model_pair_count(model), bands = model->band_count;
    const int64_t vectors = model->vector_count;
    return all_finite(model->centre, bands) && all_finite(model->scale, bands) &&
           all_finite(model->weights, pairs * bands) && all_finite(model->rho, pairs) &&
           all_finite(model->prob_a, pairs) && all_finite(model->prob_b, pairs) &&
           (!model->wavelengths || all_finite(model->wavelengths, bands)) &&
           all_finite(model->vectors, vectors * bands) &&
           all_finite(model->coefficients, vectors * (model->class_count - 1)) &&
           isfinite(model->gamma) && isfinite(model->coef0) && isfinite(model->level) &&
           isfinite(model->cost);
}

bw_status bw_model_check(const bw_model *model, bw_error *error)
{
    if (!model) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "no model was given");
    }
    const char *name = bw_model_name(model);
    BW_TRY(check_counts(name, model->class_count, model->band_count, error));
    BW_TRY(check_counts(name, model->class_count, model->cube_bands, error));
    for (int32_t i = 0; i < model->class_count; i++) {
        for (int32_t j = 0; j < i; j++) {
            if (model->classes[i].label == model->classes[j].label) {
                return BW_FAIL(error, BW_ERROR_DATA, "%s: label %d stands for two classes", name,
                               model->classes[i].label);
            }
        }
    }
    for (int32_t i = 0, previous = -1; i < model->band_count; previous = model->band_indices[i++]) {
        if (model->band_indices[i] <= previous || model->band_indices[i] >= model->cube_bands) {
            return BW_FAIL(error, BW_ERROR_DATA, "%s: its bands are out of order or range", name);
        }
    }
    BW_TRY(check_kernel(model, error));
    if (!bw_filter_name(model->filter)) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s: its filter is not knn, gaussian or none", name);
    }
    if (!numbers_are_finite(model)) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s: it holds NaN or infinity", name);
    }
    return BW_OK;
}

void bw_model_destroy(bw_model *model)
{
    if (model) {
        bw_arena_release(&model->owned);
    }
}
