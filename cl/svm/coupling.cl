/* From the decision values of CLASSES × (CLASSES - 1) / 2 pairs to class probabilities, as LIBSVM
 * does it; or, without HAS_PROBABILITIES, to a one-hot vote.
 *
 * `pair_terms` holds each pair's bias, then each pair's A, then each pair's B. */
#include "svm/exponential.cl"
#include "svm/pairs.cl"

#define MAX_SWEEPS 100
#define COUPLING_TOLERANCE (0.005f / CLASSES)
#define LEAST_PROBABILITY 1e-7f

/* Unrolled loops keep the arrays of a few classes in registers. */
#if CLASSES <= (LANES == 1 ? 8 : 5)
#define EACH_CLASS _Pragma("unroll")
#else
#define EACH_CLASS
#endif

/* A sweep of a few classes is one long chain of steps, so a CPU has two vectors in hand at once. */
#define WAYS (LANES > 1 && CLASSES <= 5 ? 2 : 1)
#define EACH_WAY(way) _Pragma("unroll") for (int way = 0; way < WAYS; way++)

/* The probabilities of a pair's two classes. Each is computed directly, because 1 - p would lose
 * the smaller one. */
HELPER void pair_probabilities(lanes dot, const __global float *pair_terms, int pair, lanes *first,
                               lanes *second)
{
    const lanes odds =
        (dot + pair_terms[pair]) * pair_terms[PAIRS + pair] + pair_terms[2 * PAIRS + pair];
    const lanes ratio = exponential_less(-lanes_min(lanes_abs(odds), lanes_of(17.0f)), 0.0f);
    const lanes share = 1.0f / (1.0f + ratio);
    const lanes larger = lanes_min(share, lanes_of(1.0f - LEAST_PROBABILITY));
    const lanes smaller = lanes_max(ratio * share, lanes_of(LEAST_PROBABILITY));
    *first = lanes_select(odds >= 0.0f, smaller, larger);
    *second = lanes_select(odds >= 0.0f, larger, smaller);
}

HELPER lanes_mask first_class_wins(lanes dot, const __global float *pair_terms, int pair)
{
    return dot + pair_terms[pair] > 0.0f;
}

/* Wu, Lin and Weng's update of one class, on probabilities whose sum is `total` rather than 1, so
 * that the other classes need no rescaling. With their matrix Q, `diagonal` is Q[t][t], `pull` is
 * -Q[t][j] p[j] summed over the other classes, and `energy` is p · Q p. Returns the change. */
HELPER lanes couple_class(lanes_mask active, lanes diagonal, lanes pull, lanes *probability,
                          lanes *total, lanes *energy)
{
    /* The division needn't wait for the energy, which is the last to be ready. */
    const lanes inverse = 1.0f / (diagonal * *total), scaled = *energy + pull * *total;
    const lanes gradient = diagonal * *probability - pull, updated = scaled * inverse;
    const lanes change = lanes_select(active, scaled * inverse - *probability, lanes_of(0.0f));
    *energy += change * (change * diagonal + (gradient + gradient));
    *energy = lanes_max(*energy, lanes_of(0.0f));
    *probability = lanes_select(active, updated, *probability);
    *total += change;
    return change;
}

/* The test before each sweep, as it takes in one class after another. */
typedef struct {
    lanes least, greatest, energy;
} sweep_test;

HELPER sweep_test start_test(void)
{
    const sweep_test test = {lanes_of(INFINITY), lanes_of(-INFINITY), lanes_of(0.0f)};
    return test;
}

HELPER void test_class(sweep_test *test, lanes diagonal, lanes pull, lanes probability)
{
    const lanes gradient = diagonal * probability - pull;
    test->energy += probability * gradient;
    test->least = lanes_min(test->least, gradient);
    test->greatest = lanes_max(test->greatest, gradient);
}

/* A pixel has settled when this is below COUPLING_TOLERANCE. */
HELPER lanes test_error(const sweep_test *test)
{
    return lanes_max(test->greatest - test->energy, test->energy - test->least);
}

/* Q is `diagonal` less `link`. Lanes that have settled no longer change. */
typedef struct {
    lanes link[CLASSES][CLASSES], diagonal[CLASSES], pull[CLASSES], energy, error;
} coupling;

HELPER void test_coupling(coupling *state, const lanes *probability)
{
    sweep_test test = start_test();
    EACH_CLASS
    for (int t = 0; t < CLASSES; t++) {
        test_class(&test, state->diagonal[t], state->pull[t], probability[t]);
    }
    state->energy = test.energy;
    state->error = test_error(&test);
}

