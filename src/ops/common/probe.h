/* A look at a few of a frame's pixels on the host, before the device reads them all. */
#ifndef BW_OPS_COMMON_PROBE_H
#define BW_OPS_COMMON_PROBE_H

#include "src/ops/common/cube.h"

typedef struct bw_probe {
    bool any_valid;  /* exact: without one, every pixel has been looked at */
    double level;    /* as bw_overall_level() */
    double *typical; /* the bands in use of a pixel of middling level */
} bw_probe;

/* Steps of the golden ratio spread evenly, and this one has no factor in common with `pixels`, so
 * it reaches them all. It is less than `pixels`. */
int64_t bw_scattering_step(int64_t pixels);

bw_status bw_probe_create(bw_probe *probe, const bw_cube *cube, bw_error *error);

/* Which pixels it looks at depends on the image's size alone, not on its layout. */
void bw_probe_run(bw_probe *probe, const bw_cube *cube, const bw_raster *raster);

/* The same for any raster's listed bands, with room for them in `typical`. */
void bw_probe_bands(bw_probe *probe, const bw_raster *raster, const int32_t *bands, int32_t count);

#endif
