/* The formats that modules read and write. Their common files are recognised without the module. */
#include "host/loader.h"
#include "host/numbers.h"
#include "src/io/envi/envi.h"
#include "src/io/module.h"
#include "src/io/text.h"

#include <string.h>
#include <strings.h>

static bool is_among(const char *bytes, const char signatures[][4], int32_t count)
{
    bool found = false;
    for (int32_t i = 0; i < count; i++) {
        found |= memcmp(bytes, signatures[i], sizeof *signatures) == 0;
    }
    return found;
}

static bw_status load(const bw_format *format, const char *path, const bw_format_module **module,
                      bw_error *error)
{
    const bool matlab = format == &bw_matlab_format;
    bw_error cause = {0};
    if (bw_module_load(matlab ? "matlab" : "gdal", (const void **)module, &cause) != BW_OK) {
        return BW_FAIL(
            error, BW_ERROR_FORMAT, "%s: this format needs %s and build bandwise again (%s)", path,
            matlab ? "matio; install libmatio-dev" : "GDAL; install libgdal-dev", cause.message);
    }
    return BW_OK;
}

static bool is_tiff(const bw_file *source)
{
    static const char signatures[][4] = {"II*", "II+", {'M', 'M', 0, '*'}, {'M', 'M', 0, '+'}};
    return is_among(source->head, signatures, BW_COUNT(signatures));
}

/* The text at the start is free, but a version and a byte-order mark follow it. Python
 * scripts save plain HDF5 as .mat too. */
static bool is_matlab(const bw_file *source)
{
    static const char endings[][4] = {
        {0, 1, 'I', 'M'}, {1, 0, 'M', 'I'}, {0, 2, 'I', 'M'}, {2, 0, 'M', 'I'}};
    enum { TEXT_BYTES = 124 };
    return strncmp(source->head, "MATLAB ", strlen("MATLAB ")) == 0 ||
           (strcasecmp(bw_path_extension(source->path), ".mat") == 0 &&
            (is_among(source->head + TEXT_BYTES, endings, BW_COUNT(endings)) ||
             strncmp(source->head, "\x89HDF", 4) == 0));
}

/* A .hdr beside a file may be ESRI's, or describe another file or a container. */
static bw_status belongs_to_envi(const bw_file *source, bool *belongs, bw_error *error)
{
    *belongs = bw_envi_is_header(source);
    if (*belongs) {
        return BW_OK;
    }
    bw_arena *scratch = NULL;
    bw_envi_header header;
    const char *data_path = NULL;
    const bw_status status = bw_envi_locate(source, &scratch, &header, &data_path, NULL);
    *belongs = status == BW_OK && !bw_envi_describes_container(&header);
    bw_arena_release(&scratch);
    return status == BW_ERROR_MEMORY ? BW_FAIL_MEMORY(error) : BW_OK;
}

static bw_status examine_by_gdal(const bw_file *source, bool *recognised, bw_error *error)
{
    *recognised = strncmp(source->head, "EHFA_HEADER_TAG", strlen("EHFA_HEADER_TAG")) == 0;
    if (*recognised) {
        return BW_OK;
    }
    bool is_envi = false;
    const bw_format_module *module = NULL;
    BW_TRY(belongs_to_envi(source, &is_envi, error));
    return !is_envi && load(&bw_gdal_format, source->path, &module, NULL) == BW_OK
               ? module->examine(source, recognised, error)
               : BW_OK;
}

static bw_status read_by_module(const bw_file *source, const bw_read_options *options,
                                bw_arena **scratch, bw_raster *raster, bw_error *error)
{
    const bw_format_module *module = NULL;
    BW_TRY(load(is_matlab(source) ? &bw_matlab_format : &bw_gdal_format, source->path, &module,
                error));
    return module->read_raster(source, options, scratch, raster, error);
}

