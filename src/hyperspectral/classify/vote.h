/* HELICoiD's last stage: the cube's clusters meet its filtered labels, in a majority vote and in a
 * picture of each cluster's mixture of classes. */
#ifndef BW_HYPERSPECTRAL_CLASSIFY_VOTE_H
#define BW_HYPERSPECTRAL_CLASSIFY_VOTE_H

#include "host/rasters/legend.h"
#include "src/hyperspectral/cluster/partition.h"

#include <bandwise/classify.h>

typedef struct bw_vote {
    const bw_legend *legend;
    bool relabels, paints; /* with neither, nothing is prepared or run */
    bw_partition partition;
    int64_t *tallies; /* for cluster 0, which is no-data, and each other: its pixels by plane */
    int64_t before[BW_MAX_CLASSES], after[BW_MAX_CLASSES];
    bw_vote_counts counts;
} bw_vote;

bw_status bw_vote_create(bw_vote *vote, bw_cube *cube, const bw_legend *legend,
                         const bw_classify_options *options, bw_error *error);

/* Clusters the attached cube. `name` and `typical` are as for bw_partition_run(). */
bw_status bw_vote_cluster(bw_vote *vote, const char *name, const double *typical, bw_error *error);

/* Then, as the options ask, paints `density` and changes `winners` to their clusters' majority. */
bw_status bw_vote_apply(bw_vote *vote, const bw_raster *winners, const bw_raster *density,
                        bw_error *error);

#endif
