/* A band's values summed over a tile, lane by lane: alone, and times `factors`. */
#include "cube/tile.cl"

HELPER lanes band_total(const lanes *values)
{
#if LANES == 16
    return values[0] + values[1];
#else
    return (values[0] + values[1]) + (values[2] + values[3]);
#endif
}

HELPER lanes band_product(const lanes *values, const lanes *factors)
{
    lanes sum = values[0] * factors[0];
#pragma unroll
    for (int v = 1; v < TILE_VECTORS; v++) {
        sum += values[v] * factors[v];
    }
    return sum;
}
