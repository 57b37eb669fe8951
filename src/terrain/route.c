/* A* with an exact result and a coarse queue.
 *
 * A cell's priority is its distance from the start, plus an estimate of the rest: the steps to the
 * goal, at a little under the map's least cost. Any step into a cell raises the priority by at
 * least the mean of that cell's cost and the least, less this rate. So its priority may be rounded
 * down by as much, and still no cell that follows it out of the queue can improve it. That leaves
 * few distinct keys, at any scale of costs, and cells leave the queue in long runs. */
#include "host/numbers.h"
#include "host/rasters/raster.h"
#include "host/timing.h"
#include "src/terrain/frontier.h"

#include <bandwise/route.h>

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { DIRECTIONS = 8, RUN = 64, CELLS_PER_REPORT = 1 << 18, MANTISSA_BITS = 52 };
enum { CELLS_PER_READ = 1024 };

/* Marks an arrival while its cell is in a run's list, so that it is listed once. */
enum { LISTED = DIRECTIONS };

/* Below 1, so that even the cheapest cells leave room for rounding. */
#define ESTIMATE_SHARE (7.0 / 8)
/* The distance of a cell that is settled or impassable, which no step can improve. */
#define CLOSED (-1.0)

typedef struct node {
    double distance, half_cost;
} node;

struct bw_router {
    bw_context *context;
    int64_t capacity; /* of the next two */
    node *nodes;
    uint8_t *arrivals;
    bw_arena *arena;
};

typedef struct search {
    bw_router *router;
    const bw_raster *map;
    const char *name;
    bw_cell start, goal;

    /* The map, in a frame of impassable cells. One column of it serves both sides. */
    int32_t pitch, offsets[DIRECTIONS];
    node *nodes;
    uint8_t *arrivals;       /* the direction of the best step into each */
    double least_cost, rate; /* the map's, and the estimate's */
    int64_t settled;
    bw_frontier frontier;
} search;

static inline double step_length(int direction)
{
    static const double lengths[] = {1, 1, 1, 1, M_SQRT2, M_SQRT2, M_SQRT2, M_SQRT2};
    return lengths[direction];
}

static int32_t index_of(const search *self, bw_cell cell)
{
    return (cell.row + 1) * self->pitch + cell.column + 1;
}

static bw_cell cell_at(const search *self, int32_t index)
{
    return (bw_cell){index / self->pitch - 1, index % self->pitch - 1};
}

static void fill_impassable(node *first, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        first[i] = (node){CLOSED, INFINITY};
    }
}

static bw_status load_cells(search *self, bw_cell first, int32_t count, bw_error *error)
{
    const bw_raster *map = self->map;
    const double no_data = bw_raster_no_data(map);
    const double gain = bw_raster_gain(map, 0), offset = bw_raster_offset(map, 0);
    node *nodes = self->nodes + index_of(self, first);
    double least = self->least_cost, stored[CELLS_PER_READ];
    bw_raster_read_run(map, bw_raster_index(map, first.row, first.column, 0), map->column_stride,
                       count, stored);
    for (int32_t column = 0; column < count; column++) {
        const double cost = stored[column] * gain + offset;
        if (!isfinite(cost) || stored[column] == no_data) {
            fill_impassable(&nodes[column], 1);
            continue;
        }
        if (cost < 0) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: the cost at row %d, column %d is negative; if it marks what is "
                           "impassable, give --no-data %.9g",
                           self->name, first.row, first.column + column, stored[column]);
        }
        nodes[column] = (node){INFINITY, cost / 2};
        least = cost < least ? cost : least;
    }
    self->least_cost = least;
    return BW_OK;
}

static bw_status load_row(search *self, int32_t row, bw_error *error)
{
    const int32_t columns = (int32_t)self->map->columns;
    for (int32_t column = 0; column < columns; column += CELLS_PER_READ) {
        const int32_t count = (int32_t)bw_min(CELLS_PER_READ, columns - column);
        BW_TRY(load_cells(self, (bw_cell){row, column}, count, error));
    }
    fill_impassable(self->nodes + index_of(self, (bw_cell){row, columns}), self->pitch - columns);
    return BW_OK;
}

