/* Reads label maps together, so that a colour has one label in all of them. */
#include "src/io/labels/label_maps.h"

#include "host/numbers.h"
#include "src/io/labels/legend.h"
#include "src/io/labels/palette.h"
#include "src/io/labels/vector_labels.h"
#include "src/io/pictures/picture.h"
#include "src/io/text.h"

#include <bandwise/files.h>

#include <string.h>

typedef struct label_set {
    bw_raster *maps;
    bool *is_mask;
    int32_t count;
    bw_class *known; /* the classes of the maps that are not masks, then the masks' own */
    int32_t known_count;
    bool unlabelled_given;
    bw_raster palette;      /* zeroed if none was given */
    const bw_raster *grids; /* of the last maps */
    int32_t grid_count;
    bw_vector_facts *facts;
    bw_arena *scratch;
} label_set;

static uint32_t shown_colour(const bw_raster *map, int32_t index)
{
    uint8_t colour[3];
    bw_legend_colour(&map->metadata, map->metadata.classes[index].label, colour);
    return bw_colour_pack(colour);
}

static bool is_colour_picture(const bw_raster *raster)
{
    return raster->bands == 3 || raster->bands == 4;
}

/* Whether a colour of one map has another label in the other, and not the same one too. */
static bool disagree(const bw_raster *one, const bw_raster *other)
{
    for (int32_t i = 0; i < one->metadata.class_count; i++) {
        bool same = false, different = false;
        for (int32_t j = 0; j < other->metadata.class_count; j++) {
            const bool alike = shown_colour(one, i) == shown_colour(other, j);
            const bool equal = one->metadata.classes[i].label == other->metadata.classes[j].label;
            same |= alike && equal;
            different |= alike && !equal;
        }
        if (different && !same) {
            return true;
        }
    }
    return false;
}

/* Label tools leave index 0 black for "unlabelled", and programs that merely shrink a colour
 * picture put any colour there, in an order that changes from file to file. */
static bool indices_mean_nothing(const label_set *set)
{
    bool found = false;
    for (int32_t i = 0; i < set->count; i++) {
        const bw_metadata *metadata = &set->maps[i].metadata;
        found |= is_colour_picture(&set->maps[i]) ||
                 (metadata->palette_only && bw_legend_find(metadata, 0));
        for (int32_t j = 0; metadata->palette_only && !found && j < set->count; j++) {
            found = disagree(&set->maps[i], &set->maps[j]);
        }
    }
    return found;
}

static const bw_class *find_colour(const label_set *set, const uint8_t colour[3])
{
    for (int32_t i = 0; i < set->known_count; i++) {
        if (memcmp(set->known[i].colour, colour, sizeof set->known[i].colour) == 0) {
            return &set->known[i];
        }
    }
    return NULL;
}

/* Masks take their labels from the maps that have their own, so those must show which is which. */
static bw_status learn_classes(label_set *set, const bw_raster *map, const bw_raster *mask,
                               bw_error *error)
{
    for (int32_t i = 0; i < map->metadata.class_count; i++) {
        bw_class entry = map->metadata.classes[i];
        bw_legend_colour(&map->metadata, entry.label, entry.colour);
        entry.has_colour = true;
        const bw_class *earlier = find_colour(set, entry.colour);
        if (earlier && earlier->label != entry.label) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: the colour %06X stands for both %d and %d, so the mask %s can't be "
                           "matched; give maps with one legend",
                           map->name, bw_colour_pack(entry.colour), earlier->label, entry.label,
                           mask->name);
        }
        if (!earlier) {
            set->known[set->known_count++] = entry;
        }
    }
    return BW_OK;
}

static bw_status check_related(const label_set *set, const bw_raster *map, const bw_raster *mask,
                               bw_error *error)
{
    for (int32_t i = 0; i < set->count; i++) {
        const bw_metadata *other = &set->maps[i].metadata;
        for (int32_t j = 0; set->is_mask[i] && map->metadata.class_count && j < other->class_count;
             j++) {
            if (find_colour(set, other->classes[j].colour)) {
                return BW_OK;
            }
        }
    }
    return BW_FAIL(
        error, BW_ERROR_DATA,
        "%s: none of its labels has a colour of the mask %s; give it as .png, .tif or "
        ".hdr, which keep colours, or take an indexed mask's numbers with --indexed-labels indices",
        map->name, mask->name);
}

/* Masks also take labels from the palette, where the other maps leave them free. */
static void learn_palette(label_set *set)
{
    const bw_metadata *palette = &set->palette.metadata;
    for (int32_t i = 0; i < palette->class_count; i++) {
        const bw_class *entry = &palette->classes[i];
        const bw_metadata known = {.classes = set->known, .class_count = set->known_count};
        if (entry->label && entry->has_colour && !find_colour(set, entry->colour) &&
            !bw_legend_find(&known, entry->label)) {
            set->known[set->known_count++] = *entry;
        }
    }
}

