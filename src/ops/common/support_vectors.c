#include "src/ops/common/support_vectors.h"

#include "cl/svm/kernels.h"

#include <math.h>

_Static_assert(BW_KERNEL_POLYNOMIAL == BW_SVM_POLYNOMIAL && BW_KERNEL_RBF == BW_SVM_RBF &&
                   BW_KERNEL_SIGMOID == BW_SVM_SIGMOID,
               "kernels get the model's own number");

typedef struct folding {
    const bw_model *model;
    const int32_t *model_bands;
    int64_t bands;
    double *centre;    /* in the model's units */
    double *reference; /* likewise; 0 but for a polynomial */
    double *terms;     /* the first of each vector */
    double unit;       /* of a polynomial's argument, so that its powers stay within float32 */
} folding;

double bw_support_vectors_mean(const bw_model *model, int32_t model_band)
{
    double sum = 0;
    for (int64_t vector = 0; vector < model->vector_count; vector++) {
        sum += model->vectors[vector * model->band_count + model_band];
    }
    const double scale = model->scale[model_band];
    return model->centre[model_band] + (scale != 0 ? sum / model->vector_count / scale : 0);
}

static bool coefficients_cancel(const bw_model *model, const int32_t *class_starts)
{
    const int64_t rivals = model->class_count - 1;
    for (int32_t first = 0; first < rivals; first++) {
        for (int32_t second = first + 1; second <= rivals; second++) {
            double sum = 0, size = 0;
            for (int32_t side = 0; side < 2; side++) {
                const int32_t own = side ? second : first, rival = side ? first : second - 1;
                for (int64_t vector = class_starts[own]; vector < class_starts[own + 1]; vector++) {
                    sum += model->coefficients[vector * rivals + rival];
                    size += fabs(model->coefficients[vector * rivals + rival]);
                }
            }
            if (fabs(sum) > 1e-10 * size) {
                return false;
            }
        }
    }
    return true;
}

static void find_terms(folding *fold)
{
    const bw_model *model = fold->model;
    double largest = 0;
    for (int64_t vector = 0; vector < model->vector_count; vector++) {
        double along = 0, square = 0, distance = 0;
        for (int64_t band = 0; band < fold->bands; band++) {
            const double value =
                model->vectors[vector * model->band_count + fold->model_bands[band]];
            along += value * fold->centre[band];
            square += value * value;
            distance += (value - fold->centre[band]) * (value - fold->centre[band]);
        }
        fold->terms[vector] = model->kernel == BW_SVM_RBF ? -model->gamma * distance
                                                          : model->gamma * along + model->coef0;
        largest = fmax(largest, model->gamma * square + fabs(model->coef0));
    }
    fold->unit = model->kernel == BW_SVM_POLYNOMIAL && largest > 0 ? largest : 1;
}

static void fill_rows(const folding *fold, float *rows)
{
    const bw_model *model = fold->model;
    for (int64_t vector = 0; vector < model->vector_count; vector++) {
        for (int64_t band = 0; band < fold->bands; band++) {
            const int32_t own = fold->model_bands[band];
            const double value = model->vectors[vector * model->band_count + own];
            const double factor = model->kernel == BW_SVM_RBF
                                      ? 2 * (value - fold->centre[band])
                                      : (value - fold->reference[band]) / fold->unit;
            rows[vector * fold->bands + band] = (float)(model->gamma * model->scale[own] * factor);
        }
    }
}

/* As the rows hold it: a band with a scale of 0 counts only in a vector's first term. */
static double row_part(const folding *fold, int64_t vector, int64_t band)
{
    const bw_model *model = fold->model;
    const int32_t own = fold->model_bands[band];
    const double value = model->vectors[vector * model->band_count + own];
    return model->scale[own] != 0 ? value - fold->centre[band] : 0;
}

/* With a vector's own part of the squared distances of cl/svm/winograd_cpu.cl. */
static double winograd_term(const folding *fold, int64_t vector)
{
    double products = 0;
    for (int64_t band = fold->bands % 3; band < fold->bands; band += 3) {
        products += row_part(fold, vector, band) * row_part(fold, vector, band + 1);
    }
    return fold->terms[vector] + 2 * fold->model->gamma * products;
}

static double second_term(const folding *fold, int64_t vector, double base)
{
    switch (fold->model->kernel) {
    case BW_SVM_RBF: return winograd_term(fold, vector);
    case BW_SVM_POLYNOMIAL: return (fold->terms[vector] - base) / fold->unit;
    default: return tanh(fold->terms[vector]);
    }
}

