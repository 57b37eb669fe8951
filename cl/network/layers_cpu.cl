/* A dense layer on a block of samples that stays in a CPU's cache. Vectors run along the samples,
 * so no layer's size wastes a lane. network/layer.h says how the data lies. */
#include "network/tile_cpu.cl"

#include "network/activation.cl"

/* `samples` below is a multiple of TILE_COLUMNS, and at most this. */
#define MOST_SAMPLES 160
/* With fewer in a tile, each multiply-add waits for its last. */
#define LEAST_SUMS 8

typedef struct {
    __global float *first;
    int pitch;
} block;

HELPER __global float *block_at(block values, int row, int sample)
{
    return values.first + row * values.pitch + sample;
}

HELPER block block_from_row(block values, int row)
{
    return (block){block_at(values, row, 0), values.pitch};
}

HELPER void block_set_ones(block values, int row, int samples)
{
    for (int sample = 0; sample < samples; sample += LANES) {
        lanes_store(block_at(values, row, sample), lanes_of(1.0f));
    }
}

/* As COVER_ROWS, but a tile of full height is always whole, so its code checks no row. */
#define COVER_NEURONS(neurons, tile, ...)                                                          \
    for (int row = 0; row < (neurons);) {                                                          \
        if (row + TILE_HEIGHT <= (neurons)) {                                                      \
            tile(TILE_HEIGHT, row, __VA_ARGS__);                                                   \
            row += TILE_HEIGHT;                                                                    \
        } else {                                                                                   \
            tile(TILE_HEIGHT / 2, row, __VA_ARGS__);                                               \
            row += TILE_HEIGHT / 2;                                                                \
        }                                                                                          \
    }

HELPER int rows_in_tile(const int height, int row, int neurons)
{
    return height == TILE_HEIGHT ? height : neurons - row;
}

/* Here and below, the tile has `rows` that exist. */
HELPER void store_outputs(lanes *sums, const int height, int rows, block outputs, int sample)
{
    UNROLLED (i, height * TILE_WIDTH) {
        if (i % ACTIVATED_TOGETHER == 0) {
            activate_together(sums + i, ACTIVATED_TOGETHER);
        }
        const int row = min(i / TILE_WIDTH, rows - 1);
        lanes_store(block_at(outputs, row, sample + i % TILE_WIDTH * LANES), sums[i]);
    }
}

HELPER void forward_rows(const int height, int row, bw_layer layer,
                         const __global float *parameters, block inputs, block outputs, int samples)
{
    const tile_factor weights = {parameters + layer.offset + row * layer.pitch, layer.pitch, 1,
                                 rows_in_tile(height, row, layer.outputs), height * layer.pitch};
    __builtin_assume(weights.ahead != 0);
    for (int sample = 0; sample < samples; sample += TILE_COLUMNS) {
        lanes sums[TILE_SUMS];
        tile_clear(sums, height, TILE_WIDTH);
        tile_add(sums, height, TILE_WIDTH, weights, inputs.first + sample, inputs.pitch,
                 layer.inputs + 1);
        store_outputs(sums, height, weights.rows, block_from_row(outputs, row), sample);
    }
}

/* The inputs have their row of ones; the outputs get none. */
HELPER void layer_forward(bw_layer layer, const __global float *parameters, block inputs,
                          block outputs, int samples){
    COVER_NEURONS(layer.outputs, forward_rows, layer, parameters, inputs, outputs, samples)}

/* Turns the last layer's outputs into their errors, and returns the cost. Samples from `count` on
 * get no error. */
HELPER float layer_compare(int rows, block outputs, block targets, int samples, int count)
{
    lanes_array total = {.all = 0.0f};
    for (int first = 0; first < samples; first += TILE_COLUMNS) {
        lanes squares[TILE_WIDTH] = {0.0f};
        for (int row = 0; row < rows; row++) {
            UNROLLED (v, TILE_WIDTH) {
                const int sample = first + v * LANES;
                const lanes value = lanes_load(block_at(outputs, row, sample));
                const lanes difference = lanes_select(
                    LANE_NUMBERS < count - sample,
                    value - lanes_load(block_at(targets, row, sample)), lanes_of(0.0f));
                squares[v] += difference * difference;
                lanes_store(block_at(outputs, row, sample), difference * slope_at(value));
            }
        }
        UNROLLED (v, TILE_WIDTH) {
            total.all += squares[v];
        }
    }
    float sum = 0.0f;
    for (int lane = 0; lane < LANES; lane++) {
        sum += total.lane[lane];
    }
    return 0.5f * sum;
}

