/* An external meter, followed through the log that its software writes. */
#ifndef BW_HOST_ENERGY_METER_H
#define BW_HOST_ENERGY_METER_H

#include "host/energy/sensors.h"

typedef struct bw_meter bw_meter;

/* Adds the meter's rail and reads what the log holds so far. It lives in the sensors' arena. */
bw_status bw_meter_open(bw_sensors *sensors, const char *path, const char *column, bw_meter **meter,
                        bw_error *error);

/* Reads the lines that were added since. Accepts NULL. */
void bw_meter_follow(bw_meter *meter);

/* Gives a log that is still growing a moment to reach `time`. It needs the lock. */
void bw_meter_await(bw_energy *energy, double time);

#endif
