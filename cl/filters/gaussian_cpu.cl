/* A work-item filters STRIP_ROWS rows of up to STRIP_COLUMNS columns, ROWS at a time. It blurs one
 * plane after another, down the columns and then along the rows, starting with a plane that is 1
 * for valid pixels, by which the others are divided. */
#include "prelude/cpu_lanes.cl"

#include "filters/gaussian_terms.cl"

#define MAX_TAPS 63
/* Rows that are blurred down together, so that they share their loads. */
#define ROWS 4
/* Vectors whose sums run side by side, since each waits for its own last step. */
#define DOWN_RUN (LANES / 4)
#define ALONG_RUN 4
#define STRIP_VECTORS (STRIP_COLUMNS / LANES)
#define LINE_FLOATS (STRIP_COLUMNS + MAX_TAPS + 1 + ALONG_RUN * LANES)

typedef struct {
    float taps[MAX_TAPS + 2 * (ROWS - 1)]; /* between ROWS - 1 zeros on either side */
    long row_starts[MAX_TAPS + ROWS - 1];
    int size, left, width, columns, mirror;
    /* Entry i of a line is the blur down column left - size / 2 + i. */
    float lines[ROWS][LINE_FLOATS];
} window;

/* An image may be narrower than a vector. */
HELPER lanes load_some(const __global float *start, int count)
{
    if (count == LANES) {
        return lanes_load(start);
    }
    lanes_array some = {lanes_of(0.0f)};
#pragma nounroll
    for (int lane = 0; lane < count; lane++) {
        some.lane[lane] = start[lane];
    }
    return some.all;
}

/* Blurs down `vectors` vectors of `count` columns each, to entry `entry` of the lines. `vectors` is
 * a constant. */
HELPER void blur_down_run(window *at, const __global float *top, const bool presence,
                          const int vectors, int count, int entry)
{
    lanes sums[ROWS][DOWN_RUN] = {{lanes_of(0.0f)}};
#pragma nounroll
    for (int step = 0; step < at->size + ROWS - 1; step++) {
        const __global float *start = top + at->row_starts[step];
#pragma unroll
        for (int v = 0; v < DOWN_RUN; v++) {
            if (v < vectors) {
                const lanes term = blur_term(load_some(start + v * LANES, count), presence);
#pragma unroll
                for (int row = 0; row < ROWS; row++) {
                    sums[row][v] += term * at->taps[step + ROWS - 1 - row];
                }
            }
        }
    }
#pragma unroll
    for (int i = 0; i < ROWS * DOWN_RUN; i++) {
        const int row = i / DOWN_RUN, v = i % DOWN_RUN;
        if (v < vectors) {
            fetch_ahead(top + at->row_starts[at->size + ROWS - 2] + (row + 1L) * at->columns +
                        v * LANES);
            *(unaligned_lanes *)(at->lines[row] + entry + v * LANES) = sums[row][v];
        }
    }
}

/* Gives the lines' entries from `from` to `to`, which lie beyond the image, those of the columns
 * that stand for them. */
HELPER void copy_border(window *at, int from, int to)
{
    const int first = at->left - at->size / 2;
#pragma nounroll
    for (int i = from; i < to; i++) {
        const int source = border_position(first + i, at->columns, at->mirror) - first;
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            at->lines[row][i] = at->lines[row][source];
        }
    }
}

HELPER void blur_down(window *at, const __global float *plane, const bool presence)
{
    const int first = at->left - at->size / 2, count = at->width + at->size - 1;
    const int from = max(-first, 0), to = min(count, at->columns - first);
    int i = from;
    for (; i + DOWN_RUN * LANES <= to; i += DOWN_RUN * LANES) {
        blur_down_run(at, plane + first + i, presence, DOWN_RUN, LANES, i);
    }
    for (; i < to; i += LANES) {
        i = max(min(i, to - LANES), from); /* the last vector overlaps */
        blur_down_run(at, plane + first + i, presence, 1, min(to - i, LANES), i);
    }
    copy_border(at, 0, from);
    copy_border(at, to, count);
}

