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
    BW_TRY(BW_PLAN_ARRAY(plan, tree->splits, 2 * bw_divide_up(most_points, BW_LEAF), error));
    return BW_PLAN_ARRAY(plan, tree->keys, most_points, error);
}

static int64_t members_of(const forest *work, bw_knn_span node)
{
    return bw_min((int64_t)node.end * BW_LEAF, work->count) - (int64_t)node.first * BW_LEAF;
}

/* The box of a leaf's points, or of as many that are spread over a larger node. */
BW_WIDE static void enclose_sample(const forest *work, bw_knn_span node, float *box)
{
    const int32_t *listed = work->listed + (int64_t)node.first * BW_LEAF;
    const int64_t members = members_of(work, node), step = node.end - node.first;
    const int64_t axes = work->tree->axes;
    for (int64_t half = 0; half < axes; half += BW_LANES) {
        bw_lanes low = BW_LANES_AT(work->sketches, listed[0] * axes + half), high = low;
        for (int64_t i = step; i < members; i += step) {
            const bw_lanes own = BW_LANES_AT(work->sketches, listed[i] * axes + half);
            low = (bw_lanes)BW_LANES_CHOOSE(own < low, own, low);
            high = (bw_lanes)BW_LANES_CHOOSE(own > high, own, high);
        }
        BW_LANES_AT(box, half) = low;
        BW_LANES_AT(box, BW_SKETCH + half) = high;
    }
}

static int32_t widest_axis(const forest *work, bw_knn_span node)
{
    float box[BOX] = {0};
    enclose_sample(work, node, box);
    int32_t widest = 0;
    for (int32_t axis = 1; axis < work->tree->axes; axis++) {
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

/* The place of the median of three keys from `low` on and below `high`. */
static int64_t draw_pivot(const uint64_t *keys, int64_t low, int64_t high, uint64_t *random)
{
    int64_t places[3];
    for (int i = 0; i < 3; i++) {
        places[i] = low + (int64_t)((bw_random_next(random) >> 32) * (uint64_t)(high - low) >> 32);
    }
    const uint64_t a = keys[places[0]], b = keys[places[1]], c = keys[places[2]];
    return places[((a < b) == (a < c)) << ((b < a) == (b < c))];
}

/* Quickselect, with no branch that depends on a key. */
static void select_key(uint64_t *keys, int64_t count, int64_t rank, uint64_t *random)
{
    for (int64_t low = 0, high = count - 1; low < high;) {
        const int64_t drawn = draw_pivot(keys, low, high, random);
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
    const int64_t axes = work->tree->axes;
    const float *values = work->sketches + axis;
    int32_t *listed = work->listed + (int64_t)node.first * BW_LEAF;
    uint64_t *keys = work->tree->keys + (int64_t)node.first * BW_LEAF;
    for (int64_t i = 0; i < count; i++) {
        keys[i] = key_of(values[listed[i] * axes], listed[i]);
    }
    select_key(keys, count, rank, &(uint64_t){(uint64_t)middle});
    for (int64_t i = 0; i < count; i++) {
        listed[i] = (int32_t)(keys[i] & INT32_MAX);
    }
    const int32_t leaves = work->tree->leaves;
    work->tree->splits[BW_NODE(node.first, node.end, leaves)] =
        (bw_knn_split){axis,
                       values[listed[rank] * axes],
                       {BW_NODE(node.first, middle, leaves), BW_NODE(middle, node.end, leaves)}};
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
            work->tree->splits[node.first] = (bw_knn_split){.sides = {node.first, node.first}};
        } else {
            const int32_t middle = split(work, node);
            stack[++top] = (bw_knn_span){middle, node.end};
            stack[++top] = (bw_knn_span){node.first, middle};
        }
    }
}

/* Gives the nodes above the leaves their boxes. A node is on the stack twice: as its complement
 * while its sides are still to come. */
static void enclose_nodes(const bw_knn_tree *tree, float *boxes)
{
    int32_t stack[2 * MOST_DEPTH] = {~BW_NODE(0, tree->leaves, tree->leaves)};
    for (int top = 0; top >= 0; top--) {
        const int32_t node = stack[top] < 0 ? ~stack[top] : stack[top];
        const int32_t *sides = tree->splits[node].sides;
        if (stack[top] < 0 && node >= tree->leaves) {
            stack[top] = node;
            stack[top + 1] = ~sides[0];
            stack[top + 2] = ~sides[1];
            top += 3;
            continue;
        }
        const float *one = boxes + (int64_t)sides[0] * BOX,
                    *other = boxes + (int64_t)sides[1] * BOX;
        float *box = boxes + (int64_t)node * BOX;
        for (int32_t low = 0, high = BW_SKETCH; low < tree->axes; low++, high++) {
            box[low] = one[low] < other[low] ? one[low] : other[low];
            box[high] = one[high] > other[high] ? one[high] : other[high];
        }
    }
}

bw_status bw_knn_tree_build(bw_knn_tree *tree, const float *sketches, int32_t axes, int32_t *listed,
                            int32_t count, float *boxes, bw_error *error)
{
    tree->leaves = (int32_t)bw_divide_up(count, BW_LEAF);
    tree->axes = axes;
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
    enclose_nodes(tree, boxes);
    return BW_OK;
}

/* A level at a time, so that no step waits for the one before. */
void bw_knn_tree_find_homes(const bw_knn_tree *tree, const float *sketches, int64_t pitch,
                            int32_t count, int32_t *restrict homes)
{
    const int32_t leaves = tree->leaves;
    for (int32_t i = 0; i < count; i++) {
        homes[i] = BW_NODE(0, leaves, leaves);
    }
    for (int32_t reach = 1; reach < leaves; reach *= 2) {
        for (int32_t i = 0; i < count; i++) {
            const bw_knn_split *split = &tree->splits[homes[i]];
            homes[i] = split->sides[sketches[i * pitch + split->axis] >= split->value];
        }
    }
}
