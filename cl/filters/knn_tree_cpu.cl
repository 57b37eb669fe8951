/* The exact KNN filter on a CPU, through k-d trees. A work-item takes BW_TREE_QUERIES points of one
 * tile, a leaf at a time: they lie close together, and so have much the same candidates.
 *
 * The leaves next to their own give each query a squared radius that surely holds its neighbours.
 * Every other point within some query's radius is then gathered, and the nearest are chosen. */
#include "filters/knn_tree_index_cpu.cl"

typedef struct {
    const __global bw_knn_box *boxes;
    const __global bw_knn_point *points;
    int home; /* tile */
    walk start;
    float side, weight;
    int wanted;
    uint seen, seen_count; /* the points that were gathered first */
} search;

HELPER lanes gap_to(const __global bw_knn_box *box, int axis, lanes position)
{
    return position - lanes_min(lanes_max(position, box->low[axis]), box->high[axis]);
}

/* Rounding never makes a point seem nearer than its box. */
HELPER bool is_in_reach(const search *index, const queries *ask, long at)
{
    const __global bw_knn_box *box = index->boxes + at;
    return lanes_any(knn_distance(gap_to(box, 0, ask->guide), gap_to(box, 1, ask->row),
                                  gap_to(box, 2, ask->column), index->weight) <= ask->bound);
}

HELPER void gather_leaf(const search *index, const queries *ask, uint first, candidates *list)
{
    if (first - index->seen < index->seen_count) {
        return;
    }
    long count = list->count;
#pragma unroll
    for (int i = 0; i < LANES; i++) {
        const lanes distance = distance_to(ask, index->points + first + i, index->weight);
        count += offer(list, count, distance, first + i, ask->bound);
    }
    list->count = count;
}

/* Replaces the last of `count` waiting branches by its children that are in reach, or gathers them
 * if they are leaves. Returns how many then wait. */
HELPER long open_branch(const search *index, const queries *ask, uint *waiting, long count,
                        candidates *list)
{
    const long others = --count;
    const __global bw_knn_box *branch = index->boxes + waiting[count];
#pragma nounroll
    for (long at = branch->first, end = at + branch->children; at < end; at++) {
        waiting[count] = at;
        count += is_in_reach(index, ask, at);
    }
#pragma nounroll
    while (branch->has_leaves && count > others) {
        gather_leaf(index, ask, index->boxes[waiting[--count]].first, list);
    }
    return count;
}

/* So many candidates show that the bound is loose, and are worth a better one. */
HELPER int plenty_after(const search *index, const candidates *list)
{
    return min(2 * list->count + 16 * index->wanted + 64, ROOM - BW_TREE_FAN * LANES);
}

/* Starts the list with the points that were seen first, and bounds the queries if they suffice. */
HELPER bool gather_seen(const search *index, queries *ask, candidates *list)
{
    lanes_int farthest = 0;
    list->count = index->seen_count;
#pragma unroll 4
    for (long i = 0; i < index->seen_count; i++) {
        list->distances[i] = distance_to(ask, index->points + index->seen + i, index->weight);
        list->points[i] = index->seen + i;
        farthest = int_max(lanes_as_int(list->distances[i]), farthest);
    }
    if (list->count < index->wanted) {
        return false;
    }
    ask->bound = rough_bound(list, index->wanted, int_min(farthest, as_int(FLT_MAX)));
    return true;
}

/* Leaves exactly the wanted neighbours of each query within its bound. */
HELPER void find_neighbours(const search *index, queries *ask, candidates *list)
{
    int plenty = gather_seen(index, ask, list) ? plenty_after(index, list) : index->wanted;
    walk at = index->start;
    uint waiting[MOST_WAITING];
    waiting[0] = index->home;
    long count = 1;
    for (bool more = true; more; plenty = plenty_after(index, list)) {
        while (more && list->count <= plenty) {
            const queries there = moved(ask, &at, index->side);
            count = open_branch(index, &there, waiting, count, list);
            while (count == 0 && (more = walk_on(&at, ask, index->side, index->weight))) {
                const queries next = moved(ask, &at, index->side);
                waiting[0] = index->home + walk_offset(&at);
                count = is_in_reach(index, &next, waiting[0]);
            }
        }
        ask->bound = select_nearest(list, index->points, index->wanted, ask->bound, more);
    }
}

/* As FILTER_PARAMETERS, but the pixels that are searched for are a rectangle. */
KERNEL(1)
filter(const __global bw_knn_box *restrict boxes, const __global bw_knn_point *restrict points,
       const __global int *restrict sorted, int rows, int columns, int wanted, int skip_self,
       float weight, __global float *restrict filtered, __global uchar *restrict winners,
       __global float *restrict bounds, int side, int items_per_tile, int core_top, int core_left,
       int core_bottom, int core_right, int first_group)
{
    const int item = first_group + group_index(), home = item / items_per_tile;
    search index = {boxes, points, home,  start_walk(home, rows, columns, side),
                    side,  weight, wanted};
    const averaging results = {points,   sorted,  wanted, skip_self, (long)rows * columns,
                               filtered, winners, bounds};
    const square own = tile_at(home, rows, columns, side);
    const int count = boxes[home].points, start = item % items_per_tile * BW_TREE_QUERIES;
    /* Some four times the wanted points, in a run that is likely to be a branch or part of one. */
    const int run = max(1 << (32 - clz(4 * wanted - 1)), LANES);
    candidates list;

    for (int done = start; done < min(start + BW_TREE_QUERIES, count); done += LANES) {
        const int used = min(LANES, count - done);
        queries ask = load_queries(points + own.first + done, used, FLT_MAX);
        const lanes_int row = own.top + to_lanes_int(ask.row),
                        column = own.left + to_lanes_int(ask.column);
        if (lanes_any((row >= core_top) & (row < core_bottom) & (column >= core_left) &
                      (column < core_right))) {
            const int seen = max(min(done & -run, ((count + LANES - 1) & -LANES) - run), 0);
            index.seen = own.first + seen;
            index.seen_count = min(run, count - seen);
            find_neighbours(&index, &ask, &list);
            write_results(&results, own.first + done, used, &list, ask.bound);
        }
    }
}
