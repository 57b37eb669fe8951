/* What an ENVI header says about its samples. A list that changes values or bands must be right;
 * one that only describes them is dropped if it doesn't fit. */
#include "host/numbers.h"
#include "src/io/envi/envi.h"
#include "src/io/envi/map_info.h"
#include "src/io/labels/legend.h"
#include "src/io/text.h"
#include "src/io/wavelengths.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static bw_status keep_text(bw_raster *raster, const char *text, const char **kept, bw_error *error)
{
    *kept = text ? bw_arena_format(&raster->owned, "%s", text) : NULL;
    return !text || *kept ? BW_OK : BW_FAIL_MEMORY(error);
}

/* One finite number for each band; NULL if the key is absent. */
static bw_status band_numbers(const bw_envi_header *header, const char *key, bw_raster *raster,
                              double **numbers, bw_error *error)
{
    bw_envi_list list;
    *numbers = NULL;
    BW_TRY(bw_envi_items(header, key, &list, error));
    if (!list.count) {
        return BW_OK;
    }
    if (list.count != raster->bands) {
        return BW_FAIL(error, BW_ERROR_FORMAT,
                       "%s: '%s' has %" PRId64 " values for %" PRId64 " bands; correct the header",
                       header->path, key, list.count, raster->bands);
    }
    double *values = bw_arena_zeroed(&raster->owned, list.count, sizeof *values);
    if (!values) {
        return BW_FAIL_MEMORY(error);
    }
    for (int64_t i = 0; i < list.count; i++) {
        if (!bw_text_number(list.items[i], &values[i]) || !isfinite(values[i])) {
            return BW_ENVI_FAIL(header, key, list.items[i], "a finite number", error);
        }
    }
    *numbers = values;
    return BW_OK;
}

static bool all_equal(const double *values, int64_t count, double value)
{
    for (int64_t i = 0; values && i < count; i++) {
        if (values[i] != value) {
            return false;
        }
    }
    return true;
}

static bw_status read_scaling(const bw_envi_header *header, bw_raster *raster, bw_error *error)
{
    static const char factor_key[] = "reflectance scale factor";
    double *gains = NULL, *offsets = NULL, factor = 1;
    BW_TRY(band_numbers(header, "data gain values", raster, &gains, error));
    BW_TRY(band_numbers(header, "data offset values", raster, &offsets, error));
    BW_TRY(bw_envi_number(header, factor_key, &factor, error));
    raster->metadata.gains = all_equal(gains, raster->bands, 1) ? NULL : gains;
    raster->metadata.offsets = all_equal(offsets, raster->bands, 0) ? NULL : offsets;
    /* Gains and the factor both start from stored values, so they are never compounded. */
    if (raster->metadata.gains || raster->metadata.offsets || factor == 1) {
        return BW_OK;
    }
    if (!isnormal(factor) || factor < 0) {
        return BW_ENVI_FAIL(header, factor_key, bw_text_from_number(factor).text,
                            "a positive number", error);
    }
    gains = bw_arena_zeroed(&raster->owned, raster->bands, sizeof *gains);
    if (!gains) {
        return BW_FAIL_MEMORY(error);
    }
    for (int64_t i = 0; i < raster->bands; i++) {
        gains[i] = 1 / factor;
    }
    raster->metadata.gains = gains;
    return BW_OK;
}

static bw_status read_bad_bands(const bw_envi_header *header, bw_raster *raster, bw_error *error)
{
    double *good = NULL;
    BW_TRY(band_numbers(header, "bbl", raster, &good, error));
    if (!good) {
        return BW_OK;
    }
    bool *bad = bw_arena_zeroed(&raster->owned, raster->bands, sizeof *bad);
    if (!bad) {
        return BW_FAIL_MEMORY(error);
    }
    for (int64_t i = 0; i < raster->bands; i++) {
        bad[i] = good[i] == 0;
    }
    raster->metadata.bad_bands = bad;
    return BW_OK;
}

static bw_status read_wavelengths(const bw_envi_header *header, bw_raster *raster, bw_error *error)
{
    double *values = NULL;
    const char *unit = NULL;
    if (band_numbers(header, "wavelength", raster, &values, NULL) == BW_ERROR_MEMORY) {
        return BW_FAIL_MEMORY(error);
    }
    if (!values || bw_envi_text(header, "wavelength units", &unit, NULL) != BW_OK) {
        return BW_OK;
    }
    /* Infrared spectrometers often name the unit only in the title of a plot's axis. */
    const char *titles = NULL;
    if (bw_wavelength_unit_is_unknown(unit) &&
        bw_envi_text(header, "z plot titles", &titles, NULL) == BW_OK &&
        bw_wavelength_unit_is_wavenumber(titles)) {
        unit = titles;
    }
    raster->metadata.wavelengths =
        bw_wavelengths_convert(unit, values, raster->bands) ? values : NULL;
    return BW_OK;
}

static bw_status read_band_names(const bw_envi_header *header, bw_raster *raster, bw_error *error)
{
    bw_envi_list list;
    BW_TRY(bw_envi_items(header, "band names", &list, error));
    if (list.count != raster->bands) {
        return BW_OK;
    }
    const char **names = bw_arena_zeroed(&raster->owned, list.count, sizeof *names);
    if (!names) {
        return BW_FAIL_MEMORY(error);
    }
    for (int64_t i = 0; i < list.count; i++) {
        BW_TRY(keep_text(raster, list.items[i], &names[i], error));
    }
    raster->metadata.band_names = names;
    return BW_OK;
}

