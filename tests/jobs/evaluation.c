/* Cross-validation: nothing of a held-out group reaches its fold's model, and the figures are those
 * of training, classifying and comparing by hand. */
#include "src/hyperspectral/evaluate/marks.h"
#include "tests/jobs/captures.h"

#include <bandwise/evaluate.h>

enum { ROWS = 16, COLUMNS = 12, BANDS = 40, PIXELS = ROWS * COLUMNS, CLASSES = 4, SCENES = 4 };

/* The first group's scenes are apart, so that holding out by scene or by position would show. */
static const char *const groups[SCENES] = {"ann", "bob", "ann", "cy"};
static const bw_steps steps = {.noise_filter = BW_NOISE_HYSIME, .average = 24, .scale = true};

static struct {
    uint8_t values[SCENES][PIXELS];
    bw_raster labels[SCENES];
    bw_scene scenes[SCENES];
    bw_references references[SCENES];
    bw_evaluate_options options;
    bw_evaluation before, after;
    bw_model *model;
} study;

/* By a random share between these. No-data stays. */
static void darken(const bw_raster *cube, int pixel, int band, double least, double most)
{
    uint16_t *count = count_at(cube, pixel / COLUMNS, pixel % COLUMNS, band);
    const double share = least + (most - least) * bw_random_unit(&job.random);
    *count = *count == UINT16_MAX ? *count : (uint16_t)(*count * (1 - share));
}

/* The scenes are one capture under different noise. Class c fills a band of rows, and is darker in
 * every fourth band from c on. */
static int begin_test(void **state)
{
    begin_job(state);
    memset(&study, 0, sizeof study);
    const uint64_t seed = job.random;
    for (int index = 0; index < SCENES; index++) {
        job.random = seed;
        const capture *shot = make_capture(ROWS, COLUMNS, BANDS, 0);
        job.random += index;
        for (int pixel = 0; pixel < PIXELS; pixel++) {
            const int c = pixel * CLASSES / PIXELS;
            study.values[index][pixel] = (uint8_t)(1 + c);
            for (int band = 0; band < BANDS; band++) {
                const double least = band % CLASSES == c ? 0.02 : 0;
                darken(&shot->made.raster, pixel, band, least, least + 0.04);
            }
        }
        study.labels[index] =
            bw_raster_view(study.values[index], BW_UINT8, ROWS, COLUMNS, 1, BW_BSQ);
        study.scenes[index] = (bw_scene){&shot->made.raster, &study.labels[index], groups[index]};
        study.references[index] = shot->references;
    }
    study.options = bw_evaluate_defaults();
    study.options.training.filter = BW_FILTER_NONE;
    study.options.training.references = study.references;
    study.options.training.steps = steps;
    return 0;
}

static int end_test(void **state)
{
    bw_evaluation_release(&study.before);
    bw_evaluation_release(&study.after);
    bw_model_destroy(study.model);
    return end_job(state);
}
#define STUDY_TEST(function) cmocka_unit_test_setup_teardown(function, begin_test, end_test)

static bw_status evaluate(bw_evaluation *evaluation)
{
    bw_evaluation_release(evaluation);
    return bw_evaluate(job.context, study.scenes, SCENES, &study.options, evaluation, &fault);
}

static bool same(const double *a, const double *b, int64_t count)
{
    return worst_difference(a, b, count) == 0;
}

/* Scaling, C, gamma, the decision functions and the sigmoids are all the same, or none but C and
 * gamma, which lie on a grid. */
static void assert_models(const bw_model *a, const bw_model *b, bool equal)
{
    const int32_t pairs = bw_model_pair_count(a);
    assert_true(a->band_count == b->band_count && a->class_count == b->class_count);
    assert_int_equal(same(a->centre, b->centre, a->band_count), equal);
    assert_int_equal(same(a->scale, b->scale, a->band_count), equal);
    assert_int_equal(same(a->rho, b->rho, pairs), equal);
    assert_int_equal(same(a->prob_a, b->prob_a, pairs), equal);
    assert_int_equal(same(a->prob_b, b->prob_b, pairs), equal);
    if (equal) {
        assert_true(a->cost == b->cost && a->gamma == b->gamma && a->level == b->level);
        assert_true(same(a->weights, b->weights, (int64_t)pairs * a->band_count));
    }
}

/* Gives the first group other spectra, with other correlations for HySime, and random labels. */
static void spoil_first_group(void)
{
    for (int index = 0; index < SCENES; index += 2) {
        for (int pixel = 0; pixel < PIXELS; pixel++) {
            study.values[index][pixel] = (uint8_t)(1 + bw_random_next(&job.random) % CLASSES);
            for (int band = 0; band < BANDS; band++) {
                darken(study.scenes[index].cube, pixel, band, 0, 0.2);
            }
        }
    }
}

static void check_spoiling(void)
{
    succeeds(evaluate(&study.before));
    assert_true(study.before.scores[BW_FILTER_NONE].pooled.overall_accuracy > 0.5);
    spoil_first_group();
    succeeds(evaluate(&study.after));
    assert_int_equal(study.after.fold_rule, BW_FOLD_GROUPS);
    assert_int_equal(study.after.folds, 3);
    assert_models(study.before.models[0], study.after.models[0], true);
    /* The folds that learn from that group show that the change would have told. */
    bool cost_moved = false;
    for (int fold = 1; fold < 3; fold++) {
        assert_models(study.before.models[fold], study.after.models[fold], false);
        cost_moved |= study.before.models[fold]->cost != study.after.models[fold]->cost;
    }
    assert_true(cost_moved);
}

