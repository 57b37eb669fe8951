/* Arithmetic on the KNN filter's index that building and searching it share. */
#include "filters/knn_points.cl"

#if LANES == 1
typedef float stored_probability;
#else
typedef int stored_probability; /* see fixed_scale() */
#endif

/* Building the index copies the points' probabilities into `sorted`, each point's together. It also
 * writes the results of invalid pixels, which the search never sees. `filtered` may be null. */
#define INDEX_PARAMETERS                                                                           \
    const __global float *restrict guide, const __global float *restrict probabilities, int rows,  \
        int columns, int wanted, float weight, __global bw_knn_cell *restrict cells,               \
        __global bw_knn_point *restrict points, __global stored_probability *restrict sorted,      \
        __global float *restrict filtered, __global uchar *restrict winners

/* `wanted` counts the query itself, which `skip_self` then leaves out of the mean: it alone is at
 * distance 0. The cells that are searched for are `core_across` wide, from `core_first` on. Unless
 * it is null, `bounds` gets a squared distance that holds each pixel's neighbours. */
#define FILTER_PARAMETERS                                                                          \
    const __global bw_knn_cell *restrict cells, const __global bw_knn_point *restrict points,      \
        const __global stored_probability *restrict sorted, int rows, int columns, int wanted,     \
        int skip_self, float weight, __global float *restrict filtered,                            \
        __global uchar *restrict winners, __global float *restrict bounds, int core_first,         \
        int core_across, int first_group

/* Buckets are at least as wide as this many pixels are far. Narrower ones would prune no better,
 * and would scatter the pixels of a smooth area. */
#define LEAST_BUCKET_PIXELS 2.0f

HELPER int cells_along(int pixels)
{
    return (pixels - 1) / BW_CELL_SIDE + 1;
}

HELPER int core_cell(int index, int core_first, int core_across, int columns)
{
    return core_first + index / core_across * cells_along(columns) + index % core_across;
}

/* Every other bit of a Morton code. That order keeps a bucket's points close together. */
HELPER int even_bits(int code)
{
    code = (code & 0x11) | ((code & 0x44) >> 1);
    return (code & 3) | (code >> 2);
}

HELPER float bucket_scale(float least, float greatest, float weight)
{
    return 1.0f / fmax((greatest - least) / BW_CELL_BUCKETS, LEAST_BUCKET_PIXELS * sqrt(weight));
}

HELPER void describe_cell(__global bw_knn_cell *cell, float least, float greatest, float weight,
                          int first)
{
    cell->least = least;
    cell->greatest = greatest;
    cell->bucket_scale = bucket_scale(least, greatest, weight);
    cell->first = first;
}

/* Never decreases as `value` grows, which is all that the search relies on. */
HELPER int bucket_of(float value, float least, float scale)
{
    const float position = (value - least) * scale;
    const float above = position > 0.0f ? position : 0.0f;
    return (int)(above < (float)(BW_CELL_BUCKETS - 1) ? above : (float)(BW_CELL_BUCKETS - 1));
}

HELPER int cell_bucket(const __global bw_knn_cell *cell, float value)
{
    return bucket_of(value, cell->least, cell->bucket_scale);
}
