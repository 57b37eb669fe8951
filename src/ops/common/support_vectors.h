/* A non-linear model as cl/svm/kernel_function.cl takes it.
 *
 * Kernels see a pixel as x, its distance from the cube's centre. With the model's scale s, the
 * centre m in the model's own units, and a support vector v:
 *
 *     kernel      row                norm weights   terms
 *     RBF         2 gamma s (v - m)  sqrt(gamma) s  -gamma |v - m|², and its like for Winograd's
 *     polynomial  gamma s (v - r)    gamma s r      gamma m · v + coef0, gamma m · (v - r)
 *     sigmoid     gamma s v          0              gamma m · v + coef0, and its tanh
 *
 * On raw counts a polynomial's values are nearly all that of the reference vector r = m, which is
 * left out: it cancels, since a trained pair's coefficients add up to 0. If they don't, r is 0. */
#ifndef BW_OPS_COMMON_SUPPORT_VECTORS_H
#define BW_OPS_COMMON_SUPPORT_VECTORS_H

#include "src/ops/common/cube.h"

#include <bandwise/model.h>

typedef struct bw_support_vectors {
    bw_svm_kernel kernel;
    int32_t count, degree;
    float base;          /* taken from an RBF's values; a polynomial's first term for r */
    float *rows;         /* count × bands, and zeros up to a whole BW_ROW_BLOCK */
    float *band_weights; /* the norm weights, on the host */
    bw_buffer *norm_weights, *terms, *coefficients, *class_starts;
} bw_support_vectors;

/* The mean of the model's vectors in one of its bands, in the cube's units. */
double bw_support_vectors_mean(const bw_model *model, int32_t model_band);

/* For a cube that is already centred. `model_bands` has the model's index of each band in use. Adds
 * to each pair's bias what the kernels leave out. */
bw_status bw_support_vectors_create(bw_support_vectors *vectors, const bw_cube *cube,
                                    const bw_model *model, const int32_t *model_bands,
                                    double *biases, bw_error *error);

#define BW_VECTOR_ARGUMENTS(vectors)                                                               \
    BW_BUFFER((vectors)->terms), BW_BUFFER((vectors)->coefficients),                               \
        BW_BUFFER((vectors)->class_starts), BW_FLOAT((vectors)->base), BW_INT((vectors)->degree)

#endif
