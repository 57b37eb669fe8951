/* Going through a raster on the host, a block of pixels with all of their bands at a time.
 *
 * A block is small and not paged, so it can be read or written in any order. Taking a pixel's bands
 * straight from a paged raster's planes would bring in a page of each, again and again. A raster
 * that isn't paged is not copied, and then a walk allocates nothing. */
#ifndef BW_HOST_RASTERS_WALK_H
#define BW_HOST_RASTERS_WALK_H

#include "host/rasters/paging.h"
#include "host/rasters/raster.h"
#include "host/rasters/rectangle.h"

typedef struct bw_block_size {
    int64_t rows, columns;
} bw_block_size;

typedef struct bw_walk {
    bw_raster raster;
    bw_block_size size;
    void *room; /* NULL: blocks are views */
    int64_t next;

    bw_rectangle place;
    bw_raster block; /* with the raster's metadata, and its strides in the same order */
} bw_walk;

/* Blocks of whole rows, or of whole columns. A raster that isn't paged is one block. */
bw_block_size bw_walk_strips(const bw_raster *raster, bool of_columns);

/* Blocks for copying a raster to one whose lines are rows, or columns. They are tiles if its own
 * lie the other way, since then a strip of one has a little of every page of the other. */
bw_block_size bw_walk_blocks(const bw_raster *raster, bool to_columns);

static inline bw_block_size bw_smaller_blocks(bw_block_size a, bw_block_size b)
{
    return a.rows * a.columns < b.rows * b.columns ? a : b;
}

bw_status bw_walk_open(bw_walk *walk, const bw_raster *raster, bw_block_size size, bw_arena **arena,
                       bw_error *error);

/* Turns to a place of at most the walk's size, and reads it. */
void bw_walk_read_at(bw_walk *walk, bw_rectangle place);

/* Both turn to the next block in row-major order, and the first reads it. After the last they
 * return false, and the walk can start again. */
bool bw_walk_read(bw_walk *walk);
bool bw_walk_advance(bw_walk *walk);

/* Keeps the block, all of which must have been written. */
void bw_walk_write(const bw_walk *walk);

/* Copies between rasters of one size and type, of which one may be paged. */
void bw_raster_copy(const bw_raster *from, const bw_raster *to);

#endif
