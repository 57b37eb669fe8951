#include "src/hyperspectral/calibrate/intake.h"

#include "host/rasters/raster.h"
#include "host/text.h"
#include "src/hyperspectral/calibrate/mix.h"

#include <math.h>
#include <string.h>

/* That of the sensor with the fewest bits. */
#define LOWEST_CEILING 255

/* The device reads stored values; the table applies their gains. */
static bw_raster stored_view(const bw_raster *capture)
{
    bw_raster stored = *capture;
    stored.metadata.gains = stored.metadata.offsets = NULL;
    return stored;
}

static bw_status remember_capture(bw_intake *intake, bw_plan *plan, const bw_raster *capture,
                                  bool georeferenced, bw_error *error)
{
    const bw_metadata *given = &capture->metadata;
    bw_metadata *own = &intake->capture;
    const int64_t bands = capture->bands;
    const bool kept = BW_ARENA_KEEP(&plan->arena, given->gains, bands, own->gains) &&
                      BW_ARENA_KEEP(&plan->arena, given->offsets, bands, own->offsets) &&
                      BW_ARENA_KEEP(&plan->arena, given->wavelengths, bands, own->wavelengths) &&
                      bw_arena_keep_text(&plan->arena, given->preprocessing, &own->preprocessing);
    own->georeference.has_transform = georeferenced;
    memcpy(own->georeference.transform, given->georeference.transform,
           sizeof own->georeference.transform);
    return kept ? BW_OK : BW_FAIL_MEMORY(error);
}

static bool same_numbers(const double *a, const double *b, int64_t count)
{
    return a && b ? memcmp(a, b, (size_t)count * sizeof *a) == 0 : a == b;
}

bool bw_intake_accepts(const bw_intake *intake, const bw_raster *capture)
{
    const bw_metadata *given = &capture->metadata, *own = &intake->capture;
    const bw_raster stored = stored_view(capture);
    return bw_cube_accepts(&intake->raw, &stored) &&
           same_numbers(given->gains, own->gains, capture->bands) &&
           same_numbers(given->offsets, own->offsets, capture->bands) &&
           same_numbers(given->wavelengths, own->wavelengths, capture->bands) &&
           bw_same_text(given->preprocessing, own->preprocessing) &&
           (!own->georeference.has_transform ||
            same_numbers(given->georeference.transform, own->georeference.transform,
                         BW_COUNT(own->georeference.transform)));
}

bw_status bw_intake_check_frame(const bw_intake *intake, const bw_raster *capture, bw_error *error)
{
    BW_TRY(bw_raster_check(capture, "the cube", error));
    return bw_intake_accepts(intake, capture) ? BW_OK : bw_cube_refuse_frame(capture, error);
}

/* A band lies at the mean of those that it is averaged from, or if it is bad, would have been. */
static void describe_band(const bw_recipe *recipe, const double *wavelengths, int32_t result_band,
                          bool *bad, double *wavelength)
{
    const bw_band_span members = bw_mix_members(recipe, result_band);
    *bad = !memchr(recipe->left_out + members.first, false, (size_t)(members.end - members.first));
    double sum = 0, count = 0;
    for (int32_t band = members.first; wavelengths && band < members.end; band++) {
        if (*bad || !recipe->left_out[band]) {
            sum += wavelengths[band];
            count++;
        }
    }
    *wavelength = wavelengths ? sum / count : 0;
}

static bw_status describe_result(bw_intake *intake, bw_plan *plan, bw_error *error)
{
    const int32_t bands = intake->mix.bands;
    bool *bad = NULL;
    double *wavelengths = NULL;
    BW_TRY(BW_PLAN_ARRAY(plan, bad, bands, error));
    BW_TRY(BW_PLAN_ARRAY(plan, wavelengths, bands, error));
    for (int32_t band = 0; band < bands; band++) {
        describe_band(&intake->recipe, intake->capture.wavelengths, band, &bad[band],
                      &wavelengths[band]);
    }
    intake->layout = bw_calibrate_layout(&intake->calibrate);
    intake->layout.metadata =
        (bw_metadata){.has_no_data = true,
                      .no_data = NAN,
                      .bad_bands = intake->mix.sum_count < bands ? bad : NULL,
                      .wavelengths = intake->capture.wavelengths ? wavelengths : NULL,
                      .preprocessing = bw_recipe_text(&intake->recipe, &plan->arena)};
    return intake->layout.metadata.preprocessing ? BW_OK : BW_FAIL_MEMORY(error);
}

static double ceiling_over(double value)
{
    double ceiling = LOWEST_CEILING;
    while (ceiling < value) {
        ceiling = 2 * ceiling + 1;
    }
    return ceiling;
}

/* After the table has been made, which is when full-size references are read. */
static void summarise_references(bw_intake *intake, const bw_raster *capture,
                                 const bw_lighting *lighting)
{
    const bw_reference *references[] = {[BW_WHITE] = &lighting->white, [BW_DARK] = &lighting->dark};
    const bw_band_span reach = bw_recipe_reach(&intake->recipe);
    double highest = 0;
    for (int32_t band = reach.first; band < reach.end; band++) {
        if (!bw_raster_band_is_bad(capture, band)) {
            highest = fmax(
                highest, fmax(lighting->white.peaks[band].value, lighting->dark.peaks[band].value));
            if (!bw_lighting_reaches(lighting, band)) {
                intake->summary.samples += intake->raw.pixels;
                intake->summary.unlit_samples += intake->raw.pixels;
            }
        }
    }
    intake->first_ceiling =
        isinf(lighting->saturation) ? ceiling_over(highest) : lighting->saturation;
    for (int which = BW_WHITE; which <= BW_DARK; which++) {
        for (int32_t band = reach.first; band < reach.end; band++) {
            const bw_peak peak = references[which]->peaks[band];
            if (peak.value == intake->first_ceiling) {
                intake->reference_clipped[which][band] =
                    (float)((double)peak.count / (double)references[which]->band_samples);
            }
        }
    }
}

