/* The exact KNN filter on a CPU. A work-item takes one cell, and its points eight at a time: being
 * next to each other in guide value, they have much the same candidates.
 *
 * It guesses each query's squared radius, gathers every point within it from the cells around, and
 * tries a larger one if there are too few. So a guess costs time but never changes the result. */
#include "filters/knn_select_cpu.cl"

#include "filters/knn_index_cpu.cl"

typedef struct {
    const __global bw_cell *cells;
    const __global bw_point *points;
    int cell_rows, cell_columns;
    int home_row, home_column; /* the work-item's cell */
    int wanted;
    float weight;
} search;

typedef struct {
    lanes guide, row, column; /* within the home cell */
    lanes bound;              /* squared radius */
} queries;

/* Adds the points of the cell at an offset from home that are within some query's bound. */
HELPER void gather_cell(const search *index, const queries *ask, int down, int right,
                        candidates *list)
{
    const lanes row = ask->row - (float)(down * BW_CELL_SIDE);
    const lanes column = ask->column - (float)(right * BW_CELL_SIDE);
    const __global bw_cell *cell =
        index->cells + (index->home_row + down) * index->cell_columns + index->home_column + right;
    const lanes reach = cell_reach(cell, ask->guide, row, column, ask->bound, index->weight);
    if (!lanes_any(reach >= 0.0f)) {
        return;
    }
    const int low = cell_bucket(cell, -lanes_greatest(reach - ask->guide));
    const int high = cell_bucket(cell, lanes_greatest(reach + ask->guide));
    long count = list->count;
#pragma nounroll
    for (long i = cell->first + cell->before[low], end = cell->first + cell->before[high + 1];
         i < end; i++) {
        const __global bw_point *point = index->points + i;
        const lanes distance = knn_distance(ask->guide - point->guide, row - point->row,
                                            column - point->column, index->weight);
        list->distances[count] = distance;
        list->points[count] = i;
        count += lanes_any(distance <= ask->bound);
    }
    list->count = count;
}

/* A position in the walk over cells, in square rings from home outwards. */
typedef struct {
    int ring, down, right;
} walk;

/* Goes on gathering until no cell is in reach (true) or the list is nearly full (false). */
HELPER bool gather(const search *index, const queries *ask, walk *at, candidates *list)
{
    const int top = -index->home_row, bottom = index->cell_rows - 1 + top;
    const int left = -index->home_column, right = index->cell_columns - 1 + left;
    const int reach = pixel_reach(lanes_greatest(ask->bound), index->weight);
    const int last_ring =
        min(cells_along(max(reach, 1)), max(max(-top, bottom), max(-left, right)));
    while (at->ring <= last_ring) {
        if (list->count > ROOM - BW_CELL_PIXELS) {
            return false;
        }
        if (at->right >= left && at->right <= right) {
            gather_cell(index, ask, at->down, at->right, list);
        }
        const bool whole_row = at->down == -at->ring || at->down == at->ring;
        at->right += whole_row ? 1 : 2 * at->ring;
        if (at->right > (whole_row ? min(at->ring, right) : at->ring)) {
            if (++at->down > min(at->ring, bottom)) {
                at->ring++;
                at->down = max(-at->ring, top);
            }
            const bool next_whole = at->down == -at->ring || at->down == at->ring;
            at->right = next_whole ? max(-at->ring, left) : -at->ring;
        }
    }
    return true;
}

/* Leaves exactly the wanted neighbours of each query within its bound. */
HELPER void find_neighbours(const search *index, queries *ask, candidates *list)
{
    walk at = {0, 0, 0};
    list->count = 0;
    for (;;) {
        const bool complete = gather(index, ask, &at, list);
        pad_candidates(list);
        const lanes_int count = count_within(list, ask->bound);
        const lanes_mask lacking = (count < index->wanted) & (ask->bound < FLT_MAX);
        if (complete && lanes_any(lacking)) {
            const lanes grown = grow_bound(ask->bound, to_lanes(count), 1.5f * index->wanted);
            ask->bound = lanes_select(lacking, grown, ask->bound);
            at = (walk){0, 0, 0};
            list->count = 0;
            continue;
        }
        ask->bound = select_nearest(list, index->points, index->wanted, ask->bound, count);
        if (!complete || CLASSES > 4) {
            drop_beyond(list, ask->bound);
        }
        if (complete) {
            return;
        }
    }
}

