/* A work-item copies one row of a pattern. The copies lie by channel, row, column and then pattern,
 * and the spare ones at the end of a plane repeat the last. */
#include "terrain/classify/window.cl"

KERNEL(GROUP) cut_patterns(WINDOW, const bw_terrain_tile tile, __global float *restrict patterns)
{
    const int index = group_index() * GROUP + item_index();
    const int y = index / tile.plane, pattern = index % tile.plane;
    const int cell = min(pattern, tile.rows * tile.columns - 1);
    const int top = cell / tile.columns * tile.stride, left = cell % tile.columns * tile.stride;
    for (int x = 0; x < BW_PATTERN_SIDE && y < BW_PATTERN_SIDE; x++) {
        spread_pixel(window_pixel(top + y, left + x),
                     patterns + (y * BW_PATTERN_SIDE + x) * tile.plane + pattern,
                     BW_PATTERN_SIDE * BW_PATTERN_SIDE * tile.plane);
    }
}
