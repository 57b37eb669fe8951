#include "host/rasters/level.h"

#include "host/numbers.h"

#include <math.h>

#define LEVEL_RATIO 20

double bw_pixel_level(const double *values, int32_t count)
{
    /* One sum would wait for each of its own steps. */
    double even = 0, odd = count % 2 ? fabs(values[count - 1]) : 0;
    for (int32_t i = 0; i + 1 < count; i += 2) {
        even += fabs(values[i]);
        odd += fabs(values[i + 1]);
    }
    return (even + odd) / count;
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
