#include "src/io/labels/colour_mask.h"

#include "host/numbers.h"
#include "host/rasters/paging.h"
#include "src/io/labels/legend.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#define NO_COLOUR UINT32_MAX

enum { RUN = 256 };

int32_t bw_colour_set_find(const bw_colour_set *set, uint32_t colour)
{
    for (int32_t i = 0; i < set->count; i++) {
        if (set->colours[i] == colour) {
            return i;
        }
    }
    return -1;
}

bw_status bw_colour_set_parse(const char *list, bw_colour_set *set, bw_error *error)
{
    set->count = 0;
    const bool none = list && strcasecmp(list, "none") == 0;
    for (const char *at = none ? NULL : list; at && *at; at += strspn(at, ", ")) {
        const size_t length = strcspn(at, ", ");
        const char *digits = at + (*at == '#');
        if (length == 5 && strncasecmp(at, "black", length) == 0) {
            digits = "000000";
        } else if (length == 5 && strncasecmp(at, "white", length) == 0) {
            digits = "ffffff";
        }
        if (strspn(digits, "0123456789abcdefABCDEF") != 6 || strcspn(digits, ", ") != 6 ||
            set->count == BW_COUNT(set->colours)) {
            return BW_FAIL(error, BW_ERROR_ARGUMENT,
                           "'%.*s' cannot be an unlabelled colour; give up to %d of black, white "
                           "or six hexadecimal digits, such as 9B9B9B, or else none",
                           (int)length, at, BW_COUNT(set->colours));
        }
        set->colours[set->count++] = (uint32_t)strtoul(digits, NULL, 16);
        at += length;
    }
    return BW_OK;
}

/* A mask while it is indexed. Each pixel of `map` is 0, or 1 + its colour's place in `seen`. */
typedef struct survey {
    const bw_raster *picture;
    bw_raster map;
    bw_colour_set seen;
    uint32_t palette[UINT8_MAX + 1];
} survey;

static void load_palette(survey *state)
{
    for (int32_t index = 0; index <= UINT8_MAX; index++) {
        uint8_t colour[3];
        bw_legend_colour(&state->picture->metadata, index, colour);
        const bool absent = index == bw_raster_no_data(state->picture);
        state->palette[index] = absent ? NO_COLOUR : bw_colour_pack(colour);
    }
}

/* False if the samples are not those of a colour. */
static bool colour_of(const survey *state, double samples[][RUN], int64_t i, uint32_t *colour)
{
    const bw_raster *picture = state->picture;
    const double unit = picture->type == BW_UINT16 && picture->bands > 1 ? 257 : 1;
    uint8_t channels[3] = {0};
    if (picture->bands == 4 && samples[3][i] < 128 * unit) {
        *colour = NO_COLOUR;
        return true;
    }
    for (int64_t band = 0; band < bw_min(picture->bands, 3); band++) {
        const double level = samples[band][i] / unit;
        if (!(level >= 0 && level <= UINT8_MAX) || level != (uint8_t)level) {
            return false;
        }
        channels[band] = (uint8_t)level;
    }
    *colour = picture->bands == 1 ? state->palette[channels[0]] : bw_colour_pack(channels);
    return true;
}

static bw_status index_row(survey *state, int64_t row, bw_error *error)
{
    const bw_raster *picture = state->picture;
    uint8_t *indices = (uint8_t *)state->map.data + row * picture->columns;
    double samples[4][RUN];
    uint32_t colour = NO_COLOUR, previous = NO_COLOUR;
    int32_t place = -1;
    for (int64_t column = 0; column < picture->columns; column++, previous = colour) {
        for (int64_t band = 0; column % RUN == 0 && band < picture->bands; band++) {
            bw_raster_read_run(picture, bw_raster_index(picture, row, column, band),
                               picture->column_stride, bw_min(RUN, picture->columns - column),
                               samples[band]);
        }
        if (!colour_of(state, samples, column % RUN, &colour)) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: it has %" PRId64 " bands that are not 8-bit colours, and a label "
                           "map has one band; check the order of the files",
                           picture->name, picture->bands);
        }
        place = colour == previous ? place : bw_colour_set_find(&state->seen, colour);
        if (place < 0 && colour != NO_COLOUR) {
            if (state->seen.count == BW_COUNT(state->seen.colours)) {
                return BW_FAIL(error, BW_ERROR_DATA,
                               "%s: it has over %d colours, and each would be a class, so it is a "
                               "photograph or was smoothed or saved as JPEG; give a mask with hard "
                               "edges, saved as PNG",
                               picture->name, state->seen.count);
            }
            place = state->seen.count++;
            state->seen.colours[place] = colour;
        }
        indices[column] = (uint8_t)(place + 1);
    }
    return BW_OK;
}

static double channel(uint32_t colour, int index)
{
    return (colour >> 8 * index) & UINT8_MAX;
}

