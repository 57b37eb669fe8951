/* The parts of NVIDIA's driver API, NVRTC and cuBLAS that the back end uses, so that it builds
 * without a toolkit. tests/cuda/headers.c holds these lists against NVIDIA's own headers.
 *
 * A function is X(field, symbol, parameters). Each symbol is the one that CUDA 10.2 exports, which
 * later releases keep beside any newer version. */
#ifndef BW_BACKENDS_CUDA_API_H
#define BW_BACKENDS_CUDA_API_H

#include <stddef.h>

// clang-format off
#define BW_CUDA_CONSTANTS(X) \
    X(CUDA_SUCCESS, 0) \
    X(CUDA_ERROR_INVALID_VALUE, 1) \
    X(CUDA_ERROR_OUT_OF_MEMORY, 2) \
    X(CUDA_ERROR_STUB_LIBRARY, 34) \
    X(CUDA_ERROR_NO_DEVICE, 100) \
    X(CUDA_ERROR_JIT_COMPILER_NOT_FOUND, 221) \
    X(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222) \
    X(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, 701) \
    X(CUDA_ERROR_LAUNCH_TIMEOUT, 702) \
    X(CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, 803) \
    X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1) \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 8) \
    X(CU_DEVICE_ATTRIBUTE_MAX_PITCH, 11) \
    X(CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 13) \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
    X(CU_DEVICE_ATTRIBUTE_INTEGRATED, 18) \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
    X(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0) \
    X(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1) \
    X(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2) \
    X(CU_MEMORYTYPE_HOST, 1) \
    X(CU_MEMORYTYPE_DEVICE, 2) \
    X(CU_MEMHOSTALLOC_PORTABLE, 1) \
    X(CU_RESOURCE_TYPE_PITCH2D, 3) \
    X(CU_AD_FORMAT_FLOAT, 0x20) \
    X(CU_TR_ADDRESS_MODE_CLAMP, 1) \
    X(CU_TR_FILTER_MODE_POINT, 0) \
    X(CU_STREAM_NON_BLOCKING, 1) \
    X(CU_EVENT_DEFAULT, 0) \
    X(CU_EVENT_DISABLE_TIMING, 2) \
    X(CU_JIT_ERROR_LOG_BUFFER, 5) \
    X(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6) \
    X(NVRTC_SUCCESS, 0) \
    X(NVRTC_ERROR_BUILTIN_OPERATION_FAILURE, 7) \
    X(CUBLAS_STATUS_SUCCESS, 0) \
    X(CUBLAS_STATUS_ALLOC_FAILED, 3) \
    X(CUBLAS_OP_N, 0) \
    X(CUBLAS_OP_T, 1)

#define BW_CUDA_DRIVER_FUNCTIONS(X) \
    X(init, cuInit, (unsigned flags)) \
    X(version, cuDriverGetVersion, (int *version)) \
    X(error_name, cuGetErrorName, (CUresult code, const char **name)) \
    X(device_count, cuDeviceGetCount, (int *count)) \
    X(device_get, cuDeviceGet, (CUdevice *device, int ordinal)) \
    X(device_name, cuDeviceGetName, (char *name, int room, CUdevice device)) \
    X(device_memory, cuDeviceTotalMem_v2, (size_t *bytes, CUdevice device)) \
    X(device_attribute, cuDeviceGetAttribute, (int *value, CUdevice_attribute what, CUdevice device)) \
    X(context_retain, cuDevicePrimaryCtxRetain, (CUcontext *context, CUdevice device)) \
    X(context_release, cuDevicePrimaryCtxRelease, (CUdevice device)) \
    X(context_push, cuCtxPushCurrent_v2, (CUcontext context)) \
    X(context_pop, cuCtxPopCurrent_v2, (CUcontext *context)) \
    X(allocate, cuMemAlloc_v2, (CUdeviceptr *address, size_t size)) \
    X(free, cuMemFree_v2, (CUdeviceptr address)) \
    X(host_allocate, cuMemHostAlloc, (void **memory, size_t size, unsigned flags)) \
    X(host_free, cuMemFreeHost, (void *memory)) \
    X(pointer_attribute, cuPointerGetAttribute, (void *value, CUpointer_attribute what, CUdeviceptr address)) \
    X(upload, cuMemcpyHtoDAsync_v2, (CUdeviceptr to, const void *from, size_t size, CUstream stream)) \
    X(download, cuMemcpyDtoHAsync_v2, (void *to, CUdeviceptr from, size_t size, CUstream stream)) \
    X(copy_2d, cuMemcpy2DAsync_v2, (const CUDA_MEMCPY2D *copy, CUstream stream)) \
    X(texture_create, cuTexObjectCreate, (CUtexObject *texture, const CUDA_RESOURCE_DESC *resource, \
                                          const CUDA_TEXTURE_DESC *sampling, const CUDA_RESOURCE_VIEW_DESC *view)) \
    X(texture_destroy, cuTexObjectDestroy, (CUtexObject texture)) \
    X(stream_create, cuStreamCreate, (CUstream *stream, unsigned flags)) \
    X(stream_destroy, cuStreamDestroy_v2, (CUstream stream)) \
    X(stream_await, cuStreamWaitEvent, (CUstream stream, CUevent event, unsigned flags)) \
    X(stream_finish, cuStreamSynchronize, (CUstream stream)) \
    X(event_create, cuEventCreate, (CUevent *event, unsigned flags)) \
    X(event_destroy, cuEventDestroy_v2, (CUevent event)) \
    X(event_record, cuEventRecord, (CUevent event, CUstream stream)) \
    X(event_finish, cuEventSynchronize, (CUevent event)) \
    X(event_interval, cuEventElapsedTime, (float *milliseconds, CUevent start, CUevent end)) \
    X(module_load, cuModuleLoadDataEx, (CUmodule *module, const void *image, unsigned count, CUjit_option *options, void **values)) \
    X(module_unload, cuModuleUnload, (CUmodule module)) \
    X(function_get, cuModuleGetFunction, (CUfunction *function, CUmodule module, const char *name)) \
    X(function_attribute, cuFuncGetAttribute, (int *value, CUfunction_attribute what, CUfunction function)) \
    X(launch, cuLaunchKernel, (CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, \
                               unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes, \
                               CUstream stream, void **parameters, void **extra))

