/* NIPALS: one component at a time, by iterating scores and loadings until the loading settles.
 *
 * Deflation is done on the loading instead of the cube. Removing the earlier components from it is
 * the same thing, and the cube is never written. */
#include "src/hyperspectral/pca/components.h"

#include "src/linear/vectors.h"

#include <math.h>
#include <string.h>

enum { MAX_ITERATIONS = 30000, PATIENCE = 50 };

/* A change this small is float32's rounding. */
#define LEAST_CHANGE 1e-7

/* The band with the most variance left; once none has any, the one least used so far. */
static int32_t starting_band(const bw_components *components, int64_t found)
{
    const int32_t bands = components->cube->bands;
    int32_t best = 0;
    double best_merit = -INFINITY;
    for (int32_t band = 0; band < bands; band++) {
        double variance = components->means.variance[band], unused = 1;
        for (int64_t i = 0; i < found; i++) {
            const double loading = components->loadings[i * bands + band];
            variance -= components->variances[i] * loading * loading;
            unused -= loading * loading;
        }
        const bool has_variance = variance > 1e-7 * components->total_variance && unused > 1e-6;
        const double merit = has_variance ? variance : unused - 2;
        if (merit > best_merit) {
            best_merit = merit;
            best = band;
        }
    }
    return best;
}

static bw_status find_component(bw_components *components, int64_t found, bw_error *error)
{
    const int32_t bands = components->cube->bands;
    const size_t size = (size_t)bands * sizeof(double);
    double *axis = components->loadings + found * bands, *next = components->scratch[0];
    /* A band that correlates with no other is an eigenvector already, perhaps not the next one, so
     * the start has a little of every band. */
    uint64_t seed = (uint64_t)found;
    for (int32_t band = 0; band < bands; band++) {
        axis[band] = 0.01 * (bw_random_unit(&seed) + 0.5) / sqrt(bands);
    }
    axis[starting_band(components, found)] = 1;
    bw_deflate(axis, components->loadings, found, bands);
    bw_normalise(axis, bands);

    double least_change = INFINITY;
    for (int iteration = 0, stalled = 0; iteration < MAX_ITERATIONS; iteration++) {
        BW_TRY(bw_nipals_run(&components->nipals, axis, components->mean, false, NULL, error));
        memcpy(next, components->nipals.product, size);
        bw_deflate(next, components->loadings, found, bands);
        const double variance = components->variances[found] = bw_normalise(next, bands);
        BW_TRY(bw_components_check_variance(components, variance, error));
        if (!(variance > 1e-9 * components->total_variance)) {
            break; /* nothing is left but rounding, and any direction will do */
        }
        bw_add_scaled(axis, -1, next, bands);
        const double change = sqrt(bw_dot(axis, axis, bands));
        memcpy(axis, next, size);
        /* The error is the change × variance / gap, and gaps down to 1e-3 of the first count. */
        const double tolerance = fmax(2e-8 * components->variances[0] / variance, LEAST_CHANGE);
        stalled = change < least_change || change > 10 * LEAST_CHANGE ? 0 : stalled + 1;
        least_change = fmin(least_change, change);
        if (change < tolerance || stalled == PATIENCE) {
            break;
        }
    }
    bw_deflate(axis, components->loadings, found, bands);
    bw_normalise(axis, bands);
    return BW_OK;
}

/* Moves the latest component up past any of less variance. */
static void sort_latest(bw_components *components, int64_t latest)
{
    const int32_t bands = components->cube->bands;
    const size_t size = (size_t)bands * sizeof(double);
    for (int64_t at = latest; at > 0 && components->variances[at] > components->variances[at - 1];
         at--) {
        double *lower = components->loadings + at * bands, *upper = lower - bands;
        memcpy(components->scratch[0], upper, size);
        memcpy(upper, lower, size);
        memcpy(lower, components->scratch[0], size);
        const double variance = components->variances[at];
        components->variances[at] = components->variances[at - 1];
        components->variances[at - 1] = variance;
    }
}

bw_status bw_components_by_nipals(bw_components *components, bw_error *error)
{
    for (int64_t found = 0; found < components->count; found++) {
        BW_TRY(find_component(components, found, error));
        sort_latest(components, found);
    }
    return BW_OK;
}
