/* The KNN filter's distances, from a query to a point and to a cell of the index. */
#include "filters/knn_cells.cl"
#include "filters/knn_far.h"

/* A point's key is its squared distance's bits and then its place, so keys are distinct and sort as
 * neighbours do. */
HELPER ulong key_at(float distance, int place)
{
    return ((ulong)as_uint(distance) << 32) | (uint)place;
}

/* The last key at a squared distance. */
HELPER ulong key_within(float distance)
{
    return key_at(distance, -1);
}

HELPER float key_distance(ulong key)
{
    return as_float((uint)(key >> 32));
}

HELPER lanes gap_to_cell(lanes position)
{
    return lanes_max(lanes_max(-position, position - (float)(BW_CELL_SIDE - 1)), lanes_of(0.0f));
}

/* How far in guide value a point of the cell can be from a query and yet within its squared
 * `bound`; negative infinity if none can. The query's position is counted from the cell's corner.
 */
HELPER lanes cell_reach(const __global bw_knn_cell *cell, lanes guide, lanes row, lanes column,
                        lanes bound, float weight)
{
    const lanes spare = bound * BW_KNN_SAFETY -
                        knn_distance(lanes_of(0.0f), gap_to_cell(row), gap_to_cell(column), weight);
    const lanes gap =
        lanes_max(lanes_max(cell->least - guide, guide - cell->greatest), lanes_of(0.0f));
    return lanes_select(gap * gap <= spare, sqrt(lanes_abs(spare)), lanes_of(-INFINITY));
}

/* The most pixels that a row or column within a squared bound can be away, capped to an int. */
HELPER int pixel_reach(float bound, float weight)
{
    const float reach = sqrt(bound * BW_KNN_SAFETY / weight) * BW_KNN_SAFETY;
    return reach < 2.0e9f ? (int)reach : INT_MAX;
}

/* x to the power 2/3, to within a few percent: it divides the exponent. Counts grow as the 3/2
 * power of a squared radius, so this makes them linear in it. */
HELPER lanes rough_two_thirds(lanes x)
{
    return bits_as_lanes(to_lanes_int(to_lanes(lanes_as_int(x)) * (2.0f / 3.0f)) + 0x1527d27d);
}

/* A squared radius that should hold `target` points, given that `bound` holds only `count`. */
HELPER lanes grow_bound(lanes bound, lanes count, float target)
{
    const lanes growth = rough_two_thirds(target / (count + 0.5f));
    return lanes_min(bound * lanes_min(lanes_max(growth, lanes_of(1.05f)), lanes_of(6.0f)),
                     lanes_of(FLT_MAX));
}

/* The squared radius between `low` and `high`, which hold those counts, that should hold `target`.
 */
HELPER lanes interpolate_bound(lanes low, lanes low_count, lanes high, lanes high_count,
                               float target)
{
    const lanes below = rough_two_thirds(low_count);
    const lanes share =
        (rough_two_thirds(lanes_of(target)) - below) / (rough_two_thirds(high_count) - below);
    return lanes_min(low + share * (high - low), high);
}
