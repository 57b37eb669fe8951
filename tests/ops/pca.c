/* The passes of PCA. Errors are measured against the values' distance from the cube's centre, never
 * against their size, so a large offset excuses nothing. */
#include "src/ops/covariance.h"
#include "src/ops/means.h"
#include "src/ops/nipals.h"
#include "src/ops/projection.h"
#include "tests/ops/cube_cases.h"

#include <math.h>
#include <string.h>

/* What rounding leaves in a float32 sum of a few thousand terms, with a margin. */
#define TOLERANCE 1e-5
/* And in the host's and the oracle's own arithmetic. */
#define DOUBLE_TOLERANCE 1e-13

typedef struct moments {
    int64_t count;
    double *mean, *variance;
    double *distance; /* root mean square, from the centre */
} moments;

static moments moments_of(trial *test, const oracle_pixels *pixels)
{
    const double *centre = test->cube.centre;
    moments found = {0, trial_doubles(test, pixels->bands), trial_doubles(test, pixels->bands),
                     trial_doubles(test, pixels->bands)};
    found.count = oracle_means(pixels, found.mean, found.variance);
    for (int32_t band = 0; band < pixels->bands; band++) {
        found.mean[band] = found.count ? found.mean[band] : centre[band];
        found.distance[band] = hypot(sqrt(found.variance[band]), found.mean[band] - centre[band]) +
                               DOUBLE_TOLERANCE / TOLERANCE * fabs(centre[band]);
    }
    return found;
}

static bw_status expect_mean(trial *test, int64_t count, const double *mean, const moments *truth)
{
    BW_TRY(expect_near(test, "count", 0, (double)count, (double)truth->count, 0));
    for (int32_t band = 0; band < test->cube.bands; band++) {
        BW_TRY(expect_near(test, "mean", band, mean[band], truth->mean[band],
                           TOLERANCE * truth->distance[band]));
    }
    return BW_OK;
}

static bw_status run_means(trial *test, const void *description)
{
    scene made;
    bw_means means;
    BW_TRY(cube_case_open(test, description, &made));
    BW_TRY(bw_means_create(&means, &test->cube, test->error));
    const moments truth = moments_of(test, &made.pixels);
    double *first_sums = trial_doubles(test, means.pass.width);
    /* Twice, because sums must start afresh, and repeat exactly whatever order atomics came in. */
    for (int run = 0; run < (test->once ? 1 : 2); run++) {
        BW_TRY(bw_means_run(&means, test->error));
        if (run == 0) {
            memcpy(first_sums, means.pass.sums, (size_t)means.pass.width * sizeof *first_sums);
        }
        BW_TRY(expect_all_near(test, "second run's sum", means.pass.sums, first_sums,
                               means.pass.width, 0));
        BW_TRY(expect_mean(test, means.count, means.mean, &truth));
        for (int32_t band = 0; band < test->cube.bands; band++) {
            BW_TRY(expect_near(test, "variance", band, means.variance[band], truth.variance[band],
                               TOLERANCE * truth.distance[band] * truth.distance[band]));
        }
    }
    return BW_OK;
}

static bw_status try_lattice(trial *test, bw_covariance *covariance, const scene *made,
                             bw_lattice lattice)
{
    const int64_t bands = test->cube.bands, columns = made->raster.columns;
    oracle_pixels pixels = made->pixels;
    pixels.excluded = fixture_array(&test->plan.arena, pixels.count, 1);
    for (int64_t pixel = 0; pixel < pixels.count; pixel++) {
        pixels.excluded[pixel] = pixel / columns % lattice.row_step ||
                                 pixel % columns % lattice.column_step ||
                                 (made->pixels.excluded && made->pixels.excluded[pixel]);
    }
    const moments truth = moments_of(test, &pixels);
    double *matrix = trial_doubles(test, bands * bands);
    oracle_covariance(&pixels, matrix);

    BW_TRY(bw_covariance_run(covariance, lattice, test->error));
    BW_TRY(expect_mean(test, covariance->count, covariance->mean, &truth));
    for (int64_t i = 0; i < bands * bands; i++) {
        BW_TRY(expect_near(test, "entry", i, covariance->matrix[i], matrix[i],
                           TOLERANCE * truth.distance[i / bands] * truth.distance[i % bands]));
    }
    return BW_OK;
}

static bw_status run_covariance(trial *test, const void *description)
{
    scene made;
    bw_covariance covariance;
    BW_TRY(cube_case_open(test, description, &made));
    BW_TRY(bw_covariance_create(&covariance, &test->cube, BW_EVERY_PIXEL, test->error));
    BW_TRY(try_lattice(test, &covariance, &made, BW_EVERY_PIXEL));
    return try_lattice(test, &covariance, &made, (bw_lattice){3, 2});
}

