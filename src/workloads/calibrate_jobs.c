/* Calibration, as `tune` and `bench` run it. */
#include "host/numbers.h"
#include "host/rasters/raster.h"
#include "src/workloads/scene_view.h"

#include <bandwise/calibrate.h>

#include <math.h>

static const bw_tolerance spectrum_tolerance = {.difference = 1e-4};

typedef struct calibrate_plan {
    bw_scene_view view;
    bw_calibrator *calibrator;
    bw_raster calibrated;
} calibrate_plan;

static void destroy_plan(void *made)
{
    calibrate_plan *plan = made;
    bw_calibrator_destroy(plan->calibrator);
    bw_raster_release(&plan->calibrated);
    free(plan);
}

/* HELICoiD's steps over all bands, with references of one line whose values don't matter. */
static bw_status create_calibrator(bw_context *context, const void *options, const void *scene,
                                   bool miniature, void **made, bw_error *error)
{
    (void)options;
    BW_TRY(bw_scene_view_create(scene, miniature, sizeof(calibrate_plan), made, error));
    calibrate_plan *plan = *made;
    uint16_t levels[] = {UINT16_MAX, 0};
    const bw_raster white = {.data = levels,
                             .type = BW_UINT16,
                             .rows = 1,
                             .columns = plan->view.cube.columns,
                             .bands = plan->view.cube.bands};
    bw_raster dark = white;
    dark.data = &levels[1];
    bw_steps steps = bw_steps_helicoid();
    steps.from_wavelength = steps.to_wavelength = 0;
    steps.average = (int32_t)bw_min(steps.average, plan->view.cube.bands);
    BW_TRY(bw_calibrator_create(context, &plan->view.cube,
                                &(bw_references){.white = &white, .dark = &dark}, &steps,
                                &plan->calibrator, error));
    return bw_calibrator_result(plan->calibrator, &plan->view.cube, NULL, &plan->calibrated, error);
}

static bw_status run_calibrator(void *made, bw_error *error)
{
    calibrate_plan *plan = made;
    return bw_calibrator_run(plan->calibrator, &plan->view.cube, &plan->calibrated, error);
}

static bw_raster as_one_plane(const bw_raster *raster)
{
    return bw_raster_view(raster->data, raster->type, raster->rows, raster->columns * raster->bands,
                          1, BW_BSQ);
}

static bw_status check_spectra(const void *made, const void *reference, bw_error *error)
{
    const bw_raster found = as_one_plane(&((const calibrate_plan *)made)->calibrated);
    const bw_raster expected = as_one_plane(&((const calibrate_plan *)reference)->calibrated);
    return bw_check_agreement("the spectra", &found, &expected, spectrum_tolerance, error);
}

/* Each spectrum is scaled to 0..1, unless it is flat or invalid. */
static bw_status verify_spectra(const void *made, bw_error *error)
{
    const calibrate_plan *plan = made;
    const bw_raster *spectra = &plan->calibrated;
    double values[BW_MAX_BANDS];
    for (int64_t pixel = 0; pixel < bw_scene_view_pixels(plan); pixel += BW_VERIFIED_STRIDE) {
        bw_raster_read_run(spectra,
                           pixel / spectra->columns * spectra->row_stride +
                               pixel % spectra->columns * spectra->column_stride,
                           spectra->band_stride, spectra->bands, values);
        double least = INFINITY, greatest = -INFINITY;
        for (int64_t band = 0; band < spectra->bands; band++) {
            least = fmin(least, values[band]);
            greatest = fmax(greatest, values[band]);
        }
        if ((plan->view.classes || greatest > 0) && fabs(least) + fabs(greatest - 1) > 1e-4) {
            return BW_WRONG(error, "a scaled spectrum runs from %g to %g", least, greatest);
        }
    }
    return BW_OK;
}

/* As a camera gives them. */
static bool has_counts(const void *scene)
{
    const bw_raster *cube = &((const bw_tune_scene *)scene)->cube;
    return cube->type == BW_UINT16 && !cube->metadata.preprocessing;
}

const bw_tune_job bw_calibration_job =
    BW_SCENE_JOB("calibrate", "helicoid", .applies = has_counts, .create = create_calibrator,
                 .run = run_calibrator, .check = check_spectra, .verify = verify_spectra);
