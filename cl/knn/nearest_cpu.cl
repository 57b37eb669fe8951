/* A work-item walks the tree for two vectors of similar queries, the nearer child first. It passes
 * over a node whose box is beyond every query's limit, and over ROWS references whose sketches are.
 * The scores of the rest stay in registers unless one is under its limit.
 *
 * With few features, keeping the lists costs more than the scores. So for a small k a first walk
 * only scouts for each query's k-th score, in vectors, and the second enters just those within it.
 */
#include "prelude/cpu_lanes.cl"

#include "knn/list.cl"
#include "knn/scores.cl"

#define ROWS (LANES / 2)
#define TILE (2 * LANES)
#define MOST_DEPTH 32
#define MOST_SCOUTED 16

typedef struct tile {
    const __global float *values, *sketch;
    __global bw_candidate *lists;
    lanes_array limits[2];
    bool scouts;
    lanes least[MOST_SCOUTED][2]; /* the scores so far, ascending */
} tile;

typedef struct node {
    lanes scores[2];
    int first, end;
} node;

HELPER uint bits_of(lanes_mask mask)
{
#if LANES == 16
    return __builtin_ia32_cvtd2mask512(mask);
#elif defined(__AVX__)
    return __builtin_ia32_movmskps256(as_float8(mask));
#else
    return (uint)lanes_sum(to_lanes(mask & ((lanes_int)1 << LANE_NUMBERS)));
#endif
}

/* A bit for each query that is under its limit. */
HELPER uint under_limits(const tile *own, const lanes scores[2])
{
    return bits_of(scores[0] < own->limits[0].all) | bits_of(scores[1] < own->limits[1].all)
                                                         << LANES;
}

HELPER bool any_under_limits(const tile *own, lanes scores[ROWS][2])
{
    lanes least[2] = {scores[0][0], scores[0][1]};
#pragma unroll
    for (int row = 1; row < ROWS; row++) {
        least[0] = lanes_min(least[0], scores[row][0]);
        least[1] = lanes_min(least[1], scores[row][1]);
    }
    return under_limits(own, least) != 0;
}

HELPER void sum_rows(const int sum, const __global float *values, const __global float *rows,
                     int64_t pitch, int depth, lanes totals[ROWS][2])
{
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        totals[row][0] = totals[row][1] = 0.0f;
    }
    for (int64_t i = 0; i < depth; i++) {
        const lanes left = lanes_load(values + i * BW_PANEL);
        const lanes right = lanes_load(values + i * BW_PANEL + LANES);
        fetch_ahead(rows + ROWS * (pitch + i));
#pragma unroll
        for (int row = 0; row < ROWS; row++) {
            const lanes reference = rows[row * pitch + i];
            totals[row][0] = add_term(sum, totals[row][0], left, reference);
            totals[row][1] = add_term(sum, totals[row][1], right, reference);
        }
    }
}

HELPER void offer_row(tile *own, const bw_nearest_view *view, const lanes scores[2], int slot)
{
    for (uint bits = under_limits(own, scores); bits; bits &= bits - 1) {
        const int query = __builtin_ctz(bits);
        const float slack = own->values[(view->features + BW_QUERY_SLACK) * BW_PANEL + query];
        own->limits[query / LANES].lane[query % LANES] =
            list_offer(own->lists + query * view->list_pitch, view, slack,
                       ((const lanes_array *)scores)[query / LANES].lane[query % LANES], slot);
    }
}

HELPER void scout_row(tile *own, int k, const lanes scores[2])
{
    lanes left = scores[0], right = scores[1];
#pragma nounroll
    for (int rank = 0; rank < k; rank++) {
        const lanes held[2] = {own->least[rank][0], own->least[rank][1]};
        own->least[rank][0] = lanes_min(held[0], left);
        own->least[rank][1] = lanes_min(held[1], right);
        left = lanes_max(held[0], left);
        right = lanes_max(held[1], right);
    }
    own->limits[0].all = lanes_min(own->limits[0].all, own->least[k - 1][0]);
    own->limits[1].all = lanes_min(own->limits[1].all, own->least[k - 1][1]);
}

