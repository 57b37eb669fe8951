/* The walk over a map's tiles, which is the same for every variant. */
#include "src/ops/terrain/variants.h"

#include "host/context.h"

/* A tile spans at most so many pixels each way. It is cut to be long in the direction in which the
 * image's pixels lie together, since a device that needs a copy is sent whole lines. */
enum { LONGEST_SIDE = 2048, ELONGATION = 16 };

/* Winograd's blocks are 16 pixels wide, and a CPU reads up to 4 pixels at once. */
enum { WINDOW_UNIT = 16, WINDOW_BORDER = 32 };

enum { GPU_GROUP = 64, PLANE_UNIT = 32 };

#define MOST_TILE_BYTES (INT64_C(192) << 20)
/* Under any memory limit, since a smaller tile would be mostly its border. */
#define LEAST_TILE_BYTES (INT64_C(4) << 20)

static int32_t window_side(int64_t cells, int32_t stride)
{
    return (int32_t)bw_round_up((cells - 1) * stride + 1, WINDOW_UNIT) + WINDOW_BORDER;
}

/* Whole vectors or warps, and an odd number of them, so that planes don't all fall on the same
 * lines of a cache. */
static int32_t plane_of(const bw_terrain *terrain, int64_t cells)
{
    const bool within_a_warp = cells < PLANE_UNIT && !bw_terrain_on_cpu(terrain);
    return (int32_t)(within_a_warp ? cells : bw_round_up(cells, PLANE_UNIT) | PLANE_UNIT);
}

static bw_terrain_tile tile_of(const bw_terrain *terrain, int64_t rows, int64_t columns)
{
    const int32_t window_columns = window_side(columns, terrain->stride);
    return (bw_terrain_tile){.rows = (int32_t)rows,
                             .columns = (int32_t)columns,
                             .stride = terrain->stride,
                             .window_rows = window_side(rows, terrain->stride),
                             .window_columns = window_columns,
                             .window_pitch =
                                 (int32_t)bw_max(window_columns, terrain->window.columns),
                             .plane = plane_of(terrain, rows * columns)};
}

static bool fits(const bw_terrain *terrain, const bw_terrain_tile *tile,
                 bw_terrain_estimate estimate)
{
    const bw_device_info *device = bw_step_device(&terrain->step);
    const bw_terrain_demand demand = estimate(terrain, tile);
    const int64_t floats = demand.floats + 4 * (int64_t)tile->window_rows * tile->window_pitch +
                           (terrain->sizes.classes + 1) * (int64_t)tile->plane;
    const int64_t within_limit = bw_clamp(bw_context_room(terrain->step.plan->context) / 4,
                                          LEAST_TILE_BYTES, MOST_TILE_BYTES);
    return demand.multiplications <= BW_LAUNCH_WORK &&
           floats * (int64_t)sizeof(float) <=
               bw_min(within_limit, bw_min(device->max_allocation, device->memory / 4));
}

static bw_terrain_tile largest_tile(const bw_terrain *terrain, bw_terrain_estimate estimate)
{
    const bool transposed = terrain->cube->source.transposed;
    const int64_t side = bw_max(LONGEST_SIDE / terrain->stride, 1);
    int64_t rows = side, columns = side;
    int64_t *lines = transposed ? &columns : &rows, *samples = transposed ? &rows : &columns;
    for (;;) {
        const bw_terrain_tile tile =
            tile_of(terrain, bw_min(rows, terrain->rows), bw_min(columns, terrain->columns));
        if (rows * columns == 1 || fits(terrain, &tile, estimate)) {
            return tile;
        }
        *(*lines > 1 && *lines * ELONGATION > *samples ? lines : samples) /= 2;
    }
}

static int32_t group_size(const bw_terrain *terrain)
{
    return bw_terrain_on_cpu(terrain) ? 1 : GPU_GROUP;
}

