/* Calibration where each sum is one band as it is. A worker takes a row at a time, which goes
 * straight to the result, and a piece is small enough for its part of the table to stay in the
 * cache. With TURNS, a pixel's bands lie together, and are first turned into rows in `scratch`.
 * PIXEL_SAMPLES is then the stride of pixels that have few bands, or 0. */
#include "calibrate/worker_cpu.cl"

/* Far enough ahead for memory's latency. */
#define LEAD_SAMPLES (48 * CACHE_LINE_SAMPLES)

/* In any layout, and reading nothing past the `count` samples. */
HELPER span load_carefully(const __global STORED *first, int count, const bw_cube_view view)
{
    span values;
#pragma nounroll
    for (int v = 0; v < SPAN_VECTORS; v++) {
        const int own = min(v * LANES, count - 1);
        values.vectors[v] = sample_value(
            load_strided(first + own * view.sample_stride, view.sample_stride, count - own), 0.0f,
            1.0f, view);
    }
    return values;
}

HELPER span reflect(span values, int band, int count, const __global float *entries, clipping *seen,
                    const bw_calibrate_task task)
{
    EACH_VECTOR(v)
    {
        lanes value = values.vectors[v];
        if (__builtin_expect(lanes_any(value >= task.ceiling), 0)) {
            value = note_clipped(seen, value, band, count - v * LANES, task);
        }
        values.vectors[v] = finite_or_nan(reflectance(value, table_entry_at(entries + v * LANES)));
    }
    return values;
}

#if TURNS

#define TURNED_BANDS (PIXEL_SAMPLES ? PIXEL_SAMPLES : LANES)

/* Where the rows of one line of a piece come from. */
typedef struct {
    long offset;       /* in `stored` */
    int whole_samples; /* of the row in hand, which can be read in spans */
    const __global span *row;
    int first; /* of the bands that have been turned */
    /* A later line is fetched in the order in which it lies, unless few of its bands are needed. */
    const __global char *later;
    long lead, later_step;
    bool sparse;
} reader;

HELPER reader open_line(const piece *own, long offset, CALIBRATE_PARAMETERS)
{
    const uint stride = view.sample_stride;
    const bool sparse = !PIXEL_SAMPLES && stride > 2 * view.bands;
    const uint turns = sparse ? 1 : (view.bands + LANES - 1) / LANES;
    const long lead = (LEAD_SAMPLES / (own->samples * stride + 1) + 1) * view.line_stride;
    return (reader){.offset = offset,
                    .first = -LANES,
                    .later = (const __global char *)(stored + offset + lead),
                    .lead = lead,
                    .later_step = ((uint)sizeof(STORED) * stride + turns - 1) / turns,
                    .sparse = sparse};
}

/* Turns LANES pixels into vector `v` of a span for each band. */
HELPER void turn(reader *from, const __global STORED *pixel, __global span *bands, int v,
                 const bw_cube_view view)
{
    lanes block[TURNED_BANDS];
#if PIXEL_SAMPLES
#pragma unroll
    for (int i = 0; i < PIXEL_SAMPLES; i++) {
        fetch_samples(pixel + from->lead + i * LANES, LANES);
        block[i] = sample_value(load_run(pixel + i * LANES), 0.0f, 1.0f, view);
    }
#pragma unroll
    for (int band = 0; band < PIXEL_SAMPLES; band++) {
        lanes sorted;
#pragma unroll
        for (int lane = 0; lane < LANES; lane++) {
            const int place = lane * PIXEL_SAMPLES + band;
            sorted[lane] = block[place / LANES][place % LANES];
        }
        bands[band].vectors[v] = sorted;
    }
#else
#pragma unroll
    for (int i = 0; i < LANES; i++, pixel += view.sample_stride, from->later += from->later_step) {
        fetch_samples(from->later, 2 * LANES);
        block[i] = sample_value(load_run(pixel), 0.0f, 1.0f, view);
    }
    lanes_transpose(block);
#pragma unroll
    for (int i = 0; i < LANES; i++) {
        bands[i].vectors[v] = block[i];
    }
#endif
}

