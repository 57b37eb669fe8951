/* A work-item takes blocks of a region's pixels from a queue. It packs the valid ones side by side
 * into a batch, takes that through the layers while it is in the cache, and spreads the results to
 * their places. Results and sums don't depend on which pixels share a batch.
 *
 * A batch has at most MOST_BATCH pixels, and its rows have MARGIN floats before and after them:
 * room for a vector. */
#include "network/winograd_cpu.cl"

#include "codec/fetching_cpu.cl"
#include "codec/results.cl"

/* A batch ends early rather than span more than so many times its pixels. */
#define MOST_SPAN 4
#define RESULT_LAYERS 2
#define PLACES_AHEAD 128

typedef PASTE(RESULT, LANES) __attribute__((aligned(sizeof(RESULT)))) unaligned_results;

/* A stretch in a batch. */
typedef struct {
    packing kept;
    lanes_mask valid;
    int count, column; /* of its pixels, and of the first that is kept */
    long place;
    __global lanes *sums; /* its block's */
} member;

typedef struct {
    bw_stack stack;
    block values[BW_MAX_LAYERS + 1];
    block errors; /* one row */
    member members[MOST_SPAN * MOST_BATCH / LANES];
    int member_count, filled, finished; /* `finished`: the members that end in this batch */
} batch;

typedef struct {
    __global int *taken;
    __global float *rows;
    int block_pixels;
    cursor next, unfetched;
    __global lanes *sums;
    bool ended;
} queue;

#define COUNTS 0
#define SQUARES (BW_CPU_SUM_PARTS / LANES)

/* Every item asks for one block too many. The last to do so resets the count. */
HELPER bool has_pixels(queue *own, const bw_cube_view view)
{
    if (own->next.left > 0 || own->ended) {
        return !own->ended;
    }
    const int blocks = (view.pixels - 1) / own->block_pixels + 1;
    const int index = __atomic_fetch_add(own->taken, 1, __ATOMIC_RELAXED);
    if (index >= blocks) {
        if (index == blocks + group_count() - 1) {
            __atomic_store_n(own->taken, 0, __ATOMIC_RELAXED);
        }
        own->ended = true;
        return false;
    }
    const int first = index * own->block_pixels;
    own->next = (cursor){first / view.samples, first % view.samples,
                         min(own->block_pixels, view.pixels - first)};
    own->unfetched = own->next;
    own->sums = (__global lanes *)(own->rows + index * 2 * BW_CPU_SUM_PARTS);
    for (int i = 0; i < 2 * SQUARES; i++) {
        own->sums[i] = 0.0f;
    }
    return true;
}

HELPER bool measures(const batch *own)
{
    return !DECODES && own->stack.count > RESULT_LAYERS;
}

/* Fills the batch, but for what it has from the last. */
HELPER void admit(batch *own, int size, queue *from, CUBE_PARAMETERS)
{
    const long last_offset =
        offset_of((cursor){view.pixels / view.samples - 1, view.samples - 1}, view);
    int count = own->member_count, filled = own->filled;
    for (; filled < size && count < MOST_SPAN * size / LANES && has_pixels(from, view); count++) {
        member *added = &own->members[count];
        const lanes largest =
            read_stretch(from->next, last_offset, &added->kept, own->values[0].first + filled,
                         own->values[0].pitch, CUBE_ARGUMENTS);
        added->valid = added->kept.kept & (largest <= FLT_MAX);
        added->count = stretch_count(from->next, view);
        added->column = filled;
        added->place = place_of(from->next, view);
        added->sums = from->sums;
        from->sums[COUNTS] -= to_lanes(added->valid);
        if (!DECODES && !measures(own)) {
            from->sums[SQUARES] += lanes_select(added->valid, largest * largest, lanes_of(0.0f));
        }
        filled += added->kept.count;
        from->next = moved_on(from->next, view);
    }
    own->member_count = count;
    own->filled = filled;
    own->finished = count - (filled > size);
}