/* Sums CLASS_BLOCK classes' probabilities, from `first`, over the points beyond `floor` and within
 * `bound`. */
HELPER void sum_neighbours(const candidates *list, const __global float *sorted, int first,
                           float floor, lanes bound, lanes *sums)
{
    lanes own[CLASS_BLOCK];
#pragma unroll
    for (int c = 0; c < CLASS_BLOCK; c++) {
        own[c] = lanes_of(0.0f);
    }
#pragma unroll 2
    for (int i = 0; i < list->count; i++) {
        const lanes distance = list->distances[i];
        const lanes member =
            lanes_select((distance <= bound) & (distance > floor), lanes_of(1.0f), lanes_of(0.0f));
        const __global float *probability = sorted + (long)list->points[i] * CLASSES + first;
#pragma unroll
        for (int c = 0; c < CLASS_BLOCK; c++) {
            own[c] += member * probability[c];
        }
    }
#pragma unroll
    for (int c = 0; c < CLASS_BLOCK; c++) {
        sums[first + c] = own[c];
    }
}

KERNEL(1) filter(FILTER_PARAMETERS)
{
    const int across = cells_along(columns),
              home = core_cell(first_group + group_index(), core_first, core_across, columns);
    const search index = {cells,  points, cells_along(rows), across, home / across, home % across,
                          wanted, weight};
    const int first = cells[home].first, count = cells[home].before[BW_CELL_BUCKETS];
    const long plane = (long)rows * columns;
    candidates list;
    /* Pixels of one value would fill a disc of about a third of this squared radius. */
    const float least_guess = weight * wanted * 0.45f + weight;
    float guess = 8.0f * least_guess;

    for (int done = 0; done < count; done += LANES) {
        lanes_array guide, row, column, winner, mean;
#pragma unroll
        for (int lane = 0; lane < LANES; lane++) {
            const __global bw_point *point = points + first + min(done + lane, count - 1);
            guide.lane[lane] = point->guide;
            row.lane[lane] = point->row;
            column.lane[lane] = point->column;
        }
        queries ask = {guide.all, row.all, column.all, lanes_of(guess)};
        find_neighbours(&index, &ask, &list);
        guess = fmax(lanes_sum(ask.bound) * (GUESS_PERCENT / 100.0f / LANES), least_guess);

        lanes sums[CLASSES], best = lanes_of(-1.0f);
#pragma nounroll
        for (int c = 0; c < CLASSES; c += CLASS_BLOCK) {
            sum_neighbours(&list, sorted, min(c, CLASSES - CLASS_BLOCK), skip_self ? 0.0f : -1.0f,
                           ask.bound, sums);
        }
        const int lanes_used = min(LANES, count - done);
        winner.all_int = 0;
#pragma nounroll
        for (int c = 0; c < CLASSES; c++) {
            mean.all = sums[c] / (float)(wanted - skip_self);
            winner.all_int = lanes_select(mean.all > best, (lanes_int)(c), winner.all_int);
            best = lanes_max(mean.all, best);
#pragma nounroll
            for (int lane = 0; filtered && lane < lanes_used; lane++) {
                filtered[c * plane + points[first + done + lane].place] = mean.lane[lane];
            }
        }
#pragma nounroll
        for (int lane = 0; lane < lanes_used; lane++) {
            winners[points[first + done + lane].place] = winner.lane_int[lane];
        }
        const lanes_array bound = {ask.bound};
#pragma nounroll
        for (int lane = 0; bounds && lane < lanes_used; lane++) {
            bounds[points[first + done + lane].place] = bound.lane[lane];
        }
    }
}
