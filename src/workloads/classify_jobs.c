/* Classification, as `tune` and `bench` run it. */
#include "src/workloads/scene_view.h"

#include <bandwise/classify.h>

#include <math.h>
#include <string.h>

#define LEAST_ACCURACY 0.75

static const bw_tolerance median_probability = {.difference = 1e-5, .share = 0.5};

typedef struct classify_plan {
    bw_scene_view view;
    bw_classify_options options;
    bw_classifier *classifier;
    bw_classification result;
} classify_plan;

static void destroy_plan(void *made)
{
    classify_plan *plan = made;
    bw_classifier_destroy(plan->classifier);
    bw_classification_release(&plan->result);
    free(plan);
}

static bw_status create_classifier(bw_context *context, const void *filter, const void *scene,
                                   bool miniature, void **made, bw_error *error)
{
    BW_TRY(bw_scene_view_create(scene, miniature, sizeof(classify_plan), made, error));
    classify_plan *plan = *made;
    plan->options = bw_classify_defaults();
    plan->options.filter = *(const bw_filter *)filter;
    plan->options.probabilities = true;
    plan->options.guide = plan->options.filter == BW_FILTER_KNN;
    BW_TRY(bw_classifier_create(context, plan->view.model, &plan->view.cube, &plan->options,
                                &plan->classifier, error));
    return bw_classification_create(plan->classifier, &plan->view.cube, &plan->result, error);
}

static bw_status run_classifier(void *made, bw_error *error)
{
    classify_plan *plan = made;
    return bw_classifier_run(plan->classifier, &plan->view.cube, &plan->result, error);
}

static bw_status check_classification(const void *made, const void *reference, bw_error *error)
{
    const classify_plan *plan = made;
    const bw_classification *found = &plan->result;
    const bw_classification *expected = &((const classify_plan *)reference)->result;
    BW_TRY(bw_check_agreement("the map", &found->map, &expected->map, BW_MAP_TOLERANCE, error));
    const size_t guide_bytes = (size_t)(found->guide.rows * found->guide.columns) * sizeof(float);
    if (plan->options.guide && memcmp(found->guide.data, expected->guide.data, guide_bytes) != 0) {
        /* Another rounding of the guide gives some pixels other neighbours, and rightly so. */
        return bw_check_agreement("the guide", &found->guide, &expected->guide, BW_SCORE_TOLERANCE,
                                  error);
    }
    /* Coupling may stop a sweep apart. Rounding may also turn a vote, or a neighbour's place. */
    const bool continuous = plan->view.model->has_probabilities && !plan->options.guide;
    const bw_tolerance worst = {.difference = 5e-3, .share = continuous ? 0 : 1e-3};
    BW_TRY(bw_check_agreement("the probabilities", &found->probabilities, &expected->probabilities,
                              worst, error));
    return bw_check_agreement("the probabilities", &found->probabilities, &expected->probabilities,
                              median_probability, error);
}

/* Probabilities add up to 1, and the map has the painted class but where pixels are mixed. */
static bw_status verify_classification(const void *made, bw_error *error)
{
    const classify_plan *plan = made;
    const bw_classification *result = &plan->result;
    const int64_t pixels = bw_scene_view_pixels(plan);
    int64_t sampled = 0, right = 0;
    for (int64_t pixel = 0; pixel < pixels; pixel += BW_VERIFIED_STRIDE, sampled++) {
        double sum = 0;
        for (int64_t plane = 0; plane < result->probabilities.bands; plane++) {
            sum += bw_plane_value(&result->probabilities, plane, pixel);
        }
        if (fabs(sum - 1) > 1e-3) {
            return BW_WRONG(error, "a pixel's probabilities add up to %g", sum);
        }
        right +=
            plan->view.classes && bw_plane_value(&result->map, 0, pixel) ==
                                      plan->view.model->classes[plan->view.classes[pixel]].label;
    }
    /* A few pixels may all be mixed. */
    if (plan->view.classes && sampled >= 100 && (double)right < LEAST_ACCURACY * (double)sampled) {
        return BW_WRONG(error, "%.1f%% of the map is right", 100 * (double)right / (double)sampled);
    }
    return BW_OK;
}

static double differing_pixels(const void *made, const void *other)
{
    const bw_raster *map = &((const classify_plan *)made)->result.map;
    const bw_raster *other_map = &((const classify_plan *)other)->result.map;
    int64_t differing = 0;
    for (int64_t pixel = 0; pixel < bw_scene_view_pixels(made); pixel++) {
        differing += bw_plane_value(map, 0, pixel) != bw_plane_value(other_map, 0, pixel);
    }
    return (double)differing / (double)bw_scene_view_pixels(made);
}

static bool has_model(const void *scene)
{
    return ((const bw_tune_scene *)scene)->model != NULL;
}

// clang-format off
#define CLASSIFY(form, filter, original) \
    BW_SCENE_JOB("classify", form, .options = &(const bw_filter){filter}, .applies = has_model, \
                 .create = create_classifier, .run = run_classifier, \
                 .check = check_classification, .verify = verify_classification, \
                 .alternative_to = (original), .differing_share = differing_pixels)
// clang-format on

const bw_tune_job bw_knn_chain_job = CLASSIFY("knn", BW_FILTER_KNN, NULL);
const bw_tune_job bw_gaussian_chain_job = CLASSIFY("gaussian", BW_FILTER_GAUSSIAN, "knn");
const bw_tune_job bw_unfiltered_job = CLASSIFY("none", BW_FILTER_NONE, NULL);