static double *draw_axes(trial *test, int64_t count)
{
    double *axes = trial_doubles(test, count * test->cube.bands);
    for (int64_t i = 0; i < count * test->cube.bands; i++) {
        axes[i] = random_signed(&test->random);
    }
    return axes;
}

/* A point that is near the centre but not on it. */
static double *draw_mean(trial *test, const scene *made)
{
    double *mean = trial_doubles(test, test->cube.bands);
    for (int32_t band = 0; band < test->cube.bands; band++) {
        mean[band] = made->level[band] + 0.5 * made->spread[band] * random_signed(&test->random);
    }
    return mean;
}

/* The typical size of a score on an axis. */
static double score_size(const scene *made, const double *axis)
{
    double size = 0;
    for (int32_t band = 0; band < made->pixels.bands; band++) {
        size = hypot(size, axis[band] * made->spread[band]);
    }
    return size;
}

static bw_status expect_scores(trial *test, const scene *made, const double *axis,
                               const double *mean, const double *scores)
{
    double *expected = trial_doubles(test, made->pixels.count);
    oracle_projection(&made->pixels, axis, mean, expected);
    return expect_all_near(test, "score", scores, expected, made->pixels.count,
                           2 * TOLERANCE * score_size(made, axis));
}

static bw_status expect_product(trial *test, const scene *made, const moments *truth,
                                const double *axis, const bw_nipals *nipals)
{
    double *product = trial_doubles(test, test->cube.bands);
    oracle_nipals(&made->pixels, axis, product);
    const double size = score_size(made, axis);
    for (int32_t band = 0; band < test->cube.bands; band++) {
        BW_TRY(expect_near(test, "product", band, nipals->product[band], product[band],
                           2 * TOLERANCE * size * truth->distance[band]));
    }
    return expect_near(test, "count", 0, (double)nipals->count, (double)truth->count, 0);
}

static bw_status expect_total_variance(trial *test, double total, const moments *truth)
{
    double expected = 0, size = 0;
    for (int32_t band = 0; band < test->cube.bands; band++) {
        expected += truth->variance[band];
        size += truth->distance[band] * truth->distance[band];
    }
    return expect_near(test, "total variance", 0, total, expected, TOLERANCE * size);
}

static bw_status run_nipals(trial *test, const void *description)
{
    scene made;
    bw_nipals nipals;
    bw_buffer *buffer = NULL;
    BW_TRY(cube_case_open(test, description, &made));
    BW_TRY(bw_nipals_create(&nipals, &test->cube, test->error));
    BW_TRY(trial_output(test, made.pixels.count, sizeof(float), &buffer));
    const moments truth = moments_of(test, &made.pixels);

    double *axis = draw_axes(test, 1), *mean = draw_mean(test, &made), *scores = NULL;
    BW_TRY(bw_nipals_run(&nipals, axis, mean, true, NULL, test->error));
    BW_TRY(expect_mean(test, nipals.count, mean, &truth));
    BW_TRY(expect_total_variance(test, nipals.total_variance, &truth));
    BW_TRY(expect_product(test, &made, &truth, axis, &nipals));

    axis = draw_axes(test, 1);
    BW_TRY(bw_nipals_run(&nipals, axis, mean, false, &(bw_sheet){.buffer = buffer}, test->error));
    BW_TRY(expect_product(test, &made, &truth, axis, &nipals));
    BW_TRY(trial_read_floats(test, buffer, made.pixels.count, &scores));
    return expect_scores(test, &made, axis, mean, scores);
}

static bw_status run_projection(trial *test, const void *description)
{
    const int32_t count = ((const cube_case *)description)->outputs;
    scene made;
    bw_projection projection;
    bw_buffer *buffer = NULL;
    BW_TRY(cube_case_open(test, description, &made));
    const int64_t pixels = made.pixels.count, bands = made.pixels.bands;
    BW_TRY(bw_projection_create(&projection, &test->cube, count, test->error));
    BW_TRY(trial_output(test, count * pixels, sizeof(float), &buffer));

    double *axes = draw_axes(test, count), *mean = draw_mean(test, &made), *scores = NULL;
    BW_TRY(bw_projection_run(&projection, axes, mean, &(bw_sheet){.buffer = buffer}, test->error));
    BW_TRY(trial_read_floats(test, buffer, count * pixels, &scores));
    for (int32_t i = 0; i < count; i++) {
        BW_TRY(expect_scores(test, &made, axes + i * bands, mean, scores + i * pixels));
    }
    return BW_OK;
}

const check means_check = {"means", run_means, {&cube_shapes}};
const check covariance_check = {"covariance", run_covariance, {&cube_shapes}};
const check nipals_check = {"nipals", run_nipals, {&cube_shapes}};
/* It shows each pixel's values, so it also proves the conversion that all passes share. */
const check projection_check = {"projection", run_projection, {&cube_shapes, &cube_formats}};
