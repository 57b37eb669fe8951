/* A benchmark's results as JSON. A member that is added to a struct needs a row here, and must be
 * nullable so that older files still open. */
#include "src/io/results/bench_file.h"

#include "src/io/json.h"
#include "src/io/outputs/outputs.h"
#include "src/io/results/record.h"
#include "src/io/text.h"

#include <math.h>

#define FORMAT_NAME "bandwise bench"

const char *const bw_bench_kind_names[] = {"default",  "latency", "one_core",
                                           "strategy", "variant", NULL};
const char *const bw_bench_verdict_names[] = {"correct", "wrong", "failed", NULL};

// clang-format off
static const bw_field reading_fields[] = {
    {BW_FIELD(bw_bench_reading, name)},
    {BW_FIELD(bw_bench_reading, unit)},
    {BW_FIELD(bw_bench_reading, start), .nullable = true, .any_sign = true},
    {BW_FIELD(bw_bench_reading, end), .nullable = true, .any_sign = true},
    {0},
};

static const bw_field machine_fields[] = {
    {BW_FIELD(bw_bench_machine, name)},
    {BW_FIELD(bw_bench_machine, system)},
    {BW_FIELD(bw_bench_machine, architecture)},
    {BW_FIELD(bw_bench_machine, board), .nullable = true},
    {BW_FIELD(bw_bench_machine, processor), .nullable = true},
    {BW_FIELD(bw_bench_machine, power_mode), .nullable = true},
    {BW_FIELD(bw_bench_machine, governor), .nullable = true},
    {BW_FIELD(bw_bench_machine, cores)},
    {BW_FIELD(bw_bench_machine, memory)},
    {BW_FIELD(bw_bench_machine, load_average), .nullable = true},
    {BW_LIST(bw_bench_machine, readings, reading_count, reading_fields)},
    {0},
};

static const bw_field device_fields[] = {
    {BW_RECORD(bw_bench_device, info, bw_device_fields)},
    {BW_FIELD(bw_bench_device, bytes_per_second), .nullable = true},
    {BW_FIELD(bw_bench_device, flops_per_second), .nullable = true},
    {0},
};

static const bw_field energy_fields[] = {
    {BW_FIELD(bw_bench_energy, joules), .nullable = true},
    {BW_FIELD(bw_bench_energy, joules_above_idle), .nullable = true, .any_sign = true},
    {BW_FIELD(bw_bench_energy, samples)},
    {BW_FIELD(bw_bench_energy, note), .nullable = true},
    {BW_FIELD(bw_bench_energy, mean_watts), .nullable = true},
    {0},
};

static const bw_field rail_fields[] = {
    {BW_FIELD(bw_bench_rail, name)},
    {BW_FIELD(bw_bench_rail, in_total)},
    {BW_RECORD(bw_bench_rail, energy, energy_fields)},
    {0},
};

static const bw_field stage_fields[] = {
    {BW_FIELD(bw_bench_stage, name)},
    {BW_FIELD(bw_bench_stage, variant)},
    {BW_FIELD(bw_bench_stage, strategy)},
    {BW_FIELD(bw_bench_stage, parameters)},
    {BW_FIELD(bw_bench_stage, calls)},
    {BW_FIELD(bw_bench_stage, seconds)},
    {BW_FIELD(bw_bench_stage, kernel_seconds), .nullable = true},
    {BW_FIELD(bw_bench_stage, flops)},
    {BW_FIELD(bw_bench_stage, bytes)},
    {BW_LIST(bw_bench_stage, samples, sample_count, NULL)},
    {BW_RECORD(bw_bench_stage, energy, energy_fields)},
    {0},
};

