/* Cases that are compared with each other: warmed up, checked, sampled in turn and checked again.
 */
#include "host/context.h"
#include "host/numbers.h"
#include "host/text.h"
#include "src/bench/entrant.h"

#include <math.h>

enum { MOST_ENTRANTS = 2 * BW_MAX_TUNE_JOBS };

/* Unless the user gives a number, a case has USUAL_SAMPLES: fewer once they have taken
 * `ample_seconds`, and more until they have taken `least_seconds`. */
enum { LEAST_SAMPLES = 2, USUAL_SAMPLES = 5, MOST_SAMPLES = 100 };
static const double least_seconds = 0.1, ample_seconds = 1;

typedef struct field {
    bw_session *session;
    const bw_heat *heat;
    const void *input;
    const char *no_energy; /* why a case that wasn't metered has none */
    bw_entrant reference;  /* the default variants, if no entrant has them */
    int32_t count;
    bw_entrant entrants[MOST_ENTRANTS];
    bw_error problems[MOST_ENTRANTS];
} field;

bool bw_is_alternative(const bw_tune_job *job, const bw_tune_job *original)
{
    return strcmp(job->name, original->name) == 0 &&
           bw_same_text(job->alternative_to, original->form);
}

static bw_entrant entrant_for(const field *all, const bw_tune_job *job, bw_bench_kind kind)
{
    const bw_session *session = all->session;
    bw_context *context = kind == BW_CASE_ONE_CORE ? session->one_core : session->context;
    return (bw_entrant){.context = context,
                        .job = job,
                        .choices = context->choices,
                        .result = {.job = job->name,
                                   .form = job->form,
                                   .input = all->heat->workload->name,
                                   .series = all->heat->workload->series,
                                   .device = session->device,
                                   .compute_units = context->info.compute_units,
                                   .kind = kind,
                                   .unit = job->unit,
                                   .seconds = NAN,
                                   .prepare_seconds = NAN,
                                   .peak_host_bytes = NAN,
                                   .device_bytes = NAN,
                                   .speed_up = NAN,
                                   .efficiency = NAN,
                                   .differing_share = NAN,
                                   .celsius = NAN,
                                   .clock_mhz = NAN,
                                   .energy = {NAN, NAN, 0, all->no_energy, NAN}}};
}

static bw_entrant *enter(field *all, const bw_tune_job *job, bw_bench_kind kind)
{
    all->entrants[all->count] = entrant_for(all, job, kind);
    return &all->entrants[all->count++];
}

static void enter_defaults(field *all)
{
    const bw_workload *workload = all->heat->workload;
    for (const bw_tune_job *const *job = workload->jobs; *job; job++) {
        if ((*job == all->heat->job || bw_is_alternative(*job, all->heat->job)) &&
            bw_job_applies(*job, all->input)) {
            enter(all, *job,
                  workload->bench == BW_BENCH_LATENCY ? BW_CASE_LATENCY : BW_CASE_DEFAULT);
            if (workload->bench == BW_BENCH_MAIN && all->session->one_core) {
                enter(all, *job, BW_CASE_ONE_CORE);
            }
        }
    }
}

static void enter_variants(field *all)
{
    const bw_operation *operation = all->heat->operation;
    const char *name = NULL;
    for (int32_t i = 0; (name = bw_operation_variant_name(operation, i)); i++) {
        if (bw_variant_named(operation, name, &all->session->context->info)) {
            bw_entrant *entrant = enter(all, all->heat->job, BW_CASE_VARIANT);
            entrant->result.operation = operation->name;
            entrant->result.variant = name;
            bw_choices_force(&entrant->choices, operation, name);
        }
    }
}

/* Whether any operation of the reference's run has the strategy on its device. */
static bool offers(const bw_entrant *reference, bw_strategy strategy)
{
    const bw_context *context = reference->context;
    for (int32_t i = 0; i < context->clock.stage_count; i++) {
        const bw_operation *operation = bw_operation_named(context->clock.stages[i].current.name);
        for (int32_t row = 0; operation && row < operation->variant_count; row++) {
            const bw_variant *variant = &operation->variants[row];
            if (variant->strategy == strategy && bw_variant_runs_on(variant, &context->info)) {
                return true;
            }
        }
    }
    return false;
}

static void enter_strategies(field *all)
{
    for (bw_strategy strategy = BW_TASK; strategy < BW_ON_HOST; strategy++) {
        if (offers(&all->reference, strategy)) {
            bw_entrant *entrant = enter(all, all->heat->job, BW_CASE_STRATEGY);
            entrant->result.variant = bw_strategy_name(strategy);
            entrant->choices = (bw_choices){.has_strategy = true, .strategy = strategy};
        }
    }
}

