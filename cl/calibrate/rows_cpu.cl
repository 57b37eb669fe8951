/* The sums of a CPU's worker on their way to the result. Sums are numbered through all of a piece's
 * strips, and each has a slot, which is a row of stacks, until it is written. */

/* The sum that is being written, or was last. Its rows go on from those before, if they can. */
typedef struct {
    const __global stack *slot;
    __global float *start, *row; /* in the first line */
    int lines;
    span before[BW_STRIP_LINES];
} outflow;

typedef struct {
    __global float *corner; /* of the piece's part of the result */
    int lines, samples, columns;
    int written; /* sums */
    __global stack *slots;
    outflow out;
    scaling scalings[MOST_COLUMNS];
} rows;

HELPER void rows_open(rows *waiting, const piece *own, __global float *slots)
{
    waiting->corner = own->corner;
    waiting->lines = own->bottom - own->top;
    waiting->samples = own->samples;
    waiting->columns = count_columns(own);
    waiting->written = 0;
    waiting->out = (outflow){0};
    waiting->slots = (__global stack *)slots;
    forget_extents(waiting->scalings, waiting->columns);
}

HELPER void end_stretches(const rows *waiting, const bw_calibrate_task task)
{
    const outflow *out = &waiting->out;
#pragma nounroll
    for (int j = 0; j < out->lines; j++) {
        end_stretch(out->start + j * task.result_line,
                    out->row + j * task.result_line + waiting->samples, out->before[j], task);
    }
}

HELPER void rows_take_oldest(rows *waiting, CALIBRATE_PARAMETERS)
{
    outflow *out = &waiting->out;
    const int top = waiting->written / task.sums * BW_STRIP_LINES, i = waiting->written % task.sums;
    __global float *row =
        waiting->corner + top * task.result_line + sums[i].band * task.result_band;
    if (i == 0 || row != out->row + waiting->samples) {
        end_stretches(waiting, task);
        out->start = row;
        out->lines = min(waiting->lines - top, BW_STRIP_LINES);
        for (int j = 0; waiting->samples < task.result_band && j < out->lines; j++) {
            fetch_edge(row + j * task.result_line + task.result_band, task);
            fetch_edge(row + j * task.result_line + task.result_band + waiting->samples, task);
        }
    }
    out->row = row;
    out->slot = waiting->slots + waiting->written++ % task.slots * waiting->columns;
}

/* Writes the span that starts at vector `first`, in every line. */
HELPER void write_spans(rows *waiting, long first, const bw_calibrate_task task)
{
    outflow *out = &waiting->out;
    __global float *row = out->row;
    const long sample = first * LANES;
    if (task.streams && out->lines == BW_STRIP_LINES && sample > 0 &&
        sample + SPAN <= waiting->samples) {
        span values[BW_STRIP_LINES];
        EACH_LINE(j)
        {
            values[j] = finished(out->slot + first, waiting->scalings + first, j, task.scale);
        }
        EACH_LINE(j)
        {
            stream_span(row + j * task.result_line, sample, &out->before[j], values[j]);
        }
        return;
    }
#pragma nounroll
    for (int j = 0; j < out->lines; j++) {
        write_span(out->start + j * task.result_line, row + j * task.result_line, sample,
                   waiting->samples, &out->before[j],
                   finished(out->slot + first, waiting->scalings + first, j, task.scale), task);
    }
}

/* Writes the sums before number `end` that are still waiting. */
HELPER void rows_write(rows *waiting, int end, CALIBRATE_PARAMETERS)
{
    while (waiting->written < end) {
        rows_take_oldest(waiting, CALIBRATE_ARGUMENTS);
        for (int v = 0; v < waiting->columns; v += SPAN_VECTORS) {
            write_spans(waiting, v, task);
        }
    }
}
