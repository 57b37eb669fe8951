#include "preprocessing.h"

#include "failure.h"
#include "pattern.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { WHITE, DARK, REFERENCE_COUNT };
enum { DEFAULT_WINDOW = 5, MOST_BANDS_LISTED = 8 };

/* Tells --noise-filter none from no choice, which leaves the preset's. */
#define FILTER_UNCHOSEN ((bw_noise_filter)(BW_NOISE_HYSIME + 1))

static const char *const preset_names[] = {
    [PRESET_NONE] = "none", [PRESET_HELICOID] = "helicoid", NULL};
static const char *const noise_filter_names[] = {[BW_NOISE_NONE] = "none",
                                                 [BW_NOISE_MOVING_AVERAGE] = "moving-average",
                                                 [BW_NOISE_HYSIME] = "hysime",
                                                 NULL};

static const cli_option options_table[] = {
    {"white", "FILE", FIELD(cli_preprocessing, white),
     .help = "The white reference; {folder} and {name} in it stand for the capture's"},
    {"dark", "FILE", FIELD(cli_preprocessing, dark), .help = "The dark reference, likewise"},
    {"column-offset", "N", FIELD(cli_preprocessing, column_offset), .maximum = INT32_MAX,
     .help = "The column, from 0, at which the capture starts in wider references (default: from "
             "the georeferencing)"},
    {"saturation", "N", FIELD(cli_preprocessing, steps.saturation), .minimum = 1e-6,
     .maximum = 1e30, .help = "Stored values from N up are invalid"},
    {"preset", FIELD(cli_preprocessing, preset), .choices = preset_names,
     .help = "helicoid is a moving average of 5, 440-909 nm, 128 bands and scaling; the options "
             "below change its parts"},
    {"noise-filter", FIELD(cli_preprocessing, steps.noise_filter), .choices = noise_filter_names,
     .help = "Average neighbouring bands, or fit each band to all the others"},
    {"window", "N", FIELD(cli_preprocessing, steps.window), .minimum = 3,
     .maximum = BW_MAX_BANDS - 1,
     .help = "The bands in the moving average, an odd number (default 5)"},
    {"wavelengths", "FROM-TO", FIELD(cli_preprocessing, wavelengths),
     .help = "Keep the bands in this range of nanometres"},
    {"band-range", "FIRST-LAST", FIELD(cli_preprocessing, band_range),
     .help = "Keep these bands, counted from 1"},
    {"average", "N", FIELD(cli_preprocessing, steps.average), .minimum = 1, .maximum = BW_MAX_BANDS,
     .help = "Average the bands that are kept into N"},
    {"scale", FIELD(cli_preprocessing, steps.scale),
     .help = "Scale each spectrum to 0..1 by its own minimum and maximum"},
    {0},
};

option_group preprocessing_options(cli_preprocessing *options)
{
    *options = (cli_preprocessing){.column_offset = -1, .steps.noise_filter = FILTER_UNCHOSEN};
    return (option_group){"Pre-processing, in this order", options_table, .settings = options};
}

/* Two plain numbers in ascending order, with a dash or a colon between them. */
static bool parse_range(const char *text, const char *characters, double *low, double *high)
{
    char *end = NULL;
    *low = strtod(text, &end);
    if (end == text || end != text + strspn(text, characters) || (*end != '-' && *end != ':')) {
        return false;
    }
    const char *second = end + 1;
    *high = strtod(second, &end);
    return end == second + strspn(second, characters) && !*end && *low <= *high && *high > 0;
}

static void set_range(const cli_preprocessing *options, bw_steps *steps)
{
    if (options->wavelengths && options->band_range) {
        exit_with_usage_error("give --wavelengths or --band-range, not both");
    }
    if (options->wavelengths && !parse_range(options->wavelengths, "0123456789.",
                                             &steps->from_wavelength, &steps->to_wavelength)) {
        exit_with_usage_error("--wavelengths needs a rising range such as 440-909, not '%s'",
                              options->wavelengths);
    }
    if (options->band_range) {
        double first = 0, last = 0;
        if (!parse_range(options->band_range, "0123456789", &first, &last) || first < 1 ||
            last > BW_MAX_BANDS) {
            exit_with_usage_error("--band-range needs a rising range within 1-%d, not '%s'",
                                  BW_MAX_BANDS, options->band_range);
        }
        steps->from_wavelength = steps->to_wavelength = 0;
        steps->first_band = (int32_t)first;
        steps->last_band = (int32_t)last;
    }
}

