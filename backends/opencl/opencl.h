/* What the files of the OpenCL back end share. Buffers and programs are OpenCL's own
 * handles under the runtime's names. */
#ifndef BW_BACKENDS_OPENCL_H
#define BW_BACKENDS_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 120

#include "backends/opencl/pace.h"
#include "host/backend.h"

#include <CL/cl.h>

enum { BW_OPENCL_TIMERS = 64, BW_OPENCL_DEVICES = 32 };

/* Some drivers print warnings on the caller's standard error. */
#define BW_OPENCL_BUILD_OPTIONS "-cl-std=CL1.2 -w"

/* A stretch of the compute queue to be timed: one command, or from a marker to a command. */
typedef struct bw_opencl_timer {
    cl_event before, last;
    bw_pace *pace; /* learns the time, unless NULL */
    bool solo;
} bw_opencl_timer;

/* The same CPU as a device that runs kernels on the calling thread. */
typedef struct bw_solo {
    cl_device_id id; /* NULL: there is none */
    cl_context context;
    cl_command_queue queue;
} bw_solo;

/* A kernel's copy on that device. Its buffers wrap the memory of its latest arguments, which may
 * since have been freed. */
typedef struct bw_solo_kernel {
    cl_kernel kernel;
    cl_mem buffers[BW_MAX_ARGUMENTS];
} bw_solo_kernel;

struct bw_device {
    cl_device_id id;
    bool partitioned;  /* `id` is a sub-device, which is ours to release */
    int32_t cpu_lanes; /* floats in one of its vector registers; 0: it is no CPU */
    bool in_place;     /* it uses wrapped memory itself, and keeps no copy */
    int32_t cores;
    cl_context context;
    cl_command_queue queues[BW_QUEUE_COUNT];
    bool busy[BW_QUEUE_COUNT];
    bw_opencl_timer timers[BW_OPENCL_TIMERS];
    int32_t timer_count;
    double kernel_seconds;
    struct bw_clblast *clblast;
    bool pocl_cache_mended; /* all of it */
    bw_solo solo;
    bool made_image; /* the solo device has no way to share it */
};

/* It keeps its binary for a solo device, since PoCL 3 may abort the process if a program is
 * exported while any thread runs one of its kernels. */
struct bw_program {
    cl_program handle;
    size_t size; /* 0 without a binary */
    unsigned char binary[];
};

/* BW_OK for CL_SUCCESS, otherwise a failure that names the action and the code. */
bw_status bw_opencl_check(cl_int code, const char *action, bw_error *error);

/* Takes over the events of a timer. */
bw_status bw_opencl_time(bw_device *device, bw_opencl_timer timer, bw_error *error);

/* Gives up to BW_OPENCL_DEVICES, a solo device included. */
int32_t bw_opencl_find_all(cl_device_id *ids);
void bw_opencl_device_text(cl_device_id id, cl_device_info what, char *text, size_t room);
bw_status bw_opencl_list(bw_device_info *devices, int32_t room, int32_t *count, bw_error *error);
bw_status bw_opencl_open(int32_t ordinal, int32_t threads, bw_device **device, bw_error *error);
void bw_opencl_close(bw_device *device);

bw_status bw_opencl_buffer_create(bw_device *device, size_t size, bw_buffer **buffer,
                                  bw_error *error);
bw_status bw_opencl_buffer_wrap(bw_device *device, const void *host, size_t size, bool writable,
                                bw_buffer **buffer, size_t *offset, bw_error *error);
void bw_opencl_buffer_destroy(bw_device *device, bw_buffer *buffer);
void *bw_opencl_buffer_memory(cl_mem buffer);
size_t bw_opencl_buffer_size(cl_mem buffer);
bool bw_opencl_works_in_place(bw_device *device);
bw_status bw_opencl_locked_create(bw_device *device, size_t size, bw_host_memory *memory,
                                  bw_error *error);
void bw_opencl_locked_destroy(bw_device *device, const bw_host_memory *memory);
bw_status bw_opencl_copy(bw_device *device, bw_queue queue, const bw_copy *copy, bw_error *error);

bool bw_opencl_has_images(bw_device *device);
bw_status bw_opencl_image_create(bw_device *device, bw_image *image, bw_error *error);
bw_status bw_opencl_image_update(bw_device *device, const bw_image *image, bw_error *error);
void bw_opencl_image_destroy(bw_device *device, const bw_image *image);

bw_status bw_opencl_event_create(bw_device *device, bw_event **event, bw_error *error);
bw_status bw_opencl_event_record(bw_device *device, bw_queue queue, bw_event *event,
                                 bw_error *error);
bw_status bw_opencl_event_await(bw_device *device, bw_queue queue, bw_event *event,
                                bw_error *error);
void bw_opencl_event_destroy(bw_device *device, bw_event *event);
bw_status bw_opencl_finish(bw_device *device, double *kernel_seconds, bw_error *error);

bw_status bw_opencl_compile(bw_device *device, const char *source, bw_program **program,
                            void **binary, size_t *size, bw_error *error);
bw_status bw_opencl_load(bw_device *device, const void *binary, size_t size, bw_program **program,
                         bw_error *error);
void bw_opencl_program_destroy(bw_device *device, bw_program *program);
bw_status bw_opencl_entry_create(bw_device *device, bw_program *program, const char *name,
                                 bw_entry **entry, bw_entry_limits *limits, bw_error *error);
void bw_opencl_entry_destroy(bw_device *device, bw_entry *entry);
bw_status bw_opencl_launch(bw_device *device, bw_entry *entry, int64_t groups, int32_t group_size,
                           const bw_argument *arguments, int32_t count, bw_error *error);
bw_status bw_opencl_enqueue(cl_command_queue queue, cl_kernel kernel, int64_t groups,
                            int32_t group_size, const bw_argument *arguments, int32_t count,
                            cl_event *done, bw_error *error);

/* Before devices are listed: starts PoCL with a solo device, if $BANDWISE_SOLO is 1. */
void bw_solo_ask(void);
/* PoCL offers only the devices that are named, so naming any drops the GPUs that it drives. */
bool bw_solo_could_hide_a_gpu(void);
bool bw_solo_is_for(cl_device_id solo, cl_device_id usual);
/* NULL if it can't be had. */
cl_kernel bw_solo_copy_kernel(bw_device *device, bw_program *program, cl_kernel usual);
bool bw_solo_share(const bw_solo *solo, bw_solo_kernel *copy, const bw_argument *arguments,
                   int32_t count);
/* Runs such a copy to its end, or else gives NULL and has run nothing. */
cl_event bw_solo_launch(const bw_solo *solo, bw_solo_kernel *copy, int64_t groups,
                        int32_t group_size, const bw_argument *arguments, int32_t count);
void bw_solo_kernel_release(const bw_solo_kernel *copy);
void bw_solo_close(bw_solo *solo);

/* Before any other call: gives PoCL another folder if it couldn't work in its usual one. */
void bw_pocl_cache_place(void);
bool bw_pocl_cache_is_usable(void);

/* Removes the damaged files that PoCL would take from its cache: for a program's binary, or with
 * NULL for any source. */
void bw_pocl_cache_mend(bw_device *device, const void *binary, size_t size);

bw_status bw_opencl_gemm_open(bw_device *device, bw_error *error);
bw_status bw_opencl_gemm(bw_device *device, const bw_gemm *gemm, bw_error *error);
const char *bw_opencl_gemm_set_name(bw_device *device, int32_t index);
void bw_opencl_gemm_close(bw_device *device);

#endif
