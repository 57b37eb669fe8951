/* The k-NN classifier through the public API. tests/ops/nearest.c has the awkward geometries. */
#include "host/rasters/walk.h"
#include "src/knn/plan.h"
#include "tests/jobs/support.h"
#include "tests/oracles/nearest.h"

#include <bandwise/knn.h>
#include <bandwise/report.h>

#include <math.h>

enum { ROWS = 23, COLUMNS = 31, PIXELS = ROWS * COLUMNS, BANDS = 21, BAD_BAND = 4, K = 6 };
enum { ABSENT = 9 };

/* Raw counts in planes, with a bad band and no-data pixels. The oracle's copy has neither. */
static bw_raster make_cube(double **points)
{
    static const bool bad[BANDS] = {[BAD_BAND] = true};
    uint16_t *samples = fixture_array(&job.arena, (int64_t)PIXELS * BANDS, sizeof *samples);
    *points = new_doubles((int64_t)PIXELS * BANDS);
    for (int64_t i = 0; i < (int64_t)PIXELS * BANDS; i++) {
        const int64_t pixel = i / BANDS, band = i % BANDS;
        const bool missing = pixel % 37 == 3 && band == 7;
        const uint16_t count =
            (uint16_t)(60000 + pixel % 5 * band + bw_random_next(&job.random) % 4);
        samples[band * PIXELS + pixel] = missing ? ABSENT : count;
        (*points)[i] = missing ? NAN : band == BAD_BAND ? 0.0 : count;
    }
    bw_raster cube = bw_raster_view(samples, BW_UINT16, ROWS, COLUMNS, BANDS, BW_BSQ);
    cube.metadata = (bw_metadata){.has_no_data = true, .no_data = ABSENT, .bad_bands = bad};
    return cube;
}

static bw_raster by_columns(bw_raster cube)
{
    void *samples = fixture_array(&job.arena, (int64_t)PIXELS * BANDS, sizeof(uint16_t));
    bw_raster copy = bw_raster_view(samples, BW_UINT16, ROWS, COLUMNS, BANDS, BW_COLUMN_MAJOR);
    copy.metadata = cube.metadata;
    bw_raster_copy(&cube, &copy);
    return copy;
}

static bw_raster make_labels(double *points)
{
    static const int32_t values[] = {0, 7, 300, -2};
    int32_t *labels = fixture_array(&job.arena, PIXELS, sizeof *labels);
    for (int64_t pixel = 0; pixel < PIXELS; pixel++) {
        labels[pixel] = values[bw_random_next(&job.random) % 4];
        points[pixel * BANDS] = labels[pixel] ? points[pixel * BANDS] : NAN;
    }
    return bw_raster_view(labels, BW_INT32, ROWS, COLUMNS, 1, BW_BSQ);
}

static bool has_stage(const char *name)
{
    bw_report report;
    bw_context_report(job.context, &report);
    bool found = false;
    for (int32_t i = 0; i < report.stage_count; i++) {
        found |= strcmp(report.stages[i].name, name) == 0;
    }
    return found;
}

/* One that, being forced, keeps small searches from the host. */
static const char *device_variant(void)
{
    return bw_context_device(job.context)->device_class == BW_DEVICE_CPU ? "task" : "data";
}

static void assert_matches_oracle(const bw_knn_result *result, const double *references,
                                  const int32_t *labels, const double *queries,
                                  bw_knn_metric metric)
{
    oracle_neighbour ranked[PIXELS];
    for (int64_t pixel = 0; pixel < PIXELS; pixel++) {
        oracle_rank(references, PIXELS, BANDS, queries + pixel * BANDS, (oracle_metric)metric,
                    ranked);
        const bool valid = isfinite(ranked[0].distance);
        assert_int_equal(((const int32_t *)result->map.data)[pixel],
                         valid ? oracle_majority(ranked, K, labels) : 0);
        for (int64_t i = 0; i < K; i++) {
            const double distance = ((const double *)result->distances.data)[pixel * K + i];
            assert_int_equal(((const int64_t *)result->neighbours.data)[pixel * K + i],
                             valid ? ranked[i].index : -1);
            assert_true(valid ? distance == ranked[i].distance : isnan(distance));
        }
    }
}

