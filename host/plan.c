#include "host/plan.h"

#include "host/context.h"
#include "host/numbers.h"
#include "host/rasters/paging.h"
#include "host/rasters/raster.h"
#include "host/rasters/rectangle.h"
#include "host/rasters/result.h"

#include <string.h>

enum { PAGE_BYTES = 4096, LEAST_BULK_BYTES = 4 << 20 };

typedef struct bw_resource {
    struct bw_resource *next;
    bw_buffer *buffer;
    bw_event *event;
    bw_image image;
} bw_resource;

bw_status bw_plan_allocate(bw_plan *plan, int64_t count, size_t size, void *pointer,
                           bw_error *error)
{
    void *block = bw_arena_zeroed(&plan->arena, count, size);
    memcpy(pointer, &block, sizeof block);
    return block ? BW_OK : BW_FAIL_MEMORY(error);
}

static bw_status add_resource(bw_plan *plan, bw_error *error)
{
    bw_resource *resource = NULL;
    BW_TRY(BW_PLAN_ARRAY(plan, resource, 1, error));
    resource->next = plan->resources;
    plan->resources = resource;
    return BW_OK;
}

/* A buffer that wraps whole pages starts at their start. */
static char *first_page(char *memory)
{
    return memory ? memory + -(uintptr_t)memory % PAGE_BYTES : NULL;
}

void bw_plan_count_bytes(bw_plan *plan, int64_t bytes)
{
    plan->device_bytes += bytes;
    plan->context->device_bytes += bytes;
}

/* `pages` is the plan's own memory for a device that shares it, or NULL. */
static bw_status add_buffer(bw_plan *plan, int64_t count, size_t size, char *pages,
                            bw_buffer **buffer, bw_error *error)
{
    const bw_context *context = plan->context;
    BW_TRY(bw_context_require_device(context, error));
    const int64_t bytes = bw_max(count, 1) * (int64_t)size;
    const int64_t room =
        bw_min(context->info.max_allocation, context->info.memory - plan->device_bytes);
    if (bytes > room) {
        return BW_FAIL(error, BW_ERROR_MEMORY,
                       "the job needs a buffer of %.0f MB, and %s has room for %.0f MB",
                       (double)bytes / 1e6, context->info.name, (double)room / 1e6);
    }
    BW_TRY(add_resource(plan, error));
    bw_buffer **made = &plan->resources->buffer;
    BW_TRY(pages ? context->backend->buffer_wrap(context->device, pages, (size_t)bytes, true, made,
                                                 &(size_t){0}, error)
                 : context->backend->buffer_create(context->device, (size_t)bytes, made, error));
    bw_plan_count_bytes(plan, bytes);
    *buffer = plan->resources->buffer;
    return BW_OK;
}

bw_status bw_plan_buffer(bw_plan *plan, int64_t count, size_t size, bw_buffer **buffer,
                         bw_error *error)
{
    return add_buffer(plan, count, size, NULL, buffer, error);
}

bw_status bw_plan_bulk_buffer(bw_plan *plan, int64_t count, size_t size, bw_buffer **buffer,
                              bw_error *error)
{
    const int64_t bytes = count * (int64_t)size;
    if (bytes < LEAST_BULK_BYTES || bytes > plan->context->info.max_allocation ||
        !plan->context->info.shares_host_memory) {
        return bw_plan_buffer(plan, count, size, buffer, error);
    }
    char *pages = first_page(bw_arena_bulk(&plan->arena, bytes + PAGE_BYTES, 1));
    return pages ? add_buffer(plan, count, size, pages, buffer, error) : BW_FAIL_MEMORY(error);
}

/* `block` has a page to spare, or is NULL. */
static bw_status mirror(bw_plan *plan, void *block, int64_t count, size_t size, void *host,
                        bw_buffer **buffer, bw_error *error)
{
    char *pages = first_page(block);
    memcpy(host, (void *)&pages, sizeof pages);
    if (!pages) {
        return BW_FAIL_MEMORY(error);
    }
    return add_buffer(plan, count, size, plan->context->info.shares_host_memory ? pages : NULL,
                      buffer, error);
}

bw_status bw_plan_mirrored_buffer(bw_plan *plan, int64_t count, size_t size, void *host,
                                  bw_buffer **buffer, bw_error *error)
{
    void *block = bw_arena_zeroed(&plan->arena, count * (int64_t)size + PAGE_BYTES, 1);
    return mirror(plan, block, count, size, host, buffer, error);
}

bw_status bw_plan_mirrored_bulk(bw_plan *plan, int64_t count, size_t size, void *host,
                                bw_buffer **buffer, bw_error *error)
{
    void *block = bw_arena_bulk(&plan->arena, count * (int64_t)size + PAGE_BYTES, 1);
    return mirror(plan, block, count, size, host, buffer, error);
}

bw_status bw_plan_raster(bw_plan *plan, bw_raster *raster, bw_error *error)
{
    const bw_status status = bw_result_place(plan->context, NULL, raster, error);
    bw_arena_merge(&plan->arena, &raster->owned);
    return status;
}

