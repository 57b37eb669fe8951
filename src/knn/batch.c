/* Takes a batch of queries to the device, with similar ones side by side, and brings back their
 * answers. */
#include "host/timing.h"
#include "src/knn/plan.h"

#include <string.h>

static const char activity[] = "searching";

bw_status bw_knn_batch_create(bw_knn *knn, bw_error *error)
{
    bw_knn_batch *batch = &knn->batch;
    bw_plan *plan = &knn->plan;
    const int32_t count = knn->nearest.size.batch;
    BW_TRY(bw_points_create(&batch->points, &knn->space, plan, count, error));
    BW_TRY(BW_PLAN_ARRAY(plan, batch->homes, count, error));
    BW_TRY(BW_PLAN_ARRAY(plan, batch->order, count, error));
    BW_TRY(BW_PLAN_ARRAY(plan, batch->norms, count, error));
    BW_TRY(BW_PLAN_ARRAY(plan, batch->rescanned, count, error));
    return BW_PLAN_ARRAY(plan, batch->leaf_starts, knn->roster.count / BW_LEAF + 2, error);
}

/* An invalid one is answered at once. */
static bool read_query(const bw_knn *knn, int32_t query, int32_t worker)
{
    const bw_knn_batch *batch = &knn->batch;
    batch->homes[query] = 0;
    if (!bw_knn_read_point(knn, batch->first_pixel + query, &batch->points, query)) {
        batch->homes[query] = BW_NO_POINT;
        bw_knn_answer(knn, query, NULL, worker);
    }
    return batch->homes[query] != BW_NO_POINT;
}

static void find_home(const bw_knn *knn, int32_t query, int32_t worker)
{
    const bw_knn_batch *batch = &knn->batch;
    if (read_query(knn, query, worker) && knn->nearest.view.sketch) {
        bw_space_sketch(&knn->space, &batch->points, query);
        batch->homes[query] =
            bw_knn_tree_home(&knn->index.tree, batch->points.sketches + (int64_t)query * BW_SKETCH);
    }
}

static void sort_by_home(bw_knn_batch *batch, int32_t leaves)
{
    int32_t *starts = batch->leaf_starts;
    memset(starts, 0, (size_t)(leaves + 1) * sizeof *starts);
    for (int32_t query = 0; query < batch->count; query++) {
        starts[batch->homes[query] + 1] += batch->homes[query] != BW_NO_POINT;
    }
    for (int32_t leaf = 0; leaf < leaves; leaf++) {
        starts[leaf + 1] += starts[leaf];
    }
    batch->valid = starts[leaves];
    for (int32_t query = 0; query < batch->count; query++) {
        if (batch->homes[query] != BW_NO_POINT) {
            batch->order[starts[batch->homes[query]]++] = query;
        }
    }
}

static void place_query(const bw_knn *knn, int32_t place, int32_t worker)
{
    (void)worker;
    const bw_knn_batch *batch = &knn->batch;
    const bw_nearest_view *view = &knn->nearest.view;
    const int64_t query = batch->order[place];
    float values[BW_MAX_BANDS + BW_QUERY_EXTRAS], *extras = values + view->features;
    const double norm = bw_space_place(&knn->space, &batch->points, query, values);
    batch->norms[place] = norm;
    extras[BW_QUERY_NORM] = (float)norm;
    extras[BW_QUERY_SLACK] = (float)(BW_DOUBT_MARGIN * (norm * knn->index.doubt.absolute +
                                                        bw_space_score(&knn->space, 0)));
    extras[BW_QUERY_HOME] = (float)batch->homes[query];
    memcpy(extras + BW_QUERY_SKETCH, batch->points.sketches + query * BW_SKETCH,
           BW_SKETCH * sizeof *extras);
    float *target = bw_nearest_query(&knn->nearest, place);
    for (int64_t i = 0; i < view->features + BW_QUERY_SKETCH + view->sketch; i++) {
        target[i * view->panel] = values[i];
    }
}

static void answer_query(const bw_knn *knn, int32_t place, int32_t worker)
{
    knn->batch.rescanned[place] = false;
    if (!bw_knn_answer_unranked(knn, place, worker)) {
        bw_neighbour neighbours[BW_KNN_MAX_K];
        knn->batch.rescanned[place] = bw_knn_confirm(knn, place, neighbours);
        bw_knn_answer(knn, knn->batch.order[place], neighbours, worker);
    }
}

static bw_status prepare_queries(bw_knn *knn, bw_error *error)
{
    bw_knn_batch *batch = &knn->batch;
    BW_TRY(bw_knn_index_place(knn, error));
    BW_TRY(bw_knn_for_each(knn, activity, batch->count, 1, find_home, error));
    sort_by_home(batch, knn->nearest.view.leaves);
    return bw_knn_for_each(knn, activity, batch->valid, 1, place_query, error);
}

static void scan_query(const bw_knn *knn, int32_t query, int32_t worker)
{
    if (read_query(knn, query, worker)) {
        bw_neighbour neighbours[BW_KNN_MAX_K];
        bw_knn_rank_by_scan(knn, query, neighbours);
        bw_knn_answer(knn, query, neighbours, worker);
    }
}

static bw_status scan_queries(bw_knn *knn, bw_error *error)
{
    const bw_knn_batch *batch = &knn->batch;
    BW_TRY(bw_knn_for_each(knn, activity, batch->count, knn->options.k, scan_query, error));
    for (int32_t query = 0; query < batch->count; query++) {
        knn->facts.valid_queries += batch->homes[query] != BW_NO_POINT;
    }
    return BW_OK;
}

bw_status bw_knn_batch_search(bw_knn *knn, int64_t first_pixel, int32_t count, bw_error *error)
{
    bw_context *context = knn->plan.context;
    bw_knn_batch *batch = &knn->batch;
    batch->first_pixel = first_pixel;
    batch->count = count;
    if (bw_knn_scan_pays(knn, count)) {
        bw_stage_begin(context, "scan", "host");
        return bw_stage_end(context, scan_queries(knn, error), error);
    }
    bw_stage_begin(context, "queries", "host");
    BW_TRY(bw_stage_end(context, prepare_queries(knn, error), error));
    if (batch->valid == 0) {
        return BW_OK;
    }
    BW_TRY(bw_nearest_run(&knn->nearest, batch->valid, error));
    bw_stage_begin(context, "confirm", "host");
    BW_TRY(bw_stage_end(
        context, bw_knn_for_each(knn, activity, batch->valid, knn->options.k, answer_query, error),
        error));
    knn->facts.valid_queries += batch->valid;
    for (int32_t place = 0; place < batch->valid; place++) {
        knn->facts.rescanned_queries += batch->rescanned[place];
    }
    return BW_OK;
}
