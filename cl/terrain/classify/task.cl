/* A work-item classifies one pattern. */
#include "terrain/classify/patch.cl"

KERNEL(GROUP) classify_patterns(PATCH_PARAMETERS)
{
    const int cell = group_index() * GROUP + item_index();
    if (cell < tile.rows * tile.columns) {
        scratch += (long)group_index() * GROUP * SCRATCH_VECTORS + item_index();
        /* As constants, the sizes take no registers. */
        const bw_terrain_patches single = {1, 1, 1, patches.down, patches.across};
        classify_directly(window, tile, single, first_weights, second_weights, hidden_weights,
                          last_weights, scratch, outputs, cell);
    }
}
