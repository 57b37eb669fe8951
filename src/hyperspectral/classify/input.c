#include "src/hyperspectral/classify/input.h"

#include "host/context.h"
#include "host/rasters/raster.h"
#include "host/text.h"
#include "src/hyperspectral/classify/fit.h"
#include "src/models/svm.h"

#include <math.h>

enum { SAMPLE_LINES = 8 };

static bw_status inspect(bw_input *input, const bw_raster *raster, bool ignore_level,
                         bw_error *error)
{
    bw_probe_run(&input->probe, &input->cube, raster);
    return bw_fit_frame(input->model, &input->cube, raster, &input->probe, ignore_level, error);
}

/* `seen` has the bands and the values by which to judge a cube laid out like `layout`. */
static bw_status create_cube(bw_input *input, bw_plan *plan, const bw_raster *layout,
                             const bw_raster *seen, bw_supply supply, bw_error *error)
{
    int32_t bands[BW_MAX_BANDS], band_count = 0;
    BW_TRY(bw_fit_bands(input->model, seen, bands, &band_count, error));
    BW_TRY(bw_cube_create_supplied(&input->cube, plan, layout, bands, band_count, supply, error));
    BW_TRY(bw_probe_create(&input->probe, &input->cube, error));
    /* Every run does this too. Here it spares a wrong cube the wait for a compiler. */
    return inspect(input, seen, input->ignore_level || supply.produce, error);
}

static void fill_sample(const bw_raster *sample, float value)
{
    for (int64_t i = 0; i < sample->rows * sample->columns * sample->bands; i++) {
        ((float *)sample->data)[i] = value;
    }
}

static int64_t sample_step(const bw_input *input)
{
    return bw_divide_up(input->intake->raw.source.whole.lines, SAMPLE_LINES);
}

static void name_sample(bw_input *input, const bw_raster *raster)
{
    snprintf(input->sample_name, sizeof input->sample_name, "%.400s after pre-processing",
             bw_raster_name(raster, "the cube"));
    input->sample.name = input->sample_name;
}

static bw_status create_intake(bw_input *input, bw_plan *plan, const bw_raster *raster,
                               bw_error *error)
{
    BW_TRY(BW_PLAN_ARRAY(plan, input->intake, 1, error));
    bw_intake *intake = input->intake;
    BW_TRY(bw_intake_create(intake, plan, raster, &input->treatment, error));
    const bw_region *whole = &intake->raw.source.whole;
    const int64_t bands = intake->layout.bands;
    const int64_t lines = bw_divide_up(whole->lines, sample_step(input));
    float *values = NULL;
    BW_TRY(BW_PLAN_ARRAY(plan, values, lines * whole->samples * bands, error));
    input->sample = bw_raster_view(values, BW_FLOAT32, lines, whole->samples, bands, BW_BIL);
    input->sample.metadata = intake->layout.metadata;
    name_sample(input, raster);
    /* No frame has been computed yet, so every band that isn't bad passes for a usable one. */
    fill_sample(&input->sample, 1);
    BW_TRY(create_cube(input, plan, &intake->layout, &input->sample,
                       (bw_supply){.produce = bw_calibrate_produce, .user = &intake->calibrate},
                       error));
    if (input->cube.source.residence == BW_IN_PLACE) {
        input->computed = intake->layout;
        input->computed.data = bw_arena_bulk(&plan->arena, bw_raster_bytes(&intake->layout), 1);
        return input->computed.data ? BW_OK : BW_FAIL_MEMORY(error);
    }
    return BW_OK;
}

static bw_status find_treatment(bw_input *input, const bw_raster *raster,
                                const bw_classify_options *options, bw_arena **scratch,
                                bw_error *error)
{
    const bw_model *model = input->model;
    const char *name = bw_model_name(model);
    const bw_request request = {options->references, options->steps, options->processed,
                                options->ignore_level, .may_insist = true};
    if (!model->preprocessing) {
        return bw_treatment_plan(&input->treatment, raster, &request, scratch, error);
    }
    bw_recipe wanted;
    BW_TRY(bw_recipe_parse(model->preprocessing, name, model->cube_bands, &wanted, error));
    return bw_treatment_follow(&input->treatment, raster, &request, &wanted, name, scratch, error);
}

