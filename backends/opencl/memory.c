/* OpenCL buffers and copies. */
#include "backends/opencl/opencl.h"

#include <stdlib.h>
#include <string.h>

/* A wrapped pointer must have the device's base alignment, which no driver puts above a page. */
enum { WRAP_ALIGNMENT = 4096 };

/* Waking a driver's thread takes as long as copying this much. */
enum { MOST_DIRECT_BYTES = 1 << 20 };

static void CL_CALLBACK free_memory(cl_mem buffer, void *memory)
{
    (void)buffer;
    free(memory);
}

/* In memory of our own, so that small copies can pass the driver by. */
static bw_status create_in_place(bw_device *device, size_t size, bw_buffer **buffer,
                                 bw_error *error)
{
    void *memory = NULL;
    if (posix_memalign(&memory, WRAP_ALIGNMENT, size) != 0) {
        return BW_FAIL_MEMORY(error);
    }
    bw_status status =
        bw_opencl_buffer_wrap(device, memory, size, true, buffer, &(size_t){0}, error);
    if (status == BW_OK) {
        const cl_int code = clSetMemObjectDestructorCallback((cl_mem)*buffer, free_memory, memory);
        status = bw_opencl_check(code, "allocate a buffer", error);
    }
    if (status != BW_OK) {
        bw_opencl_buffer_destroy(device, *buffer);
        *buffer = NULL;
        free(memory);
    }
    return status;
}

bw_status bw_opencl_buffer_create(bw_device *device, size_t size, bw_buffer **buffer,
                                  bw_error *error)
{
    if (device->in_place) {
        return create_in_place(device, size, buffer, error);
    }
    cl_int code = CL_SUCCESS;
    *buffer = (bw_buffer *)clCreateBuffer(device->context, CL_MEM_READ_WRITE, size, NULL, &code);
    return bw_opencl_check(code, "allocate a buffer", error);
}

bw_status bw_opencl_buffer_wrap(bw_device *device, const void *host, size_t size, bool writable,
                                bw_buffer **buffer, size_t *offset, bw_error *error)
{
    *offset = (uintptr_t)host % WRAP_ALIGNMENT;
    cl_int code = CL_SUCCESS;
    const cl_mem_flags access = writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
    *buffer = (bw_buffer *)clCreateBuffer(device->context, access | CL_MEM_USE_HOST_PTR,
                                          size + *offset, (char *)host - *offset, &code);
    return bw_opencl_check(code, "share the host's memory", error);
}

void bw_opencl_buffer_destroy(bw_device *device, bw_buffer *buffer)
{
    (void)device;
    if (buffer) {
        clReleaseMemObject((cl_mem)buffer);
    }
}

void *bw_opencl_buffer_memory(cl_mem buffer)
{
    void *memory = NULL;
    clGetMemObjectInfo(buffer, CL_MEM_HOST_PTR, sizeof memory, (void *)&memory, NULL);
    return memory;
}

size_t bw_opencl_buffer_size(cl_mem buffer)
{
    size_t size = 0;
    clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    return size;
}

/* OpenCL allows a driver to keep a copy of wrapped memory, and has no way to ask if it does. */
bool bw_opencl_works_in_place(bw_device *device)
{
    _Alignas(WRAP_ALIGNMENT) char page[WRAP_ALIGNMENT] = {0};
    bw_buffer *buffer = NULL;
    if (bw_opencl_buffer_wrap(device, page, sizeof page, true, &buffer, &(size_t){0}, NULL) ==
        BW_OK) {
        clEnqueueWriteBuffer(device->queues[BW_QUEUE_COMPUTE], (cl_mem)buffer, CL_TRUE, 0, 1, "x",
                             0, NULL, NULL);
    }
    bw_opencl_buffer_destroy(device, buffer);
    return page[0] != 0;
}

