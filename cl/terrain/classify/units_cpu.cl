/* A work-item takes patches of up to 8 × 8 patterns, one at a time, with a layer's units in the
 * lanes. So a map that is too small to give every lane a patch still fills them.
 *
 * The patterns of a patch are one place of the second maps apart. A place's units lie together,
 * padded to 16. Weights are the biases, then a row of that length for each (y, x, input). For the
 * hidden layer, y and x count Winograd's points. */
#define ACTIVATION BW_SCALED_TANH
#include "network/tile_cpu.cl"

#include "network/activation.cl"
#include "terrain/classify/window.cl"
#include "terrain/classify/winograd_cpu.cl"

#define PITCH(units) (((units) + 15) / 16 * 16)
#define VECTORS(units) (((units) + LANES - 1) / LANES)
#define SIDE (2 * BLOCK)
#define BLOCKS 4
#define SECOND_SIDE(patterns) ((patterns) + BW_KERNEL_SIDE - 1)
#define FIRST_SIDE(patterns) (2 * SECOND_SIDE(patterns) + 3)

/* Places in a register tile. With the first layer's few maps, only more places fill it. */
#define PLACES 4
#define FIRST_PLACES 10

typedef struct scratch {
    float first[FIRST_SIDE(SIDE) * FIRST_SIDE(SIDE) * PITCH(FIRST_MAPS)];
    float second[SECOND_SIDE(SIDE) * SECOND_SIDE(SIDE) * PITCH(SECOND_MAPS)];
    float spectra[POINTS * POINTS][BLOCKS][PITCH(SECOND_MAPS)];
    float products[POINTS * POINTS][BLOCKS][PITCH(HIDDEN)];
    float hidden[SIDE][SIDE][PITCH(HIDDEN)];
    float last[SIDE][SIDE][PITCH(CLASSES)];
} scratch;

_Static_assert(sizeof(scratch) == SCRATCH_FLOATS * sizeof(float), "the host has another size");

/* Vectors in a register tile of `places`. */
HELPER int tile_width(const int units, const int places)
{
    return min(VECTORS(units), max(LANES / places, 1));
}

/* The last tile of each kind overlaps the one before it, so that all have one size. */
#define FOR_EACH_TILE(first, count, size)                                                          \
    _Pragma("nounroll") for (int next = 0, first = 0; next < (count);                              \
                             next += (size), first = min(next, (count) - (size)))

/* A layer's constants. Its input has a place every `pitch` floats. */
typedef struct layer {
    int inputs, pitch, units, side, step, places;
} layer;

/* The rows of the input are `row` floats apart, and those of the output `output_row`. */
HELPER void convolve(const layer shape, const __global float *weights, const __global float *inputs,
                     int row, int rows, int columns, __global float *outputs, int output_row)
{
    const int pitch = PITCH(shape.units), width = tile_width(shape.units, shape.places);
    for (int y = 0; y < rows; y++, inputs += shape.step * row, outputs += output_row) {
        FOR_EACH_TILE (x, columns, shape.places) {
            FOR_EACH_TILE (unit, VECTORS(shape.units) * LANES, width * LANES) {
                lanes sums[16];
                UNROLLED (i, shape.places * width) {
                    sums[i] = lanes_load(weights + unit + i % width * LANES);
                }
#pragma nounroll
                for (int down = 0; down < shape.side; down++) {
                    UNROLLED (across, shape.side) {
                        const tile_factor factor = {inputs + down * row +
                                                        (x * shape.step + across) * shape.pitch,
                                                    shape.step * shape.pitch, 1, shape.places};
                        const int tap = down * shape.side + across;
                        tile_add(sums, shape.places, width, factor,
                                 weights + (1 + tap * shape.inputs) * pitch + unit, pitch,
                                 shape.inputs);
                    }
                }
                UNROLLED (i, shape.places * width) {
                    lanes_store(outputs + (x + i / width) * pitch + unit + i % width * LANES,
                                activate(sums[i]));
                }
            }
        }
    }
}

HELPER void transform_block(__global scratch *own, int block, int top, int left)
{
    for (int map = 0; map < SECOND_MAPS; map += LANES) {
        lanes across[POINTS][POINTS], line[POINTS], at[POINTS];
#pragma nounroll
        for (int y = 0; y < POINTS; y++) {
            UNROLLED (x, POINTS) {
                const int place = (top + y) * SECOND_SIDE(SIDE) + left + x;
                line[x] = lanes_load(own->second + place * PITCH(SECOND_MAPS) + map);
            }
            to_points(line, across[y]);
        }
#pragma nounroll
        for (int x = 0; x < POINTS; x++) {
            UNROLLED (y, POINTS) {
                line[y] = across[y][x];
            }
            to_points(line, at);
            UNROLLED (y, POINTS) {
                lanes_store(own->spectra[y * POINTS + x][block] + map, at[y]);
            }
        }
    }
}

