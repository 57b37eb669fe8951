#include "host/job.h"
#include "host/context.h"
#include "host/rasters/level.h"
#include "host/rasters/raster.h"
#include "host/rasters/result.h"
#include "host/rasters/walk.h"
#include "host/tasks.h"
#include "host/timing.h"
#include "src/knn/plan.h"

#include <math.h>

enum { LEAST_BATCH = 256 };

bw_knn_options bw_knn_defaults(void)
{
    return (bw_knn_options){.k = 5, .metric = BW_KNN_EUCLIDEAN, .batch = 32768};
}

static bw_status check_options(const bw_knn_options *options, bw_error *error)
{
    if (options->k < 1 || options->k > BW_KNN_MAX_K) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "k must be from 1 to %d, not %d", BW_KNN_MAX_K,
                       options->k);
    }
    if ((unsigned)options->metric > BW_KNN_MANHATTAN) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "unknown metric");
    }
    return options->batch > 0 ? BW_OK
                              : BW_FAIL(error, BW_ERROR_ARGUMENT, "a batch needs at least 1 query");
}

typedef struct order {
    const bw_raster *references, *labels;
    const bw_knn_options *options;
} order;

static bw_status prepare(void *job, const void *arguments, bw_error *error)
{
    bw_knn *knn = job;
    const order *given = arguments;
    bw_knn_options *options = &knn->options;
    *options = given->options ? *given->options : bw_knn_defaults();
    BW_TRY(check_options(options, error));
    options->neighbours |= !given->labels;
    BW_TRY(bw_roster_create(knn, given->references, given->labels, error));
    /* With its copies and its list, a batch may take a quarter of the limit. */
    const int64_t fitting = knn->plan.context->memory / 4 / 16 / (knn->facts.features + options->k);
    options->batch = (int32_t)bw_min(options->batch, bw_max(fitting, LEAST_BATCH));
    const bw_nearest_size size = {.references = knn->roster.count,
                                  .features = knn->facts.features,
                                  .k = options->k,
                                  .batch = options->batch,
                                  .manhattan = options->metric == BW_KNN_MANHATTAN};
    BW_TRY(bw_nearest_create(&knn->nearest, &knn->plan, size, error));
    BW_TRY(bw_space_create(&knn->space, &knn->plan, options->metric, size.features, error));
    BW_TRY(bw_knn_index_create(knn, error));
    BW_TRY(bw_knn_batch_create(knn, error));
    BW_TRY(BW_PLAN_ARRAY(&knn->plan, knn->probe.typical, size.features, error));
    return bw_knn_desks_create(knn, error);
}

bw_status bw_knn_create(bw_context *context, const bw_raster *references, const bw_raster *labels,
                        const bw_knn_options *options, bw_knn **knn, bw_error *error)
{
    return bw_job_create(context, sizeof **knn, false, prepare,
                         &(order){references, labels, options}, (void *)knn, error);
}

bw_status bw_knn_index(bw_knn *knn, const bw_raster *references, bw_error *error)
{
    bw_context *context = knn->plan.context;
    BW_TRY(bw_roster_check_bands(knn, references, "the references", error));
    if (references->rows != knn->roster.rows || references->columns != knn->roster.columns) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s: the plan was made for references of another size",
                       bw_raster_name(references, "the references"));
    }
    knn->input = references;
    knn->progress = -1;
    bw_run_begin(context);
    bw_stage_begin(context, "index", "host");
    return bw_run_end(context, bw_stage_end(context, bw_knn_index_build(knn, error), error), error);
}

static bw_status create_ranks(const bw_knn *knn, const bw_raster *queries, bw_sample_type type,
                              const char *word, bw_raster *ranks, bw_error *error)
{
    const int32_t k = knn->options.k;
    *ranks = bw_raster_view(NULL, type, queries->rows, queries->columns, k, BW_BIP);
    BW_TRY(bw_result_place(knn->plan.context, NULL, ranks, error));
    const char **names = bw_arena_zeroed(&ranks->owned, k, sizeof *names);
    bool named = names != NULL;
    for (int32_t i = 0; named && i < k; i++) {
        named = (names[i] = bw_arena_format(&ranks->owned, "%s %d", word, i + 1)) != NULL;
    }
    ranks->metadata = (bw_metadata){
        .band_names = names, .has_no_data = true, .no_data = type == BW_INT64 ? -1.0 : NAN};
    return named ? bw_raster_copy_georeference(ranks, queries, error) : BW_FAIL_MEMORY(error);
}

static bw_status create_result(const bw_knn *knn, const bw_raster *queries, bw_knn_result *result,
                               bw_error *error)
{
    BW_TRY(bw_roster_check_bands(knn, queries, "the queries", error));
    if (knn->facts.classes) {
        BW_TRY(bw_result_create(knn->plan.context, queries, knn->roster.legend.type, 1, NULL,
                                &result->map, error));
        BW_TRY(bw_legend_describe_map(&knn->roster.legend, &result->map, error));
    }
    if (knn->options.neighbours) {
        BW_TRY(create_ranks(knn, queries, BW_INT64, "neighbour", &result->neighbours, error));
        BW_TRY(create_ranks(knn, queries, BW_FLOAT64, "distance", &result->distances, error));
    }
    return BW_OK;
}

bw_status bw_knn_result_create(const bw_knn *knn, const bw_raster *queries, bw_knn_result *result,
                               bw_error *error)
{
    *result = (bw_knn_result){0};
    const bw_status status = create_result(knn, queries, result, error);
    if (status != BW_OK) {
        bw_knn_result_release(result);
    }
    return status;
}

