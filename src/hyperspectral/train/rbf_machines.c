#include "src/hyperspectral/train/rbf_machines.h"

#include "host/numbers.h"
#include "src/hyperspectral/train/dual.h"
#include "src/hyperspectral/train/rbf_kernel.h"

#include <math.h>

enum { VOTE_BATCH = 64 };

typedef struct worker {
    bw_dual *dual;
    float *values;
    double *decisions;
    int64_t held_out, right;
} worker;

/* A machine for every pair in each of `folds` folds from `first_fold` on. */
typedef struct machines {
    const bw_rbf_setting *setting;
    const bw_examples *examples;
    int32_t first_fold, folds, worker_count;
    bw_arena *arena;
    worker *workers;
    bw_solution *solutions; /* by pair, then fold */
    atomic_bool stop;

    bw_sigmoid *sigmoids;
    bw_spectra spectra; /* of all examples */
    float *squares;
} machines;

static bool allocate(machines *job)
{
    const bw_examples *examples = job->examples;
    const int32_t count = bw_pair_count(examples) * job->folds;
    job->worker_count = (int32_t)bw_min(bw_context_threads(job->setting->context), count);
    job->workers = bw_arena_zeroed(&job->arena, job->worker_count, sizeof *job->workers);
    job->solutions = bw_arena_zeroed(&job->arena, count, sizeof *job->solutions);
    bool made = job->workers && job->solutions;
    for (int32_t i = 0; made && i < job->worker_count; i++) {
        worker *own = &job->workers[i];
        own->dual = bw_dual_create(examples, &job->stop, &job->arena);
        own->values = bw_arena_zeroed(&job->arena, examples->count, sizeof(float));
        own->decisions =
            bw_arena_zeroed(&job->arena, bw_max(examples->count, count), sizeof(double));
        made = own->dual && own->values && own->decisions;
    }
    for (int32_t i = 0; made && i < count; i++) {
        made = bw_solution_create(&job->solutions[i], bw_pair_of(examples, i / job->folds).count,
                                  &job->arena);
    }
    return made;
}

static void solve(void *shared, int32_t task, int32_t worker_index)
{
    const machines *job = shared;
    bw_dual *dual = job->workers[worker_index].dual;
    const bw_pair pair = bw_pair_of(job->examples, task / job->folds);
    bw_dual_begin(dual, &pair, job->setting->gamma);
    bw_dual_clear(dual, &job->solutions[task]);
    bw_dual_solve(dual, job->first_fold + task % job->folds, job->setting->cost,
                  &job->solutions[task]);
}

static bw_status solve_all(machines *job, bw_span span, bw_error *error)
{
    if (!allocate(job)) {
        return BW_FAIL_MEMORY(error);
    }
    const bw_tasks tasks = {
        solve, job, bw_pair_count(job->examples) * job->folds, job->worker_count, span, &job->stop};
    return bw_tasks_run(job->setting->context, "training", &tasks, error);
}

static bool wins_vote(const machines *job, const bw_example *example, int32_t class_index,
                      const worker *own)
{
    const bw_examples *examples = job->examples;
    bw_rbf_values(&job->spectra, job->squares, example->spectrum, job->setting->gamma, own->values);
    for (int32_t index = 0; index < bw_pair_count(examples); index++) {
        const bw_pair pair = bw_pair_of(examples, index);
        const bw_solution *solution = &job->solutions[index * job->folds + example->fold];
        double decision = solution->bias;
        for (int32_t i = 0; i < pair.count; i++) {
            decision += solution->coefficients[i] * own->values[bw_pair_place(&pair, i)];
        }
        own->decisions[index] = decision;
    }
    return bw_pairs_vote(examples->class_count, job->sigmoids, own->decisions, 1) == class_index;
}

static void vote(void *shared, int32_t task, int32_t worker_index)
{
    const machines *job = shared;
    const bw_examples *examples = job->examples;
    worker *own = &job->workers[worker_index];
    const int64_t end = bw_min((task + INT64_C(1)) * VOTE_BATCH, examples->count);
    for (int32_t i = task * VOTE_BATCH, class_index = 0; i < end; i++) {
        while (i >= examples->class_start[class_index + 1]) {
            class_index++;
        }
        if (examples->items[i].fold != BW_NEVER_HELD_OUT) {
            own->held_out++;
            own->right += wins_vote(job, &examples->items[i], class_index, own);
        }
    }
}

static bw_status count_right(machines *job, bw_span span, double *accuracy, bw_error *error)
{
    const bw_examples *examples = job->examples;
    job->spectra = (bw_spectra){bw_arena_zeroed(&job->arena, examples->count, sizeof(float *)),
                                examples->count, examples->width};
    job->squares = bw_arena_zeroed(&job->arena, examples->count, sizeof(float));
    if (!job->spectra.rows || !job->squares) {
        return BW_FAIL_MEMORY(error);
    }
    for (int32_t i = 0; i < examples->count; i++) {
        job->spectra.rows[i] = examples->items[i].spectrum;
        job->squares[i] = bw_spectrum_square(examples->items[i].spectrum, examples->width);
    }
    const bw_tasks tasks = {
        vote, job, (int32_t)bw_divide_up(examples->count, VOTE_BATCH), job->worker_count,
        span, NULL};
    BW_TRY(bw_tasks_run(job->setting->context, "training", &tasks, error));
    int64_t right = 0, held_out = 0;
    for (int32_t i = 0; i < job->worker_count; i++) {
        right += job->workers[i].right;
        held_out += job->workers[i].held_out;
    }
    *accuracy = held_out ? (double)right / (double)held_out : NAN;
    return BW_OK;
}

