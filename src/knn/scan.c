/* A search too small to repay building a tree and starting a kernel. The host measures every
 * reference in float64, a block at a time, and picks the nearest with hardly a branch. */
#include "src/knn/distance.h"
#include "src/knn/plan.h"
#include "src/linear/vectors.h"

#include <string.h>

/* A key is a distance's leading bits and then its slot. So no two are equal, and they are in the
 * distances' order unless they differ only in the slot. Padding has keys from FAR_KEY on. */
enum { BLOCK = 32, SLOT_BITS = BW_KNN_MOST_SCANNED - 1, FAR_KEY = INT32_MAX - SLOT_BITS };

/* Work counts a pair's features, and PAIR_WORK more for its key. References that wouldn't pay for
 * LEAST_QUERIES are too large for a core's cache. */
enum { PAIR_WORK = 12, MOST_WORK = 1 << 24, LEAST_QUERIES = 256 };

static bool pays(const bw_knn *knn, int64_t queries)
{
    const int64_t work = (int64_t)knn->roster.count * (knn->facts.features + PAIR_WORK);
    return queries * work <= MOST_WORK;
}

bw_status bw_knn_scan_create(bw_knn *knn, bw_error *error)
{
    bw_knn_store *index = &knn->index;
    const int64_t slots = bw_round_up(knn->roster.count, BLOCK);
    if (slots > BW_KNN_MOST_SCANNED || !pays(knn, LEAST_QUERIES) ||
        bw_step_is_forced(&knn->nearest.step)) {
        return BW_OK;
    }
    BW_TRY(BW_PLAN_ARRAY(&knn->plan, index->scanned, slots, error));
    const int64_t values = slots * (knn->facts.features + 1);
    index->blocks = bw_arena_bulk(&knn->plan.arena, values, sizeof(double));
    if (!index->blocks) {
        return BW_FAIL_MEMORY(error);
    }
    memset(index->blocks, 0, (size_t)values * sizeof(double));
    return BW_OK;
}

void bw_knn_scan_lay_out(const bw_knn *knn)
{
    const bw_knn_store *index = &knn->index;
    const int64_t features = knn->facts.features;
    for (int64_t slot = 0; slot < knn->facts.distinct_references; slot++) {
        const int32_t point = index->scanned[slot] = index->slots[slot];
        double *column = index->blocks + slot / BLOCK * BLOCK * (features + 1) + slot % BLOCK;
        for (int64_t i = 0; i < features; i++) {
            column[i * BLOCK] = index->points.values[point * features + i];
        }
        if (knn->options.metric == BW_KNN_COSINE) {
            column[features * BLOCK] = index->points.lengths[point];
        }
    }
}

bool bw_knn_scan_pays(const bw_knn *knn, int32_t queries)
{
    return knn->index.blocks && pays(knn, queries);
}

typedef struct measurements {
    _Alignas(64) double distances[BW_KNN_MOST_SCANNED];
    int32_t keys[BW_KNN_MOST_SCANNED];
    int32_t least[BLOCK]; /* of the keys at each place in a block */
} measurements;

static inline void sum_block(bw_knn_metric metric, const double *query, const double *block,
                             int64_t features, double *restrict sums)
{
    for (int j = 0; j < BLOCK; j++) {
        sums[j] = bw_knn_term(metric, query[0], block[j]);
    }
    for (int64_t i = 1; i < features; i++) {
        for (int j = 0; j < BLOCK; j++) {
            sums[j] += bw_knn_term(metric, query[i], block[i * BLOCK + j]);
        }
    }
}

BW_WIDEST static void measure_all(const bw_knn *knn, int64_t query, measurements *restrict all)
{
    const int32_t features = knn->facts.features, count = knn->facts.distinct_references;
    const double *values = knn->batch.points.values + query * features;
    for (int32_t first = 0; first < count; first += BLOCK) {
        const double *block = knn->index.blocks + (int64_t)first * (features + 1);
        double *distances = all->distances + first;
        if (knn->options.metric == BW_KNN_EUCLIDEAN) {
            sum_block(BW_KNN_EUCLIDEAN, values, block, features, distances);
        } else if (knn->options.metric == BW_KNN_MANHATTAN) {
            sum_block(BW_KNN_MANHATTAN, values, block, features, distances);
        } else {
            sum_block(BW_KNN_COSINE, values, block, features, distances);
            const double *lengths = block + (int64_t)features * BLOCK;
            for (int j = 0; j < BLOCK; j++) {
                distances[j] = bw_knn_cosine_distance(
                    distances[j], knn->batch.points.lengths[query] * lengths[j]);
            }
        }
    }
}

BW_WIDEST static void make_keys(measurements *all, int32_t count)
{
    int32_t least[BLOCK];
    for (int32_t j = 0; j < BLOCK; j++) {
        least[j] = FAR_KEY + j;
    }
    for (int32_t first = 0; first < count; first += BLOCK) {
        for (int32_t j = 0; j < BLOCK; j++) {
            const int32_t slot = first + j;
            uint64_t bits = 0;
            memcpy(&bits, &all->distances[slot], sizeof bits);
            const int32_t key = ((int32_t)(bits >> 32) | -(slot >= count)) & FAR_KEY;
            all->keys[slot] = key | slot;
            least[j] = (key | slot) < least[j] ? key | slot : least[j];
        }
    }
    memcpy(all->least, least, sizeof least);
}

typedef int32_t eight_keys __attribute__((vector_size(32), aligned(4), may_alias));

/* A key's place is the number of those below it. `keys` is read to the end of a block. */
BW_WIDE static void sort_keys(const int32_t *keys, int32_t count, int32_t *sorted)
{
    for (int32_t first = 0; first < count; first += BLOCK) {
        const eight_keys *own = (const eight_keys *)(keys + first);
        eight_keys places[BLOCK / 8] = {{0}};
        for (int32_t i = 0; i < count; i++) {
            for (int j = 0; j < BLOCK / 8; j++) {
                places[j] -= own[j] > keys[i];
            }
        }
        for (int32_t j = 0; j < bw_min(BLOCK, count - first); j++) {
            sorted[places[j / 8][j % 8]] = keys[first + j];
        }
    }
}

int32_t bw_knn_scan(const bw_knn *knn, int32_t query, bw_neighbour *close)
{
    const int32_t count = knn->facts.distinct_references, k = knn->options.k;
    measurements all;
    measure_all(knn, query, &all);
    make_keys(&all, count);

    /* k references are as near as the k-th of the least keys, so farther ones don't matter. */
    int32_t sorted[BW_KNN_MOST_SCANNED], kept[BW_KNN_MOST_SCANNED + BLOCK], found = 0;
    sort_keys(all.least, BLOCK, sorted);
    const int32_t limit = k <= bw_min(count, BLOCK) ? sorted[k - 1] | SLOT_BITS : FAR_KEY - 1;
    for (int32_t i = 0; i < BLOCK && sorted[i] <= limit; i++) {
        const int32_t *keys = all.keys + (sorted[i] & (BLOCK - 1));
        for (int32_t first = 0; first < count; first += BLOCK) {
            kept[found] = keys[first];
            found += keys[first] <= limit;
        }
    }
    memset(kept + found, 0, BLOCK * sizeof *kept);
    sort_keys(kept, found, sorted);
    for (int32_t i = 0; i < found; i++) {
        const int32_t slot = sorted[i] & SLOT_BITS;
        close[i] = (bw_neighbour){all.distances[slot], knn->index.scanned[slot]};
    }
    return found;
}
