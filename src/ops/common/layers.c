#include "src/ops/common/layers.h"

#include "cl/network/product.h"
#include "host/context.h"

#include <string.h>

enum { GROUP = 128, TILE_ROWS = 32, TILE_COLUMNS = 64 };
enum { LEAST_PART_SAMPLES = 128, MOST_PARTS = 64, MOST_PART_FLOATS = 8 << 20 };
enum { COST_PART_VALUES = 8 * GROUP };

bw_layer bw_layer_append(int32_t inputs, int32_t outputs, int64_t *parameter_count)
{
    const int64_t pitch = bw_round_up(inputs + 1, BW_LAYER_PITCH_MULTIPLE);
    const bw_layer layer = {inputs, outputs, (int32_t)pitch, (int32_t)*parameter_count};
    *parameter_count += outputs * pitch;
    return layer;
}

void bw_layer_put(bw_layer layer, const float *weights, const float *biases, float *flat)
{
    for (int64_t output = 0; output < layer.outputs; output++) {
        float *row = flat + layer.offset + output * layer.pitch;
        memcpy(row, weights + output * layer.inputs, (size_t)layer.inputs * sizeof *row);
        row[layer.inputs] = biases[output];
    }
}

void bw_layer_get(bw_layer layer, const float *flat, float *weights, float *biases)
{
    for (int64_t output = 0; output < layer.outputs; output++) {
        const float *row = flat + layer.offset + output * layer.pitch;
        memcpy(weights + output * layer.inputs, row, (size_t)layer.inputs * sizeof *row);
        biases[output] = row[layer.inputs];
    }
}

bool bw_layer_is_in(bw_layer layer, const float *weights, const float *biases, const float *flat)
{
    bool same = true;
    for (int64_t output = 0; same && output < layer.outputs; output++) {
        const float *row = flat + layer.offset + output * layer.pitch;
        same = row[layer.inputs] == biases[output] &&
               !memcmp(row, weights + output * layer.inputs, (size_t)layer.inputs * sizeof *row);
    }
    return same;
}

int64_t bw_stack_rows_before(const bw_stack *stack, int32_t layer)
{
    int64_t rows = 0;
    for (int32_t i = 0; i < layer; i++) {
        rows += stack->layers[i].outputs + 1;
    }
    return rows;
}

bw_status bw_gradient_create(bw_gradient *gradient, bw_plan *plan, int64_t parameter_count,
                             int32_t parts, int32_t cost_parts, bw_error *error)
{
    *gradient = (bw_gradient){parameter_count, parts, cost_parts, NULL, NULL};
    BW_TRY(bw_plan_buffer(plan, cost_parts, sizeof(float), &gradient->costs, error));
    return bw_plan_zeroed_buffer(plan, parts * parameter_count + 1, sizeof(float), &gradient->sums,
                                 error);
}

bw_status bw_layers_create(bw_layers *layers, const bw_step *step, int32_t activation,
                           int64_t most_sums, bw_error *error)
{
    const int32_t tuned_rows = bw_step_tunable(step, "TILE_ROWS");
    *layers = (bw_layers){.step = step, .tile_rows = tuned_rows ? tuned_rows : TILE_ROWS};
    bw_macros macros = {""};
    bw_macros_set(&macros, "ACTIVATION", activation);
    bw_macros_set(&macros, "GROUP", GROUP);
    const bool by_library = step->variant->strategy == BW_BLAS;
    if (by_library) {
        BW_TRY(bw_plan_buffer(step->plan, most_sums, sizeof(float), &layers->sums, error));
    } else {
        bw_macros_set(&macros, "TILE_ROWS", layers->tile_rows);
        bw_macros_set(&macros, "TILE_COLUMNS", TILE_COLUMNS);
    }
    bw_context *context = step->plan->context;
    const char *file = by_library ? "network/endings.cl" : "network/product.cl";
    BW_TRY(bw_kernel_get(context, file, macros.text, by_library ? "end_sums" : "multiply",
                         &layers->multiply, error));
    return bw_kernel_get(context, file, macros.text, "compare", &layers->compare, error);
}

/* A layer's weights make few tiles, so its samples are split to fill the device. The library does
 * that by itself. */
int32_t bw_layers_parts(const bw_layers *layers, int64_t samples, int64_t parameter_count)
{
    const int64_t most = bw_clamp(MOST_PART_FLOATS / parameter_count, 1, MOST_PARTS);
    return layers->sums ? 1 : (int32_t)bw_clamp(samples / LEAST_PART_SAMPLES, 1, most);
}

int32_t bw_layers_cost_parts(int64_t outputs, int64_t samples)
{
    return (int32_t)bw_min(bw_divide_up(outputs * samples, COST_PART_VALUES), BW_MAX_COST_PARTS);
}

