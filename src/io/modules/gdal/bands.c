/* What a dataset says about its bands. Each program keeps wavelengths in a place of its own. */
#include "host/numbers.h"
#include "src/io/modules/gdal/gdal_module.h"
#include "src/io/text.h"
#include "src/io/wavelengths.h"

#include <math.h>
#include <string.h>

static GDALRasterBandH band_of(GDALDatasetH dataset, int64_t band)
{
    return GDALGetRasterBand(dataset, (int)band + 1);
}

static bw_status read_no_data(const char *path, GDALDatasetH dataset, bw_raster *raster,
                              bw_error *error)
{
    bw_metadata *metadata = &raster->metadata;
    for (int64_t band = 0; band < raster->bands; band++) {
        int declared = 0;
        const double value = GDALGetRasterNoDataValue(band_of(dataset, band), &declared);
        const bool has_number = metadata->has_no_data && isfinite(metadata->no_data);
        if (declared && has_number && isfinite(value) && value != metadata->no_data) {
            return BW_FAIL(error, BW_ERROR_FORMAT,
                           "%s: its bands have different no-data values, %g and %g; give them one "
                           "with gdalwarp -dstnodata",
                           path, metadata->no_data, value);
        }
        if (declared && !has_number) {
            metadata->has_no_data = true;
            metadata->no_data = value;
        }
    }
    return BW_OK;
}

/* Leaves `numbers` NULL if every band has the neutral value. */
static bw_status read_scaling(const char *path, GDALDatasetH dataset,
                              double(CPL_STDCALL *get)(GDALRasterBandH, int *), double neutral,
                              bw_raster *raster, const double **numbers, bw_error *error)
{
    double *values = bw_arena_zeroed(&raster->owned, raster->bands, sizeof *values);
    if (!values) {
        return BW_FAIL_MEMORY(error);
    }
    for (int64_t band = 0; band < raster->bands; band++) {
        values[band] = get(band_of(dataset, band), NULL);
        if (!isfinite(values[band])) {
            return BW_FAIL(error, BW_ERROR_FORMAT, "%s: damaged: a band's scale or offset is %g",
                           path, values[band]);
        }
        *numbers = values[band] != neutral ? values : *numbers;
    }
    return BW_OK;
}

static bool read_band_items(GDALDatasetH dataset, const char *key, const char *domain,
                            int64_t bands, double *values)
{
    bool complete = true;
    for (int64_t band = 0; complete && band < bands; band++) {
        const char *text = GDALGetMetadataItem(band_of(dataset, band), key, domain);
        char *end = NULL;
        values[band] = text ? strtod(text, &end) : 0;
        complete = text && end != text;
    }
    return complete;
}

static const char *dataset_item(GDALDatasetH dataset, const char *key)
{
    const char *text = GDALGetMetadataItem(dataset, key, "ENVI");
    return text ? text : GDALGetMetadataItem(dataset, key, NULL);
}

/* From an item of each band, or else from one list for the dataset, as an ENVI header has it. */
static bool read_numbers(GDALDatasetH dataset, const char *key, int64_t bands, double *values)
{
    if (read_band_items(dataset, key, NULL, bands, values)) {
        return true;
    }
    const char *text = dataset_item(dataset, key);
    char **items = text ? CSLTokenizeString2(text, "{}[], \t\r\n", 0) : NULL;
    bool complete = items && CSLCount(items) == bands;
    for (int64_t band = 0; complete && band < bands; band++) {
        complete = bw_text_number(items[band], &values[band]);
    }
    CSLDestroy(items);
    return complete;
}

