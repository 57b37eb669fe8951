/* PCA, as `tune` and `bench` run it. */
#include "host/rasters/raster.h"
#include "src/workloads/scene_view.h"

#include <bandwise/pca.h>

#include <math.h>

/* Beyond MOST_JACOBI_BANDS the rotations take seconds, and can't be interrupted. */
enum { COMPONENTS = 3, MOST_JACOBI_BANDS = 256 };

typedef struct pca_plan {
    bw_scene_view view;
    bw_pca *pca;
    bw_raster scores;
} pca_plan;

static void destroy_plan(void *made)
{
    pca_plan *plan = made;
    bw_pca_destroy(plan->pca);
    bw_raster_release(&plan->scores);
    free(plan);
}

static bw_status create_pca(bw_context *context, const void *options, const void *scene,
                            bool miniature, void **made, bw_error *error)
{
    BW_TRY(bw_scene_view_create(scene, miniature, sizeof(pca_plan), made, error));
    pca_plan *plan = *made;
    BW_TRY(bw_pca_create(context, &plan->view.cube, options, &plan->pca, error));
    return bw_pca_scores(plan->pca, &plan->view.cube, NULL, &plan->scores, error);
}

static bw_status run_pca(void *made, bw_error *error)
{
    pca_plan *plan = made;
    return bw_pca_run(plan->pca, &plan->view.cube, &plan->scores, error);
}

static bw_status check_scores(const void *made, const void *reference, bw_error *error)
{
    return bw_check_agreement("the scores", &((const pca_plan *)made)->scores,
                              &((const pca_plan *)reference)->scores, BW_SCORE_TOLERANCE, error);
}

/* The first scores have a mean of 0, and the variance of the fit, which found it another way. */
static bw_status verify_scores(const void *made, bw_error *error)
{
    const pca_plan *plan = made;
    const bw_pca_fit *fit = bw_pca_latest_fit(plan->pca);
    double sum = 0, squares = 0;
    for (int64_t pixel = 0; pixel < bw_scene_view_pixels(plan); pixel++) {
        const double score = bw_plane_value(&plan->scores, 0, pixel);
        sum += isnan(score) ? 0 : score;
        squares += isnan(score) ? 0 : score * score;
    }
    const double count = (double)fit->valid_pixels, expected = fit->variances[0] * (count - 1);
    if (!(fabs(squares - expected) <= 1e-3 * expected &&
          fabs(sum) <= 1e-2 * sqrt(squares * count))) {
        return BW_WRONG(error, "the scores don't have the first component's mean and variance");
    }
    return BW_OK;
}

static bool has_components(const void *scene)
{
    int32_t bands[BW_MAX_BANDS];
    return bw_raster_usable_bands(&((const bw_tune_scene *)scene)->cube, bands) >= COMPONENTS;
}

static bool suits_jacobi(const void *scene)
{
    return has_components(scene) && ((const bw_tune_scene *)scene)->cube.bands <= MOST_JACOBI_BANDS;
}

// clang-format off
#define PCA(form, components, method, suits) \
    BW_SCENE_JOB("pca", form, .options = &(const bw_pca_options){components, method}, \
                 .applies = (suits), .create = create_pca, .run = run_pca, .check = check_scores, \
                 .verify = verify_scores)
// clang-format on

const bw_tune_job bw_usual_pca_job = PCA("auto", COMPONENTS, BW_PCA_AUTO, has_components);
const bw_tune_job bw_jacobi_pca_job = PCA("jacobi", COMPONENTS, BW_PCA_JACOBI, suits_jacobi);
const bw_tune_job bw_nipals_pca_job = PCA("nipals", 1, BW_PCA_NIPALS, NULL);
