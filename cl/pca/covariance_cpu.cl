/* The lower triangle of X Xᵀ, where X has a row for each band and one more as in
 * cube/unpack_cpu.cl, in blocks of BLOCK_PIXELS columns. A work-item does one square of it for
 * `blocks_per_sum` blocks, as 4 × ROWS dot products at a time in registers, and writes it to that
 * run's own packed triangle in `sums`. Rows up to the next multiple of 12 are read, and their
 * products are meaningless.
 *
 * If X has at most FUSED_ROWS rows, the square is all of it, and the work-item unpacks its own
 * blocks, which so stay in its core's cache. Otherwise that is 0, X is given, and squares are PANEL
 * wide. */
#include "prelude/cpu_lanes.cl"

#include "pca/triangle.cl"

#if FUSED_ROWS
#include "cube/tile.cl"
#define SIDE FUSED_ROWS
typedef lanes matrix_lanes;
#else
#define SIDE PANEL
typedef __global lanes matrix_lanes;
#endif

typedef struct {
    int top, left, height, width;
    float4 sums[SIDE][SIDE / 4];
} square;

#define ROW_VECTORS (PITCH / LANES)
/* With 16 lanes come 32 registers. */
#define ROWS (LANES == 16 ? 6 : 3)

HELPER float8 to_eight(lanes sum)
{
#if LANES == 16
    return sum.lo + sum.hi;
#else
    return sum;
#endif
}

/* The sums of four vectors, as one vector. */
HELPER float4 four_sums(const lanes *sums)
{
    const float8 a = to_eight(sums[0]), b = to_eight(sums[1]), c = to_eight(sums[2]),
                 d = to_eight(sums[3]);
    const float8 ab = (float8)(a.s02, b.s02, a.s46, b.s46) + (float8)(a.s13, b.s13, a.s57, b.s57);
    const float8 cd = (float8)(c.s02, d.s02, c.s46, d.s46) + (float8)(c.s13, d.s13, c.s57, d.s57);
    const float8 all =
        (float8)(ab.s02, cd.s02, ab.s46, cd.s46) + (float8)(ab.s13, cd.s13, ab.s57, cd.s57);
    return all.lo + all.hi;
}

HELPER void add_products(const matrix_lanes *rows, const matrix_lanes *four, int vectors,
                         float4 (*totals)[SIDE / 4], int column, ulong ahead)
{
    lanes sums[ROWS][4];
#pragma unroll
    for (int i = 0; i < 4 * ROWS; i++) {
        sums[i / 4][i % 4] = lanes_of(0.0f);
    }
#pragma nounroll
    for (int k = 0; k < vectors; k++) {
        if (!FUSED_ROWS) {
            fetch_ahead(ahead + k * sizeof(lanes));
        }
#pragma unroll
        for (int i = 0; i < 4 * ROWS; i++) {
            sums[i % ROWS][i / ROWS] +=
                rows[i % ROWS * ROW_VECTORS + k] * four[i / ROWS * ROW_VECTORS + k];
        }
    }
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
        totals[i][column / 4] += four_sums(sums[i]);
    }
}

HELPER void open_square(square *own, int top, int left, int rows)
{
    own->top = top;
    own->left = left;
    own->height = min(SIDE, rows - top);
    own->width = min(SIDE, rows - left);
    for (int row = 0; row < min(own->height + ROWS, SIDE); row++) {
        for (int column = 0; column < own->width; column += 4) {
            own->sums[row][column / 4] = 0.0f;
        }
    }
}

/* Each patch of products meanwhile fetches a row of the next block, which is `next` floats on. */
HELPER void add_block(square *own, const matrix_lanes *block, int pixels, int next)
{
    int turn = 0;
    for (int column = 0; column < own->width; column += 4) {
        for (int row = own->top == own->left ? column / ROWS * ROWS : 0; row < own->height;
             row += ROWS) {
            const int ahead = (turn % 2 ? own->top : own->left) + turn / 2 % SIDE;
            add_products(block + (own->top + row) * ROW_VECTORS,
                         block + (own->left + column) * ROW_VECTORS, (pixels + LANES - 1) / LANES,
                         own->sums + row, column,
                         (ulong)block + (next + ahead * PITCH) * sizeof(float));
            turn++;
        }
    }
}

HELPER void write_square(const square *own, __global float *triangle)
{
    for (int row = 0; row < own->height; row++) {
        __global float *start = triangle + triangle_start(own->top + row) + own->left;
        for (int column = 0; column < (own->top == own->left ? row + 1 : own->width); column++) {
            start[column] = ((const float *)own->sums[row])[column];
        }
    }
}

#if FUSED_ROWS

KERNEL(1) multiply(CUBE_PARAMETERS, int blocks_per_sum, __global float *restrict sums)
{
    tile pixels;
    square own;
    lanes block[FUSED_ROWS][ROW_VECTORS];
    open_square(&own, 0, 0, view.bands + 1);
    for (int i = 0; i < min(ROWS, FUSED_ROWS - own.height) * ROW_VECTORS; i++) {
        block[own.height + i / ROW_VECTORS][i % ROW_VECTORS] = 0.0f; /* a stray denormal is slow */
    }
    FOR_EACH_TILE (first, blocks_per_sum * BLOCK_PIXELS) {
        tile_load(&pixels, first, CUBE_ARGUMENTS);
        tile_keep_counted(&pixels, view.bands);
        const int column = first % BLOCK_PIXELS;
#pragma nounroll
        for (int band = 0; band < view.bands; band++) {
            tile_fetch_next(&pixels, band_indices, band);
#pragma unroll
            for (int v = 0; v < TILE_VECTORS; v++) {
                block[band][column / LANES + v] = pixels.values[band][v];
            }
        }
#pragma unroll
        for (int v = 0; v < TILE_VECTORS; v++) {
            block[view.bands][column / LANES + v] = to_lanes(-pixels.vectors[v].counted);
        }
        if (column + TILE_PIXELS == BLOCK_PIXELS || first + TILE_PIXELS >= view.pixels) {
            add_block(&own, block[0], column + TILE_PIXELS, 0);
        }
    }
    write_square(&own, sums + (long)group_index() * triangle_start(own.height));
}

#else

KERNEL(1)
multiply(const __global float *restrict matrix, int rows, int pixels, int block_stride,
         int blocks_per_sum, __global float *restrict sums)
{
    const int squares = triangle_start((rows + PANEL - 1) / PANEL);
    const int sum_index = group_index() / squares, index = group_index() % squares;
    const int top = triangle_row(index);
    square own;
    open_square(&own, top * PANEL, (index - triangle_start(top)) * PANEL, rows);
    for (int block = sum_index * blocks_per_sum;
         block < (sum_index + 1) * blocks_per_sum && block * BLOCK_PIXELS < pixels; block++) {
        add_block(&own, (const matrix_lanes *)(matrix + block * block_stride),
                  min(BLOCK_PIXELS, pixels - block * BLOCK_PIXELS), block_stride);
    }
    write_square(&own, sums + (long)sum_index * triangle_start(rows));
}

#endif
