/* bw_compare against figures worked out by hand, and the rules for reading label maps. */
#include "host/numbers.h"
#include "src/io/recast.h"
#include "tests/training/checks.h"

#include <bandwise/compare.h>

static bw_raster row_of(void *data, bw_sample_type type, int64_t columns)
{
    return bw_raster_view(data, type, 1, columns, 1, BW_BIP);
}

static bw_comparison compared(const bw_raster *maps, const bw_raster *truths, int32_t count)
{
    bw_comparison result;
    assert_int_equal(bw_compare(maps, truths, count, &result, NULL), BW_OK);
    return result;
}

static void assert_refused(bw_raster map, bw_raster truth, const char *words)
{
    bw_comparison result;
    bw_error error;
    assert_int_equal(bw_compare(&map, &truth, 1, &result, &error), BW_ERROR_DATA);
    assert_says(&error, words);
    assert_null(result.owned);
}

static void figures_match_those_worked_by_hand(void **state)
{
    (void)state;
    float actual[] = {-3, -3, -3, -3, 700, 700, 700, 700, 700, 700, 0, NAN, -9999};
    int16_t predicted[] = {-3, -3, -3, 700, 700, 700, 700, -3, 9, 0, 5, 5, 5};
    bw_raster map = row_of(predicted, BW_INT16, 13), truth = row_of(actual, BW_FLOAT32, 13);
    const bw_class named[] = {{.label = 700, .name = "corn"}};
    const bw_class coloured[] = {{700, "maize", true, {1, 2, 3}}};
    truth.metadata =
        (bw_metadata){.has_no_data = true, .no_data = -9999, .classes = named, .class_count = 1};
    map.metadata = (bw_metadata){.classes = coloured, .class_count = 1};

    bw_comparison result = compared(&map, &truth, 1);
    const int64_t confusion[] = {3, 0, 1, 0, 0, 0, 0, 0, 1, 1, 3, 1};
    assert_int_equal(result.class_count, 3);
    assert_memory_equal(result.confusion, confusion, sizeof confusion);
    assert_true(result.classes[0].label == -3 && result.classes[1].label == 9);
    assert_string_equal(result.classes[2].name, "corn");
    assert_true(result.classes[2].has_colour && result.classes[2].colour[2] == 3);
    assert_true(result.pixels == 10 && result.wrong_pixels == 4);
    assert_near(result.overall_accuracy, 0.6, 1e-15);
    assert_near(result.average_accuracy, (3.0 / 4 + 3.0 / 6) / 2, 1e-15);
    assert_near(result.kappa, 1.0 / 3, 1e-15); /* chance is (4 × 4 + 6 × 4) / 100 */
    bw_comparison_release(&result);
}

static void pairs_are_pooled_whatever_their_layout(void **state)
{
    (void)state;
    uint8_t by_rows[] = {1, 2, 3, 4, 5, 6}, by_columns[] = {1, 4, 2, 5, 3, 6}, pair[] = {1, 1};
    const bw_raster maps[] = {bw_raster_view(by_rows, BW_UINT8, 2, 3, 1, BW_BIP),
                              row_of(by_rows, BW_UINT8, 2)};
    const bw_raster truths[] = {bw_raster_view(by_columns, BW_UINT8, 2, 3, 1, BW_COLUMN_MAJOR),
                                row_of(pair, BW_UINT8, 2)};
    bw_comparison result = compared(maps, truths, 2);
    assert_true(result.pixels == 8 && result.wrong_pixels == 1 && result.confusion[1] == 1);
    bw_comparison_release(&result);

    result = compared(&truths[1], &truths[1], 1);
    assert_true(result.overall_accuracy == 1 && isnan(result.kappa));
    bw_comparison_release(&result);
}

