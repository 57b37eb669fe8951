#include "host/timing.h"

#include "host/context.h"
#include "host/numbers.h"

#include <math.h>
#include <string.h>
#include <time.h>

double bw_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void series_add(bw_series *series, double value)
{
    series->values[series->count++ % BW_REPORT_WINDOW] = value;
}

static double series_quantile(const bw_series *series, double fraction)
{
    const int64_t count = bw_min(series->count, BW_REPORT_WINDOW);
    if (count == 0) {
        return 0;
    }
    double sorted[BW_REPORT_WINDOW];
    memcpy(sorted, series->values, (size_t)count * sizeof *sorted);
    bw_sort_doubles(sorted, count);
    return bw_quantile(sorted, count, fraction);
}

/* The device must be idle before the caller's memory goes away, even after a failure. */
static bw_status settle(bw_context *context, bw_status status, bw_error *error)
{
    const bw_status waited = bw_context_wait(context, status == BW_OK ? error : NULL);
    return status == BW_OK ? waited : status;
}

static double sensor_time(const bw_clock *clock)
{
    return clock->energy ? bw_energy_now(clock->energy) : 0;
}

void bw_run_begin(bw_context *context)
{
    bw_clock *clock = &context->clock;
    if (clock->open_runs++ > 0) {
        return;
    }
    for (int32_t i = 0; i < clock->stage_count; i++) {
        bw_stage_report *current = &clock->stages[i].current;
        current->calls = 0;
        current->seconds = current->kernel_seconds = current->flops = current->bytes = 0;
        clock->stages[i].spans.sums = clock->stages[i].spans_of_runs;
    }
    clock->all_runs.start = clock->runs.count ? clock->all_runs.start : sensor_time(clock);
    clock->run_start = bw_now();
}

bw_status bw_run_end(bw_context *context, bw_status status, bw_error *error)
{
    bw_clock *clock = &context->clock;
    clock->open_runs--;
    BW_TRY(settle(context, status, error));
    if (clock->open_runs > 0) {
        return BW_OK;
    }
    series_add(&clock->runs, bw_now() - clock->run_start);
    clock->all_runs.end = sensor_time(clock);
    for (int32_t i = 0; i < clock->stage_count; i++) {
        bw_stage *stage = &clock->stages[i];
        stage->latest_calls = stage->current.calls;
        stage->spans_of_runs = stage->spans.sums;
        if (stage->current.calls) {
            series_add(&stage->seconds, stage->current.seconds);
            series_add(&stage->kernel_seconds, stage->current.kernel_seconds);
        }
    }
    return BW_OK;
}

static bw_stage *find_stage(bw_clock *clock, const char *name)
{
    for (int32_t i = 0; i < clock->stage_count; i++) {
        if (strcmp(clock->stages[i].current.name, name) == 0) {
            return &clock->stages[i];
        }
    }
    if (clock->stage_count == BW_REPORT_MAX_STAGES) {
        return NULL;
    }
    bw_stage *stage = &clock->stages[clock->stage_count++];
    stage->current = (bw_stage_report){.name = name};
    stage->seconds.count = stage->kernel_seconds.count = 0;
    return stage;
}

void bw_stage_begin(bw_context *context, const char *name, const char *variant)
{
    bw_clock *clock = &context->clock;
    clock->open_stage = find_stage(clock, name);
    if (clock->open_stage) {
        clock->open_stage->current.variant = variant;
    }
    clock->kernel_seconds = 0;
    clock->stage_sensor_time = sensor_time(clock);
    clock->stage_start = bw_now();
}

void bw_stage_leave(bw_context *context)
{
    bw_clock *clock = &context->clock;
    if (clock->open_stage) {
        bw_stage_report *current = &clock->open_stage->current;
        const double seconds = bw_now() - clock->stage_start;
        if (clock->energy) {
            bw_spans_add(&clock->open_stage->spans, clock->energy,
                         (bw_time_span){clock->stage_sensor_time, sensor_time(clock)});
        }
        current->calls++;
        current->seconds += seconds;
        current->kernel_seconds += clock->kernel_seconds;
        clock->open_stage = NULL;
    }
}

