/* Conversion changes no value unasked, and CSV and matrices of pixels read as what they list. */
#include "host/rasters/raster.h"
#include "src/io/recast.h"
#include "tests/io/round_trip.h"

#include <bandwise/convert.h>

#include <math.h>

static bw_status retype(double value, bw_sample_type type, bool round)
{
    bw_raster raster = bw_raster_view(&value, BW_FLOAT64, 1, 1, 1, BW_BSQ);
    raster.metadata = (bw_metadata){.has_no_data = true, .no_data = -9};
    succeeds(bw_raster_write("in.hdr", &raster, &fault));
    const bw_convert_options options = {.has_type = true, .type = type, .round = round};
    return bw_file_convert("in.hdr", "out.npy", &options, NULL, &fault);
}

static void assert_first_sample(const char *path, double expected)
{
    bw_raster raster = read_raster(path);
    assert_true(bw_raster_sample(&raster, 0, 0, 0) == expected);
    bw_raster_release(&raster);
}

TEST_CASE(a_new_type_must_hold_every_value)
{
    fails_with(retype(256, BW_UINT8, true), BW_ERROR_DATA, "uint8 cannot hold the 256 at row 0");
    fails_with(retype(-129, BW_INT8, true), BW_ERROR_DATA, "wider");
    fails_with(retype(0x1p63, BW_INT64, true), BW_ERROR_DATA, "wider");
    fails_with(retype(1e39, BW_FLOAT32, true), BW_ERROR_DATA, "wider");
    fails_with(retype(INFINITY, BW_INT32, true), BW_ERROR_DATA, "wider");
    fails_with(retype(0.1, BW_FLOAT32, false), BW_ERROR_DATA, "--round");
    fails_with(retype(2.6, BW_INT16, false), BW_ERROR_DATA, "--round");
    fails_with(retype(-9.2, BW_INT16, true), BW_ERROR_DATA, "become the no-data value");
    fails_with(retype(-9, BW_UINT16, false), BW_ERROR_DATA, "holds no-data");
    assert_int_equal(count_files(), 2);
    succeeds(retype(-128, BW_INT8, false));
    assert_first_sample("out.npy", -128);
    succeeds(retype(2.6, BW_UINT8, true));
    assert_first_sample("out.npy", 3);
    succeeds(retype(NAN, BW_INT16, false));
    assert_first_sample("out.npy", -9);
}

TEST_CASE(a_type_holds_both_ends_of_another_or_fails)
{
    static const double ends[][2] = {[BW_UINT8] = {0, 255},
                                     [BW_INT8] = {-128, 127},
                                     [BW_UINT16] = {0, 65535},
                                     [BW_INT16] = {-32768, 32767},
                                     [BW_UINT32] = {0, UINT32_MAX},
                                     [BW_INT32] = {INT32_MIN, INT32_MAX},
                                     [BW_UINT64] = {0, 0x1p64 - 2048},
                                     [BW_INT64] = {-0x1p63, 0x1p63 - 1024}};
    for (int pair = 0; pair < BW_COUNT(ends) * (BW_FLOAT64 + 1); pair++) {
        const bw_sample_type from = pair % BW_COUNT(ends), to = pair / BW_COUNT(ends);
        if (to == BW_FLOAT16) {
            continue;
        }
        const bw_raster given = bw_raster_view((void *)ends[from], BW_FLOAT64, 1, 2, 1, BW_BIP);
        bw_raster source, result;
        succeeds(bw_raster_recast(&given, (bw_recast){.type = from}, &source, &fault));
        const bool fits = to == BW_FLOAT64 || (to == BW_FLOAT32 ? ends[from][1] < 0x1p24
                                                                : ends[to][0] <= ends[from][0] &&
                                                                      ends[to][1] >= ends[from][1]);
        assert_int_equal(bw_raster_recast(&source, (bw_recast){.type = to}, &result, &fault),
                         fits ? BW_OK : BW_ERROR_DATA);
        for (int end = 0; fits && end < 2; end++) {
            assert_true(bw_raster_sample(&result, 0, end, 0) == ends[from][end]);
        }
        bw_raster_release(&result);
        bw_raster_release(&source);
    }
}

