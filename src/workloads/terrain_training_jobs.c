/* Training the terrain network, as the tuner and the benchmark run it. */
#include "host/numbers.h"
#include "src/workloads/workload.h"

#include <bandwise/terrain_train.h>

#include <math.h>

/* Each class is a field in which one channel is bright. */
enum { CLASSES = 3, SIDE = 60, COLUMNS = CLASSES * SIDE, BATCH = 64, ENOUGH_PATTERNS = 512 };

typedef struct fields {
    uint8_t values[SIDE * COLUMNS * CLASSES], classes[SIDE * COLUMNS];
    bw_raster image, labels;
    int32_t patterns;
} fields;

static bw_status create_fields(const void *patterns, uint64_t seed, void **input, bw_error *error)
{
    fields *made = *input = malloc(sizeof *made);
    if (!made) {
        return BW_FAIL_MEMORY(error);
    }
    for (int32_t i = 0; i < BW_COUNT(made->values); i++) {
        const int32_t field = i / CLASSES % COLUMNS / SIDE;
        made->values[i] =
            (uint8_t)(bw_random_next(&seed) % 128 + (i % CLASSES == field ? 128U : 0U));
        made->classes[i / CLASSES] = (uint8_t)(field + 1);
    }
    made->image = bw_raster_view(made->values, BW_UINT8, SIDE, COLUMNS, CLASSES, BW_BIP);
    made->labels = bw_raster_view(made->classes, BW_UINT8, SIDE, COLUMNS, 1, BW_BIP);
    made->patterns = *(const int32_t *)patterns;
    return BW_OK;
}

static bw_status create_trainer(bw_context *context, const void *unused, const void *input,
                                bool miniature, void **plan, bw_error *error)
{
    (void)unused;
    const fields *made = input;
    bw_terrain_train_options options = bw_terrain_train_defaults();
    options.patterns = (int32_t)bw_min(made->patterns, miniature ? ENOUGH_PATTERNS : INT32_MAX);
    options.batch = (int32_t)bw_min(made->patterns, BATCH);
    bw_terrain_trainer *trainer = NULL;
    const bw_status status = bw_terrain_trainer_create(
        context, &(bw_scene){&made->image, &made->labels, NULL}, 1, &options, &trainer, error);
    *plan = trainer;
    return status;
}

static bw_status train(void *plan, bw_error *error)
{
    return bw_terrain_trainer_run(plan, error);
}

static int64_t count_patterns(const void *plan)
{
    return bw_terrain_trainer_fit(plan)->patterns;
}

/* Adam magnifies the rounding of gradients near 0, so later costs drift apart a little. */
static bw_status check_costs(const void *plan, const void *reference, bw_error *error)
{
    const bw_terrain_fit *own = bw_terrain_trainer_fit(plan),
                         *other = bw_terrain_trainer_fit(reference);
    return fabs(own->first_cost / other->first_cost - 1) <= 1e-4 &&
                   fabs(own->last_cost / other->last_cost - 1) <= 1e-2
               ? BW_OK
               : BW_FAIL(error, BW_ERROR_DATA, "the costs of training differ");
}

/* A single step can't be expected to learn the fields. */
static bw_status verify_learnt(const void *plan, bw_error *error)
{
    const bw_terrain_fit *fit = bw_terrain_trainer_fit(plan);
    return (fit->patterns < ENOUGH_PATTERNS ? fit->first_cost > 0 : fit->accuracy > 0.8)
               ? BW_OK
               : BW_FAIL(error, BW_ERROR_DATA, "the network has not learnt the fields' colours");
}

static void destroy_trainer(void *plan)
{
    bw_terrain_trainer_destroy(plan);
}

static const bw_tune_job training = {.name = "terrain",
                                     .form = "train",
                                     .unit = "pattern",
                                     .create = create_trainer,
                                     .run = train,
                                     .items = count_patterns,
                                     .check = check_costs,
                                     .verify = verify_learnt,
                                     .destroy = destroy_trainer};
static const bw_tune_job *const jobs[] = {&training, NULL};

// clang-format off
#define PATTERNS(use, count)                                                                       \
    .name = #count " training patterns", .bench = (use), .jobs = jobs,                             \
    .create_input = create_fields, .destroy_input = free, .recipe = &(const int32_t){count}
#define BATCHES(use, count) PATTERNS(use, count), .series = "training in batches of 64"
// clang-format on

const bw_workload bw_terrain_training_workloads[] = {
    {BATCHES(BW_BENCH_MAIN, 1024), .rare = true},
    {BATCHES(BW_BENCH_SIZE, 512), .untuned = true},
    {BATCHES(BW_BENCH_SIZE, 2048), .untuned = true},
    {BATCHES(BW_BENCH_SIZE, 4096), .untuned = true},
    {BATCHES(BW_BENCH_SIZE, 8192), .untuned = true},
    {PATTERNS(BW_BENCH_LATENCY, 1), .untuned = true},
    {0},
};
