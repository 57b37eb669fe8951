/* The terms of a score, for `lanes` queries at once. */
#include "knn/nearest.h"
#include "prelude/lanes.cl"

HELPER lanes add_term(const int sum, lanes total, lanes query, lanes reference)
{
    const lanes difference = query - reference;
    return sum == BW_SUM_PRODUCTS  ? total + query * reference
           : sum == BW_SUM_SQUARES ? total + difference * difference
                                   : total + lanes_abs(difference);
}

HELPER lanes score_of_products(lanes products, lanes query_norm, float reference_norm)
{
    return (query_norm + reference_norm) - 2.0f * products;
}

/* The least that anything in a node can score. A sketch's values are `pitch` floats apart. */
HELPER lanes score_of_box(const __global float *index, const bw_nearest_view *view, int node,
                          const __global float *sketch, int pitch)
{
    const __global float *box = index + view->boxes + (int64_t)node * 2 * BW_SKETCH;
    lanes total = lanes_of(0.0f);
    for (int i = 0; i < view->sketch; i++) {
        const lanes value = lanes_load(sketch + i * pitch);
        const lanes nearest =
            lanes_min(lanes_max(value, lanes_of(box[i])), lanes_of(box[BW_SKETCH + i]));
        total = view->sum == BW_SUM_MAGNITUDES ? add_term(BW_SUM_MAGNITUDES, total, value, nearest)
                                               : add_term(BW_SUM_SQUARES, total, value, nearest);
    }
    return total;
}
