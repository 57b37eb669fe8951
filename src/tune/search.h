/* The search for one operation's best setting in one shape class.
 *
 * Each variant first meets the winner so far. Then its tunables are varied one at a time, keeping
 * each gain. An entry records how far each variant has come, so a search can stop and go on. */
#ifndef BW_TUNE_SEARCH_H
#define BW_TUNE_SEARCH_H

#include "host/tuning.h"
#include "src/tune/contest.h"

/* How deep the entry's search has gone: at least BW_TUNED_PARTLY. */
bw_tune_depth bw_search_depth(const bw_context *context, const bw_tuned *entry);

/* Makes every variant due again, from its best setting. */
void bw_search_reopen(bw_tuned *entry);

/* Goes on to `depth`. The venue's reference must have run. */
bw_status bw_search(bw_venue *venue, bw_tuned *entry, bw_tune_depth depth, bw_error *error);

#endif