HELPER void place_rows(const batch *own, int first, int end, long sample_places, RESULT_PARAMETERS)
{
    const block outputs = own->values[RESULT_LAYERS];
    const member *last = own->members + own->finished;
#pragma nounroll
    for (const member *placed = own->members; placed < last; placed++) {
        const packing kept = placed->kept;
        const lanes_mask valid = placed->valid;
        const int count = placed->count;
        const __global float *column = outputs.first + placed->column;
        __global RESULT *start = results + placed->place;
#pragma nounroll
        for (int row = first; row < end; row++) {
            __global RESULT *place = plane_of(row, start, planes, target);
            const lanes output = spread_lanes(&kept, lanes_load(column + row * outputs.pitch));
            const lanes result = result_of(output, valid, target);
            if (count == LANES && sample_places == 1) {
                /* A store that waits for memory holds up every later one. */
                fetch_ahead(place + PLACES_AHEAD);
                *(__global unaligned_results *)place =
                    __builtin_convertvector(result, unaligned_results);
                continue;
            }
            const lanes_array each = {result};
#pragma nounroll
            for (int lane = 0; lane < count; lane++) {
                place[lane * sample_places] = (RESULT)each.lane[lane];
            }
        }
    }
}

/* Returns the row after the tile. */
HELPER int forward_some(int row, bw_layer layer, const __global float *parameters,
                        const left_terms *left, panel *right, block inputs, block outputs,
                        int samples)
{
    const int rows = layer.outputs - row;
    if (forward_by_winograd(layer) && rows >= TILE_HEIGHT) {
        forward_tile(TILE_HEIGHT, row, layer, parameters, left, right, outputs, 0);
    } else if (forward_by_winograd(layer) && rows > 2) {
        forward_tile(TILE_HEIGHT / 2, row, layer, parameters, left, right, outputs, 0);
    } else if (rows >= TILE_HEIGHT) {
        forward_rows(TILE_HEIGHT, row, layer, parameters, inputs, outputs, samples);
    } else if (rows > 2 && TILE_HEIGHT > 4) {
        forward_rows(4, row, layer, parameters, inputs, outputs, samples);
    } else {
        forward_rows(2, row, layer, parameters, inputs, outputs, samples);
        return row + min(rows, 2);
    }
    return row + (rows >= TILE_HEIGHT ? TILE_HEIGHT : min(rows, TILE_HEIGHT / 2));
}

/* Fetching and placing go between the tiles, so that memory works while those compute. */
HELPER void go_forward(const batch *own, int samples, const __global float *parameters,
                       const layer_terms *weights, panel *right, fetching *ahead,
                       long sample_places, RESULT_PARAMETERS)
{
#pragma nounroll
    for (int i = 0; i < own->stack.count; i++) {
        const bw_layer layer = own->stack.layers[i];
        const int step = forward_by_winograd(layer) ? TILE_COLUMNS : samples;
        for (int sample = 0; sample < samples; sample += step) {
            const block inputs = {own->values[i].first + sample, own->values[i].pitch};
            const block outputs = {own->values[i + 1].first + sample, inputs.pitch};
            if (forward_by_winograd(layer)) {
                fill_panel(right, source_in(inputs, 0), layer.inputs + 1, &weights[i].forward);
            }
            for (int row = 0, end; row < layer.outputs; row = end) {
                end = forward_some(row, layer, parameters, &weights[i].forward, right, inputs,
                                   outputs, step);
                fetch_for(ahead, (end - row) * layer.inputs * step);
                if (i == RESULT_LAYERS - 1 && sample + step == samples) {
                    place_rows(own, row, end, sample_places, RESULT_ARGUMENTS);
                }
            }
        }
    }
}

