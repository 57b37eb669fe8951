/* The spread of the samples behind each median. */
#include "host/numbers.h"
#include "src/report/sections/sections.h"

#include <math.h>

/* More samples than this are thinned in the figure, keeping the extremes. */
enum { MOST_DOTS = 40 };

/* Samples that lie so far apart would squeeze the rest on a linear axis. */
static bool has_outliers(const bw_survey *survey, const bw_platform *platform)
{
    bool found = false;
    BW_EACH_MAIN_PROBLEM (survey, problem) {
        const bw_bench_case *measured = bw_survey_default(survey, problem, platform);
        for (int32_t i = 0; measured && i < measured->sample_count; i++) {
            found |= measured->samples[i] > 3 * measured->seconds;
        }
    }
    return found;
}

static void add_samples(bw_panel *panel, bw_tabular *table, const bw_problem *problem,
                        const bw_platform *platform, const bw_bench_case *measured)
{
    const int32_t count = measured->sample_count, dots = (int32_t)bw_min(count, MOST_DOTS);
    double *sorted = bw_draft_allocate(table->draft, count, sizeof *sorted);
    if (!sorted) {
        return;
    }
    memcpy(sorted, measured->samples, (size_t)count * sizeof *sorted);
    bw_sort_doubles(sorted, count);
    const double median = measured->seconds;
    const double y =
        bw_panel_row(panel, (bw_figure_row){.label = problem->name,
                                            .note = bw_draft_text(table->draft, "%d", count)});
    bw_panel_bar(panel, 0xcccccc, bw_quantile(sorted, count, 0.25) / median,
                 bw_quantile(sorted, count, 0.75) / median, y, 0.75);
    for (int32_t i = 0; i < dots; i++) {
        const double sample = sorted[(int64_t)i * (count - 1) / bw_max(dots - 1, 1)];
        bw_panel_point(panel, (bw_style){platform->style.colour, BW_DOT}, sample / median,
                       y + 0.8 * bw_dodge((i + 1) % 3, 3), NULL);
    }
    bw_tabular_subject(table, problem, platform);
    bw_tabular_count(table, count);
    for (int quarter = 0; quarter <= 4; quarter++) {
        bw_tabular_number(table, 1e3 * bw_quantile(sorted, count, quarter / 4.0), NULL);
    }
}

void bw_write_spread(bw_page *page, const bw_survey *survey)
{
    bw_figure figure = bw_figure_begin(page->draft, 3);
    figure.same_rows = true;
    figure.row_height = 19;
    bw_tabular table =
        bw_tabular_begin(page->draft, 0,
                         BW_SUBJECT_HEADINGS "Samples|Fastest (ms)|Lower quartile (ms)|"
                                             "Median (ms)|Upper quartile (ms)|Slowest (ms)");
    BW_EACH_PLATFORM (survey, platform) {
        const bw_axis axis = {"Time ÷ median", has_outliers(survey, platform), 0.95, 1.05};
        bw_panel *panel = bw_figure_panel(&figure, platform->label, axis, (bw_axis){0});
        BW_EACH_MAIN_PROBLEM (survey, problem) {
            const bw_bench_case *measured = bw_survey_default(survey, problem, platform);
            if (measured && measured->sample_count) {
                add_samples(panel, &table, problem, platform, measured);
            } else {
                const char *why =
                    measured ? "no samples" : bw_survey_absence(survey, problem, platform);
                bw_panel_row(panel, (bw_figure_row){.label = problem->name, .remark = why});
            }
        }
    }
    if (!bw_tabular_is_empty(&table)) {
        bw_page_heading(page, "Spread");
        bw_page_figure(page, "Spread", &figure, &table,
                       "The samples behind each median, with their middle half in grey and their "
                       "number on the right.");
    }
}
