/* A work-group of INDEX_GROUP items builds one cell of the KNN filter's index. A point's position
 * is the number of points whose key, its bucket and then its Morton code, is smaller. */
#include "filters/knn_cells.cl"

HELPER int count_smaller(const __local int *keys, int key)
{
    int count = 0;
    for (int other = 0; other < BW_CELL_PIXELS; other++) {
        count += keys[other] < key;
    }
    return count;
}

HELPER void write_point(bw_knn_point point, long index, const __global float *probabilities,
                        long plane, __global bw_knn_point *points, __global float *sorted)
{
    points[index] = point;
#pragma unroll 1
    for (int c = 0; c < CLASSES; c++) {
        sorted[index * CLASSES + c] = probabilities[c * plane + point.place];
    }
}

KERNEL(INDEX_GROUP) build_index(INDEX_PARAMETERS)
{
    LOCAL_ARRAY(float, values, BW_CELL_PIXELS);
    LOCAL_ARRAY(int, keys, BW_CELL_PIXELS);
    const square own = square_at(group_index(), rows, columns, BW_CELL_SIDE);
    const int corner = own.top * columns + own.left, first = (int)own.first;
    const long plane = (long)rows * columns;

    for (int code = item_index(); code < BW_CELL_PIXELS; code += INDEX_GROUP) {
        const int row = even_bits(code >> 1), column = even_bits(code);
        const bool inside = row < own.height && column < own.width;
        const float value = inside ? guide[corner + row * columns + column] : NAN;
        values[code] = value;
        if (inside && value != value) {
            write_invalid(corner + row * columns + column, plane, filtered, winners);
        }
    }
    group_barrier();
    float least = INFINITY, greatest = -INFINITY;
    for (int code = 0; code < BW_CELL_PIXELS; code++) {
        least = values[code] < least ? values[code] : least;
        greatest = values[code] > greatest ? values[code] : greatest;
    }
    const float scale = bucket_scale(least, greatest, weight);
    for (int code = item_index(); code < BW_CELL_PIXELS; code += INDEX_GROUP) {
        const float value = values[code];
        keys[code] =
            value == value ? bucket_of(value, least, scale) * BW_CELL_PIXELS + code : INT_MAX;
    }
    group_barrier();

    __global bw_knn_cell *cell = cells + group_index();
    if (item_index() == 0) {
        describe_cell(cell, least, greatest, weight, first);
    }
    for (int bucket = item_index(); bucket <= BW_CELL_BUCKETS; bucket += INDEX_GROUP) {
        cell->before[bucket] = (ushort)count_smaller(keys, bucket * BW_CELL_PIXELS);
    }
    for (int code = item_index(); code < BW_CELL_PIXELS; code += INDEX_GROUP) {
        if (keys[code] != INT_MAX) {
            const int row = even_bits(code >> 1), column = even_bits(code);
            const bw_knn_point point = {values[code], (float)row, (float)column,
                                        corner + row * columns + column};
            write_point(point, first + count_smaller(keys, keys[code]), probabilities, plane,
                        points, sorted);
        }
    }
}
