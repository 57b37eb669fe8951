#include "tests/tune/toy.h"

#include "src/io/results/tuning_file.h"

#include <bandwise/tune.h>

toy_world toy;

enum { MINIATURE_SHARE = 32, RIGHT_ANSWER = 42 };

typedef struct toy_plan {
    bw_step step;
    bw_plan plan;
    toy_input input;
    bool miniature;
    int answer;
} toy_plan;

static int32_t row_of(const bw_step *step)
{
    return (int32_t)(step->variant - toy_operation.variants);
}

static double seconds_of(const bw_step *step)
{
    const int32_t width = bw_step_tunable(step, "WIDTH");
    switch (row_of(step)) {
    case TOY_TASK:
        return (width == 4   ? 100
                : width == 8 ? 80
                             : 120) -
               20 * (bw_step_tunable(step, "DEPTH") - 1);
    case TOY_DATA: return bw_step_tunable(step, "GROUP") == 128 ? 40 : 110;
    case TOY_OTHER: return 90;
    case TOY_BLAS: return step->gemm_set ? 250 : 300;
    case TOY_CRAWL: return 10000;
    default: return 1;
    }
}

static bw_status prepare(bw_step *step, bw_error *error)
{
    toy.device_lost |= row_of(step) == TOY_BROKEN && toy.fault_is_sticky;
    return row_of(step) == TOY_BROKEN ? BW_FAIL(error, BW_ERROR_DEVICE, "it doesn't build") : BW_OK;
}

static bw_status launch(bw_step *step, const bw_region *region, bw_error *error)
{
    (void)region;
    toy_plan *plan = (toy_plan *)step;
    const double seconds = seconds_of(step);
    plan->plan.context->clock.stage_start -= seconds / (plan->miniature ? MINIATURE_SHARE : 1);
    const bool wrong = row_of(step) == TOY_WRONG || (toy.best_is_wrong && seconds == 40);
    plan->answer = RIGHT_ANSWER + wrong;
    toy.whole_crawls += row_of(step) == TOY_CRAWL && !plan->miniature;
    return toy.device_lost ? BW_FAIL(error, BW_ERROR_DEVICE, "the device is lost") : BW_OK;
}

static bool has_few_bands(const bw_step *step)
{
    return ((const toy_plan *)step)->input.bands <= 100;
}

static bw_shape shape(const bw_step *step)
{
    const toy_input *input = &((const toy_plan *)step)->input;
    return (bw_shape){{{"pixels", input->pixels}, {"bands", input->bands}}};
}

#define ROW(row_name, kind, classes)                                                               \
    .name = (row_name), .strategy = (kind), .runs_on = (classes), .prepare = prepare,              \
    .launch = launch

static const bw_variant variants[] = {
    {ROW("task", BW_TASK, BW_CPU), .default_on = BW_CPU,
     .tunables = {{"WIDTH", {4, 8, 16}}, {"DEPTH", {1, 2}}}},
    {ROW("data", BW_DATA, BW_ANY), .default_on = BW_GPU, .suits = has_few_bands,
     .tunables = {{"GROUP", {64, 128}}}},
    {ROW("other", BW_DATA, BW_ANY)},
    {ROW("blas", BW_BLAS, BW_ANY)},
    {ROW("wrong", BW_ON_HOST, BW_CPU)},
    {ROW("broken", BW_ON_HOST, BW_CPU)},
    {ROW("crawl", BW_ON_HOST, BW_ANY), .tunables = {{"GROUP", {64, 128}}}},
    {ROW("gpu", BW_TASK, BW_GPU)},
};

const bw_operation toy_operation = {"toy", variants, BW_COUNT(variants), shape};

static bw_status finish(bw_device *device, double *kernel_seconds, bw_error *error)
{
    (void)device, (void)kernel_seconds, (void)error;
    return BW_OK;
}

static bw_status open_gemm(bw_device *device, bw_error *error)
{
    (void)device;
    return toy.gemm_missing ? BW_FAIL(error, BW_ERROR_DEVICE, "there is no GEMM") : BW_OK;
}

