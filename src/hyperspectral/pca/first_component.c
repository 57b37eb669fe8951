/* The first principal component without the whole covariance matrix C.
 *
 * A sample of the pixels gives a matrix S that is close to C, and its leading eigenvector a first
 * axis v. One pass over the cube gives the scores on v and the exact residual r = C v - θ v. A
 * Newton step that uses S in place of C (Jacobi-Davidson) then cuts the error of v about a
 * hundredfold, so two or three passes do. The residual bounds the error as long as no other
 * eigenvalue is near θ; when that is in doubt, or the steps stall, the whole of C decides. */
#include "src/hyperspectral/pca/components.h"

#include "src/linear/vectors.h"

#include <math.h>
#include <string.h>

/* The angle between the axis and the true one. Scores are then well within 1e-4 of their range. */
#define ANGLE_TOLERANCE 5e-5
/* A second eigenvalue may be so many times the sample's, and is too close from this share of the
 * first. */
#define SAMPLE_DOUBT 1.1
#define CLOSE_SHARE 0.95
enum { MAX_PASSES = 6, MAX_GRADIENT_STEPS = 40 };
/* With so few, the whole of C costs no more than a pass. */
enum { MOST_UNSAMPLED_BANDS = 16 };

/* What the sample says of the eigenvalues after the first. */
typedef struct sample_rest {
    double second, total;
} sample_rest;

/* A sample whose covariance costs about a third of a pass. The largest makes two passes enough. */
bw_lattice bw_sample_lattice(const bw_cube *cube)
{
    const int64_t wanted = bw_clamp(cube->pixels * 6 / cube->bands, 1024, 1 << 18);
    const int64_t thinning = cube->pixels / wanted;
    if (thinning < 3 || cube->bands <= MOST_UNSAMPLED_BANDS) {
        return BW_EVERY_PIXEL;
    }
    const int64_t even = (int64_t)sqrt((double)thinning);
    const int64_t column_step =
        bw_min(thinning / bw_min(even, cube->layout.rows), cube->layout.columns);
    return (bw_lattice){thinning / column_step, column_step};
}

static void remove_along(double *vector, const double *axis, int32_t bands)
{
    bw_add_scaled(vector, -bw_dot(vector, axis, bands), axis, bands);
}

/* Solves (θ - S) t = r at right angles to the axis, by conjugate gradients, and adds t to it. Uses
 * up the residual. */
static void newton_step(bw_components *components, double theta, double *residual)
{
    const int32_t bands = components->cube->bands;
    const size_t size = (size_t)bands * sizeof(double);
    double *axis = components->loadings, *step = components->scratch[1];
    double *direction = components->scratch[2], *image = components->scratch[3];
    memset(step, 0, size);
    memcpy(direction, residual, size);
    double square = bw_dot(residual, residual, bands);
    const double enough = 1e-8 * square;
    for (int i = 0; i < MAX_GRADIENT_STEPS && square > enough; i++) {
        bw_multiply(components->covariance.matrix, bands, direction, image);
        for (int32_t band = 0; band < bands; band++) {
            image[band] = theta * direction[band] - image[band];
        }
        remove_along(image, axis, bands);
        const double curvature = bw_dot(direction, image, bands), previous = square;
        if (!(curvature > 0)) {
            break;
        }
        bw_add_scaled(step, square / curvature, direction, bands);
        bw_add_scaled(residual, -square / curvature, image, bands);
        square = bw_dot(residual, residual, bands);
        for (int32_t band = 0; band < bands; band++) {
            direction[band] = residual[band] + square / previous * direction[band];
        }
    }
    bw_add_scaled(axis, 1, step, bands);
    bw_normalise(axis, bands);
}

/* One pass: writes the scores on the current axis, and leaves its residual in the first scratch. */
static bw_status score_axis(bw_components *components, bool find_mean, const bw_sheet *scores,
                            bw_error *error)
{
    const int32_t bands = components->cube->bands;
    const bw_nipals *nipals = &components->nipals;
    double *axis = components->loadings, *residual = components->scratch[0];
    bw_orient(axis, bands);
    BW_TRY(bw_nipals_run(&components->nipals, axis, components->mean, find_mean, scores, error));
    components->pixels = nipals->count;
    if (find_mean) {
        components->total_variance = nipals->total_variance;
    }
    components->variances[0] = bw_dot(axis, nipals->product, bands) / bw_dot(axis, axis, bands);
    memcpy(residual, nipals->product, (size_t)bands * sizeof(double));
    bw_add_scaled(residual, -components->variances[0], axis, bands);
    return bw_components_check_variance(
        components, components->total_variance + components->variances[0], error);
}

/* An upper estimate of the second eigenvalue. It is at most all the variance off the axis, and
 * about the sample's unless the sample missed some of that variance, as it may miss a glint. */
static double rival_variance(const bw_components *components, sample_rest sample)
{
    const double rest = fmax(components->total_variance - components->variances[0], 0);
    return fmin(rest, SAMPLE_DOUBT * sample.second + fmax(rest - sample.total, 0));
}

static bw_status refine(bw_components *components, sample_rest sample, const bw_sheet *scores,
                        bool *converged, bw_error *error)
{
    const int32_t bands = components->cube->bands;
    double *residual = components->scratch[0], previous_angle = INFINITY;
    for (int pass = 0; pass < MAX_PASSES; pass++) {
        BW_TRY(score_axis(components, pass == 0, pass ? scores : NULL, error));
        if (components->total_variance == 0) { /* any axis will do */
            *converged = true;
            return scores ? score_axis(components, false, scores, error) : BW_OK;
        }
        const double theta = components->variances[0];
        const double gap = theta - rival_variance(components, sample);
        const double angle = sqrt(bw_dot(residual, residual, bands)) / gap;
        /* The first pass finds the mean that scores need, so it is never the last. */
        *converged = pass > 0 && gap > 0 && angle <= ANGLE_TOLERANCE;
        if (*converged || !(gap > (1 - CLOSE_SHARE) * theta && angle < 0.5 * previous_angle)) {
            break;
        }
        previous_angle = angle;
        newton_step(components, theta, residual);
    }
    return BW_OK;
}

static bw_status refine_sample(bw_components *components, bw_lattice lattice,
                               const bw_sheet *scores, bool *converged, bw_error *error)
{
    const int32_t solved = (int32_t)bw_min(2, components->cube->bands);
    double values[2] = {0, 0};
    BW_TRY(bw_components_cover(components, lattice, error));
    BW_TRY(bw_components_solve(components, solved, values, components->loadings, error));
    const sample_rest sample = {values[1], components->total_variance - values[0]};
    BW_TRY(bw_cube_centre(components->cube, components->mean, error));
    if (!(values[0] > 0 && CLOSE_SHARE * values[0] < SAMPLE_DOUBT * values[1])) {
        BW_TRY(refine(components, sample, scores, converged, error));
    }
    return *converged ? BW_OK : bw_cube_centre(components->cube, components->mean, error);
}

bw_status bw_components_refine_first(bw_components *components, const bw_sheet *scores,
                                     bw_error *error)
{
    const bw_lattice lattice = bw_sample_lattice(components->cube);
    bool converged = false;
    if (lattice.row_step * lattice.column_step > 1) {
        BW_TRY(refine_sample(components, lattice, scores, &converged, error));
    }
    if (converged) {
        return BW_OK;
    }
    BW_TRY(bw_components_cover_all(components, error));
    BW_TRY(bw_components_solve(components, 1, components->variances, components->loadings, error));
    return score_axis(components, false, scores, error);
}
