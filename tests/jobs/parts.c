/* Images that are divided, for lack of memory or among devices, give what whole ones do. */
#include "host/rasters/paging.h"
#include "host/text.h"
#include "tests/jobs/captures.h"
#include "tests/jobs/reference.h"
#include "tests/ops/pose.h"

#include <math.h>
#include <stdio.h>

enum { ROWS = 150, COLUMNS = 131, BANDS = 6, CLASSES = 4, KILOBYTE = 1024 };

typedef struct setting {
    int64_t memory;
    int32_t devices;
    bool as_tx1; /* the first device */
    const char *variants;
} setting;

/* The smallest tiles; strips; and devices with and without a limit. */
static const setting settings[] = {{.memory = 1, .devices = 1},
                                   {.memory = INT64_C(2600) * KILOBYTE, .devices = 1},
                                   {.devices = 2},
                                   {.memory = INT64_C(900) * KILOBYTE, .devices = 3}};

/* Several devices are here one device opened several times. */
static void use(setting wanted)
{
    const int index = bw_context_device(job.context)->index;
    char one[16], devices[64] = "";
    snprintf(one, sizeof one, "%d", index);
    for (int32_t i = 0; i < wanted.devices; i++) {
        bw_list_append(devices, sizeof devices, ",", one);
    }
    bw_context_options options = bw_context_defaults();
    options.device = devices;
    options.memory = wanted.memory;
    options.variants = wanted.variants;
    reopen_context(&options);
    assert_int_equal(bw_context_device_count(job.context), wanted.devices);
    if (wanted.as_tx1) {
        job.context->info = pose_as_tx1(job.context->info);
    }
}

static const setting whole = {.devices = 1};

/* The neighbours must be exactly those of the whole image, for the guide that the run had. */
static void assert_knn_is_exact(const bw_model *model, const bw_raster *cube,
                                const bw_classify_options *options)
{
    const bw_classify_options unfiltered = options_for(BW_FILTER_NONE);
    const bw_classification before = classify(model, cube, &unfiltered);
    const bw_classification after = classify(model, cube, options);
    const bool in_pixels = options->knn_space == BW_KNN_PIXELS;
    const double unit =
        options->lambda / (in_pixels ? 1 : (double)bw_max(cube->rows, cube->columns) - 1);
    const oracle_planes planes = {(int32_t)cube->rows, (int32_t)cube->columns, CLASSES,
                                  planes_of(&before.probabilities)};
    const oracle_search search = {planes_of(&after.guide), options->neighbours, unit * unit,
                                  in_pixels, 1e-6};
    const int64_t pixels = cube->rows * cube->columns;
    double *expected = new_doubles(pixels * CLASSES), *doubt = new_doubles(pixels * CLASSES);
    oracle_knn_filter(&planes, &search, expected, doubt);
    double *actual = planes_of(&after.probabilities);
    const double *map = planes_of(&after.map);
    for (int64_t i = 0; i < pixels * CLASSES; i++) {
        assert_int_equal(!isnan(actual[i]), !isnan(expected[i]));
        assert_false(fabs(actual[i] - expected[i]) > doubt[i] + 1e-5);
    }
    const oracle_planes filtered = {planes.rows, planes.columns, CLASSES, actual};
    for (int64_t pixel = 0; pixel < pixels; pixel++) {
        const int32_t best = oracle_winner(&filtered, pixel);
        assert_true(map[pixel] == (best < 0 ? 0 : after.map.metadata.classes[best].label));
    }
}

static void assert_same_result(const bw_classification *actual, const bw_classification *expected)
{
    const int64_t pixels = actual->map.rows * actual->map.columns;
    const double *map = planes_of(&actual->map), *other = planes_of(&expected->map);
    int64_t differing = 0;
    for (int64_t pixel = 0; pixel < pixels; pixel++) {
        differing += map[pixel] != other[pixel];
    }
    assert_at_most("the share of the map that differs", (double)differing / (double)pixels, 1e-4);
    const bool knn = actual->guide.data != NULL;
    const bw_raster *values = knn ? &actual->guide : &actual->probabilities;
    assert_at_most("a value's difference",
                   worst_difference(planes_of(values),
                                    planes_of(knn ? &expected->guide : &expected->probabilities),
                                    pixels * values->bands),
                   1e-5);
}

static void assert_same_in_every_setting(const bw_model *model, const bw_raster *cube,
                                         const bw_classify_options *options)
{
    use(whole);
    const bw_classification expected = classify(model, cube, options);
    for (int32_t i = 0; i < BW_COUNT(settings); i++) {
        use(settings[i]);
        const bw_classification actual = classify(model, cube, options);
        assert_same_result(&actual, &expected);
    }
}

