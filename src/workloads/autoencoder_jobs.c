/* The autoencoder as the tuner and the benchmark run it: the published network, on a scene. */
#include "host/numbers.h"
#include "host/rasters/raster.h"
#include "src/workloads/agreement.h"
#include "src/workloads/scene.h"

#include <bandwise/autoencoder.h>

#include <math.h>

enum { CODE = 10, MINIATURE_ROWS = 8 };

typedef struct coding_plan {
    bw_raster cube; /* a view */
    bw_autoencoder_trainer *trainer;
    bw_autoencoder_options options;
    double first_error;
    bw_autoencoder *model;
    bw_coder *encoder;
    bw_raster codes;
} coding_plan;

static bw_status create_plan(const bw_tune_scene *scene, bool miniature, void **made,
                             bw_error *error)
{
    coding_plan *plan = *made = calloc(1, sizeof *plan);
    if (!plan) {
        return BW_FAIL_MEMORY(error);
    }
    plan->cube = scene->cube;
    plan->cube.rows = bw_min(plan->cube.rows, miniature ? MINIATURE_ROWS : BW_MAX_SIDE);
    return BW_OK;
}

static void destroy_plan(void *made)
{
    coding_plan *plan = made;
    bw_autoencoder_trainer_destroy(plan->trainer);
    bw_coder_destroy(plan->encoder);
    bw_raster_release(&plan->codes);
    bw_autoencoder_destroy(plan->model);
    free(plan);
}

static void note_first_error(void *made, const bw_autoencoder_step *step)
{
    if (step->iteration == 1) {
        ((coding_plan *)made)->first_error = step->error;
    }
}

static bw_status create_trainer(bw_context *context, const void *options, const void *scene,
                                bool miniature, void **made, bw_error *error)
{
    BW_TRY(create_plan(scene, miniature, made, error));
    coding_plan *plan = *made;
    plan->options = *(const bw_autoencoder_options *)options;
    plan->options.log = note_first_error;
    plan->options.log_user = plan;
    return bw_autoencoder_trainer_create(context, &plan->cube, &plan->options, &plan->trainer,
                                         error);
}

static bw_status train(void *made, bw_error *error)
{
    coding_plan *plan = made;
    return bw_autoencoder_trainer_run(plan->trainer, &plan->cube, error);
}

static int64_t count_pixels(const void *made)
{
    const coding_plan *plan = made;
    return plan->cube.rows * plan->cube.columns;
}

/* A pixel counts each time that it goes through the network and back. */
static int64_t count_samples(const void *made)
{
    const coding_plan *plan = made;
    const int64_t pixels = bw_autoencoder_trainer_latest_fit(plan->trainer)->pixels;
    return plan->options.iterations *
           (plan->options.optimizer == BW_OPTIMIZER_ADAM ? plan->options.batch : pixels);
}

static double last_error(const coding_plan *plan)
{
    return bw_autoencoder_trainer_latest_fit(plan->trainer)->model->error;
}

static bw_status check_error(const void *made, const void *reference, bw_error *error)
{
    const double found = last_error(made), expected = last_error(reference);
    return fabs(found - expected) <= 1e-3 * expected
               ? BW_OK
               : BW_WRONG(error, "an error of %g, not %g", found, expected);
}

static bw_status verify_descent(const void *made, bw_error *error)
{
    const coding_plan *plan = made;
    return last_error(plan) < plan->first_error
               ? BW_OK
               : BW_WRONG(error, "training didn't lower the error");
}

/* Weights are random, except that each layer's first neuron sums the one below, or all bands. */
static void draw_weights(const bw_autoencoder *model)
{
    uint64_t random = 1;
    for (int32_t i = 0; i < BW_AUTOENCODER_LAYERS; i++) {
        const bw_autoencoder_layer *layer = &model->layers[i];
        for (int32_t at = 0; at < layer->outputs * layer->inputs; at++) {
            const double first = i == 0 ? 1.0 / layer->inputs : at == 0;
            layer->weights[at] =
                (float)(at < layer->inputs ? first : (bw_random_unit(&random) - 0.5) / 2);
        }
    }
}

