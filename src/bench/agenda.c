/* Which heats a device runs, and how they share its time. */
#include "host/context.h"
#include "host/numbers.h"
#include "host/step.h"
#include "host/text.h"
#include "src/bench/entrant.h"
#include "src/ops/list.h"

#include <math.h>

/* In order of value. */
typedef enum tier { BASICS, SIZES, VARIANTS, THE_REST } tier;

typedef struct item {
    bw_heat heat;
    tier tier;
    double work; /* of its operation */
    bool done;
} item;

typedef struct agenda {
    bw_session *session;
    item *items; /* to free() */
    int32_t count;
    int64_t room;
    /* Of the jobs that weren't named, those that have an operation which was. */
    const bw_tune_job *hosts[BW_MAX_OPERATIONS * BW_MAX_TUNE_JOBS];
    int32_t host_count;
    const bw_workload *loaded; /* whose input is `input` */
    void *input;
} agenda;

static bool is_named(const bw_bench_options *options, const char *name)
{
    for (int32_t i = 0; i < options->name_count; i++) {
        if (strcmp(options->names[i], name) == 0) {
            return true;
        }
    }
    return options->name_count == 0;
}

static bool has_job(const bw_workload *workloads, int32_t count, const char *name)
{
    for (int32_t i = 0; i < count; i++) {
        for (const bw_tune_job *const *job = workloads[i].jobs; *job; job++) {
            if (workloads[i].bench != BW_BENCH_NEVER && strcmp((*job)->name, name) == 0) {
                return true;
            }
        }
    }
    return false;
}

const char *bw_bench_job_name(int32_t index)
{
    const bw_workload *workload = NULL;
    const char *seen[BW_MAX_OPERATIONS];
    int32_t count = 0;
    for (int32_t i = 0; (workload = bw_workload_at(i)); i++) {
        for (const bw_tune_job *const *job = workload->jobs;
             *job && workload->bench != BW_BENCH_NEVER && count < BW_COUNT(seen); job++) {
            if (!count ||
                !is_named(&(bw_bench_options){.names = seen, .name_count = count}, (*job)->name)) {
                seen[count++] = (*job)->name;
            }
        }
    }
    return index >= 0 && index < count ? seen[index] : NULL;
}

bw_status bw_check_bench_names(const bw_bench_options *options, const bw_workload *workloads,
                               int32_t count, bw_error *error)
{
    for (int32_t i = 0; i < options->name_count; i++) {
        const char *name = options->names[i];
        if (has_job(workloads, count, name) || bw_operation_named(name)) {
            continue;
        }
        char jobs[512] = "";
        for (int32_t job = 0; bw_bench_job_name(job); job++) {
            if (has_job(workloads, count, bw_bench_job_name(job))) {
                bw_list_append(jobs, sizeof jobs, ", ", bw_bench_job_name(job));
            }
        }
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "there is no job \"%s\"%s: give an operation, or one of %s", name,
                       options->cube ? " for a cube" : "", jobs);
    }
    return BW_OK;
}

static void unload(agenda *plan)
{
    if (plan->loaded && plan->loaded->create_input) {
        plan->loaded->destroy_input(plan->input);
    }
    plan->loaded = NULL;
}

static bw_status load(agenda *plan, const bw_workload *workload, bw_error *error)
{
    if (plan->loaded != workload) {
        unload(plan);
        plan->input = (void *)workload->recipe;
        BW_TRY(workload->create_input
                   ? workload->create_input(workload->recipe, plan->session->options->seed,
                                            &plan->input, error)
                   : BW_OK);
        plan->loaded = workload;
    }
    return BW_OK;
}

static bw_status note_step(void *user, bw_step *step, bw_error *error)
{
    (void)error;
    const bw_operation **sought = user;
    *sought = step->operation == *sought ? NULL : *sought;
    return BW_OK;
}

/* Only its plan shows which operations a job has. A failure is left for its heat to find. */
static bool plans(agenda *plan, const bw_tune_job *job, const bw_operation *operation)
{
    bw_context *context = plan->session->context;
    void *made = NULL;
    context->chooser = note_step;
    context->chooser_user = (void *)&operation;
    job->create(context, job->options, plan->input, false, &made, NULL);
    context->chooser = NULL;
    if (made) {
        job->destroy(made);
    }
    return operation == NULL;
}

/* Planning compiles, so only a full run looks past the first workload that has the operation. */
static bw_status find_hosts(agenda *plan, const bw_operation *operation, bw_error *error)
{
    bw_session *session = plan->session;
    const int32_t before = plan->host_count;
    snprintf(session->activity, sizeof session->activity, "looking for %s", operation->name);
    for (int32_t i = 0;
         i < session->workload_count && (plan->host_count == before || session->options->full);
         i++) {
        const bw_workload *workload = &session->workloads[i];
        for (const bw_tune_job *const *job = workload->jobs;
             *job && workload->bench == BW_BENCH_MAIN && plan->host_count < BW_COUNT(plan->hosts);
             job++) {
            BW_TRY(bw_progress_report(session->context, "planning", -1, error));
            BW_TRY(load(plan, workload, error));
            if (bw_job_applies(*job, plan->input) && plans(plan, *job, operation)) {
                plan->hosts[plan->host_count++] = *job;
            }
        }
    }
    return plan->host_count > before ? BW_OK
                                     : bw_session_omit(session, operation->name,
                                                       "no job runs it on this input", NULL, error);
}

