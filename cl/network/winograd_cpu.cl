/* A large dense layer for processors whose adders work beside their multipliers. By Winograd,
 *
 *     l0 r0 + l1 r1 = (l0 + r1) (l1 + r0) - l0 l1 - r0 r1
 *
 * and the last two terms are the same for a whole row or column of a matrix product. With a third
 * of the depth done the usual way, both kinds of unit are busy, and three steps take the time of
 * two. Rounding stays as small as usual only if l and r are of one size, so each column of the
 * right factor is first scaled to the left's, by a power of two. */
#include "network/layers_cpu.cl"

/* With AVX2's small tile, the panels cost what the products gain. */
#define BY_WINOGRAD (WINOGRAD && LANES == 16)

/* For each step of depth. A processor drops requests that come all at once. */
#define FETCHED_FLOATS 4

/* A product that is smaller doesn't repay its terms. */
#define LEAST_ROWS 32
#define LEAST_DEPTH 48
#define MOST_NEURONS 1024

/* Sizes are taken to be at least this, so that scales stay finite. */
#define LEAST_SIZE 0x1p-40f

HELPER bool suits_winograd(int rows, int depth)
{
    return BY_WINOGRAD && rows >= LEAST_ROWS && depth >= LEAST_DEPTH &&
           max(rows, depth) <= MOST_NEURONS;
}

/* The pairs are neighbours, and come first. */
HELPER int paired_depth(int depth)
{
    return depth / 3 * 2;
}

typedef struct {
    float size; /* about the mean size of the values in its largest row */
    float terms[MOST_NEURONS + LANES];
} left_terms;

/* Of a factor whose depth runs along the rows of `values`, which are whole vectors. */
HELPER void measure_rows(left_terms *left, const __global float *values, int pitch, int rows,
                         int depth)
{
    const int paired = paired_depth(depth);
    const int whole = paired & -LANES;
    lanes largest = 0.0f;
    for (int row = 0; row < rows; row++, values += pitch) {
        const lanes last =
            lanes_select(LANE_NUMBERS < paired - whole, lanes_load(values + whole), lanes_of(0.0f));
        lanes products = last * odd_lanes(last), sizes = lanes_abs(last);
#pragma nounroll
        for (long k = 0; k < whole; k += LANES) {
            const lanes value = lanes_load(values + k);
            products += value * odd_lanes(value);
            sizes += lanes_abs(value);
        }
        left->terms[row] = lanes_sum(products);
        largest = lanes_max(sizes, largest);
    }
    left->size = lanes_sum(largest) / paired;
}

/* Of one whose depth runs down the columns. */
HELPER void measure_columns(left_terms *left, const __global float *values, int pitch, int columns,
                            int depth)
{
    const int paired = paired_depth(depth);
    left->size = 0.0f;
    for (int first = 0; first < columns; first += LANES) {
        lanes products = 0.0f;
        lanes_array sizes = {0.0f};
        for (int k = 0; k < paired; k += 2) {
            const lanes even = lanes_load(values + k * pitch + first);
            const lanes odd = lanes_load(values + (k + 1) * pitch + first);
            products += even * odd;
            sizes.all += lanes_abs(even) + lanes_abs(odd);
        }
        *(unaligned_lanes *)(left->terms + first) = products;
        for (int lane = 0; lane < min(LANES, columns - first); lane++) {
            left->size = max(left->size, sizes.lane[lane] / paired);
        }
    }
}

/* A tile's width of the right factor, scaled. */
typedef struct {
    int depth;
    const __global float *ahead, *ahead_end; /* what its products are to fetch meanwhile */
    lanes terms[TILE_WIDTH];
    lanes inverses[TILE_WIDTH]; /* of the scales; 0 for a column of zeros, which so stays exact */
    lanes lines[MOST_NEURONS][TILE_WIDTH];
} panel;

/* What a panel is made from: a block, or its own lines. A CPU has one address space. */
typedef struct {
    ulong first;
    long pitch;
} panel_source;

HELPER panel_source source_in(block values, int sample)
{
    return (panel_source){(ulong)block_at(values, 0, sample), values.pitch};
}

HELPER lanes source_at(panel_source source, long k, int v)
{
    return *(const unaligned_lanes *)((const float *)source.first + k * source.pitch + v * LANES);
}

