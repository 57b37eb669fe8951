#include "host/energy/sensors.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* No rail inside a computer, or on a Jetson, comes near these, so a reading above is garbage. */
#define MOST_WATTS 1e4
#define MOST_BOARD_WATTS 500
/* How many periods a straight line may bridge: after failed readings, and after none at all. */
#define BRIDGED_FAILURES 5
#define BRIDGED_SILENCE 10
#define BRIDGED_SECONDS 2.0

static bool is_taken(const bw_sensors *sensors, const char *name)
{
    for (int32_t i = 0; i < sensors->count; i++) {
        if (strcmp(sensors->sensors[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

bw_status bw_sensors_add(bw_sensors *sensors, const bw_sensor *sensor, bw_error *error)
{
    if (sensors->count == BW_ENERGY_MAX_RAILS) {
        sensors->problem = "the machine has more power rails than bandwise can hold";
        return BW_OK;
    }
    char *name = bw_arena_format(&sensors->arena, "%.40s", sensor->name);
    for (char *at = name; at && *at; at++) {
        const bool plain = (*at >= '0' && *at <= '9') || ((*at | 32) >= 'a' && (*at | 32) <= 'z');
        if (!plain && (at == name || !strchr(" _-+.:/()", *at))) {
            *at = '?';
        }
    }
    const char *unique = name;
    for (int32_t number = 2; unique && is_taken(sensors, unique); number++) {
        unique = bw_arena_format(&sensors->arena, "%s #%d", name, number);
    }
    if (!unique) {
        return BW_FAIL_MEMORY(error);
    }
    bw_sensor *added = &sensors->sensors[sensors->count++];
    *added = *sensor;
    added->name = unique;
    added->counter = NAN;
    return BW_OK;
}

void bw_sensor_fail(bw_sensors *sensors, bw_sensor *sensor, const char *message)
{
    /* Callers hold on to these texts, so a sensor that keeps failing gets no more of them. */
    if (!sensor->last_fault) {
        const char *kept = bw_arena_format(&sensors->arena, "%s", message);
        sensor->last_fault = kept ? kept : "out of memory";
    }
    sensor->failing = true;
}

static void refuse(bw_sensors *sensors, bw_sensor *sensor, const char *what)
{
    char message[128];
    snprintf(message, sizeof message, "%s: %s", sensor->name, what);
    bw_sensor_fail(sensors, sensor, message);
}

static bool is_impossible(const bw_sensor *sensor, bw_reading reading)
{
    const double most = sensor->scope == BW_SCOPE_BOARD ? MOST_BOARD_WATTS : MOST_WATTS;
    return reading.watts < 0 || (reading.watts > most && sensor->scope != BW_SCOPE_METER) ||
           reading.counter < 0 ||
           (sensor->counter_range > 0 && reading.counter > sensor->counter_range);
}

/* The joules since the last reading; NaN if there was none, or if the counter was reset. */
static double counted_joules(const bw_sensor *sensor, double counter, double seconds)
{
    double joules = counter - sensor->counter;
    joules += joules < 0 ? sensor->counter_range : 0;
    return joules >= 0 && joules <= MOST_WATTS * fmax(seconds, sensor->period) ? joules : NAN;
}

/* Over at least a period, since a counter moves in steps. */
static double counted_watts(const bw_sensor *sensor, double time, double joules)
{
    const bw_history *history = &sensor->history;
    const bw_history_point *last = &history->points[history->count - 1];
    const bw_history_point from = bw_history_at(history, fmin(last->time, time - sensor->period));
    return (last->joules + joules - from.joules) / (time - from.time);
}

double bw_sensor_patience(const bw_sensor *sensor)
{
    return sensor->failing ? BRIDGED_FAILURES * sensor->period
                           : fmax(BRIDGED_SILENCE * sensor->period, BRIDGED_SECONDS);
}

void bw_sensor_record(bw_sensors *sensors, bw_sensor *sensor, double time, bw_reading reading)
{
    bw_history *history = &sensor->history;
    const double seconds = history->count ? time - history->points[history->count - 1].time : 0;
    if (history->count && seconds <= 0) {
        return;
    }
    if (is_impossible(sensor, reading)) {
        refuse(sensors, sensor, "its sensor gave an impossible reading");
        return;
    }
    const double joules = counted_joules(sensor, reading.counter, seconds);
    const bool jumped = isnan(joules) && !isnan(sensor->counter);
    sensor->counter = reading.counter;
    if (isnan(reading.watts) && jumped) {
        refuse(sensors, sensor, "its energy counter jumped");
        sensor->counter = NAN;
        return;
    }
    if (isnan(reading.watts)) {
        const double held = history->count ? history->points[history->count - 1].watts : 0;
        reading.watts = isnan(joules) ? held : counted_watts(sensor, time, joules);
    }
    if (!bw_history_add(history, time, reading.watts, joules,
                        seconds > bw_sensor_patience(sensor))) {
        sensors->problem = "memory ran out while readings were being kept";
        sensor->counter = NAN;
    }
    sensor->failing = false;
}
