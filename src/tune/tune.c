/* The order in which the budget is spent: by depth and workload, then by job and operation. */
#include "src/tune/tune.h"

#include "host/context.h"
#include "host/numbers.h"
#include "host/rasters/raster.h"
#include "src/tune/search.h"
#include "src/workloads/scene.h"

#include <stdio.h>
#include <string.h>

static const struct {
    bw_tune_depth depth;
    bool rare;
} sweeps[] = {{BW_TUNED_LIKELY, false}, {BW_TUNED_GEMM, false},    {BW_TUNED_VARIANTS, false},
              {BW_TUNED_LIKELY, true},  {BW_TUNED_VARIANTS, true}, {BW_TUNED_FULLY, false},
              {BW_TUNED_FULLY, true}};

bw_tune_options bw_tune_defaults(void)
{
    return (bw_tune_options){.seconds = 120};
}

/* Twice, so that the times leave out what only a first run pays for. */
static bw_status run_warm(bw_tuner *tuner, bw_trial *trial, bw_error *error)
{
    BW_TRY(bw_trial_run(tuner, trial, error));
    return bw_trial_run(tuner, trial, error);
}

static bw_status create_miniatures(bw_venue *venue, bw_error *error)
{
    const void *input = venue->reference.input;
    for (const bw_tune_job *const *job = venue->workload->jobs;
         *job && venue->miniature_count < BW_MAX_TUNE_JOBS; job++) {
        if (!bw_job_applies(*job, input)) {
            continue;
        }
        bw_trial *trial = &venue->miniatures[venue->miniature_count++];
        *trial = (bw_trial){.job = *job, .input = input, .miniature = true};
        bw_status status = bw_trial_create(venue->tuner, trial, error);
        status = status == BW_OK ? run_warm(venue->tuner, trial, error) : status;
        if (status == BW_ERROR_DATA) {
            bw_trial_release(trial); /* that part of the user's data may have no valid pixel */
        } else {
            BW_TRY(status);
        }
    }
    return BW_OK;
}

/* The step's entry, reopened if this call is to measure it anew. */
static bw_status find_entry(bw_venue *venue, const bw_trial_step *step, bw_tuned **found,
                            bw_error *error)
{
    bw_tuning *tuning = &venue->tuner->context->tuning;
    bw_tuned *entry = *found = bw_tuning_entry(tuning, step->operation, &step->shape);
    if (!entry) {
        return BW_FAIL_MEMORY(error);
    }
    const bw_workload *workload = venue->workload;
    const bool superseded = workload->own && strcmp(entry->workload, workload->name) != 0;
    if (!entry->visited && (!entry->winner || superseded || venue->tuner->options.again)) {
        const char *name = bw_arena_format(&tuning->arena, "%s", workload->name);
        if (!name) {
            return BW_FAIL_MEMORY(error);
        }
        entry->workload = name;
        bw_search_reopen(entry);
    }
    entry->visited = true;
    return BW_OK;
}

static int slower_first(const void *left, const void *right)
{
    return bw_compare_doubles(&((const bw_trial_step *)right)->seconds,
                              &((const bw_trial_step *)left)->seconds);
}

/* Lowers `*reached` to the depth of the job's least searched operation. */
static bw_status tune_job(bw_venue *venue, bw_tune_depth depth, bw_tune_depth *reached,
                          bw_error *error)
{
    const bw_context *context = venue->tuner->context;
    bw_trial *reference = &venue->reference;
    BW_TRY(bw_trial_create(venue->tuner, reference, error));
    bw_tuned *entry = NULL;
    bool due = false;
    for (int32_t i = 0; i < reference->step_count; i++) {
        BW_TRY(find_entry(venue, &reference->steps[i], &entry, error));
        due = due || bw_search_depth(context, entry) < depth;
    }
    if (due) {
        BW_TRY(venue->miniature_count ? BW_OK : create_miniatures(venue, error));
        BW_TRY(run_warm(venue->tuner, reference, error));
        qsort(reference->steps, (size_t)reference->step_count, sizeof *reference->steps,
              slower_first);
    }
    /* A step that was planned but never ran can't be measured. */
    for (int32_t i = 0; i < reference->step_count && (!due || reference->steps[i].calls); i++) {
        BW_TRY(find_entry(venue, &reference->steps[i], &entry, error));
        if (bw_search_depth(context, entry) < depth) {
            BW_TRY(bw_search(venue, entry, depth, error));
        }
        *reached = (bw_tune_depth)bw_min(*reached, bw_search_depth(context, entry));
    }
    return BW_OK;
}

