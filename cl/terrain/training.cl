/* Convolutions as dense layers. A matrix has a column for each sample at each place of a map, and
 * these kernels move windows into and out of such columns. A work-item writes one value. */
#include "terrain/training_terms.cl"

#define FIRST_INPUTS (WINDOW * WINDOW * CHANNELS)
#define SECOND_INPUTS (WINDOW * WINDOW * FIRST_MAPS)

/* The first layer's windows and their row of ones, and then the targets. */
KERNEL(GROUP)
cut_windows(const __global float *atlas, const __global bw_pick *picks, int first, int batch,
            int classes, __global float *windows, __global float *targets)
{
    const int index = group_index() * GROUP + item_index();
    const int place = index / batch % FIRST_AREA, input = index / batch / FIRST_AREA;
    const __global bw_pick *pick = picks + first + index % batch;
    if (input < FIRST_INPUTS) {
        const int y = 2 * (place / FIRST_SIDE) + input / CHANNELS / WINDOW;
        const int x = 2 * (place % FIRST_SIDE) + input / CHANNELS % WINDOW;
        const int pose = pick->pose;
        const int row = flipped((pose & BW_TRANSPOSE) ? x : y, pose, BW_FLIP_ROWS);
        const int column = flipped((pose & BW_TRANSPOSE) ? y : x, pose, BW_FLIP_COLUMNS);
        windows[index] =
            atlas[(pick->corner + row * BW_ATLAS_SIDE + column) * CHANNELS + input % CHANNELS];
    } else if (input == FIRST_INPUTS) {
        windows[index] = 1.0f;
        if (place < classes) {
            targets[place * batch + index % batch] = target_of(pick, place);
        }
    }
}

/* The second layer's windows and their row of ones. */
KERNEL(GROUP) unfold(const __global float *maps, int batch, __global float *windows)
{
    const int index = group_index() * GROUP + item_index();
    const int place = index / batch % SECOND_AREA, input = index / batch / SECOND_AREA;
    if (input < SECOND_INPUTS) {
        const int y = 2 * (place / SECOND_SIDE) + input / FIRST_MAPS / WINDOW;
        const int x = 2 * (place % SECOND_SIDE) + input / FIRST_MAPS % WINDOW;
        windows[index] =
            maps[(input % FIRST_MAPS * FIRST_AREA + y * FIRST_SIDE + x) * batch + index % batch];
    } else if (input == SECOND_INPUTS) {
        windows[index] = 1.0f;
    }
}

/* A unit's error is the sum of its errors in all the windows that hold it. */
KERNEL(GROUP) fold(__global float *maps, int batch, const __global float *windows)
{
    const int index = group_index() * GROUP + item_index();
    const int place = index / batch % FIRST_AREA, map = index / batch / FIRST_AREA;
    if (map >= FIRST_MAPS) {
        return;
    }
    float sum = 0.0f;
    for (int row = 0; row < SECOND_SIDE; row++) {
        for (int column = 0; column < SECOND_SIDE; column++) {
            const int y = place / FIRST_SIDE - 2 * row, x = place % FIRST_SIDE - 2 * column;
            if (y >= 0 && y < WINDOW && x >= 0 && x < WINDOW) {
                const int input = (y * WINDOW + x) * FIRST_MAPS + map;
                sum += windows[(input * SECOND_AREA + row * SECOND_SIDE + column) * batch +
                               index % batch];
            }
        }
    }
    maps[index] = sum;
}
