/* Which workloads there are. */
#include "host/numbers.h"
#include "src/workloads/workload.h"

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
