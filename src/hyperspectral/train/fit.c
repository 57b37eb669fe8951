#include "src/hyperspectral/train/fit.h"

#include "host/numbers.h"
#include "host/rasters/labels.h"
#include "host/timing.h"
#include "src/hyperspectral/train/folds.h"
#include "src/hyperspectral/train/machines.h"
#include "src/hyperspectral/train/rbf_search.h"

#include <math.h>

/* The search tries the powers of two between these exponents. */
enum { LOWEST_POWER = -7, HIGHEST_POWER = 10 };
enum { SEARCH_PIXELS = 10000, RBF_SEARCH_PIXELS = 2000, SMALL_CLASS = 250, PATIENCE = 2 };
static const double LEAST_GAIN = 0.002; /* of the loss, for a higher cost to count as better */

typedef struct training {
    bw_context *context;
    const bw_training_set *set;
    const bool *chosen;
    bw_train_options options;

    bw_arena *arena;
    bw_pixel_list list;
    bw_band_choice bands;
    bw_preparation preparation;
    bw_examples examples, sample;
    bw_folds folds;
    bw_machines *machines;
    double cost;
    bw_rbf_setting rbf;
    double search_share; /* of the progress */

    bw_model *model;
    bw_train_summary summary;
} training;

static bw_status take_sample(training *job, int32_t pixels, bw_examples *sample, bw_error *error)
{
    BW_TRY(bw_examples_sample(&job->examples, pixels, SMALL_CLASS, &job->arena, sample, error));
    return bw_examples_weigh(sample, job->preparation.labels, &job->options, error);
}

static bw_status describe_input(const training *job, bw_model *model, bw_error *error)
{
    if (job->bands.wavelengths) {
        model->wavelengths = bw_arena_zeroed(&model->owned, model->band_count, sizeof(double));
        if (!model->wavelengths) {
            return BW_FAIL_MEMORY(error);
        }
    }
    for (int32_t i = 0; i < model->band_count; i++) {
        model->band_indices[i] = job->bands.indices[i];
        model->centre[i] = job->preparation.centre[i];
        model->scale[i] = job->preparation.scale[i];
        if (job->bands.wavelengths) {
            model->wavelengths[i] = job->bands.wavelengths[job->bands.indices[i]];
        }
    }
    if (!bw_arena_keep_text(&model->owned, job->set->preprocessing, &model->preprocessing)) {
        return BW_FAIL_MEMORY(error);
    }
    model->cube_bands = (int32_t)job->set->scenes[0].cube->bands;
    model->level = job->preparation.level;
    for (int32_t i = 0; i < model->class_count; i++) {
        model->classes[i].label = job->preparation.labels[i];
        for (int32_t scene = 0; scene < job->set->scene_count; scene++) {
            BW_TRY(bw_legend_describe(job->set->scenes[scene].labels, &model->classes[i],
                                      &model->owned, error));
        }
    }
    return BW_OK;
}

static bw_status list_chosen(training *job, bw_error *error)
{
    const bw_pixel_list *all = &job->set->list;
    job->list.pixels = bw_arena_bulk(&job->arena, all->count, sizeof *all->pixels);
    if (!job->list.pixels) {
        return BW_FAIL_MEMORY(error);
    }
    for (int32_t i = 0; i < all->count; i++) {
        if (!job->chosen || job->chosen[i]) {
            job->list.pixels[job->list.count++] = all->pixels[i];
        }
    }
    return BW_OK;
}

static bw_status gather(training *job, bw_error *error)
{
    BW_TRY(list_chosen(job, error));
    const int32_t labelled = job->list.count;
    BW_TRY(
        bw_bands_choose(job->set->scenes, job->set->scene_count, &job->arena, &job->bands, error));
    BW_TRY(bw_examples_create(job->set->scenes, job->set->scene_count, &job->bands, &job->list,
                              &job->arena, &job->examples, &job->preparation, error));
    job->summary.glint_pixels = job->preparation.glints;
    job->summary.invalid_pixels = labelled - job->examples.count - job->preparation.glints;
    const bw_fold_request request = {BW_FOLD_AUTO, job->set->scene_count, job->options.folds,
                                     job->options.folds, job->options.seed};
    BW_TRY(bw_folds_assign(&job->examples, &request, &job->folds, error));
    BW_TRY(bw_examples_weigh(&job->examples, job->preparation.labels, &job->options, error));
    BW_TRY(take_sample(job, SEARCH_PIXELS, &job->sample, error));
    job->search_share = job->sample.count < job->examples.count ? 0.4 : 0.9;
    BW_TRY(bw_model_create(job->examples.class_count, job->bands.count, &job->model, error));
    return describe_input(job, job->model, error);
}

/* Raises the cost until the held-out probabilities stop improving. They are what the filters
 * average, and their loss varies less with the folds than a count of errors does.
 *
 * Of costs that are as good as the best within the noise, the highest is taken: a filter averages
 * away the variance of too high a cost, but not the bias of too low a one.
 *
 * A given cost is approached by the same steps, which is faster than solving for it from nothing.
 */
