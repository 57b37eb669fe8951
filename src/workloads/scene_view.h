/* What the jobs on a bw_tune_scene share. Each one's plan starts with a view. */
#ifndef BW_WORKLOADS_SCENE_VIEW_H
#define BW_WORKLOADS_SCENE_VIEW_H

#include "src/workloads/agreement.h"
#include "src/workloads/scene.h"

/* Either result may be 1e-4 of the range from the exact one. */
#define BW_SCORE_TOLERANCE ((bw_tolerance){.difference = 2e-4, .of_range = true})
#define BW_MAP_TOLERANCE ((bw_tolerance){.share = 1e-3})

enum { BW_VERIFIED_STRIDE = 7 };

typedef struct bw_scene_view {
    bw_raster cube;
    const bw_model *model;
    const uint8_t *classes; /* those that the view was painted with, or NULL */
} bw_scene_view;

/* Makes a plan of `size` bytes, to free(), which is zeroed but for its view. */
bw_status bw_scene_view_create(const bw_tune_scene *scene, bool miniature, size_t size, void **plan,
                               bw_error *error);

int64_t bw_scene_view_pixels(const void *plan);

/* Of a dense raster with a plane for each band. */
double bw_plane_value(const bw_raster *raster, int64_t band, int64_t pixel);

/* For a file whose plans are freed by destroy_plan(). */
// clang-format off
#define BW_SCENE_JOB(job_name, form_name, ...) \
    {.name = (job_name), .form = (form_name), .unit = "pixel", .items = bw_scene_view_pixels, \
     .destroy = destroy_plan, __VA_ARGS__}
// clang-format on

extern const bw_tune_job bw_knn_chain_job, bw_gaussian_chain_job, bw_unfiltered_job;
extern const bw_tune_job bw_usual_pca_job, bw_jacobi_pca_job, bw_nipals_pca_job;
extern const bw_tune_job bw_calibration_job;
extern const bw_tune_job bw_hierarchy_job, bw_kmeans_job;

#endif
