/* A support vector's kernel value, from its row's product with a pixel.
 *
 * Large coefficients of opposite signs would swamp float32 if all kernel values were much the same.
 * So each is taken less a part that doesn't depend on the pixel, which the host has added to the
 * biases in double. src/ops/common/support_vectors.h says what the rows and `vector_terms` hold. */
#include "svm/exponential.cl"
#include "svm/kernels.h"

/* Class c has the vectors from class_starts[c] on, and `coefficients` a row for each vector. */
#define VECTOR_PARAMETERS                                                                          \
    const __global float *restrict vector_terms, const __global float *restrict coefficients,      \
        const __global int *restrict class_starts, float base, int degree

/* Below this a kernel value is nothing, and its products might be subnormal, which CPUs are slow
 * at. */
#define LEAST_EXPONENT (-40.0f)

HELPER lanes hyperbolic_tangent(lanes x)
{
    const lanes less_one =
        exponential_less(lanes_max(-2.0f * lanes_abs(x), lanes_of(LEAST_EXPONENT)), 1.0f);
    const lanes size = -less_one / (2.0f + less_one);
    return lanes_select(x < 0.0f, -size, size);
}

/* What a band's weighted value adds to a pixel's norm. A sigmoid has no use for one. */
HELPER lanes norm_term(lanes value)
{
    return SVM_KERNEL == BW_KERNEL_RBF ? value * value : value;
}

/* `terms` are the vector's own. */
HELPER lanes kernel_value(lanes product, lanes norm, const __global float *terms, float base,
                          int degree)
{
    const float term = terms[0];
#if SVM_KERNEL == BW_KERNEL_RBF
    const lanes exponent = lanes_max(product + (term - norm), lanes_of(LEAST_EXPONENT));
    return exponential_less(exponent, base);
#elif SVM_KERNEL == BW_KERNEL_SIGMOID
    /* tanh(product + term) - tanh(term) */
    return hyperbolic_tangent(product) * (1.0f - hyperbolic_tangent(product + term) * terms[1]);
#else
    /* With f for raising to the degree, it is f(term + norm + product) - f(term) less the reference
     * vector's f(base + norm) - f(base). Each difference is built up without a subtraction. */
    const float apart = terms[1];
    lanes difference = lanes_of(0.0f), reference = lanes_of(0.0f);
    float power = 1.0f, base_power = 1.0f, powers_apart = 0.0f;
    for (int i = 0; i < degree; i++) {
        difference = difference * (product + norm + term) + product * power +
                     (product + apart) * reference + norm * powers_apart;
        reference = reference * (norm + base) + norm * base_power;
        powers_apart = powers_apart * term + apart * base_power;
        power *= term;
        base_power *= base;
    }
    return difference;
#endif
}
