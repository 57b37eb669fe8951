/* Both methods of clustering against their definitions, and on the scenes that break them. */
#include "host/context.h"
#include "tests/jobs/support.h"
#include "tests/ops/pose.h"

#include <math.h>

enum { ROWS = 61, COLUMNS = 83, PIXELS = ROWS * COLUMNS, BANDS = 10 };

static bw_cluster_options options_of(bw_cluster_method method, int32_t clusters)
{
    bw_cluster_options options = bw_cluster_defaults();
    options.method = method;
    options.clusters = clusters;
    return options;
}

static void set_value(scene *made, int64_t pixel, int32_t band, double value)
{
    const int64_t index = pixel * made->pixels.bands + band;
    made->pixels.values[index] = ((float *)made->raster.data)[index] = (float)value;
}

/* Pixels around `count` spectra, which are whole numbers within 100 of `level`. */
static scene make_blobs(int32_t count, double level, double noise)
{
    scene made = make_scene(ROWS, COLUMNS, BANDS, 0);
    double *spectra = new_doubles((int64_t)count * BANDS);
    for (int32_t i = 0; i < count * BANDS; i++) {
        spectra[i] = round(level + 100 * random_signed(&job.random));
    }
    for (int32_t i = 0; i < PIXELS * BANDS; i++) {
        const double value = spectra[i / BANDS % count * BANDS + i % BANDS];
        set_value(&made, i / BANDS, i % BANDS, value + noise * random_signed(&job.random));
    }
    return made;
}

/* Sizes and inertia must be those of the map and the centres, and no cluster empty. */
static void assert_consistent(const clustering *found, const oracle_pixels *pixels)
{
    const bw_cluster_fit *fit = &found->fit;
    int64_t sizes[BW_MAX_CLUSTERS] = {0}, valid = 0;
    double inertia = 0;
    for (int64_t pixel = 0; pixel < pixels->count; pixel++) {
        const int64_t label = found->labels[pixel];
        assert_int_equal(label != 0, oracle_is_valid(pixels, pixel));
        assert_true(label <= fit->clusters);
        if (label) {
            valid++;
            sizes[label - 1]++;
            inertia +=
                oracle_squared_distance(pixels->values + pixel * pixels->bands,
                                        fit->centres + (label - 1) * pixels->bands, pixels->bands);
        }
    }
    assert_int_equal(fit->valid_pixels, valid);
    for (int32_t i = 0; i < fit->clusters; i++) {
        assert_true(sizes[i] > 0);
        assert_int_equal(fit->sizes[i], sizes[i]);
    }
    assert_at_most("the inertia's error", fabs(fit->inertia - inertia), 1e-5 * inertia);
}

static int64_t count_differences(const int32_t *actual, const int32_t *expected, int64_t count)
{
    int64_t differences = 0;
    for (int64_t i = 0; i < count; i++) {
        differences += actual[i] != expected[i];
    }
    return differences;
}

static void check_lloyd(const scene *made, int32_t clusters, int32_t iterations)
{
    const oracle_pixels *pixels = &made->pixels;
    bw_cluster_options options = options_of(BW_CLUSTER_KMEANS, clusters);
    options.iterations = 0;
    const clustering start = cluster(&made->raster, &options);
    options.iterations = iterations;
    const clustering found = cluster(&made->raster, &options);
    assert_consistent(&start, pixels);
    assert_consistent(&found, pixels);

    double *centres = new_doubles((int64_t)clusters * pixels->bands);
    memcpy(centres, start.fit.centres, (size_t)clusters * pixels->bands * sizeof *centres);
    int32_t *labels = fixture_array(&job.arena, pixels->count, sizeof *labels);
    const double inertia = oracle_kmeans(pixels, centres, clusters, iterations, labels);
    assert_at_most("differing pixels",
                   (double)count_differences(found.labels, labels, pixels->count),
                   1e-3 * (double)pixels->count);
    assert_at_most("the inertia's difference", fabs(found.fit.inertia - inertia), 1e-5 * inertia);
    assert_true(inertia < start.fit.inertia);
    assert_true(found.fit.converged || found.fit.iterations == iterations);
}

