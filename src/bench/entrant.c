#include "src/bench/entrant.h"

#include "host/context.h"
#include "host/energy/sampler.h"
#include "host/numbers.h"
#include "host/text.h"
#include "src/ops/list.h"

#include <math.h>

/* Metering lasts this many times the least that the sensors need, and at least so long. */
static const double metering_margin = 1.25, least_metering_seconds = 0.25;
/* A sensor that needs longer would spend the budget on the many cases of single variants. */
static const double slow_sensor_seconds = 0.25;

const bw_operation *bw_operation_named(const char *name)
{
    const bw_operation *const *operation = bw_operations;
    while (*operation && strcmp((*operation)->name, name) != 0) {
        operation++;
    }
    return *operation;
}

const bw_variant *bw_variant_named(const bw_operation *operation, const char *name,
                                   const bw_device_info *device)
{
    for (int32_t row = 0; operation && row < operation->variant_count; row++) {
        const bw_variant *variant = &operation->variants[row];
        if (strcmp(variant->name, name) == 0 && bw_variant_runs_on(variant, device)) {
            return variant;
        }
    }
    return NULL;
}

/* As one run of the report, however many the job makes. */
static bw_status run(const bw_entrant *entrant, bw_error *error)
{
    BW_TRY(bw_progress_report(entrant->context, entrant->job->name, -1, error));
    bw_run_begin(entrant->context);
    return bw_run_end(entrant->context, entrant->job->run(entrant->plan, error), error);
}

void bw_entrant_release(bw_entrant *entrant)
{
    if (entrant->plan) {
        entrant->job->destroy(entrant->plan);
    }
    entrant->plan = NULL;
}

bw_status bw_entrant_start(bw_entrant *entrant, const void *input, bw_error *error)
{
    bw_context *context = entrant->context;
    const bw_tune_job *job = entrant->job;
    const bw_choices usual = context->choices;
    const char *cache_directory = context->cache_directory;
    /* PoCL has a cache of its own, and a binary for ours doubles its compile time. */
    if (entrant->result.variant && context->info.device_class == BW_DEVICE_CPU) {
        context->cache_directory = NULL;
    }
    context->choices = entrant->choices;
    bw_entrant_release(entrant);
    const bw_status status =
        job->create(context, job->options, input, false, &entrant->plan, error);
    entrant->choices.unsuited = context->choices.unsuited;
    context->choices = usual;
    context->cache_directory = cache_directory;
    BW_TRY(status);
    bw_context_reset_report(context);
    BW_TRY(run(entrant, error));
    entrant->result.items = job->items(entrant->plan);
    return BW_OK;
}

static const char *describe_parameters(bw_arena **arena, const bw_parameters *parameters)
{
    char text[256] = "", item[64];
    for (int32_t i = 0; i < parameters->count; i++) {
        snprintf(item, sizeof item, "%s=%d", parameters->tunables[i].name,
                 parameters->tunables[i].value);
        bw_list_append(text, sizeof text, " ", item);
    }
    if (parameters->gemm) {
        snprintf(item, sizeof item, "gemm=%s", parameters->gemm);
        bw_list_append(text, sizeof text, " ", item);
    }
    return bw_arena_format(arena, "%s", text);
}

/* A stage on the device that is no operation is named for its strategy. */
static const char *strategy_of(const bw_stage_report *stage, const bw_device_info *device)
{
    const bw_variant *variant =
        bw_variant_named(bw_operation_named(stage->name), stage->variant, device);
    return variant ? bw_strategy_name(variant->strategy) : stage->variant;
}

/* From the run that has just ended. */
static bw_status list_stages(bw_entrant *entrant, bw_arena **arena, bw_error *error)
{
    bw_report report;
    bw_context_report(entrant->context, &report);
    const int64_t room = entrant->room;
    entrant->stages = bw_arena_zeroed(arena, report.stage_count, sizeof *entrant->stages);
    entrant->samples = bw_arena_zeroed(arena, (2 * report.stage_count + 1) * room, sizeof(double));
    if (!entrant->stages || !entrant->samples) {
        return BW_FAIL_MEMORY(error);
    }
    for (int32_t i = 0; i < report.stage_count; i++) {
        const bw_stage_report *stage = &report.stages[i];
        entrant->stages[i] =
            (bw_bench_stage){.name = stage->name,
                             .variant = stage->variant,
                             .strategy = strategy_of(stage, &report.device),
                             .parameters = describe_parameters(arena, &stage->parameters),
                             .calls = stage->calls,
                             .flops = stage->flops,
                             .bytes = stage->bytes,
                             .samples = entrant->samples + (2 * i + 1) * room,
                             .energy = entrant->result.energy};
        if (!entrant->stages[i].parameters) {
            return BW_FAIL_MEMORY(error);
        }
    }
    entrant->result.samples = entrant->samples;
    entrant->result.stages = entrant->stages;
    entrant->result.stage_count = report.stage_count;
    return BW_OK;
}

bw_status bw_entrant_warm_up(bw_session *session, bw_entrant *entrant, const void *input,
                             int32_t room, bw_error *error)
{
    bw_bench_case *result = &entrant->result;
    const double start = bw_now();
    BW_TRY(bw_entrant_start(entrant, input, error));
    result->prepare_seconds = bw_now() - start;
    bw_entrant_release(entrant);

    const double resident = bw_memory_mark();
    const int64_t on_device = entrant->context->device_bytes;
    BW_TRY(bw_entrant_start(entrant, input, error));
    const double added = bw_memory_peak() - resident;
    result->peak_host_bytes = added < 0 ? 0 : added;
    result->device_bytes = (double)(entrant->context->device_bytes - on_device);
    entrant->room = room;
    return list_stages(entrant, &session->ledger->results.owned, error);
}

