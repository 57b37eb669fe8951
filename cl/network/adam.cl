/* Adam's update of some parameters, by the parts of a gradient added up in order. `state` holds a
 * rule's arrays one after another. */
#include "network/update.h"
#include "prelude/lanes.cl"

#define UPDATE_PARAMETERS                                                                          \
    bw_update update, __global lanes *restrict parameters, __global lanes *restrict state,         \
        const __global lanes *restrict gradients, const __global float *restrict costs,            \
        __global bw_update_record *records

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

/* `first` and `end` count vectors. */
HELPER void update_by_adam(int first, int end, UPDATE_PARAMETERS)
{
    __global lanes *means = state, *squares = state + update.count / LANES;
    for (int i = first; i < end; i++) {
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
    if (first == 0 && end > 0) {
        const bw_update_record record = {mean_cost(update, costs), update.rate, 0.0f, 0.0f};
        records[update.record] = record;
    }
}