/* Byte-swapped maps are read as labels, pixel by pixel. `odd` is one more value, at the end. */
static void assert_counted_alike(bw_sample_type type, int64_t rows, int64_t columns, int layout,
                                 int32_t odd)
{
    uint64_t random = 5;
    bw_raster maps[2], swapped[2];
    for (int side = 0; side < 2; side++) {
        bw_raster plain;
        assert_int_equal(bw_raster_create(BW_INT32, rows, columns + 1, 1, BW_BIP, &plain, NULL), 0);
        const int64_t count = rows * (columns + 1);
        for (int64_t i = 0; i < count; i++) { /* they rise, so that the tables grow */
            const int32_t label = (int32_t)(bw_random_next(&random) % (5 + 40 * i / count));
            ((uint32_t *)plain.data)[i] = __builtin_bswap32(i == count - 2 ? odd : label);
        }
        plain.byte_swapped = true;
        plain.metadata = (bw_metadata){.has_no_data = true, .no_data = side ? 3 : 2};
        const bw_recast wanted = {type,
                                  .interleave = layout >> side & 1 ? BW_COLUMN_MAJOR : BW_BIP};
        assert_int_equal(bw_raster_recast(&plain, wanted, &maps[side], NULL), BW_OK);
        swapped[side] = plain;
        maps[side].columns = swapped[side].columns = columns + layout / 4;
    }
    bw_comparison found = compared(maps, maps + 1, 1), expected = compared(swapped, swapped + 1, 1);
    const int32_t classes = expected.class_count;
    assert_true(found.class_count == classes && found.pixels == expected.pixels);
    for (int32_t i = 0; i < classes; i++) {
        assert_int_equal(found.classes[i].label, expected.classes[i].label);
    }
    assert_memory_equal(found.confusion, expected.confusion,
                        sizeof(int64_t) * classes * (classes + 1));
    bw_comparison_release(&found);
    bw_comparison_release(&expected);
    for (int side = 0; side < 2; side++) {
        bw_raster_release(&maps[side]);
        bw_raster_release(&swapped[side]);
    }
}

static void small_labels_are_counted_as_others_are(void **state)
{
    (void)state;
    for (bw_sample_type type = BW_UINT8; type <= BW_FLOAT64; type++) {
        for (int layout = 0; layout < 8 && type != BW_FLOAT16; layout++) {
            assert_counted_alike(type, 9, 35, layout, 1);
            assert_counted_alike(type, 3, 2100, layout, type == BW_INT8 ? -128 : 255);
        }
    }
    assert_counted_alike(BW_INT16, 90, 70, 0, -1);
    assert_counted_alike(BW_UINT16, 90, 70, 0, 256);
    assert_counted_alike(BW_FLOAT32, 90, 70, 0, -1);
    assert_counted_alike(BW_UINT8, 700, 800, 0, 200); /* on several cores */
    assert_counted_alike(BW_INT32, 700, 800, 4, 1000);
}

static void zero_is_a_class_only_where_the_maps_say_so(void **state)
{
    (void)state;
    uint8_t predicted[] = {0, 0, 1, 255}, actual[] = {0, 1, 1, 1};
    const bw_class legend[] = {{.label = 0}, {.label = 1}};
    bw_raster map = row_of(predicted, BW_UINT8, 4), truth = row_of(actual, BW_UINT8, 4);
    map.metadata =
        (bw_metadata){.has_no_data = true, .no_data = 255, .classes = legend, .class_count = 2};
    truth.metadata = (bw_metadata){.classes = legend, .class_count = 2};
    bw_comparison result = compared(&map, &truth, 1);
    const int64_t zero_unlabelled[] = {0, 0, 0, 1, 1, 1};
    assert_memory_equal(result.confusion, zero_unlabelled, sizeof zero_unlabelled);
    bw_comparison_release(&result);

    truth.metadata = map.metadata;
    result = compared(&map, &truth, 1);
    assert_true(result.pixels == 4 && result.confusion[0] == 1);
    bw_comparison_release(&result);

    map.metadata.no_data = 0;
    result = compared(&map, &truth, 1);
    assert_true(result.pixels == 3 && result.classes[0].label == 1);
    bw_comparison_release(&result);
}