HELPER void search_leaf(const int sum, tile *own, const bw_nearest_view *view,
                        const __global float *index, int leaf)
{
    const int64_t pitch = view->features + 1;
    const int end = min((leaf + 1) * BW_LEAF, view->references);
    for (int slot = leaf * BW_LEAF; slot < end; slot += ROWS) {
        lanes scores[ROWS][2], kept[ROWS][2];
        if (sum != BW_SUM_PRODUCTS && view->screens) {
            sum_rows(sum, own->sketch, index + view->sketches + (int64_t)slot * BW_SKETCH,
                     BW_SKETCH, view->sketch, scores);
            if (!any_under_limits(own, scores)) {
                continue;
            }
        }
        const __global float *rows = index + slot * pitch;
        sum_rows(sum, own->values, rows, pitch, view->features, scores);
        const __global float *norms = own->values + (view->features + BW_QUERY_NORM) * BW_PANEL;
#pragma unroll
        for (int i = 0; i < 2 * ROWS && sum == BW_SUM_PRODUCTS; i++) {
            scores[i / 2][i % 2] =
                score_of_products(scores[i / 2][i % 2], lanes_load(norms + i % 2 * LANES),
                                  rows[i / 2 * pitch + view->features]);
        }
        if (!any_under_limits(own, scores)) {
            continue;
        }
#pragma unroll
        for (int i = 0; i < 2 * ROWS; i++) {
            kept[i / 2][i % 2] = scores[i / 2][i % 2];
        }
#pragma nounroll
        for (int row = 0; row < min(ROWS, end - slot); row++) {
            if (sum != BW_SUM_PRODUCTS && own->scouts) {
                scout_row(own, view->k, kept[row]);
            } else {
                offer_row(own, view, kept[row], slot + row);
            }
        }
    }
}

HELPER node node_of(const tile *own, const bw_nearest_view *view, const __global float *index,
                    int first, int end)
{
    const int place = BW_NODE(first, end, view->leaves);
    const node made = {{score_of_box(index, view, place, own->sketch, BW_PANEL),
                        score_of_box(index, view, place, own->sketch + LANES, BW_PANEL)},
                       first,
                       end};
    return made;
}

HELPER int votes_for(const node *one, const node *other)
{
    return popcount(bits_of(one->scores[0] < other->scores[0])) +
           popcount(bits_of(one->scores[1] < other->scores[1]));
}

HELPER void walk(tile *own, const bw_nearest_view *view, const __global float *index)
{
    node stack[MOST_DEPTH];
    stack[0] = node_of(own, view, index, 0, view->leaves);
    for (int top = 0; top >= 0;) {
        const int first = stack[top].first, end = stack[top].end;
        if (!under_limits(own, stack[top--].scores)) {
            continue;
        }
        if (end - first > 1) {
            const node low = node_of(own, view, index, first, (first + end) / 2);
            const node high = node_of(own, view, index, (first + end) / 2, end);
            const int high_first = votes_for(&high, &low) > votes_for(&low, &high);
            stack[top + 2 - high_first] = low;
            stack[top + 1 + high_first] = high;
            top += 2;
        } else if (view->sum == BW_SUM_PRODUCTS) {
            search_leaf(BW_SUM_PRODUCTS, own, view, index, first);
        } else if (view->sum == BW_SUM_SQUARES) {
            search_leaf(BW_SUM_SQUARES, own, view, index, first);
        } else {
            search_leaf(BW_SUM_MAGNITUDES, own, view, index, first);
        }
    }
}

/* Anything that scores less than its head goes into a list. */
HELPER void open_lists(tile *own, const bw_nearest_view *view, int count)
{
    for (int query = 0; query < count; query++) {
        __global bw_candidate *list = own->lists + query * view->list_pitch;
        float *limit = &own->limits[query / LANES].lane[query % LANES];
        list_open(list);
        list->score = *limit =
            *limit * view->growth + extra_of(own->values + query, view, BW_QUERY_SLACK);
    }
}

KERNEL(1)
search_tree(const __global float *index, const __global float *queries,
            __global bw_candidate *lists, bw_nearest_view shape, int first_group)
{
    const bw_nearest_view view = shape;
    const int start = (first_group + group_index()) * BW_PANEL;
    for (int first = start; first < min(start + BW_PANEL, view.queries); first += TILE) {
        const int count = min(TILE, view.queries - first);
        tile own;
        own.values = values_of(queries, &view, first);
        own.sketch = own.values + (view.features + BW_QUERY_SKETCH) * BW_PANEL;
        own.lists = list_of(lists, &view, 0, first);
        own.limits[0].all = LANE_NUMBERS < count ? INFINITY : lanes_of(-INFINITY);
        own.limits[1].all = LANE_NUMBERS + LANES < count ? INFINITY : lanes_of(-INFINITY);
        own.scouts = view.sketch == view.features && view.k <= MOST_SCOUTED;
        for (int rank = 0; own.scouts && rank < view.k; rank++) {
            own.least[rank][0] = own.least[rank][1] = INFINITY;
        }
#pragma nounroll
        for (bool more = true; more; more = own.scouts, own.scouts = false) {
            if (!own.scouts) {
                open_lists(&own, &view, count);
            }
            walk(&own, &view, index);
        }
        for (int query = 0; query < count; query++) {
            list_close(own.lists + query * view.list_pitch, &view,
                       extra_of(own.values + query, &view, BW_QUERY_SLACK));
        }
    }
}
