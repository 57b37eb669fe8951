/* The function that the macro ACTIVATION names, and its derivative. */
#include "network/layer.h"
#include "svm/exponential.cl"

#define TANH_HEIGHT 1.7159f

/* 1 + exp(-x). NaN stays so. */
HELPER lanes logistic_divisor(lanes x)
{
    return exponential_less(lanes_max(lanes_of(-80.0f), lanes_min(lanes_of(80.0f), -x)), -1.0f);
}

HELPER lanes activate(lanes sum)
{
#if ACTIVATION == BW_SIGMOID
    return 1.0f / logistic_divisor(sum);
#else
    return 2.0f * TANH_HEIGHT / logistic_divisor(sum * (4.0f / 3.0f)) - TANH_HEIGHT;
#endif
}

/* The derivative where activate() gave `value`. */
HELPER lanes slope_at(lanes value)
{
#if ACTIVATION == BW_SIGMOID
    return value - value * value;
#else
    return 2.0f / 3.0f * TANH_HEIGHT - 2.0f / 3.0f / TANH_HEIGHT * value * value;
#endif
}
