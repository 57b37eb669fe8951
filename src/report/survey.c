#include "src/report/survey.h"
#include "host/text.h"

#include <math.h>

static bool same_platform(const bw_platform *known, const bw_bench_results *results,
                          const bw_device_info *device)
{
    const bw_bench_machine *one = &known->results->machine, *other = &results->machine;
    const bw_device_info *info = &known->device->info;
    return bw_same_text(one->name, other->name) && bw_same_text(one->board, other->board) &&
           bw_same_text(one->processor, other->processor) &&
           bw_same_text(one->power_mode, other->power_mode) &&
           bw_same_text(one->governor, other->governor) &&
           bw_same_text(known->results->bandwise_version, results->bandwise_version) &&
           known->results->memory_limit == results->memory_limit &&
           bw_same_text(info->backend, device->backend) && bw_same_text(info->name, device->name) &&
           bw_same_text(info->driver, device->driver) && info->index == device->index &&
           info->compute_units == device->compute_units;
}

/* The dates are in UTC, with the year first. Of two with one date, the last given is the later. */
static bool is_later(const bw_bench_results *results, const bw_bench_results *given_before)
{
    return strcmp(results->date, given_before->date) >= 0;
}

/* NULL if there are too many. */
static bw_platform *add_platform(bw_survey *survey, int32_t file, const bw_bench_device *device,
                                 int32_t mergeable)
{
    const bw_bench_results *results = &survey->results[file];
    bw_platform *platform = survey->platforms;
    while (platform < survey->platforms + mergeable &&
           !same_platform(platform, results, &device->info)) {
        platform++;
    }
    if (platform == survey->platforms + mergeable) {
        if (survey->platform_count == BW_MAX_REPORTED_DEVICES) {
            return NULL;
        }
        platform = &survey->platforms[survey->platform_count++];
        *platform = (bw_platform){results, .bytes_per_second = NAN, .flops_per_second = NAN};
    }
    if (is_later(results, platform->results)) {
        platform->results = results;
        platform->device = device;
        platform->file = survey->files[file];
    }
    if (device->bytes_per_second > 0 && device->flops_per_second > 0) {
        platform->bytes_per_second = fmax(platform->bytes_per_second, device->bytes_per_second);
        platform->flops_per_second = fmax(platform->flops_per_second, device->flops_per_second);
    }
    return platform;
}

/* A case that failed may not know its items. */
static bw_problem *add_problem(bw_survey *survey, const bw_bench_case *measured)
{
    bw_problem *problem = survey->problems;
    for (; problem < survey->problems + survey->problem_count; problem++) {
        const bw_bench_case *known = problem->example;
        if (bw_same_form(known, measured) && bw_same_text(known->input, measured->input) &&
            (known->items == measured->items || !known->items || !measured->items)) {
            problem->example = known->items ? known : measured;
            return problem;
        }
    }
    survey->problem_count++;
    const bool has_form = *measured->form && strcmp(measured->form, measured->job) != 0;
    problem->example = measured;
    problem->name = bw_draft_join(survey->draft, has_form ? measured->job : NULL, " ",
                                  has_form ? measured->form : measured->job);
    return problem;
}

static void add_entry(bw_survey *survey, bw_platform *platform, const bw_bench_results *results,
                      const bw_bench_case *measured)
{
    bw_problem *problem = add_problem(survey, measured);
    const bw_entry added = {problem, platform, measured, results};
    for (bw_entry *entry = survey->entries; entry < survey->entries + survey->entry_count;
         entry++) {
        if (entry->problem == problem && entry->platform == platform &&
            entry->measured->kind == measured->kind &&
            bw_same_text(entry->measured->operation, measured->operation) &&
            bw_same_text(entry->measured->variant, measured->variant)) {
            platform->superseded++;
            *entry = is_later(results, entry->results) ? added : *entry;
            return;
        }
    }
    survey->entries[survey->entry_count++] = added;
    problem->platforms += measured->kind == BW_CASE_DEFAULT;
}

static bw_status add_file(bw_survey *survey, int32_t file, bool separate, bw_error *error)
{
    const bw_bench_results *results = &survey->results[file];
    const int32_t mergeable = separate ? 0 : survey->platform_count;
    for (int32_t device = 0; device < results->device_count; device++) {
        bw_platform *platform = add_platform(survey, file, &results->devices[device], mergeable);
        if (!platform) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: a report has room for %d devices; make several reports",
                           survey->files[file], BW_MAX_REPORTED_DEVICES);
        }
        BW_EACH (bw_bench_case, measured, results->cases, results->case_count) {
            if (measured->device == device) {
                add_entry(survey, platform, results, measured);
            }
        }
    }
    return BW_OK;
}

