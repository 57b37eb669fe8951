/* How a tile of queries, one in each lane, picks its candidates. A heap for each query would take
 * a mispredicted branch at every step. So the scores of each reference that any query might want
 * are logged as they are, the k-th least of each lane is bounded in vectors, and only what is still
 * under its limit at the end goes into the lists. */
#include "prelude/cpu_lanes.cl"

#include "knn/list.cl"

#define ROWS (LANES / 2) /* references that are scored at once */
#define TILE (2 * LANES)
#define MOST_LOGGED 2048
#define MOST_RANKED 16
#define RANKED_AT_ONCE 4

/* How close a bisection comes, in steps of float32. */
#define ROUGHLY (1 << 19)
#define CLOSELY (1 << 12)

typedef struct tile {
    const __global float *values, *sketch;
    __global bw_candidate *lists;
    int queries;
    int logged, weighed; /* the second: how many of those the bounds have seen */
    bool spilled;        /* the lists are heaps, which hold what was logged earlier */
    lanes_array limits[2];
    lanes bounds[2];             /* k references score at most this */
    lanes least[MOST_RANKED][2]; /* for a small k, the scores so far, ascending */
    lanes_array scores[MOST_LOGGED + RANKED_AT_ONCE][2];
    int slots[MOST_LOGGED];
} tile;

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
HELPER uint under_limits(const tile *own, lanes left, lanes right)
{
    return bits_of(left < own->limits[0].all) | bits_of(right < own->limits[1].all) << LANES;
}

HELPER float *limit_of(tile *own, int query)
{
    return (float *)own->limits + query;
}

HELPER float slack_of(const tile *own, const bw_nearest_view *view, int query)
{
    return own->values[(view->features + BW_QUERY_SLACK) * BW_PANEL + query];
}

HELPER void log_open(tile *own, const bw_nearest_view *view)
{
    own->logged = own->weighed = 0;
    own->spilled = false;
    for (int side = 0; side < 2; side++) {
        own->limits[side].all =
            LANE_NUMBERS + side * LANES < own->queries ? INFINITY : lanes_of(-INFINITY);
        own->bounds[side] = INFINITY;
        for (int rank = 0; rank < min(view->k, MOST_RANKED); rank++) {
            own->least[rank][side] = INFINITY;
        }
    }
}

/* The rows are of the references from `slot` on. */
HELPER void log_rows(tile *own, const bw_nearest_view *view, lanes scores[ROWS][2], int slot)
{
    const lanes left = own->limits[0].all, right = own->limits[1].all;
    int logged = own->logged;
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        own->scores[logged][0].all = scores[row][0];
        own->scores[logged][1].all = scores[row][1];
        own->slots[logged] = slot + row;
        logged += lanes_any((scores[row][0] < left) | (scores[row][1] < right)) &
                  (slot + row < view->references);
    }
    own->logged = logged;
}

HELPER void bound_by_ranking(tile *own, int k)
{
#pragma unroll
    for (int i = 0; i < 2 * (RANKED_AT_ONCE - 1); i++) {
        own->scores[own->logged + i / 2][i % 2].all = INFINITY;
    }
    for (int first = own->weighed; first < own->logged; first += RANKED_AT_ONCE) {
        lanes rest[2 * RANKED_AT_ONCE];
#pragma unroll
        for (int i = 0; i < 2 * RANKED_AT_ONCE; i++) {
            rest[i] = own->scores[first + i / 2][i % 2].all;
        }
#pragma nounroll
        for (int rank = 0; rank < k; rank++) {
            lanes held[2] = {own->least[rank][0], own->least[rank][1]};
#pragma unroll
            for (int i = 0; i < 2 * RANKED_AT_ONCE; i++) {
                const lanes lower = lanes_min(held[i % 2], rest[i]);
                rest[i] = lanes_max(held[i % 2], rest[i]);
                held[i % 2] = lower;
            }
            own->least[rank][0] = held[0];
            own->least[rank][1] = held[1];
        }
    }
    own->bounds[0] = own->least[k - 1][0];
    own->bounds[1] = own->least[k - 1][1];
}

