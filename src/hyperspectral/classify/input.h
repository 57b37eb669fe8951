/* The cube that a chain reads: the caller's own, or one that the device makes from it by the
 * model's pre-processing. Either way, each frame is checked against the model. */
#ifndef BW_HYPERSPECTRAL_CLASSIFY_INPUT_H
#define BW_HYPERSPECTRAL_CLASSIFY_INPUT_H

#include "src/hyperspectral/calibrate/intake.h"
#include "src/ops/common/probe.h"

#include <bandwise/classify.h>

typedef struct bw_input {
    bw_cube cube;
    bw_probe probe; /* of the attached frame */

    const bw_model *model;
    bool ignore_level;
    const char *preprocessing; /* that frames come with */
    bw_treatment treatment;
    bw_intake *intake;  /* NULL: frames are read as they are */
    bw_raster computed; /* its samples, on a device that shares the host's */
    bw_raster sample;   /* a few of its lines, for the probe */
    char sample_name[432];
} bw_input;

bw_status bw_input_create(bw_input *input, bw_plan *plan, const bw_model *model,
                          const bw_raster *raster, const bw_classify_options *options,
                          bw_error *error);

bool bw_input_accepts(const bw_input *input, const bw_raster *raster);

/* Refuses a raster that is malformed or that the plan can't read. */
bw_status bw_input_check_frame(const bw_input *input, const bw_raster *raster, bw_error *error);

/* The cube is ready for passes between these calls. Detach after a failure too, once the device is
 * idle. */
bw_status bw_input_attach(bw_input *input, const bw_raster *raster, bw_error *error);
void bw_input_detach(bw_input *input);

#endif
