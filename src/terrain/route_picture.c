/* A route drawn over an image. */
#include "host/numbers.h"
#include "host/rasters/canvas.h"
#include "host/rasters/place.h"
#include "host/rasters/raster.h"

#include <inttypes.h>
#include <math.h>

typedef struct drawing {
    const bw_route *route;
    const bw_raster *map, *image, *picture;
    int64_t stride; /* of the map's cells in the image; 0: go by the georeferencing */
    int32_t scale;
} drawing;

static bw_status find_stride(drawing *self, bw_error *error)
{
    const bw_raster *map = self->map, *image = self->image;
    if (map->metadata.georeference.has_transform && image->metadata.georeference.has_transform) {
        return BW_OK;
    }
    self->stride =
        bw_max(bw_divide_up(image->rows, map->rows), bw_divide_up(image->columns, map->columns));
    if (bw_divide_up(image->rows, self->stride) != map->rows ||
        bw_divide_up(image->columns, self->stride) != map->columns) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: no stride makes a map of %" PRId64 " x %" PRId64 " from its %" PRId64
                       " x %" PRId64 " pixels; give the image that the costs came from",
                       bw_raster_name(image, "the image"), map->rows, map->columns, image->rows,
                       image->columns);
    }
    return BW_OK;
}

/* Where one of the route's cells is in the picture. */
static bw_point position(const drawing *self, int64_t index)
{
    bw_point point = bw_cell_centre(self->route->cells[index]);
    if (self->stride) {
        point = (bw_point){(point.x - 0.5) * (double)self->stride + 0.5,
                           (point.y - 0.5) * (double)self->stride + 0.5};
    } else {
        point = bw_place_from_map(&self->image->metadata.georeference,
                                  bw_place_to_map(&self->map->metadata.georeference, point));
    }
    return (bw_point){point.x * self->scale, point.y * self->scale};
}

static bw_status check_covered(const drawing *self, bw_error *error)
{
    for (int64_t i = 0; i < self->route->count; i++) {
        const bw_point point = position(self, i);
        const double margin = (double)bw_max(self->picture->rows, self->picture->columns) / 8;
        if (!(point.x >= -margin && point.x <= (double)self->picture->columns + margin &&
              point.y >= -margin && point.y <= (double)self->picture->rows + margin)) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: the route leaves it; give an image of the same place, in the cost "
                           "map's coordinate system",
                           bw_raster_name(self->image, "the image"));
        }
    }
    return BW_OK;
}

static void draw_disc(const bw_raster *picture, bw_point centre, double radius, bw_paint paint)
{
    const int64_t reach = (int64_t)radius + 1, x0 = (int64_t)centre.x, y0 = (int64_t)centre.y;
    for (int64_t y = bw_max(y0 - reach, 0); y <= bw_min(y0 + reach, picture->rows - 1); y++) {
        for (int64_t x = bw_max(x0 - reach, 0); x <= bw_min(x0 + reach, picture->columns - 1);
             x++) {
            if (hypot((double)x + 0.5 - centre.x, (double)y + 0.5 - centre.y) <= radius) {
                bw_canvas_fill(picture, (bw_rectangle){y, x, 1, 1}, paint);
            }
        }
    }
}

static void draw_line(const drawing *self, double radius, bw_paint paint)
{
    for (int64_t i = 1; i < self->route->count; i++) {
        const bw_point from = position(self, i - 1), to = position(self, i);
        const int64_t dots = (int64_t)hypot(to.x - from.x, to.y - from.y) + 1;
        for (int64_t dot = 0; dot < dots; dot++) {
            const double share = (double)dot / (double)dots;
            draw_disc(
                self->picture,
                (bw_point){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)},
                radius, paint);
        }
    }
}

/* Everything has a black edge, so that it shows on any ground. */
static void draw(const drawing *self)
{
    static const bw_paint black = {{0, 0, 0}, true}, yellow = {{255, 230, 0}, true};
    static const bw_paint ends[] = {{{0, 220, 0}, true}, {{255, 0, 0}, true}};
    const double radius =
        fmax(1.5, (double)bw_max(self->picture->rows, self->picture->columns) / 500);
    draw_line(self, 1.7 * radius, black);
    draw_line(self, radius, yellow);
    for (int i = 0; i < 2; i++) {
        const bw_point end = position(self, i * (self->route->count - 1));
        draw_disc(self->picture, end, 4.7 * radius, black);
        draw_disc(self->picture, end, 4 * radius, ends[i]);
    }
}

bw_status bw_route_paint(const bw_route *route, const bw_raster *cost_map, const bw_raster *image,
                         const bw_picture_options *options, bw_raster *picture, bw_error *error)
{
    drawing self = {route, cost_map, image ? image : cost_map, picture, 0, 0};
    *picture = (bw_raster){0};
    if (!route || route->count < 1) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "no route was given");
    }
    BW_TRY(bw_raster_check(cost_map, "the cost map", error));
    BW_TRY(bw_raster_check(self.image, "the image", error));
    BW_TRY(find_stride(&self, error));
    bw_picture_summary summary;
    BW_TRY(bw_picture_paint(self.image, NULL, options, picture, &summary, error));
    self.scale = summary.scale;
    const bw_status status = check_covered(&self, error);
    if (status == BW_OK) {
        draw(&self);
    } else {
        bw_raster_release(picture);
    }
    return status;
}
