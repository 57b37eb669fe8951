/* The variants in which a work-item runs the whole network: see cl/terrain/classify/patch.cl. */
#include "src/ops/terrain/variants.h"

/* A patch's most places of the second maps, beside its border. Its width is bounded by the cache.
 */
enum { PATCH_WIDTH = 32, PATCH_HEIGHT = 64, LEAST_PATCH_HEIGHT = 8 };

enum { MOST_LANES = 16, MOST_CHUNK = 10, WINOGRAD_BLOCKS = 2 };

/* Whether a patch has more than one pattern. */
static bool shares(const bw_terrain *terrain)
{
    return bw_terrain_is_dense(terrain) && bw_terrain_overlaps(terrain->stride);
}

static int32_t spacing(const bw_terrain *terrain)
{
    return shares(terrain) ? bw_terrain_spacing(terrain->stride) : 1;
}

/* It pays only where every place of the second maps starts a pattern. */
static bool uses_winograd(const bw_terrain *terrain)
{
    return shares(terrain) && spacing(terrain) == 1;
}

static int32_t patch_columns(const bw_terrain *terrain)
{
    return shares(terrain) ? PATCH_WIDTH / spacing(terrain) : 1;
}

static int32_t second_ring(const bw_terrain *terrain)
{
    return uses_winograd(terrain) ? BW_WINOGRAD_POINTS : BW_KERNEL_SIDE;
}

static int64_t scratch_vectors(const bw_terrain *terrain)
{
    const bw_terrain_sizes *sizes = &terrain->sizes;
    const int64_t columns = patch_columns(terrain);
    const int64_t second = (columns - 1) * spacing(terrain) + BW_KERNEL_SIDE;
    const int64_t first = 2 * second + 3, input = 2 * first + 6;
    const int64_t points = uses_winograd(terrain) ? BW_WINOGRAD_POINTS * BW_WINOGRAD_POINTS : 0;
    return BW_KERNEL_SIDE * (input * sizes->channels + first * sizes->first_maps) +
           second_ring(terrain) * second * sizes->second_maps +
           columns * (sizes->hidden + sizes->classes) +
           points * WINOGRAD_BLOCKS * (sizes->second_maps + MOST_CHUNK);
}

/* Packs the weights in even chunks, as wide as the registers allow, and makes the kernel. */
static bw_status prepare_network(bw_terrain *terrain, bw_macros *macros, const char *file,
                                 const char *name, bw_error *error)
{
    static const struct {
        const char *chunk;
        int32_t widest;
    } layers[BW_TERRAIN_LAYERS] = {{"FIRST_CHUNK", 6},
                                   {"SECOND_CHUNK", 5},
                                   {"HIDDEN_CHUNK", MOST_CHUNK},
                                   {"LAST_CHUNK", MOST_CHUNK}};
    for (int32_t i = 0; i < BW_TERRAIN_LAYERS; i++) {
        const int32_t outputs = terrain->model->layers[i].outputs;
        const int32_t chunk =
            (int32_t)bw_divide_up(outputs, bw_divide_up(outputs, layers[i].widest));
        bw_macros_set(macros, layers[i].chunk, chunk);
        BW_TRY(bw_terrain_pack(terrain, i, chunk, i == BW_TERRAIN_HIDDEN && uses_winograd(terrain),
                               error));
    }
    bw_macros_set(macros, "SPACING", spacing(terrain));
    bw_macros_set(macros, "PATCH_COLUMNS", patch_columns(terrain));
    bw_macros_set(macros, "SECOND_RING", second_ring(terrain));
    bw_macros_set(macros, "SCRATCH_VECTORS", scratch_vectors(terrain));
    return bw_step_kernel(&terrain->step, file, macros, name, &terrain->step.kernels[0], error);
}

static bw_terrain_patches single_patterns(const bw_terrain_tile *tile)
{
    return (bw_terrain_patches){1, 1, 1, tile->rows, tile->columns};
}

static bw_terrain_demand task_demand(const bw_terrain *terrain, const bw_terrain_tile *tile)
{
    const int64_t items = bw_round_up(tile->plane, bw_step_tunable(&terrain->step, "GROUP"));
    return (bw_terrain_demand){items * bw_terrain_pattern_work(&terrain->sizes),
                               items * scratch_vectors(terrain)};
}

bw_status bw_terrain_prepare_task(bw_step *step, bw_error *error)
{
    bw_terrain *terrain = (bw_terrain *)step;
    BW_TRY(bw_terrain_prepare_tiles(terrain, task_demand, error));
    BW_TRY(bw_plan_buffer(step->plan, task_demand(terrain, &terrain->largest).floats, sizeof(float),
                          &terrain->scratch, error));
    bw_macros macros = bw_terrain_network_macros(terrain);
    return prepare_network(terrain, &macros, "terrain/classify/task.cl", "classify_patterns",
                           error);
}

bw_status bw_terrain_launch_task(bw_step *step, const bw_region *region, bw_error *error)
{
    (void)region;
    const bw_terrain *terrain = (bw_terrain *)step;
    const bw_terrain_patches patches = single_patterns(&terrain->tile);
    const int32_t group = bw_step_tunable(step, "GROUP");
    return BW_LAUNCH(step, step->kernels[0], bw_divide_up(terrain->tile.plane, group), group, error,
                     BW_PATCH_ARGUMENTS(terrain, patches));
}

