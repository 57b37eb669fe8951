#include "src/ops/knn_filter.h"

#include "cl/filters/knn_cells.h"
#include "cl/filters/knn_tree.h"
#include "src/ops/list.h"

#include <math.h>

/* Every device takes groups of this size, and the index is a small part of the work. */
enum { GPU_INDEX_GROUP = 64 };

/* A tree's tile is at least so wide, and holds most of its pixels' neighbours. */
enum { LEAST_TILE_SIDE = 64, TILE_RADII = 3 };
/* A CPU's kernels are compiled for up to so many points for each query. A few are chosen in one
 * pass. */
enum { FEW_WANTED = 8, USUAL_WANTED = 257, MOST_WANTED = 1025 };

double bw_knn_usual_radius(int32_t neighbours, double weight)
{
    return fmax(cbrt(0.24 * neighbours / sqrt(weight)), sqrt(neighbours / M_PI));
}

static int64_t square_count(const bw_filter_planes *planes, int64_t side)
{
    return bw_divide_up(planes->rows, side) * bw_divide_up(planes->columns, side);
}

/* On a CPU, cells are faster as long as the search's radius is about their size. Where a pixel is
 * not its own neighbour, the guide is unscaled and the radius unknown. */
static bool needs_trees(const bw_knn_filter *filter)
{
    const double radius = bw_knn_usual_radius(filter->neighbours, filter->weight);
    return radius > 2 * BW_CELL_SIDE || filter->neighbours < FEW_WANTED || filter->without_self;
}

static int64_t tile_side(const bw_knn_filter *filter)
{
    const double radius = bw_knn_usual_radius(filter->neighbours, filter->weight);
    int64_t side = LEAST_TILE_SIDE;
    while (side < BW_TREE_MOST_SIDE && (double)side < TILE_RADII * radius) {
        side *= 2;
    }
    return side;
}

/* Trees have spare points, and the tiles that cover an image are on average at least half full
 * along each side, unless the image is narrower than that. */
int64_t bw_knn_bytes_per_pixel(bw_rectangle image, int64_t bytes)
{
    const int64_t half = LEAST_TILE_SIDE / 2;
    const int64_t tile = bw_min(image.rows, half) * bw_min(image.columns, half);
    return bytes + bw_divide_up(bytes * BW_TREE_SPARE, tile);
}

/* The index has a point for each pixel, and `spare` more. */
static bw_status prepare(bw_step *step, const char *file, bw_macros *macros, int64_t spare,
                         bw_error *error)
{
    bw_knn_filter *filter = (bw_knn_filter *)step;
    const bw_filter_planes *planes = &filter->planes;
    const int64_t points = (int64_t)planes->rows * planes->columns + spare;
    BW_TRY(bw_plan_buffer(step->plan, points, sizeof(bw_knn_point), &filter->points, error));
    BW_TRY(bw_plan_buffer(step->plan, points * planes->classes, sizeof(float), &filter->sorted,
                          error));
    bw_macros_set(macros, "CLASSES", planes->classes);
    BW_TRY(bw_step_kernel(step, file, macros, "build_index", &step->kernels[0], error));
    return bw_step_kernel(step, file, macros, "filter", &step->kernels[1], error);
}

static bw_status prepare_cells(bw_step *step, const char *file, bw_macros *macros, bw_error *error)
{
    bw_knn_filter *filter = (bw_knn_filter *)step;
    BW_TRY(bw_plan_buffer(step->plan, square_count(&filter->planes, BW_CELL_SIDE),
                          sizeof(bw_knn_cell), &filter->cells, error));
    return prepare(step, file, macros, 0, error);
}

static bw_status prepare_trees(bw_step *step, bw_macros *macros, bw_error *error)
{
    bw_knn_filter *filter = (bw_knn_filter *)step;
    const int64_t tiles = square_count(&filter->planes, tile_side(filter));
    const int64_t spare = tiles * BW_TREE_SPARE;
    const int64_t points = (int64_t)filter->planes.rows * filter->planes.columns + spare;
    BW_TRY(bw_plan_buffer(step->plan, tiles + points / BW_TREE_POINTS_PER_BOX + spare,
                          sizeof(bw_knn_box), &filter->cells, error));
    return prepare(step, "filters/knn_tree_cpu.cl", macros, spare, error);
}

static bw_status prepare_cpu(bw_step *step, bw_error *error)
{
    const bw_knn_filter *filter = (bw_knn_filter *)step;
    const int32_t wanted = filter->neighbours + 1;
    bw_macros macros = {""};
    /* With many neighbours, sixteen queries' candidates might not fit a thread's stack. */
    bw_macros_set(&macros, "MOST_LANES", wanted <= USUAL_WANTED ? 16 : 8);
    bw_macros_set(&macros, "MOST_WANTED",
                  wanted <= FEW_WANTED     ? FEW_WANTED
                  : wanted <= USUAL_WANTED ? USUAL_WANTED
                                           : MOST_WANTED);
    return needs_trees(filter) ? prepare_trees(step, &macros, error)
                               : prepare_cells(step, "filters/knn_cpu.cl", &macros, error);
}

/* `room` is how many candidates the variant's list holds, if it has one. */
static bw_status prepare_portable(bw_step *step, const char *file, int64_t room, bw_error *error)
{
    bw_macros macros = {""};
    bw_macros_set(&macros, "ROOM", room);
    bw_macros_set(&macros, "INDEX_GROUP", GPU_INDEX_GROUP);
    return prepare_cells(step, file, &macros, error);
}

static bw_status prepare_task(bw_step *step, bw_error *error)
{
    return prepare_portable(step, "filters/knn_task.cl", 0, error);
}

