/* What the variants of the terrain operation share. Each computes `outputs` from `window` for the
 * current tile. */
#ifndef BW_OPS_TERRAIN_VARIANTS_H
#define BW_OPS_TERRAIN_VARIANTS_H

#include "src/ops/terrain.h"

/* Patterns at the stride lie on lattices of the second maps' places, which are 4 pixels apart.
 * Every so many cells are on the same one, and so many places apart there. */
static inline int32_t bw_terrain_phases(int32_t stride)
{
    return stride % 4 == 0 ? 1 : stride % 2 == 0 ? 2 : 4;
}

static inline int32_t bw_terrain_spacing(int32_t stride)
{
    return stride / (4 / bw_terrain_phases(stride));
}

/* Whether some patterns have places of the second maps in common. */
static inline bool bw_terrain_overlaps(int32_t stride)
{
    return bw_terrain_spacing(stride) < BW_KERNEL_SIDE;
}

static inline bool bw_terrain_is_dense(const bw_terrain *terrain)
{
    return terrain->step.variant->strategy == BW_DENSE;
}

static inline bool bw_terrain_on_cpu(const bw_terrain *terrain)
{
    return bw_step_device(&terrain->step)->device_class == BW_DEVICE_CPU;
}

/* What a variant needs for a tile. */
typedef struct bw_terrain_demand {
    int64_t multiplications, floats;
} bw_terrain_demand;

typedef bw_terrain_demand (*bw_terrain_estimate)(const bw_terrain *terrain,
                                                 const bw_terrain_tile *tile);

/* Chooses the largest tile whose demand the device meets, and makes what every variant needs. */
bw_status bw_terrain_prepare_tiles(bw_terrain *terrain, bw_terrain_estimate estimate,
                                   bw_error *error);

/* The macros of cl/terrain/classify/window.cl, and the argument for its WINDOW. */
bw_macros bw_terrain_window_macros(const bw_terrain *terrain);
bw_argument bw_terrain_window_argument(const bw_terrain *terrain);

/* Those macros, and the sizes of the layers. */
bw_macros bw_terrain_network_macros(const bw_terrain *terrain);

bool bw_terrain_reads_textures(const bw_terrain *terrain);

/* The multiplications of one pattern: if it shares none, and if it shares as a CPU's dense does. */
int64_t bw_terrain_pattern_work(const bw_terrain_sizes *sizes);
int64_t bw_terrain_shared_work(const bw_terrain *terrain);

/* Makes a layer's `weights` in chunks of outputs: the biases, then a row for each (y, x, input).
 * For Winograd's form, y and x count points. */
bw_status bw_terrain_pack(bw_terrain *terrain, int32_t layer, int32_t chunk, bool winograd,
                          bw_error *error);

static inline int64_t bw_terrain_patch_count(bw_terrain_patches patches)
{
    return (int64_t)patches.phases * patches.phases * patches.down * patches.across;
}

/* The first arguments of a kernel that runs the whole network. */
#define BW_PATCH_ARGUMENTS(terrain, patches)                                                       \
    bw_terrain_window_argument(terrain), BW_STRUCT((terrain)->tile), BW_STRUCT(patches),           \
        BW_BUFFER((terrain)->weights[0]), BW_BUFFER((terrain)->weights[1]),                        \
        BW_BUFFER((terrain)->weights[2]), BW_BUFFER((terrain)->weights[3]),                        \
        BW_BUFFER((terrain)->scratch), BW_BUFFER((terrain)->outputs)

/* patches.c: a work-item runs the whole network. */
bw_status bw_terrain_prepare_task(bw_step *step, bw_error *error);
bw_status bw_terrain_launch_task(bw_step *step, const bw_region *region, bw_error *error);
bw_status bw_terrain_prepare_patches(bw_step *step, bw_error *error);
bw_status bw_terrain_launch_patches(bw_step *step, const bw_region *region, bw_error *error);

/* units.c: the same for a small map, with a layer's units in a CPU's lanes. */
bool bw_terrain_suits_units(const bw_step *step);
bool bw_terrain_units_pay(const bw_step *step);
bw_status bw_terrain_prepare_units(bw_step *step, bw_error *error);
bw_status bw_terrain_launch_units(bw_step *step, const bw_region *region, bw_error *error);

/* layers.c: a launch computes one layer. */
bw_status bw_terrain_prepare_layers(bw_step *step, bw_error *error);
bw_status bw_terrain_launch_layers(bw_step *step, const bw_region *region, bw_error *error);

#endif
