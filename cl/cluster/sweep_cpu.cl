/* How CPU variants sweep. A work-item takes every so-manyth block of pixels, lists those that are
 * due, and visits them VISITED at a time: usually one, with the bands in lanes. It has a copy of
 * the totals to itself. */
#define LANES 8
#include "cluster/sweep.cl"
#include "prelude/lanes.cl"

#define SWEEP_BLOCK 2048
#ifndef VISITED
#define VISITED 1
#endif
#define FETCH_DISTANCE (VISITED + 5)

/* BW_ROW_MULTIPLE floats of a row. */
typedef float16 span;
#define SPANS(row) ((const __global span *)(row))

HELPER float4 fold_span(span value)
{
    const float8 eight = value.lo + value.hi;
    return eight.lo + eight.hi;
}

HELPER float span_sum(span value)
{
    return lanes_sum(value.lo + value.hi);
}

HELPER void add_span(__global long *totals, int index, span terms)
{
    __global long8 *halves = (__global long8 *)totals + 2 * index;
    halves[0] += convert_long8(terms.lo);
    halves[1] += convert_long8(terms.hi);
}

/* Each kernel file defines this. It takes the first VISITED of `count` pixels, or all. */
HELPER void visit(const int *due, int count, SWEEP_PARAMETERS);

KERNEL(1) sweep(SWEEP_PARAMETERS)
{
    int due[SWEEP_BLOCK];
    for (int first = group_index() * SWEEP_BLOCK; first < view.pixels;
         first += group_count() * SWEEP_BLOCK) {
        int count = 0;
        for (int pixel = first, end = min(first + SWEEP_BLOCK, view.pixels); pixel < end; pixel++) {
            due[count] = pixel;
            count += is_due(pixel, SWEEP_ARGUMENTS);
        }
#pragma nounroll
        for (int i = -FETCH_DISTANCE; count > 0 && i < count; i++) {
            const __global float *ahead =
                matrix_row(due[min(i + FETCH_DISTANCE, count - 1)], SWEEP_ARGUMENTS);
#pragma nounroll
            for (int column = 0; column < view.pitch; column += BW_ROW_MULTIPLE) {
                fetch_ahead(ahead + column);
            }
            if (i >= 0 && i % VISITED == 0) {
                visit(due + i, count - i, SWEEP_ARGUMENTS);
            }
        }
    }
}
