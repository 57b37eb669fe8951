#include "src/io/labels/legend.h"

#include "host/numbers.h"
#include "src/io/json.h"
#include "src/io/text.h"

#include <string.h>

bool bw_legend_is_map(const bw_raster *raster)
{
    return raster->metadata.classes && raster->metadata.class_count > 0 && raster->bands == 1;
}

static int compare_labels(const void *left, const void *right)
{
    const int32_t a = ((const bw_class *)left)->label, b = ((const bw_class *)right)->label;
    return (a > b) - (a < b);
}

bool bw_legend_sort(bw_class *classes, int32_t count)
{
    qsort(classes, (size_t)count, sizeof *classes, compare_labels);
    for (int32_t i = 1; i < count; i++) {
        if (classes[i].label == classes[i - 1].label) {
            return false;
        }
    }
    return true;
}

static json_t *class_to_json(const bw_class *entry)
{
    const uint8_t *colour = entry->colour;
    json_t *object = json_pack("{s:i}", "label", entry->label);
    if ((entry->name && json_object_set_new(object, "name", bw_json_text(entry->name))) ||
        (entry->has_colour &&
         json_object_set_new(object, "colour",
                             json_pack("[iii]", colour[0], colour[1], colour[2])))) {
        json_decref(object);
        return NULL;
    }
    return object;
}

json_t *bw_legend_to_json(const bw_class *classes, int32_t count)
{
    json_t *list = json_array();
    for (int32_t i = 0; i < count; i++) {
        list = bw_json_append(list, class_to_json(&classes[i]));
    }
    return list;
}

static bool class_from_json(json_t *object, bw_class *entry)
{
    json_int_t label = 0, channels[3] = {0};
    json_t *name = json_object_get(object, "name"), *colour = json_object_get(object, "colour");
    *entry = (bw_class){.name = json_string_value(name)};
    if (json_unpack(json_object_get(object, "label"), "I", &label) || (name && !entry->name) ||
        (colour && json_unpack(colour, "[III!]", &channels[0], &channels[1], &channels[2]))) {
        return false;
    }
    entry->label = (int32_t)label;
    entry->has_colour = colour != NULL;
    bool fits = entry->label == label;
    for (int i = 0; i < 3; i++) {
        entry->colour[i] = (uint8_t)channels[i];
        fits = fits && entry->colour[i] == channels[i];
    }
    return fits;
}

bw_status bw_legend_from_json(const char *path, json_t *list, bw_arena **arena, bw_class *classes,
                              bw_error *error)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!class_from_json(json_array_get(list, i), &classes[i])) {
            return BW_FAIL(error, BW_ERROR_FORMAT,
                           "%s: damaged: entry %zu of its classes is not valid", path, i + 1);
        }
        if (classes[i].name) {
            classes[i].name = bw_arena_format(arena, "%s", classes[i].name);
            if (!classes[i].name) {
                return BW_FAIL_MEMORY(error);
            }
        }
    }
    return BW_OK;
}
