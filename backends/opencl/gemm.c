/* The library GEMM, from CLBlast. It is opened on first use, so that only the `blas` variants need
 * it installed; the few names of its stable C interface are therefore declared here. */
#include "backends/opencl/gemm_sets.h"

#include "host/loader.h"
#include "host/numbers.h"

#include <pthread.h>
#include <stdlib.h>

enum { COLUMN_MAJOR = 102, AS_STORED = 111, TRANSPOSED = 112, SINGLE_PRECISION = 32 };
enum { CPU_DEPTH_STEP = 16, GPU_DEPTH_STEP = 32 };

/* CLBlast keeps its parameters by device for the whole process, and setting them takes longer than
 * a small product. So this records the latest, and is locked from setting them until the launch. */
static struct {
    pthread_mutex_t lock;
    cl_device_id device;
    const bw_gemm_set *set;
} in_force = {.lock = PTHREAD_MUTEX_INITIALIZER};

typedef struct bw_clblast {
    int (*sgemm)(int layout, int left_form, int right_form, size_t rows, size_t columns,
                 size_t depth, float alpha, cl_mem left, size_t left_offset, size_t left_pitch,
                 cl_mem right, size_t right_offset, size_t right_pitch, float beta, cl_mem product,
                 size_t product_offset, size_t product_pitch, cl_command_queue *queue,
                 cl_event *event, cl_mem scratch);
    int (*override)(cl_device_id device, const char *kernel, int precision, size_t count,
                    const char **names, const size_t *values);
    int (*clear_cache)(void);

    bw_buffer *scratch;
    int64_t scratch_floats;
} bw_clblast;

bw_status bw_opencl_gemm_open(bw_device *device, bw_error *error)
{
    static const char *const files[] = {"libclblast.so.1", "libclblast.so", NULL};
    static const bw_symbol symbols[] = {
        {"CLBlastSgemmWithTempBuffer", offsetof(bw_clblast, sgemm)},
        {"CLBlastOverrideParameters", offsetof(bw_clblast, override)},
        {"CLBlastClearCache", offsetof(bw_clblast, clear_cache)},
    };
    if (device->clblast) {
        return BW_OK;
    }
    bw_clblast library = {0};
    bw_error cause;
    if (bw_library_load(files, symbols, BW_COUNT(symbols), &library, &cause) != BW_OK) {
        return BW_FAIL(error, BW_ERROR_DEVICE,
                       "the blas variants need CLBlast (install libclblast1): %s", cause.message);
    }
    device->clblast = malloc(sizeof library);
    if (!device->clblast) {
        return BW_FAIL_MEMORY(error);
    }
    *device->clblast = library;
    bw_pocl_cache_mend(device, NULL, 0);
    return BW_OK;
}

/* The tiled kernel's parameters are set for the direct one too, since they are part of the key by
 * which CLBlast finds its compiled program. */
static int set_parameters(const bw_device *device, const bw_gemm_set *set)
{
    const struct {
        const char *name;
        size_t value;
    } tiled[] = {{"MWG", set->columns},
                 {"NWG", set->rows},
                 {"MDIMC", set->items_across},
                 {"NDIMC", set->items_down},
                 {"MDIMA", set->items_across},
                 {"NDIMB", set->items_down},
                 {"VWM", set->vector_across},
                 {"VWN", set->vector_down},
                 {"SA", set->staged},
                 {"SB", set->staged},
                 {"KWG", device->cpu_lanes ? CPU_DEPTH_STEP : GPU_DEPTH_STEP},
                 {"KWI", device->cpu_lanes ? 1 : 2},
                 {"GEMMK", 0},
                 {"KREG", 1},
                 {"STRM", 0},
                 {"STRN", 0}};
    const char *names[BW_COUNT(tiled)];
    size_t values[BW_COUNT(tiled)];
    for (int32_t i = 0; i < BW_COUNT(tiled); i++) {
        names[i] = tiled[i].name;
        values[i] = tiled[i].value;
    }
    const int code = device->clblast->override(device->id, "Xgemm", SINGLE_PRECISION,
                                               BW_COUNT(tiled), names, values);
    /* The direct kernel takes products smaller than a cube of this side. */
    const size_t side = set->direct ? 1 << 20 : 0;
    return code ? code
                : device->clblast->override(device->id, "GemmRoutine", SINGLE_PRECISION, 1,
                                            (const char *[]){"XGEMM_MIN_INDIRECT_SIZE"}, &side);
}

