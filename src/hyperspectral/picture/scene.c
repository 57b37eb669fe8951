#include "src/hyperspectral/picture/scene.h"

#include "host/rasters/walk.h"

#include <float.h>
#include <math.h>

enum { RUN = 256, SAMPLE = 1 << 15 };

/* The share of pixels that may be clipped at either end, so that glints and dead pixels set
 * nothing. */
static const double CLIPPED = 0.02;
/* True colour leaves some room above its white, for highlights. */
static const double HEADROOM = 1.15;
/* A dark false-colour scene is brightened, by at most this power, until its median is this level.
 */
static const double LEAST_POWER = 0.5, LEAST_MEDIAN = 0.45;

typedef struct light {
    float channels[BW_CHANNELS]; /* all NaN in an invalid pixel */
} light;

typedef struct stretch {
    double low[BW_CHANNELS], high[BW_CHANNELS];
    double power;      /* that levels from 0 to 1 are raised to */
    bool linear_light; /* sRGB's curve takes the power's place */
} stretch;

/* A band at a time over a short run of a row, which suits the cache in every interleave. */
static void mix_run(const bw_raster *cube, const bw_channels *channels, int64_t first,
                    int64_t count, light *lights)
{
    const double no_data = bw_raster_no_data(cube);
    double stored[RUN], sums[BW_CHANNELS][RUN] = {{0}};
    for (int64_t band = 0; band < cube->bands; band++) {
        const double *weights = channels->weights[band];
        if (!bw_channels_use(channels, band)) {
            continue;
        }
        bw_raster_read_run(cube, first + band * cube->band_stride, cube->column_stride, count,
                           stored);
        for (int64_t i = 0; i < count; i++) {
            const double value = stored[i] == no_data ? NAN : stored[i];
            for (int channel = 0; channel < BW_CHANNELS; channel++) {
                sums[channel][i] += weights[channel] * value;
            }
        }
    }
    for (int64_t i = 0; i < count; i++) {
        const bool valid = fabs(sums[0][i]) + fabs(sums[1][i]) + fabs(sums[2][i]) < FLT_MAX;
        for (int channel = 0; channel < BW_CHANNELS; channel++) {
            lights[i].channels[channel] =
                valid ? (float)(sums[channel][i] + channels->offsets[channel]) : NAN;
        }
    }
}

/* A sorted sample of a channel's valid values: one from each of SAMPLE equal stretches of them, at
 * a scattered place, since a fixed step could keep to one column. */
static int64_t sample_channel(const bw_raster *mixed, int channel, double *sample)
{
    const light *lights = mixed->data;
    const int64_t pixels = mixed->rows * mixed->columns;
    int64_t valid = 0, count = 0, next = 0;
    for (int64_t i = 0; i < pixels; i++) {
        valid += !isnan(lights[i].channels[channel]);
        bw_raster_note_pixel(mixed, i);
    }
    const int64_t step = valid / SAMPLE + 1;
    uint64_t seed = 0;
    for (int64_t i = 0, seen = 0; i < pixels; i++) {
        if (!isnan(lights[i].channels[channel]) && seen++ == next) {
            sample[count++] = lights[i].channels[channel];
            next = count * step + (int64_t)(bw_random_next(&seed) % (uint64_t)step);
        }
        bw_raster_note_pixel(mixed, i);
    }
    bw_sort_doubles(sample, count);
    return count;
}

static stretch measure(const bw_raster *mixed, double *sample)
{
    stretch found = {.power = 1};
    double median = 0;
    for (int channel = 0; channel < BW_CHANNELS; channel++) {
        const int64_t count = sample_channel(mixed, channel, sample);
        int64_t clipped = (int64_t)(CLIPPED * (double)count);
        if (count == 0) {
            break;
        }
        if (sample[clipped] == sample[count - 1 - clipped]) { /* a small thing on a flat ground */
            clipped = 0;
        }
        found.low[channel] = sample[clipped];
        found.high[channel] = sample[count - 1 - clipped];
        const double width = found.high[channel] - found.low[channel];
        median += (width > 0 ? (sample[count / 2] - found.low[channel]) / width : 1) / BW_CHANNELS;
    }
    if (median < LEAST_MEDIAN) {
        found.power = fmax(log(LEAST_MEDIAN) / log(median), LEAST_POWER);
    }
    return found;
}

/* Half of the darkest level is taken for haze. A level below zero is a colour too pure for sRGB,
 * unless the values are mostly negative and so have no black of their own. */
static double black_level(double low, double high)
{
    return low < -high ? low : fmax(low / 2, 0);
}

