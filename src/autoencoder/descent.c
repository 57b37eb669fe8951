#include "src/autoencoder/descent.h"

#include "host/cache.h"
#include "host/context.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* After so many updates Adam's rate is down to a half. */
#define HALVING_UPDATES 1000.0

_Static_assert(sizeof(bw_update_record) == BW_CHECKPOINT_RECORD * sizeof(float), "as it is saved");

static bool by_adam(const bw_descent *descent)
{
    return descent->options.optimizer == BW_OPTIMIZER_ADAM;
}

static bw_plan *plan_of(const bw_descent *descent)
{
    return descent->dense.step.plan;
}

bw_status bw_descent_create(bw_descent *descent, bw_plan *plan, bw_autoencoder *model,
                            const bw_autoencoder_options *options, int64_t pixels, bw_error *error)
{
    *descent = (bw_descent){.options = *options, .model = model};
    const bw_dense_size size =
        bw_network_size(model, by_adam(descent) ? bw_min(options->batch, pixels) : pixels);
    const int64_t count = size.parameter_count;
    BW_TRY(bw_dense_create(&descent->dense, plan, &size, error));
    BW_TRY(bw_share_create(&descent->share, model, pixels, &descent->dense, error));
    BW_TRY(bw_optimizer_create(&descent->optimizer, plan,
                               by_adam(descent) ? BW_RULE_ADAM : BW_RULE_DELTA, count, error));
    BW_TRY(BW_PLAN_ARRAY(plan, descent->best, count, error));
    BW_TRY(bw_plan_buffer(plan, count, sizeof(float), &descent->best_buffer, error));
    return bw_autoencoder_add_checkpoint(model, count + descent->optimizer.state_count, error);
}

/* What an optimiser's state is good for. */
static bw_hash hash_setting(const bw_descent *descent)
{
    const bw_share *share = &descent->share;
    const int64_t facts[] = {descent->options.optimizer, (int64_t)descent->options.seed,
                             descent->batch, share->count};
    bw_hash hash = {0};
    bw_hash_add(&hash, facts, sizeof facts);
    bw_hash_add(&hash, share->means, (size_t)descent->model->sizes.bands * sizeof *share->means);
    return hash;
}

/* Sets the model's checkpoint to where training starts, and the best weights so far. */
static void find_start(bw_descent *descent)
{
    const bw_autoencoder *resumed = descent->options.resume;
    if (!resumed) {
        bw_network_draw(descent->model, descent->share.means, descent->options.seed);
    }
    bw_network_flatten(resumed ? resumed : descent->model, descent->best);
    descent->best_update = -1;
    descent->best_error = INFINITY;
    descent->latest_error = NAN;

    bw_checkpoint *start = descent->model->checkpoint;
    const bw_checkpoint *saved = resumed ? resumed->checkpoint : NULL;
    const bw_hash setting = hash_setting(descent);
    memcpy(start->setting, &setting, sizeof start->setting);
    const size_t bytes = (size_t)start->count * sizeof(float);
    if (saved && saved->count == start->count &&
        memcmp(saved->setting, start->setting, sizeof start->setting) == 0) {
        start->updates = saved->updates;
        memcpy(start->record, saved->record, sizeof start->record);
        memcpy(start->values, saved->values, bytes);
        descent->best_error = resumed->error;
    } else {
        const bw_update_record first = bw_optimizer_first_record(descent->options.rate);
        descent->fit.restarted = resumed != NULL;
        start->updates = 0;
        memcpy(start->record, &first, sizeof start->record);
        memset(start->values, 0, bytes);
        memcpy(start->values, descent->best, (size_t)descent->optimizer.count * sizeof(float));
    }
}

static bw_status load_checkpoint(bw_descent *descent, bw_error *error)
{
    const bw_checkpoint *start = descent->model->checkpoint;
    bw_optimizer *optimizer = &descent->optimizer;
    bw_update_record record;
    memcpy(&record, start->record, sizeof record);
    BW_TRY(bw_plan_write(plan_of(descent), optimizer->parameters, start->values, optimizer->count,
                         sizeof(float), error));
    return bw_optimizer_start(optimizer, start->updates, start->values + optimizer->count, record,
                              error);
}

static bw_status save_checkpoint(bw_descent *descent, bw_error *error)
{
    bw_checkpoint *end = descent->model->checkpoint;
    bw_optimizer *optimizer = &descent->optimizer;
    const bw_update_record record = bw_optimizer_record(optimizer, optimizer->updates);
    memcpy(end->record, &record, sizeof record);
    end->updates = optimizer->updates;
    BW_TRY(bw_plan_read(plan_of(descent), optimizer->parameters, end->values, optimizer->count,
                        sizeof(float), error));
    return bw_plan_read(plan_of(descent), optimizer->state, end->values + optimizer->count,
                        optimizer->state_count, sizeof(float), error);
}

