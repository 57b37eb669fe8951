#include "src/tune/contest.h"

#include "host/text.h"
#include "host/timing.h"
#include "src/tune/duel.h"

#include <inttypes.h>
#include <math.h>

double bw_too_slow_seconds(double best_seconds)
{
    return fmax(1, 4 * best_seconds);
}

static bw_trial trial_like(const bw_trial *reference, const bw_operation *operation,
                           const bw_setting *setting)
{
    return (bw_trial){.job = reference->job,
                      .input = reference->input,
                      .miniature = reference->miniature,
                      .operation = operation,
                      .setting = *setting};
}

static bw_status run_and_check(bw_tuner *tuner, bw_trial *trial, const bw_trial *reference,
                               bw_error *error)
{
    BW_TRY(bw_trial_run(tuner, trial, error));
    return trial->job->check(trial->plan, reference->plan, error);
}

/* Scales a miniature's time by the work, and by the default's times. Fixed costs inflate both. */
static double estimate_whole(const bw_trial_step *whole, const bw_trial_step *miniature,
                             double seconds)
{
    return seconds *
           fmin((double)whole->work / (double)miniature->work, whole->seconds / miniature->seconds);
}

static bw_status screen_one(bw_venue *venue, bw_trial *trial, const bw_trial *reference,
                            double *estimate, bw_error *error)
{
    BW_TRY(bw_trial_create(venue->tuner, trial, error));
    BW_TRY(run_and_check(venue->tuner, trial, reference, error));
    if (trial->job == venue->reference.job) {
        /* Not the first run's time, since some drivers finish compiling at the first launch. */
        double first = 0, second = 0;
        BW_TRY(bw_trial_time(venue->tuner, trial, &first, error));
        BW_TRY(bw_trial_time(venue->tuner, trial, &second, error));
        *estimate =
            estimate_whole(bw_trial_step_of(&venue->reference, trial->operation),
                           bw_trial_step_of(reference, trial->operation), fmin(first, second));
    }
    return BW_OK;
}

/* Checks a setting in every job that has its operation, since one job may correct an error that
 * another passes on. Miniatures also show a hopeless kernel before it holds the device for long. */
static bw_status screen(bw_venue *venue, const bw_trial *candidate, double *estimate,
                        bw_error *error)
{
    for (int32_t i = 0; i < venue->miniature_count; i++) {
        const bw_trial *reference = &venue->miniatures[i];
        if (bw_trial_step_of(reference, candidate->operation)) {
            bw_trial trial = trial_like(reference, candidate->operation, &candidate->setting);
            const bw_status status = screen_one(venue, &trial, reference, estimate, error);
            bw_trial_release(&trial);
            if (status != BW_OK && !trial.unsuited) {
                return status;
            }
        }
    }
    return BW_OK;
}

static bw_status admit(bw_venue *venue, bw_trial *candidate, bw_finding *finding, bw_error *error)
{
    const double by_default = bw_trial_step_of(&venue->reference, candidate->operation)->seconds;
    BW_TRY(bw_trial_create(venue->tuner, candidate, error));
    BW_TRY(screen(venue, candidate, &finding->candidate.seconds, error));
    if (finding->candidate.seconds > bw_too_slow_seconds(by_default)) {
        finding->verdict = BW_TOO_SLOW;
        return BW_OK;
    }
    return run_and_check(venue->tuner, candidate, &venue->reference, error);
}

static bw_status race(bw_tuner *tuner, bw_trial sides[2], bw_finding *finding, bw_error *error)
{
    BW_TRY(bw_trial_create(tuner, &sides[1], error));
    BW_TRY(bw_trial_run(tuner, &sides[1], error));
    bw_duel duel = {0};
    for (const double start = bw_now(); !bw_duel_is_over(&duel, bw_now() - start);) {
        double seconds[2] = {0, 0};
        /* Strictly in turn, so that neither finds its own data in a cache. */
        BW_TRY(bw_trial_time(tuner, &sides[0], &seconds[0], error));
        BW_TRY(bw_trial_time(tuner, &sides[1], &seconds[1], error));
        bw_duel_add(&duel, seconds[0], seconds[1]);
    }
    finding->candidate.seconds = duel.candidate;
    finding->rival.seconds = duel.rival;
    finding->verdict = bw_duel_is_won(&duel) ? BW_FASTER : BW_NOT_FASTER;
    return BW_OK;
}

static bw_contender contender(const bw_venue *venue, const bw_setting *setting)
{
    return (bw_contender){setting->variant->name,
                          bw_setting_parameters(venue->tuner->context, setting), 0};
}

static void describe_shape(const bw_shape *shape, bw_finding *finding)
{
    for (int32_t i = 0; i < BW_MAX_SIZES && shape->sizes[i].name; i++) {
        char size[64];
        snprintf(size, sizeof size, "%s=%" PRId64, shape->sizes[i].name, shape->sizes[i].value);
        bw_list_append(finding->shape, sizeof finding->shape, " ", size);
    }
}

bw_status bw_contest(bw_venue *venue, const bw_operation *operation, const bw_setting *candidate,
                     const bw_setting *rival, bw_outcome *outcome, bw_error *error)
{
    const bw_trial_step *step = bw_trial_step_of(&venue->reference, operation);
    const bw_setting *other = rival ? rival : &step->by_default;
    bw_trial sides[2] = {trial_like(&venue->reference, operation, candidate),
                         trial_like(&venue->reference, operation, other)};
    *outcome = (bw_outcome){.finding = {.workload = venue->workload->name,
                                        .operation = operation->name,
                                        .candidate = contender(venue, candidate),
                                        .rival = contender(venue, other),
                                        .verdict = BW_NOT_FASTER}};
    bw_finding *finding = &outcome->finding;
    describe_shape(&step->shape, finding);
    bw_status status = admit(venue, &sides[0], finding, &outcome->reason);
    if (status == BW_OK && rival && finding->verdict != BW_TOO_SLOW) {
        status = race(venue->tuner, sides, finding, &outcome->reason);
    }
    if (status == BW_OK && finding->verdict != BW_TOO_SLOW) {
        /* A race condition, or state kept between runs, may show only now. */
        status = run_and_check(venue->tuner, &sides[0], &venue->reference, &outcome->reason);
    }
    bw_trial_release(&sides[0]);
    bw_trial_release(&sides[1]);
    if (status == BW_CANCELLED) {
        return BW_FAIL(error, BW_CANCELLED, "cancelled");
    }
    if (status != BW_OK) {
        outcome->unsuited = sides[0].unsuited;
        finding->verdict = BW_REJECTED;
        finding->candidate.seconds = 0;
        finding->reason = outcome->reason.message;
    }
    return BW_OK;
}

bw_status bw_outcome_announce(const bw_venue *venue, const bw_outcome *outcome, bw_error *error)
{
    bw_tuner *tuner = venue->tuner;
    if (outcome->unsuited) {
        return BW_OK;
    }
    tuner->summary.verdicts[outcome->finding.verdict]++;
    const bw_tune_options *options = &tuner->options;
    return options->on_finding ? options->on_finding(options->user, &outcome->finding, error)
                               : BW_OK;
}
