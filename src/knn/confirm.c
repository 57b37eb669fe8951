/* Ranks a query's candidates by their float64 distances, and votes. */
#include "src/knn/distance.h"
#include "src/knn/plan.h"

#include <math.h>

/* Each distance is summed in the order of the features, so it takes several to keep a core busy. */
enum { AT_ONCE = 4, FEW = 48 };

/* The nearest so far, in order. */
typedef struct ranking {
    const bw_knn *knn;
    int32_t query, count;
    bw_neighbour *neighbours;
} ranking;

#define SUM_TERMS(metric)                                                                          \
    for (int64_t i = 0; i < features; i++) {                                                       \
        for (int j = 0; j < AT_ONCE; j++) {                                                        \
            sums[j] += bw_knn_term(metric, query[i], rows[j][i]);                                  \
        }                                                                                          \
    }

static void measure(const ranking *ranks, const int32_t points[AT_ONCE], double distances[AT_ONCE])
{
    const bw_knn *knn = ranks->knn;
    const int64_t features = knn->facts.features;
    const double *query = knn->batch.points.values + ranks->query * features, *rows[AT_ONCE];
    double sums[AT_ONCE] = {0};
    for (int j = 0; j < AT_ONCE; j++) {
        rows[j] = knn->index.points.values + points[j] * features;
    }
    switch (knn->options.metric) {
    case BW_KNN_EUCLIDEAN: SUM_TERMS(BW_KNN_EUCLIDEAN) break;
    case BW_KNN_MANHATTAN: SUM_TERMS(BW_KNN_MANHATTAN) break;
    case BW_KNN_COSINE: SUM_TERMS(BW_KNN_COSINE) break;
    }
    for (int j = 0; j < AT_ONCE; j++) {
        distances[j] = sums[j];
    }
    for (int j = 0; j < AT_ONCE && knn->options.metric == BW_KNN_COSINE; j++) {
        const double lengths =
            knn->batch.points.lengths[ranks->query] * knn->index.points.lengths[points[j]];
        distances[j] = bw_knn_cosine_distance(distances[j], lengths);
    }
}

static bool precedes(bw_neighbour a, bw_neighbour b)
{
    return a.distance < b.distance || (a.distance == b.distance && a.point < b.point);
}

/* Enters a point and as many of its twins as have a place. */
static inline void enter(ranking *ranks, bw_neighbour entry)
{
    const int32_t k = ranks->knn->options.k;
    bw_neighbour *neighbours = ranks->neighbours;
    while (entry.point != BW_NO_POINT && (ranks->count < k || precedes(entry, neighbours[k - 1]))) {
        int32_t place = ranks->count < k ? ranks->count++ : k - 1;
        for (; place > 0 && precedes(entry, neighbours[place - 1]); place--) {
            neighbours[place] = neighbours[place - 1];
        }
        neighbours[place] = entry;
        entry.point = ranks->knn->index.next_twin[entry.point];
    }
}

/* From the last, since a heap has its farthest first. Without `candidates` it takes every slot. */
static void rank(ranking *ranks, const bw_candidate *candidates, int32_t count)
{
    ranks->count = 0;
    for (int32_t first = 0; first < count; first += AT_ONCE) {
        int32_t points[AT_ONCE];
        double distances[AT_ONCE];
        for (int32_t j = 0; j < AT_ONCE; j++) {
            const int64_t place = bw_max(count - 1 - first - j, 0);
            points[j] = ranks->knn->index.slots[candidates ? candidates[place].slot : place];
        }
        measure(ranks, points, distances);
        for (int32_t j = 0; j < AT_ONCE && first + j < count; j++) {
            enter(ranks, (bw_neighbour){distances[j], points[j]});
        }
    }
}

/* Entering many candidates is quick only if they come nearly in order. These are the rounds of
 * Shell's sort but the last. */
static void sort_candidates(bw_candidate *candidates, int32_t count)
{
    for (int32_t gap = count > FEW ? count / 3 : 0; gap > 1; gap = gap * 2 / 5) {
        for (int32_t i = gap; i < count; i++) {
            const bw_candidate taken = candidates[i];
            int32_t place = i;
            for (; place >= gap && candidates[place - gap].score < taken.score; place -= gap) {
                candidates[place] = candidates[place - gap];
            }
            candidates[place] = taken;
        }
    }
}

static bw_candidate *list_at(const bw_knn *knn, int32_t place)
{
    return knn->nearest.lists + (int64_t)place * knn->nearest.view.list_pitch;
}

/* Whether a list has every reference whose exact score is at most this. */
static bool is_complete(const bw_knn *knn, int32_t place, double score)
{
    const bw_doubt doubt = knn->index.doubt;
    const bw_candidate *list = list_at(knn, place);
    return score * (1 + doubt.relative) + knn->batch.norms[place] * doubt.absolute < list->score ||
           list->slot == knn->nearest.view.references;
}

