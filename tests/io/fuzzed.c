/* The kinds of fault that fuzzing has found. */
#include "src/io/metadata_json.h"
#include "src/io/text.h"
#include "tests/io/support.h"
#include "tests/source_file.h"

#include <bandwise/autoencoder.h>
#include <bandwise/convert.h>
#include <bandwise/terrain.h>

#define TOO_LARGE "model: damaged: its tensors' shapes need more data than it has"

static void patch_fixture(const char *fixture, const char *old, const char *replacement)
{
    const file_bytes file = read_bytes(fixture);
    char padded[64];
    snprintf(padded, sizeof padded, "%-*s", (int)strlen(old), replacement);
    write_bytes("model", file.bytes, file.count);
    patch_file("model", old, padded);
}

static bw_status read_autoencoder(const char *old, const char *replacement)
{
    bw_autoencoder *model = NULL;
    patch_fixture(SOURCE_FILE("tests/io/autoencoder-version-1.safetensors"), old, replacement);
    return bw_autoencoder_read("model", &model, &fault);
}

static bw_status read_terrain_model(const char *old, const char *replacement)
{
    bw_terrain_model *model = NULL;
    patch_fixture(SOURCE_FILE("tests/io/terrain-version-1.safetensors"), old, replacement);
    return bw_terrain_model_read("model", &model, &fault);
}

TEST_CASE(shapes_that_a_model_file_cannot_hold_are_refused_before_allocating)
{
    patch_fixture(SOURCE_FILE("tests/io/version-1.safetensors"), "\"dtype\":\"I32\",\"shape\":[2]",
                  "\"shape\":[4096]");
    model_is_refused("model", BW_ERROR_FORMAT, TOO_LARGE);
    fails_with(read_autoencoder("\"dtype\":\"F32\",\"shape\":[240]", "\"shape\":[999999999]"),
               BW_ERROR_FORMAT, TOO_LARGE);
    fails_with(read_autoencoder("[8,12],\"dtype\":\"F32\",\"shape\":[1]", "[],\"shape\":[4096]"),
               BW_ERROR_FORMAT, TOO_LARGE);
    fails_with(read_terrain_model("\"dtype\":\"F32\",\"shape\":[3]", "\"shape\":[512]"),
               BW_ERROR_FORMAT, TOO_LARGE);
    fails_with(read_terrain_model("\"scale\":{\"data_offsets\":[1272,1288],\"dtype\":\"F32\",",
                                  "\"kept\":{\"shape\":[1024]},\"scale\":{"),
               BW_ERROR_FORMAT, TOO_LARGE);
}

TEST_CASE(impossible_sizes_in_a_file_are_not_wrong_usage)
{
    fails_with(read_autoencoder("\"cube_bands\":\"2\"", "\"cube_bands\":\"1\""), BW_ERROR_FORMAT,
               "model: damaged: it has 2 of 1 bands");
}

TEST_CASE(a_legend_lists_no_label_twice)
{
    write_text("x.hdr", "ENVI\nsamples = 1\nlines = 1\nbands = 1\ndata type = 1\n"
                        "legend labels = {3, 1, 3}\n");
    write_text("x.img", "a");
    raster_is_refused("x.hdr", BW_ERROR_FORMAT, "x.hdr: 'legend labels' lists a label twice");
    bw_raster map = {.bands = 1};
    fails_with(bw_metadata_from_text(
                   "x.png", "{\"format_version\":1,\"classes\":[{\"label\":3},{\"label\":3}]}",
                   &map, &fault),
               BW_ERROR_FORMAT, "x.png: its legend");
    bw_raster_release(&map);
}

TEST_CASE(cells_that_would_be_divided_or_trimmed_keep_their_quotes)
{
    static const char *const tables[] = {"kind\n\"oak|ash\"\n", "\"1 2\"\n\"3 4\"\n",
                                         "kind\n\"\x1a\"\n", "a,\"\xc2\xa0\"\n", "red oak\n5 m\n"};
    for (int32_t i = 0; i < BW_COUNT(tables); i++) {
        write_text("in.csv", "%s", tables[i]);
        succeeds(bw_file_convert("in.csv", "out.csv", NULL, NULL, &fault));
        assert_string_equal(read_bytes("out.csv").bytes, tables[i]);
    }
}

TEST_CASE(a_bands_name_is_never_a_formula)
{
    bw_raster cube = bw_raster_view((uint8_t[]){1, 2}, BW_UINT8, 1, 1, 2, BW_BIP);
    cube.metadata.band_names = (const char *const[]){"=A1", "-1"};
    succeeds(bw_raster_write("x.csv", &cube, &fault));
    assert_string_equal(read_bytes("x.csv").bytes, "row,column,\"'=A1\",-1\n0,0,1,2\n");
}

/* Only a sanitizer is sure to see an overrun. */
TEST_CASE(a_number_of_any_length_stays_inside_its_copy)
{
    char digits[512] = "";
    for (size_t length = 1; length < sizeof digits; length++) {
        memset(digits, '0', length - 1);
        digits[length - 1] = '7';
        double value = 0;
        assert_int_equal(bw_text_measurement(digits, '.', &value), length < 400);
        assert_true(length >= 400 || value == 7);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(shapes_that_a_model_file_cannot_hold_are_refused_before_allocating),
        TEST(impossible_sizes_in_a_file_are_not_wrong_usage),
        TEST(a_legend_lists_no_label_twice),
        TEST(cells_that_would_be_divided_or_trimmed_keep_their_quotes),
        TEST(a_bands_name_is_never_a_formula),
        TEST(a_number_of_any_length_stays_inside_its_copy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
