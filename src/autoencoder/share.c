#include "src/autoencoder/share.h"

#include "host/context.h"
#include "host/raster.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { USUAL_MOST_VALUES = 1 << 25, STAGED_FLOATS = 1 << 17, PIXELS_BETWEEN_REPORTS = 1 << 14 };

int64_t bw_share_pixels(const bw_raster *cube, int32_t bands, double share)
{
    const int64_t pixels = cube->rows * cube->columns;
    return bw_clamp(share > 0 ? llround(share * (double)pixels) : USUAL_MOST_VALUES / bands, 1,
                    pixels);
}

static int64_t staged_blocks(const bw_share *share)
{
    return bw_divide_up(STAGED_FLOATS, share->samples.columns.block_stride);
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
    BW_TRY(BW_PLAN_ARRAY(plan, share->staged, staged_blocks(share) * stride, error));
    share->spectra = bw_arena_bulk(&plan->arena, wanted * bands, sizeof(float));
    return share->spectra ? BW_OK : BW_FAIL_MEMORY(error);
}

/* An invalid pixel starts with NaN. */
static void read_spectrum(bw_share *share, const bw_raster *cube, int64_t row, int64_t column,
                          float *restrict spectrum)
{
    const int32_t bands = share->model->sizes.bands;
    if (!bw_raster_read_pixel(cube, row, column, share->model->band_indices, bands, share->pixel)) {
        spectrum[0] = NAN;
        return;
    }
    for (int32_t band = 0; band < bands; band++) {
        spectrum[band] = (float)share->pixel[band];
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
            if (rank < share->wanted) {
                read_spectrum(share, cube, by_columns ? sample : line, by_columns ? line : sample,
                              share->spectra + rank * share->model->sizes.bands);
            }
            rank += rank + along < pixels ? along : along - pixels;
        }
    }
    return BW_OK;
}

/* Band by band, since that runs on vectors. */
static void tally(const float *restrict spectrum, int64_t bands, float *restrict least,
                  float *restrict greatest, double *restrict sums)
{
    for (int64_t band = 0; band < bands; band++) {
        least[band] = spectrum[band] < least[band] ? spectrum[band] : least[band];
        greatest[band] = spectrum[band] > greatest[band] ? spectrum[band] : greatest[band];
        sums[band] += spectrum[band];
    }
}

/* Closes the gaps that invalid pixels left, and finds the range and the means. */
static void gather(bw_share *share)
{
    const int64_t bands = share->model->sizes.bands;
    float *least = share->staged, *greatest = least + bands;
    for (int64_t band = 0; band < bands; band++) {
        least[band] = INFINITY;
        greatest[band] = -INFINITY;
        share->means[band] = 0;
    }
    share->count = 0;
    for (int64_t rank = 0; rank < share->wanted; rank++) {
        const float *spectrum = share->spectra + rank * bands;
        if (!isnan(spectrum[0])) {
            tally(spectrum, bands, least, greatest, share->means);
            memmove(share->spectra + share->count++ * bands, spectrum,
                    (size_t)bands * sizeof *spectrum);
        }
    }
    share->low = INFINITY;
    share->high = -INFINITY;
    for (int64_t band = 0; band < bands; band++) {
        share->low = fmin(share->low, least[band]);
        share->high = fmax(share->high, greatest[band]);
        share->means[band] /= (double)bw_max(share->count, 1);
    }
}

bw_status bw_share_read(bw_share *share, const bw_raster *cube, uint64_t seed, bw_error *error)
{
    BW_TRY(read_spectra(share, cube, seed, error));
    gather(share);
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

/* A few pixels at a time, so that their spectra stay in the first cache while they are turned. */
static void stage_block(const bw_share *share, int64_t first, float *restrict block)
{
    enum { RUN = 16 };
    const int64_t bands = share->model->sizes.bands;
    const float low = (float)share->model->low;
    const float scale = (float)(1 / (share->model->high - share->model->low));
    for (int64_t column = 0; column < share->block; column += RUN) {
        const float *spectra[RUN];
        for (int64_t i = 0; i < RUN; i++) {
            spectra[i] = share->spectra + (first + column + i) % share->count * bands;
            block[bands * share->block + column + i] = 1;
        }
        for (int64_t band = 0; band < bands; band++) {
            for (int64_t i = 0; i < RUN; i++) {
                block[band * share->block + column + i] = (spectra[i][band] - low) * scale;
            }
        }
    }
}

bw_status bw_share_send(bw_share *share, int64_t batch, bw_error *error)
{
    const bw_autoencoder *model = share->model;
    for (int32_t band = 0; band < model->sizes.bands; band++) {
        share->means[band] = (share->means[band] - model->low) / (model->high - model->low);
    }
    const int64_t stride = share->samples.columns.block_stride;
    const int64_t blocks = bw_divide_up(bw_round_up(share->count, batch), share->block);
    for (int64_t first = 0; first < blocks; first += staged_blocks(share)) {
        const int64_t count = bw_min(staged_blocks(share), blocks - first);
        for (int64_t i = 0; i < count; i++) {
            stage_block(share, (first + i) * share->block, share->staged + i * stride);
        }
        BW_TRY(bw_plan_write_at(share->plan, share->samples.buffer, first * stride, share->staged,
                                count * stride, sizeof(float), error));
        BW_TRY(bw_context_wait(share->plan->context, error));
    }
    return BW_OK;
}

bw_samples bw_share_from(const bw_share *share, int64_t first)
{
    bw_samples samples = share->samples;
    samples.columns.offset = first / share->block * samples.columns.block_stride;
    return samples;
}
