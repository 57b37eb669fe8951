/* Launching OpenCL kernels: on the device's queue or, if they are short, on a solo device. */
#include "backends/opencl/opencl.h"

#include <stdlib.h>

/* A kernel that runs only once or twice would not repay its copy. */
enum { LAUNCHES_BEFORE_COPY = 4 };

struct bw_entry {
    bw_program *program;
    cl_kernel kernel;
    bw_solo_kernel copy;
    int64_t launches;
    bw_pace pace;
};

bw_status bw_opencl_entry_create(bw_device *device, bw_program *program, const char *name,
                                 bw_entry **entry, bw_entry_limits *limits, bw_error *error)
{
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program->handle, name, &code);
    BW_TRY(bw_opencl_check(code, "find a kernel", error));
    size_t group_size = 0, required[3] = {0};
    cl_ulong local_memory = 0;
    clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof group_size,
                             &group_size, NULL);
    clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required,
                             required, NULL);
    clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_memory,
                             &local_memory, NULL);
    /* A kernel that compiled for a required size runs at it, whatever general limit is quoted. */
    *limits =
        (bw_entry_limits){(int32_t)(required[0] ? required[0] : group_size), (int64_t)local_memory};
    *entry = calloc(1, sizeof **entry);
    if (!*entry) {
        clReleaseKernel(kernel);
        return BW_FAIL_MEMORY(error);
    }
    (*entry)->program = program;
    (*entry)->kernel = kernel;
    return BW_OK;
}

void bw_opencl_entry_destroy(bw_device *device, bw_entry *entry)
{
    if (!entry) {
        return;
    }
    /* A timer may point to its pace. */
    bw_opencl_finish(device, &(double){0}, NULL);
    bw_solo_kernel_release(&entry->copy);
    clReleaseKernel(entry->kernel);
    free(entry);
}

bw_status bw_opencl_enqueue(cl_command_queue queue, cl_kernel kernel, int64_t groups,
                            int32_t group_size, const bw_argument *arguments, int32_t count,
                            cl_event *done, bw_error *error)
{
    for (int32_t i = 0; i < count; i++) {
        const bw_argument *argument = &arguments[i];
        const cl_int code =
            argument->value ? clSetKernelArg(kernel, (cl_uint)i, argument->size, argument->value)
                            : clSetKernelArg(kernel, (cl_uint)i, sizeof(cl_mem), &argument->buffer);
        BW_TRY(bw_opencl_check(code, "set a kernel's argument", error));
    }
    const size_t local = (size_t)group_size, global = (size_t)groups * local;
    return bw_opencl_check(
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, done),
        "launch a kernel", error);
}

static bool suits_solo(bw_device *device, bw_entry *entry, int64_t groups,
                       const bw_argument *arguments, int32_t count)
{
    if (entry->program->size == 0 || device->made_image) {
        return false;
    }
    /* Whatever its times, so that memory stops growing after the first few runs. */
    if (entry->launches++ == LAUNCHES_BEFORE_COPY &&
        (entry->copy.kernel = bw_solo_copy_kernel(device, entry->program, entry->kernel))) {
        bw_solo_share(&device->solo, &entry->copy, arguments, count);
    }
    int64_t bytes = 0;
    for (int32_t i = 0; i < count; i++) {
        bytes +=
            arguments[i].buffer ? (int64_t)bw_opencl_buffer_size((cl_mem)arguments[i].buffer) : 0;
    }
    /* Behind other work a launch must keep its turn, and finds the threads awake. */
    return bw_pace_expects_short(&entry->pace, groups, bytes, device->cores) &&
           entry->copy.kernel && !device->busy[BW_QUEUE_COMPUTE] &&
           !device->busy[BW_QUEUE_TRANSFER];
}

bw_status bw_opencl_launch(bw_device *device, bw_entry *entry, int64_t groups, int32_t group_size,
                           const bw_argument *arguments, int32_t count, bw_error *error)
{
    bw_opencl_timer timer = {.pace = &entry->pace};
    if (suits_solo(device, entry, groups, arguments, count)) {
        timer.last =
            bw_solo_launch(&device->solo, &entry->copy, groups, group_size, arguments, count);
        timer.solo = timer.last != NULL;
    }
    if (!timer.solo) {
        BW_TRY(bw_opencl_enqueue(device->queues[BW_QUEUE_COMPUTE], entry->kernel, groups,
                                 group_size, arguments, count, &timer.last, error));
    }
    return bw_opencl_time(device, timer, error);
}
