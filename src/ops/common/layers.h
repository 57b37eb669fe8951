/* Dense layers for the variants that run on GPUs: by tiles of their own, with the bias, activation
 * and derivative fused (data), or by the library's GEMM (blas). cl/network/layer.h says how the
 * data lies, and cl/network/layers_cpu.cl has the same for a CPU's kernels.
 *
 * The functions that take a bw_layer_work only enqueue. */
#ifndef BW_OPS_COMMON_LAYERS_H
#define BW_OPS_COMMON_LAYERS_H

#include "host/step.h"

#include "cl/network/layer.h"

#define BW_MAX_COST_PARTS 128

/* A batch's gradient and cost, as parts that are still to be added up. */
typedef struct bw_gradient {
    int64_t parameter_count;
    int32_t parts, cost_parts;
    bw_buffer *sums; /* parts × parameter_count */
    bw_buffer *costs;
} bw_gradient;

typedef struct bw_layers {
    const bw_step *step;
    bw_buffer *sums; /* the library's, before their ending */
    const bw_kernel *multiply, *compare;
    int32_t tile_rows;
} bw_layers;

/* A layer at the end of a flat buffer, whose length `parameter_count` it raises. */
bw_layer bw_layer_append(int32_t inputs, int32_t outputs, int64_t *parameter_count);

/* Copy a layer's outputs × inputs weights and its biases into a flat buffer, and out of one. */
void bw_layer_put(bw_layer layer, const float *weights, const float *biases, float *flat);
void bw_layer_get(bw_layer layer, const float *flat, float *weights, float *biases);

/* Whether a flat buffer has these weights and biases. */
bool bw_layer_is_in(bw_layer layer, const float *weights, const float *biases, const float *flat);

/* The rows of all earlier layers' outputs, each with its row of ones. */
int64_t bw_stack_rows_before(const bw_stack *stack, int32_t layer);

/* The sums start as zeros, which a layer's padding then keeps. */
bw_status bw_gradient_create(bw_gradient *gradient, bw_plan *plan, int64_t parameter_count,
                             int32_t parts, int32_t cost_parts, bw_error *error);

/* For prepare(). `most_sums` is the size of the largest result: a layer's neurons times the
 * samples, or its parameters. A `data` variant may have the tunable TILE_ROWS: 32, 16 or 64. */
bw_status bw_layers_create(bw_layers *layers, const bw_step *step, int32_t activation,
                           int64_t most_sums, bw_error *error);

/* The parts and cost parts that a gradient over so many samples at a time should have. */
int32_t bw_layers_parts(const bw_layers *layers, int64_t samples, int64_t parameter_count);
int32_t bw_layers_cost_parts(int64_t outputs, int64_t samples);

/* A layer at work on some samples. The inputs have their row of ones. */
typedef struct bw_layer_work {
    bw_layer layer;
    bw_buffer *parameters;
    bw_matrix inputs, outputs;
    int64_t samples;
} bw_layer_work;

/* `with_ones` puts a row of ones after the outputs, for another layer. */
bw_status bw_layers_forward(const bw_layers *layers, const bw_layer_work *work, bool with_ones,
                            bw_error *error);

/* Turns the last layer's outputs into their errors, and writes or adds the cost. */
bw_status bw_layers_compare(const bw_layers *layers, const bw_layer_work *work, bw_matrix targets,
                            const bw_gradient *gradient, bool adds, bw_error *error);

/* Writes or adds to the layer's share of every part. The outputs have become their errors. */
bw_status bw_layers_gradient(const bw_layers *layers, const bw_layer_work *work,
                             const bw_gradient *gradient, bool adds, bw_error *error);

/* After that, turns the inputs, which are activations, into their errors. */
bw_status bw_layers_backward(const bw_layers *layers, const bw_layer_work *work, bw_error *error);

#endif
