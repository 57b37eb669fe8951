/* Several machines' results as one set, in which each case is found by problem and platform. */
#ifndef BW_REPORT_SURVEY_H
#define BW_REPORT_SURVEY_H

#include "src/report/page/figure.h"

#include <bandwise/bench_report.h>

#define BW_NOT_MEASURED "not measured"

/* A device in one machine and state. */
typedef struct bw_platform {
    const bw_bench_results *results; /* the latest that have it */
    const bw_bench_device *device;
    const char *file;
    const char *label; /* unlike any other's */
    bw_style style;
    double bytes_per_second, flops_per_second; /* the best of its results'; NaN if unknown */
    int32_t superseded;                        /* cases that later results have too */
} bw_platform;

/* One form of a job on one input. */
typedef struct bw_problem {
    const bw_bench_case *example; /* for its job, form, input, items and unit */
    const char *name;             /* of the job and form, and unlike that of any other group */
    const char *input;            /* the input's name, as short as it can be told from the others */
    /* A form's inputs of one series are a group. This stands for it: most platforms ran it. */
    const struct bw_problem *main;
    int32_t platforms; /* that have a default case of it */
} bw_problem;

typedef struct bw_entry {
    const bw_problem *problem;
    const bw_platform *platform;
    const bw_bench_case *measured;
    const bw_bench_results *results;
} bw_entry;

typedef struct bw_survey {
    bw_draft *draft;
    const bw_bench_results *results;
    const char *const *files;
    bw_platform *platforms;
    bw_problem *problems;
    bw_entry *entries;
    int32_t file_count, platform_count, problem_count, entry_count;
} bw_survey;

// clang-format off
#define BW_EACH(type, item, array, count)                                                          \
    for (const type *(item) = (array); (item) && (item) < (array) + (count); (item)++)
#define BW_EACH_PLATFORM(survey, item)                                                             \
    BW_EACH(bw_platform, item, (survey)->platforms, (survey)->platform_count)
#define BW_EACH_PROBLEM(survey, item)                                                              \
    BW_EACH(bw_problem, item, (survey)->problems, (survey)->problem_count)
#define BW_EACH_ENTRY(survey, item)                                                                \
    BW_EACH(bw_entry, item, (survey)->entries, (survey)->entry_count)
#define BW_EACH_MAIN_PROBLEM(survey, item)                                                         \
    for (const bw_problem *(item) = bw_survey_next_main(survey, NULL); (item);                     \
         (item) = bw_survey_next_main(survey, item))
// clang-format on

/* Completes a survey that has its draft and files. */
bw_status bw_survey_merge(bw_survey *survey, const bw_bench_report_options *options,
                          bw_error *error);

/* Gives each platform its label and style. */
bw_status bw_survey_name_platforms(bw_survey *survey, const bw_bench_report_options *options,
                                   bw_error *error);

/* Gives each problem its main one, and its names. */
void bw_survey_group_problems(bw_survey *survey);

/* The first if `after` is NULL; NULL after the last. */
const bw_problem *bw_survey_next_main(const bw_survey *survey, const bw_problem *after);

/* The case of any verdict, or NULL. `variant` is NULL unless the kind has one. */
const bw_bench_case *bw_survey_attempt(const bw_survey *survey, const bw_problem *problem,
                                       const bw_platform *platform, bw_bench_kind kind,
                                       const char *variant);

/* The default case if it is correct, else NULL. */
const bw_bench_case *bw_survey_default(const bw_survey *survey, const bw_problem *problem,
                                       const bw_platform *platform);

/* Why there is no correct default case, in a word or two. */
const char *bw_survey_absence(const bw_survey *survey, const bw_problem *problem,
                              const bw_platform *platform);

static inline bool bw_same_form(const bw_bench_case *one, const bw_bench_case *other)
{
    return bw_same_text(one->job, other->job) && bw_same_text(one->form, other->form);
}

static inline bool bw_is_correct(const bw_bench_case *measured, bw_bench_kind kind)
{
    return measured && measured->verdict == BW_CASE_CORRECT && measured->kind == kind;
}

static inline bool bw_is_main_default(const bw_entry *entry)
{
    return entry->problem == entry->problem->main &&
           bw_is_correct(entry->measured, BW_CASE_DEFAULT);
}

/* A sensor that read nothing at all has measured nothing. */
static inline bool bw_has_energy(const bw_bench_case *measured)
{
    return measured && measured->energy.joules > 0;
}

/* Of an item's name, such as "pixel" or "query". */
const char *bw_plural(bw_draft *draft, const char *unit);

/* Such as "within 32.0 MiB"; NULL if the benchmark had no limit. */
const char *bw_memory_limit_of(bw_draft *draft, const bw_bench_results *results);

/* NaN unless bw_has_energy(). */
double bw_joules_of(const bw_bench_case *measured);

/* The rails that a case's energy covers, or "not measured" and why. */
const char *bw_rails_of(bw_draft *draft, const bw_bench_case *measured);

/* Adds that to a figure's notes. */
void bw_note_rails(bw_figure *figure, const bw_platform *platform, const bw_bench_case *measured);

#endif