static bw_status create_encoder(bw_context *context, const void *options, const void *scene,
                                bool miniature, void **made, bw_error *error)
{
    (void)options;
    BW_TRY(create_plan(scene, miniature, made, error));
    coding_plan *plan = *made;
    const int32_t bands = (int32_t)plan->cube.bands;
    BW_TRY(bw_autoencoder_create(&(bw_autoencoder_sizes){bands, bands, 2 * bands / 3, CODE},
                                 &plan->model, error));
    draw_weights(plan->model);
    BW_TRY(bw_coder_create(context, plan->model, BW_ENCODE, &plan->cube, &plan->encoder, error));
    return bw_coder_result(plan->encoder, &plan->cube, NULL, &plan->codes, error);
}

static bw_status encode(void *made, bw_error *error)
{
    coding_plan *plan = made;
    return bw_coder_run(plan->encoder, &plan->cube, &plan->codes, error);
}

static bw_status check_codes(const void *made, const void *reference, bw_error *error)
{
    return bw_check_agreement("the codes", &((const coding_plan *)made)->codes,
                              &((const coding_plan *)reference)->codes,
                              (bw_tolerance){.difference = 1}, error);
}

static bw_status verify_first_code(const void *made, bw_error *error)
{
    const coding_plan *plan = made;
    const bw_raster *cube = &plan->cube;
    for (int64_t row = 0; row < cube->rows; row++) {
        const int64_t column = row % cube->columns;
        double mean = 0;
        for (int64_t band = 0; band < cube->bands; band++) {
            mean += bw_raster_sample(cube, row, column, band) / (double)cube->bands;
        }
        const double expected = UINT16_MAX / (1 + exp(-1 / (1 + exp(-mean))));
        if (fabs(bw_raster_sample(&plan->codes, row, column, 0) - expected) > 1) {
            return BW_WRONG(error, "a code isn't its pixel's");
        }
    }
    return BW_OK;
}

// clang-format off
#define TRAINING(text, ...)                                                                        \
    {.name = "autoencoder", .form = (text), .unit = "sample", .create = create_trainer,            \
     .options = &(const bw_autoencoder_options){.batch = 64, __VA_ARGS__},                         \
     .run = train, .items = count_samples, .check = check_error, .verify = verify_descent,         \
     .destroy = destroy_plan}
#define SCENE(use, job_list, rows, columns)                                                        \
    .name = #rows " x " #columns " x 103 float32 bip, code of 10", .bench = (use),                 \
    .series = "103 bands float32 bip, code of 10", .jobs = (job_list),                             \
    .create_input = bw_scene_synthesise, .destroy_input = bw_scene_destroy,                        \
    .recipe = &(const bw_scene_recipe){rows, columns, 103, 9, BW_FLOAT32, BW_BIP, 0}

static const bw_tune_job
    adam = TRAINING("adam", .optimizer = BW_OPTIMIZER_ADAM, .iterations = 48, .rate = 0.002),
    delta = TRAINING("delta", .optimizer = BW_OPTIMIZER_DELTA, .iterations = 4, .rate = 0.01),
    encoding = {.name = "autoencoder", .form = "encode", .unit = "pixel", .create = create_encoder,
                .run = encode, .items = count_pixels, .check = check_codes,
                .verify = verify_first_code, .destroy = destroy_plan};
// clang-format on

static const bw_tune_job *const all_jobs[] = {&adam, &delta, &encoding, NULL};
const bw_tune_job *const bw_autoencoder_learning_jobs[] = {&adam, &delta, NULL};
static const bw_tune_job *const sized_jobs[] = {&delta, &encoding, NULL};
static const bw_tune_job *const pixel_jobs[] = {&encoding, NULL};

/* 10%, then 1%, 5%, 30% and 50% of the pixels of Pavia University. */
const bw_workload bw_autoencoder_workloads[] = {
    {SCENE(BW_BENCH_MAIN, all_jobs, 61, 340), .rare = true},
    {SCENE(BW_BENCH_SIZE, sized_jobs, 61, 34), .untuned = true},
    {SCENE(BW_BENCH_SIZE, sized_jobs, 61, 170), .untuned = true},
    {SCENE(BW_BENCH_SIZE, sized_jobs, 183, 340), .untuned = true},
    {SCENE(BW_BENCH_SIZE, sized_jobs, 305, 340), .untuned = true},
    {SCENE(BW_BENCH_LATENCY, pixel_jobs, 1, 1), .untuned = true},
    {0},
};
