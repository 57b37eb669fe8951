/* A run's report, and devices, as JSON. */
#include "host/numbers.h"
#include "src/io/json.h"
#include "src/io/outputs/outputs.h"
#include "src/io/results/energy_json.h"
#include "src/io/results/record.h"

#include <math.h>
#include <string.h>

/* clang-format off */
const bw_field bw_device_fields[] = {
    {BW_FIELD(bw_device_info, index), .any_sign = true},
    {BW_FIELD(bw_device_info, backend)},
    {BW_FIELD(bw_device_info, name)},
    {BW_FIELD(bw_device_info, vendor)},
    {BW_FIELD(bw_device_info, driver)},
    {"class", offsetof(bw_device_info, device_class), .kind = BW_FIELD_CHOICE,
     .choices = (const char *const[]){"cpu", "gpu", NULL}},
    {BW_FIELD(bw_device_info, compute_units)},
    {BW_FIELD(bw_device_info, clock_mhz)},
    {BW_FIELD(bw_device_info, max_work_group)},
    {BW_FIELD(bw_device_info, memory)},
    {BW_FIELD(bw_device_info, max_allocation)},
    {BW_FIELD(bw_device_info, local_memory)},
    {BW_FIELD(bw_device_info, shares_host_memory)},
    {0},
};

static json_t *stage_to_json(const bw_stage_report *stage, const bw_energy_rails *rails)
{
    return json_pack("{ss ss ss? so ss? si so so so}",
        "name", stage->name,
        "variant", stage->variant,
        "choice", stage->choice,
        "tunables", bw_tunables_to_json(&stage->parameters),
        "gemm", stage->parameters.gemm,
        "calls", stage->calls,
        "seconds", bw_json_number(stage->seconds),
        "kernel_seconds", bw_json_number(stage->kernel_seconds),
        "energy", bw_energy_usage_to_json(rails, &stage->energy));
}

static json_t *summary_to_json(const bw_report *report)
{
    return json_pack("{si ss so sI so so so so si si so s{} s[]}",
        "format_version", BW_REPORT_FORMAT_VERSION,
        "bandwise_version", BW_VERSION,
        "device", bw_record_to_json(bw_device_fields, &report->device),
        "runs", (json_int_t)report->runs,
        "seconds", bw_json_number(report->seconds),
        "fastest_seconds", bw_json_number(report->fastest_seconds),
        "slowest_seconds", bw_json_number(report->slowest_seconds),
        "prepare_seconds", bw_json_number(report->prepare_seconds),
        "programs_compiled", report->programs_compiled,
        "programs_from_cache", report->programs_from_cache,
        "energy", bw_energy_to_json(&report->rails, &report->energy),
        "variants",
        "stages");
}
/* clang-format on */

static json_t *shares_to_json(const bw_report *report)
{
    json_t *shares = json_array();
    for (int32_t i = 0; i < bw_min(report->share_count, BW_MAX_DEVICES); i++) {
        const bw_device_share *own = &report->shares[i];
        shares = bw_json_append(shares, json_pack("{so sf}", "device",
                                                  bw_record_to_json(bw_device_fields, own->device),
                                                  "share", own->share));
    }
    return shares;
}

static bw_status serialise(const bw_sink *sink, const void *subject, bw_error *error)
{
    const bw_report *report = subject;
    if (!report) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "no report was given");
    }
    json_t *root = summary_to_json(report);
    json_t *stages = json_object_get(root, "stages"), *variants = json_object_get(root, "variants");
    int failed = report->share_count && json_object_set_new(root, "shares", shares_to_json(report));
    for (int32_t i = 0; i < bw_min(report->stage_count, BW_REPORT_MAX_STAGES) && !failed; i++) {
        const bw_stage_report *stage = &report->stages[i];
        failed = json_array_append_new(stages, stage_to_json(stage, &report->rails));
        if (!failed && strcmp(stage->variant, "host") != 0) {
            failed = json_object_set_new(variants, stage->name, json_string(stage->variant));
        }
    }
    char *text = failed ? NULL : bw_json_dump(root, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    json_decref(root);
    if (!text) {
        return BW_FAIL_MEMORY(error);
    }
    fprintf(sink->stream, "%s\n", text);
    free(text);
    return BW_OK;
}

bw_status bw_outputs_write_report(bw_outputs *outputs, const char *path, const bw_report *report,
                                  bw_error *error)
{
    return bw_outputs_write_document(outputs, path, serialise, report, error);
}

bw_status bw_report_write(const char *path, const bw_report *report, bw_error *error)
{
    return bw_document_write(path, serialise, report, error);
}

bw_status bw_device_list_json(const bw_device_list *list, char **text, bw_error *error)
{
    json_t *devices = json_array();
    int failed = 0;
    for (int32_t i = 0; i < list->count; i++) {
        failed |=
            json_array_append_new(devices, bw_record_to_json(bw_device_fields, &list->devices[i]));
    }
    *text = failed ? NULL : bw_json_dump(devices, JSON_INDENT(2));
    json_decref(devices);
    return *text ? BW_OK : BW_FAIL_MEMORY(error);
}
