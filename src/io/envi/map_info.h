/* ENVI's "map info": "NAME, column, row, x, y, pixel width, pixel height, DETAILS...", where the
 * details give the zone, datum, units and rotation. Rotation has the meaning that GDAL gives it. */
#ifndef BW_IO_MAP_INFO_H
#define BW_IO_MAP_INFO_H

#include "host/arena.h"

#include <bandwise/raster.h>

/* False if the text lacks the six numbers. */
bool bw_map_info_parse(const char *map_info, double transform[6]);

/* The text for a georeference: its own if that agrees with its transform, else one with its name
 * and details around the transform's numbers. NULL if it has no place, or one that the text can't
 * express. */
bw_status bw_map_info_of(const bw_georeference *place, bw_arena **arena, const char **map_info,
                         bw_error *error);

#endif
