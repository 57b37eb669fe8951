#include "src/ops/calibrate.h"

#include "host/context.h"
#include "host/rasters/paging.h"
#include "src/ops/list.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { WARP = 32, ITEMS_PER_CORE = 4, CACHED_RESULT_FLOATS = 2 << 20 };
/* Bands that a CPU takes at a time. Many suit bands that it has to turn, and long sums. */
enum { SMALL_HAND = 4, LARGE_HAND = BW_TABLE_BAND_PADDING, SHORT_SUMS = 8 };

_Static_assert(BW_SLOT_FLOATS >= BW_MAX_BANDS * BW_STRIP_LINES * BW_TABLE_SAMPLES, "any sums fit");

static bw_status launch(bw_step *step, const bw_region *region, int64_t lines, int32_t group_size,
                        bw_error *error)
{
    const bw_calibrate *calibrate = (bw_calibrate *)step;
    const bw_cube *cube = calibrate->pass.cube;
    const bw_cube_view view = bw_cube_view_of(cube, region);
    const int64_t line = region->first_line, sample = region->first_sample;
    bw_calibrate_task task = calibrate->task;
    task.lines = (int32_t)region->lines;
    task.item_lines = (int32_t)lines;
    task.table_offset = (line - calibrate->table_line) * task.table_strides.line +
                        sample / BW_TABLE_SAMPLES * task.table_strides.block;
    task.result_offset =
        calibrate->result_offset + (line - calibrate->first_line) * task.result_line + sample;
    task.stored_end = region->offset + (region->lines - 1) * region->line_stride +
                      (region->samples - 1) * region->sample_stride +
                      (cube->layout.bands - 1) * region->band_stride + 1;
    const double pixels = (double)bw_region_pixels(region);
    const bw_band_mix *mix = calibrate->mix;
    bw_step_count(step, 2 * pixels * (cube->bands + mix->weight_count + mix->scale * mix->bands),
                  pixels *
                      (double)(cube->bands * cube->source.sample_size + 4 * (int64_t)mix->bands));
    const int64_t groups =
        bw_divide_up(region->lines, lines) * bw_divide_up(region->samples, task.run);
    return BW_LAUNCH(step, step->kernels[0], groups, group_size, error,
                     BW_CUBE_ARGUMENTS(cube, region, view), BW_BUFFER(calibrate->table.buffer),
                     BW_BUFFER(calibrate->sums), BW_BUFFER(calibrate->weights),
                     BW_BUFFER(calibrate->clipped), BW_BUFFER(calibrate->result), BW_STRUCT(task));
}

static bw_macros macros_of(const bw_calibrate *calibrate)
{
    bw_macros macros = bw_cube_macros(calibrate->pass.cube);
    bw_macros_set(&macros, "TABLE_PACKED", calibrate->table.packed);
    return macros;
}

/* The most sums that a hand of bands enters. */
static int32_t count_slots(const bw_band_mix *mix, int32_t hand)
{
    int32_t most = 1;
    for (int32_t i = 0, open = 0; i < mix->sum_count; i++) {
        while (mix->sums[open].end <= mix->sums[i].first / hand * hand) {
            open++;
        }
        most = (int32_t)bw_max(most, i - open + 1);
    }
    return most;
}

static bw_status prepare_cpu(bw_step *step, bw_error *error)
{
    bw_calibrate *calibrate = (bw_calibrate *)step;
    const bw_cube *cube = calibrate->pass.cube;
    const bw_band_mix *mix = calibrate->mix;
    bw_calibrate_task *task = &calibrate->task;
    const bool turns = cube->layout.band_stride == 1;
    const int32_t hand =
        turns || mix->weight_count > SHORT_SUMS * cube->bands ? LARGE_HAND : SMALL_HAND;
    /* No sum can be written before all bands have been read, if they are scaled or turned. */
    task->slots = mix->scale || turns ? (int32_t)bw_max(mix->sum_count, 1) : count_slots(mix, hand);
    const int64_t longest = bw_min(BW_LONGEST_RUN, BW_SLOT_FLOATS / BW_STRIP_LINES / task->slots) /
                            BW_TABLE_SAMPLES * BW_TABLE_SAMPLES;
    const int64_t samples = cube->source.whole.samples;
    task->run = (int32_t)bw_round_up(bw_divide_up(samples, bw_divide_up(samples, longest)),
                                     BW_TABLE_SAMPLES);
    task->streams = cube->pixels * mix->bands > CACHED_RESULT_FLOATS;
    bw_macros macros = macros_of(calibrate);
    bw_macros_set(&macros, "HAND", hand);
    bw_macros_set(&macros, "TABLE_BY_LINE", task->table_strides.line != 0);
    return bw_step_kernel(step, "calibrate/calibrate_cpu.cl", &macros, "calibrate",
                          &step->kernels[0], error);
}

