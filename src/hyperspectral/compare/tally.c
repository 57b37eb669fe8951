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

static bw_status record_pair(bw_label_pair *pair, const bw_byte_pairs *bytes, bw_label_set *classes,
                             bw_tallied_map *map, bw_error *error)
{
    if (!bytes->counts) {
        return read_pair(pair, classes, map, error);
    }
    for (int32_t actual = 0; actual < bytes->side; actual++) {
        for (int32_t predicted = 0; predicted < bytes->side; predicted++) {
            const int64_t pixels = bytes->counts[actual * bytes->side + predicted];
            if (pixels) {
                record(classes, map, bytes->actual[actual], bytes->predicted[predicted], pixels);
            }
        }
    }
    return BW_OK;
}

static bw_status count_map(const bw_scored_map *scored, bw_tallied_map *map, bw_arena **arena,
                           bw_arena **scratch, bw_error *error)
{
    int32_t labels[BW_MAX_COMPARED_CLASSES];
    bw_label_set set = {.labels = labels, .capacity = BW_MAX_COMPARED_CLASSES};
    bw_label_pair pair;
    BW_TRY(bw_label_pair_open(scored->map, scored->truth, &pair, error));
    bw_byte_pairs bytes;
    BW_TRY(bw_byte_pairs_count(&pair, &bytes, scratch, error));
    BW_TRY(record_pair(&pair, &bytes, &set, map, error));
    if (map->pixels == 0) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: no pixel is labelled, so there is nothing to score (0 is unlabelled)",
                       pair.truth.name);
    }
    map->grouped = scored->group != NULL;
    map->name = bw_arena_format(arena, "%s", scored->group ? scored->group : pair.map.name);
    map->class_count = set.count;
    map->classes = bw_arena_zeroed(arena, set.count, sizeof *map->classes);
    map->confusion =
        bw_arena_zeroed(arena, (int64_t)set.count * (set.count + 1), sizeof *map->confusion);
    if (!map->name || !map->classes || !map->confusion) {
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
    const bw_status status =
        map ? count_map(scored, map, &arena, &scratch, error) : BW_FAIL_MEMORY(error);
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
