/* Devices, contexts, and the jobs that measure them. */
#include "src/bench/session.h"
#include "src/tune/tune.h"
#include "src/workloads/scene_view.h"
#include "tests/faults/sanitized/jobs.h"

static bw_status list_devices(workspace *w, bw_error *error)
{
    BW_TRY(bw_device_list_create(&w->made.devices, error));
    BW_TRY(bw_device_list_json(&w->made.devices, &w->made.text, error));
    note_text(w, w->made.text);
    return BW_OK;
}

/* The first context compiles and fills the cache, and the second loads from it. */
static bw_status use_contexts(workspace *w, bw_error *error)
{
    const bw_context_options options = {.device = w->job->form ? "opencl,opencl" : NULL,
                                        .cache_directory = "cache",
                                        .tuning_file = "none.json"};
    bw_classify_options chain = bw_classify_defaults();
    chain.filter = BW_FILTER_GAUSSIAN;
    chain.probabilities = chain.confidence = true;
    for (int i = 0; i < 2; i++) {
        bw_classification_release(&w->classification);
        bw_context_destroy(w->made.context);
        BW_TRY(bw_context_create(&options, &w->made.context, error));
        BW_TRY(bw_classify(w->made.context, inputs.linear, &w->in->cube, &chain, &w->classification,
                           error));
        note_raster(w, &w->classification.probabilities);
    }
    return BW_OK;
}

static const bw_tune_job *const chains[] = {&bw_gaussian_chain_job, NULL};
static const bw_scene_recipe recipe = {12, 15, BANDS, CLASSES, BW_FLOAT32, BW_BIP, 0};
static const bw_workload workload = {.name = "tiny",
                                     .bench = BW_BENCH_SIZE,
                                     .recipe = &recipe,
                                     .create_input = bw_scene_synthesise,
                                     .destroy_input = bw_scene_destroy,
                                     .jobs = chains};

static bw_status stop_after_one(void *user, const bw_finding *finding, bw_error *error)
{
    (void)user, (void)finding;
    return BW_FAIL(error, BW_CANCELLED, "that is enough");
}

/* The findings are saved, and then merged into their own file. */
static bw_status tune(workspace *w, bw_error *error)
{
    const bw_context_options place = {.cache_directory = "", .tuning_file = "cache/tuning.json"};
    const bw_tune_options options = {.seconds = 1e6, .on_finding = stop_after_one};
    BW_TRY(bw_context_create(&place, &w->made.context, error));
    const bw_status status =
        bw_tune_workloads(w->made.context, &workload, 1, &options, NULL, error);
    BW_TRY(status == BW_CANCELLED ? BW_OK : status);
    BW_TRY(bw_tuning_save(w->made.context, error));
    bw_context_destroy(w->made.context);
    BW_TRY(bw_context_create(&place, &w->made.context, error));
    return bw_tuning_save(w->made.context, error);
}

static const bw_energy_options sensors = {0.001, "sys", "", "", NULL};

/* A case may fail or be left out, but none is wrong. */
static bw_status bench(workspace *w, bw_error *error)
{
    bw_bench_options options = bw_bench_defaults();
    options.names = (const char *[]){"classify"};
    options.name_count = options.samples = 1;
    options.seconds = 1e6;
    options.context = (bw_context_options){.cache_directory = "", .tuning_file = ""};
    options.energy = sensors;
    options.energy.sysfs_root = "pictures"; /* a sensor would make it wait */
    const bw_bench_results *results = &w->made.bench;
    BW_TRY(bw_bench_workloads(&workload, 1, &options, &w->made.bench, error));
    for (int32_t i = 0; i < results->case_count; i++) {
        w->result.total += results->cases[i].verdict == BW_CASE_WRONG;
    }
    return BW_OK;
}

static bw_status measure_energy(workspace *w, bw_error *error)
{
    bw_energy_options options = sensors;
    bw_energy_rails rails;
    bw_energy_usage usage;
    options.meter_log = "meter.csv";
    BW_TRY(bw_energy_start(&options, &w->made.energy, error));
    bw_energy *energy = w->made.energy;
    BW_TRY(bw_energy_region_begin(energy, "work", error));
    BW_TRY(bw_energy_region_end(energy, "work", error));
    bw_energy_stop(energy);
    bw_energy_between(energy, METER_START + 2, METER_START + 27, &usage);
    if (usage.total.state != BW_ENERGY_MEASURED) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s", usage.total.reason);
    }
    bw_energy_list_rails(energy, &rails);
    for (int32_t i = 0; i < rails.count; i++) {
        note_text(w, rails.rails[i].name);
    }
    NOTE(w, usage.total.joules);
    return bw_energy_json(&rails, &usage, &w->made.text, error);
}

const job measuring_jobs[] = {
    {"context devices", NULL, list_devices, HOST_ONLY, 0},
    {"context cache", NULL, use_contexts, HOST_ONLY | FILES, false},
    {"context team", NULL, use_contexts, HOST_ONLY | FILES | REPETITIVE, true},
    {"tune", NULL, tune, HOST_ONLY | FILES | MEASURES | REPETITIVE, 0},
    {"bench", NULL, bench, HOST_ONLY | MEASURES | REPETITIVE, 0},
    {"energy", NULL, measure_energy, HOST_ONLY, 0},
    {0},
};
