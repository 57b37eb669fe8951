/* Builds the index: reads the references, sets their twins aside and sorts the rest into a tree. */
#include "host/rasters/raster.h"
#include "src/knn/plan.h"
#include "src/linear/vectors.h"

#include <string.h>

static const char activity[] = "indexing";

bw_status bw_knn_index_create(bw_knn *knn, bw_error *error)
{
    bw_knn_store *index = &knn->index;
    bw_plan *plan = &knn->plan;
    const int32_t count = knn->roster.count;
    index->bucket_count = bw_power_of_two(2 * (int64_t)count);
    BW_TRY(bw_points_create(&index->points, &knn->space, plan, count, error));
    BW_TRY(BW_PLAN_ARRAY(plan, index->hashes, count, error));
    BW_TRY(BW_PLAN_ARRAY(plan, index->next_twin, count, error));
    BW_TRY(BW_PLAN_ARRAY(plan, index->buckets, index->bucket_count, error));
    BW_TRY(BW_PLAN_ARRAY(plan, index->slots, count, error));
    BW_TRY(BW_PLAN_ARRAY(plan, index->earliest, knn->options.k, error));
    const int64_t voters = (knn->options.neighbours ? 0 : count) + BW_KNN_VOTERS_AT_ONCE;
    BW_TRY(BW_PLAN_ARRAY(plan, index->voters, voters, error));
    BW_TRY(BW_PLAN_ARRAY(plan, index->first_voters, voters, error));
    BW_TRY(BW_PLAN_ARRAY(plan, index->sketches,
                         count * bw_min(knn->facts.features, BW_SKETCH) + BW_SKETCH, error));
    return bw_knn_tree_create(&index->tree, plan, count, error);
}

/* Never 0. The terms don't wait for each other. */
BW_WIDEST static uint64_t hash_of(const double *values, int32_t count)
{
    uint64_t sum = 0;
    for (int32_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, &values[i], sizeof bits);
        bits = ((bits ^ bits >> 32) + (uint64_t)i) * UINT64_C(0x9e3779b97f4a7c15);
        sum += bits ^ bits >> 29;
    }
    return bw_random_next(&sum) | UINT64_C(1) << 63;
}

static void read_references(const bw_knn *knn, int32_t first, int32_t end, const bw_knn_desk *desk)
{
    (void)desk;
    const bw_knn_store *index = &knn->index;
    const int32_t features = knn->facts.features;
    const int64_t *pixels = knn->roster.pixels;
    bool valid[BW_PANEL];
    if (pixels[end - 1] - pixels[first] == end - 1 - first) {
        bw_knn_read_points(knn, pixels[first], end - first, &index->points, first, valid);
    } else {
        for (int32_t point = first; point < end; point++) {
            valid[point - first] = bw_knn_read_point(knn, pixels[point], &index->points, point);
        }
    }
    for (int64_t point = first; point < end; point++) {
        index->hashes[point] =
            valid[point - first] ? hash_of(index->points.values + point * features, features) : 0;
    }
}

/* The bucket that holds a point with the same values, or else an empty one. */
static int32_t *bucket_of(const bw_knn_store *index, int64_t features, int32_t point)
{
    const double *values = index->points.values;
    for (uint64_t place = index->hashes[point];; place++) {
        int32_t *bucket = &index->buckets[place & (uint64_t)(index->bucket_count - 1)];
        if (*bucket == BW_NO_POINT ||
            (index->hashes[*bucket] == index->hashes[point] &&
             memcmp(values + *bucket * features, values + point * features,
                    (size_t)features * sizeof *values) == 0)) {
            return bucket;
        }
    }
}

/* A bucket holds the latest of its twins, so that each chain ascends. */
static void list_distinct(bw_knn *knn)
{
    bw_knn_store *index = &knn->index;
    bw_knn_facts *facts = &knn->facts;
    memset(index->buckets, BW_NO_POINT, (size_t)index->bucket_count * sizeof *index->buckets);
    facts->references = facts->distinct_references = 0;
    for (int32_t point = 0; point < knn->roster.count; point++) {
        if (!index->hashes[point]) {
            continue;
        }
        int32_t *bucket = bucket_of(index, facts->features, point);
        if (*bucket == BW_NO_POINT) {
            index->slots[facts->distinct_references++] = point;
        } else {
            index->next_twin[*bucket] = point;
        }
        index->next_twin[point] = BW_NO_POINT;
        *bucket = point;
        if (facts->references < knn->options.k) {
            index->earliest[facts->references] = (bw_neighbour){1, point};
        }
        facts->references++;
    }
}

