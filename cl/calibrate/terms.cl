/* The arithmetic that the variants of calibration share. Include it after cube/samples.cl. */
#include "calibrate/task.h"

/* `clipped` has a count for each band in use, and then BW_TALLY_EXTRAS. Only a CPU has
 * `scratch`. */
#define CALIBRATE_PARAMETERS                                                                       \
    CUBE_PARAMETERS, const __global float *restrict table,                                         \
        const __global bw_band_sum *restrict sums, const __global float *restrict weights,         \
        __global int *clipped, __global float *result, __global float *restrict scratch,           \
        const bw_calibrate_task task
#define CALIBRATE_ARGUMENTS CUBE_ARGUMENTS, table, sums, weights, clipped, result, scratch, task

/* Where a dark lies within a line of the table. */
HELPER long table_place(const bw_calibrate_task task, uint band, uint sample)
{
    return band * task.table_strides.band + sample / BW_TABLE_SAMPLES * task.table_strides.block +
           sample % BW_TABLE_SAMPLES;
}

typedef struct {
    lanes dark, factor;
} table_entry;

HELPER table_entry table_entry_at(const __global float *place)
{
    table_entry entry;
#if TABLE_PACKED
    const lanes_uint word = lanes_as_uint(lanes_load(place));
    entry.dark = signed_value(word & 0xffffu);
    entry.factor = 1.0f / signed_value(word >> 16);
#else
    entry.dark = lanes_load(place);
    entry.factor = lanes_load(place + BW_TABLE_SAMPLES);
#endif
    return entry;
}

HELPER lanes reflectance(lanes value, table_entry entry)
{
    return (value - entry.dark) * entry.factor;
}

HELPER lanes_mask is_clipped(lanes value, const bw_calibrate_task task)
{
    return (value >= task.ceiling) & (value <= FLT_MAX);
}

/* Positive floats are in the same order as their bits. */
HELPER void record_clipped(__global int *clipped, int band, int bands, int count, float highest)
{
    atomic_add(clipped + band, count);
    atomic_max(clipped + bands + BW_TALLY_HIGHEST, as_int(highest));
}

HELPER lanes finite_or_nan(lanes value)
{
    return add_taint(value, value);
}

/* The values of a spectrum so far. */
typedef struct {
    lanes least, greatest; /* the least is NaN if any is not finite */
} extent;

HELPER extent extent_empty(void)
{
    extent none;
    none.least = lanes_of(INFINITY);
    none.greatest = lanes_of(-INFINITY);
    return none;
}

HELPER extent extent_add(extent seen, lanes value)
{
    seen.least = add_taint(lanes_min(value, seen.least), value);
    seen.greatest = lanes_max(value, seen.greatest);
    return seen;
}

/* What scales a spectrum less its least value: infinite if it is flat. */
HELPER lanes extent_divisor(extent seen, const bw_calibrate_task task)
{
    const lanes range = seen.greatest - seen.least;
    const lanes size = lanes_max(lanes_abs(seen.least), lanes_abs(seen.greatest));
    return lanes_select(range > size * task.flatness, range, lanes_of(INFINITY));
}
