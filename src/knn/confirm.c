/* Finds a query's nearest among the device's candidates, and measures in float64 as few of those as
 * the answer needs. */
#include "src/knn/distance.h"
#include "src/knn/ranking.h"
#include "src/linear/vectors.h"

#include <string.h>

/* Each distance is summed in the order of the features, so it takes several to keep a core busy. */
enum { AT_ONCE = 4 };

/* A key is a score's leading bits, and then its place in a list. */
enum {
    MOST_LISTED = 2 * BW_KNN_MAX_K,
    PLACE_BITS = MOST_LISTED - 1,
    SORTED_AT_ONCE = 2 * BW_LANES
};

typedef struct inquiry {
    const bw_knn *knn;
    const bw_knn_desk *desk;
    int32_t query, count;
    const bw_candidate *candidates;
    double horizon; /* every other reference scored at least this */
} inquiry;

#define SUM_TERMS(metric)                                                                          \
    for (int64_t i = 0; i < features; i++) {                                                       \
        for (int j = 0; j < AT_ONCE; j++) {                                                        \
            sums[j] += bw_knn_term(metric, query->values[i], rows[j][i]);                          \
        }                                                                                          \
    }

BW_INLINED void measure(const bw_knn *knn, const bw_points *query, bw_neighbour some[AT_ONCE])
{
    const int64_t features = knn->facts.features;
    const double *rows[AT_ONCE];
    double sums[AT_ONCE] = {0};
    for (int j = 0; j < AT_ONCE; j++) {
        rows[j] = knn->index.points.values + some[j].point * features;
    }
    switch (knn->options.metric) {
    case BW_KNN_EUCLIDEAN: SUM_TERMS(BW_KNN_EUCLIDEAN) break;
    case BW_KNN_MANHATTAN: SUM_TERMS(BW_KNN_MANHATTAN) break;
    case BW_KNN_COSINE: SUM_TERMS(BW_KNN_COSINE) break;
    }
    for (int j = 0; j < AT_ONCE; j++) {
        some[j].distance = sums[j];
    }
    for (int j = 0; j < AT_ONCE && knn->options.metric == BW_KNN_COSINE; j++) {
        const double lengths = query->lengths[0] * knn->index.points.lengths[some[j].point];
        some[j].distance = bw_knn_cosine_distance(some[j].distance, lengths);
    }
}

/* For the first query on the desk. Returns the last one's distance, or infinity if there are too
 * few. */
static double rank(const inquiry *own, const int32_t *points, int32_t count,
                   bw_neighbour *neighbours, int32_t wanted)
{
    bw_ranking ranks = {neighbours, 0, wanted, own->knn->index.next_twin};
    for (int32_t first = 0; first < count; first += AT_ONCE) {
        bw_neighbour some[AT_ONCE];
        for (int32_t j = 0; j < AT_ONCE; j++) {
            some[j].point = points[bw_min(first + j, count - 1)];
        }
        measure(own->knn, &own->desk->queries, some);
        for (int32_t j = 0; j < AT_ONCE && first + j < count; j++) {
            bw_ranking_enter(&ranks, some[j]);
        }
    }
    return ranks.count > 0 && ranks.count == wanted ? neighbours[ranks.count - 1].distance
                                                    : INFINITY;
}

/* A key's place is the number of those below it, which takes no branch. */
BW_WIDE static void sort_candidates(const inquiry *own, int32_t *sorted)
{
    int32_t keys[MOST_LISTED];
    const int32_t count = own->count;
    for (int32_t i = 0; i < count; i++) {
        int32_t bits = 0;
        memcpy(&bits, &own->candidates[i].score, sizeof bits);
        keys[i] = (bits & ~PLACE_BITS) | i;
    }
    memset(keys + count, 0, SORTED_AT_ONCE * sizeof *keys);
    for (int32_t first = 0; first < count; first += SORTED_AT_ONCE) {
        const bw_unaligned_int_lanes *some = (const bw_unaligned_int_lanes *)(keys + first);
        bw_int_lanes low = {0}, high = {0};
        for (int32_t i = 0; i < count; i++) {
            low -= some[0] > keys[i];
            high -= some[1] > keys[i];
        }
        int32_t places[SORTED_AT_ONCE];
        memcpy(places, &low, sizeof low);
        memcpy(places + BW_LANES, &high, sizeof high);
        for (int32_t j = 0; j < bw_min(SORTED_AT_ONCE, count - first); j++) {
            sorted[places[j]] = keys[first + j];
        }
    }
}

/* The least exact score of a reference that the device gave this one or more. */
static double least_exact(const inquiry *own, double score)
{
    const bw_doubt doubt = own->knn->nearest.over;
    return (score - own->knn->batch.norms[own->query] * doubt.absolute) / (1 + doubt.relative);
}

/* A candidate that scored under the result is nearer than whatever scored at least `score`. Nothing
 * bounds the distance of a clamped point, or the angle to one of zeros. */
