#include "host/rasters/legend.h"

#include "host/numbers.h"
#include "host/rasters/raster.h"

bw_class *bw_classes_copy(bw_arena **arena, const bw_class *classes, int32_t count)
{
    bw_class *copy = bw_arena_copy(arena, classes, count, sizeof *classes);
    for (int32_t i = 0; copy && i < count; i++) {
        if (!bw_arena_keep_text(arena, classes[i].name, &copy[i].name)) {
            return NULL;
        }
    }
    return copy;
}

/* 0, or if that is a class, the first free label from 255 down. */
static int32_t free_label(const bw_class *classes, int32_t count)
{
    const bw_metadata all = {.classes = classes, .class_count = count};
    int32_t label = bw_legend_find(&all, 0) ? UINT8_MAX : 0;
    for (int32_t i = count - 1; i >= 0; i--) {
        label -= classes[i].label == label;
    }
    return label;
}

bw_status bw_legend_create(bw_legend *legend, const bw_class *classes, int32_t count,
                           bw_arena **arena, bw_error *error)
{
    const int32_t no_data = free_label(classes, count);
    *legend =
        (bw_legend){count, bw_classes_copy(arena, classes, count), no_data,
                    bw_label_type(bw_min(classes[0].label, no_data), classes[count - 1].label)};
    return legend->classes ? BW_OK : BW_FAIL_MEMORY(error);
}

bw_status bw_legend_describe_map(const bw_legend *legend, bw_raster *map, bw_error *error)
{
    map->metadata.classes = bw_classes_copy(&map->owned, legend->classes, legend->count);
    map->metadata.class_count = legend->count;
    map->metadata.has_no_data = true;
    map->metadata.no_data = legend->no_data;
    return map->metadata.classes ? BW_OK : BW_FAIL_MEMORY(error);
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
