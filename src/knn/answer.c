/* Votes, and writes a query's pixel of the result. */
#include "src/knn/plan.h"

#include <math.h>

int32_t bw_knn_vote(const bw_knn *knn, const int32_t *classes, int32_t count,
                    const bw_knn_desk *desk, int32_t *lead)
{
    /* Voters take turns at a class's counters, so that they don't wait for each other. */
    enum { TURNS = BW_KNN_VOTERS_AT_ONCE };
    for (int64_t i = 0; i < count; i++) {
        desk->votes[(int64_t)classes[i] * TURNS + (i & (TURNS - 1))]++;
    }
    /* A count, and below it a number that is higher for a lower class. */
    int64_t best = 0, second = 0;
    const bool by_class = knn->facts.classes <= count;
    for (int32_t i = 0, end = by_class ? knn->facts.classes : count; i < end; i++) {
        const int32_t class = by_class ? i : classes[i];
        int32_t *votes = desk->votes + (int64_t) class * TURNS, sum = 0;
        for (int turn = 0; turn < TURNS; turn++) {
            sum += votes[turn];
            votes[turn] = 0;
        }
        const int64_t own = (int64_t)sum << 32 | (INT32_MAX - class);
        second = bw_max(second, bw_min(best, own));
        best = bw_max(best, own);
    }
    *lead = (int32_t)((best >> 32) - (second >> 32));
    return knn->roster.legend.classes[INT32_MAX - (best & INT32_MAX)].label;
}

static int64_t offset_in(const bw_knn *knn, const bw_raster *result, int32_t query)
{
    const int64_t pixel = knn->batch.first_pixel + query, columns = result->columns;
    return pixel / columns * result->row_stride + pixel % columns * result->column_stride;
}

void bw_knn_store_label(const bw_knn *knn, int32_t query, int32_t label)
{
    const bw_raster *map = &knn->result->map;
    const int64_t offset = offset_in(knn, map, query);
    switch (map->type) {
    case BW_UINT8: ((uint8_t *)map->data)[offset] = (uint8_t)label; break;
    case BW_UINT16: ((uint16_t *)map->data)[offset] = (uint16_t)label; break;
    default: ((int32_t *)map->data)[offset] = label;
    }
}

static int32_t label_of(const bw_knn *knn, const bw_neighbour *neighbours, const bw_knn_desk *desk)
{
    int32_t classes[BW_KNN_MAX_K], lead = 0;
    for (int32_t i = 0; i < knn->options.k; i++) {
        classes[i] = knn->roster.class_indices[neighbours[i].point];
    }
    return bw_knn_vote(knn, classes, knn->options.k, desk, &lead);
}

void bw_knn_fetch_answer(const bw_knn *knn, int32_t query)
{
    enum { LINE = 8, MOST_FETCHED = 4 * LINE };
    const int64_t offset = offset_in(knn, &knn->result->neighbours, query);
    const int64_t last = bw_min(knn->options.k, MOST_FETCHED) - 1;
    for (int64_t i = 0; i < last + LINE; i += LINE) {
        __builtin_prefetch((int64_t *)knn->result->neighbours.data + offset + bw_min(i, last), 1);
        __builtin_prefetch((double *)knn->result->distances.data + offset + bw_min(i, last), 1);
    }
}

void bw_knn_answer(const bw_knn *knn, int32_t query, const bw_neighbour *neighbours,
                   const bw_knn_desk *desk)
{
    if (knn->facts.classes) {
        bw_knn_store_label(
            knn, query, neighbours ? label_of(knn, neighbours, desk) : knn->roster.legend.no_data);
    }
    if (!knn->options.neighbours) {
        return;
    }
    const int64_t offset = offset_in(knn, &knn->result->neighbours, query);
    int64_t *pixels = (int64_t *)knn->result->neighbours.data + offset;
    double *distances = (double *)knn->result->distances.data + offset;
    const bool squared = knn->options.metric == BW_KNN_EUCLIDEAN;
    for (int32_t i = 0, k = knn->options.k; i < k; i++) {
        const double distance = neighbours ? neighbours[i].distance : NAN;
        pixels[i] = neighbours ? knn->roster.pixels[neighbours[i].point] : BW_NO_POINT;
        distances[i] = squared ? sqrt(distance) : distance;
    }
}
