/* A job's original form against the alternative that stands in for it. */
#include "host/text.h"
#include "src/report/sections/sections.h"

#include <math.h>

static const bw_style original_style = {0x444444, BW_SQUARE};
static const bw_style alternative_style = {0x6699cc, BW_CIRCLE};

typedef struct chain_chart {
    const bw_survey *survey;
    const bw_problem *form; /* the alternative */
    bool energy;
    bw_figure figure;
    bw_panel *panel;
    bw_tabular table;
} chain_chart;

/* NULL unless `entry` is a correct alternative whose original is correct too. */
static const bw_entry *original_of(const bw_survey *survey, const bw_entry *entry)
{
    const bw_bench_case *alternative = entry->measured;
    if (!bw_is_correct(alternative, BW_CASE_DEFAULT) || !alternative->alternative_to) {
        return NULL;
    }
    BW_EACH_ENTRY (survey, other) {
        const bw_bench_case *original = other->measured;
        if (other->platform == entry->platform && bw_is_correct(original, BW_CASE_DEFAULT) &&
            original->items == alternative->items && !strcmp(original->job, alternative->job) &&
            !strcmp(original->form, alternative->alternative_to) &&
            !strcmp(original->input, alternative->input)) {
            return other;
        }
    }
    return NULL;
}

static double cost_of(const chain_chart *chart, const bw_entry *entry)
{
    return 1e3 * (chart->energy ? bw_joules_of(entry->measured) : entry->measured->seconds);
}

static void draw_pair(chain_chart *chart, const bw_entry *original, const bw_entry *alternative,
                      const char *label)
{
    bw_draft *draft = chart->survey->draft;
    const double before = cost_of(chart, original), after = cost_of(chart, alternative);
    const double differing = 100 * alternative->measured->differing_share;
    if (chart->energy) {
        bw_note_rails(&chart->figure, original->platform, original->measured);
        bw_note_rails(&chart->figure, original->platform, alternative->measured);
    }
    if (isnan(before + after)) {
        bw_panel_row(chart->panel, (bw_figure_row){.label = label, .remark = BW_NOT_MEASURED});
        return;
    }
    const char *note = bw_draft_text(draft, isnan(differing) ? "%.1f×" : "%.1f×, %.2f%% differ",
                                     before / after, differing);
    const double y = bw_panel_row(chart->panel, (bw_figure_row){.label = label, .note = note});
    bw_panel_line(chart->panel, (bw_style){BW_GREY, BW_LINE}, before, y, after, y);
    bw_panel_point(chart->panel, original_style, before, y, NULL);
    bw_panel_point(chart->panel, alternative_style, after, y, NULL);
    bw_figure_key(&chart->figure, original_style,
                  bw_draft_text(draft, "original: %s", original->problem->name));
    bw_figure_key(&chart->figure, alternative_style,
                  bw_draft_text(draft, "alternative: %s", alternative->problem->name));
}

static void list_pair(chain_chart *chart, const bw_entry *original, const bw_entry *alternative)
{
    bw_tabular *table = &chart->table;
    const double before = cost_of(chart, original), after = cost_of(chart, alternative);
    bw_tabular_text(table, original->platform->label);
    bw_tabular_text(table, original->problem->input);
    bw_tabular_number(table, before, BW_NOT_MEASURED);
    bw_tabular_number(table, after, BW_NOT_MEASURED);
    bw_tabular_number(table, before / after, NULL);
    bw_tabular_number(table, 100 * alternative->measured->differing_share, BW_NOT_MEASURED);
    if (chart->energy) {
        bw_tabular_text(table, bw_rails_of(table->draft, original->measured));
    }
}

/* The rows are one platform's inputs, or else the platforms on the main input. */
static void fill_chart(chain_chart *chart)
{
    const bw_survey *survey = chart->survey;
    const bool alone = survey->platform_count == 1;
    const bw_axis axis = {chart->energy ? "Energy (mJ)" : "Time (ms)", .logarithmic = true};
    chart->figure.banded = true;
    chart->panel = bw_figure_panel(
        &chart->figure, alone ? survey->platforms->label : chart->form->input, axis, (bw_axis){0});
    BW_EACH_PLATFORM (survey, platform) {
        BW_EACH_ENTRY (survey, entry) {
            const bool belongs = entry->platform == platform && entry->problem->main == chart->form;
            const bw_entry *original = belongs ? original_of(survey, entry) : NULL;
            if (original) {
                list_pair(chart, original, entry);
            }
            if (original && (alone || entry->problem == chart->form)) {
                draw_pair(chart, original, entry, alone ? entry->problem->input : platform->label);
            }
        }
    }
}

void bw_write_chains(bw_page *page, const bw_survey *survey)
{
    const int32_t figures = page->figures;
    BW_EACH_MAIN_PROBLEM (survey, form) {
        for (int energy = 0; energy <= 1; energy++) {
            chain_chart chart = {survey, form, energy, .figure = bw_figure_begin(page->draft, 1)};
            chart.table = bw_tabular_begin(
                page->draft, 1,
                energy ? "Device|Input|Original (mJ)|Alternative (mJ)|Ratio|Differing (%)|Rails"
                       : "Device|Input|Original (ms)|Alternative (ms)|Ratio|Differing (%)");
            fill_chart(&chart);
            if (!chart.panel || !chart.panel->marks.first) {
                continue;
            }
            if (page->figures == figures) {
                bw_page_heading(page, "Original against alternative");
                bw_page_paragraph(
                    page, "How many answers differ depends on the scene. The benchmark's built-in "
                          "ones are synthetic, and have only their sizes from HELICoiD's images.");
            }
            const char *measure = energy ? "Energy" : "Time";
            bw_page_figure(
                page,
                bw_draft_text(page->draft, "%s of original and alternative: %s", measure,
                              form->example->job),
                &chart.figure, &chart.table,
                bw_draft_text(page->draft,
                              "%s of the original and the alternative. Beside each pair are their "
                              "ratio, and the share of %s on which their answers differ.",
                              measure, bw_plural(page->draft, form->example->unit)));
        }
    }
}
