#include "src/hyperspectral/picture/channels.h"

#include "host/numbers.h"
#include "src/hyperspectral/calibrate/treatment.h"

#include <inttypes.h>
#include <math.h>

/* Nanometres. Past the last, the eye sees next to nothing and leaves are very bright. */
enum { FIRST_VISIBLE = 380, BLUE_END = 500, GREEN_END = 600, LAST_VISIBLE = 730 };

typedef struct band_list {
    int32_t *bands;
    int32_t count;
} band_list;

static double lobe(double wavelength, double peak, double width_below, double width_above)
{
    const double distance = (wavelength - peak) / (wavelength < peak ? width_below : width_above);
    return exp(-distance * distance / 2);
}

/* The CIE 1931 observer in linear sRGB, by the multi-lobe fit of Wyman, Sloan and Shirley, "Simple
 * analytic approximations to the CIE XYZ color matching functions", JCGT 2(2), 2013. */
static void observe(double at, double response[BW_CHANNELS])
{
    const double x = 1.056 * lobe(at, 599.8, 37.9, 31.0) + 0.362 * lobe(at, 442.0, 16.0, 26.7) -
                     0.065 * lobe(at, 501.1, 20.4, 26.2);
    const double y = 0.821 * lobe(at, 568.8, 46.9, 40.5) + 0.286 * lobe(at, 530.9, 16.3, 31.1);
    const double z = 1.217 * lobe(at, 437.0, 11.8, 36.0) + 0.681 * lobe(at, 459.0, 26.0, 13.8);
    response[0] = 3.2406 * x - 1.5372 * y - 0.4986 * z;
    response[1] = -0.9689 * x + 1.8758 * y + 0.0415 * z;
    response[2] = 0.0557 * x - 0.2040 * y + 1.0570 * z;
}

static bool is_visible(double wavelength)
{
    return wavelength >= FIRST_VISIBLE && wavelength <= LAST_VISIBLE;
}

static bool has_true_colour(const double *wavelengths, band_list usable)
{
    bool seen[BW_CHANNELS] = {false};
    for (int32_t i = 0; wavelengths && i < usable.count; i++) {
        const double at = wavelengths[usable.bands[i]];
        seen[(at <= BLUE_END) + (at <= GREEN_END)] |= is_visible(at);
    }
    return seen[0] && seen[1] && seen[2];
}

/* The nearest visible band at or beyond `at` in a direction, 1 or -1; -1 if there is none. */
static int32_t neighbour(const double *wavelengths, band_list usable, double at, int direction)
{
    int32_t nearest = -1;
    for (int32_t i = 0; i < usable.count; i++) {
        const double here = wavelengths[usable.bands[i]];
        if (is_visible(here) && (here - at) * direction >= 0 &&
            (nearest < 0 || (here - wavelengths[nearest]) * direction < 0)) {
            nearest = usable.bands[i];
        }
    }
    return nearest;
}

/* The spectrum runs straight from band to band, across gaps too, and level beyond the ends. */
static void weigh_by_eye(const double *wavelengths, band_list usable, bw_channels *channels)
{
    for (int at = FIRST_VISIBLE; at <= LAST_VISIBLE; at++) {
        int32_t below = neighbour(wavelengths, usable, at, -1);
        int32_t above = neighbour(wavelengths, usable, at, 1);
        below = below < 0 ? above : below;
        above = above < 0 ? below : above;
        const double gap = wavelengths[above] - wavelengths[below];
        const double share = gap > 0 ? (at - wavelengths[below]) / gap : 0;
        double response[BW_CHANNELS];
        observe(at, response);
        for (int channel = 0; channel < BW_CHANNELS; channel++) {
            channels->weights[below][channel] += (1 - share) * response[channel];
            channels->weights[above][channel] += share * response[channel];
        }
    }
}

/* With fewer than three bands, the thirds share them. */
static void weigh_thirds(band_list usable, bw_channels *channels)
{
    for (int32_t third = 0; third < BW_CHANNELS; third++) {
        const int32_t first = third * usable.count / BW_CHANNELS;
        const int64_t end = bw_max(first + 1, (third + 1) * usable.count / BW_CHANNELS);
        for (int32_t i = first; i < end; i++) {
            channels->weights[usable.bands[i]][BW_CHANNELS - 1 - third] = 1;
        }
    }
}

static bw_status weigh_chosen(const bw_raster *cube, const int32_t *chosen, band_list usable,
                              bw_channels *channels, bw_error *error)
{
    for (int channel = 0; channel < BW_CHANNELS; channel++) {
        const int32_t band = chosen[channel] - 1;
        if (band >= cube->bands) {
            return BW_FAIL(error, BW_ERROR_DATA, "%s: it has no band %d; choose from 1 to %" PRId64,
                           bw_raster_name(cube, "the cube"), band + 1, cube->bands);
        }
        bool has_data = bw_raster_band_is_bad(cube, band); /* which one may want to look at */
        for (int32_t i = 0; i < usable.count; i++) {
            has_data |= usable.bands[i] == band;
        }
        if (!has_data) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: band %d is no-data throughout; choose another",
                           bw_raster_name(cube, "the cube"), band + 1);
        }
        channels->weights[band][channel] = 1;
    }
    return BW_OK;
}