bw_status bw_plan_table(bw_plan *plan, const void *values, int64_t count, size_t size,
                        bw_buffer **buffer, bw_error *error)
{
    BW_TRY(bw_plan_buffer(plan, count, size, buffer, error));
    BW_TRY(bw_plan_write(plan, *buffer, values, count, size, error));
    return bw_context_wait(plan->context, error);
}

bw_status bw_plan_zeroed_buffer(bw_plan *plan, int64_t count, size_t size, bw_buffer **buffer,
                                bw_error *error)
{
    void *zeros = calloc((size_t)count, size);
    const bw_status status =
        zeros ? bw_plan_table(plan, zeros, count, size, buffer, error) : BW_FAIL_MEMORY(error);
    free(zeros);
    return status;
}

bw_status bw_plan_image(bw_plan *plan, bw_image *image, bw_error *error)
{
    const bw_context *context = plan->context;
    BW_TRY(add_resource(plan, error));
    BW_TRY(context->backend->image_create(context->device, image, error));
    plan->resources->image = *image;
    return BW_OK;
}

bw_status bw_plan_update_image(bw_plan *plan, const bw_image *image, bw_error *error)
{
    const bw_backend *backend = plan->context->backend;
    return backend->image_update ? backend->image_update(plan->context->device, image, error)
                                 : BW_OK;
}

bw_status bw_plan_event(bw_plan *plan, bw_event **event, bw_error *error)
{
    const bw_context *context = plan->context;
    BW_TRY(add_resource(plan, error));
    BW_TRY(context->backend->event_create(context->device, &plan->resources->event, error));
    *event = plan->resources->event;
    return BW_OK;
}

static bw_status copy_run(bw_plan *plan, bw_buffer *buffer, size_t offset, void *host, size_t bytes,
                          bool to_device, bw_error *error)
{
    const bw_copy copy = {.host = host,
                          .buffer = buffer,
                          .to_device = to_device,
                          .offset = offset,
                          .width = bytes,
                          .height = 1,
                          .host_pitch = bytes,
                          .buffer_pitch = bytes};
    return plan->context->backend->copy(plan->context->device, BW_QUEUE_COMPUTE, &copy, error);
}

bw_status bw_plan_write(bw_plan *plan, bw_buffer *buffer, const void *values, int64_t count,
                        size_t size, bw_error *error)
{
    return copy_run(plan, buffer, 0, (void *)values, (size_t)count * size, true, error);
}

bw_status bw_plan_read(bw_plan *plan, bw_buffer *buffer, void *values, int64_t count, size_t size,
                       bw_error *error)
{
    return bw_plan_read_from(plan, buffer, 0, values, count, size, error);
}

bw_status bw_plan_read_from(bw_plan *plan, bw_buffer *buffer, int64_t first, void *values,
                            int64_t count, size_t size, bw_error *error)
{
    BW_TRY(
        copy_run(plan, buffer, (size_t)first * size, values, (size_t)count * size, false, error));
    return bw_context_wait(plan->context, error);
}

bw_status bw_plan_copy_part(bw_plan *plan, const bw_raster *part, bw_window window, bool to_device,
                            bw_error *error)
{
    bw_context *context = plan->context;
    const int64_t size = (int64_t)bw_sample_size(part->type);
    const bw_rectangle all = {0, 0, part->rows, part->columns};
    for (int64_t band = 0; band < part->bands; band++) {
        const bw_raster plane = bw_raster_part(part, all, band, 1);
        /* A single row may have any stride. */
        const int64_t pitch = part->rows > 1 ? part->row_stride : part->columns;
        const bw_copy copy = {.host = plane.data,
                              .buffer = window.buffer,
                              .to_device = to_device,
                              .offset =
                                  (size_t)((window.offset + band * window.band_stride) * size),
                              .width = (size_t)(part->columns * size),
                              .height = (size_t)part->rows,
                              .host_pitch = (size_t)(pitch * size),
                              .buffer_pitch = (size_t)(window.row_stride * size)};
        BW_TRY(context->backend->copy(context->device, BW_QUEUE_COMPUTE, &copy, error));
        BW_TRY(bw_raster_is_paged(part) ? bw_context_wait(context, error) : BW_OK);
        bw_raster_rest(&plane);
    }
    return BW_OK;
}

void bw_plan_release(bw_plan *plan)
{
    if (plan->on_release) {
        plan->on_release(plan);
    }
    if (plan->resources) {
        bw_context *context = plan->context;
        bw_context_wait(context, NULL);
        for (bw_resource *resource = plan->resources; resource; resource = resource->next) {
            if (resource->image.handle) {
                context->backend->image_destroy(context->device, &resource->image);
            }
            context->backend->buffer_destroy(context->device, resource->buffer);
            context->backend->event_destroy(context->device, resource->event);
        }
    }
    if (plan->device_bytes) {
        bw_plan_count_bytes(plan, -plan->device_bytes);
    }
    bw_arena_release(&plan->arena);
    *plan = (bw_plan){0};
}