static bw_status launch_cpu(bw_step *step, const bw_region *region, bw_error *error)
{
    const int64_t runs = bw_divide_up(region->samples, ((bw_calibrate *)step)->task.run);
    const int64_t down =
        bw_divide_up(ITEMS_PER_CORE * (int64_t)bw_step_device(step)->compute_units, runs);
    return launch(step, region, bw_round_up(bw_divide_up(region->lines, down), BW_STRIP_LINES), 1,
                  error);
}

static bw_status prepare_portable(bw_step *step, bw_error *error)
{
    bw_calibrate *calibrate = (bw_calibrate *)step;
    const bw_macros macros = macros_of(calibrate);
    calibrate->task.run = WARP;
    return bw_step_kernel(step, "calibrate/calibrate.cl", &macros, "calibrate", &step->kernels[0],
                          error);
}

static bw_status launch_portable(bw_step *step, const bw_region *region, bw_error *error)
{
    const int32_t group_size = bw_step_tunable(step, "GROUP");
    return launch(step, region, group_size / WARP, group_size, error);
}

static const bw_variant variants[] = {
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_CPU,
     .default_on = BW_CPU,
     .prepare = prepare_cpu,
     .launch = launch_cpu,
     .tunables = {{"MOST_LANES", {16, 8}}}},
    {.name = "data",
     .strategy = BW_DATA,
     .runs_on = BW_ANY,
     .default_on = BW_GPU,
     .prepare = prepare_portable,
     .launch = launch_portable,
     .tunables = {{"GROUP", {128, 256, 64}}}},
};

static bw_shape shape(const bw_step *step)
{
    bw_shape sizes = bw_pass_shape(step);
    sizes.sizes[BW_MAX_SIZES - 1] =
        (bw_size){"result_bands", ((const bw_calibrate *)step)->mix->bands};
    return sizes;
}

const bw_operation bw_calibrate_operation = {"calibrate", variants, BW_COUNT(variants), shape};

/* Each term of a sum may add a rounding, and so may the reflectance. */
static float flatness_of(const bw_band_mix *mix)
{
    int64_t terms = 0;
    for (int32_t i = 0; i < mix->sum_count; i++) {
        terms = bw_max(terms, mix->sums[i].end - mix->sums[i].first);
    }
    return (float)(terms + 3) * FLT_EPSILON;
}

bw_status bw_calibrate_create(bw_calibrate *calibrate, bw_cube *cube,
                              const bw_reflectance_table *table, const bw_band_mix *mix,
                              bw_error *error)
{
    bw_plan *plan = cube->source.plan;
    const int64_t samples = cube->source.whole.samples;
    *calibrate = (bw_calibrate){.task = {.table_strides = table->strides,
                                         .result_line = mix->bands * samples,
                                         .result_band = samples,
                                         .sums = mix->sum_count,
                                         .result_bands = mix->bands,
                                         .scale = mix->scale,
                                         .flatness = flatness_of(mix),
                                         .ceiling = INFINITY},
                                .mix = mix,
                                .table = *table};
    BW_TRY(bw_plan_table(plan, mix->sums, mix->bands, sizeof *mix->sums, &calibrate->sums, error));
    BW_TRY(bw_plan_buffer(plan, mix->weight_count, sizeof(float), &calibrate->weights, error));
    BW_TRY(bw_plan_buffer(plan, cube->bands + 1, sizeof(int32_t), &calibrate->clipped, error));
    BW_TRY(BW_PLAN_ARRAY(plan, calibrate->clipped_counts, cube->bands + 1, error));
    bw_pass *pass = &calibrate->pass;
    BW_TRY(bw_pass_create(pass, cube, &bw_calibrate_operation, mix->weight_count, error));
    /* A region that is part of a line must start on a block of the table. */
    pass->max_pixels = bw_round_up(pass->max_pixels, BW_TABLE_SAMPLES);
    return BW_OK;
}

