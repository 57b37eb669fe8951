/* The search on a GPU. The references are divided into parts, each query finds its local nearest in
 * every part, and merge_parts() picks the global ones from those. */
#include "knn/list.cl"
#include "knn/scores.cl"

#define STAGED 32 /* features of a leaf that are in local memory at once */

HELPER void add_stage(const int sum, float totals[BW_LEAF], const __global float *values, int pitch,
                      const __local float *stage, int depth)
{
    for (int i = 0; i < depth; i++) {
        const float value = values[i * pitch];
#pragma unroll
        for (int row = 0; row < BW_LEAF; row++) {
            totals[row] = add_term(sum, totals[row], value, stage[i * (BW_LEAF + 4) + row]);
        }
    }
}

/* Every item of the group must call it. */
HELPER void sum_leaf(float totals[BW_LEAF], const bw_nearest_view *view,
                     const __global float *values, const __global float *rows, __local float *stage)
{
#pragma unroll
    for (int row = 0; row < BW_LEAF; row++) {
        totals[row] = 0.0f;
    }
    for (int first = 0; first < view->features; first += STAGED) {
        const int depth = min(STAGED, view->features - first);
        for (int i = item_index(); i < BW_LEAF * STAGED; i += GROUP) {
            const int row = i / STAGED, feature = i % STAGED;
            stage[feature * (BW_LEAF + 4) + row] =
                rows[row * (view->features + 1) + first + min(feature, depth - 1)];
        }
        group_barrier();
        const __global float *own = values + first * BW_PANEL;
        if (view->sum == BW_SUM_PRODUCTS) {
            add_stage(BW_SUM_PRODUCTS, totals, own, BW_PANEL, stage, depth);
        } else if (view->sum == BW_SUM_SQUARES) {
            add_stage(BW_SUM_SQUARES, totals, own, BW_PANEL, stage, depth);
        } else {
            add_stage(BW_SUM_MAGNITUDES, totals, own, BW_PANEL, stage, depth);
        }
        group_barrier();
    }
}

/* 0, -1, 1, -2, ... places from `centre`, in a ring of `count`. */
HELPER int outwards(int centre, int turn, int count)
{
    return (centre + (turn % 2 ? count - (turn + 1) / 2 : turn / 2)) % count;
}

/* A work-group takes GROUP similar queries, one for each item, and one part: every so many leaves,
 * from the queries' own outwards. It stages a leaf only if some query could gain by it. */
KERNEL(GROUP)
search_part(const __global float *index, const __global float *queries,
            __global bw_candidate *lists, bw_nearest_view shape, int first_group)
{
    LOCAL_ARRAY(float, stage, (BW_LEAF + 4) * STAGED);
    LOCAL_ARRAY(float, scores, (BW_LEAF * GROUP));
    LOCAL_ARRAY(int, wanted_turn, 1);
    const bw_nearest_view view = shape;
    const int group = first_group + group_index(), part = group % view.parts;
    const int start = group / view.parts * GROUP, last = view.queries - 1;
    const bool active = start + item_index() <= last;
    const int query = min(start + item_index(), last);
    const __global float *values = values_of(queries, &view, query);
    const __global float *sketch = values + (view.features + BW_QUERY_SKETCH) * BW_PANEL;
    const __global float *middle = values_of(queries, &view, min(start + GROUP / 2, last));
    const int home = (int)extra_of(middle, &view, BW_QUERY_HOME) / view.parts;
    const int turns = (view.leaves - part + view.parts - 1) / view.parts;
    const float norm = extra_of(values, &view, BW_QUERY_NORM);
    const float slack = extra_of(values, &view, BW_QUERY_SLACK);
    __global bw_candidate *list = list_of(lists, &view, part, query);
    float limit = active ? INFINITY : -INFINITY;
    if (active) {
        list_open(list);
    }
    if (item_index() == 0) {
        wanted_turn[0] = -1;
    }
    for (int turn = 0; turn < turns; turn++) {
        const int leaf = outwards(home, turn, turns) * view.parts + part;
        group_barrier();
        if (score_of_box(index, &view, leaf, sketch, BW_PANEL) < limit) {
            atomic_max(wanted_turn, turn);
        }
        group_barrier();
        if (wanted_turn[0] != turn) {
            continue;
        }
        const __global float *rows = index + (int64_t)leaf * BW_LEAF * (view.features + 1);
        float totals[BW_LEAF];
        sum_leaf(totals, &view, values, rows, stage);
        /* Registers can't be indexed, and a list's code is too long to repeat for each. */
#pragma unroll
        for (int row = 0; row < BW_LEAF; row++) {
            scores[row * GROUP + item_index()] = totals[row];
        }
        for (int row = 0; row < min(BW_LEAF, view.references - leaf * BW_LEAF); row++) {
            float score = scores[row * GROUP + item_index()];
            if (view.sum == BW_SUM_PRODUCTS) {
                score = score_of_products(score, norm, rows[(row + 1) * (view.features + 1) - 1]);
            }
            if (score < limit) {
                limit = list_offer(list, &view, slack, score, leaf * BW_LEAF + row);
            }
        }
    }
}

/* A work-item takes one query of a panel and one part of a block of the GEMM's products, which has
 * a row for each reference from `first_slot` on. */
KERNEL(GROUP)
select_products(const __global float *index, const __global float *queries,
                __global bw_candidate *lists, bw_nearest_view shape, const __global float *products,
                int first_query, int first_slot, int end_slot)
{
    const bw_nearest_view view = shape;
    const int part = group_index() % view.parts;
    const int column = group_index() / view.parts * GROUP + item_index();
    if (column >= min(view.panel, view.queries - first_query)) {
        return;
    }
    const __global float *values = values_of(queries, &view, first_query + column);
    const float norm = extra_of(values, &view, BW_QUERY_NORM);
    const float slack = extra_of(values, &view, BW_QUERY_SLACK);
    __global bw_candidate *list = list_of(lists, &view, part, first_query + column);
    if (first_slot == 0) {
        list_open(list);
    }
    float limit = list_limit(list, &view, slack);
    for (int slot = first_slot + part; slot < end_slot; slot += view.parts) {
        const float score =
            score_of_products(products[(slot - first_slot) * view.panel + column], norm,
                              index[(int64_t)(slot + 1) * (view.features + 1) - 1]);
        if (score < limit) {
            limit = list_offer(list, &view, slack, score, slot);
        }
    }
}

/* A work-item merges the lists of one query into that of its first part. */
KERNEL(GROUP)
merge_parts(const __global float *queries, __global bw_candidate *lists, bw_nearest_view shape)
{
    const bw_nearest_view view = shape;
    const int query = group_index() * GROUP + item_index();
    if (query >= view.queries) {
        return;
    }
    const float slack = extra_of(values_of(queries, &view, query), &view, BW_QUERY_SLACK);
    __global bw_candidate *list = list_of(lists, &view, 0, query);
    float limit = list_limit(list, &view, slack), horizon = INFINITY;
    for (int part = 1; part < view.parts; part++) {
        const __global bw_candidate *other = list_of(lists, &view, part, query);
        horizon = fmin(horizon, list_limit(other, &view, slack));
        for (int place = 1; place <= other->slot; place++) {
            if (other[place].score < limit) {
                limit = list_offer(list, &view, slack, other[place].score, other[place].slot);
            }
        }
    }
    list->score = fmin(list->score, horizon);
    list_close(list, &view, slack);
}
