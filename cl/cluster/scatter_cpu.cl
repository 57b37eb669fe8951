/* Visiting a pixel adds y (y · axis) and y · y to its label's totals, where y is the pixel less the
 * mean. A label's rows of the table are its mean and its axis. */
#include "cluster/sweep_cpu.cl"

HELPER void visit(const int *due, int count, SWEEP_PARAMETERS)
{
    const int pixel = *due;
    const int label = label_of(pixel, SWEEP_ARGUMENTS), spans = view.pitch / BW_ROW_MULTIPLE;
    const __global span *row = SPANS(matrix_row(pixel, SWEEP_ARGUMENTS));
    const __global span *mean = SPANS(table_row(label, SWEEP_ARGUMENTS)), *axis = mean + spans;
    span dots = 0.0f, squares = 0.0f;
#pragma nounroll
    for (int i = 0; i < spans; i++) {
        const span deviation = row[i] - mean[i];
        dots += deviation * axis[i];
        squares += deviation * deviation;
    }
    __global long *sums = totals_row(label, SWEEP_ARGUMENTS);
    const float scale = rules[label].scale, weight = span_sum(dots) * scale;
#pragma nounroll
    for (int i = 0; i < spans; i++) {
        add_span(sums, i, (row[i] - mean[i]) * weight);
    }
    sums[view.pitch + BW_TOTAL_SQUARES] += (long)(span_sum(squares) * scale);
}