/* ENVI keeps what it knows of a TIFF's bands and classes in a header beside it. */
static bw_status read_by_gdal(const bw_file *source, const bw_read_options *options,
                              bw_arena **scratch, bw_raster *raster, bw_error *error)
{
    bw_envi_header header;
    BW_TRY(read_by_module(source, options, scratch, raster, error));
    BW_TRY(bw_envi_container_header(source->path, scratch, &header, error));
    if (!header.path) {
        return BW_OK;
    }
    const bw_metadata own = raster->metadata;
    bw_metadata *merged = &raster->metadata;
    *merged = (bw_metadata){0};
    BW_TRY(bw_envi_read_metadata(&header, options->stored_values, raster, error));
    const bw_metadata beside = *merged;
    *merged = own;
    if (!own.has_no_data) {
        merged->has_no_data = beside.has_no_data;
        merged->no_data = beside.no_data;
    }
    if (!own.gains && !own.offsets) {
        merged->gains = beside.gains;
        merged->offsets = beside.offsets;
    }
    if (beside.class_count) {
        merged->classes = beside.classes;
        merged->class_count = beside.class_count;
    }
    merged->wavelengths = own.wavelengths ? own.wavelengths : beside.wavelengths;
    merged->bad_bands = own.bad_bands ? own.bad_bands : beside.bad_bands;
    merged->band_names = own.band_names ? own.band_names : beside.band_names;
    merged->georeference = own.georeference.has_transform ? own.georeference : beside.georeference;
    return BW_OK;
}

bw_status bw_vector_read(const char *path, const bw_read_options *options, const bw_raster *grid,
                         bw_raster *map, bw_vector_facts *facts, bw_error *error)
{
    const bw_format_module *module = NULL;
    BW_TRY(grid ? bw_raster_check_size(bw_raster_name(grid, "the grid"), grid->rows, grid->columns,
                                       1, error)
                : BW_OK);
    BW_TRY(load(&bw_gdal_format, path, &module, error));
    BW_TRY(module->read_vectors(path, options, grid, map, facts, error));
    return !facts->is_vector || bw_arena_keep_text(&map->owned, path, &map->name)
               ? BW_OK
               : BW_FAIL_MEMORY(error);
}

bw_status bw_degrees_convert(const bw_raster *raster, bw_degrees_way way, bw_point *points,
                             int64_t count, bool *converted, bw_error *error)
{
    const bw_format_module *module = NULL;
    BW_TRY(load(&bw_gdal_format, "longitude and latitude", &module, error));
    return module->convert_degrees(raster, way, points, count, converted, error);
}

static bw_status check_module(const char *path, bw_error *error)
{
    const bw_format_module *module = NULL;
    return load(bw_format_by_extension(path), path, &module, error);
}

static bw_status write_by_module(const bw_sink *sink, const bw_raster *raster, bw_error *error)
{
    const bw_format_module *module = NULL;
    BW_TRY(load(bw_format_by_extension(sink->path), sink->path, &module, error));
    return module->write_raster(sink, raster, error);
}

const bw_format bw_geotiff_format = {.name = "geotiff",
                                     .recognises = is_tiff,
                                     .read_raster = read_by_gdal,
                                     .extensions = {".tif", ".tiff"},
                                     .holds = BW_HOLDS_ALL,
                                     .lacks_types = BW_HOLDS(BW_INT8),
                                     .keeps_metadata = true,
                                     .writes_by_name = true,
                                     .interleaves = BW_HOLDS(BW_BIP) | BW_HOLDS(BW_BSQ),
                                     .side_car = BW_SIDE_CAR_NAMES,
                                     .check_writer = check_module,
                                     .write_raster = write_by_module};

const bw_format bw_gdal_format = {
    .name = "gdal", .examine = examine_by_gdal, .read_raster = read_by_gdal};

/* HDF5, which takes over for large arrays, opens no file that lacks a name. */
const bw_format bw_matlab_format = {.name = "matlab",
                                    .recognises = is_matlab,
                                    .read_raster = read_by_module,
                                    .extensions = {".mat"},
                                    .holds = BW_HOLDS_ALL,
                                    .keeps_metadata = true,
                                    .writes_by_name = true,
                                    .named_from = 512 << 20,
                                    .check_writer = check_module,
                                    .write_raster = write_by_module};
