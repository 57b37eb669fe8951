/* The sums of a CPU's work-item on their way to the result. A slot has a row of vectors for each
 * line of a strip. Sums are numbered through all of the item's strips. */

#define STRIP_VECTORS (BW_STRIP_LINES * BW_LONGEST_RUN / LANES)
#define CACHE_LINE_FLOATS 16

/* A store that bypasses the cache, to an aligned address, and what makes it seen by other cores. */
#ifdef __AVX__
#define lanes_stream(address, value) __builtin_nontemporal_store(value, (__global lanes *)(address))
#define finish_streaming() __builtin_ia32_sfence()
#else
#define lanes_stream(address, value) lanes_store(address, value)
#define finish_streaming()
#endif

HELPER void lanes_store_first(__global float *address, lanes value, int count)
{
#if LANES == 16
    __builtin_ia32_storeups512_mask((void *)(ulong)address, value, (1 << count) - 1);
#else
    const lanes_array values = {value};
    for (int lane = 0; lane < min(count, LANES); lane++) {
        address[lane] = values.lane[lane];
    }
#endif
}

typedef struct {
    __global float *corner; /* of the item's part of the result */
    int lines, samples, vectors;
    int written; /* sums */
    /* The extents of the strip in hand, and what scales the one before. */
    lanes least[STRIP_VECTORS], greatest[STRIP_VECTORS];
    lanes zeros[STRIP_VECTORS + 1], divisors[STRIP_VECTORS + 1];
    lanes totals[BW_SLOT_FLOATS / LANES + 1];
} rows;

HELPER lanes *rows_slot(rows *waiting, int slot)
{
    return waiting->totals + slot * BW_STRIP_LINES * waiting->vectors;
}

HELPER void forget_extents(rows *waiting)
{
    for (int i = 0; i < BW_STRIP_LINES * waiting->vectors; i++) {
        waiting->least[i] = extent_empty().least;
        waiting->greatest[i] = extent_empty().greatest;
    }
}

HELPER void rows_open(rows *waiting, __global float *corner, int lines, int samples)
{
    waiting->corner = corner;
    waiting->lines = lines;
    waiting->samples = samples;
    waiting->vectors = (samples + LANES - 1) / LANES;
    waiting->written = 0;
    forget_extents(waiting);
}

HELPER void rows_end_strip(rows *waiting, const bw_calibrate_task task)
{
    for (int i = 0; task.scale && i < BW_STRIP_LINES * waiting->vectors; i++) {
        waiting->zeros[i] = waiting->least[i];
        waiting->divisors[i] =
            extent_divisor((extent){waiting->least[i], waiting->greatest[i]}, task);
    }
    forget_extents(waiting);
}

HELPER lanes from_float(const lanes *vectors, long first)
{
    return *(const unaligned_lanes *)((const float *)vectors + first);
}

/* The vector of a slot that starts at any of its floats. */
HELPER lanes finished(const rows *waiting, const lanes *slot, long first, bool scale)
{
    const lanes total = from_float(slot, first);
    return scale
               ? (total - from_float(waiting->zeros, first)) / from_float(waiting->divisors, first)
               : finite_or_nan(total);
}

HELPER void write_singly(const rows *waiting, const lanes *slot, int first, int count, bool scale,
                         __global float *target)
{
#pragma nounroll
    for (int i = 0; i < count; i += LANES) {
        lanes_store_first(target + i, finished(waiting, slot, first + i, scale), count - i);
    }
}

/* One line of a slot, from its float `first` on. Only whole cache lines can bypass the cache. */
HELPER void write_row(const rows *waiting, const lanes *slot, int first, __global float *target,
                      const bw_calibrate_task task)
{
    const int samples = waiting->samples;
    const int head = min((int)(-(ulong)target / sizeof(float) % CACHE_LINE_FLOATS), samples);
    const int tail = samples - (samples - head) % CACHE_LINE_FLOATS;
    if (head > 0) {
        write_singly(waiting, slot, first, head, task.scale, target);
    }
    fetch_ahead(target + task.result_band);
    fetch_ahead(target + task.result_band + samples - 1);
    for (long i = head; i < tail; i += LANES) {
        const lanes value = finished(waiting, slot, first + i, task.scale);
        if (task.streams) {
            lanes_stream(target + i, value);
        } else {
            fetch_ahead(target + task.result_band + i);
            lanes_store(target + i, value);
        }
    }
    write_singly(waiting, slot, first + tail, samples - tail, task.scale, target + tail);
}

/* Writes the sums before number `end` that are still waiting. */
HELPER void rows_write(rows *waiting, int end, CALIBRATE_PARAMETERS)
{
    for (; waiting->written < end; waiting->written++) {
        const int top = waiting->written / task.sums * BW_STRIP_LINES;
        const lanes *slot = rows_slot(waiting, waiting->written % task.slots);
        __global float *band = waiting->corner + top * task.result_line +
                               sums[waiting->written % task.sums].band * task.result_band;
#pragma nounroll
        for (int j = 0; j < min(BW_STRIP_LINES, waiting->lines - top); j++) {
            write_row(waiting, slot, j * waiting->vectors * LANES, band + j * task.result_line,
                      task);
        }
    }
}

/* Writes the rest of the item's `count` sums, and the bands that have none. */
HELPER void rows_close(rows *waiting, int count, CALIBRATE_PARAMETERS)
{
    rows_write(waiting, count, CALIBRATE_ARGUMENTS);
    finish_streaming();
    for (int line = 0; line < waiting->lines; line++) {
        for (int i = task.sums; i < task.result_bands; i++) {
            __global float *row =
                waiting->corner + line * task.result_line + sums[i].band * task.result_band;
            for (int sample = 0; sample < waiting->samples; sample++) {
                row[sample] = NAN;
            }
        }
    }
}
