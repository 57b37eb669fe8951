#include "src/workloads/scene_view.h"

#include "host/numbers.h"
#include "host/rasters/raster.h"

enum { MINIATURE_PIXELS = 8192, MINIATURE_COLUMNS = 1024 };

/* A miniature is a strip across the middle, since a real scene's edges are often empty. */
static bw_raster view_of(const bw_raster *cube, bool miniature)
{
    bw_raster view = *cube;
    view.owned = NULL;
    if (miniature) {
        view.columns = bw_min(cube->columns, MINIATURE_COLUMNS);
        view.rows = bw_min(cube->rows, MINIATURE_PIXELS / view.columns);
        const int64_t first = (cube->rows - view.rows) / 2 * cube->row_stride +
                              (cube->columns - view.columns) / 2 * cube->column_stride;
        view.data = (char *)cube->data + first * (int64_t)bw_sample_size(cube->type);
    }
    return view;
}

bw_status bw_scene_view_create(const bw_tune_scene *scene, bool miniature, size_t size, void **plan,
                               bw_error *error)
{
    bw_scene_view *view = *plan = calloc(1, size);
    if (!view) {
        return BW_FAIL_MEMORY(error);
    }
    view->cube = view_of(&scene->cube, miniature);
    view->model = scene->model;
    view->classes = miniature ? NULL : scene->classes;
    return BW_OK;
}

int64_t bw_scene_view_pixels(const void *plan)
{
    const bw_scene_view *view = plan;
    return view->cube.rows * view->cube.columns;
}

double bw_plane_value(const bw_raster *raster, int64_t band, int64_t pixel)
{
    double value = 0;
    bw_raster_read_run(raster, band * raster->rows * raster->columns + pixel, 1, 1, &value);
    return value;
}
