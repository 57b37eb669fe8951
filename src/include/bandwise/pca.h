/* Principal component analysis of a cube's valid pixels.
 *
 * Bands are centred, not scaled, and each component's largest loading is positive. Bands that are
 * marked bad, or are no-data in every pixel of the cube that the plan was made from, are left out.
 */
#ifndef BANDWISE_PCA_H
#define BANDWISE_PCA_H

#include <bandwise/context.h>
#include <bandwise/raster.h>

typedef enum bw_pca_method {
    BW_PCA_AUTO,   /* the fastest way to the same accuracy */
    BW_PCA_JACOBI, /* the covariance matrix, diagonalised by Jacobi rotations */
    BW_PCA_NIPALS  /* one component at a time, by repeated passes over the pixels */
} bw_pca_method;

typedef struct bw_pca_options {
    int32_t components; /* default 1 */
    bw_pca_method method;
} bw_pca_options;

/* The fit of the latest run. It belongs to the plan. */
typedef struct bw_pca_fit {
    int32_t components;
    int32_t band_count;          /* bands in use */
    const int32_t *band_indices; /* which ones, counted from 0 */
    int64_t valid_pixels;
    const double *mean;      /* band_count */
    const double *loadings;  /* components × band_count, each of unit length */
    const double *variances; /* components, descending, over valid_pixels - 1 */
    double total_variance;
} bw_pca_fit;

/* A plan: the kernels and buffers for cubes of one size, type and layout. */
typedef struct bw_pca bw_pca;

BW_API bw_pca_options bw_pca_defaults(void);

/* Plans for cubes like `cube`. `options` may be NULL. */
BW_API bw_status bw_pca_create(bw_context *context, const bw_raster *cube,
                               const bw_pca_options *options, bw_pca **pca, bw_error *error);

/* Plans to score cubes like `cube` on the components of an earlier fit, so its runs fit nothing.
 * It keeps a copy, which stays its latest fit. */
BW_API bw_status bw_pca_create_fitted(bw_context *context, const bw_raster *cube,
                                      const bw_pca_fit *fit, bw_pca **pca, bw_error *error);

/* Makes the raster that a run fills: float32, one plane per component, with the cube's
 * georeferencing. It uses the caller's `memory`, or allocates if that is NULL. Release it. */
BW_API bw_status bw_pca_scores(const bw_pca *pca, const bw_raster *cube, void *memory,
                               bw_raster *scores, bw_error *error);

/* Fits the components and writes each pixel's scores, NaN for an invalid pixel. `scores` may be
 * NULL. A cube with no valid pixel is refused. Compiles and allocates nothing. */
BW_API bw_status bw_pca_run(bw_pca *pca, const bw_raster *cube, const bw_raster *scores,
                            bw_error *error);

BW_API const bw_pca_fit *bw_pca_latest_fit(const bw_pca *pca);

/* Accepts NULL. */
BW_API void bw_pca_destroy(bw_pca *pca);

#endif
