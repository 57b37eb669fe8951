/* The exact KNN filter on a CPU, through the index of cells. A work-item takes one cell, and its
 * points a vector at a time: being next to each other in guide value, they have much the same
 * candidates.
 *
 * It guesses each query's squared radius, gathers every point within it from the cells around, and
 * tries a larger one if there are too few. So a guess costs time but never changes the result. */
#include "filters/knn_index_cpu.cl"
#include "filters/knn_reach.cl"

typedef struct {
    const __global bw_knn_cell *home;
    const __global bw_knn_point *points;
    walk start;
    int wanted;
    float weight;
} search;

/* Adds the points of a cell that are within some query's bound. */
HELPER void gather_cell(const search *index, const __global bw_knn_cell *cell, queries ask,
                        candidates *list)
{
    const lanes reach = cell_reach(cell, ask.guide, ask.row, ask.column, ask.bound, index->weight);
    if (!lanes_any(reach >= 0.0f)) {
        return;
    }
    const int low = cell_bucket(cell, -lanes_greatest(reach - ask.guide));
    const int high = cell_bucket(cell, lanes_greatest(reach + ask.guide));
    long count = list->count;
#pragma nounroll
    for (long i = cell->first + cell->before[low], end = cell->first + cell->before[high + 1];
         i < end; i++) {
        count +=
            offer(list, count, distance_to(&ask, index->points + i, index->weight), i, ask.bound);
    }
    list->count = count;
}

/* Leaves exactly the wanted neighbours of each query within its bound. */
HELPER void find_neighbours(const search *index, queries *ask, candidates *list)
{
    walk at = index->start;
    list->count = 0;
    for (bool more = true; more;) {
        while (more && list->count <= ROOM - BW_CELL_PIXELS) {
            gather_cell(index, index->home + walk_offset(&at), moved(ask, &at, BW_CELL_SIDE), list);
            more = walk_on(&at, ask, BW_CELL_SIDE, index->weight);
        }
        const lanes_int count = count_within(list, ask->bound);
        const lanes_mask lacking = (count < index->wanted) & (ask->bound < FLT_MAX);
        if (!more && lanes_any(lacking)) {
            const lanes grown = grow_bound(ask->bound, to_lanes(count), 1.5f * index->wanted);
            ask->bound = lanes_select(lacking, grown, ask->bound);
            at = index->start;
            list->count = 0;
            more = true;
        } else {
            ask->bound = select_nearest(list, index->points, index->wanted, ask->bound, more);
        }
    }
}

KERNEL(1) filter(FILTER_PARAMETERS)
{
    const int home = core_cell(first_group + group_index(), core_first, core_across, columns);
    const search index = {cells + home, points, start_walk(home, rows, columns, BW_CELL_SIDE),
                          wanted, weight};
    const averaging results = {points,   sorted,  wanted, skip_self, (long)rows * columns,
                               filtered, winners, bounds};
    const int first = cells[home].first, count = cells[home].before[BW_CELL_BUCKETS];
    candidates list;
    /* Pixels of one value would fill a disc of about a third of this squared radius. */
    const float least_guess = weight * wanted * 0.45f + weight;
    float guess = 8.0f * least_guess;

    for (int done = 0; done < count; done += LANES) {
        const int used = min(LANES, count - done);
        queries ask = load_queries(points + first + done, used, guess);
        find_neighbours(&index, &ask, &list);
        write_results(&results, first + done, used, &list, ask.bound);
        guess =
            clamp(lanes_sum(ask.bound) * (GUESS_PERCENT / 100.0f / LANES), least_guess, FLT_MAX);
    }
}