TEST_CASE(kmeans_is_lloyds_algorithm_from_its_start)
{
    const unsigned traits[] = {HOLES | TWINS, OFFSET, SUBSET | GAINS | WINDOW | HOLES};
    for (int32_t i = 0; i < BW_COUNT(traits); i++) {
        const scene made = make_scene(ROWS, COLUMNS, 21, traits[i]);
        check_lloyd(&made, 2, 1);
        check_lloyd(&made, 27, 20);
    }
    const scene blobs = make_blobs(9, 6e4, 30);
    check_lloyd(&blobs, 5, 100);
}

/* The chance that k-means++ on single values picks `first`, `second` and `third` in turn. */
static double chance_of_start(const double *values, int count, int first, int second, int third)
{
    double before = 0, after = 0, gaps[2] = {0};
    for (int i = 0; i < count; i++) {
        const double from_first = pow(values[i] - values[first], 2);
        const double from_both = fmin(from_first, pow(values[i] - values[second], 2));
        before += from_first;
        after += from_both;
        gaps[0] = i == second ? from_first : gaps[0];
        gaps[1] = i == third ? from_both : gaps[1];
    }
    return gaps[0] / before * gaps[1] / after / count;
}

TEST_CASE(the_start_has_the_odds_of_kmeans_plus_plus)
{
    enum { COUNT = 4, SEEDS = 500 };
    static const int index_of[] = {[0] = 0, [2] = 1, [7] = 2, [8] = 3};
    const double values[COUNT] = {0, 2, 7, 8};
    scene made = make_scene(1, COUNT, 2, 0);
    for (int32_t i = 0; i < 2 * COUNT; i++) {
        set_value(&made, i / 2, i % 2, i % 2 ? 1 : values[i / 2]);
    }
    int seen[COUNT][COUNT][COUNT] = {{{0}}};
    bw_cluster_options options = options_of(BW_CLUSTER_KMEANS, 3);
    for (options.iterations = 0; options.seed < SEEDS; options.seed++) {
        const double *centres = cluster(&made.raster, &options).fit.centres;
        seen[index_of[(int)centres[0]]][index_of[(int)centres[2]]][index_of[(int)centres[4]]]++;
    }
    for (int i = 0; i < COUNT * COUNT * COUNT; i++) {
        const int first = i / (COUNT * COUNT), second = i / COUNT % COUNT, third = i % COUNT;
        const double expected = SEEDS * chance_of_start(values, COUNT, first, second, third);
        assert_at_most("a start's excess count", fabs(seen[first][second][third] - expected),
                       expected > 0 ? 4 * sqrt(expected) + 1 : 0);
    }
}

TEST_CASE(centres_without_pixels_are_drawn_again)
{
    enum { CLUSTERS = 6 };
    const scene made = make_blobs(CLUSTERS, 500, 1);
    double start[CLUSTERS][BANDS] = {{0}}; /* twins, and one far from every pixel */
    start[3][0] = -1e6;
    bw_cluster_options options = options_of(BW_CLUSTER_KMEANS, CLUSTERS);
    options.start = start[0];
    const clustering found = cluster(&made.raster, &options);
    assert_consistent(&found, &made.pixels);
    assert_int_equal(found.fit.clusters, CLUSTERS);
    assert_true(found.fit.converged);
    assert_at_most("the inertia", found.fit.inertia, PIXELS * BANDS);

    options.iterations = 0;
    assert_int_equal(cluster(&made.raster, &options).fit.clusters, 1);
}

static scene scaled(scene made, double factor)
{
    for (int32_t i = 0; i < PIXELS * BANDS; i++) {
        set_value(&made, i / BANDS, i % BANDS, made.pixels.values[i] * factor);
    }
    return made;
}

