/* Calibration where no band enters more than two sums, bands lie in rows, and all lines have the
 * same table. A worker takes a column through a stage of BW_STAGE_SUMS sums, each of which is
 * finished in registers while the next is begun.
 *
 * With SCALE, a sum waits in its slot until the next strip's takes its place. So memory reads and
 * writes at once, which is when it is fastest. */
#include "calibrate/worker_cpu.cl"

#include "calibrate/strips_cpu.cl"

#define TABLE_BLOCK (TABLE_PACKED ? BW_TABLE_SAMPLES : BW_TABLE_BLOCK)
/* Far enough ahead for the table and the slots, which come from the last cache level. */
#define LEAD_SPANS 2
#define SPAN_SLOTS (BW_STAGE_SUMS * SPAN_VECTORS)

/* Where a band lies in a line, and where the one to fetch meanwhile does. */
typedef struct {
    long own, later;
} band_offsets;

/* A short strip repeats its last line. */
typedef struct {
    int lines, samples, columns;
    long offset, line_offsets[BW_STRIP_LINES]; /* in `stored`, and from there */
    const band_offsets *offsets;
    const __global float *table;
    int first, end; /* sums */
    int first_band, end_band;
    int whole_columns; /* can be read in vectors, which may go past the row's end */
} stage;

typedef struct {
    const __global STORED *samples;
    const __global float *table;
    long table_lead;
    int count;
    lanes peaks[2];
} cursor;

/* The bands of a stage are those that the sums before it didn't need. */
HELPER int first_band_of(int first, CALIBRATE_PARAMETERS)
{
    return first > 0 ? sums[min(first, task.sums) - 1].end : 0;
}

/* Samples are fetched the longest stage ahead, which may be in the next strip. */
HELPER void locate_bands(band_offsets *offsets, CALIBRATE_PARAMETERS)
{
    int lead = 0;
    for (int first = 0; first < task.sums; first += BW_STAGE_SUMS) {
        lead = max(lead, first_band_of(first + BW_STAGE_SUMS, CALIBRATE_ARGUMENTS) -
                             first_band_of(first, CALIBRATE_ARGUMENTS));
    }
    for (int band = 0; band < view.bands; band++) {
        const bool wraps = band + lead >= view.bands;
        offsets[band].own = band_indices[band] * view.band_stride;
        offsets[band].later =
            band_indices[band + lead - (wraps ? view.bands : 0)] * view.band_stride +
            (wraps ? BW_STRIP_LINES * view.line_stride : 0);
    }
}

HELPER void take_stage(stage *part, int first, CALIBRATE_PARAMETERS)
{
    part->first = first;
    part->end = min(first + BW_STAGE_SUMS, task.sums);
    part->first_band = first_band_of(first, CALIBRATE_ARGUMENTS);
    part->end_band = sums[part->end - 1].end;
    const long room = task.stored_end - part->offset - part->line_offsets[BW_STRIP_LINES - 1] -
                      band_indices[part->end_band - 1] * view.band_stride;
    part->whole_columns = view.sample_stride == 1 ? min(room / LANES, (long)part->columns) : 0;
}

/* The last columns fetch the table for the first of the next stage. */
HELPER cursor start_column(const stage *part, int v, CALIBRATE_PARAMETERS)
{
    const int ahead = v + LEAD_SPANS * SPAN_VECTORS, past = ahead - part->columns;
    const long place = table_place(task, part->first_band, v * LANES);
    const long later =
        past < 0
            ? table_place(task, part->first_band, ahead * LANES)
            : table_place(task, part->end_band < view.bands ? part->end_band : 0, past * LANES);
    return (cursor){stored + part->offset + v * LANES * view.sample_stride, part->table + place,
                    later - place, part->samples - v * LANES};
}

