/* Turns a tally's counts into each scene's figures, the pool's, and their intervals. */
#include "host/numbers.h"
#include "src/hyperspectral/compare/tally.h"

#include <math.h>

typedef struct scoring {
    const bw_tally *tally;
    bw_label_set set;
    bw_class *classes;
    bw_arena **arena; /* the result's */
    bw_arena *scratch;
    double *room; /* for the AUC, and then for a figure of each scene */
} scoring;

static double ratio(int64_t part, int64_t whole)
{
    return whole ? (double)part / (double)whole : NAN;
}

static bw_status gather_classes(scoring *self, bw_error *error)
{
    for (const bw_tallied_map *map = self->tally->first; map; map = map->next) {
        for (int32_t i = 0; i < map->class_count; i++) {
            if (!bw_label_set_add(&self->set, map->classes[i].label)) {
                return BW_FAIL(error, BW_ERROR_DATA,
                               "%s: over %d different labels with the maps before it; are all "
                               "label maps?",
                               map->name, BW_MAX_COMPARED_CLASSES);
            }
        }
    }
    self->classes = bw_arena_zeroed(self->arena, self->set.count, sizeof *self->classes);
    if (!self->classes) {
        return BW_FAIL_MEMORY(error);
    }
    for (const bw_tallied_map *map = self->tally->first; map; map = map->next) {
        const bw_raster legend = {
            .metadata = {.classes = map->classes, .class_count = map->class_count}};
        for (int32_t i = 0; i < self->set.count; i++) {
            self->classes[i].label = self->set.labels[i];
            BW_TRY(bw_legend_describe(&legend, &self->classes[i], self->arena, error));
        }
    }
    return BW_OK;
}

static void add_counts(const bw_label_set *set, const bw_tallied_map *map, int64_t *confusion)
{
    int32_t places[BW_MAX_COMPARED_CLASSES + 1];
    for (int32_t i = 0; i < map->class_count; i++) {
        places[i] = bw_label_set_index(set, map->classes[i].label);
    }
    places[map->class_count] = set->count;
    const int64_t *count = map->confusion;
    for (int32_t i = 0; i < map->class_count; i++) {
        int64_t *row = confusion + (int64_t)places[i] * (set->count + 1);
        for (int32_t j = 0; j <= map->class_count; j++) {
            row[places[j]] += *count++;
        }
    }
}

static void score_counts(bw_comparison *comparison, bw_class_scores *scores)
{
    const int64_t classes = comparison->class_count, pixels = comparison->pixels;
    int64_t right = 0, true_classes = 0;
    double sensitivities = 0, chance = 0;
    for (int64_t i = 0; i < classes; i++) {
        const int64_t *row = comparison->confusion + i * (classes + 1), hits = row[i];
        int64_t support = row[classes], predicted = 0;
        for (int64_t j = 0; j < classes; j++) {
            support += row[j];
            predicted += comparison->confusion[j * (classes + 1) + i];
        }
        const int64_t others = pixels - support;
        scores[i] = (bw_class_scores){support,
                                      predicted,
                                      {[BW_SENSITIVITY] = ratio(hits, support),
                                       [BW_SPECIFICITY] = ratio(others - predicted + hits, others),
                                       [BW_PRECISION] = ratio(hits, predicted),
                                       [BW_F1] = ratio(2 * hits, support + predicted),
                                       [BW_AUC] = NAN}};
        right += hits;
        chance += (double)support * (double)predicted;
        true_classes += support > 0;
        sensitivities += support > 0 ? ratio(hits, support) : 0;
    }
    chance /= (double)pixels * (double)pixels;
    comparison->wrong_pixels = pixels - right;
    comparison->overall_accuracy = ratio(right, pixels);
    comparison->average_accuracy = sensitivities / (double)true_classes;
    comparison->kappa = chance < 1 ? (comparison->overall_accuracy - chance) / (1 - chance) : NAN;
}

static bw_status score_scene(scoring *self, int32_t scene, bw_comparison *comparison,
                             bw_error *error)
{
    const int64_t classes = self->set.count;
    int64_t *confusion = bw_arena_zeroed(self->arena, classes * (classes + 1), sizeof *confusion);
    bw_class_scores *scores = bw_arena_zeroed(self->arena, classes, sizeof *scores);
    if (!confusion || !scores) {
        return BW_FAIL_MEMORY(error);
    }
    const char *name = NULL;
    for (const bw_tallied_map *map = self->tally->first; map; map = map->next) {
        name = map->scene == scene ? map->name : name;
        if (bw_tallied_in(map, scene)) {
            add_counts(&self->set, map, confusion);
            comparison->pixels += map->pixels;
        }
    }
    comparison->class_count = self->set.count;
    comparison->classes = self->classes;
    comparison->confusion = confusion;
    comparison->scores = scores;
    score_counts(comparison, scores);
    for (int32_t i = 0; i < classes; i++) {
        scores[i].metrics[BW_AUC] =
            bw_tally_auc(self->tally, scene, self->classes[i].label, self->room);
    }
    return bw_arena_keep_text(self->arena, name, &comparison->name) ? BW_OK : BW_FAIL_MEMORY(error);
}

