/* Visiting a pixel gives it its nearest centre. */
#include "cluster/moves_cpu.cl"

/* Centres that are measured together. */
#define BATCH (BY_PAIRS ? 2 : 4)

/* The squared distances from the centres of BATCH labels. */
HELPER void measure(const __global span *row, const int *offered, float *distances,
                    SWEEP_PARAMETERS)
{
    span sums[4] = {0.0f, 0.0f, 0.0f, 0.0f};
#pragma nounroll
    for (int i = 0; i < view.pitch / BW_ROW_MULTIPLE; i++) {
#pragma unroll
        for (int centre = 0; centre < BATCH; centre++) {
            const span difference = row[i] - SPANS(table_row(offered[centre], SWEEP_ARGUMENTS))[i];
            sums[centre] += difference * difference;
        }
    }
    const float4 a = fold_span(sums[0]), b = fold_span(sums[1]);
    const float4 c = fold_span(sums[2]), d = fold_span(sums[3]);
    const float4 first = (float4)(a.xy, b.xy) + (float4)(a.zw, b.zw);
    const float4 second = (float4)(c.xy, d.xy) + (float4)(c.zw, d.zw);
    vstore4((float4)(first.even, second.even) + (float4)(first.odd, second.odd), 0, distances);
}

HELPER ranking rank_pair(const __global span *row, int own, SWEEP_PARAMETERS)
{
    const int offered[4] = {rules[own].pair, rules[own].pair + 1};
    float distances[4];
    measure(row, offered, distances, SWEEP_ARGUMENTS);
    ranking ranked = begin_ranking();
    offer(&ranked, distances[0], offered[0]);
    offer(&ranked, distances[1], offered[1]);
    return ranked;
}

/* Goes outwards from the pixel's old centre. One that is farther from there than the pixel is, plus
 * the runner-up's distance, can be neither first nor second, and nor can any after it. */
HELPER ranking rank_rivals(const __global span *row, int own, SWEEP_PARAMETERS)
{
    const __global bw_rival *listed = rivals + (own - view.first_label) * view.label_count;
    ranking ranked = begin_ranking();
    float from_own = 0.0f, reach = INFINITY;
#pragma nounroll
    for (int first = 0; first < view.label_count && listed[first].distance <= reach;
         first += BATCH) {
        int offered[4];
        float distances[4];
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            offered[i] = listed[min(first + i, view.label_count - 1)].label;
        }
        measure(row, offered, distances, SWEEP_ARGUMENTS);
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            if (first + i < view.label_count) {
                offer(&ranked, distances[i], offered[i]);
            }
        }
        from_own = first == 0 ? sqrt(distances[0]) : from_own;
        reach = (from_own + sqrt(distance_of(ranked.second))) * (1.0f + MARGIN_DOUBT);
    }
    return ranked;
}

HELPER void visit(const int *due, int count, SWEEP_PARAMETERS)
{
    const int pixel = *due;
    const __global span *row = SPANS(matrix_row(pixel, SWEEP_ARGUMENTS));
    const int own = label_of(pixel, SWEEP_ARGUMENTS);
    const ranking ranked =
        BY_PAIRS ? rank_pair(row, own, SWEEP_ARGUMENTS) : rank_rivals(row, own, SWEEP_ARGUMENTS);
    assign_pixel(pixel, ranked, SWEEP_ARGUMENTS);
}
