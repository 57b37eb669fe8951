#include "src/hyperspectral/train/examples.h"

#include "host/numbers.h"
#include "host/rasters/labels.h"
#include "host/rasters/level.h"
#include "src/hyperspectral/train/spectra.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* No surface is this many times as bright as the median labelled pixel. */
enum { FILL_RATIO = 1000 };
/* A glint is this many times as bright as 99% of the labelled pixels. */
enum { GLINT_RATIO = 3 };

typedef struct reader {
    const bw_scene *scenes;
    const bw_band_choice *bands;
    double *values; /* of the latest pixel */
} reader;

static bool read_pixel(const reader *source, const bw_labelled_pixel *pixel)
{
    return bw_raster_read_pixel(source->scenes[pixel->scene].cube, pixel->gathered ? 0 : pixel->row,
                                pixel->gathered ? pixel->gathered - 1 : pixel->column,
                                source->bands->indices, source->bands->count, source->values);
}

/* Keeps the valid pixels. Leaves each band's mean in `centre` and its sum of squared deviations in
 * `scale`, by Welford's updates, which a large offset doesn't harm. */
static void measure(const reader *source, bw_pixel_list *list, double *levels,
                    bw_preparation *preparation)
{
    const int32_t bands = source->bands->count;
    memset(preparation->centre, 0, (size_t)bands * sizeof(double));
    memset(preparation->scale, 0, (size_t)bands * sizeof(double));
    int32_t kept = 0;
    for (int32_t i = 0; i < list->count; i++) {
        if (!read_pixel(source, &list->pixels[i])) {
            continue;
        }
        levels[kept] = bw_pixel_level(source->values, bands);
        list->pixels[kept++] = list->pixels[i];
        const double share = 1.0 / kept;
        for (int32_t band = 0; band < bands; band++) {
            const double deviation = source->values[band] - preparation->centre[band];
            preparation->centre[band] += share * deviation;
            preparation->scale[band] += (1 - share) * deviation * deviation;
        }
    }
    list->count = kept;
    preparation->level = bw_overall_level(levels, kept);
}

/* One undeclared fill value would set every band's scale, and leave a model that gives one class.
 * `levels` are in ascending order. */
static bw_status refuse_fill(const reader *source, const bw_pixel_list *list, const double *levels,
                             bw_error *error)
{
    int32_t blank = 0;
    while (blank < list->count - 1 && levels[blank] == 0) {
        blank++;
    }
    const double usual = levels[blank + (list->count - 1 - blank) / 2];
    for (int32_t i = 0; i < list->count && levels[list->count - 1] > FILL_RATIO * usual; i++) {
        const bw_labelled_pixel *pixel = &list->pixels[i];
        read_pixel(source, pixel);
        const double level = bw_pixel_level(source->values, source->bands->count);
        if (level > FILL_RATIO * usual) {
            return BW_FAIL(
                error, BW_ERROR_DATA,
                "%s: the labelled pixel at row %d, column %d (from 0) has values of size "
                "%.3g, but most have about %.3g: declare them with --no-data, or unlabel it",
                bw_raster_name(source->scenes[pixel->scene].cube, "the cube"), pixel->row,
                pixel->column, level, usual);
        }
    }
    return BW_OK;
}

/* One glint can set every band's scale and pull a plane far from its class, so glints are left out.
 * A class that is mostly that bright is simply a bright one. `levels` are in ascending order, and
 * are overwritten if there may be any. Returns how many there were. */
static int32_t drop_glints(const reader *source, bw_pixel_list *list, double *levels)
{
    const double fence = GLINT_RATIO * levels[(int64_t)(list->count - 1) * 99 / 100];
    if (!(fence > 0 && levels[list->count - 1] > fence)) {
        return 0;
    }
    int32_t labels[BW_MAX_CLASSES], balance[BW_MAX_CLASSES] = {0}, kept = 0;
    bw_label_set classes = {.labels = labels, .capacity = BW_MAX_CLASSES};
    for (int32_t i = 0; i < list->count; i++) {
        read_pixel(source, &list->pixels[i]);
        levels[i] = bw_pixel_level(source->values, source->bands->count);
        bw_label_set_add(&classes, list->pixels[i].label);
    }
    for (int32_t i = 0; i < list->count; i++) {
        balance[bw_label_set_index(&classes, list->pixels[i].label)] +=
            levels[i] > fence / GLINT_RATIO ? 1 : -1;
    }
    for (int32_t i = 0; i < list->count; i++) {
        if (levels[i] <= fence ||
            balance[bw_label_set_index(&classes, list->pixels[i].label)] >= 0) {
            list->pixels[kept++] = list->pixels[i];
        }
    }
    const int32_t glints = list->count - kept;
    list->count = kept;
    return glints;
}