TEST_CASE(tiny_values_have_the_clusters_of_ordinary_ones)
{
    enum { CLUSTERS = 6 };
    for (bw_cluster_method method = 0; method <= BW_CLUSTER_KMEANS; method++) {
        bw_cluster_options options = options_of(method, CLUSTERS);
        scene made = make_blobs(CLUSTERS, 500, 1);
        const clustering expected = cluster(&made.raster, &options);
        clustering found;
        for (int step = 0; step < 7; step++) {
            made = scaled(made, 0x1p-16);
            found = cluster(&made.raster, &options);
            assert_consistent(&found, &made.pixels);
            assert_int_equal(count_differences(found.labels, expected.labels, PIXELS), 0);
        }
        options.method = BW_CLUSTER_KMEANS;
        options.start = found.fit.centres;
        found = cluster(&made.raster, &options);
        assert_int_equal(count_differences(found.labels, expected.labels, PIXELS), 0);

        made = scaled(made, 0);
        options.start = expected.fit.centres;
        assert_int_equal(cluster(&made.raster, &options).fit.clusters, 1);
    }
}

typedef struct split {
    int32_t label; /* of the leaf, and afterwards of its first half */
    int64_t pixel; /* one of the leaf's */
    double gain;
} split;

/* `after` must be `before` with one leaf split by 2-means. */
static split find_split(const oracle_pixels *pixels, const clustering *before,
                        const clustering *after)
{
    split found = {1, 0, 0};
    while (before->fit.sizes[found.label - 1] == after->fit.sizes[found.label - 1]) {
        found.label++;
    }
    const double *halves = after->fit.centres + (int64_t)(found.label - 1) * pixels->bands;
    int64_t strays = 0;
    for (int64_t pixel = 0; pixel < pixels->count; pixel++) {
        const int32_t old = before->labels[pixel], label = after->labels[pixel];
        if (old != found.label) {
            assert_int_equal(label, old + (old > found.label));
            continue;
        }
        assert_in_range(label, old, old + 1);
        const double *spectrum = pixels->values + pixel * pixels->bands;
        strays += label != old + oracle_nearest(spectrum, halves, 2, pixels->bands);
        found.pixel = pixel;
    }
    assert_at_most("pixels nearer the other half", (double)strays,
                   3e-3 * (double)before->fit.sizes[found.label - 1]);
    found.gain = oracle_top_square(pixels, after->labels, found.label) +
                 oracle_top_square(pixels, after->labels, found.label + 1) -
                 oracle_top_square(pixels, before->labels, found.label);
    return found;
}

/* No split may wait while its leaf is there and one that gains less is made. */
static void check_hierarchy(const scene *made)
{
    enum { MOST = 14 };
    const oracle_pixels *pixels = &made->pixels;
    clustering levels[MOST + 1];
    split splits[MOST];
    for (int32_t count = 1; count <= MOST; count++) {
        bw_cluster_options options = options_of(BW_CLUSTER_HIERARCHICAL, count);
        options.iterations = 1000;
        levels[count] = cluster(&made->raster, &options);
        assert_int_equal(levels[count].fit.clusters, count);
        assert_true(levels[count].fit.converged);
        assert_consistent(&levels[count], pixels);
    }
    for (int32_t count = 1; count < MOST; count++) {
        const split *late = &splits[count];
        splits[count] = find_split(pixels, &levels[count], &levels[count + 1]);
        const int64_t size = levels[count].fit.sizes[late->label - 1];
        for (int32_t earlier = 1; earlier < count; earlier++) {
            const clustering *then = &levels[earlier];
            if (then->fit.sizes[then->labels[late->pixel] - 1] == size) {
                assert_at_most("a later gain", late->gain,
                               splits[earlier].gain + 2e-4 * then->fit.inertia / earlier);
            }
        }
    }
}