/* The error of some parameters on all of the share. */
static bw_status measure(bw_descent *descent, bw_buffer *parameters, double *found, bw_error *error)
{
    const bw_share *share = &descent->share;
    const bw_dense_call call = {BW_DENSE_COST, parameters, share->samples, share->samples,
                                .count = share->count};
    double cost = 0;
    bw_step_begin(&descent->dense.step);
    BW_TRY(
        bw_step_end(&descent->dense.step, bw_dense_enqueue(&descent->dense, &call, error), error));
    BW_TRY(bw_dense_read_cost(&descent->dense, &cost, error));
    *found = bw_network_error(descent->model, cost, share->count);
    return BW_OK;
}

static bw_status measure_latest(bw_descent *descent, bw_error *error)
{
    return isnan(descent->latest_error)
               ? measure(descent, descent->optimizer.parameters, &descent->latest_error, error)
               : BW_OK;
}

/* The first sample of the next update's batch. */
static int64_t batch_start(const bw_descent *descent)
{
    const int64_t batches = bw_divide_up(descent->share.count, descent->batch);
    return descent->optimizer.updates % batches * descent->batch;
}

/* A batch of several launches' work can be cancelled between them. */
static bw_status enqueue_gradient(bw_descent *descent, bw_error *error)
{
    const bw_share *share = &descent->share;
    const int64_t batch = descent->batch, piece = bw_dense_piece(&descent->dense);
    const int64_t start = batch_start(descent);
    for (int64_t first = 0; first < batch; first += piece) {
        if (first > 0) {
            BW_TRY(bw_context_wait(plan_of(descent)->context, error));
            BW_TRY(bw_progress_send(plan_of(descent)->context, &descent->progress, error));
        }
        const bw_samples samples = bw_share_from(share, start + first);
        const bw_dense_call call = {
            BW_DENSE_GRADIENT, descent->optimizer.parameters, samples,
            samples,           bw_min(piece, batch - first),  .adds = first > 0};
        BW_TRY(bw_dense_enqueue(&descent->dense, &call, error));
    }
    return BW_OK;
}

static void begin_update(bw_descent *descent)
{
    bw_optimizer *optimizer = &descent->optimizer;
    optimizer->rate = descent->options.rate / (1 + (double)optimizer->updates / HALVING_UPDATES);
    descent->latest_error = NAN;
    descent->fit.iterations++;
}

static bw_status enqueue_update(bw_descent *descent, bw_error *error)
{
    begin_update(descent);
    return bw_optimizer_enqueue(&descent->optimizer, &descent->dense.gradient, descent->batch,
                                error);
}

/* On a CPU, the launches for a small batch would take about as long as its work. */
static bw_status enqueue_as_one_launch(bw_descent *descent, int64_t count, bw_error *error)
{
    bw_dense *dense = &descent->dense;
    bw_batches *window = &descent->window;
    window->count = (int32_t)count;
    for (int64_t i = 0; i < count; i++) {
        window->blocks[i] = (int32_t)(batch_start(descent) / dense->block);
        if (i + 1 < count) {
            begin_update(descent);
            window->updates[i] =
                bw_optimizer_advance(&descent->optimizer, &dense->gradient, descent->batch);
        }
    }
    const bw_samples samples = descent->share.samples;
    const bw_dense_call call = {
        BW_DENSE_GRADIENT, descent->optimizer.parameters, samples, samples, descent->batch,
        .window = window,  .adam = &descent->optimizer};
    return bw_dense_enqueue(dense, &call, error);
}

static bw_status enqueue_all_but_last_update(bw_descent *descent, int64_t count, bw_error *error)
{
    if (by_adam(descent) && descent->dense.takes_windows && count > 1) {
        return enqueue_as_one_launch(descent, count, error);
    }
    for (int64_t i = 1; i < count; i++) {
        BW_TRY(enqueue_gradient(descent, error));
        BW_TRY(enqueue_update(descent, error));
    }
    return enqueue_gradient(descent, error);
}

/* Ending a stage waits for the device, so only the last update is timed apart. */
static bw_status run_window(bw_descent *descent, int64_t count, bw_error *error)
{
    const bw_step *dense = &descent->dense.step, *optimizer = &descent->optimizer.step;
    bw_step_begin(dense);
    BW_TRY(bw_step_end(dense, enqueue_all_but_last_update(descent, count, error), error));
    bw_step_begin(optimizer);
    BW_TRY(bw_step_end(optimizer, enqueue_update(descent, error), error));
    bw_optimizer_count(&descent->optimizer);
    return bw_optimizer_read_records(&descent->optimizer, error);
}

