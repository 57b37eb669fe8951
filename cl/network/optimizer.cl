/* A work-item adds up the parts of the gradient for ITEM_FLOATS parameters, in order, and updates
 * those. `state` holds the rule's arrays one after another. */
#include "network/update.h"
#include "prelude/lanes.cl"

#define UPDATE_PARAMETERS                                                                          \
    bw_update update, __global lanes *restrict parameters, __global lanes *restrict state,         \
        const __global lanes *restrict gradients, const __global float *restrict costs,            \
        __global bw_update_record *records

HELPER int first_of_item(void)
{
    return (group_index() * GROUP + item_index()) * (ITEM_FLOATS / LANES);
}

HELPER int end_of_item(bw_update update)
{
    return min(first_of_item() + ITEM_FLOATS / LANES, update.count / LANES);
}

/* On a CPU, much of what an item reads was last written by another core. */
HELPER lanes read_on(const __global lanes *value)
{
#if LANES > 1
    fetch_ahead(value + 1024 / sizeof(lanes));
#endif
    return *value;
}

HELPER lanes mean_gradient(bw_update update, const __global lanes *gradients, int i)
{
    lanes sum = read_on(gradients + i);
    for (int part = 1; part < update.parts; part++) {
        sum += read_on(gradients + (long)part * (update.count / LANES) + i);
    }
    return sum * update.scale;
}

HELPER float mean_cost(bw_update update, const __global float *costs)
{
    float sum = 0.0f;
    for (int part = 0; part < update.cost_parts; part++) {
        sum += costs[part];
    }
    return sum * update.scale;
}

KERNEL(GROUP) adam(UPDATE_PARAMETERS)
{
    __global lanes *means = state, *squares = state + update.count / LANES;
    for (int i = first_of_item(); i < end_of_item(update); i++) {
        const lanes gradient = mean_gradient(update, gradients, i);
        const lanes mean =
            update.momentum * read_on(means + i) + (1.0f - update.momentum) * gradient;
        const lanes square = BW_ADAM_SQUARE_DECAY * read_on(squares + i) +
                             (1.0f - BW_ADAM_SQUARE_DECAY) * gradient * gradient;
        means[i] = mean;
        squares[i] = square;
        parameters[i] =
            read_on(parameters + i) - update.step * mean / (sqrt(square) + update.epsilon);
    }
    if (first_of_item() == 0) {
        const bw_update_record record = {mean_cost(update, costs), update.rate, 0.0f, 0.0f};
        records[update.record] = record;
    }
}

/* The cost and gradient are those of the step on trial. Every item judges it alike. A step that is
 * undone loses its momentum, or that would repeat the mistake. */
KERNEL(GROUP) delta(UPDATE_PARAMETERS)
{
    const int vectors = update.count / LANES;
    __global lanes *best = state, *kept = best + vectors;
    __global lanes *kept_gradients = kept + vectors, *steps = kept_gradients + vectors;
    bw_update_record record = records[update.previous_record];
    record.cost = mean_cost(update, costs);
    const bool keeps = record.cost <= BW_DELTA_TOLERANCE * record.kept_cost;
    const bool is_best = record.cost < record.least_cost;
    if (!keeps) {
        record.rate *= BW_DELTA_LOWER;
    } else if (record.cost < record.kept_cost && record.kept_cost < FLT_MAX) {
        record.rate *= BW_DELTA_RAISE;
    }
    for (int i = first_of_item(); i < end_of_item(update); i++) {
        if (is_best) {
            best[i] = parameters[i];
        }
        if (keeps) {
            kept[i] = parameters[i];
            kept_gradients[i] = mean_gradient(update, gradients, i);
        }
        steps[i] = (keeps ? update.momentum : 0.0f) * steps[i] - record.rate * kept_gradients[i];
        parameters[i] = kept[i] + steps[i];
    }
    if (first_of_item() == 0) {
        record.kept_cost = keeps ? record.cost : record.kept_cost;
        record.least_cost = is_best ? record.cost : record.least_cost;
        records[update.record] = record;
    }
}
