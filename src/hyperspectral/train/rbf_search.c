/* A task takes one pair at one gamma up through the costs, so that its folds and costs share their
 * kernel values and each solve starts from the one before. */
#include "src/hyperspectral/train/rbf_search.h"

#include "host/numbers.h"
#include "src/hyperspectral/train/dual.h"

#include <math.h>

/* Gamma times the number of bands goes from 1/64 to 4 in steps of 2, and C from 1 to 16384 in steps
 * of 4. */
enum { GAMMAS = 9, COSTS = 8 };
static const double LEAST_GAMMA = 1.0 / 64;
/* A pair stops once its loss is this far above its best, since higher costs only take longer. */
static const double HOPELESS = 1.15;

typedef struct worker {
    bw_dual *dual;
    bw_solution solutions[BW_MAX_FOLDS];
    double *decisions;
} worker;

typedef struct search {
    const bw_examples *sample;
    int32_t fold_count, gamma_count, cost_count;
    double gammas[GAMMAS], costs[COSTS];
    worker *workers;
    double (*losses)[COSTS]; /* by pair, then gamma */
    atomic_bool stop;
} search;

static double held_out_loss(const search *job, const bw_pair *pair, double cost, worker *own)
{
    for (int32_t fold = 0; fold < job->fold_count; fold++) {
        bw_dual_solve(own->dual, fold, cost, &own->solutions[fold]);
        bw_solution_judge(&own->solutions[fold], pair, fold, own->decisions);
    }
    return bw_pair_calibrate(pair, own->decisions, BW_SVM_RBF).loss;
}

static void climb(void *shared, int32_t task, int32_t worker_index)
{
    const search *job = shared;
    worker *own = &job->workers[worker_index];
    const bw_pair pair = bw_pair_of(job->sample, task / job->gamma_count);
    bw_dual_begin(own->dual, &pair, job->gammas[task % job->gamma_count]);
    for (int32_t fold = 0; fold < job->fold_count; fold++) {
        bw_dual_clear(own->dual, &own->solutions[fold]);
    }
    double best = INFINITY, *losses = job->losses[task];
    for (int32_t step = 0; step < job->cost_count; step++) {
        const bool hopeless = step > 0 && losses[step - 1] > HOPELESS * best;
        losses[step] =
            hopeless ? losses[step - 1] : held_out_loss(job, &pair, job->costs[step], own);
        best = fmin(best, losses[step]);
    }
}

static bool allocate(search *job, int32_t worker_count, bw_arena **arena)
{
    const int32_t capacity = bw_pair_capacity(job->sample);
    job->workers = bw_arena_zeroed(arena, worker_count, sizeof *job->workers);
    job->losses =
        bw_arena_zeroed(arena, (int64_t)bw_pair_count(job->sample) * GAMMAS, sizeof *job->losses);
    bool made = job->workers && job->losses;
    for (int32_t i = 0; made && i < worker_count; i++) {
        worker *own = &job->workers[i];
        own->dual = bw_dual_create(job->sample, &job->stop, arena);
        own->decisions = bw_arena_zeroed(arena, capacity, sizeof(double));
        made = own->dual && own->decisions;
        for (int32_t fold = 0; made && fold < job->fold_count; fold++) {
            made = bw_solution_create(&own->solutions[fold], capacity, arena);
        }
    }
    return made;
}

static double total_loss(const search *job, int32_t gamma, int32_t cost)
{
    double total = 0;
    for (int32_t pair = 0; pair < bw_pair_count(job->sample); pair++) {
        total += job->losses[pair * job->gamma_count + gamma][cost];
    }
    return total;
}

/* Of the gammas that are as good as the best within the noise, the highest is taken, and likewise
 * the cost after its best one: a filter averages away a model's variance, but not its bias. */
static void choose(const search *job, bw_rbf_setting *setting)
{
    const double noise = 1 / sqrt(job->sample->count);
    double least = INFINITY;
    for (int32_t gamma = 0; gamma < job->gamma_count; gamma++) {
        int32_t best = 0;
        for (int32_t cost = 1; cost < job->cost_count; cost++) {
            best = total_loss(job, gamma, cost) < total_loss(job, gamma, best) ? cost : best;
        }
        const double loss = total_loss(job, gamma, best);
        least = fmin(least, loss);
        if (loss <= (1 + noise) * least) {
            const bool raise = best + 1 < job->cost_count &&
                               total_loss(job, gamma, best + 1) <= (1 + noise) * loss;
            setting->gamma = job->gammas[gamma];
            setting->cost = job->costs[best + raise];
        }
    }
}

bw_status bw_rbf_search(bw_rbf_setting *setting, const bw_examples *sample, int32_t bands,
                        bw_span span, bw_error *error)
{
    search job = {.sample = sample,
                  .fold_count = setting->fold_count,
                  .gamma_count = setting->gamma > 0 ? 1 : GAMMAS,
                  .cost_count = setting->cost > 0 ? 1 : COSTS};
    if (job.gamma_count * job.cost_count == 1) {
        return BW_OK;
    }
    for (int32_t i = 0; i < job.gamma_count; i++) {
        job.gammas[i] = setting->gamma > 0 ? setting->gamma : ldexp(LEAST_GAMMA, i) / bands;
    }
    for (int32_t i = 0; i < job.cost_count; i++) {
        job.costs[i] = setting->cost > 0 ? setting->cost : ldexp(1, 2 * i);
    }
    const int32_t count = bw_pair_count(sample) * job.gamma_count;
    const int32_t workers = (int32_t)bw_min(bw_context_threads(setting->context), count);
    const bw_tasks tasks = {climb, &job, count, workers, span, &job.stop};
    bw_arena *arena = NULL;
    const bw_status status = allocate(&job, workers, &arena)
                                 ? bw_tasks_run(setting->context, "training", &tasks, error)
                                 : BW_FAIL_MEMORY(error);
    if (status == BW_OK) {
        choose(&job, setting);
    }
    bw_arena_release(&arena);
    return status;
}