/* A band whose variation float32 can't show is constant. Left unscaled, it gets no weight. Returns
 * whether any band varies. */
static bool finish_scales(bw_preparation *preparation, int32_t bands, int32_t pixels, bool *varies)
{
    bool any = false;
    for (int32_t band = 0; band < bands; band++) {
        const double deviation = sqrt(preparation->scale[band] / pixels);
        varies[band] = deviation > FLT_EPSILON * fabs(preparation->centre[band]) + FLT_MIN;
        preparation->scale[band] = varies[band] ? 1 / deviation : 1;
        any |= varies[band];
    }
    return any;
}

static void count_classes(const bw_pixel_list *list, bw_label_set *classes, bw_examples *examples)
{
    for (int32_t i = 0; i < list->count; i++) {
        bw_label_set_add(classes, list->pixels[i].label);
    }
    for (int32_t i = 0; i < list->count; i++) {
        examples->class_start[bw_label_set_index(classes, list->pixels[i].label) + 1]++;
    }
    for (int32_t i = 0; i < classes->count; i++) {
        examples->class_start[i + 1] += examples->class_start[i];
    }
    examples->class_count = classes->count;
    examples->count = list->count;
}

bw_status bw_examples_arrange(const bw_pixel_list *list, int32_t labels[BW_MAX_CLASSES],
                              bw_arena **arena, bw_examples *examples, bw_error *error)
{
    *examples = (bw_examples){.items = bw_arena_zeroed(arena, list->count, sizeof(bw_example))};
    if (!examples->items) {
        return BW_FAIL_MEMORY(error);
    }
    bw_label_set classes = {.capacity = BW_MAX_CLASSES};
    classes.labels = labels;
    count_classes(list, &classes, examples);
    int32_t next[BW_MAX_CLASSES];
    memcpy(next, examples->class_start, sizeof next);
    for (int32_t i = 0; i < list->count; i++) {
        const bw_labelled_pixel *pixel = &list->pixels[i];
        examples->items[next[bw_label_set_index(&classes, pixel->label)]++] = (bw_example){
            .pixel = i, .group = pixel->group, .scene = pixel->scene, .region = pixel->region};
    }
    return BW_OK;
}

static void explain_too_few(const bw_scene *scenes, int32_t scene_count,
                            const bw_label_set *classes, bw_error *error)
{
    char fault[160] = "every labelled pixel is no-data in its cube; label pixels that hold data";
    if (classes->count == 1) {
        snprintf(fault, sizeof fault,
                 "only class %d has valid pixels; label at least two classes (0 is unlabelled)",
                 classes->labels[0]);
    }
    bw_scenes_blame(scenes, scene_count, fault, error);
}

static void standardise(const reader *source, const bw_pixel_list *list,
                        const bw_label_set *classes, const bw_preparation *preparation,
                        const bool *varies, float *spectra, const bw_examples *examples)
{
    const int32_t bands = source->bands->count;
    int32_t next[BW_MAX_CLASSES];
    memcpy(next, examples->class_start, sizeof next);
    for (int32_t i = 0; i < list->count; i++) {
        const bw_labelled_pixel *pixel = &list->pixels[i];
        const int64_t place = next[bw_label_set_index(classes, pixel->label)]++;
        float *spectrum = spectra + place * examples->width;
        read_pixel(source, pixel);
        for (int32_t band = 0; band < bands; band++) {
            const double deviation = source->values[band] - preparation->centre[band];
            spectrum[band] = varies[band] ? (float)(deviation * preparation->scale[band]) : 0;
        }
        memset(spectrum + bands, 0, (size_t)(examples->width - bands) * sizeof *spectrum);
        examples->items[place].spectrum = spectrum;
    }
}