static void set_noise_filter(const bw_steps *given, bw_steps *steps)
{
    if (given->noise_filter != FILTER_UNCHOSEN) {
        steps->noise_filter = given->noise_filter;
    }
    if (given->window && steps->noise_filter != BW_NOISE_MOVING_AVERAGE) {
        exit_with_usage_error("--window has no effect without --noise-filter moving-average");
    }
    if (given->window && given->window % 2 == 0) {
        exit_with_usage_error("--window needs an odd number, not %d", given->window);
    }
    steps->window = given->window ? given->window : DEFAULT_WINDOW;
}

bw_steps preprocessing_steps(const cli_preprocessing *options)
{
    if (!options->white != !options->dark) {
        exit_with_usage_error("--%s is missing: reflectance needs both references",
                              options->white ? "dark" : "white");
    }
    if (options->column_offset >= 0 && !options->white && !options->listed) {
        exit_with_usage_error("--column-offset has no effect without --white and --dark");
    }
    const bw_steps *given = &options->steps;
    bw_steps steps = options->preset == PRESET_HELICOID ? bw_steps_helicoid() : (bw_steps){0};
    steps.saturation = given->saturation;
    set_noise_filter(given, &steps);
    set_range(options, &steps);
    steps.average = given->average ? given->average : steps.average;
    steps.scale |= given->scale;
    return steps;
}

bw_status take_references(cli_job *job, const cli_preprocessing *options, const char *capture_path,
                          cli_references *references, bool *changed, bw_error *error)
{
    const char *patterns[REFERENCE_COUNT] = {[WHITE] = options->white, [DARK] = options->dark};
    if (!options->white && references->given.white) {
        release_references(references);
        *references = (cli_references){0};
        if (changed) {
            *changed = true;
        }
    }
    for (int i = 0; i < REFERENCE_COUNT && patterns[i]; i++) {
        char path[PATH_MAX];
        TRY(expand_pattern(patterns[i], capture_path, path, error));
        /* A commit vouches for a mapped file only once, so one that serves again is copied. */
        const bool again = strcmp(path, references->paths[i]) == 0;
        if (!again || references->mapped[i]) {
            references->paths[i][0] = '\0'; /* until it has been read */
            bw_raster_release(&references->rasters[i]);
            TRY(bw_outputs_protect(job->outputs, path, error));
            /* The capture's variable and shape are not those of its references. */
            bw_read_options reading = bw_read_defaults();
            reading.map = references->mapped[i] = job->read_options.map && !again;
            reading.outputs = job->outputs;
            reading.memory = job->read_options.memory;
            reading.stored_values = job->read_options.stored_values;
            TRY(bw_raster_read(path, &reading, &references->rasters[i], error));
            memcpy(references->paths[i], path, strlen(path) + 1);
            references->given =
                (bw_references){&references->rasters[WHITE], &references->rasters[DARK],
                                options->column_offset >= 0, options->column_offset};
            if (changed) {
                *changed = true;
            }
        }
    }
    return BW_OK;
}

void release_references(cli_references *references)
{
    for (int i = 0; i < REFERENCE_COUNT; i++) {
        bw_raster_release(&references->rasters[i]);
    }
}

/* Neighbouring bands go together, with their highest share, if there are many. */
static void print_shares(const float *shares, int32_t bands, int32_t clipped_bands)
{
    const char *separator = "";
    for (int32_t first = 0, end = 1; first < bands; first = end++) {
        float highest = shares[first];
        while (clipped_bands > MOST_BANDS_LISTED && highest > 0 && end < bands && shares[end] > 0) {
            highest = shares[end] > highest ? shares[end] : highest;
            end++;
        }
        if (end - first > 1) {
            printf("%sup to %.3g%% of bands %d-%d", separator, 100.0 * highest, first + 1, end);
        } else if (highest > 0) {
            printf("%s%.3g%% of band %d", separator, 100.0 * highest, end);
        }
        separator = highest > 0 ? ", " : separator;
    }
}

void print_calibration(const char *prefix, const bw_calibration_summary *summary)
{
    static const char *const names[BW_EXPOSURE_COUNT] = {
        [BW_CAPTURE] = "capture", [BW_WHITE] = "white reference", [BW_DARK] = "dark reference"};
    const char *colon = *prefix ? ": " : "";
    if (summary->unlit_samples) {
        printf("%s%sInvalid because white is not above dark, or either is invalid: %" PRId64
               " of %" PRId64 " samples\n",
               PRINTABLE(prefix), colon, summary->unlit_samples, summary->samples);
    }
    for (int which = 0; which < BW_EXPOSURE_COUNT; which++) {
        int32_t clipped_bands = 0;
        for (int32_t band = 0; band < summary->bands; band++) {
            clipped_bands += summary->clipped[which][band] > 0;
        }
        if (clipped_bands) {
            printf("%s%sClipped at %.10g in the %s: ", PRINTABLE(prefix), colon, summary->ceiling,
                   names[which]);
            print_shares(summary->clipped[which], summary->bands, clipped_bands);
            putchar('\n');
        }
    }
}