static const bw_field case_fields[] = {
    {BW_FIELD(bw_bench_case, job)},
    {BW_FIELD(bw_bench_case, form)},
    {BW_FIELD(bw_bench_case, input)},
    {BW_FIELD(bw_bench_case, series), .nullable = true},
    {BW_FIELD(bw_bench_case, device)},
    {BW_FIELD(bw_bench_case, compute_units)},
    {BW_FIELD(bw_bench_case, kind), .choices = bw_bench_kind_names},
    {BW_FIELD(bw_bench_case, operation), .nullable = true},
    {BW_FIELD(bw_bench_case, variant), .nullable = true},
    {BW_FIELD(bw_bench_case, verdict), .choices = bw_bench_verdict_names},
    {BW_FIELD(bw_bench_case, check)},
    {BW_FIELD(bw_bench_case, items)},
    {BW_FIELD(bw_bench_case, unit)},
    {BW_LIST(bw_bench_case, samples, sample_count, NULL)},
    {BW_FIELD(bw_bench_case, seconds), .nullable = true},
    {BW_FIELD(bw_bench_case, prepare_seconds), .nullable = true},
    {BW_FIELD(bw_bench_case, peak_host_bytes), .nullable = true},
    {BW_FIELD(bw_bench_case, device_bytes), .nullable = true},
    {BW_FIELD(bw_bench_case, speed_up), .nullable = true},
    {BW_FIELD(bw_bench_case, efficiency), .nullable = true},
    {BW_FIELD(bw_bench_case, alternative_to), .nullable = true},
    {BW_FIELD(bw_bench_case, differing_share), .nullable = true},
    {BW_FIELD(bw_bench_case, celsius), .nullable = true, .any_sign = true},
    {BW_FIELD(bw_bench_case, clock_mhz), .nullable = true},
    {BW_RECORD(bw_bench_case, energy, energy_fields)},
    {BW_LIST(bw_bench_case, rails, rail_count, rail_fields)},
    {BW_LIST(bw_bench_case, stages, stage_count, stage_fields)},
    {0},
};

static const bw_field omission_fields[] = {
    {BW_FIELD(bw_bench_omission, what)},
    {BW_FIELD(bw_bench_omission, reason)},
    {BW_FIELD(bw_bench_omission, remedy), .nullable = true},
    {BW_FIELD(bw_bench_omission, strategy), .nullable = true},
    {BW_FIELD(bw_bench_omission, job), .nullable = true},
    {BW_FIELD(bw_bench_omission, form), .nullable = true},
    {BW_FIELD(bw_bench_omission, input), .nullable = true},
    {BW_FIELD(bw_bench_omission, device), .nullable = true},
    {0},
};

static const bw_field results_fields[] = {
    {BW_FIELD(bw_bench_results, bandwise_version)},
    {BW_FIELD(bw_bench_results, date)},
    {BW_FIELD(bw_bench_results, seconds)},
    {BW_FIELD(bw_bench_results, seed)},
    {BW_FIELD(bw_bench_results, memory_limit), .nullable = true},
    {BW_FIELD(bw_bench_results, interrupted)},
    {BW_FIELD(bw_bench_results, failure), .nullable = true},
    {BW_RECORD(bw_bench_results, machine, machine_fields)},
    {BW_LIST(bw_bench_results, devices, device_count, device_fields)},
    {BW_LIST(bw_bench_results, cases, case_count, case_fields)},
    {BW_LIST(bw_bench_results, omissions, omission_count, omission_fields)},
    {0},
};
// clang-format on

void bw_bench_results_release(bw_bench_results *results)
{
    if (results) {
        bw_arena_release(&results->owned);
        *results = (bw_bench_results){0};
    }
}

const bw_bench_stage *bw_bench_case_stage(const bw_bench_case *measured, const char *name)
{
    for (int32_t i = 0; i < measured->stage_count; i++) {
        if (bw_same_text(measured->stages[i].name, name)) {
            return &measured->stages[i];
        }
    }
    return NULL;
}

/* What no single field shows, and readers of the structs rely on. NULL: nothing. */
static const char *flaw_of(const bw_bench_case *measured, int32_t device_count)
{
    const bool has_operation = measured->kind == BW_CASE_VARIANT;
    const bool has_variant = has_operation || measured->kind == BW_CASE_STRATEGY;
    if (measured->device >= device_count) {
        return "names a device that isn't listed";
    }
    if (!measured->operation == has_operation || !measured->variant == has_variant) {
        return "has an operation or variant that doesn't fit its kind";
    }
    if (measured->verdict != BW_CASE_FAILED && !(measured->seconds > 0 && measured->items > 0)) {
        return "ran, but has no time or no items";
    }
    return measured->differing_share > 1 ? "has a differing_share above 1" : NULL;
}

static bw_status results_from_json(const char *path, json_t *root, bw_bench_results *results,
                                   bw_error *error)
{
    BW_TRY(bw_record_from_json(path, root, results_fields, &results->owned, results, error));
    for (int32_t i = 0; i < results->case_count; i++) {
        const char *flaw = flaw_of(&results->cases[i], results->device_count);
        if (flaw) {
            return BW_FAIL(error, BW_ERROR_FORMAT, "%s: it is damaged: cases[%d] %s", path, i,
                           flaw);
        }
    }
    return BW_OK;
}

