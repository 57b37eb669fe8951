/* What a benchmark records of the machine: its names, power mode, clocks and temperatures. */
#ifndef BW_BENCH_MACHINE_H
#define BW_BENCH_MACHINE_H

#include "host/energy/sensors.h"

#include <bandwise/bench.h>

#define BW_MAX_GAUGES 256

typedef enum bw_gauge_kind {
    BW_THERMOMETER,
    BW_CPU_CLOCK,
    BW_GPU_CLOCK,
    BW_OTHER_CLOCK
} bw_gauge_kind;

typedef struct bw_gauge {
    bw_gauge_kind kind;
    const char *path; /* NULL: it is of an NVIDIA card */
    double scale;
    unsigned card;
} bw_gauge;

typedef struct bw_machine {
    bw_sensors tree;         /* just its root, and an arena */
    const bw_sensors *power; /* for the cards that it found */
    int32_t count;
    bw_gauge gauges[BW_MAX_GAUGES];
    bw_bench_reading readings[BW_MAX_GAUGES];
} bw_machine;

/* Fills a zeroed machine, and `facts` but for their readings. It looks where `power` did, which
 * must outlive it. All text is in the machine's arena. `name` may be NULL. */
bw_status bw_machine_survey(bw_machine *machine, const bw_sensors *power, const char *name,
                            bw_bench_machine *facts, bw_error *error);

/* The greatest reading of a kind just now; NaN if there is none. */
double bw_machine_greatest(const bw_machine *machine, bw_gauge_kind kind);

/* Takes the readings' ends, and gives them to `facts` and all memory to `arena`. */
bw_status bw_machine_conclude(bw_machine *machine, bw_bench_machine *facts, bw_arena **arena,
                              bw_error *error);

/* Starts the process's peak of resident memory anew, and returns how many bytes it has. */
double bw_memory_mark(void);

/* The peak since. Both are NaN if the system can't say. */
double bw_memory_peak(void);

#endif
