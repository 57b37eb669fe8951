/* A work-item takes a run of blocks of samples, and each through all layers while it is in the
 * cache. If `costs` is null, it writes the outputs to `ends`. Otherwise those are the targets: it
 * sums the cost and, unless `gradients` is null, goes back through the layers and sums a gradient.
 */
#include "network/layers_cpu.cl"

HELPER block block_of(__global float *matrix, bw_columns columns, int index)
{
    return (block){matrix + columns.offset + (long)index * columns.block_stride, columns.pitch};
}

/* Asks for one of `shares` of a block's rows. Asking for all at once would stall. */
HELPER void fetch_share(block values, int rows, int samples, int share, int shares)
{
    for (int row = rows * share / shares; row < rows * (share + 1) / shares; row++) {
        for (int sample = 0; sample < samples; sample += 16) {
            fetch_ahead(block_at(values, row, sample));
        }
    }
}

/* Gives their targets to the samples that have a 0 after those. */
HELPER void excuse(int rows, block outputs, block targets, int samples)
{
    for (int sample = 0; sample < samples; sample += LANES) {
        const lanes_mask counts = lanes_load(block_at(targets, rows, sample)) != 0.0f;
        for (int row = 0; row < rows && !lanes_all(counts); row++) {
            __global float *value = block_at(outputs, row, sample);
            lanes_store(value, lanes_select(counts, lanes_load(value),
                                            lanes_load(block_at(targets, row, sample))));
        }
    }
}

KERNEL(1)
run_stack(bw_stack stack, const __global float *parameters, __global float *inputs,
          bw_columns input_columns, __global float *ends, bw_columns end_columns, int count,
          int block_samples, __global float *scratch, int scratch_floats, __global float *costs,
          __global float *gradients, int parameter_count, int adds, int masked)
{
    const int part = group_index(), last = stack.count - 1;
    const long blocks = (count - 1) / block_samples + 1;
    const int first = part * blocks / group_count(), end = (part + 1) * blocks / group_count();
    block values[BW_MAX_LAYERS + 1];
    values[1] = (block){scratch + (long)part * scratch_floats, block_samples};
    for (int i = 0; i < last; i++) {
        block_set_ones(values[i + 1], stack.layers[i].outputs, block_samples);
        values[i + 2] = block_from_row(values[i + 1], stack.layers[i].outputs + 1);
    }
    /* A short batch may leave a part with no block. */
    for (int i = 0; gradients && !adds && first == end && i < parameter_count; i++) {
        gradients[(long)part * parameter_count + i] = 0.0f;
    }
    float cost = 0.0f;
    for (int index = first; index < end; index++) {
        const int left = count - index * block_samples;
        const int samples = min(block_samples, (left + TILE_COLUMNS - 1) & -TILE_COLUMNS);
        const block ending = block_of(ends, end_columns, index);
        values[0] = block_of(inputs, input_columns, index);
        const block next = block_of(inputs, input_columns, index + 1);
        const int next_rows = index + 1 < end ? stack.layers[0].inputs + 1 : 0;
        const int shares = (gradients ? 2 : 1) * stack.count;
        if (!costs) {
            values[last + 1] = ending;
        }
#pragma nounroll
        for (int i = 0; i <= last; i++) {
            fetch_share(next, next_rows, samples, i, shares);
            layer_forward(stack.layers[i], parameters, values[i], values[i + 1], samples);
        }
        if (costs && masked) {
            excuse(stack.layers[last].outputs, values[last + 1], ending, samples);
        }
        if (costs) {
            cost +=
                layer_compare(stack.layers[last].outputs, values[last + 1], ending, samples, left);
        }
#pragma nounroll
        for (int i = last; gradients && i >= 0; i--) {
            fetch_share(next, next_rows, samples, shares - 1 - i, shares);
            layer_gradient(stack.layers[i], values[i + 1], values[i], samples,
                           gradients + (long)part * parameter_count, adds || index > first);
            if (i > 0) {
                layer_backward(stack.layers[i], parameters, values[i + 1], values[i], samples);
            }
        }
    }
    if (costs) {
        costs[part] = adds ? costs[part] + cost : cost;
    }
}
