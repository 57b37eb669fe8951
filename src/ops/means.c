#include "src/ops/means.h"

#include "cl/pca/means.h"
#include "src/ops/list.h"

enum { NAIVE_BLOCK_PIXELS = 128 };

static int64_t row_width(const bw_pass *pass)
{
    return 2 * (int64_t)pass->cube->bands + 1;
}

static bw_status prepare_cpu(bw_step *step, bw_error *error)
{
    bw_pass *pass = (bw_pass *)step;
    BW_TRY(bw_pass_prepare_sums(pass, row_width(pass), BW_CPU_BLOCK_PIXELS, error));
    return bw_pass_cpu_kernel(pass, "pca/means_cpu.cl", NULL, "sum_bands", error);
}

static bw_status launch_cpu(bw_step *step, const bw_region *region, bw_error *error)
{
    const bw_pass *pass = (bw_pass *)step;
    const bw_cube_view view = bw_cube_view_of(pass->cube, region);
    return BW_LAUNCH(step, step->kernels[0], bw_region_cpu_blocks(region), 1, error,
                     BW_CUBE_ARGUMENTS(pass->cube, region, view), BW_BUFFER(pass->partials));
}

static bw_status prepare_naive(bw_step *step, bw_error *error)
{
    bw_means *means = (bw_means *)step;
    bw_pass *pass = &means->pass;
    BW_TRY(bw_pass_prepare_device_sums(pass, row_width(pass), NAIVE_BLOCK_PIXELS,
                                       NAIVE_BLOCK_PIXELS, error));
    BW_TRY(bw_plan_buffer(step->plan, pass->max_pixels, sizeof(uint8_t), &means->scratch, error));
    const bw_macros macros = bw_cube_macros(pass->cube);
    const char *file = "pca/means_naive.cl";
    BW_TRY(bw_step_kernel(step, file, &macros, "mark_pixels", &step->kernels[0], error));
    return bw_step_kernel(step, file, &macros, "sum_band", &step->kernels[1], error);
}

static bw_status launch_naive(bw_step *step, const bw_region *region, bw_error *error)
{
    const bw_means *means = (bw_means *)step;
    const bw_pass *pass = &means->pass;
    const bw_cube_view view = bw_cube_view_of(pass->cube, region);
    const bw_blocks blocks = bw_pass_blocks(pass, region);
    const int32_t group = bw_step_tunable(step, "GROUP");
    BW_TRY(BW_LAUNCH(step, step->kernels[0], bw_divide_up(view.pixels, group), group, error,
                     BW_CUBE_ARGUMENTS(pass->cube, region, view), BW_BUFFER(means->scratch)));
    return BW_LAUNCH(step, step->kernels[1], bw_divide_up(blocks.count * view.bands, group), group,
                     error, BW_CUBE_ARGUMENTS(pass->cube, region, view), BW_BUFFER(means->scratch),
                     BW_INT(blocks.pixels), BW_BUFFER(pass->partials));
}

static bw_status team_kernel(bw_step *step, int reduction, const char *name, int32_t slot,
                             bw_error *error)
{
    bw_macros macros = bw_pass_spectra_macros((bw_pass *)step);
    bw_macros_set(&macros, "REDUCTION", reduction);
    return bw_step_kernel(step, "pca/means.cl", &macros, name, &step->kernels[slot], error);
}

static bw_status launch_teams(const bw_pass *pass, const bw_region *region, int64_t block_pixels,
                              bw_buffer *results, bw_error *error)
{
    const bw_step *step = &pass->step;
    const bw_cube_view view = bw_cube_view_of(pass->cube, region);
    return BW_LAUNCH(step, step->kernels[0], bw_divide_up(view.pixels, block_pixels),
                     bw_step_tunable(step, "GROUP"), error,
                     BW_CUBE_ARGUMENTS(pass->cube, region, view), BW_INT(block_pixels),
                     BW_BUFFER(results));
}

/* The atomics sum a whole region, so it is one block. */
static bw_status prepare_atomic(bw_step *step, bw_error *error)
{
    bw_means *means = (bw_means *)step;
    bw_pass *pass = &means->pass;
    const int64_t words = row_width(pass) * 2 * BW_FIXED_WORDS;
    BW_TRY(bw_plan_zeroed_buffer(step->plan, words, sizeof(uint32_t), &means->scratch, error));
    BW_TRY(bw_pass_prepare_device_sums(pass, row_width(pass), pass->max_pixels, pass->max_pixels,
                                       error));
    BW_TRY(team_kernel(step, BW_REDUCE_BY_ATOMICS, "sum_bands", 0, error));
    return team_kernel(step, BW_REDUCE_BY_ATOMICS, "round_sums", 1, error);
}

