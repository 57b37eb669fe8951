/* Independent tasks on several threads. */
#ifndef BW_HOST_TASKS_H
#define BW_HOST_TASKS_H

#include <bandwise/context.h>

#include <stdatomic.h>

/* The stretch of the job's progress that some work covers. */
typedef struct bw_span {
    double from, to;
} bw_span;

typedef struct bw_tasks {
    /* `worker` is below `workers`, and no two tasks run on one at once. */
    void (*run)(void *shared, int32_t task, int32_t worker);
    void *shared;
    int32_t count, workers;
    bw_span span;
    /* For long tasks, which end early once a cancellation sets this; NULL for short ones. */
    atomic_bool *stop;
} bw_tasks;

/* How many cores work on the host may use: at least 1. */
int32_t bw_context_threads(const bw_context *context);

/* The same for work that has no context: those that this thread may run on, and at most `most`
 * unless that is 0. */
int32_t bw_usable_cores(int32_t most);

/* The calling thread reports progress under the name `activity`: between short tasks of its own, or
 * while it waits for long ones. Without a context it reports nothing, and can't fail. */
bw_status bw_tasks_run(bw_context *context, const char *activity, const bw_tasks *tasks,
                       bw_error *error);

#endif
