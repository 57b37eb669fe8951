/* From readings to joules and watts, or to the reason why there are none. */
#include "host/energy/meter.h"
#include "host/energy/sampler.h"
#include "host/numbers.h"

#include <math.h>

/* The share of the time that may be without readings, besides a period at its ends. */
#define MOST_BLIND 0.01
/* Fewer points than this to a span mean that the thread was starved or the history thinned. */
#define LEAST_POINTS 5

const char *bw_energy_state_name(bw_energy_state state)
{
    return state == BW_ENERGY_MEASURED    ? "measured"
           : state == BW_ENERGY_TOO_SHORT ? "too short"
                                          : "not measured";
}

typedef struct tally {
    double seconds, joules, blind_seconds, peak_watts;
    int64_t readings, points;
} tally;

static tally add_up(const bw_history *history, const bw_spans *spans)
{
    tally sum = {0};
    for (int64_t i = 0; i < spans->sums.kept; i++) {
        const bw_time_span span = spans->kept[i];
        const bw_history_point first = bw_history_at(history, span.start);
        const bw_history_point last = bw_history_at(history, span.end);
        sum.seconds += span.end - span.start;
        sum.joules += last.joules - first.joules;
        sum.blind_seconds += last.blind_seconds - first.blind_seconds;
        sum.readings += last.readings - first.readings;
        const int64_t end = bw_history_rank(history, span.end);
        for (int64_t point = bw_history_rank(history, span.start); point < end; point++) {
            sum.peak_watts = fmax(sum.peak_watts, history->points[point].peak_watts);
            sum.points++;
        }
    }
    return sum;
}

/* A virtual machine may show counters that never move. */
static bool is_frozen(const bw_sensor *sensor)
{
    const bw_history *history = &sensor->history;
    return !isnan(sensor->counter) && history->points[history->count - 1].joules == 0;
}

static bw_energy_figure measure_rail(const bw_sensor *sensor, const bw_spans *spans)
{
    const char *fault =
        sensor->last_fault ? sensor->last_fault : "there are no readings for part of that time";
    if (!sensor->history.count) {
        return bw_no_energy(BW_ENERGY_NOT_MEASURED, fault, 0);
    }
    const tally sum = add_up(&sensor->history, spans);
    const bw_span_sums *all = &spans->sums;
    if (sum.blind_seconds > MOST_BLIND * sum.seconds + sensor->period) {
        return bw_no_energy(BW_ENERGY_NOT_MEASURED, fault, sum.readings);
    }
    if (!(all->seconds >= BW_SHORTEST_PERIODS * sensor->period * (double)bw_max(all->count, 1))) {
        return bw_no_energy(BW_ENERGY_TOO_SHORT, "too short for the sensor", sum.readings);
    }
    if (sum.points < LEAST_POINTS * all->count) {
        return bw_no_energy(BW_ENERGY_TOO_SHORT, "too few readings fell within it", sum.readings);
    }
    if (is_frozen(sensor)) {
        return bw_no_energy(BW_ENERGY_NOT_MEASURED, "the energy counter never moves", sum.readings);
    }
    const double watts = sum.joules / sum.seconds;
    return (bw_energy_figure){.state = BW_ENERGY_MEASURED,
                              .samples = sum.readings,
                              .joules = watts * all->seconds,
                              .mean_watts = watts,
                              .peak_watts = fmax(sum.peak_watts, watts)};
}

/* Rails peak at different times, so they are added at each reading of one of them. */
static double peak_of_total(const bw_sensors *sensors, const bw_sensor *lead, const bw_spans *spans)
{
    double peak = 0;
    for (int64_t i = 0; i < spans->sums.kept; i++) {
        const int64_t end = bw_history_rank(&lead->history, spans->kept[i].end);
        for (int64_t at = bw_history_rank(&lead->history, spans->kept[i].start); at < end; at++) {
            const bw_history_point *point = &lead->history.points[at];
            double watts = point->peak_watts;
            for (const bw_sensor *other = lead + 1; other < sensors->sensors + sensors->count;
                 other++) {
                watts += other->in_total ? bw_history_at(&other->history, point->time).watts : 0;
            }
            peak = fmax(peak, watts);
        }
    }
    return peak;
}

