/* A query's candidates: a heap of the k least scores with the greatest on top, and after it a
 * fringe of those that are so close behind that rounding may have misplaced them. */
#include "knn/nearest.h"

HELPER __global bw_candidate *list_of(__global bw_candidate *lists, const bw_nearest_view *view,
                                      int part, int query)
{
    return lists + ((int64_t)part * view->queries + query) * view->list_pitch;
}

HELPER const __global float *values_of(const __global float *queries, const bw_nearest_view *view,
                                       int query)
{
    const int place = query % view->panel;
    return queries + (int64_t)(query - place) * (view->features + BW_QUERY_EXTRAS) + place;
}

HELPER float extra_of(const __global float *values, const bw_nearest_view *view, int extra)
{
    return values[(view->features + extra) * view->panel];
}

HELPER void list_open(__global bw_candidate *list)
{
    list->score = INFINITY;
    list->slot = 0;
}

/* The score from which on a reference is of no interest. */
HELPER float list_limit(const __global bw_candidate *list, const bw_nearest_view *view, float slack)
{
    if (list->slot < view->k) {
        return list->score;
    }
    const float limit = (list[1].score > 0.0f ? list[1].score : 0.0f) * view->growth + slack;
    return limit < list->score ? limit : list->score;
}

HELPER void heap_grow(__global bw_candidate *list, bw_candidate entry)
{
    int place = ++list->slot;
    for (; place > 1 && list[place / 2].score < entry.score; place /= 2) {
        list[place] = list[place / 2];
    }
    list[place] = entry;
}

HELPER void heap_replace_top(__global bw_candidate *list, int k, bw_candidate entry)
{
    int place = 1;
    for (int child = 2; child <= k; child *= 2) {
        child += list[child < k ? child + 1 : child].score > list[child].score;
        if (list[child].score <= entry.score) {
            break;
        }
        list[place] = list[child];
        place = child;
    }
    list[place] = entry;
}

HELPER void fringe_trim(__global bw_candidate *list, int k, float limit)
{
    int kept = list->slot < k ? list->slot : k;
    for (int place = k + 1; place <= list->slot; place++) {
        if (list[place].score < limit) {
            list[++kept] = list[place];
        }
    }
    list->slot = kept;
}

/* Takes a reference that scored under the limit, and returns the new limit. */
HELPER float list_offer(__global bw_candidate *list, const bw_nearest_view *view, float slack,
                        float score, int slot)
{
    bw_candidate entry = {score, slot};
    if (list->slot < view->k) {
        heap_grow(list, entry);
        return list_limit(list, view, slack);
    }
    if (score < list[1].score) {
        const bw_candidate top = list[1];
        heap_replace_top(list, view->k, entry);
        entry = top;
    }
    const float limit = list_limit(list, view, slack);
    if (entry.score >= limit) {
        return limit;
    }
    if (list->slot == view->list_pitch - 1) {
        fringe_trim(list, view->k, limit);
    }
    if (list->slot == view->list_pitch - 1) {
        list->score = entry.score;
        return entry.score;
    }
    list[++list->slot] = entry;
    return limit;
}

HELPER void list_close(__global bw_candidate *list, const bw_nearest_view *view, float slack)
{
    list->score = list_limit(list, view, slack);
    fringe_trim(list, view->k, list->score);
}