HELPER void find_scales(panel *right, panel_source source, float wanted, lanes *scales)
{
    lanes evens[TILE_WIDTH], odds[TILE_WIDTH] = {0.0f};
    UNROLLED (v, TILE_WIDTH) {
        evens[v] = right->depth % 2 ? lanes_abs(source_at(source, 0, v)) : 0.0f;
    }
    for (long k = right->depth % 2; k < right->depth; k += 2) {
        UNROLLED (v, TILE_WIDTH) {
            evens[v] += lanes_abs(source_at(source, k, v));
            odds[v] += lanes_abs(source_at(source, k + 1, v));
        }
    }
    UNROLLED (v, TILE_WIDTH) {
        const lanes total = evens[v] + odds[v];
        const lanes ratio =
            max(wanted, LEAST_SIZE) * right->depth / lanes_max(total, lanes_of(LEAST_SIZE));
        scales[v] = bits_as_lanes(lanes_as_int(ratio) & 0x7f800000);
        right->inverses[v] = lanes_select(total == 0.0f, lanes_of(0.0f), 1.0f / scales[v]);
    }
}

HELPER void fill_panel(panel *right, panel_source source, int depth, const left_terms *left)
{
    lanes scales[TILE_WIDTH], terms[TILE_WIDTH] = {0.0f};
    right->depth = depth;
    /* Half, since the right factor is often all positive and its terms then add up. */
    find_scales(right, source, 0.5f * left->size, scales);
    for (long k = 0; k < paired_depth(depth); k += 2) {
        UNROLLED (v, TILE_WIDTH) {
            const lanes even = source_at(source, k, v) * scales[v];
            const lanes odd = source_at(source, k + 1, v) * scales[v];
            right->lines[k][v] = even;
            right->lines[k + 1][v] = odd;
            terms[v] += even * odd;
        }
    }
    for (long k = paired_depth(depth); k < depth; k++) {
        UNROLLED (v, TILE_WIDTH) {
            right->lines[k][v] = source_at(source, k, v) * scales[v];
        }
    }
    UNROLLED (v, TILE_WIDTH) {
        right->terms[v] = terms[v];
    }
}

/* Left to itself, LLVM keeps more addresses than there are registers. */
#if LANES == 16
#define keep_in_register(value) __asm__("" : "+r"(value))
#else
#define keep_in_register(value)
#endif

/* Sets a tile to left × right. `terms` are those of its rows, which lie `apart` or side by side. */
HELPER void tile_winograd(lanes *sums, const int height, const bool apart, tile_factor left,
                          const float *terms, panel *right)
{
    const __global float *rows[32], *ahead = right->ahead;
    tile_find_rows(rows, height, left);
    UNROLLED (r, apart ? height : 0) {
        keep_in_register(rows[r]);
    }
    UNROLLED (i, height * TILE_WIDTH) {
        sums[i] = -right->terms[i % TILE_WIDTH] - terms[min(i / TILE_WIDTH, left.rows - 1)];
    }
    const long paired = paired_depth(right->depth), step = left.depth_stride;
    right->ahead += ahead < right->ahead_end ? FETCHED_FLOATS * paired : 0;
    long single = paired;
#pragma nounroll
    for (long k = 0; k < paired; k += 2, single++) {
        keep_in_register(single);
        fetch_ahead(ahead + FETCHED_FLOATS * k);
        UNROLLED (i, height * TILE_WIDTH) {
            const __global float *row = rows[i / TILE_WIDTH];
            add_product(sums[i], row[k * step] + right->lines[k + 1][i % TILE_WIDTH],
                        row[(k + 1) * step] + right->lines[k][i % TILE_WIDTH]);
        }
        UNROLLED (i, height * TILE_WIDTH) {
            add_product(sums[i], right->lines[single][i % TILE_WIDTH],
                        rows[i / TILE_WIDTH][single * step]);
        }
    }
    left.first += single * step;
    tile_add_private(sums, height, TILE_WIDTH, left, (const float *)right->lines[single],
                     TILE_COLUMNS, right->depth - single);
    UNROLLED (i, height * TILE_WIDTH) {
        sums[i] *= right->inverses[i % TILE_WIDTH];
    }
}

/* What a layer's weights need, for as long as they stay the same. */
typedef struct {
    left_terms forward, backward;
} layer_terms;

HELPER bool forward_by_winograd(bw_layer layer)
{
    return suits_winograd(layer.outputs, layer.inputs + 1);
}

HELPER bool backward_by_winograd(bw_layer layer)
{
    return suits_winograd(layer.inputs, layer.outputs);
}

