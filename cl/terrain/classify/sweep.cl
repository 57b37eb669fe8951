/* What the kernels that compute a layer at a time share. */
#define ACTIVATION BW_SCALED_TANH
#include "network/activation.cl"
#include "terrain/classify/tile.h"

HELPER int input_offset(const bw_terrain_sweep sweep, int place)
{
    const int position = place / sweep.patterns, y = position / sweep.columns;
    return y * sweep.row_step + (position - y * sweep.columns) * sweep.column_step +
           (place - position * sweep.patterns);
}