static bw_energy_figure measure_total(const bw_sensors *sensors, const bw_spans *spans,
                                      const bw_energy_figure *rails)
{
    if (sensors->problem) {
        return bw_no_energy(BW_ENERGY_NOT_MEASURED, sensors->problem, 0);
    }
    bw_energy_figure total = {.state = BW_ENERGY_MEASURED, .samples = INT64_MAX};
    const bw_sensor *lead = NULL;
    for (int32_t i = 0; i < sensors->count; i++) {
        const bw_sensor *sensor = &sensors->sensors[i];
        if (!sensor->in_total) {
            continue;
        }
        total.samples = bw_min(total.samples, rails[i].samples);
        if (rails[i].state < total.state) {
            total = bw_no_energy(rails[i].state, rails[i].reason, total.samples);
        }
        lead = lead ? lead : sensor;
        total.joules += rails[i].joules;
        total.joules_above_idle += rails[i].joules_above_idle;
        total.mean_watts += rails[i].mean_watts;
    }
    if (total.joules == 0) {
        return bw_no_energy(BW_ENERGY_NOT_MEASURED, "the sensor reads zero throughout",
                            total.samples);
    }
    if (lead && total.state == BW_ENERGY_MEASURED) {
        total.peak_watts = fmax(peak_of_total(sensors, lead, spans), total.mean_watts);
    }
    return total;
}

static double idle_watts(bw_energy *energy, const bw_sensor *sensor)
{
    const bw_spans idle = bw_single_span(&energy->idle);
    return measure_rail(sensor, &idle).mean_watts;
}

void bw_spans_measure(const bw_spans *spans, bw_energy *energy, int64_t runs,
                      bw_energy_usage *usage)
{
    const bw_sensors *sensors = &energy->sensors;
    pthread_mutex_lock(&energy->lock);
    if (spans->sums.kept) {
        const double end = spans->kept[spans->sums.kept - 1].end;
        bw_energy_catch_up(energy, end);
        bw_meter_await(energy, end);
    }
    *usage = (bw_energy_usage){.start = spans->sums.extent.start,
                               .end = spans->sums.extent.end,
                               .seconds = spans->sums.seconds / (double)runs};
    for (int32_t i = 0; i < sensors->count; i++) {
        const bw_sensor *sensor = &sensors->sensors[i];
        bw_energy_figure *figure = &usage->rails[i];
        *figure = measure_rail(sensor, spans);
        figure->joules /= (double)runs;
        figure->joules_above_idle = figure->joules - idle_watts(energy, sensor) * usage->seconds;
    }
    usage->total = measure_total(sensors, spans, usage->rails);
    pthread_mutex_unlock(&energy->lock);
}

void bw_energy_between(bw_energy *energy, double start, double end, bw_energy_usage *usage)
{
    bw_time_span span = {start, fmax(start, end)};
    const bw_spans spans = bw_single_span(&span);
    bw_spans_measure(&spans, energy, 1, usage);
}

void bw_energy_list_rails(bw_energy *energy, bw_energy_rails *rails)
{
    const bw_sensors *sensors = &energy->sensors;
    pthread_mutex_lock(&energy->lock);
    *rails = (bw_energy_rails){.count = sensors->count,
                               .covers = sensors->covers,
                               .problem = sensors->problem,
                               .idle_watts = sensors->problem ? NAN : 0};
    for (int32_t i = 0; i < sensors->count; i++) {
        const bw_sensor *sensor = &sensors->sensors[i];
        const bw_energy_rail rail = {.name = sensor->name,
                                     .source = sensor->source,
                                     .in_total = sensor->in_total,
                                     .shortest_seconds = BW_SHORTEST_PERIODS * sensor->period,
                                     .idle_watts = idle_watts(energy, sensor),
                                     .problem = sensor->failing ? sensor->last_fault : NULL};
        rails->rails[i] = rail;
        if (rail.in_total) {
            rails->shortest_seconds = fmax(rails->shortest_seconds, rail.shortest_seconds);
            rails->idle_watts += rail.idle_watts;
            rails->problem =
                rails->problem || sensor->history.count ? rails->problem : rail.problem;
        }
    }
    pthread_mutex_unlock(&energy->lock);
}

static double latest_watts(const bw_sensor *sensor, double now, double seconds)
{
    const bw_history *history = &sensor->history;
    if (!history->count || is_frozen(sensor)) {
        return NAN;
    }
    /* A meter's clock may be a little ahead. */
    const bw_history_point *last = &history->points[bw_max(bw_history_rank(history, now) - 1, 0)];
    if (fabs(now - last->time) > bw_sensor_patience(sensor)) {
        return NAN;
    }
    const bw_history_point first =
        bw_history_at(history, fmax(last->time - seconds, history->points[0].time));
    return first.time < last->time && first.blind_seconds == last->blind_seconds
               ? (last->joules - first.joules) / (last->time - first.time)
               : last->watts;
}

void bw_energy_latest(bw_energy *energy, double seconds, bw_energy_sample *sample)
{
    const bw_sensors *sensors = &energy->sensors;
    pthread_mutex_lock(&energy->lock);
    *sample = (bw_energy_sample){bw_energy_now(energy), sensors->problem ? NAN : 0, {0}};
    for (int32_t i = 0; i < sensors->count; i++) {
        sample->watts[i] = latest_watts(&sensors->sensors[i], sample->time, seconds);
        sample->total_watts += sensors->sensors[i].in_total ? sample->watts[i] : 0;
    }
    pthread_mutex_unlock(&energy->lock);
}
