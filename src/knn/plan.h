/* What a bw_knn holds. The device finds each query's candidates in float32. The host measures those
 * in float64, and proves from the bounds on rounding that no other reference could be as near. */
#ifndef BW_KNN_PLAN_H
#define BW_KNN_PLAN_H

#include "host/rasters/legend.h"
#include "src/knn/space.h"
#include "src/knn/tree.h"
#include "src/ops/common/probe.h"
#include "src/ops/nearest.h"

#define BW_NO_POINT (-1)
#define BW_KNN_MOST_SCANNED 1024 /* references; a power of two */

/* The pixels that may be references, in ascending order, and their classes. */
typedef struct bw_roster {
    int64_t rows, columns, bands;
    int32_t *band_indices;
    const double *wavelengths;
    int32_t count;
    int64_t *pixels;
    int32_t *class_indices; /* NULL without labels */
    bw_legend legend;
} bw_roster;

/* Of equal references only the first is on the device, since any number of them may tie. */
typedef struct bw_knn_store {
    bw_points points;
    uint64_t *hashes;   /* 0 for an invalid point */
    int32_t *next_twin; /* the next point with the same values */
    int32_t *buckets;
    int64_t bucket_count;
    int32_t *slots; /* the point in each of the device's places */
    bw_knn_tree tree;
    bw_doubt doubt;
    /* For the host's scan, or NULL: blocks of points side by side, with a row for each feature and
     * one for the lengths, and the point in each of their places. */
    double *blocks;
    int32_t *scanned;
    bool built, placed; /* the second: for the device */
} bw_knn_store;

typedef struct bw_neighbour {
    double distance; /* a Euclidean one is squared */
    int32_t point;
} bw_neighbour;

/* The queries in hand. The device gets them in the order of their leaves. */
typedef struct bw_knn_batch {
    bw_points points;
    int64_t first_pixel;
    int32_t count, valid;
    int32_t *homes; /* BW_NO_POINT for an invalid query */
    int32_t *order, *leaf_starts;
    double *norms; /* in that order, as is the next */
    bool *rescanned;
} bw_knn_batch;

struct bw_knn {
    bw_plan plan;
    bw_knn_options options;
    bw_knn_facts facts;
    bw_roster roster;
    bw_space space;
    bw_nearest nearest;
    bw_knn_store index;
    bw_knn_batch batch;
    int32_t workers;
    bw_probe probe;
    int32_t *votes; /* zeros, for each worker and class */

    /* Of the call in progress. */
    const bw_raster *input;
    const bw_knn_result *result;
    double progress;
};

bw_status bw_roster_create(bw_knn *knn, const bw_raster *references, const bw_raster *labels,
                           bw_error *error);
bw_status bw_roster_check_bands(const bw_knn *knn, const bw_raster *raster, const char *role,
                                bw_error *error);

/* Reads a pixel of the input into `points`. False if it is invalid. */
bool bw_knn_read_point(const bw_knn *knn, int64_t pixel, const bw_points *points, int64_t point);

/* Calls `visit` for `count` items that read `points_each`, on several threads if that pays. */
typedef void (*bw_knn_visitor)(const bw_knn *knn, int32_t item, int32_t worker);
bw_status bw_knn_for_each(const bw_knn *knn, const char *activity, int32_t count,
                          int64_t points_each, bw_knn_visitor visit, bw_error *error);

bw_status bw_knn_index_create(bw_knn *knn, bw_error *error);
bw_status bw_knn_index_build(bw_knn *knn, bw_error *error);

/* Makes the device's form of the index, unless it is there. One that the host can scan gets it only
 * when a batch needs it. */
bw_status bw_knn_index_place(bw_knn *knn, bw_error *error);

bw_status bw_knn_scan_create(bw_knn *knn, bw_error *error);
void bw_knn_scan_lay_out(const bw_knn *knn);
bool bw_knn_scan_pays(const bw_knn *knn, int32_t queries);

/* Lists distinct references, nearly in order, that include the query's k nearest. Returns how many.
 */
int32_t bw_knn_scan(const bw_knn *knn, int32_t query, bw_neighbour *close);

bw_status bw_knn_batch_create(bw_knn *knn, bw_error *error);
bw_status bw_knn_batch_search(bw_knn *knn, int64_t first_pixel, int32_t count, bw_error *error);

/* The k nearest of the query at this place of the batch's order, nearest first. Returns whether
 * every reference had to be measured. */
bool bw_knn_confirm(const bw_knn *knn, int32_t place, bw_neighbour *neighbours);

/* Answers the query at this place from the device's candidates, if only its class is wanted and
 * their order can't change that. Says whether it did. */
bool bw_knn_answer_unranked(const bw_knn *knn, int32_t place, int32_t worker);

/* The k nearest of a query of the batch, without the device. */
void bw_knn_rank_by_scan(const bw_knn *knn, int32_t query, bw_neighbour *neighbours);

/* Votes, and fills in the query's pixel of the result. `neighbours` is NULL for an invalid one. */
void bw_knn_answer(const bw_knn *knn, int32_t query, const bw_neighbour *neighbours,
                   int32_t worker);

/* The length of a worker's share of `votes`, which keeps to its own cache lines. */
static inline int64_t bw_knn_votes_pitch(const bw_knn *knn)
{
    return knn->facts.classes + 32;
}

#endif
