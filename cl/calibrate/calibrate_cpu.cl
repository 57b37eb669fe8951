/* A work-item calibrates a run of samples in some lines, with a pixel in each lane. It takes a
 * strip of BW_STRIP_LINES at a time, which share one reading of the table, and of that a column of
 * vectors in HAND bands. Their reflectances go straight into the sums that they are part of.
 *
 * The sums of all its strips take turns in `task.slots` slots, and one is written only when its
 * slot is needed. So the result leaves while the next samples arrive. */
#include "cube/tile.cl"

#include "calibrate/terms.cl"

#include "calibrate/rows_cpu.cl"

#define CACHE_LINE_SAMPLES (512 / SAMPLE_BITS)
#define EACH_LINE(j) _Pragma("unroll") for (int j = 0; j < BW_STRIP_LINES; j++)

/* A short strip repeats its last line, and a short hand its last band. */
typedef struct {
    int lines, samples;
    long line_offsets[BW_STRIP_LINES]; /* in `stored` */
    const __global float *table;
    int band, bands; /* in hand */
    long band_offsets[HAND];
    long next_offsets[HAND]; /* of the hand after it, which may be the next strip's */
} strip;

typedef lanes column[HAND][BW_STRIP_LINES];

typedef struct {
    lanes highest;
    int counts[BAND_ROOM];
} clipping;

HELPER const __global float *table_at(const strip *part, int i, int j, int v,
                                      const bw_calibrate_task task)
{
    return part->table + (TABLE_BY_LINE ? min(j, part->lines - 1) * task.table_strides.line : 0) +
           table_place(task, part->band + i, v * LANES);
}

/* Asks for the next hand's part of the table. If lines share it and read along its rows, that would
 * only crowd out the samples. */
HELPER void fetch_table(const strip *part, int i, int j, int v, const bw_calibrate_task task)
{
    for (int row = 0; (TABLE_BY_LINE || (BANDS_ADJACENT && j == 0)) && row < (TABLE_PACKED ? 1 : 2);
         row++) {
        __builtin_prefetch(
            (const void *)(ulong)(table_at(part, i + HAND, j, v, task) + row * BW_TABLE_SAMPLES), 0,
            2);
    }
}

/* A column in any layout, with its clipped samples counted and perhaps dropped. */
HELPER void reflect_carefully(const strip *part, int v, column values, clipping *seen,
                              CALIBRATE_PARAMETERS)
{
    const int samples = part->samples - v * LANES;
#pragma nounroll
    for (int n = 0; n < part->bands * BW_STRIP_LINES; n++) {
        const int i = n / BW_STRIP_LINES, j = n % BW_STRIP_LINES;
        const __global STORED *first =
            stored + part->line_offsets[0] + min(j, part->lines - 1) * view.line_stride +
            band_indices[part->band + i] * view.band_stride + v * LANES * view.sample_stride;
        stored_lanes raw;
        if (view.sample_stride == 1 && samples >= LANES) {
            raw = load_run(first);
        } else {
#pragma unroll
            for (int lane = 0; lane < LANES; lane++) {
                raw[lane] = first[min(lane, samples - 1) * view.sample_stride];
            }
        }
        lanes value = sample_value(raw, 0.0f, 1.0f, view);
        const lanes_mask over =
            is_clipped(value, task) & (LANE_NUMBERS < (j < part->lines ? samples : 0));
        if (lanes_any(over)) {
            seen->counts[part->band + i] -= (int)lanes_sum(to_lanes(over));
            seen->highest = lanes_select(over, lanes_max(value, seen->highest), seen->highest);
            value = lanes_select(over & -task.drop_clipped, lanes_of(NAN), value);
        }
        values[i][j] = reflectance(value, table_entry_at(table_at(part, i, j, v, task)));
    }
}

/* The fast way for each interleave returns the highest values that it met. */
#if BANDS_ADJACENT

/* Asks for one hand's share of the next column. Memory is fastest when that includes the bands
 * which aren't needed, unless those are most. */
HELPER void fetch_pixels(const strip *part, const __global STORED *next, const bw_cube_view view)
{
    const bool dense = view.sample_stride <= 2 * view.bands;
    const int share = dense ? HAND * LANES * (int)view.sample_stride / view.bands : 0;
    for (int i = 0; i < share; i += CACHE_LINE_SAMPLES) {
        fetch_ahead(next + part->band / HAND * share + i);
    }
}

