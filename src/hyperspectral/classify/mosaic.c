/* A round over the tiles pools their covariance, and another finds the range of their scores. If
 * that has outliers, both are done again without them, as for a single image. */
#include "host/rasters/paging.h"
#include "host/rasters/raster.h"
#include "host/timing.h"
#include "src/hyperspectral/classify/chain.h"
#include "src/hyperspectral/classify/input.h"
#include "src/hyperspectral/classify/tails.h"
#include "src/linear/eigen.h"

#include <math.h>
#include <string.h>

typedef struct mosaic {
    bw_context *context;
    const bw_model *model;
    const bw_tiles *tiles;
    bw_classify_options options;
    bw_shared_guide *guide;
    bw_arena *arena;

    int32_t bands, *band_indices; /* of the first tile with a valid pixel */
    int64_t area, count;
    double *mean, *scatter;
    double *typical; /* a pixel of that tile */
    bw_tails tails;
    const bw_shared_guide *first_fit; /* if it showed outliers, which lie beyond `fences` */
    double fences[2];
} mosaic;

/* The tile in hand. */
typedef struct tile {
    const char *name;
    bw_plan plan;
    bw_input input;
    bw_projection projection;
    bw_sheet scores, outliers; /* the second only if the mosaic has any */
} tile;

typedef bw_status (*tile_visitor)(mosaic *job, tile *own, bw_error *error);

static bw_status score(tile *own, const bw_shared_guide *guide, bw_error *error)
{
    bw_cube *cube = &own->input.cube;
    const bw_division *division = &cube->source.division;
    if (!own->scores.buffer) {
        BW_TRY(bw_sheet_create(&own->scores, division, BW_FLOAT32, 1, BW_FOR_HOST, error));
        BW_TRY(bw_projection_create(&own->projection, cube, 1, error));
    }
    BW_TRY(bw_shared_guide_score(guide, &own->projection, &own->scores, error));
    return bw_sheet_collect(&own->scores, division, error);
}

/* For going through the pixels in order. */
static float score_at(const tile *own, int64_t pixel)
{
    if (pixel % 1024 == 0) {
        bw_raster_note_touches(&own->scores.host, 1);
        bw_raster_note_touches(&own->outliers.host, 1);
    }
    return ((const float *)own->scores.host.data)[pixel];
}

static bw_status mark_outliers(const mosaic *job, tile *own, bw_error *error)
{
    bw_cube *cube = &own->input.cube;
    const bw_division *division = &cube->source.division;
    BW_TRY(score(own, job->first_fit, error));
    BW_TRY(bw_sheet_create(&own->outliers, division, BW_UINT8, 1, BW_FOR_HOST, error));
    uint8_t *outliers = own->outliers.host.data;
    for (int64_t i = 0; i < cube->pixels; i++) {
        const float value = score_at(own, i);
        outliers[i] = value < job->fences[0] || value > job->fences[1];
    }
    cube->excluded = &own->outliers;
    return division->whole
               ? bw_plan_write(&own->plan, own->outliers.buffer, outliers, cube->pixels, 1, error)
               : BW_OK;
}

static bw_status check_bands(mosaic *job, const tile *own, bw_error *error)
{
    const bw_cube *cube = &own->input.cube;
    if (!job->bands) {
        job->bands = cube->bands;
        job->band_indices =
            bw_arena_copy(&job->arena, cube->band_indices, cube->bands, sizeof(int32_t));
        job->mean = bw_arena_zeroed(&job->arena, cube->bands, sizeof(double));
        job->scatter =
            bw_arena_zeroed(&job->arena, (int64_t)cube->bands * cube->bands, sizeof(double));
        job->typical =
            bw_arena_copy(&job->arena, own->input.probe.typical, cube->bands, sizeof(double));
        return job->band_indices && job->mean && job->scatter && job->typical
                   ? BW_OK
                   : BW_FAIL_MEMORY(error);
    }
    if (cube->bands != job->bands ||
        memcmp(cube->band_indices, job->band_indices, (size_t)job->bands * sizeof(int32_t)) != 0) {
        return BW_FAIL(
            error, BW_ERROR_DATA,
            "%s has other bad or empty bands than the tiles before it, so they can't share a guide",
            own->name);
    }
    return BW_OK;
}

static bw_status open_tile(mosaic *job, int32_t index, tile *own, tile_visitor visit,
                           bw_error *error)
{
    const bw_raster *cube = NULL;
    bw_classify_options options = job->options;
    BW_TRY(job->tiles->fetch(job->tiles->user, index, &cube, &options.references, error));
    BW_TRY(bw_input_create(&own->input, &own->plan, job->model, cube, &options, error));
    /* A score and a mark, on the device and on the host. */
    bw_division_fit(&own->input.cube.source.division, (bw_footprint){.total = 10, .widest = 4});
    own->name = bw_raster_name(cube, "a tile");
    job->area += cube->rows * cube->columns;
    job->guide->side = bw_max(job->guide->side, bw_max(cube->rows, cube->columns));

    bw_run_begin(job->context);
    bw_status status = bw_input_attach(&own->input, cube, error);
    if (status == BW_OK && own->input.probe.any_valid) {
        status = check_bands(job, own, error);
        status = status == BW_OK && job->first_fit ? mark_outliers(job, own, error) : status;
        status = status == BW_OK ? visit(job, own, error) : status;
    }
    status = bw_run_end(job->context, status, error);
    bw_input_detach(&own->input);
    return status;
}

