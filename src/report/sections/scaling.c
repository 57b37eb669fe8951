/* Scaling against one core. */
#include "src/report/sections/sections.h"

#include <math.h>

/* The form's case with a speed-up, on the main input if that has one; else NULL. */
static const bw_entry *scaled_entry(const bw_survey *survey, const bw_problem *form,
                                    const bw_platform *platform)
{
    const bw_entry *found = NULL;
    BW_EACH_ENTRY (survey, entry) {
        if (entry->platform == platform && entry->problem->main == form &&
            bw_is_correct(entry->measured, BW_CASE_DEFAULT) && entry->measured->speed_up > 0 &&
            (!found || entry->problem == form)) {
            found = entry;
        }
    }
    return found;
}

static void add_speed_up(bw_panel *panel, bw_tabular *table, const bw_entry *entry)
{
    const bw_bench_case *measured = entry->measured;
    const double efficiency = 100 * measured->efficiency;
    const char *note = bw_draft_text(table->draft, isnan(efficiency) ? "%.2f×" : "%.2f×, %.0f%%",
                                     measured->speed_up, efficiency);
    const double y =
        bw_panel_row(panel, (bw_figure_row){.label = entry->problem->name, .note = note});
    bw_panel_bar(panel, entry->platform->style.colour, 0, measured->speed_up, y, 0.6);
    bw_panel_line(panel, (bw_style){BW_GREY, BW_LINE}, measured->compute_units, y - 0.5,
                  measured->compute_units, y + 0.5);
    bw_tabular_subject(table, entry->problem, entry->platform);
    bw_tabular_count(table, measured->compute_units);
    bw_tabular_number(table, 1e3 * measured->seconds * measured->speed_up, NULL);
    bw_tabular_number(table, 1e3 * measured->seconds, NULL);
    bw_tabular_number(table, measured->speed_up, NULL);
    bw_tabular_number(table, efficiency, NULL);
}

void bw_write_scaling(bw_page *page, const bw_survey *survey)
{
    bw_figure figure = bw_figure_begin(page->draft, 2);
    figure.row_height = 19;
    bw_figure_key(&figure, (bw_style){BW_GREY, BW_LINE}, "the number of cores");
    bw_tabular table = bw_tabular_begin(
        page->draft, 0,
        BW_SUBJECT_HEADINGS "Cores|One core (ms)|All cores (ms)|Speed-up|Efficiency (%)");
    const bw_axis axis = {.title = "Speed-up over one core"};
    BW_EACH_PLATFORM (survey, platform) {
        bw_panel *panel = NULL;
        BW_EACH_MAIN_PROBLEM (survey, form) {
            const bw_entry *entry = scaled_entry(survey, form, platform);
            if (entry) {
                panel =
                    panel ? panel : bw_figure_panel(&figure, platform->label, axis, (bw_axis){0});
                add_speed_up(panel, &table, entry);
            }
        }
    }
    if (figure.panel_count) {
        bw_page_heading(page, "Scaling");
    }
    bw_page_figure(page, "Scaling", &figure, &table,
                   "Speed-up of each CPU over one of its cores, and that as a share of its cores.");
}
