/* Dividing an attached cube's pixels into clusters, for the cluster job and for the vote. */
#ifndef BW_HYPERSPECTRAL_CLUSTER_PARTITION_H
#define BW_HYPERSPECTRAL_CLUSTER_PARTITION_H

#include "src/ops/assign.h"
#include "src/ops/common/draw.h"

#include <bandwise/cluster.h>

typedef struct bw_partition {
    bw_cube *cube;
    bw_cluster_options options; /* its start has only the bands in use */
    const char *name;           /* of the frame, for messages */
    bw_pack pack;
    bw_draw draw;
    bw_assign assign;
    struct bw_tree *tree; /* for the hierarchical method */
    uint64_t random;      /* for k-means */
    double reach;         /* the greatest distance of a pixel from the cube's centre */
    double magnification; /* of the cube during a run, which the start lacks */

    bw_cluster_fit fit;
    int64_t *sizes;
    double *centres;
    uint16_t *cluster_of; /* by label on the device: from 1, or 0 for no-data */
    uint16_t *members;    /* the same for each pixel of the rows in hand */
} bw_partition;

bw_status bw_partition_check_options(const bw_cluster_options *options, bw_error *error);

bw_status bw_partition_create(bw_partition *partition, bw_cube *cube,
                              const bw_cluster_options *options, bw_error *error);

/* Fills `fit`; without a valid pixel there is no cluster. `typical` is any spectrum
 * near most pixels, to centre the cube on. */
bw_status bw_partition_run(bw_partition *partition, const char *name, const double *typical,
                           bw_error *error);

/* After a run, visits strips of rows in order, with their pixels' clusters in `members`. */
typedef void (*bw_member_visitor)(void *user, bw_rectangle rows, const uint16_t *members);
bw_status bw_partition_visit(bw_partition *partition, bw_member_visitor visit, void *user,
                             bw_error *error);

/* The methods. A run starts with the pixels packed and surveyed, and at least one valid. It leaves
 * centres less the cube's centre. */
bw_status bw_kmeans_create(bw_partition *partition, bw_error *error);
bw_status bw_kmeans_run(bw_partition *partition, bw_error *error);
bw_status bw_tree_create(bw_partition *partition, bw_error *error);
bw_status bw_tree_run(bw_partition *partition, bw_error *error);

/* Makes a label the next cluster, and returns where its centre goes. */
double *bw_partition_add(bw_partition *partition, int32_t label, int64_t size);

/* Refuses a squared distance from the cube's centre that sums of many such could overflow. */
bw_status bw_partition_check_range(const bw_partition *partition, double squared_distance,
                                   bw_error *error);

#endif
