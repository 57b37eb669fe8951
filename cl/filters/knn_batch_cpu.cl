/* What the KNN filter's two searches on a CPU share: a vector of queries, the walk over the squares
 * around theirs, and the mean of their neighbours. */
#include "filters/knn_select_cpu.cl"

typedef struct {
    lanes guide, row, column; /* within their square */
    lanes bound;              /* squared radius */
} queries;

/* As FILTER_PARAMETERS describes them. */
typedef struct {
    const __global bw_knn_point *points;
    const __global int *sorted;
    int wanted, skip_self;
    long plane;
    __global float *filtered;
    __global uchar *winners;
    __global float *bounds;
} averaging;

/* A position in the walk over squares, in rings from home outwards. */
typedef struct {
    int top, bottom, left, right; /* the image's squares, counted from home */
    int ring, down, across;
} walk;

/* Probabilities are summed as whole multiples of the inverse of this, so that the order in which
 * the neighbours are found doesn't show. */
HELPER float fixed_scale(int wanted)
{
    return 1u << (clz(wanted) - 1);
}

HELPER void write_point(bw_knn_point point, long index, const __global float *probabilities,
                        long plane, int wanted, __global bw_knn_point *points, __global int *sorted)
{
    points[index] = point;
#pragma unroll 4
    for (int c = 0; c < CLASSES; c++) {
        sorted[index * CLASSES + c] =
            probabilities[c * plane + point.place] * fixed_scale(wanted) + 0.5f;
    }
}

/* Spare lanes repeat the last of the `count` points. */
HELPER queries load_queries(const __global bw_knn_point *points, int count, float bound)
{
    lanes_array guide, row, column;
#pragma unroll
    for (int lane = 0; lane < LANES; lane++) {
        const __global bw_knn_point *point = points + min(lane, count - 1);
        guide.lane[lane] = point->guide;
        row.lane[lane] = point->row;
        column.lane[lane] = point->column;
    }
    return (queries){guide.all, row.all, column.all, lanes_of(bound)};
}

/* The same queries, as seen from the square that a walk is at. */
HELPER queries moved(const queries *ask, const walk *at, float side)
{
    return (queries){ask->guide, ask->row - at->down * side, ask->column - at->across * side,
                     ask->bound};
}

HELPER lanes distance_to(const queries *ask, const __global bw_knn_point *point, float weight)
{
    return knn_distance(ask->guide - point->guide, ask->row - point->row,
                        ask->column - point->column, weight);
}

HELPER walk start_walk(int home, int rows, int columns, int side)
{
    const int across = (columns - 1) / side + 1, top = -(home / across), left = -(home % across);
    return (walk){top, (rows - 1) / side + top, left, across - 1 + left};
}

/* How far from home's index the square in hand is. */
HELPER int walk_offset(const walk *at)
{
    return at->down * (at->right - at->left + 1) + at->across;
}

/* Moves to the next square, and says whether there is one that the queries may reach. */
HELPER bool walk_on(walk *at, const queries *ask, float side, float weight)
{
    do {
        const bool whole_row = abs(at->down) == at->ring;
        at->across += whole_row ? 1 : 2 * at->ring;
        if (at->across <= min(at->ring, at->right)) {
            continue;
        }
        if (++at->down > min(at->ring, at->bottom)) {
            const lanes to_edge = lanes_min(lanes_min(ask->row, ask->column) + 1.0f,
                                            side - lanes_max(ask->row, ask->column));
            if (at->ring == max(max(-at->top, at->bottom), max(-at->left, at->right)) ||
                !lanes_any(knn_distance(0.0f, to_edge + at->ring * side, 0.0f, weight) <=
                           ask->bound)) {
                return false;
            }
            at->down = max(-++at->ring, at->top);
        }
        at->across = abs(at->down) == at->ring ? max(-at->ring, at->left) : -at->ring;
    } while (at->across < at->left);
    return true;
}

/* Sums CLASS_BLOCK classes' probabilities, from `first`, over the points within `bound`. */
HELPER void sum_neighbours(const candidates *list, const __global int *sorted, int first,
                           lanes bound, lanes_array *sums)
{
    lanes_int own[CLASS_BLOCK] = {0};
#pragma unroll 2
    for (int i = 0; i < list->count; i++) {
        const lanes_mask member = list->distances[i] <= bound;
        const __global int *probability = sorted + (long)list->points[i] * CLASSES + first;
#pragma unroll
        for (int c = 0; c < CLASS_BLOCK; c++) {
            own[c] = lanes_select(member, own[c] + probability[c], own[c]);
        }
    }
#pragma unroll
    for (int c = 0; c < CLASS_BLOCK; c++) {
        sums[first + c].all_int = own[c];
    }
}

/* For the `count` points from `first`, whose neighbours are the candidates within `bound`. */
HELPER void write_results(const averaging *to, long first, int count, const candidates *list,
                          lanes bound)
{
    const __global bw_knn_point *own = to->points + first;
    lanes_array sums[CLASSES], mean, winner = {0.0f}, radius = {bound};
#pragma nounroll
    for (int c = 0; c < CLASSES; c += CLASS_BLOCK) {
        sum_neighbours(list, to->sorted, min(c, CLASSES - CLASS_BLOCK), bound, sums);
    }
    const float whole = fixed_scale(to->wanted) * (to->wanted - to->skip_self);
    lanes best = -1.0f;
#pragma nounroll
    for (int c = 0; c < CLASSES; c++) {
#pragma nounroll
        for (int lane = 0; to->skip_self && lane < count; lane++) {
            sums[c].lane_int[lane] -= to->sorted[(first + lane) * CLASSES + c];
        }
        mean.all = to_lanes(sums[c].all_int) / whole;
        winner.all_int = lanes_select(mean.all > best, (lanes_int)(c), winner.all_int);
        best = lanes_max(mean.all, best);
#pragma nounroll
        for (int lane = 0; to->filtered && lane < count; lane++) {
            to->filtered[c * to->plane + own[lane].place] = mean.lane[lane];
        }
    }
#pragma nounroll
    for (int lane = 0; lane < count; lane++) {
        to->winners[own[lane].place] = winner.lane_int[lane];
    }
#pragma nounroll
    for (int lane = 0; to->bounds && lane < count; lane++) {
        to->bounds[own[lane].place] = radius.lane[lane];
    }
}