/* Logs the window's updates, and returns their mean error. */
static double log_window(const bw_descent *descent, int64_t count)
{
    const bw_autoencoder_options *options = &descent->options;
    const int64_t done =
        descent->fit.iterations + (options->resume ? options->resume->iterations : 0);
    double sum = 0;
    for (int64_t back = count - 1; back >= 0; back--) {
        const bw_update_record record =
            bw_optimizer_record(&descent->optimizer, descent->optimizer.updates - back);
        const bw_autoencoder_step step = {
            done - back, bw_network_error(descent->model, record.cost, 1), record.rate};
        sum += step.error;
        if (options->log) {
            options->log(options->log_user, &step);
        }
    }
    return sum / (double)count;
}

/* Adam's batches only hint at the error, so the threshold is then checked on all of the pixels. The
 * delta rule's are all of the pixels, and the device keeps its best weights. */
static bw_status judge_window(bw_descent *descent, double mean_error, bw_error *error)
{
    const bw_optimizer *optimizer = &descent->optimizer;
    const bw_update_record latest = bw_optimizer_record(optimizer, optimizer->updates);
    const double found =
        by_adam(descent) ? mean_error : bw_network_error(descent->model, latest.least_cost, 1);
    snprintf(descent->activity, sizeof descent->activity, "training (error %.2e)", found);
    if (found < descent->best_error) {
        descent->best_error = found;
        descent->best_update = optimizer->updates;
        BW_TRY(bw_plan_read(plan_of(descent),
                            by_adam(descent) ? optimizer->parameters : optimizer->state,
                            descent->best, optimizer->count, sizeof(float), error));
    }
    descent->fit.reached = found < descent->options.error;
    if (descent->fit.reached && by_adam(descent)) {
        BW_TRY(measure_latest(descent, error));
        descent->fit.reached = descent->latest_error < descent->options.error;
    }
    return BW_OK;
}

static bw_status iterate(bw_descent *descent, bw_error *error)
{
    const int64_t limit = descent->options.iterations;
    const int64_t window =
        bw_clamp(bw_dense_piece(&descent->dense) / descent->batch, 1, BW_MAX_BATCHES);
    snprintf(descent->activity, sizeof descent->activity, "training");
    while (descent->fit.iterations < limit && !descent->fit.reached) {
        descent->progress = (bw_progress){descent->activity,
                                          (double)descent->fit.iterations / (double)limit, false};
        BW_TRY(bw_progress_send(plan_of(descent)->context, &descent->progress, error));
        const int64_t count = bw_min(window, limit - descent->fit.iterations);
        BW_TRY(run_window(descent, count, error));
        BW_TRY(judge_window(descent, log_window(descent, count), error));
    }
    return BW_OK;
}

/* The model gets the latest weights, unless the best of the earlier ones does better. */
static bw_status conclude(bw_descent *descent, bw_error *error)
{
    bw_autoencoder *model = descent->model;
    BW_TRY(save_checkpoint(descent, error));
    BW_TRY(measure_latest(descent, error));
    double earlier = descent->best_error;
    if (by_adam(descent) &&
        (descent->fit.reached || descent->best_update == descent->optimizer.updates)) {
        earlier = INFINITY;
    } else if (by_adam(descent) && descent->best_update >= 0) {
        BW_TRY(bw_plan_write(plan_of(descent), descent->best_buffer, descent->best,
                             descent->optimizer.count, sizeof(float), error));
        BW_TRY(measure(descent, descent->best_buffer, &earlier, error));
    }
    const bool latest_wins = descent->latest_error <= earlier;
    bw_network_unflatten(latest_wins ? model->checkpoint->values : descent->best, model);
    model->error = latest_wins ? descent->latest_error : earlier;
    const bw_autoencoder *resumed = descent->options.resume;
    model->iterations = descent->fit.iterations + (resumed ? resumed->iterations : 0);
    descent->fit.reached = model->error < descent->options.error;
    descent->fit.model = model;
    return BW_OK;
}

bw_status bw_descent_run(bw_descent *descent, bw_error *error)
{
    descent->fit.pixels = descent->share.count;
    descent->batch = bw_min(descent->dense.size.batch, descent->share.count);
    BW_TRY(bw_share_send(&descent->share, descent->batch, error));
    find_start(descent);
    BW_TRY(load_checkpoint(descent, error));
    /* A fresh Adam first spoils trained weights. The delta rule keeps them by itself. */
    if (descent->fit.restarted && by_adam(descent)) {
        BW_TRY(measure_latest(descent, error));
        descent->best_error = descent->latest_error;
    }
    const bw_status status = iterate(descent, error);
    if (status == BW_OK || status == BW_CANCELLED) {
        BW_TRY(conclude(descent, error));
    }
    return status;
}