static bw_status tune_jobs(bw_venue *venue, const void *input, bw_tune_depth depth,
                           bw_tune_depth *reached, bw_error *error)
{
    bw_tune_depth least = BW_TUNED_FULLY;
    for (const bw_tune_job *const *job = venue->workload->jobs; *job; job++) {
        if (bw_job_applies(*job, input)) {
            bw_trial_release(&venue->reference);
            venue->reference = (bw_trial){.job = *job, .input = input};
            BW_TRY(tune_job(venue, depth, &least, error));
        }
    }
    *reached = least;
    return BW_OK;
}

static bw_status tune_workload(bw_tuner *tuner, const bw_workload *workload, bw_tune_depth depth,
                               bw_tune_depth *reached, bw_error *error)
{
    BW_TRY(bw_tuner_check(tuner, error));
    *reached = (bw_tune_depth)bw_max(*reached, BW_TUNED_PARTLY);
    void *made = NULL;
    if (workload->create_input) {
        BW_TRY(workload->create_input(workload->recipe, tuner->options.seed, &made, error));
    }
    bw_venue venue = {.tuner = tuner, .workload = workload};
    const bw_status status =
        tune_jobs(&venue, made ? made : workload->recipe, depth, reached, error);
    bw_trial_release(&venue.reference);
    for (int32_t i = 0; i < venue.miniature_count; i++) {
        bw_trial_release(&venue.miniatures[i]);
    }
    if (made) {
        workload->destroy_input(made);
    }
    return status;
}

static bw_status sweep_all(bw_tuner *tuner, const bw_workload *workloads, bw_error *error)
{
    for (int32_t sweep = 0; sweep < BW_COUNT(sweeps); sweep++) {
        for (int32_t i = 0; i < tuner->summary.workload_count; i++) {
            bw_tune_depth *reached = &tuner->summary.workloads[i].depth;
            if (workloads[i].rare == sweeps[sweep].rare && *reached < sweeps[sweep].depth) {
                BW_TRY(tune_workload(tuner, &workloads[i], sweeps[sweep].depth, reached, error));
            }
        }
    }
    return BW_OK;
}

bw_status bw_tune_workloads(bw_context *context, const bw_workload *workloads, int32_t count,
                            const bw_tune_options *options, bw_tune_summary *summary,
                            bw_error *error)
{
    if (!(options->seconds > 0)) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "the time for tuning must be above 0");
    }
    bw_tuner tuner;
    bw_tuner_begin(&tuner, context, options);
    tuner.summary.workload_count = count;
    for (int32_t i = 0; i < count; i++) {
        bw_workload_summary *line = &tuner.summary.workloads[i];
        snprintf(line->name, sizeof line->name, "%s", workloads[i].name);
    }
    for (bw_tuned *entry = context->tuning.entries; entry; entry = entry->next) {
        entry->visited = false;
    }
    const bw_status status = sweep_all(&tuner, workloads, error);
    bw_tuner_end(&tuner);
    if (summary) {
        *summary = tuner.summary;
    }
    return status == BW_CANCELLED && tuner.out_of_time ? BW_OK : status;
}

bw_status bw_tune(bw_context *context, const bw_tune_options *options, bw_tune_summary *summary,
                  bw_error *error)
{
    const bw_tune_options defaults = bw_tune_defaults();
    options = options ? options : &defaults;
    if (options->cube) {
        bw_own_scene own;
        BW_TRY(bw_own_scene_describe((bw_tune_scene){*options->cube, .model = options->model},
                                     bw_raster_name(options->cube, "the cube"), &own, error));
        return bw_tune_workloads(context, own.workloads, 1, options, summary, error);
    }
    if (options->model) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "tuning with a model needs a cube for it");
    }
    bw_workload tuned[BW_MAX_WORKLOADS];
    int32_t count = 0;
    for (int32_t i = 0; bw_workload_at(i) && count < BW_MAX_WORKLOADS; i++) {
        if (!bw_workload_at(i)->untuned) {
            tuned[count++] = *bw_workload_at(i);
        }
    }
    return bw_tune_workloads(context, tuned, count, options, summary, error);
}
