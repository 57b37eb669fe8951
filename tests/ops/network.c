/* Dense layers against back-propagation in float64, which is itself checked by finite differences,
 * and the optimisers against float64 on a bowl whose cost and gradient the test supplies. */
#include "tests/oracles/network.h"

#include "src/ops/dense.h"
#include "src/ops/optimizer.h"
#include "tests/ops/trial.h"

#include <math.h>

typedef struct dense_case {
    test_case head;
    oracle_stack stack;
    int32_t batch, count;
    double weight_size;
} dense_case;

static const dense_case dense_cases[] = {
    {{"one of everything", FULL | TINY}, {1, {1, 1}, false}, 1, 1, 1},
    {{"two calls", TINY}, {2, {3, 2, 3}, false}, 64, 67, 1},
    {{"the paper's network", FULL | TUNED}, {4, {103, 68, 10, 68, 103}, false}, 421, 421, 3},
    {{"whole tiles", FULL}, {3, {31, 64, 15, 32}, false}, 64, 64, 3},
    {{"large layers", FULL}, {3, {48, 95, 127, 33}, false}, 11000, 171, 3},
    {{"large layers, saturated", FULL}, {2, {61, 50, 49}, false}, 256, 256, 100},
    {{"fewer samples than usual", FULL}, {2, {17, 5, 9}, false}, 1000, 7, 3},
    {{"more samples than usual", FULL}, {2, {16, 33, 2}, false}, 40, 301, 3},
    {{"saturated", FULL}, {2, {7, 21, 6}, false}, 99, 99, 100},
    {{"scaled tanh", DEFAULT}, {2, {250, 37, 3}, true}, 64, 64, 2},
};

static double *draw(trial *test, int64_t count, double size)
{
    double *values = trial_doubles(test, count);
    for (int64_t i = 0; i < count; i++) {
        values[i] = (float)(size * random_signed(&test->random));
    }
    return values;
}

/* The oracle's parameters as a flat buffer holds them. */
static double *padded(trial *test, const bw_dense_size *size, const double *values)
{
    double *flat = trial_doubles(test, size->parameter_count);
    for (const bw_layer *layer = size->stack.layers; layer < size->stack.layers + size->stack.count;
         layer++) {
        for (int32_t i = 0; i < layer->outputs * layer->pitch; i++) {
            flat[layer->offset + i] = i % layer->pitch <= layer->inputs ? *values++ : 0;
        }
    }
    return flat;
}

static bw_columns columns_for(const bw_dense *dense, int32_t rows)
{
    const int32_t pitch = (int32_t)dense->block + 16;
    return (bw_columns){3, pitch, (rows + 1) * pitch};
}

static int64_t place_of(const bw_dense *dense, int32_t rows, int64_t row, int64_t sample)
{
    const bw_columns columns = columns_for(dense, rows);
    return columns.offset + sample / dense->block * columns.block_stride + row * columns.pitch +
           sample % dense->block;
}

static int64_t floats_for(const bw_dense *dense, int32_t rows, int64_t count)
{
    return place_of(dense, rows, 0, bw_round_up(count, dense->block));
}

/* What isn't a sample's value is 1, as the row after them has to be. */
static bw_status send(trial *test, const bw_dense *dense, const double *values, int32_t rows,
                      int64_t count, bw_samples *samples)
{
    const int64_t floats = floats_for(dense, rows, count);
    double *blocks = trial_doubles(test, floats);
    for (int64_t i = 0; i < floats; i++) {
        blocks[i] = 1;
    }
    for (int64_t i = 0; i < count * rows; i++) {
        blocks[place_of(dense, rows, i % rows, i / rows)] = values[i];
    }
    samples->columns = columns_for(dense, rows);
    return trial_input(test, blocks, floats, &samples->buffer);
}

static double largest(const double *values, int64_t count)
{
    double found = 0;
    for (int64_t i = 0; i < count; i++) {
        found = fmax(found, fabs(values[i]));
    }
    return found;
}

typedef struct problem {
    const dense_case *which;
    double *parameters, *inputs, *targets;
    bw_dense dense;
    bw_dense_call call;
} problem;