bw_status bw_intake_create(bw_intake *intake, bw_plan *plan, const bw_raster *capture,
                           const bw_treatment *treatment, bw_error *error)
{
    static const double origin[BW_MAX_BANDS];
    const bw_lighting *lighting = &treatment->lighting;
    const bw_raster stored = stored_view(capture);
    int32_t bands[BW_MAX_BANDS];
    const int32_t count = bw_mix_bands(&treatment->recipe, bands);
    *intake = (bw_intake){.recipe = treatment->recipe, .first_ceiling = lighting->saturation};
    const bool fits_filter = intake->recipe.steps.noise_filter == BW_NOISE_HYSIME;
    BW_TRY(remember_capture(intake, plan, capture, lighting->georeferenced, error));
    BW_TRY(bw_cube_create_supplied(&intake->raw, plan, &stored, bands, count,
                                   (bw_supply){.read_once = !fits_filter}, error));
    BW_TRY(bw_cube_centre(&intake->raw, origin, error));
    intake->summary.bands = (int32_t)capture->bands;
    intake->summary.samples = intake->raw.pixels * count;

    bw_reflectance_table table;
    BW_TRY(bw_lighting_table(lighting, capture, &intake->raw, &table,
                             &intake->summary.unlit_samples, error));
    if (lighting->given) {
        summarise_references(intake, capture, lighting);
    }
    BW_TRY(bw_mix_create(&intake->mix, &intake->recipe, &intake->raw, error));
    BW_TRY(bw_calibrate_create(&intake->calibrate, &intake->raw, &table, &intake->mix, error));
    intake->calibrate.task.drop_clipped = isfinite(lighting->saturation);
    if (fits_filter) {
        BW_TRY(BW_PLAN_ARRAY(plan, intake->hysime, 1, error));
        BW_TRY(bw_hysime_create(intake->hysime, &intake->raw, &table, error));
    }
    return describe_result(intake, plan, error);
}

static void summarise_frame(bw_intake *intake, double ceiling)
{
    bw_calibration_summary *summary = &intake->summary;
    summary->ceiling = isfinite(ceiling) ? ceiling : 0;
    for (int which = 0; which < BW_EXPOSURE_COUNT; which++) {
        for (int32_t band = 0; band < summary->bands; band++) {
            summary->clipped[which][band] =
                ceiling == intake->first_ceiling ? intake->reference_clipped[which][band] : 0;
        }
    }
    for (int32_t i = 0; (float)ceiling == intake->calibrate.task.ceiling && i < intake->raw.bands;
         i++) {
        summary->clipped[BW_CAPTURE][intake->raw.band_indices[i]] =
            (float)(intake->calibrate.clipped_counts[i] / (double)intake->raw.pixels);
    }
}

static bw_status deliver(bw_intake *intake, bw_source *result, double ceiling, bw_error *error)
{
    bw_calibrate *calibrate = &intake->calibrate;
    calibrate->task.ceiling = (float)ceiling;
    BW_TRY(bw_calibrate_start(calibrate, error));
    BW_TRY(bw_source_compute(result, calibrate->pass.step.operation->name, error));
    return bw_calibrate_count(calibrate, error);
}

/* The references tell the sensor's ceiling, unless the capture outshines them. If that also clips,
 * which is rare, it is read again to count its clipped samples. */
static bw_status deliver_and_count(bw_intake *intake, bw_source *result, bw_error *error)
{
    const bw_calibrate *calibrate = &intake->calibrate;
    double ceiling = intake->first_ceiling;
    BW_TRY(deliver(intake, result, ceiling, error));
    if (!calibrate->task.drop_clipped && calibrate->highest_clipped > ceiling) {
        ceiling = ceiling_over(calibrate->highest_clipped);
        if (calibrate->highest_clipped == ceiling) {
            BW_TRY(deliver(intake, result, ceiling, error));
        }
    }
    summarise_frame(intake, ceiling);
    return BW_OK;
}

bw_status bw_intake_run(bw_intake *intake, const bw_raster *capture, bw_source *result,
                        bw_error *error)
{
    const bw_calibrate *calibrate = &intake->calibrate;
    BW_TRY(bw_source_attach(&intake->raw.source, *capture, error));
    if (intake->hysime) {
        const double saturation = calibrate->task.drop_clipped ? intake->first_ceiling : INFINITY;
        BW_TRY(bw_hysime_fit(intake->hysime, bw_raster_name(capture, "the cube"), (float)saturation,
                             error));
        bw_mix_weigh(&intake->mix, &intake->recipe, &intake->raw, intake->hysime->filter);
        BW_TRY(bw_calibrate_reweigh(&intake->calibrate, error));
    }
    bw_step_begin(&calibrate->pass.step);
    const bw_status status = deliver_and_count(intake, result, error);
    return bw_step_end(&calibrate->pass.step, status, error);
}

void bw_intake_detach(bw_intake *intake)
{
    bw_source_detach(&intake->raw.source);
}
