/* Compiling and launching OpenCL kernels. */
#include "backends/opencl/opencl.h"

#include <stdlib.h>
#include <string.h>

/* Some drivers print warnings on the caller's standard error. */
static const char build_options[] = "-cl-std=CL1.2 -w";

static bw_status explain_failure(bw_device *device, cl_program program, cl_int code,
                                 bw_error *error)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (!log) {
        return BW_FAIL_MEMORY(error);
    }
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    bw_error_set(error, BW_ERROR_DEVICE, "OpenCL failed to compile a kernel (%d): %s", code, log);
    free(log);
    return BW_ERROR_DEVICE;
}

static bw_status copy_binary(cl_program program, void **binary, size_t *size, bw_error *error)
{
    BW_TRY(bw_opencl_check(
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof *size, size, NULL),
        "measure a program", error));
    if (*size == 0) {
        return BW_OK;
    }
    *binary = malloc(*size);
    if (!*binary) {
        return BW_FAIL_MEMORY(error);
    }
    const cl_int code =
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof *binary, binary, NULL);
    if (code != CL_SUCCESS) {
        free(*binary);
        *binary = NULL;
    }
    return bw_opencl_check(code, "export a program", error);
}

/* Takes over `made`. */
static bw_status build(bw_device *device, cl_program made, bw_program **program, void **binary,
                       size_t *size, bw_error *error)
{
    const cl_int code = clBuildProgram(made, 1, &device->id, build_options, NULL, NULL);
    bw_status status = code == CL_SUCCESS ? BW_OK : explain_failure(device, made, code, error);
    if (status == BW_OK && binary) {
        status = copy_binary(made, binary, size, error);
    }
    if (status == BW_OK) {
        *program = (bw_program *)made;
    } else {
        clReleaseProgram(made);
    }
    return status;
}

bw_status bw_opencl_compile(bw_device *device, const char *source, bw_program **program,
                            void **binary, size_t *size, bw_error *error)
{
    cl_int code = CL_SUCCESS;
    bw_pocl_cache_mend(device, NULL, 0);
    cl_program made = clCreateProgramWithSource(device->context, 1, &source, NULL, &code);
    BW_TRY(bw_opencl_check(code, "read a program", error));
    return build(device, made, program, binary, size, error);
}

bw_status bw_opencl_load(bw_device *device, const void *binary, size_t size, bw_program **program,
                         bw_error *error)
{
    const unsigned char *bytes = binary;
    cl_int code = CL_SUCCESS;
    bw_pocl_cache_mend(device, binary, size);
    cl_program made =
        clCreateProgramWithBinary(device->context, 1, &device->id, &size, &bytes, NULL, &code);
    BW_TRY(bw_opencl_check(code, "load a program", error));
    return build(device, made, program, NULL, NULL, error);
}

void bw_opencl_program_destroy(bw_device *device, bw_program *program)
{
    (void)device;
    if (program) {
        clReleaseProgram((cl_program)program);
    }
}

bw_status bw_opencl_entry_create(bw_device *device, bw_program *program, const char *name,
                                 bw_entry **entry, bw_entry_limits *limits, bw_error *error)
{
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel((cl_program)program, name, &code);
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
    *entry = (bw_entry *)kernel;
    return BW_OK;
}

void bw_opencl_entry_destroy(bw_device *device, bw_entry *entry)
{
    (void)device;
    if (entry) {
        clReleaseKernel((cl_kernel)entry);
    }
}

bw_status bw_opencl_launch(bw_device *device, bw_entry *entry, int64_t groups, int32_t group_size,
                           const bw_argument *arguments, int32_t count, bw_error *error)
{
    cl_kernel kernel = (cl_kernel)entry;
    for (int32_t i = 0; i < count; i++) {
        const bw_argument *argument = &arguments[i];
        const cl_int code =
            argument->value ? clSetKernelArg(kernel, (cl_uint)i, argument->size, argument->value)
                            : clSetKernelArg(kernel, (cl_uint)i, sizeof(cl_mem), &argument->buffer);
        BW_TRY(bw_opencl_check(code, "set a kernel's argument", error));
    }
    const size_t local = (size_t)group_size, global = (size_t)groups * local;
    bw_opencl_timer timer = {0};
    BW_TRY(bw_opencl_check(clEnqueueNDRangeKernel(device->queues[BW_QUEUE_COMPUTE], kernel, 1, NULL,
                                                  &global, &local, 0, NULL, &timer.last),
                           "launch a kernel", error));
    return bw_opencl_time(device, timer, error);
}
