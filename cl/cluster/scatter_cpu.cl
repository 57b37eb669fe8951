/* Visiting a pixel adds y (y · axis) and y · y to its label's totals, where y is the pixel less the
 * mean. A label's rows of the table are its mean and its axis. */
#define VISITED LANES
#include "cluster/sweep_cpu.cl"

HELPER void visit(const int *due, int count, SWEEP_PARAMETERS)
{
    const int spans = view.pitch / SPAN, lead = max(lead_rows(view), LANES);
    span_block dots, squares;
#pragma nounroll
    for (int lane = 0; lane < LANES; lane++) {
        const int label = label_of(due[lane], SWEEP_ARGUMENTS);
        const __global span *row = SPANS(matrix_row(due[lane], SWEEP_ARGUMENTS));
        const __global span *mean = SPANS(table_row(label, SWEEP_ARGUMENTS));
        span dot = 0.0f, square = 0.0f;
#pragma unroll 2
        for (int i = 0; i < spans; i++) {
            const span deviation = row[i] - mean[i];
            dot += deviation * mean[spans + i];
            square += deviation * deviation;
        }
        dots.of_pixel[lane] = dot;
        squares.of_pixel[lane] = square;
    }
    const lanes_array scores = {sums_of(&dots)}, lengths = {sums_of(&squares)};
#pragma nounroll
    for (int lane = 0; lane < count; lane++) {
        const int label = label_of(due[lane], SWEEP_ARGUMENTS);
        const __global span *row = SPANS(matrix_row(due[lane], SWEEP_ARGUMENTS));
        const __global span *mean = SPANS(table_row(label, SWEEP_ARGUMENTS));
        const __global span *ahead = SPANS(matrix_row(due[lane + lead], SWEEP_ARGUMENTS));
        __global long *sums = totals_row(label, SWEEP_ARGUMENTS);
        const float scale = rules[label].scale, weight = scores.lane[lane] * scale;
#pragma unroll 2
        for (int i = 0; i < spans; i++) {
            fetch_ahead(ahead + i);
            add_span(sums, i, (row[i] - mean[i]) * weight);
        }
        sums[view.pitch + BW_TOTAL_SQUARES] += (long)(lengths.lane[lane] * scale);
    }
}
