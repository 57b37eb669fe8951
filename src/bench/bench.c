/* A whole benchmark: the machine, each device in turn, and the results as they grow. */
#include "host/context.h"
#include "host/devices.h"
#include "host/energy/sampler.h"
#include "host/rasters/raster.h"
#include "src/bench/roofs.h"
#include "src/bench/session.h"
#include "src/io/text.h"
#include "src/workloads/scene.h"

#include <math.h>
#include <time.h>

/* It leaves room in two minutes for a compilation that begins at the last moment. */
static const double usual_seconds = 100;

enum { MOST_SAMPLES = 100000 };

bw_bench_options bw_bench_defaults(void)
{
    return (bw_bench_options){.context = bw_context_defaults(), .energy = bw_energy_defaults()};
}

bw_status bw_session_add_case(bw_session *session, const bw_bench_case *measured, bw_error *error)
{
    bw_ledger *ledger = session->ledger;
    bw_bench_results *results = &ledger->results;
    if (results->case_count == ledger->case_room &&
        !BW_LIST_GROW(ledger->cases, ledger->case_room)) {
        return BW_FAIL_MEMORY(error);
    }
    results->cases = ledger->cases;
    bw_bench_case *added = &ledger->cases[results->case_count];
    *added = *measured;
    if (!bw_arena_keep_text(&results->owned, measured->input, &added->input) ||
        !bw_arena_keep_text(&results->owned, measured->check, &added->check)) {
        return BW_FAIL_MEMORY(error);
    }
    results->case_count++;
    if (session->options->on_case) {
        session->options->on_case(session->options->user, results, added);
    }
    return BW_OK;
}

bw_status bw_session_omit(bw_session *session, const char *what, const char *reason,
                          const char *remedy, bw_error *error)
{
    bw_ledger *ledger = session->ledger;
    bw_bench_results *results = &ledger->results;
    if (results->omission_count == ledger->omission_room &&
        !BW_LIST_GROW(ledger->omissions, ledger->omission_room)) {
        return BW_FAIL_MEMORY(error);
    }
    results->omissions = ledger->omissions;
    const bw_device_info *device = &results->devices[session->device].info;
    const bool several = results->device_count > 1;
    char choice[32] = "";
    if (several) {
        snprintf(choice, sizeof choice, " --device %d", device->index);
    }
    bw_arena **arena = &results->owned;
    const bw_bench_omission added = {
        .what = bw_arena_format(arena, "%s%s%s", several ? device->name : "", several ? ": " : "",
                                what),
        .reason = bw_arena_format(arena, "%s", reason),
        .remedy = remedy ? bw_arena_format(arena, "bandwise bench %s%s%s%s%s", remedy, choice,
                                           session->options->cube ? " --cube CUBE" : "",
                                           session->options->model ? " --model MODEL" : "",
                                           session->options->labels ? " --labels LABELS" : "")
                         : NULL};
    ledger->omissions[results->omission_count++] = added;
    return added.what && added.reason && !added.remedy == !remedy ? BW_OK : BW_FAIL_MEMORY(error);
}

/* The user sees the heat and the share of the budget, rather than each job's own progress. */
static bool may_go_on(void *user, const bw_progress *progress)
{
    bw_session *session = user;
    const bw_context_options *options = &session->options->context;
    bool *interrupted = &session->ledger->results.interrupted;
    const double now = bw_now(), budget = session->deadline - session->start;
    /* What bypasses the cache is compiled in every run, and is no news. */
    const bw_progress overall = {session->activity,
                                 isinf(budget) ? -1 : fmin((now - session->start) / budget, 1),
                                 progress->compiling && session->context->cache_directory};
    *interrupted |= options->progress && !options->progress(options->progress_user, &overall);
    return !*interrupted && now < session->deadline;
}

