/* The inside of a bw_energy. */
#ifndef BW_HOST_ENERGY_SAMPLER_H
#define BW_HOST_ENERGY_SAMPLER_H

#include "host/energy/sensors.h"
#include "host/energy/spans.h"

#include <pthread.h>

/* A sensor smears each end of a span over about one period. A span of this many keeps the error
 * below a tenth of the change in power there. */
#define BW_SHORTEST_PERIODS 10

typedef struct bw_energy_named_region {
    const char *name;
    double start; /* NaN unless it is open */
    bw_spans spans;
    struct bw_energy_named_region *next;
} bw_energy_named_region;

/* Seconds, from any origin. */
typedef struct bw_energy_clock {
    double (*now)(void);
    double unix_offset;
} bw_energy_clock;

struct bw_energy {
    bw_energy_clock clock;
    double interval;

    /* The caller's alone, so that marking never waits for a sensor. */
    bw_time_span life; /* it ends at infinity until the stop */
    bw_time_span idle;
    bw_energy_named_region *regions;
    bw_arena *arena;
    bool has_thread;
    pthread_t thread;

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t wake;
    bool stopped;
    bw_sensors sensors;
    struct bw_meter *meter;
};

/* bw_energy_start() on any clock and with no thread: the caller calls bw_energy_tick(). */
bw_status bw_energy_open(const bw_energy_options *options, bw_energy_clock clock,
                         bw_energy **energy, bw_error *error);

/* Both need the lock. One reads the sensors that are due, and the other those whose readings end
 * before `time`. */
void bw_energy_tick(bw_energy *energy);
void bw_energy_catch_up(bw_energy *energy, double time);

#endif
