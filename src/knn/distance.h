/* The float64 distances by which neighbours are ranked. */
#ifndef BW_KNN_DISTANCE_H
#define BW_KNN_DISTANCE_H

#include <bandwise/knn.h>

#include <math.h>

/* What one feature adds to a pair's sum. */
static inline double bw_knn_term(bw_knn_metric metric, double a, double b)
{
    if (metric == BW_KNN_COSINE) {
        return a * b;
    }
    return metric == BW_KNN_MANHATTAN ? fabs(a - b) : (a - b) * (a - b);
}

/* From a pair's sum and the product of its lengths. */
static inline double bw_knn_cosine_distance(double sum, double lengths)
{
    const double distance = lengths > 0 ? 1 - sum / lengths : 1;
    const double positive = distance > 0 ? distance : 0;
    return positive < 2 ? positive : 2;
}

#endif
