/* Training an autoencoder through the public API, against float64. */
#include "tests/jobs/autoencoder.h"
#include "host/context.h"

static void assert_error_is_true(const bw_autoencoder *model, const scene *made)
{
    const reference wide = reference_of(model, made);
    assert_close("the model's error", model->error, error_of(&wide, NULL), 1e-4);
}

static void follow_delta_rule(void)
{
    enum { STEPS = 40 };
    const scene made = make_scene(ROWS, COLUMNS, BANDS, HOLES | SUBSET | GAINS);
    bw_autoencoder_options options = options_of(BW_OPTIMIZER_DELTA, 0);
    /* From a poor start, steps overshoot by themselves. From a good one, it is rounding that grows
     * into the first overshoot, and then no two precisions agree. */
    bw_autoencoder *start = train(&made.raster, options)->model;
    start->checkpoint = NULL;
    for (int32_t i = 0; i < BW_AUTOENCODER_LAYERS; i++) {
        for (int32_t output = 0; output < start->layers[i].outputs; output++) {
            start->layers[i].biases[output] += (float)random_signed(&job.random);
        }
    }
    reference wide = reference_of(start, &made);
    options.resume = start;
    options.iterations = STEPS;
    options.rate = 4;
    const trained *result = train(&made.raster, options);
    assert_true(result->step_count == STEPS && result->fit.pixels == wide.count);

    const int64_t count = wide.parameter_count;
    double *gradient = new_doubles(count), least = INFINITY;
    oracle_delta_rule rule = {.rate = options.rate,
                              .kept = new_doubles(count),
                              .kept_gradient = new_doubles(count),
                              .step = new_doubles(count)};
    for (int32_t step = 0; step < STEPS; step++) {
        const double error = error_of(&wide, gradient);
        oracle_delta(&rule, wide.parameters, error, gradient, count);
        assert_close("a step's error", result->steps[step].error, error, 1e-4);
        assert_close("a step's rate", result->steps[step].rate, rule.rate, 1e-5);
        least = fmin(least, error);
    }
    assert_true(rule.raised > 0 && rule.held > 0 && rule.undone > 0);
    assert_close("the best error", result->model->error, fmin(least, error_of(&wide, NULL)), 1e-4);
    assert_error_is_true(result->model, &made);
}

TEST_CASE(the_delta_rule_follows_float64_step_for_step)
{
    follow_delta_rule();
    use_variants(NULL, true);
    follow_delta_rule();
}

TEST_CASE(so_does_adam_on_a_batch_of_every_pixel)
{
    enum { STEPS = 20 };
    const scene made = make_scene(ROWS, COLUMNS, BANDS, 0);
    bw_autoencoder_options options = options_of(BW_OPTIMIZER_ADAM, 0);
    reference wide = reference_of(train(&made.raster, options)->model, &made);
    options.iterations = STEPS;
    options.batch = 512;
    const trained *result = train(&made.raster, options);
    const int64_t count = wide.parameter_count;
    double *gradient = new_doubles(count), *moments = new_doubles(2 * count);
    for (int32_t step = 0; step < STEPS; step++) {
        assert_close("a step's error", result->steps[step].error, error_of(&wide, gradient), 1e-4);
        oracle_adam(wide.parameters, moments, gradient, count, 0.02 / (1 + step / 1000.0),
                    step + 1);
    }
}

TEST_CASE(a_threshold_ends_training_and_a_share_is_what_it_trains_on)
{
    const scene made = make_scene(ROWS, COLUMNS, BANDS, 0);
    for (bw_autoencoder_optimizer each = 0; each <= BW_OPTIMIZER_DELTA; each++) {
        bw_autoencoder_options options = options_of(each, 50);
        options.error = train(&made.raster, options)->model->error;
        options.iterations = BW_AUTO_ITERATIONS;
        const trained *result = train(&made.raster, options);
        assert_true(result->fit.reached && result->model->error < options.error);
        assert_in_range(result->fit.iterations, 32, 128);
        assert_error_is_true(result->model, &made);
        options = options_of(each, 3);
        options.sample = 0.1;
        assert_int_equal(train(&made.raster, options)->fit.pixels, 44);
    }
}

static bool cancel_after(void *steps, const bw_progress *progress)
{
    return strncmp(progress->activity, "training", 8) != 0 || (*(int *)steps)-- > 0;
}

static void assert_same_weights(const bw_autoencoder *actual, const bw_autoencoder *expected)
{
    for (int32_t i = 0; i < BW_AUTOENCODER_LAYERS; i++) {
        const bw_autoencoder_layer *layer = &expected->layers[i];
        assert_memory_equal(actual->layers[i].weights, layer->weights,
                            sizeof(float) * layer->inputs * layer->outputs);
    }
}

/* A CPU makes several updates in one launch, but not a single one. */
TEST_CASE(updates_one_at_a_time_are_those_of_one_run)
{
    const scene made = make_scene(ROWS, COLUMNS, BANDS, HOLES);
    const trained *whole = train(&made.raster, options_of(BW_OPTIMIZER_ADAM, 5));
    bw_autoencoder_options options = options_of(BW_OPTIMIZER_ADAM, 1);
    for (int32_t i = 0; i < 5; i++) {
        const trained *one = train(&made.raster, options);
        assert_memory_equal(one->steps, whole->steps + i, sizeof *whole->steps);
        options.resume = one->model;
    }
}

