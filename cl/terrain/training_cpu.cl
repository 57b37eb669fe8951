/* A work-item takes every so many blocks of a batch, and each through the whole network and back.
 * Vectors run along the samples. If `outputs` isn't null it writes those instead of a gradient. */
#include "terrain/convolution_cpu.cl"

#define FIRST ((convolution){CHANNELS, PATTERN, FIRST_MAPS, FIRST_SIDE, FIRST_MAPS, 1})
#define SECOND ((convolution){FIRST_MAPS, FIRST_SIDE, SECOND_MAPS, SECOND_SIDE, 1, SECOND_AREA})
#define ROW_FLOATS (PATTERN * CHANNELS)

typedef struct {
    block patterns, firsts, pulls, seconds, hidden, lasts, targets;
} workspace;

HELPER workspace lay_out(__global float *scratch, bw_layer hidden, bw_layer last)
{
    workspace space;
    space.patterns = (block){scratch, TILE_COLUMNS};
    space.firsts = block_from_row(space.patterns, PATTERN * ROW_FLOATS);
    space.pulls = block_from_row(space.firsts, FIRST_AREA * FIRST_MAPS);
    space.seconds = block_from_row(space.pulls, FIRST_AREA * FIRST_MAPS);
    space.hidden = block_from_row(space.seconds, hidden.inputs + 1);
    space.lasts = block_from_row(space.hidden, last.inputs + 1);
    space.targets = block_from_row(space.lasts, last.outputs);
    block_set_ones(space.seconds, hidden.inputs, TILE_COLUMNS);
    block_set_ones(space.hidden, last.inputs, TILE_COLUMNS);
    return space;
}

/* Turns the patterns of LANES picks into lanes. Lanes from `count` on repeat the last. */
HELPER void gather(const __global float *atlas, const __global bw_pick *picks, int count,
                   __global float *patterns)
{
    const int pose = picks->pose;
    const int row_step = (pose & BW_TRANSPOSE) ? 1 : PATTERN, column_step = PATTERN + 1 - row_step;
    int corners[LANES], places[ROW_FLOATS];
    for (int i = 0; i < LANES; i++) {
        corners[i] = picks[min(i, count - 1)].corner * CHANNELS;
    }
    for (int i = 0; i < ROW_FLOATS; i++) {
        places[i] =
            flipped(i / CHANNELS, pose, BW_FLIP_COLUMNS) * column_step * CHANNELS + i % CHANNELS;
    }
    for (int row = 0; row < PATTERN; row++) {
        __global float *line =
            patterns + flipped(row, pose, BW_FLIP_ROWS) * row_step * CHANNELS * TILE_COLUMNS;
#pragma nounroll
        for (int next = 0; next < ROW_FLOATS; next += LANES) {
            const int first = min(next, ROW_FLOATS - LANES);
            lanes square[LANES];
#pragma unroll
            for (int i = 0; i < LANES; i++) {
                const __global float *source =
                    atlas + row * BW_ATLAS_SIDE * CHANNELS + first + corners[i];
                square[i] = lanes_load(source);
                fetch_ahead(source + 2 * BW_ATLAS_SIDE * CHANNELS);
            }
            lanes_transpose(square);
#pragma unroll
            for (int i = 0; i < LANES; i++) {
                lanes_store(line + places[first + i] * TILE_COLUMNS, square[i]);
            }
        }
    }
}

HELPER void go_forward(workspace space, bw_stack stack, const __global float *parameters)
{
    convolve(FIRST, EVEN_HEIGHT(FIRST_MAPS, TALLEST), parameters + stack.layers[0].offset,
             space.patterns.first, space.firsts.first);
    convolve(SECOND, EVEN_HEIGHT(SECOND_MAPS, TALLEST), parameters + stack.layers[1].offset,
             space.firsts.first, space.seconds.first);
#pragma nounroll
    for (int i = 2; i < 4; i++) {
        const block inputs = {i == 2 ? space.seconds.first : space.hidden.first, TILE_COLUMNS};
        layer_forward(stack.layers[i], parameters, inputs,
                      block_from_row(inputs, stack.layers[i].inputs + 1), TILE_COLUMNS);
    }
}

HELPER void go_back(workspace space, bw_stack stack, const __global float *parameters,
                    __global float *gradient, bool adds)
{
#pragma nounroll
    for (int i = 3; i >= 2; i--) {
        const block inputs = {i == 2 ? space.seconds.first : space.hidden.first, TILE_COLUMNS};
        const block errors = block_from_row(inputs, stack.layers[i].inputs + 1);
        layer_gradient(stack.layers[i], errors, inputs, TILE_COLUMNS, gradient, adds);
        layer_backward(stack.layers[i], parameters, errors, inputs, TILE_COLUMNS);
    }
    convolution_gradient(SECOND, EVEN_HEIGHT(SECOND_MAPS, TALLEST_IN_GRADIENT), space.seconds.first,
                         space.firsts.first, gradient + stack.layers[1].offset, adds);
    __global lanes *pulls = (__global lanes *)space.pulls.first;
    for (int i = 0; i < FIRST_AREA * FIRST_MAPS * TILE_WIDTH; i++) {
        pulls[i] = 0.0f;
    }
    convolve_backward(SECOND, TALLEST >= 2 * WINDOW && FIRST_MAPS % 2 == 0 ? 2 * WINDOW : WINDOW,
                      parameters + stack.layers[1].offset, space.seconds.first, space.pulls.first);
    for (int i = 0; i < FIRST_AREA * FIRST_MAPS * TILE_WIDTH; i++) {
        pulls[i] *= slope_at(lanes_load(space.firsts.first + i * LANES));
    }
    convolution_gradient(FIRST, EVEN_HEIGHT(FIRST_MAPS, TALLEST_IN_GRADIENT), space.pulls.first,
                         space.patterns.first, gradient + stack.layers[0].offset, adds);
}

KERNEL(1)
run_batch(bw_stack stack, const __global float *parameters, const __global float *atlas,
          const __global bw_pick *picks, int first, int batch, __global float *scratch,
          int scratch_floats, __global float *outputs, int output_pitch, __global float *costs,
          __global float *gradients, int parameter_count)
{
    const int part = group_index(), classes = stack.layers[3].outputs;
    const workspace space =
        lay_out(scratch + (long)part * scratch_floats, stack.layers[2], stack.layers[3]);
    float cost = 0.0f;
    for (int start = part * TILE_COLUMNS; start < batch; start += group_count() * TILE_COLUMNS) {
        const __global bw_pick *own = picks + first + start;
        const int count = min(batch - start, TILE_COLUMNS);
#pragma nounroll
        for (int lane = 0; lane < TILE_COLUMNS; lane += LANES) {
            const int from = min(lane, count - 1);
            gather(atlas, own + from, count - from, space.patterns.first + lane);
        }
        go_forward(space, stack, parameters);
        for (int output = 0; output < classes; output++) {
            for (int i = 0; i < count; i++) {
                if (outputs) {
                    outputs[output * output_pitch + first + start + i] =
                        *block_at(space.lasts, output, i);
                }
                *block_at(space.targets, output, i) = target_of(own + i, output);
            }
        }
        if (!outputs) {
            cost += layer_compare(classes, space.lasts, space.targets, TILE_COLUMNS, count);
            go_back(space, stack, parameters, gradients + (long)part * parameter_count,
                    start > part * TILE_COLUMNS);
        }
    }
    costs[part] = cost;
}