bw_status bw_terrain_prepare_tiles(bw_terrain *terrain, bw_terrain_estimate estimate,
                                   bw_error *error)
{
    bw_plan *plan = terrain->step.plan;
    const bw_terrain_tile tile = terrain->largest = largest_tile(terrain, estimate);
    const int64_t pixels = (int64_t)tile.window_rows * tile.window_pitch;
    terrain->window = (bw_image){.rows = tile.window_rows, .columns = tile.window_pitch};
    BW_TRY(bw_plan_bulk_buffer(plan, pixels, 4 * sizeof(float), &terrain->window.source, error));
    if (bw_terrain_reads_textures(terrain)) {
        BW_TRY(bw_plan_image(plan, &terrain->window, error));
    }
    BW_TRY(bw_plan_bulk_buffer(plan, pixels, 1, &terrain->measured, error));
    BW_TRY(bw_plan_bulk_buffer(plan, tile.plane, terrain->sizes.classes * sizeof(float),
                               &terrain->outputs, error));
    BW_TRY(bw_plan_buffer(plan, tile.plane, 1, &terrain->winners, error));
    BW_TRY(bw_plan_buffer(plan, tile.plane, sizeof(float), &terrain->costs, error));

    bw_macros macros = bw_cube_macros(terrain->cube);
    bw_macros_set(&macros, "CHANNELS", terrain->sizes.channels);
    bw_macros_set(&macros, "GROUP", group_size(terrain));
    const char *file = "terrain/classify/tile.cl";
    BW_TRY(bw_kernel_get(plan->context, file, macros.text, "fill_window", &terrain->fill_window,
                         error));
    return bw_kernel_get(plan->context, file, macros.text, "decide", &terrain->decide, error);
}

bw_macros bw_terrain_window_macros(const bw_terrain *terrain)
{
    bw_macros macros = {""};
    bw_macros_set(&macros, "CHANNELS", terrain->sizes.channels);
    bw_macros_set(&macros, "TEXTURE", bw_terrain_reads_textures(terrain));
    return macros;
}

bw_macros bw_terrain_network_macros(const bw_terrain *terrain)
{
    bw_macros macros = bw_terrain_window_macros(terrain);
    bw_macros_set(&macros, "FIRST_MAPS", terrain->sizes.first_maps);
    bw_macros_set(&macros, "SECOND_MAPS", terrain->sizes.second_maps);
    bw_macros_set(&macros, "HIDDEN", terrain->sizes.hidden);
    bw_macros_set(&macros, "CLASSES", terrain->sizes.classes);
    return macros;
}

bw_argument bw_terrain_window_argument(const bw_terrain *terrain)
{
    return bw_terrain_reads_textures(terrain) ? BW_STRUCT(terrain->window.handle)
                                              : BW_BUFFER(terrain->window.source);
}

static bw_status fill_from(void *user, const bw_region *region, bw_error *error)
{
    bw_terrain *terrain = user;
    const bw_cube *cube = terrain->cube;
    const bool transposed = cube->source.transposed;
    const int64_t line = region->first_line;
    bw_terrain_piece piece = terrain->piece;
    piece.top = transposed ? 0 : line;
    piece.left = transposed ? line : 0;
    piece.rows = transposed ? region->samples : region->lines;
    piece.columns = transposed ? region->lines : region->samples;
    piece.row_stride = transposed ? region->sample_stride : region->line_stride;
    piece.column_stride = transposed ? region->line_stride : region->sample_stride;
    const bw_cube_view view = bw_cube_view_of(cube, region);
    return BW_LAUNCH(&terrain->step, terrain->fill_window, terrain->tile.window_rows,
                     group_size(terrain), error, BW_CUBE_ARGUMENTS(cube, region, view),
                     BW_STRUCT(piece), BW_STRUCT(terrain->tile), BW_BUFFER(terrain->window.source),
                     BW_BUFFER(terrain->measured));
}