TEST_CASE(one_index_answers_many_cubes_as_brute_force_does)
{
    use_variants(device_variant(), false);
    for (bw_knn_metric metric = BW_KNN_EUCLIDEAN; metric <= BW_KNN_MANHATTAN; metric++) {
        double *references = NULL, *queries = NULL;
        const bw_raster cube = make_cube(&references), labels = make_labels(references);
        const bw_knn_options options = {.k = K, .metric = metric, .neighbours = true, .batch = 300};
        bw_knn *knn = NULL;
        bw_knn_result result;
        succeeds(bw_knn_create(job.context, &cube, &labels, &options, &knn, &fault));
        succeeds(bw_knn_index(knn, &cube, &fault));
        succeeds(bw_knn_result_create(knn, &cube, &result, &fault));
        memset(cube.data, 0, (size_t)PIXELS * BANDS * sizeof(uint16_t));
        for (int frame = 0; frame < 2; frame++) {
            const bw_raster other = frame ? by_columns(make_cube(&queries)) : make_cube(&queries);
            succeeds(bw_knn_search(knn, &other, &result, &fault));
            assert_matches_oracle(&result, references, labels.data, queries, metric);
        }
        assert_true(has_stage("nearest") && !has_stage("scan"));
        assert_int_equal(bw_knn_latest_facts(knn)->features, BANDS - 1);
        assert_int_equal(bw_knn_latest_facts(knn)->valid_queries, PIXELS - 20);
        bw_knn_result_release(&result);
        bw_knn_destroy(knn);
    }
}

/* Whole numbers below `levels`, each with up to `jitter` more. A few points are huge or invalid. */
typedef struct table_case {
    int32_t references, features, k, levels;
    double jitter;
} table_case;

static bw_raster make_table(const table_case *which, int64_t rows)
{
    double *values = new_doubles(rows * which->features);
    for (int64_t i = 0; i < rows * which->features; i++) {
        const double value = (double)(bw_random_next(&job.random) % (uint64_t)which->levels) +
                             which->jitter * bw_random_unit(&job.random);
        values[i] = i % 997 == 40 ? NAN : i % 499 == 9 ? 1e30 * value : value;
    }
    return bw_raster_view(values, BW_FLOAT64, rows, 1, which->features, BW_BIP);
}

static void assert_search_is_exact(bw_knn *knn, const bw_raster *references,
                                   const bw_raster *queries, const bw_knn_options *options)
{
    bw_knn_result result;
    succeeds(bw_knn_result_create(knn, queries, &result, &fault));
    bw_context_reset_report(job.context);
    succeeds(bw_knn_search(knn, queries, &result, &fault));
    oracle_neighbour *ranked = fixture_array(&job.arena, references->rows, sizeof *ranked);
    int64_t valid_queries = 0;
    for (int64_t query = 0; query < queries->rows; query++) {
        const double *values = (const double *)queries->data + query * queries->bands;
        oracle_rank(references->data, references->rows, (int32_t)references->bands, values,
                    (oracle_metric)options->metric, ranked);
        const bool valid = isfinite(ranked[0].distance);
        valid_queries += valid;
        for (int32_t i = 0; i < options->k; i++) {
            const int64_t place = query * options->k + i;
            const double distance = ((const double *)result.distances.data)[place];
            assert_int_equal(((const int64_t *)result.neighbours.data)[place],
                             valid ? ranked[i].index : -1);
            assert_true(valid ? distance == ranked[i].distance : isnan(distance));
        }
    }
    assert_int_equal(bw_knn_latest_facts(knn)->valid_queries, valid_queries);
    bw_knn_result_release(&result);
}

