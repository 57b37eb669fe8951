/* A work-item gives one listed pixel at a time its nearest centre, with the distances from CENTRES
 * centres in registers. Unless pixels go BY_PAIRS they all have the same centres on offer, so those
 * are staged too and each value is one broadcast. */
#include "cluster/sweep_data.cl"

#include "cluster/ranking.cl"

#define CENTRES (BY_PAIRS ? 2 : 24)
/* Centres that are skipped together when fewer are on offer. */
#define CENTRE_BATCH (BY_PAIRS ? 2 : 4)

typedef struct __attribute__((aligned(16))) {
    /* Padded to a multiple of four, for wide loads, but not of eight, against bank conflicts. */
    float values[CHUNK][CENTRES | 4];
} staged_centres;

/* Past the last of `count` centres, that one is repeated. */
HELPER void stage_centres(__local staged_centres *staged, const __global float *centres, int count,
                          int width, int pitch)
{
    const int column = item_index() % CHUNK;
    for (int i = item_index() / CHUNK; column < width && i < CENTRES; i += WARPS) {
        staged->values[column][i] = centres[min(i, count - 1) * pitch + column];
    }
}

HELPER void add_squares(float *sums, const __local float *values, int width,
                        const __local staged_centres *staged, const __global float *centres,
                        int count, int pitch)
{
#pragma unroll 4
    for (int column = 0; column < width; column++) {
        const float value = values[column];
#pragma unroll
        for (int i = 0; i < CENTRES; i++) {
            if (i / CENTRE_BATCH * CENTRE_BATCH < count) {
                const float difference =
                    value - (BY_PAIRS ? centres[i * pitch + column] : staged->values[column][i]);
                sums[i] += difference * difference;
            }
        }
    }
}

/* Offers each of `count` listed pixels from `start` on `offered` centres, from `label` on. */
HELPER void offer_centres(ranking *ranked, int label, int offered, __local due_pixels *list,
                          int start, int count, __local staged_centres *staged, SWEEP_PARAMETERS)
{
    const __global float *centres = table_row(label, SWEEP_ARGUMENTS);
    float sums[CENTRES] = {0.0f};
    for (int first = 0; first < view.pitch; first += CHUNK) {
        const int width = stage_chunk(list, start, count, first, SWEEP_ARGUMENTS);
        if (!BY_PAIRS) {
            stage_centres(staged, centres + first, offered, width, view.pitch);
        }
        group_barrier();
        if (item_index() < count) {
            add_squares(sums, list->values[item_index()], width, staged, centres + first, offered,
                        view.pitch);
        }
    }
#pragma unroll
    for (int i = 0; i < CENTRES; i++) {
        if (i < offered) {
            offer(ranked, sums[i], label + i);
        }
    }
}

/* By one warp. */
HELPER void add_pixel(int pixel, int label, const int sign, SWEEP_PARAMETERS)
{
    if (label == BW_NO_LABEL) {
        return;
    }
    const __global float *row = matrix_row(pixel, SWEEP_ARGUMENTS);
    __global long *sums = totals_row(label, SWEEP_ARGUMENTS);
    const float scale = (float)sign * rules[label].scale;
    const int own = item_index() % CHUNK;
    for (int column = own; column < summed_floats(view); column += CHUNK) {
        add_to_total(sums + column, (long)(row[column] * scale));
    }
    if (own == BW_TOTAL_PIXELS || (own == BW_TOTAL_ARRIVALS && sign > 0)) {
        add_to_total(sums + view.pitch + own, sign);
    }
}

KERNEL(GROUP) sweep(SWEEP_PARAMETERS)
{
    LOCAL_ARRAY(due_pixels, list, 1);
    LOCAL_ARRAY(staged_centres, staged, 1);
    LOCAL_ARRAY(move, moves, GROUP);
    const int due = list_due(list, SWEEP_ARGUMENTS);
    const int offered = BY_PAIRS ? 2 : view.label_count;
    for (int start = 0; start < due; start += GROUP) {
        const int count = min(due - start, GROUP);
        const int pixel = list->due[start + min(item_index(), count - 1)];
        const int first =
            BY_PAIRS ? rules[label_of(pixel, SWEEP_ARGUMENTS)].pair : view.first_label;
        ranking ranked = begin_ranking();
        for (int i = 0; i < offered; i += CENTRES) {
            offer_centres(&ranked, first + i, min(offered - i, CENTRES), list, start, count, staged,
                          SWEEP_ARGUMENTS);
        }
        /* Idle items have read the last pixel's label. */
        group_global_barrier();
        if (item_index() < count) {
            const float key = plain_key(distance_of(ranked.best), distance_of(ranked.second), view);
            moves[item_index()] = settle(pixel, label_in(ranked.best), key, SWEEP_ARGUMENTS);
        }
        group_barrier();
        for (int i = item_index() / CHUNK; i < count; i += WARPS) {
            add_pixel(list->due[start + i], moves[i].from, -1, SWEEP_ARGUMENTS);
            add_pixel(list->due[start + i], moves[i].to, 1, SWEEP_ARGUMENTS);
        }
    }
}