static bw_colour_set unlabelled_in_masks(const label_set *set, bw_colour_set given)
{
    const bw_class *blank = bw_legend_find(&set->palette.metadata, 0);
    if (blank && blank->has_colour && given.count < BW_COUNT(given.colours)) {
        given.colours[given.count++] = bw_colour_pack(blank->colour);
    }
    return given;
}

static int compare_colours(const void *left, const void *right)
{
    return memcmp(((const bw_class *)left)->colour, ((const bw_class *)right)->colour, 3);
}

/* New colours count on from the highest label, in their own order rather than the files'. */
static bw_status number_colours(label_set *set, const bw_raster *mask, bw_error *error)
{
    const int32_t first = set->known_count;
    int64_t label = 0;
    for (int32_t i = 0; i < first; i++) {
        label = bw_max(label, set->known[i].label);
    }
    for (int32_t i = 0; i < set->count; i++) {
        const bw_metadata *metadata = &set->maps[i].metadata;
        for (int32_t j = 0; set->is_mask[i] && j < metadata->class_count; j++) {
            if (!find_colour(set, metadata->classes[j].colour)) {
                set->known[set->known_count++] = metadata->classes[j];
            }
        }
    }
    if (label + set->known_count - first > INT32_MAX) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s: no labels are left for its colours", mask->name);
    }
    qsort(set->known + first, (size_t)(set->known_count - first), sizeof *set->known,
          compare_colours);
    for (int32_t i = first; i < set->known_count; i++) {
        set->known[i].label = (int32_t)++label;
    }
    return BW_OK;
}

/* Strokes on a blank canvas look like a full map with a large background class, and either guess
 * would spoil a model or a score. Of two colours both must be classes, and so must one that was
 * among the first `named` that a legend or the palette knew. */
static bw_status check_canvases(const label_set *set, int32_t named, bw_error *error)
{
    for (int32_t i = 0; !set->unlabelled_given && set->known_count > 2 && i < set->count; i++) {
        const bw_class *canvas = set->is_mask[i] ? bw_colour_mask_canvas(&set->maps[i]) : NULL;
        if (canvas && find_colour(set, canvas->colour) >= set->known + named) {
            const char *colour = canvas->colour[0] ? "white" : "black";
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: it is mostly %s, which may be a class or the canvas that it was "
                           "painted on; give --unlabelled %s for a canvas, or --unlabelled none",
                           set->maps[i].name, colour, colour);
        }
    }
    return BW_OK;
}

static bw_status relabel(const label_set *set, bw_raster *mask, bw_error *error)
{
    const int32_t count = mask->metadata.class_count;
    bw_class *classes = bw_arena_zeroed(&mask->owned, count, sizeof *classes);
    bool allocated = classes != NULL;
    /* Where 0 is a class, no-data needs a label that none has. */
    int32_t labels[BW_MAX_CLASSES + 1] = {INT32_MIN};
    for (int32_t i = 0; allocated && i < count; i++) {
        classes[i] = *find_colour(set, mask->metadata.classes[i].colour);
        labels[i + 1] = classes[i].label;
        classes[i].name = classes[i].name ? bw_arena_format(&mask->owned, "%s", classes[i].name)
                                          : bw_arena_format(&mask->owned, "#%06X",
                                                            bw_colour_pack(classes[i].colour));
        allocated = classes[i].name != NULL;
    }
    if (!allocated) {
        return BW_FAIL_MEMORY(error);
    }
    BW_TRY(bw_picture_translate(mask, labels, error));
    mask->metadata.classes = classes;
    mask->metadata.has_no_data = true;
    mask->metadata.no_data = labels[0];
    return bw_label_map_tidy(mask, NULL, error);
}

static bw_status match_masks(label_set *set, const bw_raster *mask, bw_error *error)
{
    int64_t room = set->palette.metadata.class_count;
    for (int32_t i = 0; i < set->count; i++) {
        room += set->maps[i].metadata.class_count;
    }
    set->known = bw_arena_zeroed(&set->scratch, room, sizeof *set->known);
    if (!set->known) {
        return BW_FAIL_MEMORY(error);
    }
    for (int32_t i = 0; i < set->count; i++) {
        if (!set->is_mask[i] && set->maps[i].bands == 1) {
            BW_TRY(set->palette.name ? bw_palette_apply_to_map(&set->palette, &set->maps[i], error)
                                     : BW_OK);
            BW_TRY(learn_classes(set, &set->maps[i], mask, error));
            BW_TRY(check_related(set, &set->maps[i], mask, error));
        }
    }
    learn_palette(set);
    const int32_t named = set->known_count;
    BW_TRY(number_colours(set, mask, error));
    BW_TRY(check_canvases(set, named, error));
    for (int32_t i = 0; i < set->count; i++) {
        BW_TRY(set->is_mask[i] ? relabel(set, &set->maps[i], error) : BW_OK);
    }
    return BW_OK;
}

