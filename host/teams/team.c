#include "host/teams/team.h"

#include "host/context.h"
#include "host/numbers.h"
#include "host/teams/crew.h"

#include <string.h>

static bw_status spread_failure(bw_ranks *ranks, bool own, bw_status status, bw_error *error)
{
    bw_error failure = own && error ? *error : (bw_error){.message = ""};
    double letters[sizeof failure.message + 1] = {own ? status : 0};
    for (size_t i = 0; i < sizeof failure.message && failure.message[i]; i++) {
        letters[i + 1] = (unsigned char)failure.message[i];
    }
    BW_TRY(ranks->combine(ranks->user, BW_COMBINE_MAXIMUM, letters, BW_COUNT(letters), error));
    for (size_t i = 0; i < sizeof failure.message; i++) {
        failure.message[i] = (char)(unsigned char)letters[i + 1];
    }
    const bw_status agreed = (bw_status)(int)letters[0];
    return BW_FAIL(error, agreed, "%s", failure.message);
}

/* Every meeting starts with this, so a member that has failed answers whichever comes next. They
 * also compare how many values they are about to combine. */
static bw_status agree(bw_ranks *ranks, bw_status status, int64_t count, bw_error *error)
{
    if (!ranks || ranks->failure_known) {
        return status;
    }
    const double own = status == BW_OK ? 0 : ranks->count - ranks->rank;
    double most[] = {own, (double)count, -(double)count};
    BW_TRY(ranks->combine(ranks->user, BW_COMBINE_MAXIMUM, most, BW_COUNT(most), error));
    ranks->failure_known = most[0] > 0 || most[1] != -most[2];
    if (most[0] > 0) {
        return spread_failure(ranks, most[0] == own, status, error);
    }
    return ranks->failure_known ? BW_FAIL(error, BW_ERROR_DATA,
                                          "the ranks are not doing the same work; give all of them "
                                          "the same files and the same bandwise")
                                : BW_OK;
}

bw_status bw_ranks_agree(bw_ranks *ranks, bw_status status, bw_error *error)
{
    return agree(ranks, status, 0, error);
}

bw_status bw_team_meet(const bw_plan *plan, bw_error *error)
{
    return bw_ranks_agree(plan->team, BW_OK, error);
}

bw_status bw_team_combine(const bw_plan *plan, bw_combination how, double *values, int64_t count,
                          bw_error *error)
{
    BW_TRY(agree(plan->team, BW_OK, count, error));
    return plan->team ? plan->team->combine(plan->team->user, how, values, count, error) : BW_OK;
}

bw_status bw_team_follow(const bw_plan *plan, double *values, int64_t count, bw_error *error)
{
    if (!bw_team_leads(plan)) {
        memset(values, 0, (size_t)count * sizeof *values);
    }
    return bw_team_combine(plan, BW_COMBINE_SUM, values, count, error);
}

static bw_status create_members(bw_context *context, size_t size, bool shared, bw_job_step prepare,
                                const void *arguments, bw_plan **leader, bw_error *error)
{
    bw_plan **link = leader;
    for (bw_context *own = context; own; own = shared ? own->next : NULL) {
        bw_plan *plan = *link = calloc(1, size);
        if (!plan) {
            return BW_FAIL_MEMORY(error);
        }
        *plan = (bw_plan){.context = own, .team = shared ? own->team : NULL, .leader = *leader};
        link = &plan->next;
        BW_TRY(prepare(plan, arguments, error));
    }
    return BW_OK;
}

bw_status bw_job_create(bw_context *context, size_t size, bool shared, bw_job_step prepare,
                        const void *arguments, void *pointer, bw_error *error)
{
    bw_plan *leader = NULL;
    bw_status status = create_members(context, size, shared, prepare, arguments, &leader, error);
    if (shared && context->team && !context->crew) {
        context->team->failure_known = false;
        status = bw_ranks_agree(context->team, status, error);
    }
    if (status != BW_OK) {
        bw_job_destroy(leader);
        leader = NULL;
    }
    memcpy(pointer, &leader, sizeof(void *));
    return status;
}

typedef struct errand {
    bw_plan *leader;
    bw_job_step work;
    void (*finish)(void *job);
    const void *arguments;
} errand;

static bw_status run_member(void *user, int32_t index, bw_error *error)
{
    const errand *given = user;
    bw_plan *plan = given->leader;
    for (; index > 0; index--) {
        plan = plan->next;
    }
    bw_context *context = plan->context;
    if (plan->team) {
        plan->team->failure_known = false;
    }
    bw_run_begin(context);
    bw_status status = given->work(plan, given->arguments, error);
    if (status == BW_OK) {
        status = bw_context_wait(context, error);
    }
    if (status != BW_OK && plan->team && context->crew) {
        bw_crew_stop(context->crew);
    }
    status = bw_run_end(context, bw_ranks_agree(plan->team, status, error), error);
    given->finish(plan);
    return status;
}

bw_status bw_job_run(void *job, bw_job_step work, void (*finish)(void *job), const void *arguments,
                     bw_error *error)
{
    errand given = {job, work, finish, arguments};
    return given.leader->next ? bw_crew_run(given.leader->context->crew, run_member, &given, error)
                              : run_member(&given, 0, error);
}

void bw_job_destroy(void *job)
{
    for (bw_plan *plan = job, *next = NULL; plan; plan = next) {
        next = plan->next;
        bw_plan_release(plan);
        free(plan);
    }
}
