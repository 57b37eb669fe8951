/* Between a raster's map coordinates, and longitude and latitude in WGS 84. */
#ifndef BW_IO_DEGREES_H
#define BW_IO_DEGREES_H

#include "host/rasters/place.h"

typedef enum bw_degrees_way { BW_TO_DEGREES, BW_FROM_DEGREES } bw_degrees_way;

/* Converts in place. If the raster names no system on the Earth, it sets `converted` to false. */
bw_status bw_degrees_convert(const bw_raster *raster, bw_degrees_way way, bw_point *points,
                             int64_t count, bool *converted, bw_error *error);

#endif
