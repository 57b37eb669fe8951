#include "src/ops/terrain/variants.h"

#include "host/context.h"
#include "src/ops/list.h"

#include <string.h>

_Static_assert(BW_PATTERN_SIDE == BW_TERRAIN_PATTERN && BW_KERNEL_SIDE == BW_TERRAIN_KERNEL,
               "the kernels have another network");

bool bw_terrain_reads_textures(const bw_terrain *terrain)
{
    return strstr(terrain->step.variant->name, "-texture") != NULL;
}

int64_t bw_terrain_pattern_work(const bw_terrain_sizes *sizes)
{
    const int64_t first = (int64_t)BW_TERRAIN_FIRST_SIDE * BW_TERRAIN_FIRST_SIDE * sizes->channels;
    const int64_t second =
        (int64_t)BW_TERRAIN_SECOND_SIDE * BW_TERRAIN_SECOND_SIDE * sizes->second_maps;
    return ((first + second) * sizes->first_maps + (int64_t)sizes->second_maps * sizes->hidden) *
               BW_KERNEL_SIDE * BW_KERNEL_SIDE +
           (int64_t)sizes->hidden * sizes->classes;
}

int64_t bw_terrain_shared_work(const bw_terrain *terrain)
{
    const bw_terrain_sizes *sizes = &terrain->sizes;
    const int64_t spacing = bw_terrain_spacing(terrain->stride);
    if (!bw_terrain_overlaps(terrain->stride)) {
        return bw_terrain_pattern_work(sizes);
    }
    enum { TAPS = BW_KERNEL_SIDE * BW_KERNEL_SIDE, WINOGRAD_TAPS = 4, FIRST_PLACES = 4 };
    return spacing * spacing * TAPS * sizes->first_maps *
               (FIRST_PLACES * sizes->channels + sizes->second_maps) +
           (int64_t)sizes->hidden *
               ((spacing == 1 ? WINOGRAD_TAPS : TAPS) * sizes->second_maps + sizes->classes);
}

static bool has_textures(const bw_step *step)
{
    const bw_context *context = step->plan->context;
    return context->backend->has_images(context->device);
}

/* Fewer patterns are done one by one in the time that the smallest patch of shared work takes. */
static bool sharing_pays(const bw_step *step)
{
    enum { LEAST_PATTERNS = 100 };
    const bw_terrain *terrain = (const bw_terrain *)step;
    return bw_terrain_overlaps(terrain->stride) &&
           terrain->rows * terrain->columns >= LEAST_PATTERNS;
}

// clang-format off
#define BY_PATCHES .runs_on = BW_CPU, .prepare = bw_terrain_prepare_patches, \
    .launch = bw_terrain_launch_patches, .tunables = {{"MOST_LANES", {16, 8}}}
#define BY_TASKS .runs_on = BW_GPU, .prepare = bw_terrain_prepare_task, \
    .launch = bw_terrain_launch_task, .tunables = {{"GROUP", {64}}}
#define BY_LAYERS .prepare = bw_terrain_prepare_layers, .launch = bw_terrain_launch_layers
#define BY_GPU_LAYERS .runs_on = BW_GPU, BY_LAYERS, \
    .tunables = {{"GROUP", {128}}, {"PLACES", {4, 2}}}

static const bw_variant variants[] = {
    {"dense-small", BW_DENSE, .runs_on = BW_CPU, .default_on = BW_CPU,
     .suits = bw_terrain_suits_units, .default_for = bw_terrain_units_pay,
     .prepare = bw_terrain_prepare_units, .launch = bw_terrain_launch_units,
     .tunables = {{"MOST_LANES", {16, 8}}}},
    {"dense", BW_DENSE, BY_PATCHES, .default_on = BW_CPU, .default_for = sharing_pays},
    {"dense", BW_DENSE, BY_GPU_LAYERS, .default_on = BW_GPU, .default_for = sharing_pays},
    {"task", BW_TASK, BY_PATCHES, .default_on = BW_CPU},
    {"task", BW_TASK, BY_TASKS},
    {"task-texture", BW_TASK, BY_TASKS, .suits = has_textures},
    {"data", BW_DATA, .runs_on = BW_CPU, BY_LAYERS, .tunables = {{"MOST_LANES", {16}}}},
    {"data", BW_DATA, BY_GPU_LAYERS, .default_on = BW_GPU},
    {"data-texture", BW_DATA, BY_GPU_LAYERS, .suits = has_textures},
    {"blas", BW_BLAS, .runs_on = BW_ANY, BY_LAYERS},
    {"blas-texture", BW_BLAS, .runs_on = BW_GPU, BY_LAYERS, .suits = has_textures},
};
// clang-format on

