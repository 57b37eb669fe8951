/* Stacks of dense layers and their optimisers. */
#ifndef BW_TESTS_ORACLES_NETWORK_H
#define BW_TESTS_ORACLES_NETWORK_H

#include <stdbool.h>
#include <stdint.h>

/* Its parameters are, layer by layer and output by output, the weights and then the bias. Samples
 * are rows. */
typedef struct oracle_stack {
    int32_t layers;
    int32_t sizes[5]; /* the inputs, then each layer's outputs */
    bool tanh;        /* 1.7159 tanh(2x / 3) in place of the sigmoid */
} oracle_stack;

int64_t oracle_stack_parameters(const oracle_stack *stack);

void oracle_stack_outputs(const oracle_stack *stack, const double *parameters, const double *inputs,
                          int64_t count, double *outputs);

/* Half the summed squared error, and its gradient unless that is NULL. */
double oracle_stack_cost(const oracle_stack *stack, const double *parameters, const double *inputs,
                         const double *targets, int64_t count, double *gradient);

/* Update `number`, from 1, with the usual constants. `state` is 2 × count, and zeros at first. */
void oracle_adam(double *parameters, double *state, const double *gradient, int64_t count,
                 double rate, int64_t number);

/* Starts zeroed but for the rate and the arrays' addresses. */
typedef struct oracle_delta_rule {
    double rate, kept_cost;
    double *kept, *kept_gradient, *step;
    int32_t raised, held, undone; /* steps of each kind */
} oracle_delta_rule;

/* Judges `parameters` by their cost, and sets the next to try. The momentum is 0.9. */
void oracle_delta(oracle_delta_rule *rule, double *parameters, double cost, const double *gradient,
                  int64_t count);

#endif