bw_status bw_examples_create(const bw_scene *scenes, int32_t scene_count,
                             const bw_band_choice *bands, bw_pixel_list *list, bw_arena **arena,
                             bw_examples *examples, bw_preparation *preparation, bw_error *error)
{
    const reader source = {scenes, bands, bw_arena_zeroed(arena, bands->count, sizeof(double))};
    double *levels = bw_arena_zeroed(arena, list->count, sizeof *levels);
    preparation->centre = bw_arena_zeroed(arena, bands->count, sizeof(double));
    preparation->scale = bw_arena_zeroed(arena, bands->count, sizeof(double));
    if (!source.values || !levels || !preparation->centre || !preparation->scale) {
        return BW_FAIL_MEMORY(error);
    }
    measure(&source, list, levels, preparation);
    if (list->count > 0) {
        BW_TRY(refuse_fill(&source, list, levels, error));
        preparation->glints = drop_glints(&source, list, levels);
    }
    if (preparation->glints > 0) {
        measure(&source, list, levels, preparation);
    }

    BW_TRY(bw_examples_arrange(list, preparation->labels, arena, examples, error));
    examples->width = (int32_t)bw_round_up(bands->count, BW_LANES);
    const bw_label_set classes = {preparation->labels, examples->class_count, BW_MAX_CLASSES};
    if (classes.count < 2) {
        explain_too_few(scenes, scene_count, &classes, error);
        return BW_ERROR_DATA;
    }
    bool varies[BW_MAX_BANDS];
    if (!finish_scales(preparation, bands->count, list->count, varies)) {
        bw_scenes_blame(scenes, scene_count,
                        "all labelled pixels have the same spectrum in float32; check the cube",
                        error);
        return BW_ERROR_DATA;
    }
    float *spectra = bw_arena_bulk(arena, (int64_t)list->count * examples->width, sizeof *spectra);
    if (!spectra) {
        return BW_FAIL_MEMORY(error);
    }
    standardise(&source, list, &classes, preparation, varies, spectra, examples);
    return BW_OK;
}

bw_status bw_examples_sample(const bw_examples *all, int32_t wanted, int32_t least,
                             bw_arena **arena, bw_examples *sample, bw_error *error)
{
    *sample = *all;
    sample->count = 0;
    sample->items =
        bw_arena_zeroed(arena, wanted + all->class_count * least, sizeof *sample->items);
    if (!sample->items) {
        return BW_FAIL_MEMORY(error);
    }
    for (int32_t c = 0; c < all->class_count; c++) {
        const int64_t size = bw_class_size(all, c);
        const int64_t kept = bw_min(size, bw_max(least, size * wanted / all->count));
        for (int64_t i = 0; i < kept; i++) {
            sample->items[sample->count++] = all->items[all->class_start[c] + i * size / kept];
        }
        sample->class_start[c + 1] = sample->count;
    }
    return BW_OK;
}

bw_status bw_examples_weigh(bw_examples *examples, const int32_t *labels,
                            const bw_train_options *options, bw_error *error)
{
    for (int32_t c = 0; c < examples->class_count; c++) {
        const double even_share = (double)examples->count / examples->class_count;
        examples->weights[c] = options->balanced ? even_share / bw_class_size(examples, c) : 1;
    }
    bool given[BW_MAX_CLASSES] = {false};
    for (int32_t i = 0; i < options->class_weight_count; i++) {
        const bw_class_weight *wanted = &options->class_weights[i];
        int32_t c = 0;
        while (c < examples->class_count && labels[c] != wanted->label) {
            c++;
        }
        if (c == examples->class_count) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "class %d has a weight, but no valid labelled pixel", wanted->label);
        }
        if (given[c] ||
            !(wanted->weight >= BW_MIN_CLASS_WEIGHT && wanted->weight <= BW_MAX_CLASS_WEIGHT)) {
            return BW_FAIL(error, BW_ERROR_ARGUMENT, "class %d needs one weight, from %g to %g",
                           wanted->label, BW_MIN_CLASS_WEIGHT, BW_MAX_CLASS_WEIGHT);
        }
        given[c] = true;
        examples->weights[c] *= wanted->weight;
    }
    return BW_OK;
}
