/* The autoencoder through the public API, against float64. */
#include "host/context.h"
#include "tests/jobs/support.h"
#include "tests/oracles/network.h"
#include "tests/source_file.h"

#include <bandwise/autoencoder.h>

#include <math.h>

enum { ROWS = 23, COLUMNS = 19, PIXELS = ROWS * COLUMNS, BANDS = 21, MOST_STEPS = 128 };

typedef struct trained {
    bw_autoencoder *model; /* as read back from the file "model" */
    bw_autoencoder_fit fit;
    bw_autoencoder_step steps[MOST_STEPS];
    int32_t step_count;
} trained;

static void note_step(void *user, const bw_autoencoder_step *step)
{
    trained *result = user;
    result->steps[result->step_count++ % MOST_STEPS] = *step;
}

static bw_autoencoder_options options_of(bw_autoencoder_optimizer optimizer, int32_t iterations)
{
    bw_autoencoder_options options = bw_autoencoder_defaults();
    options.optimizer = optimizer;
    options.iterations = iterations;
    return options;
}

/* It lasts until the end of the test. */
static bw_autoencoder *read_model(const char *path)
{
    bw_autoencoder *model = NULL;
    succeeds(bw_autoencoder_read(path, &model, &fault));
    bw_arena_merge(&job.arena, &model->owned);
    return bw_arena_adopt(&job.arena, model);
}

static trained *train_until(const bw_raster *cube, bw_autoencoder_options options, bw_status end)
{
    trained *result = fixture_array(&job.arena, 1, sizeof *result);
    options.log = note_step;
    options.log_user = result;
    bw_autoencoder_trainer *trainer = NULL;
    succeeds(bw_autoencoder_trainer_create(job.context, cube, &options, &trainer, &fault));
    assert_int_equal(bw_autoencoder_trainer_run(trainer, cube, &fault), end);
    result->fit = *bw_autoencoder_trainer_latest_fit(trainer);
    succeeds(bw_autoencoder_write("model", result->fit.model, &fault));
    bw_autoencoder_trainer_destroy(trainer);
    result->model = read_model("model");
    return result;
}

static trained *train(const bw_raster *cube, bw_autoencoder_options options)
{
    return train_until(cube, options, BW_OK);
}

/* A model and a scene's valid pixels, as the oracle takes them. */
typedef struct reference {
    oracle_stack stack;
    double *parameters, *spectra;
    int64_t count, parameter_count;
} reference;

static reference reference_of(const bw_autoencoder *model, const scene *made)
{
    const int32_t bands = model->sizes.bands, hidden = model->sizes.hidden;
    reference wide = {.stack = {4, {bands, hidden, model->sizes.code, hidden, bands}, false}};
    wide.parameter_count = oracle_stack_parameters(&wide.stack);
    double *next = wide.parameters = new_doubles(wide.parameter_count);
    for (const bw_autoencoder_layer *layer = model->layers; layer < model->layers + 4; layer++) {
        for (int32_t output = 0; output < layer->outputs; output++) {
            for (int32_t input = 0; input < layer->inputs; input++) {
                *next++ = layer->weights[output * layer->inputs + input];
            }
            *next++ = layer->biases[output];
        }
    }
    next = wide.spectra = new_doubles(made->pixels.count * bands);
    for (int64_t i = 0; i < made->pixels.count * bands; i++) {
        if (oracle_is_valid(&made->pixels, i / bands)) {
            *next++ = (made->pixels.values[i] - model->low) / (model->high - model->low);
        }
    }
    wide.count = (next - wide.spectra) / bands;
    return wide;
}

/* Also gives the gradient of the mean cost, unless that is NULL. */
static double error_of(const reference *wide, double *gradient)
{
    const double cost = oracle_stack_cost(&wide->stack, wide->parameters, wide->spectra,
                                          wide->spectra, wide->count, gradient);
    for (int64_t i = 0; gradient && i < wide->parameter_count; i++) {
        gradient[i] /= (double)wide->count;
    }
    return 2 * cost / (double)wide->count / wide->stack.sizes[0];
}

