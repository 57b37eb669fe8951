/* Pre-processing on the way into a job: a cube whose samples the device computes from a capture. */
#ifndef BW_CALIBRATE_INTAKE_H
#define BW_CALIBRATE_INTAKE_H

#include "src/hyperspectral/calibrate/hysime.h"
#include "src/hyperspectral/calibrate/treatment.h"

typedef struct bw_intake {
    bw_recipe recipe;
    bw_metadata capture; /* what a frame must share with the one that was planned for */
    bw_cube raw;
    bw_band_mix mix;
    bw_calibrate calibrate;
    bw_hysime *hysime;

    bw_raster layout; /* of the result, with its metadata but no data */
    bw_calibration_summary summary;
    double first_ceiling; /* before the capture has been seen */
    float reference_clipped[BW_EXPOSURE_COUNT][BW_MAX_BANDS];
} bw_intake;

/* For a treatment that is pending. Neither that nor the references are needed afterwards. */
bw_status bw_intake_create(bw_intake *intake, bw_plan *plan, const bw_raster *capture,
                           const bw_treatment *treatment, bw_error *error);

bool bw_intake_accepts(const bw_intake *intake, const bw_raster *capture);

/* Refuses a raster that is malformed or that the plan can't read. */
bw_status bw_intake_check_frame(const bw_intake *intake, const bw_raster *capture, bw_error *error);

/* Computes a frame as the samples of `result`, which is attached and has the supply of `calibrate`,
 * and fills the summary. */
bw_status bw_intake_run(bw_intake *intake, const bw_raster *capture, bw_source *result,
                        bw_error *error);

/* Ends the frame, once the device is idle. Accepts one that failed or never began. */
void bw_intake_detach(bw_intake *intake);

#endif
