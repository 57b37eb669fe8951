/* The k-nearest-neighbour classifier, and exact search for neighbours.
 *
 * References and queries are rasters: each pixel is a point, and its bands are the features. A
 * table is a raster of one column. The neighbours and their distances are those of a brute-force
 * search in float64 that sums the features in order; of equal distances the lower index comes
 * first. So they are the same on every device, with every variant.
 *
 *     bw_knn_create(context, &references, &labels, &options, &knn, &error);
 *     bw_knn_index(knn, &references, &error);
 *     bw_knn_result_create(knn, &queries, &result, &error);
 *     bw_knn_search(knn, &queries, &result, &error);        as often as needed
 *
 * Bands that the references mark as bad, or that are no-data in all of them, are left out. An
 * invalid pixel is nobody's neighbour, and has none. */
#ifndef BANDWISE_KNN_H
#define BANDWISE_KNN_H

#include <bandwise/context.h>
#include <bandwise/raster.h>

#define BW_KNN_MAX_K 1024
#define BW_KNN_MAX_REFERENCES (1 << 28)

typedef enum bw_knn_metric {
    BW_KNN_EUCLIDEAN,
    BW_KNN_COSINE, /* 1 less the cosine of the angle; 1 if either point is all zeros */
    BW_KNN_MANHATTAN
} bw_knn_metric;

typedef struct bw_knn_options {
    int32_t k; /* default 5 */
    bw_knn_metric metric;
    bool neighbours; /* results also hold the neighbours and distances, as they do without labels */
    /* The most queries in hand at once, which bounds the working memory; default 32768.
     * A CPU may take fewer, to keep them in its cache. */
    int32_t batch;
} bw_knn_options;

/* Rasters with the queries' rows, columns and georeferencing. Those not asked for are zeroed. */
typedef struct bw_knn_result {
    /* The label that most neighbours have; of equal counts, the lowest. Its legend comes from the
     * labels', and it declares its no-data label, which is 0 unless that is a class. */
    bw_raster map;
    /* k bands, nearest first, as BW_BIP. A neighbour is an int64, row × columns + column of the
     * references, and a distance is a float64. An invalid query has -1 and NaN. */
    bw_raster neighbours, distances;
} bw_knn_result;

typedef struct bw_knn_facts {
    int32_t features;   /* bands in use */
    int32_t classes;    /* 0 without labels */
    int32_t references; /* in the index: those that are labelled and valid */
    int32_t distinct_references;
    int64_t valid_queries; /* of the latest search */
    /* Those of them that had so many near ties that the device's candidates weren't enough. */
    int64_t rescanned_queries;
} bw_knn_facts;

/* A plan, and the index that it holds. */
typedef struct bw_knn bw_knn;

BW_API bw_knn_options bw_knn_defaults(void);

/* Plans for references of this size. `labels` is a label map on their grid, of which the plan keeps
 * a copy, and only labelled pixels are references. 0 is unlabelled, unless the map's legend lists
 * it and another value is declared as no-data. Without `labels` every pixel is a reference and
 * results have no map. `options` may be NULL. */
BW_API bw_status bw_knn_create(bw_context *context, const bw_raster *references,
                               const bw_raster *labels, const bw_knn_options *options, bw_knn **knn,
                               bw_error *error);

/* Builds the index, or builds it anew. `references` may be released afterwards. Fewer than k valid
 * references are refused. */
BW_API bw_status bw_knn_index(bw_knn *knn, const bw_raster *references, bw_error *error);

/* Makes room for the results of queries with these rows and columns. */
BW_API bw_status bw_knn_result_create(const bw_knn *knn, const bw_raster *queries,
                                      bw_knn_result *result, bw_error *error);

/* Accepts NULL and a zeroed result. */
BW_API void bw_knn_result_release(bw_knn_result *result);

/* Queries may have any size, type and layout, but need the references' bands. Compiles nothing,
 * and allocates only its threads. */
BW_API bw_status bw_knn_search(bw_knn *knn, const bw_raster *queries, const bw_knn_result *result,
                               bw_error *error);

/* Indexes and searches, as one run of the report. */
BW_API bw_status bw_knn_run(bw_knn *knn, const bw_raster *references, const bw_raster *queries,
                            const bw_knn_result *result, bw_error *error);

/* They belong to the plan. */
BW_API const bw_knn_facts *bw_knn_latest_facts(const bw_knn *knn);

/* Accepts NULL. */
BW_API void bw_knn_destroy(bw_knn *knn);

#endif
