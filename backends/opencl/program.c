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

bw_status bw_opencl_export(cl_program program, void **binary, size_t *size, bw_error *error)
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
    const cl_int code = clBuildProgram(made, 1, &device->id, BW_OPENCL_BUILD_OPTIONS, NULL, NULL);
    bw_status status = code == CL_SUCCESS ? BW_OK : explain_failure(device, made, code, error);
    if (status == BW_OK && binary) {
        status = bw_opencl_export(made, binary, size, error);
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
    device->has_binaries = binary != NULL;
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
    device->has_binaries = true;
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