TEST_CASE(the_hierarchy_splits_the_leaf_that_gains_most)
{
    const scene scenes[] = {make_scene(ROWS, COLUMNS, BANDS, HOLES | TWINS), make_blobs(20, 0, 60),
                            make_blobs(20, 150, 40), make_blobs(11, 6e4, 80)};
    for (int32_t i = 0; i < BW_COUNT(scenes); i++) {
        check_hierarchy(&scenes[i]);
    }
}

/* Two rows of pixels, along the first band, and far enough apart in the last for 2-means to stay
 * between them. Cutting across the rows fits better. */
TEST_CASE(a_split_starts_across_the_most_variance)
{
    const int32_t counts[] = {2, 3, BANDS};
    for (int32_t i = 0; i < BW_COUNT(counts); i++) {
        const int32_t bands = counts[i];
        scene made = make_scene(2, 100, bands, 0);
        for (int32_t j = 0; j < 200 * bands; j++) {
            const int32_t row = j / bands / 100, column = j / bands % 100, band = j % bands;
            set_value(&made, j / bands, band,
                      band == 0 ? column : 500 + (band == bands - 1 ? 45 * row : 0));
        }
        bw_cluster_options options = options_of(BW_CLUSTER_HIERARCHICAL, 2);
        options.iterations = 0;
        const clustering found = cluster(&made.raster, &options);
        for (int32_t pixel = 0; pixel < 200; pixel++) {
            assert_int_equal(found.labels[pixel], 1 + pixel % 100 / 50);
        }
    }
}

/* No split of such spectra gains anything. The widest leaf must go first all the same. */
TEST_CASE(spectra_that_differ_only_in_brightness_are_split_evenly)
{
    scene made = make_scene(1, 1024, 2, 0);
    for (int32_t pixel = 0; pixel < 1024; pixel++) {
        set_value(&made, pixel, 0, 3 * pixel);
        set_value(&made, pixel, 1, 4 * pixel);
    }
    const bw_cluster_options options = options_of(BW_CLUSTER_HIERARCHICAL, 8);
    const clustering found = cluster(&made.raster, &options);
    for (int32_t i = 0; i < options.clusters; i++) {
        assert_in_range(found.fit.sizes[i], 120, 136);
    }
}

TEST_CASE(few_distinct_spectra_give_a_cluster_each)
{
    const int32_t counts[] = {1, 2, 7, 24};
    const scene lone = make_scene(1, 1, BANDS, 0);
    for (bw_cluster_method method = 0; method <= BW_CLUSTER_KMEANS; method++) {
        const bw_cluster_options options = options_of(method, 24);
        assert_int_equal(cluster(&lone.raster, &options).labels[0], 1);
        for (int32_t i = 0; i < BW_COUNT(counts); i++) {
            const int32_t distinct = counts[i];
            const scene made = make_blobs(distinct, 0.25, 0);
            const clustering found = cluster(&made.raster, &options);
            assert_int_equal(found.fit.clusters, distinct);
            assert_true(found.fit.inertia == 0 && found.fit.converged);
            assert_consistent(&found, &made.pixels);
        }
    }
}

/* It moves their mean by less than float32 can tell. */
TEST_CASE(a_lone_pixel_is_split_from_many_equal_ones)
{
    const double levels[] = {6e4, 65536, 6e6};
    const bw_cluster_options options = options_of(BW_CLUSTER_HIERARCHICAL, 24);
    scene made = make_scene(ROWS, COLUMNS, BANDS, 0);
    for (int32_t i = 0; i < 2 * BW_COUNT(levels); i++) {
        for (int32_t j = 0; j < PIXELS * BANDS; j++) {
            set_value(&made, j / BANDS, j % BANDS, j / BANDS < PIXELS / 3 ? levels[i / 2] : 0);
        }
        set_value(&made, 5, 0, levels[i / 2] + (i % 2 ? 1 : -1));
        const clustering found = cluster(&made.raster, &options);
        assert_int_equal(found.fit.clusters, 3);
        assert_int_equal(found.fit.sizes[found.labels[5] - 1], 1);
    }
}

