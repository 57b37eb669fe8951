/* For a few bands, which would leave most lanes idle: a visit has a pixel in each lane, and
 * measures every centre. */
#define VISITED 16
#include "cluster/moves_cpu.cl"

typedef union {
    span all;
    float lane[VISITED];
} span_array;

/* Lanes past the last pixel repeat it. */
HELPER void load_bands(const int *due, int count, span *values, SWEEP_PARAMETERS)
{
#pragma nounroll
    for (int first = 0; first < view.bands; first += LANES) {
        lanes blocks[2][LANES];
#pragma unroll
        for (int i = 0; i < VISITED; i++) {
            blocks[i / LANES][i % LANES] =
                lanes_load(matrix_row(due[min(i, count - 1)], SWEEP_ARGUMENTS) + first);
        }
        lanes_transpose(blocks[0]);
        lanes_transpose(blocks[1]);
#pragma unroll
        for (int i = 0; i < LANES; i++) {
            values[first + i] = (span)(blocks[0][i], blocks[1][i]);
        }
    }
}

/* Rows are padded with zeros, so the bands can go in fours. */
HELPER span measure(const span *values, const __global float *centre, int bands)
{
    span sums[2] = {0.0f, 0.0f};
#pragma nounroll
    for (int first = 0; first < bands; first += 4) {
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const span difference = values[first + i] - centre[first + i];
            sums[i % 2] += difference * difference;
        }
    }
    return sums[0] + sums[1];
}

HELPER void visit(const int *due, int count, SWEEP_PARAMETERS)
{
    span values[BW_FEW_BANDS], best = INFINITY, second = INFINITY, nearest = BW_NO_LABEL;
    load_bands(due, count, values, SWEEP_ARGUMENTS);
#pragma nounroll
    for (int label = view.first_label; label < view.first_label + view.label_count; label++) {
        const span distances = measure(values, table_row(label, SWEEP_ARGUMENTS), view.bands);
        const span loser = distances < best ? best : distances;
        second = loser < second ? loser : second;
        nearest = distances < best ? (span)label : nearest;
        best = distances < best ? distances : best;
    }
    const span_array found[3] = {{best}, {nearest}, {second}};
#pragma nounroll
    for (int i = 0; i < min(count, VISITED); i++) {
        const ranking ranked = {rank_of(found[0].lane[i], (int)found[1].lane[i]),
                                rank_of(found[2].lane[i], BW_NO_LABEL)};
        assign_pixel(due[i], ranked, SWEEP_ARGUMENTS);
    }
}
