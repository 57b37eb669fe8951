#include "src/ops/calibrate.h"

#include "host/context.h"
#include "host/rasters/paging.h"
#include "src/ops/list.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { WARP = 32, PIECES_PER_WORKER = 4, CACHED_RESULT_FLOATS = 1 << 20 };
/* Bands that a CPU takes at a time. Many suit bands that it has to turn, and long sums. */
enum { SMALL_HAND = 4, LARGE_HAND = BW_TABLE_BAND_PADDING, SHORT_SUMS = 8 };
/* What a worker's sums may take, and what its part of the table should: about a core's cache. */
enum { SLOT_FLOATS = 5 << 16, PIECE_TABLE_FLOATS = 1 << 16 };
/* Pixels are turned in long runs, since cutting a row costs more than a table that leaves the
 * cache. Those of more than a few bands are turned in squares. */
enum { TURNED_BYTES = 2 << 20, LONGEST_TURNED_RUN = 4096, FEW_BANDS = 8 };
/* Past these, a relay's slots or a stage's samples would leave the cache. */
enum { MOST_RELAYED_SUMS = 256, RELAYED_BANDS_PER_SUM = 8 };
/* Workers are fewer if their scratch would take more than one such part of the device's room. */
enum { SCRATCH_SHARE = 8 };

static bw_status launch(bw_step *step, const bw_region *region, int64_t lines, int64_t groups,
                        int32_t group_size, bw_error *error)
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
    return BW_LAUNCH(step, step->kernels[0], groups, group_size, error,
                     BW_CUBE_ARGUMENTS(cube, region, view), BW_BUFFER(calibrate->table.buffer),
                     BW_BUFFER(calibrate->sums), BW_BUFFER(calibrate->weights),
                     BW_BUFFER(calibrate->clipped), BW_BUFFER(calibrate->result),
                     BW_BUFFER(calibrate->scratch), BW_STRUCT(task));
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

/* The size of the fewest equal parts of `count`, of at most `most`, in multiples of `unit`. */
static int32_t even_part(int64_t count, int64_t most, int64_t unit)
{
    const int64_t parts = bw_divide_up(count, bw_max(most / unit, 1) * unit);
    return (int32_t)bw_round_up(bw_divide_up(count, parts), unit);
}

static bool has_to_turn(const bw_cube *cube)
{
    return cube->layout.band_stride == 1 && cube->layout.bands > 1 && !cube->source.planar;
}

static const char *plan_sums(bw_calibrate *calibrate, bw_macros *macros)
{
    const bw_cube *cube = calibrate->pass.cube;
    const bw_band_mix *mix = calibrate->mix;
    bw_calibrate_task *task = &calibrate->task;
    const bool turns = has_to_turn(cube);
    const int32_t hand =
        turns || mix->weight_count > SHORT_SUMS * cube->bands ? LARGE_HAND : SMALL_HAND;
    /* No sum can be written before all bands have been read, if they are scaled or turned. */
    task->slots =
        mix->scale || turns ? (int32_t)bw_max(mix->sum_count, 1) : count_slots(mix, hand) + 1;
    task->run = even_part(cube->source.whole.samples,
                          bw_min(BW_LONGEST_RUN, SLOT_FLOATS / BW_STRIP_LINES / task->slots),
                          BW_TABLE_SAMPLES);
    task->scratch_floats = task->slots * BW_STRIP_LINES * task->run;
    bw_macros_set(macros, "HAND", hand);
    bw_macros_set(macros, "TABLE_BY_LINE", task->table_strides.line != 0);
    return "calibrate/sums_cpu.cl";
}

/* Whether every band enters one sum or two, and the sums are neither very long nor very many. */
static bool suits_relay(const bw_calibrate *calibrate)
{
    const bw_cube *cube = calibrate->pass.cube;
    const bw_band_sum *sums = calibrate->mix->sums;
    const int32_t count = calibrate->mix->sum_count;
    bool suits = cube->source.whole.sample_stride == 1 && calibrate->task.table_strides.line == 0 &&
                 count <= MOST_RELAYED_SUMS && cube->bands <= RELAYED_BANDS_PER_SUM * count &&
                 sums[0].first == 0 && sums[count - 1].end == cube->bands;
    for (int32_t i = 1; suits && i < count; i++) {
        suits = sums[i].first <= sums[i - 1].end && (i < 2 || sums[i].first >= sums[i - 2].end);
    }
    return suits;
}

static const char *plan_relay(bw_calibrate *calibrate, bw_macros *macros)
{
    bw_calibrate_task *task = &calibrate->task;
    task->run =
        even_part(calibrate->pass.cube->source.whole.samples, BW_LONGEST_RUN, BW_TABLE_SAMPLES);
    task->slots = (int32_t)bw_round_up(task->scale ? task->sums : 1, BW_STAGE_SUMS);
    task->scratch_floats = task->slots * BW_STRIP_LINES * task->run;
    bw_macros_set(macros, "SCALE", task->scale);
    return "calibrate/relay_cpu.cl";
}

/* Whether each sum is one band as it is. */
static bool is_plain(const bw_band_mix *mix, int32_t bands)
{
    bool plain = !mix->scale && mix->sum_count == bands;
    for (int32_t i = 0; plain && i < bands; i++) {
        const bw_band_sum *sum = &mix->sums[i];
        plain = sum->first == i && sum->end == i + 1 && mix->weights[sum->weights] == 1;
    }
    return plain;
}

