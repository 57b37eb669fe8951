/* The exact KNN filter with one query for each work-group of GROUP items. They gather the points up
 * to a trial key into local memory until there are from `wanted` to ROOM of them, rank those, and
 * then sum a class each, nearest first, so the order of gathering doesn't show. */
#include "filters/knn_query.cl"

/* Adds the points of a run that this item is to look at. `*count` goes on past ROOM. */
HELPER void gather_run(const query *ask, const __global bw_knn_point *points, point_run run,
                       ulong trial, __local int *count, __local ulong *keys, __local int *gathered)
{
    for (int i = run.first + item_index(); i < run.end; i += GROUP) {
        const ulong key = key_of(ask, run.row, run.column, points[i]);
        if (key <= trial) {
            const int slot = atomic_add(count, 1);
            if (slot < ROOM) {
                keys[slot] = key;
                gathered[slot] = i;
            }
        }
    }
}

HELPER void rank_points(const __local ulong *keys, const __local int *gathered, int count,
                        int wanted, __local int *nearest)
{
    for (int slot = item_index(); slot < count; slot += GROUP) {
        const ulong key = keys[slot];
        int rank = 0;
        for (int other = 0; other < count; other++) {
            rank += keys[other] < key;
        }
        if (rank < wanted) {
            nearest[rank] = gathered[slot];
        }
    }
}

KERNEL(GROUP) filter(FILTER_PARAMETERS)
{
    LOCAL_ARRAY(ulong, keys, ROOM);
    LOCAL_ARRAY(int, gathered, ROOM);
    LOCAL_ARRAY(int, nearest, ROOM);
    LOCAL_ARRAY(point_run, runs, GROUP);
    LOCAL_ARRAY(float, means, CLASSES);
    LOCAL_ARRAY(int, counter, 1);
    const int index = first_group + group_index();
    const int home = core_cell(index / BW_CELL_PIXELS, core_first, core_across, columns);
    const int rank = index % BW_CELL_PIXELS;
    const __global bw_knn_cell *cell = cells + home;
    if (rank >= cell->before[BW_CELL_BUCKETS]) {
        return;
    }
    const query ask = make_query(points[cell->first + rank], home, rows, columns, weight);
    const float target = 1.5f * (float)wanted + 4.0f;
    bracket known = {0, 0, 0, 0, 0};
    ulong trial = key_within(first_guess(cell, points, rank, target, weight));
    if (item_index() == 0) {
        counter[0] = 0;
    }

    /* Each turn takes GROUP cells of the trial's window. */
    int count = 0;
    for (int done = 0;;) {
        const cell_window window = window_of(&ask, key_distance(trial));
        const int batch = min(GROUP, window.count - done);
        if (item_index() < batch) {
            runs[item_index()] =
                run_of(&ask, cells, window, done + item_index(), key_distance(trial));
        }
        group_barrier();
        for (int r = 0; r < batch; r++) {
            gather_run(&ask, points, runs[r], trial, counter, keys, gathered);
        }
        group_barrier();
        count = counter[0];
        done += batch;
        group_barrier();
        if (done == window.count && count <= ROOM && is_enough(trial, count, wanted)) {
            break;
        }
        if (done == window.count || count > ROOM) {
            trial = next_trial(&known, trial, count, target);
            done = 0;
            if (item_index() == 0) {
                counter[0] = 0;
            }
        }
    }
    rank_points(keys, gathered, count, wanted, nearest);
    group_barrier();

    for (int c = item_index(); c < CLASSES; c += GROUP) {
        float sum = 0.0f;
        for (int i = skip_self; i < min(wanted, count); i++) {
            sum += sorted[(long)nearest[i] * CLASSES + c];
        }
        means[c] = sum / (float)(wanted - skip_self);
        if (filtered) {
            filtered[c * ((long)rows * columns) + ask.point.place] = means[c];
        }
    }
    group_barrier();
    if (item_index() == 0) {
        int winner = 0;
        for (int c = 1; c < CLASSES; c++) {
            winner = means[c] > means[winner] ? c : winner;
        }
        winners[ask.point.place] = (uchar)winner;
        if (bounds) {
            bounds[ask.point.place] = key_distance(trial);
        }
    }
}
