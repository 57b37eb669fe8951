/* Dense layers, as the host and the kernels see them.
 *
 * All of a network's parameters lie in one flat buffer of floats. Values lie in matrices with a row
 * for each neuron and a column for each sample. A layer's inputs are followed by a row of ones, so
 * its bias is one more weight. The error of a neuron is the derivative of the cost by its sum, and
 * the cost is half the summed squared difference from the targets. */
#ifndef BW_CL_NETWORK_LAYER_H
#define BW_CL_NETWORK_LAYER_H

#ifndef KERNEL
#include <stdint.h>
#endif

/* Values of the macro ACTIVATION. */
#define BW_SIGMOID 0     /* 1 / (1 + exp(-x)) */
#define BW_SCALED_TANH 1 /* 1.7159 tanh(2x / 3) */

#define BW_MAX_LAYERS 4
#define BW_LAYER_PITCH_MULTIPLE 16

/* From `offset` on, a row of `pitch` parameters for each output: its weights, its bias, zeros. */
typedef struct bw_layer {
    int32_t inputs, outputs, pitch, offset;
} bw_layer;

/* Each layer's outputs are the next one's inputs. */
typedef struct bw_stack {
    int32_t count;
    bw_layer layers[BW_MAX_LAYERS];
} bw_stack;

/* A matrix whose columns are stored in blocks. Row r of column c is at
 * offset + c / block × block_stride + r × pitch + c % block. */
typedef struct bw_columns {
    int64_t offset;
    int32_t pitch, block_stride;
} bw_columns;

#endif
