#include "tests/faults/sanitized/ranks.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

bool (*rank_call_fails)(void);

/* Values to combine, or else an exchange. */
typedef struct rank_call {
    double *values;
    int64_t count;
    bw_combination how;
    bw_transfer sent, received;
} rank_call;

typedef struct link_state {
    const rank_call *waiting; /* until the other rank has answered it */
    bool cut, told[2];        /* of the cut */
    bool deserted;            /* a rank has ended its step */
    const char *offence;
} link_state;

/* There is one pair at a time. */
static struct {
    bw_ranks ranks[2];
    workspace partner;
    pthread_t thread;
    pthread_barrier_t turn;
    job_step *step; /* NULL ends the partner's thread */
    bw_status status;

    pthread_mutex_t lock;
    pthread_cond_t change;
    link_state link;
} pair = {.lock = PTHREAD_MUTEX_INITIALIZER, .change = PTHREAD_COND_INITIALIZER};

static void deliver(const bw_transfer *sent, const bw_transfer *received)
{
    if (sent->size) {
        memcpy(received->bytes, sent->bytes, (size_t)sent->size);
    }
}

/* False if the two calls don't belong together. */
static bool answer(const rank_call *a, const rank_call *b)
{
    if (!a->values != !b->values || a->count != b->count || a->how != b->how ||
        a->sent.size != b->received.size || a->received.size != b->sent.size) {
        return false;
    }
    for (int64_t i = 0; a->values && b->values && i < a->count; i++) {
        a->values[i] = b->values[i] = a->how == BW_COMBINE_SUM ? a->values[i] + b->values[i]
                                                               : fmax(a->values[i], b->values[i]);
    }
    deliver(&a->sent, &b->received);
    deliver(&b->sent, &a->received);
    return true;
}

static bool await_answer(link_state *link, const rank_call *call)
{
    link->waiting = call;
    while (link->waiting == call && !link->cut && !link->deserted) {
        pthread_cond_wait(&pair.change, &pair.lock);
    }
    if (link->waiting == call && !link->cut) {
        link->offence = "a rank would wait for ever";
    }
    return link->waiting != call;
}

static bw_status meet(const bw_ranks *own, const rank_call *call, bw_error *error)
{
    const bool fails = rank_call_fails && rank_call_fails();
    link_state *link = &pair.link;
    bool met = false;
    pthread_mutex_lock(&pair.lock);
    if (link->told[own->rank]) {
        link->offence = "a rank called again after a call had failed";
    } else if (!fails && !link->cut && link->waiting) {
        met = answer(link->waiting, call);
        link->offence = met ? link->offence : "the ranks are out of step";
        link->waiting = met ? NULL : link->waiting;
    } else if (!fails && !link->cut) {
        met = await_answer(link, call);
    }
    link->cut |= link->told[own->rank] = !met;
    pthread_cond_broadcast(&pair.change);
    pthread_mutex_unlock(&pair.lock);
    return met ? BW_OK : BW_FAIL(error, BW_ERROR_DEVICE, "an injected fault between the ranks");
}

static bw_status combine(void *user, bw_combination how, double *values, int64_t count,
                         bw_error *error)
{
    return meet(user, &(rank_call){.values = values, .count = count, .how = how}, error);
}

static bw_status exchange(void *user, const bw_transfer *sent, const bw_transfer *received,
                          bw_error *error)
{
    return meet(user, &(rank_call){.sent = *sent, .received = *received}, error);
}

bw_ranks *ranks_of(const workspace *w)
{
    const bool follows = w->job->traits & RANK_1;
    return &pair.ranks[follows != (w == &pair.partner)];
}

static bw_status take_step(workspace *w, bw_error *error)
{
    const bw_status status = bw_ranks_agree(ranks_of(w), pair.step(w, error), error);
    pthread_mutex_lock(&pair.lock);
    pair.link.deserted = true;
    pthread_cond_broadcast(&pair.change);
    pthread_mutex_unlock(&pair.lock);
    return status;
}

static void *accompany(void *user)
{
    pthread_barrier_wait(&pair.turn);
    while (pair.step) {
        pair.status = take_step(user, &(bw_error){0});
        pthread_barrier_wait(&pair.turn);
        pthread_barrier_wait(&pair.turn);
    }
    return NULL;
}

bw_status step_together(workspace *w, job_step *step, bw_error *error)
{
    pair.step = step;
    pair.link = (link_state){0};
    pair.partner.in = w->in;
    pthread_barrier_wait(&pair.turn);
    const bw_status status = take_step(w, error);
    pthread_barrier_wait(&pair.turn);
    w->result = ranks_of(w)->rank == 0 ? w->result : pair.partner.result;
    const char *offence =
        pair.link.offence || status == pair.status ? pair.link.offence : "the ranks disagree";
    return offence ? BW_FAIL(error, BW_ERROR_DATA, "%s", offence) : status;
}

void partner_create(workspace *w)
{
    for (int32_t rank = 0; rank < BW_COUNT(pair.ranks); rank++) {
        pair.ranks[rank] = (bw_ranks){rank, 2, combine, exchange, &pair.ranks[rank], false};
    }
    pair.partner = (workspace){.job = w->job};
    w->partner = &pair.partner;
    if (pthread_barrier_init(&pair.turn, NULL, 2) != 0 ||
        pthread_create(&pair.thread, NULL, accompany, w->partner) != 0) {
        abort();
    }
}

void partner_destroy(workspace *w)
{
    pair.step = NULL;
    pthread_barrier_wait(&pair.turn);
    pthread_join(pair.thread, NULL);
    pthread_barrier_destroy(&pair.turn);
    w->partner = NULL;
}
