/* How a CPU writes a row of the result: a span at a time, which is as long as a cache line. */

#define SPAN 16
#define SPAN_VECTORS (SPAN / LANES)
#define EACH_VECTOR(v) _Pragma("unroll") for (int v = 0; v < SPAN_VECTORS; v++)

/* A store that bypasses the cache, to an aligned address, and what makes it seen by other cores. */
#ifdef __AVX__
#define stream_to(address, value) __builtin_nontemporal_store(value, address)
#define finish_streaming() __builtin_ia32_sfence()
#else
#define stream_to(address, value) (*(address) = (value))
#define finish_streaming()
#endif

/* Asks for what is needed too late for the first level to keep it. */
#define fetch_early(address) __builtin_prefetch((const void *)(ulong)(address), 0, 2)

typedef union {
    float16 all;
    lanes vectors[SPAN_VECTORS];
    float floats[SPAN];
} span;

/* The last `count` floats of `before`, and then the first of `after`. */
HELPER span join(span before, span after, int count)
{
#if LANES == 16
    return (span){
        __builtin_ia32_vpermi2varps512(before.all, LANE_NUMBERS + (SPAN - count), after.all)};
#else
    const span both[2] = {before, after};
    return (span){vload16(0, (const float *)both + SPAN - count)};
#endif
}

/* Stores floats [first, end) of a span. Those that are masked out still draw in their cache line.
 */
HELPER void store_part(__global float *target, span values, int first, int end)
{
    if (first <= 0 && end >= SPAN) {
        EACH_VECTOR(v)
        {
            lanes_store(target + v * LANES, values.vectors[v]);
        }
        return;
    }
#if LANES == 16
    __builtin_ia32_storeups512_mask((void *)(ulong)target, values.all,
                                    (1 << min(end, SPAN)) - (1 << first));
#else
#pragma nounroll
    for (int i = first; i < min(end, SPAN); i++) {
        target[i] = values.floats[i];
    }
#endif
}

/* Only whole cache lines can bypass the cache. So a stretch of the result, which may be many rows,
 * is written a cache line behind: what begins one waits in `before`, the last floats so far. */
HELPER int late_floats(const __global float *place)
{
    return (ulong)place / sizeof(float) % SPAN;
}

/* For a whole span that is at least one from the start of its stretch. */
HELPER void stream_span(__global float *row, long sample, span *before, span values)
{
    const int late = late_floats(row);
    stream_to((__global float16 *)(row - late + sample), join(*before, values, late).all);
    *before = values;
}

/* Adds the span at `sample` of a row to the stretch that began at `start`. */
HELPER void write_span(__global float *start, __global float *row, int sample, int samples,
                       span *before, span values, const bw_calibrate_task task)
{
    const int count = samples - sample, late = late_floats(row);
    if (!task.streams) {
        fetch_ahead(row + sample + task.result_band);
        store_part(row + sample, values, 0, count);
    } else if (sample > 0 && count >= SPAN) {
        stream_span(row, sample, before, values);
    } else {
        const span line = join(*before, values, late);
        __global float *place = row - late + sample;
        if (late + count >= SPAN && place >= start) {
            stream_to((__global float16 *)place, line.all);
        } else if (late + count >= SPAN) {
            store_part(place, line, start - place, SPAN);
        }
        *before = join(*before, values, max(SPAN - count, 0));
    }
}

HELPER void end_stretch(__global float *start, __global float *end, span before,
                        const bw_calibrate_task task)
{
    const int late = late_floats(end);
    if (task.streams && late > 0 && end > start) {
        store_part(end - late, join(before, before, late), max(start - (end - late), 0L), late);
    }
}

/* A store that waits for memory holds up every later one, so this asks for the cache line that a
 * later stretch will share with its neighbour. */
HELPER void fetch_edge(const __global float *edge, const bw_calibrate_task task)
{
    if (task.streams && late_floats(edge) > 0) {
        fetch_early(edge);
    }
}
