/* A plan owns everything that a job needs on the host and on the device. Whatever is made through
 * it is released with it, so the code that prepares a job needs no clean-up of its own. */
#ifndef BW_HOST_PLAN_H
#define BW_HOST_PLAN_H

#include "host/arena.h"
#include "host/backend.h"

#include <bandwise/raster.h>

typedef struct bw_plan {
    bw_context *context;
    bw_arena *arena;
    struct bw_resource *resources;
    int64_t device_bytes;
    /* Unless NULL, it is called first on release, for what a job holds outside its plan. */
    void (*on_release)(void *job);

    /* For a member of a team: see team.h and sheet.h. */
    bw_ranks *team;                /* NULL: it works alone */
    struct bw_plan *leader, *next; /* the plans of this process's devices */
    struct bw_store *stores, *last_store;
    char *parcels;
} bw_plan;

/* Zeroed host memory; `pointer` is the address of a pointer. */
bw_status bw_plan_allocate(bw_plan *plan, int64_t count, size_t size, void *pointer,
                           bw_error *error);
#define BW_PLAN_ARRAY(plan, pointer, count, error)                                                 \
    bw_plan_allocate(plan, count, sizeof *(pointer), (void *)&(pointer), error)

/* Gives a dense raster, whose type and size are set, room for its samples: a temporary file, if
 * they are many for the memory limit. */
bw_status bw_plan_raster(bw_plan *plan, bw_raster *raster, bw_error *error);

/* Counts memory that the device will use in place of a buffer of the plan. */
void bw_plan_count_bytes(bw_plan *plan, int64_t bytes);

/* Device memory that is not initialised. */
bw_status bw_plan_buffer(bw_plan *plan, int64_t count, size_t size, bw_buffer **buffer,
                         bw_error *error);

/* The same for a large buffer that kernels read here and there. On a CPU it lies in huge pages,
 * which spares most of the page faults and address look-ups. */
bw_status bw_plan_bulk_buffer(bw_plan *plan, int64_t count, size_t size, bw_buffer **buffer,
                              bw_error *error);

/* A buffer, and zeroed host memory for its contents at the address of the pointer `host`. On a
 * device that shares host memory the two are one, so that writing and reading cost nothing. */
bw_status bw_plan_mirrored_buffer(bw_plan *plan, int64_t count, size_t size, void *host,
                                  bw_buffer **buffer, bw_error *error);

/* The same without the zeros, for a large one of which a run may use little. */
bw_status bw_plan_mirrored_bulk(bw_plan *plan, int64_t count, size_t size, void *host,
                                bw_buffer **buffer, bw_error *error);

/* A buffer that starts with a copy of `values`, which the caller may free afterwards. */
bw_status bw_plan_table(bw_plan *plan, const void *values, int64_t count, size_t size,
                        bw_buffer **buffer, bw_error *error);

/* A buffer that starts as zeros. */
bw_status bw_plan_zeroed_buffer(bw_plan *plan, int64_t count, size_t size, bw_buffer **buffer,
                                bw_error *error);

/* Sets the handle of an image whose source is one of the plan's buffers. */
bw_status bw_plan_image(bw_plan *plan, bw_image *image, bw_error *error);

/* Enqueues whatever lets later kernels see in the image what earlier ones wrote to its source. */
bw_status bw_plan_update_image(bw_plan *plan, const bw_image *image, bw_error *error);

bw_status bw_plan_event(bw_plan *plan, bw_event **event, bw_error *error);

/* Enqueues a copy to the start of a buffer. `values` must stay as it is until the next wait. */
bw_status bw_plan_write(bw_plan *plan, bw_buffer *buffer, const void *values, int64_t count,
                        size_t size, bw_error *error);

/* Copies from the start of a buffer, after all earlier work, and waits. */
bw_status bw_plan_read(bw_plan *plan, bw_buffer *buffer, void *values, int64_t count, size_t size,
                       bw_error *error);

/* The same from its element `first` on. */
bw_status bw_plan_read_from(bw_plan *plan, bw_buffer *buffer, int64_t first, void *values,
                            int64_t count, size_t size, bw_error *error);

/* Where a rectangle lies in a buffer, in samples. */
typedef struct bw_window {
    bw_buffer *buffer;
    int64_t offset, row_stride, band_stride;
} bw_window;

/* Enqueues copies between a window and `part`, of a raster of dense row-major planes. If that is
 * paged, it waits for each plane and lets go of it. */
bw_status bw_plan_copy_part(bw_plan *plan, const bw_raster *part, bw_window window, bool to_device,
                            bw_error *error);

/* Accepts a zeroed plan. */
void bw_plan_release(bw_plan *plan);

#endif
