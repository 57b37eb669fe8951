/* The terrain network's outputs, cost and gradient against float64, and the gradient also against
 * finite differences of the oracle's cost. */
#include "src/ops/terrain_gradient.h"

#include "tests/ops/trial.h"
#include "tests/terrain_oracle.h"

#include <math.h>

enum { ATLAS_ROWS = 40, FIRST_PICK = 3, AREA = ORACLE_PATTERN * ORACLE_PATTERN };

typedef struct gradient_case {
    test_case head;
    bw_terrain_sizes sizes;
    int32_t batch;
} gradient_case;

static const gradient_case cases[] = {
    {{"least of everything", TINY}, {3, 1, 1, 1, 2}, 1},
    {{"the paper's network", FULL}, {3, 6, 50, 100, 5}, 33},
    {{"awkward sizes in every pose", FULL | TUNED}, {4, 7, 13, 17, 64}, 115},
    {{"one pattern", FULL}, {4, 7, 13, 17, 2}, 1},
};

typedef struct problem {
    bw_terrain_gradient network;
    bw_terrain_batch call;
    bw_terrain_model *model;
    oracle_terrain oracle, gradient;
    double *patterns, *targets;
} problem;

static void cut_pattern(const double *atlas, int64_t channels, bw_pick pick, double *pattern)
{
    for (int64_t i = 0; i < channels * AREA; i++) {
        int64_t row = i % AREA / ORACLE_PATTERN, column = i % ORACLE_PATTERN;
        const double value =
            atlas[(pick.corner + row * BW_ATLAS_SIDE + column) * channels + i / AREA];
        row = pick.pose & BW_FLIP_ROWS ? ORACLE_PATTERN - 1 - row : row;
        column = pick.pose & BW_FLIP_COLUMNS ? ORACLE_PATTERN - 1 - column : column;
        pattern[i / AREA * AREA + (pick.pose & BW_TRANSPOSE ? column * ORACLE_PATTERN + row
                                                            : row * ORACLE_PATTERN + column)] =
            value;
    }
}

/* The first pattern ends where the atlas does. */
static bw_status draw_batch(trial *test, problem *posed)
{
    const int64_t channels = posed->network.sizes.channels, classes = posed->network.sizes.classes;
    const int64_t batch = posed->network.batch, floats = channels * ATLAS_ROWS * BW_ATLAS_SIDE;
    double *atlas = trial_doubles(test, floats);
    for (int64_t i = 0; i < floats; i++) {
        atlas[i] = 2 * random_signed(&test->random);
    }
    BW_TRY(trial_input(test, atlas, floats, &posed->call.atlas));
    bw_pick *picks = fixture_array(&test->plan.arena, FIRST_PICK + batch, sizeof *picks);
    posed->patterns = trial_doubles(test, batch * channels * AREA);
    posed->targets = trial_doubles(test, batch * classes);
    for (int32_t i = 0; i < batch; i++) {
        const uint64_t bits = bw_random_next(&test->random);
        const int32_t row = ATLAS_ROWS - ORACLE_PATTERN - i % 11;
        const int32_t column = BW_ATLAS_SIDE - ORACLE_PATTERN - i % 67;
        picks[FIRST_PICK + i] = (bw_pick){row * BW_ATLAS_SIDE + column,
                                          (i / BW_POSE_RUN + 5) % BW_POSES,
                                          {(uint32_t)bits, (uint32_t)(bits >> 32)}};
        cut_pattern(atlas, channels, picks[FIRST_PICK + i], posed->patterns + i * channels * AREA);
        for (int64_t output = 0; output < classes; output++) {
            posed->targets[i * classes + output] = bits >> output & 1 ? 1 : -1;
        }
    }
    posed->call.first = FIRST_PICK;
    return bw_plan_table(&test->plan, picks, FIRST_PICK + batch, sizeof *picks, &posed->call.picks,
                         test->error);
}

static bw_status send_weights(trial *test, problem *posed)
{
    const int64_t count = posed->network.parameter_count;
    float *flat = fixture_array(&test->plan.arena, count, sizeof *flat);
    bw_terrain_model *zeros = posed->model;
    bw_terrain_unflatten(&posed->network, flat, zeros);
    posed->gradient = terrain_oracle_of(zeros);
    for (int32_t i = 0; i < BW_TERRAIN_LAYERS; i++) {
        const bw_terrain_layer *layer = &posed->model->layers[i];
        const int64_t fan_in = bw_terrain_fan_in(layer);
        for (int64_t j = 0; j < layer->outputs * fan_in; j++) {
            layer->weights[j] = (float)(2 * random_signed(&test->random) / sqrt((double)fan_in));
            layer->biases[j / fan_in] = (float)random_signed(&test->random);
        }
    }
    posed->oracle = terrain_oracle_of(posed->model);
    bw_terrain_flatten(&posed->network, posed->model, flat);
    return bw_plan_table(&test->plan, flat, count, sizeof *flat, &posed->call.parameters,
                         test->error);
}

static const double *pattern_of(const problem *posed, int64_t index)
{
    return posed->patterns + index * posed->network.sizes.channels * AREA;
}

