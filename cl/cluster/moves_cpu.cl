/* Giving pixels their centres on a CPU. */
#include "cluster/sweep_cpu.cl"

#include "cluster/ranking.cl"

HELPER void add_pixel(int pixel, int label, const int sign, SWEEP_PARAMETERS)
{
    if (label == BW_NO_LABEL) {
        return;
    }
    const __global span *row = SPANS(matrix_row(pixel, SWEEP_ARGUMENTS));
    __global long *sums = totals_row(label, SWEEP_ARGUMENTS);
    const float scale = sign * rules[label].scale;
#pragma unroll 2
    for (int i = 0; i < summed_floats(view) / SPAN; i++) {
        add_span(sums, i, row[i] * scale);
    }
    sums[view.pitch + BW_TOTAL_PIXELS] += sign;
    sums[view.pitch + BW_TOTAL_ARRIVALS] += sign > 0;
}

/* The label of each pixel's nearest centre, and the squared distances of the nearest two. */
typedef struct {
    lanes_int nearest;
    lanes best, second;
} lanes_ranking;

/* Takes a pixel in each of `count` lanes. Its row moves between totals if the centre is new. */
HELPER void assign_pixels(const int *due, int count, lanes_ranking ranked, SWEEP_PARAMETERS)
{
    lanes_array found, plain_keys;
    found.all_int = ranked.nearest;
    plain_keys.all = plain_key(ranked.best, ranked.second, view);
#pragma nounroll
    for (int i = 0; i < count; i++) {
        const move made = settle(due[i], found.lane_int[i], plain_keys.lane[i], SWEEP_ARGUMENTS);
        add_pixel(due[i], made.from, -1, SWEEP_ARGUMENTS);
        add_pixel(due[i], made.to, 1, SWEEP_ARGUMENTS);
    }
}