TEST_CASE(each_band_gets_its_scale_and_a_misfit_its_place_in_every_order)
{
    enum { ROWS = 5, COLUMNS = 61, BANDS = 3 };
    static int16_t samples[ROWS * COLUMNS * BANDS];
    static const double gains[BANDS] = {1, 2, 3};
    for (int pair = 0; pair < 16; pair++) {
        for (int i = 0; i < BW_COUNT(samples); i++) {
            samples[i] = (int16_t)(i % 83);
        }
        bw_raster cube = bw_raster_view(samples, BW_INT16, ROWS, COLUMNS, BANDS, pair / 4), result;
        cube.metadata.gains = gains;
        const bw_recast wanted = {BW_UINT8, pair % 4, .apply_scale = true};
        succeeds(bw_raster_recast(&cube, wanted, &result, &fault));
        for (int i = 0; i < BW_COUNT(samples); i++) {
            const int row = i / BANDS / COLUMNS, column = i / BANDS % COLUMNS, band = i % BANDS;
            assert_true(bw_raster_sample(&result, row, column, band) ==
                        samples[bw_raster_index(&cube, row, column, band)] * gains[band]);
        }
        bw_raster_release(&result);
        samples[bw_raster_index(&cube, 4, 59, 2)] = 100;
        fails_with(bw_raster_recast(&cube, wanted, &result, &fault), BW_ERROR_DATA,
                   "the 100 at row 4, column 59, band 2");
    }
}

TEST_CASE(integers_beyond_a_double_keep_their_digits)
{
    static const char *const tables[] = {"9007199254740993,-1\n", "1,18446744073709551615\n"};
    for (int32_t i = 0; i < BW_COUNT(tables); i++) {
        write_text("in.csv", "%s", tables[i]);
        succeeds(bw_file_convert("in.csv", "x.hdr", NULL, NULL, &fault));
        succeeds(bw_file_convert("x.hdr", "out.csv", NULL, NULL, &fault));
        assert_string_equal(read_bytes("out.csv").bytes, tables[i]);
        const bw_convert_options options = {.has_type = true, .type = BW_FLOAT64};
        fails_with(bw_file_convert("x.hdr", "y.npy", &options, NULL, &fault), BW_ERROR_DATA,
                   "keep its type");
    }
}

TEST_CASE(a_scale_is_applied_or_its_loss_is_reported)
{
    bw_raster cube = bw_raster_view((int16_t[]){10, -1}, BW_INT16, 1, 2, 1, BW_BSQ);
    cube.metadata = (bw_metadata){.has_no_data = true,
                                  .no_data = -1,
                                  .gains = (const double[]){0.5},
                                  .offsets = (const double[]){2}};
    succeeds(bw_raster_write("in.hdr", &cube, &fault));
    bw_conversion result;
    succeeds(bw_file_convert("in.hdr", "out.csv", NULL, &result, &fault));
    assert_string_equal(read_bytes("out.csv").bytes, "10,-1\n");
    assert_string_equal(result.left_out, "scale, no-data value");
    succeeds(bw_file_convert("in.hdr", "out.csv", &(bw_convert_options){.apply_scale = true},
                             &result, &fault));
    assert_string_equal(read_bytes("out.csv").bytes, "7,nan\n");
    assert_string_equal(result.left_out, "");
}

TEST_CASE(envi_is_written_in_each_interleave)
{
    static const char *const bytes[] = {
        [BW_BIP] = "abcdefgh", [BW_BIL] = "acbdegfh", [BW_BSQ] = "acegbdfh"};
    const bw_raster cube = bw_raster_view((char[]){"abcdefgh"}, BW_UINT8, 2, 2, 2, BW_BIP);
    succeeds(bw_raster_write("in.npy", &cube, &fault));
    for (bw_interleave order = BW_BIP; order <= BW_BSQ; order++) {
        const bw_convert_options options = {.has_interleave = true, .interleave = order};
        succeeds(bw_file_convert("in.npy", "out.hdr", &options, NULL, &fault));
        assert_string_equal(read_bytes("out.img").bytes, bytes[order]);
        bw_raster copy = read_raster("out.hdr");
        assert_same_samples(&copy, &cube);
        bw_raster_release(&copy);
        fails_with(bw_file_convert("in.npy", "out.npy", &options, NULL, &fault), BW_ERROR_ARGUMENT,
                   "interleave");
    }
    const bw_convert_options options = {.has_type = true, .type = BW_INT8};
    fails_with(bw_file_convert("in.npy", "out.hdr", &options, NULL, &fault), BW_ERROR_ARGUMENT,
               "int8");
    fails_with(bw_file_convert("out.img", "out.hdr", NULL, NULL, &fault), BW_ERROR_ARGUMENT,
               "replace the input");
}