TEST_CASE(every_filter_gives_the_same_map_however_the_image_is_divided)
{
    scene made = make_scene(ROWS, COLUMNS, BANDS, HOLES);
    add_glint(&made, 9000, 1000);
    const bw_model *model = make_model(&made, CLASSES);
    bw_raster turned = made.raster;
    turned.rows = COLUMNS;
    turned.columns = ROWS;
    turned.row_stride = made.raster.column_stride;
    turned.column_stride = made.raster.row_stride;
    for (bw_filter filter = BW_FILTER_KNN; filter <= BW_FILTER_NONE; filter++) {
        bw_classify_options options = options_for(filter);
        assert_same_in_every_setting(model, &made.raster, &options);
        options.border = BW_BORDER_MIRROR;
        options.mask_size = 15;
        options.min_confidence = 0.4;
        assert_same_in_every_setting(model, &turned, &options);
    }
}

static void blank(const scene *made, int64_t pixel)
{
    ((float *)made->raster.data)[pixel * BANDS] = NAN;
}

static void check_far_neighbours(void)
{
    enum { SIDE = 83, PIXELS = SIDE * SIDE };
    const scene made = make_scene(SIDE, SIDE, BANDS, HOLES);
    const bw_model *model = make_model(&made, CLASSES);
    bw_classify_options options = options_for(BW_FILTER_KNN);
    options.lambda = 0.05;
    assert_knn_is_exact(model, &made.raster, &options);
    options.knn_space = BW_KNN_PIXELS;
    options.lambda = 0.02;
    assert_knn_is_exact(model, &made.raster, &options);

    /* Windows with too few pixels, and at last an image with too few. */
    for (int64_t spacing = 97; spacing < 1000; spacing *= 7) {
        for (int64_t pixel = 0; pixel < PIXELS; pixel++) {
            if (pixel % spacing) {
                blank(&made, pixel);
            }
        }
        assert_knn_is_exact(model, &made.raster, &options);
    }
}

TEST_CASE(neighbours_far_beyond_a_tile_are_found)
{
    use((setting){.memory = 1, .devices = 2});
    check_far_neighbours();
}

TEST_CASE(the_variants_for_gpus_find_them_too)
{
    use((setting){.memory = 1, .devices = 1, .as_tx1 = true});
    check_far_neighbours();
    use((setting){.memory = 1, .devices = 1, .variants = "knn_filter=data"});
    check_far_neighbours();
}

/* Their variants lay out their sums differently. */
TEST_CASE(a_gpu_and_a_cpu_give_the_same_map_together)
{
    const scene made = make_scene(ROWS, COLUMNS, BANDS, HOLES);
    const bw_model *model = make_model(&made, CLASSES);
    const bw_classify_options options = options_for(BW_FILTER_KNN);
    const bw_classification expected = classify(model, &made.raster, &options);
    use((setting){.devices = 2, .as_tx1 = true});
    const bw_classification actual = classify(model, &made.raster, &options);
    assert_same_result(&actual, &expected);
}

TEST_CASE(a_device_too_small_for_the_image_needs_no_limit)
{
    const scene made = make_scene(ROWS, COLUMNS, BANDS, HOLES);
    const bw_model *model = make_model(&made, CLASSES);
    const bw_classify_options options = options_for(BW_FILTER_KNN);
    const bw_classification expected = classify(model, &made.raster, &options);
    for (int shares = 0; shares < 2; shares++) {
        use(whole);
        job.context->info.max_allocation = INT64_C(128) * KILOBYTE;
        job.context->info.shares_host_memory &= shares;
        const bw_classification actual = classify(model, &made.raster, &options);
        assert_same_result(&actual, &expected);
    }
}

TEST_CASE(a_buffer_that_just_holds_the_probabilities_leaves_room_for_the_trees)
{
    static const int32_t shapes[][2] = {{83, 83}, {2, 4000}};
    bw_classify_options options = options_for(BW_FILTER_KNN);
    options.knn_space = BW_KNN_PIXELS;
    for (int32_t i = 0; i < BW_COUNT(shapes); i++) {
        const scene made = make_scene(shapes[i][0], shapes[i][1], BANDS, 0);
        const bw_model *model = make_model(&made, CLASSES);
        use(whole);
        const bw_classification expected = classify(model, &made.raster, &options);
        job.context->info.max_allocation = made.pixels.count * CLASSES * (int64_t)sizeof(float);
        const bw_classification actual = classify(model, &made.raster, &options);
        assert_same_result(&actual, &expected);
    }
}

