#include "src/ops/common/pass.h"

#include "host/context.h"

#include <string.h>

/* The most partial sums at a time: what a CPU's cache holds, and what fills a big GPU. */
#define HOST_PARTIAL_FLOATS (INT64_C(1) << 20)
#define DEVICE_PARTIAL_FLOATS (INT64_C(8) << 20)

enum {
    BLOCKS_PER_COMPUTE_UNIT = 4,
    ADDING_GROUP = 256,
    MAX_SLICES = 32,
    LEAST_REGION_PIXELS = 256
};
enum { LEAST_STAGE_BANDS = 128, STAGE_FLOATS = 8192 };

bw_status bw_pass_create(bw_pass *pass, bw_cube *cube, const bw_operation *operation, int64_t work,
                         bw_error *error)
{
    /* Reading a sample takes as long as several multiplications. */
    const int64_t cost = work + 8 * (int64_t)cube->bands;
    *pass = (bw_pass){.cube = cube,
                      .max_pixels = bw_clamp(BW_LAUNCH_WORK / cost, 2048, BW_MAX_REGION_PIXELS)};
    pass->max_pixels = bw_min(pass->max_pixels, cube->source.division.room);
    return bw_step_create(&pass->step, cube->source.plan, operation, error);
}

bw_shape bw_pass_shape(const bw_step *step)
{
    const bw_cube *cube = ((const bw_pass *)step)->cube;
    return (bw_shape){{{"pixels", cube->pixels},
                       {"bands", cube->bands},
                       {"bands_adjacent", cube->layout.band_stride == 1}}};
}

/* Several steps of a job have such buffers, and their rows are padded. */
static int64_t most_scratch_floats(const bw_pass *pass)
{
    const bw_context *context = pass->step.plan->context;
    return bw_min(context->info.max_allocation / 2, bw_context_room(context) / 16) /
           (int64_t)sizeof(float);
}

void bw_pass_limit(bw_pass *pass, int64_t floats_per_pixel)
{
    const int64_t pixels = most_scratch_floats(pass) / floats_per_pixel;
    pass->max_pixels = bw_min(pass->max_pixels, bw_max(pixels, LEAST_REGION_PIXELS));
}

/* Makes room for a region's rows, lowering `max_pixels` if they would be over `floats`. */
static bw_status prepare_partials(bw_pass *pass, int64_t floats, int64_t *blocks, bw_error *error)
{
    bw_plan *plan = pass->step.plan;
    const int64_t room = bw_max(bw_min(floats, most_scratch_floats(pass)) / pass->width, 1);
    pass->max_pixels = bw_min(pass->max_pixels, room * pass->block_pixels);
    pass->filling_blocks = bw_min(
        bw_clamp(BLOCKS_PER_COMPUTE_UNIT * (int64_t)bw_step_device(&pass->step)->compute_units, 1,
                 room),
        bw_divide_up(pass->max_pixels, pass->least_block_pixels));
    *blocks = bw_max(bw_divide_up(pass->max_pixels, pass->block_pixels), pass->filling_blocks);
    BW_TRY(BW_PLAN_ARRAY(plan, pass->sums, pass->width, error));
    return bw_plan_buffer(plan, *blocks * pass->width, sizeof(float), &pass->partials, error);
}

bw_status bw_pass_prepare_sums(bw_pass *pass, int64_t width, int64_t block_pixels, bw_error *error)
{
    int64_t blocks = 0;
    pass->width = width;
    pass->block_pixels = pass->least_block_pixels = block_pixels;
    BW_TRY(prepare_partials(pass, HOST_PARTIAL_FLOATS, &blocks, error));
    return BW_PLAN_ARRAY(pass->step.plan, pass->rows, blocks * width, error);
}

bw_status bw_pass_prepare_device_sums(bw_pass *pass, int64_t width, int64_t least_block_pixels,
                                      int64_t block_pixels, bw_error *error)
{
    bw_plan *plan = pass->step.plan;
    int64_t blocks = 0;
    pass->width = width;
    pass->block_pixels = block_pixels;
    pass->least_block_pixels = least_block_pixels;
    BW_TRY(prepare_partials(pass, DEVICE_PARTIAL_FLOATS, &blocks, error));
    BW_TRY(BW_PLAN_ARRAY(plan, pass->rows, 2 * width, error));
    BW_TRY(bw_plan_buffer(plan, 2 * width, sizeof(float), &pass->totals, error));
    bw_macros macros = {""};
    bw_macros_set(&macros, "GROUP", ADDING_GROUP);
    return bw_kernel_get(plan->context, "cube/totals.cl", macros.text, "add_rows", &pass->add_rows,
                         error);
}

bw_blocks bw_pass_blocks(const bw_pass *pass, const bw_region *region)
{
    const int64_t pixels = bw_region_pixels(region);
    const int64_t share = bw_divide_up(pixels, pass->filling_blocks);
    const int64_t size = bw_min(bw_round_up(share, pass->least_block_pixels), pass->block_pixels);
    return (bw_blocks){.count = bw_divide_up(pixels, size), .pixels = size};
}

