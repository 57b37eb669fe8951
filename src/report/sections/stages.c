/* Time and energy by stage: a figure for each job. */
#include "host/numbers.h"
#include "src/report/sections/sections.h"

#include <math.h>

/* Paul Tol's muted set, ordered so that neighbours differ in lightness too. */
static const uint32_t colours[] = {0x332288, 0x88ccee, 0x117733, 0xddcc77, 0x882255,
                                   0x44aa99, 0xcc6677, 0x999933, 0xaa4499};
#define OTHER_COLOUR 0xcccccc

/* Beyond this ratio the shortest bar would show nothing, so bars are shares of their own run. */
enum { WIDEST_RATIO = 25, MOST_STAGES = 128, COLOURS = BW_COUNT(colours) };

typedef struct stage_chart {
    const bw_survey *survey;
    const char *job;
    bool energy, has_other;
    const char *coloured[COLOURS]; /* stages, by colour */
    bw_figure figure;
    bw_tabular table;
} stage_chart;

/* One bar. */
typedef struct run {
    const bw_problem *problem;
    const bw_platform *platform;
    const bw_bench_case *measured;
} run;

static bool is_shown(const stage_chart *chart, const bw_entry *entry)
{
    return bw_is_main_default(entry) && strcmp(entry->measured->job, chart->job) == 0;
}

/* The place of a stage in a list that may have gaps, or -1. */
static int32_t place_of(const char *const *stages, int32_t count, const char *stage)
{
    for (int32_t i = 0; i < count; i++) {
        if (bw_same_text(stages[i], stage)) {
            return i;
        }
    }
    return -1;
}

static bool is_prominent(const stage_chart *chart, const char *name, double least_share)
{
    BW_EACH_ENTRY (chart->survey, entry) {
        const bw_bench_stage *stage =
            is_shown(chart, entry) ? bw_bench_case_stage(entry->measured, name) : NULL;
        if (stage && stage->seconds >= least_share * entry->measured->seconds) {
            return true;
        }
    }
    return false;
}

/* Those of all jobs that could get a colour, in order of first use. Returns their number. */
static int32_t list_stages(const bw_survey *survey, const char *names[MOST_STAGES])
{
    int32_t count = 0;
    BW_EACH_ENTRY (survey, entry) {
        const bw_bench_case *measured = entry->measured;
        BW_EACH (bw_bench_stage, stage, measured->stages,
                 bw_is_main_default(entry) ? measured->stage_count : 0) {
            if (stage->seconds >= measured->seconds / 100 && count < MOST_STAGES &&
                place_of(names, count, stage->name) < 0) {
                names[count++] = stage->name;
            }
        }
    }
    return count;
}

/* Colours the stages that take that share of some run; false if they are too many. A stage has the
 * same colour in every job, unless an earlier stage of the job has taken it. */
static bool colour_stages(stage_chart *chart, double least_share)
{
    const char *names[MOST_STAGES];
    const int32_t count = list_stages(chart->survey, names);
    memset(chart->coloured, 0, sizeof chart->coloured);
    for (int32_t i = 0; i < count; i++) {
        if (is_prominent(chart, names[i], least_share)) {
            const int32_t colour = chart->coloured[i % COLOURS]
                                       ? place_of(chart->coloured, COLOURS, NULL)
                                       : i % COLOURS;
            if (colour < 0) {
                return false;
            }
            chart->coloured[colour] = names[i];
        }
    }
    return true;
}

static double total_of(const stage_chart *chart, const bw_bench_case *measured)
{
    return !measured ? NAN : chart->energy ? bw_joules_of(measured) : measured->seconds;
}

static double part_of(const stage_chart *chart, const bw_bench_stage *stage)
{
    return chart->energy ? stage->energy.joules : stage->seconds;
}