static bw_status open_device(bw_session *session, const bw_device_info *device, bw_error *error)
{
    char index[16];
    snprintf(index, sizeof index, "%d", device->index);
    bw_context_options options = session->options->context;
    options.device = index;
    options.progress = may_go_on;
    options.progress_user = session;
    BW_TRY(bw_context_create(&options, &session->context, error));
    if (device->device_class != BW_DEVICE_CPU || session->context->info.compute_units == 1) {
        return BW_OK;
    }
    bw_error problem;
    options.threads = 1;
    if (bw_context_create(&options, &session->one_core, &problem) != BW_OK) {
        return bw_session_omit(session, "the speed-up over one core", problem.message, NULL, error);
    }
    return BW_OK;
}

static bw_status measure_roofs(bw_session *session, bw_bench_device *device, bw_error *error)
{
    bw_plan plan = {.context = session->context};
    bw_roofs roofs;
    bw_error problem;
    bw_status status = bw_roofs_create(&roofs, &plan, &problem);
    status = status == BW_OK ? bw_roofs_measure(&roofs, device, &problem) : status;
    bw_plan_release(&plan);
    const char *reason = status == BW_CANCELLED ? bw_session_why_ended(session) : problem.message;
    return status == BW_OK
               ? BW_OK
               : bw_session_omit(session, "the bandwidth and peak rate", reason, NULL, error);
}

static bw_status measure_device(bw_session *session, bw_bench_device *device, bw_error *error)
{
    const bw_bench_options *options = session->options;
    if (session->ledger->results.interrupted) {
        return bw_session_omit(session, "everything", bw_session_why_ended(session),
                               bw_session_more_time(session), error);
    }
    session->start = bw_now();
    session->deadline = session->start + (options->seconds > 0 ? options->seconds
                                          : options->full      ? INFINITY
                                                               : usual_seconds);
    snprintf(session->activity, sizeof session->activity, "measuring the device");
    BW_TRY(open_device(session, &device->info, error));
    device->info = session->context->info;
    bw_energy_measure_idle(session->energy, 0);
    BW_TRY(measure_roofs(session, device, error));
    return bw_session_run(session, error);
}

/* Those that were asked for, or else all. */
static bw_status list_devices(const bw_bench_options *options, bw_device_list *list,
                              bw_error *error)
{
    BW_TRY(bw_device_list_create(list, error));
    const char *wanted = options->context.device;
    wanted = wanted ? wanted : getenv("BANDWISE_DEVICE");
    bw_found_devices found;
    if (wanted && *wanted) {
        BW_TRY(bw_devices_choose(wanted, BW_NO_RANK, &found, error));
        list->count = (int32_t)bw_min(list->count, found.count);
        for (int32_t i = 0; i < list->count; i++) {
            list->devices[i] = found.devices[i].info;
        }
    }
    return BW_OK;
}

static bw_status measure_devices(const bw_session *common, const bw_device_list *list,
                                 bw_error *error)
{
    bw_bench_results *results = &common->ledger->results;
    bw_bench_device *devices = bw_arena_zeroed(&results->owned, list->count, sizeof *devices);
    if (!devices) {
        return BW_FAIL_MEMORY(error);
    }
    for (int32_t i = 0; i < list->count; i++) {
        devices[i] = (bw_bench_device){list->devices[i], NAN, NAN};
    }
    results->devices = devices;
    results->device_count = list->count;
    for (int32_t i = 0; i < list->count; i++) {
        bw_session session = *common;
        session.device = i;
        bw_error problem;
        const bw_status status = measure_device(&session, &devices[i], &problem);
        bw_context_destroy(session.one_core);
        bw_context_destroy(session.context);
        if (status != BW_OK) {
            /* What has been measured, or can be on another device, is worth keeping. */
            if (!results->case_count && (status != BW_ERROR_DEVICE || i == list->count - 1)) {
                return BW_FAIL(error, status, "%s", problem.message);
            }
            BW_TRY(bw_session_omit(&session, "the remaining cases", problem.message, NULL, error));
            results->failure = results->omissions[results->omission_count - 1].reason;
        }
    }
    return BW_OK;
}

