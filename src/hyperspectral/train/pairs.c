#include "src/hyperspectral/train/pairs.h"

#include "host/numbers.h"

bw_pair bw_pair_of(const bw_examples *examples, int32_t index)
{
    int32_t first = 0;
    for (; index >= examples->class_count - 1 - first; first++) {
        index -= examples->class_count - 1 - first;
    }
    const int32_t second = first + 1 + index, positives = bw_class_size(examples, first);
    return (bw_pair){.examples = examples,
                     .classes = {first, second},
                     .positives = positives,
                     .count = positives + bw_class_size(examples, second),
                     .weights = {examples->weights[first], examples->weights[second]}};
}

int32_t bw_pair_capacity(const bw_examples *examples)
{
    int64_t capacity = 0;
    for (int32_t index = 0; index < bw_pair_count(examples); index++) {
        capacity = bw_max(capacity, bw_pair_of(examples, index).count);
    }
    return (int32_t)capacity;
}

bw_sigmoid bw_pair_calibrate(const bw_pair *pair, const double *decisions, bw_svm_kernel kernel)
{
    const double first = pair->weights[0] * pair->positives;
    const double second = pair->weights[1] * (pair->count - pair->positives);
    /* A low cost leaves a plane deep inside the smaller class, so b may move it back by about the
     * log of the ratio of their sizes. An RBF would lose accuracy by that. */
    const double leeway = kernel == BW_SVM_LINEAR ? 2 * (first - second) / (first + second) : 0;
    /* The weights shift the odds, but mustn't count as more or less evidence against the prior. */
    const double mean = (first + second) / pair->count;
    const double weights[] = {pair->weights[0] / mean, pair->weights[1] / mean};
    return bw_sigmoid_fit(decisions, pair->positives, pair->count, weights, leeway);
}

int32_t bw_pairs_vote(int32_t class_count, const bw_sigmoid *sigmoids, const double *decisions,
                      int64_t stride)
{
    int32_t votes[BW_MAX_CLASSES] = {0}, best = 0;
    for (int32_t first = 0; first < class_count; first++) {
        for (int32_t second = first + 1; second < class_count; second++) {
            votes[sigmoids->a * *decisions + sigmoids->b > 0 ? second : first]++;
            sigmoids++;
            decisions += stride;
        }
        best = votes[first] > votes[best] ? first : best;
    }
    return best;
}
