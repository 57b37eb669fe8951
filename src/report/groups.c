/* Groups of problems that differ only in size, and what a report calls them. */
#include "src/report/survey.h"

#include <ctype.h>
#include <limits.h>

static bool same_group(const bw_problem *one, const bw_problem *other)
{
    return one == other || (bw_same_form(one->example, other->example) && one->example->series &&
                            bw_same_text(one->example->series, other->example->series));
}

/* The main problem of the first group that has this one's form, or else its own. */
static const bw_problem *first_of_form(const bw_survey *survey, const bw_problem *problem)
{
    BW_EACH_MAIN_PROBLEM (survey, other) {
        if (bw_same_form(other->example, problem->example)) {
            return other;
        }
    }
    return problem->main;
}

/* Of two that as many platforms ran, the earlier wins: a benchmark starts with its main inputs. */
static void choose_main(const bw_survey *survey, bw_problem *problem)
{
    BW_EACH_PROBLEM (survey, other) {
        if (same_group(problem, other) &&
            (!problem->main || other->platforms > problem->main->platforms)) {
            problem->main = other;
        }
    }
}

/* The length up to the end of a shape such as "479 x 552 x 128", or else all of it. */
static int length_with_shape(const char *input)
{
    const char *cross = strstr(input, " x ");
    while (cross && isdigit((unsigned char)cross[3])) {
        cross += 3 + strspn(cross + 3, "0123456789");
        if (strncmp(cross, " x ", 3) != 0) {
            return *cross == ' ' ? (int)(cross - input) : INT_MAX;
        }
    }
    return INT_MAX;
}

static void name_input(const bw_survey *survey, bw_problem *problem)
{
    const char *input = problem->example->input;
    int length = length_with_shape(input);
    BW_EACH_PROBLEM (survey, other) {
        if (other != problem && other->main == problem->main &&
            strncmp(other->example->input, input, (size_t)length) == 0) {
            length = INT_MAX;
        }
    }
    problem->input = bw_draft_text(survey->draft, "%.*s", length, input);
}

/* The words of `input` that `usual` lacks, without its numbers; NULL if there are none. */
static const char *distinction(bw_draft *draft, const char *input, const char *usual)
{
    const char *words = NULL;
    for (const char *at = input; *at; at += strspn(at, " ,")) {
        const size_t length = strcspn(at, " ,");
        if (strspn(at, "0123456789") < length && !memmem(usual, strlen(usual), at, length)) {
            words = bw_draft_join(draft, words, " ", bw_draft_text(draft, "%.*s", (int)length, at));
        }
        at += length;
    }
    return words;
}

/* A form's later groups add what sets them apart, as in "classify gaussian (rbf)". */
static const char *group_name(const bw_survey *survey, const bw_problem *group)
{
    const bw_problem *first = first_of_form(survey, group);
    if (group == first) {
        return group->name;
    }
    bw_draft *draft = survey->draft;
    const char *words = distinction(draft, group->example->input, first->example->input);
    bool is_clear = words != NULL;
    BW_EACH_MAIN_PROBLEM (survey, other) {
        is_clear &=
            other == group || !bw_same_form(other->example, group->example) ||
            !bw_same_text(words, distinction(draft, other->example->input, first->example->input));
    }
    return bw_draft_text(draft, "%s (%s)", group->name,
                         is_clear ? words : bw_draft_join(draft, words, ", ", group->input));
}

void bw_survey_group_problems(bw_survey *survey)
{
    bw_problem *const problems = survey->problems, *const end = problems + survey->problem_count;
    for (bw_problem *problem = problems; problem < end; problem++) {
        choose_main(survey, problem);
    }
    for (bw_problem *problem = problems; problem < end; problem++) {
        if (!problem->main->platforms) { /* such as a batch of one */
            problem->main = first_of_form(survey, problem);
        }
    }
    for (bw_problem *problem = problems; problem < end; problem++) {
        name_input(survey, problem);
    }
    for (bw_problem *problem = problems; problem < end; problem++) {
        problem->name = problem == problem->main ? group_name(survey, problem) : problem->name;
    }
    for (bw_problem *problem = problems; problem < end; problem++) {
        problem->name = problem->main->name;
    }
}

const bw_problem *bw_survey_next_main(const bw_survey *survey, const bw_problem *after)
{
    const bw_problem *end = survey->problems + survey->problem_count;
    for (const bw_problem *problem = after ? after + 1 : survey->problems; problem < end;
         problem++) {
        if (problem == problem->main && problem->platforms) {
            return problem;
        }
    }
    return NULL;
}