/* The entrant of a job that has the default variants and all cores; NULL if it has no results. */
static const bw_entrant *default_of(const field *all, const bw_tune_job *job)
{
    const bw_entrant *found = &all->reference;
    for (int32_t i = 0; i < all->count && found->job != job; i++) {
        found = &all->entrants[i];
    }
    return found->job == job && found->plan ? found : NULL;
}

/* A failure of one entrant is its result. It ends the heat only if the run is to end. */
static bw_status settle(field *all, int32_t place, bw_status status, bw_error *error)
{
    bw_entrant *entrant = &all->entrants[place];
    if (status == BW_CANCELLED) {
        return BW_FAIL(error, BW_CANCELLED, "cancelled");
    }
    if (status != BW_OK) {
        bw_entrant_release(entrant);
        entrant->result.verdict = BW_CASE_FAILED;
        entrant->result.check = all->problems[place].message;
        entrant->result.sample_count = entrant->result.stage_count = 0;
    }
    return BW_OK;
}

static void check(field *all, int32_t place)
{
    bw_entrant *entrant = &all->entrants[place];
    bw_bench_case *result = &entrant->result;
    if (!entrant->plan || result->verdict != BW_CASE_CORRECT) {
        return;
    }
    const bw_tune_job *job = entrant->job;
    const bw_entrant *reference = default_of(all, job);
    const bool compared = reference && reference != entrant;
    bw_error *problem = &all->problems[place];
    if (job->verify(entrant->plan, problem) != BW_OK ||
        (compared && job->check(entrant->plan, reference->plan, problem) != BW_OK)) {
        result->verdict = BW_CASE_WRONG;
        result->check = problem->message;
    } else {
        result->check = compared ? "verified, and agrees with the default" : "verified";
    }
    const bw_entrant *original = default_of(all, all->heat->job);
    if (job != all->heat->job && original && !compared) {
        result->alternative_to = job->alternative_to;
        result->differing_share = job->differing_share(entrant->plan, original->plan);
    }
}

static bw_status omit(const field *all, const bw_entrant *entrant, const char *reason,
                      bw_error *error)
{
    const bw_bench_case *result = &entrant->result;
    char what[512];
    snprintf(what, sizeof what, "%s%s%s in %s %s on %s", result->operation ? result->operation : "",
             result->operation ? "=" : "", result->variant, result->job, result->form,
             result->input);
    BW_TRY(bw_session_omit(all->session, what, reason, NULL, error));
    if (result->kind == BW_CASE_STRATEGY) {
        bw_ledger *ledger = all->session->ledger;
        bw_bench_omission *added = &ledger->omissions[ledger->results.omission_count - 1];
        *added = (bw_bench_omission){added->what, added->reason, NULL, result->variant,
                                     result->job, result->form,  NULL, result->device};
        if (!bw_arena_keep_text(&ledger->results.owned, result->input, &added->input)) {
            return BW_FAIL_MEMORY(error);
        }
    }
    return BW_OK;
}

static bool needs_gemm(const bw_entrant *entrant)
{
    const bw_bench_case *result = &entrant->result;
    if (result->kind == BW_CASE_VARIANT) {
        return bw_variant_named(bw_operation_named(result->operation), result->variant,
                                &entrant->context->info)
                   ->strategy == BW_BLAS;
    }
    return result->kind == BW_CASE_STRATEGY && entrant->choices.strategy == BW_BLAS;
}

static bw_status warm_up(field *all, int32_t place, bw_error *error)
{
    bw_entrant *entrant = &all->entrants[place];
    bw_error *problem = &all->problems[place];
    const bw_context *context = entrant->context;
    if (needs_gemm(entrant) && context->backend->gemm_open(context->device, problem) != BW_OK) {
        return omit(all, entrant, problem->message, error);
    }
    const bw_bench_options *options = all->session->options;
    const int32_t wanted = options->samples;
    const bw_status status = bw_entrant_warm_up(all->session, entrant, all->input,
                                                wanted ? wanted : MOST_SAMPLES, problem);
    if (entrant->choices.unsuited && entrant->result.variant) {
        bw_entrant_release(entrant);
        return omit(all, entrant, "the variant isn't meant for input of this shape", error);
    }
    /* Inputs that don't fit each other are the user's mistake, and no finding. */
    if ((status == BW_ERROR_DATA || status == BW_ERROR_ARGUMENT) && all->heat->workload->own &&
        all->session->ledger->results.case_count == 0) {
        return BW_FAIL(error, status, "%s", problem->message);
    }
    BW_TRY(settle(all, place, status, error));
    /* A variant that doesn't suit the device would take the time of many that do. */
    entrant->retired = entrant->plan && entrant->result.variant && !wanted && !options->full &&
                       bw_entrant_keep_run(entrant, ample_seconds);
    check(all, place);
    return BW_OK;
}

