#include "src/ops/covariance.h"

#include "src/ops/list.h"

#include <string.h>

/* Four rows of a block stay in a CPU's first cache level, and two panels, or all rows of a fused
 * block, in its second. */
enum { CPU_BLOCK_PIXELS = 512, CPU_BLOCKS_PER_SUM = 8, CPU_FUSED_ROWS = 264 };

/* A block's sums are as large as many pixels' values, so blocks are never tiny. Tiles give each
 * block several work-groups, so fewer blocks fill a device. */
enum { FUSED_LEAST_PIXELS = 2 * BW_MAX_STAGE_PIXELS, TILED_LEAST_PIXELS = 256 };
enum { FUSED_PATCH = 8, FUSED_MAX_GROUP = 192, WARP = 32 };

static int64_t side(const bw_pass *pass)
{
    return pass->cube->bands + 1;
}

static bool cpu_fuses(const bw_pass *pass)
{
    return side(pass) <= CPU_FUSED_ROWS;
}

static bw_status prepare_cpu(bw_step *step, bw_error *error)
{
    bw_covariance *covariance = (bw_covariance *)step;
    bw_pass *pass = &covariance->pass;
    const bool fuses = cpu_fuses(pass);
    /* Few pixels take shorter sums, which more cores can share. */
    const int64_t pixels =
        pass->cube->pixels / (covariance->usual.row_step * covariance->usual.column_step);
    const int64_t blocks = fuses ? bw_clamp(pixels / CPU_BLOCK_PIXELS / 12, 1, CPU_BLOCKS_PER_SUM)
                                 : CPU_BLOCKS_PER_SUM;
    covariance->packed = true;
    BW_TRY(fuses ? BW_OK
                 : bw_unpacked_create(&covariance->unpacked, pass, CPU_BLOCK_PIXELS, 12, error));
    BW_TRY(bw_pass_prepare_sums(pass, bw_triangle(side(pass)), blocks * CPU_BLOCK_PIXELS, error));
    bw_macros macros = fuses ? bw_cube_macros(pass->cube) : (bw_macros){""};
    bw_macros_set(&macros, "FUSED_ROWS", fuses ? CPU_FUSED_ROWS : 0);
    bw_macros_set(&macros, "MOST_LANES", 16);
    bw_macros_set(&macros, "BLOCK_PIXELS", CPU_BLOCK_PIXELS);
    bw_macros_set(&macros, "PITCH", bw_unpacked_pitch(CPU_BLOCK_PIXELS));
    return bw_step_kernel(step, "pca/covariance_cpu.cl", &macros, "multiply", &step->kernels[0],
                          error);
}

static bw_status launch_cpu(bw_step *step, const bw_region *region, bw_error *error)
{
    const bw_covariance *covariance = (bw_covariance *)step;
    const bw_pass *pass = &covariance->pass;
    const int64_t pixels = bw_region_pixels(region),
                  runs = bw_divide_up(pixels, pass->block_pixels);
    const int64_t blocks = pass->block_pixels / CPU_BLOCK_PIXELS;
    if (cpu_fuses(pass)) {
        const bw_cube_view view = bw_cube_view_of(pass->cube, region);
        return BW_LAUNCH(step, step->kernels[0], runs, 1, error,
                         BW_CUBE_ARGUMENTS(pass->cube, region, view), BW_INT(blocks),
                         BW_BUFFER(pass->partials));
    }
    const int64_t panels = bw_divide_up(side(pass), bw_step_tunable(step, "PANEL"));
    BW_TRY(bw_unpacked_fill(&covariance->unpacked, pass, region, error));
    return BW_LAUNCH(step, step->kernels[0], runs * bw_triangle(panels), 1, error,
                     BW_BUFFER(covariance->unpacked.matrix), BW_INT(side(pass)), BW_INT(pixels),
                     BW_INT(covariance->unpacked.block_stride), BW_INT(blocks),
                     BW_BUFFER(pass->partials));
}

static bw_status prepare_triangles(bw_covariance *covariance, int64_t least_pixels, bw_error *error)
{
    bw_pass *pass = &covariance->pass;
    covariance->packed = true;
    return bw_pass_prepare_device_sums(pass, bw_triangle(side(pass)), least_pixels, BW_BLOCK_PIXELS,
                                       error);
}