static bw_status make_room(bw_router *router, int64_t count, bw_error *error)
{
    if (count > router->capacity) {
        bw_arena_release(&router->arena);
        router->nodes = bw_arena_bulk(&router->arena, count, sizeof *router->nodes);
        router->arrivals = bw_arena_bulk(&router->arena, count, sizeof *router->arrivals);
        router->capacity = router->nodes && router->arrivals ? count : 0;
    }
    return router->capacity ? BW_OK : BW_FAIL_MEMORY(error);
}

static bw_status load(search *self, bw_error *error)
{
    const int64_t rows = self->map->rows;
    /* Odd, so that the cells of a column don't compete for one place in the cache. */
    const int32_t pitch = self->pitch = (int32_t)(self->map->columns + 1) | 1;
    const int32_t offsets[] = {-1, 1, -pitch, pitch, -pitch - 1, -pitch + 1, pitch - 1, pitch + 1};
    memcpy(self->offsets, offsets, sizeof offsets);
    const int64_t count = (rows + 2) * pitch + 1;
    BW_TRY(make_room(self->router, count, error));
    self->nodes = self->router->nodes;
    self->arrivals = memset(self->router->arrivals, 0, (size_t)count);
    fill_impassable(self->nodes, pitch + 1);
    fill_impassable(self->nodes + count - pitch, pitch);
    self->least_cost = INFINITY;
    for (int32_t row = 0; row < rows; row++) {
        BW_TRY(load_row(self, row, error));
    }
    self->rate = ESTIMATE_SHARE * self->least_cost;
    return BW_OK;
}

/* Doubles that aren't negative have the order of their bits. */
static inline uint64_t bits_of(double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits & INT64_MAX;
}

static inline double estimate(const search *self, int32_t index)
{
    const bw_cell cell = cell_at(self, index);
    const int32_t down = abs(cell.row - self->goal.row);
    const int32_t across = abs(cell.column - self->goal.column);
    return self->rate * (down + across + (M_SQRT2 - 2) * (double)bw_min(down, across));
}

static inline uint64_t key_of(const search *self, int32_t index)
{
    const node *own = &self->nodes[index];
    const uint64_t priority = bits_of(own->distance + (self->rate > 0 ? estimate(self, index) : 0));
    const uint64_t slack = bits_of(own->half_cost + (self->least_cost / 2 - self->rate));
    const int64_t finer = (int64_t)(priority >> MANTISSA_BITS) - (int64_t)(slack >> MANTISSA_BITS);
    const int64_t spare_bits = slack >> MANTISSA_BITS ? MANTISSA_BITS - finer : 0;
    const uint64_t mask = UINT64_MAX << bw_clamp(spare_bits, 0, MANTISSA_BITS);
    return priority & mask;
}

/* Cells that leave the queue together. Which steps improve a neighbour can't be predicted, so each
 * stage is a loop over all of them that has no such branch, and whose loads can overlap. */
typedef struct run {
    int32_t count, cells[RUN];
    double distances[RUN];
    uint64_t hopeful[RUN * DIRECTIONS / 64]; /* a bit for each step that may improve */
    int32_t improved_count, improved[RUN * DIRECTIONS + 1];
} run;

/* A cell is queued anew whenever it improves, so some entries are of closed cells. */
static void close_cells(search *self, const bw_frontier_entry *entries, int64_t count, run *batch)
{
    node *nodes = self->nodes;
    int32_t open = 0;
    for (int64_t i = 0; i < count; i++) {
        node *own = &nodes[entries[i].cell];
        const double distance = own->distance;
        own->distance = CLOSED;
        batch->cells[open] = entries[i].cell;
        batch->distances[open] = distance;
        open += distance >= 0;
    }
    batch->count = open;
    self->settled += open;
}

static void try_steps(const search *self, run *batch)
{
    memset(batch->hopeful, 0, sizeof batch->hopeful);
    for (int32_t i = 0; i < batch->count; i++) {
        const node *own = &self->nodes[batch->cells[i]];
        uint64_t bits = 0;
        for (int direction = DIRECTIONS - 1; direction >= 0; direction--) {
            const node *next = own + self->offsets[direction];
            const double step = (own->half_cost + next->half_cost) * step_length(direction);
            bits = 2 * bits + (batch->distances[i] + step < next->distance);
        }
        batch->hopeful[(uint32_t)i / 8] |= bits << ((uint32_t)i % 8 * DIRECTIONS);
    }
}