/* A zeroed one if it didn't run. */
static const bw_stage_report *stage_named(const bw_report *report, const char *name)
{
    static const bw_stage_report absent;
    for (int32_t i = 0; i < report->stage_count; i++) {
        if (strcmp(report->stages[i].name, name) == 0) {
            return &report->stages[i];
        }
    }
    return &absent;
}

bw_status bw_entrant_sample(bw_entrant *entrant, bw_error *error)
{
    bw_context_reset_report(entrant->context);
    BW_TRY(run(entrant, error));
    bw_entrant_keep_run(entrant, 0);
    return BW_OK;
}

bool bw_entrant_keep_run(bw_entrant *entrant, double least_seconds)
{
    bw_report report;
    bw_context_report(entrant->context, &report);
    if (report.seconds < least_seconds) {
        return false;
    }
    double *sample = entrant->samples + entrant->result.sample_count++;
    *sample = report.seconds;
    entrant->spent += report.seconds;
    for (int64_t i = 0; i < entrant->result.stage_count; i++) {
        const bw_stage_report *stage = stage_named(&report, entrant->stages[i].name);
        sample[(2 * i + 1) * entrant->room] = stage->seconds;
        sample[(2 * i + 2) * entrant->room] = stage->kernel_seconds;
    }
    return true;
}

static bool keep_energy(bw_arena **arena, const bw_energy_figure *figure, bw_bench_energy *energy)
{
    *energy = (bw_bench_energy){figure->joules, figure->joules_above_idle, figure->samples, NULL,
                                figure->mean_watts};
    return bw_arena_keep_text(arena, figure->reason, &energy->note);
}

static bw_status keep_energies(bw_entrant *entrant, bw_arena **arena, bw_error *error)
{
    bw_report report;
    bw_context_report(entrant->context, &report);
    bw_bench_case *result = &entrant->result;
    bw_bench_rail *rails = bw_arena_zeroed(arena, report.rails.count, sizeof *rails);
    bool kept = rails && keep_energy(arena, &report.energy.total, &result->energy);
    for (int32_t i = 0; kept && i < report.rails.count; i++) {
        rails[i].in_total = report.rails.rails[i].in_total;
        kept = bw_arena_keep_text(arena, report.rails.rails[i].name, &rails[i].name) &&
               keep_energy(arena, &report.energy.rails[i], &rails[i].energy);
    }
    for (int32_t i = 0; kept && i < result->stage_count; i++) {
        bw_bench_stage *stage = &entrant->stages[i];
        kept = keep_energy(arena, &stage_named(&report, stage->name)->energy.total, &stage->energy);
    }
    result->rails = rails;
    result->rail_count = kept ? report.rails.count : 0;
    return kept ? BW_OK : BW_FAIL_MEMORY(error);
}

static bw_status meter(bw_session *session, bw_entrant *entrant, double seconds, bw_error *error)
{
    const double end = bw_now() + seconds;
    do {
        BW_TRY(run(entrant, error));
    } while (bw_now() < end);
    return keep_energies(entrant, &session->ledger->results.owned, error);
}

/* Why a case isn't metered although there are sensors; else NULL. */
static const char *excuse(const bw_session *session, const bw_entrant *entrant, double shortest)
{
    if (shortest > slow_sensor_seconds && entrant->result.kind == BW_CASE_VARIANT &&
        !session->options->full) {
        return "with so slow a sensor, only a full run meters one variant";
    }
    /* A GPU inside the processor is seen by either kind of sensor. */
    const bw_device_info *device = &entrant->context->info;
    const bool is_cpu = device->device_class == BW_DEVICE_CPU;
    return is_cpu || !device->shares_host_memory
               ? bw_sensors_blind_spot(&session->energy->sensors, is_cpu)
               : NULL;
}

bw_status bw_entrant_meter(bw_session *session, bw_entrant *entrant, bw_error *error)
{
    bw_energy_rails rails;
    bw_energy_list_rails(session->energy, &rails);
    double shortest = 0;
    for (int32_t i = 0; i < rails.count; i++) {
        shortest = fmax(shortest, rails.rails[i].problem ? 0 : rails.rails[i].shortest_seconds);
    }
    if (shortest == 0) {
        return BW_OK;
    }
    const char *note = excuse(session, entrant, shortest);
    if (note) {
        entrant->result.energy.note = note;
        for (int32_t i = 0; i < entrant->result.stage_count; i++) {
            entrant->stages[i].energy.note = note;
        }
        return BW_OK;
    }
    bw_context_use_energy(entrant->context, session->energy);
    const bw_status status =
        meter(session, entrant, fmax(metering_margin * shortest, least_metering_seconds), error);
    bw_context_use_energy(entrant->context, NULL);
    return status;
}

static double median(const double *values, int32_t count, double *sorted)
{
    memcpy(sorted, values, (size_t)count * sizeof *sorted);
    bw_sort_doubles(sorted, count);
    return bw_quantile(sorted, count, 0.5);
}

bw_status bw_entrant_summarise(bw_entrant *entrant, bw_error *error)
{
    const int32_t count = entrant->result.sample_count;
    double *sorted = malloc((size_t)count * sizeof *sorted);
    if (!sorted) {
        return BW_FAIL_MEMORY(error);
    }
    entrant->result.seconds = median(entrant->samples, count, sorted);
    for (int32_t i = 0; i < entrant->result.stage_count; i++) {
        bw_bench_stage *stage = &entrant->stages[i];
        stage->sample_count = count;
        stage->seconds = median(stage->samples, count, sorted);
        stage->kernel_seconds = median(stage->samples + entrant->room, count, sorted);
    }
    free(sorted);
    return BW_OK;
}
