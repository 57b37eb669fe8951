#include "host/teams/team.h"

#include "host/numbers.h"

#include <string.h>

/* After a failed call the ranks are out of step, and another could meet the wrong one. */
static bw_status note_outcome(bw_ranks *ranks, bw_status status)
{
    ranks->failure_known |= status != BW_OK;
    return status;
}

static bw_status combine(bw_ranks *ranks, bw_combination how, double *values, int64_t count,
                         bw_error *error)
{
    return note_outcome(ranks, ranks->combine(ranks->user, how, values, count, error));
}

static bw_status spread_failure(bw_ranks *ranks, bool own, bw_status status, bw_error *error)
{
    bw_error failure = own && error ? *error : (bw_error){.message = ""};
    double letters[sizeof failure.message + 1] = {own ? status : 0};
    for (size_t i = 0; i < sizeof failure.message && failure.message[i]; i++) {
        letters[i + 1] = (unsigned char)failure.message[i];
    }
    BW_TRY(combine(ranks, BW_COMBINE_MAXIMUM, letters, BW_COUNT(letters), error));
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
    BW_TRY(combine(ranks, BW_COMBINE_MAXIMUM, most, BW_COUNT(most), error));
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
    return plan->team ? combine(plan->team, how, values, count, error) : BW_OK;
}

bw_status bw_team_exchange(const bw_plan *plan, const bw_transfer *sent,
                           const bw_transfer *received, bw_error *error)
{
    bw_ranks *ranks = plan->team;
    return note_outcome(ranks, ranks->exchange(ranks->user, sent, received, error));
}

bw_status bw_team_follow(const bw_plan *plan, double *values, int64_t count, bw_error *error)
{
    if (!bw_team_leads(plan)) {
        memset(values, 0, (size_t)count * sizeof *values);
    }
    return bw_team_combine(plan, BW_COMBINE_SUM, values, count, error);
}
