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
#define BW_KNN_VOTERS_AT_ONCE 4
#define BW_KNN_MOST_SCANNED 1024  /* references; a power of two */
#define BW_KNN_SCANNED_AT_ONCE 16 /* queries */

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

typedef struct bw_neighbour {
    double distance; /* a Euclidean one is squared */
    int32_t point;
} bw_neighbour;

/* Of equal references only the first is on the device, since any number of them may tie. */
typedef struct bw_knn_store {
    bw_points points;
    uint64_t *hashes;   /* 0 for an invalid point */
    int32_t *next_twin; /* the next point with the same values */
    int32_t *buckets;
    int64_t bucket_count;
    int32_t *slots; /* the point in each of the device's places */
    /* The classes of each slot's point and its twins, and where they start. */
    int32_t *voters, *first_voters;
    bw_neighbour *earliest; /* the answer to a query of zeros, whose cosine distances are all 1 */
    float *sketches;
    bw_knn_tree tree;
    bool built, placed; /* the second: for the device */
} bw_knn_store;

/* The queries in hand. The device gets them in the order of their leaves. */
typedef struct bw_knn_batch {
    int64_t first_pixel;
    int32_t count, sent; /* the second: to the device */
    bool *valid;
    float *rows, *norms; /* for each: its values in the order of a panel's, and its true norm */
    int32_t *homes;      /* BW_NO_POINT for a query that needs no search */
    int32_t *order, *leaf_starts;
    bool *rescanned; /* in that order */
} bw_knn_batch;

/* What one thread writes to. */
typedef struct bw_knn_desk {
    bw_points queries; /* BW_PANEL of them. A batch keeps none in float64 */
    int32_t *votes;    /* zeros: BW_KNN_VOTERS_AT_ONCE for each class */
    double *scanned;   /* the scan's distances */
} bw_knn_desk;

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
    bw_knn_desk *desks;
    bw_probe probe;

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

/* The same for `count` pixels in a row, and as many points. */
void bw_knn_read_points(const bw_knn *knn, int64_t pixel, int32_t count, const bw_points *points,
                        int64_t point, bool *valid);

/* Calls `visit` for `count` items, on several threads if that pays. Each call has those of one
 * panel: from a multiple of BW_PANEL on, and at most that many. An item's `work` is about a
 * nanosecond for each value that it reads. */
typedef void (*bw_knn_visitor)(const bw_knn *knn, int32_t first, int32_t end,
                               const bw_knn_desk *desk);
bw_status bw_knn_for_each(const bw_knn *knn, const char *activity, int32_t count, int64_t work,
                          bw_knn_visitor visit, bw_error *error);

static inline int64_t bw_knn_point_work(const bw_knn *knn)
{
    return knn->facts.features + 16;
}

bw_status bw_knn_desks_create(bw_knn *knn, bw_error *error);

bw_status bw_knn_index_create(bw_knn *knn, bw_error *error);
bw_status bw_knn_index_build(bw_knn *knn, bw_error *error);

/* Makes the device's form of the index, unless it is there. One that the host can scan gets it only
 * when a batch needs it. */
bw_status bw_knn_index_place(bw_knn *knn, bw_error *error);

/* Whether the host alone should answer so many queries. */
bool bw_knn_scan_pays(const bw_knn *knn, int32_t queries);
int64_t bw_knn_scan_work(const bw_knn *knn);

/* Answers the queries on the desk that need a search. They are the batch's from `first` on. */
void bw_knn_scan(const bw_knn *knn, int32_t first, int32_t end, const bw_knn_desk *desk);

bw_status bw_knn_batch_create(bw_knn *knn, bw_error *error);
bw_status bw_knn_batch_search(bw_knn *knn, int64_t first_pixel, int32_t count, bw_error *error);

/* Answers the query at this place of the batch's order from the device's candidates. Returns
 * whether every reference had to be measured. */
bool bw_knn_confirm(const bw_knn *knn, int32_t place, const bw_knn_desk *desk);

/* The label that most of these classes have. `lead` is how many more it has than the next. */
int32_t bw_knn_vote(const bw_knn *knn, const int32_t *classes, int32_t count,
                    const bw_knn_desk *desk, int32_t *lead);
void bw_knn_store_label(const bw_knn *knn, int32_t query, int32_t label);

/* Has the place of a query's neighbours brought into the cache. */
void bw_knn_fetch_answer(const bw_knn *knn, int32_t query);

/* Votes, and fills in the query's pixel of the result. `neighbours` is NULL for an invalid one. */
void bw_knn_answer(const bw_knn *knn, int32_t query, const bw_neighbour *neighbours,
                   const bw_knn_desk *desk);

#endif