TEST_CASE(the_host_scans_small_tables_exactly)
{
    static const table_case cases[] = {
        {1, 1, 1, 9, 1},       {20, 1, 20, 9, 1},    {150, 4, 10, 9, 1},    {32, 1, 32, 9, 1},
        {33, 7, 32, 9, 1},     {97, 16, 33, 9, 1},   {200, 2, 25, 2, 0},    {301, 3, 9, 6, 0},
        {1024, 2, 5, 2, 1e-9}, {1024, 5, 127, 9, 1}, {70, 301, 3, 2, 1e-12}};
    for (size_t i = 0; i < 3 * sizeof cases / sizeof *cases; i++) {
        const table_case *which = &cases[i / 3];
        const bw_knn_options options = {
            .k = which->k, .metric = (bw_knn_metric)(i % 3), .batch = 30};
        const bw_raster references = make_table(which, which->references);
        const bw_raster queries = make_table(which, 47);
        bw_knn *knn = NULL;
        succeeds(bw_knn_create(job.context, &references, NULL, &options, &knn, &fault));
        succeeds(bw_knn_index(knn, &references, &fault));
        assert_search_is_exact(knn, &references, &queries, &options);
        assert_true(has_stage("scan") && !has_stage("nearest"));
        bw_knn_destroy(knn);
    }
}

TEST_CASE(a_small_index_serves_both_the_host_and_the_device)
{
    const table_case which = {1000, 16, 4, 9, 1};
    const bw_knn_options options = {.k = which.k, .batch = 700};
    const bw_raster few = make_table(&which, 20), many = make_table(&which, options.batch);
    bw_knn *knn = NULL;
    for (int round = 0; round < 2; round++) {
        const bw_raster references = make_table(&which, which.references);
        if (!knn) {
            succeeds(bw_knn_create(job.context, &references, NULL, &options, &knn, &fault));
        }
        succeeds(bw_knn_index(knn, &references, &fault));
        assert_search_is_exact(knn, &references, &many, &options);
        assert_true(has_stage("nearest") && !has_stage("scan"));
        assert_search_is_exact(knn, &references, &few, &options);
        assert_true(has_stage("scan") && !has_stage("nearest"));
    }
    bw_knn_destroy(knn);
}

/* Few levels make twins, and a slight jitter makes ties that float32 can't settle. */
TEST_CASE(classes_alone_are_those_of_the_exact_neighbours)
{
    static const table_case cases[] = {
        {600, 3, 5, 9, 1},     {600, 3, 6, 6, 0},       {600, 2, 7, 9, 1e-9}, {600, 3, 60, 7, 1e-7},
        {600, 20, 4, 2, 1e-9}, {300, 70, 200, 2, 1e-6}, {600, 4, 90, 5, 0},   {600, 1, 40, 9, 0}};
    enum { QUERIES = 100 };
    const bool on_cpu = bw_context_device(job.context)->device_class == BW_DEVICE_CPU;
    use_variants(on_cpu ? "nearest=winograd" : device_variant(), false);
    for (size_t i = 0; i < 3 * sizeof cases / sizeof *cases; i++) {
        const table_case *which = &cases[i / 3];
        const bw_knn_options options = {
            .k = which->k, .metric = (bw_knn_metric)(i % 3), .batch = QUERIES};
        const bw_raster references = make_table(which, which->references);
        const bw_raster queries = make_table(which, QUERIES);
        int32_t *classes = fixture_array(&job.arena, which->references, sizeof *classes);
        for (int32_t point = 0; point < which->references; point++) {
            classes[point] = 1 + (int32_t)(bw_random_next(&job.random) % 3);
        }
        const bw_raster labels = bw_raster_view(classes, BW_INT32, which->references, 1, 1, BW_BIP);
        bw_knn *knn = NULL;
        bw_knn_result result;
        succeeds(bw_knn_create(job.context, &references, &labels, &options, &knn, &fault));
        succeeds(bw_knn_result_create(knn, &queries, &result, &fault));
        succeeds(bw_knn_run(knn, &references, &queries, &result, &fault));
        oracle_neighbour *ranked = fixture_array(&job.arena, which->references, sizeof *ranked);
        for (int64_t query = 0; query < QUERIES; query++) {
            oracle_rank(references.data, which->references, which->features,
                        (const double *)queries.data + query * which->features,
                        (oracle_metric)options.metric, ranked);
            assert_int_equal(
                ((const uint8_t *)result.map.data)[query],
                isfinite(ranked[0].distance) ? oracle_majority(ranked, which->k, classes) : 0);
        }
        bw_knn_result_release(&result);
        bw_knn_destroy(knn);
    }
}

