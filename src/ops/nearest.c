#include "src/ops/nearest.h"

#include "host/context.h"
#include "src/ops/list.h"

#include <math.h>

enum {
    BATCH_BYTES = 64 << 20, /* of queries, and again of lists */
    CACHED_BYTES = 16 << 20,
    LEAST_FRINGE = 32,
    LEAST_PAIRED_FEATURES = 64,
    MOST_PARTS = 64,
    PART_WORK = 1 << 24, /* the most multiplications of one work-item on a GPU */
    ITEMS_PER_UNIT = 1024,
    GEMM_QUERIES = 1024,
    GEMM_REFERENCES = 2048
};

static int64_t query_floats(const bw_nearest *nearest, int64_t queries)
{
    return bw_round_up(queries, nearest->view.panel) * (nearest->size.features + BW_QUERY_EXTRAS);
}

/* Returns the floats of the whole index. */
static int64_t place_sections(bw_nearest_view *view, int32_t references, bool screens)
{
    view->references = references;
    view->leaves = (int32_t)bw_divide_up(references, BW_LEAF);
    view->screens = screens;
    const int64_t slots = (int64_t)view->leaves * BW_LEAF;
    view->sketches = bw_round_up(slots * (view->features + 1), BW_SKETCH);
    view->boxes = view->sketches + (screens ? slots * BW_SKETCH : 0);
    return view->boxes + (2 * (int64_t)view->leaves - 1) * 2 * BW_SKETCH;
}

static bw_status prepare_buffers(bw_nearest *nearest, int32_t widest_panel, bw_error *error)
{
    bw_plan *plan = nearest->step.plan;
    bw_nearest_size *size = &nearest->size;
    bw_nearest_view *view = &nearest->view;
    view->features = size->features;
    view->list_pitch = 1 + size->k + LEAST_FRINGE + size->k / 4;
    const int64_t list_bytes = view->list_pitch * (int64_t)sizeof(bw_candidate);
    const int64_t query_bytes = (size->features + BW_QUERY_EXTRAS) * (int64_t)sizeof(float);
    const int64_t fitting = BATCH_BYTES / bw_max(list_bytes * nearest->least_parts, query_bytes);
    size->batch = (int32_t)bw_min(size->batch, fitting);
    if (nearest->step.variant->strategy == BW_TASK) {
        /* The caller's copy of the queries shares the cache. With fewer queries than references,
         * those of a tile would be too far apart. */
        const int64_t cached = CACHED_BYTES / (list_bytes + 2 * query_bytes);
        size->batch =
            (int32_t)bw_min(size->batch, bw_round_up(bw_max(cached, size->references), BW_PANEL));
    }
    view->panel = (int32_t)bw_min(widest_panel, bw_round_up(size->batch, BW_PANEL));
    const int64_t most_parts = nearest->step.variant->strategy == BW_TASK ? 1 : MOST_PARTS;
    nearest->list_count = (int32_t)bw_min(size->batch * most_parts, BATCH_BYTES / list_bytes);

    const int64_t floats = place_sections(view, size->references, true);
    const int64_t values = query_floats(nearest, size->batch);
    BW_TRY(bw_plan_mirrored_buffer(plan, floats, sizeof(float), (void *)&nearest->index,
                                   &nearest->index_buffer, error));
    BW_TRY(bw_plan_mirrored_bulk(plan, values, sizeof(float), (void *)&nearest->queries,
                                 &nearest->query_buffer, error));
    return bw_plan_mirrored_bulk(plan, nearest->list_count, (size_t)list_bytes,
                                 (void *)&nearest->lists, &nearest->list_buffer, error);
}

static bw_status prepare_tree(bw_step *step, bw_error *error)
{
    BW_TRY(prepare_buffers((bw_nearest *)step, BW_PANEL, error));
    return bw_step_kernel(step, "knn/nearest_cpu.cl", NULL, "search_tree", &step->kernels[0],
                          error);
}

static bw_status prepare_winograd(bw_step *step, bw_error *error)
{
    bw_nearest *nearest = (bw_nearest *)step;
    nearest->pairs = nearest->size.features >= LEAST_PAIRED_FEATURES;
    return prepare_tree(step, error);
}

