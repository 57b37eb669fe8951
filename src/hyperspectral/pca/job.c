#include "src/hyperspectral/pca/components.h"

#include "host/job.h"
#include "host/rasters/raster.h"
#include "host/rasters/result.h"
#include "src/ops/common/probe.h"

#include <math.h>

struct bw_pca {
    bw_plan plan;
    bw_cube cube;
    bw_probe probe;
    bw_components components;
    bw_sheet scores;
    double *variances;
    bw_pca_fit fit;
    bool is_given; /* the fit, so of `components` only the projection is prepared */
};

bw_pca_options bw_pca_defaults(void)
{
    return (bw_pca_options){.components = 1, .method = BW_PCA_AUTO};
}

typedef struct order {
    const bw_raster *cube;
    const bw_pca_options *options; /* of a plan */
    const bw_pca_fit *fit;         /* of a plan that is given one */
    const bw_raster *scores;       /* of a run */
} order;

static bw_status create_scores(bw_pca *pca, int32_t count, bw_error *error)
{
    bw_division *division = &pca->cube.source.division;
    const int64_t bytes = count * (int64_t)sizeof(float);
    bw_division_fit(division, (bw_footprint){.total = 2 * bytes, .widest = bytes});
    return bw_sheet_create(&pca->scores, division, BW_FLOAT32, count, BW_FOR_CALLER, error);
}

static bw_status prepare_given(void *job, const void *arguments, bw_error *error)
{
    bw_pca *pca = job;
    const bw_raster *cube = ((const order *)arguments)->cube;
    const bw_pca_fit *fit = ((const order *)arguments)->fit;
    const int32_t count = fit->components, bands = fit->band_count;
    if (count < 1 || count > bands || bands > BW_MAX_BANDS || !fit->band_indices || !fit->mean ||
        !fit->loadings) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "the fit lacks components, bands or a mean");
    }
    BW_TRY(bw_raster_check(cube, "the cube", error));
    for (int32_t i = 0; i < bands; i++) {
        const int32_t band = fit->band_indices[i];
        if (band < 0 || band >= cube->bands || bw_raster_band_is_bad(cube, band)) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: the fit needs band %d, which is absent or bad",
                           bw_raster_name(cube, "the cube"), band + 1);
        }
    }
    BW_TRY(bw_cube_create(&pca->cube, &pca->plan, cube, fit->band_indices, bands, error));
    pca->is_given = true;
    pca->fit = *fit;
    pca->fit.band_indices = pca->cube.band_indices;
    bw_arena **arena = &pca->plan.arena;
    if (!BW_ARENA_KEEP(arena, fit->mean, bands, pca->fit.mean) ||
        !BW_ARENA_KEEP(arena, fit->loadings, (int64_t)count * bands, pca->fit.loadings) ||
        !BW_ARENA_KEEP(arena, fit->variances, count, pca->fit.variances)) {
        return BW_FAIL_MEMORY(error);
    }
    BW_TRY(create_scores(pca, count, error));
    return bw_projection_create(&pca->components.projection, &pca->cube, count, error);
}

static bw_status prepare(void *job, const void *arguments, bw_error *error)
{
    bw_pca *pca = job;
    const bw_raster *cube = ((const order *)arguments)->cube;
    const bw_pca_options *options = ((const order *)arguments)->options;
    const int32_t count = options->components;
    if (count < 1) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "the number of components must be at least 1");
    }
    BW_TRY(bw_cube_create_usable(&pca->cube, &pca->plan, cube, error));
    const int32_t band_count = pca->cube.bands;
    if (count > band_count) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s has %d usable bands, too few for %d components",
                       bw_raster_name(cube, "the cube"), band_count, count);
    }
    BW_TRY(bw_probe_create(&pca->probe, &pca->cube, error));
    BW_TRY(create_scores(pca, count, error));
    BW_TRY(BW_PLAN_ARRAY(&pca->plan, pca->variances, count, error));
    BW_TRY(bw_components_create(&pca->components, &pca->cube, options->method, count, error));
    pca->fit = (bw_pca_fit){.components = count,
                            .band_count = band_count,
                            .band_indices = pca->cube.band_indices,
                            .mean = pca->components.mean,
                            .loadings = pca->components.loadings,
                            .variances = pca->variances};
    return BW_OK;
}

