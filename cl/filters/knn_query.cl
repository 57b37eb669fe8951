/* One query of the KNN filter, as the GPU variants search for it.
 *
 * The search brackets the K-th key between one that has too few points up to it and
 * one that has too many, and counts the points up to each trial by walking the cells in reach. */
#include "filters/knn_index.cl"
#include "filters/knn_reach.cl"

typedef struct {
    bw_knn_point point;
    int cell_row, cell_column;
    int cell_rows, cell_columns; /* of the image */
    float weight;
} query;

/* The cells that a walk visits, row by row. */
typedef struct {
    int top, left, width, count;
} cell_window;

/* The points of one cell that may be in reach, and the query's position from that cell's corner. */
typedef struct {
    int first, end;
    float row, column;
} point_run;

typedef struct {
    ulong low, high; /* 0: not known yet */
    int low_count, high_count;
    int trials;
} bracket;

HELPER query make_query(bw_knn_point point, int cell, int rows, int columns, float weight)
{
    const int across = cells_along(columns);
    const query made = {point, cell / across, cell % across, cells_along(rows), across, weight};
    return made;
}

/* A squared radius that should hold `target` points, from how closely the guide values of the
 * query's own cell lie around its own, which is point `rank` of that cell. */
HELPER float first_guess(const __global bw_knn_cell *cell, const __global bw_knn_point *points,
                         int rank, float target, float weight)
{
    const int low = max(rank - 12, 0), high = min(rank + 12, cell->before[BW_CELL_BUCKETS] - 1);
    const float span = fabs(points[cell->first + high].guide - points[cell->first + low].guide);
    const float volume = BW_CELL_PIXELS * span / (sqrt(weight) * (float)(high - low + 1));
    const float as_ball = rough_two_thirds(target * volume * 0.2387f), as_disc = target * 0.3183f;
    return fmin(weight * fmax(as_ball, as_disc), FLT_MAX);
}

HELPER cell_window window_of(const query *ask, float bound)
{
    const int reach = min(pixel_reach(bound, ask->weight), INT_MAX - BW_CELL_SIDE);
    const int row = (int)ask->point.row, column = (int)ask->point.column, last = BW_CELL_SIDE - 1;
    const int top = max(ask->cell_row - (reach + last - row) / BW_CELL_SIDE, 0);
    const int left = max(ask->cell_column - (reach + last - column) / BW_CELL_SIDE, 0);
    const int bottom = min(ask->cell_row + (reach + row) / BW_CELL_SIDE, ask->cell_rows - 1);
    const int right =
        min(ask->cell_column + (reach + column) / BW_CELL_SIDE, ask->cell_columns - 1);
    const cell_window window = {top, left, right - left + 1,
                                (right - left + 1) * (bottom - top + 1)};
    return window;
}

HELPER point_run run_of(const query *ask, const __global bw_knn_cell *cells, cell_window window,
                        int index, float bound)
{
    const int row = window.top + index / window.width, column = window.left + index % window.width;
    const __global bw_knn_cell *cell = cells + row * ask->cell_columns + column;
    point_run run = {0, 0, ask->point.row + (float)((ask->cell_row - row) * BW_CELL_SIDE),
                     ask->point.column + (float)((ask->cell_column - column) * BW_CELL_SIDE)};
    const float reach = cell_reach(cell, ask->point.guide, run.row, run.column, bound, ask->weight);
    if (reach >= 0.0f) {
        run.first = cell->first + cell->before[cell_bucket(cell, ask->point.guide - reach)];
        run.end = cell->first + cell->before[cell_bucket(cell, ask->point.guide + reach) + 1];
    }
    return run;
}

HELPER ulong key_of(const query *ask, float row, float column, bw_knn_point point)
{
    const float distance = knn_distance(ask->point.guide - point.guide, row - point.row,
                                        column - point.column, ask->weight);
    return key_at(distance, point.place);
}

/* Whether a count says that no larger trial can help. */
HELPER bool is_enough(ulong trial, int count, int wanted)
{
    return count >= wanted || key_distance(trial) >= FLT_MAX;
}

/* Notes a trial that had too few or too many points, and gives one that should have `target`. */
HELPER ulong next_trial(bracket *known, ulong trial, int count, float target)
{
    if ((float)count < target) {
        known->low = trial;
        known->low_count = count;
    } else {
        known->high = trial;
        known->high_count = count;
    }
    const float low = key_distance(known->low);
    if (!known->high) {
        return key_within(grow_bound(fmax(low, 1.0e-30f), (float)count, target));
    }
    /* Ties and clumps defeat interpolation, but halving the keys always ends. */
    const ulong between = key_within(interpolate_bound(
        low, (float)known->low_count, key_distance(known->high), (float)known->high_count, target));
    const bool trusted = ++known->trials <= 4 && between > known->low && between < known->high;
    return trusted ? between : known->low + (known->high - known->low) / 2;
}
