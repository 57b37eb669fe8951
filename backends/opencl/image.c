/* OpenCL 1.2 can't make a 2-D image of a buffer, so an image is a copy of its source. */
#include "backends/opencl/opencl.h"

bool bw_opencl_has_images(bw_device *device)
{
    cl_bool supported = CL_FALSE;
    clGetDeviceInfo(device->id, CL_DEVICE_IMAGE_SUPPORT, sizeof supported, &supported, NULL);
    return supported;
}

bw_status bw_opencl_image_create(bw_device *device, bw_image *image, bw_error *error)
{
    const cl_image_format format = {CL_RGBA, CL_FLOAT};
    const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                 .image_width = (size_t)image->columns,
                                 .image_height = (size_t)image->rows};
    cl_int code = CL_SUCCESS;
    device->made_image = true;
    image->handle = clCreateImage(device->context, CL_MEM_READ_ONLY, &format, &shape, NULL, &code);
    return bw_opencl_check(code, "allocate an image", error);
}

bw_status bw_opencl_image_update(bw_device *device, const bw_image *image, bw_error *error)
{
    const size_t origin[3] = {0, 0, 0},
                 extent[3] = {(size_t)image->columns, (size_t)image->rows, 1};
    device->busy[BW_QUEUE_COMPUTE] = true;
    return bw_opencl_check(clEnqueueCopyBufferToImage(device->queues[BW_QUEUE_COMPUTE],
                                                      (cl_mem)image->source, image->handle, 0,
                                                      origin, extent, 0, NULL, NULL),
                           "fill an image", error);
}

void bw_opencl_image_destroy(bw_device *device, const bw_image *image)
{
    (void)device;
    clReleaseMemObject(image->handle);
}
