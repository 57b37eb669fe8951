#include "src/hyperspectral/pca/components.h"

#include "host/timing.h"
#include "src/linear/eigen.h"

#include <math.h>
#include <string.h>

static bool refines_first(const bw_components *components)
{
    return components->method == BW_PCA_AUTO && components->count == 1;
}

static bw_status create_operations(bw_components *components, bw_error *error)
{
    bw_cube *cube = components->cube;
    bw_plan *plan = cube->source.plan;
    const bw_pca_method method = components->method;
    if (method != BW_PCA_AUTO) {
        BW_TRY(bw_means_create(&components->means, cube, error));
    }
    if (!refines_first(components)) {
        BW_TRY(bw_projection_create(&components->projection, cube, components->count, error));
    }
    if (refines_first(components) || method == BW_PCA_NIPALS) {
        BW_TRY(bw_nipals_create(&components->nipals, cube, error));
    }
    if (method == BW_PCA_NIPALS) {
        return BW_OK;
    }
    const bw_lattice usual = refines_first(components) ? bw_sample_lattice(cube) : BW_EVERY_PIXEL;
    BW_TRY(bw_covariance_create(&components->covariance, cube, usual, error));
    if (method == BW_PCA_JACOBI) {
        return bw_jacobi_create(&components->jacobi, plan, cube->bands, components->count, error);
    }
    return BW_PLAN_ARRAY(plan, components->workspace, bw_eigen_workspace(cube->bands), error);
}

bw_status bw_components_create(bw_components *components, bw_cube *cube, bw_pca_method method,
                               int32_t count, bw_error *error)
{
    if ((unsigned)method > BW_PCA_NIPALS) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "unknown PCA method");
    }
    *components = (bw_components){.cube = cube, .method = method, .count = count};
    bw_plan *plan = cube->source.plan;
    /* Refining the first component also looks at the second. */
    const int64_t room = bw_max(count, 2);
    BW_TRY(BW_PLAN_ARRAY(plan, components->mean, cube->bands, error));
    BW_TRY(BW_PLAN_ARRAY(plan, components->loadings, room * cube->bands, error));
    BW_TRY(BW_PLAN_ARRAY(plan, components->variances, room, error));
    for (int32_t i = 0; i < BW_COUNT(components->scratch); i++) {
        BW_TRY(BW_PLAN_ARRAY(plan, components->scratch[i], cube->bands, error));
    }
    return create_operations(components, error);
}

void bw_orient(double *axis, int32_t bands)
{
    int32_t largest = 0;
    for (int32_t band = 1; band < bands; band++) {
        if (fabs(axis[band]) > fabs(axis[largest]) * (1 + 1e-6)) {
            largest = band;
        }
    }
    const double sign = axis[largest] < 0 ? -1 : 1;
    for (int32_t band = 0; band < bands; band++) {
        axis[band] *= sign;
    }
}

bw_status bw_components_check_variance(const bw_components *components, double variance,
                                       bw_error *error)
{
    return isfinite(variance) ? BW_OK : bw_cube_refuse_range(components->name, error);
}

static double trace(const bw_covariance *covariance)
{
    const int64_t bands = covariance->pass.cube->bands;
    double sum = 0;
    for (int64_t band = 0; band < bands; band++) {
        sum += covariance->matrix[band * bands + band];
    }
    return sum;
}

bw_status bw_components_cover(bw_components *components, bw_lattice lattice, bw_error *error)
{
    const bw_covariance *covariance = &components->covariance;
    const int64_t bands = components->cube->bands;
    BW_TRY(bw_covariance_run(&components->covariance, lattice, error));
    components->pixels = covariance->count;
    memcpy(components->mean, covariance->mean, (size_t)bands * sizeof(double));
    components->total_variance = trace(covariance);
    return bw_components_check_variance(components, components->total_variance, error);
}

static double squared_offset(const bw_cube *cube, const double *mean)
{
    double sum = 0;
    for (int32_t band = 0; band < cube->bands; band++) {
        sum += (mean[band] - cube->centre[band]) * (mean[band] - cube->centre[band]);
    }
    return sum;
}

bw_status bw_components_cover_all(bw_components *components, bw_error *error)
{
    BW_TRY(bw_components_cover(components, BW_EVERY_PIXEL, error));
    /* Products about a far centre are mostly its offset, and the rest is lost in their rounding. */
    if (squared_offset(components->cube, components->mean) > 4 * fabs(components->total_variance)) {
        BW_TRY(bw_cube_centre(components->cube, components->mean, error));
        return bw_components_cover(components, BW_EVERY_PIXEL, error);
    }
    return BW_OK;
}

static bool is_too_faint(const bw_cube *cube, const double *mean, double total_variance)
{
    return bw_cube_is_too_faint(cube, mean, total_variance + squared_offset(cube, mean));
}

static bool needs_magnifying(const bw_components *components)
{
    return is_too_faint(components->cube, components->mean, components->total_variance);
}

