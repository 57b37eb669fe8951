/* Two ranks in one process: the caller's thread, and a partner on a thread of its own. */
#ifndef BW_TESTS_FAULTS_RANKS_H
#define BW_TESTS_FAULTS_RANKS_H

#include "tests/faults/sanitized/jobs.h"

/* NULL, or says whether a call between the ranks must fail. That cuts their link, so the other's
 * next call fails too. */
extern bool (*rank_call_fails)(void);

/* Gives `w` its partner, a workspace for the same job. Failure ends the program. */
void partner_create(workspace *w);
void partner_destroy(workspace *w);

/* For the context of either workspace. */
bw_ranks *ranks_of(const workspace *w);

/* Takes a step on both ranks, over a whole link. It fails with the reason if they break the rules
 * of bandwise/ranks.h. */
bw_status step_together(workspace *w, job_step *step, bw_error *error);

#endif
