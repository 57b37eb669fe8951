/* What the autoencoder's tests share: training, and a model as the oracle takes it. */
#ifndef BW_TESTS_JOBS_AUTOENCODER_H
#define BW_TESTS_JOBS_AUTOENCODER_H

#include "tests/jobs/support.h"
#include "tests/oracles/network.h"

#include <bandwise/autoencoder.h>

#include <math.h>

enum { ROWS = 23, COLUMNS = 19, PIXELS = ROWS * COLUMNS, BANDS = 21, MOST_STEPS = 128 };

typedef struct trained {
    bw_autoencoder *model; /* as read back from the file "model" */
    bw_autoencoder_fit fit;
    bw_autoencoder_step steps[MOST_STEPS];
    int32_t step_count;
} trained;

static inline void note_step(void *user, const bw_autoencoder_step *step)
{
    trained *result = user;
    result->steps[result->step_count++ % MOST_STEPS] = *step;
}

static inline bw_autoencoder_options options_of(bw_autoencoder_optimizer optimizer,
                                                int32_t iterations)
{
    bw_autoencoder_options options = bw_autoencoder_defaults();
    options.optimizer = optimizer;
    options.iterations = iterations;
    return options;
}

/* It lasts until the end of the test. */
static inline bw_autoencoder *read_model(const char *path)
{
    bw_autoencoder *model = NULL;
    succeeds(bw_autoencoder_read(path, &model, &fault));
    bw_arena_merge(&job.arena, &model->owned);
    return bw_arena_adopt(&job.arena, model);
}

static inline trained *train_until(const bw_raster *cube, bw_autoencoder_options options,
                                   bw_status end)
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

static inline trained *train(const bw_raster *cube, bw_autoencoder_options options)
{
    return train_until(cube, options, BW_OK);
}

/* A model and a scene's valid pixels, as the oracle takes them. */
typedef struct reference {
    oracle_stack stack;
    double *parameters, *spectra;
    int64_t count, parameter_count;
} reference;

static inline reference reference_of(const bw_autoencoder *model, const scene *made)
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
static inline double error_of(const reference *wide, double *gradient)
{
    const double cost = oracle_stack_cost(&wide->stack, wide->parameters, wide->spectra,
                                          wide->spectra, wide->count, gradient);
    for (int64_t i = 0; gradient && i < wide->parameter_count; i++) {
        gradient[i] /= (double)wide->count;
    }
    return 2 * cost / (double)wide->count / wide->stack.sizes[0];
}

static inline void assert_close(const char *what, double actual, double expected, double share)
{
    assert_at_most(what, fabs(actual / expected - 1), share);
}

#endif
