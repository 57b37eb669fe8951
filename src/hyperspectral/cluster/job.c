#include "src/hyperspectral/cluster/partition.h"

#include "host/job.h"
#include "host/rasters/legend.h"
#include "host/rasters/paging.h"
#include "host/rasters/raster.h"
#include "host/rasters/result.h"
#include "host/timing.h"
#include "src/autoencoder/jobs.h"
#include "src/hyperspectral/cluster/codes.h"
#include "src/ops/common/probe.h"

#include <string.h>

struct bw_clusterer {
    bw_plan plan;
    bw_cube cube;
    bw_probe probe;
    bw_partition partition;
    bw_code_classes by_codes; /* in place of the three above, if it has an encoder */
    bw_legend legend;
};

typedef struct order {
    const bw_raster *cube;
    const bw_cluster_options *options; /* of a plan */
    const bw_raster *map;              /* of a run; may be NULL */
} order;

static void release_codes(void *job)
{
    bw_code_classes_release(&((bw_clusterer *)job)->by_codes);
}

static bw_status prepare_codes(bw_clusterer *clusterer, const bw_raster *cube,
                               const bw_cluster_options *options, bw_error *error)
{
    if (options->start || (unsigned)options->assign > BW_ASSIGN_ARGMAX) {
        return BW_FAIL(
            error, BW_ERROR_ARGUMENT,
            "an autoencoder's clusters need a known assignment, and no centres to start from");
    }
    bw_cluster_options of_codes = *options;
    of_codes.method = BW_CLUSTER_KMEANS;
    BW_TRY(bw_partition_check_options(&of_codes, error));
    clusterer->plan.on_release = release_codes;
    return bw_code_classes_create(&clusterer->by_codes, &clusterer->plan, cube, options, error);
}

static bw_status check_frame(const bw_clusterer *clusterer, const bw_raster *cube, bw_error *error)
{
    const bw_coder *encoder = clusterer->by_codes.encoder;
    return encoder ? bw_coder_check_input(encoder, cube, error)
                   : bw_cube_check_frame(&clusterer->cube, cube, error);
}

static bw_status prepare_partition(bw_clusterer *clusterer, const bw_raster *cube,
                                   const bw_cluster_options *options, bw_error *error)
{
    BW_TRY(bw_partition_check_options(options, error));
    BW_TRY(bw_cube_create_usable(&clusterer->cube, &clusterer->plan, cube, error));
    BW_TRY(bw_probe_create(&clusterer->probe, &clusterer->cube, error));
    return bw_partition_create(&clusterer->partition, &clusterer->cube, options, error);
}

static bw_status create_legend(bw_clusterer *clusterer, int32_t clusters, bw_error *error)
{
    bw_arena **arena = &clusterer->plan.arena;
    bw_class *classes = NULL;
    BW_TRY(BW_PLAN_ARRAY(&clusterer->plan, classes, clusters, error));
    for (int32_t i = 0; i < clusters; i++) {
        classes[i] = (bw_class){i + 1, .name = bw_arena_format(arena, "cluster %d", i + 1)};
        BW_TRY(classes[i].name ? BW_OK : BW_FAIL_MEMORY(error));
    }
    return bw_legend_create(&clusterer->legend, classes, clusters, arena, error);
}

static bw_status prepare(void *job, const void *arguments, bw_error *error)
{
    const order *given = arguments;
    const bool by_codes = given->options->method == BW_CLUSTER_AUTOENCODER;
    BW_TRY((by_codes ? prepare_codes : prepare_partition)(job, given->cube, given->options, error));
    return create_legend(job, given->options->clusters, error);
}

bw_status bw_clusterer_create(bw_context *context, const bw_raster *cube,
                              const bw_cluster_options *options, bw_clusterer **clusterer,
                              bw_error *error)
{
    const bw_cluster_options defaults = bw_cluster_defaults();
    return bw_job_create(context, sizeof **clusterer, false, prepare,
                         &(order){cube, .options = options ? options : &defaults},
                         (void *)clusterer, error);
}

bw_status bw_clusterer_map(const bw_clusterer *clusterer, const bw_raster *cube, void *memory,
                           bw_raster *map, bw_error *error)
{
    *map = (bw_raster){0};
    BW_TRY(check_frame(clusterer, cube, error));
    bw_status status = bw_result_create(clusterer->plan.context, cube, clusterer->legend.type, 1,
                                        memory, map, error);
    if (status == BW_OK) {
        status = bw_legend_describe_map(&clusterer->legend, map, error);
    }
    if (status != BW_OK) {
        bw_raster_release(map);
    }
    return status;
}

static void fill_map(void *user, bw_rectangle rows, const uint16_t *members)
{
    const bw_raster part = bw_raster_part(user, rows, 0, 1);
    if (part.type == BW_UINT16) {
        memcpy(part.data, members, (size_t)bw_raster_bytes(&part));
    } else {
        for (int64_t pixel = 0; pixel < bw_area(rows); pixel++) {
            ((uint8_t *)part.data)[pixel] = (uint8_t)members[pixel];
        }
    }
    bw_raster_rest(&part);
}

static bw_status compute(void *job, const void *arguments, bw_error *error)
{
    bw_clusterer *clusterer = job;
    const bw_raster *cube = ((const order *)arguments)->cube,
                    *map = ((const order *)arguments)->map;
    if (clusterer->by_codes.encoder) {
        return bw_code_classes_run(&clusterer->by_codes, cube, map, error);
    }
    bw_partition *partition = &clusterer->partition;
    bw_probe_run(&clusterer->probe, &clusterer->cube, cube);
    BW_TRY(bw_source_attach(&clusterer->cube.source, *cube, error));
    BW_TRY(bw_partition_run(partition, bw_raster_name(cube, "the cube"), clusterer->probe.typical,
                            error));
    if (partition->fit.valid_pixels == 0) {
        return bw_cube_refuse_empty(cube, error);
    }
    if (!map) {
        return BW_OK;
    }
    bw_context *context = clusterer->plan.context;
    bw_raster target = *map;
    bw_stage_begin(context, "collect", "host");
    return bw_stage_end(context, bw_partition_visit(partition, fill_map, &target, error), error);
}

static void detach(void *job)
{
    bw_source_detach(&((bw_clusterer *)job)->cube.source);
}

bw_status bw_clusterer_run(bw_clusterer *clusterer, const bw_raster *cube, const bw_raster *map,
                           bw_error *error)
{
    BW_TRY(check_frame(clusterer, cube, error));
    if (map) {
        BW_TRY(bw_result_check(map, "the map", cube, clusterer->legend.type, 1, error));
    }
    return bw_job_run(clusterer, compute, detach, &(order){cube, .map = map}, error);
}

const bw_cluster_fit *bw_clusterer_latest_fit(const bw_clusterer *clusterer)
{
    return clusterer->by_codes.encoder ? &clusterer->by_codes.fit : &clusterer->partition.fit;
}

void bw_clusterer_destroy(bw_clusterer *clusterer)
{
    bw_job_destroy(clusterer);
}
