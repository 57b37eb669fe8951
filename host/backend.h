/* The function table behind which a back end hides its vendor's API.
 *
 * A back end is a module that exports one bw_backend named `bw_module`. It knows no operation. The
 * runtime validates sizes before it calls, and uses a device from one thread at a time. Destructors
 * accept NULL. */
#ifndef BW_HOST_BACKEND_H
#define BW_HOST_BACKEND_H

#include "host/error.h"

#include <bandwise/context.h>

#define BW_MAX_ARGUMENTS 24

/* Each back end defines these for itself. */
typedef struct bw_device bw_device;
typedef struct bw_buffer bw_buffer;
typedef struct bw_event bw_event;
typedef struct bw_program bw_program;
typedef struct bw_entry bw_entry;

/* Work on one queue runs in order. Kernels run on the compute queue. */
typedef enum bw_queue { BW_QUEUE_COMPUTE, BW_QUEUE_TRANSFER, BW_QUEUE_COUNT } bw_queue;

/* `height` runs of `width` bytes. The host memory must stay valid until the next finish(). */
typedef struct bw_copy {
    void *host;
    bw_buffer *buffer;
    bool to_device;
    size_t offset; /* in the buffer */
    size_t width, height, host_pitch, buffer_pitch;
} bw_copy;

/* A buffer as the texture units read it: dense rows of pixels of four floats. */
typedef struct bw_image {
    bw_buffer *source;
    int32_t rows, columns; /* at most 8192; the columns are a multiple of 16 */
    void *handle;          /* the back end's; its value is the argument for an IMAGE parameter */
} bw_image;

/* A kernel argument: `size` bytes at `value`, or else a buffer, which may be NULL. */
typedef struct bw_argument {
    const void *value;
    size_t size;
    bw_buffer *buffer;
} bw_argument;

typedef struct bw_entry_limits {
    int32_t max_group_size;
    int64_t local_memory; /* bytes that one work-group uses */
} bw_entry_limits;

/* A row-major float32 matrix in a buffer; `offset` and `pitch` count floats. */
typedef struct bw_matrix {
    bw_buffer *buffer;
    int64_t offset, pitch;
    bool transposed; /* the product uses its transpose */
} bw_matrix;

/* product (rows × columns) = left (rows × depth) × right (depth × columns) */
typedef struct bw_gemm {
    int64_t rows, columns, depth;
    bw_matrix left, right, product;
    int32_t parameter_set; /* an index of gemm_set_name() */
} bw_gemm;

typedef struct bw_backend {
    const char *version; /* of the bandwise that it was built with */
    const char *prelude; /* the file under cl/ that defines its dialect */

    /* Describes up to `room` devices. With none it fails, saying what is missing. */
    bw_status (*list)(bw_device_info *devices, int32_t room, int32_t *count, bw_error *error);
    /* Opens a listed device. A CPU uses at most `threads` cores, or all for 0. */
    bw_status (*open)(int32_t ordinal, int32_t threads, bw_device **device, bw_error *error);
    void (*close)(bw_device *device);

    bw_status (*buffer_create)(bw_device *device, size_t size, bw_buffer **buffer, bw_error *error);
    /* Lets kernels use host memory in place, from `*offset` bytes into the new buffer. The host
     * sees what they wrote after a copy to the same address, which costs nothing. Called only for a
     * device that shares host memory. */
    bw_status (*buffer_wrap)(bw_device *device, const void *host, size_t size, bool writable,
                             bw_buffer **buffer, size_t *offset, bw_error *error);
    void (*buffer_destroy)(bw_device *device, bw_buffer *buffer);
    /* Sets the data and handle of page-locked host memory, or leaves them NULL if the device would
     * gain nothing. Not called for a device that shares host memory. */
    bw_status (*locked_create)(bw_device *device, size_t size, bw_host_memory *memory,
                               bw_error *error);
    void (*locked_destroy)(bw_device *device, const bw_host_memory *memory);
    bw_status (*copy)(bw_device *device, bw_queue queue, const bw_copy *copy, bw_error *error);

    /* Images are optional. Creating one sets its handle. Updating it, on the compute queue, lets
     * later kernels see what earlier ones wrote to its source; that function is NULL if they always
     * do. Destroy an image before its source. */
    bool (*has_images)(bw_device *device);
    bw_status (*image_create)(bw_device *device, bw_image *image, bw_error *error);
    bw_status (*image_update)(bw_device *device, const bw_image *image, bw_error *error);
    void (*image_destroy)(bw_device *device, const bw_image *image);

    /* An event marks the work that a queue had been given when it was last recorded. Awaiting it
     * holds back a queue's later work, not the host; one that was never recorded holds nothing. */
    bw_status (*event_create)(bw_device *device, bw_event **event, bw_error *error);
    bw_status (*event_record)(bw_device *device, bw_queue queue, bw_event *event, bw_error *error);
    bw_status (*event_await)(bw_device *device, bw_queue queue, bw_event *event, bw_error *error);
    void (*event_destroy)(bw_device *device, bw_event *event);
    /* Waits for both queues, and adds the time that kernels have run since the last call. */
    bw_status (*finish)(bw_device *device, double *kernel_seconds, bw_error *error);

    /* Compiles source text. Unless `binary` is NULL, also gives a form for load(), to free(). */
    bw_status (*compile)(bw_device *device, const char *source, bw_program **program, void **binary,
                         size_t *size, bw_error *error);
    bw_status (*load)(bw_device *device, const void *binary, size_t size, bw_program **program,
                      bw_error *error);
    void (*program_destroy)(bw_device *device, bw_program *program);

    /* An entry is one kernel function of a program. Launches are one-dimensional. */
    bw_status (*entry_create)(bw_device *device, bw_program *program, const char *name,
                              bw_entry **entry, bw_entry_limits *limits, bw_error *error);
    void (*entry_destroy)(bw_device *device, bw_entry *entry);
    bw_status (*launch)(bw_device *device, bw_entry *entry, int64_t groups, int32_t group_size,
                        const bw_argument *arguments, int32_t count, bw_error *error);

    /* Loads the library GEMM, or says why it can't be had. It must succeed before gemm(). */
    bw_status (*gemm_open)(bw_device *device, bw_error *error);
    bw_status (*gemm)(bw_device *device, const bw_gemm *gemm, bw_error *error);
    /* Names the sets of parameters that gemm() can run with on this device, the default first, and
     * gives NULL past the last. It is itself NULL if the library takes no parameters. */
    const char *(*gemm_set_name)(bw_device *device, int32_t index);
} bw_backend;

#endif
