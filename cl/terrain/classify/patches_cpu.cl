/* A work-item takes patches from a queue, one for each lane, until none is left.
 *
 * With WINOGRAD, the hidden layer is F(4 × 4, 5 × 5), with
 * 4 products for each output and input in place of 25. Its weights, which outgrow the cache, come
 * in chunks of outputs: the biases, then a row for each (point, input). They are read once, in
 * order, for HIDDEN_PLACES blocks of 4 × 4 patterns in every lane. */
#include "prelude/cpu_lanes.cl"
#include "terrain/classify/patch.cl"
#include "terrain/classify/winograd_cpu.cl"

#if WINOGRAD

#define SPAN (HIDDEN_PLACES * BLOCK)

/* The hidden units of BLOCK rows of SPAN patterns take the room of one whole row. */
#define SPECTRA_AT SCRATCH_END
#define PRODUCTS_AT (SPECTRA_AT + POINTS * POINTS * HIDDEN_PLACES * SECOND_MAPS)

#if BLOCK * SPAN > PATCH_COLUMNS ||                                                                \
    PRODUCTS_AT + POINTS * POINTS * HIDDEN_PLACES * HIDDEN_CHUNK > SCRATCH_VECTORS
#error "the host has left too little room"
#endif

/* The second maps from (top, left) on, as `spectra`: by point, then block, then map. */
HELPER void transform_maps(const __global lanes *ring, int top, int left, __global lanes *spectra)
{
    for (int block = 0; block < HIDDEN_PLACES; block++) {
        for (int map = 0; map < SECOND_MAPS; map++) {
            lanes across[POINTS][POINTS], line[POINTS], at[POINTS];
#pragma unroll 1
            for (int y = 0; y < POINTS; y++) {
                const __global lanes *row = ring + (top + y) % SECOND_RING * SECOND_ROW +
                                            (left + block * BLOCK) * SECOND_MAPS + map;
#pragma unroll
                for (int x = 0; x < POINTS; x++) {
                    line[x] = row[x * SECOND_MAPS];
                }
                to_points(line, across[y]);
            }
#pragma unroll 1
            for (int x = 0; x < POINTS; x++) {
#pragma unroll
                for (int y = 0; y < POINTS; y++) {
                    line[y] = across[y][x];
                }
                to_points(line, at);
#pragma unroll
                for (int y = 0; y < POINTS; y++) {
                    spectra[((y * POINTS + x) * HIDDEN_PLACES + block) * SECOND_MAPS + map] = at[y];
                }
            }
        }
    }
}

/* A chunk's products for one row of points, turned back along that row: by block, unit, column. */
HELPER void multiply_row(const __global lanes *spectra, const __global float *restrict weights,
                         __global lanes *products)
{
    lanes at[HIDDEN_PLACES * HIDDEN_CHUNK][POINTS];
#pragma unroll 1
    for (int x = 0; x < POINTS; x++) {
        lanes sums[MOST_PLACES][MOST_CHUNK] = {{0.0f}};
        add_products(sums, spectra + x * HIDDEN_PLACES * SECOND_MAPS, SECOND_MAPS,
                     weights + x * SECOND_MAPS * HIDDEN_CHUNK, SECOND_MAPS, HIDDEN_PLACES,
                     HIDDEN_CHUNK);
#pragma unroll
        for (int i = 0; i < HIDDEN_PLACES * HIDDEN_CHUNK; i++) {
            at[i][x] = sums[i / HIDDEN_CHUNK][i % HIDDEN_CHUNK];
        }
    }
    for (int i = 0; i < HIDDEN_PLACES * HIDDEN_CHUNK; i++) {
        lanes sums[BLOCK];
        from_points(at[i], sums);
#pragma unroll
        for (int x = 0; x < BLOCK; x++) {
            products[i * BLOCK + x] = sums[x];
        }
    }
}

/* The hidden units of a chunk that starts at unit `first`: by row, column and unit. */
HELPER void compute_chunk(__global lanes *scratch, const __global float *restrict biases, int first)
{
    const int row = HIDDEN_PLACES * HIDDEN_CHUNK * BLOCK;
#pragma unroll 1
    for (int y = 0; y < POINTS; y++) {
        multiply_row(AT(SPECTRA_AT + y * POINTS * HIDDEN_PLACES * SECOND_MAPS),
                     biases + (1 + y * POINTS * SECOND_MAPS) * HIDDEN_CHUNK,
                     AT(PRODUCTS_AT + y * row));
    }
    for (int x = 0; x < SPAN; x++) {
        for (int unit = 0; unit < min(HIDDEN_CHUNK, HIDDEN - first); unit++) {
            lanes at[POINTS], sums[BLOCK];
#pragma unroll
            for (int y = 0; y < POINTS; y++) {
                at[y] = *AT(PRODUCTS_AT + y * row + (x / BLOCK * HIDDEN_CHUNK + unit) * BLOCK +
                            x % BLOCK);
            }
            from_points(at, sums);
#pragma unroll
            for (int y = 0; y < BLOCK; y++) {
                *AT(HIDDEN_AT + (y * SPAN + x) * HIDDEN + first + unit) =
                    activate(sums[y] + biases[unit]);
            }
        }
    }
}

HELPER void classify_by_winograd(PATCH_PARAMETERS, int first_patch)
{
    const corners cells = corners_of(first_patch, patches);
    for (int top = 0; top < patches.rows; top += BLOCK) {
        make_second_rows(PATCH_ARGUMENTS, &cells, top ? SECOND_COLUMNS(top) : 0, top + POINTS);
        for (int left = 0; left < patches.columns; left += SPAN) {
            transform_maps(AT(SECOND_AT), top, left, AT(SPECTRA_AT));
            for (int first = 0; first < HIDDEN; first += HIDDEN_CHUNK) {
                compute_chunk(scratch, hidden_weights + first * (1 + POINTS * POINTS * SECOND_MAPS),
                              first);
            }
            for (int y = 0; y < BLOCK; y++) {
                write_outputs(PATCH_ARGUMENTS, &cells, AT(HIDDEN_AT + y * SPAN * HIDDEN), top + y,
                              left, SPAN);
            }
        }
    }
}

#endif

/* `taken` starts at 0. */
KERNEL(1) classify_patches(PATCH_PARAMETERS, __global int *taken)
{
    const int count = patches.phases * patches.phases * patches.down * patches.across;
    scratch += (long)group_index() * SCRATCH_VECTORS;
    for (int first = atomic_add(taken, LANES); first < count; first = atomic_add(taken, LANES)) {
#if WINOGRAD
        classify_by_winograd(PATCH_ARGUMENTS, first);
#else
        classify_directly(PATCH_ARGUMENTS, first);
#endif
    }
}
