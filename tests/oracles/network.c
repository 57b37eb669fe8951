#include "network.h"

#include "oracles.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int64_t parameters_before(const oracle_stack *stack, int32_t layer)
{
    int64_t count = 0;
    for (int32_t i = 0; i < layer; i++) {
        count += (int64_t)stack->sizes[i + 1] * (stack->sizes[i] + 1);
    }
    return count;
}

int64_t oracle_stack_parameters(const oracle_stack *stack)
{
    return parameters_before(stack, stack->layers);
}

typedef struct neuron {
    double value, slope, pull; /* the last is the cost's derivative by the value */
} neuron;

/* Where a level starts among one sample's neurons. The inputs are level 0. */
static int64_t level_start(const oracle_stack *stack, int32_t level)
{
    int64_t start = 0;
    for (int32_t i = 0; i < level; i++) {
        start += stack->sizes[i];
    }
    return start;
}

/* Returns the outputs. */
static neuron *feed(const oracle_stack *stack, const double *weight, const double *input,
                    neuron *below)
{
    for (int32_t i = 0; i < stack->sizes[0]; i++) {
        below[i] = (neuron){.value = input[i]};
    }
    for (int32_t layer = 0; layer < stack->layers; below += stack->sizes[layer++]) {
        for (int32_t j = 0; j < stack->sizes[layer + 1]; j++) {
            double sum = 0;
            for (int32_t i = 0; i < stack->sizes[layer]; i++) {
                sum += *weight++ * below[i].value;
            }
            sum += *weight++;
            const double sigmoid = 1 / (1 + exp(-sum)), x = 2 * sum / 3;
            below[stack->sizes[layer] + j] =
                stack->tanh ? (neuron){1.7159 * tanh(x), 1.7159 * 2 / 3 / pow(cosh(x), 2), 0}
                            : (neuron){sigmoid, sigmoid * (1 - sigmoid), 0};
        }
    }
    return below;
}

void oracle_stack_outputs(const oracle_stack *stack, const double *parameters, const double *inputs,
                          int64_t count, double *outputs)
{
    neuron *neurons = oracle_allocate(level_start(stack, stack->layers + 1), sizeof *neurons);
    for (int64_t sample = 0; sample < count; sample++) {
        const neuron *top = feed(stack, parameters, inputs + sample * stack->sizes[0], neurons);
        for (int32_t j = 0; j < stack->sizes[stack->layers]; j++) {
            *outputs++ = top[j].value;
        }
    }
    free(neurons);
}

static void propagate(const oracle_stack *stack, const double *parameters, neuron *neurons,
                      double *gradient)
{
    for (int32_t layer = stack->layers - 1; layer >= 0; layer--) {
        neuron *below = neurons + level_start(stack, layer), *above = below + stack->sizes[layer];
        int64_t at = parameters_before(stack, layer);
        for (int32_t j = 0; j < stack->sizes[layer + 1]; j++) {
            const double error = above[j].pull * above[j].slope;
            for (int32_t i = 0; i < stack->sizes[layer]; i++, at++) {
                gradient[at] += error * below[i].value;
                below[i].pull += error * parameters[at];
            }
            gradient[at++] += error;
        }
    }
}

double oracle_stack_cost(const oracle_stack *stack, const double *parameters, const double *inputs,
                         const double *targets, int64_t count, double *gradient)
{
    neuron *neurons = oracle_allocate(level_start(stack, stack->layers + 1), sizeof *neurons);
    if (gradient) {
        memset(gradient, 0, (size_t)oracle_stack_parameters(stack) * sizeof *gradient);
    }
    double cost = 0;
    for (int64_t sample = 0; sample < count; sample++) {
        neuron *top = feed(stack, parameters, inputs + sample * stack->sizes[0], neurons);
        for (int32_t j = 0; j < stack->sizes[stack->layers]; j++) {
            top[j].pull = top[j].value - *targets++;
            cost += top[j].pull * top[j].pull / 2;
        }
        if (gradient) {
            propagate(stack, parameters, neurons, gradient);
        }
    }
    free(neurons);
    return cost;
}

void oracle_adam(double *parameters, double *state, const double *gradient, int64_t count,
                 double rate, int64_t number)
{
    double *mean = state, *square = state + count;
    for (int64_t i = 0; i < count; i++) {
        mean[i] = 0.9 * mean[i] + 0.1 * gradient[i];
        square[i] = 0.999 * square[i] + 0.001 * gradient[i] * gradient[i];
        parameters[i] -= rate * mean[i] / (1 - pow(0.9, (double)number)) /
                         (sqrt(square[i] / (1 - pow(0.999, (double)number))) + 1e-8);
    }
}

void oracle_delta(oracle_delta_rule *rule, double *parameters, double cost, const double *gradient,
                  int64_t count)
{
    const size_t size = (size_t)count * sizeof(double);
    const double ratio = rule->kept_cost > 0 ? cost / rule->kept_cost : 1;
    if (ratio <= 1.04) {
        memcpy(rule->kept, parameters, size);
        memcpy(rule->kept_gradient, gradient, size);
        rule->kept_cost = cost;
        rule->rate *= ratio < 1 ? 1.05 : 1;
        rule->raised += ratio < 1;
        rule->held += ratio > 1;
    } else {
        memset(rule->step, 0, size);
        rule->rate *= 0.7;
        rule->undone++;
    }
    for (int64_t i = 0; i < count; i++) {
        rule->step[i] = 0.9 * rule->step[i] - rule->rate * rule->kept_gradient[i];
        parameters[i] = rule->kept[i] + rule->step[i];
    }
}
