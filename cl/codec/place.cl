/* A work-item stores one pixel's results, and a group writes a row of two sums. `values` has the
 * unpacked inputs, with their row of ones, and `outputs` every layer's: those to store from row
 * `result_row` on, and the restored inputs from `restored_row` on unless that is 0. */
#include "codec/results.cl"
#include "cube/view.h"
#include "prelude/teams.cl"

#define TEAM 32

HELPER void sum_over_group(float value, __local float *scratch, __global float *sum)
{
    scratch[item_index()] = team_sum(value, TEAM, scratch);
    group_barrier();
    if (item_index() == 0) {
        float total = 0.0f;
        for (int team = 0; team < GROUP; team += TEAM) {
            total += scratch[team];
        }
        *sum = total;
    }
    group_barrier();
}

KERNEL(GROUP)
place_results(const bw_cube_view view, const __global float *values, const __global float *outputs,
              int pitch, int result_row, int result_rows, int restored_row, RESULT_PARAMETERS,
              __global float *sums)
{
    LOCAL_ARRAY(float, scratch, GROUP);
    const int pixel = group_index() * GROUP + item_index();
    const bool inside = pixel < view.pixels;
    const bool valid = inside && values[view.bands * pitch + pixel] != 0.0f;
    const long own_place = view.place + pixel / view.samples * view.line_places +
                           pixel % view.samples * view.sample_places;
    for (int row = 0; inside && row < result_rows; row++) {
        const float output = outputs[(result_row + row) * pitch + pixel];
        plane_of(row, RESULT_ARGUMENTS)[own_place] = (RESULT)result_of(output, valid, target);
    }
    float squares = 0.0f;
    for (int band = 0; !DECODES && valid && band < view.bands; band++) {
        const float restored = restored_row ? outputs[(restored_row + band) * pitch + pixel] : 0.0f;
        const float difference = restored - values[band * pitch + pixel];
        squares = restored_row ? squares + difference * difference
                               : fmax(squares, difference * difference);
    }
    sum_over_group(valid ? 1.0f : 0.0f, scratch, sums + 2 * group_index());
    sum_over_group(squares, scratch, sums + 2 * group_index() + 1);
}
