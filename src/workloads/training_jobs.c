/* Training an SVM, as `bench` runs it: on the host, from a quarter of a synthetic scene's pixels.
 * No two of them touch, so each fold has some of every field. */
#include "src/workloads/agreement.h"
#include "src/workloads/scene.h"

#include <bandwise/train.h>

#include <stdlib.h>

/* About 0.96 is usual, since some pixels are mixed so far that they look like another class. */
#define LEAST_ACCURACY 0.85

typedef struct training_plan {
    bw_context *context;
    bw_train_options options;
    const bw_raster *cube;
    const bw_raster *labels; /* the user's, or those drawn */
    bw_raster drawn;
    bw_model *model;
    bw_train_summary summary;
} training_plan;

static int64_t count_pixels(const void *made)
{
    return ((const training_plan *)made)->summary.pixels;
}

static bw_status draw_labels(const bw_tune_scene *scene, bw_raster *labels, bw_error *error)
{
    BW_TRY(bw_raster_create(BW_UINT8, scene->cube.rows, scene->cube.columns, 1, BW_BSQ, labels,
                            error));
    const int64_t columns = scene->cube.columns;
    for (int64_t pixel = 0; pixel < scene->cube.rows * columns; pixel++) {
        const bool labelled = pixel / columns % 2 == 0 && pixel % columns % 2 == 0;
        ((uint8_t *)labels->data)[pixel] = (uint8_t)(labelled ? scene->classes[pixel] + 1 : 0);
    }
    return BW_OK;
}

static bool has_labels(const void *input)
{
    const bw_tune_scene *scene = input;
    return scene->labels || scene->classes;
}

/* C, gamma and the filter are given, so that a run is one fit with its probabilities. */
static bw_status create_plan(bw_context *context, const void *kernel, const void *input,
                             bool miniature, void **made, bw_error *error)
{
    (void)miniature;
    const bw_tune_scene *scene = input;
    training_plan *plan = *made = calloc(1, sizeof *plan);
    if (!plan) {
        return BW_FAIL_MEMORY(error);
    }
    *plan =
        (training_plan){.context = context, .options = bw_train_defaults(), .cube = &scene->cube};
    plan->options.kernel = *(const bw_svm_kernel *)kernel;
    plan->options.cost = 1;
    plan->options.gamma = plan->options.kernel == BW_SVM_RBF ? 1 / (double)scene->cube.bands : 0;
    plan->options.filter = BW_FILTER_KNN;
    plan->labels = scene->labels ? scene->labels : &plan->drawn;
    return scene->labels ? BW_OK : draw_labels(scene, &plan->drawn, error);
}

static bw_status train(void *made, bw_error *error)
{
    training_plan *plan = made;
    bw_model_destroy(plan->model);
    plan->model = NULL;
    return bw_train(plan->context, &(bw_scene){plan->cube, plan->labels, NULL}, 1, &plan->options,
                    &plan->model, &plan->summary, error);
}

static bw_status check_model(const void *made, const void *reference, bw_error *error)
{
    const bw_model *model = ((const training_plan *)made)->model;
    const bw_model *expected = ((const training_plan *)reference)->model;
    for (int32_t pair = 0; pair < bw_model_pair_count(expected); pair++) {
        if (model->rho[pair] != expected->rho[pair] ||
            model->prob_a[pair] != expected->prob_a[pair]) {
            return BW_WRONG(error, "the model differs from the default's");
        }
    }
    return BW_OK;
}

static bw_status verify_accuracy(const void *made, bw_error *error)
{
    const training_plan *plan = made;
    const double accuracy = plan->summary.held_out_accuracy;
    /* A user's classes may be hard to tell apart, or too small to hold any pixels out. */
    return (plan->labels == &plan->drawn ? accuracy >= LEAST_ACCURACY
                                         : !(accuracy < 0.5 / plan->model->class_count))
               ? BW_OK
               : BW_WRONG(error, "%.1f%% of held-out pixels are right", 100 * accuracy);
}

static void destroy_plan(void *made)
{
    training_plan *plan = made;
    bw_model_destroy(plan->model);
    bw_raster_release(&plan->drawn);
    free(plan);
}

// clang-format off
#define JOB(text, kernel)                                                                          \
    {.name = "train", .form = (text), .unit = "pixel", .options = &(const bw_svm_kernel){kernel},  \
     .create = create_plan, .run = train, .items = count_pixels, .check = check_model,             \
     .verify = verify_accuracy, .destroy = destroy_plan, .applies = has_labels}
#define LABELLED(use, rows, columns)                                                               \
    {.name = #rows " x " #columns " x 128 float32 bip, a quarter labelled", .bench = (use),        \
     .untuned = true, .series = "128 bands float32 bip, a quarter labelled",                       \
     .jobs = bw_training_jobs,                                                                     \
     .recipe = &(const bw_scene_recipe){rows, columns, 128, 4, BW_FLOAT32, BW_BIP, 0},             \
     .create_input = bw_scene_synthesise, .destroy_input = bw_scene_destroy}
// clang-format on

static const bw_tune_job linear = JOB("linear", BW_SVM_LINEAR), rbf = JOB("rbf", BW_SVM_RBF);
const bw_tune_job *const bw_training_jobs[] = {&linear, &rbf, NULL};

const bw_workload bw_training_workloads[] = {
    LABELLED(BW_BENCH_MAIN, 100, 120),
    LABELLED(BW_BENCH_FULL, 200, 120),
    LABELLED(BW_BENCH_FULL, 400, 120),
    LABELLED(BW_BENCH_FULL, 800, 120),
    {0},
};