static inline double surely_before(const inquiry *own, double score)
{
    const bw_knn *knn = own->knn;
    const double norm = knn->batch.norms[own->query];
    if (knn->options.metric == BW_KNN_COSINE || !(score + norm < BW_FARTHEST / 2)) {
        return -INFINITY;
    }
    const bw_doubt doubt = knn->nearest.under;
    return (least_exact(own, score) - norm * doubt.absolute - 2 * bw_space_score(&knn->space, 0)) /
           (1 + doubt.relative);
}

/* If k voters are surely nearer than any other reference, the k nearest are among the voters. A
 * class whose lead among them is more than their surplus wins whichever drop out. */
static bool answer_unranked(const inquiry *own)
{
    const bw_knn *knn = own->knn;
    const int32_t k = knn->options.k;
    const double sure_score = surely_before(own, own->horizon);
    const int32_t *starts = knn->index.first_voters, *voters = knn->index.voters;
    int32_t classes[MOST_LISTED + BW_KNN_VOTERS_AT_ONCE], count = 0, sure = 0, lead = 0;
    for (int32_t i = 0; i < own->count; i++) {
        const bw_candidate candidate = own->candidates[i];
        const int32_t first = starts[candidate.slot], twins = starts[candidate.slot + 1] - first;
        if (count + twins > MOST_LISTED) {
            return false;
        }
        int32_t copied = 0;
        do {
            memcpy(classes + count + copied, voters + first + copied,
                   BW_KNN_VOTERS_AT_ONCE * sizeof *classes);
        } while ((copied += BW_KNN_VOTERS_AT_ONCE) < twins);
        count += twins;
        sure += candidate.score < sure_score ? twins : 0;
    }
    if (sure < k) {
        return false;
    }
    const int32_t label = bw_knn_vote(knn, classes, count, own->desk, &lead);
    if (count > k && lead <= count - k) {
        return false;
    }
    bw_knn_store_label(knn, own->query, label);
    return true;
}

/* Lists without their distances the first of the sorted candidates, with their twins, as long as
 * they are surely among the k nearest. Returns how many it took, and leaves at least one place. */
static int32_t take_sure(const inquiry *own, const int32_t *sorted, const int32_t *points,
                         bw_neighbour *neighbours, int32_t *listed)
{
    const bw_knn_store *index = &own->knn->index;
    const int32_t k = own->knn->options.k;
    int32_t kth = 0;
    for (int32_t count = 0; kth < own->count; kth++) {
        const int32_t slot = own->candidates[sorted[kth] & PLACE_BITS].slot;
        if ((count += index->first_voters[slot + 1] - index->first_voters[slot]) >= k) {
            break;
        }
    }
    if (kth >= own->count) {
        return 0;
    }
    /* Fewer than k scored under the leading bits of the k-th. */
    const int32_t bits = sorted[kth] & ~PLACE_BITS;
    float cut = 0;
    memcpy(&cut, &bits, sizeof cut);
    const double sure_score = surely_before(own, cut < own->horizon ? cut : own->horizon);
    int32_t sure = 0;
    for (; sure < kth && own->candidates[sorted[sure] & PLACE_BITS].score < sure_score; sure++) {
        for (int32_t point = points[sure]; point != BW_NO_POINT; point = index->next_twin[point]) {
            neighbours[(*listed)++] = (bw_neighbour){0, point};
        }
    }
    return sure;
}

bool bw_knn_confirm(const bw_knn *knn, int32_t place, const bw_knn_desk *desk)
{
    const bw_nearest_view *view = &knn->nearest.view;
    const bw_candidate *list = knn->nearest.lists + (int64_t)place * view->list_pitch;
    const inquiry own = {knn, desk, knn->batch.order[place], list->slot, list + 1, list->score};
    const int32_t k = knn->options.k;
    if (!knn->options.neighbours && answer_unranked(&own)) {
        return false;
    }
    int32_t sorted[MOST_LISTED], points[MOST_LISTED], listed = 0;
    sort_candidates(&own, sorted);
    for (int32_t i = 0; i < own.count; i++) {
        points[i] = knn->index.slots[own.candidates[sorted[i] & PLACE_BITS].slot];
    }
    bw_neighbour neighbours[BW_KNN_MAX_K];
    const int32_t sure =
        knn->options.neighbours ? 0 : take_sure(&own, sorted, points, neighbours, &listed);
    bw_knn_read_point(knn, knn->batch.first_pixel + own.query, &desk->queries, 0);
    const double farthest =
        rank(&own, points + sure, own.count - sure, neighbours + listed, k - listed);
    const bool complete = own.count == view->references ||
                          bw_space_score(&knn->space, farthest) < least_exact(&own, own.horizon);
    if (!complete) {
        rank(&own, knn->index.slots, view->references, neighbours, k);
    }
    bw_knn_answer(knn, own.query, neighbours, desk);
    return !complete;
}
