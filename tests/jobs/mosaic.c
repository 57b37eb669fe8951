/* Tiles that share a guide get the one that their whole image has; and a map's confidence. */
#include "tests/jobs/support.h"

#include <math.h>

enum {
    ROWS = 60,
    COLUMNS = 60,
    TILES = 3,
    TILE_ROWS = ROWS / TILES,
    TILE_PIXELS = TILE_ROWS * COLUMNS
};

static bw_status fetch_tile(void *user, int32_t index, const bw_raster **cube,
                            bw_references *references, bw_error *error)
{
    (void)references, (void)error;
    *cube = (const bw_raster *)user + index;
    return BW_OK;
}

static void check_tiles(const scene *made)
{
    const bw_model *model = make_model(made, 4);
    bw_classify_options options = options_for(BW_FILTER_KNN);
    options.neighbours = 5;
    options.lambda = 50; /* so that a pixel's neighbours are next to it */
    const bw_classification whole = classify(model, &made->raster, &options);
    const double *probabilities = planes_of(&whole.probabilities);
    double *expected = new_doubles(made->pixels.count);
    oracle_guide(&made->pixels, expected);

    bw_raster tiles[TILES];
    for (int64_t i = 0; i < TILES; i++) {
        tiles[i] = made->raster;
        tiles[i].rows = TILE_ROWS;
        tiles[i].data = (float *)made->raster.data + i * TILE_ROWS * made->raster.row_stride;
    }
    bw_shared_guide *guide = fixture_array(&job.arena, 1, sizeof *guide);
    succeeds(bw_shared_guide_fit(job.context, model, &(bw_tiles){TILES, fetch_tile, tiles},
                                 &options, guide, &fault));
    assert_int_equal(guide->side, ROWS);
    options.shared_guide = guide;
    for (int64_t i = 0; i < TILES; i++) {
        const bw_classification part = classify(model, &tiles[i], &options);
        assert_at_most(
            "guide",
            worst_difference(planes_of(&part.guide), expected + i * TILE_PIXELS, TILE_PIXELS),
            1e-4);
        /* Away from the cuts, all but a few near ties have the same neighbours. */
        const double *own = planes_of(&part.probabilities);
        int64_t differing = 0;
        for (int64_t pixel = INT64_C(4) * COLUMNS; pixel < TILE_PIXELS - 4 * COLUMNS; pixel++) {
            differing +=
                worst_difference(own + pixel, probabilities + i * TILE_PIXELS + pixel, 1) > 1e-5;
        }
        assert_at_most("pixels filtered otherwise", (double)differing, 0.02 * TILE_PIXELS);
    }
}

TEST_CASE(tiles_get_the_guide_of_their_whole_image)
{
    const scene made = make_scene(ROWS, COLUMNS, 11, HOLES);
    check_tiles(&made);
}

TEST_CASE(a_glint_in_one_tile_rescales_none)
{
    scene made = make_scene(ROWS, COLUMNS, 11, 0);
    add_glint(&made, TILE_PIXELS + 77, 1000);
    check_tiles(&made);
    add_glint(&made, TILE_PIXELS + 77, 1e15);
    check_tiles(&made);
}

TEST_CASE(tiny_values_give_the_same_guide)
{
    const scene made = make_scene(ROWS, COLUMNS, 11, HOLES);
    for (int64_t i = 0; i < made.pixels.count * made.pixels.bands; i++) {
        made.pixels.values[i] = ((float *)made.raster.data)[i] *= 1e-25f;
    }
    check_tiles(&made);
}

TEST_CASE(an_empty_tile_is_passed_over)
{
    const scene made = make_scene(ROWS, COLUMNS, 11, 0);
    for (int64_t i = 0; i < (int64_t)TILE_PIXELS * made.pixels.bands; i++) {
        made.pixels.values[i] = ((float *)made.raster.data)[i] = NAN;
    }
    check_tiles(&made);
}

TEST_CASE(doubtful_pixels_are_left_unclassified)
{
    const scene made = make_scene(31, 37, 9, HOLES);
    const int64_t pixels = made.pixels.count;
    const bw_model *model = make_model(&made, 4);
    bw_classify_options options = options_for(BW_FILTER_GAUSSIAN);
    const bw_classification plain = classify(model, &made.raster, &options);
    const double *labels = planes_of(&plain.map), *probabilities = planes_of(&plain.probabilities);
    double *top = new_doubles(pixels);
    for (int64_t i = 0; i < 4 * pixels; i++) {
        top[i % pixels] = isnan(probabilities[i]) ? NAN : fmax(top[i % pixels], probabilities[i]);
    }
    options.probabilities = false;
    options.confidence = true;
    options.min_confidence = (float)oracle_quantile(top, pixels, 0.5);
    const bw_classification strict = classify(model, &made.raster, &options);
    assert_at_most("confidence", worst_difference(planes_of(&strict.confidence), top, pixels), 0);
    const double *kept = planes_of(&strict.map);
    for (int64_t i = 0; i < pixels; i++) {
        assert_true(kept[i] == (top[i] >= options.min_confidence ? labels[i] : 0));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        JOB_TEST(tiles_get_the_guide_of_their_whole_image),
        JOB_TEST(a_glint_in_one_tile_rescales_none),
        JOB_TEST(tiny_values_give_the_same_guide),
        JOB_TEST(an_empty_tile_is_passed_over),
        JOB_TEST(doubtful_pixels_are_left_unclassified),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
