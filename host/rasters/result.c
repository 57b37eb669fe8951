#include "host/rasters/result.h"

#include "host/context.h"
#include "host/rasters/paging.h"
#include "host/rasters/raster.h"

#include <math.h>

bw_status bw_result_place(const bw_context *context, void *memory, bw_raster *result,
                          bw_error *error)
{
    result->data = memory;
    result->memory = context->memory;
    const bool spills = bw_raster_bytes(result) > context->memory / 8;
    return memory ? BW_OK : bw_raster_allocate(result, spills, context->memory, error);
}

bw_status bw_result_create(const bw_context *context, const bw_raster *cube, bw_sample_type type,
                           int64_t planes, void *memory, bw_raster *result, bw_error *error)
{
    *result = bw_raster_view(NULL, type, cube->rows, cube->columns, planes, BW_BSQ);
    BW_TRY(bw_result_place(context, memory, result, error));
    if (type == BW_FLOAT32) {
        result->metadata.has_no_data = true;
        result->metadata.no_data = NAN;
    }
    return bw_raster_copy_georeference(result, cube, error);
}

bw_status bw_result_check(const bw_raster *result, const char *role, const bw_raster *cube,
                          bw_sample_type type, int64_t planes, bw_error *error)
{
    BW_TRY(bw_raster_check(result, role, error));
    const bool dense = (cube->columns == 1 || result->column_stride == 1) &&
                       (cube->rows == 1 || result->row_stride == cube->columns) &&
                       (planes == 1 || result->band_stride == cube->rows * cube->columns);
    if (!dense || result->type != type || result->byte_swapped || result->rows != cube->rows ||
        result->columns != cube->columns || result->bands != planes) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "%s must be %d dense planes of %s, each of the cube's size", role,
                       (int)planes, bw_sample_type_name(type));
    }
    return BW_OK;
}
