/* A search too small to repay building a tree and starting a kernel. The host measures every
 * reference in float64, with a query in each lane, and picks the nearest with hardly a branch. */
#include "src/knn/distance.h"
#include "src/knn/ranking.h"
#include "src/linear/vectors.h"

#include <string.h>

/* A key is a distance's leading bits and then its slot. So no two are equal, and they are in the
 * distances' order unless they differ only in the slot. */
enum { LANES = BW_KNN_SCANNED_AT_ONCE, SLOT_BITS = BW_KNN_MOST_SCANNED - 1 };

enum { AT_ONCE = 4, MOST_FEATURES = 512, MOST_K = 127, MOST_WORK = 1 << 18 };

typedef struct sheet {
    _Alignas(64) double values[MOST_FEATURES][LANES];
    double lengths[LANES];
    int32_t least[MOST_K + 1][LANES]; /* keys, ascending */
} sheet;

/* Of one query. A pair's key and its place among the least count as features. */
int64_t bw_knn_scan_work(const bw_knn *knn)
{
    const int64_t k = knn->options.k, pair = knn->facts.features + k / 3 + 2;
    return knn->roster.count * pair / LANES + 4 * k + bw_knn_point_work(knn);
}

bool bw_knn_scan_pays(const bw_knn *knn, int32_t queries)
{
    return knn->roster.count <= BW_KNN_MOST_SCANNED && knn->facts.features <= MOST_FEATURES &&
           knn->options.k <= MOST_K &&
           bw_round_up(queries, LANES) * bw_knn_scan_work(knn) <= MOST_WORK &&
           !bw_step_is_forced(&knn->nearest.step);
}

BW_INLINED void measure(bw_knn_metric metric, const bw_knn *knn, const sheet *restrict own,
                        int64_t point, double *restrict distances)
{
    const int64_t features = knn->facts.features;
    const double *reference = knn->index.points.values + point * features;
    double sums[LANES];
    for (int j = 0; j < LANES; j++) {
        sums[j] = bw_knn_term(metric, own->values[0][j], reference[0]);
    }
    for (int64_t i = 1; i < features; i++) {
        for (int j = 0; j < LANES; j++) {
            sums[j] += bw_knn_term(metric, own->values[i][j], reference[i]);
        }
    }
    for (int j = 0; j < LANES; j++) {
        distances[j] = metric == BW_KNN_COSINE
                           ? bw_knn_cosine_distance(sums[j], own->lengths[j] *
                                                                 knn->index.points.lengths[point])
                           : sums[j];
    }
}

BW_WIDEST static void measure_all(const bw_knn *knn, const sheet *own, double *distances)
{
    for (int64_t slot = 0; slot < knn->facts.distinct_references; slot++, distances += LANES) {
        const int64_t point = knn->index.slots[slot];
        switch (knn->options.metric) {
        case BW_KNN_EUCLIDEAN: measure(BW_KNN_EUCLIDEAN, knn, own, point, distances); break;
        case BW_KNN_MANHATTAN: measure(BW_KNN_MANHATTAN, knn, own, point, distances); break;
        case BW_KNN_COSINE: measure(BW_KNN_COSINE, knn, own, point, distances); break;
        }
    }
    const int64_t padding = -knn->facts.distinct_references & (AT_ONCE - 1);
    memset(distances, 0, (size_t)padding * LANES * sizeof *distances);
}

BW_INLINED int32_t key_of(const double *distance, int32_t slot)
{
    uint64_t bits = 0;
    memcpy(&bits, distance, sizeof bits);
    return ((int32_t)(bits >> 32) & INT32_MAX & ~SLOT_BITS) | slot;
}

/* Where there are fewer than `ranks`, the rest are INT32_MAX. Whole groups of AT_ONCE are read. */
BW_WIDEST static void find_least(const double *restrict distances, int32_t count, int32_t ranks,
                                 int32_t (*restrict least)[LANES])
{
    for (int32_t rank = 0; rank < ranks; rank++) {
        for (int j = 0; j < LANES; j++) {
            least[rank][j] = INT32_MAX;
        }
    }
    for (int64_t first = 0; first < count; first += AT_ONCE) {
        int32_t rest[AT_ONCE][LANES], *keys = (int32_t *)rest;
        for (int32_t i = 0; i < AT_ONCE * LANES; i++) {
            const int32_t slot = (int32_t)first + i / LANES;
            keys[i] = key_of(distances + first * LANES + i, slot < count ? slot : INT32_MAX);
        }
        for (int32_t rank = 0; rank < ranks; rank++) {
            for (int j = 0; j < LANES; j++) {
                int32_t held = least[rank][j];
                for (int i = 0; i < AT_ONCE; i++) {
                    const int32_t lower = held < rest[i][j] ? held : rest[i][j];
                    rest[i][j] = held > rest[i][j] ? held : rest[i][j];
                    held = lower;
                }
                least[rank][j] = held;
            }
        }
    }
}

static void answer(const bw_knn *knn, const sheet *own, int32_t lane, int32_t query,
                   const bw_knn_desk *desk)
{
    const int32_t k = knn->options.k, count = knn->facts.distinct_references;
    const int32_t *slots = knn->index.slots;
    const double *distances = desk->scanned + lane;
    bw_neighbour neighbours[MOST_K];
    bw_ranking ranks = {neighbours, 0, k, knn->index.next_twin};
    for (int32_t rank = 0; rank < bw_min(k, count); rank++) {
        const int64_t slot = own->least[rank][lane] & SLOT_BITS;
        bw_ranking_enter(&ranks, (bw_neighbour){distances[slot * LANES], slots[slot]});
    }
    /* Later slots whose keys have the k-th's leading bits may be nearer. */
    const int32_t last = own->least[k - 1][lane];
    if (count > k && own->least[k][lane] <= (last | SLOT_BITS)) {
        for (int64_t slot = (last & SLOT_BITS) + 1; slot < count; slot++) {
            if (key_of(distances + slot * LANES, 0) == (last & ~SLOT_BITS)) {
                bw_ranking_enter(&ranks, (bw_neighbour){distances[slot * LANES], slots[slot]});
            }
        }
    }
    bw_knn_answer(knn, query, neighbours, desk);
}

void bw_knn_scan(const bw_knn *knn, int32_t first, int32_t end, const bw_knn_desk *desk)
{
    const int64_t features = knn->facts.features;
    int32_t pending[BW_PANEL] = {0}, count = 0;
    for (int32_t query = first; query < end; query++) {
        pending[count] = query;
        count += knn->batch.homes[query] != BW_NO_POINT;
    }
    for (int32_t start = 0; start < count; start += LANES) {
        sheet own;
        for (int32_t lane = 0; lane < LANES; lane++) {
            const int64_t point = pending[bw_min(start + lane, count - 1)] - first;
            for (int64_t i = 0; i < features; i++) {
                own.values[i][lane] = desk->queries.values[point * features + i];
            }
            own.lengths[lane] =
                knn->options.metric == BW_KNN_COSINE ? desk->queries.lengths[point] : 0;
        }
        measure_all(knn, &own, desk->scanned);
        find_least(desk->scanned, knn->facts.distinct_references, knn->options.k + 1, own.least);
        for (int32_t lane = 0; lane < bw_min(LANES, count - start); lane++) {
            answer(knn, &own, lane, pending[start + lane], desk);
        }
    }
}