static bool is_wanted(const agenda *plan, const bw_tune_job *job)
{
    for (int32_t i = 0; i < plan->host_count; i++) {
        if (plan->hosts[i] == job) {
            return true;
        }
    }
    return is_named(plan->session->options, job->name);
}

static bw_status add(agenda *plan, item added, bw_error *error)
{
    if (plan->count == plan->room && !BW_LIST_GROW(plan->items, plan->room)) {
        return BW_FAIL_MEMORY(error);
    }
    plan->items[plan->count++] = added;
    return BW_OK;
}

/* The job whose default heat has this one. */
static const bw_tune_job *leader_of(const agenda *plan, const bw_workload *workload,
                                    const bw_tune_job *job)
{
    for (const bw_tune_job *const *other = workload->jobs; *other != job; other++) {
        if (bw_is_alternative(job, *other) && is_wanted(plan, *other)) {
            return *other;
        }
    }
    return job;
}

static bw_status list_defaults(agenda *plan, bw_error *error)
{
    static const tier tiers[] = {[BW_BENCH_MAIN] = BASICS,
                                 [BW_BENCH_LATENCY] = BASICS,
                                 [BW_BENCH_SIZE] = SIZES,
                                 [BW_BENCH_FULL] = THE_REST};
    const bw_session *session = plan->session;
    for (int32_t i = 0; i < session->workload_count; i++) {
        const bw_workload *workload = &session->workloads[i];
        const bool included = workload->bench == BW_BENCH_FULL ? session->options->full
                                                               : workload->bench != BW_BENCH_NEVER;
        for (const bw_tune_job *const *job = workload->jobs; *job && included; job++) {
            if (is_wanted(plan, *job) && leader_of(plan, workload, *job) == *job) {
                const bw_heat heat = {workload, *job, BW_CASE_DEFAULT, NULL};
                BW_TRY(add(plan, (item){.heat = heat, .tier = tiers[workload->bench]}, error));
            }
        }
    }
    return BW_OK;
}

/* Of a job's forms, the one that gives an operation the most work stands for all in VARIANTS. That
 * is the same one on every machine. */
static bw_status list_operation(agenda *plan, item wanted, bw_error *error)
{
    for (int32_t i = 0; i < plan->count && wanted.tier == VARIANTS; i++) {
        item *other = &plan->items[i];
        if (other->tier == VARIANTS && other->heat.operation == wanted.heat.operation &&
            other->heat.workload == wanted.heat.workload &&
            strcmp(other->heat.job->name, wanted.heat.job->name) == 0) {
            (wanted.work > other->work ? other : &wanted)->tier = THE_REST;
        }
    }
    return add(plan, wanted, error);
}

/* What follows from a default case: the variants of its operations, and the strategies. */
static bw_status list_variants(agenda *plan, const bw_workload *workload,
                               const bw_bench_case *measured, bw_error *error)
{
    const bw_bench_options *options = plan->session->options;
    const bw_tune_job *const *job = workload->jobs;
    while ((*job)->name != measured->job || (*job)->form != measured->form) {
        job++;
    }
    const tier usual = workload->bench == BW_BENCH_MAIN ? VARIANTS : THE_REST;
    const bool whole = is_named(options, (*job)->name);
    bool has_operations = false;
    for (int32_t i = 0; i < measured->stage_count; i++) {
        const bw_bench_stage *stage = &measured->stages[i];
        const bw_heat heat = {workload, *job, BW_CASE_VARIANT, bw_operation_named(stage->name)};
        has_operations |= heat.operation != NULL;
        if (heat.operation && (whole || is_named(options, stage->name))) {
            BW_TRY(list_operation(plan, (item){heat, usual, stage->flops + stage->bytes, false},
                                  error));
        }
    }
    const bw_heat heat = {workload, *job, BW_CASE_STRATEGY, NULL};
    return whole && has_operations ? add(plan, (item){heat, usual, -1, false}, error) : BW_OK;
}

static void describe(const bw_heat *heat, char *text, size_t room)
{
    snprintf(text, room, "%s%s%s %s on %s", heat->operation ? heat->operation->name : "",
             heat->kind == BW_CASE_VARIANT    ? "'s variants in "
             : heat->kind == BW_CASE_STRATEGY ? "the strategies of "
                                              : "",
             heat->job->name, heat->job->form, heat->workload->name);
}

