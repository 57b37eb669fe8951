#include "src/autoencoder/share.h"

#include "host/context.h"
#include "host/tasks.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { USUAL_MOST_VALUES = 1 << 25, LEAST_PIXELS = 256, REGION_FLOATS = 1 << 23 };
enum { TASK_PIXELS = 1024, LINE_FLOATS = 16, FETCHED_FLOATS = 256, AVERAGED_PIXELS = 2048 };
enum { RUN_PIXELS = 128, MOST_READ_PER_CHOSEN = 3, FEW_BANDS = 4, LONG_SPECTRUM = 64 };

/* The host and the device each have a copy of the share. */
bw_status bw_share_pixels(const bw_context *context, const bw_raster *cube, int32_t bands,
                          double share, int64_t *pixels, bw_error *error)
{
    const int64_t all = cube->rows * cube->columns,
                  pixel_bytes = (bands + 1) * (int64_t)sizeof(float);
    const int64_t room = bw_min(bw_context_room(context), context->memory) / 2;
    const int64_t most = bw_max(room / pixel_bytes, LEAST_PIXELS);
    const int64_t fitting = bw_min(room, context->info.max_allocation) / 2 / pixel_bytes;
    const int64_t usual = bw_min(USUAL_MOST_VALUES / bands, bw_max(fitting, LEAST_PIXELS));
    *pixels = bw_clamp(share > 0 ? llround(share * (double)all) : usual, 1, all);
    if (*pixels > most) {
        return BW_FAIL(error, BW_ERROR_MEMORY,
                       "%s: %" PRId64 " of its pixels are chosen, but only %" PRId64
                       " fit in memory: lower --sample, leave it out, or raise --memory",
                       bw_raster_name(cube, "the cube"), *pixels, most);
    }
    return BW_OK;
}

static bw_status plan_unpacking(bw_share *share, const bw_dense *dense, int64_t blocks,
                                bw_error *error)
{
    const int32_t bands = share->model->sizes.bands;
    const bw_columns *columns = &share->samples.columns;
    int32_t every_band[BW_MAX_BANDS];
    for (int32_t band = 0; band < bands; band++) {
        every_band[band] = band;
    }
    const bw_raster spectra =
        bw_raster_view(share->spectra, BW_FLOAT32, blocks, share->block, bands, BW_BIP);
    BW_TRY(bw_cube_create_supplied(&share->cube, share->plan, &spectra, every_band, bands,
                                   (bw_supply){.read_once = true}, error));
    share->pass = (bw_pass){.step = dense->step,
                            .cube = &share->cube,
                            .max_pixels = bw_round_up(REGION_FLOATS / bands, share->block)};
    share->unpacked = (bw_unpacked){.matrix = share->samples.buffer,
                                    .block_pixels = share->block,
                                    .pitch = columns->pitch,
                                    .block_stride = columns->block_stride};
    return bw_unpacked_choose_kernel(&share->unpacked, &share->pass, error);
}

static bw_status create_readers(bw_share *share, bw_error *error)
{
    bw_plan *plan = share->plan;
    const int64_t bands = share->model->sizes.bands;
    const int64_t room = bands + LINE_FLOATS; /* so threads share no line */
    const int64_t pixels = bands < LONG_SPECTRUM ? RUN_PIXELS : 1;
    share->reader_count = bw_context_threads(plan->context);
    BW_TRY(BW_PLAN_ARRAY(plan, share->readers, share->reader_count, error));
    for (int32_t i = 0; i < share->reader_count; i++) {
        BW_TRY(BW_PLAN_ARRAY(plan, share->readers[i].values, pixels * room, error));
        BW_TRY(BW_PLAN_ARRAY(plan, share->readers[i].least, room, error));
        BW_TRY(BW_PLAN_ARRAY(plan, share->readers[i].greatest, room, error));
    }
    return BW_OK;
}