static void find_intervals(bw_accuracy *accuracy, bw_class_intervals *intervals, double *room)
{
    const int32_t count = accuracy->scene_count;
    double *overall = room, *average = overall + count, *kappa = average + count;
    for (int32_t scene = 0; scene < count; scene++) {
        overall[scene] = accuracy->scenes[scene].overall_accuracy;
        average[scene] = accuracy->scenes[scene].average_accuracy;
        kappa[scene] = accuracy->scenes[scene].kappa;
    }
    accuracy->overall_accuracy = bw_interval_of(overall, count, 0);
    accuracy->average_accuracy = bw_interval_of(average, count, 0);
    accuracy->kappa = bw_interval_of(kappa, count, -1);
    for (int32_t i = 0; i < accuracy->pooled.class_count; i++) {
        for (int metric = 0; metric < BW_CLASS_METRICS; metric++) {
            for (int32_t scene = 0; scene < count; scene++) {
                room[scene] = accuracy->scenes[scene].scores[i].metrics[metric];
            }
            intervals[i].metrics[metric] = bw_interval_of(room, count, 0);
        }
    }
    accuracy->intervals = intervals;
}

static bw_status score(scoring *self, bw_accuracy *accuracy, bw_error *error)
{
    BW_TRY(gather_classes(self, error));
    const int32_t count = self->tally->scene_count;
    int64_t room = 3 * (int64_t)count;
    for (const bw_tallied_map *map = self->tally->first; map && map->bands; map = map->next) {
        room += map->pixels;
    }
    self->room = bw_arena_bulk(&self->scratch, room, sizeof *self->room);
    bw_comparison *scenes = bw_arena_zeroed(self->arena, count, sizeof *scenes);
    bw_class_intervals *intervals =
        bw_arena_zeroed(self->arena, self->set.count, sizeof *intervals);
    if (!self->room || !scenes || !intervals) {
        return BW_FAIL_MEMORY(error);
    }
    BW_TRY(score_scene(self, BW_EVERY_SCENE, &accuracy->pooled, error));
    for (int32_t scene = 0; scene < count; scene++) {
        BW_TRY(score_scene(self, scene, &scenes[scene], error));
    }
    accuracy->scenes = scenes;
    accuracy->scene_count = count;
    find_intervals(accuracy, intervals, self->room);
    return BW_OK;
}

bw_status bw_tally_score(const bw_tally *tally, bw_accuracy *accuracy, bw_error *error)
{
    *accuracy = (bw_accuracy){0};
    if (!tally || !tally->first) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "a comparison needs a map and its truth");
    }
    int32_t labels[BW_MAX_COMPARED_CLASSES];
    scoring self = {.tally = tally,
                    .set = {.labels = labels, .capacity = BW_COUNT(labels)},
                    .arena = &accuracy->pooled.owned};
    const bw_status status = score(&self, accuracy, error);
    bw_arena_release(&self.scratch);
    if (status != BW_OK) {
        bw_accuracy_release(accuracy);
    }
    return status;
}

void bw_accuracy_release(bw_accuracy *accuracy)
{
    if (accuracy) {
        bw_comparison_release(&accuracy->pooled);
        *accuracy = (bw_accuracy){0};
    }
}

/* Its own counts are the pool's, so the result takes the tally's memory. */
static bw_status score_only_map(bw_tally *tally, bw_comparison *comparison, bw_error *error)
{
    const bw_tallied_map *map = tally->first;
    bw_class_scores *scores = bw_arena_zeroed(&tally->owned, map->class_count, sizeof *scores);
    if (!scores) {
        return BW_FAIL_MEMORY(error);
    }
    *comparison = (bw_comparison){.pixels = map->pixels,
                                  .class_count = map->class_count,
                                  .classes = map->classes,
                                  .scores = scores,
                                  .confusion = map->confusion};
    bw_arena_merge(&comparison->owned, &tally->owned);
    score_counts(comparison, scores);
    return BW_OK;
}

bw_status bw_compare(const bw_raster *maps, const bw_raster *truths, int32_t pair_count,
                     bw_comparison *comparison, bw_error *error)
{
    bw_tally *tally = NULL;
    bw_accuracy accuracy = {0};
    bw_status status = bw_tally_create(&tally, error);
    for (int32_t i = 0; status == BW_OK && maps && truths && i < pair_count; i++) {
        status = bw_tally_add(tally, &(bw_scored_map){&maps[i], &truths[i], .group = ""}, error);
    }
    if (status == BW_OK) {
        status = tally->first && !tally->first->next
                     ? score_only_map(tally, &accuracy.pooled, error)
                     : bw_tally_score(tally, &accuracy, error);
    }
    bw_tally_destroy(tally);
    *comparison = accuracy.pooled;
    return status;
}

void bw_comparison_release(bw_comparison *comparison)
{
    if (comparison) {
        bw_arena_release(&comparison->owned);
        *comparison = (bw_comparison){0};
    }
}
