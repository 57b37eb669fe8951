/* The real jobs under the tuner. */
#include "host/context.h"
#include "src/ops/list.h"
#include "src/tune/trial.h"
#include "src/workloads/agreement.h"
#include "src/workloads/scene.h"
#include "tests/io/support.h"

#include <math.h>

enum { SKIPPED = 77 };

static const bw_scene_recipe recipe = {70, 60, 9, 3, BW_FLOAT32, BW_BIP, 0};

static bw_context *context;
static void *scene;

static void note_operations(bw_tuner *tuner, const bw_tune_job *job, const void *input, bool *ran)
{
    bw_trial trial = {.job = job, .input = input};
    succeeds(bw_trial_create(tuner, &trial, &fault));
    succeeds(bw_trial_run(tuner, &trial, &fault));
    succeeds(job->check(trial.plan, trial.plan, &fault));
    succeeds(job->verify(trial.plan, &fault));
    assert_true(job->name && job->form && job->unit && job->items(trial.plan) > 0);
    for (int32_t i = 0; bw_operations[i]; i++) {
        const bw_trial_step *step = bw_trial_step_of(&trial, bw_operations[i]);
        ran[i] = ran[i] || (step && step->calls > 0);
    }
    bw_trial_release(&trial);
}

/* A scene is shrunk to one size and layout, so that few kernels need compiling. */
static void run_workload(bw_tuner *tuner, const bw_workload *workload, bool *ran)
{
    bw_scene_recipe small = recipe;
    const bool is_scene = workload->create_input == bw_scene_synthesise;
    if (is_scene) {
        small.type = ((const bw_scene_recipe *)workload->recipe)->type;
        small.class_vectors = ((const bw_scene_recipe *)workload->recipe)->class_vectors;
    }
    void *input = NULL;
    succeeds(workload->create_input(is_scene ? &small : workload->recipe, 1, &input, &fault));
    for (const bw_tune_job *const *job = workload->jobs; *job; job++) {
        if (bw_job_applies(*job, input)) {
            note_operations(tuner, *job, input, ran);
        }
    }
    workload->destroy_input(input);
}

TEST_CASE(some_job_runs_every_operation)
{
    bool ran[BW_MAX_OPERATIONS] = {false};
    bw_tuner tuner;
    bw_tuner_begin(&tuner, context, &(bw_tune_options){.seconds = 1e6});
    for (int32_t i = 0; bw_workload_at(i); i++) {
        if (!bw_workload_at(i)->untuned) {
            run_workload(&tuner, bw_workload_at(i), ran);
        }
    }
    bw_tuner_end(&tuner);
    for (int32_t i = 0; bw_operations[i]; i++) {
        if (!ran[i]) {
            fail_msg("no workload of the tuner runs %s", bw_operations[i]->name);
        }
    }
}

static const bw_backend *real_backend;

/* Faster, and nearly right. */
static bw_status skimping_gemm(bw_device *device, const bw_gemm *gemm, bw_error *error)
{
    bw_gemm less = *gemm;
    less.depth -= less.depth / 8;
    return real_backend->gemm(device, &less, error);
}

/* Stops once svm, covariance and projection have each been rejected. */
static bw_status expect_rejection(void *user, const bw_finding *finding, bw_error *error)
{
    int32_t *rejections = user;
    const bool skimps = strcmp(finding->candidate.variant, "blas") == 0;
    assert_int_equal(finding->verdict == BW_REJECTED, skimps);
    if (skimps) {
        print_message("%s: %s\n", finding->operation, finding->reason);
        assert_contains(finding->reason, "wrong answer");
    }
    return (*rejections += skimps) == 3 ? BW_FAIL(error, BW_CANCELLED, "enough") : BW_OK;
}

TEST_CASE(a_library_that_skimps_is_rejected_in_every_operation)
{
    if (context->backend->gemm_open(context->device, &fault) != BW_OK) {
        skip();
    }
    real_backend = context->backend;
    static bw_backend backend;
    backend = *real_backend;
    backend.gemm = skimping_gemm;
    context->backend = &backend;
    int32_t rejections = 0;
    const bw_tune_scene *own = scene;
    const bw_tune_options options = {.seconds = 1e6,
                                     .cube = &own->cube,
                                     .model = own->model,
                                     .on_finding = expect_rejection,
                                     .user = &rejections};
    fails_with(bw_tune(context, &options, NULL, &fault), BW_CANCELLED, "enough");
    context->backend = real_backend;
}

