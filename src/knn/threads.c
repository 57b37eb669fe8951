/* The host's share of the work, spread over its cores. */
#include "host/tasks.h"
#include "src/knn/plan.h"

/* A thread takes as long to start as THREAD_WORK. */
enum { TASK_WORK = 1 << 14, THREAD_WORK = 1 << 16 };

typedef struct loop {
    const bw_knn *knn;
    bw_knn_visitor visit;
    int64_t count, run;
} loop;

bw_status bw_knn_desks_create(bw_knn *knn, bw_error *error)
{
    enum { APART = 32 }; /* keeps a desk's votes to its own cache lines */
    bw_plan *plan = &knn->plan;
    knn->workers = bw_context_threads(plan->context);
    BW_TRY(BW_PLAN_ARRAY(plan, knn->desks, knn->workers, error));
    const int64_t scanned = bw_knn_scan_pays(knn, 1) ? bw_round_up(knn->roster.count, BW_PANEL) : 0;
    for (bw_knn_desk *desk = knn->desks; desk < knn->desks + knn->workers; desk++) {
        BW_TRY(bw_points_create(&desk->queries, &knn->space, plan, BW_PANEL, error));
        BW_TRY(BW_PLAN_ARRAY(plan, desk->votes,
                             (int64_t)knn->facts.classes * BW_KNN_VOTERS_AT_ONCE + APART, error));
        desk->scanned =
            bw_arena_bulk(&plan->arena, scanned * BW_KNN_SCANNED_AT_ONCE, sizeof(double));
        if (!desk->scanned) {
            return BW_FAIL_MEMORY(error);
        }
    }
    return BW_OK;
}

static void run_task(void *shared, int32_t task, int32_t worker)
{
    const loop *own = shared;
    const int64_t end = bw_min((task + 1) * own->run, own->count);
    for (int64_t first = task * own->run; first < end; first += BW_PANEL) {
        own->visit(own->knn, (int32_t)first, (int32_t)bw_min(first + BW_PANEL, end),
                   &own->knn->desks[worker]);
    }
}

bw_status bw_knn_for_each(const bw_knn *knn, const char *activity, int32_t count, int64_t work,
                          bw_knn_visitor visit, bw_error *error)
{
    loop own = {knn, visit, count, bw_round_up(bw_divide_up(TASK_WORK, work), BW_PANEL)};
    const bw_tasks tasks = {.run = run_task,
                            .shared = &own,
                            .count = (int32_t)bw_divide_up(count, own.run),
                            .workers =
                                (int32_t)bw_clamp(count * work / THREAD_WORK, 1, knn->workers),
                            .span = {knn->progress, knn->progress}};
    return count > 0 ? bw_tasks_run(knn->plan.context, activity, &tasks, error) : BW_OK;
}
