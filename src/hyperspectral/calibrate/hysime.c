#include "src/hyperspectral/calibrate/hysime.h"

#include "src/linear/cholesky.h"

#include <float.h>
#include <inttypes.h>

bw_status bw_hysime_create(bw_hysime *hysime, bw_cube *raw, const bw_reflectance_table *table,
                           bw_error *error)
{
    bw_plan *plan = raw->source.plan;
    const int32_t bands = raw->bands;
    bw_band_mix *mix = &hysime->mix;
    *mix = (bw_band_mix){.sum_count = bands, .bands = bands, .weight_count = 1};
    BW_TRY(BW_PLAN_ARRAY(plan, mix->sums, bands, error));
    BW_TRY(BW_PLAN_ARRAY(plan, mix->weights, 1, error));
    BW_TRY(BW_PLAN_ARRAY(plan, hysime->factor, (int64_t)bands * bands, error));
    BW_TRY(BW_PLAN_ARRAY(plan, hysime->filter, (int64_t)bands * bands, error));
    mix->weights[0] = 1;
    int32_t all[BW_MAX_BANDS];
    for (int32_t band = 0; band < bands; band++) {
        all[band] = band;
        mix->sums[band] = (bw_band_sum){.first = band, .end = band + 1, .band = band};
    }
    BW_TRY(bw_calibrate_create(&hysime->calibrate, raw, table, mix, error));
    const bw_raster layout = bw_calibrate_layout(&hysime->calibrate);
    /* It has no room of its own, so every pass computes it again. */
    const bw_supply supply = {bw_calibrate_produce, &hysime->calibrate, .read_once = true};
    BW_TRY(bw_cube_create_supplied(&hysime->reflectance, plan, &layout, all, bands, supply, error));
    BW_TRY(bw_means_create(&hysime->means, &hysime->reflectance, error));
    return bw_covariance_create(&hysime->covariance, &hysime->reflectance, BW_EVERY_PIXEL, error);
}

/* Noise is a small difference of large moments, so these are taken about the true mean. */
static bw_status measure(bw_hysime *hysime, bw_error *error)
{
    static const double origin[BW_MAX_BANDS];
    BW_TRY(bw_calibrate_start(&hysime->calibrate, error));
    BW_TRY(bw_cube_centre(&hysime->reflectance, origin, error));
    BW_TRY(bw_means_run(&hysime->means, error));
    BW_TRY(bw_cube_centre(&hysime->reflectance, hysime->means.mean, error));
    return bw_covariance_run(&hysime->covariance, BW_EVERY_PIXEL, error);
}

/* Inverts the bands' correlation matrix, in `filter`. Bands that are copies of others make it
 * singular, so each variance is raised by the share `ridge`, and by a trace of the mean square. */
static bool invert_correlation(bw_hysime *hysime, double ridge)
{
    const int64_t bands = hysime->reflectance.bands;
    const double *mean = hysime->covariance.mean, *covariance = hysime->covariance.matrix;
    for (int64_t i = 0; i < bands; i++) {
        for (int64_t j = 0; j <= i; j++) {
            hysime->factor[i * bands + j] = covariance[i * bands + j] + mean[i] * mean[j];
        }
        double *square = &hysime->factor[i * bands + i];
        *square += ridge * (covariance[i * bands + i] + FLT_EPSILON * *square) + FLT_MIN;
    }
    return bw_cholesky_invert(hysime->factor, (int32_t)bands, hysime->filter);
}

bw_status bw_hysime_fit(bw_hysime *hysime, const char *name, float saturation, bw_error *error)
{
    hysime->calibrate.task.ceiling = saturation;
    hysime->calibrate.task.drop_clipped = true;
    BW_TRY(measure(hysime, error));
    const int64_t bands = hysime->reflectance.bands;
    if (bands < 2 || hysime->covariance.count <= bands) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s has %" PRId64 " valid pixels of %" PRId64 " bands, but HySime needs "
                       "several bands and more pixels than bands: use the moving average",
                       name, hysime->covariance.count, bands);
    }
    /* The first ridge is the accuracy of the moments. */
    double ridge = FLT_EPSILON;
    while (!invert_correlation(hysime, ridge)) {
        ridge *= 8;
        if (ridge > 1) {
            return BW_FAIL(error, BW_ERROR_DATA, "%s has values that are too large for HySime",
                           name);
        }
    }
    /* A row of the inverse, over its diagonal entry, gives that band's residual. */
    for (int64_t i = 0; i < bands; i++) {
        double *row = hysime->filter + i * bands;
        const double diagonal = row[i];
        for (int64_t j = 0; j < bands; j++) {
            row[j] = j == i ? 0 : -row[j] / diagonal;
        }
    }
    return BW_OK;
}
