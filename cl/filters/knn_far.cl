/* A work-item offers the pixels of one window of the guide to one query, which keeps the `wanted`
 * least keys so far as a heap with the greatest on top. The heaps are interleaved. */
#include "filters/knn_reach.cl"

HELPER void replace_top(__global ulong *heap, int stride, int size, ulong key)
{
    int at = 0;
    for (int child = 1; child < size; child = 2 * at + 1) {
        child += child + 1 < size && heap[(child + 1) * stride] > heap[child * stride];
        if (heap[child * stride] <= key) {
            break;
        }
        heap[at * stride] = heap[child * stride];
        at = child;
    }
    heap[at * stride] = key;
}

KERNEL(GROUP)
search_far(const __global float *restrict guide, const bw_far_window window,
           const __global bw_far_query *restrict queries, int count, int wanted, float weight,
           int fresh, __global ulong *heaps, int first_group)
{
    const int index = (first_group + group_index()) * GROUP + item_index();
    if (index >= count) {
        return;
    }
    const bw_far_query ask = queries[index];
    __global ulong *heap = heaps + index;
    for (int i = 0; fresh && i < wanted; i++) {
        heap[i * count] = key_within(ask.bound);
    }
    ulong last = heap[0];
    const long reach = pixel_reach(key_distance(last), weight);
    const int top = (int)max(ask.row - reach, (long)window.top);
    const int left = (int)max(ask.column - reach, (long)window.left);
    const int bottom = (int)min(ask.row + reach + 1, (long)window.top + window.rows);
    const int right = (int)min(ask.column + reach + 1, (long)window.left + window.columns);
    for (int row = top; row < bottom; row++) {
        for (int column = left; column < right; column++) {
            const float other = guide[(row - window.top) * window.columns + column - window.left];
            const float distance = knn_distance(ask.guide - other, (float)(ask.row - row),
                                                (float)(ask.column - column), weight);
            const ulong key = key_at(distance, row * window.image_columns + column);
            if (distance == distance && key < last) {
                replace_top(heap, count, wanted, key);
                last = heap[0];
            }
        }
    }
}