static void unfit_maps_are_refused_with_the_cause(void **state)
{
    (void)state;
    double values[1500] = {0};
    bw_raster map = row_of(values, BW_FLOAT64, BW_COUNT(values));
    map.name = "map.npy";
    assert_refused(map, map, "map.npy: no pixel is labelled");
    assert_refused(map, row_of(values, BW_FLOAT64, 4),
                   "map.npy: a size of 1 x 1500 x 1 doesn't fit the truth, which is 1 x 4 x 1");
    const bw_raster cube = bw_raster_view(values, BW_FLOAT64, 1, 4, 3, BW_BIP);
    assert_refused(row_of(values, BW_FLOAT64, 4), cube, "the truth: a label map has one band");
    assert_refused(cube, cube, "the map: a label map has one band, but this has 3");
    values[1400] = 1.5;
    assert_refused(map, map, "1.5 at row 0, column 1400 is not a label");
    values[1400] = 3e9;
    assert_refused(map, map, "32 bits");
    for (int32_t i = 0; i < BW_COUNT(values); i++) {
        values[i] = i;
    }
    assert_refused(map, map, "over 1024 different labels");
}

static bw_accuracy tallied(const bw_scored_map *maps, int32_t count)
{
    bw_tally *tally = NULL;
    bw_accuracy accuracy;
    assert_int_equal(bw_tally_create(&tally, NULL), BW_OK);
    for (int32_t i = 0; i < count; i++) {
        assert_int_equal(bw_tally_add(tally, &maps[i], NULL), BW_OK);
    }
    assert_int_equal(bw_tally_score(tally, &accuracy, NULL), BW_OK);
    bw_tally_destroy(tally);
    return accuracy;
}

static void each_class_is_scored_against_the_rest(void **state)
{
    (void)state;
    uint8_t actual[] = {1, 1, 1, 1, 2, 2, 5, 0}, predicted[] = {1, 1, 2, 0, 2, 3, 1, 3};
    float chances[][3] = {{.8F, .1F, .1F}, {.5F, .4F, .1F}, {.3F, .6F, .1F}, {NAN, NAN, NAN},
                          {.3F, .6F, .1F}, {.1F, .4F, .5F}, {.5F, .2F, .3F}, {0, 0, 1}};
    const bw_raster map = row_of(predicted, BW_UINT8, 8), truth = row_of(actual, BW_UINT8, 8);
    const bw_raster probabilities = bw_raster_view(chances, BW_FLOAT32, 1, 8, 3, BW_BIP);
    bw_accuracy accuracy =
        tallied(&(bw_scored_map){&map, &truth, .probabilities = &probabilities}, 1);
    /* For the AUC, class 1's pixels outrank 3, 2.5, 1.5 and 0 others, and class 2's 4.5 and 3.5. */
    const bw_class_scores expected[] = {{4, 3, {2. / 4, 2. / 3, 2. / 3, 4. / 7, 7. / 12}},
                                        {2, 2, {1. / 2, 4. / 5, 1. / 2, 2. / 4, 8. / 10}},
                                        {0, 1, {NAN, 6. / 7, 0, 0, NAN}},
                                        {1, 0, {0, 1, NAN, 0, NAN}}};
    assert_int_equal(accuracy.pooled.class_count, BW_COUNT(expected));
    for (int32_t i = 0; i < BW_COUNT(expected); i++) {
        const bw_class_scores *found = &accuracy.pooled.scores[i];
        assert_true(found->support == expected[i].support &&
                    found->predicted == expected[i].predicted);
        for (int metric = 0; metric < BW_CLASS_METRICS; metric++) {
            if (isnan(expected[i].metrics[metric])) {
                assert_true(isnan(found->metrics[metric]));
            } else {
                assert_near(found->metrics[metric], expected[i].metrics[metric], 1e-15);
            }
        }
    }
    assert_true(accuracy.overall_accuracy.scenes == 1 && isnan(accuracy.overall_accuracy.low));
    bw_accuracy_release(&accuracy);
}

