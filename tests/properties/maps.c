/* On random scenes, models and options: probabilities sum to 1, the map is their likeliest class,
 * and neither depends on the interleave. Each sample format and number of classes costs seconds of
 * compiling, so those are few, and are the ones of tests/jobs where that is possible. */
#include "tests/properties/draw.h"

static uint64_t seed;

static int begin(void **state)
{
    job = (struct job_fixture){.random = seed};
    reopen_context(NULL);
    return enter_folder(state);
}

#define SEEDED_TEST(function) cmocka_unit_test_setup_teardown(function, begin, end_job)

static scene_shape draw_shape(bw_sample_type type, unsigned traits)
{
    scene_shape shape = {.type = type, .interleave = BW_BIP};
    shape.rows = draw_size(60);
    shape.columns = draw_size(60);
    shape.bands = 1 + draw_size(130);
    /* A band with nothing but holes is refused. */
    const unsigned optional =
        TWINS | OFFSET | SUBSET | GAINS | WINDOW | (shape.rows * shape.columns > 8 ? HOLES : 0);
    shape.traits = traits | (optional & (unsigned)bw_random_next(&job.random));
    return shape;
}

static bw_classify_options draw_options(bw_filter least)
{
    bw_classify_options options = options_for((bw_filter)draw_between(least, BW_FILTER_NONE));
    options.lambda = draw_magnitude(1);
    options.sigma = draw_magnitude(1);
    options.border = draw_flag() ? BW_BORDER_MIRROR : BW_BORDER_REPLICATE;
    return options;
}

/* With decision values from nearly 0 to far beyond the clamp on probabilities. */
static bw_model *draw_model(const scene *made, int32_t classes, bool probabilities)
{
    bw_model *model = scene_model(made, classes, probabilities, &job.random, &job.arena);
    const double gain = draw_magnitude(2);
    for (int32_t band = 0; band < model->band_count; band++) {
        model->scale[band] *= gain;
    }
    return model;
}

/* The probability of a label at a pixel; NaN for no-data. */
static double chance_of(const bw_classification *result, int64_t pixel, double label)
{
    const bw_raster *map = &result->map;
    for (int32_t i = 0; i < map->metadata.class_count; i++) {
        if (map->metadata.classes[i].label == label) {
            return (
                (const float *)result->probabilities.data)[i * map->rows * map->columns + pixel];
        }
    }
    return NAN;
}

static void assert_sound(const scene *made, const bw_classification *result)
{
    const oracle_pixels *pixels = &made->pixels;
    const double *planes = planes_of(&result->probabilities), *labels = planes_of(&result->map);
    for (int64_t pixel = 0; pixel < pixels->count; pixel++) {
        bool valid = true;
        for (int32_t band = 0; band < pixels->bands; band++) {
            valid = valid && !isnan(pixels->values[pixel * pixels->bands + band]);
        }
        double total = 0, most = 0;
        for (int64_t plane = 0; plane < result->probabilities.bands; plane++) {
            const double chance = planes[plane * pixels->count + pixel];
            assert_true(valid ? chance >= 0 && chance <= 1 + 1e-6 : isnan(chance));
            total += chance;
            most = fmax(most, chance);
        }
        if (valid) {
            assert_at_most("a pixel's total probability less 1", fabs(total - 1), 1e-5);
            assert_true(chance_of(result, pixel, labels[pixel]) == most);
        } else {
            assert_true(labels[pixel] == result->map.metadata.no_data);
        }
    }
}

TEST_CASE(probabilities_sum_to_1_and_give_the_map)
{
    for (int32_t i = 0; i < 150; i++) {
        const scene_shape shape = draw_shape(BW_FLOAT32, 0);
        const scene made = scene_create(&shape, &job.random, &job.arena);
        const bw_model *model = draw_model(&made, i % 3 ? 4 : 11, i % 3 != 1);
        const bw_classify_options options = draw_options(i % 3 ? BW_FILTER_KNN : BW_FILTER_NONE);
        const bw_classification result = classify(model, &made.raster, &options);
        assert_sound(&made, &result);
    }
}

/* Sums may be taken in another order. That can stop the coupling a sweep apart, and exchange a
 * pixel's farthest neighbours; a label may change only between classes that are so close. */
static int64_t count_changes(const bw_classification *one, const bw_classification *other,
                             const bw_classify_options *options)
{
    const int64_t pixels = one->map.rows * one->map.columns;
    const double slack = 5e-3 + (options->filter == BW_FILTER_KNN ? 2.0 / options->neighbours : 0);
    assert_at_most("the change of a probability",
                   worst_difference(planes_of(&one->probabilities),
                                    planes_of(&other->probabilities),
                                    pixels * one->probabilities.bands),
                   slack);
    const double *labels = planes_of(&one->map), *others = planes_of(&other->map);
    int64_t changes = 0;
    for (int64_t pixel = 0; pixel < pixels; pixel++) {
        changes += labels[pixel] != others[pixel];
    }
    return changes;
}

static void check_interleaves(bw_sample_type type, unsigned traits, bw_filter least_filter)
{
    int64_t pixels = 0, changes = 0;
    for (int32_t i = 0; i < 40; i++) {
        scene_shape shape = draw_shape(type, traits);
        uint64_t same_values = job.random;
        const scene first = scene_create(&shape, &job.random, &job.arena);
        const bw_model *model = draw_model(&first, 4, true);
        const bw_classify_options options = draw_options(least_filter);
        const bw_classification expected = classify(model, &first.raster, &options);
        while (shape.interleave++ < BW_COLUMN_MAJOR) {
            const scene made = scene_create(&shape, &(uint64_t){same_values}, &job.arena);
            const bw_classification result = classify(model, &made.raster, &options);
            assert_sound(&made, &result);
            changes += count_changes(&expected, &result, &options);
            pixels += made.pixels.count;
        }
    }
    print_message("%" PRId64 " of %" PRId64 " labels changed\n", changes, pixels);
    assert_at_most("the share of changed labels", (double)changes / (double)pixels, 1e-3);
}

TEST_CASE(every_filters_map_is_the_same_in_each_interleave)
{
    check_interleaves(BW_FLOAT32, 0, BW_FILTER_KNN);
}

TEST_CASE(so_is_that_of_counts_in_the_other_byte_order)
{
    check_interleaves(BW_INT16, SWAPPED | NO_DATA, BW_FILTER_GAUSSIAN);
}

int main(int argc, char **argv)
{
    seed = take_seed(argc, argv);
    const struct CMUnitTest tests[] = {
        SEEDED_TEST(probabilities_sum_to_1_and_give_the_map),
        SEEDED_TEST(every_filters_map_is_the_same_in_each_interleave),
        SEEDED_TEST(so_is_that_of_counts_in_the_other_byte_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
