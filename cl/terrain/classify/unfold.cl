/* What goes before and after a layer's GEMM. A work-item takes one input or unit at one place. */
#include "terrain/classify/sweep.cl"

/* Writes the inputs of the place's units as a column, with a row for each (input, y, x). */
KERNEL(GROUP)
unfold(const bw_terrain_sweep sweep, const __global float *restrict inputs,
       __global float *restrict matrix)
{
    const int place = group_index() / sweep.inputs * GROUP + item_index(),
              input = group_index() % sweep.inputs;
    if (place < sweep.places) {
        inputs += input_offset(sweep, place) + input * sweep.input_plane;
        matrix += input * BW_KERNEL_SIDE * BW_KERNEL_SIDE * sweep.places + place;
#pragma unroll
        for (int tap = 0; tap < BW_KERNEL_SIDE * BW_KERNEL_SIDE; tap++) {
            matrix[tap * sweep.places] = inputs[tap / BW_KERNEL_SIDE * sweep.tap_row +
                                                tap % BW_KERNEL_SIDE * sweep.tap_column];
        }
    }
}

KERNEL(GROUP)
activate_sums(const bw_terrain_sweep sweep, const __global float *restrict biases,
              __global float *restrict outputs)
{
    const int place = group_index() / sweep.outputs * GROUP + item_index(),
              unit = group_index() % sweep.outputs;
    if (place < sweep.places) {
        __global float *sum = outputs + unit * sweep.output_plane + place;
        *sum = activate(*sum + biases[unit]);
    }
}