TEST_CASE(a_mapped_file_is_read_in_strips_in_every_order)
{
    const scene made = make_scene(ROWS, COLUMNS, BANDS, 0);
    const bw_model *model = make_model(&made, CLASSES);
    const bw_classify_options options = options_for(BW_FILTER_KNN);
    bw_read_options reading = bw_read_defaults();
    reading.map = true;
    reading.memory = INT64_C(200) * KILOBYTE;
    for (bw_interleave order = BW_BIP; order <= BW_BSQ; order++) {
        const bw_raster given =
            bw_raster_view(made.raster.data, BW_FLOAT32, ROWS, COLUMNS, BANDS, order);
        use(whole);
        const bw_classification expected = classify(model, &given, &options);
        write_text("cube.hdr",
                   "ENVI\nlines = %d\nsamples = %d\nbands = %d\ndata type = 4\ninterleave = %s\n",
                   ROWS, COLUMNS, BANDS, bw_raster_interleave_name(&given));
        write_bytes("cube.img", given.data, sizeof(float) * ROWS * COLUMNS * BANDS);
        use((setting){.memory = reading.memory, .devices = 2});
        bw_raster cube;
        succeeds(bw_raster_read("cube.hdr", &reading, &cube, &fault));
        assert_int_equal(cube.band_stride, given.band_stride);
        assert_true(bw_raster_allowance(&cube) < reading.memory);
        const bw_classification actual = classify(model, &cube, &options);
        assert_same_result(&actual, &expected);
        bw_raster_release(&cube);
    }
}

TEST_CASE(the_vote_is_the_same)
{
    const scene made = make_scene(ROWS, COLUMNS, BANDS, HOLES);
    bw_classify_options options = options_for(BW_FILTER_GAUSSIAN);
    options.vote = true;
    options.clustering.clusters = 5;
    assert_same_in_every_setting(make_model(&made, CLASSES), &made.raster, &options);
}

static double *principal_scores(const bw_raster *cube, bw_pca_method method)
{
    bw_pca *pca = NULL;
    bw_raster scores;
    succeeds(bw_pca_create(job.context, cube, &(bw_pca_options){.components = 2, .method = method},
                           &pca, &fault));
    succeeds(bw_pca_scores(pca, cube, NULL, &scores, &fault));
    succeeds(bw_pca_run(pca, cube, NULL, &fault));
    succeeds(bw_pca_run(pca, cube, &scores, &fault));
    double *planes = planes_of(&scores);
    bw_raster_release(&scores);
    bw_pca_destroy(pca);
    return planes;
}

TEST_CASE(principal_components_are_the_same)
{
    const scene made = make_scene(ROWS, COLUMNS, BANDS, HOLES);
    const int64_t count = 2 * made.pixels.count;
    for (bw_pca_method method = BW_PCA_AUTO; method <= BW_PCA_JACOBI; method++) {
        use(whole);
        const double *expected = principal_scores(&made.raster, method);
        const double range =
            oracle_quantile(expected, count, 1) - oracle_quantile(expected, count, 0);
        for (int32_t i = 0; i < BW_COUNT(settings); i++) {
            use(settings[i]);
            assert_at_most(
                "a score's difference",
                worst_difference(principal_scores(&made.raster, method), expected, count),
                1e-5 * range);
        }
    }
}

TEST_CASE(calibration_is_the_same_alone_and_on_the_way_to_a_map)
{
    static bw_calibration_summary summary, expected_summary;
    capture *shot = make_capture(ROWS, COLUMNS, BANDS, 0);
    shot->made.raster.metadata.no_data = 1; /* so that the highest count is a clipped one */
    const bw_raster *raw = &shot->made.raster;
    const bw_steps steps = {.saturation = UINT16_MAX};
    *count_at(raw, 3, 3, 1) = *count_at(raw, ROWS - 1, 3, 1) = UINT16_MAX;
    const bw_raster expected = calibrate(raw, &shot->references, &steps, &expected_summary);
    assert_true(expected_summary.clipped[BW_CAPTURE][1] > 0);
    for (int32_t i = 0; i < BW_COUNT(settings); i++) {
        use(settings[i]);
        const bw_raster actual = calibrate(raw, &shot->references, &steps, &summary);
        assert_true(worst_difference(planes_of(&actual), planes_of(&expected),
                                     (int64_t)ROWS * COLUMNS * BANDS) == 0);
        assert_memory_equal(summary.clipped, expected_summary.clipped, sizeof summary.clipped);
    }
    const scene like = make_scene(9, 9, BANDS, 0);
    bw_classify_options options = options_for(BW_FILTER_KNN);
    options.references = shot->references;
    options.ignore_level = true;
    assert_same_in_every_setting(make_model(&like, CLASSES), raw, &options);
}

