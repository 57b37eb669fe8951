/* What every variant of the KNN filter does with a pixel. */
#include "filters/knn_cells.h"
#include "prelude/lanes.cl"
#include "winner.h"

/* How many classes' sums stay in registers. */
#define CLASS_BLOCK (CLASSES < 8 ? CLASSES : 8)

/* One of the squares that an index cuts the image into, as far as it lies in the image. */
typedef struct {
    int top, left, height, width;
    long first; /* how many pixels the squares before it have */
} square;

HELPER square square_at(int index, int rows, int columns, int side)
{
    const int across = (columns - 1) / side + 1;
    const int top = index / across * side, left = index % across * side;
    const int height = min(side, rows - top);
    const square found = {top, left, height, min(side, columns - left),
                          (long)top * columns + (long)left * height};
    return found;
}

/* The squared distance. Every variant rounds it in just this way, so all of them find the same
 * neighbours. The offsets are whole numbers, whose sum of squares is exact up to 4096 pixels. */
HELPER lanes knn_distance(lanes guide_offset, lanes row_offset, lanes column_offset, float weight)
{
    const lanes pixels = fma(row_offset, row_offset, column_offset * column_offset);
    return fma(guide_offset, guide_offset, pixels * weight);
}

HELPER void write_invalid(int place, long plane, __global float *filtered, __global uchar *winners)
{
    winners[place] = BW_NO_WINNER;
#pragma unroll 1
    for (int c = 0; filtered && c < CLASSES; c++) {
        filtered[c * plane + place] = NAN;
    }
}
