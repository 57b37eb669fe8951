/* A work-group converts STAGE_PIXELS pixels of a region into the matrix that unpack_cpu.cl
 * describes. An item writes every few bands of one pixel, so a warp writes 32 floats of a row. */
#define STAGE_BANDS 128
#include "cube/staging.cl"

KERNEL(GROUP)
unpack(CUBE_PARAMETERS, __global float *restrict matrix, int block_pixels, int pitch,
       int block_stride, long offset)
{
    LOCAL_ARRAY(stage, staged, 1);
    const int first_pixel = group_index() * STAGE_PIXELS, pixel = item_index() % STAGE_PIXELS;
    const int start = item_index() / STAGE_PIXELS, step = GROUP / STAGE_PIXELS;
    __global float *column = matrix + offset + first_pixel / block_pixels * block_stride +
                             first_pixel % block_pixels + pixel;
    stage_begin(staged, first_pixel, CUBE_ARGUMENTS);
    for (int first = 0; first < view.bands; first += STAGE_BANDS) {
        const int bands = stage_load(staged, first, CUBE_ARGUMENTS);
        for (int band = start; band < bands; band += step) {
            column[(first + band) * pitch] = staged->values[pixel][band];
        }
    }
    /* Only now is it known which pixels count. */
    const bool counted = staged->states[pixel] == PIXEL_COUNTED;
    for (int band = start; !counted && band < view.bands; band += step) {
        column[band * pitch] = 0.0f;
    }
    if (start == 0) {
        column[view.bands * pitch] = counted ? 1.0f : 0.0f;
    }
}