static void add_numbers(stage_chart *chart, run bar, const bw_bench_stage *stage)
{
    bw_tabular *table = &chart->table;
    bw_tabular_subject(table, bar.problem, bar.platform);
    bw_tabular_text(table, stage->name);
    if (chart->energy) {
        bw_tabular_number(table, 1e3 * stage->energy.joules, BW_NOT_MEASURED);
        bw_tabular_number(table, 1e3 * stage->energy.joules_above_idle, NULL);
        bw_tabular_count(table, stage->energy.samples);
        bw_tabular_text(table, bw_rails_of(table->draft, bar.measured));
        bw_tabular_text(table, bw_has_energy(bar.measured) ? stage->energy.note : NULL);
    } else {
        bw_tabular_text(table, stage->variant);
        bw_tabular_number(table, 1e3 * stage->seconds, NULL);
        bw_tabular_number(table, 1e3 * stage->kernel_seconds, NULL);
        bw_tabular_number(table, 100 * stage->seconds / bar.measured->seconds, NULL);
    }
}

/* The stages' medians need not add up to the run's, so a bar that would be longer is shrunk. */
static void add_segments(stage_chart *chart, bw_panel *panel, run bar, double y, double length)
{
    const bw_bench_case *measured = bar.measured;
    double sum = 0, reached = 0;
    BW_EACH (bw_bench_stage, stage, measured->stages, measured->stage_count) {
        sum += fmax(0, part_of(chart, stage));
        add_numbers(chart, bar, stage);
    }
    const double scale = length / fmax(sum, total_of(chart, measured));
    BW_EACH (bw_bench_stage, stage, measured->stages, measured->stage_count) {
        const int32_t colour = place_of(chart->coloured, COLOURS, stage->name);
        if (colour >= 0 && part_of(chart, stage) > 0) {
            const double end = reached + scale * part_of(chart, stage);
            bw_panel_bar(panel, colours[colour], reached, end, y, 0.7);
            bw_figure_key(&chart->figure, (bw_style){colours[colour], BW_BAR}, stage->name);
            reached = end;
        }
    }
    bw_panel_bar(panel, OTHER_COLOUR, reached, length, y, 0.7);
    chart->has_other |= reached < 0.998 * length;
}

/* `unit` is what 1 on the axis stands for, or 0 for shares. */
static void add_bar(stage_chart *chart, bw_panel *panel, run bar, const char *label, double unit)
{
    const bw_bench_case *measured = bar.measured;
    const double total = total_of(chart, measured);
    bw_figure_row row = {.label = label};
    if (total > 0) {
        row.note = bw_draft_quantity(chart->survey->draft, total, chart->energy ? "J" : "s");
        add_segments(chart, panel, bar, bw_panel_row(panel, row), unit > 0 ? total / unit : 100);
    } else {
        row.remark = measured ? BW_NOT_MEASURED
                              : bw_survey_absence(chart->survey, bar.problem, bar.platform);
        bw_panel_row(panel, row);
    }
    if (measured) {
        add_numbers(chart, bar,
                    &(bw_bench_stage){"whole run", .seconds = measured->seconds,
                                      .kernel_seconds = NAN, .energy = measured->energy});
    }
    if (measured && chart->energy) {
        bw_note_rails(&chart->figure, bar.platform, measured);
    }
}

/* NULL if the job's bars have different inputs. */
static const char *shared_input(const stage_chart *chart)
{
    const char *input = NULL;
    BW_EACH_MAIN_PROBLEM (chart->survey, problem) {
        if (strcmp(problem->example->job, chart->job) == 0) {
            if (input && strcmp(input, problem->input) != 0) {
                return NULL;
            }
            input = problem->input;
        }
    }
    return input;
}

