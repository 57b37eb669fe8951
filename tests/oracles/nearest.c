#include "nearest.h"

#include <math.h>
#include <stdlib.h>

/* A Euclidean distance is ranked by its square, which tells more values apart. */
static double distance_of(const double *a, const double *b, int32_t features, oracle_metric metric)
{
    double squares = 0, magnitudes = 0, ab = 0, aa = 0, bb = 0;
    for (int32_t i = 0; i < features; i++) {
        squares += (a[i] - b[i]) * (a[i] - b[i]);
        magnitudes += fabs(a[i] - b[i]);
        ab += a[i] * b[i];
        aa += a[i] * a[i];
        bb += b[i] * b[i];
    }
    if (isnan(squares)) {
        return INFINITY;
    }
    if (metric == ORACLE_COSINE) {
        return aa == 0 || bb == 0 ? 1 : fmin(fmax(1 - ab / (sqrt(aa) * sqrt(bb)), 0), 2);
    }
    return metric == ORACLE_EUCLIDEAN ? squares : magnitudes;
}

static int compare_neighbours(const void *left, const void *right)
{
    const oracle_neighbour *a = left, *b = right;
    if (a->distance != b->distance) {
        return a->distance < b->distance ? -1 : 1;
    }
    return (a->index > b->index) - (a->index < b->index);
}

void oracle_rank(const double *references, int64_t count, int32_t features, const double *query,
                 oracle_metric metric, oracle_neighbour *ranked)
{
    for (int64_t i = 0; i < count; i++) {
        ranked[i] =
            (oracle_neighbour){distance_of(query, references + i * features, features, metric), i};
    }
    qsort(ranked, (size_t)count, sizeof *ranked, compare_neighbours);
    for (int64_t i = 0; i < count && metric == ORACLE_EUCLIDEAN; i++) {
        ranked[i].distance = sqrt(ranked[i].distance);
    }
}

int32_t oracle_majority(const oracle_neighbour *ranked, int32_t k, const int32_t *labels)
{
    int32_t winner = 0, most = 0;
    for (int32_t i = 0; i < k; i++) {
        const int32_t label = labels[ranked[i].index];
        int32_t votes = 0;
        for (int32_t j = 0; j < k; j++) {
            votes += labels[ranked[j].index] == label;
        }
        if (votes > most || (votes == most && label < winner)) {
            most = votes;
            winner = label;
        }
    }
    return winner;
}
