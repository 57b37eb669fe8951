/* What the benchmark's tests share. */
#ifndef BW_TESTS_BENCH_SUPPORT_H
#define BW_TESTS_BENCH_SUPPORT_H

#include "host/cache.h"
#include "tests/io/support.h"

#include <bandwise/bench.h>

#include <math.h>

/* A line in a file, whose folders are made first. */
static inline void put_line(const char *folder, const char *name, const char *line)
{
    char path[256];
    bw_make_folders(folder);
    snprintf(path, sizeof path, "%s/%s", folder, name);
    write_text(path, "%s\n", line);
}

/* Just the sensors under "sys" in the test's folder. */
static inline bw_energy_options simulated_sensors(void)
{
    bw_energy_options options = bw_energy_defaults();
    options.sysfs_root = "sys";
    options.nvml = options.meter_log = "";
    return options;
}

#endif
