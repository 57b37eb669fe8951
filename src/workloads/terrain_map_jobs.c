/* Terrain classification as the tuner and the benchmark run it, on synthetic images. */
#include "host/numbers.h"
#include "src/models/terrain.h"
#include "src/workloads/agreement.h"
#include "src/workloads/workload.h"

#include <bandwise/terrain_maps.h>

enum { CHANNELS = 3, CLASSES = 6, MINIATURE_CELLS = 48 };

typedef struct image_recipe {
    int32_t side, stride;
} image_recipe;

/* One channel of each pixel is bright, and the model's class is the number of that channel. */
typedef struct overhead {
    bw_raster image;
    bw_terrain_model *model;
    int32_t stride;
} overhead;

typedef struct mapping {
    const overhead *input;
    bw_raster image; /* a view */
    bw_terrain_mapper *mapper;
    bw_terrain_maps maps;
} mapping;

static void destroy_overhead(void *input)
{
    overhead *made = input;
    if (made) {
        bw_raster_release(&made->image);
        bw_terrain_model_destroy(made->model);
        free(made);
    }
}

/* Among random weights, strong ones carry each channel of the centre pixel to an output. */
static void lay_paths(bw_terrain_model *model)
{
    for (bw_terrain_layer *layer = model->layers; layer < model->layers + BW_TERRAIN_LAYERS;
         layer++) {
        const int64_t fan_in = bw_terrain_fan_in(layer), area = fan_in / layer->inputs;
        for (int64_t i = 0; i < layer->outputs * fan_in; i++) {
            layer->weights[i] *= 0.05F;
        }
        for (int64_t channel = 0; channel < CHANNELS; channel++) {
            layer->weights[channel * (fan_in + area) + area / 2] = 1;
        }
    }
    for (int32_t channel = 0; channel < CHANNELS; channel++) {
        model->centre[channel] = 128;
        model->scale[channel] = 1.0F / 96;
    }
}

static bw_status create_overhead(const void *description, uint64_t seed, void **input,
                                 bw_error *error)
{
    const image_recipe *recipe = description;
    overhead *made = calloc(1, sizeof *made);
    bw_terrain_sizes sizes = bw_terrain_default_sizes();
    sizes.classes = CLASSES;
    bw_status status =
        made ? bw_terrain_model_create(&sizes, seed, &made->model, error) : BW_FAIL_MEMORY(error);
    if (status == BW_OK) {
        status = bw_raster_create(BW_UINT8, recipe->side, recipe->side, CHANNELS, BW_BIP,
                                  &made->image, error);
    }
    if (status != BW_OK) {
        destroy_overhead(made);
        return status;
    }
    made->stride = recipe->stride;
    lay_paths(made->model);
    uint8_t *samples = made->image.data;
    for (int64_t pixel = 0; pixel < (int64_t)recipe->side * recipe->side; pixel++) {
        const uint64_t drawn = bw_random_next(&seed);
        for (uint64_t channel = 0; channel < CHANNELS; channel++) {
            *samples++ = (uint8_t)((drawn % CHANNELS == channel ? 224 : 0) +
                                   (drawn >> 8 * (channel + 1)) % 32);
        }
    }
    *input = made;
    return BW_OK;
}

static bw_status create_mapping(bw_context *context, const void *unused, const void *input,
                                bool miniature, void **made, bw_error *error)
{
    (void)unused;
    mapping *plan = *made = calloc(1, sizeof *plan);
    if (!plan) {
        return BW_FAIL_MEMORY(error);
    }
    plan->input = input;
    plan->image = plan->input->image;
    bw_terrain_map_options options = bw_terrain_map_defaults();
    options.stride = plan->input->stride;
    options.probabilities = true;
    if (miniature) {
        plan->image.rows = plan->image.columns =
            bw_min(plan->image.rows, (int64_t)MINIATURE_CELLS * options.stride);
    }
    BW_TRY(bw_terrain_mapper_create(context, plan->input->model, &plan->image, &options,
                                    &plan->mapper, error));
    return bw_terrain_maps_create(plan->mapper, &plan->image, &plan->maps, error);
}

static bw_status run_mapping(void *made, bw_error *error)
{
    mapping *plan = made;
    return bw_terrain_mapper_run(plan->mapper, &plan->image, &plan->maps, error);
}

static int64_t count_patterns(const void *made)
{
    const bw_raster *map = &((const mapping *)made)->maps.classes;
    return map->rows * map->columns;
}

static bw_status check_probabilities(const void *made, const void *reference, bw_error *error)
{
    const mapping *plan = made, *other = reference;
    return bw_check_agreement("the probabilities", &plan->maps.probabilities,
                              &other->maps.probabilities, (bw_tolerance){.difference = 1e-4},
                              error);
}

static bw_status verify_brightest(const void *made, bw_error *error)
{
    const mapping *plan = made;
    const bw_raster *map = &plan->maps.classes;
    const uint8_t *labels = map->data, *samples = plan->image.data;
    for (int64_t cell = 0; cell < map->rows * map->columns; cell++) {
        const uint8_t *pixel = samples + (cell / map->columns * plan->image.row_stride +
                                          cell % map->columns * CHANNELS) *
                                             plan->input->stride;
        if (labels[cell] < 1 || labels[cell] > CHANNELS || pixel[labels[cell] - 1] < 128) {
            return BW_FAIL(error, BW_ERROR_DATA, "a pixel's class is not its brightest channel");
        }
    }
    return BW_OK;
}

static void destroy_mapping(void *made)
{
    mapping *plan = made;
    bw_terrain_mapper_destroy(plan->mapper);
    bw_terrain_maps_release(&plan->maps);
    free(plan);
}

static const bw_tune_job classify = {.name = "terrain",
                                     .form = "classify",
                                     .unit = "pattern",
                                     .create = create_mapping,
                                     .run = run_mapping,
                                     .items = count_patterns,
                                     .check = check_probabilities,
                                     .verify = verify_brightest,
                                     .destroy = destroy_mapping};
static const bw_tune_job *const jobs[] = {&classify, NULL};

// clang-format off
#define IMAGE(use, side, stride)                                                                   \
    .name = #side " x " #side " image, stride " #stride, .series = "image, stride " #stride,       \
    .bench = (use), .jobs = jobs, .create_input = create_overhead,                                 \
    .destroy_input = destroy_overhead, .recipe = &(const image_recipe){side, stride}
// clang-format on

const bw_workload bw_terrain_map_workloads[] = {
    {IMAGE(BW_BENCH_MAIN, 128, 1), .rare = true},
    {IMAGE(BW_BENCH_SIZE, 256, 1), .untuned = true},
    {IMAGE(BW_BENCH_SIZE, 384, 1), .untuned = true},
    {IMAGE(BW_BENCH_SIZE, 512, 1), .untuned = true},
    {IMAGE(BW_BENCH_SIZE, 640, 1), .untuned = true},
    {IMAGE(BW_BENCH_LATENCY, 1, 1), .untuned = true},
    {IMAGE(BW_BENCH_FULL, 2000, 4), .untuned = true},
    {0},
};
