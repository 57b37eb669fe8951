#include "src/ops/svm.h"

#include "src/models/svm.h"
#include "src/ops/common/svm_results.h"
#include "src/ops/list.h"

#include <float.h>
#include <math.h>

static bool has_few_classes(const bw_step *step)
{
    return ((const bw_svm *)step)->classes <= BW_FEW_CLASSES;
}

static bw_status prepare_cpu(bw_step *step, bw_error *error)
{
    bw_svm *svm = (bw_svm *)step;
    return bw_svm_prepare_cpu(svm, "svm/svm_cpu.cl", bw_svm_macros(svm), "classify",
                              BW_CPU_BLOCK_PIXELS, error);
}

static bw_status prepare_task(bw_step *step, bw_error *error)
{
    bw_svm *svm = (bw_svm *)step;
    const bw_macros macros = bw_svm_macros(svm);
    svm->group_size = svm->group_pixels = bw_step_tunable(step, "GROUP");
    return bw_step_kernel(step, "svm/svm_task.cl", &macros, "classify", &step->kernels[0], error);
}

static bw_status launch_task(bw_step *step, const bw_region *region, bw_error *error)
{
    const bw_svm *svm = (bw_svm *)step;
    const bw_cube *cube = svm->pass.cube;
    const bw_cube_view view = bw_cube_view_of(cube, region);
    return BW_LAUNCH(step, step->kernels[0], bw_divide_up(view.pixels, svm->group_pixels),
                     svm->group_size, error, BW_CUBE_ARGUMENTS(cube, region, view),
                     BW_BUFFER(svm->weights), BW_SVM_OUTPUTS(svm));
}

/* The products of all pairs first, and a kernel that finishes from them. */
static bw_status prepare_staged(bw_step *step, bw_error *error)
{
    bw_svm *svm = (bw_svm *)step;
    BW_TRY(bw_products_create(&svm->products, &svm->pass, svm->weights, svm->pairs, true, error));
    return bw_svm_prepare_finish(svm, 1, error);
}

static bw_status launch_staged(bw_step *step, const bw_region *region, bw_error *error)
{
    const bw_svm *svm = (bw_svm *)step;
    BW_TRY(bw_products_to_dots(&svm->products, region, error));
    return bw_svm_finish(svm, region, svm->products.dots, svm->products.pitch, error);
}

static const bw_variant variants[] = {
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_CPU,
     .default_on = BW_CPU,
     .prepare = prepare_cpu,
     .launch = launch_task,
     .tunables = {{"MOST_LANES", {16, 8}}}},
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_GPU,
     .default_on = BW_GPU,
     .suits = has_few_classes,
     .prepare = prepare_task,
     .launch = launch_task,
     .tunables = {{"GROUP", {128, 64}}}},
    {.name = "data",
     .strategy = BW_DATA,
     .runs_on = BW_ANY,
     .default_on = BW_GPU,
     .prepare = prepare_staged,
     .launch = launch_staged,
     .tunables = {{"GROUP", {256, 128}}}},
    {.name = "blas",
     .strategy = BW_BLAS,
     .runs_on = BW_ANY,
     .prepare = prepare_staged,
     .launch = launch_staged},
};

const bw_operation bw_svm_operation = {"svm", variants, BW_COUNT(variants), bw_svm_shape};

int32_t bw_svm_plane(const bw_model *model, int32_t class_index)
{
    int32_t plane = 0;
    for (int32_t other = 0; other < model->class_count; other++) {
        plane += model->classes[other].label < model->classes[class_index].label;
    }
    return plane;
}

/* Folds the model's scale into its weights, and what rounding did to the centre into its biases. */
static bw_status fold_weights(bw_svm *svm, const bw_cube *cube, const bw_model *model,
                              const int32_t *model_bands, double *biases, bw_error *error)
{
    const int64_t count = (int64_t)svm->pairs * cube->bands;
    float *weights = NULL;
    BW_TRY(BW_PLAN_ARRAY(cube->source.plan, weights, count, error));
    for (int64_t pair = 0; pair < svm->pairs; pair++) {
        for (int64_t band = 0; band < cube->bands; band++) {
            const int32_t own = model_bands[band];
            const double weight =
                model->weights[pair * model->band_count + own] * model->scale[own];
            weights[pair * cube->bands + band] = (float)weight;
            biases[pair] += weight * (cube->centre[band] - model->centre[own]);
        }
    }
    return bw_plan_table(cube->source.plan, weights, count, sizeof(float), &svm->weights, error);
}

