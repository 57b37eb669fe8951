#include "host/teams/crew.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

typedef struct member {
    bw_crew *crew;
    bw_ranks ranks;
    double *offered;
    pthread_t thread;
} member;

struct bw_crew {
    int32_t count;
    member *members;
    _Atomic int64_t queue;

    /* Of the run in progress. */
    bw_status (*work)(void *user, int32_t index, bw_error *error);
    void *user;
    pthread_barrier_t barrier;
    pthread_mutex_t gate; /* held until it is known whether every thread started */
    bool complete;
};

static bw_status combine(void *user, bw_combination how, double *values, int64_t count,
                         bw_error *error)
{
    (void)error;
    member *self = user;
    bw_crew *crew = self->crew;
    const bool first = self == crew->members;
    self->offered = values;
    pthread_barrier_wait(&crew->barrier);
    for (int32_t other = 1; first && other < crew->count; other++) {
        const double *offered = crew->members[other].offered;
        for (int64_t i = 0; i < count; i++) {
            values[i] =
                how == BW_COMBINE_SUM ? values[i] + offered[i] : fmax(values[i], offered[i]);
        }
    }
    for (int32_t other = 1; first && other < crew->count; other++) {
        memcpy(crew->members[other].offered, values, (size_t)count * sizeof *values);
    }
    crew->queue = 0;
    pthread_barrier_wait(&crew->barrier);
    return BW_OK;
}

bw_status bw_crew_create(int32_t count, bw_arena **arena, bw_crew **crew, bw_error *error)
{
    member *members = bw_arena_zeroed(arena, count, sizeof *members);
    *crew = members ? bw_arena_zeroed(arena, 1, sizeof **crew) : NULL;
    if (!*crew) {
        return BW_FAIL_MEMORY(error);
    }
    **crew = (bw_crew){.count = count, .members = members, .gate = PTHREAD_MUTEX_INITIALIZER};
    for (int32_t i = 0; i < count; i++) {
        members[i].crew = *crew;
        members[i].ranks = (bw_ranks){i, count, combine, .user = &members[i]};
    }
    return BW_OK;
}

bw_ranks *bw_crew_member(bw_crew *crew, int32_t index)
{
    return &crew->members[index].ranks;
}

static void *follow(void *user)
{
    const member *self = user;
    bw_crew *crew = self->crew;
    pthread_mutex_lock(&crew->gate);
    pthread_mutex_unlock(&crew->gate);
    if (crew->complete) {
        bw_error error; /* the first member hears of it at their last meeting */
        crew->work(crew->user, self->ranks.rank, &error);
    }
    return NULL;
}

bw_status bw_crew_run(bw_crew *crew, bw_status (*work)(void *user, int32_t index, bw_error *error),
                      void *user, bw_error *error)
{
    crew->work = work;
    crew->user = user;
    crew->queue = 0;
    pthread_barrier_init(&crew->barrier, NULL, (unsigned)crew->count);
    pthread_mutex_lock(&crew->gate);
    int32_t started = 1;
    while (started < crew->count && pthread_create(&crew->members[started].thread, NULL, follow,
                                                   &crew->members[started]) == 0) {
        started++;
    }
    crew->complete = started == crew->count;
    pthread_mutex_unlock(&crew->gate);
    const bw_status status =
        crew->complete ? work(user, 0, error)
                       : BW_FAIL(error, BW_ERROR_MEMORY, "cannot start a thread for each device");
    while (--started > 0) {
        pthread_join(crew->members[started].thread, NULL);
    }
    pthread_barrier_destroy(&crew->barrier);
    return status;
}

int64_t bw_crew_take(bw_crew *crew)
{
    return crew->queue++;
}

void bw_crew_stop(bw_crew *crew)
{
    crew->queue = INT64_MAX / 2;
}
