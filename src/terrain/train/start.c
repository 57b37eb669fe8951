#include "src/terrain/train/start.h"

#include "host/numbers.h"
#include "host/rasters/raster.h"
#include "host/text.h"
#include "src/models/terrain.h"

/* The resumed model's classes, then the new ones. */
typedef struct roster {
    bw_class classes[2 * BW_MAX_CLASSES];
    int32_t count, old_count;
    int32_t entries[BW_MAX_CLASSES]; /* of the atlas's classes */
} roster;

static bw_metadata legend_of(const bw_class *classes, int32_t count)
{
    return (bw_metadata){.classes = classes, .class_count = count};
}

/* Masks and named features are numbered anew for every command, so their labels say least. */
static int32_t likeness(const bw_class *fresh, const bw_class *old)
{
    if (fresh->name && bw_same_text(fresh->name, old->name)) {
        return 3;
    }
    if (fresh->has_colour && (bw_class_is_from_mask(fresh) || bw_class_is_from_mask(old))) {
        const bw_metadata legend = legend_of(old, 1);
        uint8_t shown[3];
        bw_legend_colour(&legend, old->label, shown);
        return memcmp(shown, fresh->colour, sizeof shown) == 0 ? 2 : 0;
    }
    return fresh->label == old->label && !(fresh->name && old->name);
}

static bw_status add_new_class(roster *list, bw_class entry, const char *name, bw_error *error)
{
    int64_t highest = 0;
    bool taken = false;
    for (int32_t i = 0; i < list->count; i++) {
        highest = bw_max(highest, list->classes[i].label);
        taken |= list->classes[i].label == entry.label;
    }
    if (list->count == BW_MAX_CLASSES || (taken && highest == INT32_MAX)) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s: the model has no room for its new classes", name);
    }
    entry.label = taken ? (int32_t)highest + 1 : entry.label;
    list->classes[list->count++] = entry;
    return BW_OK;
}

static bw_status match_classes(const bw_atlas *atlas, const bw_terrain_model *resumed, roster *list,
                               bw_error *error)
{
    const char *name = bw_raster_name(atlas->scenes->labels, "the labels");
    for (; resumed && list->count < resumed->sizes.classes; list->count++) {
        list->classes[list->count] = resumed->classes[list->count];
    }
    list->old_count = list->count;
    bool any_known = false;
    for (int32_t i = 0; i < atlas->class_count; i++) {
        int32_t best = 0;
        list->entries[i] = list->count;
        for (int32_t old = 0; old < list->old_count; old++) {
            if (likeness(&atlas->classes[i], &list->classes[old]) > best) {
                best = likeness(&atlas->classes[i], &list->classes[old]);
                list->entries[i] = old;
            }
        }
        any_known |= best > 0;
        BW_TRY(best ? BW_OK : add_new_class(list, atlas->classes[i], name, error));
    }
    if (resumed && !any_known && atlas->class_count > 1) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: none of its classes is one of %s; give the earlier labels too, or name "
                       "the classes alike with --palette",
                       name, bw_terrain_model_name(resumed));
    }
    return list->count > 1 ? BW_OK
                           : BW_FAIL(error, BW_ERROR_DATA,
                                     "%s: it has only one class; label at least two", name);
}

/* Outputs are in the order of their labels. */
static int32_t output_of(const roster *list, int32_t entry)
{
    int32_t lower = 0;
    for (int32_t i = 0; i < list->count; i++) {
        lower += list->classes[i].label < list->classes[entry].label;
    }
    return lower;
}

static void copy_unit(const bw_terrain_layer *from, int64_t unit, bw_terrain_layer *to,
                      int64_t place)
{
    const int64_t fan_in = bw_terrain_fan_in(from);
    memcpy(to->weights + place * fan_in, from->weights + unit * fan_in, fan_in * sizeof(float));
    to->biases[place] = from->biases[unit];
}

static void inherit(const bw_terrain_model *resumed, const roster *list, bw_terrain_model *model)
{
    memcpy(model->centre, resumed->centre, sizeof model->centre);
    memcpy(model->scale, resumed->scale, sizeof model->scale);
    for (int32_t i = 0; i < BW_TERRAIN_LAYERS; i++) {
        for (int32_t unit = 0; unit < resumed->layers[i].outputs; unit++) {
            copy_unit(&resumed->layers[i], unit, &model->layers[i],
                      i == BW_TERRAIN_LAST ? output_of(list, unit) : unit);
        }
    }
    for (int32_t i = 0; i < list->old_count; i++) {
        model->thresholds[output_of(list, i)] = resumed->thresholds[i];
    }
}

bw_status bw_terrain_start(bw_atlas *atlas, const bw_terrain_train_options *options,
                           bw_terrain_model **model, bw_terrain_fit *fit, bw_error *error)
{
    const bw_terrain_model *resumed = options->resume;
    bw_terrain_sizes sizes = resumed ? resumed->sizes
                                     : (bw_terrain_sizes){atlas->channels, options->first_maps,
                                                          options->second_maps, options->hidden, 0};
    if (resumed && sizes.channels != atlas->channels) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s: it has %d bands, but %s was trained on %d",
                       bw_raster_name(atlas->scenes->cube, "the image"), atlas->channels,
                       bw_terrain_model_name(resumed), sizes.channels);
    }
    roster list = {0};
    BW_TRY(match_classes(atlas, resumed, &list, error));
    sizes.classes = list.count;
    BW_TRY(bw_terrain_model_create(&sizes, options->seed, model, error));
    (*model)->targets = resumed ? resumed->targets : options->targets;
    for (int32_t i = 0; i < list.count; i++) {
        bw_class *entry = &(*model)->classes[output_of(&list, i)];
        *entry = list.classes[i];
        fit->classes[output_of(&list, i)].is_new = resumed && i >= list.old_count;
        if (!bw_arena_keep_text(&(*model)->owned, list.classes[i].name, &entry->name)) {
            return BW_FAIL_MEMORY(error);
        }
    }
    for (int32_t i = 0; i < atlas->class_count; i++) {
        atlas->outputs[i] = (uint8_t)output_of(&list, list.entries[i]);
    }
    for (int32_t i = 0; i < list.old_count; i++) {
        atlas->resumed_outputs[i] = (uint8_t)output_of(&list, i);
    }
    if (resumed) {
        inherit(resumed, &list, *model);
    }
    return BW_OK;
}