HELPER void measure_layer(layer_terms *own, bw_layer layer, const __global float *parameters,
                          bool goes_back)
{
    const __global float *weights = parameters + layer.offset;
    if (forward_by_winograd(layer)) {
        measure_rows(&own->forward, weights, layer.pitch, layer.outputs, layer.inputs + 1);
    }
    if (goes_back && backward_by_winograd(layer)) {
        measure_columns(&own->backward, weights, layer.pitch, layer.inputs, layer.outputs);
    }
}

HELPER void forward_tile(const int height, int row, bw_layer layer,
                         const __global float *parameters, const left_terms *left, panel *inputs,
                         block outputs, int sample)
{
    const tile_factor weights = {parameters + layer.offset + row * layer.pitch, layer.pitch, 1,
                                 rows_in_tile(height, row, layer.outputs)};
    lanes sums[TILE_SUMS];
    tile_winograd(sums, height, true, weights, left->terms + row, inputs);
    store_outputs(sums, height, weights.rows, block_from_row(outputs, row), sample);
}

/* From here on, these do what layers_cpu.cl does, and leave a small layer to that. */
HELPER void large_forward(bw_layer layer, const __global float *parameters, const layer_terms *own,
                          block inputs, block outputs, int samples, panel *right)
{
    if (!forward_by_winograd(layer)) {
        layer_forward(layer, parameters, inputs, outputs, samples);
        return;
    }
    for (int sample = 0; sample < samples; sample += TILE_COLUMNS) {
        fill_panel(right, source_in(inputs, sample), layer.inputs + 1, &own->forward);
        COVER_NEURONS(layer.outputs, forward_tile, layer, parameters, &own->forward, right, outputs,
                      sample)
    }
}

HELPER void backward_tile(const int height, int row, bw_layer layer,
                          const __global float *parameters, const left_terms *left, panel *errors,
                          block inputs, int sample)
{
    const tile_factor weights = {parameters + layer.offset + row, 1, layer.pitch, height};
    lanes sums[TILE_SUMS];
    tile_winograd(sums, height, false, weights, left->terms + row, errors);
    store_errors(sums, height, rows_in_tile(height, row, layer.inputs), block_from_row(inputs, row),
                 sample);
}

HELPER void large_backward(bw_layer layer, const __global float *parameters, const layer_terms *own,
                           block errors, block inputs, int samples, panel *right)
{
    if (!backward_by_winograd(layer)) {
        layer_backward(layer, parameters, errors, inputs, samples);
        return;
    }
    for (int sample = 0; sample < samples; sample += TILE_COLUMNS) {
        fill_panel(right, source_in(errors, sample), layer.outputs, &own->backward);
        COVER_NEURONS(layer.inputs, backward_tile, layer, parameters, &own->backward, right, inputs,
                      sample)
    }
}

HELPER void gradient_tile(const int height, int row, bw_layer layer, block errors,
                          const left_terms *left, panel *inputs, __global float *column, bool adds)
{
    const tile_factor factor = {block_at(errors, row, 0), errors.pitch, 1,
                                rows_in_tile(height, row, layer.outputs)};
    __global float *corner = column + row * layer.pitch;
    lanes sums[TILE_SUMS];
    fetch_gradient(height, TILE_WIDTH, corner, layer.pitch);
    tile_winograd(sums, height, true, factor, left->terms + row, inputs);
    store_gradient(sums, height, TILE_WIDTH, factor.rows, corner, layer.pitch, adds);
}

HELPER void large_gradient(bw_layer layer, block errors, block inputs, int samples,
                           __global float *gradient, bool adds, panel *right)
{
    const int whole =
        suits_winograd(layer.outputs, samples) ? (layer.inputs + 1) & -TILE_COLUMNS : 0;
    left_terms left;
    if (whole > 0) {
        measure_rows(&left, errors.first, errors.pitch, layer.outputs, samples);
    }
    for (int first = 0; first < whole; first += TILE_COLUMNS) {
#pragma nounroll
        for (int v = 0; v < TILE_WIDTH; v++) {
            turn_rows(right->lines[0] + v, inputs, first + v * LANES, INT_MAX, samples);
        }
        fill_panel(right, (panel_source){(ulong)right->lines, TILE_COLUMNS}, samples, &left);
        COVER_NEURONS(layer.outputs, gradient_tile, layer, errors, &left, right,
                      gradient + layer.offset + first, adds)
    }
    layer_gradient_from(whole, layer, errors, inputs, samples, gradient, adds);
}
