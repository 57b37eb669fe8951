/* Face detection through the public API, on the shipped portrait. */
#include "host/context.h"
#include "src/ops/cascade.h"
#include "tests/jobs/support.h"
#include "tests/source_file.h"

/* What OpenCV 5.1's detectMultiScale2() finds with the same options. */
static const struct {
    bw_face_options options;
    int32_t count;
    bw_face faces[6];
} recorded[] = {
    {{BW_SCAN_OPENCV, 1.1, 3, 0, 0}, 1, {{171, 64, 104, 104, 16}}},
    {{BW_SCAN_OPENCV, 1.05, 1, 0, 0},
     5,
     {{217, 40, 24, 24, 2},
      {174, 66, 99, 99, 46},
      {430, 214, 34, 34, 2},
      {120, 325, 81, 81, 2},
      {408, 423, 52, 52, 9}}},
    {{BW_SCAN_OPENCV, 1.1, 1, 30, 90}, 2, {{184, 73, 76, 76, 2}, {399, 418, 66, 66, 2}}},
    {{BW_SCAN_OPENCV, 1.02, 2, 60, 0},
     4,
     {{173, 65, 101, 101, 104},
      {123, 324, 81, 81, 3},
      {263, 324, 73, 73, 4},
      {401, 418, 62, 62, 4}}},
    {{BW_SCAN_OPENCV, 1.1, 0, 97, 97},
     6,
     {{167, 63, 100, 100, 1},
      {175, 63, 100, 100, 1},
      {175, 67, 100, 100, 1},
      {180, 67, 100, 100, 1},
      {171, 71, 100, 100, 1},
      {180, 71, 100, 100, 1}}},
};

static bw_raster portrait(void)
{
    bw_raster image = read_raster(SOURCE_FILE("models/faces/astronaut.png"));
    bw_arena_merge(&job.arena, &image.owned);
    return image;
}

/* By a plan of its own. The list lasts until the end of the test. */
static bw_face_list detect(const bw_raster *image, const bw_face_options *options)
{
    bw_face_detector *detector = NULL;
    bw_face_list found;
    succeeds(bw_face_detector_create(job.context, NULL, options, &detector, &fault));
    succeeds(bw_face_detector_run(detector, image, &found, &fault));
    found.faces =
        found.count ? bw_arena_copy(&job.arena, found.faces, found.count, sizeof(bw_face)) : NULL;
    bw_face_detector_destroy(detector);
    return found;
}

static void assert_boxes(bw_face_list actual, bw_face_list expected)
{
    assert_int_equal(actual.count, expected.count);
    assert_memory_equal(actual.faces, expected.faces, sizeof(bw_face) * expected.count);
}

static void assert_recorded(bw_face_list actual, int index)
{
    assert_boxes(actual, (bw_face_list){recorded[index].faces, recorded[index].count});
}

TEST_CASE(the_boxes_are_opencvs)
{
    const bw_raster image = portrait();
    assert_recorded(detect(&image, NULL), 0);
    for (int i = 1; i < BW_COUNT(recorded); i++) {
        assert_recorded(detect(&image, &recorded[i].options), i);
    }
}

TEST_CASE(every_variant_gives_the_same_windows_in_both_scans)
{
    bw_raster image = portrait();
    image.rows = 200;
    image.columns = 300;
    for (bw_face_scan scan = BW_SCAN_OPENCV; scan <= BW_SCAN_EPIPHANY; scan++) {
        const bw_face_options options = {scan, .scale = 1.1, .min_neighbours = 0};
        use_variants(NULL, false);
        const bw_face_list expected = detect(&image, &options);
        assert_true(expected.count > 3);
        use_variants("task", true);
        assert_boxes(detect(&image, &options), expected);
        use_variants("data", true);
        assert_boxes(detect(&image, &options), expected);
    }
}

TEST_CASE(the_epiphany_scan_finds_the_face)
{
    const bw_raster image = portrait();
    bw_face_options options = bw_face_defaults();
    options.scan = BW_SCAN_EPIPHANY;
    const bw_face_list found = detect(&image, &options);
    assert_int_equal(found.count, 1);
    for (int32_t i = 0; i < found.count; i++) {
        assert_in_range(found.faces[i].x, 161, 181);
        assert_in_range(found.faces[i].y, 54, 74);
        assert_in_range(found.faces[i].width, 94, 114);
    }
}

