/* One device's part of a benchmark. */
#ifndef BW_BENCH_SESSION_H
#define BW_BENCH_SESSION_H

#include "host/variant.h"
#include "src/bench/machine.h"
#include "src/workloads/workload.h"

/* Results as they grow. The two lists are to free(). */
typedef struct bw_ledger {
    bw_bench_results results;
    bw_bench_case *cases;
    bw_bench_omission *omissions;
    int64_t case_room, omission_room;
} bw_ledger;

typedef struct bw_session {
    const bw_bench_options *options;
    const bw_workload *workloads;
    int32_t workload_count;
    bw_ledger *ledger;
    bw_machine *machine;
    bw_energy *energy;

    int32_t device; /* in the results */
    bw_context *context;
    bw_context *one_core; /* NULL unless the device is a CPU of several */

    /* Past the deadline, or once the user has cancelled, work fails with BW_CANCELLED. */
    double start, deadline;
    char activity[256];
} bw_session;

static inline const char *bw_session_why_ended(const bw_session *session)
{
    return session->ledger->results.interrupted ? "it was interrupted" : "the time ran out";
}

/* The option with which a run like this one is not cut short. */
static inline const char *bw_session_more_time(const bw_session *session)
{
    return session->options->full ? "--full" : "--seconds 3600";
}

/* What a heat compares. Its cases share a job and an input, and are sampled in turn. */
typedef struct bw_heat {
    const bw_workload *workload;
    const bw_tune_job *job;
    /* BW_CASE_DEFAULT: the job and its alternatives, on a main workload on one core too.
     * BW_CASE_VARIANT: the variants of `operation`. BW_CASE_STRATEGY: each strategy. */
    bw_bench_kind kind;
    const bw_operation *operation;
} bw_heat;

/* Whether the job is sampled in the default heat of `original`. */
bool bw_is_alternative(const bw_tune_job *job, const bw_tune_job *original);

/* Adds the cases that got a sample, even if it is cancelled. A case that fails is one of them. */
bw_status bw_heat_run(bw_session *session, const bw_heat *heat, const void *input, bw_error *error);

/* Runs the heats that the options ask for, and notes those that there is no time for. */
bw_status bw_session_run(bw_session *session, bw_error *error);

/* Fails unless every name of the options is a job of the workloads, or an operation. */
bw_status bw_check_bench_names(const bw_bench_options *options, const bw_workload *workloads,
                               int32_t count, bw_error *error);

/* Both copy their text, but for that of stages and rails. */
bw_status bw_session_add_case(bw_session *session, const bw_bench_case *measured, bw_error *error);
bw_status bw_session_omit(bw_session *session, const char *what, const char *reason,
                          const char *remedy, bw_error *error);

/* bw_bench() for a list of workloads. */
bw_status bw_bench_workloads(const bw_workload *workloads, int32_t count,
                             const bw_bench_options *options, bw_bench_results *results,
                             bw_error *error);

#endif
