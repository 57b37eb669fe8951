/* Items per second and per joule, latency and memory. */
#include "src/report/sections/sections.h"

#include <math.h>

static void add_numbers(bw_tabular *table, const bw_entry *entry, bool energy)
{
    const bw_bench_case *measured = entry->measured;
    bw_tabular_subject(table, entry->problem, entry->platform);
    bw_tabular_count(table, measured->items);
    bw_tabular_text(table, measured->unit);
    if (energy) {
        const double joules = bw_joules_of(measured);
        bw_tabular_number(table, 1e3 * joules, BW_NOT_MEASURED);
        bw_tabular_number(table, 1e3 * measured->energy.joules_above_idle, NULL);
        bw_tabular_number(table, isnan(joules) ? NAN : measured->energy.mean_watts, NULL);
        bw_tabular_number(table, (double)measured->items / joules, NULL);
        bw_tabular_text(table, bw_rails_of(table->draft, measured));
    } else {
        bw_tabular_number(table, 1e3 * measured->seconds, NULL);
        bw_tabular_number(table, (double)measured->items / measured->seconds, NULL);
    }
}

static bw_tabular list_rates(const bw_survey *survey, bool energy)
{
    bw_tabular table = bw_tabular_begin(
        survey->draft, BW_SUBJECT_COLUMNS,
        energy ? BW_SUBJECT_HEADINGS
            "Items|Item|Energy (mJ)|Above idle (mJ)|Power (W)|Items per joule|Rails"
               : BW_SUBJECT_HEADINGS "Items|Item|Time (ms)|Items per second");
    BW_EACH_MAIN_PROBLEM (survey, form) {
        BW_EACH_PROBLEM (survey, problem) {
            BW_EACH_ENTRY (survey, entry) {
                if (problem->main == form && entry->problem == problem &&
                    bw_is_correct(entry->measured, BW_CASE_DEFAULT)) {
                    add_numbers(&table, entry, energy);
                }
            }
        }
    }
    return table;
}

static void add_row(bw_figure *figure, bw_panel *panel, const bw_survey *survey,
                    const bw_problem *problem, bool energy)
{
    const double y = panel->row_count;
    double best = 0;
    BW_EACH_PLATFORM (survey, platform) {
        const bw_bench_case *measured = bw_survey_default(survey, problem, platform);
        if (!measured) {
            continue;
        }
        const double rate =
            (double)measured->items / (energy ? bw_joules_of(measured) : measured->seconds);
        bw_panel_point(panel, platform->style, rate / 1e6,
                       y + bw_dodge(platform - survey->platforms, survey->platform_count), NULL);
        best = isfinite(rate) ? fmax(best, rate) : best;
        if (energy) {
            bw_note_rails(figure, platform, measured);
        }
    }
    const char *unit =
        bw_draft_text(survey->draft, "%s/%s", problem->example->unit, energy ? "J" : "s");
    bw_panel_row(panel, (bw_figure_row){
                            .label = problem->name,
                            .note = best > 0 ? bw_draft_quantity(survey->draft, best, unit) : NULL,
                            .remark = best > 0 ? NULL : BW_NOT_MEASURED});
}

static void write_rates(bw_page *page, const bw_survey *survey, bool energy)
{
    bw_figure figure = bw_figure_begin(page->draft, 1);
    figure.banded = true;
    figure.row_height = survey->platform_count > 2 ? 30 : 22;
    const char *item = NULL;
    BW_EACH_MAIN_PROBLEM (survey, problem) {
        item = !item || strcmp(item, problem->example->unit) == 0 ? problem->example->unit : "item";
    }
    const bw_axis axis = {bw_draft_text(page->draft, "Millions of %s per %s",
                                        bw_plural(page->draft, item ? item : "item"),
                                        energy ? "joule" : "second"),
                          .logarithmic = true};
    bw_panel *panel = bw_figure_panel(&figure, NULL, axis, (bw_axis){0});
    if (!panel) {
        return;
    }
    BW_EACH_PLATFORM (survey, platform) {
        bw_figure_key(&figure, platform->style, platform->label);
    }
    BW_EACH_MAIN_PROBLEM (survey, problem) {
        add_row(&figure, panel, survey, problem, energy);
    }
    if (panel->marks.first) {
        const bw_tabular table = list_rates(survey, energy);
        bw_page_figure(
            page, energy ? "Items per joule" : "Throughput", &figure, &table,
            bw_draft_text(page->draft, "%s%s The numbers cover every input.",
                          energy ? "Work done for a joule, idle power included."
                                 : "Throughput of each job.",
                          survey->platform_count > 1 ? " The best is on the right." : ""));
    }
}

static void write_latency(bw_page *page, const bw_survey *survey)
{
    bw_tabular table =
        bw_tabular_begin(page->draft, BW_SUBJECT_COLUMNS, BW_SUBJECT_HEADINGS "Time (µs)");
    BW_EACH_PROBLEM (survey, problem) {
        BW_EACH_PLATFORM (survey, platform) {
            const bw_bench_case *measured =
                bw_survey_attempt(survey, problem, platform, BW_CASE_LATENCY, NULL);
            if (bw_is_correct(measured, BW_CASE_LATENCY)) {
                bw_tabular_subject(&table, problem, platform);
                bw_tabular_number(&table, 1e6 * measured->seconds, NULL);
            }
        }
    }
    bw_page_table(page, "latency", &table, "Latency at a batch of one.");
}

static void write_summary(bw_page *page, const bw_survey *survey)
{
    bw_tabular table = bw_tabular_begin(page->draft, BW_SUBJECT_COLUMNS,
                                        BW_SUBJECT_HEADINGS
                                        "Time (ms)|First run (ms)|Host peak (MiB)|On device (MiB)");
    BW_EACH_MAIN_PROBLEM (survey, problem) {
        BW_EACH_PLATFORM (survey, platform) {
            const bw_bench_case *measured = bw_survey_default(survey, problem, platform);
            if (measured) {
                bw_tabular_subject(&table, problem, platform);
                bw_tabular_number(&table, 1e3 * measured->seconds, NULL);
                bw_tabular_number(&table, 1e3 * measured->prepare_seconds, NULL);
                bw_tabular_number(&table, measured->peak_host_bytes / 0x1p20, NULL);
                bw_tabular_number(&table, measured->device_bytes / 0x1p20, NULL);
            }
        }
    }
    bw_page_table(page, "time and memory", &table,
                  "Time and memory. The first run includes planning and any compiling, "
                  "and memory leaves out the input in host memory.");
}

void bw_write_throughput(bw_page *page, const bw_survey *survey)
{
    bw_page_heading(page, "Throughput");
    write_rates(page, survey, false);
    write_rates(page, survey, true);
    write_summary(page, survey);
    write_latency(page, survey);
}
