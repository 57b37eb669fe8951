/* Rasters that are large for the memory limit are read, written and painted as other ones are. */
#include "host/rasters/walk.h"
#include "src/io/dense.h"
#include "tests/io/support.h"

#include <bandwise/convert.h>
#include <bandwise/picture.h>

#include <stdlib.h>
#include <zlib.h>

enum { ROWS = 37, COLUMNS = 29, BANDS = 5 };

/* Blocks of one pixel or line, and of several. */
static const int64_t limits[] = {1, 9000};

static const bw_sink sink = {.path = "actual"};

static void assert_same_bytes(const char *path, const char *other)
{
    FILE *a = fopen(path, "rb"), *b = fopen(other, "rb");
    assert_true(a && b);
    for (int byte = 0; byte != EOF;) {
        assert_int_equal(byte = getc(a), getc(b));
    }
    fclose(a);
    fclose(b);
}

/* `data` is the extension of the file that has the samples. */
static void assert_writes_alike(const bw_raster *raster, const char *extension, const char *data)
{
    char whole[32], parts[32];
    snprintf(whole, sizeof whole, "whole%s", extension);
    succeeds(bw_raster_write(whole, raster, &fault));
    snprintf(whole, sizeof whole, "whole%s", data);
    for (int32_t i = 0; i < BW_COUNT(limits); i++) {
        bw_raster paged = paged_copy(raster, limits[i]);
        snprintf(parts, sizeof parts, "parts%s", extension);
        succeeds(bw_raster_write(parts, &paged, &fault));
        snprintf(parts, sizeof parts, "parts%s", data);
        assert_same_bytes(parts, whole);
        bw_raster_release(&paged);
    }
}

TEST_CASE(every_order_is_written_with_the_same_bytes)
{
    for (bw_interleave order = BW_BIP; order <= BW_COLUMN_MAJOR; order++) {
        bw_raster cube = patterned_raster(BW_INT16, ROWS, COLUMNS, BANDS, order);
        assert_writes_alike(&cube, ".npy", ".npy");
        assert_writes_alike(&cube, ".hdr", ".img");
        assert_writes_alike(&cube, ".csv", ".csv");
        assert_reads_paged("parts.npy", &cube);
        assert_reads_paged("parts.hdr", &cube);
        bw_raster_release(&cube);
        bw_raster picture = patterned_raster(BW_UINT8, ROWS, COLUMNS, 3, order);
        assert_writes_alike(&picture, ".png", ".png");
        assert_writes_alike(&picture, ".jpg", ".jpg");
        assert_reads_paged("parts.png", &picture);
        bw_raster_release(&picture);
    }
}

/* A file that is appended to can no more be written out of order than a pipe. */
TEST_CASE(any_order_becomes_any_other_with_and_without_seeking)
{
    for (int pair = 0; pair < 16; pair++) {
        bw_raster cube = patterned_raster(BW_FLOAT32, ROWS, COLUMNS, BANDS, pair / 4);
        bw_raster target = patterned_raster(BW_FLOAT32, ROWS, COLUMNS, BANDS, pair % 4);
        bw_raster_copy(&cube, &target);
        assert_same_samples(&target, &cube);
        write_bytes("expected", target.data, (size_t)bw_raster_bytes(&target));
        for (int way = 0; way < 4; way++) {
            bw_raster paged = paged_copy(&cube, limits[way / 2]);
            remove("actual");
            FILE *stream = fopen("actual", way % 2 ? "ab" : "wb");
            succeeds(bw_dense_write(&sink, stream, &paged, pair % 4, &fault));
            assert_int_equal(fclose(stream), 0);
            assert_same_bytes("actual", "expected");
            bw_raster_release(&paged);
        }
        bw_raster_release(&cube);
        bw_raster_release(&target);
    }
}

TEST_CASE(a_device_that_ignores_seeks_takes_any_order)
{
    bw_raster cube = patterned_raster(BW_FLOAT32, ROWS, COLUMNS, BANDS, BW_BIP);
    bw_raster paged = paged_copy(&cube, limits[1]);
    FILE *stream = fopen("/dev/null", "wb");
    for (bw_interleave order = BW_BIP; order <= BW_COLUMN_MAJOR; order++) {
        succeeds(bw_dense_write(&sink, stream, &paged, order, &fault));
    }
    assert_int_equal(fclose(stream), 0);
    bw_raster_release(&paged);
    bw_raster_release(&cube);
}