TEST_CASE(over_255_clusters_make_a_wider_map)
{
    const scene made = make_scene(ROWS, COLUMNS, BANDS, HOLES);
    const int32_t counts[] = {255, 256, BW_MAX_CLUSTERS};
    for (bw_cluster_method method = 0; method <= BW_CLUSTER_KMEANS; method++) {
        for (int32_t i = 0; i < BW_COUNT(counts); i++) {
            bw_cluster_options options = options_of(method, counts[i]);
            options.iterations = 3;
            const clustering found = cluster(&made.raster, &options);
            assert_int_equal(found.fit.clusters, counts[i]);
            assert_int_equal(found.map_type, i == 0 ? BW_UINT8 : BW_UINT16);
            assert_consistent(&found, &made.pixels);
        }
    }
}

/* They are 10^7 times as far away as the blobs are wide, and must cost those no accuracy. */
TEST_CASE(undeclared_no_data_takes_one_cluster_and_spoils_no_other)
{
    scene made = make_blobs(4, 500, 1);
    for (int32_t i = 0; i < 400 * BANDS; i++) {
        set_value(&made, i / BANDS, i % BANDS, -1e7);
    }
    for (bw_cluster_method method = 0; method <= BW_CLUSTER_KMEANS; method++) {
        const bw_cluster_options options = options_of(method, 5);
        const clustering found = cluster(&made.raster, &options);
        /* Their own distance from the typical pixel is rounded to float32, and so their centre. */
        const double *centre = found.fit.centres + (int64_t)(found.labels[0] - 1) * BANDS;
        for (int32_t i = 0; i < 400 * BANDS; i++) {
            made.pixels.values[i] = centre[i % BANDS];
            assert_at_most("their centre's error", fabs(centre[i % BANDS] + 1e7), 0.5);
        }
        assert_consistent(&found, &made.pixels);
        assert_at_most("the inertia", found.fit.inertia, PIXELS * BANDS);
    }
}

static void assert_same(const clustering *actual, const clustering *expected)
{
    assert_int_equal(count_differences(actual->labels, expected->labels, PIXELS), 0);
    assert_memory_equal(actual->fit.centres, expected->fit.centres,
                        (size_t)expected->fit.clusters * BANDS * sizeof(double));
    assert_true(actual->fit.inertia == expected->fit.inertia);
}

static bw_raster as_counts(const scene *made, bw_interleave interleave)
{
    uint16_t *counts = fixture_array(&job.arena, PIXELS, BANDS * sizeof *counts);
    const bw_raster copy = bw_raster_view(counts, BW_UINT16, ROWS, COLUMNS, BANDS, interleave);
    for (int64_t i = 0; i < (int64_t)PIXELS * BANDS; i++) {
        const int64_t pixel = i / BANDS;
        counts[pixel / COLUMNS * copy.row_stride + pixel % COLUMNS * copy.column_stride +
               i % BANDS * copy.band_stride] = (uint16_t)made->pixels.values[i];
    }
    return copy;
}

TEST_CASE(neither_layout_nor_threads_nor_a_small_device_changes_a_byte)
{
    scene made = make_blobs(7, 6e4, 150);
    for (int32_t i = 0; i < PIXELS * BANDS; i++) {
        set_value(&made, i / BANDS, i % BANDS, round(made.pixels.values[i]));
    }
    for (bw_cluster_method method = 0; method <= BW_CLUSTER_KMEANS; method++) {
        bw_cluster_options options = options_of(method, 24);
        reopen_context(NULL);
        const clustering expected = cluster(&made.raster, &options);
        for (bw_interleave interleave = BW_BIL; interleave <= BW_COLUMN_MAJOR; interleave++) {
            const bw_raster counts = as_counts(&made, interleave);
            const clustering found = cluster(&counts, &options);
            assert_same(&found, &expected);
        }
        bw_context_options one_thread = bw_context_defaults();
        one_thread.threads = 1;
        reopen_context(&one_thread);
        job.context->info = pose_for_residence(job.context->info, &made.raster, BW_STREAMED);
        const clustering in_parts = cluster(&made.raster, &options);
        assert_same(&in_parts, &expected);
        options.seed++;
        assert_int_equal(cluster(&made.raster, &options).fit.inertia != expected.fit.inertia,
                         method == BW_CLUSTER_KMEANS);
    }
}

