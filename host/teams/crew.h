/* The threads that drive a context's several devices, and the queue from which they take work. */
#ifndef BW_HOST_TEAMS_CREW_H
#define BW_HOST_TEAMS_CREW_H

#include "host/arena.h"

#include <bandwise/ranks.h>

typedef struct bw_crew bw_crew;

bw_status bw_crew_create(int32_t count, bw_arena **arena, bw_crew **crew, bw_error *error);

/* How a member combines values with the others. They share memory, so it has no `exchange`. */
bw_ranks *bw_crew_member(bw_crew *crew, int32_t index);

/* Calls `work` for all members at once, the first on this thread, and gives the first's status. */
bw_status bw_crew_run(bw_crew *crew, bw_status (*work)(void *user, int32_t index, bw_error *error),
                      void *user, bw_error *error);

/* The next number of the queue, which starts again from 0 whenever the members combine values. */
int64_t bw_crew_take(bw_crew *crew);

/* Empties the queue, so that the others come to their next meeting soon. */
void bw_crew_stop(bw_crew *crew);

#endif
