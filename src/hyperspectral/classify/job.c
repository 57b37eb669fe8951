#include "src/hyperspectral/classify/chain.h"

#include "host/job.h"
#include "host/rasters/legend.h"
#include "host/rasters/paging.h"
#include "host/rasters/raster.h"
#include "host/rasters/result.h"
#include "host/timing.h"
#include "src/hyperspectral/classify/confidence.h"
#include "src/hyperspectral/classify/input.h"
#include "src/hyperspectral/classify/vote.h"
#include "src/ops/svm.h"

struct bw_classifier {
    bw_plan plan;
    const bw_model *model;
    bw_legend legend;
    bw_input input;
    bw_chain chain;
    bw_vote vote;
    int64_t doubtful_pixels;
};

typedef struct order {
    const bw_raster *cube;
    const bw_model *model; /* of a plan */
    const bw_classify_options *options;
    const bw_classification *result; /* of a run */
} order;

static bw_status create_legend(bw_classifier *classifier, bw_error *error)
{
    const bw_model *model = classifier->model;
    bw_class classes[BW_MAX_CLASSES] = {{0}};
    for (int32_t i = 0; i < model->class_count; i++) {
        classes[bw_svm_plane(model, i)] = model->classes[i];
    }
    return bw_legend_create(&classifier->legend, classes, model->class_count,
                            &classifier->plan.arena, error);
}

static bw_status prepare(void *job, const void *arguments, bw_error *error)
{
    bw_classifier *classifier = job;
    const order *given = arguments;
    const bw_model *model = classifier->model = given->model;
    bw_classify_options options = given->options ? *given->options : bw_classify_defaults();
    BW_TRY(bw_model_check(model, error));
    options.filter = options.filter == BW_FILTER_AUTO ? model->filter : options.filter;
    BW_TRY(bw_chain_check_options(&options, error));
    BW_TRY(bw_input_create(&classifier->input, &classifier->plan, model, given->cube, &options,
                           error));
    BW_TRY(create_legend(classifier, error));
    BW_TRY(bw_chain_create(&classifier->chain, &classifier->input.cube, model, &options, error));
    return bw_vote_create(&classifier->vote, &classifier->input.cube, &classifier->legend, &options,
                          error);
}

bw_status bw_classifier_create(bw_context *context, const bw_model *model, const bw_raster *cube,
                               const bw_classify_options *options, bw_classifier **classifier,
                               bw_error *error)
{
    return bw_job_create(context, sizeof **classifier, true, prepare,
                         &(order){cube, .model = model, .options = options}, (void *)classifier,
                         error);
}

bool bw_classifier_accepts(const bw_classifier *classifier, const bw_raster *cube)
{
    return bw_raster_check(cube, "the cube", NULL) == BW_OK &&
           bw_input_accepts(&classifier->input, cube);
}

static bw_status create_results(const bw_classifier *classifier, const bw_raster *cube,
                                bw_classification *result, bw_error *error)
{
    const bw_context *context = classifier->plan.context;
    const bw_legend *legend = &classifier->legend;
    BW_TRY(bw_input_check_frame(&classifier->input, cube, error));
    BW_TRY(bw_result_create(context, cube, legend->type, 1, NULL, &result->map, error));
    BW_TRY(bw_legend_describe_map(legend, &result->map, error));
    if (classifier->chain.options.probabilities) {
        BW_TRY(bw_result_create(context, cube, BW_FLOAT32, legend->count, NULL,
                                &result->probabilities, error));
        BW_TRY(bw_legend_name_bands(legend, &result->probabilities, error));
    }
    if (classifier->chain.options.guide) {
        BW_TRY(bw_result_create(context, cube, BW_FLOAT32, 1, NULL, &result->guide, error));
    }
    if (classifier->chain.options.confidence) {
        BW_TRY(bw_result_create(context, cube, BW_FLOAT32, 1, NULL, &result->confidence, error));
    }
    if (classifier->chain.options.density) {
        BW_TRY(bw_result_create(context, cube, BW_UINT8, 3, NULL, &result->density, error));
    }
    return BW_OK;
}

bw_status bw_classification_create(const bw_classifier *classifier, const bw_raster *cube,
                                   bw_classification *result, bw_error *error)
{
    *result = (bw_classification){0};
    const bw_status status = create_results(classifier, cube, result, error);
    if (status != BW_OK) {
        bw_classification_release(result);
    }
    return status;
}

static bw_status check_results(const bw_classifier *classifier, const bw_raster *cube,
                               const bw_classification *result, bw_error *error)
{
    const bw_legend *legend = &classifier->legend;
    BW_TRY(bw_result_check(&result->map, "the map", cube, legend->type, 1, error));
    if (classifier->chain.options.probabilities) {
        BW_TRY(bw_result_check(&result->probabilities, "the probabilities", cube, BW_FLOAT32,
                               legend->count, error));
    }
    if (classifier->chain.options.guide) {
        BW_TRY(bw_result_check(&result->guide, "the guide", cube, BW_FLOAT32, 1, error));
    }
    if (classifier->chain.options.confidence) {
        BW_TRY(bw_result_check(&result->confidence, "the confidence", cube, BW_FLOAT32, 1, error));
    }
    if (classifier->chain.options.density) {
        BW_TRY(bw_result_check(&result->density, "the density picture", cube, BW_UINT8, 3, error));
    }
    return BW_OK;
}

