/* Finds a file's format and hands the file to its reader. */
#include "src/io/formats.h"

#include "host/numbers.h"
#include "host/rasters/paging.h"
#include "host/rasters/raster.h"
#include "host/text.h"
#include "src/io/models/model_file.h"
#include "src/io/pictures/picture.h"
#include "src/io/recast.h"
#include "src/io/shape.h"
#include "src/io/text.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <strings.h>

/* Of those that could claim a file, the first has it. */
static const bw_format *const formats[] = {
    &bw_npy_format,     &bw_png_format,    &bw_jpeg_format,
    &bw_geotiff_format, &bw_matlab_format, &bw_safetensors_format,
    &bw_libsvm_format,  &bw_csv_format,    &bw_envi_format};

/* These have no signature. */
static const bw_format *const searched_formats[] = {&bw_gdal_format, &bw_envi_format};

const bw_format *bw_format_by_signature(const bw_file *source)
{
    for (int32_t i = 0; i < BW_COUNT(formats); i++) {
        if (formats[i]->recognises && formats[i]->recognises(source)) {
            return formats[i];
        }
    }
    return NULL;
}

const bw_format *bw_format_by_extension(const char *path)
{
    for (int32_t i = 0; i < BW_COUNT(formats); i++) {
        for (int32_t j = 0; j < BW_COUNT(formats[i]->extensions); j++) {
            const char *extension = formats[i]->extensions[j];
            if (extension && strcasecmp(bw_path_extension(path), extension) == 0) {
                return formats[i];
            }
        }
    }
    return NULL;
}

void bw_format_list_extensions(bw_output_kind kind, char *list, size_t room)
{
    *list = '\0';
    for (int32_t i = 0; i < BW_COUNT(formats); i++) {
        if (formats[i]->holds & BW_HOLDS(kind)) {
            bw_list_append(list, room, ", ", formats[i]->extensions[0]);
        }
    }
}

bw_status bw_sink_fail(const bw_sink *sink, const char *message, bw_error *error)
{
    return ferror(sink->stream)
               ? BW_FAIL_ERRNO(error, sink->path, "cannot write")
               : BW_FAIL(error, BW_ERROR_FILE, "%s: cannot write: %s", sink->path, message);
}

#define NEEDS_GDAL "install libgdal-dev and build bandwise again"

static const char *advice_on_unknown(const bw_file *source)
{
    static const struct {
        const char *signature, *advice;
    } known[] = {
        {"GIF8", "it is a GIF file; " NEEDS_GDAL},
        {"\x89HDF", "it is an HDF5 or netCDF file; " NEEDS_GDAL},
        {"CDF", "it is a netCDF file; " NEEDS_GDAL},
        {"<VRTDataset",
         "it is a VRT, which could name files on a network; use gdal_translate to make a GeoTIFF"},
        {"PK\3\4", "it is a zip or .npz archive; unpack it"},
        {"solver_type", "it is a LIBLINEAR model; train with LIBSVM's svm-train -t 0"},
        {"version https://git-lfs", "it is a Git LFS pointer; run git lfs pull"},
        {"\xff\xfe", "it looks like UTF-16 text; save it as UTF-8"},
        {"\xfe\xff", "it looks like UTF-16 text; save it as UTF-8"},
    };
    for (int32_t i = 0; i < BW_COUNT(known); i++) {
        if (strncmp(source->head, known[i].signature, strlen(known[i].signature)) == 0) {
            return known[i].advice;
        }
    }
    return "it is no known raster or model, and has no ENVI .hdr beside it; if GDAL reads it, use "
           "gdal_translate to make a GeoTIFF";
}

static bw_status find_format(const bw_file *source, const bw_format **format, bw_error *error)
{
    if ((*format = bw_format_by_signature(source))) {
        return BW_OK;
    }
    for (int32_t i = 0; i < BW_COUNT(searched_formats); i++) {
        bool recognised = false;
        *format = searched_formats[i];
        BW_TRY((*format)->examine(source, &recognised, error));
        if (recognised) {
            return BW_OK;
        }
    }
    return BW_FAIL(error, BW_ERROR_FORMAT, "%s: not a format that bandwise reads: %s", source->path,
                   advice_on_unknown(source));
}

/* After a success the source is open. */
static bw_status open_input(const char *path, bw_file *source, const bw_format **format,
                            bw_error *error)
{
    BW_TRY(bw_file_open(path, source, error));
    const bw_status status = find_format(source, format, error);
    if (status != BW_OK) {
        bw_file_close(source);
    }
    return status;
}

bw_status bw_file_identify(const char *path, bw_file_kind *kind, const char **format,
                           bw_error *error)
{
    const locale_t locale = bw_locale_enter();
    bw_file source;
    const bw_format *found = NULL;
    const bw_status status = open_input(path, &source, &found, error);
    if (status == BW_OK) {
        bw_file_close(&source);
        *kind = found->read_raster ? BW_FILE_RASTER : BW_FILE_MODEL;
        *format = found->name;
    }
    bw_locale_leave(locale);
    return found == &bw_safetensors_format ? bw_model_file_identify(path, kind, error) : status;
}

