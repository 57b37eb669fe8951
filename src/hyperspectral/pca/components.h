/* Fitting principal components, for the pca job and for the KNN filter's guide. */
#ifndef BW_HYPERSPECTRAL_PCA_COMPONENTS_H
#define BW_HYPERSPECTRAL_PCA_COMPONENTS_H

#include "src/ops/covariance.h"
#include "src/ops/jacobi.h"
#include "src/ops/means.h"
#include "src/ops/nipals.h"
#include "src/ops/projection.h"

#include <bandwise/pca.h>

typedef struct bw_components {
    bw_cube *cube;
    bw_pca_method method;
    int32_t count;
    const char *name; /* of the frame, for messages */

    /* Only those that the method needs are prepared. */
    bw_means means;
    bw_covariance covariance;
    bw_jacobi jacobi;
    bw_nipals nipals;
    bw_projection projection;
    double *workspace;
    double *scratch[4]; /* of one value for each band */

    int64_t pixels;
    double *mean, *loadings;
    double *variances, total_variance; /* over `pixels` */
} bw_components;

bw_status bw_components_create(bw_components *components, bw_cube *cube, bw_pca_method method,
                               int32_t count, bw_error *error);

/* Fits the attached cube's pixels that count, and writes a plane of `scores` for each component.
 * `typical` is any spectrum near most of those pixels, to centre the first pass on. */
bw_status bw_components_fit(bw_components *components, const char *name, const double *typical,
                            const bw_sheet *scores, bw_error *error);

/* Writes the latest fit's scores again, about `origin` in place of the mean. */
bw_status bw_components_score_about(bw_components *components, const double *origin,
                                    const bw_sheet *scores, bw_error *error);

/* The methods, which start with the cube centred. */
bw_status bw_components_refine_first(bw_components *components, const bw_sheet *scores,
                                     bw_error *error);
bw_status bw_components_by_nipals(bw_components *components, bw_error *error);

/* The pixels that bw_components_refine_first() starts from. */
bw_lattice bw_sample_lattice(const bw_cube *cube);

/* Runs the covariance operation, and takes the count, mean and total variance from it. */
bw_status bw_components_cover(bw_components *components, bw_lattice lattice, bw_error *error);

/* The same for every pixel, about a centre that is near enough to the mean. */
bw_status bw_components_cover_all(bw_components *components, bw_error *error);

/* Runs a covariance operation of the caller's on every pixel, even if their values are tiny. */
bw_status bw_cover_at_any_scale(bw_covariance *covariance, const double *typical, bw_error *error);

/* Refuses a variance that has overflowed. */
bw_status bw_components_check_variance(const bw_components *components, double variance,
                                       bw_error *error);

/* The first `count` eigenpairs of the latest covariance matrix, on the host. */
bw_status bw_components_solve(bw_components *components, int32_t count, double *values,
                              double *vectors, bw_error *error);

/* Makes the largest entry positive; of entries equal but for rounding, the first. */
void bw_orient(double *axis, int32_t bands);

#endif
