/* A pair of classes, whose examples are the first class's followed by the second's. */
#ifndef BW_TRAIN_PAIRS_H
#define BW_TRAIN_PAIRS_H

#include "src/hyperspectral/train/examples.h"
#include "src/hyperspectral/train/sigmoid.h"

typedef struct bw_pair {
    const bw_examples *examples;
    int32_t classes[2];
    int32_t positives, count; /* of the first class, and of both */
    double weights[2];
} bw_pair;

static inline int32_t bw_pair_count(const bw_examples *examples)
{
    return examples->class_count * (examples->class_count - 1) / 2;
}

/* By its place in the order (0,1), (0,2), ... (1,2), ... */
bw_pair bw_pair_of(const bw_examples *examples, int32_t index);

/* The most examples in any pair. */
int32_t bw_pair_capacity(const bw_examples *examples);

/* Where one of the pair's examples is among them all. */
static inline int32_t bw_pair_place(const bw_pair *pair, int32_t index)
{
    const bool second = index >= pair->positives;
    return pair->examples->class_start[pair->classes[second]] + index -
           (second ? pair->positives : 0);
}

static inline const bw_example *bw_pair_example(const bw_pair *pair, int32_t index)
{
    return &pair->examples->items[bw_pair_place(pair, index)];
}

/* Whether a fold's machine gives this example's held-out value. A class of one pixel is never held
 * out, so the first fold's gives it one. */
static inline bool bw_is_judged_in(const bw_example *example, int32_t fold)
{
    return fold == (example->fold == BW_NEVER_HELD_OUT ? 0 : example->fold);
}

/* Fits the pair's sigmoid to a decision value for each of its examples. */
bw_sigmoid bw_pair_calibrate(const bw_pair *pair, const double *decisions, bw_svm_kernel kernel);

/* The class that most pairs find likelier; of equals, the lowest. Pair p's decision value is
 * decisions[p × stride]. */
int32_t bw_pairs_vote(int32_t class_count, const bw_sigmoid *sigmoids, const double *decisions,
                      int64_t stride);

#endif