TEST_CASE(a_held_out_group_reaches_nothing_of_a_linear_model)
{
    check_spoiling();
}

TEST_CASE(a_held_out_group_reaches_nothing_of_an_rbf_model)
{
    study.options.training.kernel = BW_SVM_RBF;
    study.options.training.balanced = true;
    check_spoiling();
}

TEST_CASE(a_fold_is_training_on_the_other_groups_and_classifying_its_own)
{
    succeeds(evaluate(&study.before));
    bw_train_options training = study.options.training;
    training.references = (bw_references[]){study.references[1], study.references[3]};
    succeeds(bw_train(job.context, (bw_scene[]){study.scenes[1], study.scenes[3]}, 2, &training,
                      &study.model, NULL, &fault));
    assert_models(study.before.models[0], study.model, true);

    int64_t wrong = 0;
    for (int index = 0; index < SCENES; index += 2) {
        bw_classify_options options = bw_classify_defaults();
        options.references = study.references[index];
        const bw_classification result = classify(study.model, study.scenes[index].cube, &options);
        const double *map = planes_of(&result.map);
        for (int pixel = 0; pixel < PIXELS; pixel++) {
            wrong += map[pixel] != study.values[index][pixel];
        }
    }
    const bw_accuracy *scores = &study.before.scores[BW_FILTER_NONE];
    assert_int_equal(scores->pooled.pixels, SCENES * PIXELS);
    assert_int_equal(scores->scene_count, 3);
    assert_string_equal(scores->scenes[0].name, "ann");
    assert_int_equal(scores->scenes[0].pixels, 2 * PIXELS);
    assert_int_equal(scores->scenes[0].wrong_pixels, wrong);
    assert_int_equal(study.before.scores[BW_FILTER_KNN].pooled.pixels, 0);
}

TEST_CASE(a_sample_thins_what_is_learnt_but_not_what_is_scored)
{
    bw_training_set set;
    const bw_study_options options = {study.options, .sample_pixels = PIXELS};
    succeeds(bw_training_set_create(job.context, study.scenes, SCENES, &study.options.training,
                                    &job.arena, &set, &fault));
    succeeds(bw_study_run(job.context, &set, &options, &study.after, &fault));
    succeeds(evaluate(&study.before));
    assert_int_equal(study.before.sample_pixels, 0);
    assert_int_equal(study.after.sample_pixels, PIXELS);
    assert_int_equal(study.after.scores[BW_FILTER_NONE].pooled.pixels, SCENES * PIXELS);
    assert_models(study.before.models[0], study.after.models[0], false);
}

TEST_CASE(knn_gives_way_only_to_a_clear_gain)
{
    static const struct {
        int64_t gaussian_gain, none_gain, disputes;
        bw_filter chosen;
    } cases[] = {{0, -300, 400, BW_FILTER_KNN},
                 {50, 0, 60, BW_FILTER_KNN},   /* not over half a point */
                 {60, 0, 3600, BW_FILTER_KNN}, /* not over a standard error */
                 {60, 0, 3500, BW_FILTER_GAUSSIAN},
                 {60, 70, 400, BW_FILTER_NONE}};
    for (int i = 0; i < BW_COUNT(cases); i++) {
        const bw_filter_marks marks = {.gains = {0, cases[i].gaussian_gain, cases[i].none_gain},
                                       .disputes = {0, cases[i].disputes, cases[i].disputes}};
        assert_int_equal(bw_filter_marks_choose(&marks, 10000), cases[i].chosen);
    }
}

static bool stop_cross_validating(void *user, const bw_progress *progress)
{
    (void)user;
    return strcmp(progress->activity, "cross-validating") != 0;
}

TEST_CASE(cancelling_the_trial_of_filters_cancels_the_training)
{
    bw_context_options options = bw_context_defaults();
    options.progress = stop_cross_validating;
    reopen_context(&options);
    bw_train_options *training = &study.options.training;
    training->filter = BW_FILTER_AUTO;
    fails_with(bw_train(job.context, study.scenes, SCENES, training, &study.model, NULL, &fault),
               BW_CANCELLED, "cancelled");
    assert_null(study.model);
    training->filter = BW_FILTER_NONE;
    succeeds(bw_train(job.context, study.scenes, SCENES, training, &study.model, NULL, &fault));
    bw_report report;
    bw_context_report(job.context, &report);
    assert_int_equal(report.runs, 1);
}

TEST_CASE(what_cannot_be_evaluated)
{
    study.scenes[1].group = NULL;
    fails_with(evaluate(&study.before), BW_ERROR_ARGUMENT, "has no group");
    study.scenes[1].group = study.scenes[3].group = groups[0];
    study.options.hold_out = BW_FOLD_GROUPS;
    fails_with(evaluate(&study.before), BW_ERROR_DATA, "groups needs two or more");
    study.options.folds = 1;
    fails_with(evaluate(&study.before), BW_ERROR_ARGUMENT, "2 to 64 folds");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STUDY_TEST(a_held_out_group_reaches_nothing_of_a_linear_model),
        STUDY_TEST(a_held_out_group_reaches_nothing_of_an_rbf_model),
        STUDY_TEST(a_fold_is_training_on_the_other_groups_and_classifying_its_own),
        STUDY_TEST(a_sample_thins_what_is_learnt_but_not_what_is_scored),
        cmocka_unit_test(knn_gives_way_only_to_a_clear_gain),
        STUDY_TEST(cancelling_the_trial_of_filters_cancels_the_training),
        STUDY_TEST(what_cannot_be_evaluated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