TEST_CASE(cancelling_keeps_a_model_that_resumes_as_if_nothing_had_happened)
{
    const scene made = make_scene(ROWS, COLUMNS, BANDS, HOLES);
    for (bw_autoencoder_optimizer each = 0; each <= BW_OPTIMIZER_DELTA; each++) {
        bw_autoencoder_options options = options_of(each, 80);
        const trained *whole = train(&made.raster, options);
        int windows = 2;
        job.context->progress = cancel_after;
        job.context->progress_user = &windows;
        const trained *begun = train_until(&made.raster, options, BW_CANCELLED);
        job.context->progress = NULL;
        assert_in_range(begun->model->iterations, 1, 79);
        assert_error_is_true(begun->model, &made);

        options.resume = begun->model;
        options.iterations -= (int32_t)begun->model->iterations;
        const trained *ended = train(&made.raster, options);
        assert_int_equal(ended->model->iterations, 80);
        assert_memory_equal(ended->steps, whole->steps + begun->model->iterations,
                            options.iterations * sizeof *whole->steps);
        assert_same_weights(ended->model, whole->model);

        /* On other pixels, the delta rule's old cost would have it undo every step. */
        options.sample = 0.5;
        const trained *moved = train(&made.raster, options);
        assert_true(moved->model->error < moved->steps[0].error);
    }
}

TEST_CASE(a_run_that_goes_wrong_gives_its_best_weights)
{
    const scene made = make_scene(ROWS, COLUMNS, BANDS, 0);
    bw_autoencoder_options options = options_of(BW_OPTIMIZER_ADAM, 100);
    options.resume = train(&made.raster, options)->model;
    options.rate = 100;
    const trained *result = train(&made.raster, options);
    assert_true(result->steps[99].error > 10 * options.resume->error);
    assert_same_weights(result->model, options.resume);
    assert_false(result->fit.restarted);
    options.batch *= 2;
    result = train(&made.raster, options);
    assert_true(result->fit.restarted);
    assert_same_weights(result->model, options.resume);
}

static void check_layouts(double sample)
{
    bw_autoencoder_options options = options_of(BW_OPTIMIZER_ADAM, 20);
    options.sample = sample;
    const scene made = make_scene(ROWS, COLUMNS, BANDS, HOLES);
    const bw_autoencoder *expected = train(&made.raster, options)->model;
    float *turned = fixture_array(&job.arena, (int64_t)PIXELS * BANDS, sizeof *turned);
    for (int32_t i = 0; i < PIXELS * BANDS; i++) {
        turned[i] = (float)bw_raster_sample(&made.raster, i % ROWS, i / ROWS % COLUMNS, i / PIXELS);
    }
    const bw_raster cube =
        bw_raster_view(turned, BW_FLOAT32, ROWS, COLUMNS, BANDS, BW_COLUMN_MAJOR);
    bw_autoencoder_trainer *trainer = NULL;
    succeeds(bw_autoencoder_trainer_create(job.context, &cube, &options, &trainer, &fault));
    for (int run = 0; run < 2; run++) {
        succeeds(bw_autoencoder_trainer_run(trainer, &cube, &fault));
        assert_same_weights(bw_autoencoder_trainer_latest_fit(trainer)->model, expected);
    }
    bw_autoencoder_trainer_destroy(trainer);
}

TEST_CASE(the_layout_and_a_second_run_change_nothing)
{
    check_layouts(0.7);
    check_layouts(0.2);
}

TEST_CASE(nor_does_the_number_of_threads)
{
    const scene made = make_scene(3 * ROWS, 3 * COLUMNS, BANDS, HOLES);
    const bw_autoencoder_options adam = options_of(BW_OPTIMIZER_ADAM, 20),
                                 delta = options_of(BW_OPTIMIZER_DELTA, 5);
    const trained *by_adam = train(&made.raster, adam), *by_delta = train(&made.raster, delta);
    bw_context_options one_thread = bw_context_defaults();
    one_thread.threads = 1;
    reopen_context(&one_thread);
    assert_same_weights(train(&made.raster, adam)->model, by_adam->model);
    assert_same_weights(train(&made.raster, delta)->model, by_delta->model);
}

TEST_CASE(every_pixel_of_a_tiny_cube_is_trained_on)
{
    float values[] = {1, 5, 9, 13, 17, 21};
    bw_autoencoder_options options = options_of(BW_OPTIMIZER_ADAM, 0);
    for (int32_t pixels = 2; pixels <= BW_COUNT(values); pixels++) {
        const bw_raster cube = bw_raster_view(values, BW_FLOAT32, 1, pixels, 1, BW_BIP);
        for (options.seed = 0; options.seed < 4; options.seed++) {
            const bw_autoencoder *model = train(&cube, options)->model;
            assert_true(model->low == values[0] && model->high == values[pixels - 1]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        JOB_TEST(the_delta_rule_follows_float64_step_for_step),
        JOB_TEST(so_does_adam_on_a_batch_of_every_pixel),
        JOB_TEST(a_threshold_ends_training_and_a_share_is_what_it_trains_on),
        JOB_TEST(updates_one_at_a_time_are_those_of_one_run),
        JOB_TEST(cancelling_keeps_a_model_that_resumes_as_if_nothing_had_happened),
        JOB_TEST(a_run_that_goes_wrong_gives_its_best_weights),
        JOB_TEST(the_layout_and_a_second_run_change_nothing),
        JOB_TEST(nor_does_the_number_of_threads),
        JOB_TEST(every_pixel_of_a_tiny_cube_is_trained_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