static bw_status visit_tiles(mosaic *job, tile_visitor visit, bw_error *error)
{
    job->area = 0;
    bw_status status = BW_OK;
    for (int32_t index = 0; status == BW_OK && index < job->tiles->count; index++) {
        tile own = {.plan.context = job->context};
        status = open_tile(job, index, &own, visit, error);
        bw_plan_release(&own.plan);
    }
    return status;
}

/* Joins the tile's scatter about its own mean to that of the tiles before. */
static bw_status pool_covariance(mosaic *job, tile *own, bw_error *error)
{
    bw_covariance covariance;
    BW_TRY(bw_covariance_create(&covariance, &own->input.cube, BW_EVERY_PIXEL, error));
    BW_TRY(bw_cover_at_any_scale(&covariance, own->input.probe.typical, error));
    const double count = (double)covariance.count;
    const double share = count / (double)bw_max(job->count + covariance.count, 1);
    for (int64_t i = 0; i < job->bands; i++) {
        if (!isfinite(covariance.matrix[i * job->bands + i])) {
            return bw_cube_refuse_range(own->name, error);
        }
        for (int64_t j = 0; j < job->bands; j++) {
            const double apart =
                (covariance.mean[i] - job->mean[i]) * (covariance.mean[j] - job->mean[j]);
            job->scatter[i * job->bands + j] +=
                count * covariance.matrix[i * job->bands + j] + (double)job->count * share * apart;
        }
    }
    for (int64_t i = 0; i < job->bands; i++) {
        job->mean[i] += share * (covariance.mean[i] - job->mean[i]);
    }
    job->count += covariance.count;
    return BW_OK;
}

static bw_status widen_range(mosaic *job, tile *own, bw_error *error)
{
    BW_TRY(score(own, job->guide, error));
    const uint8_t *outliers = own->outliers.host.data;
    for (int64_t i = 0; i < own->input.cube.pixels; i++) {
        const float value = score_at(own, i);
        if (isnan(value) || (outliers && outliers[i])) {
            continue;
        }
        job->guide->low = fmin(job->guide->low, value);
        job->guide->high = fmax(job->guide->high, value);
        if (!job->first_fit) {
            bw_tails_add(&job->tails, value);
        }
    }
    return BW_OK;
}

/* Also empties the pool for another round. */
static bw_status solve(mosaic *job, bw_error *error)
{
    const int32_t bands = job->bands;
    double variance = 0;
    double *axis = bw_arena_zeroed(&job->arena, bands + bw_eigen_workspace(bands), sizeof *axis);
    if (!axis) {
        return BW_FAIL_MEMORY(error);
    }
    bw_eigen_leading(job->scatter, bands, 1, &variance, axis, axis + bands);
    bw_orient(axis, bands);
    for (int32_t band = 0; band < bands; band++) {
        job->guide->axis[job->band_indices[band]] = axis[band];
        job->guide->mean[job->band_indices[band]] = job->mean[band];
    }
    job->count = 0;
    memset(job->mean, 0, (size_t)bands * sizeof *job->mean);
    memset(job->scatter, 0, (size_t)bands * (size_t)bands * sizeof *job->scatter);
    return BW_OK;
}

static bw_status find_range(mosaic *job, bw_error *error)
{
    job->guide->low = INFINITY;
    job->guide->high = -INFINITY;
    return visit_tiles(job, widen_range, error);
}

/* Finds the range of all `count` scores, and whether it has outliers. */
static bw_status find_fences(mosaic *job, int64_t count, bool *found, bw_error *error)
{
    BW_TRY(bw_tails_create(&job->tails, count, &job->arena, error));
    BW_TRY(find_range(job, error));
    *found = bw_tails_find_fences(&job->tails, job->fences);
    return BW_OK;
}

static bw_status fit(mosaic *job, bw_error *error)
{
    BW_TRY(visit_tiles(job, pool_covariance, error));
    job->guide->side = bw_max(job->guide->side, (int64_t)ceil(sqrt((double)job->area)));
    const int64_t count = job->count;
    if (count == 0) {
        return BW_OK;
    }
    bool found = false;
    BW_TRY(solve(job, error));
    BW_TRY(find_fences(job, count, &found, error));
    if (job->options.knn_space == BW_KNN_PIXELS) {
        return BW_OK;
    }
    /* As for a single image, a far mean may have rounded most scores to one float. */
    if (job->fences[0] == job->fences[1] && job->guide->high > job->guide->low) {
        for (int32_t band = 0; band < job->bands; band++) {
            job->guide->mean[job->band_indices[band]] = job->typical[band];
        }
        BW_TRY(find_fences(job, count, &found, error));
    }
    if (!found) {
        return BW_OK;
    }
    job->first_fit = bw_arena_copy(&job->arena, job->guide, 1, sizeof *job->guide);
    if (!job->first_fit) {
        return BW_FAIL_MEMORY(error);
    }
    BW_TRY(visit_tiles(job, pool_covariance, error));
    BW_TRY(solve(job, error));
    return find_range(job, error);
}

bw_status bw_shared_guide_fit(bw_context *context, const bw_model *model, const bw_tiles *tiles,
                              const bw_classify_options *options, bw_shared_guide *guide,
                              bw_error *error)
{
    if (!tiles || !tiles->fetch || tiles->count < 1) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "a shared guide needs at least one tile");
    }
    BW_TRY(bw_model_check(model, error));
    memset(guide, 0, sizeof *guide);
    mosaic job = {.context = context, .model = model, .tiles = tiles, .guide = guide};
    job.options = options ? *options : bw_classify_defaults();
    const bw_status status = fit(&job, error);
    bw_arena_release(&job.arena);
    return status;
}
