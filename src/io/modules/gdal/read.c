/* Opens a local file with one of the drivers that stay within it, and reads its samples. */
#include "host/text.h"
#include "src/io/modules/gdal/gdal_module.h"

#include <string.h>

/* Formats whose content names other datasets or services, such as VRT and WMS, are left out. */
static const char *const drivers[] = {
    "GTiff",   "HFA",  "LAN",  "EHdr",      "JP2OpenJPEG", "JP2KAK",  "JP2ECW", "NITF",
    "netCDF",  "HDF5", "HDF4", "HDF5Image", "HDF4Image",   "GPKG",    "GRIB",   "FITS",
    "AAIGrid", "RST",  "SAGA", "RRASTER",   "GSBG",        "GS7BG",   "GIF",    "BMP",
    "PNM",     "WEBP", "TGA",  "SGI",       "DTED",        "USGSDEM", NULL};

bw_status bw_gdal_examine(const bw_file *source, bool *recognised, bw_error *error)
{
    bw_arena *scratch = NULL;
    const char *name = NULL;
    bw_gdal_guard guard;
    bw_gdal_enter(&guard, source->path, false);
    const bw_status status = bw_gdal_local_name(source->path, &scratch, &name, error);
    *recognised = status == BW_OK && GDALIdentifyDriverEx(name, GDAL_OF_RASTER, drivers, NULL);
    bw_gdal_leave(&guard);
    bw_arena_release(&scratch);
    return status;
}

static bw_status open_dataset(bw_gdal_guard *guard, const char *name, GDALDatasetH *dataset,
                              bw_error *error)
{
    *dataset = GDALOpenEx(name, GDAL_OF_RASTER | GDAL_OF_READONLY, drivers, NULL, NULL);
    if (!*dataset) {
        return bw_gdal_fail(guard, BW_ERROR_FORMAT, "damaged, or not a raster", error);
    }
    guard->failed = false;
    return BW_OK;
}

/* A container lists its arrays as DRIVER:"FILE":NAME. */
static bw_status choose_array(const char *path, GDALDatasetH container,
                              const bw_read_options *options, bw_arena **scratch,
                              const char **chosen, bw_error *error)
{
    char **list = (char **)GDALGetMetadata(container, "SUBDATASETS"), names[512] = "";
    const bool labels = options->role == BW_READ_LABELS;
    const char *full = NULL, *wanted = labels ? options->labels_variable : options->variable;
    for (int i = 1; (full = CSLFetchNameValue(list, CPLSPrintf("SUBDATASET_%d_NAME", i))); i++) {
        const char *colon = strrchr(full, ':'), *name = colon ? colon + 1 : full;
        name += strspn(name, "/");
        if (wanted && strcmp(name, wanted + strspn(wanted, "/")) == 0) {
            *chosen = bw_arena_format(scratch, "%s", full);
            return *chosen ? BW_OK : BW_FAIL_MEMORY(error);
        }
        bw_list_append(names, sizeof names, ", ", name);
    }
    return *names ? BW_FAIL(error, BW_ERROR_DATA,
                            "%s: it holds several arrays; name one of them with --%s: %s", path,
                            labels ? "labels-variable" : "variable", names)
                  : BW_FAIL(error, BW_ERROR_FORMAT, "%s: it holds no raster", path);
}

static bw_status choose_type(const char *path, GDALDatasetH dataset, GDALDataType *stored,
                             bw_sample_type *type, bw_error *error)
{
    GDALRasterBandH first = GDALGetRasterBand(dataset, 1);
    *stored = GDALGetRasterDataType(first);
    for (int band = 2; band <= GDALGetRasterCount(dataset); band++) {
        const GDALDataType own = GDALGetRasterDataType(GDALGetRasterBand(dataset, band));
        *stored = own == *stored ? own : GDALDataTypeUnion(*stored, own);
    }
    /* Before version 3.7, int8 is a byte with this note. */
    const char *note = GDALGetMetadataItem(first, "PIXELTYPE", "IMAGE_STRUCTURE");
    for (*type = BW_UINT8; *stored != GDT_Unknown && *type <= BW_FLOAT64; ++*type) {
        if (bw_gdal_type(*type) == *stored) {
            *type = *type == BW_UINT8 && note && EQUAL(note, "SIGNEDBYTE") ? BW_INT8 : *type;
            return BW_OK;
        }
    }
    return BW_FAIL(error, BW_ERROR_FORMAT,
                   "%s: it holds %s data; bandwise reads integers and real numbers", path,
                   GDALDataTypeIsComplex(*stored) ? "complex" : "an unknown type of");
}

