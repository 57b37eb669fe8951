/* The exact KNN filter with one query for each work-item, and no arrays but a few registers. The
 * items of a group take points that follow each other in one cell, so they walk much the same
 * runs. Each walk also keeps the FARTHEST keys within its trial, so a count that is over by less
 * than that ends the search. */
#include "filters/knn_query.cl"

#define FARTHEST 6

/* Counts the points up to `trial`, giving up past `plenty`. */
HELPER int count_points(const query *ask, const __global bw_knn_cell *cells,
                        const __global bw_knn_point *points, ulong trial, int plenty,
                        ulong *farthest)
{
#pragma unroll
    for (int r = 0; r < FARTHEST; r++) {
        farthest[r] = 0;
    }
    const cell_window window = window_of(ask, key_distance(trial));
    int count = 0;
    for (int index = 0; index < window.count && count <= plenty; index++) {
        const point_run run = run_of(ask, cells, window, index, key_distance(trial));
        for (int i = run.first; i < run.end; i++) {
            ulong key = key_of(ask, run.row, run.column, points[i]);
            count += key <= trial;
            if (key <= trial && key > farthest[FARTHEST - 1]) {
#pragma unroll
                for (int r = 0; r < FARTHEST; r++) {
                    const ulong nearer = key < farthest[r] ? key : farthest[r];
                    farthest[r] = key < farthest[r] ? farthest[r] : key;
                    key = nearer;
                }
            }
        }
    }
    return count;
}

/* The key of the last neighbour, or the last of all keys if there are too few. */
HELPER ulong find_last(const query *ask, const __global bw_knn_cell *cells,
                       const __global bw_knn_point *points, int wanted, float guess)
{
    bracket known = {0, 0, 0, 0, 0};
    ulong trial = key_within(guess), farthest[FARTHEST];
    for (;;) {
        const int count = count_points(ask, cells, points, trial, 4 * wanted + 64, farthest);
        const int excess = count - wanted;
        if (is_enough(trial, count, wanted) && excess < FARTHEST) {
            ulong last = farthest[0];
#pragma unroll
            for (int r = 1; r < FARTHEST; r++) {
                last = excess >= r ? farthest[r] : last;
            }
            return excess < 0 ? trial : last;
        }
        trial = next_trial(&known, trial, count, (float)wanted + 0.5f * (FARTHEST - 1));
        if (excess >= FARTHEST && excess < 2 * FARTHEST) {
            trial = farthest[FARTHEST - 1] - 1; /* sure to end it */
        }
    }
}

/* Sums CLASS_BLOCK classes from `first` over the points with keys from `nearest` to `last`. */
HELPER void sum_neighbours(const query *ask, const __global bw_knn_cell *cells,
                           const __global bw_knn_point *points, const __global float *sorted,
                           int first, ulong nearest, ulong last, float *sums)
{
#pragma unroll
    for (int c = 0; c < CLASS_BLOCK; c++) {
        sums[c] = 0.0f;
    }
    const cell_window window = window_of(ask, key_distance(last));
    for (int index = 0; index < window.count; index++) {
        const point_run run = run_of(ask, cells, window, index, key_distance(last));
        for (int i = run.first; i < run.end; i++) {
            const ulong key = key_of(ask, run.row, run.column, points[i]);
            if (key >= nearest && key <= last) {
#pragma unroll
                for (int c = 0; c < CLASS_BLOCK; c++) {
                    sums[c] += sorted[(long)i * CLASSES + first + c];
                }
            }
        }
    }
}

KERNEL(GROUP) filter(FILTER_PARAMETERS)
{
    const int groups_per_cell = BW_CELL_PIXELS / GROUP, index = first_group + group_index();
    const int home = core_cell(index / groups_per_cell, core_first, core_across, columns);
    const int rank = index % groups_per_cell * GROUP + item_index();
    const __global bw_knn_cell *cell = cells + home;
    if (rank >= cell->before[BW_CELL_BUCKETS]) {
        return;
    }
    const query ask = make_query(points[cell->first + rank], home, rows, columns, weight);
    const float guess = first_guess(cell, points, rank, (float)wanted + 0.5f * FARTHEST, weight);
    const ulong last = find_last(&ask, cells, points, wanted, guess);

    float best = -1.0f;
    int winner = 0;
    for (int block = 0; block < CLASSES; block += CLASS_BLOCK) {
        const int first = min(block, CLASSES - CLASS_BLOCK); /* the last block overlaps */
        float sums[CLASS_BLOCK];
        sum_neighbours(&ask, cells, points, sorted, first, skip_self ? key_within(0.0f) : 0, last,
                       sums);
#pragma unroll
        for (int c = 0; c < CLASS_BLOCK; c++) {
            const float mean = sums[c] / (float)(wanted - skip_self);
            winner = mean > best ? first + c : winner;
            best = fmax(mean, best);
            if (filtered) {
                filtered[(first + c) * ((long)rows * columns) + ask.point.place] = mean;
            }
        }
    }
    winners[ask.point.place] = (uchar)winner;
    if (bounds) {
        bounds[ask.point.place] = key_distance(last);
    }
}