static bw_status measure_all(bw_session *common, bw_device_list *list, bw_error *error)
{
    const bw_bench_options *options = common->options;
    bw_bench_results *results = &common->ledger->results;
    const double start = bw_now();
    char date[32];
    struct tm parts;
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &parts));
    *results = (bw_bench_results){.bandwise_version = BW_VERSION,
                                  .seed = options->seed,
                                  .memory_limit = options->context.memory};
    common->machine = calloc(1, sizeof *common->machine);
    if (!common->machine || !bw_arena_keep_text(&results->owned, date, &results->date)) {
        return BW_FAIL_MEMORY(error);
    }
    BW_TRY(list_devices(options, list, error));
    BW_TRY(bw_energy_start(&options->energy, &common->energy, error));
    BW_TRY(bw_machine_survey(common->machine, &common->energy->sensors, options->machine_name,
                             &results->machine, error));
    BW_TRY(measure_devices(common, list, error));
    results->seconds = bw_now() - start;
    return bw_machine_conclude(common->machine, &results->machine, &results->owned, error);
}

static bw_status check_options(const bw_bench_options *options, bw_error *error)
{
    if (!(options->seconds >= 0)) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "the time for a benchmark can't be negative");
    }
    if (options->samples < 0 || options->samples > MOST_SAMPLES) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "a case can have up to %d samples", MOST_SAMPLES);
    }
    if ((options->model || options->labels) && !options->cube) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "a benchmark with a model or labels needs their cube");
    }
    return BW_OK;
}

bw_status bw_bench_workloads(const bw_workload *workloads, int32_t count,
                             const bw_bench_options *options, bw_bench_results *results,
                             bw_error *error)
{
    *results = (bw_bench_results){0};
    BW_TRY(check_options(options, error));
    BW_TRY(bw_check_bench_names(options, workloads, count, error));
    bw_ledger ledger = {0};
    bw_device_list list = {0};
    bw_session common = {
        .options = options, .workloads = workloads, .workload_count = count, .ledger = &ledger};
    bw_status status = measure_all(&common, &list, error);
    bw_arena **arena = &ledger.results.owned;
    const bool has_cases = !ledger.cases || bw_arena_adopt(arena, ledger.cases);
    const bool has_omissions = !ledger.omissions || bw_arena_adopt(arena, ledger.omissions);
    status = status != BW_OK || (has_cases && has_omissions) ? status : BW_FAIL_MEMORY(error);
    if (common.machine) {
        bw_arena_release(&common.machine->tree.arena);
    }
    free(common.machine);
    bw_energy_destroy(common.energy);
    bw_device_list_release(&list);
    if (status == BW_OK) {
        *results = ledger.results;
    } else {
        bw_bench_results_release(&ledger.results);
    }
    return status;
}

bw_status bw_bench(const bw_bench_options *options, bw_bench_results *results, bw_error *error)
{
    const bw_bench_options defaults = bw_bench_defaults();
    options = options ? options : &defaults;
    *results = (bw_bench_results){0};
    if (options->cube) {
        bw_own_scene own;
        /* Without its folder, so that machines agree on the name. */
        const char *name = bw_path_name(bw_raster_name(options->cube, "the cube"));
        const bw_tune_scene scene = {*options->cube, options->model, .labels = options->labels};
        BW_TRY(bw_own_scene_describe(scene, name, &own, error));
        return bw_bench_workloads(own.workloads, BW_COUNT(own.workloads), options, results, error);
    }
    int32_t count = 1;
    while (bw_workload_at(count)) {
        count++;
    }
    bw_workload *workloads = calloc((size_t)count, sizeof *workloads);
    for (int32_t i = 0; workloads && i < count; i++) {
        workloads[i] = *bw_workload_at(i);
    }
    const bw_status status = workloads
                                 ? bw_bench_workloads(workloads, count, options, results, error)
                                 : BW_FAIL_MEMORY(error);
    free(workloads);
    return status;
}
