#include "src/hyperspectral/train/set.h"

#include "host/timing.h"
#include "src/hyperspectral/train/captures.h"

static bw_status check_options(const bw_train_options *options, bw_error *error)
{
    const double cost = options->cost, gamma = options->gamma;
    if (cost != 0 && !(cost >= BW_MIN_COST && cost <= BW_MAX_COST)) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "the cost must be from %g to %g, not %g",
                       BW_MIN_COST, BW_MAX_COST, cost);
    }
    if (options->kernel != BW_SVM_LINEAR && options->kernel != BW_SVM_RBF) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "the kernel to train must be linear or rbf");
    }
    if (gamma != 0 &&
        (options->kernel != BW_SVM_RBF || !(gamma >= BW_MIN_GAMMA && gamma <= BW_MAX_GAMMA))) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "gamma is for the rbf kernel, and must be from %g to %g", BW_MIN_GAMMA,
                       BW_MAX_GAMMA);
    }
    if (options->folds < 2 || options->folds > BW_MAX_FOLDS) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "there must be 2 to %d folds, not %d",
                       BW_MAX_FOLDS, options->folds);
    }
    if ((unsigned)options->filter > BW_FILTER_AUTO) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "unknown filter");
    }
    return BW_OK;
}

bw_status bw_training_set_create(bw_context *context, const bw_scene *scenes, int32_t scene_count,
                                 const bw_train_options *options, bw_arena **arena,
                                 bw_training_set *set, bw_error *error)
{
    if (!scenes || scene_count < 1) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "training needs a labelled scene");
    }
    BW_TRY(check_options(options, error));
    *set = (bw_training_set){.given = scenes, .scenes = scenes, .scene_count = scene_count};
    bw_stage_begin(context, "gather", "host");
    BW_TRY(bw_stage_end(
        context, bw_pixel_list_create(scenes, scene_count, arena, &set->list, error), error));
    BW_TRY(bw_scenes_check_distinct(scenes, &set->list, error));
    return bw_captures_process(context, &set->scenes, scene_count, options, &set->list, arena,
                               &set->preprocessing, error);
}
