/* A work-item takes BLOCK_PIXELS pixels from samples to probabilities under a non-linear model. A
 * tile stays in the first cache level while the support vectors stream past it, CHUNK at a time. */
#include "svm/valid_tiles_cpu.cl"

#include "svm/kernel_function.cl"
#include "svm/winograd_cpu.cl"

#define PASS_ROWS (WINOGRAD ? WINOGRAD_DOTS : TILE_DOTS)
#define CHUNK (4 * BW_ROW_BLOCK)
#define RIVALS (CLASSES - 1)
#define RIVAL_BLOCK (RIVALS <= TILE_DOTS ? RIVALS : LANES == 16 ? 8 : TILE_DOTS)

/* An RBF's pixels are left times the norm weights, by which its rows have been divided. */
HELPER void find_norms(tile *pixels, const __global float *norm_weights, int bands, lanes *norms)
{
#pragma unroll
    for (int v = 0; v < TILE_VECTORS; v++) {
        norms[v] = lanes_of(0.0f);
    }
#pragma nounroll
    for (int band = 0; band < bands; band++) {
#pragma unroll
        for (int v = 0; v < TILE_VECTORS; v++) {
            const lanes weighted = pixels->values[band][v] * norm_weights[band];
            norms[v] += norm_term(weighted);
            if (SVM_KERNEL == BW_KERNEL_RBF) {
                pixels->values[band][v] = weighted;
            }
        }
    }
    if (WINOGRAD) {
        winograd_norms(pixels->values, bands, norms);
    }
}

/* Gives the products with the vectors from `start` to `end`. Each pass over the tile fetches
 * `share` bands of the next: a processor drops requests that come all at once. */
HELPER void find_products(const tile *pixels, int bands, const __global int *band_indices,
                          int share, const __global float *rows, int start, int end,
                          lanes (*products)[TILE_VECTORS])
{
#pragma nounroll
    for (int row = start; row < end; row += PASS_ROWS, products += PASS_ROWS) {
        const int fetched = row / PASS_ROWS * share, within = row % BW_ROW_BLOCK;
#pragma nounroll
        for (int band = fetched; band < min(fetched + share, bands); band++) {
            tile_fetch_next(pixels, band_indices, band);
        }
        const __global float *first = rows + (long)(row - within) * bands + within;
        if (WINOGRAD) {
            winograd_rows(pixels->values, bands, first, products);
        } else {
            multiply_rows(pixels->values, bands, first, 1, BW_ROW_BLOCK, TILE_DOTS, products);
        }
    }
}

/* Turns `count` vectors' products into kernel values. `terms` are the first one's. */
HELPER void find_values(const lanes *norms, int count, const __global float *terms, float base,
                        int degree, lanes (*values)[TILE_VECTORS])
{
#pragma unroll 2
    for (int row = 0; row < count; row++, terms += 2) {
#pragma unroll
        for (int v = 0; v < TILE_VECTORS; v++) {
            const lanes product =
                SVM_KERNEL == BW_KERNEL_RBF ? 2.0f * values[row][v] : values[row][v];
            values[row][v] = kernel_value(product, norms[v], terms + WINOGRAD, base, degree);
        }
    }
}

/* Adds `count` kernel values of one class's vectors to its pairs with `rivals` classes from `rival`
 * on. `rivals` is a constant. */
HELPER void add_to_pairs(const lanes (*values)[TILE_VECTORS], int count,
                         const __global float *coefficients, int own, int rival, const int rivals,
                         lanes (*dots)[TILE_VECTORS])
{
    lanes sums[RIVAL_BLOCK][TILE_VECTORS];
    multiply_rows(values, count, coefficients + rival, 1, RIVALS, rivals, sums);
#pragma unroll
    for (int i = 0; i < RIVAL_BLOCK * TILE_VECTORS; i++) {
        const int other = rival + i / TILE_VECTORS, v = i % TILE_VECTORS;
        if (i / TILE_VECTORS < rivals) {
            dots[pair_of(own, other + (other >= own))][v] += sums[i / TILE_VECTORS][v];
        }
    }
}

KERNEL(1)
classify(CUBE_PARAMETERS, const __global float *restrict rows,
         const __global float *restrict norm_weights, VECTOR_PARAMETERS, OUTPUT_PARAMETERS)
{
    valid_tiles tiles;
    lanes dots[PAIRS][TILE_VECTORS], values[CHUNK][TILE_VECTORS], norms[TILE_VECTORS];
    const int vectors = class_starts[CLASSES], share = view.bands * PASS_ROWS / vectors + 1;
    valid_tiles_begin(&tiles, view);
    for (tile *pixels; (pixels = next_valid_tile(&tiles, CUBE_ARGUMENTS, OUTPUT_ARGUMENTS));) {
        find_norms(pixels, norm_weights, view.bands, norms);
#pragma nounroll
        for (int i = 0; i < PAIRS * TILE_VECTORS; i++) {
            dots[i / TILE_VECTORS][i % TILE_VECTORS] = lanes_of(0.0f);
        }
        for (int start = 0, own = 0; start < vectors; start += CHUNK) {
            const int end = min(start + CHUNK, vectors);
            find_products(pixels, view.bands, band_indices, share, rows, start, end, values);
            find_values(norms, end - start, vector_terms + 2 * start, base, degree, values);
            for (int from = start; from < end; own += class_starts[own + 1] <= from) {
                const int count = min(class_starts[own + 1], end) - from;
                const __global float *own_coefficients = coefficients + (long)from * RIVALS;
#pragma nounroll
                for (int rival = 0; rival + RIVAL_BLOCK <= RIVALS; rival += RIVAL_BLOCK) {
                    add_to_pairs(values + (from - start), count, own_coefficients, own, rival,
                                 RIVAL_BLOCK, dots);
                }
                if (RIVALS % RIVAL_BLOCK) {
                    add_to_pairs(values + (from - start), count, own_coefficients, own,
                                 RIVALS - RIVALS % RIVAL_BLOCK, RIVALS % RIVAL_BLOCK, dots);
                }
                from += count;
            }
        }
        finish_tile(pixels->vectors, dots, OUTPUT_ARGUMENTS);
    }
}
