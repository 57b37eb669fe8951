/* Counts each map's pixels by their true and predicted class. */
#include "src/hyperspectral/compare/tally.h"

#include "host/text.h"

#include <math.h>
#include <stdlib.h>

bw_status bw_label_pair_open(const bw_raster *map, const bw_raster *truth, bw_label_pair *pair,
                             bw_error *error)
{
    BW_TRY(bw_labels_open(map, "the map", truth, "the truth", &pair->map, error));
    BW_TRY(bw_labels_open(truth, "the truth", map, "the map", &pair->truth, error));
    BW_TRY(bw_legends_check(map, pair->map.name, truth, pair->truth.name, error));
    pair->map.zero_is_class = bw_legend_find(&map->metadata, 0) && bw_raster_no_data(map) != 0;
    /* Many legends list 0 as "unclassified", so in a truth that alone doesn't make it a class. */
    const double no_data = bw_raster_no_data(truth);
    pair->truth.zero_is_class = (pair->map.zero_is_class || no_data == BW_TABLE_NO_LABEL) &&
                                bw_legend_find(&truth->metadata, 0) && !isnan(no_data);
    return BW_OK;
}

bw_status bw_label_pair_read(bw_label_pair *pair, int64_t first, bw_error *error)
{
    BW_TRY(bw_labels_read(&pair->map, first, pair->predicted, &pair->count, error));
    return bw_labels_read(&pair->truth, first, pair->actual, &pair->count, error);
}

/* Counts so many pixels that are alike. False if there are too many classes. */
static bool record(bw_label_set *classes, bw_tallied_map *map, int64_t actual, int64_t predicted,
                   int64_t pixels)
{
    const bool no_data = predicted == BW_UNLABELLED;
    if (actual == BW_UNLABELLED) {
        return true;
    }
    if (!map->confusion) {
        map->pixels += pixels;
        return bw_label_set_add(classes, (int32_t)actual) &&
               (no_data || bw_label_set_add(classes, (int32_t)predicted));
    }
    const int64_t row = bw_label_set_index(classes, (int32_t)actual);
    const int32_t column =
        no_data ? classes->count : bw_label_set_index(classes, (int32_t)predicted);
    map->confusion[row * (classes->count + 1) + column] += pixels;
    return true;
}

/* A pair is read twice: to learn the classes, and then to fill the confusion matrix. */
static bw_status read_pair(bw_label_pair *pair, bw_label_set *classes, bw_tallied_map *map,
                           bw_error *error)
{
    const int64_t pixels = pair->map.raster->rows * pair->map.raster->columns;
    const int64_t *actual = pair->actual, *predicted = pair->predicted;
    for (int64_t first = 0; first < pixels; first += pair->count) {
        BW_TRY(bw_label_pair_read(pair, first, error));
        for (int64_t i = 0, end = 1; i < pair->count; i = end++) {
            while (end < pair->count && actual[end] == actual[i] &&
                   predicted[end] == predicted[i]) {
                end++;
            }
            if (!record(classes, map, actual[i], predicted[i], end - i)) {
                return BW_FAIL(error, BW_ERROR_DATA,
                               "%s and %s: over %d different labels; are both label maps?",
                               pair->map.name, pair->truth.name, BW_MAX_COMPARED_CLASSES);
            }
        }
    }
    return BW_OK;
}

/* Both do for counted bytes what read_pair() does for pixels. Bytes are too few to fill the set. */
static void learn_from_bytes(const bw_byte_pairs *bytes, bw_label_set *classes, bw_tallied_map *map)
{
    const int64_t side = bytes->side;
    uint32_t predictions[UINT8_MAX + 1] = {0};
    for (int64_t actual = 0; actual < side; actual++) {
        const uint32_t *counts = bytes->counts + actual * side;
        uint32_t pixels = 0;
        for (int64_t i = 0, end = bytes->actual[actual] == BW_UNLABELLED ? 0 : side; i < end; i++) {
            pixels += counts[i];
            predictions[i] |= counts[i];
        }
        if (pixels) {
            record(classes, map, bytes->actual[actual], BW_UNLABELLED, pixels);
        }
    }
    for (int64_t i = 0; i < side; i++) {
        if (predictions[i] && bytes->predicted[i] != BW_UNLABELLED) {
            bw_label_set_add(classes, (int32_t)bytes->predicted[i]);
        }
    }
}