HELPER void store_errors(const lanes *sums, const int height, int rows, block inputs, int sample)
{
    UNROLLED (i, height * TILE_WIDTH) {
        if (i / TILE_WIDTH < rows) {
            __global float *value =
                block_at(inputs, i / TILE_WIDTH, sample + i % TILE_WIDTH * LANES);
            lanes_store(value, sums[i] * slope_at(lanes_load(value)));
        }
    }
}

HELPER void backward_rows(const int height, int row, bw_layer layer,
                          const __global float *parameters, block errors, block inputs, int samples)
{
    const tile_factor weights = {parameters + layer.offset + row, 1, layer.pitch, height};
    for (int sample = 0; sample < samples; sample += TILE_COLUMNS) {
        lanes sums[TILE_SUMS];
        tile_clear(sums, height, TILE_WIDTH);
        tile_add(sums, height, TILE_WIDTH, weights, errors.first + sample, errors.pitch,
                 layer.outputs);
        store_errors(sums, height, rows_in_tile(height, row, layer.inputs),
                     block_from_row(inputs, row), sample);
    }
}

/* Turns the layer's inputs, which activate() gave, into their errors: so it follows
 * layer_gradient(). */
HELPER void layer_backward(bw_layer layer, const __global float *parameters, block errors,
                           block inputs, int samples){
    COVER_NEURONS(layer.inputs, backward_rows, layer, parameters, errors, inputs, samples)}

/* Fills one vector of each sample's line from rows [first, first + LANES), of which those from
 * `rows` on are zeros. */
HELPER void turn_rows(lanes *lines, block values, int first, int rows, int samples)
{
    for (int sample = 0; sample < samples; sample += LANES) {
        lanes square[LANES];
#pragma unroll
        for (int i = 0; i < LANES; i++) {
            square[i] = first + i < rows ? lanes_load(block_at(values, first + i, sample)) : 0.0f;
        }
        lanes_transpose(square);
#pragma unroll
        for (int i = 0; i < LANES; i++) {
            lines[(sample + i) * TILE_WIDTH] = square[i];
        }
    }
}

HELPER void fetch_gradient(const int height, const int width, __global float *corner, int pitch)
{
    UNROLLED (i, height * width) {
        fetch_ahead(corner + i / width * pitch + i % width * LANES);
    }
}

HELPER void store_gradient(lanes *sums, const int height, const int width, int rows,
                           __global float *corner, int pitch, bool adds)
{
    UNROLLED (i, height * width) {
        if (adds && i / width < rows) {
            sums[i] += lanes_load(corner + i / width * pitch + i % width * LANES);
        }
    }
    UNROLLED (i, height * width) {
        if (i / width < rows) {
            lanes_store(corner + i / width * pitch + i % width * LANES, sums[i]);
        }
    }
}

HELPER void gradient_rows(const int height, int row, const int width, bw_layer layer, block errors,
                          const lanes *lines, int samples, __global float *column, bool adds)
{
    const int rows = width == 1 ? layer.outputs - row : rows_in_tile(height, row, layer.outputs);
    const tile_factor factor = {block_at(errors, row, 0), errors.pitch, 1, rows};
    __global float *corner = column + row * layer.pitch;
    lanes sums[TILE_SUMS];
    tile_clear(sums, height, width);
    fetch_gradient(height, width, corner, layer.pitch);
    tile_add_private(sums, height, width, factor, (const float *)lines, TILE_COLUMNS, samples);
    store_gradient(sums, height, width, factor.rows, corner, layer.pitch, adds);
}

