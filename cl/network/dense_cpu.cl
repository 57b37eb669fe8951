/* A work-item takes a run of blocks of samples, and each through all layers while it is in the
 * cache. It sums the cost, with `ends` as the targets, and unless `gradients` is null goes back
 * through the layers and sums a gradient.
 * With a `window`, it does that for each batch, and Adam's updates between them. */
#include "network/winograd_cpu.cl"

#include "network/adam.cl"

#define LEAST_PAUSES 4096
#define PRODUCTS_PER_PAUSE 32

HELPER block block_of(__global float *matrix, bw_columns columns, int index)
{
    return (block){matrix + columns.offset + (long)index * columns.block_stride, columns.pitch};
}

/* Asks for one of `shares` of a block's rows. Asking for all at once would stall. */
HELPER void fetch_share(block values, int rows, int samples, int share, int shares)
{
    for (int row = rows * share / shares; row < rows * (share + 1) / shares; row++) {
        for (int sample = 0; sample < samples; sample += 16) {
            fetch_ahead(block_at(values, row, sample));
        }
    }
}

/* What a work-item knows of the network and of the block in hand. */
typedef struct {
    bw_stack stack;
    const __global float *parameters;
    block values[BW_MAX_LAYERS + 1];
    int samples;
    block next;
    int next_rows, shares; /* that are to be fetched between the layers */
} pass;

HELPER void go_forward(const pass *own, const layer_terms *terms, panel *right)
{
#pragma nounroll
    for (int i = 0; i < own->stack.count; i++) {
        fetch_share(own->next, own->next_rows, own->samples, i, own->shares);
        large_forward(own->stack.layers[i], own->parameters, &terms[i], own->values[i],
                      own->values[i + 1], own->samples, right);
    }
}

HELPER void go_back(const pass *own, const layer_terms *terms, panel *right,
                    __global float *gradient, bool adds)
{
#pragma nounroll
    for (int i = own->stack.count - 1; i >= 0; i--) {
        const bw_layer layer = own->stack.layers[i];
        const block errors = own->values[i + 1], inputs = own->values[i];
        fetch_share(own->next, own->next_rows, own->samples, own->shares - 1 - i, own->shares);
        large_gradient(layer, errors, inputs, own->samples, gradient, adds, right);
        if (i > 0) {
            large_backward(layer, own->parameters, &terms[i], errors, inputs, own->samples, right);
        }
    }
}

#define STACK_PARAMETERS                                                                           \
    bw_stack stack, __global float *parameters, __global float *inputs, bw_columns input_columns,  \
        __global float *ends, bw_columns end_columns, int count, int block_samples,                \
        __global float *scratch, int scratch_floats, __global float *costs,                        \
        __global float *gradients, int parameter_count, int adds
#define STACK_ARGUMENTS                                                                            \
    stack, parameters, inputs, input_columns, ends, end_columns, count, block_samples, scratch,    \
        scratch_floats, costs, gradients, parameter_count, adds

/* One part of the batch that starts at block `start`. */
HELPER void run_part(int part, int start, STACK_PARAMETERS)
{
    const int last = stack.count, outputs = stack.layers[last - 1].outputs;
    const long blocks = (count - 1) / block_samples + 1;
    const int first = part * blocks / group_count(), end = (part + 1) * blocks / group_count();
    pass own = {stack, parameters, .shares = (gradients ? 2 : 1) * stack.count};
    layer_terms terms[BW_MAX_LAYERS];
    panel right;
    block values = {scratch + (long)group_index() * scratch_floats, block_samples};
    for (int i = 0; i < last; i++) {
        measure_layer(&terms[i], stack.layers[i], parameters, gradients && i > 0);
        own.values[i + 1] = values;
        block_set_ones(values, stack.layers[i].outputs, block_samples);
        values = block_from_row(values, stack.layers[i].outputs + 1);
    }
    /* A short batch may leave a part with no block. */
    for (int i = 0; gradients && !adds && first == end && i < parameter_count; i++) {
        gradients[(long)part * parameter_count + i] = 0.0f;
    }
    float cost = 0.0f;
    for (int index = first; index < end; index++) {
        const int left = count - index * block_samples;
        const int next_rows = index + 1 < end ? stack.layers[0].inputs + 1 : 0;
        const block ending = block_of(ends, end_columns, start + index);
        own.samples = min(block_samples, (left + TILE_COLUMNS - 1) & -TILE_COLUMNS);
        own.values[0] = block_of(inputs, input_columns, start + index);
        own.next = block_of(inputs, input_columns, start + index + 1);
        own.next_rows = forward_by_winograd(stack.layers[0]) ? 0 : next_rows;
        right.ahead = own.next.first;
        right.ahead_end = block_at(own.next, next_rows, 0);
        go_forward(&own, terms, &right);
        cost += layer_compare(outputs, own.values[last], ending, own.samples, left);
        if (gradients) {
            go_back(&own, terms, &right, gradients + (long)part * parameter_count,
                    adds || index > first);
        }
    }
    costs[part] = adds ? costs[part] + cost : cost;
}

/* A window goes in turns: a gradient, an update, and so on. An item does its own part of a turn,
 * whose data is in its cache, and then any that no other has taken. So it only ever waits for items
 * that are running, and the result is the same whoever does what. */
HELPER bool take_part(__global bw_batches *window, int part, int turn)
{
    return __atomic_compare_exchange_n(&window->taken[part], &turn, turn + 1, false,
                                       __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

/* Gives up after some times as long as a part's `products` take: the awaited item has then lost its
 * core, perhaps to this one. The item that ends a turn never waits, so one always goes on. */
HELPER bool await_turn(__global bw_batches *window, int turn, long products)
{
    for (long pauses = LEAST_PAUSES + products / PRODUCTS_PER_PAUSE; pauses > 0; pauses--) {
        if (__atomic_load_n(&window->done, __ATOMIC_ACQUIRE) >= turn * group_count()) {
            return true;
        }
#if defined(__x86_64__)
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        __builtin_arm_isb(15);
#endif
    }
    return false;
}

KERNEL(1)
run_stack(STACK_PARAMETERS, __global bw_batches *window, __global lanes *state,
          __global bw_update_record *records)
{
    const int parts = group_count(), vectors = parameter_count / LANES;
    /* One loop for both uses, so that the layers are compiled once. */
    for (int i = 0; i < (window ? (2 * window->count - 1) * parts : 1); i++) {
        const int turn = i / parts, part = (group_index() + i) % parts;
        if (window) {
            if (!await_turn(window, turn, (long)parameter_count * (count / parts))) {
                return;
            }
            if (!take_part(window, part, turn)) {
                continue;
            }
        }
        if (turn % 2 == 0) {
            run_part(part, window ? window->blocks[turn / 2] : 0, STACK_ARGUMENTS);
        } else {
            update_by_adam((long)vectors * part / parts, (long)vectors * (part + 1) / parts,
                           window->updates[turn / 2], (__global lanes *)parameters, state,
                           (__global lanes *)gradients, costs, records);
        }
        if (window) {
            __atomic_fetch_add(&window->done, 1, __ATOMIC_RELEASE);
        }
    }
}
