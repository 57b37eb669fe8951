#include "tests/faults/sanitized/planted.h"

#include "host/context.h"
#include "host/plan.h"

static bw_status leak_memory(workspace *w, bw_error *error)
{
    bw_raster first;
    BW_TRY(bw_raster_create(BW_UINT8, 1, 1, 1, BW_BIP, &first, error));
    BW_TRY(bw_raster_create(BW_UINT8, 1, 1, 1, BW_BIP, w->made.rasters, error));
    bw_raster_release(&first);
    return BW_OK;
}

static bw_status ignore_memory(workspace *w, bw_error *error)
{
    bw_raster_read("labels.hdr", NULL, w->made.rasters, error);
    note_raster(w, w->made.rasters);
    return BW_OK;
}

static bw_status leak_buffer(workspace *w, bw_error *error)
{
    const bw_backend *backend = w->context->backend;
    bw_buffer *buffer = NULL;
    BW_TRY(backend->buffer_create(w->context->device, 1, &buffer, error));
    BW_TRY(bw_context_wait(w->context, error));
    backend->buffer_destroy(w->context->device, buffer);
    return BW_OK;
}

static bw_status ignore_device(workspace *w, bw_error *error)
{
    bw_plan plan = {.context = w->context};
    bw_plan_buffer(&plan, 1, 1, &(bw_buffer *){NULL}, error);
    bw_plan_release(&plan);
    return BW_OK;
}

const job planted_jobs[] = {{"leaked_memory", NULL, leak_memory, HOST_ONLY, 0},
                            {"ignored_memory", NULL, ignore_memory, HOST_ONLY, 0},
                            {"leaked_buffer", NULL, leak_buffer, 0, 0},
                            {"ignored_device", NULL, ignore_device, 0, 0},
                            {0}};
