/* Neighbours and distances are exact. The host would make up for a kernel that finds too little, so
 * a case also says whether it may have to. */
#include "tests/oracles/nearest.h"

#include "tests/ops/trial.h"

#include <bandwise/knn.h>

#include <math.h>

typedef enum point_kind {
    UNIFORM,
    SMOOTH,     /* a few components and noise, as spectra have */
    COUNTS,     /* those as whole numbers on a large offset */
    REPEATED,   /* few different points, each many times */
    LATTICE,    /* small whole numbers, so that many distances tie */
    NEAR_TIES,  /* twins that differ only beyond float32's digits */
    FAR_GROUPS, /* two tight groups, far apart */
    SOME_ZEROS, /* uniform, but a few points are all zeros of either sign */
    WILD        /* a few points of zeros, or as large or small as a value can be */
} point_kind;

typedef struct nearest_case {
    test_case head;
    int32_t references, queries, features, k;
    bw_knn_metric metric;
    point_kind kind;
    bool may_rescan;
} nearest_case;

static const nearest_case cases[] = {
    {{"one of each", FULL}, 1, 1, 1, 1, BW_KNN_EUCLIDEAN, UNIFORM, false},
    {{"one feature", FULL}, 5003, 67, 1, 3, BW_KNN_EUCLIDEAN, UNIFORM, false},
    {{"few features", FULL | TUNED}, 2003, 331, 3, 7, BW_KNN_EUCLIDEAN, UNIFORM, false},
    {{"nothing to prune", FULL | TUNED}, 2111, 131, 67, 10, BW_KNN_EUCLIDEAN, UNIFORM, false},
    {{"spectra", FULL | TUNED}, 1511, 257, 53, 10, BW_KNN_EUCLIDEAN, SMOOTH, false},
    {{"several batches", FULL}, 211, 2503, 5, 2, BW_KNN_EUCLIDEAN, SMOOTH, false},
    {{"raw counts", FULL}, 1201, 97, 128, 5, BW_KNN_EUCLIDEAN, COUNTS, false},
    {{"angles of raw counts", FULL}, 1201, 97, 40, 5, BW_KNN_COSINE, COUNTS, false},
    {{"angles", FULL}, 701, 65, 19, 4, BW_KNN_COSINE, UNIFORM, false},
    {{"points with no angle", FULL}, 701, 65, 67, 4, BW_KNN_COSINE, SOME_ZEROS, false},
    {{"blocks", FULL | TUNED}, 701, 65, 37, 4, BW_KNN_MANHATTAN, UNIFORM, false},
    {{"blocks of raw counts", FULL}, 1201, 97, 61, 6, BW_KNN_MANHATTAN, COUNTS, false},
    {{"the most neighbours", FULL}, 9001, 9, 20, 1024, BW_KNN_EUCLIDEAN, SMOOTH, false},
    {{"a log that fills", FULL}, 20011, 33, 70, 16, BW_KNN_EUCLIDEAN, UNIFORM, false},
    {{"bisected and spilled", FULL}, 9001, 35, 65, 60, BW_KNN_EUCLIDEAN, UNIFORM, false},
    {{"the least bisected", FULL}, 1009, 70, 3, 17, BW_KNN_MANHATTAN, UNIFORM, false},
    {{"near ties in pairs", FULL}, 251, 70, 66, 20, BW_KNN_EUCLIDEAN, NEAR_TIES, false},
    {{"every reference", FULL}, 97, 33, 6, 97, BW_KNN_EUCLIDEAN, UNIFORM, false},
    {{"the most features", FULL}, 523, 5, 4096, 3, BW_KNN_EUCLIDEAN, SMOOTH, false},
    {{"duplicates", FULL}, 3001, 70, 9, 300, BW_KNN_EUCLIDEAN, REPEATED, false},
    {{"ties", FULL}, 1501, 70, 3, 9, BW_KNN_EUCLIDEAN, LATTICE, false},
    {{"crowds of ties", FULL}, 3001, 70, 4, 150, BW_KNN_MANHATTAN, LATTICE, true},
    {{"parallel points", FULL}, 1501, 70, 2, 9, BW_KNN_COSINE, LATTICE, true},
    {{"near ties", FULL}, 1501, 70, 33, 6, BW_KNN_EUCLIDEAN, NEAR_TIES, false},
    {{"far groups", FULL}, 1009, 70, 40, 5, BW_KNN_EUCLIDEAN, FAR_GROUPS, true},
    {{"wild points", FULL}, 1009, 211, 24, 5, BW_KNN_EUCLIDEAN, WILD, true},
    {{"angles of wild points", FULL}, 1009, 211, 24, 5, BW_KNN_COSINE, WILD, true},
    {{"pruned in parts", TINY}, 131, 67, 2, 2, BW_KNN_EUCLIDEAN, LATTICE, false},
    {{"two stages", TINY}, 37, 3, 35, 2, BW_KNN_EUCLIDEAN, UNIFORM, false},
};