static void assert_close(const char *what, double actual, double expected, double share)
{
    assert_at_most(what, fabs(actual / expected - 1), share);
}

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
}

TEST_CASE(the_layout_and_a_second_run_change_nothing)
{
    bw_autoencoder_options options = options_of(BW_OPTIMIZER_ADAM, 20);
    options.sample = 0.7;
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

/* The result lasts until the end of the test. */
static bw_status code(const bw_autoencoder *model, bw_coding coding, const bw_raster *input,
                      bw_raster *result, bw_coding_facts *facts)
{
    bw_coder *coder = NULL;
    *result = (bw_raster){0};
    *facts = (bw_coding_facts){0};
    BW_TRY(bw_coder_create(job.context, model, coding, input, &coder, &fault));
    succeeds(bw_coder_result(coder, input, NULL, result, &fault));
    bw_arena_merge(&job.arena, &result->owned);
    const bw_status status = bw_coder_run(coder, input, result, &fault);
    *facts = *bw_coder_latest_facts(coder);
    bw_coder_destroy(coder);
    return status;
}

static void assert_coded(const bw_autoencoder *model, const scene *made, const bw_raster *codes,
                         const bw_raster *restored)
{
    reference wide = reference_of(model, made);
    const int64_t bands = model->sizes.bands, columns = codes->columns;
    double *outputs = new_doubles(wide.count * bands),
           *inner = new_doubles(wide.count * codes->bands);
    oracle_stack_outputs(&wide.stack, wide.parameters, wide.spectra, wide.count, outputs);
    wide.stack.layers = 2;
    oracle_stack_outputs(&wide.stack, wide.parameters, wide.spectra, wide.count, inner);
    for (int64_t pixel = 0; pixel < made->pixels.count; pixel++) {
        const bool valid = oracle_is_valid(&made->pixels, pixel);
        for (int64_t neuron = 0; neuron < codes->bands; neuron++) {
            const double stored = bw_raster_sample(codes, pixel / columns, pixel % columns, neuron);
            assert_true(valid ? fabs(stored - 65535 * *inner++) < 1.1 : stored == 0);
        }
        for (int64_t band = 0; band < restored->bands; band++) {
            const double value = bw_raster_sample(restored, pixel / columns, pixel % columns, band);
            const double scaled = (value - model->low) / (model->high - model->low);
            const bool bad = made->raster.metadata.bad_bands[band];
            assert_true(valid && !bad ? fabs(scaled - *outputs++) < 1e-4 : isnan(value));
            assert_int_equal(restored->metadata.bad_bands[band], bad);
        }
    }
}

static void check_round_trip(scene_shape shape)
{
    scene made = scene_create(&shape, &job.random, &job.arena);
    made.raster.metadata.wavelengths = new_doubles(shape.bands);
    made.raster.metadata.georeference.map_info = "UTM";
    bw_autoencoder_options options = options_of(BW_OPTIMIZER_ADAM, 20);
    options.hidden = 9;
    const bw_autoencoder *model = train(&made.raster, options)->model;
    bw_raster codes, restored;
    bw_coding_facts facts;
    succeeds(code(model, BW_ENCODE, &made.raster, &codes, &facts));
    const reference wide = reference_of(model, &made);
    assert_int_equal(facts.valid_pixels, wide.count);
    assert_close("the error", facts.error, error_of(&wide, NULL), 1e-4);
    assert_close("the ratio", facts.ratio, shape.bands * 4 / 20.0, 1e-12);
    succeeds(code(model, BW_DECODE, &codes, &restored, &facts));
    assert_coded(model, &made, &codes, &restored);
    assert_non_null(restored.metadata.wavelengths);
    assert_string_equal(restored.metadata.georeference.map_info, "UTM");
}

TEST_CASE(codes_and_restored_cubes_match_float64)
{
    const unsigned traits = HOLES | SUBSET | GAINS;
    check_round_trip((scene_shape){61, 59, 300, BW_FLOAT32, BW_COLUMN_MAJOR, traits});
    use_variants(NULL, true);
    check_round_trip((scene_shape){ROWS, COLUMNS, BANDS, BW_FLOAT32, BW_BIP, traits});
}

TEST_CASE(argmax_takes_the_largest_neuron_and_leaves_no_cluster_empty)
{
    const scene made = make_scene(ROWS, COLUMNS, BANDS, HOLES);
    bw_cluster_options options = bw_cluster_defaults();
    options.method = BW_CLUSTER_AUTOENCODER;
    options.assign = BW_ASSIGN_ARGMAX;
    options.model = train(&made.raster, options_of(BW_OPTIMIZER_ADAM, 20))->model;
    options.clusters = 10;
    const clustering found = cluster(&made.raster, &options);
    bw_raster codes;
    bw_coding_facts facts;
    succeeds(code(options.model, BW_ENCODE, &made.raster, &codes, &facts));
    const double *planes = planes_of(&codes);
    int32_t label_of[10] = {0}, sizes[11] = {0};
    for (int32_t pixel = 0; pixel < PIXELS; pixel++) {
        int32_t largest = 0;
        for (int32_t i = 0; i < 10; i++) {
            largest = planes[i * PIXELS + pixel] > planes[largest * PIXELS + pixel] ? i : largest;
        }
        const int32_t label = found.labels[pixel];
        assert_int_equal(label > 0, oracle_is_valid(&made.pixels, pixel));
        assert_true(label == 0 || label_of[largest] == 0 || label_of[largest] == label);
        label_of[largest] = label ? label : label_of[largest];
        sizes[label]++;
    }
    int32_t used = 0;
    for (int32_t i = 0; i < 10; i++) {
        assert_true(label_of[i] == 0 || label_of[i] == ++used);
        assert_true(i >= found.fit.clusters || found.fit.sizes[i] == sizes[i + 1]);
    }
    assert_true(used > 1 && used == found.fit.clusters);
}

static double entropy(const double *counts, int32_t size, double total)
{
    double sum = 0;
    for (int32_t i = 0; i < size; i++) {
        sum -= counts[i] > 0 ? counts[i] / total * log(counts[i] / total) : 0;
    }
    return sum;
}

TEST_CASE(the_sample_scene_reaches_its_error_and_its_mutual_information)
{
    enum { LABELS = 17 };
    bw_raster cube, truth;
    succeeds(bw_raster_read(SOURCE_FILE("models/indian-pines/cube.npy"), NULL, &cube, &fault));
    succeeds(bw_raster_read(SOURCE_FILE("models/indian-pines/labels.npy"), NULL, &truth, &fault));
    bw_cluster_options options = bw_cluster_defaults();
    options.method = BW_CLUSTER_AUTOENCODER;
    options.clusters = 16;
    const clustering found = cluster(&cube, &options);
    const double *labels = planes_of(&truth);
    double joint[LABELS * LABELS] = {0}, ours[LABELS] = {0}, theirs[LABELS] = {0}, total = 0;
    for (int64_t pixel = 0; pixel < cube.rows * cube.columns; pixel++) {
        const int32_t label = (int32_t)labels[pixel], labelled = label > 0;
        joint[label * LABELS + found.labels[pixel]] += labelled;
        ours[found.labels[pixel]] += labelled;
        theirs[label] += labelled;
        total += labelled;
    }
    const double both = entropy(ours, LABELS, total) + entropy(theirs, LABELS, total);
    assert_at_most("the error", found.fit.coding_error, 2e-4);
    assert_at_most("0.43 against the NMI", 0.43,
                   2 - 2 * entropy(joint, LABELS * LABELS, total) / both);
    bw_raster_release(&truth);
    bw_raster_release(&cube);
}

TEST_CASE(other_cubes_and_other_models_codes_are_refused)
{
    const scene made = make_scene(ROWS, COLUMNS, BANDS, 0);
    const bw_autoencoder *model = train(&made.raster, options_of(BW_OPTIMIZER_ADAM, 1))->model;
    const bw_autoencoder *other = train(&made.raster, options_of(BW_OPTIMIZER_ADAM, 2))->model;
    bw_raster cube = made.raster, codes, result;
    bw_coding_facts facts;
    succeeds(code(model, BW_ENCODE, &cube, &codes, &facts));
    fails_with(code(other, BW_DECODE, &codes, &result, &facts), BW_ERROR_DATA, "another model");
    fails_with(code(model, BW_DECODE, &cube, &result, &facts), BW_ERROR_DATA, "codes of 10");
    fails_with(code(model, BW_ENCODE, &codes, &result, &facts), BW_ERROR_DATA, "cubes of 21");
    double *gains = new_doubles(BANDS);
    for (int32_t band = 0; band < BANDS; band++) {
        gains[band] = 1e4;
    }
    cube.metadata.gains = gains;
    fails_with(code(model, BW_ENCODE, &cube, &result, &facts), BW_ERROR_DATA, "same units");
    cube.metadata = (bw_metadata){.bad_bands = (const bool[BANDS]){[3] = true}};
    fails_with(code(model, BW_ENCODE, &cube, &result, &facts), BW_ERROR_DATA, "band 4 is marked");
    cube = make_scene(ROWS, COLUMNS, BANDS, EMPTY).raster;
    fails_with(code(model, BW_ENCODE, &cube, &result, &facts), BW_ERROR_DATA, "no pixel");
}

TEST_CASE(a_stored_model_opens_and_damaged_ones_are_refused)
{
    static const char *const faults[][3] = {
        {"version\":\"1", "version\":\"2", "format version 2"},
        {"\"autoencoder\"", "\"autoencoded\"", "where an autoencoder is needed"},
        {"\"cube_bands\":\"2", "\"cube_bands\":\"1", "2 of 1 bands"},
        {"\"high\":\"9", "\"high\":\"0", "range of values"},
        {"resume.record", "resume.reword", "'resume.record' is missing"},
    };
    bw_autoencoder *read = NULL;
    const bw_autoencoder *stored =
        read_model(SOURCE_FILE("tests/io/autoencoder-version-1.safetensors"));
    assert_true(stored->low == 1 && stored->high == 9 && stored->iterations == 5);
    assert_true(stored->sizes.code == 1 && stored->checkpoint);
    for (int32_t i = 0; i < BW_COUNT(faults); i++) {
        succeeds(bw_autoencoder_write("model", stored, &fault));
        patch_file("model", faults[i][0], faults[i][1]);
        assert_int_not_equal(bw_autoencoder_read("model", &read, &fault), BW_OK);
        assert_non_null(strstr(fault.message, faults[i][2]));
    }
    stored->layers[1].biases[0] = NAN;
    fails_with(bw_autoencoder_write("model", stored, &fault), BW_ERROR_DATA, "not finite");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        JOB_TEST(the_delta_rule_follows_float64_step_for_step),
        JOB_TEST(so_does_adam_on_a_batch_of_every_pixel),
        JOB_TEST(a_threshold_ends_training_and_a_share_is_what_it_trains_on),
        JOB_TEST(cancelling_keeps_a_model_that_resumes_as_if_nothing_had_happened),
        JOB_TEST(a_run_that_goes_wrong_gives_its_best_weights),
        JOB_TEST(the_layout_and_a_second_run_change_nothing),
        JOB_TEST(codes_and_restored_cubes_match_float64),
        JOB_TEST(argmax_takes_the_largest_neuron_and_leaves_no_cluster_empty),
        JOB_TEST(the_sample_scene_reaches_its_error_and_its_mutual_information),
        JOB_TEST(other_cubes_and_other_models_codes_are_refused),
        JOB_TEST(a_stored_model_opens_and_damaged_ones_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
