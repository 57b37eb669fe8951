#include "host/rasters/raster.h"
#include "host/text.h"
#include "src/hyperspectral/calibrate/recipe.h"
#include "src/io/table.h"
#include "tests/fuzz/uses.h"

#include <math.h>

/* A compressed file may hold more, which would only slow the search. */
enum { MOST_COPIED_SAMPLES = 1 << 12 };

bw_read_options read_options(void)
{
    return (bw_read_options){
        .map = option("map"),
        .memory = option("memory") ? 1 + option_number("memory", 1 << 16) : 1 << 30,
        .stored_values = option("stored"),
        .no_data = option("no-data"),
        .apply_alpha = option("alpha"),
        .vectors = option("vectors"),
        .role = option("cube") ? BW_READ_CUBE : BW_READ_ANYTHING,
        .shape = {option_number("rows", INT32_MAX), option_number("columns", INT32_MAX)},
        .pixel_order = option("by-columns") ? BW_PIXELS_BY_COLUMNS : BW_PIXELS_AUTO,
        .unlabelled = option("unlabelled"),
        .palette = (bw_palette_meaning)option_number("indexed", BW_PALETTE_COLOURS),
        .palette_name = option("helicoid") ? "helicoid" : NULL};
}

static void assert_finite(const double *values, int64_t count)
{
    for (int64_t i = 0; values && i < count; i++) {
        assert_true(isfinite(values[i]));
    }
}

/* The record of pre-processing is read only when a job needs it. */
static void check_recipe(const char *text, int64_t bands)
{
    bw_recipe recipe, again;
    if (!text || !accepted(bw_recipe_parse(text, "sample.any", bands, &recipe, &fault))) {
        return;
    }
    const bw_band_span reach = bw_recipe_reach(&recipe);
    assert_true(reach.first >= 0 && reach.first < reach.end && reach.end <= recipe.bands);
    bw_arena *arena = NULL;
    const char *written = bw_recipe_text(&recipe, &arena);
    succeeds(bw_recipe_parse(written, "its copy", bands, &again, &fault));
    assert_string_equal(bw_recipe_text(&again, &arena), written);
    bw_arena_release(&arena);
}

void check_metadata(const bw_metadata *metadata, int64_t bands)
{
    const bw_georeference *place = &metadata->georeference;
    assert_finite(metadata->gains, bands);
    assert_finite(metadata->offsets, bands);
    assert_finite(metadata->wavelengths, bands);
    assert_finite(place->transform, place->has_transform ? BW_COUNT(place->transform) : 0);
    for (int32_t i = 1; i < metadata->class_count; i++) {
        assert_true(metadata->classes[i - 1].label < metadata->classes[i].label);
    }
    check_recipe(metadata->preprocessing, bands);
}

static bool same_number(double one, double other)
{
    return one == other || (isnan(one) && isnan(other));
}

static void assert_same_values(const bw_raster *copy, const bw_raster *raster)
{
    const int64_t columns = raster->columns, bands = raster->bands;
    assert_true(copy->rows == raster->rows && copy->columns == columns && copy->bands == bands);
    for (int64_t i = 0; i < raster->rows * columns * bands; i++) {
        const int64_t row = i / bands / columns, column = i / bands % columns;
        assert_true(same_number(bw_raster_sample(copy, row, column, i % bands),
                                bw_raster_sample(raster, row, column, i % bands)));
    }
}

static void assert_same_meaning(const bw_raster *copy, const bw_raster *raster)
{
    const bw_metadata *kept = &copy->metadata, *given = &raster->metadata;
    assert_true(copy->type != raster->type ||
                same_number(bw_raster_no_data(copy), bw_raster_no_data(raster)));
    for (int64_t band = 0; band < raster->bands; band++) {
        assert_true(bw_raster_gain(copy, band) == bw_raster_gain(raster, band));
        assert_true(bw_raster_offset(copy, band) == bw_raster_offset(raster, band));
        assert_true(bw_raster_band_is_bad(copy, band) == bw_raster_band_is_bad(raster, band));
        assert_true(!kept->wavelengths || kept->wavelengths[band] == given->wavelengths[band]);
    }
    assert_true(kept->georeference.has_transform || !given->georeference.has_transform);
    assert_int_equal(kept->class_count, given->class_count);
    for (int32_t i = 0; i < given->class_count; i++) {
        assert_int_equal(kept->classes[i].label, given->classes[i].label);
    }
}

void check_raster(const bw_raster *raster)
{
    succeeds(bw_raster_check(raster, "what was read", &fault));
    check_metadata(&raster->metadata, raster->bands);
    int32_t bands[BW_MAX_BANDS];
    assert_in_range(bw_raster_usable_bands(raster, bands), 0, raster->bands);
    if (raster->rows * raster->columns * raster->bands > MOST_COPIED_SAMPLES) {
        return;
    }
    const char *to = option("to");
    const bool png = bw_same_text(to, "png"), npy = bw_same_text(to, "npy");
    const bool csv = bw_same_text(to, "csv");
    const char *path = png ? "copy.png" : npy ? "copy.npy" : csv ? "copy.csv" : "copy.hdr";
    const bw_status status = bw_raster_write(path, raster, &fault);
    if (png && status == BW_ERROR_DATA) {
        return; /* a picture holds few kinds of value */
    }
    succeeds(status);
    bw_raster copy = read_raster(path);
    if (png) {
        check_metadata(&copy.metadata, copy.bands);
    } else {
        assert_same_values(&copy, raster);
    }
    for (int64_t band = 0; csv && copy.metadata.band_names && band < copy.bands; band++) {
        assert_false(bw_table_is_formula(copy.metadata.band_names[band]));
    }
    if (!png && !npy && !csv) {
        assert_same_meaning(&copy, raster);
    }
    bw_raster_release(&copy);
}

bool use_raster(const char *path)
{
    const bw_read_options options = read_options();
    bw_raster raster;
    const bool sound =
        accepted(read_as("labels") ? bw_label_maps_read(&path, 1, &options, &raster, &fault)
                                   : bw_raster_read(path, &options, &raster, &fault));
    if (sound) {
        check_raster(&raster);
        bw_raster_release(&raster);
    }
    return sound;
}
