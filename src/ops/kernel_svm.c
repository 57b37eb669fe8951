/* The variants by which src/ops/svm.h runs a polynomial, RBF or sigmoid model. */
#include "cl/svm/kernels.h"
#include "src/ops/common/svm_results.h"
#include "src/ops/list.h"

/* A pixel is so much work that small blocks cost nothing, and they keep every core busy. */
enum { CPU_BLOCK_PIXELS = 128, SUM_GROUP = 64 };
enum { NORM_KERNEL = 1, SUM_KERNEL };

#define HALVES_FLOATS (INT64_C(4) << 20)

static bw_macros macros_of(const bw_svm *svm)
{
    bw_macros macros = bw_svm_macros(svm);
    bw_macros_set(&macros, "SVM_KERNEL", svm->vectors.kernel);
    return macros;
}

static bool is_rbf(const bw_step *step)
{
    return ((const bw_svm *)step)->vectors.kernel == BW_SVM_RBF;
}

/* An RBF's is sqrt(gamma) (v - m), in the same units as the weighted pixels that it meets. */
static float cpu_row_entry(const bw_support_vectors *vectors, int64_t index, int64_t band)
{
    const float weight = vectors->kernel == BW_SVM_RBF ? 2 * vectors->band_weights[band] : 1;
    return weight != 0 ? vectors->rows[index] / weight : 0;
}

static bw_status prepare_cpu(bw_step *step, bool winograd, bw_error *error)
{
    bw_svm *svm = (bw_svm *)step;
    const int64_t bands = svm->pass.cube->bands,
                  rows = bw_round_up(svm->vectors.count, BW_ROW_BLOCK);
    float *blocks = NULL;
    BW_TRY(BW_PLAN_ARRAY(step->plan, blocks, rows * bands, error));
    for (int64_t row = 0; row < rows; row++) {
        const int64_t within = row % BW_ROW_BLOCK;
        for (int64_t band = 0; band < bands; band++) {
            blocks[(row - within) * bands + band * BW_ROW_BLOCK + within] =
                cpu_row_entry(&svm->vectors, row * bands + band, band);
        }
    }
    BW_TRY(bw_plan_table(step->plan, blocks, rows * bands, sizeof(float), &svm->weights, error));
    bw_macros macros = macros_of(svm);
    bw_macros_set(&macros, "WINOGRAD", winograd);
    return bw_svm_prepare_cpu(svm, "svm/kernel_svm_cpu.cl", macros, "classify", CPU_BLOCK_PIXELS,
                              error);
}

static bw_status prepare_task(bw_step *step, bw_error *error)
{
    return prepare_cpu(step, false, error);
}

static bw_status prepare_winograd(bw_step *step, bw_error *error)
{
    return prepare_cpu(step, true, error);
}

static bw_status launch_cpu(bw_step *step, const bw_region *region, bw_error *error)
{
    const bw_svm *svm = (bw_svm *)step;
    const bw_cube *cube = svm->pass.cube;
    const bw_cube_view view = bw_cube_view_of(cube, region);
    return BW_LAUNCH(step, step->kernels[0], bw_divide_up(view.pixels, CPU_BLOCK_PIXELS), 1, error,
                     BW_CUBE_ARGUMENTS(cube, region, view), BW_BUFFER(svm->weights),
                     BW_BUFFER(svm->vectors.norm_weights), BW_VECTOR_ARGUMENTS(&svm->vectors),
                     BW_SVM_OUTPUTS(svm));
}

static bw_status prepare_staged(bw_step *step, bw_error *error)
{
    bw_svm *svm = (bw_svm *)step;
    bw_pass *pass = &svm->pass;
    bw_plan *plan = step->plan;
    const int64_t count = svm->vectors.count, halves = 2 * (int64_t)svm->pairs;
    pass->max_pixels = bw_min(pass->max_pixels, HALVES_FLOATS / halves);
    bw_pass_limit(pass, halves);
    BW_TRY(bw_plan_table(plan, svm->vectors.rows, count * pass->cube->bands, sizeof(float),
                         &svm->weights, error));
    BW_TRY(bw_products_create(&svm->products, pass, svm->weights, svm->vectors.count, true, error));
    BW_TRY(bw_plan_buffer(plan, svm->products.pitch, sizeof(float), &svm->norms, error));
    BW_TRY(bw_plan_buffer(plan, halves * svm->products.pitch, sizeof(float), &svm->halves, error));
    bw_macros macros = macros_of(svm);
    bw_macros_set(&macros, "SUM_GROUP", SUM_GROUP);
    const char *file = "svm/kernel_sums.cl";
    BW_TRY(bw_kernel_get(plan->context, file, macros.text, "find_norms",
                         &step->kernels[NORM_KERNEL], error));
    BW_TRY(bw_kernel_get(plan->context, file, macros.text, "sum_kernels",
                         &step->kernels[SUM_KERNEL], error));
    return bw_svm_prepare_finish(svm, 2, error);
}

static bw_status launch_staged(bw_step *step, const bw_region *region, bw_error *error)
{
    const bw_svm *svm = (bw_svm *)step;
    const bw_cube *cube = svm->pass.cube;
    const bw_products *products = &svm->products;
    const bw_cube_view view = bw_cube_view_of(cube, region);
    const int64_t blocks = bw_divide_up(view.pixels, SUM_GROUP);
    if (svm->vectors.kernel != BW_SVM_SIGMOID) {
        BW_TRY(BW_LAUNCH(step, step->kernels[NORM_KERNEL], blocks, SUM_GROUP, error,
                         BW_CUBE_ARGUMENTS(cube, region, view),
                         BW_BUFFER(svm->vectors.norm_weights), BW_BUFFER(svm->norms)));
    }
    BW_TRY(bw_products_to_dots(products, region, error));
    const int64_t sums = svm->classes * bw_divide_up(svm->classes - 1, BW_RIVAL_BLOCK);
    BW_TRY(BW_LAUNCH(step, step->kernels[SUM_KERNEL], blocks * sums, SUM_GROUP, error,
                     BW_BUFFER(products->dots), BW_INT(products->pitch), BW_INT(view.pixels),
                     BW_BUFFER(svm->norms), BW_VECTOR_ARGUMENTS(&svm->vectors),
                     BW_BUFFER(svm->halves)));
    return bw_svm_finish(svm, region, svm->halves, products->pitch, error);
}

static const bw_variant variants[] = {
    {.name = "winograd",
     .strategy = BW_TASK,
     .runs_on = BW_CPU,
     .default_on = BW_CPU,
     .suits = is_rbf,
     .default_for = bw_step_has_separate_adders,
     .prepare = prepare_winograd,
     .launch = launch_cpu,
     .tunables = {{"MOST_LANES", {16, 8}}}},
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_CPU,
     .default_on = BW_CPU,
     .prepare = prepare_task,
     .launch = launch_cpu,
     .tunables = {{"MOST_LANES", {16, 8}}}},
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

const bw_operation bw_kernel_svm_operation = {"kernel_svm", variants, BW_COUNT(variants),
                                              bw_svm_shape};
