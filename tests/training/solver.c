/* The SVM solver reaches the optimum that a dual solver in double precision finds, and sigmoids
 * recover known probabilities. */
#include "src/hyperspectral/train/solver.h"
#include "host/numbers.h"
#include "src/hyperspectral/train/sigmoid.h"
#include "tests/training/checks.h"

enum { SEED = 5, WIDTH = 16, MAX_ROWS = 2001 };

static const double EVEN[] = {1, 1};

static double cost_of(const bw_plane_problem *problem, int32_t row)
{
    return problem->cost * problem->weights[row >= problem->positives];
}

static double side_of(const bw_plane_problem *problem, int32_t row)
{
    return row < problem->positives ? 1 : -1;
}

static double product(const double *plane, const float *row)
{
    double sum = 0;
    for (int32_t i = 0; i < WIDTH; i++) {
        sum += plane[i] * row[i];
    }
    return sum;
}

static double half_square(const double *plane)
{
    double sum = 0;
    for (int32_t i = 0; i < WIDTH; i++) {
        sum += plane[i] * plane[i] / 2;
    }
    return sum;
}

static double objective(const bw_plane_problem *problem, const double *plane)
{
    double sum = half_square(plane);
    for (int32_t i = 0; i < problem->spectra.count; i++) {
        const double decision = product(plane, problem->spectra.rows[i]) + plane[WIDTH];
        const double shortfall = fmax(0, 1 - side_of(problem, i) * decision);
        sum += cost_of(problem, i) * (shortfall < 1 ? shortfall * shortfall / 2 : shortfall - 0.5);
    }
    return sum;
}

/* Raises the dual objective, which no plane's objective is below, a random pair at a time. */
static double dual_bound(const bw_plane_problem *problem, uint64_t *random)
{
    const int32_t count = problem->spectra.count;
    double signed_alphas[MAX_ROWS] = {0}, plane[WIDTH] = {0};
    for (int32_t step = 0; step < 400000; step++) {
        const int32_t i = step % count, j = (int32_t)(bw_random_unit(random) * count);
        const double y_i = side_of(problem, i), y_j = side_of(problem, j);
        const double c_i = cost_of(problem, i), c_j = cost_of(problem, j);
        double difference[WIDTH],
            slope = y_i - y_j - signed_alphas[i] / c_i + signed_alphas[j] / c_j;
        for (int32_t k = 0; k < WIDTH; k++) {
            difference[k] = (double)problem->spectra.rows[i][k] - problem->spectra.rows[j][k];
            slope -= plane[k] * difference[k];
        }
        const double low =
            fmax(fmin(0, y_i * c_i) - signed_alphas[i], signed_alphas[j] - fmax(0, y_j * c_j));
        const double high =
            fmin(fmax(0, y_i * c_i) - signed_alphas[i], signed_alphas[j] - fmin(0, y_j * c_j));
        const double move =
            fmin(high, fmax(low, slope / (2 * half_square(difference) + 1 / c_i + 1 / c_j)));
        signed_alphas[i] += move;
        signed_alphas[j] -= move;
        for (int32_t k = 0; k < WIDTH; k++) {
            plane[k] += move * difference[k];
        }
    }
    double bound = -half_square(plane);
    for (int32_t i = 0; i < count; i++) {
        bound += fabs(signed_alphas[i]) -
                 signed_alphas[i] * signed_alphas[i] / (2 * cost_of(problem, i));
    }
    return bound;
}

/* Two clouds `gap` apart, off centre and with correlated bands, as spectra are. */
static void check_optimum(int32_t count, int32_t positives, double gap, double cost, double weight)
{
    bw_arena *arena = NULL;
    float *values = bw_arena_zeroed(&arena, (int64_t)count * WIDTH, sizeof *values);
    const float *rows[MAX_ROWS];
    const bw_plane_problem problem = {{rows, count, WIDTH}, positives, cost, {weight, 1}};
    uint64_t random = SEED;
    for (int64_t i = 0; i < count; i++) {
        const double brightness = 5 + 3 * bw_random_unit(&random);
        for (int32_t k = 0; k < WIDTH; k++) {
            const double feature = i < positives && k % 4 == 0 ? gap : 0;
            values[i * WIDTH + k] = (float)(brightness + feature + bw_random_unit(&random));
        }
        rows[i] = values + i * WIDTH;
    }
    double plane[WIDTH + 1] = {0};
    bw_solver_run(bw_solver_create(count, WIDTH, &arena), &problem, plane);
    const double bound = dual_bound(&problem, &random);
    assert_near(objective(&problem, plane), bound, 2e-3 * bound);
    bw_arena_release(&arena);
}