bw_status bw_pca_create(bw_context *context, const bw_raster *cube, const bw_pca_options *options,
                        bw_pca **pca, bw_error *error)
{
    const bw_pca_options defaults = bw_pca_defaults();
    return bw_job_create(context, sizeof **pca, true, prepare,
                         &(order){cube, .options = options ? options : &defaults}, (void *)pca,
                         error);
}

bw_status bw_pca_create_fitted(bw_context *context, const bw_raster *cube, const bw_pca_fit *fit,
                               bw_pca **pca, bw_error *error)
{
    return bw_job_create(context, sizeof **pca, true, prepare_given, &(order){cube, .fit = fit},
                         (void *)pca, error);
}

static bw_status name_components(bw_raster *scores, bw_error *error)
{
    const char **names = bw_arena_zeroed(&scores->owned, scores->bands, sizeof *names);
    bool named = names != NULL;
    for (int i = 0; named && i < scores->bands; i++) {
        named = (names[i] = bw_arena_format(&scores->owned, "PC%d", i + 1)) != NULL;
    }
    scores->metadata.band_names = names;
    return named ? BW_OK : BW_FAIL_MEMORY(error);
}

bw_status bw_pca_scores(const bw_pca *pca, const bw_raster *cube, void *memory, bw_raster *scores,
                        bw_error *error)
{
    *scores = (bw_raster){0};
    BW_TRY(bw_cube_check_frame(&pca->cube, cube, error));
    bw_status status = bw_result_create(pca->plan.context, cube, BW_FLOAT32, pca->fit.components,
                                        memory, scores, error);
    if (status == BW_OK) {
        status = name_components(scores, error);
    }
    if (status != BW_OK) {
        bw_raster_release(scores);
    }
    return status;
}

static bw_status fit_and_score(bw_pca *pca, const bw_raster *cube, bw_error *error)
{
    const bw_components *components = &pca->components;
    bw_probe_run(&pca->probe, &pca->cube, cube);
    if (!pca->probe.any_valid) {
        return bw_cube_refuse_empty(cube, error);
    }
    BW_TRY(bw_source_attach(&pca->cube.source, *cube, error));
    BW_TRY(bw_components_fit(&pca->components, bw_raster_name(cube, "the cube"), pca->probe.typical,
                             &pca->scores, error));
    const double unbiased = (double)components->pixels / (double)bw_max(components->pixels - 1, 1);
    pca->fit.valid_pixels = components->pixels;
    pca->fit.total_variance = fmax(components->total_variance, 0) * unbiased;
    for (int32_t i = 0; i < components->count; i++) {
        pca->variances[i] = fmax(components->variances[i], 0) * unbiased;
    }
    return BW_OK;
}

static bw_status score(bw_pca *pca, const bw_raster *cube, bw_error *error)
{
    BW_TRY(bw_source_attach(&pca->cube.source, *cube, error));
    BW_TRY(bw_cube_centre(&pca->cube, pca->fit.mean, error));
    return bw_projection_run(&pca->components.projection, pca->fit.loadings, pca->fit.mean,
                             &pca->scores, error);
}

static bw_status compute(void *job, const void *arguments, bw_error *error)
{
    bw_pca *pca = job;
    const bw_raster *cube = ((const order *)arguments)->cube;
    const bw_raster *scores = ((const order *)arguments)->scores;
    pca->scores.host = scores ? *scores : (bw_raster){0};
    BW_TRY(pca->is_given ? score(pca, cube, error) : fit_and_score(pca, cube, error));
    return bw_sheet_collect(scores ? &pca->scores : NULL, &pca->cube.source.division, error);
}

static void detach(void *job)
{
    bw_source_detach(&((bw_pca *)job)->cube.source);
}

bw_status bw_pca_run(bw_pca *pca, const bw_raster *cube, const bw_raster *scores, bw_error *error)
{
    BW_TRY(bw_cube_check_frame(&pca->cube, cube, error));
    if (scores) {
        BW_TRY(bw_result_check(scores, "the scores", cube, BW_FLOAT32, pca->fit.components, error));
    }
    return bw_job_run(pca, compute, detach, &(order){cube, .scores = scores}, error);
}

const bw_pca_fit *bw_pca_latest_fit(const bw_pca *pca)
{
    return &pca->fit;
}

void bw_pca_destroy(bw_pca *pca)
{
    bw_job_destroy(pca);
}
