/* A query's nearest references so far, in the order of their float64 distances. */
#ifndef BW_KNN_RANKING_H
#define BW_KNN_RANKING_H

#include "src/knn/plan.h"

typedef struct bw_ranking {
    bw_neighbour *neighbours;
    int32_t count, wanted;
    const int32_t *next_twin;
} bw_ranking;

static inline bool bw_neighbour_precedes(bw_neighbour a, bw_neighbour b)
{
    return a.distance < b.distance || (a.distance == b.distance && a.point < b.point);
}

/* Enters a point and as many of its twins as have a place. It is quick if they come in order. */
static inline void bw_ranking_enter(bw_ranking *ranks, bw_neighbour entry)
{
    bw_neighbour *neighbours = ranks->neighbours;
    const int32_t last = ranks->wanted - 1;
    while (entry.point != BW_NO_POINT &&
           (ranks->count <= last || bw_neighbour_precedes(entry, neighbours[last]))) {
        int32_t place = ranks->count <= last ? ranks->count++ : last;
        for (; place > 0 && bw_neighbour_precedes(entry, neighbours[place - 1]); place--) {
            neighbours[place] = neighbours[place - 1];
        }
        neighbours[place] = entry;
        entry.point = ranks->next_twin[entry.point];
    }
}

#endif
