/* A run's report, and devices, as JSON. */
#include "host/numbers.h"
#include "src/io/energy_json.h"
#include "src/io/formats.h"
#include "src/io/json.h"
#include "src/io/legend.h"
#include "src/io/record.h"

#include <math.h>
#include <string.h>

/* JSON has no NaN: a time that wasn't measured is null. */
static json_t *seconds_to_json(double seconds)
{
    return isfinite(seconds) ? json_real(seconds) : json_null();
}

json_t *bw_tunables_to_json(const bw_parameters *parameters)
{
    json_t *tunables = json_object();
    for (int32_t i = 0; i < bw_min(parameters->count, BW_MAX_TUNABLES); i++) {
        const bw_tunable_value *tunable = &parameters->tunables[i];
        if (json_object_set_new(tunables, tunable->name, json_integer(tunable->value)) != 0) {
            json_decref(tunables);
            return NULL;
        }
    }
    return tunables;
}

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
        "seconds", seconds_to_json(stage->seconds),
        "kernel_seconds", seconds_to_json(stage->kernel_seconds),
        "energy", bw_energy_usage_to_json(rails, &stage->energy));
}

static json_t *summary_to_json(const bw_report *report)
{
    return json_pack("{si ss so sI so so so so si si so s{} s[]}",
        "format_version", BW_REPORT_FORMAT_VERSION,
        "bandwise_version", BW_VERSION,
        "device", bw_record_to_json(bw_device_fields, &report->device),
        "runs", (json_int_t)report->runs,
        "seconds", seconds_to_json(report->seconds),
        "fastest_seconds", seconds_to_json(report->fastest_seconds),
        "slowest_seconds", seconds_to_json(report->slowest_seconds),
        "prepare_seconds", seconds_to_json(report->prepare_seconds),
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
        if (json_array_append_new(shares,
                                  json_pack("{so sf}", "device",
                                            bw_record_to_json(bw_device_fields, own->device),
                                            "share", own->share)) != 0) {
            json_decref(shares);
            return NULL;
        }
    }
    return shares;
}

bw_status bw_report_serialise(const bw_sink *sink, const bw_report *report, bw_error *error)
{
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
