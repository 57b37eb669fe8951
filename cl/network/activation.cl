/* The function that the macro ACTIVATION names, and its derivative. */
#include "network/layer.h"
#include "prelude/lanes.cl"

#define TANH_HEIGHT 1.7159f

/* The tanh is a sigmoid too: TOP / (1 + 2^(STEEPNESS x)), less its height. */
#if ACTIVATION == BW_SIGMOID
#define STEEPNESS (-1.44269504f)
#define TOP 1.0f
#else
#define STEEPNESS (-1.44269504f * 4.0f / 3.0f)
#define TOP (2.0f * TANH_HEIGHT)
#endif

/* A step of one sum waits for the one before, so a CPU takes this many sums through each step. */
#define ACTIVATED_TOGETHER 4
#define EACH_SUM(i) _Pragma("unroll") for (int i = 0; i < ACTIVATED_TOGETHER; i++) if (i < count)

/* In place, and within 2e-7 of the function's height. NaN stays so. `count` is a constant. */
HELPER void activate_together(lanes *sums, const int count)
{
    const float rounder = 12582912.0f + 127.0f; /* adding it leaves an exponent in the low bits */
    lanes shifted[ACTIVATED_TOGETHER], series[ACTIVATED_TOGETHER];
    EACH_SUM (i) {
        sums[i] = lanes_max(lanes_of(-120.0f), lanes_min(lanes_of(120.0f), sums[i] * STEEPNESS));
        shifted[i] = sums[i] + rounder;
    }
    EACH_SUM (i) {
        sums[i] -= shifted[i] - rounder;
        series[i] = sums[i] * 0.00132647273f + 0.00967151305f;
    }
    const float terms[4] = {0.0555073375f, 0.240222421f, 0.693146978f, 1.0f};
#pragma unroll
    for (int term = 0; term < 4; term++) {
        EACH_SUM (i) {
            series[i] = series[i] * sums[i] + terms[term];
        }
    }
    EACH_SUM (i) {
        sums[i] = TOP / (series[i] * bits_as_lanes(lanes_as_uint(shifted[i]) << 23) + 1.0f);
#if ACTIVATION == BW_SCALED_TANH
        sums[i] -= TANH_HEIGHT;
#endif
    }
}

HELPER lanes activate(lanes sum)
{
    activate_together(&sum, 1);
    return sum;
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
