#include "src/ops/projection.h"

#include "src/ops/list.h"

static bw_status prepare_cpu(bw_step *step, bw_error *error)
{
    bw_pass *pass = (bw_pass *)step;
    bw_macros macros = bw_cube_macros(pass->cube);
    bw_macros_set(&macros, "MOST_LANES", 16);
    return bw_pass_cpu_kernel(pass, "pca/projection_cpu.cl", &macros, "project", error);
}

static bw_status launch_cpu(bw_step *step, const bw_region *region, bw_error *error)
{
    const bw_projection *projection = (bw_projection *)step;
    const bw_cube *cube = projection->pass.cube;
    const bw_cube_view view = bw_cube_view_of(cube, region);
    return BW_LAUNCH(step, step->kernels[0], bw_region_cpu_blocks(region), 1, error,
                     BW_CUBE_ARGUMENTS(cube, region, view), BW_BUFFER(projection->axes_buffer),
                     BW_BUFFER(projection->shifts_buffer), BW_INT(projection->count),
                     BW_BUFFER(projection->scores), BW_LONG(cube->plane));
}

static bool has_few_axes(const bw_step *step)
{
    return ((const bw_projection *)step)->count <= BW_TASK_ROWS;
}

static bw_status prepare_portable(bw_step *step, bw_error *error)
{
    bw_projection *projection = (bw_projection *)step;
    return bw_products_create(&projection->products, &projection->pass, projection->axes_buffer,
                              projection->count, false, error);
}

static bw_status launch_portable(bw_step *step, const bw_region *region, bw_error *error)
{
    const bw_projection *projection = (bw_projection *)step;
    return bw_products_to_planes(&projection->products, region, projection->shifts_buffer,
                                 projection->scores, error);
}

static const bw_variant variants[] = {
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_CPU,
     .default_on = BW_CPU,
     .prepare = prepare_cpu,
     .launch = launch_cpu},
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_GPU,
     .default_on = BW_GPU,
     .suits = has_few_axes,
     .prepare = prepare_portable,
     .launch = launch_portable,
     .tunables = {{"GROUP", {128, 64}}}},
    {.name = "data",
     .strategy = BW_DATA,
     .runs_on = BW_ANY,
     .default_on = BW_GPU,
     .prepare = prepare_portable,
     .launch = launch_portable,
     .tunables = {{"GROUP", {256, 128}}}},
    {.name = "blas",
     .strategy = BW_BLAS,
     .runs_on = BW_ANY,
     .prepare = prepare_portable,
     .launch = launch_portable},
};

static bw_shape shape(const bw_step *step)
{
    bw_shape sizes = bw_pass_shape(step);
    sizes.sizes[BW_MAX_SIZES - 1] = (bw_size){"components", ((const bw_projection *)step)->count};
    return sizes;
}

const bw_operation bw_projection_operation = {"projection", variants, BW_COUNT(variants), shape};

static int64_t padded_size(const bw_projection *projection, const bw_cube *cube)
{
    return bw_round_up(projection->count, BW_AXIS_PADDING) * cube->bands;
}

bw_status bw_projection_create(bw_projection *projection, bw_cube *cube, int32_t count,
                               bw_error *error)
{
    *projection = (bw_projection){.count = count};
    bw_plan *plan = cube->source.plan;
    const int64_t size = padded_size(projection, cube);
    BW_TRY(BW_PLAN_ARRAY(plan, projection->axes, size, error));
    BW_TRY(BW_PLAN_ARRAY(plan, projection->shifts, count, error));
    BW_TRY(bw_plan_buffer(plan, size, sizeof(float), &projection->axes_buffer, error));
    BW_TRY(bw_plan_buffer(plan, count, sizeof(float), &projection->shifts_buffer, error));
    return bw_pass_create(&projection->pass, cube, &bw_projection_operation, size, error);
}

bw_status bw_projection_run(bw_projection *projection, const double *axes, const double *mean,
                            const bw_sheet *scores, bw_error *error)
{
    const bw_cube *cube = projection->pass.cube;
    for (int64_t axis = 0; axis < projection->count; axis++) {
        double shift = 0;
        for (int64_t band = 0; band < cube->bands; band++) {
            const int64_t at = axis * cube->bands + band;
            projection->axes[at] = (float)axes[at];
            shift += (mean[band] - cube->centre[band]) * projection->axes[at];
        }
        projection->shifts[axis] = (float)shift;
    }
    projection->scores = bw_sheet_buffer(projection->pass.written[0] = scores);
    bw_plan *plan = projection->pass.step.plan;
    BW_TRY(bw_plan_write(plan, projection->axes_buffer, projection->axes,
                         padded_size(projection, cube), sizeof(float), error));
    BW_TRY(bw_plan_write(plan, projection->shifts_buffer, projection->shifts, projection->count,
                         sizeof(float), error));
    bw_pass_count(&projection->pass, (2.0 * projection->count + 1) * projection->pass.cube->bands,
                  4.0 * projection->count);
    return bw_pass_run(&projection->pass, BW_EVERY_PIXEL, error);
}
