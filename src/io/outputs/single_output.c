/* Writing one file, as a set of outputs with a single member. */
#include "src/io/labels/legend.h"
#include "src/io/outputs/outputs.h"

#include <bandwise/convert.h>

static bw_status begin(const char *path, bw_output_kind kind, bw_outputs **outputs, bw_error *error)
{
    BW_TRY(bw_outputs_create(outputs, error));
    return bw_outputs_reserve(*outputs, path, kind, error);
}

static bw_status finish(bw_outputs *outputs, bw_status status, bw_error *error)
{
    if (status == BW_OK) {
        status = bw_outputs_commit(outputs, error);
    }
    bw_outputs_destroy(outputs);
    return status;
}

bw_status bw_raster_write(const char *path, const bw_raster *raster, bw_error *error)
{
    bw_outputs *outputs = NULL;
    /* Every format takes a picture, and its writer refuses the values that it cannot hold. */
    const bool is_map = raster && bw_legend_is_map(raster);
    bw_status status = begin(path, is_map ? BW_OUTPUT_MAP : BW_OUTPUT_PICTURE, &outputs, error);
    if (status == BW_OK) {
        status = bw_outputs_write_raster(outputs, path, raster, error);
    }
    return finish(outputs, status, error);
}

bw_status bw_document_write(const char *path, bw_serialiser *serialiser, const void *subject,
                            bw_error *error)
{
    bw_outputs *outputs = NULL;
    bw_status status = begin(path, BW_OUTPUT_DOCUMENT, &outputs, error);
    if (status == BW_OK) {
        status = bw_outputs_write_document(outputs, path, serialiser, subject, error);
    }
    return finish(outputs, status, error);
}

bw_status bw_file_convert(const char *input, const char *output, const bw_convert_options *options,
                          bw_conversion *result, bw_error *error)
{
    bw_outputs *outputs = NULL;
    BW_TRY(bw_outputs_create(&outputs, error));
    return finish(outputs, bw_outputs_convert(outputs, input, output, options, result, error),
                  error);
}