/* Fills the window of the tile whose first cell is at (top, left). */
static bw_status fill_window(bw_terrain *terrain, int64_t top, int64_t left, bw_error *error)
{
    bw_source *source = &terrain->cube->source;
    bw_terrain_piece *piece = &terrain->piece;
    piece->window_top = top * terrain->stride - BW_PATTERN_SIDE / 2;
    piece->window_left = left * terrain->stride - BW_PATTERN_SIDE / 2;
    const int64_t start = source->transposed ? piece->window_left : piece->window_top;
    const int64_t count =
        source->transposed ? terrain->tile.window_columns : terrain->tile.window_rows;
    int64_t first = INT64_MAX, last = 0;
    for (int64_t line = start; line < start + count; line++) {
        first = bw_min(first, bw_terrain_mirror(line, source->whole.lines));
        last = bw_max(last, bw_terrain_mirror(line, source->whole.lines));
    }
    BW_TRY(bw_source_pass_lines(source, terrain->step.operation->name, first, last + 1,
                                terrain->cube->pixels, fill_from, terrain, error));
    return terrain->window.handle
               ? bw_plan_update_image(terrain->step.plan, &terrain->window, error)
               : BW_OK;
}

/* Copies the tile's planes to their place in a result that may be zeroed. */
static bw_status fetch(const bw_terrain *terrain, bw_buffer *buffer, const bw_raster *result,
                       int64_t top, int64_t left, bw_error *error)
{
    if (!result->data) {
        return BW_OK;
    }
    const bw_terrain_tile *tile = &terrain->tile;
    const bw_raster part = bw_raster_part(
        result, (bw_rectangle){top, left, tile->rows, tile->columns}, 0, result->bands);
    return bw_plan_copy_part(terrain->step.plan, &part,
                             (bw_window){buffer, 0, tile->columns, tile->plane}, false, error);
}

static bw_status run_tile(bw_terrain *terrain, int64_t top, int64_t left,
                          const bw_terrain_results *results, bw_error *error)
{
    bw_step *step = &terrain->step;
    terrain->tile = tile_of(terrain, bw_min(terrain->largest.rows, terrain->rows - top),
                            bw_min(terrain->largest.columns, terrain->columns - left));
    BW_TRY(fill_window(terrain, top, left, error));
    BW_TRY(step->variant->launch(step, NULL, error));
    BW_TRY(BW_LAUNCH(step, terrain->decide, terrain->tile.rows, group_size(terrain), error,
                     BW_STRUCT(terrain->tile), BW_BUFFER(terrain->measured),
                     BW_BUFFER(terrain->terms), BW_INT(terrain->sizes.classes),
                     BW_STRUCT(terrain->unknown_cost), BW_STRUCT(terrain->least_cost),
                     BW_BUFFER(terrain->outputs), BW_BUFFER(terrain->winners),
                     BW_BUFFER(terrain->costs)));
    BW_TRY(fetch(terrain, terrain->outputs, &results->probabilities, top, left, error));
    BW_TRY(fetch(terrain, terrain->winners, &results->winners, top, left, error));
    BW_TRY(fetch(terrain, terrain->costs, &results->costs, top, left, error));
    /* Otherwise progress and cancellation would be of the queue, not of the work. */
    return bw_context_wait(step->plan->context, error);
}

/* In the order of the image's lines, by which its source tells progress. */
static bw_status run_tiles(bw_terrain *terrain, const bw_terrain_results *results, bw_error *error)
{
    const bw_terrain_tile *largest = &terrain->largest;
    const int64_t down = bw_divide_up(terrain->rows, largest->rows);
    const int64_t across = bw_divide_up(terrain->columns, largest->columns);
    const bool transposed = terrain->cube->source.transposed;
    for (int64_t i = 0; i < down * across; i++) {
        BW_TRY(run_tile(terrain, (transposed ? i % down : i / across) * largest->rows,
                        (transposed ? i / down : i % across) * largest->columns, results, error));
    }
    return BW_OK;
}

bw_status bw_terrain_run(bw_terrain *terrain, const bw_terrain_results *results, bw_error *error)
{
    const bw_cube *cube = terrain->cube;
    const int64_t cells = terrain->rows * terrain->columns;
    const int64_t floats = results->probabilities.bands + results->costs.bands;
    bw_step_begin(&terrain->step);
    bw_step_count(
        &terrain->step, 2 * (double)(cells * bw_terrain_shared_work(terrain)),
        (double)(cube->pixels * cube->bands * cube->source.sample_size + cells * (1 + 4 * floats)));
    return bw_step_end(&terrain->step, run_tiles(terrain, results, error), error);
}
