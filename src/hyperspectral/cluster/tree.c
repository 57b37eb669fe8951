/* Which leaves to split.
 *
 * The leaf with the largest gain is split next, and a gain is known only once the split has been
 * tried. Rather than try two leaves at a time, each round makes all of the choices with the gains
 * known so far, and tries every leaf that those choices create. When none is left to try, the
 * choices are the ones that going leaf by leaf would have made. */
#include "src/hyperspectral/cluster/tree.h"

#include <string.h>

enum { ROOT = 1 };

/* Trying the children of a split that is later dropped wastes labels. Once this many splits for
 * each cluster have been guessed at, rounds keep to those that are certain. */
enum { GUESSES_PER_CLUSTER = 2, LABELS_PER_SPLIT = 4 };

bw_status bw_tree_create(bw_partition *partition, bw_error *error)
{
    bw_plan *plan = partition->cube->source.plan;
    const int32_t clusters = partition->options.clusters, bands = partition->cube->bands;
    /* No-data, the root and its idle twin, and the root's children come first. */
    const int32_t labels = 5 + LABELS_PER_SPLIT * (1 + GUESSES_PER_CLUSTER) * clusters;
    const int32_t swept = 2 * (int32_t)bw_min(clusters, BW_MAX_BATCH);
    BW_TRY(BW_PLAN_ARRAY(plan, partition->tree, 1, error));
    bw_tree *tree = partition->tree;
    tree->partition = partition;
    double *vectors = NULL;
    BW_TRY(BW_PLAN_ARRAY(plan, tree->nodes, labels, error));
    BW_TRY(BW_PLAN_ARRAY(plan, vectors, 2 * (int64_t)labels * bands, error));
    for (int64_t label = 0; label < labels; label++) {
        tree->nodes[label].mean = vectors + 2 * label * bands;
        tree->nodes[label].spread = tree->nodes[label].mean + bands;
    }
    BW_TRY(bw_tree_prepare_measures(tree, swept, error));
    BW_TRY(bw_assign_create(&partition->assign, &partition->pack, true, labels, swept, error));
    return bw_scatter_create(&tree->scatter, &partition->pack, labels, swept, error);
}

static bool is_untried(const bw_node *node)
{
    return node->children == 0 && node->size > 1 && node->inertia > 0;
}

/* Of equal gains, the leaf that comes first. -1 if none can be split. */
static int32_t best_leaf(const bw_tree *tree, const int32_t *leaves, int32_t count)
{
    int32_t best = -1;
    double gain = 0;
    for (int32_t i = 0; i < count; i++) {
        if (tree->nodes[leaves[i]].gain > gain) {
            gain = tree->nodes[leaves[i]].gain;
            best = i;
        }
    }
    return best;
}

typedef struct choices {
    int32_t leaves[BW_MAX_CLUSTERS], leaf_count; /* from left to right */
    int32_t batch[BW_MAX_BATCH], batch_count;    /* the leaves to try next */
} choices;

/* A choice is certain if no earlier one left a leaf untried. */
static void queue_children(bw_tree *tree, const bw_node *parent, choices *made)
{
    const bool certain = made->batch_count == 0;
    const bw_node *children = &tree->nodes[parent->children];
    const int32_t untried = is_untried(children) + is_untried(children + 1);
    if (untried == 0 || made->batch_count + untried > BW_MAX_BATCH ||
        (!certain && tree->guesses_left == 0)) {
        return;
    }
    tree->guesses_left -= !certain;
    for (int32_t child = parent->children; child < parent->children + 2; child++) {
        if (is_untried(&tree->nodes[child])) {
            made->batch[made->batch_count++] = child;
        }
    }
}

static void choose(bw_tree *tree, choices *made)
{
    const int32_t clusters = tree->partition->options.clusters;
    for (int32_t label = 0; label < tree->node_count; label++) {
        tree->nodes[label].chosen = false;
    }
    made->leaves[0] = made->batch[0] = ROOT;
    made->leaf_count = 1;
    made->batch_count = clusters > 1 && is_untried(&tree->nodes[ROOT]);
    while (made->leaf_count < clusters) {
        const int32_t best = best_leaf(tree, made->leaves, made->leaf_count);
        if (best < 0) {
            return;
        }
        int32_t *leaf = &made->leaves[best];
        bw_node *node = &tree->nodes[*leaf];
        node->chosen = true;
        memmove(leaf + 1, leaf, (size_t)(made->leaf_count++ - best) * sizeof *leaf);
        leaf[0] = node->children;
        leaf[1] = node->children + 1;
        if (made->leaf_count < clusters) {
            queue_children(tree, node, made);
        }
    }
}

static void publish(const bw_tree *tree, const choices *made)
{
    bw_partition *partition = tree->partition;
    bw_cluster_fit *fit = &partition->fit;
    for (int32_t i = 0; i < made->leaf_count; i++) {
        const bw_node *leaf = &tree->nodes[made->leaves[i]];
        memcpy(bw_partition_add(partition, made->leaves[i], leaf->size), leaf->mean,
               (size_t)fit->band_count * sizeof *leaf->mean);
        fit->inertia += leaf->inertia;
    }
    fit->converged = true;
    for (int32_t label = ROOT; label < tree->node_count; label++) {
        const bw_node *node = &tree->nodes[label];
        if (node->chosen) {
            fit->iterations = (int32_t)bw_max(fit->iterations, node->iterations);
            fit->converged &= node->converged;
        } else if (node->children) {
            /* Its pixels keep the labels of a split that was only tried. */
            partition->cluster_of[node->children] = partition->cluster_of[label];
            partition->cluster_of[node->children + 1] = partition->cluster_of[label];
        }
    }
}

bw_status bw_tree_run(bw_partition *partition, bw_error *error)
{
    bw_tree *tree = partition->tree;
    tree->guesses_left = GUESSES_PER_CLUSTER * partition->options.clusters;
    BW_TRY(bw_tree_plant(tree, error));
    choices made;
    for (choose(tree, &made); made.batch_count > 0; choose(tree, &made)) {
        BW_TRY(bw_tree_split(tree, made.batch, made.batch_count, error));
    }
    publish(tree, &made);
    return BW_OK;
}
