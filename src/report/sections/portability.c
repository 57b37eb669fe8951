/* Pennycook, Sewall and Lee's performance portability. Their application is one strategy, or the
 * default choice of variants; their problem is a job on one input. */
#include "src/report/sections/sections.h"

#include <math.h>

typedef struct efficiency {
    double application, architectural; /* 0: unsupported. NaN: not known */
} efficiency;

/* A case isn't beaten by a luckier timing of its own variants. */
static double fastest_seconds(const bw_survey *survey, const bw_problem *problem,
                              const bw_platform *platform, const bw_bench_case *own)
{
    double fastest = own->seconds;
    BW_EACH_ENTRY (survey, entry) {
        if (entry->problem == problem && entry->platform == platform &&
            entry->measured->verdict == BW_CASE_CORRECT &&
            !bw_same_variants(own, entry->measured)) {
            fastest = fmin(fastest, entry->measured->seconds);
        }
    }
    return fastest;
}

/* Whether the benchmark found that the strategy can't run, as when there is no GEMM library. */
static bool is_unsupported(const bw_survey *survey, const bw_problem *problem,
                           const bw_platform *platform, const char *strategy)
{
    BW_EACH_ENTRY (survey, entry) {
        const bw_bench_case *measured = entry->measured;
        const bool belongs = entry->problem == problem && entry->platform == platform;
        BW_EACH (bw_bench_omission, left, entry->results->omissions,
                 belongs ? entry->results->omission_count : 0) {
            if (bw_same_text(left->strategy, strategy) && left->device == measured->device &&
                bw_same_text(left->job, measured->job) &&
                bw_same_text(left->form, measured->form) &&
                bw_same_text(left->input, measured->input)) {
                return true;
            }
        }
    }
    return false;
}

static efficiency efficiency_of(const bw_survey *survey, const bw_problem *problem,
                                const bw_platform *platform, const bw_strategy_look *look)
{
    const bw_bench_case *measured = bw_strategy_attempt(survey, problem, platform, look);
    if (!measured || measured->verdict != BW_CASE_CORRECT) {
        return measured || is_unsupported(survey, problem, platform, look->name)
                   ? (efficiency){0, 0}
                   : (efficiency){NAN, NAN};
    }
    double roof_seconds = 0;
    BW_EACH (bw_bench_stage, stage, measured->stages, measured->stage_count) {
        roof_seconds += fmax(0, bw_roof_seconds(platform, stage));
    }
    return (efficiency){fastest_seconds(survey, problem, platform, measured) / measured->seconds,
                        roof_seconds > 0 ? fmin(1, roof_seconds / measured->seconds) : NAN};
}

/* One zero makes the harmonic mean 0, whatever else isn't known. */
static double add_reciprocal(double sum, double value)
{
    return isinf(sum) || value == 0 ? INFINITY : sum + 1 / value;
}

/* Its `devices` are 0 if the strategy was tried on none. */
static bw_portability score(const bw_survey *survey, const bw_problem *problem,
                            const bw_strategy_look *look, bw_tabular *table)
{
    bw_portability result = {problem->name,
                             bw_draft_text(survey->draft, "%s", problem->example->input),
                             .strategy = look->name};
    bool tried = false;
    BW_EACH_PLATFORM (survey, platform) {
        tried |= bw_strategy_attempt(survey, problem, platform, look) ||
                 is_unsupported(survey, problem, platform, look->name);
    }
    efficiency sums = {0, 0};
    BW_EACH (bw_platform, platform, survey->platforms, tried ? survey->platform_count : 0) {
        if (bw_survey_attempt(survey, problem, platform, BW_CASE_DEFAULT, NULL)) {
            const efficiency here = efficiency_of(survey, problem, platform, look);
            sums.application = add_reciprocal(sums.application, here.application);
            sums.architectural = add_reciprocal(sums.architectural, here.architectural);
            result.devices++;
            bw_tabular_text(table, problem->name);
            bw_tabular_text(table, look->label);
            bw_tabular_text(table, platform->label);
            bw_tabular_number(table, 100 * here.application, BW_NOT_MEASURED);
            bw_tabular_number(table, 100 * here.architectural, BW_NOT_MEASURED);
        }
    }
    result.application = result.devices / sums.application;
    result.architectural = result.devices / sums.architectural;
    return result;
}