HELPER lanes reflect(const strip *part, int v, column values, CALIBRATE_PARAMETERS)
{
    lanes peaks[2] = {0.0f, 0.0f};
#pragma nounroll
    for (int j = 0; j < BW_STRIP_LINES; j++) {
        const __global STORED *start = stored + part->line_offsets[j];
        fetch_pixels(part,
                     start + ((v + 1) * LANES < part->samples ? (v + 1) * LANES * view.sample_stride
                                                              : BW_STRIP_LINES * view.line_stride),
                     view);
#pragma nounroll
        for (int first = 0; first < HAND; first += LANES) {
            const __global STORED *pixel =
                start + v * LANES * view.sample_stride + part->band_offsets[0] + first;
            lanes block[LANES];
#pragma unroll
            for (int i = 0; i < LANES; i++, pixel += view.sample_stride) {
                block[i] = sample_value(load_run(pixel), 0.0f, 1.0f, view);
                peaks[i % 2] = lanes_max(block[i], peaks[i % 2]);
            }
            lanes_transpose(block);
#pragma unroll
            for (int i = 0; i < LANES; i++) {
                values[first + i][j] = block[i];
            }
        }
    }
#pragma unroll 2
    for (int i = 0; i < HAND; i++) {
        EACH_LINE(j)
        {
            fetch_table(part, i, j, v, task);
            values[i][j] = reflectance(values[i][j], table_entry_at(table_at(part, i, j, v, task)));
        }
    }
    return lanes_max(peaks[0], peaks[1]);
}

#else

HELPER lanes reflect(const strip *part, int v, column values, CALIBRATE_PARAMETERS)
{
    lanes peaks[2] = {0.0f, 0.0f};
#pragma unroll 4
    for (int i = 0; i < HAND; i++) {
        EACH_LINE(j)
        {
            const __global STORED *start = stored + part->line_offsets[j] + v * LANES;
            fetch_ahead(start + part->next_offsets[i]);
            fetch_table(part, i, j, v, task);
            const lanes value =
                sample_value(load_run(start + part->band_offsets[i]), 0.0f, 1.0f, view);
            peaks[j % 2] = lanes_max(value, peaks[j % 2]);
            values[i][j] = reflectance(value, table_entry_at(table_at(part, i, j, v, task)));
        }
    }
    return lanes_max(peaks[0], peaks[1]);
}

#endif

HELPER void take_hand(strip *part, int band, CALIBRATE_PARAMETERS)
{
    part->band = band;
    part->bands = min(view.bands - band, HAND);
    const bool is_last = band + HAND >= view.bands;
#pragma unroll
    for (int i = 0; i < (BANDS_ADJACENT ? 1 : HAND); i++) {
        const int next = min((is_last ? 0 : band + HAND) + i, view.bands - 1);
        part->band_offsets[i] = band_indices[min(band + i, view.bands - 1)] * view.band_stride;
        part->next_offsets[i] = band_indices[next] * view.band_stride +
                                (is_last ? BW_STRIP_LINES * view.line_stride : 0);
    }
}

/* Whether a column can be read in whole vectors, which may go past the run's end. */
HELPER bool lies_well(const strip *part, int v, CALIBRATE_PARAMETERS)
{
    const long start = part->line_offsets[BW_STRIP_LINES - 1];
    const long end = (v + 1) * LANES * view.sample_stride;
#if BANDS_ADJACENT
    const int band = part->band_offsets[0];
    return band_indices[part->band + part->bands - 1] - band == part->bands - 1 &&
           start + end - view.sample_stride + band + HAND <= task.stored_end;
#else
    return view.sample_stride == 1 && start + end + part->band_offsets[HAND - 1] <= task.stored_end;
#endif
}

/* Adds a column to one sum, whose lines are `pitch` apart. */
HELPER void accumulate(const column values, int band, const bw_band_sum sum, lanes *totals,
                       int pitch, lanes *least, lanes *greatest, CALIBRATE_PARAMETERS)
{
    lanes total[BW_STRIP_LINES];
    EACH_LINE(j)
    {
        total[j] = sum.first < band ? totals[j * pitch] : 0.0f;
    }
    const __global float *own = weights + (sum.weights - sum.first + band);
    /* Constant indices leave a small hand in registers. */
#pragma unroll
    for (int i = 0; i < HAND; i++) {
        if ((uint)(band + i - sum.first) < (uint)(sum.end - sum.first)) {
            EACH_LINE(j)
            {
                total[j] += values[i][j] * own[i];
            }
        }
    }
    EACH_LINE(j)
    {
        totals[j * pitch] = total[j];
    }
    if (task.scale && sum.end <= band + HAND) {
        EACH_LINE(j)
        {
            const extent seen =
                extent_add((extent){least[j * pitch], greatest[j * pitch]}, total[j]);
            least[j * pitch] = seen.least;
            greatest[j * pitch] = seen.greatest;
        }
    }
}