HELPER void blur_along_run(const window *at, const float *line, lanes *blurred)
{
    lanes sums[ALONG_RUN] = {0.0f};
#pragma nounroll
    for (int tap = 0; tap < at->size; tap++) {
#pragma unroll
        for (int v = 0; v < ALONG_RUN; v++) {
            sums[v] +=
                *(const unaligned_lanes *)(line + v * LANES + tap) * at->taps[ROWS - 1 + tap];
        }
    }
#pragma unroll
    for (int v = 0; v < ALONG_RUN; v++) {
        blurred[v] = sums[v];
    }
}

/* What is known of one row of the strip. */
typedef struct {
    lanes weight[STRIP_VECTORS], best[STRIP_VECTORS], winner[STRIP_VECTORS], shares[STRIP_VECTORS];
} contest;

/* Blurs a line of class c, and enters it for its row. `own` is the row in any plane, and
 * `filtered`, which may be null, in the class's. */
HELPER void enter_class(const window *at, const float *line, int c, contest *row,
                        const __global float *own, __global float *filtered)
{
    for (int first = 0; first * LANES < at->width; first += ALONG_RUN) {
        lanes blurred[ALONG_RUN];
        blur_along_run(at, line + first * LANES, blurred);
#pragma unroll
        for (int v = 0; v < ALONG_RUN; v++) {
            const lanes best = c == 0 ? lanes_of(-INFINITY) : row->best[first + v];
            row->winner[first + v] =
                lanes_select(blurred[v] > best, lanes_of((float)c), row->winner[first + v]);
            row->best[first + v] = lanes_max(blurred[v], best);
            if (filtered) {
                row->shares[first + v] = blurred[v] / row->weight[first + v];
            }
        }
    }
    for (int i = 0; filtered && i < at->width; i++) {
        filtered[i] = own[i] == own[i] ? ((float *)row->shares)[i] : NAN;
    }
}

HELPER void filter_rows(window *at, int top, int count, SMOOTH_PARAMETERS)
{
    const long plane = (long)rows * columns, place = (long)top * columns + at->left;
    contest contests[ROWS];
#pragma nounroll
    for (int step = 0; step < size + ROWS - 1; step++) {
        at->row_starts[step] = (long)border_position(top + step - size / 2, rows, mirror) * columns;
    }
    /* Dividing all classes alike doesn't change the winner. */
    if (filtered) {
        blur_down(at, probabilities, true);
        for (int row = 0; row < count; row++) {
            for (int v = 0; v * LANES < at->width; v += ALONG_RUN) {
                blur_along_run(at, at->lines[row] + v * LANES, contests[row].weight + v);
            }
        }
    }
    for (int c = 0; c < classes; c++) {
        blur_down(at, probabilities + c * plane, false);
        for (long row = 0, start = place; row < count; row++, start += columns) {
            enter_class(at, at->lines[row], c, &contests[row], probabilities + start,
                        filtered ? filtered + c * plane + start : 0);
        }
    }
    for (long row = 0, start = place; row < count; row++, start += columns) {
        const __global float *own = probabilities + start;
        for (int i = 0; i < at->width; i++) {
            winners[start + i] =
                own[i] == own[i] ? (uchar)(int)((float *)contests[row].winner)[i] : BW_NO_WINNER;
        }
    }
}

KERNEL(1) smooth(SMOOTH_PARAMETERS)
{
    const int across = (columns + STRIP_COLUMNS - 1) / STRIP_COLUMNS;
    const int strip = first_group + group_index(), top = strip / across * STRIP_ROWS;
    const int left = strip % across * STRIP_COLUMNS, height = min(STRIP_ROWS, rows - top);
    window at = {.size = size,
                 .left = left,
                 .width = min(STRIP_COLUMNS, columns - left),
                 .columns = columns,
                 .mirror = mirror};
    for (int tap = 0; tap < size; tap++) {
        at.taps[ROWS - 1 + tap] = taps[tap];
    }
    for (int row = 0; row < height; row += ROWS) {
        filter_rows(&at, top + row, min(ROWS, height - row), probabilities, rows, columns, classes,
                    taps, size, mirror, filtered, winners, first_group);
    }
}
