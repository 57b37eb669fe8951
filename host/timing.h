/* Runs, stages and progress: how a job tells its context what it is doing. */
#ifndef BW_HOST_TIMING_H
#define BW_HOST_TIMING_H

#include <bandwise/report.h>

/* Monotonic seconds. */
double bw_now(void);

/* A run is one whole computation. Ending it waits for the device, whatever `status` is, records
 * its times if it succeeded, and returns the status. A run within another is part of that one. */
void bw_run_begin(bw_context *context);
bw_status bw_run_end(bw_context *context, bw_status status, bw_error *error);

/* Stages don't nest, and those of one name add up within a run. The strings must be static.
 * Ending a stage waits for the device and returns `status`, or the device's failure. */
void bw_stage_begin(bw_context *context, const char *name, const char *variant);
bw_status bw_stage_end(bw_context *context, bw_status status, bw_error *error);

/* Ends a stage whose kernels are shorter than a wait, without one. The next stage gets their time.
 */
void bw_stage_leave(bw_context *context);

/* Calls the user's callback, from the job's own thread only. Fails with BW_CANCELLED. */
bw_status bw_progress_send(bw_context *context, const bw_progress *progress, bw_error *error);
bw_status bw_progress_report(bw_context *context, const char *activity, double fraction,
                             bw_error *error);

#endif
