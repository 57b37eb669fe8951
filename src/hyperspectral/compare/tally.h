/* What a tally keeps of the maps that it was given. */
#ifndef BW_HYPERSPECTRAL_COMPARE_TALLY_H
#define BW_HYPERSPECTRAL_COMPARE_TALLY_H

#include "host/rasters/labels.h"

#include <bandwise/compare.h>

typedef struct bw_tallied_map {
    struct bw_tallied_map *next;
    const char *name;
    bool grouped;
    int32_t scene;

    int32_t class_count;
    bw_class *classes;  /* on either side of its own scored pixels */
    int64_t *confusion; /* as in bw_comparison, over those classes */
    int64_t pixels;

    int32_t bands; /* 0 without probabilities */
    int32_t *band_labels;
    int32_t *truths;       /* of the scored pixels */
    double *probabilities; /* bands × scored pixels */
} bw_tallied_map;

struct bw_tally {
    bw_tallied_map *first, *last;
    int32_t scene_count;
    int32_t threads; /* the most cores to use; 0: all */
    bw_arena *owned;
};

/* In place of a scene's index. */
enum { BW_EVERY_SCENE = -1 };

static inline bool bw_tallied_in(const bw_tallied_map *map, int32_t scene)
{
    return scene == BW_EVERY_SCENE || map->scene == scene;
}

/* Gets a run of labels from the map and the truth, as bw_labels_read() gives them. */
typedef struct bw_label_pair {
    bw_labels map, truth;
    int64_t count, predicted[BW_LABEL_RUN], actual[BW_LABEL_RUN];
} bw_label_pair;

bw_status bw_label_pair_open(const bw_raster *map, const bw_raster *truth, bw_label_pair *pair,
                             bw_error *error);
bw_status bw_label_pair_read(bw_label_pair *pair, int64_t first, bw_error *error);

/* How often each byte of a truth meets each byte of a map, and what bw_labels_read() makes of them.
 */
typedef struct bw_byte_pairs {
    uint32_t *counts; /* a row for each byte of the truth; NULL if they weren't counted */
    int32_t side;
    int64_t actual[UINT8_MAX + 1], predicted[UINT8_MAX + 1];
} bw_byte_pairs;

bw_status bw_byte_pairs_count(const bw_label_pair *pair, int32_t threads, bw_byte_pairs *bytes,
                              bw_arena **arena, bw_error *error);

/* Fills in the probabilities of a map whose pixels have been counted. */
bw_status bw_tally_keep_probabilities(const bw_scored_map *scored, bw_label_pair *pair,
                                      bw_tallied_map *map, bw_arena **arena, bw_error *error);

/* The area under a class's ROC curve. `room` holds a number for each pixel of the class. */
double bw_tally_auc(const bw_tally *tally, int32_t scene, int32_t label, double *room);

/* `values` may hold NaN. The interval is cut to `least` and 1. */
bw_interval bw_interval_of(const double *values, int32_t count, double least);

#endif