/* Over at most 64 × 64 places. NaN if none of them is valid. */
static double band_level(const bw_raster *reference, int32_t band)
{
    enum { PLACES = 64 };
    double sum = 0, count = 0, value = 0;
    for (int64_t row = 0; row < reference->rows; row += bw_divide_up(reference->rows, PLACES)) {
        for (int64_t column = 0; column < reference->columns;
             column += bw_divide_up(reference->columns, PLACES)) {
            if (bw_raster_read_pixel(reference, row, column, &band, 1, &value)) {
                sum += value;
                count++;
            }
        }
    }
    return count > 0 ? sum / count : NAN;
}

/* Makes each channel a weighted mean of reflectances, in terms of the stored values. */
static void finish_weights(const bw_raster *cube, const bw_references *references,
                           bw_channels *channels)
{
    double totals[BW_CHANNELS] = {0};
    for (int32_t band = 0; band < cube->bands; band++) {
        double *weights = channels->weights[band];
        const bool lit = references->white && bw_channels_use(channels, band);
        const double black = lit ? band_level(references->dark, band) : 0;
        const double range = lit ? band_level(references->white, band) - black : 1;
        for (int channel = 0; channel < BW_CHANNELS; channel++) {
            if (!(range > 0)) {
                weights[channel] = 0;
                continue;
            }
            totals[channel] += weights[channel];
            channels->offsets[channel] +=
                weights[channel] * (bw_raster_offset(cube, band) - black) / range;
            weights[channel] *= bw_raster_gain(cube, band) / range;
        }
    }
    for (int channel = 0; channel < BW_CHANNELS; channel++) {
        const double total = totals[channel] > 0 ? totals[channel] : 1;
        channels->offsets[channel] /= total;
        for (int32_t band = 0; band < cube->bands; band++) {
            channels->weights[band][channel] /= total;
        }
    }
}

static bw_status check_references(const bw_raster *cube, const bw_references *references,
                                  bw_error *error)
{
    if (!references->white != !references->dark) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "give both references, white and dark, or neither");
    }
    if (references->white) {
        BW_TRY(bw_treatment_check_raw(cube, error));
    }
    const bw_raster *both[] = {references->white, references->dark};
    for (int i = 0; i < 2 && both[i]; i++) {
        BW_TRY(bw_raster_check(both[i], "a reference", error));
        if (both[i]->bands != cube->bands) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: it has %" PRId64 " bands and %s has %" PRId64
                           "; give references from the same camera settings",
                           bw_raster_name(both[i], "a reference"), both[i]->bands,
                           bw_raster_name(cube, "the cube"), cube->bands);
        }
    }
    return BW_OK;
}

static bool is_rgb(const bw_raster *cube, band_list usable)
{
    return !cube->metadata.wavelengths && usable.count == cube->bands &&
           (cube->bands == BW_CHANNELS || (cube->bands == 4 && cube->type == BW_UINT8));
}

bw_status bw_channels_choose(const bw_raster *cube, const bw_picture_options *options,
                             bw_arena **arena, bw_channels *channels, bw_error *error)
{
    BW_TRY(check_references(cube, &options->references, error));
    band_list usable = {.bands = bw_arena_zeroed(arena, cube->bands, sizeof *usable.bands)};
    *channels =
        (bw_channels){.weights = bw_arena_zeroed(arena, cube->bands, sizeof *channels->weights)};
    if (!usable.bands || !channels->weights) {
        return BW_FAIL_MEMORY(error);
    }
    usable.count = bw_raster_usable_bands(cube, usable.bands);
    if (options->bands[0]) {
        channels->colours = BW_COLOURS_CHOSEN;
        BW_TRY(weigh_chosen(cube, options->bands, usable, channels, error));
    } else if (has_true_colour(cube->metadata.wavelengths, usable)) {
        channels->colours = BW_COLOURS_TRUE;
        weigh_by_eye(cube->metadata.wavelengths, usable, channels);
    } else if (is_rgb(cube, usable)) {
        channels->colours = BW_COLOURS_RGB;
        BW_TRY(weigh_chosen(cube, (const int32_t[]){1, 2, 3}, usable, channels, error));
    } else {
        /* A cube with no usable band is shown by its first: as no-data, unless merely marked bad.
         */
        usable.count += usable.count == 0;
        channels->colours = usable.count == 1 ? BW_COLOURS_GREY : BW_COLOURS_FALSE;
        weigh_thirds(usable, channels);
    }
    finish_weights(cube, &options->references, channels);
    return BW_OK;
}