TEST_CASE(the_epiphanys_tiles_stay_within_32_kb_or_the_cascade_is_refused)
{
    static const int32_t commands[BW_SAMPLED_WORKING_SET / sizeof(int32_t)];
    bw_cascade cascade = {"large.xml", 24, 24, .commands = commands};
    bw_plan plan = {.context = job.context};
    bw_cascade_scan scan;
    cascade.bytes = 28 << 10;
    succeeds(bw_cascade_scan_create(&scan, &plan, &cascade, true, &fault));
    assert_in_range(scan.working_set, cascade.bytes + INT64_C(64) * 24, 32 << 10);
    assert_in_range(scan.step.kernels[0]->limits.local_memory, 0, scan.working_set - cascade.bytes);
    cascade.bytes = 31 << 10;
    fails_with(bw_cascade_scan_create(&scan, &plan, &cascade, true, &fault), BW_ERROR_DATA,
               "large.xml: the cascade and its smallest tile take");
    bw_plan_release(&plan);
}

static bool stop_in_the_cascade(void *user, const bw_progress *progress)
{
    return !*(bool *)user || strcmp(progress->activity, "cascade") != 0;
}

TEST_CASE(earlier_images_and_cancelled_runs_leave_no_trace)
{
    bool stopping = false;
    job.context->progress = stop_in_the_cascade;
    job.context->progress_user = &stopping;
    const bw_raster image = portrait();
    bw_raster other = patterned_raster(BW_UINT8, 512, 512, 3, BW_BIP);
    bw_face_detector *detector = NULL;
    bw_face_list found;
    succeeds(bw_face_detector_create(job.context, NULL, &recorded[1].options, &detector, &fault));
    static const int32_t sizes[][2] = {{512, 512}, {1, 1}, {23, 512}, {512, 23}, {40, 300}};
    for (int i = 0; i < BW_COUNT(sizes); i++) {
        other.rows = sizes[i][0];
        other.columns = sizes[i][1];
        succeeds(bw_face_detector_run(detector, &other, &found, &fault));
        assert_true(found.count == 0 || bw_min(other.rows, other.columns) >= 24);
        succeeds(bw_face_detector_run(detector, &image, &found, &fault));
        assert_recorded(found, 1);
    }
    stopping = true;
    assert_int_equal(bw_face_detector_run(detector, &image, &found, &fault), BW_CANCELLED);
    stopping = false;
    succeeds(bw_face_detector_run(detector, &image, &found, &fault));
    assert_recorded(found, 1);
    bw_face_detector_destroy(detector);
    bw_raster_release(&other);
    job.context->progress = NULL;
}

TEST_CASE(a_scan_in_several_launches_finds_each_window_once)
{
    const bw_raster image = portrait();
    const bw_face_options options = {BW_SCAN_OPENCV, .scale = 1.005, .min_neighbours = 0};
    job.context->info.compute_units = 64;
    const bw_face_list expected = detect(&image, &options);
    assert_true(expected.count > 100);
    job.context->info.compute_units = 1;
    assert_boxes(detect(&image, &options), expected);
}

TEST_CASE(sixteen_bits_or_twelve_with_alpha_give_the_same_boxes_and_picture)
{
    const bw_raster image = portrait();
    const int64_t pixels = image.rows * image.columns;
    uint16_t *samples = fixture_array(&job.arena, 4 * pixels, sizeof *samples);
    const bw_raster deep = bw_raster_view(samples, BW_UINT16, image.rows, image.columns, 4, BW_BIP);
    for (int shift = 4; shift <= 8; shift += 4) {
        for (int64_t i = 0; i < 4 * pixels; i++) {
            const uint8_t *pixel = (uint8_t *)image.data + i / 4 * 3;
            samples[i] = (uint16_t)(i % 4 == 3 ? UINT16_MAX : pixel[i % 4] << shift | i % 13);
        }
        const bw_face_list found = detect(&deep, NULL);
        assert_recorded(found, 0);
        bw_raster picture;
        succeeds(bw_faces_draw(&deep, found, &picture, &fault));
        for (int64_t i = 0; i < 3 * pixels; i++) {
            const int64_t x = i / 3 % image.columns - 171, y = i / 3 / image.columns - 64;
            const bool outline = bw_min(bw_min(x, 103 - x), bw_min(y, 103 - y)) == 0;
            assert_int_equal(((uint8_t *)picture.data)[i],
                             outline ? 255 * (i % 3 == 1) : ((uint8_t *)image.data)[i]);
        }
        bw_raster_release(&picture);
    }
}

