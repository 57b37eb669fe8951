/* The monitor's picture: a strip for the total and one for each rail, over one time axis. */
#ifndef BW_CLI_STRIP_CHART_H
#define BW_CLI_STRIP_CHART_H

#include "terminal.h"

#include <bandwise/energy.h>

typedef struct strip {
    float watts[MOST_COLUMNS]; /* a ring of the latest steps */
    double joules, seconds, peak_watts;
} strip;

/* It starts zeroed, but for `interval`. */
typedef struct strip_chart {
    double interval; /* seconds to a step, which is a column */
    int64_t steps;
    double seconds;
    int first_shown; /* where the window can't hold every strip */
    strip total, rails[BW_ENERGY_MAX_RAILS];
} strip_chart;

void strip_chart_add(strip_chart *chart, const bw_energy_sample *sample, double seconds);
void strip_chart_draw(strip_chart *chart, const bw_energy_rails *rails, terminal *screen);

#endif
