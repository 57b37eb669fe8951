#include "src/knn/tree.h"

#include "host/numbers.h"
#include "host/tasks.h"
#include "src/linear/vectors.h"

#include "cl/knn/nearest.h"

#include <string.h>

/* A subtree of fewer than THREAD_LEAVES isn't worth another thread. */
enum { MOST_DEPTH = 32, MOST_ROOTS = 16, THREAD_LEAVES = 128, BOX = 2 * BW_SKETCH };

/* A tree in the making, as subtrees that threads grow. It is the same for any number of them. */
typedef struct forest {
    const bw_knn_tree *tree;
    const float *sketches;
    int32_t *listed;
    int32_t count;
    float *boxes;
    bw_knn_span roots[MOST_ROOTS];
} forest;

bw_status bw_knn_tree_create(bw_knn_tree *tree, bw_plan *plan, int32_t most_points, bw_error *error)
{
    tree->context = plan->context;
    BW_TRY(BW_PLAN_ARRAY(plan, tree->splits, bw_divide_up(most_points, BW_LEAF), error));
    return BW_PLAN_ARRAY(plan, tree->keys, most_points, error);
}

BW_WIDE static void stretch(float *restrict box, const float *restrict sketch)
{
    for (int axis = 0; axis < BW_SKETCH; axis++) {
        box[axis] = sketch[axis] < box[axis] ? sketch[axis] : box[axis];
    }
    for (int axis = 0; axis < BW_SKETCH; axis++) {
        const float high = box[BW_SKETCH + axis];
        box[BW_SKETCH + axis] = sketch[axis] > high ? sketch[axis] : high;
    }
}

static void start_box(float *box, const float *sketch)
{
    memcpy(box, sketch, BW_SKETCH * sizeof *box);
    memcpy(box + BW_SKETCH, sketch, BW_SKETCH * sizeof *box);
}

static int64_t members_of(const forest *work, bw_knn_span node)
{
    return bw_min((int64_t)node.end * BW_LEAF, work->count) - (int64_t)node.first * BW_LEAF;
}

/* The box of a leaf's points, or of as many that are spread over a larger node. */
static void enclose_sample(const forest *work, bw_knn_span node, float *box)
{
    const int32_t *listed = work->listed + (int64_t)node.first * BW_LEAF;
    const int64_t members = members_of(work, node), step = node.end - node.first;
    start_box(box, work->sketches + (int64_t)listed[0] * BW_SKETCH);
    for (int64_t i = step; i < members; i += step) {
        stretch(box, work->sketches + (int64_t)listed[i] * BW_SKETCH);
    }
}

static int32_t widest_axis(const forest *work, bw_knn_span node)
{
    float box[BOX];
    enclose_sample(work, node, box);
    int32_t widest = 0;
    for (int32_t axis = 1; axis < BW_SKETCH; axis++) {
        if (box[BW_SKETCH + axis] - box[axis] > box[BW_SKETCH + widest] - box[widest]) {
            widest = axis;
        }
    }
    return widest;
}

/* Orders by the value and then by the point, so that no two keys are equal. */
static uint64_t key_of(float value, int32_t point)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return (uint64_t)(bits ^ (bits >> 31 ? UINT32_MAX : UINT32_C(1) << 31)) << 32 | (uint32_t)point;
}

/* Quickselect, with no branch that depends on a key. */
static void select_key(uint64_t *keys, int64_t count, int64_t rank, uint64_t *random)
{
    for (int64_t low = 0, high = count - 1; low < high;) {
        const int64_t drawn = low + (int64_t)(bw_random_unit(random) * (double)(high - low));
        const uint64_t pivot = keys[drawn];
        keys[drawn] = keys[high];
        int64_t place = low;
        for (int64_t i = low; i < high; i++) {
            const uint64_t key = keys[i];
            keys[i] = keys[place];
            keys[place] = key;
            place += key < pivot;
        }
        keys[high] = keys[place];
        keys[place] = pivot;
        low = place <= rank ? place + 1 : low;
        high = place >= rank ? place - 1 : high;
    }
}