TEST_CASE(both_methods_are_right_on_a_posed_tx1)
{
    use_variants(NULL, true);
    const scene made = make_scene(31, 37, BANDS, HOLES);
    check_lloyd(&made, 27, 10);
    check_hierarchy(&made);
}

static void assert_refused(const bw_raster *cube, bw_cluster_options options, bw_status expected,
                           const char *words)
{
    bw_clusterer *plan = NULL;
    bw_status status = bw_clusterer_create(job.context, cube, &options, &plan, &fault);
    if (status == BW_OK) {
        status = bw_clusterer_run(plan, cube, NULL, &fault);
    }
    bw_clusterer_destroy(plan);
    fails_with(status, expected, words);
}

TEST_CASE(bad_options_and_cubes_are_refused)
{
    scene made = make_scene(5, 7, BANDS, 0);
    const bw_raster *cube = &made.raster;
    const double start[BANDS] = {NAN};
    const bw_cluster_method tree = BW_CLUSTER_HIERARCHICAL, flat = BW_CLUSTER_KMEANS;
    assert_refused(cube, options_of(BW_CLUSTER_AUTOENCODER + 1, 2), BW_ERROR_ARGUMENT, "method");
    assert_refused(cube, options_of(tree, 0), BW_ERROR_ARGUMENT, "from 1 to 1024");
    assert_refused(cube, options_of(flat, 1025), BW_ERROR_ARGUMENT, "from 1 to 1024");
    assert_refused(cube, (bw_cluster_options){.method = flat, .clusters = 2, .iterations = -1},
                   BW_ERROR_ARGUMENT, "iterations");
    assert_refused(
        cube, (bw_cluster_options){.method = tree, .clusters = 1, .iterations = 1, .start = start},
        BW_ERROR_ARGUMENT, "only k-means");
    assert_refused(
        cube, (bw_cluster_options){.method = flat, .clusters = 1, .iterations = 1, .start = start},
        BW_ERROR_ARGUMENT, "not finite");

    const scene empty = make_scene(5, 7, BANDS, EMPTY);
    set_value(&made, 3, 0, -3e38);
    for (bw_cluster_method method = 0; method <= BW_CLUSTER_KMEANS; method++) {
        assert_refused(&empty.raster, options_of(method, 2), BW_ERROR_DATA, "no valid pixel");
        assert_refused(cube, options_of(method, 2), BW_ERROR_DATA, "declare them with --no-data");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        JOB_TEST(kmeans_is_lloyds_algorithm_from_its_start),
        JOB_TEST(the_start_has_the_odds_of_kmeans_plus_plus),
        JOB_TEST(centres_without_pixels_are_drawn_again),
        JOB_TEST(tiny_values_have_the_clusters_of_ordinary_ones),
        JOB_TEST(the_hierarchy_splits_the_leaf_that_gains_most),
        JOB_TEST(a_split_starts_across_the_most_variance),
        JOB_TEST(spectra_that_differ_only_in_brightness_are_split_evenly),
        JOB_TEST(few_distinct_spectra_give_a_cluster_each),
        JOB_TEST(a_lone_pixel_is_split_from_many_equal_ones),
        JOB_TEST(over_255_clusters_make_a_wider_map),
        JOB_TEST(undeclared_no_data_takes_one_cluster_and_spoils_no_other),
        JOB_TEST(neither_layout_nor_threads_nor_a_small_device_changes_a_byte),
        JOB_TEST(both_methods_are_right_on_a_posed_tx1),
        JOB_TEST(bad_options_and_cubes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
