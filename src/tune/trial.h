/* A trial is a job's plan in which one operation has a given setting and the rest their defaults.
 */
#ifndef BW_TUNE_TRIAL_H
#define BW_TUNE_TRIAL_H

#include "host/variant.h"
#include "src/tune/tune.h"

/* What all the trials of one bw_tune() share. Once its time is up, or the user has cancelled, they
 * fail with BW_CANCELLED. */
typedef struct bw_tuner {
    bw_context *context;
    bw_tune_options options;
    bw_tune_summary summary;
    double start;
    bool out_of_time;

    const struct bw_trial_step *timed; /* its run may stop once this has had all of its calls */
    bool stopped_early;

    /* The context's own, which are set aside. */
    bw_choices choices;
    bw_progress_callback progress;
    void *progress_user;
} bw_tuner;

/* An operation as a job uses it. */
typedef struct bw_trial_step {
    const bw_operation *operation;
    bw_shape shape; /* its class */
    int64_t work;   /* the first size of its shape, not rounded */
    bw_setting by_default;
    int32_t calls;  /* in a whole run */
    double seconds; /* in the latest run */
} bw_trial_step;

typedef struct bw_trial {
    const bw_tune_job *job;
    const void *input;
    bool miniature;
    const bw_operation *operation; /* NULL: all have their defaults */
    bw_setting setting;

    void *plan;
    bool unsuited; /* why bw_trial_create() failed */
    int32_t step_count;
    bw_trial_step steps[BW_REPORT_MAX_STAGES];
} bw_trial;

/* Takes over the context's choices and progress, and gives them back. */
void bw_tuner_begin(bw_tuner *tuner, bw_context *context, const bw_tune_options *options);
void bw_tuner_end(bw_tuner *tuner);

/* Reports progress, and fails if tuning must stop. */
bw_status bw_tuner_check(bw_tuner *tuner, bw_error *error);

/* Plans a trial whose first fields are filled in. Release it even after a failure. */
bw_status bw_trial_create(bw_tuner *tuner, bw_trial *trial, bw_error *error);
void bw_trial_release(bw_trial *trial);

/* Runs the whole job. */
bw_status bw_trial_run(bw_tuner *tuner, bw_trial *trial, bw_error *error);

/* After a whole run: runs just as far as the last call of the trial's operation. */
bw_status bw_trial_time(bw_tuner *tuner, bw_trial *trial, double *seconds, bw_error *error);

/* NULL if the job has no such step. */
const bw_trial_step *bw_trial_step_of(const bw_trial *trial, const bw_operation *operation);

#endif
