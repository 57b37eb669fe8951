#include "src/ops/common/far_search.h"

#include "host/timing.h"

#include <math.h>

/* One work-item may go through a whole window, which must not wake a GPU's watchdog. */
enum { GROUP = 32, WINDOW_SIDE = 512, MOST_KEYS = 1 << 18, WORK_PER_PIXEL = 16 };

bw_status bw_far_search_create(bw_far_search *search, const bw_knn_filter *filter,
                               const bw_division *division, bw_error *error)
{
    bw_plan *plan = division->plan;
    const int64_t most_wanted = filter->neighbours + 1;
    const int64_t room = bw_max(bw_min(MOST_KEYS, division->room) / most_wanted, GROUP);
    *search = (bw_far_search){.filter = filter, .division = division, .room = (int32_t)room};
    BW_TRY(BW_PLAN_ARRAY(plan, search->queries, room, error));
    BW_TRY(BW_PLAN_ARRAY(plan, search->keys, room * most_wanted, error));
    BW_TRY(bw_plan_buffer(plan, room, sizeof(bw_far_query), &search->query_buffer, error));
    BW_TRY(bw_plan_buffer(plan, room * most_wanted, sizeof(uint64_t), &search->key_buffer, error));
    bw_macros macros = {""};
    bw_macros_set(&macros, "GROUP", GROUP);
    bw_macros_set(&macros, "CLASSES", 1); /* it reads no probabilities */
    return bw_kernel_get(plan->context, "filters/knn_far.cl", macros.text, "search_far",
                         &search->kernel, error);
}

bw_rectangle bw_far_reach(const bw_far_search *search, const bw_far_query *query)
{
    const double reach = sqrt((double)query->bound / search->filter->weight) * BW_KNN_SAFETY;
    return bw_widen((bw_rectangle){query->row, query->column, 1, 1},
                    (int64_t)fmin(reach, INT32_MAX), search->division->image);
}

/* What the queries reach of a tile. */
static bw_rectangle reached(const bw_far_search *search, bw_rectangle tile)
{
    bw_rectangle all = {0};
    for (int32_t i = 0; i < search->count; i++) {
        all = bw_hull(all, bw_overlap(bw_far_reach(search, &search->queries[i]), tile));
    }
    return all;
}

static bw_status offer(const bw_far_search *search, const bw_sheet *guide, bw_rectangle part,
                       bool fresh, bw_error *error)
{
    const bw_knn_filter *filter = search->filter;
    const bw_far_window window = {(int32_t)part.top, (int32_t)part.left, (int32_t)part.rows,
                                  (int32_t)part.columns, (int32_t)search->division->image.columns};
    BW_TRY(bw_sheet_load(guide, search->division, part, error));
    const bw_argument arguments[] = {BW_BUFFER(guide->buffer),
                                     BW_STRUCT(window),
                                     BW_BUFFER(search->query_buffer),
                                     BW_INT(search->count),
                                     BW_INT(filter->wanted),
                                     BW_FLOAT(filter->weight),
                                     BW_INT(fresh),
                                     BW_BUFFER(search->key_buffer)};
    return bw_step_launch_batches(&filter->step, search->kernel, bw_divide_up(search->count, GROUP),
                                  GROUP, bw_area(part) * GROUP * WORK_PER_PIXEL, arguments,
                                  BW_COUNT(arguments), error);
}

bw_status bw_far_search_run(bw_far_search *search, const bw_sheet *guide, bw_error *error)
{
    bw_plan *plan = search->division->plan;
    const int64_t side = bw_min(WINDOW_SIDE, (int64_t)sqrt((double)search->division->room));
    const bw_rectangle all = reached(search, search->division->image);
    BW_TRY(bw_plan_write(plan, search->query_buffer, search->queries, search->count,
                         sizeof *search->queries, error));
    const double done = search->queries[0].row / (double)search->division->image.rows;
    bool fresh = true;
    for (int64_t i = 0; i < bw_tile_count(all, side, side); i++) {
        const bw_rectangle part = reached(search, bw_tile(all, side, side, i));
        if (bw_area(part)) {
            BW_TRY(bw_progress_report(plan->context, "far_search", done, error));
            BW_TRY(offer(search, guide, part, fresh, error));
            fresh = false;
        }
    }
    return bw_plan_read(plan, search->key_buffer, search->keys,
                        (int64_t)search->count * search->filter->wanted, sizeof *search->keys,
                        error);
}

int64_t bw_far_neighbour(const bw_far_search *search, int32_t query, int32_t index)
{
    const uint32_t place = (uint32_t)search->keys[(int64_t)index * search->count + query];
    return place == UINT32_MAX ? -1 : (int64_t)place;
}