/* Read by columns, the same memory holds the transposed product of the factors in reverse. That is
 * the tiled kernel's own order: its vectors then run along our rows, and it transposes less. */
static int multiply(bw_device *device, const bw_gemm *gemm, cl_event *done)
{
    const bw_matrix *left = &gemm->left, *right = &gemm->right, *product = &gemm->product;
    return device->clblast->sgemm(
        COLUMN_MAJOR, right->transposed ? TRANSPOSED : AS_STORED,
        left->transposed ? TRANSPOSED : AS_STORED, (size_t)gemm->columns, (size_t)gemm->rows,
        (size_t)gemm->depth, 1.0F, (cl_mem)right->buffer, (size_t)right->offset,
        (size_t)right->pitch, (cl_mem)left->buffer, (size_t)left->offset, (size_t)left->pitch, 0.0F,
        (cl_mem)product->buffer, (size_t)product->offset, (size_t)product->pitch,
        &device->queues[BW_QUEUE_COMPUTE], done, (cl_mem)device->clblast->scratch);
}

/* The tiled kernel works on padded copies of all three matrices. Left to itself, CLBlast would
 * allocate them for each product. */
static bw_status reserve_scratch(bw_device *device, const bw_gemm *gemm, const bw_gemm_set *set,
                                 bw_error *error)
{
    bw_clblast *library = device->clblast;
    const int64_t rows = bw_round_up(gemm->rows, (int64_t)set->rows);
    const int64_t columns = bw_round_up(gemm->columns, (int64_t)set->columns);
    const int64_t depth = bw_round_up(gemm->depth, GPU_DEPTH_STEP);
    const int64_t floats = set->direct ? 1 : (rows + columns) * depth + rows * columns;
    if (floats > library->scratch_floats) {
        bw_opencl_buffer_destroy(device, library->scratch);
        library->scratch = NULL;
        library->scratch_floats = 0;
        BW_TRY(bw_opencl_buffer_create(device, (size_t)floats * sizeof(float), &library->scratch,
                                       error));
        library->scratch_floats = floats;
    }
    return BW_OK;
}

bw_status bw_opencl_gemm(bw_device *device, const bw_gemm *gemm, bw_error *error)
{
    const bw_gemm_set *set = bw_opencl_gemm_set(device, gemm->parameter_set);
    BW_TRY(reserve_scratch(device, gemm, set, error));
    bw_opencl_timer timer = {0};
    device->busy[BW_QUEUE_COMPUTE] = true;
    BW_TRY(bw_opencl_check(
        clEnqueueMarkerWithWaitList(device->queues[BW_QUEUE_COMPUTE], 0, NULL, &timer.before),
        "mark a queue", error));
    pthread_mutex_lock(&in_force.lock);
    int code = in_force.device == device->id && in_force.set == set ? CL_SUCCESS
                                                                    : set_parameters(device, set);
    in_force.device = code ? NULL : device->id;
    in_force.set = set;
    code = code ? code : multiply(device, gemm, &timer.last);
    pthread_mutex_unlock(&in_force.lock);
    if (code != CL_SUCCESS) {
        clReleaseEvent(timer.before);
        return bw_opencl_check(code, "run CLBlast's GEMM", error);
    }
    return bw_opencl_time(device, timer, error);
}

void bw_opencl_gemm_close(bw_device *device)
{
    if (device->clblast) {
        /* CLBlast's programs would keep the context alive for ever. */
        device->clblast->clear_cache();
        bw_opencl_buffer_destroy(device, device->clblast->scratch);
        free(device->clblast);
    }
}
