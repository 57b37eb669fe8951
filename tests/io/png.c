/* Other programs' PNG files read as their stored values. */
#include "tests/io/support.h"

#include <png.h>
#include <zlib.h>

enum { ROWS = 5, COLUMNS = 11 };

static int expected_value(int row, int place, int depth)
{
    return (row * 7919 + place * 773) % (1 << depth);
}

static void write_png(int colour_type, int bands, int depth, int interlace)
{
    png_byte bytes[ROWS][COLUMNS * 8];
    png_bytep rows[ROWS];
    for (int row = 0; row < ROWS; row++) {
        png_bytep at = rows[row] = bytes[row];
        for (int place = 0; place < COLUMNS * bands; place++) {
            if (depth == 16) {
                *at++ = (png_byte)(expected_value(row, place, depth) >> 8);
            }
            *at++ = (png_byte)expected_value(row, place, depth);
        }
    }
    FILE *stream = fopen("x.png", "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, stream);
    png_set_IHDR(png, info, COLUMNS, ROWS, depth, colour_type, interlace, 0, 0);
    png_set_gAMA(png, info, 0.3);
    if (colour_type == PNG_COLOR_TYPE_PALETTE) {
        const png_color palette[256] = {{9, 9, 9}, {1, 2, 3}};
        png_set_PLTE(png, info, palette, 1 << depth);
    }
    png_set_rows(png, info, rows);
    png_write_png(png, info, PNG_TRANSFORM_PACKING, NULL);
    png_destroy_write_struct(&png, &info);
    assert_int_equal(fclose(stream), 0);
}

static void assert_stored_values(int bands, int depth)
{
    bw_raster raster = read_raster("x.png");
    assert_true(raster.rows == ROWS && raster.columns == COLUMNS && raster.bands == bands);
    for (int row = 0; row < ROWS; row++) {
        for (int place = 0; place < COLUMNS * bands; place++) {
            assert_true(bw_raster_sample(&raster, row, place / bands, place % bands) ==
                        expected_value(row, place, depth));
        }
    }
    bw_raster_release(&raster);
}

TEST_CASE(every_colour_type_and_depth_reads)
{
    static const struct {
        int type, bands, least_depth, most_depth;
    } kinds[] = {{PNG_COLOR_TYPE_GRAY, 1, 1, 16},
                 {PNG_COLOR_TYPE_PALETTE, 1, 1, 8},
                 {PNG_COLOR_TYPE_GRAY_ALPHA, 2, 8, 16},
                 {PNG_COLOR_TYPE_RGB, 3, 8, 16},
                 {PNG_COLOR_TYPE_RGB_ALPHA, 4, 8, 16}};
    for (int32_t i = 0; i < BW_COUNT(kinds); i++) {
        for (int depth = kinds[i].least_depth; depth <= kinds[i].most_depth; depth *= 2) {
            for (int interlace = PNG_INTERLACE_NONE; interlace < PNG_INTERLACE_LAST; interlace++) {
                write_png(kinds[i].type, kinds[i].bands, depth, interlace);
                assert_stored_values(kinds[i].bands, depth);
            }
        }
    }
}

TEST_CASE(a_cubes_shallow_grey_is_stretched_to_white)
{
    for (int depth = 1; depth <= 8; depth *= 2) {
        write_png(PNG_COLOR_TYPE_GRAY, 1, depth, PNG_INTERLACE_ADAM7);
        bw_raster cube;
        succeeds(bw_raster_read("x.png", &(bw_read_options){.role = BW_READ_CUBE}, &cube, &fault));
        for (int i = 0; i < ROWS * COLUMNS; i++) {
            assert_int_equal(((uint8_t *)cube.data)[i],
                             expected_value(i / COLUMNS, i % COLUMNS, depth) * 255 /
                                 ((1 << depth) - 1));
        }
        bw_raster_release(&cube);
    }
}

TEST_CASE(a_palette_becomes_a_legend)
{
    write_png(PNG_COLOR_TYPE_PALETTE, 1, 2, PNG_INTERLACE_NONE);
    bw_raster map = read_raster("x.png");
    assert_int_equal(map.metadata.class_count, 4);
    assert_true(map.metadata.palette_only);
    assert_int_equal(map.metadata.classes[1].label, 1);
    assert_memory_equal(map.metadata.classes[1].colour, "\1\2\3", 3);
    bw_raster_release(&map);
}

TEST_CASE(a_size_that_the_file_cannot_hold_is_refused_before_allocating)
{
    enum { CHUNK_NAME = 12, WIDTH = 16, HEIGHT = 20, CHECKSUM = 29 };
    write_png(PNG_COLOR_TYPE_GRAY, 1, 8, PNG_INTERLACE_NONE);
    file_bytes file = read_bytes("x.png");
    png_bytep bytes = (png_bytep)file.bytes;
    png_save_uint_32(bytes + WIDTH, 1000000);
    png_save_uint_32(bytes + HEIGHT, 1000000);
    png_save_uint_32(bytes + CHECKSUM,
                     (png_uint_32)crc32(0, bytes + CHUNK_NAME, CHECKSUM - CHUNK_NAME));
    write_bytes("x.png", bytes, file.count);
    raster_is_refused("x.png", BW_ERROR_FORMAT, "truncated");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_colour_type_and_depth_reads),
        TEST(a_cubes_shallow_grey_is_stretched_to_white),
        TEST(a_palette_becomes_a_legend),
        TEST(a_size_that_the_file_cannot_hold_is_refused_before_allocating),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
