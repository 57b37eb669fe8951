/* Samples reach their places from any layout, whatever the squares, pieces and workers. */
#include "src/io/dense.h"
#include "host/rasters/transpose.h"
#include "tests/io/support.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

static const bw_sample_type types[] = {BW_UINT8, BW_INT16, BW_FLOAT32, BW_UINT64};

/* Exactly so large, for a sanitizer to see what passes its end. */
static char *random_bytes(int64_t count, uint64_t *random)
{
    char *bytes = malloc((size_t)count);
    assert_non_null(bytes);
    for (int64_t i = 0; i < count; i += 8) {
        memcpy(bytes + i, &(uint64_t){bw_random_next(random)}, (size_t)bw_min(8, count - i));
    }
    return bytes;
}

static void copy_plainly(const bw_raster *from, const bw_raster *to)
{
    const int64_t size = (int64_t)bw_sample_size(from->type);
    for (int64_t row = 0; row < from->rows; row++) {
        for (int64_t column = 0; column < from->columns; column++) {
            for (int64_t band = 0; band < from->bands; band++) {
                memcpy((char *)to->data + bw_raster_index(to, row, column, band) * size,
                       (char *)from->data + bw_raster_index(from, row, column, band) * size,
                       (size_t)size);
            }
        }
    }
}

/* Dense, or a corner of a larger raster. */
static bw_raster random_layout(bw_raster shape, uint64_t *random)
{
    const int64_t extra = (int64_t)(bw_random_next(random) % 16);
    bw_raster layout =
        bw_raster_view(NULL, shape.type, shape.rows + (extra == 0), shape.columns + (extra == 1),
                       shape.bands + (extra < 4), bw_random_next(random) % 4);
    layout.rows = shape.rows;
    layout.columns = shape.columns;
    layout.bands = shape.bands;
    layout.data = random_bytes(bw_raster_span(&layout), random);
    return layout;
}

TEST_CASE(a_box_is_copied_and_nothing_around_it_changes)
{
    static const int64_t sides[] = {1, 2, 3, 5, 15, 16, 17, 35, 70};
    uint64_t random = 1;
    for (int trial = 0; trial < 3000; trial++) {
        const bw_raster shape = {.type = types[trial % 4],
                                 .rows = sides[bw_random_next(&random) % 7],
                                 .columns = sides[bw_random_next(&random) % BW_COUNT(sides)],
                                 .bands = sides[bw_random_next(&random) % BW_COUNT(sides)]};
        const bw_raster from = random_layout(shape, &random), to = random_layout(shape, &random);
        const int64_t size = (int64_t)bw_sample_size(shape.type);
        bw_raster expected = to;
        expected.data = random_bytes(bw_raster_span(&to), &random);
        memcpy(expected.data, to.data, (size_t)bw_raster_span(&to));
        copy_plainly(&from, &expected);
        const bw_axis axes[] = {{shape.rows, from.row_stride * size, to.row_stride * size},
                                {shape.columns, from.column_stride * size, to.column_stride * size},
                                {shape.bands, from.band_stride * size, to.band_stride * size}};
        bw_transpose(from.data, to.data, axes, size);
        assert_int_equal(memcmp(to.data, expected.data, (size_t)bw_raster_span(&to)), 0);
        free(from.data);
        free(to.data);
        free(expected.data);
    }
}

static void assert_written(const bw_raster *cube, bw_interleave order, const char *mode)
{
    enum { HEADER = 128 };
    const size_t bytes = (size_t)bw_raster_bytes(cube);
    char *expected = calloc(HEADER + bytes + 1, 1), *actual = malloc(HEADER + bytes + 2);
    const bw_raster dense = bw_raster_view(expected + HEADER, cube->type, cube->rows, cube->columns,
                                           cube->bands, order);
    copy_plainly(cube, &dense);
    FILE *stream = fopen("actual", mode);
    fwrite(expected, 1, HEADER, stream);
    succeeds(bw_dense_write(&(bw_sink){.path = "actual"}, stream, cube, order, &fault));
    fputc(0, stream);
    rewind(stream);
    assert_int_equal(fread(actual, 1, HEADER + bytes + 2, stream), HEADER + bytes + 1);
    assert_int_equal(memcmp(actual, expected, HEADER + bytes + 1), 0);
    assert_int_equal(fclose(stream) | remove("actual"), 0);
    free(expected);
    free(actual);
}

/* Pieces end within lines, and groups of planes are whole, or long and cut into ranges. */
TEST_CASE(any_order_becomes_any_other_in_many_pieces)
{
    static const struct {
        bw_sample_type type;
        int64_t rows, columns, bands;
    } shapes[] = {{BW_UINT8, 211, 197, 37}, {BW_INT16, 7, 33, 2501},  {BW_FLOAT32, 1, 270001, 3},
                  {BW_UINT64, 75, 77, 37},  {BW_UINT64, 371, 367, 3}, {BW_FLOAT32, 150001, 1, 2}};
    uint64_t random = 2;
    for (int32_t i = 0; i < BW_COUNT(shapes); i++) {
        for (int pair = 0; pair < 16; pair++) {
            bw_raster cube = bw_raster_view(NULL, shapes[i].type, shapes[i].rows, shapes[i].columns,
                                            shapes[i].bands, pair / 4);
            cube.data = random_bytes(bw_raster_bytes(&cube), &random);
            assert_written(&cube, pair % 4, "w+b");
            if (i == 0) {
                assert_written(&cube, pair % 4, "a+b"); /* in order, as for a pipe */
                bw_raster paged = paged_copy(&cube, 6 << 20);
                assert_written(&paged, pair % 4, "w+b");
                bw_raster_release(&paged);
            }
            free(cube.data);
        }
    }
}

TEST_CASE(a_large_file_is_replaced)
{
    bw_raster cube = patterned_raster(BW_FLOAT64, 130, 131, 129, BW_BIP);
    for (int pass = 0; pass < 2; pass++) {
        succeeds(bw_raster_write("x.hdr", &cube, &fault));
    }
    bw_raster read = read_raster("x.hdr");
    assert_same_samples(&read, &cube);
    bw_raster_release(&read);
    bw_raster_release(&cube);
}

TEST_CASE(any_workers_failure_is_reported)
{
    bw_raster cube = patterned_raster(BW_FLOAT32, 100, 100, 75, BW_BIL);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    for (rlim_t room = 1000; room < 3000000; room += 499800) {
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, usual.rlim_max}), 0);
        const bw_status status = bw_raster_write("x.hdr", &cube, &fault);
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
        fails_with(status, BW_ERROR_FILE, "x.hdr: cannot write: File too large");
        assert_int_equal(count_files(), 0);
    }
    bw_raster_release(&cube);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_box_is_copied_and_nothing_around_it_changes),
        TEST(any_order_becomes_any_other_in_many_pieces),
        TEST(a_large_file_is_replaced),
        TEST(any_workers_failure_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
