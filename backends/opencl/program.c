/* Compiling and loading OpenCL programs. */
#include "backends/opencl/opencl.h"

#include <stdlib.h>
#include <string.h>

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

static bw_status export_binary(cl_program program, void **binary, size_t *size, bw_error *error)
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

static bw_status build(bw_device *device, cl_program made, bw_error *error)
{
    const cl_int code = clBuildProgram(made, 1, &device->id, BW_OPENCL_BUILD_OPTIONS, NULL, NULL);
    return code == CL_SUCCESS ? BW_OK : explain_failure(device, made, code, error);
}

/* Takes over `made`, whose building ended with `status`. */
static bw_status adopt(const bw_device *device, cl_program made, bw_status status,
                       const void *binary, size_t size, bw_program **program, bw_error *error)
{
    const size_t kept = device->solo.id ? size : 0;
    bw_program *own = status == BW_OK ? malloc(sizeof *own + kept) : NULL;
    if (!own) {
        clReleaseProgram(made);
        return status == BW_OK ? BW_FAIL_MEMORY(error) : status;
    }
    own->handle = made;
    own->size = kept;
    if (kept) {
        memcpy(own->binary, binary, kept);
    }
    *program = own;
    return BW_OK;
}

bw_status bw_opencl_compile(bw_device *device, const char *source, bw_program **program,
                            void **binary, size_t *size, bw_error *error)
{
    cl_int code = CL_SUCCESS;
    bw_pocl_cache_mend(device, NULL, 0);
    cl_program made = clCreateProgramWithSource(device->context, 1, &source, NULL, &code);
    BW_TRY(bw_opencl_check(code, "read a program", error));
    bw_status status = build(device, made, error);
    if (!binary) {
        return adopt(device, made, status, NULL, 0, program, error);
    }
    *binary = NULL;
    status = status == BW_OK ? export_binary(made, binary, size, error) : status;
    status = adopt(device, made, status, *binary, *binary ? *size : 0, program, error);
    if (status != BW_OK) {
        free(*binary);
        *binary = NULL;
    }
    return status;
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
    return adopt(device, made, build(device, made, error), binary, size, program, error);
}

void bw_opencl_program_destroy(bw_device *device, bw_program *program)
{
    (void)device;
    if (program) {
        clReleaseProgram(program->handle);
        free(program);
    }
}
