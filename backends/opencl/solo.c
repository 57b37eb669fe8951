/* PoCL has a second CPU device, which runs a kernel on the calling thread and so spares two
 * wakings. Short launches go to it. It has a context of its own, with the same binaries and the
 * same memory. Whatever fails here only leaves the launch to the usual device. */
#include "backends/opencl/opencl.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Kernels keep their blocks on the stack: up to 1.6 MB for the SVM. */
enum { LEAST_STACK_BYTES = 4 << 20 };

/* A binary starts with "poclbin" and a tag of its device. */
enum { TAG_AT = 8, VERSION_BYTES = 256 };

static bool asked_for;

/* With two threads in that device, one may run the other's kernel, whose wait then ends early. */
static pthread_mutex_t in_use = PTHREAD_MUTEX_INITIALIZER;

bool bw_solo_could_hide_a_gpu(void)
{
    static const char *const nodes[] = {"/dev/dri", "/dev/nvidiactl", "/dev/nvhost-ctrl",
                                        "/dev/dxg"};
    for (int32_t i = 0; i < BW_COUNT(nodes); i++) {
        if (access(nodes[i], F_OK) == 0) {
            return true;
        }
    }
    return false;
}

/* Only if the user agrees, since the whole process shares PoCL's devices. */
static void ask(void)
{
    const char *wanted = getenv("BANDWISE_SOLO");
    asked_for = wanted && strcmp(wanted, "1") == 0;
    if (asked_for && !getenv("POCL_DEVICES") && !bw_solo_could_hide_a_gpu() &&
        setenv("POCL_DEVICES", "basic pthread", 0) == 0) {
        cl_device_id ids[BW_OPENCL_DEVICES];
        bw_opencl_find_all(ids);
        unsetenv("POCL_DEVICES");
    }
}

void bw_solo_ask(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, ask);
}

static bool name_starts(cl_device_id id, const char *start)
{
    char name[256];
    bw_opencl_device_text(id, CL_DEVICE_NAME, name, sizeof name);
    return strncmp(name, start, strlen(start)) == 0;
}

bool bw_solo_is_for(cl_device_id solo, cl_device_id usual)
{
    return asked_for && ((name_starts(solo, "basic-") && name_starts(usual, "pthread-")) ||
                         (name_starts(solo, "cpu-minimal-") && name_starts(usual, "cpu-")));
}

static bool open_queue(bw_solo *solo)
{
    cl_int code = CL_SUCCESS;
    if (!solo->context) {
        solo->context = clCreateContext(NULL, 1, &solo->id, NULL, NULL, &code);
    }
    if (solo->context && !solo->queue) {
        solo->queue =
            clCreateCommandQueue(solo->context, solo->id, CL_QUEUE_PROFILING_ENABLE, &code);
    }
    return solo->queue != NULL;
}

void bw_solo_close(bw_solo *solo)
{
    if (solo->queue) {
        clReleaseCommandQueue(solo->queue);
    }
    if (solo->context) {
        clReleaseContext(solo->context);
    }
}

/* The FNV-1 hash of the device's target, which ends its version. */
static uint64_t tag_of(cl_device_id id)
{
    static const char label[] = "HSTR: ";
    char version[VERSION_BYTES];
    bw_opencl_device_text(id, CL_DEVICE_VERSION, version, sizeof version);
    const char *target = strstr(version, label);
    uint64_t tag = UINT64_C(0xcbf29ce484222325);
    for (target = target ? target + strlen(label) : ""; *target; target++) {
        tag = tag * UINT64_C(0x100000001b3) ^ (unsigned char)*target;
    }
    return tag;
}

/* Both devices run the same code, but before PoCL 4 each refuses a binary with the other's tag. */
static void retag(const bw_device *device, unsigned char *binary, size_t size)
{
    const uint64_t usual = tag_of(device->id), solo = tag_of(device->solo.id);
    if (size >= TAG_AT + sizeof usual && memcmp(binary + TAG_AT, &usual, sizeof usual) == 0) {
        memcpy(binary + TAG_AT, &solo, sizeof solo);
    }
}

cl_kernel bw_solo_copy_kernel(bw_device *device, bw_program *program, cl_kernel usual)
{
    bw_solo *solo = &device->solo;
    cl_program copy = NULL;
    char name[256] = "";
    cl_int code = CL_SUCCESS;
    clGetKernelInfo(usual, CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name, NULL);
    if (open_queue(solo)) {
        retag(device, program->binary, program->size);
        const unsigned char *bytes = program->binary;
        copy = clCreateProgramWithBinary(solo->context, 1, &solo->id, &program->size, &bytes, NULL,
                                         &code);
    }
    if (!copy) {
        return NULL;
    }
    code = clBuildProgram(copy, 1, &solo->id, BW_OPENCL_BUILD_OPTIONS, NULL, NULL);
    cl_kernel kernel = code == CL_SUCCESS ? clCreateKernel(copy, name, &code) : NULL;
    clReleaseProgram(copy);
    return kernel;
}

/* A coroutine's stack lies outside its thread's, and has no known size. */
static bool has_deep_stack(void)
{
    static _Thread_local void *lowest;
    static _Thread_local size_t bytes;
    pthread_attr_t attributes;
    if (!bytes && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &lowest, &bytes);
        pthread_attr_destroy(&attributes);
    }
    const uintptr_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)lowest;
    return left >= LEAST_STACK_BYTES && left < bytes;
}

bool bw_solo_share(const bw_solo *solo, bw_solo_kernel *copy, const bw_argument *arguments,
                   int32_t count)
{
    cl_int code = CL_SUCCESS;
    for (int32_t i = 0; i < count && code == CL_SUCCESS; i++) {
        cl_mem usual = (cl_mem)arguments[i].buffer, *own = &copy->buffers[i];
        if (!usual) {
            continue;
        }
        void *memory = bw_opencl_buffer_memory(usual);
        const size_t size = bw_opencl_buffer_size(usual);
        if (!*own || bw_opencl_buffer_memory(*own) != memory ||
            bw_opencl_buffer_size(*own) != size) {
            bw_opencl_buffer_destroy(NULL, (bw_buffer *)*own);
            *own = clCreateBuffer(solo->context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, size,
                                  memory, &code);
        }
    }
    return code == CL_SUCCESS;
}

cl_event bw_solo_launch(const bw_solo *solo, bw_solo_kernel *copy, int64_t groups,
                        int32_t group_size, const bw_argument *arguments, int32_t count)
{
    if (!has_deep_stack() || !bw_solo_share(solo, copy, arguments, count) ||
        pthread_mutex_trylock(&in_use) != 0) {
        return NULL;
    }
    bw_argument own[BW_MAX_ARGUMENTS];
    for (int32_t i = 0; i < count; i++) {
        own[i] = arguments[i];
        own[i].buffer = own[i].buffer ? (bw_buffer *)copy->buffers[i] : NULL;
    }
    cl_event done = NULL;
    if (bw_opencl_enqueue(solo->queue, copy->kernel, groups, group_size, own, count, &done, NULL) ==
        BW_OK) {
        clFinish(solo->queue);
    }
    pthread_mutex_unlock(&in_use);
    return done;
}

void bw_solo_kernel_release(const bw_solo_kernel *copy)
{
    if (copy->kernel) {
        clReleaseKernel(copy->kernel);
    }
    for (int32_t i = 0; i < BW_MAX_ARGUMENTS; i++) {
        bw_opencl_buffer_destroy(NULL, (bw_buffer *)copy->buffers[i]);
    }
}
