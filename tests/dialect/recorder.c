#include "tests/dialect/recorder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(misc-unused-parameters): the table fixes the signatures */
#pragma GCC diagnostic ignored "-Wunused-parameter"

static bw_status compile(bw_device *device, const char *source, bw_program **program, void **binary,
                         size_t *size, bw_error *error)
{
    *program = calloc(1, sizeof **program);
    if (!*program) {
        return BW_FAIL_MEMORY(error);
    }
    **program = (bw_program){device->programs, strdup(source), device->classes, " "};
    device->programs = *program;
    return (*program)->source ? BW_OK : BW_FAIL_MEMORY(error);
}

static bw_status entry_create(bw_device *device, bw_program *program, const char *name,
                              bw_entry **entry, bw_entry_limits *limits, bw_error *error)
{
    const size_t used = strlen(program->kernels);
    snprintf(program->kernels + used, sizeof program->kernels - used, "%s ", name);
    *limits = (bw_entry_limits){.max_group_size = INT32_MAX};
    return BW_OK;
}

/* Some launchers take a null buffer for an absent one. */
static bw_status buffer_create(bw_device *device, size_t size, bw_buffer **buffer, bw_error *error)
{
    *buffer = (bw_buffer *)device;
    return BW_OK;
}

static void buffer_destroy(bw_device *device, bw_buffer *buffer)
{
}

static bw_status copy(bw_device *device, bw_queue queue, const bw_copy *wanted, bw_error *error)
{
    return BW_OK;
}

static bool has_images(bw_device *device)
{
    return true;
}

static bw_status image_create(bw_device *device, bw_image *image, bw_error *error)
{
    return BW_OK;
}

static bw_status event_create(bw_device *device, bw_event **event, bw_error *error)
{
    return BW_OK;
}

static void event_destroy(bw_device *device, bw_event *event)
{
}

static bw_status finish(bw_device *device, double *kernel_seconds, bw_error *error)
{
    return BW_OK;
}

static bw_status gemm_open(bw_device *device, bw_error *error)
{
    return BW_OK;
}

/* NOLINTEND(misc-unused-parameters) */

const bw_backend recorder = {.prelude = "prelude/cuda.cl",
                             .compile = compile,
                             .entry_create = entry_create,
                             .buffer_create = buffer_create,
                             .buffer_destroy = buffer_destroy,
                             .copy = copy,
                             .has_images = has_images,
                             .image_create = image_create,
                             .event_create = event_create,
                             .event_destroy = event_destroy,
                             .finish = finish,
                             .gemm_open = gemm_open};
