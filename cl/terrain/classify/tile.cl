/* What every variant starts and ends with: a tile's window, and its results. A group is GROUP
 * items on a GPU, and one on a CPU. */
#include "cube/pixels.cl"
#include "terrain/classify/tile.h"
#include "winner.h"

/* Far past where a unit saturates, and small enough that no sum overflows. */
#define LARGEST_INPUT 1e18f

#define MAY_LACK_DATA (HAS_NO_DATA || SAMPLE_KIND == BW_SAMPLE_FLOAT)

HELPER long mirror(long place, long size)
{
    if (place >= 0 && place < size) {
        return place;
    }
    const long period = size > 1 ? 2 * (size - 1) : 1;
    const long phase = (place < 0 ? -place : place) % period;
    return phase < size ? phase : period - phase;
}

/* A group fills one row of the window, as far as its pixels come from this piece of the image. */
KERNEL(GROUP)
fill_window(CUBE_PARAMETERS, const bw_terrain_piece piece, const bw_terrain_tile tile,
            __global float4 *restrict window, __global uchar *restrict measured)
{
    const long row = mirror(piece.window_top + group_index(), piece.image_rows) - piece.top;
    if (row < 0 || row >= piece.rows) {
        return;
    }
    for (int x = item_index(); x < tile.window_columns; x += GROUP) {
        const long column = mirror(piece.window_left + x, piece.image_columns) - piece.left;
        if (column < 0 || column >= piece.columns) {
            continue;
        }
        const long offset = view.offset + row * piece.row_stride + column * piece.column_stride;
        float values[4] = {0.0f, 0.0f, 0.0f, 0.0f}, taint = 0.0f;
#pragma unroll
        for (int channel = 0; channel < CHANNELS; channel++) {
            const float value = pixel_value(offset, channel, CUBE_ARGUMENTS);
            taint = MAY_LACK_DATA ? add_taint(taint, value) : 0.0f;
            values[channel] = lanes_max(
                lanes_min(value * piece.scale[channel] + piece.shift[channel], LARGEST_INPUT),
                -LARGEST_INPUT);
        }
        const bool valid = taint == 0.0f;
        float4 pixel;
        pixel.x = valid ? values[0] : 0.0f;
        pixel.y = valid ? values[1] : 0.0f;
        pixel.z = valid ? values[2] : 0.0f;
        pixel.w = valid ? values[3] : 0.0f;
        window[group_index() * tile.window_pitch + x] = pixel;
        measured[group_index() * tile.window_pitch + x] = valid;
    }
}

/* A group takes one row of cells, and replaces their outputs with probabilities. `terms` has four
 * for each class: its threshold, the slopes below and above that, and its weight in the cost. */
KERNEL(GROUP)
decide(const bw_terrain_tile tile, const __global uchar *restrict measured,
       const __global float4 *restrict terms, int classes, float unknown_cost, float least_cost,
       __global float *restrict outputs, __global uchar *restrict winners,
       __global float *restrict costs)
{
    const int reach = BW_PATTERN_SIDE / 2;
    measured += (group_index() * tile.stride + reach) * tile.window_pitch + reach;
    for (int column = item_index(); column < tile.columns; column += GROUP) {
        const int cell = group_index() * tile.columns + column;
        const bool valid = measured[column * tile.stride];
        const float taint = valid ? 0.0f : NAN;
        float greatest = -FLT_MAX, cost = unknown_cost;
        int winner = 0;
        for (int i = 0; i < classes; i++) {
            const float4 term = terms[i];
            const float output = outputs[i * tile.plane + cell], margin = output - term.x;
            const float ramp =
                0.5f + lanes_min(margin, 0.0f) * term.y + lanes_max(margin, 0.0f) * term.z;
            const float probability = lanes_min(lanes_max(ramp, 0.0f), 1.0f);
            winner += (output > greatest) * (i - winner);
            greatest = lanes_max(output, greatest);
            cost += term.w <= FLT_MAX ? term.w * probability : probability > 0.5f ? term.w : 0.0f;
            outputs[i * tile.plane + cell] = probability + taint;
        }
        winners[cell] = valid ? winner : BW_NO_WINNER;
        costs[cell] = lanes_max(cost, least_cost) + taint;
    }
}
