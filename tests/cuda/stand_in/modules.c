/* Modules, their functions, and launches. */
#include "tests/cuda/stand_in/stand_in.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FUNCTIONS = 32, MAX_PARAMETER_BYTES = 4096 };

struct CUfunc_st {
    const stand_in_kernel *kernel;
    int shared_bytes;
};

struct CUmod_st {
    void *library; /* NULL for the output of a real NVRTC, which loads but has no functions */
    char *arrays;  /* lines of "KERNEL BYTES" */
    struct CUfunc_st functions[MAX_FUNCTIONS];
    int function_count;
};

static bool is_real_image(const char *image)
{
    if (strncmp(image, "\177ELF", 4) == 0) {
        return true;
    }
    const char *target = strstr(image, "\n.target sm_");
    return target && strtol(strchr(target, '_') + 1, NULL, 10) <= posed_architecture();
}

static CUresult reject_image(unsigned count, const CUjit_option *options, void **values)
{
    char *log = NULL;
    size_t room = 0;
    for (unsigned i = 0; i < count; i++) {
        log = options[i] == CU_JIT_ERROR_LOG_BUFFER ? values[i] : log;
        room = options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES ? (size_t)values[i] : room;
    }
    snprintf(log, log ? room : 0, "not an image for this device");
    return CUDA_ERROR_INVALID_PTX;
}

/* compile.sh writes the text that this reads. */
CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values)
{
    IN_CONTEXT;
    char path[4096];
    int end = 0;
    void *library = NULL;
    if (sscanf(image, "// stand-in\n%4095[^\n]%n", path, &end) == 1) {
        library = dlopen(path, RTLD_NOW);
    }
    if (!library && !is_real_image(image)) {
        return reject_image(count, options, values);
    }
    *module = object_create(sizeof **module);
    (*module)->library = library;
    (*module)->arrays = library ? strdup((const char *)image + end) : NULL;
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module)
{
    IN_CONTEXT;
    streams_drain();
    if (module->library) {
        dlclose(module->library);
    }
    free(module->arrays);
    object_destroy(module);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    IN_CONTEXT;
    REQUIRE(module->function_count < MAX_FUNCTIONS, CUDA_ERROR_OUT_OF_MEMORY);
    char text[256];
    snprintf(text, sizeof text, "stand_in_%s", name);
    const stand_in_kernel *kernel = module->library ? dlsym(module->library, text) : NULL;
    if (!kernel) {
        return CUDA_ERROR_NOT_FOUND;
    }
    *function = &module->functions[module->function_count++];
    (*function)->kernel = kernel;
    const int length = snprintf(text, sizeof text, "\n%s ", name);
    for (char *line = module->arrays; (line = strstr(line, text));) {
        (*function)->shared_bytes += (int)strtol(line + length, &line, 10);
    }
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute what, CUfunction function)
{
    IN_CONTEXT;
    const bool shared = what == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES;
    REQUIRE(shared || what == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, CUDA_ERROR_INVALID_VALUE);
    *value = shared ? function->shared_bytes : function->kernel->launch_bound;
    return CUDA_SUCCESS;
}

typedef struct launch {
    const stand_in_kernel *kernel;
    unsigned blocks, threads;
    void *arguments[STAND_IN_MAX_ARGUMENTS];
    _Alignas(16) char values[MAX_PARAMETER_BYTES];
} launch;

/* The buffer that an argument points into or samples, or 0. */
static CUdeviceptr buffer_of(const stand_in_kernel *kernel, void *const *arguments, int index)
{
    if (kernel->kinds[index] == STAND_IN_TEXTURE) {
        return (*(const stand_in_texture *const *)arguments[index])->address;
    }
    return kernel->kinds[index] == STAND_IN_POINTER ? *(const CUdeviceptr *)arguments[index] : 0;
}

/* Blocks run from last to first, since no kernel may count on their order. */
static CUresult run_launch(void *data)
{
    launch *job = data;
    const stand_in_kernel *kernel = job->kernel;
    CUresult code = getenv("BW_STAND_IN_WATCHDOG") ? CUDA_ERROR_LAUNCH_TIMEOUT : CUDA_SUCCESS;
    for (int i = 0; i < kernel->argument_count; i++) {
        if (buffer_of(kernel, job->arguments, i)) {
            device_open(buffer_of(kernel, job->arguments, i));
        }
    }
    for (unsigned block = job->blocks; block-- > 0 && code == CUDA_SUCCESS;) {
        const stand_in_place place = {
            .threads = job->threads, .block = block, .blocks = job->blocks};
        code = run_block(kernel, job->arguments, place);
    }
    for (int i = 0; i < kernel->argument_count; i++) {
        if (buffer_of(kernel, job->arguments, i)) {
            device_close(buffer_of(kernel, job->arguments, i));
        }
    }
    return code;
}

static size_t padded(int size)
{
    return ((size_t)size + 15) / 16 * 16;
}

/* The back end ends its list of parameters with NULL. */
static CUresult check_arguments(const stand_in_kernel *kernel, void **parameters)
{
    size_t bytes = 0;
    for (int i = 0; i < kernel->argument_count; i++) {
        const bool every_argument = parameters[i];
        REQUIRE(every_argument, CUDA_ERROR_INVALID_VALUE);
        const CUdeviceptr buffer = buffer_of(kernel, parameters, i);
        REQUIRE(!buffer || on_device(buffer, 1), CUDA_ERROR_INVALID_VALUE);
        bytes += padded(kernel->sizes[i]);
    }
    const bool no_extra_argument = !parameters[kernel->argument_count];
    REQUIRE(no_extra_argument && bytes <= MAX_PARAMETER_BYTES, CUDA_ERROR_INVALID_VALUE);
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **parameters, void **extra)
{
    IN_CONTEXT;
    const stand_in_kernel *kernel = function->kernel;
    REQUIRE(grid_x >= 1 && grid_x <= INT32_MAX && grid_y == 1 && grid_z == 1,
            CUDA_ERROR_INVALID_VALUE);
    /* CUDA allows fewer threads than the bound, but the dialect promises exactly that many. */
    REQUIRE((int)block_x == kernel->launch_bound && block_x <= MAX_THREADS && block_y == 1 &&
                block_z == 1,
            CUDA_ERROR_INVALID_VALUE);
    REQUIRE(function->shared_bytes <= MAX_SHARED_BYTES && shared_bytes == 0 && !extra,
            CUDA_ERROR_INVALID_VALUE);
    const CUresult code = check_arguments(kernel, parameters);
    if (code != CUDA_SUCCESS) {
        return code;
    }
    launch *job = allocate(sizeof *job);
    *job = (launch){.kernel = kernel, .blocks = grid_x, .threads = block_x};
    char *value = job->values;
    for (int i = 0; i < kernel->argument_count; value += padded(kernel->sizes[i++])) {
        job->arguments[i] = memcpy(value, parameters[i], (size_t)kernel->sizes[i]);
    }
    return stream_add(stream, run_launch, job);
}