HELPER void fetch_later(const cursor *at, long band, const stage *part)
{
    EACH_LINE(j)
    {
        fetch_samples(at->samples + part->offsets[band].later + part->line_offsets[j], LANES);
    }
#pragma unroll
    for (int i = 0; i < TABLE_BLOCK; i += BW_TABLE_SAMPLES) {
        fetch_ahead(at->table + at->table_lead + i);
    }
}

/* `carefully` suits any layout, and counts and perhaps drops the clipped samples. */
HELPER stack reflect(cursor *at, long band, const stage *part, const bool carefully, clipping *seen,
                     CALIBRATE_PARAMETERS)
{
    const __global STORED *row = at->samples + part->offsets[band].own;
    const table_entry entry = table_entry_at(at->table);
    stack values;
    EACH_LINE(j)
    {
        const __global STORED *first = row + part->line_offsets[j];
        lanes value = sample_value(carefully ? load_strided(first, view.sample_stride, at->count)
                                             : load_run(first),
                                   0.0f, 1.0f, view);
        if (!carefully) {
            at->peaks[j % 2] = lanes_max(value, at->peaks[j % 2]);
        } else if (lanes_any(value >= task.ceiling)) {
            value = note_clipped(seen, value, band, j < part->lines ? at->count : 0, task);
        }
        values.lines[j] = reflectance(value, entry);
    }
    fetch_later(at, band, part);
    at->table += task.table_strides.band;
    return values;
}

HELPER void add_band(stack *totals, stack values, float weight)
{
    EACH_LINE(j)
    {
        totals->lines[j] += values.lines[j] * weight;
    }
}

/* `begun` has the start of the stage's first sum, and gets that of the next stage's. If a sample is
 * clipped, this fails, and must be done again carefully. */
HELPER bool add_column(const stage *part, int v, stack *begun, scaling *scale, __global stack *slot,
                       const bool carefully, clipping *seen, CALIBRATE_PARAMETERS)
{
    cursor at = start_column(part, v, CALIBRATE_ARGUMENTS);
    stack totals = *begun;
    extent extents[BW_STRIP_LINES];
    EACH_LINE(j)
    {
        extents[j] = scale->seen[j];
    }
    long band = part->first_band;
#pragma nounroll
    for (long i = part->first; i < part->end; i++, slot += SPAN_VECTORS) {
        const bw_band_sum sum = sums[i];
        const bw_band_sum next = i + 1 < task.sums ? sums[i + 1] : (bw_band_sum){sum.end};
        const __global float *own_weights = weights + (sum.weights - sum.first);
        const __global float *next_weights = weights + (next.weights - next.first);
        stack next_totals = {0.0f};
#pragma nounroll
        for (; band < next.first; band++) {
            add_band(&totals, reflect(&at, band, part, carefully, seen, CALIBRATE_ARGUMENTS),
                     own_weights[band]);
        }
#pragma nounroll
        for (; band < sum.end; band++) {
            const stack values = reflect(&at, band, part, carefully, seen, CALIBRATE_ARGUMENTS);
            add_band(&totals, values, own_weights[band]);
            add_band(&next_totals, values, next_weights[band]);
        }
        EACH_LINE(j)
        {
            slot->lines[j] = totals.lines[j];
            extents[j] = SCALE ? extent_add(extents[j], totals.lines[j]) : extents[j];
        }
        totals = next_totals;
    }
    if (!carefully && lanes_any(lanes_max(at.peaks[0], at.peaks[1]) >= task.ceiling)) {
        return false;
    }
    *begun = totals;
    EACH_LINE(j)
    {
        scale->seen[j] = extents[j];
    }
    return true;
}

/* The strip whose sums are being written. */
typedef struct {
    __global float *corner;
    int lines;
    span before[BW_STAGE_SUMS][BW_STRIP_LINES];
} outflow;

