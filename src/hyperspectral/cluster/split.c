/* Splitting a batch of nodes by 2-means, all in the same sweeps. */
#include "src/hyperspectral/cluster/tree.h"

#include "src/linear/vectors.h"

#include <math.h>
#include <string.h>

/* A split has converged when at most one in so many of its pixels changes sides. */
#define SETTLED_PIXELS 1000

/* Spectra that differ only in brightness gain nothing by any split, and rounding would choose among
 * them. So a gain is at least this share of the inertia that the split removes. */
#define LEAST_GAIN 1e-4

/* How far the halves' means lie from the whole's, in standard deviations, if pixels are normal. Any
 * value gives the same split, but the less the centres move, the fewer pixels are read again. */
#define HALF_STEP 0.8

/* No pixel is farther from the mean than the root of the inertia. A step of so many such roots has
 * outgrown the rounding on either side. */
#define LONGEST_STEP 4.0

void bw_node_direction(bw_node *node, double *direction, int32_t bands)
{
    for (int32_t band = 0; band < bands; band++) {
        /* Never 0. */
        direction[band] = bw_random_unit(&node->random) - 0.5 + 0x1p-54;
    }
    bw_normalise(direction, bands);
}

static void add_node(bw_tree *tree, uint64_t random, double inertia)
{
    bw_node *node = &tree->nodes[tree->node_count++];
    *node =
        (bw_node){.mean = node->mean, .spread = node->spread, .random = random, .inertia = inertia};
}

/* Takes the sizes and means of the nodes from `first` on from the latest sweep, and measures them.
 */
static bw_status describe(bw_tree *tree, int32_t first, bw_error *error)
{
    const bw_assign *assign = &tree->partition->assign;
    for (int32_t label = first; label < tree->node_count; label++) {
        bw_node *node = &tree->nodes[label];
        node->size = bw_assign_size(assign, label);
        for (int32_t band = 0; node->size > 0 && band < tree->partition->cube->bands; band++) {
            node->mean[band] = bw_assign_mean(assign, label, band);
        }
    }
    return bw_tree_measure(tree, first, tree->node_count - first, error);
}

/* The root's mean is that of a split between two equal centres, of which the first takes all. */
bw_status bw_tree_plant(bw_tree *tree, bw_error *error)
{
    bw_partition *partition = tree->partition;
    bw_assign *assign = &partition->assign;
    tree->node_count = 1;
    add_node(tree, partition->options.seed, partition->draw.sum);
    add_node(tree, 0, 0);
    bw_assign_select(assign, 1, 2, partition->reach);
    memset(bw_sweep_table(&assign->sweep, 1), 0, 2 * (size_t)partition->pack.pitch * sizeof(float));
    bw_assign_call(assign, 1, 1);
    BW_TRY(bw_assign_run(assign, BW_ASSIGN_MARGINS, true, error));
    return describe(tree, 1, error);
}

/* The boundary becomes the plane through the mean that lies across the most variance. */
static void place_centres(bw_tree *tree, bw_node *node, double step)
{
    node->step = step;
    for (int32_t side = 0; side < 2; side++) {
        float *centre = bw_sweep_table(&tree->partition->assign.sweep, node->children + side);
        for (int32_t band = 0; band < tree->partition->cube->bands; band++) {
            centre[band] = (float)(node->mean[band] + (side ? step : -step) * node->spread[band]);
        }
    }
}

static void start_split(bw_tree *tree, int32_t label)
{
    bw_node *node = &tree->nodes[label];
    node->children = tree->node_count;
    for (int32_t side = 0; side < 2; side++) {
        add_node(tree, bw_random_next(&node->random), node->inertia);
    }
    place_centres(tree, node, HALF_STEP);
    bw_assign_call(&tree->partition->assign, label, node->children);
}

/* If nearly all pixels are equal, float32 may make the centres equal too, or put the plane through
 * those pixels, which then take the first side. So the centres change places and move apart. */
static bool restart_if_one_sided(bw_tree *tree, bw_node *node)
{
    bw_assign *assign = &tree->partition->assign;
    const int32_t first = node->children;
    if ((bw_assign_size(assign, first) > 0 && bw_assign_size(assign, first + 1) > 0) ||
        fabs(node->step) > LONGEST_STEP * sqrt((double)node->size)) {
        return false;
    }
    place_centres(tree, node, -2 * node->step);
    bw_assign_call(assign, first, first);
    bw_assign_call(assign, first + 1, first);
    return true;
}

/* After a sweep; says whether the split needs another. */
static bool advance(bw_tree *tree, bw_node *node)
{
    bw_assign *assign = &tree->partition->assign;
    const int32_t first = node->children;
    const int64_t moved = bw_assign_arrivals(assign, first) + bw_assign_arrivals(assign, first + 1);
    node->converged = moved <= node->size / SETTLED_PIXELS;
    if (node->converged || node->iterations == tree->partition->options.iterations) {
        bw_assign_dismiss(assign, first);
        bw_assign_dismiss(assign, first + 1);
        return false;
    }
    bw_assign_advance(assign, first, 2);
    node->iterations++;
    return true;
}

/* σ₁(A)² + σ₁(B)² - σ₁(parent)². Each square is size × |mean|² plus an excess, and the first parts,
 * which may be 10^18 times the gain, add up to the inertia that the split removes. */
static double gain_of(const bw_tree *tree, const bw_node *node)
{
    const bw_node *a = &tree->nodes[node->children], *b = a + 1;
    if (a->size == 0 || b->size == 0) {
        return 0;
    }
    double removed = 0;
    for (int32_t band = 0; band < tree->partition->cube->bands; band++) {
        removed += (a->mean[band] - b->mean[band]) * (a->mean[band] - b->mean[band]);
    }
    removed *= (double)a->size * (double)b->size / (double)node->size;
    return fmax(removed + a->excess + b->excess - node->excess, LEAST_GAIN * removed);
}

bw_status bw_tree_split(bw_tree *tree, const int32_t *batch, int32_t count, bw_error *error)
{
    bw_assign *assign = &tree->partition->assign;
    const int32_t first = tree->node_count;
    bool moving[BW_MAX_BATCH];
    bw_assign_select(assign, first, 2 * count, tree->partition->reach);
    for (int32_t i = 0; i < count; i++) {
        start_split(tree, batch[i]);
        moving[i] = true;
    }
    for (bool fresh = true, any = true; any; fresh = false) {
        BW_TRY(bw_assign_run(assign, BW_ASSIGN_MARGINS, fresh, error));
        any = false;
        for (int32_t i = 0; i < count; i++) {
            bw_node *node = &tree->nodes[batch[i]];
            moving[i] = moving[i] && (restart_if_one_sided(tree, node) || advance(tree, node));
            any |= moving[i];
        }
    }
    BW_TRY(describe(tree, first, error));
    for (int32_t i = 0; i < count; i++) {
        tree->nodes[batch[i]].gain = gain_of(tree, &tree->nodes[batch[i]]);
    }
    return BW_OK;
}