/* One black and one white for all channels keep every hue: tissue stays red. */
static stretch expose(stretch each, bool balance)
{
    const double darkest = fmin(each.low[0], fmin(each.low[1], each.low[2]));
    const double brightest = fmax(each.high[0], fmax(each.high[1], each.high[2]));
    stretch exposure = {.linear_light = true};
    for (int channel = 0; channel < BW_CHANNELS; channel++) {
        const double low = balance ? each.low[channel] : darkest;
        const double high = balance ? each.high[channel] : brightest;
        exposure.low[channel] =
            balance ? low - (high - low) * (HEADROOM - 1) / 4 : black_level(low, high);
        exposure.high[channel] = exposure.low[channel] + (high - exposure.low[channel]) * HEADROOM;
    }
    return exposure;
}

static double encode_srgb(double level)
{
    return level <= 0.0031308 ? 12.92 * level : 1.055 * pow(level, 1 / 2.4) - 0.055;
}

static bw_paint develop(const light *pixel, const stretch *range)
{
    bw_paint paint = {.solid = !isnan(pixel->channels[0])};
    for (int channel = 0; paint.solid && channel < BW_CHANNELS; channel++) {
        const double width = range->high[channel] - range->low[channel];
        double level = width > 0 ? (pixel->channels[channel] - range->low[channel]) / width
                                 : 0.5 * (range->high[channel] > 0);
        level = fmin(fmax(level, 0), 1);
        level = range->linear_light ? encode_srgb(level) : pow(level, range->power);
        paint.colour[channel] = (uint8_t)(UINT8_MAX * level + 0.5);
    }
    return paint;
}

/* Nothing has scaled its values. */
static bool is_photograph(const bw_raster *cube, const bw_channels *channels)
{
    return channels->colours == BW_COLOURS_RGB && cube->type == BW_UINT8 &&
           channels->weights[0][0] == 1;
}

static void mix_block(const bw_raster *cube, const bw_channels *channels, const bw_raster *mixed)
{
    for (int64_t row = 0; row < cube->rows; row++) {
        light *lights = (light *)((float *)mixed->data + row * mixed->row_stride);
        for (int64_t column = 0; column < cube->columns; column += RUN) {
            mix_run(cube, channels, bw_raster_index(cube, row, column, 0),
                    bw_min(RUN, cube->columns - column), lights + column);
        }
    }
}

static bw_status mix(const bw_raster *cube, const bw_channels *channels, bw_raster *mixed,
                     bw_error *error)
{
    BW_TRY(bw_raster_create_within(cube->memory, BW_FLOAT32, cube->rows, cube->columns, BW_CHANNELS,
                                   BW_BIP, mixed, error));
    const bw_block_size size =
        bw_smaller_blocks(bw_walk_blocks(cube, false), bw_walk_strips(mixed, false));
    bw_walk source, target;
    BW_TRY(bw_walk_open(&source, cube, size, &mixed->owned, error));
    BW_TRY(bw_walk_open(&target, mixed, size, &mixed->owned, error));
    while (bw_walk_read(&source) && bw_walk_advance(&target)) {
        mix_block(&source.block, channels, &target.block);
        bw_walk_write(&target);
    }
    return BW_OK;
}

static bw_status paint(const bw_raster *cube, const bw_channels *channels, bool balance,
                       bw_raster *mixed, const bw_raster *paints, bw_error *error)
{
    BW_TRY(mix(cube, channels, mixed, error));
    double *sample = bw_arena_bulk(&mixed->owned, SAMPLE, sizeof *sample);
    if (!sample) {
        return BW_FAIL_MEMORY(error);
    }
    stretch range = {.high = {UINT8_MAX, UINT8_MAX, UINT8_MAX}, .power = 1};
    if (balance || !is_photograph(cube, channels)) {
        range = measure(mixed, sample);
    }
    if (channels->colours == BW_COLOURS_TRUE) {
        range = expose(range, balance);
    }
    for (int64_t i = 0; i < cube->rows * cube->columns; i++) {
        ((bw_paint *)paints->data)[i] = develop((const light *)mixed->data + i, &range);
        bw_raster_note_pixel(mixed, i);
        bw_raster_note_pixel(paints, i);
    }
    return BW_OK;
}

bw_status bw_scene_paint(const bw_raster *cube, const bw_channels *channels, bool balance,
                         const bw_raster *paints, bw_error *error)
{
    bw_raster mixed = {0};
    const bw_status status = paint(cube, channels, balance, &mixed, paints, error);
    bw_raster_release(&mixed);
    return status;
}