HELPER void open_row(reader *from, const piece *own, int band, CALIBRATE_PARAMETERS)
{
    __global span *turned = (__global span *)own_scratch(scratch, task);
    if (band_indices[band] >= from->first + LANES) {
        from->first = PIXEL_SAMPLES ? 0 : band_indices[band];
        const long offset = from->offset + from->first;
        if (from->sparse) {
            from->later = (const __global char *)(stored + offset + from->lead);
        }
        int sample = 0;
#pragma nounroll
        for (; sample < own->samples &&
               offset + (sample + SPAN - 1) * view.sample_stride + TURNED_BANDS <= task.stored_end;
             sample += SPAN) {
#pragma nounroll
            for (int v = 0; v < SPAN_VECTORS; v++) {
                turn(from, stored + offset + (sample + v * LANES) * view.sample_stride,
                     turned + sample / SPAN * TURNED_BANDS, v, view);
            }
        }
        from->whole_samples = sample;
        from->later -= max(sample - own->samples, 0) * from->later_step;
    }
    from->row = turned + (band_indices[band] - from->first);
}

HELPER span read_span(const reader *from, ulong sample, const bw_cube_view view)
{
    return from->row[sample / SPAN * TURNED_BANDS];
}

#else

typedef struct {
    long offset;
    int whole_samples;
    const __global STORED *row, *later;
    long later_line;
    int later_band;
} reader;

HELPER reader open_line(const piece *own, long offset, CALIBRATE_PARAMETERS)
{
    const int bands = own->end_band - own->first_band, ahead = LEAD_SAMPLES / own->samples + 1;
    return (reader){.offset = offset,
                    .later_line = offset + ahead / bands * view.line_stride,
                    .later_band = own->first_band + ahead % bands};
}

HELPER void open_row(reader *from, const piece *own, int band, CALIBRATE_PARAMETERS)
{
    const long offset = from->offset + band_indices[band] * view.band_stride;
    from->row = stored + offset;
    from->whole_samples = view.sample_stride == 1
                              ? min(task.stored_end - offset - (SPAN - 1), (long)own->samples)
                              : 0;
    from->later = stored + from->later_line + band_indices[from->later_band] * view.band_stride;
    fetch_ahead(from->later + own->samples - 1);
    if (++from->later_band == own->end_band) {
        from->later_band = own->first_band;
        from->later_line += view.line_stride;
    }
}

HELPER span read_span(const reader *from, ulong sample, const bw_cube_view view)
{
    fetch_samples(from->later + sample, SPAN);
    span values;
    EACH_VECTOR(v)
    {
        values.vectors[v] =
            sample_value(load_run(from->row + sample + v * LANES), 0.0f, 1.0f, view);
    }
    return values;
}

#endif

HELPER void reflect_line(const piece *own, int line, clipping *seen, CALIBRATE_PARAMETERS)
{
    reader from =
        open_line(own, view.offset + line * view.line_stride + own->left * view.sample_stride,
                  CALIBRATE_ARGUMENTS);
    const __global float *own_table = table + task.table_offset + line * task.table_strides.line;
    __global float *corner = own->corner + (line - own->top) * task.result_line;
    __global float *start = corner, *end = corner;
    span before = {0.0f};
    for (int band = own->first_band; band < own->end_band; band++) {
        open_row(&from, own, band, CALIBRATE_ARGUMENTS);
        const __global float *entries = own_table + table_place(task, band, own->left);
        __global float *row = corner + sums[band].band * task.result_band;
        if (row != end) {
            end_stretch(start, end, before, task);
            fetch_edge(row + task.result_line, task);
            start = row;
        }
        end = row + own->samples;
#pragma nounroll
        for (int sample = 0; sample < own->samples; sample += SPAN) {
            const int count = own->samples - sample;
            const span values =
                __builtin_expect(sample < from.whole_samples, 1)
                    ? read_span(&from, sample, view)
                    : load_carefully(stored + from.offset + band_indices[band] * view.band_stride +
                                         sample * view.sample_stride,
                                     count, view);
            write_span(start, row, sample, own->samples, &before,
                       reflect(values, band, count, entries, seen, task), task);
            entries += task.table_strides.block;
        }
    }
    end_stretch(start, end, before, task);
    fetch_edge(end + task.result_line, task);
}

HELPER void calibrate_piece(const piece *own, clipping *seen, CALIBRATE_PARAMETERS)
{
    for (int line = own->top; line < own->bottom; line++) {
        reflect_line(own, line, seen, CALIBRATE_ARGUMENTS);
    }
}
