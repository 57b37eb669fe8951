#include "src/hyperspectral/calibrate/recipe.h"

#include "host/numbers.h"
#include "host/rasters/raster.h"
#include "host/scroll.h"
#include "host/text.h"

#include <float.h>
#include <math.h>

enum { CAMERA_BANDS = 826, CAMERA_FIRST_BAND = 57, CAMERA_LAST_BAND = 700 };
/* How far that camera's calibration may put those bands from the preset's ends, in nanometres. */
#define CAMERA_DRIFT 5

bw_steps bw_steps_helicoid(void)
{
    return (bw_steps){.noise_filter = BW_NOISE_MOVING_AVERAGE,
                      .window = 5,
                      .from_wavelength = 440,
                      .to_wavelength = 909,
                      .average = 128,
                      .scale = true};
}

static bool has_wavelengths(const bw_steps *steps)
{
    return steps->from_wavelength != 0 || steps->to_wavelength != 0;
}

static bool has_band_numbers(const bw_steps *steps)
{
    return steps->first_band != 0 || steps->last_band != 0;
}

static int32_t window_of(const bw_steps *steps)
{
    return steps->noise_filter == BW_NOISE_MOVING_AVERAGE ? steps->window : 1;
}

static const char *fault_of(const bw_steps *steps)
{
    if (!(steps->saturation == 0 ||
          (steps->saturation >= FLT_MIN && steps->saturation <= FLT_MAX))) {
        return "the saturation must be above 0";
    }
    if ((unsigned)steps->noise_filter > BW_NOISE_HYSIME) {
        return "unknown noise filter";
    }
    if (steps->noise_filter == BW_NOISE_MOVING_AVERAGE &&
        (steps->window < 3 || steps->window > BW_MAX_BANDS || steps->window % 2 == 0)) {
        return "the moving average's window must be odd and from 3 to 4095";
    }
    if (!(steps->from_wavelength >= 0 && steps->from_wavelength <= steps->to_wavelength &&
          isfinite(steps->to_wavelength))) {
        return "a range of wavelengths must go from the shorter to the longer";
    }
    if (has_band_numbers(steps) &&
        (steps->first_band < 1 || steps->first_band > steps->last_band)) {
        return "a range of bands is counted from 1, and must go from the lower to the higher";
    }
    return steps->average < 0 ? "the number of bands to average into must be positive" : NULL;
}

bw_status bw_steps_check(const bw_steps *steps, bw_error *error)
{
    const char *fault = has_wavelengths(steps) && has_band_numbers(steps)
                            ? "give the range as wavelengths or as bands, not both"
                            : fault_of(steps);
    return fault ? BW_FAIL(error, BW_ERROR_ARGUMENT, "%s", fault) : BW_OK;
}

bool bw_steps_any(const bw_steps *steps)
{
    return steps->noise_filter != BW_NOISE_NONE || has_wavelengths(steps) ||
           has_band_numbers(steps) || steps->average || steps->scale;
}

static bool is_helicoid_range(const bw_steps *steps, const bw_raster *cube)
{
    const bw_steps preset = bw_steps_helicoid();
    const double *own = cube->metadata.wavelengths;
    return cube->bands == CAMERA_BANDS && steps->from_wavelength == preset.from_wavelength &&
           steps->to_wavelength == preset.to_wavelength &&
           (!own || (fabs(own[CAMERA_FIRST_BAND - 1] - preset.from_wavelength) < CAMERA_DRIFT &&
                     fabs(own[CAMERA_LAST_BAND - 1] - preset.to_wavelength) < CAMERA_DRIFT));
}

/* From the first band in the range to the last: spectrometers overlap, and some count down. */
static bw_status find_wavelengths(bw_steps *steps, const bw_raster *cube, bw_error *error)
{
    const double *own = cube->metadata.wavelengths;
    const char *name = bw_raster_name(cube, "the cube");
    if (is_helicoid_range(steps, cube)) {
        steps->first_band = CAMERA_FIRST_BAND;
        steps->last_band = CAMERA_LAST_BAND;
        return BW_OK;
    }
    if (!own) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s states no wavelengths, so %g to %g nm can't be found: give the bands' "
                       "numbers with --band-range",
                       name, steps->from_wavelength, steps->to_wavelength);
    }
    for (int32_t band = 0; band < cube->bands; band++) {
        if (own[band] >= steps->from_wavelength && own[band] <= steps->to_wavelength) {
            steps->first_band = steps->first_band ? steps->first_band : band + 1;
            steps->last_band = band + 1;
        }
    }
    if (!steps->first_band) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s has no band from %g to %g nm: its own go from %g to %g nm", name,
                       steps->from_wavelength, steps->to_wavelength, own[0], own[cube->bands - 1]);
    }
    return BW_OK;
}

