/* Nearest neighbours by brute force. */
#ifndef BW_TESTS_ORACLES_NEAREST_H
#define BW_TESTS_ORACLES_NEAREST_H

#include <stdint.h>

typedef enum oracle_metric { ORACLE_EUCLIDEAN, ORACLE_COSINE, ORACLE_MANHATTAN } oracle_metric;

typedef struct oracle_neighbour {
    double distance;
    int64_t index;
} oracle_neighbour;

/* Ranks all `count` references for one query, nearest first. Those with NaN come last. */
void oracle_rank(const double *references, int64_t count, int32_t features, const double *query,
                 oracle_metric metric, oracle_neighbour *ranked);

/* The commonest label of the first k; of equal counts, the lowest. */
int32_t oracle_majority(const oracle_neighbour *ranked, int32_t k, const int32_t *labels);

#endif