#if LANES == 16
typedef ulong8 lane_pairs;
typedef float8 half_lanes;
#else
typedef ulong4 lane_pairs;
typedef float4 half_lanes;
#endif

typedef ulong __attribute__((aligned(4), may_alias)) float_pair;

/* In the even lanes, with zeros in the odd. */
HELPER lanes odd_lanes(lanes value)
{
    return bits_as_lanes(__builtin_astype(value, lane_pairs) >> 32);
}

/* For a last strip that would fill only half a vector: each line holds two samples, alternating. */
HELPER void turn_pairs(lanes *lines, block values, int first, int rows, int samples)
{
    for (int sample = 0; sample < samples; sample += LANES) {
        lanes square[LANES];
#pragma unroll
        for (int i = 0; i < LANES / 2; i++) {
            square[2 * i] =
                first + i < rows ? lanes_load(block_at(values, first + i, sample)) : 0.0f;
            square[2 * i + 1] = odd_lanes(square[2 * i]);
        }
        lanes_transpose(square);
#pragma unroll
        for (int i = 0; i < LANES / 2; i++) {
            lines[sample / 2 + i] = square[2 * i];
        }
    }
}

HELPER void paired_gradient_rows(const int height, int row, bw_layer layer, block errors,
                                 const lanes *lines, int samples, __global float *column, bool adds)
{
    const __global float_pair *pairs[TILE_HEIGHT];
    const int rows = rows_in_tile(height, row, layer.outputs);
    lanes sums[TILE_HEIGHT];
    UNROLLED (r, height) {
        pairs[r] = (const __global float_pair *)block_at(errors, row + min(r, rows - 1), 0);
        sums[r] = 0.0f;
        fetch_ahead(column + (row + r) * layer.pitch);
    }
#pragma nounroll
    for (long k = 0; k < samples / 2; k++) {
        UNROLLED (r, height) {
            sums[r] += bits_as_lanes((lane_pairs)pairs[r][k]) * lines[k];
        }
    }
    UNROLLED (r, height) {
        if (r < rows) {
            __global half_lanes *sum = (__global half_lanes *)(column + (row + r) * layer.pitch);
            *sum = sums[r].even + sums[r].odd + (adds ? *sum : 0.0f);
        }
    }
}

/* For the inputs from `start` on. Here vectors run along the inputs, a strip of which is first
 * turned round. */
HELPER void layer_gradient_from(int start, bw_layer layer, block errors, block inputs, int samples,
                                __global float *gradient, bool adds)
{
    lanes lines[MOST_SAMPLES * TILE_WIDTH];
    const int rows = layer.inputs + 1, vectors = (rows + LANES / 2 - 1) / LANES;
    for (int first = start; first < vectors * LANES; first += TILE_COLUMNS) {
        const int width = min(TILE_WIDTH, vectors - first / LANES);
#pragma nounroll
        for (int v = 0; v < width; v++) {
            turn_rows(lines + v, inputs, first + v * LANES, rows, samples);
        }
        __global float *column = gradient + layer.offset + first;
        if (width == TILE_WIDTH) {
            COVER_NEURONS(layer.outputs, gradient_rows, TILE_WIDTH, layer, errors, lines, samples,
                          column, adds)
        } else {
            for (int row = 0; row < layer.outputs; row += LEAST_SUMS) {
                gradient_rows(LEAST_SUMS, row, 1, layer, errors, lines, samples, column, adds);
            }
        }
    }
    if (vectors * LANES < rows) {
        turn_pairs(lines, inputs, vectors * LANES, rows, samples);
        COVER_NEURONS(layer.outputs, paired_gradient_rows, layer, errors, lines, samples,
                      gradient + layer.offset + vectors * LANES, adds)
    }
}

/* Writes or adds the block's share to the layer's part of a flat gradient, whose padding must be
 * zeros. */
HELPER void layer_gradient(bw_layer layer, block errors, block inputs, int samples,
                           __global float *gradient, bool adds)
{
    layer_gradient_from(0, layer, errors, inputs, samples, gradient, adds);
}
