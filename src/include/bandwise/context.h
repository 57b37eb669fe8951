/* Devices, and the context in which jobs run on one.
 *
 * A context and everything made from it belong to one thread at a time. Separate contexts are
 * independent. Destroy a context after the plans that were made from it. */
#ifndef BANDWISE_CONTEXT_H
#define BANDWISE_CONTEXT_H

#include <bandwise/ranks.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BW_MAX_DEVICES 32

typedef enum bw_device_class { BW_DEVICE_CPU, BW_DEVICE_GPU } bw_device_class;

typedef struct bw_device_info {
    int32_t index;    /* its place in the list, which selects it */
    char backend[16]; /* "opencl" or "cuda" */
    char name[256];
    char vendor[128];
    char driver[256];
    bw_device_class device_class; /* accelerators count as GPUs */
    int32_t compute_units;
    int32_t clock_mhz;
    int32_t max_work_group;
    int64_t memory, max_allocation, local_memory; /* bytes */
    bool shares_host_memory;                      /* kernels read a caller's arrays in place */
} bw_device_info;

typedef struct bw_device_list {
    bw_device_info *devices;
    int32_t count;
} bw_device_list;

/* Lists the devices of every back end. Finding none is an error that says what to install. */
BW_API bw_status bw_device_list_create(bw_device_list *list, bw_error *error);
BW_API void bw_device_list_release(bw_device_list *list);

typedef struct bw_progress {
    const char *activity; /* such as "compiling kernels" or "training" */
    double fraction;      /* of this activity, 0 to 1; negative when it can't be known */
    bool compiling;       /* the kernel cache missed, so this run is slower than later ones */
} bw_progress;

/* Called on the calling thread between pieces of work. Returning false ends the job with
 * BW_CANCELLED; its plan stays usable. */
typedef bool (*bw_progress_callback)(void *user, const bw_progress *progress);

typedef struct bw_context_options {
    /* An index, "cpu", "gpu", "cuda", "opencl" or part of a name. NULL: $BANDWISE_DEVICE, else the
     * best GPU, else the CPU. A device that was asked for is never swapped for another.
     *
     * Or several of those with commas, or "all". Classifiers, calibrators and PCA then share each
     * cube among them, and any other job runs on the first. */
    const char *device;
    /* If none was asked for and the machine has none, open without one. Such a context trains on
     * cubes that need no pre-processing; all else fails with BW_ERROR_DEVICE. */
    bool device_optional;
    bool host_only; /* open no device in any case, which spares its start-up */
    /* Variants to force, separated by commas: "OPERATION=NAME", or "task", "data", "blas" or
     * "dense" for every operation that has such a variant. NULL: the fastest known. */
    const char *variants;
    int32_t threads; /* the most CPU cores to use; 0: all */
    /* The most bytes that a job's data may take, on the host and on each device; 0: most of what
     * they have. A larger cube is taken in parts, and what is kept for each of its pixels, results
     * included, may then lie in temporary files: under $TMPDIR, else /var/tmp. */
    int64_t memory;
    bw_ranks *ranks; /* the processes that share each cube, or NULL. It must outlive the context */
    /* For one of several processes on a machine: how many there are, and which it is, from 0. They
     * take the devices that fit `device` in turn, one each, and divide the cores and the memory. */
    int32_t local_ranks, local_rank;
    /* Where compiled kernels are kept. NULL: $BANDWISE_CACHE_DIR, else "bandwise" in the user's
     * cache folder. "": nowhere. */
    const char *cache_directory;
    /* The file of bw_tune()'s measurements. NULL: $BANDWISE_TUNING, else "bandwise/tuning.json" in
     * the user's data folder. "": none. One that can't be used is ignored. */
    const char *tuning_file;
    bw_progress_callback progress;
    void *progress_user;
} bw_context_options;

typedef struct bw_context bw_context;

BW_API bw_context_options bw_context_defaults(void);

/* Opens a device. `options` may be NULL and is copied. A driver that replaces the process's SIGINT
 * and SIGTERM handlers as it starts has them put back. */
BW_API bw_status bw_context_create(const bw_context_options *options, bw_context **context,
                                   bw_error *error);

/* Accepts NULL. */
BW_API void bw_context_destroy(bw_context *context);

/* The first, if it has several. */
BW_API const bw_device_info *bw_context_device(const bw_context *context);
BW_API int32_t bw_context_device_count(const bw_context *context);

/* Memory for the caller's own cubes and results. A GPU copies page-locked memory at the full speed
 * of its bus, with no work for the CPU. On a device that gains nothing by it (a CPU, or a Jetson
 * before Xavier) it is ordinary memory, in huge pages if it is large. Allocating is slow, so keep
 * it from frame to frame. */
typedef struct bw_host_memory {
    void *data; /* aligned for any sample type, and not initialised */
    bool page_locked;
    void *handle; /* the back end's */
} bw_host_memory;

BW_API bw_status bw_host_memory_create(bw_context *context, size_t size, bw_host_memory *memory,
                                       bw_error *error);

/* Call it before the context is destroyed. Zeroes `memory`, which may be NULL or zeroed. */
BW_API void bw_host_memory_release(bw_context *context, bw_host_memory *memory);

/* The device operations and their variants, by index. Both return NULL past the last one. */
BW_API const char *bw_operation_name(int32_t operation);
BW_API const char *bw_variant_name(int32_t operation, int32_t variant);

#endif