/* A piece has whole rows of some bands, or if they have to be turned, some whole pixels. */
static const char *plan_reflectance(bw_calibrate *calibrate, bw_macros *macros)
{
    const bw_cube *cube = calibrate->pass.cube;
    const bw_region *whole = &cube->source.whole;
    bw_calibrate_task *task = &calibrate->task;
    const bool turns = has_to_turn(cube);
    const int64_t entries = PIECE_TABLE_FLOATS / (calibrate->table.packed ? 1 : 2);
    const int64_t pixels = TURNED_BYTES / (cube->layout.bands * cube->source.sample_size);
    const int64_t longest = turns ? bw_min(pixels, LONGEST_TURNED_RUN) : entries;
    calibrate->strip_lines = 1;
    task->run = even_part(whole->samples, longest, BW_TABLE_SAMPLES);
    task->item_bands = turns ? cube->bands : even_part(cube->bands, entries / task->run, 1);
    task->scratch_floats = BW_TABLE_SAMPLES * (turns ? task->run : 1);
    bw_macros_set(macros, "TURNS", turns);
    const bool mixed =
        turns && whole->sample_stride == cube->layout.bands && cube->layout.bands <= FEW_BANDS;
    bw_macros_set(macros, "PIXEL_SAMPLES", mixed ? whole->sample_stride : 0);
    return "calibrate/reflect_cpu.cl";
}

static bw_status prepare_cpu(bw_step *step, bw_error *error)
{
    bw_calibrate *calibrate = (bw_calibrate *)step;
    const bw_cube *cube = calibrate->pass.cube;
    bw_calibrate_task *task = &calibrate->task;
    bw_macros macros = macros_of(calibrate);
    calibrate->strip_lines = BW_STRIP_LINES;
    task->item_bands = cube->bands;
    task->streams = cube->pixels * calibrate->mix->bands > CACHED_RESULT_FLOATS;
    const char *file = is_plain(calibrate->mix, cube->bands) ? plan_reflectance(calibrate, &macros)
                       : suits_relay(calibrate)              ? plan_relay(calibrate, &macros)
                                                             : plan_sums(calibrate, &macros);
    const int64_t room =
        bw_context_room(step->plan->context) / SCRATCH_SHARE / (int64_t)sizeof(float);
    calibrate->workers =
        (int32_t)bw_clamp(room / task->scratch_floats, 1, bw_step_device(step)->compute_units);
    BW_TRY(bw_plan_buffer(step->plan, (int64_t)calibrate->workers * task->scratch_floats,
                          sizeof(float), &calibrate->scratch, error));
    return bw_step_kernel(step, file, &macros, "calibrate", &step->kernels[0], error);
}

static bw_status launch_cpu(bw_step *step, const bw_region *region, bw_error *error)
{
    const bw_calibrate *calibrate = (bw_calibrate *)step;
    const int64_t beside = bw_divide_up(region->samples, calibrate->task.run) *
                           bw_divide_up(calibrate->pass.cube->bands, calibrate->task.item_bands);
    const int64_t down = bw_divide_up(PIECES_PER_WORKER * (int64_t)calibrate->workers, beside);
    const int64_t lines = bw_round_up(bw_divide_up(region->lines, down), calibrate->strip_lines);
    const int64_t pieces = beside * bw_divide_up(region->lines, lines);
    return launch(step, region, lines, bw_min(pieces, calibrate->workers), 1, error);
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
    const int64_t lines = group_size / WARP;
    const int64_t groups = bw_divide_up(region->lines, lines) * bw_divide_up(region->samples, WARP);
    return launch(step, region, lines, groups, group_size, error);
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
    BW_TRY(bw_plan_table(plan, mix->weights, mix->weight_count, sizeof(float), &calibrate->weights,
                         error));
    BW_TRY(bw_plan_mirrored_buffer(plan, cube->bands + BW_TALLY_EXTRAS, sizeof(int32_t),
                                   (void *)&calibrate->clipped_counts, &calibrate->clipped, error));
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

bw_status bw_calibrate_reweigh(bw_calibrate *calibrate, bw_error *error)
{
    const bw_band_mix *mix = calibrate->mix;
    return bw_plan_write(calibrate->pass.step.plan, calibrate->weights, mix->weights,
                         mix->weight_count, sizeof(float), error);
}

bw_status bw_calibrate_start(bw_calibrate *calibrate, bw_error *error)
{
    const int64_t counts = calibrate->pass.cube->bands + BW_TALLY_EXTRAS;
    memset(calibrate->clipped_counts, 0, (size_t)counts * sizeof(int32_t));
    return bw_plan_write(calibrate->pass.step.plan, calibrate->clipped, calibrate->clipped_counts,
                         counts, sizeof(int32_t), error);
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
                        bands + BW_TALLY_EXTRAS, sizeof(int32_t), error));
    memcpy(&calibrate->highest_clipped, calibrate->clipped_counts + bands + BW_TALLY_HIGHEST,
           sizeof(float));
    return calibrate->pass.step.plan->team ? merge_counts(calibrate, error) : BW_OK;
}