TEST_CASE(hysime_is_fitted_to_the_whole_capture)
{
    const capture *shot = make_capture(ROWS, COLUMNS, BANDS, 0);
    const bw_raster *raw = &shot->made.raster;
    const bw_steps steps = {.noise_filter = BW_NOISE_HYSIME};
    const bw_raster expected = calibrate(raw, &shot->references, &steps, NULL);
    use(settings[BW_COUNT(settings) - 1]);
    const bw_raster actual = calibrate(raw, &shot->references, &steps, NULL);
    assert_at_most(
        "a sample's difference",
        worst_difference(planes_of(&actual), planes_of(&expected), (int64_t)ROWS * COLUMNS * BANDS),
        1e-4);
}

static const bw_backend *real;
static int launches_left;

static bw_status launch_until_failure(bw_device *device, bw_entry *entry, int64_t groups,
                                      int32_t group_size, const bw_argument *arguments,
                                      int32_t count, bw_error *error)
{
    return launches_left-- == 0
               ? BW_FAIL(error, BW_ERROR_DEVICE, "it broke")
               : real->launch(device, entry, groups, group_size, arguments, count, error);
}

/* Which parts the second device takes is chance, so it may never reach the launch that fails. */
TEST_CASE(a_failure_of_one_device_ends_the_run_and_spoils_no_later_one)
{
    const scene made = make_scene(ROWS, COLUMNS, BANDS, 0);
    const bw_model *model = make_model(&made, CLASSES);
    const bw_classify_options options = options_for(BW_FILTER_KNN);
    const bw_classification expected = classify(model, &made.raster, &options);
    use((setting){.memory = 1, .devices = 2});
    static bw_backend failing;
    real = job.context->next->backend;
    failing = *real;
    failing.launch = launch_until_failure;
    job.context->next->backend = &failing;
    bw_classifier *classifier = NULL;
    bw_classification actual;
    succeeds(bw_classifier_create(job.context, model, &made.raster, &options, &classifier, &fault));
    succeeds(bw_classification_create(classifier, &made.raster, &actual, &fault));
    for (int launch = 0; launch < 40; launch += 3) {
        launches_left = launch;
        const bw_status status = bw_classifier_run(classifier, &made.raster, &actual, &fault);
        assert_int_equal(status, launches_left < 0 ? BW_ERROR_DEVICE : BW_OK);
        if (status != BW_OK) {
            assert_string_equal(fault.message, "it broke");
        }
    }
    launches_left = -1;
    succeeds(bw_classifier_run(classifier, &made.raster, &actual, &fault));
    assert_same_result(&actual, &expected);
    bw_classification_release(&actual);
    bw_classifier_destroy(classifier);
}

TEST_CASE(the_gaussian_needs_no_stored_probabilities_where_its_tiles_are_tall)
{
    const scene made = make_scene(ROWS, COLUMNS, BANDS, HOLES);
    const bw_model *model = make_model(&made, CLASSES);
    const bw_classify_options options = options_for(BW_FILTER_GAUSSIAN);
    const bw_classification expected = classify(model, &made.raster, &options);
    use((setting){.memory = INT64_C(1200) * KILOBYTE, .devices = 1});
    const bw_classification actual = classify(model, &made.raster, &options);
    assert_same_result(&actual, &expected);
    bw_report report;
    bw_context_report(job.context, &report);
    assert_string_equal(report.stages[1].name, "svm");
    assert_int_equal(report.stages[1].calls, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        JOB_TEST(every_filter_gives_the_same_map_however_the_image_is_divided),
        JOB_TEST(neighbours_far_beyond_a_tile_are_found),
        JOB_TEST(the_variants_for_gpus_find_them_too),
        JOB_TEST(a_gpu_and_a_cpu_give_the_same_map_together),
        JOB_TEST(a_device_too_small_for_the_image_needs_no_limit),
        JOB_TEST(a_buffer_that_just_holds_the_probabilities_leaves_room_for_the_trees),
        JOB_TEST(a_mapped_file_is_read_in_strips_in_every_order),
        JOB_TEST(the_gaussian_needs_no_stored_probabilities_where_its_tiles_are_tall),
        JOB_TEST(the_vote_is_the_same),
        JOB_TEST(principal_components_are_the_same),
        JOB_TEST(calibration_is_the_same_alone_and_on_the_way_to_a_map),
        JOB_TEST(hysime_is_fitted_to_the_whole_capture),
        JOB_TEST(a_failure_of_one_device_ends_the_run_and_spoils_no_later_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