static bool is_due(const field *all, const bw_entrant *entrant, bool all_have_enough)
{
    const int32_t count = entrant->result.sample_count;
    if (!entrant->plan || count == entrant->room || all->session->options->samples) {
        return entrant->plan && count < entrant->room;
    }
    return (count < LEAST_SAMPLES && !entrant->retired) ||
           (entrant->spent < ample_seconds && !all_have_enough);
}

/* The heat goes on for the sake of its slowest, so that the others' samples stay paired with its.
 */
static bool have_enough(const field *all)
{
    double most_spent = 0;
    for (int32_t i = 0; i < all->count; i++) {
        const bw_entrant *entrant = &all->entrants[i];
        if (entrant->plan && entrant->result.sample_count < USUAL_SAMPLES &&
            entrant->spent < ample_seconds) {
            return false;
        }
        most_spent = fmax(most_spent, entrant->spent);
    }
    return most_spent >= least_seconds;
}

static bw_status sample_in_turn(field *all, bw_error *error)
{
    for (bool any = true; any;) {
        any = false;
        const bool enough = have_enough(all);
        for (int32_t i = 0; i < all->count; i++) {
            if (is_due(all, &all->entrants[i], enough)) {
                any = true;
                BW_TRY(
                    settle(all, i, bw_entrant_sample(&all->entrants[i], &all->problems[i]), error));
            }
        }
    }
    return BW_OK;
}

static bw_status measure(field *all, bw_error *error)
{
    for (int32_t i = 0; i < all->count; i++) {
        BW_TRY(warm_up(all, i, error));
    }
    BW_TRY(sample_in_turn(all, error));
    const bw_machine *machine = all->session->machine;
    const bool on_cpu = all->session->context->info.device_class == BW_DEVICE_CPU;
    const double clock_mhz = bw_machine_greatest(machine, on_cpu ? BW_CPU_CLOCK : BW_GPU_CLOCK);
    const double celsius = bw_machine_greatest(machine, BW_THERMOMETER);
    for (int32_t i = 0; i < all->count; i++) {
        bw_entrant *entrant = &all->entrants[i];
        entrant->result.clock_mhz = clock_mhz;
        entrant->result.celsius = celsius;
        if (entrant->plan) {
            BW_TRY(
                settle(all, i, bw_entrant_meter(all->session, entrant, &all->problems[i]), error));
        }
        /* A race condition, or state kept between runs, may show only now. */
        check(all, i);
    }
    return BW_OK;
}

static bw_status record(field *all, bw_error *error)
{
    for (int32_t i = 0; i < all->count; i++) {
        BW_TRY(all->entrants[i].result.sample_count ? bw_entrant_summarise(&all->entrants[i], error)
                                                    : BW_OK);
    }
    for (int32_t i = 0; i < all->count; i++) {
        bw_bench_case *result = &all->entrants[i].result;
        const bw_bench_case *next = &all->entrants[bw_min(i + 1, all->count - 1)].result;
        if (result->kind == BW_CASE_DEFAULT && next->kind == BW_CASE_ONE_CORE &&
            next->verdict == BW_CASE_CORRECT) {
            result->speed_up = next->seconds / result->seconds;
            result->efficiency = result->speed_up / result->compute_units;
        }
        if (result->sample_count || result->verdict == BW_CASE_FAILED) {
            BW_TRY(bw_session_add_case(all->session, result, error));
        }
    }
    return BW_OK;
}

static bw_status run(field *all, bw_error *error)
{
    bw_energy_rails rails;
    bw_energy_list_rails(all->session->energy, &rails);
    if (!bw_arena_keep_text(&all->session->ledger->results.owned,
                            rails.problem ? rails.problem : "the benchmark ended first",
                            &all->no_energy)) {
        return BW_FAIL_MEMORY(error);
    }
    if (all->heat->kind == BW_CASE_DEFAULT) {
        enter_defaults(all);
    } else {
        all->reference = entrant_for(all, all->heat->job, BW_CASE_DEFAULT);
        BW_TRY(bw_entrant_start(&all->reference, all->input, error));
        (all->heat->kind == BW_CASE_VARIANT ? enter_variants : enter_strategies)(all);
    }
    const bw_status status = measure(all, error);
    BW_TRY(record(all, error));
    return status;
}

bw_status bw_heat_run(bw_session *session, const bw_heat *heat, const void *input, bw_error *error)
{
    field *all = calloc(1, sizeof *all);
    if (!all) {
        return BW_FAIL_MEMORY(error);
    }
    all->session = session;
    all->heat = heat;
    all->input = input;
    const bw_status status = run(all, error);
    for (int32_t i = 0; i < all->count; i++) {
        bw_entrant_release(&all->entrants[i]);
    }
    bw_entrant_release(&all->reference);
    free(all);
    return status;
}
