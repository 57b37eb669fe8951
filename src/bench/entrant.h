/* A case while it is measured: a job's plan, with one choice of variants. */
#ifndef BW_BENCH_ENTRANT_H
#define BW_BENCH_ENTRANT_H

#include "src/bench/session.h"

typedef struct bw_entrant {
    bw_context *context;
    const bw_tune_job *job;
    bw_choices choices;
    bw_bench_case result; /* whose lists are in the ledger's arena */

    void *plan;
    bw_bench_stage *stages;
    double *samples; /* `room` for the whole, then for each stage by each of the two clocks */
    int32_t room;
    double spent; /* on samples */
    bool retired; /* it is too slow to be given more */
} bw_entrant;

/* NULL if no operation has the name. */
const bw_operation *bw_operation_named(const char *name);

/* NULL if none of that name runs on the device. */
const bw_variant *bw_variant_named(const bw_operation *operation, const char *name,
                                   const bw_device_info *device);

/* Plans the job and runs it once, which sets the result's items. Afterwards `choices.unsuited` says
 * whether a failure was that of a variant which isn't meant for the job. */
bw_status bw_entrant_start(bw_entrant *entrant, const void *input, bw_error *error);

/* The same twice over: first for the time that preparing takes, and then, with nothing left to
 * compile, for the memory. It makes `room` for samples. */
bw_status bw_entrant_warm_up(bw_session *session, bw_entrant *entrant, const void *input,
                             int32_t room, bw_error *error);

bw_status bw_entrant_sample(bw_entrant *entrant, bw_error *error);

/* Keeps the run that has just ended as a sample if it took that long, and says whether it did. */
bool bw_entrant_keep_run(bw_entrant *entrant, double least_seconds);

/* Runs it without a pause for as long as the power sensors need. */
bw_status bw_entrant_meter(bw_session *session, bw_entrant *entrant, bw_error *error);

/* Takes the medians. */
bw_status bw_entrant_summarise(bw_entrant *entrant, bw_error *error);

void bw_entrant_release(bw_entrant *entrant);

#endif
