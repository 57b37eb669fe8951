#include "src/hyperspectral/evaluate/marks.h"

/* The share of the pixels by which a filter must beat KNN. */
static const double CLEAR_GAIN = 0.005;

static const char *name_part(const bw_training_set *set, const bw_split *split, int32_t fold,
                             int32_t scene, bw_arena **arena)
{
    if (set->scene_count == 1) {
        return bw_arena_format(arena, "fold %d", fold + 1);
    }
    const char *name = split->grouped ? set->given[scene].group : set->given[scene].cube->name;
    return name ? name : bw_arena_format(arena, "scene %d", scene + 1);
}

bw_status bw_held_out_create(const bw_training_set *set, const bw_split *split, int32_t fold,
                             int32_t scene, bw_arena **arena, bw_held_out *held_out,
                             bw_error *error)
{
    const bw_raster *labels = set->given[scene].labels;
    const int32_t first = split->scene_start[scene], end = split->scene_start[scene + 1];
    int32_t *truth = bw_arena_zeroed(arena, labels->rows * labels->columns, sizeof *truth);
    *held_out = (bw_held_out){
        .name = name_part(set, split, fold, scene, arena),
        .truth = bw_raster_view(truth, BW_INT32, labels->rows, labels->columns, 1, BW_BSQ),
        .pixels = {bw_arena_bulk(arena, end - first, sizeof(bw_labelled_pixel)), 0},
        .knn_right = bw_arena_zeroed(arena, end - first, sizeof(bool))};
    if (!truth || !held_out->name || !held_out->pixels.pixels || !held_out->knn_right) {
        return BW_FAIL_MEMORY(error);
    }
    held_out->truth.metadata.classes = labels->metadata.classes;
    held_out->truth.metadata.class_count = labels->metadata.class_count;
    for (int32_t i = first; i < end; i++) {
        const bw_labelled_pixel *pixel = &split->list.pixels[i];
        if (split->folds[i] == fold) {
            truth[pixel->row * labels->columns + pixel->column] = pixel->label;
            held_out->pixels.pixels[held_out->pixels.count++] = *pixel;
        }
    }
    return BW_OK;
}

bw_status bw_filter_marks_add(bw_filter_marks *marks, bw_filter filter, const bw_held_out *held_out,
                              const bw_classification *result, bw_error *error)
{
    for (int32_t i = 0; i < held_out->pixels.count; i++) {
        const bw_labelled_pixel *pixel = &held_out->pixels.pixels[i];
        const bool right =
            bw_raster_sample(&result->map, pixel->row, pixel->column, 0) == pixel->label;
        if (filter == BW_FILTER_KNN) {
            held_out->knn_right[i] = right;
        }
        marks->gains[filter] += right - held_out->knn_right[i];
        marks->disputes[filter] += right != held_out->knn_right[i];
    }
    if (!marks->tallies[filter]) {
        BW_TRY(bw_tally_create(&marks->tallies[filter], error));
        bw_tally_limit_threads(marks->tallies[filter], marks->threads);
    }
    const bw_scored_map scored = {.map = &result->map,
                                  .truth = &held_out->truth,
                                  .group = held_out->name,
                                  .probabilities =
                                      result->probabilities.data ? &result->probabilities : NULL};
    return bw_tally_add(marks->tallies[filter], &scored, error);
}

bw_filter bw_filter_marks_choose(const bw_filter_marks *marks, int64_t pixels)
{
    bw_filter best = BW_FILTER_KNN;
    for (bw_filter filter = BW_FILTER_GAUSSIAN; filter < BW_FILTER_COUNT; filter++) {
        const int64_t gain = marks->gains[filter];
        /* Between equal filters, the gain's standard error is the root of the disputes. */
        if (gain > marks->gains[best] && (double)gain > CLEAR_GAIN * (double)pixels &&
            gain * gain > marks->disputes[filter]) {
            best = filter;
        }
    }
    return best;
}

void bw_filter_marks_release(bw_filter_marks *marks)
{
    for (bw_filter filter = 0; filter < BW_FILTER_COUNT; filter++) {
        bw_tally_destroy(marks->tallies[filter]);
    }
}
