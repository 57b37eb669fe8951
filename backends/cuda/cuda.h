/* What the files of the CUDA back end share. A buffer is a device address; events, programs and
 * entries are the driver's own handles under the runtime's names. */
#ifndef BW_BACKENDS_CUDA_H
#define BW_BACKENDS_CUDA_H

#include "backends/cuda/libraries.h"
#include "host/backend.h"

enum { BW_CUDA_TIMERS = 64, BW_CUDA_STAGES = 4 };

/* A run of kernels that were launched with no copy or wait between them. */
typedef struct bw_cuda_timer {
    CUevent start, end;
} bw_cuda_timer;

/* Page-locked memory that a piece of an upload passes through. */
typedef struct bw_cuda_stage {
    void *memory;
    CUevent sent;
} bw_cuda_stage;

struct bw_device {
    bw_cuda_driver driver;
    bw_nvrtc nvrtc;
    bw_cuda_target target;
    CUdevice id;
    size_t max_pitch;
    bool integrated;

    CUcontext context;
    CUresult entry; /* how the latest bw_cuda_enter() went */
    CUstream streams[BW_QUEUE_COUNT];

    bw_cuda_timer timers[BW_CUDA_TIMERS]; /* a ring */
    int64_t timers_started, timers_read;
    bool timing; /* the next launch shares the latest timer */
    double kernel_seconds;

    bw_cuda_stage stages[BW_CUDA_STAGES];
    int32_t next_stage;

    bw_cublas cublas;
    cublasHandle_t blas;
};

/* Passes a driver's failure up. */
#define BW_CUDA_TRY(call)                                                                          \
    do {                                                                                           \
        const CUresult bw_try_code = (call);                                                       \
        if (bw_try_code != CUDA_SUCCESS) {                                                         \
            return bw_try_code;                                                                    \
        }                                                                                          \
    } while (0)

/* Driver calls go between these two, which make the context current on the calling thread and then
 * give back the caller's own. Leaving turns `code`, or a failure to enter, into a status. */
bool bw_cuda_enter(bw_device *device);
bw_status bw_cuda_leave(bw_device *device, CUresult code, const char *action, bw_error *error);

/* Both of them around one call. */
#define BW_CUDA_CALL(device, call, action, error)                                                  \
    bw_cuda_leave(device, bw_cuda_enter(device) ? (call) : CUDA_SUCCESS, action, error)

/* These go around work on the compute stream that counts as kernel time. */
CUresult bw_cuda_timer_start(bw_device *device);
CUresult bw_cuda_timer_stop(bw_device *device);

/* Parts of closing, for a context that is current. */
void bw_cuda_timers_release(bw_device *device);
void bw_cuda_stages_release(bw_device *device);

bw_status bw_cuda_list(bw_device_info *devices, int32_t room, int32_t *count, bw_error *error);
bw_status bw_cuda_open(int32_t ordinal, int32_t threads, bw_device **device, bw_error *error);
void bw_cuda_close(bw_device *device);

bw_status bw_cuda_buffer_create(bw_device *device, size_t size, bw_buffer **buffer,
                                bw_error *error);
void bw_cuda_buffer_destroy(bw_device *device, bw_buffer *buffer);
bw_status bw_cuda_locked_create(bw_device *device, size_t size, bw_host_memory *memory,
                                bw_error *error);
void bw_cuda_locked_destroy(bw_device *device, const bw_host_memory *memory);
bw_status bw_cuda_copy(bw_device *device, bw_queue queue, const bw_copy *copy, bw_error *error);

bool bw_cuda_has_images(bw_device *device);
bw_status bw_cuda_image_create(bw_device *device, bw_image *image, bw_error *error);
void bw_cuda_image_destroy(bw_device *device, const bw_image *image);

bw_status bw_cuda_event_create(bw_device *device, bw_event **event, bw_error *error);
bw_status bw_cuda_event_record(bw_device *device, bw_queue queue, bw_event *event, bw_error *error);
bw_status bw_cuda_event_await(bw_device *device, bw_queue queue, bw_event *event, bw_error *error);
void bw_cuda_event_destroy(bw_device *device, bw_event *event);
bw_status bw_cuda_finish(bw_device *device, double *kernel_seconds, bw_error *error);

bw_status bw_cuda_compile(bw_device *device, const char *source, bw_program **program,
                          void **binary, size_t *size, bw_error *error);
bw_status bw_cuda_load(bw_device *device, const void *binary, size_t size, bw_program **program,
                       bw_error *error);
void bw_cuda_program_destroy(bw_device *device, bw_program *program);
bw_status bw_cuda_entry_create(bw_device *device, bw_program *program, const char *name,
                               bw_entry **entry, bw_entry_limits *limits, bw_error *error);
void bw_cuda_entry_destroy(bw_device *device, bw_entry *entry);
bw_status bw_cuda_launch(bw_device *device, bw_entry *entry, int64_t groups, int32_t group_size,
                         const bw_argument *arguments, int32_t count, bw_error *error);

bw_status bw_cuda_gemm_open(bw_device *device, bw_error *error);
bw_status bw_cuda_gemm(bw_device *device, const bw_gemm *gemm, bw_error *error);

#endif
