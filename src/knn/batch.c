/* Takes a batch of queries to the device, with similar ones side by side, and brings back their
 * answers. */
#include "host/timing.h"
#include "src/knn/plan.h"

#include <string.h>

enum { LISTS_AHEAD = 8, FETCHED_CANDIDATES = 48, LINE_CANDIDATES = 64 / sizeof(bw_candidate) };

static const char activity[] = "searching";

bw_status bw_knn_batch_create(bw_knn *knn, bw_error *error)
{
    bw_knn_batch *batch = &knn->batch;
    bw_plan *plan = &knn->plan;
    const int32_t count = knn->nearest.size.batch;
    const int64_t width =
        knn->facts.features + BW_QUERY_SKETCH + bw_min(knn->facts.features, BW_SKETCH);
    if (!(batch->rows = bw_arena_bulk(&plan->arena, count * width, sizeof *batch->rows))) {
        return BW_FAIL_MEMORY(error);
    }
    BW_TRY(BW_PLAN_ARRAY(plan, batch->homes, count, error));
    BW_TRY(BW_PLAN_ARRAY(plan, batch->order, count, error));
    BW_TRY(BW_PLAN_ARRAY(plan, batch->norms, count, error));
    BW_TRY(BW_PLAN_ARRAY(plan, batch->rescanned, count, error));
    return BW_PLAN_ARRAY(plan, batch->leaf_starts, knn->roster.count / BW_LEAF + 2, error);
}

/* Onto the desk. An invalid one is answered at once. */
static void read_queries(const bw_knn *knn, int32_t first, int32_t end, const bw_knn_desk *desk)
{
    const bw_knn_batch *batch = &knn->batch;
    bool valid[BW_PANEL];
    bw_knn_read_points(knn, batch->first_pixel + first, end - first, &desk->queries, 0, valid);
    for (int32_t query = first; query < end; query++) {
        batch->homes[query] = valid[query - first] ? 0 : BW_NO_POINT;
        if (!valid[query - first]) {
            bw_knn_answer(knn, query, NULL, desk);
        }
    }
}

static int64_t row_width(const bw_nearest_view *view)
{
    return view->features + BW_QUERY_SKETCH + view->sketch;
}

static void place_queries(const bw_knn *knn, int32_t first, int32_t end, const bw_knn_desk *desk)
{
    const bw_knn_batch *batch = &knn->batch;
    const bw_nearest *nearest = &knn->nearest;
    const int64_t width = row_width(&nearest->view), features = nearest->view.features;
    const double absolute = nearest->over.absolute + nearest->under.absolute;
    const double least = 2 * bw_space_score(&knn->space, 0);
    read_queries(knn, first, end, desk);
    for (int32_t query = first; query < end; query++) {
        float *row = batch->rows + query * width, *extras = row + features;
        if (batch->homes[query] == BW_NO_POINT) {
            memset(extras + BW_QUERY_SKETCH, 0, (size_t)nearest->view.sketch * sizeof *extras);
            continue;
        }
        const float norm = bw_space_place(&knn->space, &desk->queries, query - first, row);
        batch->norms[query] = norm;
        extras[BW_QUERY_NORM] = bw_nearest_stored_norm(nearest, row, norm);
        extras[BW_QUERY_SLACK] = (float)(BW_DOUBT_MARGIN * (norm * absolute + least));
        if (nearest->view.sketch) {
            bw_space_sketch(&knn->space, row, extras + BW_QUERY_SKETCH);
        }
    }
    int32_t homes[BW_PANEL] = {0};
    float *extras = batch->rows + first * width + features;
    if (nearest->view.sketch) {
        bw_knn_tree_find_homes(&knn->index.tree, extras + BW_QUERY_SKETCH, width, end - first,
                               homes);
    }
    for (int32_t i = 0; i < end - first; i++) {
        extras[i * width + BW_QUERY_HOME] = (float)homes[i];
        batch->homes[first + i] |= homes[i]; /* BW_NO_POINT has every bit */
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

/* A short panel repeats its last query. */
static void fill_panel(const bw_knn *knn, int32_t first, int32_t end, const bw_knn_desk *desk)
{
    enum { AT_ONCE = 16 };
    (void)desk;
    const int64_t width = row_width(&knn->nearest.view), pitch = knn->nearest.view.panel;
    float *target = bw_nearest_query(&knn->nearest, first);
    for (int32_t place = first; place < first + BW_PANEL; place += AT_ONCE, target += AT_ONCE) {
        const float *rows[AT_ONCE];
        for (int32_t j = 0; j < AT_ONCE; j++) {
            rows[j] = knn->batch.rows + knn->batch.order[bw_min(place + j, end - 1)] * width;
        }
        for (int64_t i = 0; i < width; i++) {
            float values[AT_ONCE];
            for (int32_t j = 0; j < AT_ONCE; j++) {
                values[j] = rows[j][i];
            }
            memcpy(target + i * pitch, values, sizeof values);
        }
    }
}

/* The start of a list, which another core has written. */
static void fetch_list(const bw_nearest *nearest, int64_t place)
{
    const bw_candidate *list = nearest->lists + place * nearest->view.list_pitch;
    for (int64_t i = 0; i < bw_min(nearest->view.k, FETCHED_CANDIDATES) + LINE_CANDIDATES;
         i += LINE_CANDIDATES) {
        __builtin_prefetch(list + i);
    }
}

static void confirm_queries(const bw_knn *knn, int32_t first, int32_t end, const bw_knn_desk *desk)
{
    for (int32_t place = first; place < end; place++) {
        const int64_t ahead = bw_min(place + LISTS_AHEAD, knn->batch.valid - 1);
        fetch_list(&knn->nearest, ahead);
        if (knn->options.neighbours) {
            bw_knn_fetch_answer(knn, knn->batch.order[ahead]);
        }
        knn->batch.rescanned[place] = bw_knn_confirm(knn, place, desk);
    }
}

/* A vote alone seldom needs a distance. */
static int64_t confirming_work(const bw_knn *knn)
{
    const int64_t point = bw_knn_point_work(knn);
    return knn->options.k *
               (knn->options.neighbours || knn->options.metric == BW_KNN_COSINE ? point : 4) +
           point / 2;
}

static bw_status prepare_queries(bw_knn *knn, bw_error *error)
{
    bw_knn_batch *batch = &knn->batch;
    BW_TRY(bw_knn_index_place(knn, error));
    BW_TRY(
        bw_knn_for_each(knn, activity, batch->count, bw_knn_point_work(knn), place_queries, error));
    sort_by_home(batch, knn->nearest.view.leaves);
    return bw_knn_for_each(knn, activity, batch->valid, row_width(&knn->nearest.view) / 2,
                           fill_panel, error);
}

static void scan_panel(const bw_knn *knn, int32_t first, int32_t end, const bw_knn_desk *desk)
{
    read_queries(knn, first, end, desk);
    bw_knn_scan(knn, first, end, desk);
}

static bw_status scan_queries(bw_knn *knn, bw_error *error)
{
    const bw_knn_batch *batch = &knn->batch;
    BW_TRY(bw_knn_for_each(knn, activity, batch->count, bw_knn_scan_work(knn), scan_panel, error));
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
        context,
        bw_knn_for_each(knn, activity, batch->valid, confirming_work(knn), confirm_queries, error),
        error));
    knn->facts.valid_queries += batch->valid;
    for (int32_t place = 0; place < batch->valid; place++) {
        knn->facts.rescanned_queries += batch->rescanned[place];
    }
    return BW_OK;
}