/* Returns the first leaf of the higher side. */
static int32_t split(const forest *work, bw_knn_span node)
{
    const int32_t middle = (node.first + node.end) / 2, axis = widest_axis(work, node);
    const int64_t count = members_of(work, node), rank = (int64_t)(middle - node.first) * BW_LEAF;
    const float *values = work->sketches + axis;
    int32_t *listed = work->listed + (int64_t)node.first * BW_LEAF;
    uint64_t *keys = work->tree->keys + (int64_t)node.first * BW_LEAF;
    for (int64_t i = 0; i < count; i++) {
        keys[i] = key_of(values[(int64_t)listed[i] * BW_SKETCH], listed[i]);
    }
    select_key(keys, count, rank, &(uint64_t){(uint64_t)middle});
    for (int64_t i = 0; i < count; i++) {
        listed[i] = (int32_t)(keys[i] & INT32_MAX);
    }
    work->tree->splits[middle] =
        (bw_knn_split){node, axis, values[(int64_t)listed[rank] * BW_SKETCH]};
    return middle;
}

static void grow_subtree(void *shared, int32_t task, int32_t worker)
{
    (void)worker;
    const forest *work = shared;
    bw_knn_span stack[MOST_DEPTH] = {work->roots[task]};
    for (int top = 0; top >= 0;) {
        const bw_knn_span node = stack[top--];
        if (node.end - node.first == 1) {
            enclose_sample(work, node, work->boxes + (int64_t)node.first * BOX);
        } else {
            const int32_t middle = split(work, node);
            stack[++top] = (bw_knn_span){middle, node.end};
            stack[++top] = (bw_knn_span){node.first, middle};
        }
    }
}

static void enclose_leaves(const bw_knn_tree *tree, bw_knn_span node, float *boxes)
{
    float *box = boxes + (int64_t)BW_NODE(node.first, node.end, tree->leaves) * BOX;
    start_box(box, boxes + (int64_t)node.first * BOX);
    for (int64_t corner = 2 * (int64_t)node.first; corner < 2 * (int64_t)node.end; corner++) {
        stretch(box, boxes + corner * BW_SKETCH);
    }
}

bw_status bw_knn_tree_build(bw_knn_tree *tree, const float *sketches, int32_t *listed,
                            int32_t count, float *boxes, bw_error *error)
{
    tree->leaves = (int32_t)bw_divide_up(count, BW_LEAF);
    forest work = {tree, sketches, listed, count, boxes, {{0, tree->leaves}}};
    const int32_t workers = bw_context_threads(tree->context);
    int32_t roots = 1;
    for (; roots < bw_min(workers, MOST_ROOTS) && tree->leaves / roots >= THREAD_LEAVES;
         roots *= 2) {
        for (int32_t i = 0; i < roots; i++) {
            const int32_t middle = split(&work, work.roots[i]);
            work.roots[roots + i] = (bw_knn_span){middle, work.roots[i].end};
            work.roots[i].end = middle;
        }
    }
    const bw_tasks tasks = {grow_subtree, &work, roots, workers, .span = {-1, -1}};
    BW_TRY(bw_tasks_run(tree->context, "indexing", &tasks, error));
    for (int32_t middle = 1; middle < tree->leaves; middle++) {
        enclose_leaves(tree, tree->splits[middle].node, boxes);
    }
    return BW_OK;
}

int32_t bw_knn_tree_home(const bw_knn_tree *tree, const float *sketch)
{
    int32_t first = 0;
    for (int32_t end = tree->leaves; end - first > 1;) {
        const int32_t middle = (first + end) / 2;
        const int32_t higher = -(sketch[tree->splits[middle].axis] >= tree->splits[middle].value);
        first += (middle - first) & higher;
        end -= (end - middle) & ~higher;
    }
    return first;
}