void bw_knn_result_release(bw_knn_result *result)
{
    if (result) {
        bw_raster_release(&result->map);
        bw_raster_release(&result->neighbours);
        bw_raster_release(&result->distances);
    }
}

static bw_status check_result(const bw_knn *knn, const bw_raster *queries,
                              const bw_knn_result *result, bw_error *error)
{
    const int32_t k = knn->options.k;
    const bw_raster neighbours =
        bw_raster_view(NULL, BW_INT64, queries->rows, queries->columns, k, BW_BIP);
    bw_raster distances = neighbours;
    distances.type = BW_FLOAT64;
    if (!result ||
        (knn->options.neighbours && !(result->neighbours.data && result->distances.data &&
                                      bw_raster_same_layout(&result->neighbours, &neighbours) &&
                                      bw_raster_same_layout(&result->distances, &distances)))) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "the result must be as bw_knn_result_create() makes it for these queries");
    }
    return knn->facts.classes ? bw_result_check(&result->map, "the map", queries,
                                                knn->roster.legend.type, 1, error)
                              : BW_OK;
}

/* A table's rows may lie anywhere, but a whole cube far from its references is in other units. */
static bw_status check_units(bw_knn *knn, const bw_raster *queries, bw_error *error)
{
    enum { SAMPLES = 64 };
    if (queries->columns == 1 || !knn->facts.classes || knn->options.metric == BW_KNN_COSINE) {
        return BW_OK;
    }
    const int32_t features = knn->facts.features;
    double levels[SAMPLES];
    for (int64_t i = 0; i < SAMPLES; i++) {
        const int64_t point = knn->index.slots[i * knn->facts.distinct_references / SAMPLES];
        levels[i] = bw_pixel_level(knn->index.points.values + point * features, features);
    }
    const double level = bw_overall_level(levels, SAMPLES);
    bw_probe_bands(&knn->probe, queries, knn->roster.band_indices, features);
    return bw_levels_agree(knn->probe.level, level)
               ? BW_OK
               : BW_FAIL(error, BW_ERROR_DATA,
                         "%s has values of about %.3g, but the references of about %.3g; convert "
                         "them to the same units, or compare shapes with --metric cosine",
                         bw_raster_name(queries, "the cube of queries"), knn->probe.level, level);
}

static bw_raster part_of(const bw_raster *result, bw_rectangle place, bool turns)
{
    return result->data ? bw_raster_turned(bw_raster_part(result, place, 0, result->bands), turns)
                        : *result;
}

/* Pixels are taken in the order in which they lie. */
static bw_status search_block(bw_knn *knn, const bw_walk *queries, const bw_knn_result *result,
                              bw_error *error)
{
    const bw_rectangle place = queries->place;
    const bool turns = bw_raster_lies_by_columns(&queries->raster);
    const bw_raster input = bw_raster_turned(queries->block, turns);
    const bw_knn_result part = {.map = part_of(&result->map, place, turns),
                                .neighbours = part_of(&result->neighbours, place, turns),
                                .distances = part_of(&result->distances, place, turns)};
    const int64_t pixels = bw_area(place), batch = knn->nearest.size.batch;
    const int64_t before = place.top * queries->raster.columns + place.left * place.rows;
    knn->input = &input;
    knn->result = &part;
    bw_status status = BW_OK;
    for (int64_t first = 0; first < pixels && status == BW_OK; first += batch) {
        knn->progress =
            (double)(before + first) / (double)(queries->raster.rows * queries->raster.columns);
        status = bw_knn_batch_search(knn, first, (int32_t)bw_min(batch, pixels - first), error);
        bw_raster_rest(&part.map);
        bw_raster_rest(&part.neighbours);
        bw_raster_rest(&part.distances);
    }
    knn->input = NULL;
    knn->result = NULL;
    return status;
}

static bw_status search_blocks(bw_knn *knn, const bw_raster *queries, const bw_knn_result *result,
                               bw_error *error)
{
    knn->facts.valid_queries = knn->facts.rescanned_queries = 0;
    bw_arena *scratch = NULL;
    bw_walk walk;
    bw_status status =
        bw_walk_open(&walk, queries, bw_walk_blocks(queries, false), &scratch, error);
    while (status == BW_OK && bw_walk_read(&walk)) {
        status = search_block(knn, &walk, result, error);
    }
    bw_arena_release(&scratch);
    return status;
}

bw_status bw_knn_search(bw_knn *knn, const bw_raster *queries, const bw_knn_result *result,
                        bw_error *error)
{
    if (!knn->index.built) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "there is no index; call bw_knn_index() first");
    }
    BW_TRY(bw_roster_check_bands(knn, queries, "the queries", error));
    BW_TRY(check_result(knn, queries, result, error));
    BW_TRY(check_units(knn, queries, error));
    bw_run_begin(knn->plan.context);
    return bw_run_end(knn->plan.context, search_blocks(knn, queries, result, error), error);
}

bw_status bw_knn_run(bw_knn *knn, const bw_raster *references, const bw_raster *queries,
                     const bw_knn_result *result, bw_error *error)
{
    bw_run_begin(knn->plan.context);
    bw_status status = bw_knn_index(knn, references, error);
    if (status == BW_OK) {
        status = bw_knn_search(knn, queries, result, error);
    }
    return bw_run_end(knn->plan.context, status, error);
}

const bw_knn_facts *bw_knn_latest_facts(const bw_knn *knn)
{
    return &knn->facts;
}

void bw_knn_destroy(bw_knn *knn)
{
    bw_job_destroy(knn);
}
