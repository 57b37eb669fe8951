/* Clusters by way of an autoencoder's codes. */
#ifndef BW_HYPERSPECTRAL_CLUSTER_CODES_H
#define BW_HYPERSPECTRAL_CLUSTER_CODES_H

#include "host/plan.h"
#include "host/rasters/walk.h"

#include <bandwise/cluster.h>

/* Starts zeroed. */
typedef struct bw_code_classes {
    bw_autoencoder_trainer *trainer; /* NULL if the model was given */
    const bw_autoencoder *model;
    bw_coder *encoder;
    bw_raster codes;
    bw_walk walk;         /* over those, by rows */
    bw_clusterer *kmeans; /* NULL: by the largest code neuron */
    bw_cluster_fit fit;

    int32_t *neurons;
    int64_t *sizes;
    double *centres;
} bw_code_classes;

bw_status bw_code_classes_create(bw_code_classes *classes, bw_plan *plan, const bw_raster *cube,
                                 const bw_cluster_options *options, bw_error *error);

/* `map` may be NULL. */
bw_status bw_code_classes_run(bw_code_classes *classes, const bw_raster *cube, const bw_raster *map,
                              bw_error *error);

void bw_code_classes_release(bw_code_classes *classes);

#endif
