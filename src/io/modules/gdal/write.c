/* Writes GeoTIFF: maps compressed, and values plain, which is many times faster. */
#include "host/rasters/paging.h"
#include "src/io/labels/legend.h"
#include "src/io/metadata_json.h"
#include "src/io/modules/gdal/gdal_module.h"
#include "src/io/modules/room.h"
#include "src/io/recast.h"
#include "src/io/text.h"

#include <math.h>

enum { LARGE_BYTES = 1 << 30 };

static void describe_band(GDALRasterBandH band, const bw_raster *raster, int64_t index)
{
    const bw_metadata *metadata = &raster->metadata;
    if (metadata->has_no_data) {
        const double stored = bw_raster_no_data(raster);
        GDALSetRasterNoDataValue(band, isnan(stored) ? metadata->no_data : stored);
    }
    if (metadata->gains || metadata->offsets) {
        GDALSetRasterScale(band, metadata->gains ? metadata->gains[index] : 1);
        GDALSetRasterOffset(band, metadata->offsets ? metadata->offsets[index] : 0);
    }
    if (metadata->band_names && metadata->band_names[index]) {
        GDALSetDescription(band, metadata->band_names[index]);
    }
    if (metadata->wavelengths) {
        const double nanometres = metadata->wavelengths[index];
        GDALSetMetadataItem(band, "wavelength", bw_text_from_number(nanometres).text, NULL);
        GDALSetMetadataItem(band, "wavelength_units", "Nanometers", NULL);
        GDALSetMetadataItem(band, "CENTRAL_WAVELENGTH_UM",
                            bw_text_from_number(nanometres / 1000).text, "IMAGERY");
    }
    if (metadata->bad_bands) {
        GDALSetMetadataItem(band, "bbl", metadata->bad_bands[index] ? "0" : "1", NULL);
    }
}

static void set_palette(GDALRasterBandH band, const bw_raster *map)
{
    const bw_metadata *metadata = &map->metadata;
    const int32_t highest = map->type == BW_UINT8 ? UINT8_MAX : UINT16_MAX;
    GDALColorTableH palette = GDALCreateColorTable(GPI_RGB);
    for (int32_t label = 0; label <= highest; label++) {
        uint8_t colour[3];
        bw_legend_colour(metadata, label, colour);
        GDALSetColorEntry(palette, label, &(GDALColorEntry){colour[0], colour[1], colour[2], 255});
    }
    GDALSetRasterColorTable(band, palette);
    GDALDestroyColorTable(palette);
}

static bw_status describe_map(GDALDatasetH dataset, const bw_raster *map, bw_error *error)
{
    const bw_metadata legend = {.classes = map->metadata.classes,
                                .class_count = map->metadata.class_count,
                                .palette_only = map->metadata.palette_only};
    char *text = bw_metadata_dump(bw_metadata_to_json(&legend, 1));
    if (!text) {
        return BW_FAIL_MEMORY(error);
    }
    GDALSetMetadataItem(dataset, BW_GDAL_LEGEND_KEY, text, NULL);
    free(text);
    if (map->type == BW_UINT8 || map->type == BW_UINT16) {
        set_palette(GDALGetRasterBand(dataset, 1), map);
    }
    return BW_OK;
}

static GDALDatasetH create(const char *name, const bw_sink *sink, const bw_raster *raster)
{
    const bw_interleave order = sink->interleave ? *sink->interleave : bw_raster_interleave(raster);
    const char *options[5] = {"BIGTIFF=IF_SAFER",
                              order == BW_BIP ? "INTERLEAVE=PIXEL" : "INTERLEAVE=BAND"};
    const bool is_colour =
        raster->type == BW_UINT8 && raster->bands == 3 && !raster->metadata.wavelengths;
    /* GDAL would make the fourth band of bytes transparency. */
    options[2] = bw_legend_is_map(raster) ? "COMPRESS=LZW"
                 : is_colour              ? "PHOTOMETRIC=RGB"
                                          : "PHOTOMETRIC=MINISBLACK";
    GDALDriverH driver = GDALGetDriverByName("GTiff");
    return driver ? GDALCreate(driver, name, (int)raster->columns, (int)raster->rows,
                               (int)raster->bands, bw_gdal_type(raster->type), (char **)options)
                  : NULL;
}

static bw_status write_dataset(const char *name, const bw_sink *sink, const bw_raster *raster,
                               bw_error *error)
{
    /* GDAL goes on to the end after a write has failed, and may then not say why. */
    const int64_t plain_bytes = bw_legend_is_map(raster) ? 0 : bw_raster_bytes(raster);
    BW_TRY(plain_bytes > LARGE_BYTES ? bw_sink_try_room(sink, plain_bytes, error) : BW_OK);
    bw_gdal_guard guard;
    bw_gdal_enter(&guard, sink->path, true);
    GDALDatasetH dataset = create(name, sink, raster);
    bw_status status = BW_OK;
    bool written = false;
    if (dataset) {
        bw_gdal_write_place(dataset, &raster->metadata.georeference);
        if (raster->metadata.preprocessing) {
            GDALSetMetadataItem(dataset, BW_GDAL_PREPROCESSING_KEY, raster->metadata.preprocessing,
                                NULL);
        }
        for (int64_t band = 0; band < raster->bands; band++) {
            describe_band(GDALGetRasterBand(dataset, (int)band + 1), raster, band);
        }
        status = bw_legend_is_map(raster) ? describe_map(dataset, raster, error) : BW_OK;
        written =
            bw_gdal_transfer(dataset, GF_Write, bw_gdal_type(raster->type), raster) == CE_None;
        GDALClose(dataset);
    }
    if (status == BW_OK && (!written || guard.failed)) {
        status = bw_gdal_fail(&guard, BW_ERROR_FILE, "cannot write", error);
    }
    bw_gdal_leave(&guard);
    return status;
}

/* A type that every GDAL reads, and that this one writes. */
static bw_sample_type written_type(bw_sample_type type)
{
    return type == BW_INT8                     ? BW_INT16
           : type == BW_FLOAT16                ? BW_FLOAT32
           : bw_gdal_type(type) == GDT_Unknown ? BW_FLOAT64
                                               : type;
}

bw_status bw_gdal_write(const bw_sink *sink, const bw_raster *raster, bw_error *error)
{
    const bw_recast wanted = {.type = written_type(raster->type), .interleave = BW_BSQ};
    /* GDAL takes a stride of 0 to mean a dense one. */
    const bool repeats = !raster->row_stride || !raster->column_stride || !raster->band_stride;
    /* The file is written in strips of rows, each of which would touch every page. */
    const bool lies_across = bw_raster_is_paged(raster) && bw_raster_lies_by_columns(raster);
    bw_raster copy = {0};
    if (wanted.type != raster->type || raster->byte_swapped || repeats || lies_across) {
        BW_TRY(bw_raster_recast(raster, wanted, &copy, error));
        raster = &copy;
    }
    const char *name = NULL;
    bw_status status = bw_gdal_local_name(sink->file, &copy.owned, &name, error);
    if (status == BW_OK) {
        status = write_dataset(name, sink, raster, error);
    }
    bw_raster_release(&copy);
    return status;
}
