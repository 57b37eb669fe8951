#include "host/job.h"
#include "host/rasters/raster.h"
#include "host/timing.h"
#include "src/autoencoder/descent.h"
#include "src/autoencoder/jobs.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { USUAL_CODE = 10, USUAL_ITERATIONS = 4000, MOST_ITERATIONS = 100000 };

struct bw_autoencoder_trainer {
    bw_plan plan;
    bw_raster layout;
    bw_autoencoder *model;
    bw_probe probe;
    bw_descent descent;
};

bw_autoencoder_options bw_autoencoder_defaults(void)
{
    return (bw_autoencoder_options){.iterations = BW_AUTO_ITERATIONS, .batch = 64};
}

static const char *option_fault(const bw_autoencoder_options *options)
{
    const bw_autoencoder *resumed = options->resume;
    if ((unsigned)options->optimizer > BW_OPTIMIZER_DELTA) {
        return "the optimiser is unknown";
    }
    if (!(options->sample >= 0 && options->sample <= 1)) {
        return "the share of the pixels to train on must be from 0 to 1";
    }
    if (options->iterations < BW_AUTO_ITERATIONS || !(options->error >= 0) ||
        !(options->rate >= 0 && options->rate <= BW_MAX_LEARNING_RATE)) {
        return "the iterations, the error threshold or the rate is out of range";
    }
    if (options->batch < BW_LEAST_ADAM_BATCH || options->batch > BW_MAX_ADAM_BATCH ||
        (options->batch & (options->batch - 1))) {
        return "the batch must be a power of two from 32 to 65536";
    }
    if (resumed && ((options->code && options->code != resumed->sizes.code) ||
                    (options->hidden && options->hidden != resumed->sizes.hidden))) {
        return "a resumed model keeps its code and hidden sizes: leave them out";
    }
    return NULL;
}

static bw_status create_model(bw_autoencoder_trainer *trainer, const bw_raster *cube,
                              const bw_autoencoder_options *options, bw_error *error)
{
    const bw_autoencoder *resumed = options->resume;
    int32_t usable[BW_MAX_BANDS];
    bw_autoencoder_sizes sizes = {.cube_bands = (int32_t)cube->bands};
    if (resumed) {
        BW_TRY(bw_autoencoder_check(resumed, error));
        BW_TRY(bw_network_check_bands(resumed, cube, error));
        sizes = resumed->sizes;
    } else {
        sizes.bands = bw_raster_usable_bands(cube, usable);
        sizes.hidden = options->hidden ? options->hidden : (int32_t)bw_max(2 * sizes.bands / 3, 1);
        sizes.code = options->code ? options->code : USUAL_CODE;
    }
    if (sizes.bands == 0) {
        return bw_cube_refuse_empty(cube, error);
    }
    BW_TRY(bw_autoencoder_create(&sizes, &trainer->model, error));
    bw_autoencoder *model = trainer->model;
    memcpy(model->band_indices, resumed ? resumed->band_indices : usable,
           (size_t)sizes.bands * sizeof *usable);
    return bw_autoencoder_copy_bands(resumed ? &resumed->metadata : &cube->metadata,
                                     sizes.cube_bands, &model->metadata, &model->owned, error);
}

/* Adam moves every weight by about its rate, so a sum over more bands moves further. */
static double usual_rate(bw_autoencoder_optimizer optimizer, int32_t bands)
{
    return optimizer == BW_OPTIMIZER_DELTA ? 0.1 : fmin(1.0 / bands, 0.02);
}

static void release_model(void *job)
{
    bw_autoencoder_destroy(((bw_autoencoder_trainer *)job)->model);
}

typedef struct order {
    const bw_raster *cube;
    const bw_autoencoder_options *options;
} order;

static bw_status prepare(void *job, const void *arguments, bw_error *error)
{
    bw_autoencoder_trainer *trainer = job;
    const order *given = arguments;
    const bw_raster *cube = given->cube;
    bw_autoencoder_options options = given->options ? *given->options : bw_autoencoder_defaults();
    trainer->plan.on_release = release_model;
    const char *fault = option_fault(&options);
    if (fault) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "%s", fault);
    }
    BW_TRY(bw_raster_check(cube, "the cube", error));
    BW_TRY(bw_cube_check_pixels(cube, error));
    BW_TRY(create_model(trainer, cube, &options, error));
    const int32_t bands = trainer->model->sizes.bands;
    trainer->layout = *cube;
    if (options.iterations == BW_AUTO_ITERATIONS) {
        options.iterations = options.error > 0 ? MOST_ITERATIONS : USUAL_ITERATIONS;
    }
    options.rate = options.rate > 0 ? options.rate : usual_rate(options.optimizer, bands);
    BW_TRY(BW_PLAN_ARRAY(&trainer->plan, trainer->probe.typical, bands, error));
    int64_t pixels = 0;
    BW_TRY(bw_share_pixels(trainer->plan.context, cube, bands, options.sample, &pixels, error));
    return bw_descent_create(&trainer->descent, &trainer->plan, trainer->model, &options, pixels,
                             error);
}

bw_status bw_autoencoder_trainer_create(bw_context *context, const bw_raster *cube,
                                        const bw_autoencoder_options *options,
                                        bw_autoencoder_trainer **trainer, bw_error *error)
{
    return bw_job_create(context, sizeof **trainer, false, prepare, &(order){cube, options},
                         (void *)trainer, error);
}

static bw_status train(bw_autoencoder_trainer *trainer, const bw_raster *cube, bw_error *error)
{
    bw_descent *descent = &trainer->descent;
    bw_autoencoder *model = trainer->model;
    const bw_autoencoder *resumed = descent->options.resume;
    const bw_share *share = &descent->share;
    if (resumed) {
        BW_TRY(bw_network_check_frame(resumed, cube, &trainer->probe, error));
    } else {
        BW_TRY(bw_network_check_bands(model, cube, error));
        bw_probe_bands(&trainer->probe, cube, model->band_indices, model->sizes.bands);
    }
    BW_TRY(bw_share_read(&descent->share, cube, descent->options.seed, error));
    model->level = resumed ? resumed->level : trainer->probe.level;
    model->low = resumed ? resumed->low : share->low;
    model->high = resumed ? resumed->high : share->high;
    /* Pixels that are all alike still need a scale. */
    if (model->high - model->low < FLT_MIN) {
        model->high = model->low + fmax(fabs(model->low), 1);
    }
    return bw_descent_run(descent, error);
}

bw_status bw_autoencoder_trainer_run(bw_autoencoder_trainer *trainer, const bw_raster *cube,
                                     bw_error *error)
{
    trainer->descent.fit = (bw_autoencoder_fit){0};
    BW_TRY(bw_raster_check(cube, "the cube", error));
    if (!bw_raster_same_layout(cube, &trainer->layout)) {
        return bw_cube_refuse_frame(cube, error);
    }
    bw_run_begin(trainer->plan.context);
    return bw_run_end(trainer->plan.context, train(trainer, cube, error), error);
}

const bw_autoencoder_fit *bw_autoencoder_trainer_latest_fit(const bw_autoencoder_trainer *trainer)
{
    return &trainer->descent.fit;
}

void bw_autoencoder_trainer_destroy(bw_autoencoder_trainer *trainer)
{
    bw_job_destroy(trainer);
}

const bw_autoencoder *bw_autoencoder_trainer_model(const bw_autoencoder_trainer *trainer)
{
    return trainer->model;
}