HELPER void multiply_points(__global scratch *own, const __global float *weights, int blocks)
{
    const int pitch = PITCH(HIDDEN), width = tile_width(HIDDEN, BLOCKS);
    for (int point = 0; point < POINTS * POINTS; point++) {
        const tile_factor factor = {own->spectra[point][0], PITCH(SECOND_MAPS), 1, blocks};
        FOR_EACH_TILE (unit, VECTORS(HIDDEN) * LANES, width * LANES) {
            lanes sums[16];
            tile_clear(sums, BLOCKS, width);
            tile_add(sums, BLOCKS, width, factor,
                     weights + (1 + point * SECOND_MAPS) * pitch + unit, pitch, SECOND_MAPS);
            UNROLLED (i, BLOCKS * width) {
                lanes_store(own->products[point][i / width] + unit + i % width * LANES, sums[i]);
            }
        }
    }
}

HELPER void restore_block(__global scratch *own, const __global float *biases, int block, int top,
                          int left)
{
    for (int unit = 0; unit < HIDDEN; unit += LANES) {
        lanes across[POINTS][BLOCK], at[POINTS], sums[BLOCK];
#pragma nounroll
        for (int y = 0; y < POINTS; y++) {
            UNROLLED (x, POINTS) {
                at[x] = lanes_load(own->products[y * POINTS + x][block] + unit);
            }
            from_points(at, across[y]);
        }
#pragma nounroll
        for (int x = 0; x < BLOCK; x++) {
            UNROLLED (y, POINTS) {
                at[y] = across[y][x];
            }
            from_points(at, sums);
            UNROLLED (y, BLOCK) {
                lanes_store(own->hidden[top + y][left + x] + unit,
                            activate(sums[y] + lanes_load(biases + unit)));
            }
        }
    }
}

KERNEL(1)
classify_by_units(WINDOW, const bw_terrain_tile tile, const bw_terrain_patches patches,
                  const __global float *first_weights, const __global float *second_weights,
                  const __global float *hidden_weights, const __global float *last_weights,
                  __global scratch *own, __global float *outputs)
{
    const layer first = {CHANNELS, 4, FIRST_MAPS, BW_KERNEL_SIDE, 2, FIRST_PLACES};
    const layer second = {FIRST_MAPS, PITCH(FIRST_MAPS), SECOND_MAPS, BW_KERNEL_SIDE, 2, PLACES};
    const layer last = {HIDDEN, PITCH(HIDDEN), CLASSES, 1, 1, PLACES};
    const int phases = patches.phases, count = phases * phases * patches.down * patches.across;
    own += group_index();
    for (int patch = group_index(); patch < count; patch += group_count()) {
        const tile_cell corner = corner_of(patch, patches);
        if (corner.row >= tile.rows || corner.column >= tile.columns) {
            continue;
        }
        const int rows = corner.row + BLOCK * phases < tile.rows ? SIDE : BLOCK;
        const int columns = corner.column + BLOCK * phases < tile.columns ? SIDE : BLOCK;
        const int first_row = FIRST_SIDE(SIDE) * PITCH(FIRST_MAPS);
        convolve(first, first_weights,
                 (const __global float *)&window_pixel(corner.row * tile.stride,
                                                       corner.column * tile.stride),
                 4 * tile.window_pitch, FIRST_SIDE(rows), FIRST_SIDE(columns), own->first,
                 first_row);
        convolve(second, second_weights, own->first, first_row, SECOND_SIDE(rows),
                 SECOND_SIDE(columns), own->second, SECOND_SIDE(SIDE) * PITCH(SECOND_MAPS));

        const int across = columns / BLOCK, blocks = rows / BLOCK * across;
        for (int block = 0; block < blocks; block++) {
            transform_block(own, block, block / across * BLOCK, block % across * BLOCK);
        }
        multiply_points(own, hidden_weights, blocks);
        for (int block = 0; block < blocks; block++) {
            restore_block(own, hidden_weights, block, block / across * BLOCK,
                          block % across * BLOCK);
        }

        convolve(last, last_weights, own->hidden[0][0], SIDE * PITCH(HIDDEN), rows, columns,
                 own->last[0][0], SIDE * PITCH(CLASSES));
        for (int y = 0, row = corner.row; y < rows && row < tile.rows; y++, row += phases) {
            for (int x = 0, column = corner.column; x < columns && column < tile.columns;
                 x++, column += phases) {
                for (int unit = 0; unit < CLASSES; unit++) {
                    outputs[unit * tile.plane + row * tile.columns + column] =
                        own->last[y][x][unit];
                }
            }
        }
    }
}
