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

/* `count` is from 1 up. */
HELPER void lanes_store_first(__global float *address, lanes value, int count)
{
#if LANES == 16
    __builtin_ia32_storeups512_mask((void *)(ulong)address, value, (1 << min(count, LANES)) - 1);
#else
    const lanes_array values = {value};
    for (int lane = 0; lane < min(count, LANES); lane++) {
        address[lane] = values.lane[lane];
    }
#endif
}

typedef union {
    float16 all;
    lanes vectors[SPAN_VECTORS];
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

HELPER void store_first(__global float *target, span values, int count)
{
    EACH_VECTOR(v)
    {
        if (count >= (v + 1) * LANES) {
            lanes_store(target + v * LANES, values.vectors[v]);
        } else if (count > v * LANES) {
            lanes_store_first(target + v * LANES, values.vectors[v], count - v * LANES);
        }
    }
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
        store_first(row + sample, values, count);
    } else if (sample > 0 && count >= SPAN) {
        stream_span(row, sample, before, values);
    } else {
        const span line = join(*before, values, late);
        __global float *place = row - late + sample;
        if (late + count >= SPAN && place >= start) {
            stream_to((__global float16 *)place, line.all);
        } else if (late + count >= SPAN) {
            store_first(start, join(line, line, place + SPAN - start), place + SPAN - start);
        }
        *before = join(*before, values, max(SPAN - count, 0));
    }
}

HELPER void end_stretch(__global float *start, __global float *end, span before,
                        const bw_calibrate_task task)
{
    const int count = min((long)late_floats(end), (long)(end - start));
    if (task.streams && count > 0) {
        store_first(end - count, join(before, before, count), count);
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