bw_status bw_share_create(bw_share *share, const bw_autoencoder *model, int64_t wanted,
                          const bw_dense *dense, bw_error *error)
{
    const int64_t bands = model->sizes.bands, block = dense->block, stride = (bands + 1) * block;
    bw_plan *plan = dense->step.plan;
    *share = (bw_share){.plan = plan,
                        .model = model,
                        .wanted = wanted,
                        .samples = {.columns = {0, (int32_t)block, (int32_t)stride}},
                        .block = block};
    const int64_t blocks = bw_divide_up(bw_round_up(wanted, dense->size.batch), block);
    bw_error cause;
    if (bw_plan_bulk_buffer(plan, blocks * stride, sizeof(float), &share->samples.buffer, &cause)) {
        return BW_FAIL(error, cause.status, "%s: train on fewer pixels with --sample",
                       cause.message);
    }
    BW_TRY(BW_PLAN_ARRAY(plan, share->means, bands, error));
    BW_TRY(BW_PLAN_ARRAY(plan, share->centre, bands, error));
    BW_TRY(create_readers(share, error));
    BW_TRY(BW_PLAN_ARRAY(plan, share->valid, wanted, error));
    share->spectra = bw_arena_bulk(&plan->arena, blocks * block * bands, sizeof(float));
    return share->spectra ? plan_unpacking(share, dense, blocks, error) : BW_FAIL_MEMORY(error);
}

/* The range is kept band by band, since that runs on vectors. */
static void keep_spectrum(const double *restrict pixel, int64_t bands, float *restrict spectrum,
                          float *restrict least, float *restrict greatest)
{
    for (int64_t band = 0; band < bands; band++) {
        const float value = (float)pixel[band];
        spectrum[band] = value;
        least[band] = value < least[band] ? value : least[band];
        greatest[band] = value > greatest[band] ? value : greatest[band];
    }
}

/* Short spectra are picked from whole runs of pixels, unless the share is thin. */
static bool reads_together(const bw_share *share)
{
    const bw_raster *cube = &share->source.raster;
    return share->model->sizes.bands < LONG_SPECTRUM &&
           cube->rows * cube->columns <= MOST_READ_PER_CHOSEN * share->wanted;
}

static int64_t rank_after(int64_t rank, int64_t step, int64_t pixels)
{
    return rank + (rank + step < pixels ? step : step - pixels);
}

static void fetch_place(const bw_share *share, int64_t rank)
{
    const int32_t bands = share->model->sizes.bands;
    for (int32_t band = 0; rank < share->wanted && band < bands; band += LINE_FLOATS) {
        __builtin_prefetch(share->spectra + rank * bands + band, 1);
    }
}

/* Neighbours in one of the strip's lines. Each one's rank is `step` past the one before. */
typedef struct pixel_run {
    int64_t line, sample, count;
    int64_t rank, step;
} pixel_run;

static void read_run(const bw_share *share, const bw_share_reader *reader, pixel_run run)
{
    const bw_raster *lines = &share->lines;
    const int32_t bands = share->model->sizes.bands, *indices = share->model->band_indices;
    const int64_t pixels = share->source.raster.rows * share->source.raster.columns;
    const bool together = reads_together(share);
    bool valid[RUN_PIXELS];
    if (together) {
        bw_raster_read_pixels(lines, run.line * lines->columns + run.sample, (int32_t)run.count,
                              indices, bands, reader->values, valid);
    }
    const int64_t ahead = bw_max(FETCHED_FLOATS / bw_max(bands, LINE_FLOATS), 1);
    int64_t rank = run.rank, later = (rank + ahead * run.step) % pixels;
    for (int64_t i = 0; i < run.count; i++, rank = rank_after(rank, run.step, pixels)) {
        fetch_place(share, later);
        later = rank_after(later, run.step, pixels);
        if (rank >= share->wanted) {
            continue;
        }
        double *pixel = reader->values + (together ? i * bands : 0);
        if (together
                ? valid[i]
                : bw_raster_read_pixel(lines, run.line, run.sample + i, indices, bands, pixel)) {
            keep_spectrum(pixel, bands, share->spectra + rank * bands, reader->least,
                          reader->greatest);
        } else {
            share->valid[rank] = false; /* seldom, so threads don't fight over its cache lines */
        }
    }
}

