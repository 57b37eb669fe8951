/* Clustering, as `tune` and `bench` run it. */
#include "host/numbers.h"
#include "host/rasters/raster.h"
#include "src/workloads/scene_view.h"

#include <bandwise/cluster.h>

#include <math.h>
#include <string.h>

enum { VERIFIED_PIXELS = 1000 };
#define STARTS_SPREAD 0.15 /* of the inertia */

typedef struct cluster_plan {
    bw_scene_view view;
    bw_cluster_method method;
    bw_clusterer *clusterer;
    bw_raster clusters;
} cluster_plan;

static void destroy_plan(void *made)
{
    cluster_plan *plan = made;
    bw_clusterer_destroy(plan->clusterer);
    bw_raster_release(&plan->clusters);
    free(plan);
}

/* With few iterations, since each lets a rounding difference move more pixels. */
static bw_status create_clusterer(bw_context *context, const void *method, const void *scene,
                                  bool miniature, void **made, bw_error *error)
{
    BW_TRY(bw_scene_view_create(scene, miniature, sizeof(cluster_plan), made, error));
    cluster_plan *plan = *made;
    bw_cluster_options options = bw_cluster_defaults();
    options.method = plan->method = *(const bw_cluster_method *)method;
    options.iterations = 4;
    BW_TRY(bw_clusterer_create(context, &plan->view.cube, &options, &plan->clusterer, error));
    return bw_clusterer_map(plan->clusterer, &plan->view.cube, NULL, &plan->clusters, error);
}

static bw_status run_clusterer(void *made, bw_error *error)
{
    cluster_plan *plan = made;
    return bw_clusterer_run(plan->clusterer, &plan->view.cube, &plan->clusters, error);
}

/* Rounding can tip a draw of k-means++, after which the clusters are others, but about as good. */
static bw_status check_clusters(const void *made, const void *reference, bw_error *error)
{
    const cluster_plan *plan = made, *other = reference;
    const double ratio = bw_clusterer_latest_fit(plan->clusterer)->inertia /
                         bw_clusterer_latest_fit(other->clusterer)->inertia;
    if (plan->method == BW_CLUSTER_KMEANS && fabs(ratio - 1) < STARTS_SPREAD) {
        return BW_OK;
    }
    return bw_check_agreement("the clusters", &plan->clusters, &other->clusters, BW_MAP_TOLERANCE,
                              error);
}

static bool has_nearest_centre(const cluster_plan *plan, const bw_cluster_fit *fit, int64_t pixel)
{
    const int64_t label = (int64_t)bw_plane_value(&plan->clusters, 0, pixel);
    double values[BW_MAX_BANDS], own = 0, nearest = INFINITY;
    if (!bw_raster_read_pixel(&plan->view.cube, pixel / plan->view.cube.columns,
                              pixel % plan->view.cube.columns, fit->band_indices, fit->band_count,
                              values)) {
        return label == 0;
    }
    for (int64_t cluster = 0; cluster < fit->clusters; cluster++) {
        double distance = 0;
        for (int32_t band = 0; band < fit->band_count; band++) {
            const double difference = values[band] - fit->centres[cluster * fit->band_count + band];
            distance += difference * difference;
        }
        own = cluster + 1 == label ? distance : own;
        nearest = fmin(nearest, distance);
    }
    return own <= 1.01 * nearest;
}

/* The map has the sizes that the device's sums gave the fit, and of k-means, each pixel's nearest
 * centre. */
static bw_status verify_clusters(const void *made, bw_error *error)
{
    const cluster_plan *plan = made;
    const bw_cluster_fit *fit = bw_clusterer_latest_fit(plan->clusterer);
    int64_t sizes[BW_MAX_CLUSTERS + 1] = {0};
    for (int64_t pixel = 0; pixel < bw_scene_view_pixels(plan); pixel++) {
        sizes[bw_min((int64_t)bw_plane_value(&plan->clusters, 0, pixel), BW_MAX_CLUSTERS)]++;
    }
    if (memcmp(sizes + 1, fit->sizes, (size_t)fit->clusters * sizeof *sizes) != 0 ||
        sizes[0] != bw_scene_view_pixels(plan) - fit->valid_pixels) {
        return BW_WRONG(error, "the map doesn't have the clusters' sizes");
    }
    for (int64_t pixel = 0; plan->method == BW_CLUSTER_KMEANS && pixel < bw_scene_view_pixels(plan);
         pixel += bw_scene_view_pixels(plan) / VERIFIED_PIXELS + 1) {
        if (!has_nearest_centre(plan, fit, pixel)) {
            return BW_WRONG(error, "a pixel is not in the cluster of its nearest centre");
        }
    }
    return BW_OK;
}

// clang-format off
#define CLUSTER(form, method) \
    BW_SCENE_JOB("cluster", form, .options = &(const bw_cluster_method){method}, \
                 .create = create_clusterer, .run = run_clusterer, .check = check_clusters, \
                 .verify = verify_clusters)
// clang-format on

const bw_tune_job bw_hierarchy_job = CLUSTER("hierarchical", BW_CLUSTER_HIERARCHICAL);
const bw_tune_job bw_kmeans_job = CLUSTER("kmeans", BW_CLUSTER_KMEANS);
