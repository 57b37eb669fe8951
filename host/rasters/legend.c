#include "host/rasters/legend.h"

#include "host/numbers.h"
#include "host/rasters/raster.h"

#include <string.h>

static bool has_label(const bw_legend *legend, int32_t label)
{
    for (int32_t i = 0; i < legend->count; i++) {
        if (legend->classes[i].label == label) {
            return true;
        }
    }
    return false;
}

bw_legend bw_legend_of_classes(const bw_class *classes, int32_t count)
{
    bw_legend legend = {.count = count};
    memcpy(legend.classes, classes, (size_t)count * sizeof *classes);
    if (has_label(&legend, 0)) {
        for (legend.no_data = UINT8_MAX; has_label(&legend, legend.no_data);) {
            legend.no_data--;
        }
    }
    legend.type = bw_label_type(legend.classes[0].label, legend.classes[legend.count - 1].label);
    return legend;
}

bw_status bw_legend_describe_map(const bw_legend *legend, bw_raster *map, bw_error *error)
{
    bw_class *classes = bw_arena_copy(&map->owned, legend->classes, legend->count, sizeof *classes);
    bool copied = classes != NULL;
    for (int32_t i = 0; copied && i < legend->count; i++) {
        copied = !classes[i].name ||
                 (classes[i].name = bw_arena_format(&map->owned, "%s", classes[i].name));
    }
    map->metadata.classes = classes;
    map->metadata.class_count = legend->count;
    map->metadata.has_no_data = true;
    map->metadata.no_data = legend->no_data;
    return copied ? BW_OK : BW_FAIL_MEMORY(error);
}

bw_status bw_legend_name_bands(const bw_legend *legend, bw_raster *probabilities, bw_error *error)
{
    bw_arena **arena = &probabilities->owned;
    const char **names = bw_arena_zeroed(arena, legend->count, sizeof *names);
    bool named = names != NULL;
    for (int32_t i = 0; named && i < legend->count; i++) {
        const bw_class *class = &legend->classes[i];
        names[i] = class->name ? bw_arena_format(arena, "%s", class->name)
                               : bw_arena_format(arena, "class %d", class->label);
        named = names[i] != NULL;
    }
    probabilities->metadata.band_names = names;
    return named ? BW_OK : BW_FAIL_MEMORY(error);
}

/* A class at a time, because that runs in vectors and a table look-up doesn't. */
#define FILL(type)                                                                                 \
    for (int64_t first = 0; first < pixels; first += RUN) {                                        \
        typedef type label;                                                                        \
        label *restrict labels = (label *)data + first;                                            \
        const int64_t count = bw_min(RUN, pixels - first);                                         \
        for (int64_t i = 0; i < count; i++) {                                                      \
            labels[i] = (type)no_data;                                                             \
        }                                                                                          \
        for (int32_t plane = 0; plane < legend->count; plane++) {                                  \
            const type change = (type)(legend->classes[plane].label ^ no_data);                    \
            for (int64_t i = 0; i < count; i++) {                                                  \
                labels[i] ^= winners[first + i] == (uint8_t)plane ? change : 0;                    \
            }                                                                                      \
        }                                                                                          \
    }

void bw_legend_apply(const bw_legend *legend, const uint8_t *winners, const bw_raster *map)
{
    enum { RUN = 4096 };
    const int32_t no_data = legend->no_data;
    const int64_t pixels = map->rows * map->columns;
    void *data = map->data;
    if (legend->type == BW_UINT8) {
        FILL(uint8_t)
    } else if (legend->type == BW_UINT16) {
        FILL(uint16_t)
    } else {
        FILL(int32_t)
    }
}
