#include "host/numbers.h"
#include "host/rasters/paging.h"
#include "src/io/labels/label_maps.h"
#include "src/io/labels/legend.h"
#include "src/io/recast.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_LABELS = 4096 };

typedef struct tidier {
    bw_raster *map;
    const bw_colour_set *unlabelled;
    bw_metadata result; /* with the legend so far */
    bw_class *classes;
    int32_t blank;
} tidier;

static bool is_dropped(const tidier *state, const bw_class *entry)
{
    return entry && entry->has_colour && state->unlabelled &&
           bw_colour_set_find(state->unlabelled, bw_colour_pack(entry->colour)) >= 0;
}

static bw_status label_of(tidier *state, double value, int32_t *label, bw_error *error)
{
    const bw_raster *map = state->map;
    *label = state->blank;
    if (!isfinite(value) || value == bw_raster_no_data(map) || value == state->blank) {
        return BW_OK;
    }
    if (value < INT32_MIN || value > INT32_MAX || value != floor(value)) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: %.10g is not a label, which is a whole number of 32 bits; resample "
                       "labels by nearest neighbour",
                       map->name, value);
    }
    if (is_dropped(state, bw_legend_find(&map->metadata, (int32_t)value))) {
        return BW_OK;
    }
    *label = (int32_t)value;
    if (!bw_legend_find(&state->result, *label)) {
        if (state->result.class_count == map->metadata.class_count + MOST_LABELS) {
            return BW_FAIL(error, BW_ERROR_DATA, "%s: over %d different labels; is it a label map?",
                           map->name, MOST_LABELS);
        }
        state->classes[state->result.class_count++] = (bw_class){.label = *label};
    }
    return BW_OK;
}

static bw_status read_labels(tidier *state, const bw_raster *wide, bw_error *error)
{
    int32_t *labels = wide->data;
    const bw_raster *map = state->map;
    double previous = NAN;
    int32_t label = state->blank;
    for (int64_t row = 0; row < map->rows; row++) {
        for (int64_t column = 0; column < map->columns; column++) {
            const double value = bw_raster_sample(map, row, column, 0);
            if (value != previous) {
                BW_TRY(label_of(state, value, &label, error));
            }
            *labels++ = label;
            previous = value;
        }
        bw_raster_note_row(wide);
    }
    return BW_OK;
}

static bw_sample_type narrowest_type(const tidier *state)
{
    int64_t least = state->blank, greatest = state->blank;
    for (int32_t i = 0; i < state->result.class_count; i++) {
        least = bw_min(least, state->classes[i].label);
        greatest = bw_max(greatest, state->classes[i].label);
    }
    return bw_label_type(least, greatest);
}

/* A map in which 0 is a class names another label as no-data. */
static int32_t blank_label(const bw_raster *map)
{
    const double no_data = bw_raster_no_data(map);
    const bool is_label = no_data >= INT32_MIN && no_data <= INT32_MAX && no_data == floor(no_data);
    return is_label && bw_legend_find(&map->metadata, 0) ? (int32_t)no_data : 0;
}

bw_status bw_label_map_tidy(bw_raster *map, const bw_colour_set *unlabelled, bw_error *error)
{
    if (map->bands != 1) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: it has %" PRId64 " bands, and a label map has one", map->name,
                       map->bands);
    }
    const bw_metadata *old = &map->metadata;
    tidier state = {.map = map, .unlabelled = unlabelled, .blank = blank_label(map)};
    state.classes = bw_arena_zeroed(&map->owned, old->class_count + MOST_LABELS, sizeof(bw_class));
    if (!state.classes) {
        return BW_FAIL_MEMORY(error);
    }
    state.result = (bw_metadata){.has_no_data = true,
                                 .no_data = state.blank,
                                 .classes = state.classes,
                                 .georeference = old->georeference};
    for (int32_t i = 0; i < old->class_count; i++) {
        if (old->classes[i].label != state.blank && !is_dropped(&state, &old->classes[i])) {
            state.classes[state.result.class_count++] = old->classes[i];
        }
    }
    bw_raster wide, narrow;
    BW_TRY(bw_raster_create_within(map->memory, BW_INT32, map->rows, map->columns, 1, BW_BSQ, &wide,
                                   error));
    bw_status status = read_labels(&state, &wide, error);
    if (status == BW_OK) {
        bw_legend_sort(state.classes, state.result.class_count);
        wide.name = map->name;
        wide.metadata = state.result;
        status = bw_raster_recast(&wide, (bw_recast){narrowest_type(&state), .interleave = BW_BSQ},
                                  &narrow, error);
    }
    bw_raster_release(&wide);
    BW_TRY(status);
    bw_raster_rest(map);
    bw_arena_merge(&narrow.owned, &map->owned);
    *map = narrow;
    return BW_OK;
}
