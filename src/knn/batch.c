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
    BW_TRY(BW_PLAN_ARRAY(plan, batch->valid, count, error));
    BW_TRY(BW_PLAN_ARRAY(plan, batch->homes, count, error));
    BW_TRY(BW_PLAN_ARRAY(plan, batch->order, count, error));
    BW_TRY(BW_PLAN_ARRAY(plan, batch->norms, count, error));
    BW_TRY(BW_PLAN_ARRAY(plan, batch->rescanned, count, error));
    return BW_PLAN_ARRAY(plan, batch->leaf_starts, knn->roster.count / BW_LEAF + 2, error);
}

/* Onto the desk. An invalid one is answered at once, and so is one that has no angle. */
static void read_queries(const bw_knn *knn, int32_t first, int32_t end, const bw_knn_desk *desk)
{
    const bw_knn_batch *batch = &knn->batch;
    const bool by_angle = knn->options.metric == BW_KNN_COSINE;
    bw_knn_read_points(knn, batch->first_pixel + first, end - first, &desk->queries, 0,
                       batch->valid + first);
    for (int32_t query = first; query < end; query++) {
        const bool valid = batch->valid[query];
        const bool settled = !valid || (by_angle && desk->queries.lengths[query - first] == 0);
        batch->homes[query] = settled ? BW_NO_POINT : 0;
        if (settled) {
            bw_knn_answer(knn, query, valid ? knn->index.earliest : NULL, desk);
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
    batch->sent = starts[leaves];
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
        const int64_t ahead = bw_min(place + LISTS_AHEAD, knn->batch.sent - 1);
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
    return bw_knn_for_each(knn, activity, batch->sent, row_width(&knn->nearest.view) / 2,
                           fill_panel, error);
}

static void scan_panel(const bw_knn *knn, int32_t first, int32_t end, const bw_knn_desk *desk)
{
    read_queries(knn, first, end, desk);
    bw_knn_scan(knn, first, end, desk);
}

static int32_t count_true(const bool *flags, int32_t count)
{
    int32_t sum = 0;
    for (int32_t i = 0; i < count; i++) {
        sum += flags[i];
    }
    return sum;
}

static bw_status search_on_host(bw_knn *knn, bw_error *error)
{
    bw_context *context = knn->plan.context;
    bw_stage_begin(context, "scan", "host");
    return bw_stage_end(
        context,
        bw_knn_for_each(knn, activity, knn->batch.count, bw_knn_scan_work(knn), scan_panel, error),
        error);
}

static bw_status search_on_device(bw_knn *knn, bw_error *error)
{
    bw_context *context = knn->plan.context;
    const bw_knn_batch *batch = &knn->batch;
    bw_stage_begin(context, "queries", "host");
    BW_TRY(bw_stage_end(context, prepare_queries(knn, error), error));
    if (batch->sent == 0) {
        return BW_OK;
    }
    BW_TRY(bw_nearest_run(&knn->nearest, batch->sent, error));
    bw_stage_begin(context, "confirm", "host");
    BW_TRY(bw_stage_end(
        context,
        bw_knn_for_each(knn, activity, batch->sent, confirming_work(knn), confirm_queries, error),
        error));
    knn->facts.rescanned_queries += count_true(batch->rescanned, batch->sent);
    return BW_OK;
}

bw_status bw_knn_batch_search(bw_knn *knn, int64_t first_pixel, int32_t count, bw_error *error)
{
    knn->batch.first_pixel = first_pixel;
    knn->batch.count = count;
    BW_TRY(bw_knn_scan_pays(knn, count) ? search_on_host(knn, error)
                                        : search_on_device(knn, error));
    knn->facts.valid_queries += count_true(knn->batch.valid, count);
    return BW_OK;
}