HELPER void sum_errors(const batch *own, int samples)
{
    for (int sample = 0; sample < samples; sample += LANES) {
        lanes squares = 0.0f;
        for (int band = 0; band < own->stack.layers[0].inputs; band++) {
            const lanes difference =
                lanes_load(block_at(own->values[own->stack.count], band, sample)) -
                lanes_load(block_at(own->values[0], band, sample));
            squares += difference * difference;
        }
        lanes_store(own->errors.first + sample, squares);
    }
    for (const member *summed = own->members; summed < own->members + own->finished; summed++) {
        const lanes errors =
            spread_lanes(&summed->kept, lanes_load(own->errors.first + summed->column));
        summed->sums[SQUARES] += lanes_select(summed->valid, errors, lanes_of(0.0f));
    }
}

HELPER void move_back(block values, int rows, int column, int distance)
{
    for (int row = 0; row < rows; row++) {
        lanes_store(block_at(values, row, column - distance),
                    lanes_load(block_at(values, row, column)));
    }
}

/* The last member's pixels that didn't fit start the next batch, with its results so far before. */
HELPER void carry_over(batch *own, int size)
{
    const bw_layer *layers = own->stack.layers;
    move_back(own->values[0], layers[0].inputs, size, size);
    move_back(own->values[RESULT_LAYERS], layers[RESULT_LAYERS - 1].outputs, size - LANES, size);
    move_back(own->errors, 1, size - LANES, size);
    own->members[0] = own->members[own->member_count - 1];
    own->members[0].column -= size;
}

/* Returns the products for a pixel. */
HELPER float lay_out(batch *own, block rows, int size)
{
    float products = 0.0f;
    for (int i = 0; i < own->stack.count; i++) {
        const bw_layer layer = own->stack.layers[i];
        own->values[i] = rows;
        block_set_ones(rows, layer.inputs, size);
        rows = block_from_row(rows, layer.inputs + 1);
        products += layer.inputs * layer.outputs;
    }
    own->values[own->stack.count] = rows;
    own->errors = block_from_row(rows, own->stack.layers[own->stack.count - 1].outputs);
    own->member_count = own->filled = 0;
    return products;
}

KERNEL(1)
code(CUBE_PARAMETERS, bw_stack stack, const __global float *parameters, __global float *scratch,
     int scratch_floats, int pitch, int size, RESULT_PARAMETERS, __global int *taken,
     int block_pixels, __global float *sums)
{
    queue waiting = {taken, sums, block_pixels};
    if (!has_pixels(&waiting, view)) {
        return;
    }
    batch own;
    panel right;
    fetching ahead;
    layer_terms weights[BW_MAX_LAYERS];
    own.stack = stack;
    right.ahead = right.ahead_end = parameters;
    const float products = lay_out(
        &own, (block){scratch + (long)group_index() * scratch_floats + MARGIN, pitch}, size);
    for (int i = 0; i < stack.count; i++) {
        measure_layer(&weights[i], stack.layers[i], parameters, false);
    }
    while (own.member_count > 0 || has_pixels(&waiting, view)) {
        admit(&own, size, &waiting, CUBE_ARGUMENTS);
        const int samples = min(size, (own.filled + TILE_COLUMNS - 1) & -TILE_COLUMNS);
        if (waiting.unfetched.left > waiting.next.left) {
            waiting.unfetched = waiting.next;
        }
        aim_ahead(&ahead, &waiting.unfetched, waiting.next.left - MOST_SPAN * size,
                  products * samples, CUBE_ARGUMENTS);
        go_forward(&own, samples, parameters, weights, &right, &ahead, view.sample_places,
                   RESULT_ARGUMENTS);
        if (samples == 0) {
            place_rows(&own, 0, stack.layers[RESULT_LAYERS - 1].outputs, view.sample_places,
                       RESULT_ARGUMENTS);
        }
        if (measures(&own)) {
            sum_errors(&own, samples);
        }
        const bool overflows = own.filled > size;
        if (overflows) {
            carry_over(&own, size);
        }
        own.member_count = overflows;
        own.filled = max(own.filled - size, 0);
    }
}
