/* Rectangles of an image's pixels. */
#ifndef BW_HOST_RASTERS_RECTANGLE_H
#define BW_HOST_RASTERS_RECTANGLE_H

#include "host/numbers.h"

#include <bandwise/raster.h>

/* It is empty if either size is 0. */
typedef struct bw_rectangle {
    int64_t top, left, rows, columns;
} bw_rectangle;

static inline int64_t bw_area(bw_rectangle a)
{
    return a.rows * a.columns;
}

static inline bw_rectangle bw_overlap(bw_rectangle a, bw_rectangle b)
{
    const int64_t top = bw_max(a.top, b.top), left = bw_max(a.left, b.left);
    return (bw_rectangle){top, left, bw_max(bw_min(a.top + a.rows, b.top + b.rows) - top, 0),
                          bw_max(bw_min(a.left + a.columns, b.left + b.columns) - left, 0)};
}

/* The smallest that holds both. */
static inline bw_rectangle bw_hull(bw_rectangle a, bw_rectangle b)
{
    if (!bw_area(a) || !bw_area(b)) {
        return bw_area(a) ? a : b;
    }
    const int64_t top = bw_min(a.top, b.top), left = bw_min(a.left, b.left);
    return (bw_rectangle){top, left, bw_max(a.top + a.rows, b.top + b.rows) - top,
                          bw_max(a.left + a.columns, b.left + b.columns) - left};
}

/* `a` and a margin around it, as far as that lies in `bounds`. An empty one stays so. */
static inline bw_rectangle bw_widen(bw_rectangle a, int64_t margin, bw_rectangle bounds)
{
    const bw_rectangle wide = {a.top - margin, a.left - margin, a.rows + 2 * margin,
                               a.columns + 2 * margin};
    return bw_area(a) ? bw_overlap(wide, bounds) : a;
}

/* How many tiles of a size cover `a`, and one of them in row-major order. */
static inline int64_t bw_tile_count(bw_rectangle a, int64_t rows, int64_t columns)
{
    return bw_divide_up(a.rows, rows) * bw_divide_up(a.columns, columns);
}

static inline bw_rectangle bw_tile(bw_rectangle a, int64_t rows, int64_t columns, int64_t index)
{
    const int64_t across = bw_divide_up(a.columns, columns);
    return bw_overlap(a, (bw_rectangle){a.top + index / across * rows,
                                        a.left + index % across * columns, rows, columns});
}

/* A view of some pixels of a raster, with `bands` bands from `band` on. Its metadata is still the
 * whole raster's. */
static inline bw_raster bw_raster_part(const bw_raster *raster, bw_rectangle a, int64_t band,
                                       int64_t bands)
{
    bw_raster part = *raster;
    const int64_t first =
        a.top * part.row_stride + a.left * part.column_stride + band * part.band_stride;
    part.data = (char *)part.data + first * (int64_t)bw_sample_size(part.type);
    part.rows = a.rows;
    part.columns = a.columns;
    part.bands = bands;
    part.owned = NULL;
    return part;
}

#endif
