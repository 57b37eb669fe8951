/* One layer, of separate patterns or of a whole window.
 *
 * A work-item computes a chunk of CHUNK outputs at PLACES places, and neighbouring items take
 * neighbouring places. A group's items all read the same weights: the chunk's biases, then a row
 * for each (y, x, input). With several lanes, the patterns are a multiple of those. */
#include "terrain/classify/sweep.cl"

#define QUADS (CHUNK / 4)

HELPER void add_quad(lanes sums[4], lanes value, float4 weights)
{
    sums[0] += value * weights.x;
    sums[1] += value * weights.y;
    sums[2] += value * weights.z;
    sums[3] += value * weights.w;
}

KERNEL(GROUP)
compute_layer(const bw_terrain_sweep sweep, const __global float *restrict inputs,
              const __global float4 *restrict weights, __global float *restrict outputs)
{
    const int chunks = (sweep.outputs + CHUNK - 1) / CHUNK, chunk = group_index() % chunks;
    const int first_place = (group_index() / chunks * PLACES * GROUP + item_index()) * LANES;
    if (first_place >= sweep.places) {
        return;
    }
    weights += chunk * QUADS * (1 + sweep.side * sweep.side * sweep.inputs);
    int offsets[PLACES];
    lanes sums[PLACES][CHUNK];
#pragma unroll
    for (int i = 0; i < PLACES; i++) {
        offsets[i] =
            input_offset(sweep, min(first_place + i * GROUP * LANES, sweep.places - LANES));
#pragma unroll
        for (int unit = 0; unit < CHUNK; unit++) {
            sums[i][unit] = lanes_of(((const __global float *)weights)[unit]);
        }
    }
    for (int tap = 0; tap < sweep.side * sweep.side; tap++) {
        const __global float *plane =
            inputs + tap / sweep.side * sweep.tap_row + tap % sweep.side * sweep.tap_column;
#pragma unroll 1
        for (int input = 0; input < sweep.inputs; input++, plane += sweep.input_plane) {
            weights += QUADS;
#pragma unroll
            for (int i = 0; i < PLACES; i++) {
                const lanes value = lanes_load(plane + offsets[i]);
#pragma unroll
                for (int quad = 0; quad < QUADS; quad++) {
                    add_quad(sums[i] + 4 * quad, value, weights[quad]);
                }
            }
        }
    }
#pragma unroll
    for (int i = 0; i < PLACES * CHUNK; i++) {
        const int place = first_place + i / CHUNK * GROUP * LANES, unit = chunk * CHUNK + i % CHUNK;
        if (place < sweep.places && unit < sweep.outputs) {
            *(__global lanes *)(outputs + unit * sweep.output_plane + place) =
                activate(sums[i / CHUNK][i % CHUNK]);
        }
    }
}
