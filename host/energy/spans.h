/* Stretches of time that belong together, and the energy in them. */
#ifndef BW_HOST_ENERGY_SPANS_H
#define BW_HOST_ENERGY_SPANS_H

#include <bandwise/energy.h>

#include <math.h>

typedef struct bw_time_span {
    double start, end;
} bw_time_span;

/* Putting back an earlier one forgets the spans since. */
typedef struct bw_span_sums {
    int64_t count, kept;
    double seconds;
    bw_time_span extent;
} bw_span_sums;

typedef struct bw_spans {
    bw_span_sums sums;
    bw_time_span *kept; /* to free() */
    int64_t room;
} bw_spans;

/* It borrows `span`. */
static inline bw_spans bw_single_span(bw_time_span *span)
{
    return (bw_spans){{1, 1, span->end - span->start, *span}, span, 1};
}

static inline bw_energy_figure bw_no_energy(bw_energy_state state, const char *reason,
                                            int64_t samples)
{
    return (bw_energy_figure){state, reason, samples, NAN, NAN, NAN, NAN};
}

/* A span that falls between readings is only counted, so a fast loop takes no memory. So is one for
 * which memory runs out. */
void bw_spans_add(bw_spans *spans, const bw_energy *energy, bw_time_span span);

/* The spans that weren't kept are taken to have the mean power of the rest. Seconds and joules are
 * divided by `runs`. */
void bw_spans_measure(const bw_spans *spans, bw_energy *energy, int64_t runs,
                      bw_energy_usage *usage);

#endif
