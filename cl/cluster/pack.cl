/* A work-group does for GROUP pixels what pack_cpu.cl describes. A warp writes 32 floats of a row,
 * and an item sums one pixel's squares. The row of an invalid pixel may hold anything. */
#define STAGE_PIXELS GROUP
#define STAGE_BANDS 32
#include "cluster/sweep.h"
#include "cube/staging.cl"

KERNEL(GROUP)
pack(CUBE_PARAMETERS, __global float *restrict matrix, int pitch, __global ushort *restrict labels,
     __global float *restrict keys)
{
    LOCAL_ARRAY(stage, staged, 1);
    LOCAL_ARRAY(int, places, GROUP);
    const int start = group_index() * GROUP, count = min(view.pixels - start, GROUP);
    const int own = item_index(), column = own % STAGE_BANDS;
    places[own] = (int)pixel_place(view, start + min(own, count - 1));
    stage_begin(staged, start, CUBE_ARGUMENTS);
    float squares = 0.0f;
    for (int first = 0; first < view.bands; first += STAGE_BANDS) {
        const int bands = stage_load(staged, first, CUBE_ARGUMENTS);
        for (int band = 0; band < bands; band++) {
            squares += staged->values[own][band] * staged->values[own][band];
        }
        for (int pixel = own / STAGE_BANDS; pixel < count && first + column < pitch;
             pixel += GROUP / STAGE_BANDS) {
            matrix[(long)places[pixel] * pitch + first + column] =
                column < bands ? staged->values[pixel][column] : 0.0f;
        }
    }
    if (labels && own < count) {
        const bool valid = staged->states[own] != PIXEL_INVALID;
        labels[places[own]] = valid ? 1 : BW_NO_LABEL;
        keys[places[own]] = valid ? squares : 0.0f;
    }
}
