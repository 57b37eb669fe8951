#include "src/hyperspectral/evaluate/study.h"

#include "host/context.h"
#include "src/hyperspectral/evaluate/marks.h"
#include "src/hyperspectral/train/fit.h"

typedef struct study {
    bw_context *context;
    const bw_training_set *set;
    const bw_study_options *options;
    bw_evaluation *evaluation;

    bw_arena *arena;
    bw_split split;
    bw_filter_marks marks;
    int32_t fold; /* in hand */
    bool *chosen; /* the pixels that its model learns from */

    bw_progress_callback progress; /* the caller's */
    void *progress_user;
} study;

/* Each fold's jobs count from 0 again, so the caller is told of the folds instead. */
static bool relay_progress(void *user, const bw_progress *progress)
{
    const study *job = user;
    const bw_progress whole = {"cross-validating", (double)job->fold / job->evaluation->folds,
                               false};
    return job->progress(job->progress_user, progress->compiling ? progress : &whole);
}

/* Whether the fold leaves none of a class that has labels. */
static bool hides_class(const study *job, int32_t label)
{
    bool labelled = false;
    for (int32_t i = 0; i < job->split.list.count; i++) {
        if (job->split.list.pixels[i].label == label) {
            if (job->chosen[i]) {
                return false;
            }
            labelled = true;
        }
    }
    return labelled;
}

static bw_status train_fold(study *job, bw_error *error)
{
    const bw_split *split = &job->split;
    for (int32_t i = 0; i < split->list.count; i++) {
        job->chosen[i] = split->sampled[i] && split->folds[i] != job->fold;
    }
    const bw_train_options *given = &job->options->evaluate.training;
    bw_class_weight *weights =
        bw_arena_zeroed(&job->arena, given->class_weight_count, sizeof *weights);
    if (!weights) {
        return BW_FAIL_MEMORY(error);
    }
    bw_train_options options = *given;
    options.class_weights = weights;
    options.class_weight_count = 0;
    for (int32_t i = 0; i < given->class_weight_count; i++) {
        if (!hides_class(job, given->class_weights[i].label)) {
            weights[options.class_weight_count++] = given->class_weights[i];
        }
    }
    return bw_model_fit(job->context, job->set, job->chosen, &options,
                        &job->evaluation->models[job->fold], NULL, error);
}

static bool is_tried(const study *job, bw_filter filter)
{
    const bw_filter fixed = job->options->evaluate.training.filter;
    return fixed == BW_FILTER_AUTO || fixed == filter;
}

static bw_status mark_filter(study *job, int32_t scene, const bw_held_out *held_out,
                             bw_filter filter, bw_error *error)
{
    const bw_train_options *training = &job->options->evaluate.training;
    bw_classify_options options = bw_classify_defaults();
    options.filter = filter;
    options.probabilities = job->options->probabilities;
    options.steps = training->steps;
    if (training->references) {
        options.references = training->references[scene];
    }
    bw_classification result;
    BW_TRY(bw_classify(job->context, job->evaluation->models[job->fold],
                       job->set->given[scene].cube, &options, &result, error));
    const bw_status status = bw_filter_marks_add(&job->marks, filter, held_out, &result, error);
    bw_classification_release(&result);
    return status;
}

/* Labels that suit training may still leave a fold too little, so the message says which. */
static bw_status train_without(study *job, const char *name, bw_error *error)
{
    bw_error cause = {0};
    const bw_status status = train_fold(job, &cause);
    if (status == BW_ERROR_DATA) {
        return BW_FAIL(error, status, "with %s held out: %s", name, cause.message);
    }
    return status == BW_OK ? BW_OK : BW_FAIL(error, status, "%s", cause.message);
}

static bw_status mark_scene(study *job, int32_t scene, bw_arena **scratch, bw_error *error)
{
    bw_held_out held_out;
    BW_TRY(bw_held_out_create(job->set, &job->split, job->fold, scene, scratch, &held_out, error));
    if (held_out.pixels.count == 0) {
        return BW_OK;
    }
    if (!job->evaluation->models[job->fold]) {
        BW_TRY(train_without(job, held_out.name, error));
    }
    for (bw_filter filter = 0; filter < BW_FILTER_COUNT; filter++) {
        if (is_tried(job, filter)) {
            BW_TRY(mark_filter(job, scene, &held_out, filter, error));
        }
    }
    return BW_OK;
}

static bw_status conclude(study *job, bw_error *error)
{
    bw_evaluation *evaluation = job->evaluation;
    for (bw_filter filter = 0; filter < BW_FILTER_COUNT; filter++) {
        if (is_tried(job, filter)) {
            BW_TRY(bw_tally_score(job->marks.tallies[filter], &evaluation->scores[filter], error));
        }
    }
    evaluation->filter = job->options->evaluate.training.filter;
    if (evaluation->filter == BW_FILTER_AUTO) {
        evaluation->filter =
            bw_filter_marks_choose(&job->marks, evaluation->scores[BW_FILTER_KNN].pooled.pixels);
    }
    return BW_OK;
}

static bw_status run_folds(study *job, bw_error *error)
{
    BW_TRY(
        bw_split_create(job->set, job->options, &job->arena, &job->split, job->evaluation, error));
    job->chosen = bw_arena_zeroed(&job->arena, job->split.list.count, sizeof *job->chosen);
    if (!job->chosen) {
        return BW_FAIL_MEMORY(error);
    }
    for (job->fold = 0; job->fold < job->evaluation->folds; job->fold++) {
        for (int32_t scene = 0; scene < job->set->scene_count; scene++) {
            bw_arena *scratch = NULL;
            const bw_status status = mark_scene(job, scene, &scratch, error);
            bw_arena_release(&scratch);
            BW_TRY(status);
        }
    }
    return conclude(job, error);
}

bw_status bw_study_run(bw_context *context, const bw_training_set *set,
                       const bw_study_options *options, bw_evaluation *evaluation, bw_error *error)
{
    *evaluation = (bw_evaluation){0};
    study job = {context,
                 set,
                 options,
                 evaluation,
                 .marks.threads = context->threads,
                 .progress = context->progress,
                 .progress_user = context->progress_user};
    context->progress = job.progress ? relay_progress : NULL;
    context->progress_user = &job;
    const bw_status status = run_folds(&job, error);
    context->progress = job.progress;
    context->progress_user = job.progress_user;
    bw_filter_marks_release(&job.marks);
    bw_arena_release(&job.arena);
    if (status != BW_OK) {
        bw_evaluation_release(evaluation);
    }
    return status;
}
