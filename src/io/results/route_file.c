/* Routes as CSV and GeoJSON, and the cells that points lie in. */
#include "host/rasters/raster.h"
#include "src/io/degrees.h"
#include "src/io/outputs/outputs.h"
#include "src/io/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

static bw_status to_own_coordinates(const bw_raster *raster, bw_coordinates coordinates,
                                    bw_point *point, bw_error *error)
{
    const char *name = bw_raster_name(raster, "the raster");
    if (coordinates == BW_COORDINATES_PIXEL) {
        *point = (bw_point){point->y, point->x};
        return BW_OK;
    }
    if (!raster->metadata.georeference.has_transform) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: it has no georeferencing; give rows and columns, or use a format that "
                       "keeps it, such as .tif or .hdr",
                       name);
    }
    bool converted = true;
    if (coordinates == BW_COORDINATES_LONLAT) {
        BW_TRY(bw_degrees_convert(raster, BW_FROM_DEGREES, point, 1, &converted, error));
    }
    *point = bw_place_from_map(&raster->metadata.georeference, *point);
    return converted ? BW_OK
                     : BW_FAIL(error, BW_ERROR_DATA,
                               "%s: it states no coordinate system; give map coordinates, or "
                               "assign one with gdal_translate -a_srs",
                               name);
}

bw_status bw_raster_locate(const bw_raster *raster, bw_coordinates coordinates,
                           const double point[2], bw_cell *cell, bw_error *error)
{
    static const char *const orders[] = {"row and column", "x and y", "longitude and latitude"};
    BW_TRY(bw_raster_check(raster, "the raster", error));
    if ((unsigned)coordinates > BW_COORDINATES_LONLAT) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "coordinates are pixel, map or lonlat");
    }
    bw_point own = {point[0], point[1]};
    BW_TRY(to_own_coordinates(raster, coordinates, &own, error));
    if (!(own.x >= 0 && own.x < (double)raster->columns && own.y >= 0 &&
          own.y < (double)raster->rows)) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: the point %.12g,%.12g, read as %s, is outside its %" PRId64
                       " rows and %" PRId64 " columns",
                       bw_raster_name(raster, "the raster"), point[0], point[1],
                       orders[coordinates], raster->rows, raster->columns);
    }
    *cell = (bw_cell){(int32_t)own.y, (int32_t)own.x};
    return BW_OK;
}

bw_output_kind bw_route_output_kind(const char *path)
{
    const char *extension = bw_path_extension(path);
    if (strcasecmp(extension, ".geojson") == 0 || strcasecmp(extension, ".json") == 0) {
        return BW_OUTPUT_DOCUMENT;
    }
    return strcasecmp(extension, ".csv") == 0 ? BW_OUTPUT_VALUES : BW_OUTPUT_PICTURE;
}

typedef struct placed_route {
    const bw_route *route;
    bw_point *points;
    bool on_map, in_degrees;
} placed_route;

#define NUMBER(value) bw_text_from_number(value).text

static bw_status put_csv(const bw_sink *sink, const void *subject, bw_error *error)
{
    (void)error;
    const placed_route *self = subject;
    fprintf(sink->stream, "row,column,cost%s\n", self->on_map ? ",x,y" : "");
    for (int64_t i = 0; i < self->route->count; i++) {
        const bw_cell cell = self->route->cells[i];
        fprintf(sink->stream, "%d,%d,%s", cell.row, cell.column, NUMBER(self->route->costs[i]));
        if (self->on_map) {
            fprintf(sink->stream, ",%s,%s", NUMBER(self->points[i].x), NUMBER(self->points[i].y));
        }
        fputc('\n', sink->stream);
    }
    return BW_OK;
}

static bw_status put_geojson(const bw_sink *sink, const void *subject, bw_error *error)
{
    (void)error;
    const placed_route *self = subject;
    const int64_t count = self->route->count;
    const char *unprojected = self->on_map ? "map" : "pixel";
    fprintf(sink->stream,
            "{\"type\": \"FeatureCollection\", \"features\": [{\"type\": \"Feature\",\n"
            "\"properties\": {\"cost\": %s, \"coordinates\": \"%s\"},\n"
            "\"geometry\": {\"type\": \"LineString\", \"coordinates\": [",
            NUMBER(self->route->cost), self->in_degrees ? "lonlat" : unprojected);
    /* A line needs two positions, even if it goes nowhere. */
    for (int64_t i = 0; i < count + (count == 1); i++) {
        const bw_point point = self->points[i % count];
        fprintf(sink->stream, "%s\n[%.12g, %.12g]", i ? "," : "", point.x, point.y);
    }
    fputs("]}}]}\n", sink->stream);
    return BW_OK;
}

bw_status bw_outputs_write_route(bw_outputs *outputs, const char *path, const bw_route *route,
                                 const bw_raster *cost_map, bw_error *error)
{
    BW_TRY(bw_raster_check(cost_map, "the cost map", error));
    if (!path || bw_route_output_kind(path) == BW_OUTPUT_PICTURE || !route || route->count < 1) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "a route and a .csv or .geojson file are needed");
    }
    const bw_georeference *place = &cost_map->metadata.georeference;
    placed_route self = {route, calloc(route->count, sizeof(bw_point)), place->has_transform,
                         false};
    if (!self.points) {
        return BW_FAIL_MEMORY(error);
    }
    for (int64_t i = 0; i < route->count; i++) {
        const bw_point centre = bw_cell_centre(route->cells[i]);
        self.points[i] = self.on_map ? bw_place_to_map(place, centre) : centre;
    }
    const bool geojson = bw_route_output_kind(path) == BW_OUTPUT_DOCUMENT;
    bw_status status = geojson && self.on_map
                           ? bw_degrees_convert(cost_map, BW_TO_DEGREES, self.points, route->count,
                                                &self.in_degrees, error)
                           : BW_OK;
    if (status == BW_OK) {
        status =
            bw_outputs_write_document(outputs, path, geojson ? put_geojson : put_csv, &self, error);
    }
    free(self.points);
    return status;
}
