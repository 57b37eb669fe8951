#include "src/models/terrain.h"
#include "host/arena.h"
#include "host/numbers.h"
#include "host/rasters/legend.h"
#include "host/rasters/raster.h"

#include <math.h>

bw_terrain_sizes bw_terrain_default_sizes(void)
{
    return (bw_terrain_sizes){
        .channels = 3, .first_maps = 6, .second_maps = 50, .hidden = 100, .classes = 2};
}

const char *bw_terrain_targets_name(bw_terrain_targets targets)
{
    static const char *const names[] = {"centre", "present"};
    return (unsigned)targets <= BW_TERRAIN_PRESENT ? names[targets] : NULL;
}

bw_status bw_terrain_check_sizes(const char *name, const bw_terrain_sizes *sizes, bw_error *error)
{
    const struct {
        const char *what;
        int32_t count, least, most;
    } limits[] = {
        {"channels", sizes->channels, 3, BW_TERRAIN_MAX_CHANNELS},
        {"maps in its first layer", sizes->first_maps, 1, BW_TERRAIN_MAX_FIRST_MAPS},
        {"maps in its second layer", sizes->second_maps, 1, BW_TERRAIN_MAX_SECOND_MAPS},
        {"hidden units", sizes->hidden, 1, BW_TERRAIN_MAX_HIDDEN},
        {"classes", sizes->classes, 2, BW_MAX_CLASSES},
    };
    for (int32_t i = 0; i < BW_COUNT(limits); i++) {
        if (limits[i].count < limits[i].least || limits[i].count > limits[i].most) {
            return BW_FAIL(error, BW_ERROR_DATA, "%s: a terrain model needs %d to %d %s, not %d",
                           name, limits[i].least, limits[i].most, limits[i].what, limits[i].count);
        }
    }
    return BW_OK;
}

/* LeCun's rule for this activation: uniform, with a variance of 1 over the fan-in. */
static bool create_layer(bw_terrain_layer *layer, uint64_t *random, bw_arena **arena)
{
    const int64_t count = layer->outputs * bw_terrain_fan_in(layer);
    const double reach = sqrt(3 / (double)bw_terrain_fan_in(layer));
    layer->weights = bw_arena_zeroed(arena, count, sizeof(float));
    layer->biases = bw_arena_zeroed(arena, layer->outputs, sizeof(float));
    for (int64_t i = 0; layer->weights && i < count; i++) {
        layer->weights[i] = (float)(reach * (2 * bw_random_unit(random) - 1));
    }
    return layer->weights && layer->biases;
}

bw_status bw_terrain_model_create(const bw_terrain_sizes *sizes, uint64_t seed,
                                  bw_terrain_model **model, bw_error *error)
{
    *model = NULL;
    BW_TRY(bw_terrain_check_sizes("the model", sizes, error));
    bw_terrain_model made = {.sizes = *sizes, .scale = {1, 1, 1, 1}};
    bool whole = true;
    for (int32_t i = 0; i < BW_TERRAIN_LAYERS; i++) {
        made.layers[i] = (bw_terrain_layer){.outputs = bw_terrain_width(sizes, i + 1),
                                            .inputs = bw_terrain_width(sizes, i),
                                            .side = i == BW_TERRAIN_LAST ? 1 : BW_TERRAIN_KERNEL};
        whole &= create_layer(&made.layers[i], &seed, &made.owned);
    }
    made.classes = bw_arena_zeroed(&made.owned, sizes->classes, sizeof *made.classes);
    made.thresholds = bw_arena_zeroed(&made.owned, sizes->classes, sizeof(float));
    bw_terrain_model *home = bw_arena_zeroed(&made.owned, 1, sizeof *home);
    if (!whole || !made.classes || !made.thresholds || !home) {
        bw_arena_release(&made.owned);
        return BW_FAIL_MEMORY(error);
    }
    for (int32_t i = 0; i < sizes->classes; i++) {
        made.classes[i].label = i + 1;
    }
    *home = made;
    *model = home;
    return BW_OK;
}

static bw_status check_kept(const bw_terrain_model *model, int32_t count, bw_error *error)
{
    return count >= 0 && count <= BW_TERRAIN_MAX_KEPT
               ? BW_OK
               : BW_FAIL(error, BW_ERROR_DATA, "%s: a terrain model keeps 0 to %d tiles, not %d",
                         bw_terrain_model_name(model), BW_TERRAIN_MAX_KEPT, count);
}

bw_status bw_terrain_allocate_kept(bw_terrain_model *model, int32_t count, bw_error *error)
{
    BW_TRY(check_kept(model, count, error));
    model->kept =
        bw_arena_zeroed(&model->owned, count * bw_terrain_kept_length(model), sizeof *model->kept);
    model->kept_count = count;
    return model->kept ? BW_OK : BW_FAIL_MEMORY(error);
}

