#include "host/rasters/walk.h"

#include "host/rasters/transpose.h"

#include <math.h>

/* A strip is turned round within a CPU's cache. */
#define MOST_STRIP_BYTES (INT64_C(8) << 20)
/* How far a copy gets in a paged raster before it lets go of what lies behind. */
#define TRAIL_BYTES (INT64_C(4) << 20)

enum { ELONGATION = 3 };

static int64_t pixel_bytes(const bw_raster *raster)
{
    return raster->bands * (int64_t)bw_sample_size(raster->type);
}

bw_block_size bw_walk_strips(const bw_raster *raster, bool of_columns)
{
    const int64_t allowance = bw_raster_allowance(raster);
    const int64_t bytes = allowance < INT64_MAX ? bw_min(allowance, MOST_STRIP_BYTES) : allowance;
    const int64_t rows = raster->rows, columns = raster->columns;
    const int64_t lines = bytes / pixel_bytes(raster) / (of_columns ? rows : columns);
    return of_columns ? (bw_block_size){rows, bw_clamp(lines, 1, columns)}
                      : (bw_block_size){bw_clamp(lines, 1, rows), columns};
}

bw_block_size bw_walk_blocks(const bw_raster *raster, bool to_columns)
{
    if (!bw_raster_is_paged(raster) || to_columns == bw_raster_lies_by_columns(raster)) {
        return bw_walk_strips(raster, to_columns);
    }
    const int64_t pixels = bw_raster_allowance(raster) / pixel_bytes(raster);
    const int64_t square = (int64_t)sqrt((double)pixels);
    /* Writing a short run costs more than reading one. */
    const int64_t side =
        bw_clamp(to_columns ? square * ELONGATION : square / ELONGATION, 1, bw_max(pixels, 1));
    const int64_t rows = bw_min(bw_max(side, pixels / raster->columns), raster->rows);
    return (bw_block_size){rows, bw_clamp(pixels / rows, 1, raster->columns)};
}

/* Whether a block lies in one piece. */
static bool is_compact(const bw_raster *raster, bw_block_size size)
{
    const bw_raster block =
        bw_raster_part(raster, (bw_rectangle){0, 0, size.rows, size.columns}, 0, raster->bands);
    return bw_raster_span(&block) <= bw_raster_bytes(&block);
}

bw_status bw_walk_open(bw_walk *walk, const bw_raster *raster, bw_block_size size, bw_arena **arena,
                       bw_error *error)
{
    size = (bw_block_size){bw_min(size.rows, raster->rows), bw_min(size.columns, raster->columns)};
    *walk = (bw_walk){.raster = *raster, .size = size};
    if (!bw_raster_is_paged(raster) || is_compact(raster, size)) {
        return BW_OK;
    }
    walk->room = bw_arena_bulk(arena, size.rows * size.columns, (size_t)pixel_bytes(raster));
    return walk->room ? BW_OK : BW_FAIL_MEMORY(error);
}

static bw_raster part_in_hand(const bw_walk *walk)
{
    return bw_raster_part(&walk->raster, walk->place, 0, walk->raster.bands);
}

static void turn_to(bw_walk *walk, bw_rectangle place)
{
    if (bw_area(walk->place) && !walk->room) {
        const bw_raster earlier = part_in_hand(walk);
        bw_raster_rest(&earlier);
    }
    walk->place = place;
    bw_raster *block = &walk->block;
    *block = part_in_hand(walk);
    block->paging = NULL;
    if (walk->room) {
        const bw_raster dense = bw_raster_view(walk->room, block->type, place.rows, place.columns,
                                               block->bands, bw_raster_interleave(&walk->raster));
        block->data = dense.data;
        block->row_stride = dense.row_stride;
        block->column_stride = dense.column_stride;
        block->band_stride = dense.band_stride;
    }
}

static void load(const bw_walk *walk)
{
    if (walk->room) {
        const bw_raster part = part_in_hand(walk);
        bw_raster_copy(&part, &walk->block);
    }
}

void bw_walk_read_at(bw_walk *walk, bw_rectangle place)
{
    turn_to(walk, place);
    load(walk);
}

bool bw_walk_advance(bw_walk *walk)
{
    const bw_rectangle image = {0, 0, walk->raster.rows, walk->raster.columns};
    const bw_block_size size = walk->size;
    const bool more = walk->next < bw_tile_count(image, size.rows, size.columns);
    turn_to(walk, more ? bw_tile(image, size.rows, size.columns, walk->next) : (bw_rectangle){0});
    walk->next = more ? walk->next + 1 : 0;
    return more;
}

bool bw_walk_read(bw_walk *walk)
{
    if (!bw_walk_advance(walk)) {
        return false;
    }
    load(walk);
    return true;
}

void bw_walk_write(const bw_walk *walk)
{
    if (walk->room) {
        const bw_raster part = part_in_hand(walk);
        bw_raster_copy(&walk->block, &part);
    }
}

/* From the innermost to the outermost in the paged raster, which is then passed through once. */
static void sort_axes(bw_axis axes[3], bool by_target)
{
    for (int step = 0; step < 3; step++) {
        const bw_axis a = axes[step % 2], b = axes[step % 2 + 1];
        if (a.count == 1 || (b.count > 1 && (by_target ? b.to < a.to : b.from < a.from))) {
            axes[step % 2] = b;
            axes[step % 2 + 1] = a;
        }
    }
}

void bw_raster_copy(const bw_raster *from, const bw_raster *to)
{
    const int64_t size = (int64_t)bw_sample_size(from->type);
    const bool by_target = bw_raster_is_paged(to);
    const bw_raster *paged = by_target ? to : from;
    bw_axis axes[] = {{from->bands, from->band_stride * size, to->band_stride * size},
                      {from->columns, from->column_stride * size, to->column_stride * size},
                      {from->rows, from->row_stride * size, to->row_stride * size}};
    sort_axes(axes, by_target);
    const int64_t line_bytes = bw_max(by_target ? axes[1].to : axes[1].from, 1);
    const int64_t plane_bytes = bw_max(by_target ? axes[2].to : axes[2].from, 1);
    const int64_t stride = bw_raster_is_paged(paged) ? TRAIL_BYTES : INT64_MAX;
    const int64_t planes = bw_clamp(stride / plane_bytes, 1, axes[2].count);
    const int64_t lines = bw_clamp(stride / line_bytes, 1, axes[1].count);
    const char *trail = paged->data;
    for (int64_t plane = 0; plane < axes[2].count; plane += planes) {
        for (int64_t line = 0; line < axes[1].count; line += lines) {
            const char *source = (char *)from->data + plane * axes[2].from + line * axes[1].from;
            char *target = (char *)to->data + plane * axes[2].to + line * axes[1].to;
            const char *reached = by_target ? target : source;
            if (reached - trail > TRAIL_BYTES / 2) {
                bw_raster_rest_bytes(paged, trail, reached - trail);
                trail = reached;
            }
            bw_axis part[] = {axes[0], axes[1], axes[2]};
            part[1].count = bw_min(lines, axes[1].count - line);
            part[2].count = bw_min(planes, axes[2].count - plane);
            bw_transpose(source, target, part, size);
        }
    }
    bw_raster_rest(paged);
}