/* A pixel's rank is its index times a golden step, so any run of ranks is spread over the image:
 * the share, and each batch. The pixels are read in the order in which they lie. */
static void read_task(void *user, int32_t task, int32_t worker)
{
    const bw_share *share = user;
    const bw_raster *cube = &share->source.raster;
    const bw_rectangle strip = share->source.place;
    const int64_t pixels = cube->rows * cube->columns,
                  row_step = share->step * cube->columns % pixels;
    const bool by_columns = bw_raster_lies_by_columns(cube);
    const int64_t samples = share->lines.columns, first_line = by_columns ? strip.left : strip.top;
    const int64_t line_step = by_columns ? share->step : row_step;
    const int64_t end = bw_min((task + 1) * (int64_t)TASK_PIXELS, bw_area(strip));
    const int64_t most = reads_together(share) ? RUN_PIXELS : samples;
    pixel_run run = {.step = by_columns ? row_step : share->step};
    for (int64_t place = task * (int64_t)TASK_PIXELS; place < end; place += run.count) {
        run.line = place / samples;
        run.sample = place % samples;
        run.count = bw_min(bw_min(end - place, samples - run.sample), most);
        run.rank =
            (share->start + (first_line + run.line) * line_step + run.sample * run.step) % pixels;
        read_run(share, &share->readers[worker], run);
    }
}

static bw_status read_strip(bw_share *share, bw_error *error)
{
    const bw_raster *cube = &share->source.raster;
    const bw_rectangle strip = share->source.place;
    const double pixels = (double)(cube->rows * cube->columns);
    const int64_t before = strip.top * cube->columns + strip.left * cube->rows;
    share->lines = bw_raster_turned(share->source.block, bw_raster_lies_by_columns(cube));
    const bw_tasks tasks = {
        .run = read_task,
        .shared = share,
        .count = (int32_t)bw_divide_up(bw_area(strip), TASK_PIXELS),
        .workers = share->reader_count,
        .span = {(double)before / pixels, (double)(before + bw_area(strip)) / pixels}};
    return bw_tasks_run(share->plan->context, "reading pixels", &tasks, error);
}

static bw_status read_strips(bw_share *share, const bw_raster *cube, bw_error *error)
{
    bw_arena *scratch = NULL;
    bw_status status =
        bw_walk_open(&share->source, cube, bw_walk_strips(cube, bw_raster_lies_by_columns(cube)),
                     &scratch, error);
    while (status == BW_OK && bw_walk_read(&share->source)) {
        status = read_strip(share, error);
    }
    bw_arena_release(&scratch);
    return status;
}

/* Gives `spectra`, `valid` and the range. */
static bw_status read_spectra(bw_share *share, const bw_raster *cube, uint64_t seed,
                              bw_error *error)
{
    const int64_t pixels = cube->rows * cube->columns, bands = share->model->sizes.bands;
    share->step = bw_scattering_step(pixels);
    share->start = (int64_t)(bw_random_next(&seed) % (uint64_t)pixels);
    memset(share->valid, true, (size_t)share->wanted);
    for (int64_t i = 0; i < share->reader_count * bands; i++) {
        share->readers[i / bands].least[i % bands] = INFINITY;
        share->readers[i / bands].greatest[i % bands] = -INFINITY;
    }
    BW_TRY(read_strips(share, cube, error));
    share->low = INFINITY;
    share->high = -INFINITY;
    for (int64_t i = 0; i < share->reader_count * bands; i++) {
        /* Adding 0 gives a zero one sign, whichever thread met which. */
        share->low = fmin(share->low, share->readers[i / bands].least[i % bands] + 0.0);
        share->high = fmax(share->high, share->readers[i / bands].greatest[i % bands] + 0.0);
    }
    return BW_OK;
}