static bw_status expect_outputs(trial *test, problem *posed)
{
    const int64_t classes = posed->network.sizes.classes;
    bw_terrain_batch call = posed->call;
    double *actual = NULL, expected[BW_MAX_CLASSES];
    call.output_pitch = FIRST_PICK + posed->network.batch;
    BW_TRY(trial_input(test, trial_doubles(test, classes * call.output_pitch),
                       classes * call.output_pitch, &call.outputs));
    BW_TRY(bw_terrain_gradient_enqueue(&posed->network, &call, test->error));
    BW_TRY(trial_read_floats(test, call.outputs, classes * call.output_pitch, &actual));
    for (int64_t i = 0; i < posed->network.batch; i++) {
        oracle_terrain_outputs(&posed->oracle, pattern_of(posed, i), expected);
        for (int64_t j = 0; j < classes; j++) {
            BW_TRY(expect_near(test, "output", i, actual[j * call.output_pitch + FIRST_PICK + i],
                               expected[j], 1e-5));
        }
    }
    return BW_OK;
}

static double cost_of(const problem *posed, oracle_terrain *gradient)
{
    double cost = 0;
    for (int64_t i = 0; i < posed->network.batch; i++) {
        cost += oracle_terrain_cost(&posed->oracle, pattern_of(posed, i),
                                    posed->targets + i * posed->network.sizes.classes, gradient);
    }
    return cost;
}

/* `values` are the oracle's own weights or biases. The tolerance is relative to the largest. */
static bw_status expect_derivatives(trial *test, problem *posed, double *values,
                                    const float *actual, const double *expected, int64_t count)
{
    double size = 0;
    for (int64_t i = 0; i < count; i++) {
        size = fmax(size, fabs(expected[i]));
    }
    for (int64_t i = 0; i < count; i++) {
        BW_TRY(expect_near(test, "derivative", i, actual[i], expected[i], 1e-5 * size));
    }
    const int64_t at = (int64_t)(bw_random_next(&test->random) % count);
    const double value = values[at], step = 1e-5;
    values[at] = value + step;
    const double above = cost_of(posed, NULL);
    values[at] = value - step;
    const double slope = (above - cost_of(posed, NULL)) / (2 * step);
    values[at] = value;
    return expect_near(test, "finite difference", at, actual[at], slope, 1e-5 * size);
}

/* The second of two runs, which must not add to the first. */
static bw_status expect_gradient(trial *test, problem *posed)
{
    const bw_gradient *gradient = &posed->network.gradient;
    const int64_t count = gradient->parameter_count, all = gradient->parts * count;
    float *sums = fixture_array(&test->plan.arena, all, sizeof *sums);
    float *costs = fixture_array(&test->plan.arena, gradient->cost_parts, sizeof *costs);
    for (int32_t run = test->once; run < 2; run++) {
        BW_TRY(bw_terrain_gradient_enqueue(&posed->network, &posed->call, test->error));
    }
    BW_TRY(bw_plan_read(&test->plan, gradient->sums, sums, all, sizeof *sums, test->error));
    BW_TRY(bw_plan_read(&test->plan, gradient->costs, costs, gradient->cost_parts, sizeof *costs,
                        test->error));
    for (int64_t i = count; i < all; i++) {
        sums[i % count] += sums[i];
    }
    for (int32_t i = 1; i < gradient->cost_parts; i++) {
        *costs += costs[i];
    }
    const double cost = cost_of(posed, &posed->gradient);
    BW_TRY(expect_near(test, "cost", 0, *costs, cost, 1e-5 * cost));
    bw_terrain_unflatten(&posed->network, sums, posed->model);
    for (int32_t i = 0; i < BW_TERRAIN_LAYERS; i++) {
        const bw_terrain_layer *actual = &posed->model->layers[i];
        const oracle_terrain_layer *own = &posed->oracle.layers[i],
                                   *expected = &posed->gradient.layers[i];
        BW_TRY(expect_derivatives(test, posed, own->weights, actual->weights, expected->weights,
                                  actual->outputs * bw_terrain_fan_in(actual)));
        BW_TRY(expect_derivatives(test, posed, own->biases, actual->biases, expected->biases,
                                  actual->outputs));
    }
    return BW_OK;
}

static bw_status pose_and_check(trial *test, const gradient_case *which, problem *posed)
{
    BW_TRY(bw_terrain_gradient_create(&posed->network, &test->plan, &which->sizes, which->batch,
                                      test->error));
    BW_TRY(bw_terrain_model_create(&which->sizes, 0, &posed->model, test->error));
    BW_TRY(send_weights(test, posed));
    BW_TRY(draw_batch(test, posed));
    BW_TRY(expect_outputs(test, posed));
    return expect_gradient(test, posed);
}

static bw_status run_case(trial *test, const void *description)
{
    problem posed = {0};
    const bw_status status = pose_and_check(test, description, &posed);
    oracle_terrain_release(&posed.oracle);
    oracle_terrain_release(&posed.gradient);
    bw_terrain_model_destroy(posed.model);
    return status;
}

static const case_list list = CASE_LIST(cases);
const check terrain_gradient_check = {"terrain_gradient", run_case, {&list}};