enum { BATCH = 1200, COMPONENTS = 3 };

static double draw_value(point_kind kind, int64_t point, int32_t feature, double smooth,
                         uint64_t *random)
{
    static const double wild[] = {0, 1e38, 1e-30, -9999};
    const double drawn = random_signed(random);
    switch (kind) {
    case UNIFORM: return drawn;
    case SMOOTH: return smooth + 0.05 * drawn;
    case COUNTS: return rint(60000 + 40 * smooth + 2 * drawn);
    case REPEATED: return random_signed(&(uint64_t){(uint64_t)(point % 23 * 100 + feature)});
    case LATTICE: return rint(5 * drawn);
    case NEAR_TIES:
        return random_signed(&(uint64_t){(uint64_t)(point % 151 * 100 + feature)}) + 1e-11 * drawn;
    case FAR_GROUPS: return (point % 2 ? 1e9 : 0) + drawn;
    case SOME_ZEROS: return point % 101 == 7 ? 0 * drawn : drawn;
    default: return point % 29 == 0 ? wild[point / 29 % 4] * drawn : smooth + 0.05 * drawn;
    }
}

static bw_raster draw_points(trial *test, const nearest_case *which, int64_t count)
{
    double *values = trial_doubles(test, count * which->features);
    for (int64_t point = 0; point < count; point++) {
        double weights[COMPONENTS];
        for (int i = 0; i < COMPONENTS; i++) {
            weights[i] = random_signed(&test->random);
        }
        for (int32_t feature = 0; feature < which->features; feature++) {
            const double place = (double)feature / which->features;
            const double smooth = weights[0] + place * (weights[1] + place * weights[2]);
            values[point * which->features + feature] =
                draw_value(which->kind, point, feature, smooth, &test->random);
        }
    }
    return bw_raster_view(values, BW_FLOAT64, count, 1, which->features, BW_BIP);
}

static bw_status expect_ranks(trial *test, const nearest_case *which, const double *references,
                              const double *queries, const bw_knn_result *result)
{
    oracle_neighbour *ranked = fixture_array(&test->plan.arena, which->references, sizeof *ranked);
    for (int64_t query = 0; query < which->queries; query++) {
        oracle_rank(references, which->references, which->features,
                    queries + query * which->features, (oracle_metric)which->metric, ranked);
        for (int32_t i = 0; i < which->k; i++) {
            BW_TRY(expect_near(test, "a neighbour of query", query,
                               bw_raster_sample(&result->neighbours, query, 0, i),
                               (double)ranked[i].index, 0));
            BW_TRY(expect_near(test, "a distance of query", query,
                               bw_raster_sample(&result->distances, query, 0, i),
                               ranked[i].distance, 0));
        }
    }
    return BW_OK;
}

static bw_status search(trial *test, const nearest_case *which, bw_knn **knn, bw_knn_result *result)
{
    const bw_raster references = draw_points(test, which, which->references);
    const bw_raster queries = draw_points(test, which, which->queries);
    const bw_knn_options options = {
        .k = which->k, .metric = which->metric, .batch = (int32_t)bw_min(which->queries, BATCH)};
    BW_TRY(bw_knn_create(test->plan.context, &references, NULL, &options, knn, test->error));
    BW_TRY(bw_knn_result_create(*knn, &queries, result, test->error));
    BW_TRY(bw_knn_run(*knn, &references, &queries, result, test->error));
    BW_TRY(expect_ranks(test, which, references.data, queries.data, result));
    const int64_t rescanned = bw_knn_latest_facts(*knn)->rescanned_queries;
    return which->may_rescan ? BW_OK
                             : expect_near(test, "rescanned queries", 0, (double)rescanned, 0, 0);
}

static bw_status run(trial *test, const void *description)
{
    bw_knn *knn = NULL;
    bw_knn_result result = {0};
    const bw_status status = search(test, description, &knn, &result);
    bw_knn_result_release(&result);
    bw_knn_destroy(knn);
    return status;
}

static const case_list list = CASE_LIST(cases);
const check nearest_check = {"nearest", run, {&list}};