bw_status bw_input_create(bw_input *input, bw_plan *plan, const bw_model *model,
                          const bw_raster *raster, const bw_classify_options *options,
                          bw_error *error)
{
    *input = (bw_input){.model = model, .ignore_level = options->ignore_level};
    bw_arena *scratch = NULL;
    bw_status status = find_treatment(input, raster, options, &scratch, error);
    if (status == BW_OK) {
        status = input->treatment.pending
                     ? create_intake(input, plan, raster, error)
                     : create_cube(input, plan, raster, raster, (bw_supply){0}, error);
    }
    input->treatment.lighting = (bw_lighting){0};
    bw_arena_release(&scratch);
    BW_TRY(status);
    return bw_arena_keep_text(&plan->arena, raster->metadata.preprocessing, &input->preprocessing)
               ? BW_OK
               : BW_FAIL_MEMORY(error);
}

bool bw_input_accepts(const bw_input *input, const bw_raster *raster)
{
    return input->intake ? bw_intake_accepts(input->intake, raster)
                         : bw_cube_accepts(&input->cube, raster) &&
                               bw_same_text(raster->metadata.preprocessing, input->preprocessing);
}

bw_status bw_input_check_frame(const bw_input *input, const bw_raster *raster, bw_error *error)
{
    BW_TRY(bw_raster_check(raster, "the cube", error));
    return bw_input_accepts(input, raster) ? BW_OK : bw_cube_refuse_frame(raster, error);
}

/* The lines in the sample may all be invalid. Then it takes the next ones, until it has had all. */
static bw_status inspect_computed(bw_input *input, bw_error *error)
{
    const int64_t step = sample_step(input);
    /* The sample's last line may lie past the cube's end. */
    fill_sample(&input->sample, NAN);
    input->probe.any_valid = false;
    for (int64_t turn = 0; turn < step && !input->probe.any_valid; turn++) {
        BW_TRY(bw_source_fetch(&input->cube.source, "inspect", (step / 2 + turn) % step, step,
                               input->sample.data, error));
        BW_TRY(bw_context_wait(input->cube.source.plan->context, error));
        bw_probe_run(&input->probe, &input->cube, &input->sample);
    }
    BW_TRY(bw_team_follow(input->cube.source.plan, input->probe.typical, input->cube.bands, error));
    return bw_fit_frame(input->model, &input->cube, &input->sample, &input->probe,
                        input->ignore_level, error);
}

static bw_status inspect_given(bw_input *input, const bw_raster *raster, bw_error *error)
{
    BW_TRY(bw_treatment_check_level(&input->treatment, raster, error));
    return input->intake ? BW_OK : inspect(input, raster, input->ignore_level, error);
}

bw_status bw_input_attach(bw_input *input, const bw_raster *raster, bw_error *error)
{
    bw_source *source = &input->cube.source;
    bw_context *context = source->plan->context;
    bw_stage_begin(context, "inspect", "host");
    BW_TRY(bw_stage_end(context, inspect_given(input, raster, error), error));
    BW_TRY(bw_source_attach(source, input->intake ? input->computed : *raster, error));
    if (!input->intake) {
        return BW_OK;
    }
    name_sample(input, raster);
    BW_TRY(bw_intake_run(input->intake, raster, source, error));
    bw_stage_begin(context, "inspect", "host");
    return bw_stage_end(context, inspect_computed(input, error), error);
}

void bw_input_detach(bw_input *input)
{
    bw_source_detach(&input->cube.source);
    if (input->intake) {
        bw_intake_detach(input->intake);
    }
}
