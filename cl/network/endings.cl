/* What follows a layer's products in the portable dialect. */
#include "network/activation.cl"
#include "network/product.h"
#include "prelude/teams.cl"

HELPER void end_sum(float sum, bw_product product, __global float *result, int row, int column)
{
    __global float *place = result + product.offset + (long)row * product.pitch + column;
    if (product.ending == BW_END_SLOPE) {
        *place = sum * slope_at(*place);
    } else if (product.ending == BW_END_STORE) {
        *place = sum;
    } else if (product.ending == BW_END_ADD) {
        *place += sum;
    } else {
        *place = activate(sum);
        if (product.ending == BW_END_WITH_ONES && row == product.rows - 1) {
            place[product.pitch] = 1.0f;
        }
    }
}

/* A work-item ends one of the sums that the library's GEMM has left side by side. */
KERNEL(GROUP) end_sums(bw_product product, const __global float *sums, __global float *result)
{
    const int index = group_index() * GROUP + item_index();
    if (index < product.rows * product.columns) {
        end_sum(sums[index], product, result, index / product.columns, index % product.columns);
    }
}

/* A work-item turns every so many of the last layer's outputs into their errors. Each group writes
 * or adds its share of the cost. */
KERNEL(GROUP)
compare(__global float *outputs, long offset, int pitch, const __global float *targets,
        long target_offset, int target_pitch, int rows, int samples, __global float *costs,
        int adds)
{
    LOCAL_ARRAY(float, scratch, GROUP);
    float squares = 0.0f;
    for (int i = group_index() * GROUP + item_index(); i < rows * samples;
         i += group_count() * GROUP) {
        const long row = i / samples, sample = i % samples;
        __global float *value = outputs + offset + row * pitch + sample;
        const float difference = *value - targets[target_offset + row * target_pitch + sample];
        squares += difference * difference;
        *value = difference * slope_at(*value);
    }
    scratch[item_index()] = team_sum(squares, 32, scratch);
    group_barrier();
    if (item_index() == 0) {
        float cost = adds ? costs[group_index()] : 0.0f;
        for (int team = 0; team < GROUP; team += 32) {
            cost += 0.5f * scratch[team];
        }
        costs[group_index()] = cost;
    }
}
