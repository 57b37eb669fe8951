/* The tuner, for workloads other than the built-in ones. */
#ifndef BW_TUNE_TUNE_H
#define BW_TUNE_TUNE_H

#include "src/workloads/workload.h"

#include <bandwise/tune.h>

/* bw_tune() for a list of workloads. */
bw_status bw_tune_workloads(bw_context *context, const bw_workload *workloads, int32_t count,
                            const bw_tune_options *options, bw_tune_summary *summary,
                            bw_error *error);

#endif
