/* The whole network on a patch of patterns, which for the task variant is just one.
 *
 * Every lane has a patch of its own, so the code is that for one patch, and never shuffles. Rows of
 * maps are made as the next layer needs them, into rings that stay in the cache. A row holds each
 * place's maps together. The rings of a group's items are interleaved, so a GPU's reads coalesce.
 *
 * A patch's patterns are SPACING places of the second maps apart, and it is at most PATCH_COLUMNS
 * wide. Weights come in chunks of outputs: the biases, then a row for each (y, x, input). */
#define ACTIVATION BW_SCALED_TANH
#include "network/activation.cl"
#include "terrain/classify/window.cl"

#define SECOND_COLUMNS(columns) (((columns)-1) * SPACING + BW_KERNEL_SIDE)
#define BEFORE(places) (2 * (places) + 3) /* how many places so many of the next layer read */

/* Vectors in a row of each ring. The window is read in whole vectors. */
#define SECOND_ROW (SECOND_COLUMNS(PATCH_COLUMNS) * SECOND_MAPS)
#define FIRST_ROW (BEFORE(SECOND_COLUMNS(PATCH_COLUMNS)) * FIRST_MAPS)
#define INPUT_ROW ((BEFORE(BEFORE(SECOND_COLUMNS(PATCH_COLUMNS))) + 3) * CHANNELS)

/* Places whose sums are in registers at once. Processors with 8 lanes have half as many of those.
 */
#define FIRST_PLACES (LANES == 8 ? 2 : 4)
#define SECOND_PLACES (LANES == 8 ? 2 : PATCH_COLUMNS == 1 ? 5 : 4)
#define HIDDEN_PLACES (LANES == 8 || PATCH_COLUMNS == 1 ? 1 : 2)
#define MOST_PLACES 5
#define MOST_CHUNK 10

#define PATCH_PARAMETERS                                                                           \
    WINDOW, const bw_terrain_tile tile, const bw_terrain_patches patches,                          \
        const __global float *restrict first_weights,                                              \
        const __global float *restrict second_weights,                                             \
        const __global float *restrict hidden_weights,                                             \
        const __global float *restrict last_weights, __global lanes *scratch,                      \
        __global float *restrict outputs
#define PATCH_ARGUMENTS                                                                            \
    window, tile, patches, first_weights, second_weights, hidden_weights, last_weights, scratch,   \
        outputs

/* Where things are in an item's part of `scratch`, which is SCRATCH_VECTORS long. */
#define INPUT_AT 0
#define FIRST_AT (INPUT_AT + BW_KERNEL_SIDE * INPUT_ROW)
#define SECOND_AT (FIRST_AT + BW_KERNEL_SIDE * FIRST_ROW)
#define HIDDEN_AT (SECOND_AT + SECOND_RING * SECOND_ROW)
#define LAST_AT (HIDDEN_AT + PATCH_COLUMNS * HIDDEN)
#define SCRATCH_END (LAST_AT + PATCH_COLUMNS * CLASSES)
#define AT(index) (scratch + (index)*GROUP)

#if SCRATCH_END > SCRATCH_VECTORS
#error "the host has left too little room"
#endif

/* Each lane's first cell. One with no patch has a cell below the tile. */
typedef struct corners {
    int row[LANES], column[LANES];
} corners;

HELPER corners corners_of(int first_patch, const bw_terrain_patches patches)
{
    corners cells;
    for (int lane = 0; lane < LANES; lane++) {
        const tile_cell corner = corner_of(first_patch + lane, patches);
        cells.row[lane] = corner.row;
        cells.column[lane] = corner.column;
    }
    return cells;
}

/* Adds the products of `depth` inputs, at places that are `apart`, with a chunk's weights. The
 * inner loops have fixed bounds, or else PoCL unrolls them only in part. */
HELPER void add_products(lanes sums[MOST_PLACES][MOST_CHUNK], const __global lanes *inputs,
                         int apart, const __global float *restrict weights, int depth,
                         const int places, const int chunk)
{
#pragma unroll 2
    for (int i = 0; i < depth; i++, inputs += GROUP, weights += chunk) {
#pragma unroll
        for (int unit = 0; unit < MOST_CHUNK; unit++) {
            if (unit >= chunk) {
                continue;
            }
#pragma unroll
            for (int place = 0; place < MOST_PLACES; place++) {
                if (place < places) {
                    sums[place][unit] += inputs[place * apart * GROUP] * weights[unit];
                }
            }
        }
    }
}

/* A layer's constants. Its input is a ring of `ring` rows, each `row` vectors long. */
typedef struct layer {
    int inputs, outputs, side, step, ring, row, places, chunk;
} layer;

/* Computes `count` places, or a register block's if that is more, from row `top` of the input on.
 */
HELPER void convolve(const layer shape, const __global float *restrict weights,
                     const __global lanes *inputs, int top, int count, __global lanes *maps)
{
    const int run = shape.side * shape.inputs, apart = shape.step * shape.inputs;
    for (int next = 0; next < count; next += shape.places) {
        const int x = max(min(next, count - shape.places), 0);
        for (int first = 0; first < shape.outputs; first += shape.chunk) {
            const __global float *biases = weights + first * (1 + shape.side * run);
            lanes sums[MOST_PLACES][MOST_CHUNK];
#pragma unroll
            for (int i = 0; i < MOST_PLACES * MOST_CHUNK; i++) {
                sums[i / MOST_CHUNK][i % MOST_CHUNK] =
                    lanes_of(i % MOST_CHUNK < shape.chunk ? biases[i % MOST_CHUNK] : 0.0f);
            }
#pragma unroll 1
            for (int y = 0; y < shape.side; y++) {
                add_products(
                    sums, inputs + ((top + y) % shape.ring * shape.row + x * apart) * GROUP, apart,
                    biases + (1 + y * run) * shape.chunk, run, shape.places, shape.chunk);
            }
#pragma unroll
            for (int i = 0; i < MOST_PLACES * MOST_CHUNK; i++) {
                const int place = i / MOST_CHUNK, unit = i % MOST_CHUNK;
                if (place < shape.places && unit < shape.chunk &&
                    (shape.outputs % shape.chunk == 0 || first + unit < shape.outputs)) {
                    maps[((x + place) * shape.outputs + first + unit) * GROUP] =
                        activate(sums[place][unit]);
                }
            }
        }
    }
}

