#include "src/ops/knn_filter.h"

#include "cl/filters/knn_cells.h"
#include "src/ops/list.h"

#include <math.h>

/* Every device takes groups of this size, and the index is a small part of the work. */
enum { GPU_INDEX_GROUP = 64 };

/* `room` is how many candidates the variant's list holds, if it has one. */
static bw_status prepare(bw_step *step, const char *file, int64_t room, bw_error *error)
{
    bw_macros macros = {""};
    bw_macros_set(&macros, "CLASSES", ((bw_knn_filter *)step)->planes.classes);
    bw_macros_set(&macros, "ROOM", room);
    bw_macros_set(&macros, "INDEX_GROUP", GPU_INDEX_GROUP);
    BW_TRY(bw_step_kernel(step, file, &macros, "build_index", &step->kernels[0], error));
    return bw_step_kernel(step, file, &macros, "filter", &step->kernels[1], error);
}

static bw_status prepare_cpu(bw_step *step, bw_error *error)
{
    /* A full list is cut down to eight queries' neighbours, and must then have room to go on. */
    const int64_t room = ((bw_knn_filter *)step)->neighbours <= 256 ? 4096 : 16384;
    return prepare(step, "filters/knn_cpu.cl", room, error);
}

static bw_status prepare_task(bw_step *step, bw_error *error)
{
    return prepare(step, "filters/knn_task.cl", 0, error);
}

static bw_status prepare_data(bw_step *step, bw_error *error)
{
    const int32_t neighbours = ((bw_knn_filter *)step)->neighbours;
    const int64_t room = neighbours <= 64 ? 192 : neighbours <= 256 ? 640 : 1920;
    return prepare(step, "filters/knn_data.cl", room, error);
}

static int64_t cell_count(const bw_filter_planes *planes)
{
    return bw_divide_up(planes->rows, BW_CELL_SIDE) * bw_divide_up(planes->columns, BW_CELL_SIDE);
}

static bw_rectangle core_cells(const bw_filter_planes *planes)
{
    const bw_rectangle core =
        bw_area(planes->core) ? planes->core : (bw_rectangle){0, 0, planes->rows, planes->columns};
    const int64_t top = core.top / BW_CELL_SIDE, left = core.left / BW_CELL_SIDE;
    return (bw_rectangle){top, left, bw_divide_up(core.top + core.rows, BW_CELL_SIDE) - top,
                          bw_divide_up(core.left + core.columns, BW_CELL_SIDE) - left};
}

/* Builds the index, then searches it with groups that take `queries` each. */
static bw_status launch(bw_step *step, int32_t group_size, int64_t queries, int64_t query_work,
                        bw_error *error)
{
    const bw_knn_filter *filter = (bw_knn_filter *)step;
    const bw_filter_planes *planes = &filter->planes;
    BW_TRY(BW_LAUNCH(step, step->kernels[0], cell_count(planes),
                     group_size == 1 ? 1 : GPU_INDEX_GROUP, error, BW_BUFFER(filter->guide),
                     BW_BUFFER(planes->probabilities), BW_INT(planes->rows),
                     BW_INT(planes->columns), BW_FLOAT(filter->weight), BW_BUFFER(filter->cells),
                     BW_BUFFER(filter->points), BW_BUFFER(filter->sorted),
                     BW_BUFFER(planes->filtered), BW_BUFFER(planes->winners)));
    const bw_rectangle core = core_cells(planes);
    const int64_t core_first = core.top * bw_divide_up(planes->columns, BW_CELL_SIDE) + core.left;
    const bw_argument arguments[] = {
        BW_BUFFER(filter->cells),   BW_BUFFER(filter->points), BW_BUFFER(filter->sorted),
        BW_INT(planes->rows),       BW_INT(planes->columns),   BW_INT(filter->wanted),
        BW_INT(filter->skip_self),  BW_FLOAT(filter->weight),  BW_BUFFER(planes->filtered),
        BW_BUFFER(planes->winners), BW_BUFFER(filter->bounds), BW_INT(core_first),
        BW_INT(core.columns)};
    const int64_t work = queries * (query_work + (int64_t)filter->wanted * planes->classes);
    return bw_step_launch_batches(step, step->kernels[1],
                                  bw_area(core) * (BW_CELL_PIXELS / queries), group_size, work,
                                  arguments, BW_COUNT(arguments), error);
}

