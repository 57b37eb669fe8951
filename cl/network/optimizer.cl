/* A work-item updates ITEM_FLOATS parameters. */
#include "network/adam.cl"

HELPER int first_of_item(void)
{
    return (group_index() * GROUP + item_index()) * (ITEM_FLOATS / LANES);
}

HELPER int end_of_item(bw_update update)
{
    return min(first_of_item() + ITEM_FLOATS / LANES, update.count / LANES);
}

KERNEL(GROUP) adam(UPDATE_PARAMETERS)
{
    update_by_adam(first_of_item(), end_of_item(update), update, parameters, state, gradients,
                   costs, records);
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
