/* The machine's power sensors: finding them, reading them, and which of them make the total. */
#ifndef BW_HOST_ENERGY_SENSORS_H
#define BW_HOST_ENERGY_SENSORS_H

#include "host/arena.h"
#include "host/energy/history.h"

#include <bandwise/energy.h>

/* What a rail feeds, which decides whether it may be added to another. */
typedef enum bw_rail_scope {
    BW_SCOPE_PART,       /* inside another rail */
    BW_SCOPE_BOARD,      /* one of a Jetson's, whose names tell what they feed */
    BW_SCOPE_PROCESSOR,  /* a CPU package or its memory */
    BW_SCOPE_INTEGRATED, /* a GPU whose sensor also sees the CPU around it */
    BW_SCOPE_CARD,
    BW_SCOPE_PLATFORM,
    BW_SCOPE_METER
} bw_rail_scope;

/* What a sensor lacks stays NaN. */
typedef struct bw_reading {
    double watts;
    double counter; /* joules */
} bw_reading;

typedef struct bw_sensor bw_sensor;
struct bw_sensor {
    const char *name, *source;
    bw_rail_scope scope;
    double period;        /* seconds between the sensor's own updates */
    double counter_range; /* joules at which its counter wraps; 0 if it doesn't */
    bw_status (*read)(const bw_sensor *sensor, bw_reading *reading, bw_error *error);
    const char *files[2]; /* for read() */
    void *handle;         /* likewise */
    double scale;         /* likewise */

    bool in_total;
    bw_history history;
    double next_time;       /* of a reading */
    double counter;         /* at the latest reading */
    bool failing;           /* since that reading */
    const char *last_fault; /* kept after it recovers, to explain the gap */
};

typedef struct bw_sensors {
    const char *root; /* of sysfs */
    int32_t count;
    bw_sensor sensors[BW_ENERGY_MAX_RAILS];
    const char *covers, *problem; /* as in bw_energy_rails */
    struct bw_nvml *nvml;
    bw_arena *arena;
} bw_sensors;

/* Adds a copy, under a name made harmless and unique. */
bw_status bw_sensors_add(bw_sensors *sensors, const bw_sensor *sensor, bw_error *error);

/* Each adds the sensors of one source, whether or not they can be read. */
bw_status bw_find_ina3221(bw_sensors *sensors, bw_error *error);
bw_status bw_find_rapl(bw_sensors *sensors, bw_error *error);
bw_status bw_find_amdgpu(bw_sensors *sensors, bw_error *error);
bw_status bw_find_nvml(bw_sensors *sensors, const char *library, bw_error *error);
void bw_nvml_close(struct bw_nvml *nvml);

/* NaN for what the driver doesn't give. */
typedef struct bw_card_state {
    double celsius, clock_mhz;
} bw_card_state;

unsigned bw_nvml_card_count(const struct bw_nvml *nvml); /* 0 for NULL */
bw_card_state bw_nvml_card_state(const struct bw_nvml *nvml, unsigned index);

/* Sets `in_total`, `covers` and `problem`, once every sensor has been tried. */
bw_status bw_sensors_choose_total(bw_sensors *sensors, bw_error *error);

/* Why the total says nothing of a processor, or else of a card; NULL if it does, or there is none.
 */
const char *bw_sensors_blind_spot(const bw_sensors *sensors, bool of_processor);

/* Adds a reading to the sensor's history. */
void bw_sensor_record(bw_sensors *sensors, bw_sensor *sensor, double time, bw_reading reading);

/* The longest gap after its latest reading that a straight line may bridge. */
double bw_sensor_patience(const bw_sensor *sensor);

/* Notes that a reading failed, and why. */
void bw_sensor_fail(bw_sensors *sensors, bw_sensor *sensor, const char *message);

#endif