HELPER void start_coupling(coupling *state, const lanes *dots, int dot_stride,
                           const __global float *pair_terms, lanes *probability)
{
    EACH_CLASS
    for (int t = 0; t < CLASSES; t++) {
        state->link[t][t] = state->diagonal[t] = state->pull[t] = lanes_of(0.0f);
        probability[t] = lanes_of(1.0f / CLASSES);
    }
    int pair = 0;
    EACH_CLASS
    for (int i = 0; i < CLASSES; i++) {
        EACH_CLASS
        for (int j = i + 1; j < CLASSES; j++, pair++) {
            lanes first, second;
            pair_probabilities(dots[pair * dot_stride], pair_terms, pair, &first, &second);
            const lanes link = state->link[i][j] = state->link[j][i] = first * second;
            state->diagonal[i] += second * second;
            state->diagonal[j] += first * first;
            state->pull[i] += link * (1.0f / CLASSES);
            state->pull[j] += link * (1.0f / CLASSES);
        }
    }
    test_coupling(state, probability);
}

/* One sweep of every way. */
HELPER void sweep_ways(coupling *states, lanes (*probability)[CLASSES])
{
    lanes total[WAYS], sum[WAYS];
    lanes_mask active[WAYS];
    EACH_WAY (way) {
        active[way] = states[way].error >= COUPLING_TOLERANCE;
        total[way] = lanes_of(1.0f);
        sum[way] = lanes_of(0.0f);
    }
    EACH_CLASS
    for (int t = 0; t < CLASSES; t++) {
        EACH_WAY (way) {
            coupling *state = &states[way];
            const lanes change = couple_class(active[way], state->diagonal[t], state->pull[t],
                                              &probability[way][t], &total[way], &state->energy);
            sum[way] += probability[way][t];
            EACH_CLASS
            for (int j = 0; j < CLASSES; j++) {
                state->pull[j] += change * state->link[t][j];
            }
        }
    }
    EACH_WAY (way) {
        coupling *state = &states[way];
        const lanes rescale = lanes_select(active[way], 1.0f / sum[way], lanes_of(1.0f));
        EACH_CLASS
        for (int t = 0; t < CLASSES; t++) {
            probability[way][t] *= rescale;
            state->pull[t] = lanes_max(state->pull[t] * rescale, lanes_of(0.0f));
        }
        test_coupling(state, probability[way]);
    }
}

HELPER void couple(const lanes *dots, int dot_stride, const __global float *pair_terms,
                   lanes (*probability)[CLASSES])
{
    coupling states[WAYS];
    EACH_WAY (way) {
        start_coupling(&states[way], dots + way, dot_stride, pair_terms, probability[way]);
    }
    for (int sweep = 0;
         sweep < MAX_SWEEPS && lanes_any((states[0].error >= COUPLING_TOLERANCE) |
                                         (states[WAYS - 1].error >= COUPLING_TOLERANCE));
         sweep++) {
        sweep_ways(states, probability);
    }
}

HELPER void count_votes(const lanes *dots, int dot_stride, const __global float *pair_terms,
                        lanes *votes)
{
    EACH_CLASS
    for (int t = 0; t < CLASSES; t++) {
        votes[t] = lanes_of(0.0f);
    }
    int pair = 0;
    EACH_CLASS
    for (int i = 0; i < CLASSES; i++) {
        EACH_CLASS
        for (int j = i + 1; j < CLASSES; j++, pair++) {
            const lanes vote =
                lanes_select(first_class_wins(dots[pair * dot_stride], pair_terms, pair),
                             lanes_of(1.0f), lanes_of(0.0f));
            votes[i] += vote;
            votes[j] += 1.0f - vote;
        }
    }
}

/* Fills each way's `probability`, or its votes, in the model's class order, from pair p's dot
 * product at dots[p × stride + way]. */
HELPER void class_probabilities(const lanes *dots, int dot_stride, const __global float *pair_terms,
                                lanes (*probability)[CLASSES])
{
#if HAS_PROBABILITIES && CLASSES > 2
    couple(dots, dot_stride, pair_terms, probability);
#else
    EACH_WAY (way) {
        if (HAS_PROBABILITIES) {
            pair_probabilities(dots[way], pair_terms, 0, &probability[way][0],
                               &probability[way][1]);
        } else {
            count_votes(dots + way, dot_stride, pair_terms, probability[way]);
        }
    }
#endif
}

/* Returns the winner's entry of `planes`; of equal classes the model's first wins. Votes become 1
 * for the winner and 0 for the rest. */
HELPER lanes choose_winner(lanes *probability, const __global int *planes)
{
    lanes best = probability[0], winner = lanes_of((float)planes[0]);
    EACH_CLASS
    for (int t = 1; t < CLASSES; t++) {
        winner = lanes_select(probability[t] > best, lanes_of((float)planes[t]), winner);
        best = lanes_max(probability[t], best);
    }
#if !HAS_PROBABILITIES
    EACH_CLASS
    for (int t = 0; t < CLASSES; t++) {
        probability[t] = lanes_select(winner == (float)planes[t], lanes_of(1.0f), lanes_of(0.0f));
    }
#endif
    return winner;
}