bool bw_knn_confirm(const bw_knn *knn, int32_t place, bw_neighbour *neighbours)
{
    bw_candidate *list = list_at(knn, place);
    ranking ranks = {knn, knn->batch.order[place], 0, neighbours};
    sort_candidates(list + 1, list->slot);
    rank(&ranks, list + 1, list->slot);
    if (ranks.count == knn->options.k &&
        is_complete(knn, place,
                    bw_space_score(&knn->space, neighbours[ranks.count - 1].distance))) {
        return false;
    }
    rank(&ranks, NULL, knn->nearest.view.references);
    return true;
}

void bw_knn_rank_by_scan(const bw_knn *knn, int32_t query, bw_neighbour *neighbours)
{
    bw_neighbour close[BW_KNN_MOST_SCANNED];
    ranking ranks = {knn, query, 0, neighbours};
    for (int32_t i = 0, count = bw_knn_scan(knn, query, close); i < count; i++) {
        enter(&ranks, close[i]);
    }
}

typedef struct verdict {
    int32_t label, lead; /* the second: in votes, over the next class */
} verdict;

static verdict vote(const bw_knn *knn, const bw_neighbour *voters, int32_t count, int32_t worker)
{
    const int32_t *classes = knn->roster.class_indices;
    int32_t *votes = knn->votes + worker * bw_knn_votes_pitch(knn);
    for (int32_t i = 0; i < count; i++) {
        votes[classes[voters[i].point]]++;
    }
    /* A count, and below it a number that is higher for a lower class. */
    int64_t best = 0, second = 0;
    for (int32_t i = 0; i < count; i++) {
        const int32_t class = classes[voters[i].point];
        const int64_t own = (int64_t)votes[class] << 32 | (INT32_MAX - class);
        second = bw_max(second, bw_min(best, own));
        best = bw_max(best, own);
        votes[class] = 0;
    }
    return (verdict){knn->roster.legend.classes[INT32_MAX - (best & INT32_MAX)].label,
                     (int32_t)((best >> 32) - (second >> 32))};
}

static int64_t offset_in(const bw_knn *knn, const bw_raster *result, int32_t query)
{
    const uint32_t pixel = (uint32_t)(knn->batch.first_pixel + query);
    const uint32_t columns = (uint32_t)result->columns;
    return pixel / columns * result->row_stride + pixel % columns * result->column_stride;
}

static void store_label(const bw_knn *knn, int32_t query, int32_t label)
{
    const bw_raster *map = &knn->result->map;
    const int64_t offset = offset_in(knn, map, query);
    switch (map->type) {
    case BW_UINT8: ((uint8_t *)map->data)[offset] = (uint8_t)label; break;
    case BW_UINT16: ((uint16_t *)map->data)[offset] = (uint16_t)label; break;
    default: ((int32_t *)map->data)[offset] = label;
    }
}

/* The k nearest are among the candidates and their twins. A class whose lead among those is more
 * than their surplus wins whichever of them drop out. */
bool bw_knn_answer_unranked(const bw_knn *knn, int32_t place, int32_t worker)
{
    const bw_candidate *list = list_at(knn, place);
    const int32_t k = knn->options.k;
    if (knn->options.neighbours || knn->options.metric != BW_KNN_EUCLIDEAN || list->slot < k) {
        return false;
    }
    const double kth = list[1].score + bw_space_score(&knn->space, 0);
    if (!is_complete(knn, place,
                     bw_nearest_most_exact(&knn->nearest, kth, knn->batch.norms[place]))) {
        return false;
    }
    bw_neighbour voters[2 * BW_KNN_MAX_K];
    int32_t count = 0;
    for (int32_t i = 1; i <= list->slot; i++) {
        for (int32_t point = knn->index.slots[list[i].slot]; point != BW_NO_POINT;
             point = knn->index.next_twin[point]) {
            if (count == 2 * k) {
                return false;
            }
            voters[count++].point = point;
        }
    }
    const verdict found = vote(knn, voters, count, worker);
    if (count > k && found.lead <= count - k) {
        return false;
    }
    store_label(knn, knn->batch.order[place], found.label);
    return true;
}

void bw_knn_answer(const bw_knn *knn, int32_t query, const bw_neighbour *neighbours, int32_t worker)
{
    const bw_knn_result *result = knn->result;
    const int32_t k = knn->options.k;
    if (knn->facts.classes) {
        store_label(knn, query,
                    neighbours ? vote(knn, neighbours, k, worker).label
                               : knn->roster.legend.no_data);
    }
    if (!knn->options.neighbours) {
        return;
    }
    const int64_t offset = offset_in(knn, &result->neighbours, query);
    for (int64_t i = 0; i < k; i++) {
        const double distance = neighbours ? neighbours[i].distance : NAN;
        ((int64_t *)result->neighbours.data)[offset + i] =
            neighbours ? knn->roster.pixels[neighbours[i].point] : BW_NO_POINT;
        ((double *)result->distances.data)[offset + i] =
            knn->options.metric == BW_KNN_EUCLIDEAN ? sqrt(distance) : distance;
    }
}
