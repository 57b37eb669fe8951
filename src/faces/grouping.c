#include "src/faces/grouping.h"

#include "host/numbers.h"
#include "host/timing.h"

#include <math.h>

/* How far apart the edges of one face's windows may be, relative to their size. */
#define TOLERANCE 0.2
#define STAGE "grouping"

enum { BOXES_PER_REPORT = 4096, SURE_WINDOWS = 3 };

typedef struct bw_group {
    double x, y, width, height, weight; /* sums */
    int32_t windows;
} bw_group;

bw_status bw_grouping_create(bw_grouping *grouping, bw_plan *plan, int32_t room, bw_error *error)
{
    *grouping = (bw_grouping){.boxes = bw_arena_bulk(&plan->arena, room, sizeof(bw_face)),
                              .parents = bw_arena_bulk(&plan->arena, room, sizeof(int32_t)),
                              .groups = bw_arena_bulk(&plan->arena, room, sizeof(bw_group))};
    return grouping->boxes && grouping->parents && grouping->groups ? BW_OK : BW_FAIL_MEMORY(error);
}

static int compare_boxes(const void *left, const void *right)
{
    const bw_face *a = left, *b = right;
    return a->y != b->y             ? a->y - b->y
           : a->x != b->x           ? a->x - b->x
           : a->width != b->width   ? a->width - b->width
           : a->height != b->height ? a->height - b->height
                                    : a->windows - b->windows;
}

static void sort_boxes(bw_grouping *grouping)
{
    qsort(grouping->boxes, (size_t)grouping->count, sizeof *grouping->boxes, compare_boxes);
}

static int32_t reach_between(const bw_face *a, const bw_face *b)
{
    const int64_t sides = bw_min(a->width, b->width) + bw_min(a->height, b->height);
    return (int32_t)(TOLERANCE * (double)sides / 2);
}

static bool are_alike(const bw_face *a, const bw_face *b)
{
    const int32_t reach = reach_between(a, b), across = a->x - b->x, down = a->y - b->y;
    return abs(across) <= reach && abs(down) <= reach &&
           abs(across + a->width - b->width) <= reach && abs(down + a->height - b->height) <= reach;
}

static int32_t root_of(int32_t *parents, int32_t box)
{
    while (parents[box] != box) {
        box = parents[box] = parents[parents[box]];
    }
    return box;
}

/* Joins a box with those like it among the sorted boxes before. Each group's root is its first. */
static void join_earlier(bw_grouping *grouping, int32_t index)
{
    const bw_face *boxes = grouping->boxes, *box = &boxes[index];
    const int32_t reach = reach_between(box, box);
    int32_t root = grouping->parents[index] = index;
    for (int32_t i = index - 1; i >= 0 && box->y - boxes[i].y <= reach; i--) {
        if (abs(box->x - boxes[i].x) <= reach && grouping->parents[i] != root &&
            are_alike(box, &boxes[i])) {
            const int32_t other = root_of(grouping->parents, i);
            root = grouping->parents[root] = grouping->parents[other] =
                (int32_t)bw_min(root, other);
        }
    }
}

/* In floats, to round as OpenCV does. */
static int32_t mean_of(double sum, double weight)
{
    return (int32_t)lrintf((float)sum * (1.F / (float)weight));
}

/* Replaces the boxes by the means of the groups that are large enough. The Epiphany's windows lie
 * farther apart the larger they are, so each counts for its area, or boxes would come out small. */
static void average_groups(bw_grouping *grouping, const bw_face_options *options)
{
    const int32_t count = grouping->count;
    for (int32_t i = 0; i < count; i++) {
        const bw_face *box = &grouping->boxes[i];
        grouping->groups[i] = (bw_group){0};
        bw_group *sum = &grouping->groups[root_of(grouping->parents, i)];
        const double weight =
            options->scan == BW_SCAN_EPIPHANY ? (double)box->width * box->height : 1;
        *sum = (bw_group){sum->x + weight * box->x,
                          sum->y + weight * box->y,
                          sum->width + weight * box->width,
                          sum->height + weight * box->height,
                          sum->weight + weight,
                          sum->windows + 1};
    }
    grouping->count = 0;
    for (const bw_group *sum = grouping->groups; sum < grouping->groups + count; sum++) {
        if (sum->windows > options->min_neighbours) {
            grouping->boxes[grouping->count++] = (bw_face){
                mean_of(sum->x, sum->weight), mean_of(sum->y, sum->weight),
                mean_of(sum->width, sum->weight), mean_of(sum->height, sum->weight), sum->windows};
        }
    }
}

static bool gives_way(const bw_face *inner, const bw_face *outer)
{
    if (inner->windows >= SURE_WINDOWS && outer->windows <= bw_max(SURE_WINDOWS, inner->windows)) {
        return false;
    }
    const int64_t across = lrint(outer->width * TOLERANCE), down = lrint(outer->height * TOLERANCE);
    return inner->x >= outer->x - across && inner->y >= outer->y - down &&
           inner->x + inner->width <= outer->x + outer->width + across &&
           inner->y + inner->height <= outer->y + outer->height + down;
}

static bool is_nested(const bw_grouping *grouping, int32_t index)
{
    for (int32_t i = 0; i < grouping->count; i++) {
        if (i != index && gives_way(&grouping->boxes[index], &grouping->boxes[i])) {
            return true;
        }
    }
    return false;
}

static bw_status report(bw_context *context, int32_t index, bw_error *error)
{
    return index % BOXES_PER_REPORT ? BW_OK : bw_progress_report(context, STAGE, -1, error);
}

static bw_status merge(bw_grouping *grouping, bw_context *context, const bw_face_options *options,
                       bw_error *error)
{
    sort_boxes(grouping);
    for (int32_t i = 0; i < grouping->count; i++) {
        BW_TRY(report(context, i, error));
        join_earlier(grouping, i);
    }
    average_groups(grouping, options);
    int32_t *kept = grouping->parents, count = 0;
    for (int32_t i = 0; i < grouping->count; i++) {
        BW_TRY(report(context, i, error));
        kept[count] = i;
        count += !is_nested(grouping, i);
    }
    for (int32_t i = 0; i < count; i++) {
        grouping->boxes[i] = grouping->boxes[kept[i]];
    }
    grouping->count = count;
    return BW_OK;
}

bw_status bw_grouping_run(bw_grouping *grouping, bw_context *context,
                          const bw_face_options *options, const bw_raster *image, bw_error *error)
{
    bw_stage_begin(context, STAGE, "host");
    const bw_status status =
        options->min_neighbours > 0 ? merge(grouping, context, options, error) : BW_OK;
    for (bw_face *box = grouping->boxes; box < grouping->boxes + grouping->count; box++) {
        box->width = (int32_t)bw_min(box->width, image->columns - box->x);
        box->height = (int32_t)bw_min(box->height, image->rows - box->y);
    }
    sort_boxes(grouping);
    return bw_stage_end(context, status, error);
}