bw_status bw_survey_merge(bw_survey *survey, const bw_bench_report_options *options,
                          bw_error *error)
{
    bw_draft *draft = survey->draft;
    int64_t cases = 0;
    BW_EACH (bw_bench_results, results, survey->results, survey->file_count) {
        cases += results->case_count;
    }
    survey->platforms = bw_draft_allocate(draft, BW_MAX_REPORTED_DEVICES, sizeof(bw_platform));
    survey->problems = bw_draft_allocate(draft, cases, sizeof(bw_problem));
    survey->entries = bw_draft_allocate(draft, cases, sizeof(bw_entry));
    if (!survey->platforms || !survey->problems || !survey->entries) {
        return BW_FAIL_MEMORY(error);
    }
    for (int32_t file = 0; file < survey->file_count; file++) {
        BW_TRY(add_file(survey, file, options->separate, error));
    }
    if (survey->entry_count == 0) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s: it has no cases%s; run `bandwise bench` again",
                       survey->files[0], survey->file_count > 1 ? ", nor have the others" : "");
    }
    bw_survey_group_problems(survey);
    return bw_survey_name_platforms(survey, options, error);
}

const bw_bench_case *bw_survey_attempt(const bw_survey *survey, const bw_problem *problem,
                                       const bw_platform *platform, bw_bench_kind kind,
                                       const char *variant)
{
    BW_EACH_ENTRY (survey, entry) {
        if (entry->problem == problem && entry->platform == platform &&
            entry->measured->kind == kind && bw_same_text(entry->measured->variant, variant)) {
            return entry->measured;
        }
    }
    return NULL;
}

const bw_bench_case *bw_survey_default(const bw_survey *survey, const bw_problem *problem,
                                       const bw_platform *platform)
{
    const bw_bench_case *found =
        bw_survey_attempt(survey, problem, platform, BW_CASE_DEFAULT, NULL);
    return bw_is_correct(found, BW_CASE_DEFAULT) ? found : NULL;
}

const char *bw_survey_absence(const bw_survey *survey, const bw_problem *problem,
                              const bw_platform *platform)
{
    const bw_bench_case *found =
        bw_survey_attempt(survey, problem, platform, BW_CASE_DEFAULT, NULL);
    return !found ? "not run" : found->verdict == BW_CASE_WRONG ? "wrong result" : "failed";
}

const char *bw_plural(bw_draft *draft, const char *unit)
{
    const int stem = (int)strlen(unit) - 1;
    if (stem > 0 && unit[stem] == 'y') {
        return bw_draft_text(draft, "%.*sies", stem, unit);
    }
    return bw_draft_text(draft, "%s%s", unit, stem > 0 && unit[stem] == 'h' ? "es" : "s");
}

const char *bw_memory_limit_of(bw_draft *draft, const bw_bench_results *results)
{
    const double mebibytes = (double)results->memory_limit / 0x1p20;
    return mebibytes > 0 ? bw_draft_text(draft, "within %s MiB", bw_draft_number(draft, mebibytes))
                         : NULL;
}

double bw_joules_of(const bw_bench_case *measured)
{
    return bw_has_energy(measured) ? measured->energy.joules : NAN;
}

const char *bw_rails_of(bw_draft *draft, const bw_bench_case *measured)
{
    if (!bw_has_energy(measured)) {
        const char *note = measured->energy.note;
        return bw_draft_text(draft, BW_NOT_MEASURED ": %s",
                             note ? note : "no sensor gave a reading");
    }
    const char *rails = NULL;
    BW_EACH (bw_bench_rail, rail, measured->rails, measured->rail_count) {
        rails = rail->in_total ? bw_draft_join(draft, rails, " + ", rail->name) : rails;
    }
    return rails ? rails : "rails that are not named";
}

/* What follows a semicolon is a remedy, which is no part of a figure. */
void bw_note_rails(bw_figure *figure, const bw_platform *platform, const bw_bench_case *measured)
{
    const char *rails = bw_rails_of(figure->draft, measured);
    bw_figure_note(figure, bw_draft_text(figure->draft, "%s: energy %s%.*s", platform->label,
                                         bw_has_energy(measured) ? "of " : "",
                                         (int)strcspn(rails, ";"), rails));
}
