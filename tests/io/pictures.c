/* Pictures keep their values as PNG, nearly keep them as JPEG, and are never scaled to fit. */
#include "tests/io/support.h"

#include <math.h>
#include <zlib.h>

TEST_CASE(every_kind_of_png_reads_back)
{
    for (int64_t bands = 1; bands <= 4; bands++) {
        for (bw_sample_type type = BW_UINT8; type <= BW_UINT16; type += BW_UINT16 - BW_UINT8) {
            bw_raster picture = patterned_raster(type, 5, 7, bands, BW_BIL);
            picture.byte_swapped = bands % 2 && type == BW_UINT16;
            succeeds(bw_raster_write("x.png", &picture, &fault));
            bw_raster copy = read_raster("x.png");
            assert_int_equal(copy.type, type);
            assert_same_samples(&copy, &picture);
            bw_raster_release(&copy);
            bw_raster_release(&picture);
        }
    }
    assert_int_equal(count_files(), 1);
}

TEST_CASE(a_picture_takes_only_values_that_it_can_hold)
{
    float values[] = {0, 300, 65535, 1, 2};
    bw_raster picture = bw_raster_view(values, BW_FLOAT32, 1, 5, 1, BW_BSQ);
    succeeds(bw_raster_write("x.png", &picture, &fault));
    bw_raster copy = read_raster("x.png");
    assert_same_samples(&copy, &picture);
    bw_raster_release(&copy);
    fails_with(bw_raster_write("x.jpg", &picture, &fault), BW_ERROR_DATA, "from 0 to 255");

    const bw_raster cube = bw_raster_view(values, BW_FLOAT32, 1, 1, 5, BW_BSQ);
    fails_with(bw_raster_write("x.png", &cube, &fault), BW_ERROR_DATA, "at most 4 bands, not 5");
    fails_with(bw_raster_write("x.jpg", &cube, &fault), BW_ERROR_DATA, "1 or 3 bands, not 5");
    const float misfits[] = {0.5F, -1, 65536, NAN};
    for (int32_t i = 0; i < BW_COUNT(misfits); i++) {
        values[0] = misfits[i];
        fails_with(bw_raster_write("x.png", &picture, &fault), BW_ERROR_DATA, "from 0 to 65535");
    }
    picture.metadata = (bw_metadata){.classes = &(bw_class){.label = 1}, .class_count = 1};
    fails_with(bw_raster_write("x.jpg", &picture, &fault), BW_ERROR_ARGUMENT, "change the labels");
}

enum { ROWS = 16, COLUMNS = 24 };

static int level_at(int64_t row, int64_t column, int64_t band)
{
    return (int)(20 + 3 * row + 6 * column + 10 * band);
}

static void write_levels(const char *path, int64_t bands)
{
    uint8_t levels[ROWS * COLUMNS * 3];
    for (int64_t i = 0; i < bands * ROWS * COLUMNS; i++) {
        levels[i] = (uint8_t)level_at(i / bands / COLUMNS, i / bands % COLUMNS, i % bands);
    }
    const bw_raster picture = bw_raster_view(levels, BW_UINT8, ROWS, COLUMNS, bands, BW_BIP);
    succeeds(bw_raster_write(path, &picture, &fault));
}

static void insert_bytes(const char *path, size_t place, const char *bytes, size_t size)
{
    file_bytes file = read_bytes(path);
    memmove(file.bytes + place + size, file.bytes + place, file.count - place);
    memcpy(file.bytes + place, bytes, size);
    write_bytes(path, file.bytes, file.count + size);
}

static void add_orientation(const char *path, int orientation, bool big_endian)
{
    enum { TIFF = 26, JPEG_LEAD = 10, PNG_LEAD = 8, PNG_HEADER = 33 };
    char tiff[TIFF];
    memcpy(tiff,
           big_endian ? "MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0?\0\0\0\0\0\0"
                      : "II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0?\0\0\0\0\0\0\0",
           TIFF);
    tiff[18 + big_endian] = (char)orientation;
    if (strcmp(path, "x.jpg") == 0) {
        insert_bytes(path, 2, tiff, TIFF);
        insert_bytes(path, 2, "\xff\xe1\0\42Exif\0", JPEG_LEAD);
        return;
    }
    const uLong sum = crc32(crc32(0, (const Bytef *)"eXIf", 4), (const Bytef *)tiff, TIFF);
    const char check[] = {(char)(sum >> 24), (char)(sum >> 16), (char)(sum >> 8), (char)sum};
    insert_bytes(path, PNG_HEADER, check, sizeof check);
    insert_bytes(path, PNG_HEADER, tiff, TIFF);
    insert_bytes(path, PNG_HEADER, "\0\0\0\32eXIf", PNG_LEAD);
}

static void check_orientations(const char *path)
{
    /* The stored corner that each orientation shows at the top left: bottom?, right? */
    static const int corners[][2] = {{0, 0}, {0, 1}, {1, 1}, {1, 0},
                                     {0, 0}, {1, 0}, {1, 1}, {0, 1}};
    for (int orientation = 1; orientation <= 8; orientation++) {
        const int64_t bands = orientation % 3 ? 3 : 1;
        write_levels(path, bands);
        add_orientation(path, orientation, orientation % 2);
        bw_raster shown = read_raster(path);
        const bool transposed = orientation > 4;
        assert_true(shown.bands == bands && shown.rows == (transposed ? COLUMNS : ROWS));
        for (int64_t i = 0; i < bands * ROWS * COLUMNS; i++) {
            const int64_t row = i / bands / COLUMNS, column = i / bands % COLUMNS;
            const int64_t down = corners[orientation - 1][0] ? ROWS - 1 - row : row;
            const int64_t across = corners[orientation - 1][1] ? COLUMNS - 1 - column : column;
            const double level = bw_raster_sample(&shown, transposed ? across : down,
                                                  transposed ? down : across, i % bands);
            assert_true(fabs(level - level_at(row, column, i % bands)) <= 3);
        }
        bw_raster_release(&shown);
    }
}

TEST_CASE(a_picture_is_turned_as_its_exif_says)
{
    check_orientations("x.jpg");
    check_orientations("x.png");
}

TEST_CASE(a_jpeg_that_lacks_data_is_refused)
{
    write_levels("x.jpg", 3);
    file_bytes file = read_bytes("x.jpg");
    write_bytes("x.jpg", file.bytes, file.count - 20);
    raster_is_refused("x.jpg", BW_ERROR_FORMAT, "damaged JPEG");

    char *frame = memmem(file.bytes, file.count, "\xff\xc0", 2);
    assert_non_null(frame);
    memset(frame + 5, 0x7f, 4);
    write_bytes("x.jpg", file.bytes, file.count);
    raster_is_refused("x.jpg", BW_ERROR_FORMAT, "truncated");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_kind_of_png_reads_back),
        TEST(a_picture_takes_only_values_that_it_can_hold),
        TEST(a_picture_is_turned_as_its_exif_says),
        TEST(a_jpeg_that_lacks_data_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
