#include "host/tasks.h"

#include "host/context.h"
#include "host/numbers.h"

#include <pthread.h>
#include <sched.h>
#include <time.h>

#define WATCH_NANOSECONDS 100000000
/* They lie on the stack, so that a run allocates nothing. */
#define MOST_HELPERS 256

typedef struct helper {
    pthread_t thread;
    const bw_tasks *tasks;
    atomic_int *next;
    int32_t worker;
} helper;

int32_t bw_context_threads(const bw_context *context)
{
    return context->threads;
}

int32_t bw_usable_cores(int32_t most)
{
    cpu_set_t cores;
    const int32_t count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    return most ? (int32_t)bw_clamp(most, 1, count) : count;
}

static void *help(void *argument)
{
    const helper *self = argument;
    for (int task; (task = atomic_fetch_add(self->next, 1)) < self->tasks->count;) {
        self->tasks->run(self->tasks->shared, task, self->worker);
    }
    return NULL;
}

static bw_status report(bw_context *context, const char *activity, const bw_tasks *tasks,
                        int64_t done, atomic_int *next, bw_error *error)
{
    const double share = (double)bw_clamp(done, 0, tasks->count) / tasks->count;
    const double fraction = tasks->span.from + (tasks->span.to - tasks->span.from) * share;
    const bw_status status =
        context ? bw_progress_report(context, activity, fraction, error) : BW_OK;
    if (status != BW_OK) {
        atomic_store(next, tasks->count);
        if (tasks->stop) {
            atomic_store(tasks->stop, true);
        }
    }
    return status;
}

/* Whether the thread ended within a short while. */
static bool has_ended(pthread_t thread)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + WATCH_NANOSECONDS) / 1000000000;
    until.tv_nsec = (until.tv_nsec + WATCH_NANOSECONDS) % 1000000000;
    return pthread_timedjoin_np(thread, NULL, &until) == 0;
}

bw_status bw_tasks_run(bw_context *context, const char *activity, const bw_tasks *tasks,
                       bw_error *error)
{
    atomic_int next = 0;
    bw_status status = report(context, activity, tasks, 0, &next, error);
    const int32_t own = !tasks->stop; /* workers that are this thread */
    const int64_t wanted = bw_min(bw_min(tasks->workers, tasks->count) - own, MOST_HELPERS);
    helper helpers[MOST_HELPERS];
    /* Helpers that can't be had only make the work slower. */
    int32_t started = 0;
    for (; started < wanted; started++) {
        helpers[started] = (helper){.tasks = tasks, .next = &next, .worker = started + own};
        if (pthread_create(&helpers[started].thread, NULL, help, &helpers[started]) != 0) {
            break;
        }
    }
    for (int task; (own || !started) && (task = atomic_fetch_add(&next, 1)) < tasks->count;) {
        tasks->run(tasks->shared, task, 0);
        status = report(context, activity, tasks, task + 1, &next, error);
    }
    for (int32_t i = 0; i < started; i++) {
        while (!has_ended(helpers[i].thread)) {
            const int64_t done = own ? tasks->count : atomic_load(&next) - started;
            status =
                status == BW_OK ? report(context, activity, tasks, done, &next, error) : status;
        }
    }
    return status;
}
