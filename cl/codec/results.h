/* Where a codec's results go, as the host and the kernels see it. */
#ifndef BW_CL_CODEC_RESULTS_H
#define BW_CL_CODEC_RESULTS_H

#ifndef KERNEL
#include <stdint.h>
#endif

#define BW_CODE_STEPS 65535

/* A block of pixels has a row of sums: so many parts of its count of valid pixels, and then as many
 * of their squared errors. */
#define BW_CPU_SUM_PARTS 16

/* Output i of a pixel goes to offset + planes[i] × plane_stride + its place. */
typedef struct bw_codec_results {
    int64_t offset, plane_stride;
    float low, range; /* of restored values */
} bw_codec_results;

#endif
