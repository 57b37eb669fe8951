/* An image is a texture object that reads its source where it lies. */
#include "backends/cuda/cuda.h"

enum { CHANNELS = 4 };

bool bw_cuda_has_images(bw_device *device)
{
    (void)device;
    return true;
}

bw_status bw_cuda_image_create(bw_device *device, bw_image *image, bw_error *error)
{
    /* The driver wants zeros in all that is reserved. */
    CUDA_RESOURCE_DESC resource = {.resType = CU_RESOURCE_TYPE_PITCH2D, .res.reserved = {{0}}};
    resource.res.pitch2D.devPtr = (CUdeviceptr)image->source;
    resource.res.pitch2D.format = CU_AD_FORMAT_FLOAT;
    resource.res.pitch2D.numChannels = CHANNELS;
    resource.res.pitch2D.width = (size_t)image->columns;
    resource.res.pitch2D.height = (size_t)image->rows;
    resource.res.pitch2D.pitchInBytes = (size_t)image->columns * CHANNELS * sizeof(float);
    const CUDA_TEXTURE_DESC sampling = {
        .addressMode = {CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP},
        .filterMode = CU_TR_FILTER_MODE_POINT};
    CUtexObject texture = 0;
    BW_TRY(BW_CUDA_CALL(device, device->driver.texture_create(&texture, &resource, &sampling, NULL),
                        "make a texture", error));
    image->handle = (void *)texture; // NOLINT(performance-no-int-to-ptr): it is never read through
    return BW_OK;
}

void bw_cuda_image_destroy(bw_device *device, const bw_image *image)
{
    BW_CUDA_CALL(device, device->driver.texture_destroy((CUtexObject)image->handle),
                 "free a texture", NULL);
}