/* A search that got so far would take minutes. */
TEST_CASE(a_label_past_four_billion_pixels_goes_to_its_row)
{
    uint8_t rows[5] = {0};
    bw_knn_result result = {.map = bw_raster_view(rows, BW_UINT8, 5, 1 << 30, 1, BW_BIP)};
    result.map.row_stride = 1;
    result.map.column_stride = 0;
    const bw_knn knn = {.result = &result, .batch.first_pixel = INT64_C(1) << 32};
    bw_knn_store_label(&knn, 3, 7);
    assert_memory_equal(rows, ((uint8_t[]){0, 0, 0, 0, 7}), sizeof rows);
}

static bool count_down(void *user, const bw_progress *progress)
{
    return progress->compiling || --*(int *)user != 0;
}

TEST_CASE(a_cancelled_plan_stays_usable)
{
    static int calls = -1;
    bw_context_options wanted = bw_context_defaults();
    wanted.variants = device_variant();
    wanted.progress = count_down;
    wanted.progress_user = &calls;
    reopen_context(&wanted);
    double *references = NULL, *queries = NULL;
    const bw_raster cube = make_cube(&references), labels = make_labels(references);
    const bw_raster other = make_cube(&queries);
    const bw_knn_options options = {.k = K, .neighbours = true, .batch = 300};
    bw_knn *knn = NULL;
    bw_knn_result result;
    succeeds(bw_knn_create(job.context, &cube, &labels, &options, &knn, &fault));
    succeeds(bw_knn_result_create(knn, &other, &result, &fault));
    int cancelled = 0;
    for (calls = 1; bw_knn_run(knn, &cube, &other, &result, &fault) == BW_CANCELLED;) {
        calls = ++cancelled + 1;
    }
    assert_true(cancelled > 5);
    assert_matches_oracle(&result, references, labels.data, queries, BW_KNN_EUCLIDEAN);
    bw_knn_result_release(&result);
    bw_knn_destroy(knn);
}

TEST_CASE(what_does_not_fit_is_refused)
{
    float values[] = {1, 2, NAN, 4, 5, 6};
    const bw_raster table = bw_raster_view(values, BW_FLOAT32, 3, 1, 2, BW_BIP);
    const bw_raster wider = bw_raster_view(values, BW_FLOAT32, 2, 1, 3, BW_BIP);
    bw_knn_options options = bw_knn_defaults();
    bw_knn *knn = NULL;
    bw_knn_result result;
    fails_with(bw_knn_create(job.context, &table, NULL, &options, &knn, &fault), BW_ERROR_DATA,
               "k is 5, but there are only 3 references");
    options.k = BW_KNN_MAX_K + 1;
    fails_with(bw_knn_create(job.context, &table, NULL, &options, &knn, &fault), BW_ERROR_ARGUMENT,
               "from 1 to 1024");
    options.k = 3;
    succeeds(bw_knn_create(job.context, &table, NULL, &options, &knn, &fault));
    fails_with(bw_knn_result_create(knn, &wider, &result, &fault), BW_ERROR_DATA, "it has 3 bands");
    succeeds(bw_knn_result_create(knn, &table, &result, &fault));
    fails_with(bw_knn_index(knn, &table, &fault), BW_ERROR_DATA, "only 2 of the 3 references");
    fails_with(bw_knn_search(knn, &table, &result, &fault), BW_ERROR_ARGUMENT, "there is no index");
    values[2] = 3;
    fails_with(bw_knn_run(knn, &table, &table, &(bw_knn_result){0}, &fault), BW_ERROR_ARGUMENT,
               "the result must be");
    bw_knn_result_release(&result);
    bw_knn_destroy(knn);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        JOB_TEST(one_index_answers_many_cubes_as_brute_force_does),
        JOB_TEST(the_host_scans_small_tables_exactly),
        JOB_TEST(a_small_index_serves_both_the_host_and_the_device),
        JOB_TEST(classes_alone_are_those_of_the_exact_neighbours),
        cmocka_unit_test(a_label_past_four_billion_pixels_goes_to_its_row),
        JOB_TEST(a_cancelled_plan_stays_usable),
        JOB_TEST(what_does_not_fit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
