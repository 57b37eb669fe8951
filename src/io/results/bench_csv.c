/* A benchmark's results as one table: a row for each case, then one for each of its stages. */
#include "src/io/results/bench_file.h"

#include "host/text.h"
#include "src/io/table.h"

#include <math.h>

/* The first row has the columns' names, so each name stands beside its value in put_row(). */
typedef struct row {
    FILE *stream;
    bool heading;
} row;

static void put_text(row line, const char *name, const char *text)
{
    bw_table_put_text(line.stream, line.heading ? name : text ? text : "", false);
}

static void put_number(row line, const char *name, double number)
{
    if (line.heading) {
        fputs(name, line.stream);
    } else if (!isnan(number)) {
        fprintf(line.stream, "%.12g", number);
    }
    fputc(',', line.stream);
}

static void put_subject(row line, const bw_bench_results *results, const bw_bench_case *measured,
                        const bw_device_info *device)
{
    put_text(line, "machine", results->machine.name);
    put_text(line, "power_mode", results->machine.power_mode);
    put_text(line, "device", device->name);
    put_text(line, "driver", device->driver);
    put_number(line, "compute_units", measured->compute_units);
    put_text(line, "job", measured->job);
    put_text(line, "form", measured->form);
    put_text(line, "input", measured->input);
    put_number(line, "items", (double)measured->items);
    put_text(line, "unit", measured->unit);
    put_text(line, "kind", bw_bench_kind_names[measured->kind]);
    put_text(line, "operation", measured->operation);
    put_text(line, "variant", measured->variant);
    put_text(line, "verdict", bw_bench_verdict_names[measured->verdict]);
}

static void put_whole(row line, const bw_bench_case *measured, bool applies)
{
    const double one = applies ? 1 : NAN;
    put_number(line, "items_per_second", one * (double)measured->items / measured->seconds);
    put_number(line, "speed_up", one * measured->speed_up);
    put_number(line, "efficiency", one * measured->efficiency);
    put_number(line, "peak_host_bytes", one * measured->peak_host_bytes);
    put_number(line, "device_bytes", one * measured->device_bytes);
    put_number(line, "differing_share", one * measured->differing_share);
    put_number(line, "celsius", one * measured->celsius);
    put_number(line, "clock_mhz", one * measured->clock_mhz);
}

static void put_energy(row line, const bw_bench_case *measured, const bw_bench_energy *energy)
{
    char rails[1024] = "";
    for (int32_t i = 0; i < measured->rail_count; i++) {
        if (measured->rails[i].in_total) {
            bw_list_append(rails, sizeof rails, " + ", measured->rails[i].name);
        }
    }
    put_number(line, "joules", energy->joules);
    put_number(line, "joules_above_idle", energy->joules_above_idle);
    put_text(line, "rails", rails);
    put_text(line, "energy_note", energy->note);
}

/* `stage` is NULL for the whole case. */
static void put_row(row line, const bw_bench_results *results, const bw_bench_case *measured,
                    const bw_device_info *device, const bw_bench_stage *stage)
{
    const bw_bench_stage whole = {.seconds = measured->seconds,
                                  .samples = measured->samples,
                                  .sample_count = measured->sample_count,
                                  .energy = measured->energy};
    const bw_bench_stage *part = stage ? stage : &whole;
    put_subject(line, results, measured, device);
    put_text(line, "stage", part->name);
    put_text(line, "stage_variant", part->variant);
    put_number(line, "seconds", part->seconds);
    put_number(line, "flops", part->flops > 0 ? part->flops : NAN);
    put_number(line, "bytes", part->bytes > 0 ? part->bytes : NAN);
    put_whole(line, measured, !stage);
    put_energy(line, measured, &part->energy);
    fputs(line.heading ? "samples" : "", line.stream);
    for (int32_t i = 0; i < part->sample_count; i++) {
        fprintf(line.stream, "%s%.9g", i ? " " : "", part->samples[i]);
    }
    fputc('\n', line.stream);
}

bw_status bw_bench_csv_serialise(const bw_sink *sink, const void *subject, bw_error *error)
{
    (void)error;
    const bw_bench_results *results = subject;
    put_row((row){sink->stream, true}, results, &(bw_bench_case){0}, &(bw_device_info){0}, NULL);
    const row line = {sink->stream, false};
    for (int32_t i = 0; i < results->case_count; i++) {
        const bw_bench_case *measured = &results->cases[i];
        const bw_device_info *device = &results->devices[measured->device].info;
        put_row(line, results, measured, device, NULL);
        for (int32_t stage = 0; stage < measured->stage_count; stage++) {
            put_row(line, results, measured, device, &measured->stages[stage]);
        }
    }
    return BW_OK;
}
