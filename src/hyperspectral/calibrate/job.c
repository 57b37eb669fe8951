#include "src/hyperspectral/calibrate/job.h"

#include "host/context.h"
#include "host/job.h"
#include "host/rasters/paging.h"
#include "host/rasters/raster.h"
#include "host/rasters/result.h"
#include "src/hyperspectral/calibrate/intake.h"

struct bw_calibrator {
    bw_plan plan;
    bw_intake intake;
    bw_source result;
};

typedef struct order {
    const bw_raster *capture;
    const bw_treatment *treatment; /* of a plan */
    const bw_raster *result;       /* of a run */
} order;

static bw_status prepare(void *job, const void *arguments, bw_error *error)
{
    bw_calibrator *calibrator = job;
    const order *given = arguments;
    bw_intake *intake = &calibrator->intake;
    BW_TRY(bw_intake_create(intake, &calibrator->plan, given->capture, given->treatment, error));
    const bw_supply supply = {bw_calibrate_produce, &intake->calibrate, .is_result = true};
    return bw_source_create(&calibrator->result, &calibrator->plan, &intake->layout, supply, error);
}

/* Devices share the work, but ranks don't: the result is as large as what they would spare. */
static bw_status create(bw_context *context, const bw_raster *capture,
                        const bw_treatment *treatment, bw_calibrator **calibrator, bw_error *error)
{
    return bw_job_create(context, sizeof **calibrator, bw_context_device_count(context) > 1,
                         prepare, &(order){capture, .treatment = treatment}, (void *)calibrator,
                         error);
}

static bw_status find_treatment(bw_treatment *treatment, const bw_raster *capture,
                                const bw_request *request, bw_arena **arena, bw_error *error)
{
    BW_TRY(bw_treatment_plan(treatment, capture, request, arena, error));
    if (treatment->pending) {
        return BW_OK;
    }
    return bw_recipe_has_steps(&treatment->recipe)
               ? bw_treatment_refuse_repeat(capture, error)
               : BW_FAIL(error, BW_ERROR_ARGUMENT,
                         "there is nothing to do: give --white and --dark, or a step");
}

bw_status bw_calibrator_create(bw_context *context, const bw_raster *capture,
                               const bw_references *references, const bw_steps *steps,
                               bw_calibrator **calibrator, bw_error *error)
{
    *calibrator = NULL;
    bw_request request = {0};
    if (references) {
        request.references = *references;
    }
    if (steps) {
        request.steps = *steps;
    }
    bw_arena *scratch = NULL;
    bw_treatment treatment;
    bw_status status = find_treatment(&treatment, capture, &request, &scratch, error);
    if (status == BW_OK) {
        status = create(context, capture, &treatment, calibrator, error);
    }
    bw_arena_release(&scratch);
    return status;
}

/* Bands keep their names unless several are averaged into one. */
static bool copy_band_names(const bw_recipe *recipe, const bw_raster *capture, bw_raster *result)
{
    const int32_t first = recipe->steps.first_band - 1;
    if (!capture->metadata.band_names || recipe->steps.last_band - first != result->bands) {
        return true;
    }
    return bw_arena_keep_texts(&result->owned, capture->metadata.band_names + first, result->bands,
                               &result->metadata.band_names);
}

static bw_status make_result(const bw_intake *intake, const bw_raster *capture, void *memory,
                             bw_raster *result, bw_error *error)
{
    BW_TRY(bw_intake_check_frame(intake, capture, error));
    *result = intake->layout;
    const int64_t bands = result->bands;
    bw_metadata *own = &result->metadata;
    bw_arena **arena = &result->owned;
    BW_TRY(bw_result_place(intake->raw.source.plan->context, memory, result, error));
    if (!BW_ARENA_KEEP(arena, own->wavelengths, bands, own->wavelengths) ||
        !BW_ARENA_KEEP(arena, own->bad_bands, bands, own->bad_bands) ||
        !bw_arena_keep_text(arena, own->preprocessing, &own->preprocessing) ||
        !copy_band_names(&intake->recipe, capture, result)) {
        return BW_FAIL_MEMORY(error);
    }
    return bw_raster_copy_georeference(result, capture, error);
}

bw_status bw_calibrator_result(const bw_calibrator *calibrator, const bw_raster *capture,
                               void *memory, bw_raster *result, bw_error *error)
{
    *result = (bw_raster){0};
    const bw_status status = make_result(&calibrator->intake, capture, memory, result, error);
    if (status != BW_OK) {
        bw_raster_release(result);
    }
    return status;
}

static bw_status compute(void *job, const void *arguments, bw_error *error)
{
    bw_calibrator *calibrator = job;
    const order *given = arguments;
    BW_TRY(bw_source_attach(&calibrator->result, *given->result, error));
    return bw_intake_run(&calibrator->intake, given->capture, &calibrator->result, error);
}

static void detach(void *job)
{
    bw_calibrator *calibrator = job;
    bw_source_detach(&calibrator->result);
    bw_intake_detach(&calibrator->intake);
}

bw_status bw_calibrator_run(bw_calibrator *calibrator, const bw_raster *capture,
                            const bw_raster *result, bw_error *error)
{
    BW_TRY(bw_intake_check_frame(&calibrator->intake, capture, error));
    BW_TRY(bw_raster_check(result, "the result", error));
    if (!bw_raster_same_layout(result, &calibrator->intake.layout)) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "the result must be laid out as bw_calibrator_result() makes it");
    }
    return bw_job_run(calibrator, compute, detach, &(order){capture, .result = result}, error);
}

bw_status bw_calibrate_once(bw_context *context, const bw_raster *capture,
                            const bw_treatment *treatment, bw_raster *result,
                            bw_calibration_summary *summary, bw_error *error)
{
    bw_calibrator *calibrator = NULL;
    BW_TRY(create(context, capture, treatment, &calibrator, error));
    bw_status status = bw_calibrator_result(calibrator, capture, NULL, result, error);
    if (status == BW_OK) {
        status = bw_calibrator_run(calibrator, capture, result, error);
    }
    if (summary) {
        *summary = calibrator->intake.summary;
    }
    bw_calibrator_destroy(calibrator);
    return status;
}

const bw_calibration_summary *bw_calibrator_summary(const bw_calibrator *calibrator)
{
    return &calibrator->intake.summary;
}

void bw_calibrator_destroy(bw_calibrator *calibrator)
{
    bw_job_destroy(calibrator);
}
