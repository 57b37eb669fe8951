/* One candidate against one rival: first whether it works and agrees, then which is faster. */
#ifndef BW_TUNE_CONTEST_H
#define BW_TUNE_CONTEST_H

#include "src/tune/trial.h"

/* A workload, with the defaults' results that candidates are held to. */
typedef struct bw_venue {
    bw_tuner *tuner;
    const bw_workload *workload;
    bw_trial reference; /* of the job that is being timed */
    int32_t miniature_count;
    bw_trial miniatures[BW_MAX_TUNE_JOBS]; /* of all of its jobs */
} bw_venue;

typedef struct bw_outcome {
    bool unsuited; /* to the job's shape, so there is no finding */
    bw_finding finding;
    bw_error reason;
} bw_outcome;

/* A setting that takes longer than this is not worth the budget. */
double bw_too_slow_seconds(double best_seconds);

/* With no rival the candidate is only checked. A rejection is an outcome, not a failure. */
bw_status bw_contest(bw_venue *venue, const bw_operation *operation, const bw_setting *candidate,
                     const bw_setting *rival, bw_outcome *outcome, bw_error *error);

/* Counts the finding, if there is one, and hands it to the caller of bw_tune(). */
bw_status bw_outcome_announce(const bw_venue *venue, const bw_outcome *outcome, bw_error *error);

#endif