/* Without a field, GDAL is loaded only to explain a failure: the file may be a vector file. */
static bw_status read_map(label_set *set, int32_t index, const char *path,
                          const bw_read_options *options, bw_error *error)
{
    const int32_t place = index - (set->count - set->grid_count);
    const bw_raster *grid = place >= 0 ? &set->grids[place] : NULL;
    bw_raster *map = &set->maps[index];
    bw_vector_facts *facts = &set->facts[index];
    BW_TRY(options->label_field ? bw_vector_read(path, options, grid, map, facts, error) : BW_OK);
    const bw_status status = facts->is_vector ? BW_OK : bw_raster_read(path, options, map, error);
    if (status == BW_OK || options->label_field) {
        return status;
    }
    bw_error cause = {0};
    const bw_status as_vector = bw_vector_read(path, options, grid, map, facts, &cause);
    return facts->is_vector ? BW_FAIL(error, as_vector, "%s", cause.message) : status;
}

static bw_status read_maps(label_set *set, const char *const *paths, const bw_read_options *options,
                           bw_error *error)
{
    bool any_vector = false;
    for (int32_t i = 0; i < set->count; i++) {
        BW_TRY(read_map(set, i, paths[i], options, error));
        any_vector |= set->facts[i].is_vector;
    }
    if (!any_vector && (options->label_field || options->label_layer)) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "%s: it is a raster, so --label-field and --label-layer have no effect",
                       paths[set->count - 1]);
    }
    return bw_vector_maps_number(set->maps, set->facts, set->count, &set->palette, &set->scratch,
                                 error);
}

static bw_status read_set(label_set *set, const char *const *paths, bw_read_options options,
                          bw_error *error)
{
    bw_colour_set unlabelled;
    BW_TRY(bw_colour_set_parse(options.unlabelled, &unlabelled, error));
    BW_TRY(options.palette_name ? bw_palette_read(options.palette_name, &set->palette, error)
                                : BW_OK);
    const bw_colour_set blank_in_masks = unlabelled_in_masks(set, unlabelled);
    set->unlabelled_given = (options.unlabelled && *options.unlabelled) || blank_in_masks.count;
    set->is_mask = bw_arena_zeroed(&set->scratch, set->count, sizeof *set->is_mask);
    set->facts =
        set->facts ? set->facts : bw_arena_zeroed(&set->scratch, set->count, sizeof *set->facts);
    if (!set->is_mask || !set->facts) {
        return BW_FAIL_MEMORY(error);
    }
    options.role = BW_READ_LABELS;
    options.metadata_only = options.apply_alpha = false;
    BW_TRY(read_maps(set, paths, &options, error));
    const bool by_colour = options.palette == BW_PALETTE_COLOURS ||
                           (options.palette == BW_PALETTE_AUTO && indices_mean_nothing(set));
    const bw_raster *mask = NULL;
    for (int32_t i = 0; i < set->count; i++) {
        bw_raster *map = &set->maps[i];
        set->is_mask[i] = is_colour_picture(map) || (map->metadata.palette_only && by_colour);
        if (set->is_mask[i]) {
            BW_TRY(bw_colour_mask_index(map, &blank_in_masks, error));
            mask = mask ? mask : map;
        } else if (map->metadata.palette_only || (unlabelled.count && bw_legend_is_map(map))) {
            BW_TRY(bw_label_map_tidy(map, &unlabelled, error));
        }
    }
    BW_TRY(mask ? match_masks(set, mask, error) : BW_OK);
    return set->palette.name ? bw_palette_apply_to_maps(&set->palette, set->maps, set->count, error)
                             : BW_OK;
}

bw_status bw_label_maps_read(const char *const *paths, int32_t count,
                             const bw_read_options *options, bw_raster *maps, bw_error *error)
{
    return bw_label_maps_read_onto(paths, count, NULL, 0, options, maps, NULL, error);
}

bw_status bw_label_maps_read_onto(const char *const *paths, int32_t count, const bw_raster *grids,
                                  int32_t grid_count, const bw_read_options *options,
                                  bw_raster *maps, bw_vector_facts *facts, bw_error *error)
{
    if (!paths || !maps || count < 1) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "no label map was named");
    }
    if (grid_count < 0 || grid_count > count || (grid_count && !grids)) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "%d grids don't fit %d label maps", grid_count,
                       count);
    }
    if (facts) {
        memset(facts, 0, (size_t)count * sizeof *facts);
    }
    const locale_t locale = bw_locale_enter();
    memset(maps, 0, (size_t)count * sizeof *maps);
    label_set set = {
        .maps = maps, .count = count, .grids = grids, .grid_count = grid_count, .facts = facts};
    const bw_status status = read_set(&set, paths, options ? *options : bw_read_defaults(), error);
    for (int32_t i = 0; status != BW_OK && i < count; i++) {
        bw_raster_release(&maps[i]);
    }
    bw_raster_release(&set.palette);
    bw_arena_release(&set.scratch);
    bw_locale_leave(locale);
    return status;
}