static void take_steps(search *self, run *batch)
{
    int32_t found = 0;
    for (int32_t word = 0; word * 8 < batch->count; word++) {
        for (uint64_t bits = batch->hopeful[word]; bits; bits &= bits - 1) {
            const uint32_t bit = word * 64 + __builtin_ctzll(bits), direction = bit % DIRECTIONS;
            const int32_t from = batch->cells[bit / DIRECTIONS];
            const int32_t to = from + self->offsets[direction];
            node *next = &self->nodes[to];
            const double step =
                (self->nodes[from].half_cost + next->half_cost) * step_length((int)direction);
            const double distance = batch->distances[bit / DIRECTIONS] + step;
            if (distance < next->distance) {
                batch->improved[found] = to;
                found += !(self->arrivals[to] & LISTED);
                next->distance = distance;
                self->arrivals[to] = (uint8_t)(direction | LISTED);
            }
        }
    }
    batch->improved_count = found;
}

static inline void fetch_neighbours(const search *self, int32_t index)
{
    for (int64_t row = -1; row <= 1; row++) {
        __builtin_prefetch(&self->nodes[index + row * self->pitch - 1]);
        __builtin_prefetch(&self->nodes[index + row * self->pitch + 1]);
    }
}

static void settle(search *self, const bw_frontier_entry *entries, int64_t count)
{
    run batch;
    uint64_t keys[RUN * DIRECTIONS];
    close_cells(self, entries, count, &batch);
    try_steps(self, &batch);
    take_steps(self, &batch);
    for (int32_t i = 0; i < batch.improved_count; i++) {
        self->arrivals[batch.improved[i]] -= LISTED;
        fetch_neighbours(self, batch.improved[i]);
        keys[i] = key_of(self, batch.improved[i]);
    }
    for (int32_t i = 0; i < batch.improved_count; i++) {
        bw_frontier_add(&self->frontier, keys[i], batch.improved[i]);
    }
}

/* Once the route is known to cost far more than any estimate, that spares few cells, and only
 * makes the runs shorter. */
static void drop_estimate_if_idle(search *self)
{
    const double greatest = self->rate * (double)(self->map->rows + self->map->columns);
    if (self->rate == 0 || self->frontier.last_key < bits_of(2 * greatest)) {
        return;
    }
    bw_frontier old = self->frontier;
    self->frontier = (bw_frontier){0};
    self->rate = 0;
    while (bw_frontier_take(&old)) {
        for (int64_t i = 0; i < old.taken.count; i++) {
            const int32_t cell = old.taken.entries[i].cell;
            if (self->nodes[cell].distance != CLOSED) {
                bw_frontier_add(&self->frontier, key_of(self, cell), cell);
            }
        }
    }
    self->frontier.out_of_memory |= old.out_of_memory;
    bw_frontier_release(&old);
}

static bw_status explore(search *self, bw_error *error)
{
    const node *goal = &self->nodes[index_of(self, self->goal)];
    const bw_bucket *taken = &self->frontier.taken;
    const double cells = (double)(self->map->rows * self->map->columns);
    self->nodes[index_of(self, self->start)].distance = 0;
    bw_frontier_add(&self->frontier, 0, index_of(self, self->start));
    for (int64_t reported = 0; goal->distance != CLOSED && bw_frontier_take(&self->frontier);) {
        for (int64_t first = 0; first < taken->count; first += RUN) {
            settle(self, taken->entries + first, bw_min(RUN, taken->count - first));
        }
        drop_estimate_if_idle(self);
        if (self->settled >= reported) {
            reported += CELLS_PER_REPORT;
            BW_TRY(bw_progress_report(self->router->context, "searching",
                                      (double)self->settled / cells, error));
        }
    }
    if (self->frontier.out_of_memory) {
        return BW_FAIL_MEMORY(error);
    }
    if (goal->distance != CLOSED) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: there is no route from %d,%d to %d,%d: impassable cells part them",
                       self->name, self->start.row, self->start.column, self->goal.row,
                       self->goal.column);
    }
    return BW_OK;
}

static int32_t previous(const search *self, int32_t index)
{
    return index - self->offsets[self->arrivals[index]];
}

