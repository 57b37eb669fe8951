/* Order and time on OpenCL's queues. */
#include "backends/opencl/opencl.h"

#include <stdlib.h>

struct bw_event {
    cl_event marker;
};

static void release_event(cl_event event)
{
    if (event) {
        clReleaseEvent(event);
    }
}

bw_status bw_opencl_event_create(bw_device *device, bw_event **event, bw_error *error)
{
    (void)device;
    *event = calloc(1, sizeof **event);
    return *event ? BW_OK : BW_FAIL_MEMORY(error);
}

bw_status bw_opencl_event_record(bw_device *device, bw_queue queue, bw_event *event,
                                 bw_error *error)
{
    release_event(event->marker);
    event->marker = NULL;
    device->busy[queue] = true;
    BW_TRY(
        bw_opencl_check(clEnqueueMarkerWithWaitList(device->queues[queue], 0, NULL, &event->marker),
                        "mark a queue", error));
    /* Another queue may wait only for work that has been submitted. */
    return bw_opencl_check(clFlush(device->queues[queue]), "submit work", error);
}

bw_status bw_opencl_event_await(bw_device *device, bw_queue queue, bw_event *event, bw_error *error)
{
    if (!event->marker) {
        return BW_OK;
    }
    device->busy[queue] = true;
    return bw_opencl_check(
        clEnqueueBarrierWithWaitList(device->queues[queue], 1, &event->marker, NULL),
        "order two queues", error);
}

void bw_opencl_event_destroy(bw_device *device, bw_event *event)
{
    (void)device;
    if (event) {
        release_event(event->marker);
        free(event);
    }
}

static cl_ulong nanoseconds(cl_event event, cl_profiling_info moment)
{
    cl_ulong time = 0;
    clGetEventProfilingInfo(event, moment, sizeof time, &time, NULL);
    return time;
}

/* Waits for the timed commands, which is also where a failed kernel shows. */
static cl_int collect_timers(bw_device *device)
{
    cl_int outcome = CL_SUCCESS;
    for (int32_t i = 0; i < device->timer_count; i++) {
        const bw_opencl_timer timer = device->timers[i];
        const cl_int code = clWaitForEvents(1, &timer.last);
        outcome = outcome == CL_SUCCESS ? code : outcome;
        const cl_ulong start = timer.before ? nanoseconds(timer.before, CL_PROFILING_COMMAND_END)
                                            : nanoseconds(timer.last, CL_PROFILING_COMMAND_START);
        const cl_ulong end = nanoseconds(timer.last, CL_PROFILING_COMMAND_END);
        const double seconds = start && end > start ? 1e-9 * (double)(end - start) : 0;
        device->kernel_seconds += seconds;
        if (timer.pace) {
            bw_pace_note(timer.pace, seconds, timer.solo);
        }
        release_event(timer.before);
        release_event(timer.last);
    }
    device->timer_count = 0;
    return outcome;
}

bw_status bw_opencl_time(bw_device *device, bw_opencl_timer timer, bw_error *error)
{
    device->busy[BW_QUEUE_COMPUTE] |= !timer.solo;
    device->timers[device->timer_count++] = timer;
    if (!timer.solo && device->timer_count < BW_OPENCL_TIMERS) {
        return BW_OK;
    }
    return bw_opencl_check(collect_timers(device), "run a kernel", error);
}

bw_status bw_opencl_finish(bw_device *device, double *kernel_seconds, bw_error *error)
{
    cl_int outcome = CL_SUCCESS;
    for (int queue = 0; queue < BW_QUEUE_COUNT; queue++) {
        const cl_int code = device->busy[queue] ? clFinish(device->queues[queue]) : CL_SUCCESS;
        outcome = outcome == CL_SUCCESS ? code : outcome;
        device->busy[queue] = false;
    }
    const cl_int kernels = collect_timers(device);
    *kernel_seconds += device->kernel_seconds;
    device->kernel_seconds = 0;
    return bw_opencl_check(outcome == CL_SUCCESS ? kernels : outcome, "run a kernel", error);
}
