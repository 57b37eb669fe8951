/* The Jetsons' INA3221 chips, each with three channels, under either of their drivers. */
#include "host/energy/sysfs.h"

#include <stdio.h>
#include <string.h>

/* As reported for a Nano, and assumed where the driver doesn't say. */
#define USUAL_PERIOD 0.054

typedef struct driver {
    int first_channel;
    const char *label, *files[2];
    double scale;
} driver;

static const driver iio = {0, "rail_name_%d", {"in_power%d_input"}, 1e-3};
static const driver hwmon = {1, "in%d_label", {"in%d_input", "curr%d_input"}, 1e-6};

static double period_of(bw_sensors *sensors, const char *folder)
{
    double milliseconds = 0;
    const char *path = bw_sysfs_path(sensors, folder, "update_interval", 0);
    return bw_sysfs_integer(path, &milliseconds, NULL) == BW_OK && milliseconds > 0
               ? milliseconds / 1e3
               : USUAL_PERIOD;
}

static bw_status add_chip(bw_sensors *sensors, const char *folder, const driver *kind,
                          bw_error *error)
{
    for (int channel = kind->first_channel; channel < kind->first_channel + 3; channel++) {
        char name[BW_SYSFS_TEXT_SIZE];
        bw_sensor sensor = {.name = name,
                            .source = "ina3221",
                            .scope = BW_SCOPE_BOARD,
                            .period = period_of(sensors, folder),
                            .read = bw_sysfs_read_watts,
                            .scale = kind->scale};
        for (int i = 0; i < 2 && kind->files[i]; i++) {
            sensor.files[i] = bw_sysfs_path(sensors, folder, kind->files[i], channel);
        }
        const char *label = bw_sysfs_path(sensors, folder, kind->label, channel);
        if (bw_sysfs_text(label, name, NULL) != BW_OK) {
            /* A rail without its name means nothing: each reading fails as the name did. */
            sensor.files[0] = label;
            snprintf(name, sizeof name, "channel %d", channel);
        }
        if (bw_sysfs_exists(label) && *name && strcmp(name, "NC") != 0) {
            BW_TRY(bw_sensors_add(sensors, &sensor, error));
        }
    }
    return BW_OK;
}

static bw_status add_iio_chip(bw_sensors *sensors, const char *folder, bw_error *error)
{
    return add_chip(sensors, folder, &iio, error);
}

static bw_status add_hwmon_chip(bw_sensors *sensors, const char *folder, bw_error *error)
{
    return add_chip(sensors, folder, &hwmon, error);
}

bw_status bw_find_ina3221(bw_sensors *sensors, bw_error *error)
{
    /* Some releases have both names for one folder. */
    const int32_t before = sensors->count;
    BW_TRY(bw_sysfs_visit(sensors, "bus/i2c/drivers/ina3221x/*/iio:device*", add_iio_chip, error));
    if (sensors->count == before) {
        BW_TRY(
            bw_sysfs_visit(sensors, "bus/i2c/drivers/ina3221x/*/iio_device", add_iio_chip, error));
    }
    return bw_sysfs_visit(sensors, "bus/i2c/drivers/ina3221/*/hwmon/hwmon*", add_hwmon_chip, error);
}