static void the_duality_gap_closes(void **state)
{
    (void)state;
    check_optimum(2, 1, 1, 1, 1);
    check_optimum(7, 3, 0.3, 1000, 1);
    check_optimum(101, 1, 0.3, 1, 1);
    check_optimum(101, 50, 2, 100, 1);
    check_optimum(203, 80, 0.3, 1e-4, 1);
    check_optimum(203, 80, 0.3, 10, 1);
    check_optimum(203, 20, 0.3, 1, 9);
    check_optimum(MAX_ROWS, 900, 0.2, 0.1, 1); /* enough curved rows to be thinned out */
    check_optimum(MAX_ROWS, 900, 0.2, 0.1, 0.3);
}

static void many_values_give_their_true_sigmoid(void **state)
{
    (void)state;
    enum { COUNT = 400000 };
    bw_arena *arena = NULL;
    double *decisions = bw_arena_zeroed(&arena, COUNT, sizeof *decisions);
    int32_t positives = 0, last = COUNT;
    uint64_t random = SEED;
    while (positives < last) {
        const double f = 4 * bw_random_unit(&random) - 2;
        const bool first = bw_random_unit(&random) < 1 / (1 + exp(-3 * f + 0.5));
        decisions[first ? positives++ : --last] = f;
    }
    const bw_sigmoid sigmoid = bw_sigmoid_fit(decisions, positives, COUNT, EVEN, 0);
    assert_near(sigmoid.a, -3, 0.03);
    assert_near(sigmoid.b, 0.5, 0.03);
    /* Counting the first class thrice triples its odds. */
    const bw_sigmoid weighted = bw_sigmoid_fit(decisions, positives, COUNT, (double[]){3, 1}, 0);
    assert_near(weighted.a, -3, 0.03);
    assert_near(weighted.b, 0.5 - log(3), 0.03);
    bw_arena_release(&arena);
}

static void scant_or_contrary_values_give_a_sane_sigmoid(void **state)
{
    (void)state;
    double decisions[200];
    for (int32_t i = 0; i < BW_COUNT(decisions); i++) {
        decisions[i] = i ? -1.5 : 1;
    }
    const bw_sigmoid separable = bw_sigmoid_fit(decisions, 1, BW_COUNT(decisions), EVEN, 0);
    assert_near(separable.a, -3.5, 1.5);
    assert_near(separable.b, 0, 0.05);

    const double contrary[] = {-9, -9, 9, 9};
    const bw_sigmoid doubtful = bw_sigmoid_fit(contrary, 2, 4, EVEN, 0);
    assert_true(doubtful.a < 0 && doubtful.a > -0.5 && isfinite(doubtful.loss));
}

/* The classes truly part at `boundary`. */
static double fitted_boundary(double boundary, double leeway)
{
    enum { COUNT = 200, POSITIVES = 100 };
    double decisions[COUNT];
    uint64_t random = SEED;
    for (int32_t i = 0; i < COUNT; i++) {
        decisions[i] = boundary + (i < POSITIVES ? 1 : -1) * (1.2 * bw_random_unit(&random) - 0.1);
    }
    const bw_sigmoid sigmoid = bw_sigmoid_fit(decisions, POSITIVES, COUNT, EVEN, leeway);
    return -sigmoid.b / sigmoid.a;
}

static void leeway_frees_the_plane_on_one_side(void **state)
{
    (void)state;
    assert_near(fitted_boundary(0.5, 1), 0.5, 0.1);
    assert_near(fitted_boundary(-0.5, -1), -0.5, 0.1);
    assert_near(fitted_boundary(-0.5, 1), 0, 0.1);
    assert_near(fitted_boundary(0.5, 0), 0, 0.1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_duality_gap_closes),
        cmocka_unit_test(many_values_give_their_true_sigmoid),
        cmocka_unit_test(leeway_frees_the_plane_on_one_side),
        cmocka_unit_test(scant_or_contrary_values_give_a_sane_sigmoid),
    };
    print_message("seed %d\n", SEED);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
