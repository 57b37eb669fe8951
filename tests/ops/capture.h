/* Made-up captures: a scene, references that suit it, and what pre-processing should give. */
#ifndef BW_TESTS_OPS_CAPTURE_H
#define BW_TESTS_OPS_CAPTURE_H

#include "tests/ops/scene.h"

#include <bandwise/calibrate.h>

typedef struct capture {
    scene made;
    bw_raster white, dark; /* float64 */
    bw_references references;
    oracle_reference white_values, dark_values; /* of the capture's columns and bands in use */
} capture;

/* References with no rows are none. They have `margin` more columns on either side, and at a few
 * places white is no-data or isn't above dark. The capture must not be moved afterwards. */
void capture_create(capture *shot, const scene_shape *shape, int32_t white_rows, int32_t dark_rows,
                    int32_t margin, uint64_t *random, bw_arena **arena);

typedef struct expectation {
    double *planes;
    int32_t bands;
    int64_t unlit_samples; /* of all bands in use */
} expectation;

/* Any range must be by band numbers. A saturation is for captures with no gains. */
expectation capture_expect(const capture *shot, const bw_steps *steps, bw_arena **arena);

/* Makes them uint16, as a camera's are. */
void capture_round_references(capture *shot, bw_arena **arena);

#endif
