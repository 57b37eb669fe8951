/* A device's memory bandwidth and peak arithmetic rate. It is no operation of any job, so it is not
 * in their list. */
#ifndef BW_BENCH_ROOFS_H
#define BW_BENCH_ROOFS_H

#include "host/step.h"

#include <bandwise/bench.h>

typedef struct bw_roofs {
    bw_step step;
    int32_t groups, group_size;
    int32_t group_floats; /* of `values`, for each group */
    bw_buffer *values, *count_buffer;
    float *counts;
} bw_roofs;

bw_status bw_roofs_create(bw_roofs *roofs, bw_plan *plan, bw_error *error);

/* Sets both of the device's rates, each to the best of several launches. */
bw_status bw_roofs_measure(bw_roofs *roofs, bw_bench_device *device, bw_error *error);

#endif