static bw_matrix transposed(bw_matrix matrix)
{
    matrix.transposed = !matrix.transposed;
    return matrix;
}

static bw_factor rows_of(bw_matrix matrix)
{
    const int32_t pitch = (int32_t)matrix.pitch;
    return (bw_factor){matrix.offset, matrix.transposed ? 1 : pitch, matrix.transposed ? pitch : 1};
}

/* `gradient` is NULL unless the result is in its parts. */
static bw_status multiply(const bw_layers *layers, bw_gemm gemm, int32_t ending,
                          const bw_gradient *gradient, bw_error *error)
{
    const int32_t parts = gradient ? gradient->parts : 1;
    const bw_product product = {.left = rows_of(gemm.left),
                                .right = rows_of(transposed(gemm.right)),
                                .offset = gemm.product.offset,
                                .pitch = (int32_t)gemm.product.pitch,
                                .ending = ending,
                                .rows = (int32_t)gemm.rows,
                                .columns = (int32_t)gemm.columns,
                                .depth = (int32_t)gemm.depth,
                                .part_depth = (int32_t)bw_divide_up(gemm.depth, parts),
                                .part_stride = gradient ? (int32_t)gradient->parameter_count : 0};
    bw_buffer *result = gemm.product.buffer;
    if (!layers->sums) {
        const int64_t tiles =
            bw_divide_up(gemm.rows, layers->tile_rows) * bw_divide_up(gemm.columns, TILE_COLUMNS);
        return BW_LAUNCH(layers->step, layers->multiply, tiles * parts, GROUP, error,
                         BW_STRUCT(product), BW_BUFFER(gemm.left.buffer),
                         BW_BUFFER(gemm.right.buffer), BW_BUFFER(result));
    }
    gemm.product = (bw_matrix){.buffer = layers->sums, .pitch = gemm.columns};
    BW_TRY(bw_step_gemm(layers->step, &gemm, error));
    return BW_LAUNCH(layers->step, layers->multiply, bw_divide_up(gemm.rows * gemm.columns, GROUP),
                     GROUP, error, BW_STRUCT(product), BW_BUFFER(layers->sums), BW_BUFFER(result));
}

static bw_matrix weights_in(bw_buffer *flat, bw_layer layer)
{
    return (bw_matrix){.buffer = flat, .offset = layer.offset, .pitch = layer.pitch};
}

bw_status bw_layers_forward(const bw_layers *layers, const bw_layer_work *work, bool with_ones,
                            bw_error *error)
{
    const bw_gemm gemm = {.rows = work->layer.outputs,
                          .columns = work->samples,
                          .depth = work->layer.inputs + 1,
                          .left = weights_in(work->parameters, work->layer),
                          .right = work->inputs,
                          .product = work->outputs};
    return multiply(layers, gemm, with_ones ? BW_END_WITH_ONES : BW_END_ACTIVATE, NULL, error);
}

bw_status bw_layers_compare(const bw_layers *layers, const bw_layer_work *work, bw_matrix targets,
                            const bw_gradient *gradient, bool adds, bw_error *error)
{
    return BW_LAUNCH(layers->step, layers->compare, gradient->cost_parts, GROUP, error,
                     BW_BUFFER(work->outputs.buffer), BW_LONG(work->outputs.offset),
                     BW_INT(work->outputs.pitch), BW_BUFFER(targets.buffer),
                     BW_LONG(targets.offset), BW_INT(targets.pitch), BW_INT(work->layer.outputs),
                     BW_INT(work->samples), BW_BUFFER(gradient->costs), BW_INT(adds));
}

bw_status bw_layers_gradient(const bw_layers *layers, const bw_layer_work *work,
                             const bw_gradient *gradient, bool adds, bw_error *error)
{
    const bw_gemm gemm = {.rows = work->layer.outputs,
                          .columns = work->layer.inputs + 1,
                          .depth = work->samples,
                          .left = work->outputs,
                          .right = transposed(work->inputs),
                          .product = weights_in(gradient->sums, work->layer)};
    return multiply(layers, gemm, adds ? BW_END_ADD : BW_END_STORE, gradient, error);
}

bw_status bw_layers_backward(const bw_layers *layers, const bw_layer_work *work, bw_error *error)
{
    const bw_gemm gemm = {.rows = work->layer.inputs,
                          .columns = work->samples,
                          .depth = work->layer.outputs,
                          .left = transposed(weights_in(work->parameters, work->layer)),
                          .right = work->outputs,
                          .product = work->inputs};
    return multiply(layers, gemm, BW_END_SLOPE, NULL, error);
}
