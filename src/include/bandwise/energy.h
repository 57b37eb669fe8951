/* Energy and power, from the machine's sensors or an external meter's log. It needs no device.
 *
 *     bw_energy *energy;
 *     bw_energy_usage usage;
 *     bw_energy_start(NULL, &energy, &error);
 *     bw_energy_measure_idle(energy, 0);
 *     bw_energy_region_begin(energy, "work", &error);
 *     ...
 *     bw_energy_region_end(energy, "work", &error);
 *     bw_energy_stop(energy);
 *     bw_energy_region(energy, "work", &usage, &error);
 *     ... usage.total.joules, if usage.total.state == BW_ENERGY_MEASURED ...
 *     bw_energy_destroy(energy);
 *
 * A thread of the library's reads the sensors. A bw_energy belongs to one of the caller's threads
 * at a time, and the strings that it gives last until it is destroyed. Sensors see the whole
 * machine, other programs included. A number that isn't known is NaN, never zero. */
#ifndef BANDWISE_ENERGY_H
#define BANDWISE_ENERGY_H

#include <bandwise/status.h>

#include <stdbool.h>
#include <stdint.h>

#define BW_ENERGY_MAX_RAILS 32

typedef struct bw_energy_options {
    double interval;        /* seconds between readings, 0.001 to 10; slow sensors get fewer */
    const char *sysfs_root; /* NULL: $BANDWISE_SYSFS_ROOT, else "/sys" */
    const char *nvml;       /* NULL: $BANDWISE_NVML, else the driver's library. "": none */
    /* A CSV file of times and watts, which may still be growing. It becomes the total.
     * NULL: $BANDWISE_METER_LOG. "": none. */
    const char *meter_log;
    const char *meter_column; /* its heading. NULL: $BANDWISE_METER_COLUMN, else the only power */
} bw_energy_options;

typedef struct bw_energy bw_energy;

BW_API bw_energy_options bw_energy_defaults(void);

/* Finds the sensors and starts reading them. Finding none is no failure: every figure is then
 * "not measured", with the reason, and no thread runs. `options` may be NULL. */
BW_API bw_status bw_energy_start(const bw_energy_options *options, bw_energy **energy,
                                 bw_error *error);

/* Takes a last reading and ends the thread. Figures up to now stay available. */
BW_API void bw_energy_stop(bw_energy *energy);

/* Stops if need be. Accepts NULL. */
BW_API void bw_energy_destroy(bw_energy *energy);

typedef struct bw_energy_rail {
    const char *name;   /* such as "VDD_GPU" or "package-0"; unique, and safe in CSV and HTML */
    const char *source; /* "ina3221", "rapl", "nvml", "amdgpu" or "meter" */
    bool in_total;      /* the total is the sum of these rails, of which none contains another */
    double shortest_seconds; /* a span must last this long to get a figure */
    double idle_watts;
    const char *problem; /* why it can't be read now, else NULL */
} bw_energy_rail;

typedef struct bw_energy_rails {
    int32_t count;
    bw_energy_rail rails[BW_ENERGY_MAX_RAILS];
    const char *covers;      /* the total's rails, such as "package-0 + gpu-0"; NULL if none */
    const char *problem;     /* why there is no total, else NULL */
    double shortest_seconds; /* for the total; 0 if there is none */
    double idle_watts;       /* of the total */
} bw_energy_rails;

BW_API void bw_energy_list_rails(bw_energy *energy, bw_energy_rails *rails);

/* Sleeps while the sensors see the idle machine, which figures "above idle" are then taken against.
 * With `seconds` 0 it takes as long as they need: 0.3 to 1.2 s, or up to 15 s for a meter. It
 * returns at once if no sensor can be read, and early if a signal is handled. */
BW_API void bw_energy_measure_idle(bw_energy *energy, double seconds);

typedef enum bw_energy_state {
    BW_ENERGY_NOT_MEASURED,
    BW_ENERGY_TOO_SHORT, /* for the sensor, which would show the power of the time around it */
    BW_ENERGY_MEASURED
} bw_energy_state;

/* "not measured", "too short" or "measured". */
BW_API const char *bw_energy_state_name(bw_energy_state state);

typedef struct bw_energy_figure {
    bw_energy_state state;
    const char *reason; /* NULL if measured */
    int64_t samples;    /* readings in that time; for the total, those of its least read rail */
    double joules;
    double joules_above_idle; /* noise can make it negative */
    double mean_watts, peak_watts;
} bw_energy_figure;

typedef struct bw_energy_usage {
    double start, end; /* of the first span and the last, as bw_energy_now() gives them */
    double seconds;
    bw_energy_figure total;
    bw_energy_figure rails[BW_ENERGY_MAX_RAILS]; /* in the order of bw_energy_list_rails() */
} bw_energy_usage;

/* Seconds since 1970, on a clock that doesn't jump when the machine's is set. */
BW_API double bw_energy_now(const bw_energy *energy);

/* What was used between two such times. It waits for a meter's log that is a little behind. */
BW_API void bw_energy_between(bw_energy *energy, double start, double end, bw_energy_usage *usage);

/* Regions may nest and overlap, and the spans of one name add up. Marking reads no sensor. A region
 * is too short if its mean span is, however often it recurs: put a region around the whole loop. */
BW_API bw_status bw_energy_region_begin(bw_energy *energy, const char *name, bw_error *error);
BW_API bw_status bw_energy_region_end(bw_energy *energy, const char *name, bw_error *error);

/* The regions in order of first use; NULL past the last one. */
BW_API const char *bw_energy_region_name(const bw_energy *energy, int32_t index);

/* What a region's ended spans used. With `name` NULL, all from the start until now or the stop. */
BW_API bw_status bw_energy_region(bw_energy *energy, const char *name, bw_energy_usage *usage,
                                  bw_error *error);

typedef struct bw_energy_sample {
    double time;
    double total_watts;
    double watts[BW_ENERGY_MAX_RAILS];
} bw_energy_sample;

/* Live power: the mean over the latest `seconds` of readings, or with 0 the latest reading. */
BW_API void bw_energy_latest(bw_energy *energy, double seconds, bw_energy_sample *sample);

/* A JSON object with `joules`, `seconds`, `rails` and the rest, as text to free(). */
BW_API bw_status bw_energy_json(const bw_energy_rails *rails, const bw_energy_usage *usage,
                                char **text, bw_error *error);

#endif