/* OpenCL has no call for this, but GPU drivers lock the pages of a mapped host-side buffer. */
bw_status bw_opencl_locked_create(bw_device *device, size_t size, bw_host_memory *memory,
                                  bw_error *error)
{
    cl_int code = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(device->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size,
                                   NULL, &code);
    BW_TRY(bw_opencl_check(code, "allocate page-locked memory", error));
    memory->handle = buffer;
    memory->data = clEnqueueMapBuffer(device->queues[BW_QUEUE_TRANSFER], buffer, CL_TRUE,
                                      CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &code);
    if (code != CL_SUCCESS) {
        clReleaseMemObject(buffer);
    }
    return bw_opencl_check(code, "map page-locked memory", error);
}

void bw_opencl_locked_destroy(bw_device *device, const bw_host_memory *memory)
{
    cl_command_queue queue = device->queues[BW_QUEUE_TRANSFER];
    clEnqueueUnmapMemObject(queue, memory->handle, memory->data, 0, NULL, NULL);
    clFinish(queue);
    clReleaseMemObject(memory->handle);
}

static cl_int copy_run(cl_command_queue queue, const bw_copy *copy)
{
    cl_mem buffer = (cl_mem)copy->buffer;
    const size_t size = copy->width * copy->height;
    return copy->to_device ? clEnqueueWriteBuffer(queue, buffer, CL_FALSE, copy->offset, size,
                                                  copy->host, 0, NULL, NULL)
                           : clEnqueueReadBuffer(queue, buffer, CL_FALSE, copy->offset, size,
                                                 copy->host, 0, NULL, NULL);
}

static cl_int copy_rectangle(cl_command_queue queue, const bw_copy *copy)
{
    cl_mem buffer = (cl_mem)copy->buffer;
    const size_t in_buffer[3] = {copy->offset, 0, 0}, on_host[3] = {0, 0, 0};
    const size_t extent[3] = {copy->width, copy->height, 1};
    return copy->to_device
               ? clEnqueueWriteBufferRect(queue, buffer, CL_FALSE, in_buffer, on_host, extent,
                                          copy->buffer_pitch, 0, copy->host_pitch, 0, copy->host, 0,
                                          NULL, NULL)
               : clEnqueueReadBufferRect(queue, buffer, CL_FALSE, in_buffer, on_host, extent,
                                         copy->buffer_pitch, 0, copy->host_pitch, 0, copy->host, 0,
                                         NULL, NULL);
}

/* Where the copy's bytes lie in a buffer that kernels use in place; else NULL. */
static char *address_of(const bw_device *device, const bw_copy *copy)
{
    char *wrapped = device->in_place ? bw_opencl_buffer_memory((cl_mem)copy->buffer) : NULL;
    return wrapped ? wrapped + copy->offset : NULL;
}

static void copy_directly(const bw_copy *copy, char *address)
{
    for (size_t run = 0; run < copy->height; run++) {
        char *in_buffer = address + run * copy->buffer_pitch;
        char *on_host = (char *)copy->host + run * copy->host_pitch;
        memcpy(copy->to_device ? in_buffer : on_host, copy->to_device ? on_host : in_buffer,
               copy->width);
    }
}

bw_status bw_opencl_copy(bw_device *device, bw_queue queue, const bw_copy *copy, bw_error *error)
{
    /* The driver would move nothing either, but would wake its threads to find that out. */
    char *address = address_of(device, copy);
    if (address && address == copy->host && copy->host_pitch == copy->buffer_pitch) {
        return BW_OK;
    }
    /* Whoever reads is about to wait anyway. */
    if (address && copy->width * copy->height <= MOST_DIRECT_BYTES &&
        !(copy->to_device && device->busy[queue])) {
        const cl_int code = device->busy[queue] ? clFinish(device->queues[queue]) : CL_SUCCESS;
        BW_TRY(bw_opencl_check(code, "run a kernel", error));
        device->busy[queue] = false;
        copy_directly(copy, address);
        return BW_OK;
    }
    device->busy[queue] = true;
    /* Runs with no gap between them go as one, which drivers copy faster than a rectangle. */
    const bool gapless = copy->host_pitch == copy->width && copy->buffer_pitch == copy->width;
    const cl_int code = copy->height == 1 || gapless ? copy_run(device->queues[queue], copy)
                                                     : copy_rectangle(device->queues[queue], copy);
    return bw_opencl_check(code, copy->to_device ? "copy to the device" : "copy from the device",
                           error);
}
