#include "host/rasters/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Above the rounding in a header's text, and below the half pixel between a corner and a centre. */
#define PIXELS_ALLOWED 0.1
#define REMEDY "check that the files belong together, or put them on one grid with gdalwarp"

/* How far the corners of one grid are from the other's at most, in the other's pixels. */
static double offset_in_pixels(const bw_raster *raster, const double *other)
{
    const double *own = raster->metadata.georeference.transform;
    const double area = other[1] * other[5] - other[2] * other[4];
    double farthest = 0;
    for (int corner = 0; corner < 4; corner++) {
        const double column = corner & 1 ? (double)raster->columns : 0;
        const double row = corner & 2 ? (double)raster->rows : 0;
        const double x =
            own[0] - other[0] + (own[1] - other[1]) * column + (own[2] - other[2]) * row;
        const double y =
            own[3] - other[3] + (own[4] - other[4]) * column + (own[5] - other[5]) * row;
        farthest = fmax(farthest, hypot((other[5] * x - other[2] * y) / area,
                                        (other[1] * y - other[4] * x) / area));
    }
    return farthest;
}

/* The EPSG code of a projected or geographic system as a whole, which ends its text; else 0. */
static long epsg_code(const char *text)
{
    static const char mark[] = "AUTHORITY[\"EPSG\",\"";
    const bool plain = text && (strncmp(text, "PROJCS", 6) == 0 || strncmp(text, "GEOGCS", 6) == 0);
    for (const char *at = plain ? strstr(text, mark) : NULL; at; at = strstr(at + 1, mark)) {
        char *end = NULL;
        const long code = strtol(at + strlen(mark), &end, 10);
        if (strcmp(end, "\"]]") == 0) {
            return code;
        }
    }
    return 0;
}

/* The zone that ENVI's words give after their six numbers, negative in the south; else 0. */
static long utm_zone(const char *map_info)
{
    enum { FIELDS_BEFORE = 7 };
    const char *at = map_info && strncasecmp(map_info, "UTM", 3) == 0 ? map_info : NULL;
    for (int i = 0; at && i < FIELDS_BEFORE; i++) {
        at = strchr(at + 1, ',');
    }
    return at ? strtol(at + 1, NULL, 10) * (strcasestr(at, "south") ? -1 : 1) : 0;
}

bw_status bw_grid_check(const bw_raster *raster, const char *name, const bw_raster *partner,
                        const char *partner_name, bw_error *error)
{
    const bw_georeference *own = &raster->metadata.georeference;
    const bw_georeference *other = &partner->metadata.georeference;
    const long code = epsg_code(own->coordinate_system), zone = utm_zone(own->map_info);
    const long other_code = epsg_code(other->coordinate_system);
    const long other_zone = utm_zone(other->map_info);
    if (code && other_code && code != other_code) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: its georeferencing is in EPSG:%ld, and that of %s in EPSG:%ld; " REMEDY,
                       name, code, partner_name, other_code);
    }
    if (zone && other_zone && zone != other_zone) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: its georeferencing is in another UTM zone than that of %s; " REMEDY,
                       name, partner_name);
    }
    const double offset =
        own->has_transform && other->has_transform ? offset_in_pixels(raster, other->transform) : 0;
    if (offset > PIXELS_ALLOWED) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: its georeferencing differs from that of %s by %.1f pixels; " REMEDY,
                       name, partner_name, offset);
    }
    return BW_OK;
}