/* From the winners of some rows to the map, and the confidence. */
static void label_rows(bw_classifier *classifier, const bw_classification *result,
                       bw_rectangle rows)
{
    const bw_chain *chain = &classifier->chain;
    const bw_raster winners = bw_raster_part(&chain->winners.host, rows, 0, 1);
    const bw_raster map = bw_raster_part(&result->map, rows, 0, 1);
    if (bw_chain_judges_confidence(&chain->options)) {
        const bw_raster filtered =
            bw_raster_part(&chain->filtered.host, rows, 0, classifier->legend.count);
        const bw_raster confidence = chain->options.confidence
                                         ? bw_raster_part(&result->confidence, rows, 0, 1)
                                         : (bw_raster){0};
        classifier->doubtful_pixels += bw_confidence_apply(&filtered, chain->options.min_confidence,
                                                           winners.data, confidence.data);
        bw_raster_rest(&filtered);
        bw_raster_rest(&confidence);
    }
    bw_legend_apply(&classifier->legend, winners.data, &map);
    bw_raster_rest(&winners);
    bw_raster_rest(&map);
}

static bw_status collect(bw_classifier *classifier, const bw_classification *result,
                         bw_error *error)
{
    const bw_chain *chain = &classifier->chain;
    const bw_division *division = &classifier->input.cube.source.division;
    BW_TRY(bw_sheet_collect(&chain->winners, division, error));
    BW_TRY(bw_sheet_collect(bw_chain_filtered(chain), division, error));
    BW_TRY(bw_sheet_collect(chain->options.guide ? &chain->guide_plane : NULL, division, error));
    if (!bw_team_leads(&classifier->plan)) {
        return BW_OK;
    }
    BW_TRY(bw_vote_apply(&classifier->vote, &chain->winners.host, &result->density, error));
    const bw_rectangle image = division->image;
    const int64_t rows = bw_max(division->room / image.columns, 1);
    classifier->doubtful_pixels = 0;
    for (int64_t i = 0; i < bw_tile_count(image, rows, image.columns); i++) {
        label_rows(classifier, result, bw_tile(image, rows, image.columns, i));
    }
    return BW_OK;
}

static bw_status compute(void *job, const void *arguments, bw_error *error)
{
    bw_classifier *classifier = job;
    bw_chain *chain = &classifier->chain;
    const order *given = arguments;
    const char *name = bw_raster_name(given->cube, "the cube");
    if (chain->options.probabilities) {
        chain->filtered.host = given->result->probabilities;
    }
    if (chain->options.guide) {
        chain->guide_plane.host = given->result->guide;
    }
    BW_TRY(bw_input_attach(&classifier->input, given->cube, error));
    BW_TRY(bw_chain_run(chain, name, classifier->input.probe.typical, error));
    BW_TRY(bw_vote_cluster(&classifier->vote, name, classifier->input.probe.typical, error));
    bw_context *context = classifier->plan.context;
    bw_stage_begin(context, "collect", "host");
    return bw_stage_end(context, collect(classifier, given->result, error), error);
}

static void detach(void *job)
{
    bw_input_detach(&((bw_classifier *)job)->input);
}

bw_status bw_classifier_run(bw_classifier *classifier, const bw_raster *cube,
                            const bw_classification *result, bw_error *error)
{
    BW_TRY(bw_input_check_frame(&classifier->input, cube, error));
    BW_TRY(check_results(classifier, cube, result, error));
    return bw_job_run(classifier, compute, detach, &(order){cube, .result = result}, error);
}

int64_t bw_classifier_doubtful_pixels(const bw_classifier *classifier)
{
    return classifier->doubtful_pixels;
}

const bw_vote_counts *bw_classifier_latest_vote(const bw_classifier *classifier)
{
    return classifier->vote.relabels ? &classifier->vote.counts : NULL;
}

const bw_calibration_summary *bw_classifier_calibration(const bw_classifier *classifier)
{
    return classifier->input.intake ? &classifier->input.intake->summary : NULL;
}

bw_status bw_classify(bw_context *context, const bw_model *model, const bw_raster *cube,
                      const bw_classify_options *options, bw_classification *result,
                      bw_error *error)
{
    *result = (bw_classification){0};
    bw_classifier *classifier = NULL;
    bw_status status = bw_classifier_create(context, model, cube, options, &classifier, error);
    if (status == BW_OK) {
        status = bw_classification_create(classifier, cube, result, error);
    }
    if (status == BW_OK) {
        status = bw_classifier_run(classifier, cube, result, error);
    }
    if (status != BW_OK) {
        bw_classification_release(result);
    }
    bw_classifier_destroy(classifier);
    return status;
}

void bw_classification_release(bw_classification *result)
{
    if (result) {
        bw_raster_release(&result->map);
        bw_raster_release(&result->probabilities);
        bw_raster_release(&result->guide);
        bw_raster_release(&result->confidence);
        bw_raster_release(&result->density);
    }
}

void bw_classifier_destroy(bw_classifier *classifier)
{
    bw_job_destroy(classifier);
}