static double cost_of(const problem *posed, double *gradient)
{
    return oracle_stack_cost(&posed->which->stack, posed->parameters, posed->inputs, posed->targets,
                             posed->which->count, gradient);
}

static bw_status expect_cost(trial *test, problem *posed, bw_dense_goal goal)
{
    double actual = 0;
    const double expected = cost_of(posed, NULL);
    posed->call.goal = goal;
    BW_TRY(bw_dense_enqueue(&posed->dense, &posed->call, test->error));
    BW_TRY(bw_dense_read_cost(&posed->dense, &actual, test->error));
    return expect_near(test, "cost", 0, actual, expected, 1e-5 * expected);
}

/* Each layer's last weight and bias, by central differences. */
static bw_status expect_differences(trial *test, problem *posed, const double *gradient,
                                    double tolerance)
{
    oracle_stack below = posed->which->stack;
    for (; below.layers > 0; below.layers--) {
        for (int64_t back = 1; back <= 2; back++) {
            const int64_t at = oracle_stack_parameters(&below) - back;
            const double value = posed->parameters[at], step = 1e-5;
            posed->parameters[at] = value + step;
            const double above = cost_of(posed, NULL);
            posed->parameters[at] = value - step;
            const double slope = (above - cost_of(posed, NULL)) / (2 * step);
            posed->parameters[at] = value;
            BW_TRY(expect_near(test, "finite difference", at, gradient[at], slope, tolerance));
        }
    }
    return BW_OK;
}

static bw_status expect_gradient(trial *test, problem *posed)
{
    const bw_gradient *gradient = &posed->dense.gradient;
    const int64_t count = gradient->parameter_count, all = gradient->parts * count;
    double *expected = trial_doubles(test, count), *actual = trial_doubles(test, count);
    float *parts = fixture_array(&test->plan.arena, all, sizeof *parts);
    cost_of(posed, expected);
    const double size = largest(expected, count);
    BW_TRY(expect_differences(test, posed, expected, 1e-6 * size));
    BW_TRY(expect_cost(test, posed, BW_DENSE_GRADIENT));
    BW_TRY(bw_plan_read(&test->plan, gradient->sums, parts, all, sizeof *parts, test->error));
    for (int64_t i = 0; i < all; i++) {
        actual[i % count] += parts[i];
    }
    return expect_all_near(test, "gradient", actual, padded(test, &posed->dense.size, expected),
                           count, 1e-5 * size);
}

static bw_status run_dense(trial *test, const void *description)
{
    const dense_case *which = description;
    const oracle_stack *stack = &which->stack;
    const int32_t inputs = stack->sizes[0], outputs = stack->sizes[stack->layers];
    bw_dense_size size = {.stack = {.count = stack->layers},
                          .activation = stack->tanh ? BW_SCALED_TANH : BW_SIGMOID,
                          .batch = which->batch};
    for (int32_t i = 0; i < stack->layers; i++) {
        size.stack.layers[i] =
            bw_layer_append(stack->sizes[i], stack->sizes[i + 1], &size.parameter_count);
    }
    problem posed = {.which = which, .call = {.count = which->count}};
    posed.parameters =
        draw(test, oracle_stack_parameters(stack), which->weight_size / sqrt(inputs));
    posed.inputs = draw(test, (int64_t)which->count * inputs, 1);
    posed.targets = draw(test, (int64_t)which->count * outputs, 1);
    BW_TRY(bw_dense_create(&posed.dense, &test->plan, &size, test->error));
    BW_TRY(trial_input(test, padded(test, &size, posed.parameters), size.parameter_count,
                       &posed.call.parameters));
    BW_TRY(send(test, &posed.dense, posed.inputs, inputs, which->count, &posed.call.inputs));
    BW_TRY(send(test, &posed.dense, posed.targets, outputs, which->count, &posed.call.ends));
    BW_TRY(expect_gradient(test, &posed));
    return test->once ? BW_OK : expect_cost(test, &posed, BW_DENSE_COST);
}