bw_status bw_stage_end(bw_context *context, bw_status status, bw_error *error)
{
    status = settle(context, status, error);
    bw_stage_leave(context);
    return status;
}

bw_status bw_progress_send(bw_context *context, const bw_progress *progress, bw_error *error)
{
    if (context->progress && !context->progress(context->progress_user, progress)) {
        return BW_FAIL(error, BW_CANCELLED, "cancelled");
    }
    return BW_OK;
}

bw_status bw_progress_report(bw_context *context, const char *activity, double fraction,
                             bw_error *error)
{
    return bw_progress_send(context, &(bw_progress){activity, fraction, false}, error);
}

static void measure_energy(const bw_clock *clock, const bw_spans *spans, int64_t runs,
                           bw_energy_usage *usage)
{
    if (clock->energy && runs > 0) {
        bw_spans_measure(spans, clock->energy, runs, usage);
    } else {
        const char *reason = clock->energy ? "nothing has run" : "it was not asked for";
        *usage = (bw_energy_usage){.start = NAN,
                                   .end = NAN,
                                   .seconds = NAN,
                                   .total = bw_no_energy(BW_ENERGY_NOT_MEASURED, reason, 0)};
    }
}

static void report_shares(const bw_context *first, bw_report *report)
{
    int64_t pixels = 0;
    for (const bw_context *own = first; own; own = own->next) {
        pixels += own->pixels_taken;
    }
    for (const bw_context *own = first; first->next && own; own = own->next) {
        const double share = pixels ? (double)own->pixels_taken / (double)pixels : own == first;
        report->shares[report->share_count++] = (bw_device_share){&own->info, share};
    }
}

void bw_context_report(const bw_context *context, bw_report *report)
{
    const bw_clock *clock = &context->clock;
    *report = (bw_report){.device = context->info,
                          .runs = clock->runs.count,
                          .seconds = series_quantile(&clock->runs, 0.5),
                          .fastest_seconds = series_quantile(&clock->runs, 0),
                          .slowest_seconds = series_quantile(&clock->runs, 1),
                          .prepare_seconds = clock->prepare_seconds,
                          .programs_compiled = clock->programs_compiled,
                          .programs_from_cache = clock->programs_from_cache};
    for (int32_t i = 0; i < clock->stage_count; i++) {
        const bw_stage *stage = &clock->stages[i];
        if (stage->seconds.count) {
            bw_stage_report *summary = &report->stages[report->stage_count++];
            *summary = stage->current;
            summary->calls = stage->latest_calls;
            summary->seconds = series_quantile(&stage->seconds, 0.5);
            summary->kernel_seconds = series_quantile(&stage->kernel_seconds, 0.5);
            const bw_spans spans = {.sums = stage->spans_of_runs, .kept = stage->spans.kept};
            measure_energy(clock, &spans, stage->seconds.count, &summary->energy);
        }
    }
    report_shares(context, report);
    bw_time_span all_runs = clock->all_runs;
    const bw_spans spans = bw_single_span(&all_runs);
    measure_energy(clock, &spans, report->runs, &report->energy);
    if (clock->energy && report->runs > 0) {
        bw_energy_list_rails(clock->energy, &report->rails);
    }
}

void bw_context_reset_report(bw_context *context)
{
    bw_clock *clock = &context->clock;
    for (int32_t i = 0; i < clock->stage_count; i++) {
        free(clock->stages[i].spans.kept);
        clock->stages[i].spans = (bw_spans){0};
        clock->stages[i].spans_of_runs = (bw_span_sums){0};
    }
    clock->stage_count = 0;
    clock->runs.count = 0;
    for (bw_context *own = context; own; own = own->next) {
        own->pixels_taken = 0;
    }
}

void bw_context_use_energy(bw_context *context, bw_energy *energy)
{
    bw_context_reset_report(context);
    context->clock.energy = energy;
}