static bw_status check_format(const char *path, json_t *root, bw_error *error)
{
    const double version = json_number_value(json_object_get(root, "format_version"));
    if (!bw_same_text(json_string_value(json_object_get(root, "format")), FORMAT_NAME) ||
        version < 1) {
        return BW_FAIL(error, BW_ERROR_FORMAT,
                       "%s: it is not a benchmark's results; give the JSON file that `bandwise "
                       "bench` writes",
                       path);
    }
    if (version > BW_BENCH_FORMAT_VERSION) {
        return BW_FAIL(error, BW_ERROR_FORMAT, "%s: a newer bandwise wrote it; upgrade to read it",
                       path);
    }
    return BW_OK;
}

/* The caller releases `*root`, even after a failure. */
static bw_status parse(const bw_file *source, bw_arena **scratch, json_t **root, bw_error *error)
{
    char *text = NULL;
    BW_TRY(bw_file_text(source, 0, source->size, scratch, &text, error));
    const char *start = text + bw_text_lead(text);
    json_error_t problem;
    BW_TRY(bw_json_parse(start, JSON_REJECT_DUPLICATES, root, &problem, error));
    if (!*root && *start == '{') {
        return BW_FAIL(error, BW_ERROR_FORMAT, "%s: it is damaged or cut short: line %d: %s",
                       source->path, problem.line, problem.text);
    }
    return check_format(source->path, *root, error);
}

bw_status bw_bench_results_read(const char *path, bw_bench_results *results, bw_error *error)
{
    *results = (bw_bench_results){0};
    bw_file source;
    BW_TRY(bw_file_open(path, &source, error));
    const locale_t locale = bw_locale_enter();
    bw_arena *scratch = NULL;
    json_t *root = NULL;
    bw_status status = parse(&source, &scratch, &root, error);
    status = status == BW_OK ? results_from_json(path, root, results, error) : status;
    if (status != BW_OK) {
        bw_bench_results_release(results);
    }
    json_decref(root);
    bw_arena_release(&scratch);
    bw_locale_leave(locale);
    bw_file_close(&source);
    return status;
}

/* A failure of the stream is found when it is closed. */
static bw_status serialise_json(const bw_sink *sink, const void *root, bw_error *error)
{
    const int failed = json_dumpf(root, sink->stream, JSON_INDENT(1) | JSON_REAL_PRECISION(9));
    fputc('\n', sink->stream);
    return failed && !ferror(sink->stream) ? BW_FAIL_MEMORY(error) : BW_OK;
}

static bool names_csv(const char *path)
{
    return path && strcasecmp(bw_path_extension(path), ".csv") == 0;
}

bw_status bw_outputs_reserve_bench(bw_outputs *outputs, const char *path, bw_error *error)
{
    if (path && !names_csv(path) && bw_format_by_extension(path)) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "%s: that extension is for rasters; end the name with .json or .csv", path);
    }
    return bw_outputs_reserve(outputs, path,
                              names_csv(path) ? BW_OUTPUT_VALUES : BW_OUTPUT_DOCUMENT, error);
}

bw_status bw_outputs_write_bench(bw_outputs *outputs, const char *path,
                                 const bw_bench_results *results, bw_error *error)
{
    json_t *root =
        json_pack("{ss si}", "format", FORMAT_NAME, "format_version", BW_BENCH_FORMAT_VERSION);
    json_t *members = bw_record_to_json(results_fields, results);
    bw_bench_results checked = {0};
    bw_status status = json_object_update(root, members) == 0
                           ? results_from_json("the results to write", root, &checked, error)
                           : BW_FAIL_MEMORY(error);
    if (status == BW_OK) {
        status =
            names_csv(path)
                ? bw_outputs_write_document(outputs, path, bw_bench_csv_serialise, &checked, error)
                : bw_outputs_write_document(outputs, path, serialise_json, root, error);
    }
    bw_bench_results_release(&checked);
    json_decref(members);
    json_decref(root);
    return status;
}

bw_status bw_bench_results_write(const char *path, const bw_bench_results *results, bw_error *error)
{
    bw_outputs *outputs = NULL;
    BW_TRY(bw_outputs_create(&outputs, error));
    bw_status status = bw_outputs_reserve_bench(outputs, path, error);
    status = status == BW_OK ? bw_outputs_write_bench(outputs, path, results, error) : status;
    status = status == BW_OK ? bw_outputs_commit(outputs, error) : status;
    bw_outputs_destroy(outputs);
    return status;
}
