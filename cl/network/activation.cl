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

#if LANES == 16

/* Replaces each x by 1 + 2^x. A table has the powers of its first five binary places. */
HELPER void one_plus_powers(lanes *sums, const int count)
{
    const lanes lower = (lanes)(1.0f, 1.0218972f, 1.04427373f, 1.06714046f, 1.09050775f, 1.1143868f,
                                1.13878858f, 1.1637249f, 1.18920708f, 1.21524739f, 1.24185777f,
                                1.26905096f, 1.29683959f, 1.32523668f, 1.35425556f, 1.38390994f);
    const lanes upper =
        (lanes)(1.41421354f, 1.44518077f, 1.47682619f, 1.50916445f, 1.54221082f, 1.5759809f,
                1.61049032f, 1.64575553f, 1.68179286f, 1.71861935f, 1.75625217f, 1.79470909f,
                1.8340081f, 1.87416768f, 1.91520655f, 1.95714414f);
    const float rounder = 393216.0f; /* adding it leaves those places in the low bits */
    enum { AS_USUAL = 4, DOWNWARDS = 9, FIVE_PLACES = 5 << 4 };
    lanes rests[ACTIVATED_TOGETHER], powers[ACTIVATED_TOGETHER];
    EACH_SUM (i) {
        powers[i] = __builtin_ia32_addps512(sums[i], lanes_of(rounder), DOWNWARDS);
        rests[i] = __builtin_ia32_reduceps512_mask(sums[i], FIVE_PLACES | DOWNWARDS, sums[i], -1,
                                                   AS_USUAL);
    }
    EACH_SUM (i) {
        powers[i] = __builtin_ia32_vpermi2varps512(lower, lanes_as_int(powers[i]), upper);
        powers[i] = __builtin_ia32_scalefps512_mask(powers[i], sums[i], sums[i], -1, AS_USUAL);
        rests[i] = (rests[i] * 0.242669673f + 0.693123273f) * rests[i] + 1.0f;
    }
    EACH_SUM (i) {
        sums[i] = powers[i] * rests[i] + 1.0f;
    }
}

#else

HELPER void one_plus_powers(lanes *sums, const int count)
{
    const float rounder = 12582912.0f + 127.0f; /* adding it leaves an exponent in the low bits */
    lanes shifted[ACTIVATED_TOGETHER], series[ACTIVATED_TOGETHER];
    EACH_SUM (i) {
        sums[i] = lanes_max(lanes_of(-120.0f), lanes_min(lanes_of(120.0f), sums[i]));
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
        sums[i] = series[i] * bits_as_lanes(lanes_as_uint(shifted[i]) << 23) + 1.0f;
    }
}

#endif

/* In place, and within 2e-7 of the function's height. NaN stays so. `count` is a constant. */
HELPER void activate_together(lanes *sums, const int count)
{
    EACH_SUM (i) {
        sums[i] *= STEEPNESS;
    }
    one_plus_powers(sums, count);
    EACH_SUM (i) {
        sums[i] = TOP / sums[i];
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
