/* The host's reading of pixels. */
#include "host/numbers.h"
#include "host/rasters/raster.h"
#include "tests/io/support.h"

#include <math.h>

TEST_CASE(every_half_has_its_value)
{
    for (int32_t bits = 0; bits <= UINT16_MAX; bits++) {
        uint16_t half = (uint16_t)bits;
        const bw_raster raster = bw_raster_view(&half, BW_FLOAT16, 1, 1, 1, BW_BIP);
        const double value = bw_raster_sample(&raster, 0, 0, 0);
        const int exponent = bits >> 10 & 31, fraction = bits & 1023;
        const double magnitude = ldexp(exponent ? 1024 + fraction : 2 * fraction, exponent - 25);
        assert_true(exponent < 31 ? fabs(value) == magnitude
                    : fraction    ? isnan(value)
                                  : isinf(value));
        assert_true(isnan(value) || !signbit(value) == !(bits >> 15));
    }
}

enum { ROWS = 9, COLUMNS = 8, BANDS = 19, FIRST = 3, ABSENT = 7 };

static void assert_runs_are_as_pixels(const bw_raster *raster, const int32_t *bands, int32_t count)
{
    double run[ROWS * COLUMNS * BANDS], pixel[BANDS];
    bool valid[ROWS * COLUMNS];
    const int64_t pixels = raster->rows * raster->columns - FIRST;
    bw_raster_read_pixels(raster, FIRST, (int32_t)pixels, bands, count, run, valid);
    for (int64_t i = 0; i < pixels; i++) {
        const int64_t row = (FIRST + i) / raster->columns, column = (FIRST + i) % raster->columns;
        bool expected = true;
        for (int32_t band = 0; band < count; band++) {
            const double stored = bw_raster_sample(raster, row, column, bands[band]);
            expected &= isfinite(stored) && stored != ABSENT;
        }
        assert_int_equal(valid[i], expected);
        assert_int_equal(bw_raster_read_pixel(raster, row, column, bands, count, pixel), expected);
        if (expected) {
            assert_memory_equal(run + i * count, pixel, (size_t)count * sizeof *pixel);
        }
    }
}

TEST_CASE(a_run_of_pixels_is_read_in_any_layout)
{
    static const bw_interleave layouts[] = {BW_BIP, BW_BIL, BW_BSQ, BW_COLUMN_MAJOR};
    float samples[ROWS * COLUMNS * BANDS];
    double gains[BANDS];
    int32_t all[BANDS];
    for (int32_t i = 0; i < BW_COUNT(samples); i++) {
        samples[i] = i % 101 == 50 ? NAN : i % 211 == 90 ? -INFINITY : (float)(i % 173);
        gains[i % BANDS] = 0.5 + (all[i % BANDS] = i % BANDS);
    }
    for (int32_t i = 0; i < 3 * BW_COUNT(layouts); i++) {
        bw_raster whole = bw_raster_view(samples, BW_FLOAT32, ROWS, COLUMNS, BANDS, layouts[i / 3]);
        whole.metadata = (bw_metadata){.has_no_data = true, .no_data = ABSENT, .gains = gains};
        whole.columns = i % 3 == 0 ? COLUMNS : i % 3 == 1 ? COLUMNS - 3 : 1;
        assert_runs_are_as_pixels(&whole, all, BANDS);
        assert_runs_are_as_pixels(&whole, (int32_t[]){1, 2, 18}, 3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_half_has_its_value),
        cmocka_unit_test(a_run_of_pixels_is_read_in_any_layout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
