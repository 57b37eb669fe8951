/* Platt's sigmoid, which turns a pair's decision value f into the probability of its first class,
 * 1 / (1 + exp(a f + b)). */
#ifndef BW_TRAIN_SIGMOID_H
#define BW_TRAIN_SIGMOID_H

#include <stdint.h>

typedef struct bw_sigmoid {
    double a, b; /* a is negative */
    double loss; /* the values' summed cross-entropy, plus the prior's penalty */
} bw_sigmoid;

/* The first `positives` of `count` decision values are of the first class. `weights` are what one
 * of each class counts for. On the side of its sign, `leeway` widens the prior that holds b near 0.
 */
bw_sigmoid bw_sigmoid_fit(const double *decisions, int32_t positives, int32_t count,
                          const double weights[2], double leeway);

#endif