bw_read_options bw_read_defaults(void)
{
    return (bw_read_options){.map = false, .stored_values = false};
}

static bw_status declare_no_data(const char *path, const char *text, bw_raster *raster,
                                 bw_error *error)
{
    double value = 0;
    if (!bw_text_number(text, &value)) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "the no-data value must be a number, not '%s'",
                       text);
    }
    /* That is how people write the largest float. */
    const bool largest =
        raster->type == BW_FLOAT32 && fabs(value) >= 3.4e38 && fabs(value) < 3.41e38;
    raster->metadata.has_no_data = true;
    raster->metadata.no_data = largest ? copysign(FLT_MAX, value) : value;
    if (isfinite(value) && isnan(bw_raster_no_data(raster))) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: its samples are %s, so none can be the no-data value %s", path,
                       bw_sample_type_name(raster->type), text);
    }
    return BW_OK;
}

/* Label maps are read row by row, which in one that lies by columns would touch every page. */
static bw_status lay_by_rows(bw_raster *map, bw_error *error)
{
    if (!bw_raster_is_paged(map) || !bw_raster_lies_by_columns(map)) {
        return BW_OK;
    }
    bw_raster turned;
    BW_TRY(bw_raster_recast(map, (bw_recast){.type = map->type}, &turned, error));
    bw_arena_merge(&turned.owned, &map->owned);
    *map = turned;
    return BW_OK;
}

static bw_status read_raster(const char *path, const bw_read_options *options, bw_arena **scratch,
                             bw_raster *raster, bw_error *error)
{
    bw_file source;
    const bw_format *format = NULL;
    BW_TRY(open_input(path, &source, &format, error));
    const bw_status status =
        format->read_raster
            ? format->read_raster(&source, options, scratch, raster, error)
            : BW_FAIL(error, BW_ERROR_FORMAT, "%s: it is a model (%s), where a raster is needed",
                      path, format->name);
    bw_file_close(&source);
    BW_TRY(status);
    raster->memory = options->memory;
    if (options->stored_values) {
        raster->metadata.gains = raster->metadata.offsets = NULL;
    }
    if (options->no_data && options->role != BW_READ_LABELS) {
        BW_TRY(declare_no_data(path, options->no_data, raster, error));
    }
    BW_TRY(bw_image_shape_apply(path, options->shape, options->pixel_order == BW_PIXELS_BY_COLUMNS,
                                raster, error));
    if (options->role == BW_READ_CUBE && raster->data) {
        BW_TRY(bw_picture_expand_palette(raster, error));
    }
    if (options->apply_alpha && raster->data) {
        BW_TRY(bw_picture_apply_alpha(path, raster, error));
    }
    BW_TRY(options->role == BW_READ_LABELS ? lay_by_rows(raster, error) : BW_OK);
    raster->name = bw_arena_format(&raster->owned, "%s", path);
    return raster->name ? BW_OK : BW_FAIL_MEMORY(error);
}

bw_status bw_raster_read(const char *path, const bw_read_options *options, bw_raster *raster,
                         bw_error *error)
{
    const locale_t locale = bw_locale_enter();
    const bw_read_options chosen = options ? *options : bw_read_defaults();
    bw_arena *scratch = NULL;
    *raster = (bw_raster){0};
    const bw_status status = read_raster(path, &chosen, &scratch, raster, error);
    if (status != BW_OK) {
        bw_raster_release(raster);
    }
    bw_arena_release(&scratch);
    bw_locale_leave(locale);
    return status;
}

static bw_status read_model(const char *path, bw_arena **scratch, bw_model **model, bw_error *error)
{
    bw_file source;
    const bw_format *format = NULL;
    BW_TRY(open_input(path, &source, &format, error));
    const bw_status status =
        format->read_model
            ? format->read_model(&source, scratch, model, error)
            : BW_FAIL(error, BW_ERROR_FORMAT, "%s: it is a raster (%s), where a model is needed",
                      path, format->name);
    bw_file_close(&source);
    BW_TRY(status);
    (*model)->name = bw_arena_format(&(*model)->owned, "%s", path);
    return (*model)->name ? bw_model_check(*model, error) : BW_FAIL_MEMORY(error);
}

bw_status bw_model_read(const char *path, bw_model **model, bw_error *error)
{
    const locale_t locale = bw_locale_enter();
    bw_arena *scratch = NULL;
    *model = NULL;
    const bw_status status = read_model(path, &scratch, model, error);
    if (status != BW_OK) {
        bw_model_destroy(*model);
        *model = NULL;
    }
    bw_arena_release(&scratch);
    bw_locale_leave(locale);
    return status;
}
