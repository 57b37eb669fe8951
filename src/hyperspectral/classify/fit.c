#include "src/hyperspectral/classify/fit.h"

#include "host/rasters/level.h"
#include "host/rasters/raster.h"
#include "src/models/svm.h"

#include <math.h>

static const char *cube_name(const bw_raster *raster)
{
    return bw_raster_name(raster, "the cube");
}

/* Whether every band from `first` on is bad, no-data or 0, which LIBSVM's files leave unsaid. */
static bool blank_from(const bw_raster *raster, int64_t first)
{
    const double no_data = bw_raster_no_data(raster);
    for (int64_t band = first; band < raster->bands; band++) {
        const bool bad = bw_raster_band_is_bad(raster, band);
        for (int64_t place = 0; !bad && place < raster->rows * raster->columns; place++) {
            const double value =
                bw_raster_sample(raster, place / raster->columns, place % raster->columns, band);
            if (isfinite(value) && value != 0 && value != no_data) {
                return false;
            }
        }
    }
    return true;
}

static bw_status check_band_count(const bw_model *model, const bw_raster *raster, bw_error *error)
{
    const bool may_omit = model->cube_bands_inferred && raster->bands > model->cube_bands;
    if (raster->bands == model->cube_bands || (may_omit && blank_from(raster, model->cube_bands))) {
        return BW_OK;
    }
    return BW_FAIL(error, BW_ERROR_DATA, "%s has %d bands, but %s is for cubes of %d%s",
                   cube_name(raster), (int)raster->bands, bw_model_name(model), model->cube_bands,
                   may_omit ? " (if it was trained on them all, end a support vector's line with "
                              "the last band's index and :0)"
                            : "");
}

static bool has_weight(const bw_model *model, int64_t band)
{
    for (int64_t vector = 0; vector < model->vector_count; vector++) {
        if (model->vectors[vector * model->band_count + band] != 0) {
            return true;
        }
    }
    for (int64_t pair = 0; pair < bw_model_pair_count(model); pair++) {
        if (model->weights[pair * model->band_count + band] * model->scale[band] != 0) {
            return true;
        }
    }
    return false;
}

/* Marks the usable bands, and says whether there are any. */
static bool find_usable(const bw_raster *raster, bool *usable)
{
    int32_t bands[BW_MAX_BANDS];
    const int32_t count = bw_raster_usable_bands(raster, bands);
    for (int32_t i = 0; i < count; i++) {
        usable[bands[i]] = true;
    }
    return count > 0;
}

static bw_status refuse_band(const bw_model *model, const bw_raster *raster, int32_t band,
                             const char *fault, bw_error *error)
{
    return BW_FAIL(error, BW_ERROR_DATA, "%s: band %d is %s, but %s needs it: train without it",
                   cube_name(raster), band + 1, fault, bw_model_name(model));
}

bw_status bw_fit_bands(const bw_model *model, const bw_raster *raster, int32_t *bands,
                       int32_t *count, bw_error *error)
{
    BW_TRY(check_band_count(model, raster, error));
    bool usable[BW_MAX_BANDS] = {false};
    const bool empty_scene = !find_usable(raster, usable);
    *count = 0;
    for (int32_t i = 0; i < model->band_count; i++) {
        const int32_t band = model->band_indices[i];
        const bool bad = bw_raster_band_is_bad(raster, band);
        const bool last_chance = *count == 0 && i == model->band_count - 1;
        if (usable[band] || (empty_scene && !bad)) {
            bands[(*count)++] = band;
        } else if (has_weight(model, i) || last_chance) {
            return refuse_band(model, raster, band, bad ? "marked bad" : "no-data in every pixel",
                               error);
        }
    }
    return BW_OK;
}

static bw_status check_wavelengths(const bw_model *model, const bw_raster *raster, bw_error *error)
{
    const double *own = raster->metadata.wavelengths;
    for (int32_t i = 0; own && model->wavelengths && i < model->band_count; i++) {
        const int32_t band = model->band_indices[i];
        if (!bw_raster_band_is_at(raster, band, model->wavelengths[i])) {
            return BW_FAIL(error, BW_ERROR_DATA, "%s: band %d is at %g nm, but %s has it at %g nm",
                           cube_name(raster), band + 1, own[band], bw_model_name(model),
                           model->wavelengths[i]);
        }
    }
    return BW_OK;
}

bw_status bw_fit_frame(const bw_model *model, const bw_cube *cube, const bw_raster *raster,
                       const bw_probe *probe, bool ignore_level, bw_error *error)
{
    BW_TRY(check_wavelengths(model, raster, error));
    bool usable[BW_MAX_BANDS] = {false};
    if (!probe->any_valid && find_usable(raster, usable)) {
        for (int32_t i = 0; i < cube->bands; i++) {
            if (!usable[cube->band_indices[i]]) {
                return refuse_band(model, raster, cube->band_indices[i], "no-data in every pixel",
                                   error);
            }
        }
    }
    const double level = probe->level;
    if (!ignore_level && !bw_levels_agree(level, model->level)) {
        return BW_FAIL(
            error, BW_ERROR_DATA,
            "%s has values of about %.3g, but %s was trained on values of about %.3g: "
            "convert the cube to the same units, declare any fill value with --no-data, or "
            "insist with --ignore-level",
            cube_name(raster), level, bw_model_name(model), model->level);
    }
    return BW_OK;
}
