#include "src/hyperspectral/train/machines.h"

#include "host/numbers.h"
#include "src/hyperspectral/train/pairs.h"
#include "src/hyperspectral/train/solver.h"
#include "src/linear/vectors.h"

#include <math.h>
#include <string.h>

enum { VOTE_BATCH = 64 };

typedef struct pair_fits {
    double *planes;    /* one for each fold, and then the final one */
    double *decisions; /* held out */
} pair_fits;

typedef struct worker {
    bw_solver *solver;
    const float **rows;
    double *products;
    int64_t held_out, right;
} worker;

struct bw_machines {
    bw_context *context;
    int32_t fold_count, pair_count, worker_count, width;
    pair_fits *pairs;
    bw_sigmoid *sigmoids;
    worker *workers;
    const bw_examples *examples; /* of the latest validation */
    double cost;
};

static double *plane_of(const bw_machines *machines, int32_t pair, int64_t fold)
{
    return machines->pairs[pair].planes + fold * (machines->width + 1);
}

static bool allocate(bw_machines *machines, const bw_examples *examples, bw_arena **arena)
{
    for (int32_t pair = 0; pair < machines->pair_count; pair++) {
        pair_fits *fits = &machines->pairs[pair];
        fits->planes = bw_arena_zeroed(
            arena, (machines->fold_count + INT64_C(1)) * (machines->width + 1), sizeof(double));
        fits->decisions = bw_arena_zeroed(arena, bw_pair_of(examples, pair).count, sizeof(double));
        if (!fits->planes || !fits->decisions) {
            return false;
        }
    }
    const int32_t capacity = bw_pair_capacity(examples);
    const int64_t products = bw_max(capacity, (int64_t)machines->pair_count * VOTE_BATCH);
    for (worker *own = machines->workers; own < machines->workers + machines->worker_count; own++) {
        own->solver = bw_solver_create(capacity, machines->width, arena);
        own->rows = bw_arena_bulk(arena, capacity, sizeof *own->rows);
        own->products = bw_arena_bulk(arena, products, sizeof *own->products);
        if (!own->solver || !own->rows || !own->products) {
            return false;
        }
    }
    return true;
}

bw_status bw_machines_create(bw_context *context, const bw_examples *examples, int32_t fold_count,
                             bw_arena **arena, bw_machines **machines, bw_error *error)
{
    bw_machines made = {.context = context, .fold_count = fold_count, .width = examples->width};
    made.pair_count = bw_pair_count(examples);
    made.worker_count =
        (int32_t)bw_min(bw_context_threads(context), (int64_t)made.pair_count * fold_count);
    made.pairs = bw_arena_zeroed(arena, made.pair_count, sizeof *made.pairs);
    made.sigmoids = bw_arena_zeroed(arena, made.pair_count, sizeof *made.sigmoids);
    made.workers = bw_arena_zeroed(arena, made.worker_count, sizeof *made.workers);
    *machines = bw_arena_copy(arena, &made, 1, sizeof made);
    if (!made.pairs || !made.sigmoids || !made.workers || !*machines ||
        !allocate(*machines, examples, arena)) {
        return BW_FAIL_MEMORY(error);
    }
    return BW_OK;
}

static bw_status run(bw_machines *machines, void (*task)(void *, int32_t, int32_t), int32_t count,
                     bw_span span, bw_error *error)
{
    const bw_tasks tasks = {task, machines, count, machines->worker_count, span, NULL};
    return bw_tasks_run(machines->context, "training", &tasks, error);
}

/* Fits the plane of `fold` to the pair's examples outside that fold. */
static void fit(const bw_machines *machines, int32_t index, int32_t fold, const worker *own)
{
    const bw_pair pair = bw_pair_of(machines->examples, index);
    bw_plane_problem problem = {.spectra = {own->rows, 0, machines->width},
                                .cost = machines->cost,
                                .weights = {pair.weights[0], pair.weights[1]}};
    for (int32_t i = 0; i < pair.count; i++) {
        const bw_example *example = bw_pair_example(&pair, i);
        if (example->fold != fold) {
            own->rows[problem.spectra.count++] = example->spectrum;
            problem.positives += i < pair.positives;
        }
    }
    bw_solver_run(own->solver, &problem, plane_of(machines, index, fold));
}

static void validate_fold(void *shared, int32_t task, int32_t worker_index)
{
    const bw_machines *machines = shared;
    const worker *own = &machines->workers[worker_index];
    const int32_t index = task / machines->fold_count, fold = task % machines->fold_count;
    const bw_pair pair = bw_pair_of(machines->examples, index);
    fit(machines, index, fold, own);

    bw_spectra judged = {own->rows, 0, machines->width};
    for (int32_t i = 0; i < pair.count; i++) {
        if (bw_is_judged_in(bw_pair_example(&pair, i), fold)) {
            judged.rows[judged.count++] = bw_pair_example(&pair, i)->spectrum;
        }
    }
    const double *plane = plane_of(machines, index, fold);
    bw_spectra_project(&judged, plane, plane[machines->width], own->products);
    for (int32_t i = 0, next = 0; i < pair.count; i++) {
        if (bw_is_judged_in(bw_pair_example(&pair, i), fold)) {
            machines->pairs[index].decisions[i] = own->products[next++];
        }
    }
}