static bw_status add_on_host(bw_pass *pass, bw_buffer *buffer, int64_t rows, bw_error *error)
{
    BW_TRY(bw_plan_read(pass->step.plan, buffer, pass->rows, rows * pass->width, sizeof(float),
                        error));
    for (const float *row = pass->rows; row < pass->rows + rows * pass->width; row += pass->width) {
        for (int64_t i = 0; i < pass->width; i++) {
            pass->sums[i] += row[i];
        }
    }
    return BW_OK;
}

static bw_status add_on_device(bw_pass *pass, int64_t rows, bw_error *error)
{
    const int64_t slices = bw_min(bw_power_of_two(bw_divide_up(rows, 16)), MAX_SLICES);
    const bool fresh = !pass->has_totals;
    pass->has_totals = true;
    return BW_LAUNCH(&pass->step, pass->add_rows, bw_divide_up(pass->width * slices, ADDING_GROUP),
                     ADDING_GROUP, error, BW_BUFFER(pass->partials), BW_INT(rows),
                     BW_INT(pass->width), BW_INT(slices), BW_INT(fresh), BW_BUFFER(pass->totals));
}

void bw_pass_count(bw_pass *pass, double flops, double other_bytes)
{
    pass->pixel_flops = flops;
    pass->pixel_bytes = (double)(pass->cube->bands * pass->cube->source.sample_size) + other_bytes;
}

static bw_status visit(void *user, const bw_region *region, bw_error *error)
{
    bw_pass *pass = user;
    const double pixels = (double)bw_region_pixels(region);
    bw_step_count(&pass->step, pixels * pass->pixel_flops, pixels * pass->pixel_bytes);
    BW_TRY(pass->step.variant->launch(&pass->step, region, error));
    if (!pass->sums) {
        return BW_OK;
    }
    const int64_t rows = bw_pass_blocks(pass, region).count;
    return pass->add_rows ? add_on_device(pass, rows, error)
                          : add_on_host(pass, pass->partials, rows, error);
}

typedef struct route {
    bw_pass *pass;
    bw_lattice lattice;
} route;

static bw_status run_part(void *user, bw_rectangle part, bw_error *error)
{
    const route *way = user;
    bw_pass *pass = way->pass;
    bw_cube *cube = pass->cube;
    const bw_division *division = &cube->source.division;
    cube->plane = bw_area(part);
    BW_TRY(bw_sheet_load(cube->excluded, division, part, error));
    BW_TRY(bw_source_pass_part(&cube->source, pass->step.operation->name, part, way->lattice,
                               pass->max_pixels, visit, pass, error));
    BW_TRY(bw_sheet_save(pass->written[0], division, part, part, error));
    return bw_sheet_save(pass->written[1], division, part, part, error);
}

static bw_status run(bw_pass *pass, bw_lattice lattice, bw_error *error)
{
    const bw_plan *plan = pass->step.plan;
    const bw_division *division = &pass->cube->source.division;
    if (pass->sums) {
        memset(pass->sums, 0, (size_t)pass->width * sizeof *pass->sums);
    }
    pass->has_totals = false;
    route way = {pass, lattice};
    const bool in_parts =
        plan->team || pass->written[0] || pass->written[1] || pass->cube->excluded;
    BW_TRY(in_parts ? bw_division_parts(division, run_part, &way, error)
                    : run_part(&way, division->image, error));
    /* The device's totals are two rows: rounded values, and what rounding lost. */
    return pass->has_totals ? add_on_host(pass, pass->totals, 2, error) : BW_OK;
}

bw_status bw_pass_run_own(bw_pass *pass, bw_lattice lattice, bw_error *error)
{
    bw_step_begin(&pass->step);
    return bw_step_end(&pass->step, run(pass, lattice, error), error);
}

bw_status bw_pass_run_lines(bw_pass *pass, bw_rectangle lines, bw_error *error)
{
    bw_step_begin(&pass->step);
    return bw_step_end(&pass->step, run_part(&(route){pass, BW_EVERY_PIXEL}, lines, error), error);
}

bw_status bw_pass_run(bw_pass *pass, bw_lattice lattice, bw_error *error)
{
    BW_TRY(bw_pass_run_own(pass, lattice, error));
    return pass->sums
               ? bw_team_combine(pass->step.plan, BW_COMBINE_SUM, pass->sums, pass->width, error)
               : BW_OK;
}

bw_macros bw_pass_spectra_macros(const bw_pass *pass)
{
    /* Few sizes, so that a new camera rarely means a new compilation. */
    const int64_t bands = bw_max(bw_power_of_two(pass->cube->bands), LEAST_STAGE_BANDS);
    bw_macros macros = bw_cube_macros(pass->cube);
    bw_macros_set(&macros, "STAGE_BANDS", bands);
    bw_macros_set(&macros, "STAGE_PIXELS",
                  bw_min(bw_step_tunable(&pass->step, "STAGED"), STAGE_FLOATS / bands));
    return macros;
}

bw_status bw_pass_cpu_kernel(bw_pass *pass, const char *file, const bw_macros *macros,
                             const char *name, bw_error *error)
{
    bw_macros all = macros ? *macros : bw_cube_macros(pass->cube);
    bw_macros_set(&all, "BLOCK_PIXELS", BW_CPU_BLOCK_PIXELS);
    return bw_step_kernel(&pass->step, file, &all, name, &pass->step.kernels[0], error);
}
