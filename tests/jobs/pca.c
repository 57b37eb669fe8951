/* PCA by every method against float64. */
#include "tests/jobs/reference.h"
#include "tests/source_file.h"

#include <math.h>
#include <string.h>

/* Scores are this near, relative to their range, if the eigenvalue is this far from the others,
 * relative to the first. Any other component is checked only by residual and orthogonality. */
#define SCORE_TOLERANCE 1e-4
#define SEPARATION 1e-3

typedef struct solution {
    const oracle_pixels *pixels;
    int64_t valid;
    double *mean, *variance, *covariance, *eigenvalues, *scores;
} solution;

static solution solve(const oracle_pixels *pixels, int32_t components)
{
    const int64_t bands = pixels->bands;
    solution truth = {.pixels = pixels,
                      .mean = new_doubles(bands),
                      .variance = new_doubles(bands),
                      .covariance = new_doubles(bands * bands),
                      .eigenvalues = new_doubles(bands),
                      .scores = new_doubles(components * pixels->count)};
    truth.valid = oracle_means(pixels, truth.mean, truth.variance);
    oracle_covariance(pixels, truth.covariance);
    oracle_pca(pixels, components, truth.eigenvalues, truth.scores);
    return truth;
}

static void check_component(const bw_pca_fit *fit, int64_t index, const solution *truth)
{
    const int64_t bands = fit->band_count;
    const double *axis = fit->loadings + index * bands, first = truth->eigenvalues[0];
    const double unbiased = (double)truth->valid / fmax((double)truth->valid - 1, 1);
    assert_at_most("a variance's error",
                   fabs(fit->variances[index] / unbiased - truth->eigenvalues[index]),
                   SCORE_TOLERANCE * first);
    double peak = 0;
    for (int64_t band = 0; band < bands; band++) {
        const double image = oracle_dot(truth->covariance + band * bands, axis, bands);
        assert_at_most("a residual", fabs(image - truth->eigenvalues[index] * axis[band]),
                       SCORE_TOLERANCE * first);
        peak = fabs(axis[band]) > fabs(peak) * (1 + 1e-6) ? axis[band] : peak;
    }
    assert_true(peak > 0);
    for (int64_t other = 0; other <= index; other++) {
        const double overlap = oracle_dot(axis, fit->loadings + other * bands, bands);
        assert_at_most("a departure from orthonormality", fabs(overlap - (other == index)), 1e-5);
    }
}

static void check_fit(const bw_pca_fit *fit, const double *scores, const solution *truth)
{
    const int64_t pixels = truth->pixels->count;
    assert_int_equal(fit->valid_pixels, truth->valid);
    assert_int_equal(fit->band_count, truth->pixels->bands);
    double total = 0;
    for (int32_t band = 0; band < fit->band_count; band++) {
        total += truth->variance[band] * (double)truth->valid / fmax((double)truth->valid - 1, 1);
    }
    assert_at_most("the total variance's error", fabs(fit->total_variance - total), 1e-5 * total);
    assert_at_most("the mean's error", worst_difference(fit->mean, truth->mean, fit->band_count),
                   1e-5 * sqrt(total));
    for (int32_t i = 0; i < fit->components; i++) {
        check_component(fit, i, truth);
        const double *expected = truth->scores + i * pixels;
        const double error = worst_difference(scores + i * pixels, expected, pixels);
        const double range =
            oracle_quantile(expected, pixels, 1) - oracle_quantile(expected, pixels, 0);
        assert_true(isfinite(error));
        if (oracle_gap(truth->eigenvalues, fit->band_count, i) >=
            SEPARATION * truth->eigenvalues[0]) {
            assert_at_most("a score's error", error, SCORE_TOLERANCE * range);
        }
    }
}

static void check_method(const bw_raster *cube, bw_pca_options options, const solution *truth)
{
    bw_pca *pca = NULL;
    bw_raster scores;
    print_message("method %d, %d components\n", options.method, options.components);
    succeeds(bw_pca_create(job.context, cube, &options, &pca, &fault));
    succeeds(bw_pca_scores(pca, cube, NULL, &scores, &fault));
    succeeds(bw_pca_run(pca, cube, &scores, &fault));
    check_fit(bw_pca_latest_fit(pca), planes_of(&scores), truth);

    /* The fit gives a plan of its own the same scores, and it outlives its maker. */
    bw_pca *fitted = NULL;
    if (options.method == BW_PCA_JACOBI) {
        succeeds(bw_pca_create_fitted(job.context, cube, bw_pca_latest_fit(pca), &fitted, &fault));
    }
    bw_pca_destroy(pca);
    if (fitted) {
        memset(scores.data, 0, scores.rows * scores.columns * scores.bands * sizeof(float));
        succeeds(bw_pca_run(fitted, cube, &scores, &fault));
        check_fit(bw_pca_latest_fit(fitted), planes_of(&scores), truth);
    }
    bw_pca_destroy(fitted);
    bw_raster_release(&scores);
}