static void sketch_references(const bw_knn *knn, int32_t first, int32_t end,
                              const bw_knn_desk *desk)
{
    (void)desk;
    for (int32_t slot = first; slot < end; slot++) {
        const int64_t point = knn->index.slots[slot];
        float placed[BW_MAX_BANDS];
        bw_space_place(&knn->space, &knn->index.points, point, placed);
        bw_space_sketch(&knn->space, placed, knn->index.sketches + point * knn->space.sketch);
    }
}

static void place_references(const bw_knn *knn, int32_t first, int32_t end, const bw_knn_desk *desk)
{
    (void)desk;
    const bw_knn_store *index = &knn->index;
    const bw_nearest_view *view = &knn->nearest.view;
    for (int64_t slot = first; slot < end; slot++) {
        const int64_t point = index->slots[slot];
        float *row = knn->nearest.index + slot * (view->features + 1);
        const float norm = bw_space_place(&knn->space, &index->points, point, row);
        row[view->features] = bw_nearest_stored_norm(&knn->nearest, row, norm);
        if (view->screens) {
            memcpy(knn->nearest.index + view->sketches + slot * BW_SKETCH,
                   index->sketches + point * BW_SKETCH, BW_SKETCH * sizeof(float));
        }
    }
}

static void list_voters(const bw_knn *knn)
{
    const bw_knn_store *index = &knn->index;
    for (int32_t slot = 0, count = 0; slot < knn->facts.distinct_references; slot++) {
        for (int32_t point = index->slots[slot]; point != BW_NO_POINT;
             point = index->next_twin[point]) {
            index->voters[count++] = knn->roster.class_indices[point];
        }
        index->first_voters[slot + 1] = count;
    }
}

/* A point of zeros has no angle, and is placed nearer than its cosine distance says. So it may take
 * a neighbour's place among the candidates. */
static bool has_zeros(const bw_knn *knn)
{
    const bw_knn_store *index = &knn->index;
    const int32_t count = knn->options.metric == BW_KNN_COSINE ? knn->facts.distinct_references : 0;
    for (int32_t slot = 0; slot < count; slot++) {
        if (index->points.lengths[index->slots[slot]] == 0) {
            return true;
        }
    }
    return false;
}

bw_status bw_knn_index_place(bw_knn *knn, bw_error *error)
{
    bw_knn_store *index = &knn->index;
    if (index->placed) {
        return BW_OK;
    }
    const int32_t count = knn->facts.distinct_references;
    bw_space_fit(&knn->space, &index->points, index->slots, count, knn->options.k);
    bw_nearest_lay_out(&knn->nearest, count, knn->space.sketch, knn->options.k + has_zeros(knn));
    if (knn->nearest.view.sketch) {
        BW_TRY(bw_knn_for_each(knn, activity, count, bw_knn_point_work(knn), sketch_references,
                               error));
        BW_TRY(bw_knn_tree_build(&index->tree, index->sketches, knn->space.sketch, index->slots,
                                 count, knn->nearest.index + knn->nearest.view.boxes, error));
    }
    BW_TRY(bw_knn_for_each(knn, activity, count, bw_knn_point_work(knn), place_references, error));
    if (!knn->options.neighbours) {
        list_voters(knn);
    }
    index->placed = true;
    return BW_OK;
}

bw_status bw_knn_index_build(bw_knn *knn, bw_error *error)
{
    bw_knn_store *index = &knn->index;
    const bw_knn_facts *facts = &knn->facts;
    index->built = index->placed = false;
    BW_TRY(bw_knn_for_each(knn, activity, knn->roster.count, bw_knn_point_work(knn),
                           read_references, error));
    list_distinct(knn);
    if (facts->references < knn->options.k) {
        return BW_FAIL(
            error, BW_ERROR_DATA,
            "%s: k is %d, but only %d of the %d references are free of no-data; choose a "
            "smaller k or other references",
            bw_raster_name(knn->input, "the references"), knn->options.k, facts->references,
            knn->roster.count);
    }
    if (!bw_knn_scan_pays(knn, BW_PANEL)) {
        BW_TRY(bw_knn_index_place(knn, error));
    }
    index->built = true;
    return BW_OK;
}