/* The work-groups that share a block's patches: as few as may be, with few items to spare. */
static int64_t fused_slices(const bw_pass *pass, int32_t *group_size)
{
    const int64_t patches = bw_triangle(bw_divide_up(side(pass), FUSED_PATCH));
    const int64_t slices = bw_divide_up(patches, FUSED_MAX_GROUP);
    *group_size =
        (int32_t)bw_max(bw_round_up(bw_divide_up(patches, slices), WARP), 4 * (int64_t)WARP);
    return slices;
}

/* Each slice stages all bands, so with many slices staging outweighs the products. */
static bool has_few_slices(const bw_step *step)
{
    return ((const bw_pass *)step)->cube->bands <= 256;
}

static bw_status prepare_fused(bw_step *step, bw_error *error)
{
    const bw_pass *pass = (bw_pass *)step;
    BW_TRY(prepare_triangles((bw_covariance *)step, FUSED_LEAST_PIXELS, error));
    int32_t group_size = 0;
    fused_slices(pass, &group_size);
    bw_macros macros = bw_pass_spectra_macros(pass);
    bw_macros_set(&macros, "GROUP", group_size);
    return bw_step_kernel(step, "pca/covariance_fused.cl", &macros, "multiply", &step->kernels[0],
                          error);
}

static bw_status launch_fused(bw_step *step, const bw_region *region, bw_error *error)
{
    const bw_pass *pass = (bw_pass *)step;
    const bw_cube_view view = bw_cube_view_of(pass->cube, region);
    const bw_blocks blocks = bw_pass_blocks(pass, region);
    int32_t group_size = 0;
    const int64_t slices = fused_slices(pass, &group_size);
    return BW_LAUNCH(step, step->kernels[0], blocks.count * slices, group_size, error,
                     BW_CUBE_ARGUMENTS(pass->cube, region, view), BW_INT(blocks.pixels),
                     BW_INT(slices), BW_BUFFER(pass->partials));
}

static bw_status prepare_tiled(bw_step *step, bw_error *error)
{
    bw_covariance *covariance = (bw_covariance *)step;
    BW_TRY(prepare_triangles(covariance, TILED_LEAST_PIXELS, error));
    BW_TRY(bw_unpacked_create(&covariance->unpacked, &covariance->pass, 0, 1, error));
    return bw_step_kernel(step, "pca/covariance_tiled.cl", NULL, "multiply", &step->kernels[0],
                          error);
}

static bw_status launch_tiled(bw_step *step, const bw_region *region, bw_error *error)
{
    const bw_covariance *covariance = (bw_covariance *)step;
    const bw_pass *pass = &covariance->pass;
    const bw_blocks blocks = bw_pass_blocks(pass, region);
    const int32_t tile = bw_step_tunable(step, "TILE");
    const int32_t patches = tile / (4 * bw_step_tunable(step, "QUADS"));
    BW_TRY(bw_unpacked_fill(&covariance->unpacked, pass, region, error));
    return BW_LAUNCH(step, step->kernels[0],
                     blocks.count * bw_triangle(bw_divide_up(side(pass), tile)), patches * patches,
                     error, BW_BUFFER(covariance->unpacked.matrix), BW_INT(side(pass)),
                     BW_INT(bw_region_pixels(region)), BW_INT(covariance->unpacked.pitch),
                     BW_INT(blocks.pixels), BW_BUFFER(pass->partials));
}

/* One product for each DEPTH pixels, since the library sums in float32. */
static bw_status prepare_blas(bw_step *step, bw_error *error)
{
    bw_covariance *covariance = (bw_covariance *)step;
    bw_pass *pass = &covariance->pass;
    const int64_t depth = bw_step_tunable(step, "DEPTH");
    BW_TRY(bw_pass_prepare_device_sums(pass, side(pass) * side(pass), depth, depth, error));
    return bw_unpacked_create(&covariance->unpacked, pass, depth, 1, error);
}

static bw_status launch_blas(bw_step *step, const bw_region *region, bw_error *error)
{
    const bw_covariance *covariance = (bw_covariance *)step;
    const bw_pass *pass = &covariance->pass;
    const bw_unpacked *unpacked = &covariance->unpacked;
    const bw_blocks blocks = bw_pass_blocks(pass, region);
    BW_TRY(bw_unpacked_fill(unpacked, pass, region, error));
    for (int64_t block = 0; block < blocks.count; block++) {
        const int64_t offset = block * unpacked->block_stride;
        const bw_gemm gemm = {
            .rows = side(pass),
            .columns = side(pass),
            .depth = bw_min(blocks.pixels, bw_region_pixels(region) - block * blocks.pixels),
            .left = {unpacked->matrix, offset, unpacked->pitch, false},
            .right = {unpacked->matrix, offset, unpacked->pitch, true},
            .product = {pass->partials, block * pass->width, side(pass), false}};
        BW_TRY(bw_step_gemm(step, &gemm, error));
    }
    return BW_OK;
}

