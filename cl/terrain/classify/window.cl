/* A tile's window as patterns are read from it: through the texture units if TEXTURE is set. */
#include "terrain/classify/tile.h"

#if TEXTURE
#define WINDOW IMAGE window
#define window_pixel(row, column) image_read(window, row, column)
#else
#define WINDOW const __global float4 *restrict window
#define window_pixel(row, column) window[(row)*tile.window_pitch + (column)]
#endif

typedef struct tile_cell {
    int row, column;
} tile_cell;

/* A patch's first cell. One past the last patch is below the tile. */
HELPER tile_cell corner_of(int patch, const bw_terrain_patches patches)
{
    const int phases = patches.phases, block = patch / (phases * phases);
    tile_cell corner;
    corner.row = patch / phases % phases + block / patches.across * patches.rows * phases;
    corner.column = patch % phases + block % patches.across * patches.columns * phases;
    return corner;
}

/* Stores a pixel's CHANNELS so many floats apart. */
HELPER void spread_pixel(float4 pixel, __global float *to, int apart)
{
    to[0] = pixel.x;
    to[apart] = pixel.y;
    to[2 * apart] = pixel.z;
    if (CHANNELS == 4) {
        to[3 * apart] = pixel.w;
    }
}