/* Positive floats are in the order of their bits. At least k must be logged. */
HELPER lanes bound_by_bisection(const tile *own, int side, int k, int closeness)
{
    lanes least = INFINITY, most = 0.0f;
    for (int row = 0; row < own->logged; row++) {
        least = lanes_min(own->scores[row][side].all, least);
        most = lanes_max(own->scores[row][side].all, most);
    }
    lanes_int low = lanes_as_int(lanes_max(least, lanes_of(0.0f)));
    lanes_int high = lanes_as_int(lanes_min(own->bounds[side], most));
    while (lanes_any(high - low > closeness)) {
        const lanes_int middle = low + ((high - low) >> 1);
        lanes_int count = 0;
        for (int row = 0; row < own->logged; row++) {
            count -= own->scores[row][side].all <= bits_as_lanes(middle);
        }
        high = lanes_select((count >= k) & (middle < high), middle, high);
        low = lanes_select(count <= k, middle, low);
    }
    return bits_as_lanes(high);
}

/* A bisection reads the whole log, so unless it is to be emptied, it must have grown by half. */
HELPER void tighten(tile *own, const bw_nearest_view *view, bool empties)
{
    if (view->k <= MOST_RANKED) {
        bound_by_ranking(own, view->k);
    } else if (own->logged >= view->k && (empties || 2 * own->logged >= 3 * own->weighed)) {
#pragma nounroll
        for (int side = 0; side < 2; side++) {
            own->bounds[side] = bound_by_bisection(own, side, view->k, empties ? CLOSELY : ROUGHLY);
        }
    } else {
        return;
    }
    own->weighed = own->logged;
    const __global float *slacks = own->values + (view->features + BW_QUERY_SLACK) * BW_PANEL;
    for (int side = 0; side < 2; side++) {
        const lanes limit = lanes_max(own->bounds[side], lanes_of(0.0f)) * view->growth +
                            lanes_load(slacks + side * LANES);
        own->limits[side].all = lanes_min(limit, own->limits[side].all);
    }
}

HELPER uint wanting(const tile *own, int row)
{
    return under_limits(own, own->scores[row][0].all, own->scores[row][1].all);
}

/* Empties the log into the lists, as heaps. */
HELPER void spill(tile *own, const bw_nearest_view *view)
{
    for (int query = 0; query < own->queries; query++) {
        __global bw_candidate *list = own->lists + query * view->list_pitch;
        list->slot = own->spilled ? list->slot : 0;
        list->score = *limit_of(own, query);
    }
    for (int row = 0; row < own->logged; row++) {
        for (uint bits = wanting(own, row); bits; bits &= bits - 1) {
            const int query = __builtin_ctz(bits);
            *limit_of(own, query) =
                list_offer(own->lists + query * view->list_pitch, view, slack_of(own, view, query),
                           ((const float *)own->scores[row])[query], own->slots[row]);
        }
    }
    own->logged = own->weighed = 0;
    own->spilled = true;
}

/* Makes the lists from the log alone. False if one of them has too little room. */
HELPER bool copy_to_lists(tile *own, const bw_nearest_view *view)
{
    int counts[TILE] = {0};
    for (int row = 0; row < own->logged; row++) {
        for (uint bits = wanting(own, row); bits; bits &= bits - 1) {
            const int query = __builtin_ctz(bits), place = ++counts[query];
            if (place == view->list_pitch) {
                return false;
            }
            own->lists[query * view->list_pitch + place] =
                (bw_candidate){((const float *)own->scores[row])[query], own->slots[row]};
        }
    }
    for (int query = 0; query < own->queries; query++) {
        own->lists[query * view->list_pitch] = (bw_candidate){*limit_of(own, query), counts[query]};
    }
    return true;
}

/* After each leaf, and once more at the end. */
HELPER void log_settle(tile *own, const bw_nearest_view *view, bool ends)
{
    const bool empties = ends || own->logged > MOST_LOGGED - BW_LEAF;
    if (empties || own->logged > own->weighed) {
        tighten(own, view, empties);
    }
    if (!empties || (ends && !own->spilled && copy_to_lists(own, view))) {
        return;
    }
    spill(own, view);
    for (int query = 0; ends && query < own->queries; query++) {
        list_close(own->lists + query * view->list_pitch, view, slack_of(own, view, query));
    }
}
