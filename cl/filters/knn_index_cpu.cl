/* A work-item builds one cell of the KNN filter's index by a counting sort. */
#include "filters/knn_batch_cpu.cl"
#include "filters/knn_cells.cl"

KERNEL(1) build_index(INDEX_PARAMETERS)
{
    const square own = square_at(group_index(), rows, columns, BW_CELL_SIDE);
    const long plane = (long)rows * columns;

    bw_knn_point found[BW_CELL_PIXELS];
    int count = 0;
    float least = INFINITY, greatest = -INFINITY;
    for (int code = 0; code < BW_CELL_PIXELS; code++) {
        const int row = even_bits(code >> 1), column = even_bits(code);
        if (row >= own.height || column >= own.width) {
            continue;
        }
        const int place = (own.top + row) * columns + own.left + column;
        const float value = guide[place];
        if (value == value) {
            found[count++] = (bw_knn_point){value, row, column, place};
            least = value < least ? value : least;
            greatest = value > greatest ? value : greatest;
        } else {
            write_invalid(place, plane, filtered, winners);
        }
    }

    __global bw_knn_cell *cell = cells + group_index();
    describe_cell(cell, least, greatest, weight, own.first);
    int next[BW_CELL_BUCKETS] = {0};
    uchar buckets[BW_CELL_PIXELS];
#pragma nounroll
    for (int i = 0; i < count; i++) {
        buckets[i] = cell_bucket(cell, found[i].guide);
        next[buckets[i]]++;
    }
#pragma nounroll
    for (int bucket = 0, before = 0; bucket < BW_CELL_BUCKETS; bucket++) {
        const int size = next[bucket];
        cell->before[bucket] = next[bucket] = before;
        before += size;
    }
    cell->before[BW_CELL_BUCKETS] = count;
    for (int i = 0; i < count; i++) {
        write_point(found[i], own.first + next[buckets[i]]++, probabilities, plane, wanted, points,
                    sorted);
    }
}