static void calibrate_pair(void *shared, int32_t task, int32_t worker_index)
{
    (void)worker_index;
    const bw_machines *machines = shared;
    const bw_pair pair = bw_pair_of(machines->examples, task);
    machines->sigmoids[task] =
        bw_pair_calibrate(&pair, machines->pairs[task].decisions, BW_SVM_LINEAR);
}

bw_status bw_machines_validate(bw_machines *machines, const bw_examples *examples, double cost,
                               bw_span span, double *loss, bw_error *error)
{
    machines->examples = examples;
    machines->cost = cost;
    BW_TRY(run(machines, validate_fold, machines->pair_count * machines->fold_count, span, error));
    BW_TRY(run(machines, calibrate_pair, machines->pair_count, (bw_span){span.to, span.to}, error));
    *loss = 0;
    for (int32_t i = 0; i < machines->pair_count; i++) {
        *loss += machines->sigmoids[i].loss;
    }
    return BW_OK;
}

/* How many of a batch from one fold and class win the vote. */
static int32_t count_winners(const bw_machines *machines, const bw_spectra *batch, int32_t fold,
                             int32_t class_index, double *decisions)
{
    for (int32_t pair = 0; pair < machines->pair_count; pair++) {
        const double *plane = plane_of(machines, pair, fold);
        bw_spectra_project(batch, plane, plane[machines->width],
                           decisions + (int64_t)pair * VOTE_BATCH);
    }
    int32_t winners = 0;
    for (int32_t i = 0; i < batch->count; i++) {
        winners += bw_pairs_vote(machines->examples->class_count, machines->sigmoids, decisions + i,
                                 VOTE_BATCH) == class_index;
    }
    return winners;
}

static void vote(void *shared, int32_t task, int32_t worker_index)
{
    const bw_machines *machines = shared;
    const bw_examples *examples = machines->examples;
    worker *own = &machines->workers[worker_index];
    const int32_t class_index = task / machines->fold_count, fold = task % machines->fold_count;
    const int32_t end = examples->class_start[class_index + 1];
    bw_spectra batch = {own->rows, 0, machines->width};
    for (int32_t i = examples->class_start[class_index]; i < end; i++) {
        if (examples->items[i].fold == fold) {
            batch.rows[batch.count++] = examples->items[i].spectrum;
        }
        if (batch.count == VOTE_BATCH || i == end - 1) {
            own->right += count_winners(machines, &batch, fold, class_index, own->products);
            own->held_out += batch.count;
            batch.count = 0;
        }
    }
}

bw_status bw_machines_accuracy(bw_machines *machines, bw_span span, double *accuracy,
                               bw_error *error)
{
    BW_TRY(
        run(machines, vote, machines->examples->class_count * machines->fold_count, span, error));
    int64_t right = 0, held_out = 0;
    for (worker *own = machines->workers; own < machines->workers + machines->worker_count; own++) {
        right += own->right;
        held_out += own->held_out;
        own->right = own->held_out = 0;
    }
    *accuracy = held_out ? (double)right / (double)held_out : NAN;
    return BW_OK;
}

static void finish_pair(void *shared, int32_t task, int32_t worker_index)
{
    const bw_machines *machines = shared;
    /* The mean of the folds' planes is already close. */
    double *plane = plane_of(machines, task, machines->fold_count);
    memset(plane, 0, (size_t)(machines->width + 1) * sizeof *plane);
    for (int32_t fold = 0; fold < machines->fold_count; fold++) {
        bw_add_scaled(plane, 1.0 / machines->fold_count, plane_of(machines, task, fold),
                      machines->width + 1);
    }
    fit(machines, task, machines->fold_count, &machines->workers[worker_index]);
}

bw_status bw_machines_finish(bw_machines *machines, bw_span span, bw_model *model, bw_error *error)
{
    BW_TRY(run(machines, finish_pair, machines->pair_count, span, error));
    for (int64_t i = 0; i < machines->pair_count; i++) {
        const double *plane = plane_of(machines, (int32_t)i, machines->fold_count);
        memcpy(model->weights + i * model->band_count, plane,
               (size_t)model->band_count * sizeof *plane);
        model->rho[i] = -plane[machines->width];
        model->prob_a[i] = machines->sigmoids[i].a;
        model->prob_b[i] = machines->sigmoids[i].b;
    }
    model->has_probabilities = true;
    model->cost = machines->cost;
    return BW_OK;
}