typedef struct score_board {
    bw_figure figure;
    bw_panel *application, *architectural;
    bw_tabular efficiencies, table;
    bw_portability *scores;
    int32_t count;
} score_board;

static void add_problem(score_board *board, const bw_survey *survey, const bw_problem *problem)
{
    bw_draft *draft = survey->draft;
    const bw_figure_row row = {.label = problem->platforms == survey->platform_count
                                            ? problem->name
                                            : bw_draft_text(draft, "%s (%d of %d devices)",
                                                            problem->name, problem->platforms,
                                                            survey->platform_count)};
    const double y = bw_panel_row(board->application, row);

    bw_tabular_text(&board->table, problem->name);
    bw_tabular_count(&board->table, problem->platforms);
    bw_portability found[BW_SHOWN_STRATEGIES];
    for (int i = 0; i < BW_SHOWN_STRATEGIES; i++) {
        const bw_strategy_look *look = &bw_strategy_looks[i];
        found[i] = score(survey, problem, look, &board->efficiencies);
        if (found[i].devices) {
            board->scores[board->count++] = found[i];
        }
        bw_panel_point(board->application, look->style, 100 * found[i].application, y, NULL);
        bw_panel_point(board->architectural, look->style, 100 * found[i].architectural, y, NULL);
        bw_tabular_number(&board->table, 100 * found[i].application, NULL);
    }
    bool known = false;
    for (int i = 0; i < BW_SHOWN_STRATEGIES; i++) {
        bw_tabular_number(&board->table, 100 * found[i].architectural, NULL);
        known |= !isnan(found[i].architectural);
    }
    bw_panel_row(
        board->architectural,
        (bw_figure_row){.label = row.label, .remark = known ? NULL : "roofs or work not known"});
}

void bw_write_portability(bw_page *page, const bw_survey *survey, bw_bench_report *report)
{
    bw_draft *draft = page->draft;
    score_board board = {
        .figure = bw_figure_begin(draft, 2),
        .efficiencies = bw_tabular_begin(draft, 2,
                                         "Job|Strategy|Device|Application efficiency (%)|"
                                         "Architectural efficiency (%)"),
        .table =
            bw_tabular_begin(draft, 0,
                             "Job|Devices|App. task|App. data|App. GEMM|App. dense|App. default|"
                             "Arch. task|Arch. data|Arch. GEMM|Arch. dense|Arch. default"),
        .scores = bw_draft_allocate(draft, (int64_t)survey->problem_count * BW_SHOWN_STRATEGIES,
                                    sizeof *board.scores)};
    if (!board.scores || !bw_survey_next_main(survey, NULL)) {
        return;
    }
    board.figure.banded = board.figure.same_rows = true;
    bw_key_strategies(&board.figure, survey);
    const bw_axis axis = {"Performance portability (%)", .high = 100};
    board.application =
        bw_figure_panel(&board.figure, "By application efficiency", axis, (bw_axis){0});
    board.architectural =
        bw_figure_panel(&board.figure, "By architectural efficiency", axis, (bw_axis){0});
    BW_EACH_MAIN_PROBLEM (survey, problem) {
        add_problem(&board, survey, problem);
    }
    bw_page_heading(page, "Performance portability");
    bw_page_paragraph(
        page,
        "Pennycook's score is the harmonic mean of an efficiency over a set of devices, and 0 "
        "if any of them can't run the job correctly. The set is the devices on which the job "
        "was benchmarked. Application efficiency is the fastest time of any case on a device "
        "over this one's, leaving out other timings of the same variants. Architectural efficiency "
        "is the least time that the roofline allows "
        "over this one's, transfers included.");
    if (survey->platform_count == 1) {
        bw_page_paragraph(page, "With one device, the score is just that device's efficiency.");
    }
    bw_page_figure(page, "Portability", &board.figure, &board.efficiencies,
                   "Performance portability of each strategy, and of the default, which picks "
                   "variants for each device.");
    bw_page_table(page, "portability scores", &board.table,
                  "The scores in percent, by application and architectural efficiency. A dash is a "
                  "strategy that the job lacks, or that wasn't measured on every device.");
    report->scores = board.scores;
    report->score_count = board.count;
}
