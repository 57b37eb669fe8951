/* A tile's window as patterns are read from it: through the texture units if TEXTURE is set. */
#include "terrain/classify/tile.h"

#if TEXTURE
#define WINDOW IMAGE window
#define window_pixel(row, column) image_read(window, row, column)
#else
#define WINDOW const __global float4 *restrict window
#define window_pixel(row, column) window[(row)*tile.window_pitch + (column)]
#endif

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
