/* The host's share of the work, spread over its cores. */
#include "host/tasks.h"
#include "src/knn/plan.h"

/* Work counts the values that are read, and ITEM_WORK more for each point. A thread takes as long
 * to start as THREAD_WORK. */
enum { ITEM_WORK = 24, TASK_WORK = 1 << 15, THREAD_WORK = 1 << 16 };

typedef struct loop {
    const bw_knn *knn;
    bw_knn_visitor visit;
    int64_t count, run;
} loop;

static void run_task(void *shared, int32_t task, int32_t worker)
{
    const loop *own = shared;
    for (int64_t item = task * own->run; item < bw_min((task + 1) * own->run, own->count); item++) {
        own->visit(own->knn, (int32_t)item, worker);
    }
}

bw_status bw_knn_for_each(const bw_knn *knn, const char *activity, int32_t count,
                          int64_t points_each, bw_knn_visitor visit, bw_error *error)
{
    const int64_t work = points_each * (knn->facts.features + ITEM_WORK);
    loop own = {knn, visit, count, bw_round_up(bw_divide_up(TASK_WORK, work), BW_PANEL)};
    const bw_tasks tasks = {.run = run_task,
                            .shared = &own,
                            .count = (int32_t)bw_divide_up(count, own.run),
                            .workers =
                                (int32_t)bw_clamp(count * work / THREAD_WORK, 1, knn->workers),
                            .span = {knn->progress, knn->progress}};
    return count > 0 ? bw_tasks_run(knn->plan.context, activity, &tasks, error) : BW_OK;
}