/* Copies `count` pixels of row `y` of each patch. Only patterns outside the tile reach past the
 * window, so it doesn't matter what they get. */
HELPER void read_row(WINDOW, const bw_terrain_tile tile, const corners *cells, int y, int count,
                     __global lanes *row)
{
#if LANES == 1
    const int top = min(cells->row[0], tile.rows - 1) * tile.stride,
              left = cells->column[0] * tile.stride;
#pragma unroll 1
    for (int x = 0; x < count; x++) {
        spread_pixel(window_pixel(top + y, left + x), row + x * CHANNELS * GROUP, GROUP);
    }
#else
    int starts[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        starts[lane] =
            min(min(cells->row[lane], tile.rows) * tile.stride + y, tile.window_rows - 1) *
            tile.window_pitch;
    }
    const int pixels = LANES / 4;
    const lanes_int lefts = lanes_as_int(*(const unaligned_lanes *)cells->column) * tile.stride;
    for (int x = 0; x < count; x += pixels) {
        const lanes_array from = {.all_int = lanes_as_int(*(const unaligned_lanes *)starts) +
                                             min(lefts + x, tile.window_columns - pixels)};
        lanes block[LANES];
#pragma unroll
        for (int lane = 0; lane < LANES; lane++) {
            block[lane] = lanes_load(window + from.lane_int[lane]);
        }
        lanes_transpose(block);
#pragma unroll
        for (int i = 0; i < LANES; i++) {
            if (i % 4 < CHANNELS) {
                row[(x + i / 4) * CHANNELS + i % 4] = block[i];
            }
        }
    }
#endif
}

/* Makes rows [from, end) of the second maps, after those before them. */
HELPER void make_second_rows(PATCH_PARAMETERS, const corners *cells, int from, int end)
{
    const layer first = {CHANNELS,       FIRST_MAPS, BW_KERNEL_SIDE, 2,
                         BW_KERNEL_SIDE, INPUT_ROW,  FIRST_PLACES,   FIRST_CHUNK};
    const layer second = {FIRST_MAPS,     SECOND_MAPS, BW_KERNEL_SIDE, 2,
                          BW_KERNEL_SIDE, FIRST_ROW,   SECOND_PLACES,  SECOND_CHUNK};
    const int count = SECOND_COLUMNS(PATCH_COLUMNS == 1 ? 1 : patches.columns);
    for (int y2 = from; y2 < end; y2++) {
        for (int y1 = y2 ? BEFORE(y2) : 0; y1 < BEFORE(y2 + 1); y1++) {
            for (int y = y1 ? BEFORE(y1) : 0; y < BEFORE(y1 + 1); y++) {
                read_row(window, tile, cells, y, BEFORE(BEFORE(count)),
                         AT(INPUT_AT + y % BW_KERNEL_SIDE * INPUT_ROW));
            }
            convolve(first, first_weights, AT(INPUT_AT), 2 * y1, BEFORE(count),
                     AT(FIRST_AT + y1 % BW_KERNEL_SIDE * FIRST_ROW));
        }
        convolve(second, second_weights, AT(FIRST_AT), 2 * y2, count,
                 AT(SECOND_AT + y2 % SECOND_RING * SECOND_ROW));
    }
}

/* Turns the hidden units of `count` patterns, from (y, x) in each patch, into the tile's outputs.
 */
HELPER void write_outputs(PATCH_PARAMETERS, const corners *cells, const __global lanes *hidden,
                          int y, int x, int count)
{
    const layer last = {HIDDEN, CLASSES, 1, 1, 1, 0, HIDDEN_PLACES, LAST_CHUNK};
    convolve(last, last_weights, hidden, 0, count, AT(LAST_AT));
    for (int lane = 0; lane < LANES; lane++) {
        const int row = cells->row[lane] + y * patches.phases;
        int column = cells->column[lane] + x * patches.phases;
        for (int i = 0; i < count && row < tile.rows && column < tile.columns;
             i++, column += patches.phases) {
            for (int unit = 0; unit < CLASSES; unit++) {
                outputs[unit * tile.plane + row * tile.columns + column] =
                    ((const __global float *)AT(LAST_AT + i * CLASSES + unit))[lane];
            }
        }
    }
}

HELPER void classify_directly(PATCH_PARAMETERS, int first_patch)
{
    const layer hidden = {SECOND_MAPS, HIDDEN,     BW_KERNEL_SIDE, SPACING,
                          SECOND_RING, SECOND_ROW, HIDDEN_PLACES,  HIDDEN_CHUNK};
    const corners cells = corners_of(first_patch, patches);
    for (int y = 0; y < patches.rows; y++) {
        make_second_rows(PATCH_ARGUMENTS, &cells, y ? SECOND_COLUMNS(y) : 0, SECOND_COLUMNS(y + 1));
        convolve(hidden, hidden_weights, AT(SECOND_AT), y * SPACING, patches.columns,
                 AT(HIDDEN_AT));
        write_outputs(PATCH_ARGUMENTS, &cells, AT(HIDDEN_AT), y, 0, patches.columns);
    }
}
