/* Whether a cube is one that a model can classify. */
#ifndef BW_HYPERSPECTRAL_CLASSIFY_FIT_H
#define BW_HYPERSPECTRAL_CLASSIFY_FIT_H

#include "src/ops/common/probe.h"

#include <bandwise/model.h>

/* Checks the cube's bands against the model's, and lists those to read: the model's, less any that
 * it gives no weight and the cube can't supply. `bands` has room for BW_MAX_BANDS. */
bw_status bw_fit_bands(const bw_model *model, const bw_raster *raster, int32_t *bands,
                       int32_t *count, bw_error *error);

/* Checks one frame, after its probe: its wavelengths, its level unless `ignore_level`, and that it
 * isn't invalid throughout merely because one band is empty. */
bw_status bw_fit_frame(const bw_model *model, const bw_cube *cube, const bw_raster *raster,
                       const bw_probe *probe, bool ignore_level, bw_error *error);

#endif
