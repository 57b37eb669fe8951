/* Rasters that are too large for the memory limit. They lie in a mapped file, their own or a
 * temporary one, and whoever walks over one lets go of its pages afterwards. The samples stay in
 * the file, so doing that is always safe, and forgetting it costs only memory that the system can
 * take back. All of these do nothing to any other raster. */
#ifndef BW_HOST_RASTERS_PAGING_H
#define BW_HOST_RASTERS_PAGING_H

#include "host/error.h"
#include "host/memory_limit.h"

#include <bandwise/raster.h>

#include <pthread.h>

/* Makes the raster, which owns this mapping of a file, a paged one. */
bw_status bw_raster_page(bw_raster *raster, void *mapping, int64_t size, int64_t limit,
                         bw_error *error);

/* Gives a dense raster, whose type and size are set, room for its samples: in memory, or if it
 * `spills`, in a temporary file. That has no name, so it goes however the process ends. */
bw_status bw_raster_allocate(bw_raster *raster, bool spills, int64_t limit, bw_error *error);

/* Whether so many bytes of samples go to a temporary file, under a limit that may be 0. */
bool bw_memory_is_short(int64_t bytes, int64_t limit);

/* bw_raster_create(), in a temporary file if memory is short. */
bw_status bw_raster_create_within(int64_t limit, bw_sample_type type, int64_t rows, int64_t columns,
                                  int64_t bands, bw_interleave interleave, bw_raster *raster,
                                  bw_error *error);

bool bw_raster_is_paged(const bw_raster *raster);

/* How many bytes to touch between rests; INT64_MAX for a raster that isn't paged. */
int64_t bw_raster_allowance(const bw_raster *raster);

/* Lets go of the pages of a raster, or of a part of one. */
void bw_raster_rest(const bw_raster *raster);
void bw_raster_rest_bytes(const bw_raster *raster, const void *start, int64_t size);

/* For scattered access: counts so many separate places, and rests once they take much memory. */
void bw_raster_note_touches(const bw_raster *raster, int64_t places);

/* The same for a loop that goes through a raster in the order of its samples: call one of these
 * for each row, or for each pixel of a few bytes. */
void bw_raster_note_row(const bw_raster *raster);

static inline void bw_raster_note_pixel(const bw_raster *raster, int64_t pixel)
{
    if (pixel % 4096 == 0) {
        bw_raster_note_touches(raster, 1);
    }
}

/* `count` runs of `size` bytes of a raster, `pitch` bytes apart. */
typedef struct bw_runs {
    const bw_raster *raster;
    const char *start;
    int64_t size, count, pitch;
} bw_runs;

/* While kernels read one strip, two threads let go of the one behind and bring in the one ahead,
 * from the disk if need be. Either takes about as long as the kernels. */
typedef struct bw_page_turn {
    bw_runs behind, ahead;
    pthread_t threads[2];
    bool started[2];
} bw_page_turn;

void bw_page_turn_begin(bw_page_turn *turn);
void bw_page_turn_end(bw_page_turn *turn);

#endif