static bw_status trace(const search *self, bw_route *route, bw_error *error)
{
    const int32_t start = index_of(self, self->start), goal = index_of(self, self->goal);
    *route = (bw_route){.count = 1, .searched_cells = self->settled};
    for (int32_t index = goal; index != start; index = previous(self, index)) {
        route->count++;
    }
    route->cells = bw_arena_zeroed(&route->owned, route->count, sizeof *route->cells);
    route->costs = bw_arena_zeroed(&route->owned, route->count, sizeof *route->costs);
    if (!route->cells || !route->costs) {
        return BW_FAIL_MEMORY(error);
    }
    route->cells[0] = self->start;
    int64_t place = route->count - 1;
    for (int32_t index = goal; index != start; index = previous(self, index), place--) {
        const double length = step_length(self->arrivals[index]);
        route->cells[place] = cell_at(self, index);
        route->costs[place] =
            (self->nodes[previous(self, index)].half_cost + self->nodes[index].half_cost) * length;
        route->length += length;
    }
    for (place = 1; place < route->count; place++) {
        route->cost = route->costs[place] += route->cost;
    }
    return BW_OK;
}

static bw_status check_end(const search *self, const char *role, bw_cell cell, bw_error *error)
{
    const bw_raster *map = self->map;
    if (cell.row < 0 || cell.row >= map->rows || cell.column < 0 || cell.column >= map->columns) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: the %s %d,%d is outside the map, whose rows are 0 to %" PRId64
                       " and columns 0 to %" PRId64,
                       self->name, role, cell.row, cell.column, map->rows - 1, map->columns - 1);
    }
    double cost = 0;
    if (!bw_raster_read_pixel(map, cell.row, cell.column, &(int32_t){0}, 1, &cost) ||
        !isfinite(cost)) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: the %s %d,%d is impassable: its cost is NaN, infinite or no-data",
                       self->name, role, cell.row, cell.column);
    }
    return BW_OK;
}

static bw_status check(search *self, bw_error *error)
{
    const bw_raster *map = self->map;
    BW_TRY(bw_raster_check(map, "the cost map", error));
    self->name = bw_raster_name(map, "the cost map");
    if (map->bands != 1) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: a cost map has one band, not %" PRId64
                       "; make one with bandwise terrain cost",
                       self->name, map->bands);
    }
    if (map->metadata.class_count && !map->metadata.palette_only) {
        return BW_FAIL(
            error, BW_ERROR_DATA,
            "%s: it is a map of classes, not of costs; make one with bandwise terrain cost",
            self->name);
    }
    if (map->rows * map->columns > BW_MAX_ROUTE_CELLS) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: a cost map may have %" PRId64 " cells; make it with a greater --stride",
                       self->name, BW_MAX_ROUTE_CELLS);
    }
    BW_TRY(check_end(self, "start", self->start, error));
    return check_end(self, "goal", self->goal, error);
}

static bw_status find(search *self, bw_route *route, bw_error *error)
{
    BW_TRY(check(self, error));
    BW_TRY(load(self, error));
    BW_TRY(explore(self, error));
    return trace(self, route, error);
}

bw_status bw_router_create(bw_context *context, bw_router **router, bw_error *error)
{
    *router = calloc(1, sizeof **router);
    if (!*router) {
        return BW_FAIL_MEMORY(error);
    }
    (*router)->context = context;
    return BW_OK;
}

void bw_router_destroy(bw_router *router)
{
    if (router) {
        bw_arena_release(&router->arena);
        free(router);
    }
}

bw_status bw_router_run(bw_router *router, const bw_raster *cost_map, bw_cell start, bw_cell goal,
                        bw_route *route, bw_error *error)
{
    bw_context *context = router->context;
    search self = {.router = router, .map = cost_map, .start = start, .goal = goal};
    *route = (bw_route){0};
    bw_run_begin(context);
    bw_stage_begin(context, "route", "host");
    bw_status status = find(&self, route, error);
    bw_frontier_release(&self.frontier);
    status = bw_run_end(context, bw_stage_end(context, status, error), error);
    if (status != BW_OK) {
        bw_route_release(route);
    }
    return status;
}

bw_status bw_route_find(bw_context *context, const bw_raster *cost_map, bw_cell start, bw_cell goal,
                        bw_route *route, bw_error *error)
{
    bw_router router = {.context = context};
    const bw_status status = bw_router_run(&router, cost_map, start, goal, route, error);
    bw_arena_release(&router.arena);
    return status;
}

void bw_route_release(bw_route *route)
{
    if (route) {
        bw_arena_release(&route->owned);
        *route = (bw_route){0};
    }
}