bw_status bw_terrain_model_copy(const bw_terrain_model *model, bw_terrain_model **copy,
                                bw_error *error)
{
    bw_terrain_model made = *model;
    made.name = NULL;
    made.owned = NULL;
    bw_arena **arena = &made.owned;
    const int32_t classes = model->sizes.classes;
    made.classes = bw_classes_copy(arena, model->classes, classes);
    bool whole = made.classes &&
                 BW_ARENA_KEEP(arena, model->thresholds, classes, made.thresholds) &&
                 BW_ARENA_KEEP(arena, model->kept,
                               model->kept_count * bw_terrain_kept_length(model), made.kept);
    for (int32_t i = 0; whole && i < BW_TERRAIN_LAYERS; i++) {
        const bw_terrain_layer *layer = &model->layers[i];
        whole = BW_ARENA_KEEP(arena, layer->weights, layer->outputs * bw_terrain_fan_in(layer),
                              made.layers[i].weights) &&
                BW_ARENA_KEEP(arena, layer->biases, layer->outputs, made.layers[i].biases);
    }
    *copy = whole ? bw_arena_zeroed(arena, 1, sizeof made) : NULL;
    if (!*copy) {
        bw_arena_release(arena);
        return BW_FAIL_MEMORY(error);
    }
    **copy = made;
    return BW_OK;
}

static bool all_within(const float *values, int64_t count, float limit)
{
    bool within = true;
    for (int64_t i = 0; i < count; i++) {
        within &= fabsf(values[i]) < limit;
    }
    return within;
}

static bw_status check_finite(const bw_terrain_model *model, const float *values, int64_t count,
                              bw_error *error)
{
    return all_within(values, count, INFINITY)
               ? BW_OK
               : BW_FAIL(error, BW_ERROR_DATA, "%s: it holds NaN or infinity",
                         bw_terrain_model_name(model));
}

/* Sizes, labels and scaling. The layers take longer to check than a small image to classify. */
static bw_status check_outline(const bw_terrain_model *model, bw_error *error)
{
    if (!model) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "no model was given");
    }
    const char *name = bw_terrain_model_name(model);
    BW_TRY(bw_terrain_check_sizes(name, &model->sizes, error));
    BW_TRY(check_kept(model, model->kept_count, error));
    for (int32_t i = 1; i < model->sizes.classes; i++) {
        if (model->classes[i].label <= model->classes[i - 1].label) {
            return BW_FAIL(error, BW_ERROR_DATA, "%s: its labels are not in ascending order", name);
        }
    }
    BW_TRY(check_finite(model, model->centre, model->sizes.channels, error));
    return check_finite(model, model->scale, model->sizes.channels, error);
}

bw_status bw_terrain_model_check(const bw_terrain_model *model, bw_error *error)
{
    BW_TRY(check_outline(model, error));
    for (int32_t i = 0; i < BW_TERRAIN_LAYERS; i++) {
        const bw_terrain_layer *layer = &model->layers[i];
        BW_TRY(
            check_finite(model, layer->weights, layer->outputs * bw_terrain_fan_in(layer), error));
        BW_TRY(check_finite(model, layer->biases, layer->outputs, error));
    }
    const char *name = bw_terrain_model_name(model);
    if (!all_within(model->thresholds, model->sizes.classes, 1)) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s: a threshold is not between -1 and 1", name);
    }
    if (!bw_terrain_targets_name(model->targets)) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s: its targets are not centre or present", name);
    }
    return BW_OK;
}

/* The root mean square of the values that it was trained on, in its largest channel. */
static double usual_size(const bw_terrain_model *model)
{
    double size = 0;
    for (int32_t i = 0; i < model->sizes.channels; i++) {
        size = fmax(size, hypotf(model->centre[i], model->scale[i] != 0 ? 1 / model->scale[i] : 0));
    }
    return size;
}

/* Units differ by a factor of about 256, and light by far less. */
bw_status bw_terrain_check_units(const bw_terrain_model *model, const bw_raster *image,
                                 bw_error *error)
{
    enum { GRID = 16, LARGER = 32, SMALLER = 64 };
    static const int32_t bands[BW_TERRAIN_MAX_CHANNELS] = {0, 1, 2, 3};
    BW_TRY(check_outline(model, error));
    BW_TRY(bw_raster_check(image, "the image", error));
    const int32_t channels = model->sizes.channels;
    if (image->bands != channels) {
        return BW_OK; /* a plan says what is wrong */
    }
    const double usual = usual_size(model);
    double greatest = 0, values[BW_TERRAIN_MAX_CHANNELS];
    int32_t valid = 0, large = 0;
    for (int64_t i = 0; i < (int64_t)GRID * GRID; i++) {
        if (bw_raster_read_pixel(image, (2 * (i / GRID) + 1) * image->rows / GRID / 2,
                                 (2 * (i % GRID) + 1) * image->columns / GRID / 2, bands, channels,
                                 values)) {
            for (int32_t channel = 0; channel < channels; channel++, valid++) {
                greatest = fmax(greatest, fabs(values[channel]));
                large += fabs(values[channel]) > LARGER * usual;
            }
        }
    }
    const bool just_dark = image->type == BW_UINT8 && !image->metadata.gains && usual <= UINT8_MAX;
    if (4 * large > valid || (greatest > 0 && greatest < usual / SMALLER && !just_dark)) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: its values reach %g, but %s is for values of about %.5g; convert the "
                       "images to the same units, or name a fill value with --no-data",
                       bw_raster_name(image, "the image"), greatest, bw_terrain_model_name(model),
                       usual);
    }
    return BW_OK;
}

void bw_terrain_model_destroy(bw_terrain_model *model)
{
    if (model) {
        bw_arena_release(&model->owned);
    }
}
