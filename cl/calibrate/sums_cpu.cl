/* Calibration with any sums. A worker takes a column of a strip in HAND bands, whose reflectances
 * go straight into the sums that they are part of.
 *
 * The sums of all the strips take turns in `task.slots` slots. Memory is fastest when it reads and
 * writes at once, so each column also writes a vector of a sum that is finished. */
#include "calibrate/worker_cpu.cl"

#include "calibrate/strips_cpu.cl"

#include "calibrate/rows_cpu.cl"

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

HELPER const __global float *table_at(const strip *part, int i, int j, long v,
                                      const bw_calibrate_task task)
{
    return part->table + (TABLE_BY_LINE ? min(j, part->lines - 1) * task.table_strides.line : 0) +
           table_place(task, part->band + i, 0) +
           (ulong)v / SPAN_VECTORS * task.table_strides.block + (ulong)v % SPAN_VECTORS * LANES;
}

/* Asks for the next hand's part of the table. If lines share it and read along its rows, that would
 * only crowd out the samples. */
HELPER void fetch_table(const strip *part, int i, int j, long v, const bw_calibrate_task task)
{
    for (int row = 0; (TABLE_BY_LINE || (BANDS_ADJACENT && j == 0)) && row < (TABLE_PACKED ? 1 : 2);
         row++) {
        fetch_early(table_at(part, i + HAND, j, v, task) + row * BW_TABLE_SAMPLES);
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
        const stored_lanes raw = load_strided(first, view.sample_stride, samples);
        lanes value = sample_value(raw, 0.0f, 1.0f, view);
        if (lanes_any(value >= task.ceiling)) {
            value = note_clipped(seen, value, part->band + i, j < part->lines ? samples : 0, task);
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

HELPER lanes reflect(const strip *part, long v, column values, CALIBRATE_PARAMETERS)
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
        table_entry entry;
        EACH_LINE(j)
        {
            fetch_table(part, i, j, v, task);
            if (TABLE_BY_LINE || j == 0) {
                entry = table_entry_at(table_at(part, i, j, v, task));
            }
            values[i][j] = reflectance(values[i][j], entry);
        }
    }
    return lanes_max(peaks[0], peaks[1]);
}

#else

HELPER lanes reflect(const strip *part, long v, column values, CALIBRATE_PARAMETERS)
{
    lanes peaks[2] = {0.0f, 0.0f};
#pragma unroll 4
    for (int i = 0; i < HAND; i++) {
        EACH_LINE(j)
        {
            const __global STORED *start = stored + part->line_offsets[j] + v * LANES;
            fetch_samples(start + part->next_offsets[i], LANES);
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

/* How many of the columns before `end` can be read in whole vectors, which may go past the run. */
HELPER int count_whole_columns(const strip *part, int end, CALIBRATE_PARAMETERS)
{
    const long room = task.stored_end - part->line_offsets[BW_STRIP_LINES - 1];
#if BANDS_ADJACENT
    const int band = part->band_offsets[0];
    const bool adjoin = band_indices[part->band + part->bands - 1] - band == part->bands - 1;
    return adjoin && (end * LANES - 1) * view.sample_stride + band + HAND <= room ? end : 0;
#else
    const long samples = view.sample_stride == 1 ? room - part->band_offsets[HAND - 1] : 0;
    return min(samples / LANES, (long)end);
#endif
}

/* What a hand gives to one sum. */
typedef struct {
    int slot;    /* its first stack */
    int weights; /* that of the hand's first band, if that were among them */
    uint marks;  /* a bit for each band that enters it, and these: */
} share;
#define GOES_ON (1u << HAND)
#define ENTERS_EXTENT (2u << HAND)

HELPER share share_of(const bw_band_sum sum, int band, int slot, const bw_calibrate_task task)
{
    const int first = sum.first - band, end = sum.end - band;
    const uint bands = (1u << min(end, HAND)) - (1u << max(first, 0));
    return (share){slot, sum.weights - first,
                   bands | (first < 0 ? GOES_ON : 0) |
                       (task.scale && end <= HAND ? ENTERS_EXTENT : 0)};
}

HELPER void accumulate(const column values, const share own, long v, __global stack *slots,
                       rows *waiting, const __global float *restrict weights)
{
    __global stack *slot = slots + own.slot;
    lanes totals[BW_STRIP_LINES];
    EACH_LINE(j)
    {
        totals[j] = own.marks & GOES_ON ? slot->lines[j] : 0.0f;
    }
    /* Constant indices leave a small hand in registers. */
#pragma unroll
    for (long i = 0; i < HAND; i++) {
        if (own.marks & 1u << i) {
            EACH_LINE(j)
            {
                totals[j] += values[i][j] * weights[own.weights + i];
            }
        }
    }
    EACH_LINE(j)
    {
        slot->lines[j] = totals[j];
    }
    if (own.marks & ENTERS_EXTENT) {
        EACH_LINE(j)
        {
            waiting->scalings[v].seen[j] = extent_add(waiting->scalings[v].seen[j], totals[j]);
        }
    }
}

/* Takes columns [first, end) through all bands. `before` sums came before the strip's. */
HELPER void add_columns(strip *part, int first, int end, int before, rows *waiting, clipping *seen,
                        CALIBRATE_PARAMETERS)
{
    __global stack *slots = waiting->slots;
    int open = 0, opened = 0;
    for (int band = 0; band < view.bands; band += HAND) {
        take_hand(part, band, CALIBRATE_ARGUMENTS);
        while (opened < task.sums && sums[opened].first < band + HAND) {
            opened++;
        }
        share shares[BAND_ROOM];
        for (int i = open, slot = (before + open) % task.slots; i < opened; i++) {
            shares[i - open] = share_of(sums[i], band, slot * waiting->columns, task);
            slot = slot + 1 < task.slots ? slot + 1 : 0;
        }
        rows_write(waiting, before + opened - task.slots, CALIBRATE_ARGUMENTS);
        const bool writes = !BANDS_ADJACENT && waiting->written < before + (task.scale ? 0 : open);
        if (writes) {
            rows_take_oldest(waiting, CALIBRATE_ARGUMENTS);
        }
        const int whole_columns = count_whole_columns(part, end, CALIBRATE_ARGUMENTS);
        for (long v = first; v < end; v++) {
            if (writes && v % SPAN_VECTORS == 0) {
                write_spans(waiting, v, task);
            }
            column values;
            if (__builtin_expect(
                    v >= whole_columns ||
                        lanes_any(reflect(part, v, values, CALIBRATE_ARGUMENTS) >= task.ceiling),
                    0)) {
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
#pragma nounroll
            for (const share *own = shares; own < shares + (opened - open); own++) {
                accumulate(values, *own, v, slots + v, waiting, weights);
            }
        }
        while (open < opened && sums[open].end <= band + HAND) {
            open++;
        }
    }
}

HELPER void calibrate_piece(const piece *own, clipping *seen, CALIBRATE_PARAMETERS)
{
    strip part = {.samples = own->samples};
    rows waiting;
    rows_open(&waiting, own, own_scratch(scratch, task));
    int before = 0;
    for (int line = own->top; line < own->bottom; line += BW_STRIP_LINES, before += task.sums) {
        part.lines = own->bottom - line;
        EACH_LINE(j)
        {
            part.line_offsets[j] = view.offset + min(line + j, own->bottom - 1) * view.line_stride +
                                   own->left * view.sample_stride;
        }
        part.table = table + task.table_offset + line * task.table_strides.line +
                     table_place(task, 0, own->left);
        /* In the order in which the samples lie. */
        const int step = BANDS_ADJACENT ? 1 : waiting.columns;
        for (int v = 0; v < waiting.columns; v += step) {
            add_columns(&part, v, v + step, before, &waiting, seen, CALIBRATE_ARGUMENTS);
        }
        end_strip(waiting.scalings, waiting.columns, task);
    }
    rows_write(&waiting, before, CALIBRATE_ARGUMENTS);
    end_stretches(&waiting, task);
}
