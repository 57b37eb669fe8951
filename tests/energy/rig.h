/* Simulated machines on a simulated clock, so that no result depends on how busy this one is. */
#ifndef BW_TESTS_ENERGY_RIG_H
#define BW_TESTS_ENERGY_RIG_H

#include "host/energy/sampler.h"
#include "nvml_stand_in.h"
#include "tests/io/support.h"

/* 2024-03-04 12:00:00 UTC, at which the simulated clock starts. */
#define EPOCH 1709553600.0
/* Small enough for every counter to wrap within seconds. */
#define RAPL_RANGE_JOULES 50

typedef enum sensor_kind { IIO, HWMON, RAPL, AMDGPU, APU, NVML_COUNTER, NVML_POWER } sensor_kind;

typedef struct simulated_rail {
    sensor_kind kind;
    const char *folder; /* under the driver's */
    int channel;
    const char *label; /* as the driver has it */
    double watts;      /* at a load of 1 */
    const char *name;  /* as bandwise must list it; NULL: by its label. "": not at all */
} simulated_rail;

typedef struct machine {
    const char *name;
    const char *covers;
    double watts; /* all that it draws at a load of 1 */
    simulated_rail rails[10];
} machine;

/* Ends with a zeroed one. */
extern const machine machines[];
const machine *machine_named(const char *name);

/* A load, as its integral from time 0. */
typedef double load(double seconds);
load constant_load, step_load, ramp_load;

typedef struct rig {
    const machine *machine;
    load *load;
    bw_energy_options options;
    stand_in_driver *nvml;
    const simulated_rail *broken; /* its files are left alone */
    uint64_t random;
    bw_energy *energy;
} rig;

/* Lays out the machine's sysfs in the current folder, and sets the clock to 0. */
rig rig_build(const machine *simulated, load *shape);
bw_status rig_open(rig *bench);

/* Moves the clock on, with the sampler ticking at uneven times. */
void rig_run(rig *bench, double seconds);

/* The same with no ticks. */
void rig_stall(rig *bench, double seconds);

/* The file that holds a rail's reading. */
const char *rig_file(const simulated_rail *rail);

bw_energy_usage rig_between(rig *bench, double start, double end);

/* Checks that there are no numbers, and that the reason holds `words`. */
void assert_no_figure(const bw_energy_figure *figure, bw_energy_state state, const char *words);

#endif
