/* What was measured, on what, and what went wrong. */
#include "host/text.h"
#include "src/io/results/bench_file.h"
#include "src/report/sections/sections.h"

#include <math.h>

static int32_t count_faults(const bw_survey *survey)
{
    int32_t faults = 0;
    BW_EACH_ENTRY (survey, entry) {
        faults += entry->measured->verdict != BW_CASE_CORRECT;
    }
    return faults;
}

void bw_write_warnings(bw_page *page, const bw_survey *survey, bw_bench_report *report)
{
    bw_draft *draft = page->draft;
    const int64_t room = 2 + 2 * (int64_t)survey->file_count + survey->platform_count;
    const char **warnings = bw_draft_allocate(draft, room, sizeof *warnings);
    if (!warnings) {
        return;
    }
    int32_t count = 0;
    if (count_faults(survey)) {
        warnings[count++] =
            bw_draft_text(draft,
                          "%d of %d cases failed or gave a wrong result. Their times are left out, "
                          "and the section Checks lists them.",
                          count_faults(survey), survey->entry_count);
    }
    bool one_version = true;
    for (int32_t i = 0; i < survey->file_count; i++) {
        const bw_bench_results *results = &survey->results[i];
        one_version &= bw_same_text(results->bandwise_version, survey->results->bandwise_version);
        if (results->failure) {
            warnings[count++] = bw_draft_text(draft, "%s is from a benchmark that ended early: %s",
                                              survey->files[i], results->failure);
        }
        if (results->interrupted) {
            warnings[count++] = bw_draft_text(draft, "%s is from a benchmark that was interrupted.",
                                              survey->files[i]);
        }
    }
    if (!one_version) {
        warnings[count++] = "The results are from different versions of bandwise.";
    }
    BW_EACH_PLATFORM (survey, platform) {
        if (platform->superseded) {
            warnings[count++] = bw_draft_text(
                draft,
                "%s has %d cases more than once, and the latest are shown. --separate shows each "
                "file's devices apart.",
                platform->label, platform->superseded);
        }
    }
    for (int32_t i = 0; i < count; i++) {
        bw_page_warning(page, warnings[i]);
    }
    report->warnings = warnings;
    report->warning_count = count;
}

/* Of a case with energy, or else of any default case, which may say why it has none. */
static const char *platform_rails(const bw_survey *survey, const bw_platform *platform)
{
    const bw_bench_case *best = NULL;
    BW_EACH_ENTRY (survey, entry) {
        if (entry->platform == platform && bw_is_correct(entry->measured, BW_CASE_DEFAULT) &&
            (!best || (!bw_has_energy(best) && bw_has_energy(entry->measured)))) {
            best = entry->measured;
        }
    }
    return best ? bw_rails_of(survey->draft, best) : BW_NOT_MEASURED ": no job ran";
}

void bw_write_devices(bw_page *page, const bw_survey *survey)
{
    bw_tabular table = bw_tabular_begin(page->draft, 0,
                                        "Device|Back end|Compute units|Bandwidth (GB/s)|"
                                        "Peak (GFLOP/s)|Power mode|Energy rails");
    BW_EACH_PLATFORM (survey, platform) {
        bw_tabular_text(&table, platform->label);
        bw_tabular_text(&table, platform->device->info.backend);
        bw_tabular_count(&table, platform->device->info.compute_units);
        bw_tabular_number(&table, platform->bytes_per_second / 1e9, BW_NOT_MEASURED);
        bw_tabular_number(&table, platform->flops_per_second / 1e9, BW_NOT_MEASURED);
        bw_tabular_text(&table, platform->results->machine.power_mode);
        bw_tabular_text(&table, platform_rails(survey, platform));
    }
    bw_page_table(page, "devices", &table,
                  "The devices, with their measured memory bandwidth and float32 peak rate.");
}

static void write_faults(bw_page *page, const bw_survey *survey)
{
    bw_tabular table =
        bw_tabular_begin(page->draft, BW_SUBJECT_COLUMNS, BW_SUBJECT_HEADINGS "Case|Verdict|Cause");
    BW_EACH_ENTRY (survey, entry) {
        const bw_bench_case *measured = entry->measured;
        if (measured->verdict != BW_CASE_CORRECT) {
            bw_tabular_subject(&table, entry->problem, entry->platform);
            bw_tabular_text(&table, measured->variant
                                        ? bw_draft_join(page->draft, measured->operation, "=",
                                                        measured->variant)
                                        : bw_bench_kind_names[measured->kind]);
            bw_tabular_text(&table, bw_bench_verdict_names[measured->verdict]);
            bw_tabular_text(&table, measured->check);
        }
    }
    bw_page_table(page, "faults", &table, "Cases that failed or gave a wrong result.");
}

