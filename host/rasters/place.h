/* Between a raster's own coordinates, in which x counts columns and y rows from its top left
 * corner, and those of the map. */
#ifndef BW_HOST_RASTERS_PLACE_H
#define BW_HOST_RASTERS_PLACE_H

#include <bandwise/route.h>

typedef struct bw_point {
    double x, y;
} bw_point;

static inline bw_point bw_cell_centre(bw_cell cell)
{
    return (bw_point){cell.column + 0.5, cell.row + 0.5};
}

static inline bw_point bw_place_to_map(const bw_georeference *place, bw_point own)
{
    const double *t = place->transform;
    return (bw_point){t[0] + t[1] * own.x + t[2] * own.y, t[3] + t[4] * own.x + t[5] * own.y};
}

/* Not finite if the transform has no inverse. */
static inline bw_point bw_place_from_map(const bw_georeference *place, bw_point map)
{
    const double *t = place->transform;
    const double x = map.x - t[0], y = map.y - t[3], area = t[1] * t[5] - t[2] * t[4];
    return (bw_point){(t[5] * x - t[2] * y) / area, (t[1] * y - t[4] * x) / area};
}

#endif