/* Gives a polynomial's base. */
static float fill_terms(const folding *fold, float *norm_weights, float *terms)
{
    const bw_model *model = fold->model;
    double base = model->coef0;
    for (int64_t band = 0; band < fold->bands; band++) {
        const double weight = model->kernel == BW_SVM_RBF
                                  ? sqrt(model->gamma)
                                  : model->gamma * fold->reference[band] / fold->unit;
        norm_weights[band] = (float)(weight * model->scale[fold->model_bands[band]]);
        base += model->gamma * fold->reference[band] * fold->centre[band];
    }
    for (int64_t vector = 0; vector < model->vector_count; vector++) {
        terms[2 * vector] = (float)(fold->terms[vector] / fold->unit);
        terms[2 * vector + 1] = (float)second_term(fold, vector, base);
    }
    return (float)(base / fold->unit);
}

/* An RBF's values are taken less 1 if those between its vectors are mostly above a half. */
static float choose_base(const folding *fold)
{
    double mean = 0;
    for (int64_t vector = 0; vector < fold->model->vector_count; vector++) {
        mean += exp(2 * fold->terms[vector]) / fold->model->vector_count;
    }
    return mean > 0.5 ? 1 : 0;
}

/* The part of a vector's kernel value that the device leaves out. */
static double fixed_part(const bw_model *model, double term, float base)
{
    return model->kernel == BW_SVM_RBF       ? base
           : model->kernel == BW_SVM_SIGMOID ? tanh(term)
                                             : pow(term, model->degree);
}

static void fold_coefficients(const folding *fold, float base, const int32_t *class_starts,
                              float *coefficients, double *biases)
{
    const bw_model *model = fold->model;
    const int64_t rivals = model->class_count - 1;
    const double factor = pow(fold->unit, model->degree);
    for (int32_t own = 0; own < model->class_count; own++) {
        for (int64_t vector = class_starts[own]; vector < class_starts[own + 1]; vector++) {
            const double fixed = fixed_part(model, fold->terms[vector], base);
            for (int64_t rival = 0; rival < rivals; rival++) {
                const double coefficient = model->coefficients[vector * rivals + rival];
                coefficients[vector * rivals + rival] = (float)(coefficient * factor);
                biases[bw_pair_index(model->class_count, own, rival + (rival >= own))] +=
                    coefficient * fixed;
            }
        }
    }
}

bw_status bw_support_vectors_create(bw_support_vectors *vectors, const bw_cube *cube,
                                    const bw_model *model, const int32_t *model_bands,
                                    double *biases, bw_error *error)
{
    *vectors = (bw_support_vectors){
        .kernel = model->kernel, .count = model->vector_count, .degree = model->degree};
    bw_plan *plan = cube->source.plan;
    const int64_t count = model->vector_count, coefficient_count = count * (model->class_count - 1);
    folding fold = {.model = model, .model_bands = model_bands, .bands = cube->bands};
    float *terms = NULL, *coefficients = NULL;
    BW_TRY(BW_PLAN_ARRAY(plan, fold.centre, fold.bands, error));
    BW_TRY(BW_PLAN_ARRAY(plan, fold.reference, fold.bands, error));
    BW_TRY(BW_PLAN_ARRAY(plan, fold.terms, count, error));
    BW_TRY(
        BW_PLAN_ARRAY(plan, vectors->rows, bw_round_up(count, BW_ROW_BLOCK) * fold.bands, error));
    BW_TRY(BW_PLAN_ARRAY(plan, vectors->band_weights, fold.bands, error));
    BW_TRY(BW_PLAN_ARRAY(plan, terms, 2 * count, error));
    BW_TRY(BW_PLAN_ARRAY(plan, coefficients, coefficient_count, error));

    int32_t class_starts[BW_MAX_CLASSES + 1] = {0};
    for (int32_t own = 0; own < model->class_count; own++) {
        class_starts[own + 1] = class_starts[own] + model->class_vectors[own];
    }
    const bool referenced =
        model->kernel == BW_SVM_POLYNOMIAL && coefficients_cancel(model, class_starts);
    for (int64_t band = 0; band < fold.bands; band++) {
        const int32_t own = model_bands[band];
        fold.centre[band] = (cube->centre[band] - model->centre[own]) * model->scale[own];
        fold.reference[band] = referenced ? fold.centre[band] : 0;
    }
    find_terms(&fold);
    fill_rows(&fold, vectors->rows);
    const float base = fill_terms(&fold, vectors->band_weights, terms);
    vectors->base = model->kernel == BW_SVM_RBF ? choose_base(&fold) : base;
    fold_coefficients(&fold, vectors->base, class_starts, coefficients, biases);

    BW_TRY(bw_plan_table(plan, vectors->band_weights, fold.bands, sizeof(float),
                         &vectors->norm_weights, error));
    BW_TRY(bw_plan_table(plan, terms, 2 * count, sizeof(float), &vectors->terms, error));
    BW_TRY(bw_plan_table(plan, coefficients, coefficient_count, sizeof(float),
                         &vectors->coefficients, error));
    return bw_plan_table(plan, class_starts, model->class_count + 1, sizeof(int32_t),
                         &vectors->class_starts, error);
}