static bw_status launch_atomic(bw_step *step, const bw_region *region, bw_error *error)
{
    const bw_means *means = (bw_means *)step;
    const bw_pass *pass = &means->pass;
    const int32_t group = bw_step_tunable(step, "GROUP");
    BW_TRY(launch_teams(pass, region, BW_BLOCK_PIXELS, means->scratch, error));
    return BW_LAUNCH(step, step->kernels[1], bw_divide_up(pass->width, group), group, error,
                     BW_BUFFER(means->scratch), BW_INT(pass->width), BW_BUFFER(pass->partials));
}

static bw_status prepare_rows(bw_step *step, int reduction, bw_error *error)
{
    bw_pass *pass = (bw_pass *)step;
    BW_TRY(bw_pass_prepare_device_sums(pass, row_width(pass), BW_MAX_STAGE_PIXELS, BW_BLOCK_PIXELS,
                                       error));
    return team_kernel(step, reduction, "sum_bands", 0, error);
}

static bw_status prepare_local(bw_step *step, bw_error *error)
{
    return prepare_rows(step, BW_REDUCE_IN_LOCAL_MEMORY, error);
}

static bw_status prepare_shuffle(bw_step *step, bw_error *error)
{
    return prepare_rows(step, BW_REDUCE_BY_SHUFFLES, error);
}

static bw_status launch_rows(bw_step *step, const bw_region *region, bw_error *error)
{
    const bw_pass *pass = (bw_pass *)step;
    return launch_teams(pass, region, bw_pass_blocks(pass, region).pixels, pass->partials, error);
}

static const bw_variant variants[] = {
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_CPU,
     .default_on = BW_CPU,
     .prepare = prepare_cpu,
     .launch = launch_cpu},
    {.name = "naive",
     .strategy = BW_TASK,
     .runs_on = BW_ANY,
     .prepare = prepare_naive,
     .launch = launch_naive,
     .tunables = {{"GROUP", {128, 256}}}},
    {.name = "shuffle",
     .strategy = BW_DATA,
     .runs_on = BW_ANY,
     .default_on = BW_GPU,
     .prepare = prepare_shuffle,
     .launch = launch_rows,
     .tunables = {{"GROUP", {128, 256}}, {"STAGED", {32, BW_MAX_STAGE_PIXELS}}}},
    {.name = "local",
     .strategy = BW_DATA,
     .runs_on = BW_ANY,
     .prepare = prepare_local,
     .launch = launch_rows,
     .tunables = {{"GROUP", {128, 256}}, {"STAGED", {32, BW_MAX_STAGE_PIXELS}}}},
    {.name = "atomic",
     .strategy = BW_DATA,
     .runs_on = BW_ANY,
     .prepare = prepare_atomic,
     .launch = launch_atomic,
     .tunables = {{"GROUP", {128, 256}}, {"STAGED", {32, BW_MAX_STAGE_PIXELS}}}},
};

const bw_operation bw_means_operation = {"means", variants, BW_COUNT(variants), bw_pass_shape};

bw_status bw_means_create(bw_means *means, bw_cube *cube, bw_error *error)
{
    *means = (bw_means){0};
    BW_TRY(BW_PLAN_ARRAY(cube->source.plan, means->mean, cube->bands, error));
    BW_TRY(BW_PLAN_ARRAY(cube->source.plan, means->variance, cube->bands, error));
    return bw_pass_create(&means->pass, cube, &bw_means_operation, 2 * (int64_t)cube->bands, error);
}

bw_status bw_means_run(bw_means *means, bw_error *error)
{
    bw_pass_count(&means->pass, 4.0 * means->pass.cube->bands, 0);
    BW_TRY(bw_pass_run(&means->pass, BW_EVERY_PIXEL, error));
    const bw_cube *cube = means->pass.cube;
    const double *sums = means->pass.sums, *squares = sums + cube->bands;
    means->count = (int64_t)squares[cube->bands];
    const double count = (double)bw_max(means->count, 1);
    for (int32_t band = 0; band < cube->bands; band++) {
        const double offset = sums[band] / count;
        means->mean[band] = cube->centre[band] + offset;
        means->variance[band] = squares[band] / count - offset * offset;
    }
    return BW_OK;
}
