#include "host/rasters/level.h"

#include "host/numbers.h"

#include <math.h>

#define LEVEL_RATIO 20

double bw_pixel_level(const double *values, int32_t count)
{
    double sum = 0;
    for (int32_t i = 0; i < count; i++) {
        sum += fabs(values[i]);
    }
    return sum / count;
}

double bw_overall_level(double *levels, int64_t count)
{
    bw_sort_doubles(levels, count);
    int64_t first = 0;
    while (first < count && levels[first] == 0) {
        first++;
    }
    const int64_t kept = count - first - (count - first + 25) / 50;
    double sum = 0;
    for (int64_t i = 0; i < kept; i++) {
        sum += levels[first + i];
    }
    return kept ? sum / (double)kept : 0;
}

bool bw_levels_agree(double a, double b)
{
    return a <= 0 || b <= 0 || (a <= LEVEL_RATIO * b && b <= LEVEL_RATIO * a);
}
