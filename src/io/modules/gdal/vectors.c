/* Draws the features of a local vector file on a raster's grid, as gdal_rasterize does. */
#include "src/io/modules/gdal/features.h"

#include <gdal_alg.h>
#include <string.h>

/* Services, databases on servers and VRT, which names other datasets, are left out. */
static const char *const drivers[] = {"GeoJSON",    "GeoJSONSeq",     "TopoJSON",    "ESRIJSON",
                                      "FlatGeobuf", "ESRI Shapefile", "GPKG",        "SQLite",
                                      "GML",        "LIBKML",         "KML",         "GPX",
                                      "JML",        "MapInfo File",   "OpenFileGDB", NULL};

/* GML's driver would fetch a schema, and write one beside the file. */
static const char *const open_options[] = {"@DOWNLOAD_SCHEMA=NO", "@WRITE_GFS=NO", NULL};

typedef struct drawing {
    bw_gdal_guard guard;
    const bw_raster *grid;
    bw_arena *scratch;
    GDALDatasetH file, canvas;
    OGRSpatialReferenceH grid_system;
    OGRCoordinateTransformationH projection; /* NULL: the coordinates are the grid's already */
    bw_features features;
} drawing;

static const char *grid_name(const drawing *self)
{
    return bw_raster_name(self->grid, "the raster");
}

static bw_status make_canvas(drawing *self, bw_error *error)
{
    const bw_raster *grid = self->grid;
    self->canvas = GDALCreate(GDALGetDriverByName("MEM"), "", (int)grid->columns, (int)grid->rows,
                              1, GDT_Int32, NULL);
    if (!self->canvas) {
        return bw_gdal_fail(&self->guard, BW_ERROR_MEMORY, "cannot draw it", error);
    }
    bw_gdal_write_place(self->canvas, &grid->metadata.georeference);
    if (GDALGetGeoTransform(self->canvas, (double[6]){0}) != CE_None) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: it can't be placed on %s, which has no georeferencing; use a format "
                       "that keeps it, such as .tif or .hdr, or give the labels as a raster",
                       self->guard.path, grid_name(self));
    }
    self->grid_system = bw_gdal_system(GDALGetProjectionRef(self->canvas));
    return BW_OK;
}

static bw_status find_projection(drawing *self, OGRLayerH layer, bw_error *error)
{
    OGRSpatialReferenceH system = OGR_L_GetSpatialRef(layer);
    if (self->grid_system && !system) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: it states no coordinate system; restore its .prj file, or assign one "
                       "with ogr2ogr -a_srs",
                       self->guard.path);
    }
    if (system && !self->grid_system) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: it can't be placed on %s, which states no coordinate system; assign "
                       "one with gdal_translate -a_srs",
                       self->guard.path, grid_name(self));
    }
    if (system && !(self->projection = OCTNewCoordinateTransformation(system, self->grid_system))) {
        return bw_gdal_fail(&self->guard, BW_ERROR_DATA, "cannot reproject it", error);
    }
    return BW_OK;
}

static bw_status keep_feature(drawing *self, OGRFeatureH feature, int field, bw_error *error)
{
    bw_features *features = &self->features;
    if (features->count == INT32_MAX - 1 ||
        (features->count == features->room && !BW_LIST_GROW(features->items, features->room))) {
        return BW_FAIL_MEMORY(error);
    }
    bw_feature *item = &features->items[features->count++];
    OGRGeometryH shape = OGR_F_GetGeometryRef(feature);
    *item = (bw_feature){.shape = shape ? OGR_G_GetLinearGeometry(shape, 0, NULL) : NULL};
    const char *text = OGR_F_GetFieldAsString(feature, field);
    text += strspn(text, " \t\r\n");
    int length = (int)strlen(text);
    while (length && strchr(" \t\r\n", text[length - 1])) {
        length--;
    }
    if (length && !(item->text = bw_arena_format(&self->scratch, "%.*s", length, text))) {
        return BW_FAIL_MEMORY(error);
    }
    if (item->shape && self->projection && !OGR_G_IsEmpty(item->shape) &&
        OGR_G_Transform(item->shape, self->projection) != OGRERR_NONE) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: feature %d can't be reprojected onto %s; check the file's coordinate "
                       "system, or clip it to the area with ogr2ogr",
                       self->guard.path, features->count, grid_name(self));
    }
    return BW_OK;
}

static bw_status read_features(drawing *self, OGRLayerH layer, int field, bw_error *error)
{
    self->guard.failed = false;
    OGR_L_ResetReading(layer);
    for (OGRFeatureH feature = NULL; (feature = OGR_L_GetNextFeature(layer));) {
        const bw_status status = keep_feature(self, feature, field, error);
        OGR_F_Destroy(feature);
        BW_TRY(status);
    }
    return self->guard.failed
               ? bw_gdal_fail(&self->guard, BW_ERROR_FORMAT, "truncated or damaged", error)
               : BW_OK;
}

