/* An RBF's squared distances for processors whose adders work beside their multipliers.
 *
 * For two bands of a pixel y and a support vector u, Winograd's inner product gives
 *
 *     (y1 - u1)² + (y2 - u2)² = (y1 - y2)² + (u1 - u2)² + 2 (y1 - u2) (y2 - u1)
 *
 * whose last part takes two subtractions and one multiply-add. With a third band done the usual
 * way, both kinds of unit are busy, and three bands take the time of two. Neighbouring bands are
 * alike, so less cancels than in y² + u² - 2 y u. */
#include "cube/tile.cl"
#include "svm/kernels.h"

/* Their sums leave registers for the differences. */
#define WINOGRAD_DOTS (LANES == 16 ? BW_ROW_BLOCK / 2 : 2)

/* The pixels' own part of the distances. The first bands % 3 bands are in no group of three. */
HELPER void winograd_norms(const lanes (*values)[TILE_VECTORS], int bands, lanes *norms)
{
    for (int v = 0; v < TILE_VECTORS; v++) {
        lanes pairs = lanes_of(0.0f), singles = lanes_of(0.0f);
        for (int band = 0; band < bands % 3; band++) {
            singles += values[band][v] * values[band][v];
        }
        for (int band = bands % 3; band < bands; band += 3) {
            const lanes step = values[band][v] - values[band + 1][v];
            pairs += step * step;
            singles += values[band + 2][v] * values[band + 2][v];
        }
        norms[v] = pairs + singles;
    }
}

/* What stands for the dot products with WINOGRAD_DOTS rows of a block. */
HELPER void winograd_rows(const lanes (*values)[TILE_VECTORS], int bands,
                          const __global float *rows, lanes (*dots)[TILE_VECTORS])
{
    lanes sums[WINOGRAD_DOTS][TILE_VECTORS] = {{lanes_of(0.0f)}};
#pragma nounroll
    for (int band = 0; band < bands % 3; band++, values++, rows += BW_ROW_BLOCK) {
        add_multiples(sums, WINOGRAD_DOTS, *values, rows, 1);
    }
#pragma nounroll
    for (int group = 0; group < bands / 3; group++, values += 3, rows += 3 * BW_ROW_BLOCK) {
#pragma unroll
        for (int i = 0; i < WINOGRAD_DOTS * TILE_VECTORS; i++) {
            const int row = LANES == 16 ? i / TILE_VECTORS : i % WINOGRAD_DOTS;
            const int v = LANES == 16 ? i % TILE_VECTORS : i / WINOGRAD_DOTS;
            add_product(sums[row][v], values[0][v] - rows[BW_ROW_BLOCK + row],
                        rows[row] - values[1][v]);
        }
        add_multiples(sums, WINOGRAD_DOTS, values[2], rows + 2 * BW_ROW_BLOCK, 1);
    }
    copy_sums(dots, sums, WINOGRAD_DOTS);
}