static bw_status upload_pairs(bw_svm *svm, bw_plan *plan, const bw_model *model,
                              const double *biases, bw_error *error)
{
    const int64_t pairs = svm->pairs;
    float *terms = NULL;
    BW_TRY(BW_PLAN_ARRAY(plan, terms, 3 * pairs, error));
    for (int64_t pair = 0; pair < pairs; pair++) {
        const double bias = biases[pair] - model->rho[pair];
        if (!(fabs(bias) <= FLT_MAX)) {
            return BW_FAIL(
                error, BW_ERROR_DATA,
                "%s: its decision values are too large for float32: train it on scaled data",
                bw_model_name(model));
        }
        terms[pair] = (float)bias;
        terms[pairs + pair] = (float)model->prob_a[pair];
        terms[2 * pairs + pair] = (float)model->prob_b[pair];
    }
    int32_t planes[BW_MAX_CLASSES];
    for (int32_t i = 0; i < svm->classes; i++) {
        planes[i] = bw_svm_plane(model, i);
    }
    BW_TRY(bw_plan_table(plan, terms, 3 * pairs, sizeof(float), &svm->pair_terms, error));
    return bw_plan_table(plan, planes, svm->classes, sizeof(int32_t), &svm->planes, error);
}

bw_status bw_svm_create(bw_svm *svm, bw_cube *cube, const bw_model *model, bw_error *error)
{
    *svm = (bw_svm){.classes = model->class_count,
                    .pairs = bw_model_pair_count(model),
                    .has_probabilities = model->has_probabilities};
    bw_plan *plan = cube->source.plan;
    const bool linear = model->kernel == BW_SVM_LINEAR;
    int32_t *model_bands = NULL;
    double *biases = NULL;
    BW_TRY(BW_PLAN_ARRAY(plan, svm->centre, cube->bands, error));
    BW_TRY(BW_PLAN_ARRAY(plan, model_bands, cube->bands, error));
    BW_TRY(BW_PLAN_ARRAY(plan, biases, svm->pairs, error));
    for (int32_t i = 0, band = 0; i < model->band_count && band < cube->bands; i++) {
        if (model->band_indices[i] == cube->band_indices[band]) {
            model_bands[band] = i;
            svm->centre[band++] = linear ? model->centre[i] : bw_support_vectors_mean(model, i);
        }
    }
    BW_TRY(bw_cube_centre(cube, svm->centre, error));
    BW_TRY(linear
               ? fold_weights(svm, cube, model, model_bands, biases, error)
               : bw_support_vectors_create(&svm->vectors, cube, model, model_bands, biases, error));
    BW_TRY(upload_pairs(svm, plan, model, biases, error));
    /* Coupling takes about as long as a hundred bands more, and a kernel value as twenty. */
    const int64_t products = linear
                                 ? (int64_t)svm->pairs * cube->bands
                                 : (int64_t)model->vector_count * (cube->bands + svm->classes + 20);
    BW_TRY(bw_pass_create(&svm->pass, cube, linear ? &bw_svm_operation : &bw_kernel_svm_operation,
                          products + 100 * (int64_t)svm->pairs, error));
    /* Coupling isn't counted, since its sweeps depend on the data. */
    const double dots = linear ? (double)svm->pairs * cube->bands
                               : (double)model->vector_count * (cube->bands + svm->classes - 1);
    bw_pass_count(&svm->pass, 2 * dots + cube->bands, 4.0 * svm->classes);
    return BW_OK;
}

static bw_status aim(bw_svm *svm, const bw_sheet *probabilities, const bw_sheet *winners,
                     bw_error *error)
{
    svm->probabilities = bw_sheet_buffer(svm->pass.written[0] = probabilities);
    svm->winners = bw_sheet_buffer(svm->pass.written[1] = winners);
    return bw_cube_centre(svm->pass.cube, svm->centre, error);
}

bw_status bw_svm_run(bw_svm *svm, const bw_sheet *probabilities, const bw_sheet *winners,
                     bw_error *error)
{
    BW_TRY(aim(svm, probabilities, winners, error));
    return bw_pass_run(&svm->pass, BW_EVERY_PIXEL, error);
}

bw_status bw_svm_run_lines(bw_svm *svm, const bw_sheet *probabilities, bw_rectangle lines,
                           bw_error *error)
{
    BW_TRY(aim(svm, probabilities, NULL, error));
    return bw_pass_run_lines(&svm->pass, lines, error);
}
