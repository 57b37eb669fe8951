/* The calibrator, for jobs that have found a treatment themselves and time their own runs. */
#ifndef BW_CALIBRATE_JOB_H
#define BW_CALIBRATE_JOB_H

#include "src/hyperspectral/calibrate/treatment.h"

/* Processes one capture into a new raster, which needs releasing even after a failure. `summary`
 * may be NULL. */
bw_status bw_calibrate_once(bw_context *context, const bw_raster *capture,
                            const bw_treatment *treatment, bw_raster *result,
                            bw_calibration_summary *summary, bw_error *error);

#endif