/* Names such as "560.8", "560.8 nm" and "band 1 (560.8 Nanometers)". */
static bool read_named_wavelengths(const bw_raster *raster, double *values, char unit[32])
{
    const char *const *names = raster->metadata.band_names;
    bool complete = names != NULL, fractional = false;
    for (int64_t band = 0; complete && band < raster->bands; band++) {
        const char *bracket = strrchr(names[band], '('),
                   *text = bracket ? bracket + 1 : names[band];
        char *end = NULL;
        values[band] = strtod(text, &end);
        end += strspn(end, " ");
        snprintf(unit, 32, "%.*s", (int)strcspn(end, ")"), end);
        complete = values[band] > 0;
        fractional |= values[band] != floor(values[band]);
    }
    /* Bare whole numbers are as likely to be years or counts, and "10 m" is a resolution. */
    return complete && (*unit ? !EQUAL(unit, "m") && !STARTS_WITH_CI(unit, "met") : fractional);
}

static bw_status read_wavelengths(GDALDatasetH dataset, bw_raster *raster, bw_error *error)
{
    const int64_t bands = raster->bands;
    double *values = bw_arena_zeroed(&raster->owned, bands, sizeof *values);
    if (!values) {
        return BW_FAIL_MEMORY(error);
    }
    char named_unit[32] = "";
    const char *unit = GDALGetMetadataItem(band_of(dataset, 0), "wavelength_units", NULL);
    if (read_numbers(dataset, "wavelength", bands, values)) {
        unit = unit ? unit : dataset_item(dataset, "wavelength_units");
    } else if (read_band_items(dataset, "CENTRAL_WAVELENGTH_UM", "IMAGERY", bands, values)) {
        unit = "um";
    } else if (read_named_wavelengths(raster, values, named_unit)) {
        unit = *named_unit ? named_unit : NULL;
    } else {
        return BW_OK;
    }
    raster->metadata.wavelengths = bw_wavelengths_convert(unit, values, bands) ? values : NULL;
    return BW_OK;
}

static bw_status read_bad_bands(GDALDatasetH dataset, bw_raster *raster, bw_error *error)
{
    double *good = bw_arena_zeroed(&raster->owned, raster->bands, sizeof *good);
    bool *bad = bw_arena_zeroed(&raster->owned, raster->bands, sizeof *bad);
    if (!good || !bad) {
        return BW_FAIL_MEMORY(error);
    }
    if (read_numbers(dataset, "bbl", raster->bands, good)) {
        for (int64_t band = 0; band < raster->bands; band++) {
            bad[band] = good[band] == 0;
        }
        raster->metadata.bad_bands = bad;
    }
    return BW_OK;
}

static bw_status read_names(GDALDatasetH dataset, bw_raster *raster, bw_error *error)
{
    const char **names = bw_arena_zeroed(&raster->owned, raster->bands, sizeof *names);
    bool copied = names != NULL;
    for (int64_t band = 0; copied && band < raster->bands; band++) {
        const char *name = GDALGetDescription(band_of(dataset, band));
        copied = (names[band] = bw_arena_format(&raster->owned, "%s", name)) != NULL;
        raster->metadata.band_names = *name ? names : raster->metadata.band_names;
    }
    return copied ? BW_OK : BW_FAIL_MEMORY(error);
}

bw_status bw_gdal_read_bands(const char *path, GDALDatasetH dataset, bw_raster *raster,
                             bw_error *error)
{
    bw_metadata *metadata = &raster->metadata;
    if (!bw_arena_keep_text(&raster->owned,
                            GDALGetMetadataItem(dataset, BW_GDAL_PREPROCESSING_KEY, NULL),
                            &metadata->preprocessing)) {
        return BW_FAIL_MEMORY(error);
    }
    BW_TRY(read_no_data(path, dataset, raster, error));
    BW_TRY(read_scaling(path, dataset, GDALGetRasterScale, 1, raster, &metadata->gains, error));
    BW_TRY(read_scaling(path, dataset, GDALGetRasterOffset, 0, raster, &metadata->offsets, error));
    BW_TRY(read_names(dataset, raster, error));
    BW_TRY(read_wavelengths(dataset, raster, error));
    return read_bad_bands(dataset, raster, error);
}
