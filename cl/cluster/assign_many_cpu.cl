/* For many centres or bands: a visit takes one pixel after another, with its bands in lanes, and
 * skips the centres that are far from it. */
#define VISITED LANES
#include "cluster/moves_cpu.cl"

#define BATCH 4 /* centres that are measured together */

HELPER float4 fold_to_four(span value)
{
#if SPAN == 16
    return (value.lo.lo + value.hi.lo) + (value.lo.hi + value.hi.hi);
#elif SPAN == 8
    return value.lo + value.hi;
#else
    return value;
#endif
}

/* The squared distances from the centres of BATCH labels. */
HELPER void measure(const __global span *row, const int *offered, float *distances,
                    SWEEP_PARAMETERS)
{
    span sums[BATCH] = {0.0f};
#pragma nounroll
    for (int i = 0; i < view.pitch / SPAN; i++) {
#pragma unroll
        for (int centre = 0; centre < BATCH; centre++) {
            const span difference = row[i] - SPANS(table_row(offered[centre], SWEEP_ARGUMENTS))[i];
            sums[centre] += difference * difference;
        }
    }
    const float4 a = fold_to_four(sums[0]), b = fold_to_four(sums[1]);
    const float4 c = fold_to_four(sums[2]), d = fold_to_four(sums[3]);
    const float4 first = (float4)(a.xy, b.xy) + (float4)(a.zw, b.zw);
    const float4 second = (float4)(c.xy, d.xy) + (float4)(c.zw, d.zw);
    vstore4((float4)(first.even, second.even) + (float4)(first.odd, second.odd), 0, distances);
}

/* Goes outwards from the pixel's old centre. One that is farther from there than the pixel is, plus
 * the runner-up's distance, can be neither first nor second, and nor can any after it. */
HELPER ranking rank_rivals(int pixel, SWEEP_PARAMETERS)
{
    const __global span *row = SPANS(matrix_row(pixel, SWEEP_ARGUMENTS));
    const __global bw_rival *listed =
        rivals + (label_of(pixel, SWEEP_ARGUMENTS) - view.first_label) * view.label_count;
    ranking ranked = begin_ranking();
    float from_own = 0.0f, reach = INFINITY;
#pragma nounroll
    for (int first = 0; first < view.label_count && listed[first].distance <= reach;
         first += BATCH) {
        int offered[BATCH];
        float distances[BATCH];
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
    lanes_array nearest = {0.0f}, best = {0.0f}, second = {0.0f};
    const int lead = lead_rows(view);
#pragma nounroll
    for (int i = 0; i < count; i++) {
        fetch_row(due[i + lead], SWEEP_ARGUMENTS);
        const ranking ranked = rank_rivals(due[i], SWEEP_ARGUMENTS);
        nearest.lane_int[i] = label_in(ranked.best);
        best.lane[i] = distance_of(ranked.best);
        second.lane[i] = distance_of(ranked.second);
    }
    assign_pixels(due, count, (lanes_ranking){nearest.all_int, best.all, second.all},
                  SWEEP_ARGUMENTS);
}
