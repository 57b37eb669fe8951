/* Finding and opening OpenCL devices. */
#include "backends/opencl/opencl.h"

#include "host/numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 16 };

/* Zero if the driver doesn't answer. Devices are little-endian, so narrower answers fit. */
static int64_t device_number(cl_device_id id, cl_device_info what)
{
    int64_t number = 0;
    clGetDeviceInfo(id, what, sizeof number, &number, NULL);
    return number;
}

void bw_opencl_device_text(cl_device_id id, cl_device_info what, char *text, size_t room)
{
    char whole[1024] = "";
    clGetDeviceInfo(id, what, sizeof whole - 1, whole, NULL);
    const char *start = whole + strspn(whole, " ");
    const size_t length = strnlen(start, room - 1);
    memcpy(text, start, length);
    text[length] = '\0';
}

/* A platform that fails is passed over, so that one broken driver doesn't hide the others. */
int32_t bw_opencl_find_all(cl_device_id *ids)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS) {
        return 0;
    }
    int32_t count = 0;
    for (int64_t p = 0; p < bw_min(platform_count, MAX_PLATFORMS); p++) {
        cl_device_id own[BW_OPENCL_DEVICES];
        cl_uint own_count = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, BW_OPENCL_DEVICES, own, &own_count) !=
            CL_SUCCESS) {
            continue;
        }
        for (int64_t i = 0; i < bw_min(own_count, BW_OPENCL_DEVICES) && count < BW_OPENCL_DEVICES;
             i++) {
            if (device_number(own[i], CL_DEVICE_AVAILABLE) &&
                device_number(own[i], CL_DEVICE_COMPILER_AVAILABLE)) {
                ids[count++] = own[i];
            }
        }
    }
    return count;
}

/* Leaves out a solo device, which PoCL lists just before the one that it serves. */
static int32_t find_devices(cl_device_id *ids, cl_device_id *solos)
{
    cl_device_id all[BW_OPENCL_DEVICES];
    const int32_t total = bw_opencl_find_all(all);
    int32_t count = 0;
    for (int32_t i = 0; i < total; i++) {
        const bool paired = i + 1 < total && bw_solo_is_for(all[i], all[i + 1]);
        solos[count] = paired ? all[i++] : NULL;
        ids[count++] = all[i];
    }
    return count;
}

static bool is_cpu(cl_device_id id)
{
    return (device_number(id, CL_DEVICE_TYPE) & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU)) ==
           CL_DEVICE_TYPE_CPU;
}

static void describe(cl_device_id id, bw_device_info *info)
{
    size_t item_sizes[8] = {0};
    clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof item_sizes, item_sizes, NULL);
    *info = (bw_device_info){
        .device_class = is_cpu(id) ? BW_DEVICE_CPU : BW_DEVICE_GPU,
        .compute_units = (int32_t)bw_max(device_number(id, CL_DEVICE_MAX_COMPUTE_UNITS), 1),
        .clock_mhz = (int32_t)device_number(id, CL_DEVICE_MAX_CLOCK_FREQUENCY),
        .max_work_group = (int32_t)bw_min(device_number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                                          (int64_t)item_sizes[0]),
        .memory = device_number(id, CL_DEVICE_GLOBAL_MEM_SIZE),
        .max_allocation = device_number(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .local_memory = device_number(id, CL_DEVICE_LOCAL_MEM_SIZE),
        .shares_host_memory = is_cpu(id)};
    bw_opencl_device_text(id, CL_DEVICE_NAME, info->name, sizeof info->name);
    bw_opencl_device_text(id, CL_DEVICE_VENDOR, info->vendor, sizeof info->vendor);
    char version[128], driver[120];
    bw_opencl_device_text(id, CL_DEVICE_VERSION, version, sizeof version);
    bw_opencl_device_text(id, CL_DRIVER_VERSION, driver, sizeof driver);
    snprintf(info->driver, sizeof info->driver, "%s (%s)", driver, version);
}

bw_status bw_opencl_list(bw_device_info *devices, int32_t room, int32_t *count, bw_error *error)
{
    cl_device_id ids[BW_OPENCL_DEVICES], solos[BW_OPENCL_DEVICES];
    bw_pocl_cache_place();
    bw_solo_ask();
    *count = (int32_t)bw_min(find_devices(ids, solos), room);
    if (*count == 0) {
        return BW_FAIL(error, BW_ERROR_DEVICE, "no OpenCL driver offers a device (for the CPU, %s)",
                       bw_pocl_cache_is_usable()
                           ? "install pocl-opencl-icd"
                           : "PoCL needs a folder to write in: set TMPDIR to one");
    }
    for (int32_t i = 0; i < *count; i++) {
        describe(ids[i], &devices[i]);
    }
    return BW_OK;
}

static bw_status limit_cores(bw_device *device, int32_t threads, bw_error *error)
{
    if (threads == 0 || !is_cpu(device->id) ||
        threads >= device_number(device->id, CL_DEVICE_MAX_COMPUTE_UNITS)) {
        return BW_OK;
    }
    const cl_device_partition_property parts[] = {CL_DEVICE_PARTITION_BY_COUNTS, threads,
                                                  CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    cl_device_id part = NULL;
    BW_TRY(bw_opencl_check(clCreateSubDevices(device->id, parts, 1, &part, NULL),
                           "limit the number of threads", error));
    device->id = part;
    device->partitioned = true;
    return BW_OK;
}

static bw_status start(bw_device *device, int32_t ordinal, int32_t threads, bw_error *error)
{
    cl_device_id ids[BW_OPENCL_DEVICES], solos[BW_OPENCL_DEVICES];
    if (ordinal >= find_devices(ids, solos)) {
        return BW_FAIL(error, BW_ERROR_DEVICE, "the OpenCL device has gone");
    }
    device->id = ids[ordinal];
    if (is_cpu(device->id)) {
        device->cpu_lanes =
            (int32_t)bw_max(device_number(device->id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT), 1);
    }
    BW_TRY(limit_cores(device, threads, error));
    device->cores = (int32_t)device_number(device->id, CL_DEVICE_MAX_COMPUTE_UNITS);
    cl_int code = CL_SUCCESS;
    device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &code);
    for (int queue = 0; queue < BW_QUEUE_COUNT && code == CL_SUCCESS; queue++) {
        device->queues[queue] =
            clCreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &code);
    }
    BW_TRY(bw_opencl_check(code, "open the device", error));
    device->in_place = device->cpu_lanes && bw_opencl_works_in_place(device);
    device->solo.id = device->in_place ? solos[ordinal] : NULL;
    return BW_OK;
}

bw_status bw_opencl_open(int32_t ordinal, int32_t threads, bw_device **device, bw_error *error)
{
    *device = calloc(1, sizeof **device);
    if (!*device) {
        return BW_FAIL_MEMORY(error);
    }
    const bw_status status = start(*device, ordinal, threads, error);
    if (status != BW_OK) {
        bw_opencl_close(*device);
        *device = NULL;
    }
    return status;
}

void bw_opencl_close(bw_device *device)
{
    if (!device) {
        return;
    }
    double unused = 0;
    bw_opencl_finish(device, &unused, NULL);
    bw_opencl_gemm_close(device);
    bw_solo_close(&device->solo);
    for (int queue = 0; queue < BW_QUEUE_COUNT; queue++) {
        if (device->queues[queue]) {
            clReleaseCommandQueue(device->queues[queue]);
        }
    }
    if (device->context) {
        clReleaseContext(device->context);
    }
    if (device->partitioned) {
        clReleaseDevice(device->id);
    }
    free(device);
}
