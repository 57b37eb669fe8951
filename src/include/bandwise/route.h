/* The cheapest route over a cost map, by A* on the host.
 *
 * A cost map is one band of any sample type, with its gain and offset. A route steps from a cell to
 * any of its eight neighbours, and a step costs the mean of its two cells times its length in
 * cells: 1, or the square root of 2. Cells that are NaN, infinite or no-data are impassable, though
 * a diagonal step may pass between two of them. A negative cost is refused. */
#ifndef BANDWISE_ROUTE_H
#define BANDWISE_ROUTE_H

#include <bandwise/files.h>
#include <bandwise/picture.h>

/* The search takes 17 bytes for each. */
#define BW_MAX_ROUTE_CELLS (INT64_C(1) << 29)

/* Counted from 0 at the top left. */
typedef struct bw_cell {
    int32_t row, column;
} bw_cell;

typedef struct bw_route {
    int64_t count;
    bw_cell *cells; /* from the start to the goal, both included */
    double *costs;  /* of getting to each */
    double cost;    /* of the whole route */
    double length;  /* in cells */
    int64_t searched_cells;
    struct bw_arena *owned;
} bw_route;

/* The context keeps the time and reports progress; it needs no device. It fails with BW_ERROR_DATA
 * if an end is outside the map or impassable, or if there is no route. */
BW_API bw_status bw_route_find(bw_context *context, const bw_raster *cost_map, bw_cell start,
                               bw_cell goal, bw_route *route, bw_error *error);

/* For a program that plans again and again: a router keeps the memory of the largest map so far.
 * It borrows the context, and serves one thread at a time. */
typedef struct bw_router bw_router;

BW_API bw_status bw_router_create(bw_context *context, bw_router **router, bw_error *error);

/* As bw_route_find(), on a map of any size. */
BW_API bw_status bw_router_run(bw_router *router, const bw_raster *cost_map, bw_cell start,
                               bw_cell goal, bw_route *route, bw_error *error);

/* Accepts NULL. */
BW_API void bw_router_destroy(bw_router *router);

/* Frees what the route owns and zeroes it. Accepts NULL and a zeroed route. */
BW_API void bw_route_release(bw_route *route);

typedef enum bw_coordinates {
    BW_COORDINATES_PIXEL, /* row and column */
    BW_COORDINATES_MAP,   /* x and y in the raster's own system */
    BW_COORDINATES_LONLAT /* longitude and latitude in WGS 84, which needs GDAL */
} bw_coordinates;

/* Finds the cell that holds a point. It fails with BW_ERROR_DATA if none does. */
BW_API bw_status bw_raster_locate(const bw_raster *raster, bw_coordinates coordinates,
                                  const double point[2], bw_cell *cell, bw_error *error);

/* How to reserve a route's file, by its extension: .csv holds values, .geojson or .json is a
 * document, and any other may be a picture. */
BW_API bw_output_kind bw_route_output_kind(const char *path);

/* Writes the centres of the cells. CSV has row, column and cost so far, and x and y if the map is
 * georeferenced. GeoJSON has a line in longitude and latitude; without a coordinate system it is in
 * the map's x and y, and without georeferencing in columns and rows. */
BW_API bw_status bw_outputs_write_route(bw_outputs *outputs, const char *path,
                                        const bw_route *route, const bw_raster *cost_map,
                                        bw_error *error);

/* Paints the route over an image, or over the cost map if `image` is NULL, with a green start and a
 * red goal. The image has the map's size or a multiple of it, unless both are georeferenced.
 * `options` may be NULL. */
BW_API bw_status bw_route_paint(const bw_route *route, const bw_raster *cost_map,
                                const bw_raster *image, const bw_picture_options *options,
                                bw_raster *picture, bw_error *error);

#endif
