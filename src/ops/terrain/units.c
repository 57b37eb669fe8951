/* The variant for small maps on a CPU: see cl/terrain/classify/units_cpu.cl. */
#include "src/ops/terrain/variants.h"

enum { SIDE = 2 * BW_WINOGRAD_OUTPUTS, BLOCKS = 4, PADDING = 16 };

/* With more, the dense variant's lanes are full enough. */
enum { MOST_PATCHES = 8 };

static bw_terrain_patches patches_of(int32_t stride, int64_t rows, int64_t columns)
{
    const int32_t phases = bw_terrain_phases(stride);
    const int64_t span = (int64_t)phases * SIDE;
    return (bw_terrain_patches){phases, SIDE, SIDE, (int32_t)bw_divide_up(rows, span),
                                (int32_t)bw_divide_up(columns, span)};
}

bool bw_terrain_suits_units(const bw_step *step)
{
    return bw_terrain_spacing(((const bw_terrain *)step)->stride) == 1;
}

bool bw_terrain_units_pay(const bw_step *step)
{
    const bw_terrain *terrain = (const bw_terrain *)step;
    return bw_terrain_patch_count(patches_of(terrain->stride, terrain->rows, terrain->columns)) <=
           MOST_PATCHES;
}

static int64_t scratch_floats(const bw_terrain_sizes *sizes)
{
    const int64_t second = SIDE + BW_KERNEL_SIDE - 1, first = 2 * second + 3;
    const int64_t spectra = (int64_t)BW_WINOGRAD_POINTS * BW_WINOGRAD_POINTS * BLOCKS;
    const int64_t patterns = (int64_t)SIDE * SIDE;
    return first * first * bw_round_up(sizes->first_maps, PADDING) +
           (second * second + spectra) * bw_round_up(sizes->second_maps, PADDING) +
           (spectra + patterns) * bw_round_up(sizes->hidden, PADDING) +
           patterns * bw_round_up(sizes->classes, PADDING);
}

static int64_t workers(const bw_terrain *terrain, const bw_terrain_tile *tile)
{
    return bw_min(bw_terrain_patch_count(patches_of(terrain->stride, tile->rows, tile->columns)),
                  bw_step_device(&terrain->step)->compute_units);
}

static bw_terrain_demand demand(const bw_terrain *terrain, const bw_terrain_tile *tile)
{
    return (bw_terrain_demand){.multiplications = (int64_t)tile->rows * tile->columns *
                                                  bw_terrain_shared_work(terrain)};
}

bw_status bw_terrain_prepare_units(bw_step *step, bw_error *error)
{
    bw_terrain *terrain = (bw_terrain *)step;
    const int64_t floats = scratch_floats(&terrain->sizes);
    BW_TRY(bw_terrain_prepare_tiles(terrain, demand, error));
    BW_TRY(bw_plan_buffer(step->plan, workers(terrain, &terrain->largest) * floats, sizeof(float),
                          &terrain->scratch, error));
    for (int32_t i = 0; i < BW_TERRAIN_LAYERS; i++) {
        const int64_t chunk = bw_round_up(terrain->model->layers[i].outputs, PADDING);
        BW_TRY(bw_terrain_pack(terrain, i, (int32_t)chunk, i == BW_TERRAIN_HIDDEN, error));
    }
    bw_macros macros = bw_terrain_network_macros(terrain);
    bw_macros_set(&macros, "SCRATCH_FLOATS", floats);
    return bw_step_kernel(step, "terrain/classify/units_cpu.cl", &macros, "classify_by_units",
                          &step->kernels[0], error);
}

bw_status bw_terrain_launch_units(bw_step *step, const bw_region *region, bw_error *error)
{
    (void)region;
    const bw_terrain *terrain = (bw_terrain *)step;
    const bw_terrain_tile *tile = &terrain->tile;
    const bw_terrain_patches patches = patches_of(terrain->stride, tile->rows, tile->columns);
    return BW_LAUNCH(step, step->kernels[0], workers(terrain, tile), 1, error,
                     BW_PATCH_ARGUMENTS(terrain, patches));
}