/* Whether a colour lies on the line between two others, but for rounding. */
static bool is_between(uint32_t colour, uint32_t one, uint32_t other)
{
    double along = 0, span = 0, distance = 0;
    for (int i = 0; i < 3; i++) {
        const double step = channel(other, i) - channel(one, i),
                     away = channel(colour, i) - channel(one, i);
        along += away * step;
        span += step * step;
        distance += away * away;
    }
    return along > 0 && along < span && distance - along * along / span <= 3;
}

/* Smoothing that leaves few colours shows as blends of two solid colours that fill no 2 × 2 block
 * themselves. One such colour could be a thinly drawn class. */
static bw_status check_edges(const survey *state, const bw_colour_set *unlabelled, bw_error *error)
{
    const bw_colour_set *seen = &state->seen;
    const int64_t columns = state->map.columns;
    bool solid[BW_MAX_CLASSES + 1] = {false};
    for (int64_t row = 1; row < state->map.rows; row++) {
        const uint8_t *line = (uint8_t *)state->map.data + row * columns, *above = line - columns;
        for (int64_t i = 1; i < columns; i++) {
            solid[line[i]] |=
                line[i] == line[i - 1] && line[i] == above[i] && line[i] == above[i - 1];
        }
        bw_raster_note_row(&state->map);
    }
    for (int32_t i = 0, blends = 0; i < seen->count; i++) {
        bool blended = false;
        for (int32_t pair = 0; !solid[i + 1] && pair < seen->count * seen->count; pair++) {
            const int32_t one = pair / seen->count, other = pair % seen->count;
            blended |= solid[one + 1] && solid[other + 1] &&
                       is_between(seen->colours[i], seen->colours[one], seen->colours[other]);
        }
        if (blended && bw_colour_set_find(unlabelled, seen->colours[i]) < 0 && ++blends == 2) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: its edges are anti-aliased, and each blend, such as %06X, would be "
                           "a class; export or resize the mask without smoothing",
                           state->picture->name, seen->colours[i]);
        }
    }
    return BW_OK;
}

static bw_status describe(survey *state, const bw_colour_set *unlabelled, bw_error *error)
{
    bw_raster *map = &state->map;
    bw_class *classes = bw_arena_zeroed(&map->owned, state->seen.count, sizeof *classes);
    map->name = bw_arena_format(&map->owned, "%s", state->picture->name);
    if (!classes || !map->name) {
        return BW_FAIL_MEMORY(error);
    }
    uint8_t labels[BW_MAX_CLASSES + 1] = {0};
    int32_t count = 0;
    for (int32_t i = 0; i < state->seen.count; i++) {
        const uint32_t colour = state->seen.colours[i];
        if (bw_colour_set_find(unlabelled, colour) < 0) {
            labels[i + 1] = (uint8_t)++count;
            classes[count - 1] = (bw_class){
                .label = count,
                .has_colour = true,
                .colour = {(uint8_t)(colour >> 16), (uint8_t)(colour >> 8), (uint8_t)colour}};
        }
    }
    uint8_t *indices = map->data;
    for (int64_t i = 0; i < map->rows * map->columns; i++) {
        indices[i] = labels[indices[i]];
        bw_raster_note_pixel(map, i);
    }
    map->metadata = (bw_metadata){.classes = classes, .class_count = count};
    return bw_raster_copy_georeference(map, state->picture, error);
}

static bw_status index_picture(survey *state, const bw_colour_set *unlabelled, bw_error *error)
{
    const bw_raster *picture = state->picture;
    BW_TRY(bw_raster_create_within(picture->memory, BW_UINT8, picture->rows, picture->columns, 1,
                                   BW_BSQ, &state->map, error));
    load_palette(state);
    for (int64_t row = 0; row < picture->rows; row++) {
        BW_TRY(index_row(state, row, error));
        bw_raster_note_row(&state->map);
    }
    BW_TRY(check_edges(state, unlabelled, error));
    return describe(state, unlabelled, error);
}

bw_status bw_colour_mask_index(bw_raster *picture, const bw_colour_set *unlabelled, bw_error *error)
{
    survey state = {.picture = picture};
    const bw_status status = index_picture(&state, unlabelled, error);
    bw_raster_release(picture);
    *picture = state.map;
    return status;
}

const bw_class *bw_colour_mask_canvas(const bw_raster *map)
{
    const uint8_t *labels = map->data;
    for (int32_t i = 0; i < map->metadata.class_count; i++) {
        const bw_class *entry = &map->metadata.classes[i];
        const uint32_t colour = bw_colour_pack(entry->colour);
        const int64_t pixels = colour == 0 || colour == 0xffffff ? map->rows * map->columns : 0;
        int64_t count = 0;
        for (int64_t pixel = 0; pixel < pixels; pixel++) {
            count += labels[pixel] == entry->label;
            bw_raster_note_pixel(map, pixel);
        }
        if (2 * count > pixels) {
            return entry;
        }
    }
    return NULL;
}