double bw_knn_usual_radius(int32_t neighbours, double weight)
{
    return fmax(cbrt(0.24 * neighbours / sqrt(weight)), sqrt(neighbours / M_PI));
}

/* Roughly the multiplications of one query's search. The smaller the weight, the more cells it
 * walks. */
static int64_t search_work(const bw_step *step)
{
    const bw_knn_filter *filter = (const bw_knn_filter *)step;
    const double radius = bw_knn_usual_radius(filter->wanted, filter->weight);
    const double side = 1 + 2 * radius / BW_CELL_SIDE;
    const int64_t cells = (int64_t)fmin(side * side, (double)cell_count(&filter->planes));
    return bw_max(4096, 300 * cells) + 128 * (int64_t)filter->wanted;
}

static bw_status launch_cpu(bw_step *step, const bw_region *region, bw_error *error)
{
    (void)region;
    return launch(step, 1, BW_CELL_PIXELS, search_work(step), error);
}

static bw_status launch_task(bw_step *step, const bw_region *region, bw_error *error)
{
    (void)region;
    const int32_t group_size = bw_step_tunable(step, "GROUP");
    return launch(step, group_size, group_size, search_work(step), error);
}

static bw_status launch_data(bw_step *step, const bw_region *region, bw_error *error)
{
    (void)region;
    const int64_t wanted = ((bw_knn_filter *)step)->wanted;
    return launch(step, bw_step_tunable(step, "GROUP"), 1, search_work(step) + wanted * wanted,
                  error);
}

static const bw_variant variants[] = {
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_CPU,
     .default_on = BW_CPU,
     .prepare = prepare_cpu,
     .launch = launch_cpu,
     .tunables = {{"GUESS_PERCENT", {170, 150, 200}}}},
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_GPU,
     .default_on = BW_GPU,
     .prepare = prepare_task,
     .launch = launch_task,
     .tunables = {{"GROUP", {128, 64, 256}}}},
    {.name = "data",
     .strategy = BW_DATA,
     .runs_on = BW_ANY,
     .prepare = prepare_data,
     .launch = launch_data,
     .tunables = {{"GROUP", {32, 64}}}},
};

static bw_shape shape(const bw_step *step)
{
    const bw_knn_filter *filter = (const bw_knn_filter *)step;
    return bw_filter_shape(&filter->planes, (bw_size){"neighbours", filter->neighbours});
}

const bw_operation bw_knn_filter_operation = {"knn_filter", variants, BW_COUNT(variants), shape};

bw_status bw_knn_filter_create(bw_knn_filter *filter, bw_plan *plan, const bw_filter_planes *planes,
                               bw_buffer *guide, int32_t neighbours, double weight,
                               bool without_self, bw_error *error)
{
    const int64_t pixels = (int64_t)planes->rows * planes->columns;
    *filter = (bw_knn_filter){.planes = *planes,
                              .guide = guide,
                              .neighbours = neighbours,
                              .without_self = without_self,
                              .weight = (float)weight};
    BW_TRY(bw_plan_buffer(plan, cell_count(planes), sizeof(bw_cell), &filter->cells, error));
    BW_TRY(bw_plan_buffer(plan, pixels, sizeof(bw_point), &filter->points, error));
    BW_TRY(bw_plan_buffer(plan, pixels * planes->classes, sizeof(float), &filter->sorted, error));
    return bw_step_create(&filter->step, plan, &bw_knn_filter_operation, error);
}

void bw_knn_filter_count(bw_knn_filter *filter, int64_t valid_pixels)
{
    filter->skip_self = filter->without_self && valid_pixels > 1;
    filter->wanted = (int32_t)bw_clamp(valid_pixels, 1, filter->neighbours + filter->skip_self);
}

bw_status bw_knn_filter_run(bw_knn_filter *filter, int64_t valid_pixels, bw_error *error)
{
    bw_knn_filter_count(filter, valid_pixels);
    BW_TRY(bw_step_run(&filter->step, error));
    /* A distance and a sum for each neighbour: the rest of the search depends on the data. */
    bw_filter_count(&filter->step, &filter->planes, filter->wanted * (9.0 + filter->planes.classes),
                    4);
    return BW_OK;
}
