/* Reading label maps: one band of whole numbers in any sample type, taken as they are stored. */
#ifndef BW_HOST_RASTERS_LABELS_H
#define BW_HOST_RASTERS_LABELS_H

#include "host/rasters/raster.h"

/* What NaN, infinity, the declared no-data value and, usually, 0 read as. */
#define BW_UNLABELLED INT64_MIN
#define BW_LABEL_RUN 1024

typedef struct bw_labels {
    const bw_raster *raster;
    const char *name;
    bool zero_is_class; /* false as opened */
} bw_labels;

/* Checks that `raster` is one band on the grid of `partner`. The roles name them in messages. */
bw_status bw_labels_open(const bw_raster *raster, const char *role, const bw_raster *partner,
                         const char *partner_role, bw_labels *labels, bw_error *error);

/* Reads up to BW_LABEL_RUN labels from pixel `first` on, counting in row-major order, and sets
 * `count` to how many. Each is BW_UNLABELLED or fits 32 bits. */
bw_status bw_labels_read(const bw_labels *labels, int64_t first, int64_t *values, int64_t *count,
                         bw_error *error);

/* Gives `target` the name and colour from the raster's legend that it still lacks. */
bw_status bw_legend_describe(const bw_raster *raster, bw_class *target, bw_arena **arena,
                             bw_error *error);

/* Fails if the two legends give one name different labels. The names are for the message. */
bw_status bw_legends_check(const bw_raster *one, const char *name, const bw_raster *other,
                           const char *other_name, bw_error *error);

/* Distinct labels in ascending order, in the caller's array. */
typedef struct bw_label_set {
    int32_t *labels;
    int32_t count, capacity;
} bw_label_set;

/* False if the label is new and the set is full. */
bool bw_label_set_add(bw_label_set *set, int32_t label);

/* How many of the set's labels are lower. */
int32_t bw_label_set_index(const bw_label_set *set, int32_t label);

#endif
