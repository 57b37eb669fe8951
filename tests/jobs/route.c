/* Routes, against a search that has no queue and no estimate. */
#include "host/arena.h"
#include "tests/jobs/support.h"
#include "tests/oracles/terrain.h"

#include <bandwise/route.h>

#include <math.h>

enum { FLAT, UNIFORM, STEPPED, ZEROS, WIDE, MINUTE, NEARLY_FLAT, KINDS };

static double draw_cost(int kind)
{
    const double unit = bw_random_unit(&job.random);
    switch (kind) {
    case FLAT: return 3;
    case UNIFORM: return unit;
    case STEPPED: return 1 + floor(4 * unit);
    case ZEROS: return unit < 0.5 ? 0 : unit;
    case WIDE: return pow(10, 40 * unit - 20);
    case MINUTE: return 1e-300 * unit;
    default: return 1 + 1e-7 * unit;
    }
}

static int64_t draw_below(int64_t limit)
{
    return (int64_t)(bw_random_next(&job.random) % limit);
}

#define ROUNDING 1e-13

/* Returns whether there is a route. */
static bool check_route(const bw_raster *map, const double *best, int64_t start, int64_t goal)
{
    const int32_t columns = (int32_t)map->columns;
    const bw_cell from = {(int32_t)start / columns, (int32_t)start % columns};
    const bw_cell to = {(int32_t)goal / columns, (int32_t)goal % columns};
    bw_route route;
    const bw_status status = bw_route_find(job.context, map, from, to, &route, &fault);
    if (isinf(best[goal])) {
        fails_with(status, BW_ERROR_DATA, "impassable");
        return false;
    }
    succeeds(status);
    assert_within(route.cost, best[goal], ROUNDING);
    assert_memory_equal(&route.cells[0], &from, sizeof from);
    assert_memory_equal(&route.cells[route.count - 1], &to, sizeof to);
    double cost = 0;
    for (int64_t i = 1, at = start; i < route.count; i++) {
        const int64_t next = (int64_t)route.cells[i].row * columns + route.cells[i].column;
        cost += oracle_step_cost(map->data, columns, at, next);
        assert_within(route.costs[i], cost, ROUNDING);
        at = next;
    }
    assert_within(cost, best[goal], ROUNDING);
    bw_route_release(&route);
    return true;
}

TEST_CASE(routes_are_the_cheapest_at_every_scale_of_costs)
{
    static const int32_t shapes[][2] = {{1, 1}, {1, 40}, {40, 1}, {2, 2}, {31, 18}, {60, 73}};
    static const double walls[] = {NAN, INFINITY, -INFINITY};
    int32_t found = 0, blocked = 0;
    for (int32_t trial = 0; trial < 3 * KINDS * BW_COUNT(shapes); trial++) {
        const int32_t *shape = shapes[trial / KINDS % BW_COUNT(shapes)];
        const int64_t cells = (int64_t)shape[0] * shape[1], start = draw_below(cells);
        const int64_t walled_quarters = trial / KINDS / BW_COUNT(shapes);
        double *costs = new_doubles(cells);
        for (int64_t i = 0; i < cells; i++) {
            const bool wall = i != start && draw_below(4) < walled_quarters;
            costs[i] = wall ? walls[i % 3] : draw_cost(trial % KINDS);
        }
        const bw_raster map = bw_raster_view(costs, BW_FLOAT64, shape[0], shape[1], 1, BW_BIP);
        double *best = oracle_route_costs(costs, shape[0], shape[1], start);
        for (int32_t goal = 0; goal < 8; goal++) {
            *(check_route(&map, best, start, draw_below(cells)) ? &found : &blocked) += 1;
        }
        free(best);
    }
    assert_true(found > 500 && blocked > 100);
}

/* Winding routes cost so much that the estimate is dropped on the way. */
TEST_CASE(routes_through_a_maze_are_the_cheapest)
{
    enum { SIDE = 48, CELLS = SIDE * SIDE };
    double *costs = new_doubles(CELLS);
    const bw_raster map = bw_raster_view(costs, BW_FLOAT64, SIDE, SIDE, 1, BW_BIP);
    for (int kind = 0; kind < KINDS; kind++) {
        for (int32_t i = 0; i < CELLS; i++) {
            const int32_t row = i / SIDE, gap = row % 12 == 5 ? SIDE - 1 : 0;
            costs[i] = row % 6 == 5 && i % SIDE != gap ? INFINITY : draw_cost(kind);
        }
        double *best = oracle_route_costs(costs, SIDE, SIDE, 0);
        for (int64_t row = 2; row < SIDE; row += 2) {
            assert_true(check_route(&map, best, 0, row * SIDE + draw_below(SIDE)));
        }
        free(best);
    }
}

TEST_CASE(the_estimate_spares_most_of_a_flat_map)
{
    enum { SIDE = 200, CELLS = SIDE * SIDE };
    uint8_t *ones = memset(bw_arena_zeroed(&job.arena, CELLS, 1), 1, CELLS);
    const bw_raster map = bw_raster_view(ones, BW_UINT8, SIDE, SIDE, 1, BW_BIP);
    bw_route route;
    succeeds(
        bw_route_find(job.context, &map, (bw_cell){100, 0}, (bw_cell){100, 199}, &route, NULL));
    assert_true(route.cost == 199 && route.length == 199 && route.searched_cells < CELLS / 4);
    bw_route_release(&route);
}

