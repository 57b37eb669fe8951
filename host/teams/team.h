/* One job on several devices, or in several processes.
 *
 * Each member of a team has its own plan and runs the whole job's code: a device on a thread of its
 * own, a rank in its process. They differ only in the parts of the image that they take (see
 * division.h), and meet to combine their sums, so all of them decide alike. The first is the
 * leader, which runs on the caller's thread and finishes the results. */
#ifndef BW_HOST_TEAMS_TEAM_H
#define BW_HOST_TEAMS_TEAM_H

#include "host/plan.h"

#include <bandwise/ranks.h>

static inline bool bw_team_leads(const bw_plan *plan)
{
    return !plan->team || plan->team->rank == 0;
}

/* Whether the members are processes, which don't share their rasters. */
static inline bool bw_team_is_apart(const bw_plan *plan)
{
    return plan->team && plan->team->exchange;
}

/* Waits for the other members, if there are any, and fails if one of them has. */
bw_status bw_team_meet(const bw_plan *plan, bw_error *error);

/* The same, and combines their values. */
bw_status bw_team_combine(const bw_plan *plan, bw_combination how, double *values, int64_t count,
                          bw_error *error);

/* The same, and gives all the leader's values. Devices round differently, so what one has computed
 * alone must pass through here before members act on it. */
bw_status bw_team_follow(const bw_plan *plan, double *values, int64_t count, bw_error *error);

/* Only for members that are apart, and after they have met. */
bw_status bw_team_exchange(const bw_plan *plan, const bw_transfer *sent,
                           const bw_transfer *received, bw_error *error);

#endif
