/* Both chains against float64, on made-up scenes. */
#include "host/rasters/raster.h"
#include "tests/jobs/reference.h"
#include "tests/ops/pose.h"

#include <float.h>
#include <math.h>

static void check_filters(const scene *made)
{
    const bw_model *model = make_model(made, 4);
    for (bw_filter filter = BW_FILTER_KNN; filter <= BW_FILTER_NONE; filter++) {
        const bw_classify_options options = options_for(filter);
        assert_chain_is_right(model, made, &options);
    }
}

TEST_CASE(every_filter_on_a_scene_with_holes)
{
    const scene made = make_scene(59, 67, 23, HOLES | TWINS);
    check_filters(&made);
}

TEST_CASE(every_filter_on_the_smallest_and_thinnest_scenes)
{
    /* The last is longer than the cap on the KNN filter's unit of length. */
    static const int32_t sizes[][2] = {{1, 1}, {1, 2}, {3, 2}, {211, 1}, {1, 1301}};
    for (int32_t i = 0; i < BW_COUNT(sizes); i++) {
        const scene made = make_scene(sizes[i][0], sizes[i][1], 6, 0);
        check_filters(&made);
    }
}

TEST_CASE(every_filter_on_raw_counts_with_bad_bands_and_gains)
{
    const scene_shape shape = {
        53, 61, 30, BW_UINT16, BW_BIL, NO_DATA | HOLES | OFFSET | SUBSET | GAINS | WINDOW};
    const scene made = scene_create(&shape, &job.random, &job.arena);
    check_filters(&made);
}

TEST_CASE(the_options_reach_the_filters)
{
    const scene made = make_scene(47, 53, 9, HOLES);
    const bw_model *model = make_model(&made, 4);
    bw_classify_options options = options_for(BW_FILTER_KNN);
    options.neighbours = 11;
    options.lambda = 0.3;
    assert_chain_is_right(model, &made, &options);
    options.knn_space = BW_KNN_PIXELS;
    options.lambda = 0.02;
    assert_chain_is_right(model, &made, &options);

    options = options_for(BW_FILTER_GAUSSIAN);
    options.mask_size = 11;
    options.sigma = 3;
    options.border = BW_BORDER_MIRROR;
    assert_chain_is_right(model, &made, &options);
}

TEST_CASE(the_map_is_the_same_without_the_other_outputs)
{
    const scene made = make_scene(31, 37, 9, HOLES);
    const bw_model *model = make_model(&made, 4);
    for (bw_filter filter = BW_FILTER_KNN; filter <= BW_FILTER_NONE; filter++) {
        bw_classify_options options = options_for(filter);
        const bw_classification full = classify(model, &made.raster, &options);
        options.probabilities = options.guide = false;
        const bw_classification bare = classify(model, &made.raster, &options);
        assert_null(bare.probabilities.data);
        assert_null(bare.guide.data);
        assert_same_samples(&bare.map, &full.map);
    }
}

TEST_CASE(every_filter_on_a_posed_tx1)
{
    use_variants(NULL, true);
    scene made = make_scene(43, 53, 12, HOLES);
    add_glint(&made, 700, 1000);
    check_filters(&made);
}

/* It is larger than one strip, and its samples are read in two orders. */
TEST_CASE(a_cube_gives_the_same_map_in_place_or_copied_or_streamed)
{
    const scene made = make_scene(181, 223, 129, 0);
    const bw_model *model = make_model(&made, 4);
    const bw_device_info device = job.context->info;
    for (int planar = 0; planar < 2; planar++) {
        const bw_interleave order = planar ? BW_BSQ : BW_BIP;
        const bw_raster cube = bw_raster_view(made.raster.data, BW_FLOAT32, 181, 223, 129, order);
        job.context->info = device;
        const bw_classification whole = classify(model, &cube, NULL);
        for (bw_residence residence = BW_RESIDENT; residence <= BW_STREAMED; residence++) {
            job.context->info = pose_for_residence(device, &cube, residence);
            const bw_classification parts = classify(model, &cube, NULL);
            assert_maps_agree(&parts.map, planes_of(&whole.map));
        }
    }
}

/* 40 bands are enough for every width of vector to take the products straight from the cube. */
static void check_largest_floats(int32_t bands, bw_interleave interleave, bw_filter first_filter)
{
    const scene_shape shape = {19, 23, bands, BW_FLOAT32, interleave, 0};
    const scene made = scene_create(&shape, &job.random, &job.arena);
    const bw_model *model = make_model(&made, 4);
    for (int64_t pixel = 5; pixel < made.pixels.count; pixel += 37) {
        for (int32_t band = 0; band < shape.bands; band++) {
            const int64_t index =
                bw_raster_index(&made.raster, pixel / shape.columns, pixel % shape.columns, band);
            ((float *)made.raster.data)[index] = pixel % 2 ? FLT_MAX : -FLT_MAX;
        }
    }
    for (bw_filter filter = first_filter; filter <= BW_FILTER_NONE; filter++) {
        const bw_classify_options options = options_for(filter);
        const bw_classification result = classify(model, &made.raster, &options);
        const double *planes = planes_of(&result.probabilities);
        for (int64_t pixel = 0; pixel < made.pixels.count; pixel++) {
            double total = 0;
            for (int32_t plane = 0; plane < model->class_count; plane++) {
                total += planes[plane * made.pixels.count + pixel];
            }
            assert_at_most("a pixel's total probability less 1", fabs(total - 1), 1e-5);
        }
    }
}

/* Such as a fill value that no header declares. Decision values overflow, whose sum may be NaN. */
TEST_CASE(the_largest_floats_still_give_probabilities)
{
    check_largest_floats(12, BW_BIP, BW_FILTER_GAUSSIAN);
    check_largest_floats(40, BW_BIP, BW_FILTER_GAUSSIAN);
    check_largest_floats(40, BW_BSQ, BW_FILTER_NONE);
    use_variants(NULL, true);
    check_largest_floats(12, BW_BIP, BW_FILTER_GAUSSIAN);
    check_largest_floats(40, BW_BIP, BW_FILTER_GAUSSIAN);
    use_variants("svm=data", true);
    check_largest_floats(40, BW_BIP, BW_FILTER_NONE);
    use_variants("svm=blas", false);
    check_largest_floats(40, BW_BIP, BW_FILTER_NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        JOB_TEST(every_filter_on_a_scene_with_holes),
        JOB_TEST(every_filter_on_the_smallest_and_thinnest_scenes),
        JOB_TEST(every_filter_on_raw_counts_with_bad_bands_and_gains),
        JOB_TEST(the_options_reach_the_filters),
        JOB_TEST(the_map_is_the_same_without_the_other_outputs),
        JOB_TEST(every_filter_on_a_posed_tx1),
        JOB_TEST(a_cube_gives_the_same_map_in_place_or_copied_or_streamed),
        JOB_TEST(the_largest_floats_still_give_probabilities),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