static bw_status calibrate(machines *job, bw_span span, bw_model *model, double *accuracy,
                           bw_error *error)
{
    const double middle = 0.2 * span.from + 0.8 * span.to;
    BW_TRY(solve_all(job, (bw_span){span.from, middle}, error));
    job->sigmoids =
        bw_arena_zeroed(&job->arena, bw_pair_count(job->examples), sizeof *job->sigmoids);
    if (!job->sigmoids) {
        return BW_FAIL_MEMORY(error);
    }
    double *decisions = job->workers[0].decisions;
    for (int32_t index = 0; index < bw_pair_count(job->examples); index++) {
        const bw_pair pair = bw_pair_of(job->examples, index);
        for (int32_t fold = 0; fold < job->folds; fold++) {
            bw_solution_judge(&job->solutions[index * job->folds + fold], &pair, fold, decisions);
        }
        job->sigmoids[index] = bw_pair_calibrate(&pair, decisions, BW_SVM_RBF);
        model->prob_a[index] = job->sigmoids[index].a;
        model->prob_b[index] = job->sigmoids[index].b;
    }
    model->has_probabilities = true;
    return count_right(job, (bw_span){middle, span.to}, accuracy, error);
}

bw_status bw_rbf_calibrate(const bw_rbf_setting *setting, const bw_examples *sample, bw_span span,
                           bw_model *model, double *accuracy, bw_error *error)
{
    machines job = {.setting = setting, .examples = sample, .folds = setting->fold_count};
    const bw_status status = calibrate(&job, span, model, accuracy, error);
    bw_arena_release(&job.arena);
    return status;
}

/* Gives each example that some pair needs its row in the model, and the others -1. */
static void number_vectors(const machines *job, int32_t *rows, int32_t *class_vectors)
{
    const bw_examples *examples = job->examples;
    for (int32_t index = 0; index < bw_pair_count(examples); index++) {
        const bw_pair pair = bw_pair_of(examples, index);
        for (int32_t i = 0; i < pair.count; i++) {
            rows[bw_pair_place(&pair, i)] |= job->solutions[index].coefficients[i] != 0;
        }
    }
    for (int32_t own = 0, next = 0; own < examples->class_count; own++) {
        for (int32_t i = examples->class_start[own]; i < examples->class_start[own + 1]; i++) {
            class_vectors[own] += rows[i];
            rows[i] = rows[i] ? next++ : -1;
        }
    }
}

/* A band that was constant in training gets a scale of 0, or it would count in every distance. */
static void copy_vectors(const bw_examples *examples, const int32_t *rows, bw_model *model)
{
    bool varies[BW_MAX_BANDS] = {false};
    for (int32_t i = 0; i < examples->count; i++) {
        for (int32_t band = 0; band < model->band_count; band++) {
            const float value = examples->items[i].spectrum[band];
            varies[band] |= value != 0;
            if (rows[i] >= 0) {
                model->vectors[(int64_t)rows[i] * model->band_count + band] = value;
            }
        }
    }
    for (int32_t band = 0; band < model->band_count; band++) {
        model->scale[band] *= varies[band];
    }
}

static bw_status fit(machines *job, bw_span span, bw_model *model, bw_error *error)
{
    const bw_examples *examples = job->examples;
    BW_TRY(solve_all(job, span, error));
    int32_t class_vectors[BW_MAX_CLASSES] = {0};
    int32_t *rows = bw_arena_zeroed(&job->arena, examples->count, sizeof *rows);
    if (!rows) {
        return BW_FAIL_MEMORY(error);
    }
    number_vectors(job, rows, class_vectors);
    BW_TRY(bw_model_set_kernel(model, BW_SVM_RBF, class_vectors, error));
    copy_vectors(examples, rows, model);
    for (int32_t index = 0; index < bw_pair_count(examples); index++) {
        const bw_pair pair = bw_pair_of(examples, index);
        for (int32_t i = 0; i < pair.count; i++) {
            const int64_t row = rows[bw_pair_place(&pair, i)];
            const int32_t rival = i < pair.positives ? pair.classes[1] - 1 : pair.classes[0];
            if (row >= 0) {
                model->coefficients[row * (examples->class_count - 1) + rival] =
                    job->solutions[index].coefficients[i];
            }
        }
        model->rho[index] = -job->solutions[index].bias;
    }
    model->cost = job->setting->cost;
    model->gamma = job->setting->gamma;
    return BW_OK;
}

bw_status bw_rbf_fit(const bw_rbf_setting *setting, const bw_examples *examples, bw_span span,
                     bw_model *model, bw_error *error)
{
    /* No example is in the fold after the last. */
    machines job = {
        .setting = setting, .examples = examples, .first_fold = setting->fold_count, .folds = 1};
    const bw_status status = fit(&job, span, model, error);
    bw_arena_release(&job.arena);
    return status;
}