/* Takes columns [first, end) through all bands. `before` sums came before the strip's. */
HELPER void add_columns(strip *part, int first, int end, int before, rows *waiting, clipping *seen,
                        CALIBRATE_PARAMETERS)
{
    const int vectors = waiting->vectors;
    int open = 0, opened = 0;
    for (int band = 0; band < view.bands; band += HAND) {
        take_hand(part, band, CALIBRATE_ARGUMENTS);
        while (opened < task.sums && sums[opened].first < band + HAND) {
            opened++;
        }
        rows_write(waiting, before + opened - task.slots, CALIBRATE_ARGUMENTS);
        const int first_slot = (before + open) % task.slots;
        for (int v = first; v < end; v++) {
            column values;
            if (!lies_well(part, v, CALIBRATE_ARGUMENTS) ||
                lanes_any(reflect(part, v, values, CALIBRATE_ARGUMENTS) >= task.ceiling)) {
                column careful;
                reflect_carefully(part, v, careful, seen, CALIBRATE_ARGUMENTS);
#pragma unroll 4
                for (int i = 0; i < HAND; i++) {
                    EACH_LINE(j)
                    {
                        values[i][j] = careful[i][j];
                    }
                }
            }
            for (int i = open, slot = first_slot; i < opened; i++) {
                accumulate(values, band, sums[i], rows_slot(waiting, slot) + v, vectors,
                           waiting->least + v, waiting->greatest + v, CALIBRATE_ARGUMENTS);
                slot = slot + 1 < task.slots ? slot + 1 : 0;
            }
        }
        while (open < opened && sums[open].end <= band + HAND) {
            open++;
        }
    }
}

HELPER void record_clipping(const clipping *seen, CALIBRATE_PARAMETERS)
{
    const lanes_array highest = {seen->highest};
    float peak = 0.0f;
    for (int lane = 0; lane < LANES; lane++) {
        peak = max(peak, highest.lane[lane]);
    }
    for (int band = 0; band < view.bands; band++) {
        if (seen->counts[band]) {
            record_clipped(clipped, band, view.bands, seen->counts[band], peak);
        }
    }
}

KERNEL(1)
calibrate(CALIBRATE_PARAMETERS)
{
    /* Items go down the image, so that a short run's part of the table stays in the cache. */
    const int down = (task.lines + task.item_lines - 1) / task.item_lines;
    const int top = group_index() % down * task.item_lines, left = group_index() / down * task.run;
    const int bottom = min(top + task.item_lines, task.lines);
    strip part = {.samples = min(view.samples - left, task.run)};
    clipping seen;
    seen.highest = 0.0f;
    for (int band = 0; band < view.bands; band++) {
        seen.counts[band] = 0;
    }
    rows waiting;
    rows_open(&waiting, result + task.result_offset + top * task.result_line + left, bottom - top,
              part.samples);
    int before = 0;
    for (int line = top; line < bottom; line += BW_STRIP_LINES, before += task.sums) {
        part.lines = bottom - line;
        EACH_LINE(j)
        {
            const int own = min(line + j, bottom - 1);
            part.line_offsets[j] = view.offset + own * view.line_stride + left * view.sample_stride;
        }
        part.table =
            table + task.table_offset + line * task.table_strides.line + table_place(task, 0, left);
        /* In the order in which the samples lie. */
        const int step = BANDS_ADJACENT ? 1 : waiting.vectors;
        for (int v = 0; v < waiting.vectors; v += step) {
            add_columns(&part, v, v + step, before, &waiting, &seen, CALIBRATE_ARGUMENTS);
        }
        rows_end_strip(&waiting, task);
    }
    rows_close(&waiting, before, CALIBRATE_ARGUMENTS);
    record_clipping(&seen, CALIBRATE_ARGUMENTS);
}