void bw_write_checks(bw_page *page, const bw_survey *survey)
{
    bw_page_heading(page, "Checks");
    bw_page_paragraph(page, bw_draft_text(page->draft, "%d of %d cases passed their check.",
                                          survey->entry_count - count_faults(survey),
                                          survey->entry_count));
    write_faults(page, survey);
    bw_tabular table = bw_tabular_begin(page->draft, 1, "File|Left out|Reason|To measure it");
    for (int32_t i = 0; i < survey->file_count; i++) {
        const bw_bench_results *results = &survey->results[i];
        BW_EACH (bw_bench_omission, omission, results->omissions, results->omission_count) {
            bw_tabular_text(&table, survey->files[i]);
            bw_tabular_text(&table, omission->what);
            bw_tabular_text(&table, omission->reason);
            bw_tabular_text(&table, omission->remedy);
        }
    }
    bw_page_table(page, "omissions", &table, "What the benchmarks left out.");
}

/* Such as "41 to 58 °C": the highest reading in that unit as the benchmark began, and as it ended.
 */
static const char *highest_readings(bw_draft *draft, const bw_bench_machine *machine,
                                    const char *unit, const char *symbol)
{
    double start = NAN, end = NAN;
    BW_EACH (bw_bench_reading, reading, machine->readings, machine->reading_count) {
        if (strcmp(reading->unit, unit) == 0) {
            start = fmax(start, reading->start);
            end = fmax(end, reading->end);
        }
    }
    return isnan(start + end) ? BW_NOT_MEASURED
                              : bw_draft_text(draft, "%.0f, then %.0f %s", start, end, symbol);
}

static void add_fact(bw_tabular *table, const char *file, const char *fact, const char *value)
{
    if (value) {
        bw_tabular_text(table, file);
        bw_tabular_text(table, fact);
        bw_tabular_text(table, value);
    }
}

static void add_machine(bw_tabular *table, const char *file, const bw_bench_results *results)
{
    bw_draft *draft = table->draft;
    const bw_bench_machine *machine = &results->machine;
    add_fact(table, file, "Machine",
             bw_draft_text(draft, "%s: %s, %s, %d cores, %.1f GiB", machine->name, machine->system,
                           machine->architecture, machine->cores,
                           (double)machine->memory / 0x1p30));
    add_fact(table, file, "Board", machine->board);
    add_fact(table, file, "Processor", machine->processor);
    BW_EACH (bw_bench_device, device, results->devices, results->device_count) {
        const bw_device_info *info = &device->info;
        add_fact(table, file, "Device",
                 bw_draft_text(draft, "%s: %s, driver %s, %d MHz, %.1f GiB", info->name,
                               info->backend, info->driver, info->clock_mhz,
                               (double)info->memory / 0x1p30));
    }
    add_fact(table, file, "Power mode", machine->power_mode);
    add_fact(table, file, "Governor", machine->governor);
    add_fact(table, file, "Memory for data", bw_memory_limit_of(draft, results));
    add_fact(table, file, "Hottest sensor", highest_readings(draft, machine, "celsius", "°C"));
    add_fact(table, file, "Fastest clock", highest_readings(draft, machine, "MHz", "MHz"));
    add_fact(table, file, "Load before",
             isnan(machine->load_average) ? NULL : bw_draft_number(draft, machine->load_average));
    add_fact(table, file, "Run",
             bw_draft_text(draft, "%s, for %.0f s, bandwise %s", results->date, results->seconds,
                           results->bandwise_version));
}

static void write_inputs(bw_page *page, const bw_survey *survey)
{
    bw_tabular table = bw_tabular_begin(page->draft, 0, "Job|Input|Items|Item");
    BW_EACH_MAIN_PROBLEM (survey, problem) {
        bw_tabular_text(&table, problem->name);
        bw_tabular_text(&table, problem->example->input);
        bw_tabular_count(&table, problem->example->items);
        bw_tabular_text(&table, problem->example->unit);
    }
    bw_page_table(page, "inputs", &table, "The input of each job, wherever a figure names none.");
}

void bw_write_machines(bw_page *page, const bw_survey *survey)
{
    bw_page_heading(page, "Machines and inputs");
    bw_tabular table = bw_tabular_begin(page->draft, 2, "File|Fact|Value");
    for (int32_t i = 0; i < survey->file_count; i++) {
        add_machine(&table, survey->files[i], &survey->results[i]);
    }
    bw_page_table(page, "machines", &table,
                  "Each machine, with its temperature and clock as the benchmark began and ended.");
    write_inputs(page, survey);
}
