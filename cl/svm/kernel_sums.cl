/* From a region's products with the support vectors to its pairs' sums, in the portable dialect. */
#define STAGE_PIXELS SUM_GROUP
#define STAGE_BANDS 32
#define GROUP SUM_GROUP
#include "cube/staging.cl"
#include "svm/kernel_function.cl"
#include "svm/pairs.cl"

#define RIVALS (CLASSES - 1)
#define RIVAL_BLOCKS ((RIVALS - 1) / BW_RIVAL_BLOCK + 1)
#define RIVAL_BLOCK (RIVALS < BW_RIVAL_BLOCK ? RIVALS : BW_RIVAL_BLOCK)

/* A glint may overflow a polynomial, but only an invalid pixel's sums may be NaN. */
#define LARGEST_HALF (0.5f * FLT_MAX)

/* A work-item gives one pixel's norm. */
KERNEL(GROUP)
find_norms(CUBE_PARAMETERS, const __global float *restrict norm_weights,
           __global float *restrict norms)
{
    LOCAL_ARRAY(stage, staged, 1);
    const int first_pixel = group_index() * GROUP;
    float norm = 0.0f;
    stage_begin(staged, first_pixel, CUBE_ARGUMENTS);
    for (int first = 0; first < view.bands; first += STAGE_BANDS) {
        const int bands = stage_load(staged, first, CUBE_ARGUMENTS);
        for (int band = 0; band < bands; band++) {
            norm += norm_term(staged->values[item_index()][band] * norm_weights[first + band]);
        }
    }
    if (first_pixel + item_index() < view.pixels) {
        norms[first_pixel + item_index()] = norm;
    }
}

/* A work-item sums one pixel's kernel values over one class's vectors, against a block of the other
 * classes. That is half of each of those pairs: the halves of all pairs' first classes come first
 * in `halves`, and then those of their second. */
KERNEL(GROUP)
sum_kernels(const __global float *restrict products, int pitch, int pixels,
            const __global float *restrict norms, VECTOR_PARAMETERS,
            __global float *restrict halves)
{
    const int first_rival = group_index() % RIVAL_BLOCKS * RIVAL_BLOCK;
    const int own = group_index() / RIVAL_BLOCKS % CLASSES;
    const int pixel = group_index() / (RIVAL_BLOCKS * CLASSES) * GROUP + item_index();
    if (pixel >= pixels) {
        return;
    }
    const float norm = SVM_KERNEL == BW_KERNEL_SIGMOID ? 0.0f : norms[pixel];
    float sums[RIVAL_BLOCK];
#pragma unroll
    for (int i = 0; i < RIVAL_BLOCK; i++) {
        sums[i] = 0.0f;
    }
#pragma unroll 4
    for (int row = class_starts[own]; row < class_starts[own + 1]; row++) {
        const float value = kernel_value(products[(long)row * pitch + pixel], norm,
                                         vector_terms + 2 * row, base, degree);
#pragma unroll
        for (int i = 0; i < RIVAL_BLOCK; i++) {
            sums[i] += value * coefficients[row * RIVALS + min(first_rival + i, RIVALS - 1)];
        }
    }
    const bool valid = products[pixel] == products[pixel];
#pragma unroll
    for (int i = 0; i < RIVAL_BLOCK; i++) {
        const int rival = first_rival + i, other = rival + (rival >= own);
        if (rival < RIVALS) {
            halves[(pair_of(own, other) + (own > other ? PAIRS : 0)) * pitch + pixel] =
                valid ? fmin(fmax(sums[i], -LARGEST_HALF), LARGEST_HALF) : NAN;
        }
    }
}
