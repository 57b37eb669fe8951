/* Task against data against library GEMM, for whole jobs and for each operation. */
#include "host/numbers.h"
#include "host/text.h"
#include "src/report/sections/sections.h"

#include <math.h>

/* Paul Tol's high-contrast set, which also prints in grey, and his teal. */
const bw_strategy_look bw_strategy_looks[BW_SHOWN_STRATEGIES] = {
    {"task", "task", {0x004488, BW_CIRCLE}},           {"data", "data", {0xddaa33, BW_SQUARE}},
    {"blas", "library GEMM", {0xbb5566, BW_TRIANGLE}}, {"dense", "dense", {0x44aa99, BW_DIAMOND}},
    {"default", "default", {BW_INK, BW_RING}},
};

bool bw_same_variants(const bw_bench_case *one, const bw_bench_case *other)
{
    bool same = one->stage_count == other->stage_count;
    BW_EACH (bw_bench_stage, stage, one->stages, one->stage_count) {
        const bw_bench_stage *twin = bw_bench_case_stage(other, stage->name);
        same &= twin && !strcmp(stage->variant, twin->variant) &&
                !strcmp(stage->parameters, twin->parameters);
    }
    return same;
}

/* A row: a whole job, or with `operation`, that stage of it. */
typedef struct contest {
    const bw_problem *problem;
    const char *operation;
} contest;

/* The default was timed earlier than the row's cases, which took turns. So if one of them has its
 * variants, that one stands for it, and a machine's drift isn't taken for a difference. */
static const bw_bench_case *default_in(const bw_survey *survey, const bw_platform *platform,
                                       contest row)
{
    const bw_bench_case *usual =
        bw_survey_attempt(survey, row.problem, platform, BW_CASE_DEFAULT, NULL);
    BW_EACH_ENTRY (survey, entry) {
        const bw_bench_case *forced = entry->measured;
        if (entry->problem == row.problem && entry->platform == platform &&
            bw_is_correct(usual, BW_CASE_DEFAULT) &&
            bw_is_correct(forced, row.operation ? BW_CASE_VARIANT : BW_CASE_STRATEGY) &&
            bw_same_text(forced->operation, row.operation) && bw_same_variants(usual, forced)) {
            return forced;
        }
    }
    return usual;
}

const bw_bench_case *bw_strategy_attempt(const bw_survey *survey, const bw_problem *problem,
                                         const bw_platform *platform, const bw_strategy_look *look)
{
    return look == &bw_strategy_looks[BW_FORCED_STRATEGIES]
               ? default_in(survey, platform, (contest){problem, NULL})
               : bw_survey_attempt(survey, problem, platform, BW_CASE_STRATEGY, look->name);
}

void bw_key_strategies(bw_figure *figure, const bw_survey *survey)
{
    bool has_dense = false;
    BW_EACH_ENTRY (survey, entry) {
        has_dense |= bw_same_text(entry->measured->variant, "dense");
    }
    BW_EACH (bw_strategy_look, look, &bw_strategy_looks[0], BW_SHOWN_STRATEGIES) {
        if (has_dense || strcmp(look->name, "dense") != 0) {
            bw_figure_key(figure, look->style, look->label);
        }
    }
}

typedef struct strategy_chart {
    const bw_survey *survey;
    bw_bench_kind kind;
    contest *rows;
    int32_t row_count;
} strategy_chart;

/* NaN if the case is absent or wasn't correct. */
static double seconds_in(contest row, const bw_bench_case *measured)
{
    if (!measured || measured->verdict != BW_CASE_CORRECT) {
        return NAN;
    }
    const bw_bench_stage *stage = bw_bench_case_stage(measured, row.operation);
    return !row.operation ? measured->seconds : stage && stage->seconds > 0 ? stage->seconds : NAN;
}

static bool forces(const bw_bench_case *measured, contest row, const char *strategy)
{
    const bw_bench_stage *stage = bw_bench_case_stage(measured, row.operation);
    return measured->variant && bw_same_text(measured->operation, row.operation) &&
           strcmp(stage ? stage->strategy : measured->variant, strategy) == 0;
}

static void add_row(const bw_survey *survey, bw_panel *panel, const bw_platform *platform,
                    contest row)
{
    double seconds[BW_SHOWN_STRATEGIES];
    double fastest = seconds[BW_FORCED_STRATEGIES] =
        seconds_in(row, default_in(survey, platform, row));
    for (int i = 0; i < BW_FORCED_STRATEGIES; i++) {
        seconds[i] = NAN;
        BW_EACH_ENTRY (survey, entry) {
            if (entry->platform == platform && entry->problem == row.problem &&
                forces(entry->measured, row, bw_strategy_looks[i].name)) {
                seconds[i] = fmin(seconds[i], seconds_in(row, entry->measured));
            }
        }
        fastest = fmin(fastest, seconds[i]);
    }
    const bool ran = fastest > 0;
    const double y = bw_panel_row(
        panel,
        (bw_figure_row){.label = row.operation ? row.operation : row.problem->name,
                        .note = ran ? bw_draft_quantity(survey->draft, fastest, "s") : NULL,
                        .remark = ran ? NULL : bw_survey_absence(survey, row.problem, platform)});
    for (int i = 0; i < BW_SHOWN_STRATEGIES; i++) {
        bw_panel_point(panel, bw_strategy_looks[i].style, seconds[i] / fastest, y, NULL);
    }
}

