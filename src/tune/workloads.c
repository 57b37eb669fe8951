/* Which workloads there are, and which of them bw_tune() runs. */
#include "host/numbers.h"
#include "host/rasters/raster.h"
#include "src/tune/scene.h"

/* NAME stands for bw_NAME_workloads[]. The most valuable come first. */
// clang-format off
#define WORKLOAD_LISTS(LIST)                                                                       \
    LIST(scene)                                                                                    \
    LIST(autoencoder)                                                                              \
    LIST(knn)                                                                                      \
    LIST(face)                                                                                     \
    LIST(training)                                                                                 \
    LIST(terrain_map)                                                                              \
    LIST(terrain_training)                                                                         \
    LIST(route)                                                                                    \
    /* a line for each family of jobs */
// clang-format on

#define DECLARE(name) extern const bw_workload bw_##name##_workloads[];
#define MENTION(name) bw_##name##_workloads,
WORKLOAD_LISTS(DECLARE)
static const bw_workload *const lists[] = {WORKLOAD_LISTS(MENTION)};

const bw_workload *bw_workload_at(int32_t index)
{
    for (int32_t list = 0; list < BW_COUNT(lists); list++) {
        for (const bw_workload *workload = lists[list]; workload->name; workload++) {
            if (index-- == 0) {
                return workload;
            }
        }
    }
    return NULL;
}

bw_status bw_tune(bw_context *context, const bw_tune_options *options, bw_tune_summary *summary,
                  bw_error *error)
{
    const bw_tune_options defaults = bw_tune_defaults();
    options = options ? options : &defaults;
    if (options->cube) {
        bw_own_scene own;
        BW_TRY(bw_own_scene_describe((bw_tune_scene){*options->cube, .model = options->model},
                                     bw_raster_name(options->cube, "the cube"), &own, error));
        return bw_tune_workloads(context, own.workloads, 1, options, summary, error);
    }
    if (options->model) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "tuning with a model needs a cube for it");
    }
    bw_workload tuned[BW_MAX_WORKLOADS];
    int32_t count = 0;
    for (int32_t i = 0; bw_workload_at(i) && count < BW_MAX_WORKLOADS; i++) {
        if (!bw_workload_at(i)->untuned) {
            tuned[count++] = *bw_workload_at(i);
        }
    }
    return bw_tune_workloads(context, tuned, count, options, summary, error);
}
