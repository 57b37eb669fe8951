#include "src/io/shape.h"

#include "host/rasters/raster.h"

#include <inttypes.h>

bool bw_image_shape_fits_matrix(bw_image_shape shape, int64_t rows, int64_t columns)
{
    const int64_t pixels = (int64_t)shape.rows * shape.columns;
    return rows == pixels || columns == pixels;
}

bw_status bw_image_shape_apply(const char *path, bw_image_shape shape, bool by_columns,
                               bw_raster *raster, bw_error *error)
{
    if ((!shape.rows && !shape.columns) ||
        (raster->rows == shape.rows && raster->columns == shape.columns)) {
        return BW_OK;
    }
    if (raster->bands > 1 || !bw_image_shape_fits_matrix(shape, raster->rows, raster->columns)) {
        return BW_FAIL(
            error, BW_ERROR_DATA,
            "%s: a size of %" PRId64 " x %" PRId64 " x %" PRId64 " is neither an image of "
            "%d x %d nor a matrix of its pixels; correct --shape",
            path, raster->rows, raster->columns, raster->bands, shape.rows, shape.columns);
    }
    const bool bands_first = raster->columns == (int64_t)shape.rows * shape.columns;
    const int64_t bands = bands_first ? raster->rows : raster->columns;
    const int64_t pixel_stride = bands_first ? raster->column_stride : raster->row_stride;
    BW_TRY(bw_raster_check_size(path, shape.rows, shape.columns, bands, error));
    raster->band_stride = bands_first ? raster->row_stride : raster->column_stride;
    raster->row_stride = pixel_stride * (by_columns ? 1 : shape.columns);
    raster->column_stride = pixel_stride * (by_columns ? shape.rows : 1);
    raster->rows = shape.rows;
    raster->columns = shape.columns;
    raster->bands = bands;

    const bw_metadata old = raster->metadata;
    if (old.gains || old.offsets) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: its scale can't be carried into a new shape; convert it with "
                       "--apply-scale first",
                       path);
    }
    raster->metadata = (bw_metadata){.has_no_data = old.has_no_data,
                                     .no_data = old.no_data,
                                     .classes = bands == 1 ? old.classes : NULL,
                                     .class_count = bands == 1 ? old.class_count : 0};
    return BW_OK;
}
