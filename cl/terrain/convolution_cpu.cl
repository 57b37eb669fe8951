/* A convolution of stride 2 on a block of TILE_COLUMNS samples, read where the maps lie. Its inputs
 * have a row for each map at each place, so a row of a window is a run of rows. */
#include "network/layers_cpu.cl"
#include "terrain/training_terms.cl"

/* All of it is constant where it is used. */
typedef struct {
    int input_maps, input_side, maps, side;
    int place_rows, map_rows; /* the strides of the outputs */
} convolution;

/* The height of the fewest equal tiles that cover `rows`, and are at most `most` tall. */
#define EVEN_HEIGHT(rows, most) (((rows)-1) / (((rows)-1) / (most) + 1) + 1)
#define TALLEST (LANES == 16 ? 12 : 6)
#define TALLEST_IN_GRADIENT (LANES == 16 ? 5 : 2)

HELPER int run_length(const convolution shape)
{
    return WINDOW * shape.input_maps;
}

HELPER int weight_pitch(const convolution shape)
{
    return (WINDOW * run_length(shape) + BW_LAYER_PITCH_MULTIPLE) & -BW_LAYER_PITCH_MULTIPLE;
}

/* Where one row of the window of an output's place starts among the inputs. */
HELPER int run_start(const convolution shape, int row, int column, int window_row)
{
    return ((2 * row + window_row) * shape.input_side + 2 * column) * shape.input_maps *
           TILE_COLUMNS;
}

HELPER int output_start(const convolution shape, int row, int column, int map)
{
    return ((row * shape.side + column) * shape.place_rows + map * shape.map_rows) * TILE_COLUMNS;
}

#define FOR_EACH_PLACE(shape)                                                                      \
    _Pragma("nounroll") for (int row = 0; row < shape.side; row++)                                 \
        _Pragma("nounroll") for (int column = 0; column < shape.side; column++)

/* The last tile overlaps the one before it, so that all have one height. */
HELPER void convolve(const convolution shape, const int height, const __global float *weights,
                     const __global float *inputs, __global float *outputs)
{
    const int run = run_length(shape), pitch = weight_pitch(shape);
    FOR_EACH_PLACE(shape)
    {
#pragma nounroll
        for (int next = 0; next < shape.maps; next += height) {
            const int map = min(next, shape.maps - height);
            lanes sums[TALLEST * TILE_WIDTH];
            UNROLLED (i, height * TILE_WIDTH) {
                sums[i] = weights[(map + i / TILE_WIDTH) * pitch + WINDOW * run];
            }
#pragma nounroll
            for (int y = 0; y < WINDOW; y++) {
                const tile_factor factor = {weights + map * pitch + y * run, pitch, 1, height};
                tile_add(sums, height, TILE_WIDTH, factor,
                         inputs + run_start(shape, row, column, y), TILE_COLUMNS, run);
            }
            __global lanes *first =
                (__global lanes *)(outputs + output_start(shape, row, column, map));
            UNROLLED (i, height * TILE_WIDTH) {
                if (i % ACTIVATED_TOGETHER == 0) {
                    activate_together(sums + i, min(ACTIVATED_TOGETHER, height * TILE_WIDTH - i));
                }
                first[i / TILE_WIDTH * shape.map_rows * TILE_WIDTH + i % TILE_WIDTH] = sums[i];
            }
        }
    }
}

/* Adds what each input owes through the weights to `pulls`, which lie as the inputs do. `height`
 * divides the length of a run. */
HELPER void convolve_backward(const convolution shape, const int height,
                              const __global float *weights, const __global float *errors,
                              __global float *pulls)
{
    const int run = run_length(shape);
    FOR_EACH_PLACE(shape)
    {
#pragma nounroll
        for (int input = 0; input < WINDOW * run; input += height) {
            __global lanes *first =
                (__global lanes *)(pulls + run_start(shape, row, column, input / run)) +
                input % run * TILE_WIDTH;
            lanes sums[TALLEST * TILE_WIDTH];
            UNROLLED (i, height * TILE_WIDTH) {
                sums[i] = first[i];
            }
            const tile_factor factor = {weights + input, 1, weight_pitch(shape), height};
            tile_add(sums, height, TILE_WIDTH, factor, errors + output_start(shape, row, column, 0),
                     shape.map_rows * TILE_COLUMNS, shape.maps);
            UNROLLED (i, height * TILE_WIDTH) {
                first[i] = sums[i];
            }
        }
    }
}

HELPER void put_total(__global float *place, lanes sums, bool adds)
{
    *place = (adds ? *place : 0.0f) + lanes_sum(sums);
}

/* The gradient of WINDOW weights in a row, from `input` on, for `height` maps from `map` on. Each
 * lane sums its own samples over all places, and the lanes are added once at the end. Maps below
 * `least` have been done. */
HELPER void weight_gradients(const convolution shape, const int height, int map, int least,
                             int input, const __global float *errors, const __global float *inputs,
                             __global float *gradient, bool adds)
{
    const int run = run_length(shape);
    lanes sums[TALLEST_IN_GRADIENT * WINDOW];
    tile_clear(sums, height, WINDOW);
    FOR_EACH_PLACE(shape)
    {
        const __global lanes *left =
            (const __global lanes *)(errors + output_start(shape, row, column, map));
        const __global lanes *right =
            (const __global lanes *)(inputs + run_start(shape, row, column, input / run)) +
            input % run * TILE_WIDTH;
#pragma unroll
        for (int v = 0; v < TILE_WIDTH; v++) {
            UNROLLED (i, height * WINDOW) {
                sums[i] += left[i / WINDOW * shape.map_rows * TILE_WIDTH + v] *
                           right[i % WINDOW * TILE_WIDTH + v];
            }
        }
    }
    UNROLLED (i, height * WINDOW) {
        if (map + i / WINDOW >= least) {
            put_total(gradient + (map + i / WINDOW) * weight_pitch(shape) + input + i % WINDOW,
                      sums[i], adds);
        }
    }
}

/* Writes or adds the block's share of the layer's gradient. */
HELPER void convolution_gradient(const convolution shape, const int height,
                                 const __global float *errors, const __global float *inputs,
                                 __global float *gradient, bool adds)
{
    const int weights = WINDOW * run_length(shape);
#pragma nounroll
    for (int next = 0; next < shape.maps; next += height) {
#pragma nounroll
        for (int input = 0; input < weights; input += WINDOW) {
            weight_gradients(shape, height, min(next, shape.maps - height), next, input, errors,
                             inputs, gradient, adds);
        }
    }
    for (int map = 0; map < shape.maps; map++) {
        lanes sum = 0.0f;
        FOR_EACH_PLACE(shape)
        {
            const __global float *own = errors + output_start(shape, row, column, map);
            sum += lanes_load(own) + lanes_load(own + LANES);
        }
        put_total(gradient + map * weight_pitch(shape) + weights, sum, adds);
    }
}