/* The first component alone takes a way of its own. */
static void check_every_method(const bw_raster *cube, const oracle_pixels *pixels, int32_t count)
{
    const solution truth = solve(pixels, count);
    check_method(cube, bw_pca_defaults(), &truth);
    for (bw_pca_method method = BW_PCA_AUTO; method <= BW_PCA_NIPALS; method++) {
        check_method(cube, (bw_pca_options){count, method}, &truth);
    }
}

static void check_scene(int32_t rows, int32_t columns, int32_t bands, unsigned traits,
                        int32_t count)
{
    const scene made = make_scene(rows, columns, bands, traits);
    check_every_method(&made.raster, &made.pixels, count);
}

TEST_CASE(holes_and_duplicate_and_constant_bands)
{
    check_scene(101, 97, 129, HOLES | TWINS, 4);
}

TEST_CASE(as_many_components_as_bands)
{
    check_scene(17, 19, 5, TWINS, 5);
}

TEST_CASE(fewer_pixels_than_components)
{
    check_scene(1, 1, 6, 0, 3);
    check_scene(1, 3, 6, 0, 5);
}

TEST_CASE(a_large_offset_and_gains_and_bad_bands)
{
    check_scene(113, 89, 60, HOLES | OFFSET | GAINS | SUBSET, 4);
}

TEST_CASE(a_glint_is_the_first_component)
{
    scene made = make_scene(131, 127, 40, HOLES);
    add_glint(&made, 128, 300);
    check_every_method(&made.raster, &made.pixels, 2);
}

TEST_CASE(a_band_that_is_no_data_throughout_is_left_out)
{
    static const int32_t kept[] = {0, 1, 3, 4};
    const scene made = make_scene(17, 19, 5, 0);
    for (int64_t pixel = 0; pixel < made.pixels.count; pixel++) {
        ((float *)made.raster.data)[pixel * 5 + 2] = NAN;
    }
    const oracle_pixels pixels = pixels_of(&made.raster, kept, BW_COUNT(kept));
    check_every_method(&made.raster, &pixels, 2);
}

static void check_scaled_scene(float scale)
{
    const scene made = make_scene(71, 67, 33, HOLES);
    print_message("values times %g\n", scale);
    for (int64_t i = 0; i < made.pixels.count * 33; i++) {
        ((float *)made.raster.data)[i] *= scale;
    }
    const oracle_pixels pixels = pixels_of(&made.raster, NULL, 33);
    check_every_method(&made.raster, &pixels, 2);
}

TEST_CASE(tiny_and_huge_values_keep_their_accuracy)
{
    static const float scales[] = {1e-34f, 1e-25f, 1e-22f, 1e-19f, 1e-13f, 1e-10f, 1e14f};
    for (int32_t i = 0; i < BW_COUNT(scales); i++) {
        check_scaled_scene(scales[i]);
    }
    use_variants("jacobi=device", true);
    check_scaled_scene(1e-22f);
    check_scaled_scene(1e14f);
}

TEST_CASE(a_constant_cube_scores_zero)
{
    check_scaled_scene(0);
}

TEST_CASE(on_a_posed_tx1_with_rotations_on_the_device)
{
    use_variants("jacobi=device", true);
    check_scene(67, 71, 33, HOLES | TWINS, 4);
}

TEST_CASE(the_sample_scene)
{
    bw_raster cube = read_raster(SOURCE_FILE("models/indian-pines/cube.npy"));
    const oracle_pixels pixels = pixels_of(&cube, NULL, (int32_t)cube.bands);
    check_every_method(&cube, &pixels, 8);
    bw_raster_release(&cube);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        JOB_TEST(holes_and_duplicate_and_constant_bands),
        JOB_TEST(as_many_components_as_bands),
        JOB_TEST(fewer_pixels_than_components),
        JOB_TEST(a_large_offset_and_gains_and_bad_bands),
        JOB_TEST(a_glint_is_the_first_component),
        JOB_TEST(a_band_that_is_no_data_throughout_is_left_out),
        JOB_TEST(tiny_and_huge_values_keep_their_accuracy),
        JOB_TEST(a_constant_cube_scores_zero),
        JOB_TEST(on_a_posed_tx1_with_rotations_on_the_device),
        JOB_TEST(the_sample_scene),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
