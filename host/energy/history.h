/* One rail's readings, as energy against time, in bounded memory. */
#ifndef BW_HOST_ENERGY_HISTORY_H
#define BW_HOST_ENERGY_HISTORY_H

#include <stdbool.h>
#include <stdint.h>

/* When a history is this long, every other point goes. That keeps its sums and its peaks. */
#define BW_HISTORY_LIMIT (1 << 17)

typedef struct bw_history_point {
    double time;
    double joules, blind_seconds; /* since the first point */
    int64_t readings;             /* likewise */
    float watts, peak_watts;      /* now, and since the point before */
} bw_history_point;

typedef struct bw_history {
    bw_history_point *points; /* to free() */
    int64_t count, room;
} bw_history;

/* Adds a reading later than the last; false if memory runs out. `joules` were used since that one;
 * NaN joins the two powers by a straight line. A blind step is one whose energy is only a guess. */
bool bw_history_add(bw_history *history, double time, double watts, double joules, bool blind);

/* The point at any time, from a history that isn't empty. Past either end the power holds, and the
 * time is blind. */
bw_history_point bw_history_at(const bw_history *history, double time);

/* How many points are no later than `time`. */
int64_t bw_history_rank(const bw_history *history, double time);

#endif