static const bw_variant variants[] = {
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_CPU,
     .default_on = BW_CPU,
     .prepare = prepare_cpu,
     .launch = launch_cpu,
     .tunables = {{"PANEL", {72, 48, 96}}}},
    {.name = "fused",
     .strategy = BW_DATA,
     .runs_on = BW_ANY,
     .default_on = BW_GPU,
     .default_for = has_few_slices,
     .prepare = prepare_fused,
     .launch = launch_fused,
     .tunables = {{"STAGED", {32, BW_MAX_STAGE_PIXELS}}}},
    {.name = "tiled",
     .strategy = BW_DATA,
     .runs_on = BW_ANY,
     .default_on = BW_GPU,
     .prepare = prepare_tiled,
     .launch = launch_tiled,
     .tunables = {{"TILE", {64, 32}}, {"QUADS", {1, 2}}}},
    {.name = "blas",
     .strategy = BW_BLAS,
     .runs_on = BW_ANY,
     .prepare = prepare_blas,
     .launch = launch_blas,
     .tunables = {{"DEPTH", {1024, 512}}}},
};

static bw_shape shape(const bw_step *step)
{
    const bw_lattice usual = ((const bw_covariance *)step)->usual;
    const int64_t thinning = usual.row_step * usual.column_step;
    bw_shape sizes = bw_pass_shape(step);
    sizes.sizes[0].value = bw_divide_up(sizes.sizes[0].value, thinning);
    sizes.sizes[BW_MAX_SIZES - 1] = (bw_size){"sampled", thinning > 1};
    return sizes;
}

const bw_operation bw_covariance_operation = {"covariance", variants, BW_COUNT(variants), shape};

bw_status bw_covariance_create(bw_covariance *covariance, bw_cube *cube, bw_lattice usual,
                               bw_error *error)
{
    *covariance = (bw_covariance){.usual = usual};
    const int64_t entries = (int64_t)cube->bands * cube->bands;
    BW_TRY(BW_PLAN_ARRAY(cube->source.plan, covariance->mean, cube->bands, error));
    BW_TRY(BW_PLAN_ARRAY(cube->source.plan, covariance->matrix, entries, error));
    return bw_pass_create(&covariance->pass, cube, &bw_covariance_operation, entries / 2, error);
}

/* Leaves the whole team's sums as a packed triangle, whatever the variant. */
static bw_status sum(bw_covariance *covariance, bw_lattice lattice, bw_error *error)
{
    bw_pass *pass = &covariance->pass;
    BW_TRY(bw_pass_run_own(pass, lattice, error));
    for (int64_t row = 1; !covariance->packed && row < side(pass); row++) {
        memmove(pass->sums + bw_triangle(row), pass->sums + row * side(pass),
                (size_t)(row + 1) * sizeof *pass->sums);
    }
    return bw_team_combine(pass->step.plan, BW_COMBINE_SUM, pass->sums, bw_triangle(side(pass)),
                           error);
}

bw_status bw_covariance_run(bw_covariance *covariance, bw_lattice lattice, bw_error *error)
{
    const bw_pass *pass = &covariance->pass;
    bw_pass_count(&covariance->pass, 2 * (double)bw_triangle(covariance->pass.cube->bands), 0);
    BW_TRY(sum(covariance, lattice, error));
    const int64_t bands = pass->cube->bands;
    const double *totals = pass->sums + bw_triangle(bands);
    covariance->count = (int64_t)totals[bands];
    const double share = 1 / (double)bw_max(covariance->count, 1);
    for (int64_t i = 0; i < bands; i++) {
        covariance->mean[i] = pass->cube->centre[i] + totals[i] * share;
        const double *products = pass->sums + bw_triangle(i);
        for (int64_t j = 0; j <= i; j++) {
            covariance->matrix[i * bands + j] = covariance->matrix[j * bands + i] =
                (products[j] - totals[i] * totals[j] * share) * share;
        }
    }
    return BW_OK;
}