TEST_CASE(csv_holds_any_raster)
{
    assert_keeps_samples("x.csv");
    bw_raster cube = bw_raster_view((float[]){0.1F, 2, 3, 4}, BW_FLOAT32, 1, 2, 2, BW_BIP);
    cube.metadata.band_names = (const char *const[]){"a, \"b\"", NULL};
    succeeds(bw_raster_write("x.csv", &cube, &fault));
    assert_string_equal(read_bytes("x.csv").bytes,
                        "row,column,\"a, \"\"b\"\"\",band 2\n0,0,0.10000000149011612,2\n0,1,3,4\n");
    bw_raster copy = read_raster("x.csv");
    assert_same_samples(&copy, &cube);
    assert_string_equal(copy.metadata.band_names[0], "a, \"b\"");
    bw_raster_release(&copy);
}

TEST_CASE(text_stays_text)
{
    write_text("in.csv", "\xef\xbb\xbfid; soil\r\n007;\"damp, grey\"\r\n\r\n1e3;");
    succeeds(bw_file_convert("in.csv", "out.csv", NULL, NULL, &fault));
    assert_string_equal(read_bytes("out.csv").bytes, "id,soil\n007,\"damp, grey\"\n1e3,\n");
    fails_with(bw_file_convert("in.csv", "out.npy", NULL, NULL, &fault), BW_ERROR_DATA,
               "row 2, column 2 holds the text 'damp, grey'");
}

TEST_CASE(a_broken_table_is_refused)
{
    static const char *const cases[][2] = {
        {"1,2\n3\n", "row 2 has 1 cells"},
        {"1,2\n3,\"4\n", "row 2 has a stray or unclosed quote"},
        {"\"1\"2,3\n", "row 1 has a stray"},
        {"row,column,a\n0,0,1\n0,1,1\n1,1,1\n", "don't fill an image"},
    };
    for (int32_t i = 0; i < BW_COUNT(cases); i++) {
        write_text("x.csv", "%s", cases[i][0]);
        raster_is_refused("x.csv", BW_ERROR_FORMAT, cases[i][1]);
    }
}

TEST_CASE(a_matrix_of_pixels_takes_its_shape)
{
    static const char *const matrices[] = {"1,2,3,4,5,6\n7,8,9,10,11,12\n",
                                           "1,7\n2,8\n3,9\n4,10\n5,11\n6,12\n"};
    const bw_raster by_rows = bw_raster_view((uint8_t[]){1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12},
                                             BW_UINT8, 2, 3, 2, BW_BSQ);
    const bw_raster by_columns = bw_raster_view(by_rows.data, BW_UINT8, 2, 3, 2, BW_COLUMN_MAJOR);
    bw_raster cube;
    for (int i = 0; i < 4; i++) {
        write_text("x.csv", "%s", matrices[i / 2]);
        const bw_read_options options = {
            .shape = {2, 3}, .pixel_order = i % 2 ? BW_PIXELS_BY_COLUMNS : BW_PIXELS_AUTO};
        succeeds(bw_raster_read("x.csv", &options, &cube, &fault));
        assert_same_samples(&cube, i % 2 ? &by_columns : &by_rows);
        bw_raster_release(&cube);
    }
    fails_with(bw_raster_read("x.csv", &(bw_read_options){.shape = {2, 2}}, &cube, &fault),
               BW_ERROR_DATA, "6 x 2 x 1 is neither an image of 2 x 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_new_type_must_hold_every_value),
        TEST(a_type_holds_both_ends_of_another_or_fails),
        TEST(each_band_gets_its_scale_and_a_misfit_its_place_in_every_order),
        TEST(integers_beyond_a_double_keep_their_digits),
        TEST(a_scale_is_applied_or_its_loss_is_reported),
        TEST(envi_is_written_in_each_interleave),
        TEST(csv_holds_any_raster),
        TEST(text_stays_text),
        TEST(a_broken_table_is_refused),
        TEST(a_matrix_of_pixels_takes_its_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
