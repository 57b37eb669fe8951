/* Georeferencing, and its coordinate system between well-known text and ENVI's words. */
#include "host/numbers.h"
#include "src/io/envi/map_info.h"
#include "src/io/modules/gdal/gdal_module.h"

#include <cpl_vsi.h>
#include <math.h>
#include <string.h>

static const char *envi_datum(OGRSpatialReferenceH system)
{
    static const char *const names[][2] = {{"WGS_1984", ", WGS-84"},
                                           {"North_American_Datum_1983", ", North America 1983"},
                                           {"North_American_Datum_1927", ", North America 1927"}};
    const char *datum = OSRGetAttrValue(system, "DATUM", 0);
    for (int32_t i = 0; datum && i < BW_COUNT(names); i++) {
        if (EQUAL(datum, names[i][0])) {
            return names[i][1];
        }
    }
    return NULL;
}

/* A "map info" whose numbers are still to be filled in. Readers take the coordinate system from the
 * well-known text, so only the systems that ENVI knows by a few words are spelt out. */
static const char *envi_pattern(const char *text, bw_arena **arena)
{
    OGRSpatialReferenceH system = text ? OSRNewSpatialReference(text) : NULL;
    const char *datum = system ? envi_datum(system) : NULL, *pattern = "Arbitrary";
    int north = 0;
    const int zone = system ? OSRGetUTMZone(system, &north) : 0;
    if (zone && datum && OSRGetLinearUnits(system, NULL) == 1) {
        pattern =
            bw_arena_format(arena, "UTM,,,,,,, %d, %s%s", zone, north ? "North" : "South", datum);
    } else if (system && OSRIsGeographic(system)) {
        pattern = bw_arena_format(arena, "Geographic Lat/Lon,,,,,,%s", datum ? datum : "");
    } else if (system && OSRGetAttrValue(system, "PROJECTION", 0)) {
        pattern = bw_arena_format(arena, "%s", OSRGetAttrValue(system, "PROJECTION", 0));
    }
    OSRRelease(system);
    return pattern;
}

bw_status bw_gdal_read_place(GDALDatasetH dataset, bw_raster *raster, bw_error *error)
{
    static const double none[6] = {0, 1, 0, 0, 0, 1};
    bw_georeference *place = &raster->metadata.georeference;
    double transform[6];
    bool placed = GDALGetGeoTransform(dataset, transform) == CE_None, moved = false;
    for (int i = 0; placed && i < 6; i++) {
        placed = isfinite(transform[i]);
        moved |= transform[i] != none[i];
    }
    if (!placed || !moved) {
        return BW_OK;
    }
    place->has_transform = true;
    memcpy(place->transform, transform, sizeof transform);
    const char *text = GDALGetProjectionRef(dataset);
    if (text && *text &&
        !(place->coordinate_system = bw_arena_format(&raster->owned, "%s", text))) {
        return BW_FAIL_MEMORY(error);
    }
    place->map_info = envi_pattern(place->coordinate_system, &raster->owned);
    return place->map_info ? bw_map_info_of(place, &raster->owned, &place->map_info, error)
                           : BW_FAIL_MEMORY(error);
}

static void put_key(VSILFILE *file, const char *key, const char *text)
{
    if (text) {
        VSIFPrintfL(file, "%s = {%s}\n", key, text);
    }
}

/* GDAL knows ENVI's projections, and ESRI's dialect of well-known text, only in its ENVI driver. So
 * it is shown an image of one pixel, in memory. */
static void set_system_from_envi(GDALDatasetH dataset, const bw_georeference *place)
{
    char data[64], header[80];
    snprintf(data, sizeof data, "/vsimem/bandwise-%p/pixel", dataset);
    snprintf(header, sizeof header, "%s.hdr", data);
    const char *const paths[] = {data, header};
    for (int32_t i = 0; i < BW_COUNT(paths); i++) {
        VSILFILE *file = VSIFOpenL(paths[i], "wb");
        if (!file) {
            return; /* GDAL has reported it */
        }
        VSIFPrintfL(file, "ENVI\nsamples = 1\nlines = 1\nbands = 1\ndata type = 1\n");
        put_key(file, "map info", place->map_info);
        put_key(file, "projection info", place->projection_info);
        put_key(file, "coordinate system string", place->coordinate_system);
        VSIFCloseL(file);
    }
    GDALDatasetH pixel =
        GDALOpenEx(data, GDAL_OF_RASTER, (const char *const[]){"ENVI", NULL}, NULL, NULL);
    if (pixel) {
        const char *text = GDALGetProjectionRef(pixel);
        if (!STARTS_WITH(text, "LOCAL_CS")) {
            GDALSetProjection(dataset, text);
        }
        GDALClose(pixel);
    }
    VSIUnlink(data);
    VSIUnlink(header);
}

void bw_gdal_write_place(GDALDatasetH dataset, const bw_georeference *place)
{
    double transform[6];
    memcpy(transform, place->transform, sizeof transform);
    if (place->has_transform ||
        (place->map_info && bw_map_info_parse(place->map_info, transform))) {
        GDALSetGeoTransform(dataset, transform);
    }
    const char *text = place->coordinate_system;
    if (place->map_info && (!text || strstr(text, "DATUM[\"D_"))) {
        set_system_from_envi(dataset, place);
    } else if (text) {
        GDALSetProjection(dataset, text);
    }
}

OGRSpatialReferenceH bw_gdal_system(const char *text)
{
    OGRSpatialReferenceH system = text && *text ? OSRNewSpatialReference(text) : NULL;
#if GDAL_VERSION_MAJOR >= 3
    if (system) { /* a raster's x is east, whatever order its system's authority gives */
        OSRSetAxisMappingStrategy(system, OAMS_TRADITIONAL_GIS_ORDER);
    }
#endif
    return system;
}