static bw_status prepare_parts(bw_step *step, bw_error *error)
{
    bw_nearest *nearest = (bw_nearest *)step;
    const bool by_gemm = step->variant->strategy == BW_BLAS;
    const int64_t work = (int64_t)nearest->size.references * nearest->size.features;
    nearest->least_parts = by_gemm ? 1 : (int32_t)bw_min(bw_divide_up(work, PART_WORK), MOST_PARTS);
    BW_TRY(prepare_buffers(nearest, by_gemm ? GEMM_QUERIES : BW_PANEL, error));
    if (by_gemm) {
        const int64_t rows = bw_min(nearest->size.references, GEMM_REFERENCES);
        BW_TRY(bw_plan_buffer(step->plan, rows * nearest->view.panel, sizeof(float),
                              &nearest->products, error));
    }
    BW_TRY(bw_step_kernel(step, "knn/nearest.cl", NULL, by_gemm ? "select_products" : "search_part",
                          &step->kernels[0], error));
    return bw_step_kernel(step, "knn/nearest.cl", NULL, "merge_parts", &step->kernels[1], error);
}

/* `group_size` items take `group_queries` queries and one part. */
static bw_status launch_search(bw_nearest *nearest, int32_t group_size, int32_t group_queries,
                               bw_error *error)
{
    const bw_nearest_view *view = &nearest->view;
    const bw_argument arguments[] = {BW_BUFFER(nearest->index_buffer),
                                     BW_BUFFER(nearest->query_buffer),
                                     BW_BUFFER(nearest->list_buffer), BW_STRUCT(*view)};
    const int64_t work = bw_divide_up(view->references, view->parts) * (view->features + BW_SKETCH);
    return bw_step_launch_batches(&nearest->step, nearest->step.kernels[0],
                                  bw_divide_up(view->queries, group_queries) * view->parts,
                                  group_size, work * group_queries, arguments, BW_COUNT(arguments),
                                  error);
}

static bw_status launch_tree(bw_step *step, const bw_region *region, bw_error *error)
{
    (void)region;
    return launch_search((bw_nearest *)step, 1, BW_PANEL, error);
}

/* Enough to fill the device with `at_once` queries, but each with several times k references. */
static int32_t count_parts(const bw_nearest *nearest, int64_t at_once)
{
    const bw_nearest_view *view = &nearest->view;
    const int64_t items = (int64_t)bw_step_device(&nearest->step)->compute_units * ITEMS_PER_UNIT;
    const int64_t worthwhile = view->references / (4 * view->k + BW_LEAF);
    const int64_t wanted = bw_max(bw_min(items / at_once, worthwhile), nearest->least_parts);
    const int64_t room = bw_min(nearest->list_count / view->queries, MOST_PARTS);
    return (int32_t)bw_min(wanted, bw_min(room, view->leaves));
}

static bw_status launch_merge(bw_nearest *nearest, int32_t group_size, bw_error *error)
{
    return BW_LAUNCH(&nearest->step, nearest->step.kernels[1],
                     bw_divide_up(nearest->view.queries, group_size), group_size, error,
                     BW_BUFFER(nearest->query_buffer), BW_BUFFER(nearest->list_buffer),
                     BW_STRUCT(nearest->view));
}

static bw_status launch_parts(bw_step *step, const bw_region *region, bw_error *error)
{
    (void)region;
    bw_nearest *nearest = (bw_nearest *)step;
    const int32_t group_size = bw_step_tunable(step, "GROUP");
    nearest->view.parts = count_parts(nearest, nearest->view.queries);
    BW_TRY(launch_search(nearest, group_size, group_size, error));
    return launch_merge(nearest, group_size, error);
}

