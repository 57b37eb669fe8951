#include "src/hyperspectral/train/sigmoid.h"

#include <math.h>

enum { MAX_STEPS = 100, MAX_HALVINGS = 30 };

/* A Gaussian prior around the sigmoid that trusts the SVM: even odds on its plane and 88% on its
 * margin. It keeps the slope finite for a separable pair and sane for a class of a few pixels.
 * Platt's softened targets would too, but they put the ratio of the class sizes into b, and a
 * filter then wipes out the smaller class. Many thousands of pixels outweigh the prior. */
static const double PRIOR_A = -2, PRECISION_A = 1, SPREAD_B = 0.05;
static const double FLATTEST_A = -0.1;

typedef struct evidence {
    const double *decisions;
    int32_t positives, count;
    const double *weights;
    double leeway;
} evidence;

/* A sigmoid with the derivatives of its loss by a and b. */
typedef struct trial {
    bw_sigmoid sigmoid;
    double by_a, by_b, by_aa, by_ab, by_bb;
} trial;

static trial evaluate(const evidence *data, double a, double b)
{
    const double a_error = a - PRIOR_A;
    const double spread_b = SPREAD_B + (b * data->leeway > 0 ? fabs(data->leeway) : 0);
    const double precision_b = 1 / (spread_b * spread_b);
    trial at = {.sigmoid = {a, b, (PRECISION_A * a_error * a_error + precision_b * b * b) / 2},
                .by_a = PRECISION_A * a_error,
                .by_b = precision_b * b,
                .by_aa = PRECISION_A,
                .by_bb = precision_b};
    for (int32_t i = 0; i < data->count; i++) {
        const double f = data->decisions[i], target = i < data->positives;
        const double exponent = a * f + b, small = exp(-fabs(exponent));
        const double probability = (exponent > 0 ? small : 1) / (1 + small);
        const double weight = data->weights[i >= data->positives];
        const double variance = weight * probability * (1 - probability);
        at.sigmoid.loss +=
            weight * ((exponent > 0 ? target : target - 1) * exponent + log(1 + small));
        at.by_a += weight * (target - probability) * f;
        at.by_b += weight * (target - probability);
        at.by_aa += variance * f * f;
        at.by_ab += variance * f;
        at.by_bb += variance;
    }
    return at;
}

/* Newton's method, halving each step until it lowers the loss. */
static bw_sigmoid minimise(const evidence *data, trial at)
{
    for (int32_t step = 0; step < MAX_STEPS; step++) {
        const double determinant = at.by_aa * at.by_bb - at.by_ab * at.by_ab;
        const double change_a = (at.by_ab * at.by_b - at.by_bb * at.by_a) / determinant;
        const double change_b = (at.by_ab * at.by_a - at.by_aa * at.by_b) / determinant;
        const double promise = -(change_a * at.by_a + change_b * at.by_b);
        if (!(promise > 1e-9 * at.sigmoid.loss)) {
            break;
        }
        trial next;
        int32_t halvings = 0;
        do {
            next = evaluate(data, at.sigmoid.a + ldexp(change_a, -halvings),
                            at.sigmoid.b + ldexp(change_b, -halvings));
        } while (!(next.sigmoid.loss < at.sigmoid.loss) && ++halvings < MAX_HALVINGS);
        if (halvings == MAX_HALVINGS) {
            break;
        }
        at = next;
    }
    return at.sigmoid;
}

bw_sigmoid bw_sigmoid_fit(const double *decisions, int32_t positives, int32_t count,
                          const double weights[2], double leeway)
{
    const evidence data = {decisions, positives, count, weights, leeway};
    const bw_sigmoid fitted = minimise(&data, evaluate(&data, PRIOR_A, 0));
    /* Held-out values that slope the wrong way are reason to doubt the SVM, not to reverse it. */
    return fitted.a <= FLATTEST_A ? fitted : evaluate(&data, FLATTEST_A, 0).sigmoid;
}
