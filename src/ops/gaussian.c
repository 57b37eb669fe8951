#include "src/ops/gaussian.h"

#include "src/ops/list.h"

#include <bandwise/classify.h>

#include <math.h>

enum { TILE_COLUMNS = 32 };

static bw_status prepare_cpu(bw_step *step, bw_error *error)
{
    return bw_step_kernel(step, "filters/gaussian_cpu.cl", NULL, "smooth", &step->kernels[0],
                          error);
}

static bw_status prepare_portable(bw_step *step, bw_error *error)
{
    const int32_t size = ((bw_gaussian *)step)->size;
    bw_macros macros = {""};
    bw_macros_set(&macros, "MASK_ROOM", size <= 15 ? 15 : BW_MAX_MASK_SIZE);
    bw_macros_set(&macros, "TILE_COLUMNS", TILE_COLUMNS);
    const char *name = step->variant->strategy == BW_TASK ? "smooth_pixels" : "smooth_tiles";
    return bw_step_kernel(step, "filters/gaussian.cl", &macros, name, &step->kernels[0], error);
}

/* `taps` is how many a pixel multiplies in each plane. */
static bw_status launch(bw_step *step, int64_t groups, int32_t group_size, int64_t taps,
                        bw_error *error)
{
    const bw_gaussian *gaussian = (bw_gaussian *)step;
    const bw_filter_planes *planes = &gaussian->planes;
    const bw_argument arguments[] = {
        BW_BUFFER(planes->probabilities), BW_INT(planes->rows),        BW_INT(planes->columns),
        BW_INT(planes->classes),          BW_BUFFER(gaussian->taps),   BW_INT(gaussian->size),
        BW_INT(gaussian->mirror),         BW_BUFFER(planes->filtered), BW_BUFFER(planes->winners)};
    const int64_t pixels = bw_divide_up((int64_t)planes->rows * planes->columns, groups);
    /* Each tap also costs a load and a test. */
    const int64_t work = pixels * (planes->classes + 1) * 4 * taps;
    return bw_step_launch_batches(step, step->kernels[0], groups, group_size, work, arguments,
                                  BW_COUNT(arguments), error);
}

static bw_status launch_tiles(bw_step *step, int64_t rows, int64_t columns, int32_t group_size,
                              bw_error *error)
{
    const bw_gaussian *gaussian = (bw_gaussian *)step;
    const int64_t tiles =
        bw_divide_up(gaussian->planes.rows, rows) * bw_divide_up(gaussian->planes.columns, columns);
    return launch(step, tiles, group_size, 2 * (int64_t)gaussian->size, error);
}

static bw_status launch_cpu(bw_step *step, const bw_region *region, bw_error *error)
{
    (void)region;
    return launch_tiles(step, bw_step_tunable(step, "STRIP_ROWS"),
                        bw_step_tunable(step, "STRIP_COLUMNS"), 1, error);
}

static bw_status launch_task(bw_step *step, const bw_region *region, bw_error *error)
{
    (void)region;
    const bw_gaussian *gaussian = (bw_gaussian *)step;
    const int32_t group_size = bw_step_tunable(step, "GROUP");
    const int64_t pixels = (int64_t)gaussian->planes.rows * gaussian->planes.columns;
    return launch(step, bw_divide_up(pixels, group_size), group_size,
                  (int64_t)gaussian->size * gaussian->size, error);
}

static bw_status launch_data(bw_step *step, const bw_region *region, bw_error *error)
{
    (void)region;
    const int32_t group_size = bw_step_tunable(step, "GROUP");
    return launch_tiles(step, group_size / TILE_COLUMNS, TILE_COLUMNS, group_size, error);
}

static const bw_variant variants[] = {
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_CPU,
     .default_on = BW_CPU,
     .prepare = prepare_cpu,
     .launch = launch_cpu,
     .tunables = {{"STRIP_ROWS", {16, 64}},
                  {"STRIP_COLUMNS", {1024, 256}},
                  {"MOST_LANES", {16, 8}}}},
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_GPU,
     .prepare = prepare_portable,
     .launch = launch_task,
     .tunables = {{"GROUP", {256, 128}}}},
    {.name = "data",
     .strategy = BW_DATA,
     .runs_on = BW_ANY,
     .default_on = BW_GPU,
     .prepare = prepare_portable,
     .launch = launch_data,
     .tunables = {{"GROUP", {256, 128}}}},
};

static bw_shape shape(const bw_step *step)
{
    const bw_gaussian *gaussian = (const bw_gaussian *)step;
    return bw_filter_shape(&gaussian->planes, (bw_size){"mask_size", gaussian->size});
}

const bw_operation bw_gaussian_operation = {"gaussian", variants, BW_COUNT(variants), shape};

bw_status bw_gaussian_create(bw_gaussian *gaussian, bw_plan *plan, const bw_filter_planes *planes,
                             int32_t size, double sigma, bool mirror, bw_error *error)
{
    *gaussian = (bw_gaussian){.planes = *planes, .size = size, .mirror = mirror};
    float taps[BW_MAX_MASK_SIZE];
    for (int32_t tap = 0, middle = size / 2; tap < size; tap++) {
        const double distance = (tap - middle) / sigma, weight = exp(-0.5 * distance * distance);
        /* Products of smaller taps would be subnormal, which CPUs are slow at, and change nothing.
         */
        taps[tap] = weight < 1e-12 ? 0 : (float)weight;
    }
    BW_TRY(bw_plan_table(plan, taps, size, sizeof(float), &gaussian->taps, error));
    return bw_step_create(&gaussian->step, plan, &bw_gaussian_operation, error);
}

bw_status bw_gaussian_run(bw_gaussian *gaussian, bw_error *error)
{
    BW_TRY(bw_step_run(&gaussian->step, error));
    bw_filter_count(&gaussian->step, &gaussian->planes,
                    4.0 * gaussian->size * gaussian->planes.classes, 0);
    return BW_OK;
}
