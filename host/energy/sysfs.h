/* Sensors whose readings are small files. */
#ifndef BW_HOST_ENERGY_SYSFS_H
#define BW_HOST_ENERGY_SYSFS_H

#include "host/energy/sensors.h"

enum { BW_SYSFS_TEXT_SIZE = 64 };

typedef bw_status (*bw_sysfs_visitor)(bw_sensors *sensors, const char *folder, bw_error *error);

/* Visits what matches a shell pattern under the root, in order of name. */
bw_status bw_sysfs_visit(bw_sensors *sensors, const char *pattern, bw_sysfs_visitor visit,
                         bw_error *error);

/* FOLDER/NAME, where `name` may hold a %d for `channel`. "" if memory has run out. */
const char *bw_sysfs_path(bw_sensors *sensors, const char *folder, const char *name, int channel);

bool bw_sysfs_exists(const char *path);

/* The file's first line. */
bw_status bw_sysfs_text(const char *path, char text[BW_SYSFS_TEXT_SIZE], bw_error *error);
bw_status bw_sysfs_integer(const char *path, double *value, bw_error *error);

/* A sensor's read(): `scale` times the numbers in its one or two `files`. */
bw_status bw_sysfs_read_watts(const bw_sensor *sensor, bw_reading *reading, bw_error *error);

#endif
