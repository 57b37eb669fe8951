/* How CPU variants sweep. A work-item takes every so-manyth block of pixels, lists those that are
 * due, and visits them VISITED at a time, which each kernel file defines. It has a copy of the
 * totals to itself. */
#include "cluster/sweep.cl"
#include "prelude/cpu_lanes.cl"

#include "cluster/due_cpu.cl"

#define MOST_BLOCK_PIXELS 2048

/* How far ahead of its visit a row is fetched: about so many floats, and at most so many rows. */
#define LEAD_FLOATS 1024
#define MOST_LEAD 64

/* A row is read SPAN floats at a time. */
#if SHORT_PITCH
#define SPAN SHORT_PITCH
#else
#define SPAN LANES
#endif
typedef PASTE(float, SPAN) span;
typedef PASTE(long, SPAN) __attribute__((aligned(8))) span_totals;
#define SPANS(row) ((const __global span *)(row))

/* A span for each of LANES pixels. */
typedef union {
    span of_pixel[LANES];
    lanes vectors[SPAN];
} span_block;

HELPER int lead_rows(const bw_sweep_view view)
{
    return min(LEAD_FLOATS / view.pitch + 1, MOST_LEAD);
}

HELPER void fetch_row(int pixel, SWEEP_PARAMETERS)
{
#pragma nounroll
    for (int column = 0; column < view.pitch; column += BW_LINE_FLOATS) {
        fetch_ahead(matrix_row(pixel, SWEEP_ARGUMENTS) + column);
    }
}

HELPER void add_span(__global long *totals, int index, span terms)
{
    ((__global span_totals *)totals)[index] += PASTE(convert_long, SPAN)(terms);
}

/* Each pixel's sum, in its lane. The block is used up. */
HELPER lanes sums_of(span_block *block)
{
    lanes *vectors = block->vectors;
#pragma unroll
    for (int count = SPAN / 2; count > 0; count /= 2) {
#pragma unroll
        for (int i = 0; i < count; i++) {
            const lanes a = vectors[2 * i], b = vectors[2 * i + 1];
            vectors[i] = (lanes)(a.even, b.even) + (lanes)(a.odd, b.odd);
            keep_whole(vectors[i]);
        }
    }
    return vectors[0];
}

/* Takes `count` pixels, up to VISITED, and fetches the rows of later ones. The list goes on for at
 * least VISITED + MOST_LEAD, by repeating its last pixel. */
HELPER void visit(const int *due, int count, SWEEP_PARAMETERS);

HELPER void sweep_blocks(SWEEP_PARAMETERS)
{
    limit_table known;
    gather_limits(&known, SWEEP_ARGUMENTS);
    int due[MOST_BLOCK_PIXELS + VISITED + MOST_LEAD];
    /* Every item has as many blocks. */
    const int rounds = (view.pixels - 1) / (group_count() * MOST_BLOCK_PIXELS) + 1;
    const int block = (view.pixels - 1) / (group_count() * rounds) + 1;
    for (int first = group_index() * block; first < view.pixels; first += group_count() * block) {
        const int count =
            list_due(&known, first, min(first + block, view.pixels), due, SWEEP_ARGUMENTS);
        if (count == 0) {
            continue;
        }
        const int last = due[count - 1];
        for (int i = 0; i < VISITED + MOST_LEAD; i++) {
            due[count + i] = last;
        }
#pragma nounroll
        for (int i = 0; i < min(count, lead_rows(view)); i++) {
            fetch_row(due[i], SWEEP_ARGUMENTS);
        }
#pragma nounroll
        for (int i = 0; i < count; i += VISITED) {
            visit(due + i, min(count - i, VISITED), SWEEP_ARGUMENTS);
        }
    }
}

/* A SHORT_PITCH, unless it is 0, tells the compiler the pitch: looping would take longer than such
 * a row. */
KERNEL(1) sweep(SWEEP_PARAMETERS)
{
    bw_sweep_view fixed = view;
    fixed.pitch = SHORT_PITCH ? SHORT_PITCH : view.pitch;
    sweep_blocks(matrix, labels, keys, rules, table, rivals, totals, fixed);
}
