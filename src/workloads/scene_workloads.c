/* The cubes on which the hyperspectral jobs are tuned and measured. */
#include "host/numbers.h"
#include "host/rasters/raster.h"
#include "src/workloads/scene_view.h"

#include <inttypes.h>
#include <stdio.h>

const bw_tune_job *const bw_scene_jobs[] = {
    &bw_knn_chain_job,  &bw_gaussian_chain_job, &bw_usual_pca_job,
    &bw_jacobi_pca_job, &bw_nipals_pca_job,     &bw_calibration_job,
    &bw_hierarchy_job,  &bw_kmeans_job,         NULL};
static const bw_tune_job *const sized_jobs[] = {&bw_knn_chain_job, &bw_gaussian_chain_job,
                                                &bw_usual_pca_job, &bw_kmeans_job, NULL};
/* The cheapest one that runs a model. */
static const bw_tune_job *const model_jobs[] = {&bw_gaussian_chain_job, NULL};
static const bw_tune_job *const pixel_jobs[] = {&bw_unfiltered_job, NULL};
static const bw_tune_job *const capture_jobs[] = {&bw_calibration_job, NULL};

// clang-format off
#define RECIPE(...)                                                                                \
    .recipe = &(const bw_scene_recipe){__VA_ARGS__}, .create_input = bw_scene_synthesise,          \
    .destroy_input = bw_scene_destroy
#define NAME(rows, columns, bands, classes, layout)                                                \
    #rows " x " #columns " x " #bands " " layout ", " #classes " classes"
#define SCENE(is_rare, use, rows, columns, bands, classes, type, layout, interleave)               \
    {.name = NAME(rows, columns, bands, classes, layout), .rare = (is_rare), .bench = (use),       \
     .jobs = bw_scene_jobs, RECIPE(rows, columns, bands, classes, type, interleave, 0)}
#define RBF_SCENE(use, rows, columns, bands, classes, type, layout, interleave)                    \
    {.name = NAME(rows, columns, bands, classes, layout) ", rbf", .rare = true, .bench = (use),    \
     .jobs = model_jobs, RECIPE(rows, columns, bands, classes, type, interleave, 64)}
#define SURGICAL(title, use, job_list, rows, columns)                                              \
    {.name = title NAME(rows, columns, 128, 4, "float32 bip"), .untuned = true, .bench = (use),    \
     .series = "128 bands float32 bip, 4 classes", .jobs = (job_list),                             \
     RECIPE(rows, columns, 128, 4, BW_FLOAT32, BW_BIP, 0)}
#define CAPTURE(use, rows, columns)                                                                \
    {.name = #rows " x " #columns " x 826 uint16 bil", .untuned = true, .bench = (use),            \
     .series = "826 bands uint16 bil", .jobs = capture_jobs,                                    \
     RECIPE(rows, columns, 826, 4, BW_UINT16, BW_BIL, 0)}
// clang-format on

const bw_workload bw_scene_workloads[] = {
    /* The sizes of HELICoiD's six images, and smaller ones that widen the range of a fit. */
    SURGICAL("Op20C1: ", BW_BENCH_MAIN, bw_scene_jobs, 377, 329),
    SURGICAL("Op8C1: ", BW_BENCH_SIZE, sized_jobs, 459, 548),
    SURGICAL("Op8C2: ", BW_BENCH_SIZE, sized_jobs, 479, 552),
    SURGICAL("Op12C1: ", BW_BENCH_SIZE, sized_jobs, 442, 496),
    SURGICAL("Op12C2: ", BW_BENCH_SIZE, sized_jobs, 444, 497),
    SURGICAL("Op15C1: ", BW_BENCH_SIZE, sized_jobs, 375, 493),
    SURGICAL("", BW_BENCH_SIZE, sized_jobs, 128, 128),
    SURGICAL("", BW_BENCH_SIZE, sized_jobs, 256, 256),
    SURGICAL("", BW_BENCH_LATENCY, pixel_jobs, 1, 1),
    CAPTURE(BW_BENCH_MAIN, 64, 329),
    CAPTURE(BW_BENCH_LATENCY, 1, 329),

    /* A tuning also serves down to a quarter of its bands and classes, and from a quarter of its
     * pixels to four times as many. These are surgical cubes, airborne scenes and snapshots. */
    SCENE(false, BW_BENCH_NEVER, 480, 552, 128, 4, BW_FLOAT32, "float32 bip", BW_BIP),
    SCENE(false, BW_BENCH_FULL, 150, 150, 224, 16, BW_UINT16, "uint16 bip", BW_BIP),
    SCENE(false, BW_BENCH_FULL, 480, 552, 128, 4, BW_UINT16, "uint16 bil", BW_BIL),
    SCENE(true, BW_BENCH_FULL, 150, 150, 224, 16, BW_UINT16, "uint16 bsq", BW_BSQ),
    RBF_SCENE(BW_BENCH_MAIN, 220, 330, 128, 4, BW_FLOAT32, "float32 bip", BW_BIP),
    RBF_SCENE(BW_BENCH_FULL, 150, 150, 224, 16, BW_UINT16, "uint16 bsq", BW_BSQ),
    SCENE(true, BW_BENCH_NEVER, 480, 552, 224, 16, BW_UINT16, "uint16 bil", BW_BIL),
    SCENE(true, BW_BENCH_NEVER, 480, 552, 224, 16, BW_UINT16, "uint16 bip", BW_BIP),
    SCENE(true, BW_BENCH_FULL, 220, 410, 25, 8, BW_FLOAT32, "float32 bip", BW_BIP),
    SCENE(true, BW_BENCH_NEVER, 220, 330, 826, 4, BW_UINT16, "uint16 bil", BW_BIL),
    {0},
};

bw_status bw_own_scene_describe(bw_tune_scene scene, const char *name, bw_own_scene *own,
                                bw_error *error)
{
    const bw_raster *cube = &scene.cube;
    BW_TRY(bw_raster_check(cube, "the cube", error));
    /* Results for one cube with unlike models must not be merged. */
    char model[64] = "";
    if (scene.model) {
        snprintf(model, sizeof model, "%d classes, %s, ", scene.model->class_count,
                 bw_svm_kernel_name(scene.model->kernel));
    }
    snprintf(own->name, sizeof own->name, "%" PRId64 " x %" PRId64 " x %" PRId64 " %s %s, %s%s",
             cube->rows, cube->columns, cube->bands, bw_sample_type_name(cube->type),
             bw_raster_interleave_name(cube), model, name);
    own->scene = scene;
    const bw_tune_job *const *const lists[] = {bw_scene_jobs, bw_autoencoder_learning_jobs,
                                               bw_training_jobs};
    for (int32_t i = 0; i < BW_COUNT(own->workloads); i++) {
        own->workloads[i] = (bw_workload){.name = own->name,
                                          .bench = BW_BENCH_MAIN,
                                          .own = true,
                                          .recipe = &own->scene,
                                          .jobs = lists[i]};
    }
    return BW_OK;
}
