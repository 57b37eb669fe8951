/* Texture objects: only of four floats in pitched memory, read at the nearest pixel. */
#include "tests/cuda/stand_in/stand_in.h"

enum { PIXEL_BYTES = 16, PITCH_ALIGNMENT = 32, MAX_SIDE = 65000 };

CUresult cuTexObjectCreate(CUtexObject *texture, const CUDA_RESOURCE_DESC *resource,
                           const CUDA_TEXTURE_DESC *sampling, const CUDA_RESOURCE_VIEW_DESC *view)
{
    IN_CONTEXT;
    REQUIRE(resource->resType == CU_RESOURCE_TYPE_PITCH2D && resource->flags == 0 && !view,
            CUDA_ERROR_INVALID_VALUE);
    REQUIRE(resource->res.pitch2D.format == CU_AD_FORMAT_FLOAT &&
                resource->res.pitch2D.numChannels == 4,
            CUDA_ERROR_NOT_SUPPORTED);
    REQUIRE(sampling->filterMode == CU_TR_FILTER_MODE_POINT && sampling->flags == 0,
            CUDA_ERROR_NOT_SUPPORTED);
    const stand_in_texture wanted = {resource->res.pitch2D.devPtr, resource->res.pitch2D.height,
                                     resource->res.pitch2D.width,
                                     resource->res.pitch2D.pitchInBytes};
    REQUIRE(wanted.rows <= MAX_SIDE && wanted.columns <= MAX_SIDE, CUDA_ERROR_INVALID_VALUE);
    REQUIRE(wanted.pitch % PITCH_ALIGNMENT == 0 && wanted.pitch >= wanted.columns * PIXEL_BYTES,
            CUDA_ERROR_INVALID_VALUE);
    REQUIRE(on_device(wanted.address, wanted.rows * wanted.pitch), CUDA_ERROR_INVALID_VALUE);
    stand_in_texture *made = object_create(sizeof *made);
    *made = wanted;
    *texture = (CUtexObject)made;
    return CUDA_SUCCESS;
}

CUresult cuTexObjectDestroy(CUtexObject texture)
{
    IN_CONTEXT;
    stand_in_texture *made = (stand_in_texture *)texture; // NOLINT(performance-no-int-to-ptr)
    const bool source_outlives_it = on_device(made->address, 1);
    REQUIRE(source_outlives_it, CUDA_ERROR_INVALID_VALUE);
    const CUresult code = streams_drain();
    object_destroy(made);
    return code;
}