/* Writes the span at `sample` of each of the stage's sums, in every line. Each row is a stretch. */
HELPER void write_spans(outflow *out, const stage *part, int sample, const scaling *scalings,
                        const __global stack *slot, CALIBRATE_PARAMETERS)
{
    const bool inner =
        task.streams && out->lines == BW_STRIP_LINES && sample > 0 && sample + SPAN < part->samples;
#pragma nounroll
    for (int i = part->first; i < part->end; i++, slot += SPAN_VECTORS) {
        __global float *row = out->corner + sums[i].band * task.result_band;
        span *before = out->before[i - part->first];
        if (inner) {
            EACH_LINE(j)
            {
                fetch_ahead((const __global span *)(slot + LEAD_SPANS * SPAN_SLOTS) + j);
                stream_span(row + j * task.result_line, sample, before + j,
                            finished(slot, scalings, j, SCALE));
            }
            continue;
        }
#pragma nounroll
        for (int j = 0; j < out->lines; j++, row += task.result_line) {
            write_span(row, row, sample, part->samples, before + j,
                       finished(slot, scalings, j, SCALE), task);
            if (sample == 0) {
                fetch_edge(row + part->samples, task);
            }
            if (sample + SPAN >= part->samples) {
                end_stretch(row, row + part->samples, before[j], task);
                fetch_edge(row + BW_STAGE_SUMS * task.result_band, task);
            }
        }
    }
}

HELPER void take_strip(stage *part, const piece *own, int line, CALIBRATE_PARAMETERS)
{
    part->lines = own->bottom - line;
    part->offset = view.offset + line * view.line_stride + own->left * view.sample_stride;
#pragma unroll
    for (int j = 1; j < BW_STRIP_LINES; j++) {
        part->line_offsets[j] = min(j, part->lines - 1) * view.line_stride;
    }
}

HELPER void calibrate_piece(const piece *own, clipping *seen, CALIBRATE_PARAMETERS)
{
    band_offsets offsets[BAND_ROOM];
    locate_bands(offsets, CALIBRATE_ARGUMENTS);
    stage part = {.samples = own->samples,
                  .offsets = offsets,
                  .columns = count_columns(own),
                  .table = table + task.table_offset + table_place(task, 0, own->left)};
    outflow out;
    scaling scalings[MOST_COLUMNS];
    stack begun[MOST_COLUMNS];
    forget_extents(scalings, part.columns);
    for (int v = 0; v < part.columns; v++) {
        begun[v] = (stack){0.0f};
    }
    const int lag = SCALE ? BW_STRIP_LINES : 0;
    for (int line = own->top; line < own->bottom + lag; line += BW_STRIP_LINES) {
        take_strip(&part, own, line, CALIBRATE_ARGUMENTS);
        out.corner = own->corner + (line - lag - own->top) * task.result_line;
        out.lines = min(part.lines + lag, BW_STRIP_LINES);
        __global stack *slots = (__global stack *)own_scratch(scratch, task);
        for (int first = 0; first < task.sums; first += BW_STAGE_SUMS) {
            take_stage(&part, first, CALIBRATE_ARGUMENTS);
            for (int left = 0; left < part.columns; left += SPAN_VECTORS) {
                if (SCALE && line > own->top) {
                    write_spans(&out, &part, left * LANES, scalings + left, slots,
                                CALIBRATE_ARGUMENTS);
                }
#pragma nounroll
                for (int v = left; part.lines > 0 && v < left + SPAN_VECTORS; v++) {
                    __global stack *slot = slots + (v - left);
                    if (__builtin_expect(v >= part.whole_columns ||
                                             !add_column(&part, v, begun + v, scalings + v, slot,
                                                         false, seen, CALIBRATE_ARGUMENTS),
                                         0)) {
                        add_column(&part, v, begun + v, scalings + v, slot, true, seen,
                                   CALIBRATE_ARGUMENTS);
                    }
                }
                if (SCALE) {
                    slots += SPAN_SLOTS;
                } else {
                    write_spans(&out, &part, left * LANES, scalings + left, slots,
                                CALIBRATE_ARGUMENTS);
                }
            }
        }
        end_strip(scalings, part.columns, task);
    }
}