TEST_CASE(wrong_options_and_rasters_are_refused)
{
    static const struct {
        bw_face_options options;
        bw_status status;
        const char *words;
    } faults[] = {
        {{BW_SCAN_OPENCV, 1, 3, 0, 0}, BW_ERROR_ARGUMENT, "the scale must be"},
        {{BW_SCAN_OPENCV, 1.1, -2, 0, 0}, BW_ERROR_ARGUMENT, "can't be negative"},
        {{BW_SCAN_OPENCV, 1.1, 3, 50, 40}, BW_ERROR_ARGUMENT, "is below the smallest"},
        {{BW_SCAN_OPENCV, 1.1, 3, 0, 23}, BW_ERROR_DATA, "finds nothing under 24 x 24"},
    };
    bw_face_detector *detector = NULL;
    for (int i = 0; i < BW_COUNT(faults); i++) {
        fails_with(
            bw_face_detector_create(job.context, NULL, &faults[i].options, &detector, &fault),
            faults[i].status, faults[i].words);
    }
    succeeds(bw_face_detector_create(job.context, NULL, NULL, &detector, &fault));
    float value = 0;
    bw_face_list found;
    bw_raster image = bw_raster_view(&value, BW_FLOAT32, 1, 1, 1, BW_BIP);
    fails_with(bw_face_detector_run(detector, &image, &found, &fault), BW_ERROR_DATA,
               "1 band of float32");
    image = bw_raster_view(&value, BW_UINT8, 1, BW_MAX_FACE_SIDE + 1, 1, BW_BIP);
    fails_with(bw_face_detector_run(detector, &image, &found, &fault), BW_ERROR_DATA, "a side of");
    bw_face_detector_destroy(detector);
}

TEST_CASE(too_many_windows_are_an_error_and_not_a_partial_list)
{
    static const char passes_all[] =
        "<a><c><stageType>BOOST</stageType><featureType>LBP</featureType><width>24</width>"
        "<height>24</height><featureParams><maxCatCount>256</maxCatCount></featureParams>"
        "<stages><_><stageThreshold>0</stageThreshold><weakClassifiers><_><internalNodes>"
        "0 -1 0 0 0 0 0 0 0 0 0</internalNodes><leafValues>1 1</leafValues></_></weakClassifiers>"
        "</_></stages><features><_><rect>0 0 1 1</rect></_></features></c></a>";
    bw_cascade cascade;
    succeeds(bw_cascade_parse(NULL, passes_all, &cascade, &fault));
    const bw_raster image = portrait();
    const bw_face_options options = {BW_SCAN_OPENCV, .scale = 1.02};
    bw_face_detector *detector = NULL;
    bw_face_list found;
    succeeds(bw_face_detector_create(job.context, &cascade, &options, &detector, &fault));
    bw_cascade_release(&cascade);
    fails_with(bw_face_detector_run(detector, &image, &found, &fault), BW_ERROR_DATA,
               "more than 1048576 windows");
    bw_face_detector_destroy(detector);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        JOB_TEST(the_boxes_are_opencvs),
        JOB_TEST(every_variant_gives_the_same_windows_in_both_scans),
        JOB_TEST(the_epiphany_scan_finds_the_face),
        JOB_TEST(the_epiphanys_tiles_stay_within_32_kb_or_the_cascade_is_refused),
        JOB_TEST(earlier_images_and_cancelled_runs_leave_no_trace),
        JOB_TEST(a_scan_in_several_launches_finds_each_window_once),
        JOB_TEST(sixteen_bits_or_twelve_with_alpha_give_the_same_boxes_and_picture),
        JOB_TEST(wrong_options_and_rasters_are_refused),
        JOB_TEST(too_many_windows_are_an_error_and_not_a_partial_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
