/* What the host and the kernels that classify terrain tell each other. */
#ifndef BW_CL_TERRAIN_CLASSIFY_TILE_H
#define BW_CL_TERRAIN_CLASSIFY_TILE_H

#ifndef KERNEL
#include <stdint.h>
#endif

#define BW_PATTERN_SIDE 29
#define BW_KERNEL_SIDE 5

/* Winograd's form gives 4 × 4 outputs of a 5 × 5 kernel from products at 8 × 8 points. */
#define BW_WINOGRAD_OUTPUTS 4
#define BW_WINOGRAD_POINTS 8

/* A rectangle of the map's cells. Its window holds the scaled pixels that they see, four floats
 * each, and the pattern of cell (i, j) starts at the window's pixel (i × stride, j × stride). */
typedef struct bw_terrain_tile {
    int32_t rows, columns, stride;
    int32_t window_rows, window_columns, window_pitch;
    /* From one class's outputs to the next: the cells, row by row, and some to spare. */
    int32_t plane;
} bw_terrain_tile;

/* A rectangle of the image, on its way into a window. */
typedef struct bw_terrain_piece {
    int64_t image_rows, image_columns;
    int64_t top, left, rows, columns;
    int64_t row_stride, column_stride;
    int64_t window_top, window_left; /* in the image, and beyond it at a border */
    float scale[4], shift[4];
} bw_terrain_piece;

/* How a tile is cut into patches. Cells that are `phases` apart share their convolutions, so a
 * patch has rows × columns of those, and the tile has down × across patches for each phase. */
typedef struct bw_terrain_patches {
    int32_t phases, rows, columns, down, across;
} bw_terrain_patches;

/* A layer that is computed at all its places at once. Place (y × columns + x) × patterns + n reads
 * its input from y × row_step + x × column_step + n on, and each output is a plane of places. */
typedef struct bw_terrain_sweep {
    int32_t inputs, outputs, side;
    int32_t places, columns, patterns;
    int32_t row_step, column_step;
    int32_t tap_row, tap_column, input_plane; /* between the inputs of one unit */
    int32_t output_plane;
} bw_terrain_sweep;

#endif