/* Gives a class the name and colour in a row of the table, as far as the table has them. */
static bw_status describe_class(const bw_envi_list *names, const bw_envi_list *lookup, int64_t row,
                                bw_raster *raster, bw_class *entry, bw_error *error)
{
    entry->has_colour = row >= 0 && 3 * row + 2 < lookup->count;
    for (int i = 0; i < 3 && entry->has_colour; i++) {
        int64_t channel = 0;
        entry->has_colour = bw_text_integer(lookup->items[3 * row + i], 0, UINT8_MAX, &channel);
        entry->colour[i] = (uint8_t)channel;
    }
    const char *name = row >= 0 && row < names->count ? names->items[row] : "";
    const bool unnamed = !*name || strcmp(name, bw_text_from_number(entry->label).text) == 0;
    return keep_text(raster, unnamed ? NULL : name, &entry->name, error);
}

static bw_status read_legend(const bw_envi_header *header, bw_raster *raster, bw_error *error)
{
    bw_metadata *metadata = &raster->metadata;
    bw_envi_list labels, names, lookup;
    BW_TRY(bw_envi_items(header, BW_ENVI_LABELS_KEY, &labels, error));
    BW_TRY(bw_envi_items(header, BW_ENVI_NAMES_KEY, &names, error));
    const bool row_is_label = names.count == 0;
    if (row_is_label) {
        BW_TRY(bw_envi_items(header, "class names", &names, error));
    }
    BW_TRY(
        bw_envi_items(header, row_is_label ? "class lookup" : BW_ENVI_LOOKUP_KEY, &lookup, error));
    const int64_t count = labels.count ? labels.count : bw_max(names.count, lookup.count / 3);
    bw_class *classes = bw_arena_zeroed(&raster->owned, count, sizeof *classes);
    if (!classes) {
        return BW_FAIL_MEMORY(error);
    }
    for (int64_t i = 0; i < count; i++) {
        int64_t label = i;
        if (labels.count && !bw_text_integer(labels.items[i], INT32_MIN, INT32_MAX, &label)) {
            return BW_ENVI_FAIL(header, BW_ENVI_LABELS_KEY, labels.items[i], "a label", error);
        }
        /* Row 0 of another program's table is "Unclassified". */
        if (labels.count || !bw_legend_is_blank(metadata, (int32_t)label)) {
            bw_class *entry = &classes[metadata->class_count++];
            entry->label = (int32_t)label;
            BW_TRY(describe_class(&names, &lookup, row_is_label ? label : i, raster, entry, error));
        }
    }
    if (!bw_legend_sort(classes, metadata->class_count)) {
        return BW_FAIL(error, BW_ERROR_FORMAT,
                       "%s: '" BW_ENVI_LABELS_KEY "' lists a label twice; correct the header",
                       header->path);
    }
    metadata->classes = metadata->class_count ? classes : NULL;
    return BW_OK;
}

static bw_status read_text(const bw_envi_header *header, const char *key, bw_raster *raster,
                           const char **kept, bw_error *error)
{
    const char *text = NULL;
    BW_TRY(bw_envi_text(header, key, &text, error));
    return keep_text(raster, text, kept, error);
}

static bw_status read_place(const bw_envi_header *header, bw_raster *raster, bw_error *error)
{
    bw_georeference *place = &raster->metadata.georeference;
    BW_TRY(read_text(header, "map info", raster, &place->map_info, error));
    BW_TRY(read_text(header, "projection info", raster, &place->projection_info, error));
    BW_TRY(read_text(header, "coordinate system string", raster, &place->coordinate_system, error));
    if (place->map_info) {
        place->has_transform = bw_map_info_parse(place->map_info, place->transform);
        return BW_OK;
    }
    bw_envi_list terms;
    BW_TRY(bw_envi_items(header, BW_ENVI_TRANSFORM_KEY, &terms, error));
    place->has_transform = terms.count == BW_COUNT(place->transform);
    for (int64_t i = 0; place->has_transform && i < terms.count; i++) {
        place->has_transform =
            bw_text_number(terms.items[i], &place->transform[i]) && isfinite(place->transform[i]);
    }
    return BW_OK;
}

bw_status bw_envi_read_metadata(const bw_envi_header *header, bool stored_values, bw_raster *raster,
                                bw_error *error)
{
    const char *no_data = NULL;
    BW_TRY(bw_envi_text(header, "data ignore value", &no_data, error));
    BW_TRY(bw_envi_number(header, "data ignore value", &raster->metadata.no_data, error));
    raster->metadata.has_no_data = no_data != NULL;

    BW_TRY(read_place(header, raster, error));
    BW_TRY(read_text(header, BW_ENVI_PREPROCESSING_KEY, raster, &raster->metadata.preprocessing,
                     error));
    if (!stored_values) {
        BW_TRY(read_scaling(header, raster, error));
    }
    BW_TRY(read_bad_bands(header, raster, error));
    BW_TRY(read_wavelengths(header, raster, error));
    BW_TRY(read_band_names(header, raster, error));
    return raster->bands == 1 ? read_legend(header, raster, error) : BW_OK;
}