static void fill_from_bytes(const bw_byte_pairs *bytes, const bw_label_set *classes,
                            bw_tallied_map *map)
{
    const int64_t side = bytes->side;
    /* A byte that is no class has no pixels, so any column will do. */
    int32_t columns[UINT8_MAX + 1];
    for (int64_t i = 0; i < side; i++) {
        const int64_t label = bytes->predicted[i];
        columns[i] =
            label == BW_UNLABELLED ? classes->count : bw_label_set_index(classes, (int32_t)label);
    }
    for (int64_t actual = 0; actual < side; actual++) {
        const int64_t label = bytes->actual[actual];
        const int64_t row = bw_label_set_index(classes, (int32_t)label);
        if (row < classes->count && classes->labels[row] == label) {
            for (int64_t i = 0; i < side; i++) {
                map->confusion[row * (classes->count + 1) + columns[i]] +=
                    bytes->counts[actual * side + i];
            }
        }
    }
}

static bw_status record_pair(bw_label_pair *pair, const bw_byte_pairs *bytes, bw_label_set *classes,
                             bw_tallied_map *map, bw_error *error)
{
    if (!bytes->counts) {
        return read_pair(pair, classes, map, error);
    }
    if (map->confusion) {
        fill_from_bytes(bytes, classes, map);
    } else {
        learn_from_bytes(bytes, classes, map);
    }
    return BW_OK;
}

static bw_status count_map(const bw_scored_map *scored, int32_t threads, bw_tallied_map *map,
                           bw_arena **arena, bw_arena **scratch, bw_error *error)
{
    int32_t labels[BW_MAX_COMPARED_CLASSES];
    bw_label_set set = {.labels = labels, .capacity = BW_MAX_COMPARED_CLASSES};
    bw_label_pair pair;
    BW_TRY(bw_label_pair_open(scored->map, scored->truth, &pair, error));
    bw_byte_pairs bytes;
    BW_TRY(bw_byte_pairs_count(&pair, threads, &bytes, scratch, error));
    BW_TRY(record_pair(&pair, &bytes, &set, map, error));
    if (map->pixels == 0) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: no pixel is labelled, so there is nothing to score (0 is unlabelled)",
                       pair.truth.name);
    }
    map->grouped = scored->group != NULL;
    map->class_count = set.count;
    map->classes = bw_arena_zeroed(arena, set.count, sizeof *map->classes);
    map->confusion =
        bw_arena_zeroed(arena, (int64_t)set.count * (set.count + 1), sizeof *map->confusion);
    if (!map->classes || !map->confusion ||
        !bw_arena_keep_text(arena, scored->group ? scored->group : pair.map.name, &map->name)) {
        return BW_FAIL_MEMORY(error);
    }
    for (int32_t i = 0; i < set.count; i++) {
        map->classes[i].label = labels[i];
        BW_TRY(bw_legend_describe(scored->truth, &map->classes[i], arena, error));
        BW_TRY(bw_legend_describe(scored->map, &map->classes[i], arena, error));
    }
    BW_TRY(record_pair(&pair, &bytes, &set, map, error));
    return scored->probabilities ? bw_tally_keep_probabilities(scored, &pair, map, arena, error)
                                 : BW_OK;
}

static void append(bw_tally *tally, bw_tallied_map *map)
{
    const bw_tallied_map *fellow = map->grouped ? tally->first : NULL;
    while (fellow && !(fellow->grouped && bw_same_text(fellow->name, map->name))) {
        fellow = fellow->next;
    }
    map->scene = fellow ? fellow->scene : tally->scene_count++;
    *(tally->last ? &tally->last->next : &tally->first) = map;
    tally->last = map;
}

bw_status bw_tally_create(bw_tally **tally, bw_error *error)
{
    *tally = calloc(1, sizeof **tally);
    return *tally ? BW_OK : BW_FAIL_MEMORY(error);
}

void bw_tally_limit_threads(bw_tally *tally, int32_t threads)
{
    tally->threads = threads;
}

bw_status bw_tally_add(bw_tally *tally, const bw_scored_map *scored, bw_error *error)
{
    if (!tally || !scored || !scored->map || !scored->truth) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "a comparison needs a map and its truth");
    }
    if (tally->first && !tally->first->bands != !scored->probabilities) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "%s: give probabilities for all maps or for none",
                       bw_raster_name(scored->map, "the map"));
    }
    bw_arena *arena = NULL, *scratch = NULL;
    bw_tallied_map *map = bw_arena_zeroed(&arena, 1, sizeof *map);
    const bw_status status = map ? count_map(scored, tally->threads, map, &arena, &scratch, error)
                                 : BW_FAIL_MEMORY(error);
    if (status == BW_OK) {
        append(tally, map);
        bw_arena_merge(&tally->owned, &arena);
    }
    bw_arena_release(&scratch);
    bw_arena_release(&arena);
    return status;
}

void bw_tally_destroy(bw_tally *tally)
{
    if (tally) {
        bw_arena_release(&tally->owned);
        free(tally);
    }
}
