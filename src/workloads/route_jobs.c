/* Routes as the benchmark runs them. They have no kernels, and so nothing to tune. */
#include "host/numbers.h"
#include "src/workloads/workload.h"

#include <bandwise/route.h>

typedef struct trip {
    bw_router *router;
    const bw_raster *map;
    bw_route route;
} trip;

static void destroy_map(void *input)
{
    bw_raster_release(input);
    free(input);
}

/* The top row and the last column cost 1 and the rest 2 to 3, so the route between the far corners
 * is known, but the search must settle a good part of the map to be sure of it. */
static bw_status create_map(const void *recipe, uint64_t seed, void **input, bw_error *error)
{
    const int64_t side = *(const int32_t *)recipe;
    bw_raster made;
    BW_TRY(bw_raster_create(BW_FLOAT32, side, side, 1, BW_BIP, &made, error));
    for (int64_t i = 0; i < side * side; i++) {
        const bool road = i < side || i % side == side - 1;
        ((float *)made.data)[i] = road ? 1 : (float)(2 + bw_random_unit(&seed));
    }
    bw_raster *map = *input = malloc(sizeof *map);
    if (!map) {
        bw_raster_release(&made);
        return BW_FAIL_MEMORY(error);
    }
    *map = made;
    return BW_OK;
}

static bw_status create_trip(bw_context *context, const void *unused, const void *input,
                             bool miniature, void **plan, bw_error *error)
{
    (void)unused, (void)miniature;
    trip *made = *plan = malloc(sizeof *made);
    if (!made) {
        return BW_FAIL_MEMORY(error);
    }
    *made = (trip){.map = input};
    return bw_router_create(context, &made->router, error);
}

static bw_status find_route(void *plan, bw_error *error)
{
    trip *self = plan;
    const int32_t last = (int32_t)self->map->rows - 1;
    bw_route_release(&self->route);
    return bw_router_run(self->router, self->map, (bw_cell){0, 0}, (bw_cell){last, last},
                         &self->route, error);
}

static int64_t count_cells(const void *plan)
{
    const bw_raster *map = ((const trip *)plan)->map;
    return map->rows * map->columns;
}

static bw_status check_cost(const void *plan, const void *reference, bw_error *error)
{
    return ((const trip *)plan)->route.cost == ((const trip *)reference)->route.cost
               ? BW_OK
               : BW_FAIL(error, BW_ERROR_DATA, "the routes' costs differ");
}

static bw_status verify_road(const void *plan, bw_error *error)
{
    const trip *self = plan;
    return self->route.count == 2 * self->map->rows - 2 &&
                   self->route.cost < (double)self->route.count
               ? BW_OK
               : BW_FAIL(error, BW_ERROR_DATA, "the route leaves the road");
}

static void destroy_trip(void *plan)
{
    bw_route_release(&((trip *)plan)->route);
    bw_router_destroy(((trip *)plan)->router);
    free(plan);
}

static const bw_tune_job routing = {.name = "terrain",
                                    .form = "route",
                                    .unit = "cell",
                                    .create = create_trip,
                                    .run = find_route,
                                    .items = count_cells,
                                    .check = check_cost,
                                    .verify = verify_road,
                                    .destroy = destroy_trip};
static const bw_tune_job *const jobs[] = {&routing, NULL};

// clang-format off
#define MAP(use, side)                                                                             \
    {.name = #side " x " #side " costs", .series = "costs", .bench = (use), .untuned = true,       \
     .jobs = jobs, .create_input = create_map, .destroy_input = destroy_map,                       \
     .recipe = &(const int32_t){side}}
// clang-format on

const bw_workload bw_route_workloads[] = {
    MAP(BW_BENCH_MAIN, 1000),
    MAP(BW_BENCH_SIZE, 250),
    MAP(BW_BENCH_SIZE, 500),
    MAP(BW_BENCH_SIZE, 750),
    MAP(BW_BENCH_SIZE, 2000),
    MAP(BW_BENCH_LATENCY, 16),
    {0},
};
