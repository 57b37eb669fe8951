/* Outputs as they are stored: restored values if the macro DECODES is set, and otherwise codes. */
#include "codec/results.h"
#include "prelude/lanes.cl"

#if DECODES
#define RESULT float
#else
#define RESULT ushort
#endif

#define RESULT_PARAMETERS                                                                          \
    __global RESULT *restrict results, const __global int *restrict planes,                        \
        const bw_codec_results target
#define RESULT_ARGUMENTS results, planes, target

HELPER __global RESULT *plane_of(int output, RESULT_PARAMETERS)
{
    return results + target.offset + planes[output] * target.plane_stride;
}

/* A code is still to be cut to a whole number. */
HELPER lanes result_of(lanes output, lanes_mask valid, const bw_codec_results target)
{
#if DECODES
    return lanes_select(valid, target.low + target.range * output, lanes_of(NAN));
#else
    const lanes steps = output * (float)BW_CODE_STEPS + 0.5f;
    return lanes_select(valid, lanes_max(steps, lanes_of(1.0f)), lanes_of(0.0f));
#endif
}