static const case_list dense_list = CASE_LIST(dense_cases);
const check dense_check = {"dense", run_dense, {&dense_list}};

typedef struct optimizer_case {
    test_case head;
    bw_update_rule rule;
    int32_t count, parts, updates;
    double rate;
} optimizer_case;

static const optimizer_case optimizer_cases[] = {
    {{"Adam", FULL | TUNED}, BW_RULE_ADAM, 9008, 3, 30, 0.01},
    {{"the delta rule", FULL | TUNED}, BW_RULE_DELTA, 9008, 2, 30, 3},
    {{"Adam, briefly", FULL | TINY}, BW_RULE_ADAM, 144, 1, 2, 0.01},
    {{"the delta rule, briefly", FULL | TINY}, BW_RULE_DELTA, 144, 2, 3, 3},
};

enum { SAMPLES = 4 };

/* Gives the mean gradient and cost at `point`, and sends their sums in equal parts. */
static bw_status feel_bowl(trial *test, const double *point, const bw_gradient *sent,
                           double *gradient, double *cost)
{
    const int64_t count = sent->parameter_count;
    float *parts = fixture_array(&test->plan.arena, sent->parts * (count + 1), sizeof *parts);
    float *costs = parts + sent->parts * count;
    *cost = 0;
    for (int64_t i = 0; i < count; i++) {
        gradient[i] = point[i] * (double)(i % 7) / 6;
        *cost += gradient[i] * point[i] / 2;
    }
    for (int64_t i = 0; i < sent->parts * (count + 1); i++) {
        parts[i] =
            (float)((parts + i < costs ? gradient[i % count] : *cost) * SAMPLES / sent->parts);
    }
    BW_TRY(bw_plan_write(&test->plan, sent->sums, parts, sent->parts * count, sizeof *parts,
                         test->error));
    return bw_plan_write(&test->plan, sent->costs, costs, sent->parts, sizeof *costs, test->error);
}

static bw_status run_optimizer(trial *test, const void *description)
{
    const optimizer_case *which = description;
    const int64_t count = which->count;
    double *point = draw(test, count, 1), *gradient = trial_doubles(test, count);
    double *state = trial_doubles(test, 3 * count), *actual = NULL, cost = 0;
    oracle_delta_rule rule = {which->rate, 0, state, state + count, state + 2 * count, 0, 0, 0};
    bw_optimizer optimizer;
    bw_gradient sent;
    BW_TRY(bw_optimizer_create(&optimizer, &test->plan, which->rule, count, test->error));
    BW_TRY(bw_gradient_create(&sent, &test->plan, count, which->parts, which->parts, test->error));
    BW_TRY(trial_input(test, point, count, &optimizer.parameters));
    optimizer.rate = which->rate;
    BW_TRY(bw_optimizer_start(
        &optimizer, 0, fixture_array(&test->plan.arena, optimizer.state_count, sizeof(float)),
        bw_optimizer_first_record(which->rate), test->error));
    for (int64_t update = 1; update <= which->updates; update++) {
        BW_TRY(feel_bowl(test, point, &sent, gradient, &cost));
        BW_TRY(bw_optimizer_enqueue(&optimizer, &sent, SAMPLES, test->error));
        if (which->rule == BW_RULE_ADAM) {
            oracle_adam(point, state, gradient, count, which->rate, update);
        } else {
            oracle_delta(&rule, point, cost, gradient, count);
        }
        BW_TRY(bw_optimizer_read_records(&optimizer, test->error));
        const bw_update_record record = bw_optimizer_record(&optimizer, update);
        BW_TRY(expect_near(test, "cost", update, record.cost, cost, 1e-6 * cost));
        BW_TRY(expect_near(test, "rate", update, record.rate, rule.rate, 1e-5 * rule.rate));
    }
    BW_TRY(trial_read_floats(test, optimizer.parameters, count, &actual));
    return expect_all_near(test, "parameter", actual, point, count, 1e-5);
}

static const case_list optimizer_list = CASE_LIST(optimizer_cases);
const check optimizer_check = {"optimizer", run_optimizer, {&optimizer_list}};
