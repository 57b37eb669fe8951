#include "src/autoencoder/share.h"

#include "host/context.h"
#include "host/raster.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { USUAL_MOST_VALUES = 1 << 25, REGION_FLOATS = 1 << 23 };
enum { PIXELS_BETWEEN_REPORTS = 1 << 14, AVERAGED_PIXELS = 2048 };

int64_t bw_share_pixels(const bw_raster *cube, int32_t bands, double share)
{
    const int64_t pixels = cube->rows * cube->columns;
    return bw_clamp(share > 0 ? llround(share * (double)pixels) : USUAL_MOST_VALUES / bands, 1,
                    pixels);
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
    BW_TRY(BW_PLAN_ARRAY(plan, share->pixel, bands, error));
    BW_TRY(BW_PLAN_ARRAY(plan, share->least, bands, error));
    BW_TRY(BW_PLAN_ARRAY(plan, share->greatest, bands, error));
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

static void read_spectrum(bw_share *share, const bw_raster *cube, int64_t row, int64_t column,
                          int64_t rank)
{
    const int32_t bands = share->model->sizes.bands;
    share->valid[rank] =
        bw_raster_read_pixel(cube, row, column, share->model->band_indices, bands, share->pixel);
    if (share->valid[rank]) {
        keep_spectrum(share->pixel, bands, share->spectra + rank * bands, share->least,
                      share->greatest);
    }
}

static void fetch_place(const bw_share *share, int64_t rank)
{
    enum { LINE_FLOATS = 16 };
    const int32_t bands = share->model->sizes.bands;
    for (int32_t band = 0; band < bands; band += LINE_FLOATS) {
        __builtin_prefetch(share->spectra + rank * bands + band, 1);
    }
}

/* A pixel's rank is its index times a golden step, so any run of ranks is spread over the image:
 * the share, and each batch. The pixels are read in the order in which they lie. */
static bw_status read_spectra(bw_share *share, const bw_raster *cube, uint64_t seed,
                              bw_error *error)
{
    const int64_t pixels = cube->rows * cube->columns, step = bw_scattering_step(pixels);
    const int64_t row_step = step * cube->columns % pixels;
    const bool by_columns = cube->row_stride < cube->column_stride;
    const int64_t lines = by_columns ? cube->columns : cube->rows, samples = pixels / lines;
    const int64_t line_step = by_columns ? step : row_step, along = by_columns ? row_step : step;
    const int64_t start = (int64_t)(bw_random_next(&seed) % (uint64_t)pixels);
    for (int64_t line = 0; line < lines; line++) {
        if (line % bw_divide_up(PIXELS_BETWEEN_REPORTS, samples) == 0) {
            BW_TRY(bw_progress_report(share->plan->context, "reading pixels",
                                      (double)line / (double)lines, error));
        }
        int64_t rank = (start + line * line_step) % pixels;
        for (int64_t sample = 0; sample < samples; sample++) {
            const int64_t next = rank + (rank + along < pixels ? along : along - pixels);
            if (next < share->wanted) {
                fetch_place(share, next);
            }
            if (rank < share->wanted) {
                read_spectrum(share, cube, by_columns ? sample : line, by_columns ? line : sample,
                              rank);
            }
            rank = next;
        }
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

bw_status bw_share_read(bw_share *share, const bw_raster *cube, uint64_t seed, bw_error *error)
{
    const int32_t bands = share->model->sizes.bands;
    for (int32_t band = 0; band < bands; band++) {
        share->least[band] = INFINITY;
        share->greatest[band] = -INFINITY;
    }
    BW_TRY(read_spectra(share, cube, seed, error));
    share->count = 0;
    for (int64_t rank = 0; rank < share->wanted; rank++) {
        if (share->valid[rank]) {
            copy_spectrum(share, share->count++, rank);
        }
    }
    share->low = INFINITY;
    share->high = -INFINITY;
    for (int32_t band = 0; band < bands; band++) {
        share->low = fmin(share->low, share->least[band]);
        share->high = fmax(share->high, share->greatest[band]);
    }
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
        share->pixel[band] = model->low;
    }
    BW_TRY(
        bw_cube_centre_scaled(&share->cube, share->pixel, 1 / (model->high - model->low), error));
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
