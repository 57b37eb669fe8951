/* A stand-in for libcuda, NVRTC and cuBLAS, for tests on machines with no GPU.
 *
 * It poses as a Jetson TX1 and refuses what the real libraries' rules forbid. Kernels are compiled
 * as host C++ and run by fibres. Work waits in its stream until the host waits for it, so missing
 * order gives wrong answers. It shows nothing about NVIDIA's compiler, true concurrency or speed.
 *
 * BW_STAND_IN_GPU="DRIVER_VERSION ARCHITECTURE" poses as another GPU, such as "13000 90".
 * BW_STAND_IN_WATCHDOG, if set, makes every kernel time out.
 * BW_STAND_IN_NO_BLAS_STREAM, if set, makes cuBLAS refuse a stream. */
#ifndef BW_TESTS_STAND_IN_H
#define BW_TESTS_STAND_IN_H

#include "backends/cuda/api.h"
#include "tests/cuda/stand_in/kernel.h"

#include <stdbool.h>
#include <stdint.h>

#define EXPORT(field, symbol, parameters)                                                          \
    __attribute__((visibility("default"))) int symbol parameters;
BW_CUDA_DRIVER_FUNCTIONS(EXPORT)
BW_NVRTC_FUNCTIONS(EXPORT)
BW_CUBLAS_FUNCTIONS(EXPORT)
EXPORT(, cuGetExportTable, (const void **table, const void *id))

enum {
    CUDA_ERROR_NOT_INITIALIZED = 3,
    CUDA_ERROR_INVALID_CONTEXT = 201,
    CUDA_ERROR_INVALID_PTX = 218,
    CUDA_ERROR_INVALID_HANDLE = 400,
    CUDA_ERROR_NOT_FOUND = 500,
    CUDA_ERROR_NOT_READY = 600,
    CUDA_ERROR_LAUNCH_FAILED = 719,
    CUDA_ERROR_NOT_SUPPORTED = 801
};

#define MEMORY_BYTES (INT64_C(4) << 30)
enum { MAX_THREADS = 1024, MAX_SHARED_BYTES = 48 << 10, MAX_PITCH = INT32_MAX };

int posed_architecture(void);

/* Says which rule was broken, on standard error, and gives back `code`. */
CUresult refuse(CUresult code, const char *function, const char *rule);

#define REQUIRE(condition, code)                                                                   \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            return refuse(code, __func__, #condition);                                             \
        }                                                                                          \
    } while (0)

/* Holds the one lock until the function returns, and gives whether a context is current. */
bool take_lock(void);
void drop_lock(const bool *unused);
#define LOCK __attribute__((cleanup(drop_lock), unused)) const bool context_is_current = take_lock()
#define IN_CONTEXT                                                                                 \
    LOCK;                                                                                          \
    REQUIRE(context_is_current, CUDA_ERROR_INVALID_CONTEXT)

/* Everything that a caller must destroy is counted; any left when the context goes is fatal. */
void *object_create(size_t size);
void object_destroy(void *object);

/* Zeroed memory; running out is fatal. */
void *allocate(size_t size);

/* Whether bytes lie in one allocation on the device. */
bool on_device(CUdeviceptr address, size_t size);

/* Device memory can be touched only while it is open, so that the host can't read it in place. */
void *device_open(CUdeviceptr address);
void device_close(CUdeviceptr address);

/* Queues work, and frees `data` after it has run. Its failure stays with the context. */
typedef CUresult (*work_function)(void *data);
CUresult stream_add(CUstream stream, work_function run, void *data);
CUresult stream_drain(CUstream stream);
CUresult streams_drain(void);
void streams_forget_failure(void);

/* Runs one block of a kernel to its end. */
CUresult run_block(const stand_in_kernel *kernel, void **arguments, stand_in_place place);

#endif