static bw_status launch_panel(bw_nearest *nearest, int32_t first_query, bw_error *error)
{
    const bw_step *step = &nearest->step;
    const bw_nearest_view *view = &nearest->view;
    const int32_t group_size = bw_step_tunable(step, "GROUP");
    const int64_t columns = bw_min(view->panel, view->queries - first_query);
    const int64_t pitch = view->features + 1;
    for (int64_t first = 0; first < view->references; first += GEMM_REFERENCES) {
        const bw_gemm gemm = {.rows = bw_min(GEMM_REFERENCES, view->references - first),
                              .columns = columns,
                              .depth = view->features,
                              .left = {nearest->index_buffer, first * pitch, pitch, false},
                              .right = {nearest->query_buffer, query_floats(nearest, first_query),
                                        view->panel, false},
                              .product = {nearest->products, 0, view->panel, false}};
        BW_TRY(bw_step_gemm(step, &gemm, error));
        BW_TRY(BW_LAUNCH(step, step->kernels[0], bw_divide_up(columns, group_size) * view->parts,
                         group_size, error, BW_BUFFER(nearest->index_buffer),
                         BW_BUFFER(nearest->query_buffer), BW_BUFFER(nearest->list_buffer),
                         BW_STRUCT(*view), BW_BUFFER(nearest->products), BW_INT(first_query),
                         BW_INT(first), BW_INT(first + gemm.rows)));
    }
    return BW_OK;
}

static bw_status launch_gemm(bw_step *step, const bw_region *region, bw_error *error)
{
    (void)region;
    bw_nearest *nearest = (bw_nearest *)step;
    bw_nearest_view *view = &nearest->view;
    view->parts = count_parts(nearest, bw_min(view->panel, view->queries));
    for (int32_t first = 0; first < view->queries; first += view->panel) {
        BW_TRY(first > 0 ? bw_context_wait(step->plan->context, error) : BW_OK);
        BW_TRY(bw_progress_report(step->plan->context, step->operation->name,
                                  (double)first / view->queries, error));
        BW_TRY(launch_panel(nearest, first, error));
    }
    return launch_merge(nearest, bw_step_tunable(step, "GROUP"), error);
}

static bool has_products(const bw_step *step)
{
    return !((const bw_nearest *)step)->size.manhattan;
}

static const bw_variant variants[] = {
    {.name = "winograd",
     .strategy = BW_TASK,
     .runs_on = BW_CPU,
     .default_on = BW_CPU,
     .default_for = bw_step_has_separate_adders,
     .prepare = prepare_winograd,
     .launch = launch_tree,
     .tunables = {{"MOST_LANES", {16, 8}}}},
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_CPU,
     .default_on = BW_CPU,
     .prepare = prepare_tree,
     .launch = launch_tree,
     .tunables = {{"MOST_LANES", {16, 8}}}},
    {.name = "data",
     .strategy = BW_DATA,
     .runs_on = BW_ANY,
     .default_on = BW_GPU,
     .prepare = prepare_parts,
     .launch = launch_parts,
     .tunables = {{"GROUP", {64, 128}}}},
    {.name = "blas",
     .strategy = BW_BLAS,
     .runs_on = BW_ANY,
     .suits = has_products,
     .prepare = prepare_parts,
     .launch = launch_gemm,
     .tunables = {{"GROUP", {64}}}},
};

static bw_shape shape(const bw_step *step)
{
    const bw_nearest_size *size = &((const bw_nearest *)step)->size;
    return (bw_shape){{{"references", size->references},
                       {"features", size->features},
                       {"k", size->k},
                       {"manhattan", size->manhattan}}};
}

const bw_operation bw_nearest_operation = {"nearest", variants, BW_COUNT(variants), shape};

bw_status bw_nearest_create(bw_nearest *nearest, bw_plan *plan, bw_nearest_size size,
                            bw_error *error)
{
    *nearest = (bw_nearest){.size = size, .view.parts = 1, .least_parts = 1};
    return bw_step_create(&nearest->step, plan, &bw_nearest_operation, error);
}

/* With q the query, r a reference, d their distance and u float32's unit of rounding, a sum of n
 * terms is off by at most n u times the sum of their magnitudes, and |r| <= |q| + d.
 *
 * Products: the score is off by n u (|q| + |r|)² <= 5 n u (|q|² + d²).
 * Pairs: their magnitudes have the same bound, and a third fewer terms make up for larger norms.
 * Otherwise a point or its sketch is off by e times its length, so that a distance is off by at
 * most d e + 2 e |q|. For squares, (a + b)² <= a² (1 + h) + b² (1 + 1 / h) for any h > 0. */
