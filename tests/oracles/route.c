#include "terrain.h"

#include <math.h>
#include <stdlib.h>

double oracle_step_cost(const double *costs, int64_t columns, int64_t from, int64_t to)
{
    const int64_t down = llabs(from / columns - to / columns);
    const int64_t across = llabs(from % columns - to % columns);
    const double cost = (costs[from] + costs[to]) / 2 * sqrt((double)(down + across));
    return down <= 1 && across <= 1 && isfinite(cost) ? cost : INFINITY;
}

/* Bellman and Ford's method: improve every cell from its neighbours until none changes. */
double *oracle_route_costs(const double *costs, int64_t rows, int64_t columns, int64_t start)
{
    const int64_t cells = rows * columns;
    double *best = oracle_allocate(cells, sizeof *best);
    for (int64_t cell = 0; cell < cells; cell++) {
        best[cell] = cell == start ? 0 : INFINITY;
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (int64_t i = 0; i < 9 * cells; i++) {
            const int64_t to = i / 9, from = to + (i % 9 / 3 - 1) * columns + i % 3 - 1;
            if (from >= 0 && from < cells) {
                const double cost = best[from] + oracle_step_cost(costs, columns, from, to);
                changed |= cost < best[to];
                best[to] = fmin(best[to], cost);
            }
        }
    }
    return best;
}
