/* Compiles only if the back end's declarations agree with NVIDIA's headers. */
#define __CUDA_API_VERSION_INTERNAL /* declares the older symbols too */

#include <cublas_v2.h>
#include <cuda.h>
#include <nvrtc.h>

#include "backends/cuda/api.h"

#define SAME_VALUE(name, value) _Static_assert((name) == (value), #name);
BW_CUDA_CONSTANTS(SAME_VALUE)

/* A second declaration with other types is an error, and so is naming one that has no first. */
#define SAME_TYPE(field, symbol, parameters)                                                       \
    _Static_assert(sizeof(&symbol), #symbol);                                                      \
    RESULT symbol parameters;

#define RESULT CUresult
BW_CUDA_DRIVER_FUNCTIONS(SAME_TYPE)
#undef RESULT
#define RESULT nvrtcResult
BW_NVRTC_FUNCTIONS(SAME_TYPE)
BW_NVRTC_LATER_FUNCTIONS(SAME_TYPE)
#undef RESULT
#define RESULT cublasStatus_t
BW_CUBLAS_FUNCTIONS(SAME_TYPE)

typedef struct own_copy {
    BW_CUDA_COPY_FIELDS(BW_CUDA_FIELD)
} own_copy;

#define SAME_PLACE(type, name)                                                                     \
    _Static_assert(offsetof(own_copy, name) == offsetof(CUDA_MEMCPY2D, name), #name);
BW_CUDA_COPY_FIELDS(SAME_PLACE)
_Static_assert(sizeof(own_copy) == sizeof(CUDA_MEMCPY2D), "a field is missing");
_Static_assert(sizeof(CUresult) == sizeof(int) && sizeof(CUdeviceptr) == 8, "a type differs");

typedef struct own_resource {
    BW_CUDA_RESOURCE_MEMBERS
} own_resource;

typedef struct own_texture {
    BW_CUDA_TEXTURE_MEMBERS
} own_texture;

#define SAME_MEMBER(own, theirs, name)                                                             \
    _Static_assert(offsetof(own, name) == offsetof(theirs, name) && sizeof(own) == sizeof(theirs), \
                   #name)
SAME_MEMBER(own_resource, CUDA_RESOURCE_DESC, res.pitch2D.devPtr);
SAME_MEMBER(own_resource, CUDA_RESOURCE_DESC, res.pitch2D.format);
SAME_MEMBER(own_resource, CUDA_RESOURCE_DESC, res.pitch2D.numChannels);
SAME_MEMBER(own_resource, CUDA_RESOURCE_DESC, res.pitch2D.width);
SAME_MEMBER(own_resource, CUDA_RESOURCE_DESC, res.pitch2D.height);
SAME_MEMBER(own_resource, CUDA_RESOURCE_DESC, res.pitch2D.pitchInBytes);
SAME_MEMBER(own_texture, CUDA_TEXTURE_DESC, addressMode);
SAME_MEMBER(own_texture, CUDA_TEXTURE_DESC, filterMode);
