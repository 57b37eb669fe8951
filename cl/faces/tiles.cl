/* What both forms of the scan say of a tile. It holds the windows whose corners lie in TILE_COLUMNS
 * × TILE_ROWS pixels of a layer, and so overlaps the next by a window. */
#include "faces/commands.h"
#include "faces/layers.h"

#if SAMPLED
typedef uchar cell;
#elif WIDE
typedef uint cell;
#else
typedef ushort cell;
#endif

/* A checkerboard is two lattices of step 2, the second moved by a pixel both ways. */
#define PHASES (SAMPLED ? 2 : 1)

typedef struct tile_place {
    int left, top;
    int columns, rows; /* of corners */
} tile_place;

HELPER tile_place place_tile(bw_face_layer layer, int left, int top)
{
    tile_place place;
    place.left = left;
    place.top = top;
    place.columns = min(layer.columns - left, TILE_COLUMNS);
    place.rows = min(layer.rows - top, TILE_ROWS);
    return place;
}

HELPER int windows_along(int corners, int phase, int step)
{
    return (corners - phase + step - 1) >> (step - 1);
}

HELPER const __global uchar *plane_row(const __global uchar *pyramid, bw_plane plane, int row)
{
    return pyramid + plane.offset + (int64_t)min(row, plane.height - 1) * plane.width;
}

/* OpenCV's INTER_LINEAR_EXACT: this along each axis, in either order, and then one rounding. */
#define blend(first, second, weight) (((first) << 8) + ((second) - (first)) * (weight))
#define rounded(blended) (((blended) + 32768) >> 16)
