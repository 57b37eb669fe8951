/* The sections of a report, in order. */
#ifndef BW_REPORT_SECTIONS_H
#define BW_REPORT_SECTIONS_H

#include "src/report/page/page.h"
#include "src/report/survey.h"

void bw_write_warnings(bw_page *page, const bw_survey *survey, bw_bench_report *report);
void bw_write_devices(bw_page *page, const bw_survey *survey);
void bw_write_stages(bw_page *page, const bw_survey *survey);
void bw_write_throughput(bw_page *page, const bw_survey *survey);
void bw_write_chains(bw_page *page, const bw_survey *survey);
void bw_write_strategies(bw_page *page, const bw_survey *survey);
void bw_write_rooflines(bw_page *page, const bw_survey *survey);
void bw_write_portability(bw_page *page, const bw_survey *survey, bw_bench_report *report);
void bw_write_sizes(bw_page *page, const bw_survey *survey, const bw_bench_report_options *options,
                    bw_bench_report *report);
void bw_write_scaling(bw_page *page, const bw_survey *survey);
void bw_write_spread(bw_page *page, const bw_survey *survey);
void bw_write_checks(bw_page *page, const bw_survey *survey);
void bw_write_machines(bw_page *page, const bw_survey *survey);

typedef struct bw_strategy_look {
    const char *name; /* as in results */
    const char *label;
    bw_style style;
} bw_strategy_look;

/* Those that can be forced, and last the default. */
enum { BW_FORCED_STRATEGIES = 4, BW_SHOWN_STRATEGIES };
extern const bw_strategy_look bw_strategy_looks[BW_SHOWN_STRATEGIES];

/* Adds them to a figure's key: dense, which few jobs have, only if some case has it. */
void bw_key_strategies(bw_figure *figure, const bw_survey *survey);

/* Whether two cases ran the same kernels, so that only noise or cores part their times. */
bool bw_same_variants(const bw_bench_case *one, const bw_bench_case *other);

/* The case of any verdict that ran a problem in that way, or NULL. */
const bw_bench_case *bw_strategy_attempt(const bw_survey *survey, const bw_problem *problem,
                                         const bw_platform *platform, const bw_strategy_look *look);

/* The least time in which a platform's roofs allow a stage's work; NaN if either isn't known. */
double bw_roof_seconds(const bw_platform *platform, const bw_bench_stage *stage);

/* How far from its row's middle one of several series goes, so that near values stay visible. */
static inline double bw_dodge(int64_t series, int32_t count)
{
    return count > 1 ? 0.5 * ((double)series / (count - 1) - 0.5) : 0;
}

/* The cells that open most tables' rows. */
#define BW_SUBJECT_HEADINGS "Job|Input|Device|"
enum { BW_SUBJECT_COLUMNS = 3 };

static inline void bw_tabular_subject(bw_tabular *table, const bw_problem *problem,
                                      const bw_platform *platform)
{
    bw_tabular_text(table, problem->name);
    bw_tabular_text(table, problem->input);
    bw_tabular_text(table, platform->label);
}

#endif