static bw_doubt doubt_of(const bw_nearest_view *view, bool projected)
{
    const double unit = 0x1.01p-24, summing = (view->features + 8) * unit;
    if (view->sum == BW_SUM_PRODUCTS || view->sum == BW_SUM_PAIRS) {
        return (bw_doubt){5 * summing, 5 * summing};
    }
    if (view->sum == BW_SUM_MAGNITUDES) {
        return (bw_doubt){3 * summing, 3 * (projected ? summing : unit)};
    }
    const double e = projected ? summing * sqrt(BW_SKETCH) : unit;
    const double h = projected ? 0x1p-8 : 0x1p-11;
    return (bw_doubt){(1 + e) * (1 + e) * (1 + h) * (1 + summing) - 1,
                      4 * e * e * (1 + 1 / h) * (1 + summing)};
}

void bw_nearest_lay_out(bw_nearest *nearest, int32_t references, int32_t sketch, int32_t k)
{
    bw_nearest_view *view = &nearest->view;
    const bw_strategy strategy = nearest->step.variant->strategy;
    view->sketch = strategy == BW_BLAS ? 0 : sketch;
    place_sections(view, references,
                   strategy == BW_TASK && sketch > 0 && view->features > 2 * BW_SKETCH);
    view->k = (int32_t)bw_min(k, references);
    view->sum = nearest->size.manhattan ? BW_SUM_MAGNITUDES
                : view->sketch          ? BW_SUM_SQUARES
                : nearest->pairs        ? BW_SUM_PAIRS
                                        : BW_SUM_PRODUCTS;
    nearest->over = doubt_of(view, view->sketch > 0 && view->features > BW_SKETCH);
    /* A candidate's score is never a sketch's. */
    const bw_doubt exact = doubt_of(view, false);
    nearest->under =
        (bw_doubt){exact.relative / (1 - exact.relative), exact.absolute / (1 - exact.relative)};
    view->growth =
        (float)(1 + BW_DOUBT_MARGIN * (nearest->over.relative + nearest->under.relative));
    nearest->index_sent = false;
}

float bw_nearest_stored_norm(const bw_nearest *nearest, const float *point, float norm)
{
    if (nearest->view.sum != BW_SUM_PAIRS) {
        return norm;
    }
    double even = 0, odd = 0;
    for (int32_t i = 0; i + 2 < nearest->view.features; i += 3) {
        const double sum = even + (double)point[i] * point[i + 1];
        even = odd;
        odd = sum;
    }
    return (float)(norm + 2 * (even + odd));
}

float *bw_nearest_query(const bw_nearest *nearest, int32_t query)
{
    const int32_t place = query % nearest->view.panel;
    return nearest->queries + query_floats(nearest, query - place) + place;
}

static bw_status search(bw_nearest *nearest, bw_error *error)
{
    bw_plan *plan = nearest->step.plan;
    bw_nearest_view *view = &nearest->view;
    if (!nearest->index_sent) {
        BW_TRY(bw_plan_write(plan, nearest->index_buffer, nearest->index,
                             place_sections(view, view->references, view->screens), sizeof(float),
                             error));
        nearest->index_sent = true;
    }
    BW_TRY(bw_plan_write(plan, nearest->query_buffer, nearest->queries,
                         query_floats(nearest, view->queries), sizeof(float), error));
    BW_TRY(nearest->step.variant->launch(&nearest->step, NULL, error));
    return bw_plan_read(plan, nearest->list_buffer, nearest->lists,
                        (int64_t)view->queries * view->list_pitch, sizeof(bw_candidate), error);
}

bw_status bw_nearest_run(bw_nearest *nearest, int32_t queries, bw_error *error)
{
    nearest->view.queries = queries;
    bw_step_begin(&nearest->step);
    /* What a pruned search needs depends on the data, so it has no place on a roofline. */
    if (!nearest->view.sketch) {
        const double references = nearest->view.references, features = nearest->view.features;
        bw_step_count(&nearest->step, 2 * references * features * queries,
                      (references + queries) * features * sizeof(float));
    }
    return bw_step_end(&nearest->step, search(nearest, error), error);
}
