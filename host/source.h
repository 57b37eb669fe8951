/* A raster as a device reads it: in passes over regions, in its stored type and order.
 *
 * A device that shares host memory reads the raster where it lies. Any other gets it in strips, so
 * that copies overlap kernels. The strips stay for later passes if they all fit, and otherwise take
 * turns in two buffers.
 *
 * A paged raster (see paging.h) is read in strips on any device, and the disk reads the next one
 * while kernels run.
 *
 * A raster may also be computed on the device instead of being copied to it. Passes can't tell. */
#ifndef BW_HOST_SOURCE_H
#define BW_HOST_SOURCE_H

#include "host/teams/division.h"
#include "host/variant.h"

#include <bandwise/raster.h>

/* A rectangle of pixels. Lines are the image's rows, or its columns if those are what lies
 * together in memory, so that walking along a line always reads forwards. */
struct bw_region {
    bw_buffer *buffer;
    int64_t first_line, first_sample, lines, samples;
    int64_t offset, line_stride, sample_stride, band_stride; /* in samples, in the buffer */
    int64_t place, line_places, sample_places; /* the same for row-major indices in the part */
};

/* A pass visits every so many rows and columns. */
typedef struct bw_lattice {
    int64_t row_step, column_step;
} bw_lattice;

#define BW_EVERY_PIXEL ((bw_lattice){1, 1})

typedef enum bw_residence {
    BW_IN_PLACE,
    BW_RESIDENT,
    BW_STREAMED,
    BW_IN_PLACE_STRIPS /* it is past the largest buffer, so each strip is wrapped in its turn */
} bw_residence;

/* Where a source's samples come from. Zeroed: from the host, to be kept for several passes. */
typedef struct bw_supply {
    /* Enqueues the work that computes lines [first, end), from `offset` samples into `buffer`. The
     * raster must be dense, with each line's bands together. */
    bw_status (*produce)(void *user, int64_t first, int64_t end, bw_buffer *buffer, int64_t offset,
                         bw_error *error);
    void *user;
    bool read_once; /* so it isn't worth the device's memory */
    bool is_result; /* the caller has room for it, which a device may write in place */
} bw_supply;

typedef struct bw_source {
    bw_plan *plan;
    bw_supply supply;
    bw_division division;
    bw_region whole; /* as it lies on the host */
    int64_t bands, sample_size;
    bool transposed; /* lines are columns */
    bool planar;     /* each band holds all of its lines, rather than each line all of its bands */

    bw_residence residence;
    int64_t strip_lines, device_band_stride;
    bw_buffer *slots[2];
    char *staging; /* the memory of the only slot, where the host itself gathers the strips */
    bw_event *copied, *slot_free[2];

    bw_raster frame;
    int64_t wrap_offset, strips_sent;
    bool complete; /* the device has all of the frame */
} bw_source;

typedef bw_status (*bw_region_visitor)(void *user, const bw_region *region, bw_error *error);

/* Plans for rasters laid out like this one. */
bw_status bw_source_create(bw_source *source, bw_plan *plan, const bw_raster *raster,
                           bw_supply supply, bw_error *error);

/* Passes read a frame between these calls. The device must be idle when it is detached. A computed
 * raster needs a frame to lie in if it is a result or BW_IN_PLACE, and otherwise takes a zeroed
 * one. */
bw_status bw_source_attach(bw_source *source, bw_raster frame, bw_error *error);
void bw_source_detach(bw_source *source);

/* Visits regions of at most `max_pixels` that together cover the lattice once, always in the same
 * order, and reports progress under the name `activity`. Their places are in the whole image. */
bw_status bw_source_pass(bw_source *source, const char *activity, bw_lattice lattice,
                         int64_t max_pixels, bw_region_visitor visit, void *user, bw_error *error);

/* The same for one part of the division, with places in that. */
bw_status bw_source_pass_part(bw_source *source, const char *activity, bw_rectangle part,
                              bw_lattice lattice, int64_t max_pixels, bw_region_visitor visit,
                              void *user, bw_error *error);

/* The same for every pixel of lines [first, end), of a source that is read once. */
bw_status bw_source_pass_lines(bw_source *source, const char *activity, int64_t first, int64_t end,
                               int64_t max_pixels, bw_region_visitor visit, void *user,
                               bw_error *error);

/* Computes a raster anew, in this member's parts, and if it is a result copies those to the frame.
 */
bw_status bw_source_compute(bw_source *source, const char *activity, bw_error *error);

/* Enqueues copies of a computed raster's lines first, first + step, ... to `host`, end to end. */
bw_status bw_source_fetch(bw_source *source, const char *activity, int64_t first, int64_t step,
                          void *host, bw_error *error);

#endif