#define BW_NVRTC_FUNCTIONS(X) \
    X(version, nvrtcVersion, (int *major, int *minor)) \
    X(create, nvrtcCreateProgram, (nvrtcProgram *program, const char *source, const char *name, int count, \
                                   const char *const *headers, const char *const *header_names)) \
    X(destroy, nvrtcDestroyProgram, (nvrtcProgram *program)) \
    X(compile, nvrtcCompileProgram, (nvrtcProgram program, int count, const char *const *options)) \
    X(log_size, nvrtcGetProgramLogSize, (nvrtcProgram program, size_t *size)) \
    X(log, nvrtcGetProgramLog, (nvrtcProgram program, char *log)) \
    X(ptx_size, nvrtcGetPTXSize, (nvrtcProgram program, size_t *size)) \
    X(ptx, nvrtcGetPTX, (nvrtcProgram program, char *ptx))

/* These came with CUDA 11.2. */
#define BW_NVRTC_LATER_FUNCTIONS(X) \
    X(architecture_count, nvrtcGetNumSupportedArchs, (int *count)) \
    X(architectures, nvrtcGetSupportedArchs, (int *architectures)) \
    X(cubin_size, nvrtcGetCUBINSize, (nvrtcProgram program, size_t *size)) \
    X(cubin, nvrtcGetCUBIN, (nvrtcProgram program, char *cubin))

#define BW_CUBLAS_FUNCTIONS(X) \
    X(create, cublasCreate_v2, (cublasHandle_t *handle)) \
    X(destroy, cublasDestroy_v2, (cublasHandle_t handle)) \
    X(set_stream, cublasSetStream_v2, (cublasHandle_t handle, CUstream stream)) \
    X(sgemm, cublasSgemm_v2, (cublasHandle_t handle, cublasOperation_t a_form, cublasOperation_t b_form, \
                              int m, int n, int k, const float *alpha, const float *a, int a_pitch, \
                              const float *b, int b_pitch, const float *beta, float *c, int c_pitch))

#define BW_CUDA_COPY_FIELDS(X) \
    X(size_t, srcXInBytes) X(size_t, srcY) X(CUmemorytype, srcMemoryType) X(const void *, srcHost) \
    X(CUdeviceptr, srcDevice) X(CUarray, srcArray) X(size_t, srcPitch) \
    X(size_t, dstXInBytes) X(size_t, dstY) X(CUmemorytype, dstMemoryType) X(void *, dstHost) \
    X(CUdeviceptr, dstDevice) X(CUarray, dstArray) X(size_t, dstPitch) \
    X(size_t, WidthInBytes) X(size_t, Height)

#define BW_CUDA_RESOURCE_MEMBERS \
    CUresourcetype resType; \
    union { \
        struct { CUdeviceptr devPtr; CUarray_format format; unsigned numChannels; size_t width, height, pitchInBytes; } pitch2D; \
        struct { int reserved[32]; } reserved; \
    } res; \
    unsigned flags;

#define BW_CUDA_TEXTURE_MEMBERS \
    CUaddress_mode addressMode[3]; CUfilter_mode filterMode; unsigned flags; int unused[21];
// clang-format on

#define BW_CUDA_FIELD(type, name) type name;

#ifndef CUDA_VERSION

#define BW_CUDA_ENUMERATOR(name, value) name = (value),
enum { BW_CUDA_CONSTANTS(BW_CUDA_ENUMERATOR) };

typedef int CUresult, CUdevice, CUdevice_attribute, CUfunction_attribute, CUpointer_attribute,
    CUmemorytype, CUresourcetype, CUarray_format, CUaddress_mode, CUfilter_mode, CUjit_option,
    nvrtcResult, cublasStatus_t, cublasOperation_t;
typedef unsigned long long CUdeviceptr, CUtexObject;
typedef struct CUarray_st *CUarray;
typedef struct CUctx_st *CUcontext;
typedef struct CUevent_st *CUevent;
typedef struct CUfunc_st *CUfunction;
typedef struct CUmod_st *CUmodule;
typedef struct CUstream_st *CUstream;
typedef struct _nvrtcProgram *nvrtcProgram;
typedef struct cublasContext *cublasHandle_t;

typedef struct CUDA_MEMCPY2D {
    BW_CUDA_COPY_FIELDS(BW_CUDA_FIELD)
} CUDA_MEMCPY2D;

typedef struct CUDA_RESOURCE_DESC {
    BW_CUDA_RESOURCE_MEMBERS
} CUDA_RESOURCE_DESC;

typedef struct CUDA_TEXTURE_DESC {
    BW_CUDA_TEXTURE_MEMBERS
} CUDA_TEXTURE_DESC;

typedef struct CUDA_RESOURCE_VIEW_DESC CUDA_RESOURCE_VIEW_DESC;

#endif

#endif