TEST_CASE(a_router_forgets_earlier_maps_of_any_size)
{
    enum { MOST_CELLS = 3 * 2500 };
    static const bw_cell sizes[] = {{20, 30}, {3, 2500}, {50, 40}, {1, 1}, {3, 2500}};
    float *costs = bw_arena_zeroed(&job.arena, MOST_CELLS, sizeof *costs);
    bw_router *router = NULL;
    succeeds(bw_router_create(job.context, &router, &fault));
    bw_route route;
    for (int i = 0; i < 5; i++) {
        const bw_cell goal = {sizes[i].row - 1, sizes[i].column - 1};
        for (int cell = 0; cell < MOST_CELLS; cell++) {
            costs[cell] = (float)(5 - i);
        }
        const bw_raster map =
            bw_raster_view(costs, BW_FLOAT32, sizes[i].row, sizes[i].column, 1, BW_BIP);
        succeeds(bw_router_run(router, &map, (bw_cell){0, 0}, goal, &route, &fault));
        const double diagonal = fmin(goal.row, goal.column);
        assert_within(route.cost, (5 - i) * (goal.row + goal.column + (sqrt(2) - 2) * diagonal),
                      ROUNDING);
        bw_route_release(&route);
    }
    costs[2500 + 2100] = -1;
    const bw_raster map = bw_raster_view(costs, BW_FLOAT32, 3, 2500, 1, BW_BIP);
    fails_with(bw_router_run(router, &map, (bw_cell){0, 0}, (bw_cell){0, 1}, &route, &fault),
               BW_ERROR_DATA, "row 1, column 2100 is negative");
    bw_router_destroy(router);
}

TEST_CASE(stored_order_gain_offset_and_no_data_count)
{
    int16_t by_columns[] = {1, 3, -9, 5, 1, 7};
    bw_raster map = bw_raster_view(by_columns, BW_INT16, 2, 3, 1, BW_COLUMN_MAJOR);
    const bw_cell start = {0, 0}, goal = {0, 2};
    bw_route route;
    fails_with(bw_route_find(job.context, &map, start, goal, &route, &fault), BW_ERROR_DATA,
               "row 0, column 1 is negative");
    map.metadata = (bw_metadata){true, -9, .gains = &(double){2}, .offsets = &(double){1}};
    succeeds(bw_route_find(job.context, &map, start, goal, &route, &fault));
    assert_within(route.cost, 14 * sqrt(2), ROUNDING);
    bw_route_release(&route);
    fails_with(bw_route_find(job.context, &map, start, (bw_cell){-1, 0}, &route, &fault),
               BW_ERROR_DATA, "the goal -1,0 is outside");
}

static bool cancel(void *user, const bw_progress *progress)
{
    (void)user, (void)progress;
    return false;
}

TEST_CASE(a_search_needs_no_device_and_can_be_cancelled)
{
    bw_context_destroy(job.context);
    succeeds(bw_context_create(&(bw_context_options){.host_only = true, .progress = cancel},
                               &job.context, &fault));
    assert_int_equal(bw_context_device(job.context)->index, -1);
    const bw_raster map = bw_raster_view((float[]){1, 1}, BW_FLOAT32, 1, 2, 1, BW_BIP);
    bw_route route;
    fails_with(bw_route_find(job.context, &map, (bw_cell){0, 0}, (bw_cell){0, 1}, &route, &fault),
               BW_CANCELLED, "cancelled");
}

TEST_CASE(a_picture_puts_the_ends_where_they_are_in_a_larger_image)
{
    enum { SIDE = 10, STRIDE = 50, PIXELS = SIDE * STRIDE };
    const bw_raster map =
        bw_raster_view(new_doubles((int64_t)SIDE * SIDE), BW_FLOAT64, SIDE, SIDE, 1, BW_BIP);
    bw_raster image = patterned_raster(BW_UINT8, PIXELS, PIXELS, 3, BW_BIP), picture;
    const bw_route route = {.count = 2, .cells = (bw_cell[]){{2, 7}, {3, 7}}};
    succeeds(bw_route_paint(&route, &map, &image, NULL, &picture, &fault));
    static const int32_t expected[][4] = {{100, 0, 220, 0}, {125, 255, 230, 0}, {150, 255, 0, 0}};
    for (int32_t i = 0; i < 9; i++) {
        const int32_t *dot = expected[i / 3];
        assert_true(bw_raster_sample(&picture, dot[0], 350, i % 3) == dot[1 + i % 3]);
    }
    bw_raster_release(&picture);
    image.columns /= 2;
    fails_with(bw_route_paint(&route, &map, &image, NULL, &picture, &fault), BW_ERROR_DATA,
               "no stride");
    bw_raster_release(&image);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        JOB_TEST(routes_are_the_cheapest_at_every_scale_of_costs),
        JOB_TEST(routes_through_a_maze_are_the_cheapest),
        JOB_TEST(the_estimate_spares_most_of_a_flat_map),
        JOB_TEST(a_router_forgets_earlier_maps_of_any_size),
        JOB_TEST(stored_order_gain_offset_and_no_data_count),
        JOB_TEST(a_search_needs_no_device_and_can_be_cancelled),
        JOB_TEST(a_picture_puts_the_ends_where_they_are_in_a_larger_image),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