static bw_status run_item(agenda *plan, int32_t place, bw_error *error)
{
    bw_session *session = plan->session;
    const bw_heat heat = plan->items[place].heat;
    const int32_t first = session->ledger->results.case_count;
    describe(&heat, session->activity, sizeof session->activity);
    BW_TRY(bw_progress_report(session->context, "planning", -1, error));
    BW_TRY(load(plan, heat.workload, error));
    bw_error problem;
    const bw_status status = bw_heat_run(session, &heat, plan->input, &problem);
    if (status != BW_OK) {
        return BW_FAIL(error, status, "%s", problem.message);
    }
    plan->items[place].done = true;
    for (int32_t i = first; i < session->ledger->results.case_count; i++) {
        const bw_bench_case *measured = &session->ledger->cases[i];
        if (measured->kind == BW_CASE_DEFAULT && measured->verdict != BW_CASE_FAILED) {
            BW_TRY(list_variants(plan, heat.workload, measured, error));
        }
    }
    return BW_OK;
}

/* Jobs keep their order, and within one the operation with the most work goes first. */
static bool outranks(const item *later, const item *earlier)
{
    return strcmp(later->heat.job->name, earlier->heat.job->name) == 0 &&
           later->work > earlier->work;
}

/* The workload's most telling item of a tier that is still to run, or -1; and how many there are.
 */
static int32_t next_item(const agenda *plan, const bw_workload *workload, tier wanted,
                         int32_t *count)
{
    int32_t next = -1;
    for (int32_t i = 0; i < plan->count; i++) {
        const item *each = &plan->items[i];
        if (!each->done && each->tier == wanted && (!workload || each->heat.workload == workload)) {
            next = next < 0 || outranks(each, &plan->items[next]) ? i : next;
            ++*count;
        }
    }
    return next;
}

/* Each workload gets a part of `share` of the time that is left, by its number of items, so that
 * the first jobs don't starve the last. What it doesn't use passes on. */
static bw_status sweep(agenda *plan, tier wanted, double share, bw_error *error)
{
    const bw_session *session = plan->session;
    const double start = bw_now(), seconds = share * (session->deadline - start);
    int32_t total = 0, so_far = 0, unused = 0;
    next_item(plan, NULL, wanted, &total);
    for (int32_t i = 0; i < session->workload_count; i++) {
        const bw_workload *workload = &session->workloads[i];
        for (int32_t next = next_item(plan, workload, wanted, &so_far);
             next >= 0 && (isinf(share) || bw_now() < start + seconds * so_far / total);
             next = next_item(plan, workload, wanted, &unused)) {
            BW_TRY(run_item(plan, next, error));
        }
    }
    return BW_OK;
}

static bw_status run_items(agenda *plan, bw_error *error)
{
    const bw_session *session = plan->session;
    const bw_bench_options *options = session->options;
    for (int32_t i = 0; i < options->name_count; i++) {
        if (!has_job(session->workloads, session->workload_count, options->names[i])) {
            BW_TRY(find_hosts(plan, bw_operation_named(options->names[i]), error));
        }
    }
    BW_TRY(list_defaults(plan, error));
    BW_TRY(sweep(plan, BASICS, INFINITY, error));
    BW_TRY(sweep(plan, SIZES, 0.5, error));
    BW_TRY(sweep(plan, VARIANTS, 0.9, error));
    BW_TRY(sweep(plan, SIZES, INFINITY, error));
    BW_TRY(sweep(plan, VARIANTS, INFINITY, error));
    return options->full ? sweep(plan, THE_REST, INFINITY, error) : BW_OK;
}

static bw_status note_omissions(const agenda *plan, bw_error *error)
{
    bw_session *session = plan->session;
    const bw_bench_options *options = session->options;
    const char *reason = bw_session_why_ended(session);
    char what[512], remedy[256];
    for (const item *each = plan->items; each < plan->items + plan->count; each++) {
        if (!each->done && (each->tier != THE_REST || options->full)) {
            describe(&each->heat, what, sizeof what);
            snprintf(remedy, sizeof remedy, "%s %s", each->heat.job->name,
                     bw_session_more_time(session));
            BW_TRY(bw_session_omit(session, what, reason, remedy, error));
        }
    }
    if (options->cube && !options->model && is_named(options, "classify")) {
        BW_TRY(bw_session_omit(session, "classify", "it needs a model", "--model MODEL", error));
    }
    if (options->cube && !options->labels && is_named(options, "train")) {
        BW_TRY(
            bw_session_omit(session, "train", "it needs labels", "train --labels LABELS", error));
    }
    return options->full ? BW_OK
                         : bw_session_omit(session, "every variant in every form and at every size",
                                           "only a full run has them", "--full", error);
}

bw_status bw_session_run(bw_session *session, bw_error *error)
{
    agenda plan = {.session = session};
    bw_status status = run_items(&plan, error);
    unload(&plan);
    if (status == BW_OK || status == BW_CANCELLED) {
        status = note_omissions(&plan, error);
    }
    free(plan.items);
    return status;
}
