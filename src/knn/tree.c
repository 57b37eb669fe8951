#include "src/knn/tree.h"

#include "host/numbers.h"
#include "src/linear/vectors.h"

#include "cl/knn/nearest.h"

#include <math.h>
#include <string.h>

enum { MOST_DEPTH = 32 };

bw_status bw_knn_tree_create(bw_knn_tree *tree, bw_plan *plan, int32_t most_points, bw_error *error)
{
    BW_TRY(BW_PLAN_ARRAY(plan, tree->splits, bw_divide_up(most_points, BW_LEAF), error));
    return BW_PLAN_ARRAY(plan, tree->keys, most_points, error);
}

BW_WIDE static void enclose(const float *restrict sketches, const int32_t *listed, int64_t count,
                            float *restrict box)
{
    memcpy(box, sketches + (int64_t)listed[0] * BW_SKETCH, BW_SKETCH * sizeof *box);
    memcpy(box + BW_SKETCH, box, BW_SKETCH * sizeof *box);
    for (int64_t i = 1; i < count; i++) {
        const float *sketch = sketches + (int64_t)listed[i] * BW_SKETCH;
        for (int axis = 0; axis < BW_SKETCH; axis++) {
            const float value = sketch[axis], low = box[axis], high = box[BW_SKETCH + axis];
            box[axis] = value < low ? value : low;
            box[BW_SKETCH + axis] = value > high ? value : high;
        }
    }
}

static int32_t widest_axis(const float *box)
{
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

static bw_knn_split split(const bw_knn_tree *tree, const float *sketches, int32_t *listed,
                          int64_t count, int64_t rank, int32_t axis)
{
    for (int64_t i = 0; i < count; i++) {
        tree->keys[i] = key_of(sketches[(int64_t)listed[i] * BW_SKETCH + axis], listed[i]);
    }
    select_key(tree->keys, count, rank, &(uint64_t){(uint64_t)listed[0]});
    for (int64_t i = 0; i < count; i++) {
        listed[i] = (int32_t)(tree->keys[i] & INT32_MAX);
    }
    return (bw_knn_split){axis, sketches[(int64_t)listed[rank] * BW_SKETCH + axis]};
}

void bw_knn_tree_build(bw_knn_tree *tree, const float *sketches, int32_t *listed, int32_t count,
                       float *boxes)
{
    tree->leaves = (int32_t)bw_divide_up(count, BW_LEAF);
    struct span {
        int64_t first, end;
    } stack[MOST_DEPTH] = {{0, tree->leaves}};
    for (int top = 0; top >= 0;) {
        const int64_t first = stack[top].first, end = stack[top--].end, middle = (first + end) / 2;
        const int64_t members = bw_min(end * BW_LEAF, count) - first * BW_LEAF;
        float *box = boxes + BW_NODE(first, end, tree->leaves) * 2 * BW_SKETCH;
        enclose(sketches, listed + first * BW_LEAF, members, box);
        if (end - first > 1) {
            tree->splits[middle] = split(tree, sketches, listed + first * BW_LEAF, members,
                                         (middle - first) * BW_LEAF, widest_axis(box));
            stack[++top] = (struct span){middle, end};
            stack[++top] = (struct span){first, middle};
        }
    }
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