TEST_CASE(compressed_and_misaligned_samples_go_to_a_temporary_file)
{
    static const char header[] = "ENVI\nsamples = %d\nlines = %d\nbands = %d\ndata type = 4\n"
                                 "interleave = bil\nheader offset = 1\nbyte order = %d\n"
                                 "file compression = %d\n";
    bw_raster cube = patterned_raster(BW_FLOAT32, ROWS, COLUMNS, BANDS, BW_BIL);
    for (int compressed = 0; compressed < 2; compressed++) {
        write_text("x.hdr", header, COLUMNS, ROWS, BANDS, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__,
                   compressed);
        gzFile stream = gzopen("x.img", compressed ? "wb" : "wbT");
        gzputc(stream, 0);
        gzwrite(stream, cube.data, (unsigned)bw_raster_bytes(&cube));
        assert_int_equal(gzclose(stream), Z_OK);
        assert_reads_paged("x.hdr", &cube);
    }
    bw_raster_release(&cube);
}

TEST_CASE(a_conversion_names_the_place_of_a_value_in_the_whole_raster)
{
    bw_raster cube = patterned_raster(BW_FLOAT32, ROWS, COLUMNS, BANDS, BW_BSQ);
    ((float *)cube.data)[(2 * ROWS + 30) * COLUMNS + 20] = 0.5F;
    succeeds(bw_raster_write("x.hdr", &cube, &fault));
    bw_convert_options options = {.read.memory = 1, .has_type = true, .type = BW_INT32};
    fails_with(bw_file_convert("x.hdr", "y.npy", &options, NULL, &fault), BW_ERROR_DATA,
               "0.5 at row 30, column 20, band 2");
    options.type = BW_FLOAT64;
    succeeds(bw_file_convert("x.hdr", "y.npy", &options, NULL, &fault));
    assert_reads_paged("y.npy", &cube);
    bw_raster_release(&cube);
}

TEST_CASE(text_past_the_limit_is_refused)
{
    write_text("x.csv", "1,2\n3,4\n");
    bw_raster read;
    fails_with(bw_raster_read("x.csv", &(bw_read_options){.memory = 7}, &read, &fault),
               BW_ERROR_MEMORY, "raise --memory, or save it as .npy");
}

TEST_CASE(a_mask_and_its_picture_over_a_cube_are_the_same)
{
    bw_raster mask = patterned_raster(BW_UINT8, ROWS, COLUMNS, 3, BW_BIP);
    for (int64_t i = 0; i < bw_raster_bytes(&mask); i++) {
        ((uint8_t *)mask.data)[i] = i % 3 == i / 200 % 3 ? UINT8_MAX : 0;
    }
    succeeds(bw_raster_write("mask.png", &mask, &fault));
    bw_raster_release(&mask);
    const bw_picture_options options = {.opacity = 0.5, .scale = 2};
    const char *path = "mask.png";
    for (bw_interleave order = BW_BIP; order <= BW_COLUMN_MAJOR; order++) {
        bw_raster cubes[2] = {patterned_raster(BW_INT16, ROWS, COLUMNS, BANDS, order)};
        bw_raster maps[2], pictures[2];
        cubes[1] = paged_copy(&cubes[0], 4000);
        for (int i = 0; i < 2; i++) {
            const bw_read_options reading = {.memory = cubes[i].memory};
            succeeds(bw_label_maps_read(&path, 1, &reading, &maps[i], &fault));
            succeeds(bw_picture_paint(&cubes[i], &maps[i], &options, &pictures[i], NULL, &fault));
        }
        assert_true(bw_raster_is_paged(&maps[1]) && bw_raster_is_paged(&pictures[1]));
        assert_same_samples(&maps[1], &maps[0]);
        assert_same_samples(&pictures[1], &pictures[0]);
        for (int i = 0; i < 2; i++) {
            bw_raster_release(&cubes[i]);
            bw_raster_release(&maps[i]);
            bw_raster_release(&pictures[i]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_order_is_written_with_the_same_bytes),
        TEST(any_order_becomes_any_other_with_and_without_seeking),
        TEST(a_device_that_ignores_seeks_takes_any_order),
        TEST(compressed_and_misaligned_samples_go_to_a_temporary_file),
        TEST(a_conversion_names_the_place_of_a_value_in_the_whole_raster),
        TEST(text_past_the_limit_is_refused),
        TEST(a_mask_and_its_picture_over_a_cube_are_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
