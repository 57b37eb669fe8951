#include "src/io/results/energy_json.h"

#include "host/numbers.h"
#include "src/io/json.h"
#include "src/io/outputs/outputs.h"

#include <math.h>

/* A zeroed figure is one that wasn't measured, so its zeros must not show. */
static json_t *known(bool is_known, double value)
{
    return bw_json_number(is_known ? value : NAN);
}

/* A whole number, since reals are written with too few digits for a date. */
static json_t *milliseconds(double time)
{
    return time > 0 && time < 1e15 ? json_integer(llround(time * 1e3)) : json_null();
}

/* Owns both, and returns the first with the second's keys added. */
static json_t *merged(json_t *object, json_t *more)
{
    const bool failed = json_object_update(object, more) != 0;
    json_decref(more);
    if (failed) {
        json_decref(object);
        return NULL;
    }
    return object;
}

/* clang-format off */
static json_t *figure_to_json(const bw_energy_figure *figure)
{
    const bool measured = figure->state == BW_ENERGY_MEASURED;
    return json_pack("{ss so so so so so sI}",
        "status", bw_energy_state_name(figure->state),
        "reason", measured ? json_null()
                           : bw_json_text(figure->reason ? figure->reason : "it was not asked for"),
        "joules", known(measured, figure->joules),
        "joules_above_idle", known(measured, figure->joules_above_idle),
        "mean_watts", known(measured, figure->mean_watts),
        "peak_watts", known(measured, figure->peak_watts),
        "samples", (json_int_t)figure->samples);
}

static json_t *rail_to_json(const bw_energy_rail *rail, bool described)
{
    return !described ? json_pack("{ss}", "name", rail->name) : json_pack("{ss ss sb so so}",
        "name", rail->name,
        "source", rail->source,
        "in_total", rail->in_total,
        "shortest_seconds", known(true, rail->shortest_seconds),
        "idle_watts", known(true, rail->idle_watts));
}

static json_t *total_to_json(const bw_energy_rails *rails)
{
    return json_pack("{ss? so so}",
        "covers", rails->covers,
        "shortest_seconds", known(rails->covers, rails->shortest_seconds),
        "idle_watts", known(rails->covers, rails->idle_watts));
}
/* clang-format on */

static json_t *to_json(const bw_energy_rails *rails, const bw_energy_usage *usage, bool described)
{
    json_t *list = json_array();
    for (int32_t i = 0; list && i < bw_min(rails->count, BW_ENERGY_MAX_RAILS); i++) {
        json_t *rail = rail_to_json(&rails->rails[i], described);
        list = bw_json_append(list, merged(rail, figure_to_json(&usage->rails[i])));
    }
    json_t *total = figure_to_json(&usage->total);
    return merged(described ? merged(total, total_to_json(rails)) : total,
                  json_pack("{so so so so}", "seconds", known(true, usage->seconds), "start_ms",
                            milliseconds(usage->start), "end_ms", milliseconds(usage->end), "rails",
                            list));
}

json_t *bw_energy_usage_to_json(const bw_energy_rails *rails, const bw_energy_usage *usage)
{
    return to_json(rails, usage, false);
}

json_t *bw_energy_to_json(const bw_energy_rails *rails, const bw_energy_usage *usage)
{
    return to_json(rails, usage, true);
}

bw_status bw_energy_json(const bw_energy_rails *rails, const bw_energy_usage *usage, char **text,
                         bw_error *error)
{
    json_t *root = bw_energy_to_json(rails, usage);
    *text = bw_json_dump(root, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    json_decref(root);
    return *text ? BW_OK : BW_FAIL_MEMORY(error);
}

static bw_status write_line(const bw_sink *sink, const void *text, bw_error *error)
{
    (void)error;
    fprintf(sink->stream, "%s\n", (const char *)text);
    return BW_OK;
}

bw_status bw_outputs_write_energy(bw_outputs *outputs, const char *path,
                                  const bw_energy_rails *rails, const bw_energy_usage *usage,
                                  bw_error *error)
{
    char *text = NULL;
    BW_TRY(bw_energy_json(rails, usage, &text, error));
    const bw_status status = bw_outputs_write_document(outputs, path, write_line, text, error);
    free(text);
    return status;
}