static bw_shape shape(const bw_step *step)
{
    const bw_terrain *terrain = (const bw_terrain *)step;
    return (bw_shape){{{"patterns", terrain->rows * terrain->columns},
                       {"spacing", bw_terrain_spacing(terrain->stride)},
                       {"multiplications", bw_terrain_pattern_work(&terrain->sizes)}}};
}

const bw_operation bw_terrain_operation = {"terrain", variants, BW_COUNT(variants), shape};

static bw_status prepare_scaling(bw_terrain *terrain, const bw_terrain_model *model,
                                 bw_error *error)
{
    bw_cube *cube = terrain->cube;
    double centre[BW_TERRAIN_MAX_CHANNELS] = {0};
    for (int32_t i = 0; i < model->sizes.channels; i++) {
        centre[i] = model->centre[i];
    }
    BW_TRY(bw_cube_centre(cube, centre, error));
    terrain->piece =
        (bw_terrain_piece){.image_rows = cube->layout.rows, .image_columns = cube->layout.columns};
    for (int32_t i = 0; i < model->sizes.channels; i++) {
        terrain->piece.scale[i] = model->scale[i];
        terrain->piece.shift[i] = (float)((cube->centre[i] - centre[i]) * model->scale[i]);
    }
    return BW_OK;
}

enum { THRESHOLD, LOWER_SLOPE, UPPER_SLOPE, WEIGHT };

bw_status bw_terrain_create(bw_terrain *terrain, bw_cube *cube, const bw_terrain_model *model,
                            int32_t stride, bw_error *error)
{
    *terrain = (bw_terrain){.cube = cube,
                            .model = model,
                            .sizes = model->sizes,
                            .stride = stride,
                            .rows = bw_divide_up(cube->layout.rows, stride),
                            .columns = bw_divide_up(cube->layout.columns, stride)};
    for (int32_t i = 0; i < model->sizes.classes; i++) {
        float *terms = terrain->class_terms[i];
        terms[THRESHOLD] = model->thresholds[i];
        terms[LOWER_SLOPE] = 0.5f / (1 + terms[THRESHOLD]);
        terms[UPPER_SLOPE] = 0.5f / (1 - terms[THRESHOLD]);
    }
    bw_plan *plan = cube->source.plan;
    BW_TRY(bw_plan_table(plan, terrain->class_terms, model->sizes.classes,
                         sizeof *terrain->class_terms, &terrain->terms, error));
    BW_TRY(prepare_scaling(terrain, model, error));
    const bw_status status = bw_step_create(&terrain->step, plan, &bw_terrain_operation, error);
    terrain->model = NULL;
    return status;
}

bw_status bw_terrain_set_costs(bw_terrain *terrain, const double *weights, double unknown,
                               double least, bw_error *error)
{
    for (int32_t i = 0; i < terrain->sizes.classes; i++) {
        terrain->class_terms[i][WEIGHT] = (float)weights[i];
    }
    terrain->unknown_cost = (float)unknown;
    terrain->least_cost = (float)least;
    BW_TRY(bw_plan_write(terrain->step.plan, terrain->terms, terrain->class_terms,
                         terrain->sizes.classes, sizeof *terrain->class_terms, error));
    return bw_context_wait(terrain->step.plan->context, error);
}
