/* A tile of a matrix product in a CPU's registers: `height` rows of `width` vectors. Both must be
 * constants where these are called. Vector v of row r is sums[r × width + v]. */
#include "prelude/cpu_lanes.cl"

/* Sixteen sums leave room for the factors in 32 registers, and eight in 16. */
#define TILE_HEIGHT (LANES / 2)
#define TILE_WIDTH 2
#define TILE_SUMS (TILE_HEIGHT * TILE_WIDTH)
#define TILE_COLUMNS (TILE_WIDTH * LANES)

/* Unrolls a loop of up to 32 turns. PoCL optimises a helper before inlining it, and would keep the
 * sums in memory if the loop's own bound were not yet known by then. */
#define UNROLLED(i, count) _Pragma("unroll") for (int i = 0; i < 32; i++) if (i < (count))

/* A small tile's step is too short to hide a loop's own instructions. */
#if LANES == 16
#define EACH_STEP _Pragma("nounroll")
#else
#define EACH_STEP _Pragma("unroll 2")
#endif

/* The factor that is read a float at a time, so that it may lie either way round. */
typedef struct {
    const __global float *first;
    int row_stride, depth_stride;
    int rows;  /* that exist from `first` on; a taller tile repeats the last */
    int ahead; /* unless 0, the next tile's floats lie together so far on, and are fetched */
} tile_factor;

HELPER void tile_clear(lanes *sums, const int height, const int width)
{
    UNROLLED (i, height * width) {
        sums[i] = 0.0f;
    }
}

HELPER void tile_find_rows(const __global float **rows, const int height, tile_factor left)
{
    UNROLLED (r, height) {
        rows[r] = r == 0 ? left.first : rows[r - 1] + (r < left.rows ? left.row_stride : 0);
    }
}

/* Adds left × right, where `right` has `depth` rows. It is defined for each address space. */
#define DEFINE_TILE_ADD(name, space)                                                               \
    HELPER void name(lanes *sums, const int height, const int width, tile_factor left,             \
                     const space float *right, int right_pitch, int depth)                         \
    {                                                                                              \
        const __global float *rows[32];                                                            \
        tile_find_rows(rows, height, left);                                                        \
        EACH_STEP for (long k = 0; k < depth; k++)                                                 \
        {                                                                                          \
            const space unaligned_lanes *line =                                                    \
                (const space unaligned_lanes *)(right + k * right_pitch);                          \
            if (left.ahead) {                                                                      \
                fetch_ahead(left.first + left.ahead + k * height);                                 \
            }                                                                                      \
            UNROLLED (i, height * width) {                                                         \
                sums[i] += rows[i / width][k * left.depth_stride] * line[i % width];               \
            }                                                                                      \
        }                                                                                          \
    }

DEFINE_TILE_ADD(tile_add, __global)
DEFINE_TILE_ADD(tile_add_private, __private)

/* Calls tile(height, row, ...) for tiles that cover `rows` rows. The last may be half as tall. */
#define COVER_ROWS(rows, tile, ...)                                                                \
    for (int row = 0; row < (rows); row += TILE_HEIGHT) {                                          \
        if (row + TILE_HEIGHT / 2 < (rows)) {                                                      \
            tile(TILE_HEIGHT, row, __VA_ARGS__);                                                   \
        } else {                                                                                   \
            tile(TILE_HEIGHT / 2, row, __VA_ARGS__);                                               \
        }                                                                                          \
    }
