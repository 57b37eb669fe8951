/* Georeferencing passes through ENVI's "map info", and side-cars stay in step with their raster. */
#include "tests/io/round_trip.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

static void write_placed(const char *path, bw_georeference place)
{
    bw_raster raster = bw_raster_view((uint8_t[]){1, 2}, BW_UINT8, 1, 2, 1, BW_BSQ);
    raster.metadata.georeference = place;
    succeeds(bw_raster_write(path, &raster, &fault));
}

TEST_CASE(map_info_gives_the_transform_and_is_written_back_as_it_was)
{
    const struct {
        const char *text;
        double transform[6];
    } cases[] = {
        {"UTM, 1.5, 3, 500, 900, 30, 20, 33, North, WGS-84", {485, 30, 0, 940, 0, -20}},
        {"UTM, 1, 1, 5, 9, 2, 2, 12, North, rotation=30", {5, sqrt(3), 1, 9, 1, -sqrt(3)}},
        {"UTM, 1, 1, 5, 9, 2, 3, 12, North, rotation=180", {5, 2, 0, 9, 0, 3}},
        {"Geographic Lat/Lon, 1, 1, 3600, 7200, 36, 36, units=Seconds", {1, 0.01, 0, 2, 0, -0.01}},
    };
    for (int32_t i = 0; i < BW_COUNT(cases); i++) {
        write_placed("x.hdr", (bw_georeference){.map_info = cases[i].text});
        bw_raster raster = read_raster("x.hdr");
        assert_same_transform(&raster.metadata.georeference, cases[i].transform);
        write_placed("y.hdr", raster.metadata.georeference);
        assert_contains(read_bytes("y.hdr").bytes, cases[i].text);
        bw_raster_release(&raster);
    }
}

TEST_CASE(any_transform_survives_envi_and_none_is_stated_wrongly)
{
    static const struct {
        double transform[6];
        const char *words;
    } cases[] = {
        {{7, 2, 0, 8, 0, -3}, "map info = {UTM, 1, 1, 7, 8, 2, 3, 12, North, units=Meters}"},
        {{7, 2, 0, 8, 0, 3}, "7, 8, 2, -3, 12"},
        {{7, -2, 0, 8, 0, 3}, "7, 8, -2, -3, 12"},
        {{7, 0, 2, 8, 2, 0}, "units=Meters, rotation=90}"},
        {{7, 3, -4, 8, -4, -3}, "rotation=-53.13"},
        {{7, 2, 1, 8, 0, -3}, "affine transform = {7, 2, 1, 8, 0, -3}"},
    };
    for (int32_t i = 0; i < BW_COUNT(cases); i++) {
        bw_georeference place = {.map_info =
                                     "UTM, 1, 1, 0, 0, 1, 1, 12, North, rotation=5, units=Meters",
                                 .has_transform = true};
        memcpy(place.transform, cases[i].transform, sizeof place.transform);
        write_placed("x.hdr", place);
        assert_contains(read_bytes("x.hdr").bytes, cases[i].words);
        bw_raster raster = read_raster("x.hdr");
        assert_same_transform(&raster.metadata.georeference, cases[i].transform);
        assert_true(!raster.metadata.georeference.map_info == (i + 1 == BW_COUNT(cases)));
        bw_raster_release(&raster);
    }
}

TEST_CASE(envi_and_png_keep_all_metadata)
{
    assert_keeps_metadata("x.hdr");
    assert_keeps_metadata("x.png");
}

TEST_CASE(side_cars_come_and_go_with_their_raster)
{
    write_placed("x.png",
                 (bw_georeference){.has_transform = true, .transform = {7, 2, 0, 8, 0, -3}});
    assert_contains(read_bytes("x.png.aux.xml").bytes, "7, 2, 0, 8, 0, -3");
    write_text("x.png.ovr", "overviews");
    write_text("another", "a mask that two rasters share");
    assert_int_equal(symlink("another", "x.png.msk"), 0);
    write_text("y.img.aux.xml", "statistics");
    write_placed("x.png", (bw_georeference){0});
    write_placed("y.hdr", (bw_georeference){0});
    assert_int_equal(access("another", F_OK), 0);
    assert_int_equal(count_files(), 4);
}

TEST_CASE(side_cars_stay_when_the_raster_is_not_replaced)
{
    write_text("x.png.aux.xml", "earlier");
    const bw_raster raster = bw_raster_view((uint8_t[]){1, 2}, BW_UINT8, 1, 2, 1, BW_BSQ);
    bw_outputs *outputs = NULL;
    succeeds(bw_outputs_create(&outputs, &fault));
    succeeds(bw_outputs_reserve(outputs, "x.png", BW_OUTPUT_PICTURE, &fault));
    succeeds(bw_outputs_commit(outputs, &fault));
    succeeds(bw_outputs_write_raster(outputs, "x.png", &raster, &fault));
    assert_int_equal(mkdir("x.png", 0700), 0);
    fails_with(bw_outputs_commit(outputs, &fault), BW_ERROR_FILE, "cannot write");
    bw_outputs_destroy(outputs);
    assert_string_equal(read_bytes("x.png.aux.xml").bytes, "earlier");
    assert_int_equal(count_files(), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(map_info_gives_the_transform_and_is_written_back_as_it_was),
        TEST(any_transform_survives_envi_and_none_is_stated_wrongly),
        TEST(envi_and_png_keep_all_metadata),
        TEST(side_cars_come_and_go_with_their_raster),
        TEST(side_cars_stay_when_the_raster_is_not_replaced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
