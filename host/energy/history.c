#include "host/energy/history.h"

#include "host/arena.h"

#include <math.h>

static void thin(bw_history *history)
{
    bw_history_point *points = history->points;
    int64_t kept = 1;
    for (int64_t i = 2; i < history->count; i += 2) {
        points[i].peak_watts = fmaxf(points[i].peak_watts, points[i - 1].peak_watts);
        points[kept++] = points[i];
    }
    points[kept] = points[history->count - 1];
    history->count = kept + 1;
}

static bool make_room(bw_history *history)
{
    if (history->count == BW_HISTORY_LIMIT) {
        thin(history);
    }
    return history->count < history->room || BW_LIST_GROW(history->points, history->room);
}

bool bw_history_add(bw_history *history, double time, double watts, double joules, bool blind)
{
    if (!make_room(history)) {
        return false;
    }
    bw_history_point point = {.time = time, .watts = (float)watts, .peak_watts = (float)watts};
    if (history->count) {
        const bw_history_point *last = &history->points[history->count - 1];
        const double seconds = time - last->time;
        point.joules =
            last->joules + (isnan(joules) ? (last->watts + watts) / 2 * seconds : joules);
        point.blind_seconds = last->blind_seconds + (blind ? seconds : 0);
        point.readings = last->readings;
    }
    point.readings++;
    history->points[history->count++] = point;
    return true;
}

int64_t bw_history_rank(const bw_history *history, double time)
{
    int64_t low = 0, high = history->count;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (history->points[middle].time <= time) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

bw_history_point bw_history_at(const bw_history *history, double time)
{
    const int64_t rank = bw_history_rank(history, time);
    bw_history_point point = history->points[rank ? rank - 1 : 0];
    const double seconds = time - point.time;
    if (rank == 0 || rank == history->count) {
        point.joules += point.watts * seconds;
        point.blind_seconds += seconds;
        point.readings -= rank == 0;
    } else {
        const bw_history_point *next = &history->points[rank];
        const double share = seconds / (next->time - point.time);
        point.joules += share * (next->joules - point.joules);
        point.blind_seconds += share * (next->blind_seconds - point.blind_seconds);
        point.watts += (float)share * (next->watts - point.watts);
    }
    point.time = time;
    return point;
}
