/* A stage of the cascade, for one window or for a vector of neighbouring ones.
 *
 * A tile has rows of PITCH cells. With SAMPLED they are pixels. Otherwise each is the sum of the
 * pixels above and to the left, and may wrap round, since no block's sum does.
 *
 * The including file defines, for its windows: the types `sums`, `flags` and `scores`, the tile's
 * address space TILE_SPACE, load_cells(), wrapped(), column_place(), in_subset() and add_where().
 */

#define sums_of(value) ((sums)(ushort)(value))

typedef const __global bw_stage_command *stage_pointer;

HELPER const __global bw_feature_command *features_of(stage_pointer stage)
{
    return (const __global bw_feature_command *)(stage + 1);
}

HELPER stage_pointer next_stage(stage_pointer stage)
{
    return (stage_pointer)(features_of(stage) + stage->features);
}

HELPER int byte_of(uint word, int which)
{
    return (int)(word >> 8 * which & 255);
}

/* The nine blocks by rows. The windows start `phase` columns to the right of `corner`. */
HELPER void sum_blocks(uint shape, const TILE_SPACE cell *corner, int phase, int step, sums *blocks)
{
    const int left = byte_of(shape, 0) + phase, width = byte_of(shape, 2);
    const int top = byte_of(shape, 1), height = byte_of(shape, 3);
#if SAMPLED
    /* One pixel in each quarter of the block, and in each fourth of its width and of its height. */
#pragma unroll
    for (int i = 0; i < 9; i++) {
        blocks[i] = sums_of(0);
#pragma unroll
        for (int sample = 0; sample < 4; sample++) {
            const int eighths_down[4] = {3, 7, 1, 5};
            const int x = left + i % 3 * width + (2 * sample + 1) * width / 8;
            const int y = top + i / 3 * height + eighths_down[sample] * height / 8;
            blocks[i] += load_cells(corner + y * PITCH + column_place(x, step));
        }
    }
#else
    sums spans[4][3];
#pragma unroll
    for (int y = 0; y < 4; y++) {
        const TILE_SPACE cell *row = corner + (top + y * height) * PITCH;
#pragma unroll
        for (int x = 0; x < 3; x++) {
            spans[y][x] = load_cells(row + column_place(left + (x + 1) * width, step)) -
                          load_cells(row + column_place(left + x * width, step));
        }
    }
#pragma unroll
    for (int i = 0; i < 9; i++) {
        blocks[i] = wrapped(spans[i / 3 + 1][i % 3] - spans[i / 3][i % 3]);
    }
#endif
}

/* Clockwise from the top left block, which gives the highest bit. */
HELPER sums pattern_of(const sums *blocks)
{
    const int ring[8] = {0, 1, 2, 5, 8, 7, 6, 3};
    sums code = sums_of(0);
#pragma unroll
    for (int i = 0; i < 8; i++) {
        code = blocks[ring[i]] >= blocks[4] ? code | sums_of(128 >> i) : code;
    }
    return code;
}

/* The stage's score less its threshold: a window passes unless that is negative. */
HELPER scores stage_margin(stage_pointer stage, const TILE_SPACE cell *corner, int phase, int step)
{
    scores margin = -stage->threshold;
    sums place = sums_of(0);
    for (int i = 0; i < stage->features; i++) {
        const __global bw_feature_command *feature = features_of(stage) + i;
        sums blocks[9];
        sum_blocks(feature->blocks, corner, phase, step, blocks);
        flags found = in_subset(feature->subset, pattern_of(blocks));
        if (TREES) {
            const flags reached = place == sums_of(byte_of(feature->links, 0));
            const sums next =
                found ? sums_of(byte_of(feature->links, 1)) : sums_of(byte_of(feature->links, 2));
            place = reached ? next : place;
            found &= reached;
        }
        margin = add_where(margin, found, feature->weight);
    }
    return margin;
}

HELPER void record_hit(__global bw_tally *tally, __global bw_hit *hits, int room, int layer, int x,
                       int y)
{
    const int index = atomic_add(&tally->hits, 1);
    if (index < room) {
        hits[index].layer = layer;
        hits[index].x = x;
        hits[index].y = y;
    }
}
