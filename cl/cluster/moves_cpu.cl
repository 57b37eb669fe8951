/* Giving a pixel its centre on a CPU. */
#include "cluster/sweep_cpu.cl"

#include "cluster/ranking.cl"

HELPER void add_pixel(const __global span *row, int label, const int sign, SWEEP_PARAMETERS)
{
    if (label == BW_NO_LABEL) {
        return;
    }
    __global long *sums = totals_row(label, SWEEP_ARGUMENTS);
    const float scale = sign * rules[label].scale;
#pragma nounroll
    for (int i = 0; i < view.pitch / BW_ROW_MULTIPLE; i++) {
        add_span(sums, i, row[i] * scale);
    }
    sums[view.pitch + BW_TOTAL_PIXELS] += sign;
    sums[view.pitch + BW_TOTAL_ARRIVALS] += sign > 0;
}

/* Moves its row between totals if the centre is new. */
HELPER void assign_pixel(int pixel, ranking ranked, SWEEP_PARAMETERS)
{
    const __global span *row = SPANS(matrix_row(pixel, SWEEP_ARGUMENTS));
    const move made = settle(pixel, ranked, SWEEP_ARGUMENTS);
    add_pixel(row, made.from, -1, SWEEP_ARGUMENTS);
    add_pixel(row, made.to, 1, SWEEP_ARGUMENTS);
}
