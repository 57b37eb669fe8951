#include "host/teams/division.h"

#include "host/context.h"
#include "host/teams/crew.h"

/* So many tiles let a device that is many times slower still help. Smaller ones would be mostly
 * the cost of launching. */
enum { TILES_PER_DEVICE = 32, LEAST_TILE_PIXELS = 8192 };

/* A window of this size fills any device. A larger one only has more pages to fault in. */
#define MOST_WINDOW_PIXELS (INT64_C(1) << 21)

static int64_t line_count(const bw_division *division)
{
    return division->transposed ? division->image.columns : division->image.rows;
}

static int64_t line_pixels(const bw_division *division)
{
    return bw_area(division->image) / line_count(division);
}

static bool has_queue(const bw_plan *plan)
{
    return plan->team && !bw_team_is_apart(plan);
}

int64_t bw_division_fair_lines(const bw_division *division, int64_t lines, int64_t line_pixels)
{
    if (!has_queue(division->plan)) {
        return lines;
    }
    const int64_t fair = bw_area(division->image) / TILES_PER_DEVICE / division->plan->team->count;
    return bw_min(lines, bw_divide_up(bw_max(fair, LEAST_TILE_PIXELS), line_pixels));
}

static void set_room(bw_division *division, int64_t room)
{
    const int64_t pixels = bw_area(division->image), line = line_pixels(division);
    division->whole = bw_max(room, line) >= pixels && !division->plan->team;
    division->room =
        bw_clamp(division->whole ? room : bw_min(room, MOST_WINDOW_PIXELS), line, pixels);
    division->part_lines = bw_division_fair_lines(division, division->room / line, line);
}

bw_division bw_division_of(bw_plan *plan, int64_t rows, int64_t columns, bool transposed)
{
    bw_division division = {.plan = plan, .image = {0, 0, rows, columns}, .transposed = transposed};
    set_room(&division, INT64_MAX);
    return division;
}

/* Half of the memory is left for the cube and for what kernels need besides. All members of a team
 * cut the image alike, so its smallest device decides. */
void bw_division_fit(bw_division *division, bw_footprint footprint)
{
    const bw_plan *plan = division->plan;
    int64_t room = INT64_MAX;
    for (const bw_context *own = plan->team ? plan->leader->context : plan->context; own;
         own = plan->team ? own->next : NULL) {
        const int64_t left = bw_context_room(own) - (plan->team ? 0 : plan->device_bytes);
        room = bw_min(
            room, bw_min(left / 2 / footprint.total, own->info.max_allocation / footprint.widest));
    }
    set_room(division, bw_max(room, footprint.least_pixels));
    const int64_t shares = bw_team_is_apart(plan) ? plan->team->count : 1;
    division->spills = !division->whole && bw_area(division->image) / shares * footprint.total >
                                               plan->context->memory / 2;
}

bw_rectangle bw_division_share(const bw_division *division, int32_t rank)
{
    const bw_rectangle image = division->image;
    if (!bw_team_is_apart(division->plan)) {
        return image;
    }
    const int64_t ranks = division->plan->team->count, first = line_count(division) * rank / ranks;
    const int64_t lines = line_count(division) * (rank + 1) / ranks - first;
    return division->transposed ? (bw_rectangle){0, first, image.rows, lines}
                                : (bw_rectangle){first, 0, lines, image.columns};
}

bw_rectangle bw_division_own_share(const bw_division *division)
{
    const bw_ranks *team = division->plan->team;
    return bw_division_share(division, team ? team->rank : 0);
}

bw_status bw_division_tiles(const bw_division *division, int64_t rows, int64_t columns,
                            bw_tile_visitor visit, void *user, bw_error *error)
{
    const bw_plan *plan = division->plan;
    const bw_rectangle share = bw_division_own_share(division);
    const int64_t count = bw_tile_count(share, rows, columns);
    for (int64_t next = 0;; next++) {
        const int64_t index = has_queue(plan) ? bw_crew_take(plan->context->crew) : next;
        if (index >= count) {
            return bw_team_meet(plan, error);
        }
        const bw_rectangle tile = bw_tile(share, rows, columns, index);
        BW_TRY(visit(user, tile, error));
        plan->context->pixels_taken += bw_area(tile);
        /* Else a device that only enqueues its work would empty the queue at once, and others
         * could read what it has yet to save. */
        BW_TRY(division->whole ? BW_OK : bw_context_wait(plan->context, error));
    }
}

bw_status bw_division_parts(const bw_division *division, bw_tile_visitor visit, void *user,
                            bw_error *error)
{
    const bool transposed = division->transposed;
    return bw_division_tiles(division, transposed ? division->image.rows : division->part_lines,
                             transposed ? division->part_lines : division->image.columns, visit,
                             user, error);
}