/* Of one problem on each platform, or if that is NULL, of all the job's on the only platform. */
static void add_panel(stage_chart *chart, const bw_problem *only)
{
    const bw_survey *survey = chart->survey;
    double least = INFINITY, most = 0;
    BW_EACH_ENTRY (survey, entry) {
        if (is_shown(chart, entry) && (!only || entry->problem == only)) {
            least = fmin(least, total_of(chart, entry->measured));
            most = fmax(most, total_of(chart, entry->measured));
        }
    }
    if (most == 0) {
        return;
    }
    const double unit = most > WIDEST_RATIO * least ? 0 : most < 2 ? 1e-3 : 1;
    static const char *const titles[][3] = {
        {"Share of the time (%)", "Time (ms)", "Time (s)"},
        {"Share of the energy (%)", "Energy (mJ)", "Energy (J)"}};
    const bw_axis axis = {.title = titles[chart->energy][(unit > 0) + (unit == 1)]};
    const char *input = only ? only->input : shared_input(chart);
    const char *subject = only ? only->name : survey->platforms->label;
    bw_panel *panel = bw_figure_panel(
        &chart->figure, input ? bw_draft_join(survey->draft, subject, ", ", input) : subject, axis,
        (bw_axis){0});
    BW_EACH_MAIN_PROBLEM (survey, problem) {
        const bool belongs = only ? problem == only : !strcmp(problem->example->job, chart->job);
        BW_EACH (bw_platform, platform, survey->platforms, belongs ? survey->platform_count : 0) {
            if (!input) {
                bw_figure_note(&chart->figure,
                               bw_draft_join(survey->draft, problem->name, " on ", problem->input));
            }
            const run bar = {problem, platform, bw_survey_default(survey, problem, platform)};
            add_bar(chart, panel, bar, only ? platform->label : problem->name, unit);
        }
    }
}

static void write_job(bw_page *page, const bw_survey *survey, const char *job, bool energy)
{
    bw_draft *draft = page->draft;
    stage_chart chart = {survey, job, energy, .figure = bw_figure_begin(draft, 1)};
    chart.table = bw_tabular_begin(
        draft, BW_SUBJECT_COLUMNS,
        energy ? BW_SUBJECT_HEADINGS "Stage|Energy (mJ)|Above idle (mJ)|Readings|Rails|Note"
               : BW_SUBJECT_HEADINGS "Stage|Variant|Time (ms)|Kernels (ms)|Share (%)");
    for (int percent = 1; percent < 100 && !colour_stages(&chart, percent / 100.0); percent++) {
    }
    if (survey->platform_count == 1) {
        chart.figure.row_height = 28;
        add_panel(&chart, NULL);
    }
    BW_EACH_MAIN_PROBLEM (survey, problem) {
        if (survey->platform_count > 1 && strcmp(problem->example->job, job) == 0) {
            add_panel(&chart, problem);
        }
    }
    if (chart.has_other) {
        bw_figure_key(&chart.figure, (bw_style){OTHER_COLOUR, BW_BAR},
                      energy ? "other, or too short for the sensor" : "other");
    }
    const char *measure = energy ? "Energy" : "Time";
    bw_page_figure(page, bw_draft_text(draft, "%s by stage: %s", measure, job), &chart.figure,
                   &chart.table,
                   bw_draft_text(draft, "%s of one run of %s, by stage%s.", measure, job,
                                 energy ? ", idle power included" : ""));
}

static void write_jobs(bw_page *page, const bw_survey *survey, bool energy)
{
    BW_EACH_MAIN_PROBLEM (survey, problem) {
        const bw_problem *first = bw_survey_next_main(survey, NULL);
        while (strcmp(first->example->job, problem->example->job) != 0) {
            first = bw_survey_next_main(survey, first);
        }
        if (first == problem) {
            write_job(page, survey, problem->example->job, energy);
        }
    }
}

void bw_write_stages(bw_page *page, const bw_survey *survey)
{
    bw_page_heading(page, "Time by stage");
    bw_page_paragraph(page, "A run goes from input in host memory to result in host memory, with "
                            "the variants that users get. Times are medians.");
    write_jobs(page, survey, false);
    bw_page_heading(page, "Energy by stage");
    const int32_t figures = page->figures;
    write_jobs(page, survey, true);
    bw_page_paragraph(page, page->figures > figures
                                ? "Devices whose rails cover different parts of a machine can't be "
                                  "compared joule for joule."
                                : "Energy was not measured for these jobs, so there is no figure "
                                  "of it, or of work per joule. Table 1 says why.");
}
