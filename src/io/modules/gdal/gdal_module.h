/* GeoTIFF and other rasters through GDAL's C interface, as it has been since version 2.2. */
#ifndef BW_IO_GDAL_MODULE_H
#define BW_IO_GDAL_MODULE_H

#include "host/rasters/raster.h"
#include "src/io/module.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <gdal.h>
#include <ogr_srs_api.h>

/* The metadata item in which a map keeps its legend, as JSON. */
#define BW_GDAL_LEGEND_KEY "BANDWISE"
/* What `calibrate` has done to a cube. */
#define BW_GDAL_PREPROCESSING_KEY "BANDWISE_PREPROCESSING"

#define BW_GDAL_HOOKS_REQUESTS (GDAL_VERSION_NUM >= 3020000)

enum { BW_GDAL_MOST_SETTINGS = 8 };

/* While it lasts, GDAL prints nothing and reaches no network from the calling thread. */
typedef struct bw_gdal_guard {
    const char *path; /* as the user named it */
    char *earlier[BW_GDAL_MOST_SETTINGS];
    bool failed, out_of_memory;
    char message[512]; /* of the first failure */
} bw_gdal_guard;

void bw_gdal_enter(bw_gdal_guard *guard, const char *path, bool writing);
void bw_gdal_leave(bw_gdal_guard *guard);

/* PROJ fetches a datum's grid by itself if its own settings allow that, so whatever reprojects
 * forbids it for a while. Gives the setting before. */
bool bw_gdal_allow_grid_downloads(bool allowed);

/* Says "PATH: ACTION: <GDAL's words>". */
bw_status bw_gdal_fail(const bw_gdal_guard *guard, bw_status status, const char *action,
                       bw_error *error);

/* A name for a local file that GDAL can't take for a URL, a /vsi path or a connection string. */
bw_status bw_gdal_local_name(const char *path, bw_arena **arena, const char **name,
                             bw_error *error);

/* GDT_Unknown if this GDAL lacks the type. */
GDALDataType bw_gdal_type(bw_sample_type type);

/* Moves all samples between a dataset and a raster of its shape. A paged one goes in blocks, which
 * then leave GDAL's cache. */
CPLErr bw_gdal_transfer(GDALDatasetH dataset, GDALRWFlag direction, GDALDataType type,
                        const bw_raster *raster);

/* Reads one of a dataset's bands, or its mask, to where the raster's band `index` lies. */
CPLErr bw_gdal_read_band(GDALDatasetH dataset, GDALRasterBandH band, GDALDataType type,
                         const bw_raster *raster, int64_t index);

bw_status bw_gdal_examine(const bw_file *source, bool *recognised, bw_error *error);
bw_status bw_gdal_read(const bw_file *source, const bw_read_options *options, bw_arena **scratch,
                       bw_raster *raster, bw_error *error);
bw_status bw_gdal_write(const bw_sink *sink, const bw_raster *raster, bw_error *error);
bw_status bw_gdal_read_vectors(const char *path, const bw_read_options *options,
                               const bw_raster *grid, bw_raster *map, bw_vector_facts *facts,
                               bw_error *error);
bw_status bw_gdal_convert_degrees(const bw_raster *raster, bw_degrees_way way, bw_point *points,
                                  int64_t count, bool *converted, bw_error *error);

bw_status bw_gdal_read_bands(const char *path, GDALDatasetH dataset, bw_raster *raster,
                             bw_error *error);

/* Needs the samples, if the raster is to have them, to tell which colours are in use. */
bw_status bw_gdal_read_legend(const char *path, GDALDatasetH dataset, bw_raster *raster,
                              bw_error *error);

bw_status bw_gdal_read_place(GDALDatasetH dataset, bw_raster *raster, bw_error *error);
void bw_gdal_write_place(GDALDatasetH dataset, const bw_georeference *place);

/* A raster's system from its well-known text, to OSRRelease(); NULL without any text. */
OGRSpatialReferenceH bw_gdal_system(const char *text);

#endif
