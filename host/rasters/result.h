/* Rasters that jobs fill. */
#ifndef BW_HOST_RASTERS_RESULT_H
#define BW_HOST_RASTERS_RESULT_H

#include "host/error.h"

#include <bandwise/context.h>
#include <bandwise/raster.h>

/* Gives a dense raster `memory`, or else its own: a temporary file, if it is large for the limit.
 */
bw_status bw_result_place(const bw_context *context, void *memory, bw_raster *result,
                          bw_error *error);

/* Dense planes of the cube's size, with its georeferencing, in `memory` or newly allocated. Floats
 * declare NaN as no-data. The raster needs releasing even after a failure. */
bw_status bw_result_create(const bw_context *context, const bw_raster *cube, bw_sample_type type,
                           int64_t planes, void *memory, bw_raster *result, bw_error *error);

/* Refuses a raster that isn't laid out as bw_result_create() makes it. */
bw_status bw_result_check(const bw_raster *result, const char *role, const bw_raster *cube,
                          bw_sample_type type, int64_t planes, bw_error *error);

#endif
