/* Clusters of similar spectra, by Euclidean distance.
 *
 * Bands that are marked bad, or are no-data in every pixel of the cube that the plan was made from,
 * are left out. An invalid pixel is in no cluster. The same cube, options, device and variants give
 * the same bytes, whatever the number of threads, except that an autoencoder's training depends on
 * it. */
#ifndef BANDWISE_CLUSTER_H
#define BANDWISE_CLUSTER_H

#include <bandwise/autoencoder.h>
#include <bandwise/context.h>
#include <bandwise/raster.h>

#define BW_MAX_CLUSTERS 1024

typedef enum bw_cluster_method {
    BW_CLUSTER_HIERARCHICAL, /* repeated splits by 2-means, as in HELICoiD */
    BW_CLUSTER_KMEANS,       /* Lloyd's algorithm from a k-means++ start */
    BW_CLUSTER_AUTOENCODER   /* by the pixels' codes; not for a classifier's vote */
} bw_cluster_method;

/* How codes become clusters. */
typedef enum bw_code_assignment {
    BW_ASSIGN_KMEANS,
    BW_ASSIGN_ARGMAX /* the largest neuron of a code that has one for each cluster */
} bw_code_assignment;

typedef struct bw_cluster_options {
    bw_cluster_method method;
    int32_t clusters; /* default 24 */
    /* The most times that centres move to their means, in k-means or in each split; default 50.
     * Pixels are assigned once more after the last, so 0 gives the start. */
    int32_t iterations;
    uint64_t seed;
    /* For k-means, instead of k-means++: clusters × all of the cube's bands, after gain and offset.
     * The plan keeps a copy. Default NULL. */
    const double *start;

    /* For the autoencoder: a model, which must outlive the plan. If it is NULL, the default, each
     * run trains one, with `training` (NULL: the defaults) and the seed above. */
    const bw_autoencoder *model;
    const bw_autoencoder_options *training;
    bw_code_assignment assign;
    bool with_coding_error; /* finding it doubles the work of encoding; default false */
} bw_cluster_options;

/* What the latest run found. It belongs to the plan. With an autoencoder, its bands are the code's
 * neurons. */
typedef struct bw_cluster_fit {
    /* None is empty, so there are fewer than asked for if the spectra don't divide that far. */
    int32_t clusters;
    int32_t band_count;          /* bands in use */
    const int32_t *band_indices; /* which ones, counted from 0 */
    int64_t valid_pixels;
    const int64_t *sizes;  /* clusters */
    const double *centres; /* clusters × band_count */
    double inertia;        /* the sum of the pixels' squared distances from their centres */
    int32_t iterations;    /* of k-means, or of the split that took the most */
    bool converged;        /* the limit on iterations cut nothing short */
    double coding_error;   /* the autoencoder's on this cube, or NaN if not asked for; else 0 */
} bw_cluster_fit;

/* A plan: the kernels and buffers for cubes of one size, type and layout. */
typedef struct bw_clusterer bw_clusterer;

BW_API bw_cluster_options bw_cluster_defaults(void);

/* Plans for cubes like `cube`. `options` may be NULL. */
BW_API bw_status bw_clusterer_create(bw_context *context, const bw_raster *cube,
                                     const bw_cluster_options *options, bw_clusterer **clusterer,
                                     bw_error *error);

/* Makes the label map that a run fills, with the cube's georeferencing: uint8 for up to 255
 * clusters, else uint16. It uses the caller's `memory`, or allocates if that is NULL. Release it.
 */
BW_API bw_status bw_clusterer_map(const bw_clusterer *clusterer, const bw_raster *cube,
                                  void *memory, bw_raster *map, bw_error *error);

/* Clusters one frame. In `map`, which may be NULL, clusters count from 1 and 0 is no-data. A cube
 * with no valid pixel is refused. Compiles and allocates nothing. */
BW_API bw_status bw_clusterer_run(bw_clusterer *clusterer, const bw_raster *cube,
                                  const bw_raster *map, bw_error *error);

BW_API const bw_cluster_fit *bw_clusterer_latest_fit(const bw_clusterer *clusterer);

/* Accepts NULL. */
BW_API void bw_clusterer_destroy(bw_clusterer *clusterer);

#endif