bw_status bw_components_solve(bw_components *components, int32_t count, double *values,
                              double *vectors, bw_error *error)
{
    bw_context *context = components->cube->source.plan->context;
    bw_stage_begin(context, "eigenvectors", "host");
    bw_eigen_leading(components->covariance.matrix, components->cube->bands, count, values, vectors,
                     components->workspace);
    return bw_stage_end(context, BW_OK, error);
}

static bw_status centre_on_mean(bw_components *components, bw_error *error)
{
    const bw_means *means = &components->means;
    BW_TRY(bw_means_run(&components->means, error));
    components->pixels = means->count;
    components->total_variance = 0;
    for (int32_t band = 0; band < components->cube->bands; band++) {
        components->mean[band] = means->mean[band];
        components->total_variance += means->variance[band];
    }
    BW_TRY(bw_components_check_variance(components, components->total_variance, error));
    return bw_cube_centre(components->cube, components->mean, error);
}

static bw_status by_jacobi(bw_components *components, bw_error *error)
{
    const bw_plan *plan = components->cube->source.plan;
    const int64_t size = (int64_t)components->count * components->cube->bands;
    if (bw_team_leads(plan)) {
        BW_TRY(bw_jacobi_run(&components->jacobi, components->covariance.matrix,
                             components->variances, components->loadings, error));
    }
    BW_TRY(bw_team_follow(plan, components->loadings, size, error));
    return bw_team_follow(plan, components->variances, components->count, error);
}

static bw_status by_covariance(bw_components *components, bw_error *error)
{
    BW_TRY(bw_components_cover_all(components, error));
    if (components->method == BW_PCA_JACOBI) {
        return by_jacobi(components, error);
    }
    return bw_components_solve(components, components->count, components->variances,
                               components->loadings, error);
}

/* `scores` is NULL if the cube is magnified already. If it needs to be, this may stop early. */
static bw_status fit(bw_components *components, const double *typical, const bw_sheet *scores,
                     bw_error *error)
{
    const int32_t bands = components->cube->bands;
    BW_TRY(bw_cube_centre(components->cube, typical, error));
    if (refines_first(components)) {
        return bw_components_refine_first(components, scores, error);
    }
    if (components->method != BW_PCA_AUTO) {
        BW_TRY(centre_on_mean(components, error));
        if (scores && needs_magnifying(components)) {
            return BW_OK;
        }
    }
    BW_TRY(components->method == BW_PCA_NIPALS ? bw_components_by_nipals(components, error)
                                               : by_covariance(components, error));
    for (int64_t i = 0; i < components->count; i++) {
        bw_orient(components->loadings + i * bands, bands);
    }
    return scores ? bw_projection_run(&components->projection, components->loadings,
                                      components->mean, scores, error)
                  : BW_OK;
}

bw_status bw_cover_at_any_scale(bw_covariance *covariance, const double *typical, bw_error *error)
{
    bw_cube *cube = covariance->pass.cube;
    BW_TRY(bw_cube_centre(cube, typical, error));
    BW_TRY(bw_covariance_run(covariance, BW_EVERY_PIXEL, error));
    if (!is_too_faint(cube, covariance->mean, trace(covariance))) {
        return BW_OK;
    }
    bw_cube_magnify(cube, covariance->mean, BW_MAGNIFICATION);
    bw_status status = bw_cube_centre(cube, covariance->mean, error);
    status = status == BW_OK ? bw_covariance_run(covariance, BW_EVERY_PIXEL, error) : status;
    bw_cube_magnify(cube, covariance->mean, 1 / BW_MAGNIFICATION);
    for (int64_t i = 0; i < (int64_t)cube->bands * cube->bands; i++) {
        covariance->matrix[i] /= BW_MAGNIFICATION * BW_MAGNIFICATION;
    }
    return status;
}

static void magnify(bw_components *components, double factor)
{
    bw_cube_magnify(components->cube, components->mean, factor);
    for (int32_t i = 0; i < components->count; i++) {
        components->variances[i] *= factor * factor;
    }
    components->total_variance *= factor * factor;
}

bw_status bw_components_fit(bw_components *components, const char *name, const double *typical,
                            const bw_sheet *scores, bw_error *error)
{
    components->name = name;
    BW_TRY(fit(components, typical, scores, error));
    if (!needs_magnifying(components)) {
        return BW_OK;
    }
    magnify(components, BW_MAGNIFICATION);
    const bw_status status = fit(components, components->mean, NULL, error);
    magnify(components, 1 / BW_MAGNIFICATION);
    BW_TRY(status);
    return bw_components_score_about(components, components->mean, scores, error);
}

bw_status bw_components_score_about(bw_components *components, const double *origin,
                                    const bw_sheet *scores, bw_error *error)
{
    double *own = components->scratch[0];
    memcpy(own, origin, (size_t)components->cube->bands * sizeof *own);
    BW_TRY(bw_cube_centre(components->cube, own, error));
    return refines_first(components)
               ? bw_nipals_run(&components->nipals, components->loadings, own, false, scores, error)
               : bw_projection_run(&components->projection, components->loadings, own, scores,
                                   error);
}