static const char *name_gemm_set(bw_device *device, int32_t index)
{
    (void)device;
    return index == 0 ? "plain" : index == 1 ? "tiled" : NULL;
}

bw_context *toy_open(const char *device_name, const char *forced)
{
    static const bw_backend backend = {
        .finish = finish, .gemm_open = open_gemm, .gemm_set_name = name_gemm_set};
    static const bw_operation *const operations[] = {&toy_operation, NULL};
    toy = (toy_world){0};
    bw_context *context = malloc(sizeof *context);
    assert_non_null(context);
    *context = (bw_context){.backend = &backend,
                            .info = {.backend = "toy", .driver = "1.0", .compute_units = 2},
                            .tuning = {.path = TOY_FILE}};
    snprintf(context->info.name, sizeof context->info.name, "%s", device_name);
    succeeds(bw_choices_parse(forced, operations, &context->choices, &fault));
    bw_tuning_load(context, operations);
    return context;
}

static bw_status create_plan(bw_context *context, const void *options, const void *input,
                             bool miniature, void **made, bw_error *error)
{
    (void)options;
    toy_plan *plan = *made = malloc(sizeof *plan);
    assert_non_null(plan);
    *plan = (toy_plan){
        .plan.context = context, .input = *(const toy_input *)input, .miniature = miniature};
    plan->input.pixels /= miniature ? MINIATURE_SHARE : 1;
    return bw_step_create(&plan->step, &plan->plan, &toy_operation, error);
}

static bw_status run_plan(void *made, bw_error *error)
{
    toy_plan *plan = made;
    bw_run_begin(plan->plan.context);
    return bw_run_end(plan->plan.context, bw_step_run(&plan->step, error), error);
}

static bw_status check_answer(const void *plan, const void *reference, bw_error *error)
{
    return ((const toy_plan *)plan)->answer == ((const toy_plan *)reference)->answer
               ? BW_OK
               : BW_FAIL(error, BW_ERROR_DATA, "wrong answer");
}

const char *toy_choice(bw_context *context, int64_t pixels, int32_t bands)
{
    void *plan = NULL;
    succeeds(create_plan(context, NULL, &(toy_input){pixels, bands}, false, &plan, &fault));
    succeeds(run_plan(plan, &fault));
    assert_int_equal(((toy_plan *)plan)->answer, RIGHT_ANSWER);
    free(plan);

    bw_report report;
    bw_context_report(context, &report);
    const bw_stage_report *stage = &report.stages[0];
    static char text[256];
    FILE *stream = fmemopen(text, sizeof text, "w");
    assert_non_null(stream);
    fprintf(stream, "%s %s", stage->choice, stage->variant);
    for (int32_t i = 0; i < stage->parameters.count; i++) {
        const bw_tunable_value *tunable = &stage->parameters.tunables[i];
        fprintf(stream, " %s=%d", tunable->name, tunable->value);
    }
    if (stage->parameters.gemm) {
        fprintf(stream, " %s", stage->parameters.gemm);
    }
    fclose(stream);
    return text;
}

bw_workload toy_workload(const toy_input *input)
{
    static const bw_tune_job job = {
        .create = create_plan, .run = run_plan, .check = check_answer, .destroy = free};
    static const bw_tune_job *const jobs[] = {&job, NULL};
    return (bw_workload){.name = "toy input", .recipe = input, .jobs = jobs};
}

bw_tune_summary toy_tune(bw_context *context, int64_t pixels, int32_t bands)
{
    const toy_input input = {pixels, bands};
    const bw_workload workload = toy_workload(&input);
    bw_tune_summary summary;
    succeeds(bw_tune_workloads(context, &workload, 1, &(bw_tune_options){.seconds = 1e6}, &summary,
                               &fault));
    assert_int_equal(summary.workloads[0].depth, BW_TUNED_FULLY);
    return summary;
}