static int32_t range_bands(const bw_steps *steps)
{
    return steps->last_band - steps->first_band + 1;
}

bw_status bw_recipe_set_steps(bw_recipe *recipe, const bw_steps *steps, const bw_raster *cube,
                              bw_error *error)
{
    const char *name = bw_raster_name(cube, "the cube");
    bw_steps *own = &recipe->steps;
    *own = *steps;
    recipe->bands = (int32_t)cube->bands;
    if (has_wavelengths(steps)) {
        BW_TRY(find_wavelengths(own, cube, error));
    } else if (!has_band_numbers(steps)) {
        own->first_band = 1;
        own->last_band = recipe->bands;
    }
    if (own->last_band > recipe->bands) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s has %d bands, so it has no band %d", name,
                       recipe->bands, own->last_band);
    }
    if (own->average > range_bands(own)) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s has %d bands in the range, too few to average into %d: ask for fewer "
                       "with --average",
                       name, range_bands(own), own->average);
    }
    return BW_OK;
}

bool bw_recipe_has_steps(const bw_recipe *recipe)
{
    const bw_steps *steps = &recipe->steps;
    return steps->noise_filter != BW_NOISE_NONE || steps->scale ||
           bw_recipe_result_bands(recipe) != recipe->bands;
}

bool bw_recipe_is_empty(const bw_recipe *recipe)
{
    return !recipe->reflectance && recipe->steps.saturation == 0 && !bw_recipe_has_steps(recipe);
}

bool bw_recipe_follows(const bw_recipe *recipe, const bw_steps *steps)
{
    const bw_steps *own = &recipe->steps;
    bool same_range = range_bands(own) == recipe->bands;
    if (has_band_numbers(steps)) {
        same_range = steps->first_band == own->first_band && steps->last_band == own->last_band;
    } else if (has_wavelengths(steps)) {
        same_range = (float)steps->from_wavelength == (float)own->from_wavelength &&
                     (float)steps->to_wavelength == (float)own->to_wavelength;
    }
    return same_range && steps->noise_filter == own->noise_filter &&
           window_of(steps) == window_of(own) && steps->scale == own->scale &&
           (steps->average ? steps->average : range_bands(own)) == bw_recipe_result_bands(recipe);
}

int32_t bw_recipe_result_bands(const bw_recipe *recipe)
{
    return recipe->steps.average ? recipe->steps.average : range_bands(&recipe->steps);
}

bw_band_span bw_recipe_reach(const bw_recipe *recipe)
{
    const bw_steps *steps = &recipe->steps;
    const int64_t margin =
        steps->noise_filter == BW_NOISE_HYSIME ? recipe->bands : window_of(steps) / 2;
    return (bw_band_span){(int32_t)bw_max(steps->first_band - 1 - margin, 0),
                          (int32_t)bw_min(steps->last_band + margin, recipe->bands)};
}

/* Only steps depend on which bands are left out. Without any, those are merely bad bands. */
static void print_left_out(FILE *stream, const bw_recipe *recipe)
{
    for (int32_t band = 0; bw_recipe_has_steps(recipe) && band < recipe->bands; band++) {
        const int32_t first = band;
        while (band < recipe->bands && recipe->left_out[band]) {
            band++;
        }
        if (band > first) {
            fprintf(stream, "; without %d-%d", first + 1, band);
        }
    }
}

