/* The k-NN classifier as the tuner and the benchmark run it, on synthetic tables. */
#include "host/numbers.h"
#include "src/workloads/workload.h"

#include <bandwise/knn.h>

#include <math.h>
#include <string.h>

enum { COMPONENTS = 6, CLASSES = 8, K = 10, MINIATURE_QUERIES = 256 };

typedef struct table_recipe {
    int32_t references, queries, features;
    bool smooth; /* like spectra, so that most references can be passed over; else uniform */
} table_recipe;

/* Query i is a slightly moved copy of reference i, modulo their number. */
typedef struct tables {
    bw_raster references, labels, queries;
} tables;

typedef struct knn_plan {
    const tables *input;
    bw_raster queries; /* a view */
    bw_knn *knn;
    bw_knn_result result;
} knn_plan;

static void destroy_tables(void *input)
{
    tables *made = input;
    bw_raster_release(&made->references);
    bw_raster_release(&made->labels);
    bw_raster_release(&made->queries);
    free(made);
}

/* A smooth point runs straight between a few random heights, under a little noise. */
static void draw_point(const table_recipe *recipe, uint64_t *random, float *values)
{
    double heights[COMPONENTS];
    for (int i = 0; i < COMPONENTS; i++) {
        heights[i] = bw_random_unit(random) / (i + 1);
    }
    for (int32_t i = 0; i < recipe->features; i++) {
        const double noise = bw_random_unit(random);
        const double place = (double)i * (COMPONENTS - 1) / recipe->features;
        const double *pair = heights + (int)place;
        const double level = pair[0] + (place - floor(place)) * (pair[1] - pair[0]);
        values[i] = (float)(recipe->smooth ? level + 0.02 * noise : noise);
    }
}

static bw_status fill_tables(const table_recipe *recipe, uint64_t seed, tables *made,
                             bw_error *error)
{
    const int64_t features = recipe->features, count = recipe->references;
    BW_TRY(bw_raster_create(BW_FLOAT32, count, 1, features, BW_BIP, &made->references, error));
    BW_TRY(bw_raster_create(BW_UINT8, count, 1, 1, BW_BIP, &made->labels, error));
    BW_TRY(
        bw_raster_create(BW_FLOAT32, recipe->queries, 1, features, BW_BIP, &made->queries, error));
    float *references = made->references.data, *queries = made->queries.data;
    for (int64_t i = 0; i < count; i++) {
        draw_point(recipe, &seed, references + i * features);
        ((uint8_t *)made->labels.data)[i] =
            (uint8_t)(1 + (int)(references[i * features] * CLASSES));
    }
    for (int64_t i = 0; i < recipe->queries * features; i++) {
        queries[i] = references[i % (count * features)] + 1e-4F;
    }
    return BW_OK;
}

static bw_status create_tables(const void *recipe, uint64_t seed, void **input, bw_error *error)
{
    tables *made = calloc(1, sizeof *made);
    const bw_status status = made ? fill_tables(recipe, seed, made, error) : BW_FAIL_MEMORY(error);
    if (made && status != BW_OK) {
        destroy_tables(made);
    }
    *input = status == BW_OK ? made : NULL;
    return status;
}

static bw_status create_plan(bw_context *context, const void *metric, const void *input,
                             bool miniature, void **made, bw_error *error)
{
    knn_plan *plan = *made = calloc(1, sizeof *plan);
    if (!plan) {
        return BW_FAIL_MEMORY(error);
    }
    plan->input = input;
    plan->queries = plan->input->queries;
    plan->queries.rows = bw_min(plan->queries.rows, miniature ? MINIATURE_QUERIES : INT32_MAX);
    const bw_knn_options options = {.k = K,
                                    .metric = *(const bw_knn_metric *)metric,
                                    .neighbours = true,
                                    .batch = (int32_t)plan->queries.rows};
    BW_TRY(bw_knn_create(context, &plan->input->references, &plan->input->labels, &options,
                         &plan->knn, error));
    BW_TRY(bw_knn_result_create(plan->knn, &plan->queries, &plan->result, error));
    return bw_knn_index(plan->knn, &plan->input->references, error);
}

static bw_status search(void *made, bw_error *error)
{
    knn_plan *plan = made;
    return bw_knn_search(plan->knn, &plan->queries, &plan->result, error);
}

static int64_t count_queries(const void *made)
{
    return ((const knn_plan *)made)->queries.rows;
}

static bw_status check_neighbours(const void *made, const void *reference, bw_error *error)
{
    const knn_plan *plan = made, *other = reference;
    return memcmp(plan->result.neighbours.data, other->result.neighbours.data,
                  (size_t)plan->queries.rows * K * sizeof(int64_t)) == 0
               ? BW_OK
               : BW_FAIL(error, BW_ERROR_DATA, "the neighbours differ");
}

static bw_status verify_nearest(const void *made, bw_error *error)
{
    const knn_plan *plan = made;
    const int64_t *neighbours = plan->result.neighbours.data;
    for (int64_t i = 0; i < plan->queries.rows; i++) {
        if (neighbours[i * K] != i % plan->input->references.rows) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "a query's nearest is not the one that it was made from");
        }
    }
    return BW_OK;
}

static void destroy_plan(void *made)
{
    knn_plan *plan = made;
    bw_knn_destroy(plan->knn);
    bw_knn_result_release(&plan->result);
    free(plan);
}

// clang-format off
#define JOB(text, metric)                                                                          \
    {.name = "knn", .form = (text), .unit = "query", .options = &(const bw_knn_metric){metric},    \
     .create = create_plan, .run = search, .items = count_queries, .check = check_neighbours,      \
     .verify = verify_nearest, .destroy = destroy_plan}
#define TABLES(kind, use, job_list, references, queries, features, smooth)                         \
    .name = #queries " queries, " #references " x " #features " " kind, .bench = (use),            \
    .jobs = (job_list), .create_input = create_tables, .destroy_input = destroy_tables,            \
    .recipe = &(const table_recipe){references, queries, features, smooth}
#define SPECTRA(use, queries)                                                                      \
    TABLES("spectra", use, euclidean_jobs, 10000, queries, 128, true),                             \
    .series = "10000 x 128 spectra"
// clang-format on

static const bw_tune_job euclidean = JOB("euclidean", BW_KNN_EUCLIDEAN);
static const bw_tune_job manhattan = JOB("manhattan", BW_KNN_MANHATTAN);
static const bw_tune_job *const euclidean_jobs[] = {&euclidean, NULL};
static const bw_tune_job *const both_jobs[] = {&euclidean, &manhattan, NULL};

const bw_workload bw_knn_workloads[] = {
    {SPECTRA(BW_BENCH_MAIN, 5000), .rare = true},
    {SPECTRA(BW_BENCH_SIZE, 1250), .untuned = true},
    {SPECTRA(BW_BENCH_SIZE, 2500), .untuned = true},
    {SPECTRA(BW_BENCH_SIZE, 10000), .untuned = true},
    {SPECTRA(BW_BENCH_SIZE, 20000), .untuned = true},
    {SPECTRA(BW_BENCH_LATENCY, 1), .untuned = true},
    {TABLES("uniform", BW_BENCH_FULL, both_jobs, 10000, 5000, 128, false), .untuned = true},
    {0},
};