/* Draws the features in their order or backwards, each over those before it. */
static bw_status draw(drawing *self, bool backwards, bw_raster *map, bw_error *error)
{
    const bw_features *features = &self->features;
    OGRGeometryH *shapes = bw_arena_zeroed(&self->scratch, features->count + 1, sizeof *shapes);
    double *labels = bw_arena_zeroed(&self->scratch, features->count + 1, sizeof *labels);
    if (!shapes || !labels) {
        return BW_FAIL_MEMORY(error);
    }
    int count = 0, band = 1;
    for (int32_t i = 0; i < features->count; i++) {
        const bw_feature *item = &features->items[backwards ? features->count - 1 - i : i];
        shapes[count] = item->shape;
        labels[count] = item->label;
        count += item->shape != NULL;
    }
    if (GDALRasterizeGeometries(self->canvas, 1, &band, count, shapes, NULL, NULL, labels, NULL,
                                NULL, NULL) != CE_None ||
        bw_gdal_transfer(self->canvas, GF_Read, GDT_Int32, map) != CE_None) {
        return bw_gdal_fail(&self->guard, BW_ERROR_DATA, "cannot draw it", error);
    }
    return BW_OK;
}

static int compare_labels(const void *left, const void *right)
{
    const int32_t a = ((const bw_feature *)left)->label, b = ((const bw_feature *)right)->label;
    return (a > b) - (a < b);
}

/* A pixel is contested if its highest and lowest labels differ. Every drawing covers the same
 * pixels, so the canvas needs no clearing. */
static bw_status count_contested(drawing *self, const bw_raster *map, int64_t *contested,
                                 bw_error *error)
{
    const int64_t pixels = map->rows * map->columns;
    int32_t *highest = bw_arena_bulk(&self->scratch, 2 * pixels, sizeof *highest);
    if (!highest) {
        return BW_FAIL_MEMORY(error);
    }
    int32_t *lowest = highest + pixels;
    qsort(self->features.items, (size_t)self->features.count, sizeof(bw_feature), compare_labels);
    bw_raster view = *map;
    view.data = highest;
    BW_TRY(draw(self, false, &view, error));
    view.data = lowest;
    BW_TRY(draw(self, true, &view, error));
    for (int64_t i = 0; i < pixels; i++) {
        *contested += highest[i] != lowest[i];
    }
    return BW_OK;
}

static bw_status check_touched(const drawing *self, const bw_raster *map, bw_error *error)
{
    for (int64_t i = 0; i < map->rows * map->columns; i++) {
        if (((const int32_t *)map->data)[i]) {
            return BW_OK;
        }
    }
    return BW_FAIL(error, BW_ERROR_DATA,
                   "%s: it labels no pixel of %s; check that it is that scene's file, that x or "
                   "longitude comes first, and that the field is not empty or 0",
                   self->guard.path, grid_name(self));
}

static bw_status read_file(drawing *self, const bw_read_options *options, bw_raster *map,
                           bw_vector_facts *facts, bw_error *error)
{
    const char *path = self->guard.path, *name = NULL;
    BW_TRY(bw_gdal_local_name(path, &self->scratch, &name, error));
    self->file = GDALOpenEx(name, GDAL_OF_VECTOR | GDAL_OF_READONLY, drivers, open_options, NULL);
    /* A GeoPackage may be a raster. Other files fail in silence unless a driver knew them. */
    facts->is_vector = self->file ? GDALDatasetGetLayerCount(self->file) > 0
                                  : self->guard.failed &&
                                        !GDALIdentifyDriverEx(name, GDAL_OF_RASTER, drivers, NULL);
    if (!facts->is_vector) {
        return BW_OK;
    }
    if (!self->file || self->guard.failed) {
        return bw_gdal_fail(&self->guard, BW_ERROR_FORMAT, "cannot read this vector file", error);
    }
    if (!self->grid) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: it is a vector file, which can only be a cube's labels or a map's "
                       "truth; check the order of the files",
                       path);
    }
    OGRLayerH layer = NULL;
    int field = 0;
    BW_TRY(bw_gdal_choose_layer(path, self->file, options, &layer, &field, error));
    BW_TRY(make_canvas(self, error));
    BW_TRY(find_projection(self, layer, error));
    BW_TRY(read_features(self, layer, field, error));
    BW_TRY(
        bw_raster_create(BW_INT32, self->grid->rows, self->grid->columns, 1, BW_BSQ, map, error));
    map->memory = options->memory;
    BW_TRY(bw_gdal_label_features(path, &self->features, &self->scratch, map, error));
    BW_TRY(draw(self, false, map, error));
    BW_TRY(check_touched(self, map, error));
    BW_TRY(count_contested(self, map, &facts->contested_pixels, error));
    return bw_raster_copy_georeference(map, self->grid, error);
}

static void release(drawing *self)
{
    for (int32_t i = 0; i < self->features.count; i++) {
        OGR_G_DestroyGeometry(self->features.items[i].shape);
    }
    free(self->features.items);
    OCTDestroyCoordinateTransformation(self->projection);
    if (self->grid_system) {
        OSRRelease(self->grid_system);
    }
    if (self->canvas) {
        GDALClose(self->canvas);
    }
    if (self->file) {
        GDALClose(self->file);
    }
    bw_arena_release(&self->scratch);
}

bw_status bw_gdal_read_vectors(const char *path, const bw_read_options *options,
                               const bw_raster *grid, bw_raster *map, bw_vector_facts *facts,
                               bw_error *error)
{
    drawing self = {.grid = grid};
    bw_gdal_enter(&self.guard, path, false);
    const bool downloads = bw_gdal_allow_grid_downloads(false);
    const bw_status status = read_file(&self, options, map, facts, error);
    release(&self);
    bw_gdal_allow_grid_downloads(downloads);
    bw_gdal_leave(&self.guard);
    return status;
}