static void copy_spectrum(const bw_share *share, int64_t to, int64_t from)
{
    const int64_t bands = share->model->sizes.bands;
    if (to != from) {
        memcpy(share->spectra + to * bands, share->spectra + from * bands,
               (size_t)bands * sizeof(float));
    }
}

/* Returns how many are left. A short spectrum is quicker to copy than to ask about. */
static int64_t drop_invalid(const bw_share *share)
{
    const int64_t bands = share->model->sizes.bands;
    const bool *first = memchr(share->valid, false, (size_t)share->wanted);
    int64_t count = first ? first - share->valid : share->wanted;
    for (int64_t rank = count + 1; rank < share->wanted; rank++) {
        if (bands <= FEW_BANDS) {
            for (int64_t band = 0; band < bands; band++) {
                share->spectra[count * bands + band] = share->spectra[rank * bands + band];
            }
        } else if (share->valid[rank]) {
            copy_spectrum(share, count, rank);
        }
        count += share->valid[rank];
    }
    return count;
}

bw_status bw_share_read(bw_share *share, const bw_raster *cube, uint64_t seed, bw_error *error)
{
    BW_TRY(read_spectra(share, cube, seed, error));
    share->count = drop_invalid(share);
    const char *name = bw_raster_name(cube, "the cube");
    if (share->count == 0) {
        return share->wanted == cube->rows * cube->columns
                   ? bw_cube_refuse_empty(cube, error)
                   : BW_FAIL(error, BW_ERROR_DATA,
                             "%s: none of the %" PRId64 " chosen pixels is valid: raise --sample",
                             name, share->wanted);
    }
    const double range = share->high - share->low;
    return range * range <= FLT_MAX ? BW_OK : bw_cube_refuse_range(name, error);
}

static void find_means(bw_share *share)
{
    const bw_autoencoder *model = share->model;
    const int64_t bands = model->sizes.bands, count = bw_min(share->count, AVERAGED_PIXELS);
    memset(share->means, 0, (size_t)bands * sizeof *share->means);
    for (const float *spectrum = share->spectra; spectrum < share->spectra + count * bands;
         spectrum += bands) {
        for (int64_t band = 0; band < bands; band++) {
            share->means[band] += spectrum[band];
        }
    }
    for (int64_t band = 0; band < bands; band++) {
        share->means[band] =
            (share->means[band] / (double)count - model->low) / (model->high - model->low);
    }
}

static bw_status unpack_region(void *user, const bw_region *region, bw_error *error)
{
    bw_share *share = user;
    share->unpacked.offset = bw_share_from(share, region->place).columns.offset;
    return bw_unpacked_fill(&share->unpacked, &share->pass, region, error);
}

bw_status bw_share_send(bw_share *share, int64_t batch, bw_error *error)
{
    const bw_autoencoder *model = share->model;
    find_means(share);
    const int64_t blocks = bw_divide_up(bw_round_up(share->count, batch), share->block);
    for (int64_t rank = share->count; rank < blocks * share->block; rank++) {
        copy_spectrum(share, rank, rank - share->count);
    }
    for (int32_t band = 0; band < model->sizes.bands; band++) {
        share->centre[band] = model->low;
    }
    BW_TRY(
        bw_cube_centre_scaled(&share->cube, share->centre, 1 / (model->high - model->low), error));
    bw_source *source = &share->cube.source;
    bw_raster spectra = share->cube.layout;
    spectra.data = share->spectra;
    BW_TRY(bw_source_attach(source, spectra, error));
    const bw_status status = bw_source_pass_lines(
        source, "reading pixels", 0, blocks, share->pass.max_pixels, unpack_region, share, error);
    const bw_status waited = bw_context_wait(share->plan->context, status == BW_OK ? error : NULL);
    bw_source_detach(source);
    return status == BW_OK ? waited : status;
}

bw_samples bw_share_from(const bw_share *share, int64_t first)
{
    bw_samples samples = share->samples;
    samples.columns.offset = first / share->block * samples.columns.block_stride;
    return samples;
}