/* A mask that is wanted lies where one more band would. */
static bw_status read_samples(const bw_gdal_guard *guard, GDALDatasetH dataset, bool wanted,
                              bool masked, int64_t limit, bw_raster *raster, bw_error *error)
{
    const int64_t rows = GDALGetRasterYSize(dataset), columns = GDALGetRasterXSize(dataset);
    const int64_t bands = GDALGetRasterCount(dataset);
    BW_TRY(bw_raster_check_size(guard->path, rows, columns, bands, error));
    GDALDataType stored = GDT_Unknown;
    bw_sample_type type = BW_UINT8;
    BW_TRY(choose_type(guard->path, dataset, &stored, &type, error));
    const char *order = GDALGetMetadataItem(dataset, "INTERLEAVE", "IMAGE_STRUCTURE");
    *raster = bw_raster_view(NULL, type, rows, columns, bands + masked,
                             order && EQUAL(order, "PIXEL") ? BW_BIP : BW_BSQ);
    if (!wanted) {
        return BW_OK;
    }
    BW_TRY(bw_file_allocate(guard->path, limit, raster, error));
    raster->bands = bands;
    if (bw_gdal_transfer(dataset, GF_Read, stored, raster) != CE_None ||
        (masked && bw_gdal_read_band(dataset, GDALGetMaskBand(GDALGetRasterBand(dataset, 1)),
                                     stored, raster, bands) != CE_None)) {
        return bw_gdal_fail(guard, BW_ERROR_FORMAT, "truncated or damaged", error);
    }
    return BW_OK;
}

static bw_status read_dataset(bw_gdal_guard *guard, const bw_read_options *options,
                              bw_arena **scratch, GDALDatasetH *dataset, bw_raster *raster,
                              bw_error *error)
{
    const char *name = NULL;
    BW_TRY(bw_gdal_local_name(guard->path, scratch, &name, error));
    BW_TRY(open_dataset(guard, name, dataset, error));
    if (GDALGetRasterCount(*dataset) == 0) {
        BW_TRY(choose_array(guard->path, *dataset, options, scratch, &name, error));
        GDALClose(*dataset);
        BW_TRY(open_dataset(guard, name, dataset, error));
    }
    const bool has_palette = GDALGetRasterCount(*dataset) == 1 &&
                             GDALGetRasterColorTable(GDALGetRasterBand(*dataset, 1));
    const bool masked = options->apply_alpha && !options->metadata_only &&
                        GDALGetRasterCount(*dataset) > 1 &&
                        GDALGetMaskFlags(GDALGetRasterBand(*dataset, 1)) == GMF_PER_DATASET;
    BW_TRY(read_samples(guard, *dataset, has_palette || !options->metadata_only, masked,
                        options->memory, raster, error));
    BW_TRY(bw_gdal_read_bands(guard->path, *dataset, raster, error));
    GDALRasterBandH last = GDALGetRasterBand(*dataset, (int)raster->bands);
    raster->metadata.has_alpha = masked || GDALGetRasterColorInterpretation(last) == GCI_AlphaBand;
    raster->bands += masked;
    BW_TRY(bw_gdal_read_place(*dataset, raster, error));
    return raster->bands == 1 ? bw_gdal_read_legend(guard->path, *dataset, raster, error) : BW_OK;
}

bw_status bw_gdal_read(const bw_file *source, const bw_read_options *options, bw_arena **scratch,
                       bw_raster *raster, bw_error *error)
{
    bw_gdal_guard guard;
    GDALDatasetH dataset = NULL;
    bw_gdal_enter(&guard, source->path, false);
    const bw_status status = read_dataset(&guard, options, scratch, &dataset, raster, error);
    if (dataset) {
        GDALClose(dataset);
    }
    bw_gdal_leave(&guard);
    return status;
}
