/* Small numeric helpers. */
#ifndef BW_HOST_NUMBERS_H
#define BW_HOST_NUMBERS_H

#include <stdint.h>
#include <stdlib.h>

#define BW_COUNT(array) ((int32_t)(sizeof(array) / sizeof((array)[0])))

static inline int64_t bw_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t bw_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t bw_clamp(int64_t value, int64_t low, int64_t high)
{
    return bw_min(bw_max(value, low), high);
}

static inline int64_t bw_divide_up(int64_t value, int64_t divisor)
{
    return (value + divisor - 1) / divisor;
}

static inline int64_t bw_round_up(int64_t value, int64_t multiple)
{
    return bw_divide_up(value, multiple) * multiple;
}

/* The least power of two that is not below `value`. */
static inline int64_t bw_power_of_two(int64_t value)
{
    int64_t power = 1;
    while (power < value) {
        power *= 2;
    }
    return power;
}

/* The entries in the first `rows` rows of a lower triangle, diagonal included. */
static inline int64_t bw_triangle(int64_t rows)
{
    return rows * (rows + 1) / 2;
}

static inline int bw_compare_doubles(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static inline void bw_sort_doubles(double *values, int64_t count)
{
    qsort(values, (size_t)count, sizeof *values, bw_compare_doubles);
}

/* Of sorted values, at least one: 0 gives the least, 0.5 the median and 1 the greatest. */
static inline double bw_quantile(const double *sorted, int64_t count, double share)
{
    const double place = share * (double)(count - 1);
    const int64_t below = (int64_t)place, above = bw_min(below + 1, count - 1);
    return sorted[below] + (place - (double)below) * (sorted[above] - sorted[below]);
}

/* SplitMix64: the next number of a seeded sequence that is the same on every machine. */
static inline uint64_t bw_random_next(uint64_t *state)
{
    uint64_t mixed = (*state += UINT64_C(0x9e3779b97f4a7c15));
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ (mixed >> 31);
}

/* Uniform in [0, 1). */
static inline double bw_random_unit(uint64_t *state)
{
    return (double)(bw_random_next(state) >> 11) * 0x1p-53;
}

/* The place of two different classes in the order (0,1), (0,2), ... (1,2), ... */
static inline int64_t bw_pair_index(int64_t classes, int64_t one, int64_t other)
{
    const int64_t first = bw_min(one, other), second = bw_max(one, other);
    return first * (2 * classes - first - 1) / 2 + second - first - 1;
}

#endif