static bw_status search_cost(training *job, bw_error *error)
{
    const double given = job->options.cost;
    const double step = job->search_share / (HIGHEST_POWER - LOWEST_POWER + 1);
    const double noise = 1 / sqrt(job->sample.count); /* about the loss's standard error */
    BW_TRY(bw_machines_create(job->context, &job->examples, job->folds.count, &job->arena,
                              &job->machines, error));
    job->summary.search_pixels = given > 0 ? 0 : job->sample.count;
    double best_loss = INFINITY;
    for (int power = LOWEST_POWER, failures = 0; power <= HIGHEST_POWER; power++) {
        const double cost = ldexp(1, power), done = step * (power - LOWEST_POWER);
        /* Low costs can all be equally bad, when classes differ only in faint features. */
        if (given > 0 ? cost >= given : failures >= PATIENCE && cost > 1) {
            break;
        }
        double loss;
        BW_TRY(bw_machines_validate(job->machines, &job->sample, cost, (bw_span){done, done + step},
                                    &loss, error));
        failures++;
        if (loss < (1 - LEAST_GAIN) * best_loss) {
            best_loss = loss;
            failures = 0;
        }
        if (failures <= PATIENCE && loss <= (1 + noise) * best_loss) {
            job->cost = cost;
        }
    }
    job->cost = given > 0 ? given : job->cost;
    return BW_OK;
}

/* Part of the progress that remains after the search. */
static bw_span after_search(const training *job, double from, double to)
{
    const double rest = 1 - job->search_share;
    return (bw_span){job->search_share + from * rest, job->search_share + to * rest};
}

static bw_status calibrate(training *job, bw_error *error)
{
    double loss;
    BW_TRY(bw_machines_validate(job->machines, &job->examples, job->cost, after_search(job, 0, 0.8),
                                &loss, error));
    return bw_machines_accuracy(job->machines, after_search(job, 0.8, 0.85),
                                &job->summary.held_out_accuracy, error);
}

static bw_status fit_planes(training *job, bw_error *error)
{
    return bw_machines_finish(job->machines, after_search(job, 0.85, 1), job->model, error);
}

static bw_status search_rbf(training *job, bw_error *error)
{
    const bw_train_options *options = &job->options;
    job->rbf = (bw_rbf_setting){job->context, job->folds.count, options->cost, options->gamma};
    bw_examples sample;
    BW_TRY(take_sample(job, RBF_SEARCH_PIXELS, &sample, error));
    job->summary.search_pixels = options->cost > 0 && options->gamma > 0 ? 0 : sample.count;
    return bw_rbf_search(&job->rbf, &sample, job->bands.count, (bw_span){0, job->search_share},
                         error);
}

static bw_status calibrate_rbf(training *job, bw_error *error)
{
    return bw_rbf_calibrate(&job->rbf, &job->sample, after_search(job, 0, 0.4), job->model,
                            &job->summary.held_out_accuracy, error);
}

static bw_status fit_rbf(training *job, bw_error *error)
{
    return bw_rbf_fit(&job->rbf, &job->examples, after_search(job, 0.4, 1), job->model, error);
}

static void summarise(training *job)
{
    bw_train_summary *summary = &job->summary;
    for (int32_t i = 0; i < job->examples.class_count; i++) {
        summary->class_pixels[i] = bw_class_size(&job->examples, i);
        summary->class_fold_rules[i] = job->folds.class_rules[i];
    }
    summary->pixels = job->examples.count;
    summary->folds = job->folds.count;
    summary->fold_rule = job->folds.rule;
}

static bw_status run_stage(training *job, const char *name,
                           bw_status (*stage)(training *, bw_error *), bw_error *error)
{
    bw_stage_begin(job->context, name, "host");
    return bw_stage_end(job->context, stage(job, error), error);
}

static bw_status run_stages(training *job, bw_error *error)
{
    BW_TRY(run_stage(job, "gather", gather, error));
    const bool linear = job->options.kernel == BW_SVM_LINEAR;
    BW_TRY(run_stage(job, "search", linear ? search_cost : search_rbf, error));
    BW_TRY(run_stage(job, "sigmoids", linear ? calibrate : calibrate_rbf, error));
    BW_TRY(run_stage(job, "fit", linear ? fit_planes : fit_rbf, error));
    BW_TRY(bw_model_check(job->model, error));
    summarise(job);
    return BW_OK;
}

bw_status bw_model_fit(bw_context *context, const bw_training_set *set, const bool *chosen,
                       const bw_train_options *options, bw_model **model, bw_train_summary *summary,
                       bw_error *error)
{
    training job = {.context = context, .set = set, .chosen = chosen, .options = *options};
    const bw_status status = run_stages(&job, error);
    bw_arena_release(&job.arena);
    if (status != BW_OK) {
        bw_model_destroy(job.model);
        return status;
    }
    *model = job.model;
    if (summary) {
        *summary = job.summary;
    }
    return BW_OK;
}