bw_raster bw_calibrate_layout(const bw_calibrate *calibrate)
{
    const bw_source *source = &calibrate->pass.cube->source;
    const int64_t lines = source->whole.lines, samples = source->whole.samples;
    bw_raster layout =
        bw_raster_view(NULL, BW_FLOAT32, lines, samples, calibrate->mix->bands, BW_BIL);
    if (source->transposed) {
        layout.rows = samples;
        layout.columns = lines;
        layout.column_stride = layout.row_stride;
        layout.row_stride = 1;
    }
    return layout;
}

bw_status bw_calibrate_start(bw_calibrate *calibrate, bw_error *error)
{
    bw_plan *plan = calibrate->pass.step.plan;
    const bw_band_mix *mix = calibrate->mix;
    const int64_t counts = calibrate->pass.cube->bands + 1;
    memset(calibrate->clipped_counts, 0, (size_t)counts * sizeof(int32_t));
    BW_TRY(bw_plan_write(plan, calibrate->clipped, calibrate->clipped_counts, counts,
                         sizeof(int32_t), error));
    return bw_plan_write(plan, calibrate->weights, mix->weights, mix->weight_count, sizeof(float),
                         error);
}

static bw_status load_table(bw_calibrate *calibrate, int64_t first, int64_t end, bw_error *error)
{
    const bw_reflectance_table *table = &calibrate->table;
    bw_plan *plan = calibrate->pass.step.plan;
    const bw_rectangle lines = {first, 0, end - first, table->host.columns};
    const bw_raster part = bw_raster_part(&table->host, lines, 0, 1);
    calibrate->table_line = first;
    BW_TRY(bw_plan_write(plan, table->buffer, part.data, bw_area(lines), sizeof(float), error));
    BW_TRY(bw_context_wait(plan->context, error));
    bw_raster_rest(&part);
    return BW_OK;
}

bw_status bw_calibrate_produce(void *user, int64_t first, int64_t end, bw_buffer *buffer,
                               int64_t offset, bw_error *error)
{
    bw_calibrate *calibrate = user;
    bw_pass *pass = &calibrate->pass;
    calibrate->result = buffer;
    calibrate->first_line = first;
    calibrate->result_offset = offset;
    const bw_reflectance_table *table = &calibrate->table;
    const int64_t step = table->host.data ? table->buffer_lines : end - first;
    for (int64_t line = first; line < end; line += step) {
        const int64_t last = bw_min(line + step, end);
        BW_TRY(table->host.data ? load_table(calibrate, line, last, error) : BW_OK);
        BW_TRY(bw_source_pass_lines(&pass->cube->source, pass->step.operation->name, line, last,
                                    pass->max_pixels, bw_step_visit, &pass->step, error));
    }
    return BW_OK;
}

static bw_status merge_counts(bw_calibrate *calibrate, bw_error *error)
{
    const bw_plan *plan = calibrate->pass.step.plan;
    const int32_t bands = calibrate->pass.cube->bands;
    double counts[BW_MAX_BANDS], highest = calibrate->highest_clipped;
    for (int32_t band = 0; band < bands; band++) {
        counts[band] = calibrate->clipped_counts[band];
    }
    BW_TRY(bw_team_combine(plan, BW_COMBINE_SUM, counts, bands, error));
    BW_TRY(bw_team_combine(plan, BW_COMBINE_MAXIMUM, &highest, 1, error));
    for (int32_t band = 0; band < bands; band++) {
        calibrate->clipped_counts[band] = (int32_t)counts[band];
    }
    calibrate->highest_clipped = (float)highest;
    return BW_OK;
}

bw_status bw_calibrate_count(bw_calibrate *calibrate, bw_error *error)
{
    const int32_t bands = calibrate->pass.cube->bands;
    BW_TRY(bw_plan_read(calibrate->pass.step.plan, calibrate->clipped, calibrate->clipped_counts,
                        bands + 1, sizeof(int32_t), error));
    memcpy(&calibrate->highest_clipped, calibrate->clipped_counts + bands, sizeof(float));
    return calibrate->pass.step.plan->team ? merge_counts(calibrate, error) : BW_OK;
}
