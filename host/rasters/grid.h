/* Whether two rasters of one size lie in the same place. */
#ifndef BW_HOST_RASTERS_GRID_H
#define BW_HOST_RASTERS_GRID_H

#include "host/rasters/raster.h"

/* Fails if their georeferencing differs. What either leaves unsaid is taken to agree. */
bw_status bw_grid_check(const bw_raster *raster, const char *name, const bw_raster *partner,
                        const char *partner_name, bw_error *error);

#endif