/* Loses the first half of whatever is as large as a result. */
static bw_status lossy_copy(bw_device *device, bw_queue queue, const bw_copy *copy, bw_error *error)
{
    double unused = 0;
    BW_TRY(real_backend->copy(device, queue, copy, error));
    BW_TRY(real_backend->finish(device, &unused, error));
    if (!copy->to_device && copy->width >= (size_t)recipe.rows * recipe.columns) {
        memset(copy->host, 0, copy->width / 2);
    }
    return BW_OK;
}

TEST_CASE(each_scene_job_sees_a_wrong_answer_without_a_reference)
{
    bw_scene_recipe counts = recipe;
    counts.type = BW_UINT16;
    void *input = NULL;
    succeeds(bw_scene_synthesise(&counts, 1, &input, &fault));
    real_backend = context->backend;
    static bw_backend lossy;
    lossy = *real_backend;
    lossy.copy = lossy_copy;
    for (const bw_tune_job *const *job = bw_scene_jobs; *job; job++) {
        void *plan = NULL;
        succeeds((*job)->create(context, (*job)->options, input, false, &plan, &fault));
        context->backend = &lossy;
        const bw_status status = (*job)->run(plan, &fault);
        context->backend = real_backend;
        succeeds(status);
        fails_with((*job)->verify(plan, &fault), BW_ERROR_DATA, "wrong answer");
        (*job)->destroy(plan);
    }
    bw_scene_destroy(input);
}

/* With a row more, k-means++ draws other pixels, as it may with another variant's rounding. */
TEST_CASE(k_means_may_start_elsewhere_but_must_fit_as_well)
{
    const bw_tune_job *const *job = bw_scene_jobs;
    while (strcmp((*job)->form, "kmeans") != 0) {
        job++;
    }
    bw_scene_recipe recipes[] = {recipe, recipe, recipe};
    recipes[1].rows++;
    recipes[2].type = BW_UINT16;
    void *inputs[3], *plans[3];
    for (int i = 0; i < 3; i++) {
        succeeds(bw_scene_synthesise(&recipes[i], 1, &inputs[i], &fault));
        succeeds((*job)->create(context, (*job)->options, inputs[i], false, &plans[i], &fault));
        succeeds((*job)->run(plans[i], &fault));
        succeeds((*job)->verify(plans[i], &fault));
    }
    succeeds((*job)->check(plans[1], plans[0], &fault));
    fails_with((*job)->check(plans[2], plans[0], &fault), BW_ERROR_DATA, "wrong answer");
    for (int i = 0; i < 3; i++) {
        (*job)->destroy(plans[i]);
        bw_scene_destroy(inputs[i]);
    }
}

static bw_status agrees(float first, float last, bw_tolerance tolerance)
{
    float expected[] = {0, 10, NAN, 5, 5, 5}, found[] = {first, 10, NAN, 5, 5, last};
    const bw_raster reference = bw_raster_view(expected, BW_FLOAT32, 1, 3, 2, BW_BSQ);
    const bw_raster result = bw_raster_view(found, BW_FLOAT32, 1, 3, 2, BW_BSQ);
    return bw_check_agreement("it", &result, &reference, tolerance, &fault);
}

TEST_CASE(tolerances_mean_what_they_say)
{
    const bw_tolerance of_range = {.difference = 0.1, .of_range = true},
                       one_in_five = {.share = 0.2};
    succeeds(agrees(0.9F, 5, of_range));
    fails_with(agrees(1.1F, 5, of_range), BW_ERROR_DATA, "1 of 6");
    fails_with(agrees(0, 5.1F, of_range), BW_ERROR_DATA, "1 of 6");
    fails_with(agrees(INFINITY, 5, of_range), BW_ERROR_DATA, "1 of 6");
    succeeds(agrees(3, 5, one_in_five));
    fails_with(agrees(3, 6, one_in_five), BW_ERROR_DATA, "2 of 6");
    fails_with(agrees(NAN, 5, one_in_five), BW_ERROR_DATA, "no-data");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(some_job_runs_every_operation),
        cmocka_unit_test(a_library_that_skimps_is_rejected_in_every_operation),
        cmocka_unit_test(each_scene_job_sees_a_wrong_answer_without_a_reference),
        cmocka_unit_test(k_means_may_start_elsewhere_but_must_fit_as_well),
        cmocka_unit_test(tolerances_mean_what_they_say),
    };
    bw_context_options options = bw_context_defaults();
    options.tuning_file = "";
    if (bw_context_create(&options, &context, &fault) != BW_OK) {
        printf("Skipped: %s\n", fault.message);
        return SKIPPED;
    }
    const int status = bw_scene_synthesise(&recipe, 1, &scene, &fault) == BW_OK
                           ? cmocka_run_group_tests(tests, NULL, NULL)
                           : 1;
    bw_scene_destroy(scene);
    bw_context_destroy(context);
    return status;
}
