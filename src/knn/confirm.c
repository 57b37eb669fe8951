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

bool bw_knn_confirm(const bw_knn *knn, int32_t place, bw_neighbour *neighbours)
{
    const bw_nearest_view *view = &knn->nearest.view;
    bw_candidate *list = knn->nearest.lists + (int64_t)place * view->list_pitch;
    ranking ranks = {knn, knn->batch.order[place], 0, neighbours};
    sort_candidates(list + 1, list->slot);
    rank(&ranks, list + 1, list->slot);
    if (ranks.count == knn->options.k) {
        /* The most that the device can have scored a reference which is as near as the last. */
        const double reach = bw_space_score(&knn->space, neighbours[ranks.count - 1].distance) *
                                 (1 + knn->index.doubt.relative) +
                             knn->batch.doubts[place];
        if (reach < list->score || list->slot == view->references) {
            return false;
        }
    }
    rank(&ranks, NULL, view->references);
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

static int32_t vote(const bw_knn *knn, const bw_neighbour *neighbours, int32_t *votes)
{
    const int32_t *classes = knn->roster.class_indices;
    int64_t best = 0; /* the count, and below it a number that is higher for a lower class */
    for (int32_t i = 0; i < knn->options.k; i++) {
        const int32_t class = classes[neighbours[i].point];
        best = bw_max(best, (int64_t)++votes[class] << 32 | (INT32_MAX - class));
    }
    for (int32_t i = 0; i < knn->options.k; i++) {
        votes[classes[neighbours[i].point]] = 0;
    }
    return knn->roster.legend.classes[INT32_MAX - (best & INT32_MAX)].label;
}

static void store_label(const bw_raster *map, int64_t pixel, int32_t label)
{
    switch (map->type) {
    case BW_UINT8: ((uint8_t *)map->data)[pixel] = (uint8_t)label; break;
    case BW_UINT16: ((uint16_t *)map->data)[pixel] = (uint16_t)label; break;
    default: ((int32_t *)map->data)[pixel] = label;
    }
}

void bw_knn_answer(const bw_knn *knn, int32_t query, const bw_neighbour *neighbours, int32_t worker)
{
    const bw_knn_result *result = knn->result;
    const int64_t pixel = knn->batch.first_pixel + query, k = knn->options.k;
    if (knn->facts.classes) {
        store_label(&result->map, pixel,
                    neighbours
                        ? vote(knn, neighbours, knn->votes + worker * bw_knn_votes_pitch(knn))
                        : knn->roster.legend.no_data);
    }
    for (int64_t i = 0; knn->options.neighbours && i < k; i++) {
        const double distance = neighbours ? neighbours[i].distance : NAN;
        ((int64_t *)result->neighbours.data)[pixel * k + i] =
            neighbours ? knn->roster.pixels[neighbours[i].point] : BW_NO_POINT;
        ((double *)result->distances.data)[pixel * k + i] =
            knn->options.metric == BW_KNN_EUCLIDEAN ? sqrt(distance) : distance;
    }
}