static void print_recipe(FILE *stream, const bw_recipe *recipe)
{
    const bw_steps *steps = &recipe->steps;
    fprintf(stream, "%d bands", recipe->bands);
    if (steps->saturation > 0) {
        fprintf(stream, "; saturation %.15g", steps->saturation);
    }
    if (recipe->reflectance) {
        fputs("; reflectance", stream);
    } else if (recipe->level > 0) {
        fprintf(stream, "; level %.4g", recipe->level);
    }
    print_left_out(stream, recipe);
    if (steps->noise_filter == BW_NOISE_MOVING_AVERAGE) {
        fprintf(stream, "; moving average %d", steps->window);
    } else if (steps->noise_filter == BW_NOISE_HYSIME) {
        fputs("; hysime", stream);
    }
    if (has_wavelengths(steps)) {
        fprintf(stream, "; %.15g-%.15g nm", steps->from_wavelength, steps->to_wavelength);
    }
    if (range_bands(steps) != recipe->bands) {
        fprintf(stream, "; bands %d-%d", steps->first_band, steps->last_band);
    }
    if (steps->average) {
        fprintf(stream, "; average %d", steps->average);
    }
    fputs(steps->scale ? "; scale" : "", stream);
}

char *bw_recipe_text(const bw_recipe *recipe, bw_arena **arena)
{
    bw_scroll scroll;
    if (!bw_scroll_begin(&scroll)) {
        return NULL;
    }
    const locale_t previous = bw_locale_enter();
    print_recipe(scroll.stream, recipe);
    bw_locale_leave(previous);
    return bw_arena_adopt(arena, bw_scroll_end(&scroll));
}

/* Takes `form` and any separator off the start of the text, if it is there. In a form, # is a
 * number from 0 up, and N a number of bands. */
static bool take(const char **text, const char *form, double numbers[2])
{
    const char *at = *text;
    for (; *form; form++) {
        if (*form != '#' && *form != 'N') {
            if (*at++ != *form) {
                return false;
            }
            continue;
        }
        char *end = NULL;
        const double number = *numbers++ = strtod(at, &end);
        const bool is_count = number >= 1 && number <= BW_MAX_BANDS && number == floor(number);
        if (end == at || !(number >= 0 && isfinite(number)) || (*form == 'N' && !is_count)) {
            return false;
        }
        at = end;
    }
    if (*at && *at != ';') {
        return false;
    }
    *text = at + strspn(at, "; \n");
    return true;
}

static bool read_recipe(const char *text, bw_recipe *recipe)
{
    bw_steps *steps = &recipe->steps;
    double found[2] = {0};
    if (!take(&text, "N bands", found)) {
        return false;
    }
    recipe->bands = steps->last_band = (int32_t)found[0];
    steps->saturation = take(&text, "saturation #", found) ? found[0] : 0;
    recipe->reflectance = take(&text, "reflectance", found);
    recipe->level = take(&text, "level #", found) ? found[0] : 0;
    while (take(&text, "without N-N", found)) {
        for (int32_t band = (int32_t)found[0]; band <= found[1]; band++) {
            recipe->left_out[band - 1] = true;
        }
    }
    if (take(&text, "moving average N", found)) {
        steps->noise_filter = BW_NOISE_MOVING_AVERAGE;
        steps->window = (int32_t)found[0];
    } else if (take(&text, "hysime", found)) {
        steps->noise_filter = BW_NOISE_HYSIME;
    }
    if (take(&text, "#-# nm", found)) {
        steps->from_wavelength = found[0];
        steps->to_wavelength = found[1];
    }
    if (take(&text, "bands N-N", found)) {
        steps->first_band = (int32_t)found[0];
        steps->last_band = (int32_t)found[1];
    }
    steps->average = take(&text, "average N", found) ? (int32_t)found[0] : 0;
    steps->scale = take(&text, "scale", found);
    return !*text && !fault_of(steps) && steps->last_band <= recipe->bands &&
           steps->average <= range_bands(steps);
}

bw_status bw_recipe_parse(const char *text, const char *name, int64_t bands, bw_recipe *recipe,
                          bw_error *error)
{
    *recipe = (bw_recipe){.bands = (int32_t)bands,
                          .steps = {.first_band = 1, .last_band = (int32_t)bands}};
    if (!text) {
        return BW_OK;
    }
    const locale_t previous = bw_locale_enter();
    const bool understood = read_recipe(text, recipe);
    bw_locale_leave(previous);
    if (!understood || bw_recipe_result_bands(recipe) != bands) {
        return BW_FAIL(error, BW_ERROR_FORMAT,
                       "%s: its record of pre-processing, '%.200s', %s: make the file again", name,
                       text, understood ? "doesn't fit its number of bands" : "is damaged");
    }
    return BW_OK;
}