static int32_t count_cases(const strategy_chart *chart, contest row)
{
    int32_t count = 0;
    BW_EACH_ENTRY (chart->survey, entry) {
        count += entry->problem == row.problem && bw_is_correct(entry->measured, chart->kind) &&
                 bw_same_text(entry->measured->operation, row.operation);
    }
    return count;
}

/* One for each form or operation, on the problem that has the most of its cases. */
static void choose_rows(strategy_chart *chart)
{
    BW_EACH_ENTRY (chart->survey, entry) {
        if (!bw_is_correct(entry->measured, chart->kind)) {
            continue;
        }
        const contest found = {entry->problem, entry->measured->operation};
        contest *row = chart->rows;
        while (row < chart->rows + chart->row_count &&
               (found.operation ? !bw_same_text(row->operation, found.operation)
                                : row->problem->main != found.problem->main)) {
            row++;
        }
        if (row == chart->rows + chart->row_count) {
            chart->rows[chart->row_count++] = found;
        } else if (row->problem != found.problem) {
            const int32_t gain = count_cases(chart, found) - count_cases(chart, *row);
            const bool is_main = found.problem == row->problem->main;
            *row = gain > 0 || (gain == 0 && is_main) ? found : *row;
        }
    }
}

static void add_numbers(bw_tabular *table, const bw_entry *entry, bool is_drawn)
{
    const bw_bench_case *measured = entry->measured;
    const bw_bench_stage *stage =
        measured->operation ? bw_bench_case_stage(measured, measured->operation) : NULL;
    bw_tabular_subject(table, entry->problem, entry->platform);
    if (measured->operation) {
        bw_tabular_text(table, measured->operation);
        bw_tabular_text(table, measured->variant);
        bw_tabular_text(table, stage ? stage->strategy : NULL);
        bw_tabular_number(table, stage ? 1e3 * stage->seconds : NAN, NULL);
    } else {
        bw_tabular_text(table, measured->variant);
        bw_tabular_number(table, 1e3 * measured->seconds, NULL);
        bw_tabular_number(table, 1e3 * bw_joules_of(measured), BW_NOT_MEASURED);
        bw_tabular_text(table, bw_rails_of(table->draft, measured));
    }
    bw_tabular_text(table, is_drawn ? "yes" : "no");
}

static bw_tabular list_cases(const strategy_chart *chart)
{
    bw_tabular table = bw_tabular_begin(chart->survey->draft, BW_SUBJECT_COLUMNS,
                                        chart->kind == BW_CASE_VARIANT ? BW_SUBJECT_HEADINGS
                                            "Operation|Variant|Strategy|Time (ms)|In the figure"
                                                                       : BW_SUBJECT_HEADINGS
                                            "Strategy|Time (ms)|Energy (mJ)|Rails|In the figure");
    BW_EACH_PROBLEM (chart->survey, problem) {
        BW_EACH_ENTRY (chart->survey, entry) {
            if (entry->problem != problem || !bw_is_correct(entry->measured, chart->kind)) {
                continue;
            }
            bool is_drawn = false;
            BW_EACH (contest, row, chart->rows, chart->row_count) {
                is_drawn |= row->problem == problem &&
                            bw_same_text(row->operation, entry->measured->operation);
            }
            add_numbers(&table, entry, is_drawn);
        }
    }
    return table;
}

static void write_chart(bw_page *page, const strategy_chart *chart, const char *name,
                        const char *caption)
{
    bw_figure figure = bw_figure_begin(page->draft, 3);
    figure.banded = figure.same_rows = figure.same_x_range = true;
    figure.row_height = 19;
    bw_key_strategies(&figure, chart->survey);
    const bw_axis axis = {"Time ÷ fastest", .logarithmic = true, .low = 0.8, .high = 2};
    BW_EACH (bw_platform, platform, chart->survey->platforms,
             chart->row_count ? chart->survey->platform_count : 0) {
        bw_panel *panel = bw_figure_panel(&figure, platform->label, axis, (bw_axis){0});
        BW_EACH (contest, row, chart->rows, chart->row_count) {
            add_row(chart->survey, panel, platform, *row);
        }
    }
    const bw_tabular table = list_cases(chart);
    bw_page_figure(page, name, &figure, &table, caption);
}

void bw_write_strategies(bw_page *page, const bw_survey *survey)
{
    strategy_chart charts[] = {{survey, .kind = BW_CASE_STRATEGY},
                               {survey, .kind = BW_CASE_VARIANT}};
    for (int i = 0; i < BW_COUNT(charts); i++) {
        charts[i].rows = bw_draft_allocate(page->draft, survey->entry_count, sizeof(contest));
        if (charts[i].rows) {
            choose_rows(&charts[i]);
        }
    }
    if (charts[0].row_count + charts[1].row_count == 0) {
        return;
    }
    bw_page_heading(page, "Strategies");
    bw_page_paragraph(page,
                      "With the task strategy a work-item does a whole task, and with the data "
                      "strategy a work-group shares one. The library GEMM is CLBlast's or "
                      "cuBLAS's. With dense, which only terrain has, overlapping tasks share their "
                      "work. The fastest time is beside each row.");
    write_chart(page, &charts[0], "Strategies by job",
                "Whole jobs, with one strategy forced on every operation that has it.");
    write_chart(page, &charts[1], "Strategies by operation",
                "Each operation, with the fastest variant of each strategy.");
}