/* A CPU has no watchdog, so the bound on a launch is for each core. */
static bw_terrain_demand patches_demand(const bw_terrain *terrain, const bw_terrain_tile *tile)
{
    const int64_t work = shares(terrain) ? bw_terrain_shared_work(terrain)
                                         : bw_terrain_pattern_work(&terrain->sizes);
    return (bw_terrain_demand){.multiplications = (int64_t)tile->rows * tile->columns * work /
                                                  bw_step_device(&terrain->step)->compute_units};
}

/* A work-item for each core, if there is room for its rings. */
static int64_t workers(const bw_terrain *terrain)
{
    const bw_device_info *device = bw_step_device(&terrain->step);
    const int64_t bytes = scratch_vectors(terrain) * MOST_LANES * (int64_t)sizeof(float);
    return bw_clamp(device->memory / 4 / bytes, 1, device->compute_units);
}

bw_status bw_terrain_prepare_patches(bw_step *step, bw_error *error)
{
    bw_terrain *terrain = (bw_terrain *)step;
    BW_TRY(bw_terrain_prepare_tiles(terrain, patches_demand, error));
    BW_TRY(bw_plan_bulk_buffer(step->plan, workers(terrain) * scratch_vectors(terrain),
                               MOST_LANES * sizeof(float), &terrain->scratch, error));
    BW_TRY(bw_plan_buffer(step->plan, 1, sizeof(int32_t), &terrain->queue, error));
    bw_macros macros = bw_terrain_network_macros(terrain);
    bw_macros_set(&macros, "GROUP", 1);
    bw_macros_set(&macros, "WINOGRAD", uses_winograd(terrain));
    return prepare_network(terrain, &macros, "terrain/classify/patches_cpu.cl", "classify_patches",
                           error);
}

/* Of `rows` × `columns` cells. They are whole blocks of Winograd's form, so that their size has no
 * effect on rounding. */
static bw_terrain_patches even_patches(const bw_terrain *terrain, int64_t rows, int64_t columns,
                                       int64_t down, int64_t across)
{
    const int64_t block = uses_winograd(terrain) ? BW_WINOGRAD_OUTPUTS : 1;
    const int64_t height = bw_round_up(bw_divide_up(rows, down), block);
    const int64_t width = bw_round_up(bw_divide_up(columns, across), block * WINOGRAD_BLOCKS);
    return (bw_terrain_patches){bw_terrain_phases(terrain->stride), (int32_t)height, (int32_t)width,
                                (int32_t)bw_divide_up(rows, height),
                                (int32_t)bw_divide_up(columns, width)};
}

/* Halves their longer side, or their height if they can be no narrower. The least are unchanged. */
static bw_terrain_patches halved(const bw_terrain *terrain, int64_t rows, int64_t columns,
                                 bw_terrain_patches patches)
{
    const int64_t down = patches.down, across = patches.across;
    const bw_terrain_patches narrower = even_patches(terrain, rows, columns, down, 2 * across);
    return patches.columns >= patches.rows && narrower.across > across
               ? narrower
               : even_patches(terrain, rows, columns, 2 * down, across);
}

/* Patches are made lower if there would be too few to share evenly among the cores, and smaller
 * still while half of the lanes would be idle. */
static bw_terrain_patches shared_patches(const bw_terrain *terrain)
{
    const int32_t phases = bw_terrain_phases(terrain->stride);
    const int64_t rows = bw_divide_up(terrain->tile.rows, phases);
    const int64_t columns = bw_divide_up(terrain->tile.columns, phases);
    const int64_t across = bw_divide_up(columns, patch_columns(terrain));
    const int64_t in_row = across * phases * phases, places = rows * spacing(terrain);
    const int64_t at_once = MOST_LANES * workers(terrain);
    const int64_t filling =
        bw_round_up(in_row * bw_divide_up(places, PATCH_HEIGHT), at_once) / in_row;
    const int64_t down = bw_min(filling, bw_divide_up(places, LEAST_PATCH_HEIGHT));
    bw_terrain_patches patches = even_patches(terrain, rows, columns, down, across);
    while (2 * bw_terrain_patch_count(patches) <= at_once) {
        const bw_terrain_patches smaller = halved(terrain, rows, columns, patches);
        if (bw_terrain_patch_count(smaller) <= bw_terrain_patch_count(patches)) {
            break;
        }
        patches = smaller;
    }
    return patches;
}

bw_status bw_terrain_launch_patches(bw_step *step, const bw_region *region, bw_error *error)
{
    (void)region;
    static const int32_t none_taken = 0;
    const bw_terrain *terrain = (bw_terrain *)step;
    const bw_terrain_patches patches =
        shares(terrain) ? shared_patches(terrain) : single_patterns(&terrain->tile);
    BW_TRY(bw_plan_write(step->plan, terrain->queue, &none_taken, 1, sizeof none_taken, error));
    return BW_LAUNCH(step, step->kernels[0], workers(terrain), 1, error,
                     BW_PATCH_ARGUMENTS(terrain, patches), BW_BUFFER(terrain->queue));
}