static bw_status prepare_data(bw_step *step, bw_error *error)
{
    const int32_t neighbours = ((bw_knn_filter *)step)->neighbours;
    const int64_t room = neighbours <= 64 ? 192 : neighbours <= 256 ? 640 : 1920;
    return prepare_portable(step, "filters/knn_data.cl", room, error);
}

static bw_rectangle core_of(const bw_filter_planes *planes)
{
    return bw_area(planes->core) ? planes->core
                                 : (bw_rectangle){0, 0, planes->rows, planes->columns};
}

static bw_rectangle core_cells(const bw_filter_planes *planes)
{
    const bw_rectangle core = core_of(planes);
    const int64_t top = core.top / BW_CELL_SIDE, left = core.left / BW_CELL_SIDE;
    return (bw_rectangle){top, left, bw_divide_up(core.top + core.rows, BW_CELL_SIDE) - top,
                          bw_divide_up(core.left + core.columns, BW_CELL_SIDE) - left};
}

/* How the kernels' parameters begin, whichever the index. */
#define INDEX_ARGUMENTS(filter)                                                                    \
    BW_BUFFER((filter)->guide), BW_BUFFER((filter)->planes.probabilities),                         \
        BW_INT((filter)->planes.rows), BW_INT((filter)->planes.columns), BW_INT((filter)->wanted), \
        BW_FLOAT((filter)->weight), BW_BUFFER((filter)->cells), BW_BUFFER((filter)->points),       \
        BW_BUFFER((filter)->sorted), BW_BUFFER((filter)->planes.filtered),                         \
        BW_BUFFER((filter)->planes.winners)
#define FILTER_ARGUMENTS(filter)                                                                   \
    BW_BUFFER((filter)->cells), BW_BUFFER((filter)->points), BW_BUFFER((filter)->sorted),          \
        BW_INT((filter)->planes.rows), BW_INT((filter)->planes.columns), BW_INT((filter)->wanted), \
        BW_INT((filter)->skip_self), BW_FLOAT((filter)->weight),                                   \
        BW_BUFFER((filter)->planes.filtered), BW_BUFFER((filter)->planes.winners),                 \
        BW_BUFFER((filter)->bounds)

/* Builds the cells, then searches it with groups that take `queries` each. */
static bw_status launch(bw_step *step, int32_t group_size, int64_t queries, int64_t query_work,
                        bw_error *error)
{
    const bw_knn_filter *filter = (bw_knn_filter *)step;
    const bw_filter_planes *planes = &filter->planes;
    BW_TRY(BW_LAUNCH(step, step->kernels[0], square_count(planes, BW_CELL_SIDE),
                     group_size == 1 ? 1 : GPU_INDEX_GROUP, error, INDEX_ARGUMENTS(filter)));
    const bw_rectangle core = core_cells(planes);
    const int64_t core_first = core.top * bw_divide_up(planes->columns, BW_CELL_SIDE) + core.left;
    const bw_argument arguments[] = {FILTER_ARGUMENTS(filter), BW_INT(core_first),
                                     BW_INT(core.columns)};
    const int64_t work = queries * (query_work + (int64_t)filter->wanted * planes->classes);
    return bw_step_launch_batches(step, step->kernels[1],
                                  bw_area(core) * (BW_CELL_PIXELS / queries), group_size, work,
                                  arguments, BW_COUNT(arguments), error);
}

/* Roughly the multiplications of one query's search. The smaller the weight, the more cells it
 * walks. */
static int64_t search_work(const bw_step *step)
{
    const bw_knn_filter *filter = (const bw_knn_filter *)step;
    const double radius = bw_knn_usual_radius(filter->wanted, filter->weight);
    const double side = 1 + 2 * radius / BW_CELL_SIDE;
    const int64_t cells =
        (int64_t)fmin(side * side, (double)square_count(&filter->planes, BW_CELL_SIDE));
    return bw_max(4096, 300 * cells) + 128 * (int64_t)filter->wanted;
}

static bw_status launch_trees(bw_step *step, bw_error *error)
{
    const bw_knn_filter *filter = (bw_knn_filter *)step;
    const bw_filter_planes *planes = &filter->planes;
    const int64_t side = tile_side(filter), tiles = square_count(planes, side);
    const int64_t area = bw_min(side, planes->rows) * bw_min(side, planes->columns);
    const bw_argument building[] = {INDEX_ARGUMENTS(filter), BW_INT(side), BW_INT(tiles)};
    BW_TRY(bw_step_launch_batches(step, step->kernels[0], tiles, 1, area * 1024, building,
                                  BW_COUNT(building), error));
    const bw_rectangle core = core_of(planes);
    const int64_t items = bw_divide_up(area, BW_TREE_QUERIES);
    const bw_argument searching[] = {FILTER_ARGUMENTS(filter),
                                     BW_INT(side),
                                     BW_INT(items),
                                     BW_INT(core.top),
                                     BW_INT(core.left),
                                     BW_INT(core.top + core.rows),
                                     BW_INT(core.left + core.columns)};
    const int64_t work = 4096 + (int64_t)filter->wanted * (128 + planes->classes);
    return bw_step_launch_batches(step, step->kernels[1], tiles * items, 1, BW_TREE_QUERIES * work,
                                  searching, BW_COUNT(searching), error);
}

static bw_status launch_cpu(bw_step *step, const bw_region *region, bw_error *error)
{
    (void)region;
    return needs_trees((bw_knn_filter *)step)
               ? launch_trees(step, error)
               : launch(step, 1, BW_CELL_PIXELS, search_work(step), error);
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
    *filter = (bw_knn_filter){.planes = *planes,
                              .guide = guide,
                              .neighbours = neighbours,
                              .without_self = without_self,
                              .weight = (float)weight};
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
