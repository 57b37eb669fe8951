/* The energy counters of Intel and AMD processors. */
#include "host/energy/sysfs.h"

#include <stdio.h>
#include <string.h>

static bw_status read_counter(const bw_sensor *sensor, bw_reading *reading, bw_error *error)
{
    double microjoules = 0;
    BW_TRY(bw_sysfs_integer(sensor->files[0], &microjoules, error));
    reading->counter = microjoules / 1e6;
    return BW_OK;
}

/* Memory is listed under a package, but is no part of that package's count. */
static bw_rail_scope scope_of(const char *name)
{
    if (strncmp(name, "psys", 4) == 0) {
        return BW_SCOPE_PLATFORM;
    }
    return strncmp(name, "package", 7) == 0 || strcmp(name, "dram") == 0 ? BW_SCOPE_PROCESSOR
                                                                         : BW_SCOPE_PART;
}

/* A zone is intel-rapl:N, and a part of it intel-rapl:N:M. */
static bw_status add_zone(bw_sensors *sensors, const char *folder, bw_error *error)
{
    char kind[BW_SYSFS_TEXT_SIZE], name[2 * BW_SYSFS_TEXT_SIZE];
    if (bw_sysfs_text(bw_sysfs_path(sensors, folder, "name", 0), kind, NULL) != BW_OK) {
        return BW_OK;
    }
    const char *zone = strchr(strrchr(folder, '/'), ':') + 1, *part = strchr(zone, ':');
    snprintf(name, sizeof name, "%s%s%.*s", kind, part ? "-" : "", part ? (int)(part - zone) : 0,
             zone);
    double range = 0;
    bw_sysfs_integer(bw_sysfs_path(sensors, folder, "max_energy_range_uj", 0), &range, NULL);
    const bw_sensor sensor = {.name = name,
                              .source = "rapl",
                              .scope = scope_of(kind),
                              .period = 0.001,
                              .counter_range = range / 1e6,
                              .read = read_counter,
                              .files = {bw_sysfs_path(sensors, folder, "energy_uj", 0)}};
    return bw_sensors_add(sensors, &sensor, error);
}

bw_status bw_find_rapl(bw_sensors *sensors, bw_error *error)
{
    /* The pattern leaves out intel-rapl-mmio, which repeats these zones. */
    return bw_sysfs_visit(sensors, "class/powercap/intel-rapl:*", add_zone, error);
}
