/* Finds a palette, and lays it over the classes of a model or of label maps. */
#include "src/io/labels/palette.h"

#include "host/numbers.h"
#include "src/io/labels/label_maps.h"
#include "src/io/text.h"
#include "src/models/svm.h"

#include <bandwise/files.h>
#include <bandwise/palette.h>

#include <strings.h>
#include <unistd.h>

static const bw_class helicoid[] = {
    {0, NULL, true, {255, 255, 255}},   {1, "healthy", true, {0, 255, 0}},
    {2, "tumour", true, {255, 0, 0}},   {3, "hypervascularised", true, {0, 0, 255}},
    {4, "background", true, {0, 0, 0}},
};

bw_status bw_palette_read(const char *name, bw_raster *palette, bw_error *error)
{
    *palette = (bw_raster){.name = name};
    if (strcasecmp(name, "helicoid") == 0) {
        palette->metadata = (bw_metadata){.classes = helicoid, .class_count = BW_COUNT(helicoid)};
        return BW_OK;
    }
    if (!*bw_path_extension(name) && access(name, F_OK) != 0) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "there is no palette '%s'; give helicoid, a .csv file or a label map", name);
    }
    bw_read_options options = bw_read_defaults();
    options.unlabelled = "none"; /* a mask lends every colour, whatever its share */
    BW_TRY(strcasecmp(bw_path_extension(name), ".csv") == 0
               ? bw_palette_read_table(palette, error)
               : bw_label_maps_read(&name, 1, &options, palette, error));
    if (palette->metadata.class_count == 0) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: it has no class names or colours; a palette is a .csv file of label, "
                       "name and colour, or a label map with a legend",
                       name);
    }
    return BW_OK;
}

static const bw_class *find_entry(const bw_metadata *palette, const bw_class *own)
{
    const bw_class *entry = bw_legend_find(palette, own->label);
    if (!bw_class_is_from_mask(own)) {
        return entry;
    }
    for (int32_t i = 0; i < palette->class_count; i++) {
        if (palette->classes[i].has_colour &&
            bw_colour_pack(palette->classes[i].colour) == bw_colour_pack(own->colour)) {
            return &palette->classes[i];
        }
    }
    return entry && !entry->has_colour ? entry : NULL;
}

typedef struct matches {
    int32_t count;
    const bw_class *missed; /* the first class that the palette lacks */
} matches;

static bw_status apply(const bw_raster *palette, bw_class *classes, int32_t count, bw_arena **arena,
                       matches *found, bw_error *error)
{
    for (bw_class *own = classes; own < classes + count; own++) {
        const bw_class *entry = find_entry(&palette->metadata, own);
        if (!entry) {
            found->missed = found->missed ? found->missed : own;
            continue;
        }
        found->count++;
        if (entry->has_colour) {
            own->has_colour = true;
            memcpy(own->colour, entry->colour, sizeof own->colour);
        }
        if (entry->name && !bw_arena_keep_text(arena, entry->name, &own->name)) {
            return BW_FAIL_MEMORY(error);
        }
    }
    return BW_OK;
}

static bw_status check_matches(const bw_raster *palette, const char *owner, matches found,
                               bw_error *error)
{
    if (found.count || !found.missed) {
        return BW_OK;
    }
    if (bw_class_is_from_mask(found.missed)) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: this palette has none of the mask colours of %s, such as %s; give one "
                       "that lists them",
                       palette->name, owner, found.missed->name);
    }
    return BW_FAIL(error, BW_ERROR_DATA,
                   "%s: this palette has none of the labels of %s, such as %d; give one that "
                   "lists them",
                   palette->name, owner, found.missed->label);
}

static bw_status apply_to_map(const bw_raster *palette, bw_raster *map, matches *found,
                              bw_error *error)
{
    BW_TRY(bw_label_map_tidy(map, NULL, error));
    /* Tidying gave the map classes of its own. */
    return apply(palette, (bw_class *)map->metadata.classes, map->metadata.class_count, &map->owned,
                 found, error);
}

bw_status bw_palette_apply_to_map(const bw_raster *palette, bw_raster *map, bw_error *error)
{
    return apply_to_map(palette, map, &(matches){0}, error);
}

bw_status bw_palette_apply_to_maps(const bw_raster *palette, bw_raster *maps, int32_t count,
                                   bw_error *error)
{
    matches found = {0};
    for (bw_raster *map = maps; map < maps + count; map++) {
        BW_TRY(apply_to_map(palette, map, &found, error));
    }
    return check_matches(palette, count == 1 ? maps->name : "the label maps", found, error);
}

static bw_status apply_to_model(const char *name, bw_raster *palette, bw_model *model,
                                bw_error *error)
{
    matches found = {0};
    BW_TRY(bw_palette_read(name, palette, error));
    BW_TRY(apply(palette, model->classes, model->class_count, &model->owned, &found, error));
    return check_matches(palette, bw_model_name(model), found, error);
}

bw_status bw_model_apply_palette(bw_model *model, const char *palette_name, bw_error *error)
{
    if (!model || !palette_name) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "a model and a palette are needed");
    }
    const locale_t locale = bw_locale_enter();
    bw_raster palette;
    const bw_status status = apply_to_model(palette_name, &palette, model, error);
    bw_raster_release(&palette);
    bw_locale_leave(locale);
    return status;
}
