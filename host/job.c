#include "host/job.h"

#include "host/context.h"
#include "host/teams/crew.h"
#include "host/teams/team.h"

#include <stdlib.h>
#include <string.h>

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
    /* The others must hear of a failure that only a wait shows. */
    if (status == BW_OK && plan->team) {
        status = bw_context_wait(context, error);
    }
    if (status != BW_OK && plan->team && context->crew) {
        bw_crew_stop(context->crew);
    }
    status = bw_run_end(context, bw_ranks_agree(plan->team, status, error), error);
    if (given->finish) {
        given->finish(plan);
    }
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
