/* Copies a raster from one file to another, and says what the new format had no place for. */
#include "host/numbers.h"
#include "host/text.h"
#include "src/io/labels/label_maps.h"
#include "src/io/outputs/outputs.h"
#include "src/io/pictures/picture.h"
#include "src/io/recast.h"
#include "src/io/table.h"
#include "src/io/text.h"

#include <bandwise/convert.h>

#include <math.h>

typedef struct conversion_job {
    bw_outputs *outputs;
    const char *input, *output;
    bw_convert_options options;
    const bw_format *format; /* of the output */
    bw_raster read, recast;
    bw_conversion result;
} conversion_job;

bw_convert_options bw_convert_defaults(void)
{
    return (bw_convert_options){.read = bw_read_defaults()};
}

static bw_status check_options(const conversion_job *job, bw_error *error)
{
    const bw_convert_options *options = &job->options;
    if (options->has_interleave && ((unsigned)options->interleave > BW_COLUMN_MAJOR ||
                                    !(job->format->interleaves & BW_HOLDS(options->interleave)))) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "%s: that interleave is not a choice in this format; .hdr has bip, bil and "
                       "bsq, and .tif has bip and bsq",
                       job->output);
    }
    if (options->has_type && (!bw_sample_size(options->type) || options->type == BW_FLOAT16 ||
                              (job->format->lacks_types & BW_HOLDS(options->type)))) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "%s: %s can't be written in this format; choose another type", job->output,
                       bw_sample_type_name(options->type));
    }
    return BW_OK;
}

static void list_losses(const bw_format *format, const bw_raster *raster, bw_conversion *result)
{
    const bw_metadata *metadata = &raster->metadata;
    const bw_georeference *place = &metadata->georeference;
    const bool is_list = format == &bw_csv_format && raster->bands > 1;
    bool any_bad = false;
    for (int64_t band = 0; metadata->bad_bands && band < raster->bands; band++) {
        any_bad |= metadata->bad_bands[band];
    }
    result->left_scale = !format->keeps_metadata && (metadata->gains || metadata->offsets);
    const struct {
        bool present;
        const char *name;
    } facts[] = {
        {result->left_scale, "scale"},
        {!isnan(bw_raster_no_data(raster)) && !(metadata->class_count && metadata->no_data == 0),
         "no-data value"},
        {any_bad, "bad bands"},
        {metadata->wavelengths != NULL, "wavelengths"},
        {metadata->band_names && !is_list, "band names"},
        {metadata->class_count > 0, "legend"},
        {(place->has_transform || place->map_info) && format->side_car != BW_SIDE_CAR_PLACE,
         "georeferencing"},
    };
    for (int32_t i = 0; !format->keeps_metadata && i < BW_COUNT(facts); i++) {
        if (facts[i].present) {
            bw_list_append(result->left_out, sizeof result->left_out, ", ", facts[i].name);
        }
    }
    result->approximate = format == &bw_jpeg_format;
}

static bw_status read_input(conversion_job *job, bw_error *error)
{
    bw_read_options options = job->options.read;
    options.metadata_only = false;
    options.outputs = job->outputs;
    if (options.role == BW_READ_ANYTHING && job->format == &bw_jpeg_format && job->input &&
        bw_format_by_extension(job->input) == &bw_png_format) {
        options.role = BW_READ_CUBE; /* so that white stays white */
    }
    if (options.role != BW_READ_LABELS) {
        BW_TRY(bw_raster_read(job->input, &options, &job->read, error));
        return job->format == &bw_jpeg_format ? bw_picture_expand_palette(&job->read, error)
                                              : BW_OK;
    }
    BW_TRY(bw_label_maps_read(&job->input, 1, &options, &job->read, error));
    return bw_label_map_tidy(&job->read, NULL, error);
}

static bw_status convert_raster(conversion_job *job, bw_error *error)
{
    const bw_convert_options *options = &job->options;
    BW_TRY(read_input(job, error));
    const bw_raster *raster = &job->read;
    if (options->apply_scale || (options->has_type && options->type != raster->type)) {
        /* float32 holds every 16-bit integer, and so is as fine as the scaled values are. */
        const bool fine = bw_sample_size(raster->type) <= 2 || raster->type == BW_FLOAT32;
        const bw_recast wanted = {.type = options->has_type ? options->type
                                          : fine            ? BW_FLOAT32
                                                            : BW_FLOAT64,
                                  .interleave = bw_raster_interleave(raster),
                                  .apply_scale = options->apply_scale,
                                  .round = options->round};
        BW_TRY(bw_raster_recast(raster, wanted, &job->recast, error));
        raster = &job->recast;
    }
    job->result =
        (bw_conversion){.rows = raster->rows, .columns = raster->columns, .bands = raster->bands};
    list_losses(job->format, raster, &job->result);
    return bw_outputs_write_interleaved(job->outputs, job->output, raster,
                                        options->has_interleave ? &options->interleave : NULL,
                                        error);
}

static bw_status serialise_table(const bw_sink *sink, const void *table, bw_error *error)
{
    (void)error;
    bw_table_write(sink->stream, table);
    return BW_OK;
}

/* From CSV to CSV the cells are copied, so that a header and text stay as they are. */
static bw_status convert_table(conversion_job *job, bw_error *error)
{
    bw_file source;
    bw_table table;
    BW_TRY(bw_file_open(job->input, &source, error));
    const bw_status status = bw_table_read(&source, &job->read.owned, &table, error);
    bw_file_close(&source);
    BW_TRY(status);
    job->result = (bw_conversion){.rows = table.rows, .columns = table.columns, .bands = 1};
    return bw_outputs_write_document(job->outputs, job->output, serialise_table, &table, error);
}

static bw_status convert(conversion_job *job, bw_error *error)
{
    const bw_convert_options *options = &job->options;
    BW_TRY(bw_outputs_protect(job->outputs, job->input, error));
    const char *palette = options->read.palette_name;
    BW_TRY(palette ? bw_outputs_protect(job->outputs, palette, error) : BW_OK);
    BW_TRY(bw_outputs_reserve(job->outputs, job->output, BW_OUTPUT_PICTURE, error));
    job->format = bw_outputs_format(job->outputs, job->output);
    BW_TRY(check_options(job, error));
    const bool unchanged = !options->has_type && !options->apply_scale &&
                           !options->read.shape.rows && options->read.role != BW_READ_LABELS;
    const bool tables = job->format == &bw_csv_format && job->input &&
                        bw_format_by_extension(job->input) == &bw_csv_format;
    return unchanged && tables ? convert_table(job, error) : convert_raster(job, error);
}

bw_status bw_outputs_convert(bw_outputs *outputs, const char *input, const char *output,
                             const bw_convert_options *options, bw_conversion *result,
                             bw_error *error)
{
    const locale_t locale = bw_locale_enter();
    conversion_job job = {.outputs = outputs,
                          .input = input,
                          .output = output,
                          .options = options ? *options : bw_convert_defaults()};
    const bw_status status = convert(&job, error);
    if (status == BW_OK && result) {
        *result = job.result;
    }
    bw_raster_release(&job.recast);
    bw_raster_release(&job.read);
    bw_locale_leave(locale);
    return status;
}
