/* Stored samples as doubles, for the pixels that the host itself looks at. */
#include "host/numbers.h"
#include "host/rasters/paging.h"
#include "host/rasters/raster.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { CHECKED_AT_ONCE = 16, CACHE_LINE = 64, FETCHED_BYTES = 512 };

/* With no branch. A subnormal gets a leading 1, which is then subtracted. */
static inline float half_value(uint16_t half)
{
    const uint32_t exponent = half & 0x7c00, is_small = -(uint32_t)(exponent == 0);
    const uint32_t sign = (uint32_t)(half >> 15) << 31, one = (127U - 14) << 23;
    uint32_t bits = ((uint32_t)(half & 0x7fff) << 13) + ((127U - 15) << 23);
    bits = (bits + (is_small & 1U << 23)) | (-(uint32_t)(exponent == 0x7c00) & 0x7f800000);
    const uint32_t excess_bits = is_small & one;
    float value, excess;
    memcpy(&value, &bits, sizeof value);
    memcpy(&excess, &excess_bits, sizeof excess);
    value -= excess;
    memcpy(&bits, &value, sizeof bits);
    bits |= sign;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#define KEEP(value) (value)
#define READ_RUN(bits_type, swap, value_type, convert)                                             \
    if (stride == 1 && pitch == 1 && !raster->byte_swapped) { /* this runs on vectors */           \
        READ_EACH(bits_type, KEEP, value_type, convert, 1, 1);                                     \
    }                                                                                              \
    READ_EACH(bits_type, swap, value_type, convert, stride, pitch)
#define READ_EACH(bits_type, swap, value_type, convert, stride, pitch)                             \
    for (int64_t i = 0; i < count; i++) {                                                          \
        bits_type bits = ((const bits_type *)raster->data)[first + i * (stride)];                  \
        bits = raster->byte_swapped ? swap(bits) : bits;                                           \
        value_type value;                                                                          \
        memcpy(&value, &bits, sizeof value);                                                       \
        stored[i * (pitch)] = (double)convert(value);                                              \
    }                                                                                              \
    return

static void read_spaced(const bw_raster *raster, int64_t first, int64_t stride, int64_t count,
                        double *restrict stored, int64_t pitch)
{
    if (raster->paging) {
        bw_raster_note_touches(raster, bw_min(count, 1 + count * stride / 65536));
    }
    switch (raster->type) {
    case BW_UINT8: READ_RUN(uint8_t, KEEP, uint8_t, KEEP);
    case BW_INT8: READ_RUN(uint8_t, KEEP, int8_t, KEEP);
    case BW_UINT16: READ_RUN(uint16_t, __builtin_bswap16, uint16_t, KEEP);
    case BW_INT16: READ_RUN(uint16_t, __builtin_bswap16, int16_t, KEEP);
    case BW_UINT32: READ_RUN(uint32_t, __builtin_bswap32, uint32_t, KEEP);
    case BW_INT32: READ_RUN(uint32_t, __builtin_bswap32, int32_t, KEEP);
    case BW_UINT64: READ_RUN(uint64_t, __builtin_bswap64, uint64_t, KEEP);
    case BW_INT64: READ_RUN(uint64_t, __builtin_bswap64, int64_t, KEEP);
    case BW_FLOAT16: READ_RUN(uint16_t, __builtin_bswap16, uint16_t, half_value);
    case BW_FLOAT32: READ_RUN(uint32_t, __builtin_bswap32, float, KEEP);
    case BW_FLOAT64: READ_RUN(uint64_t, __builtin_bswap64, double, KEEP);
    }
}

void bw_raster_read_run(const bw_raster *raster, int64_t first, int64_t stride, int64_t count,
                        double *stored)
{
    read_spaced(raster, first, stride, count, stored, 1);
}

double bw_raster_sample(const bw_raster *raster, int64_t row, int64_t column, int64_t band)
{
    double stored = NAN;
    bw_raster_read_run(raster, bw_raster_index(raster, row, column, band), 0, 1, &stored);
    return stored;
}

double bw_raster_no_data(const bw_raster *raster)
{
    const double value = raster->metadata.no_data;
    if (!raster->metadata.has_no_data || !isfinite(value)) {
        return NAN;
    }
    const int bits = 8 * (int)bw_sample_size(raster->type);
    switch (raster->type) {
    case BW_FLOAT64: return value;
    case BW_FLOAT32:
        /* Headers print the largest float with as few as six digits. */
        if (fabs(fabs(value) / FLT_MAX - 1) < 2e-6) {
            return copysign(FLT_MAX, value);
        }
        return fabs(value) <= FLT_MAX ? (double)(float)value : NAN;
    case BW_FLOAT16: {
        const double step = ldexp(1, (int)bw_max(value == 0 ? -14 : ilogb(value), -14) - 10);
        return fabs(value) < 65520 ? nearbyint(value / step) * step : NAN;
    }
    case BW_INT8:
    case BW_INT16:
    case BW_INT32:
    case BW_INT64: {
        const double limit = ldexp(1, bits - 1);
        return value == floor(value) && value >= -limit && value <= limit - 1 ? value : NAN;
    }
    default:
        return value == floor(value) && value >= 0 && value <= ldexp(1, bits) - 1 ? value : NAN;
    }
}

/* Kernels compute in float32, where a float64 sample beyond its range is infinite. */
static bool is_measurement(double stored, double no_data)
{
    return fabs(stored) <= FLT_MAX && stored != no_data;
}

typedef double pair __attribute__((vector_size(16)));
typedef int64_t pair_mask __attribute__((vector_size(16)));

static bool are_measurements(const bw_raster *raster, const double *stored, int64_t count,
                             double no_data)
{
    if (raster->type < BW_FLOAT16 && isnan(no_data)) {
        return true;
    }
    int64_t i = 0;
    for (; i + CHECKED_AT_ONCE <= count; i += CHECKED_AT_ONCE) {
        pair_mask small = {-1, -1}, absent = {0};
        for (int64_t j = 0; j < CHECKED_AT_ONCE; j += 2) {
            pair two;
            memcpy(&two, stored + i + j, sizeof two);
            small &= (pair_mask)((pair)((pair_mask)two & INT64_MAX) <= (double)FLT_MAX);
            absent |= (pair_mask)(two == no_data);
        }
        small &= ~absent;
        if (!(small[0] & small[1])) {
            return false;
        }
    }
    while (i < count && is_measurement(stored[i], no_data)) {
        i++;
    }
    return i == count;
}

static void apply_gains(const bw_raster *raster, const int32_t *bands, int32_t count,
                        double *values)
{
    const double *gains = raster->metadata.gains, *offsets = raster->metadata.offsets;
    for (int32_t i = 0; (gains || offsets) && i < count; i++) {
        values[i] = values[i] * (gains ? gains[bands[i]] : 1) + (offsets ? offsets[bands[i]] : 0);
    }
}

/* How many bands from the first on are neighbours. Whether all are is found on vectors. */
static int32_t count_neighbours(const int32_t *bands, int32_t count)
{
    int32_t gaps = bands[count - 1] - bands[0] - (count - 1);
    for (int32_t i = 0, end = gaps ? 0 : count; i < end; i++) {
        gaps |= bands[i] - bands[0] - i;
    }
    int32_t run = gaps ? 1 : count;
    while (run < count && bands[run] == bands[0] + run) {
        run++;
    }
    return run;
}

bool bw_raster_read_pixel(const bw_raster *raster, int64_t row, int64_t column,
                          const int32_t *bands, int32_t band_count, double *values)
{
    const int64_t start = bw_raster_index(raster, row, column, 0);
    const double no_data = bw_raster_no_data(raster);
    for (int32_t first = 0, end = 0; first < band_count; first = end) {
        /* The first band goes alone: most invalid pixels are invalid throughout. */
        end = first ? first + count_neighbours(bands + first, band_count - first) : 1;
        bw_raster_read_run(raster, start + bands[first] * raster->band_stride, raster->band_stride,
                           end - first, values + first);
        if (!are_measurements(raster, values + first, end - first, no_data)) {
            return false;
        }
    }
    apply_gains(raster, bands, band_count, values);
    return true;
}

/* Bands that lie apart are more streams than a processor follows. Memory is quicker with several
 * lines of a page at once, so a read that enters a stretch asks for all of the next. */
static void fetch_ahead(const char *first, int64_t bytes)
{
    const int64_t before = (int64_t)((uintptr_t)first % FETCHED_BYTES);
    const int64_t entered = (before + bytes) / FETCHED_BYTES;
    for (int64_t line = 0; entered > 0 && line < FETCHED_BYTES; line += CACHE_LINE) {
        __builtin_prefetch(first + ((entered + 1) * FETCHED_BYTES - before + line), 0, 2);
    }
}

/* Of pixels that lie `step` samples apart. */
static void read_line(const bw_raster *raster, int64_t start, int64_t step, int64_t count,
                      const int32_t *bands, int32_t band_count, double *values)
{
    if (raster->band_stride == 1 && step == band_count &&
        count_neighbours(bands, band_count) == band_count) {
        bw_raster_read_run(raster, start + bands[0], 1, count * band_count, values);
        return;
    }
    const int64_t size = (int64_t)bw_sample_size(raster->type);
    for (int32_t i = 0; i < band_count; i++) {
        const int64_t first = start + bands[i] * raster->band_stride;
        if (step == 1) {
            fetch_ahead((const char *)raster->data + first * size, count * size);
        }
        read_spaced(raster, first, step, count, values + i, band_count);
    }
}

void bw_raster_read_pixels(const bw_raster *raster, int64_t first, int32_t count,
                           const int32_t *bands, int32_t band_count, double *values, bool *valid)
{
    const int64_t columns = raster->columns;
    const int64_t step = columns == 1 ? raster->row_stride : raster->column_stride;
    for (int64_t done = 0, run = 0; done < count; done += run) {
        const int64_t row = (first + done) / columns, column = (first + done) % columns;
        run = raster->row_stride == columns * step || columns == 1
                  ? count
                  : bw_min(count - done, columns - column);
        read_line(raster, bw_raster_index(raster, row, column, 0), step, run, bands, band_count,
                  values + done * band_count);
    }
    const double no_data = bw_raster_no_data(raster);
    const bool all = are_measurements(raster, values, (int64_t)count * band_count, no_data);
    for (int32_t i = 0; i < count; i++, values += band_count) {
        valid[i] = all || are_measurements(raster, values, band_count, no_data);
        apply_gains(raster, bands, band_count, values);
    }
}

static bool row_has_measurement(const bw_raster *raster, int64_t row, int64_t band, double no_data)
{
    enum { RUN = 64 };
    double stored[RUN];
    /* The first sample nearly always settles it. */
    for (int64_t column = 0, count = 1; column < raster->columns; column += count) {
        count = column ? bw_min(RUN, raster->columns - column) : 1;
        bw_raster_read_run(raster, bw_raster_index(raster, row, column, band),
                           raster->column_stride, count, stored);
        for (int64_t i = 0; i < count; i++) {
            if (is_measurement(stored[i], no_data)) {
                return true;
            }
        }
    }
    return false;
}

int32_t bw_raster_usable_bands(const bw_raster *raster, int32_t *bands)
{
    const double no_data = bw_raster_no_data(raster);
    int32_t count = 0;
    /* The row that showed one band to be alive usually does so for the next. */
    int64_t likely_row = raster->rows / 2;
    for (int32_t band = 0; band < raster->bands; band++) {
        if (bw_raster_band_is_bad(raster, band)) {
            continue;
        }
        for (int64_t tried = 0; tried < raster->rows; tried++) {
            const int64_t row = (likely_row + tried) % raster->rows;
            if (row_has_measurement(raster, row, band, no_data)) {
                likely_row = row;
                bands[count++] = band;
                break;
            }
        }
    }
    return count;
}