static void intervals_are_students_over_groups(void **state)
{
    (void)state;
    /* Printed tables give t for 1 to 5 degrees of freedom. */
    const double critical[] = {12.7062, 4.3027, 3.1824, 2.7764, 2.5706};
    uint8_t actual[100], predicted[6][100];
    memset(actual, 1, sizeof actual);
    memset(predicted, 1, sizeof predicted);
    const bw_raster truth = row_of(actual, BW_UINT8, 100);
    bw_raster maps[6];
    bw_scored_map scored[6];
    for (int32_t i = 0; i < 6; i++) {
        memset(predicted[i], 2, 50 - i); /* so the accuracy is 0.5, 0.51, ... */
        maps[i] = row_of(predicted[i], BW_UINT8, 100);
        scored[i] = (bw_scored_map){.map = &maps[i], .truth = &truth};
    }
    for (int32_t count = 2; count <= 6; count++) {
        bw_accuracy accuracy = tallied(scored, count);
        const bw_interval *found = &accuracy.intervals[0].metrics[BW_SENSITIVITY];
        const double reach = critical[count - 2] * 0.01 * sqrt((count + 1) / 12.0);
        assert_near(found->low, 0.5 + 0.005 * (count - 1) - reach, 1e-6);
        assert_near(found->high, 0.5 + 0.005 * (count - 1) + reach, 1e-6);
        assert_int_equal(accuracy.intervals[1].metrics[BW_SENSITIVITY].scenes, 0);
        bw_accuracy_release(&accuracy);
    }
    scored[0].group = scored[2].group = "patient";
    bw_accuracy accuracy = tallied(scored, 3);
    assert_true(accuracy.scene_count == 2 && accuracy.scenes[0].wrong_pixels == 98);
    assert_string_equal(accuracy.scenes[0].name, "patient");
    bw_accuracy_release(&accuracy);
}

static void differences_tell_other_classes_from_no_data(void **state)
{
    (void)state;
    uint8_t predicted[] = {4, 5, 0, 4}, actual[] = {4, 4, 4, 0};
    const uint8_t expected[] = {BW_DIFFERENCE_SAME, BW_DIFFERENCE_OTHER_CLASS,
                                BW_DIFFERENCE_NO_DATA, 0};
    const bw_raster map = row_of(predicted, BW_UINT8, 4), truth = row_of(actual, BW_UINT8, 4);
    bw_raster differences;
    assert_int_equal(bw_compare_differences(&map, &truth, &differences, NULL), BW_OK);
    assert_memory_equal(differences.data, expected, sizeof expected);
    bw_raster_release(&differences);
}

static void maps_that_lie_elsewhere_are_refused(void **state)
{
    (void)state;
    uint8_t values[] = {1, 2, 1, 2};
    bw_raster map = row_of(values, BW_UINT8, 4);
    map.metadata.georeference = (bw_georeference){
        .map_info = "UTM, 1, 1, 600, 900, 30, 30, 33, North",
        .coordinate_system =
            "PROJCS[GEOGCS[AUTHORITY[\"EPSG\",\"4326\"]],AUTHORITY[\"EPSG\",\"32633\"]]",
        .has_transform = true,
        .transform = {600, 30, 0, 900, 0, -30}};
    bw_raster truth = map;
    bw_georeference *place = &truth.metadata.georeference;
    place->transform[0] += 0.01;
    bw_comparison result = compared(&map, &truth, 1);
    bw_comparison_release(&result);
    place->transform[0] = 615;
    assert_refused(map, truth, "differs from that of the truth by 0.5 pixels");
    *place = map.metadata.georeference;
    place->transform[1] = 60;
    assert_refused(map, truth, "by 2.0 pixels");
    place->map_info = "UTM, 1, 1, 600, 900, 30, 30, 33, South";
    assert_refused(map, truth, "another UTM zone");
    place->coordinate_system = "PROJCS[AUTHORITY[\"EPSG\",\"3035\"]]";
    assert_refused(map, truth, "in EPSG:32633, and that of the truth in EPSG:3035");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_match_those_worked_by_hand),
        cmocka_unit_test(pairs_are_pooled_whatever_their_layout),
        cmocka_unit_test(small_labels_are_counted_as_others_are),
        cmocka_unit_test(zero_is_a_class_only_where_the_maps_say_so),
        cmocka_unit_test(unfit_maps_are_refused_with_the_cause),
        cmocka_unit_test(each_class_is_scored_against_the_rest),
        cmocka_unit_test(intervals_are_students_over_groups),
        cmocka_unit_test(differences_tell_other_classes_from_no_data),
        cmocka_unit_test(maps_that_lie_elsewhere_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
