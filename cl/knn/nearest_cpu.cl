/* A work-item walks the tree for two vectors of similar queries, the nearer child first. It passes
 * over a node whose box is beyond every query's limit, and over ROWS references whose sketches are.
 * The scores of the rest are logged if one is under its limit. */
#include "knn/log_cpu.cl"

#include "knn/scores.cl"

#define MOST_DEPTH 32

typedef struct node {
    lanes scores[2];
    int first, end;
} node;

HELPER bool any_under_limits(const tile *own, lanes scores[ROWS][2])
{
    lanes least[2] = {scores[0][0], scores[0][1]};
#pragma unroll
    for (int row = 1; row < ROWS; row++) {
        least[0] = lanes_min(least[0], scores[row][0]);
        least[1] = lanes_min(least[1], scores[row][1]);
    }
    return under_limits(own, least[0], least[1]) != 0;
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

/* As products, but by Winograd: q0 r0 + q1 r1 = (q0 + r1) (q1 + r0) - q0 q1 - r0 r1, and the norms
 * hold the last two terms. With a plain product for every third feature, adders and multipliers are
 * equally busy. */
HELPER void sum_pairs(const __global float *values, const __global float *rows, int64_t pitch,
                      int depth, lanes totals[ROWS][2])
{
    const int64_t whole = depth / 3 * 3;
    sum_rows(BW_SUM_PRODUCTS, values + whole * BW_PANEL, rows + whole, pitch, depth - whole,
             totals);
#pragma nounroll
    for (int64_t i = 0; i < whole; i += 3) {
        fetch_ahead(rows + ROWS * (pitch + i));
        fetch_ahead(rows + ROWS * (pitch + i) + 12);
#pragma unroll
        for (int j = 0; j < 2 * ROWS; j++) {
            const __global float *query = values + i * BW_PANEL + j % 2 * LANES;
            const __global float *row = rows + j / 2 * pitch + i;
            add_product(totals[j / 2][j % 2], lanes_load(query) + row[1],
                        lanes_load(query + BW_PANEL) + row[0]);
        }
#pragma unroll
        for (int j = 0; j < 2 * ROWS; j++) {
            add_product(totals[j / 2][j % 2],
                        lanes_load(values + (i + 2) * BW_PANEL + j % 2 * LANES),
                        rows[j / 2 * pitch + i + 2]);
        }
    }
}

HELPER void search_leaf(const int sum, tile *own, const bw_nearest_view *view,
                        const __global float *index, int leaf)
{
    const bool by_norms = sum == BW_SUM_PRODUCTS || sum == BW_SUM_PAIRS;
    const int64_t pitch = view->features + 1;
    const int end = min((leaf + 1) * BW_LEAF, view->references);
    for (int slot = leaf * BW_LEAF; slot < end; slot += ROWS) {
        lanes scores[ROWS][2];
        if (!by_norms && view->screens) {
            sum_rows(sum, own->sketch, index + view->sketches + (int64_t)slot * BW_SKETCH,
                     BW_SKETCH, view->sketch, scores);
            if (!any_under_limits(own, scores)) {
                continue;
            }
        }
        const __global float *rows = index + slot * pitch;
        if (sum == BW_SUM_PAIRS) {
            sum_pairs(own->values, rows, pitch, view->features, scores);
        } else {
            sum_rows(sum, own->values, rows, pitch, view->features, scores);
        }
        const __global float *norms = own->values + (view->features + BW_QUERY_NORM) * BW_PANEL;
#pragma unroll
        for (int i = 0; i < 2 * ROWS && by_norms; i++) {
            scores[i / 2][i % 2] =
                score_of_products(scores[i / 2][i % 2], lanes_load(norms + i % 2 * LANES),
                                  rows[i / 2 * pitch + view->features]);
        }
        log_rows(own, view, scores, slot);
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

/* Goes down to the next leaf that some query may gain by. False if there is none. */
HELPER bool find_leaf(const tile *own, const bw_nearest_view *view, const __global float *index,
                      node *stack, int *top, int *leaf)
{
    while (*top >= 0) {
        const node *next = &stack[(*top)--];
        const int first = *leaf = next->first, end = next->end;
        if (!under_limits(own, next->scores[0], next->scores[1])) {
            continue;
        }
        if (end - first == 1) {
            return true;
        }
        const node low = node_of(own, view, index, first, (first + end) / 2);
        const node high = node_of(own, view, index, (first + end) / 2, end);
        const int high_first = votes_for(&high, &low) > votes_for(&low, &high);
        stack[*top + 2 - high_first] = low;
        stack[*top + 1 + high_first] = high;
        *top += 2;
    }
    return false;
}

HELPER void walk(tile *own, const bw_nearest_view *view, const __global float *index)
{
    node stack[MOST_DEPTH];
    stack[0] = node_of(own, view, index, 0, view->leaves);
    int top = 0, leaf = 0;
    for (bool found = true; found; log_settle(own, view, !found)) {
        if (!(found = find_leaf(own, view, index, stack, &top, &leaf))) {
            continue;
        }
        switch (view->sum) {
        case BW_SUM_PRODUCTS: search_leaf(BW_SUM_PRODUCTS, own, view, index, leaf); break;
        case BW_SUM_PAIRS: search_leaf(BW_SUM_PAIRS, own, view, index, leaf); break;
        case BW_SUM_SQUARES: search_leaf(BW_SUM_SQUARES, own, view, index, leaf); break;
        default: search_leaf(BW_SUM_MAGNITUDES, own, view, index, leaf);
        }
    }
}

KERNEL(1)
search_tree(const __global float *index, const __global float *queries,
            __global bw_candidate *lists, bw_nearest_view shape, int first_group)
{
    const bw_nearest_view view = shape;
    const int start = (first_group + group_index()) * BW_PANEL;
    for (int first = start; first < min(start + BW_PANEL, view.queries); first += TILE) {
        tile own;
        own.queries = min(TILE, view.queries - first);
        own.values = values_of(queries, &view, first);
        own.sketch = own.values + (view.features + BW_QUERY_SKETCH) * BW_PANEL;
        own.lists = list_of(lists, &view, 0, first);
        log_open(&own, &view);
        walk(&own, &view, index);
    }
}
