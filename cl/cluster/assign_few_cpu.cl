/* For few centres of at most BW_FEW_BANDS bands: a visit has a pixel in each lane, and measures
 * every centre. */
#define VECTORS 2
#define VISITED (VECTORS * LANES)
#include "cluster/moves_cpu.cl"

#define CENTRES 6 /* that are measured together */

/* From a block's spans to a vector for each band. */
HELPER void turn(lanes vectors[SPAN])
{
#if SPAN == LANES
    lanes_transpose(vectors);
#else
#pragma unroll
    for (int width = SPAN; width > 1; width /= 2) {
        lanes dealt[SPAN];
#pragma unroll
        for (int i = 0; i < SPAN / 2; i++) {
            dealt[i] = (lanes)(vectors[2 * i].even, vectors[2 * i + 1].even);
            dealt[SPAN / 2 + i] = (lanes)(vectors[2 * i].odd, vectors[2 * i + 1].odd);
        }
#pragma unroll
        for (int i = 0; i < SPAN; i++) {
            vectors[i] = dealt[i];
        }
    }
#endif
}

HELPER void load_bands(const int *due, lanes (*values)[VECTORS], SWEEP_PARAMETERS)
{
#pragma nounroll
    for (int v = 0; v < VECTORS; v++) {
#pragma nounroll
        for (int band = 0; band < view.pitch; band += SPAN) {
            span_block block;
#pragma unroll
            for (int i = 0; i < LANES; i++) {
                block.of_pixel[i] = *SPANS(matrix_row(due[v * LANES + i], SWEEP_ARGUMENTS) + band);
            }
            turn(block.vectors);
#pragma unroll
            for (int i = 0; i < SPAN; i++) {
                values[band + i][v] = block.vectors[i];
            }
        }
    }
}

/* Adds the squared distances from CENTRES centres, from `label` on, to `sums`. Meanwhile it fetches
 * the `fetched` rows that `ahead` lists. */
HELPER void measure(const lanes (*values)[VECTORS], int label, lanes (*sums)[VECTORS],
                    const int *ahead, int fetched, SWEEP_PARAMETERS)
{
    const int last = view.first_label + view.label_count - 1;
    const __global float *centres[CENTRES];
#pragma unroll
    for (int i = 0; i < CENTRES; i++) {
        centres[i] = table_row(min(label + i, last), SWEEP_ARGUMENTS);
    }
#pragma nounroll
    for (int line = 0; line < view.pitch; line += BW_LINE_FLOATS) {
#pragma nounroll
        for (int i = 0; i < fetched; i++) {
            fetch_ahead(matrix_row(ahead[i], SWEEP_ARGUMENTS) + line);
        }
#pragma nounroll
        for (long band = line; band < min(line + BW_LINE_FLOATS, view.bands); band++) {
#pragma unroll
            for (int i = 0; i < CENTRES * VECTORS; i++) {
                const lanes difference = values[band][i % VECTORS] - centres[i / VECTORS][band];
                sums[i / VECTORS][i % VECTORS] += difference * difference;
            }
        }
    }
}

HELPER void offer_lanes(lanes_ranking *ranked, lanes distance, int label)
{
    ranked->second = lanes_min(lanes_max(distance, ranked->best), ranked->second);
    ranked->nearest = distance < ranked->best ? (lanes_int)label : ranked->nearest;
    ranked->best = lanes_min(distance, ranked->best);
}

HELPER void visit(const int *due, int count, SWEEP_PARAMETERS)
{
    lanes values[BW_FEW_BANDS][VECTORS];
    load_bands(due, values, SWEEP_ARGUMENTS);
    lanes_ranking ranked[VECTORS];
#pragma unroll
    for (int v = 0; v < VECTORS; v++) {
        ranked[v] = (lanes_ranking){BW_NO_LABEL, INFINITY, INFINITY};
    }
    const int end = view.first_label + view.label_count;
    const int share = (VISITED - 1) / ((view.label_count - 1) / CENTRES + 1) + 1;
#pragma nounroll
    for (int label = view.first_label, fetched = 0; label < end;
         label += CENTRES, fetched = min(fetched + share, VISITED)) {
        lanes distances[CENTRES][VECTORS] = {{0.0f}};
        measure(values, label, distances, due + VISITED + fetched, min(share, VISITED - fetched),
                SWEEP_ARGUMENTS);
#pragma unroll
        for (int i = 0; i < CENTRES * VECTORS; i++) {
            if (label + i / VECTORS < end) {
                offer_lanes(&ranked[i % VECTORS], distances[i / VECTORS][i % VECTORS],
                            label + i / VECTORS);
            }
        }
    }
#pragma unroll
    for (int v = 0; v < VECTORS; v++) {
        assign_pixels(due + v * LANES, min(count - v * LANES, LANES), ranked[v], SWEEP_ARGUMENTS);
    }
}
