/* Winograd's F(4, 5) along one axis, at the points 0, ±1, ±2, ±1/2 and infinity. */
#include "terrain/classify/tile.h"

#define POINTS BW_WINOGRAD_POINTS
#define BLOCK BW_WINOGRAD_OUTPUTS

HELPER void to_points(const lanes d[POINTS], lanes at[POINTS])
{
    const lanes even_1 = d[2] + d[6] - 4.25f * d[4], odd_1 = d[1] + d[5] - 4.25f * d[3];
    const lanes even_2 = d[6] + 0.25f * d[2] - 1.25f * d[4];
    const lanes odd_2 = 0.5f * d[1] - 2.5f * d[3] + 2.0f * d[5];
    const lanes even_half = d[6] + 4.0f * d[2] - 5.0f * d[4];
    const lanes odd_half = 2.0f * d[1] - 2.5f * d[3] + 0.5f * d[5];
    at[0] = d[6] - d[0] + 5.25f * (d[2] - d[4]);
    at[1] = even_1 + odd_1;
    at[2] = even_1 - odd_1;
    at[3] = even_2 + odd_2;
    at[4] = even_2 - odd_2;
    at[5] = even_half + odd_half;
    at[6] = even_half - odd_half;
    at[7] = d[7] - d[1] + 5.25f * (d[3] - d[5]);
}

HELPER void from_points(const lanes at[POINTS], lanes sums[BLOCK])
{
    const lanes even_1 = at[1] + at[2], even_2 = at[3] + at[4], even_half = at[5] + at[6];
    const lanes odd_1 = at[1] - at[2], odd_2 = at[3] - at[4], odd_half = at[5] - at[6];
    sums[0] = at[0] + even_1 + even_2 + even_half;
    sums[1] = odd_1 + 2.0f * odd_2 + 0.5f * odd_half;
    sums[2] = even_1 + 4.0f * even_2 + 0.25f * even_half;
    sums[3] = at[7] + odd_1 + 8.0f * odd_2 + 0.125f * odd_half;
}
