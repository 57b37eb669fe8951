#include "src/io/modules/gdal/gdal_module.h"

#if GDAL_VERSION_MAJOR >= 3
#define WGS_84 SRS_WKT_WGS84_LAT_LONG
#else
#define WGS_84 SRS_WKT_WGS84
#endif

static bool transform(OGRSpatialReferenceH system, bw_degrees_way way, bw_point *points,
                      int64_t count)
{
    const bool downloads = bw_gdal_allow_grid_downloads(false);
    OGRSpatialReferenceH globe = bw_gdal_system(WGS_84);
    OGRCoordinateTransformationH projection = way == BW_TO_DEGREES
                                                  ? OCTNewCoordinateTransformation(system, globe)
                                                  : OCTNewCoordinateTransformation(globe, system);
    bool done = projection != NULL;
    for (int64_t i = 0; done && i < count; i++) {
        done = OCTTransform(projection, 1, &points[i].x, &points[i].y, NULL);
    }
    if (projection) {
        OCTDestroyCoordinateTransformation(projection);
    }
    OSRRelease(globe);
    bw_gdal_allow_grid_downloads(downloads);
    return done;
}

bw_status bw_gdal_convert_degrees(const bw_raster *raster, bw_degrees_way way, bw_point *points,
                                  int64_t count, bool *converted, bw_error *error)
{
    bw_gdal_guard guard;
    bw_gdal_enter(&guard, bw_raster_name(raster, "the raster"), false);
    /* A dataset is what understands ENVI's words for a system. */
    GDALDatasetH pixel = GDALCreate(GDALGetDriverByName("MEM"), "", 1, 1, 1, GDT_Byte, NULL);
    OGRSpatialReferenceH system = NULL;
    if (pixel) {
        bw_gdal_write_place(pixel, &raster->metadata.georeference);
        system = bw_gdal_system(GDALGetProjectionRef(pixel));
        GDALClose(pixel);
    }
    *converted = system && !OSRIsLocal(system);
    const bw_status status =
        pixel && (!*converted || transform(system, way, points, count))
            ? BW_OK
            : bw_gdal_fail(&guard, BW_ERROR_DATA, "cannot convert longitude and latitude", error);
    OSRRelease(system);
    bw_gdal_leave(&guard);
    return status;
}
