/* Points as they are, in float64, and as the device sees them: centred and scaled so that float32
 * keeps their differences, and with a sketch by which far ones can be passed over. */
#ifndef BW_KNN_SPACE_H
#define BW_KNN_SPACE_H

#include "host/plan.h"

#include <bandwise/knn.h>

/* A placed point that scores less against the origin has not been clamped. Squares of values up to
 * this add up without overflow, and clamping moves no two points apart. */
#define BW_FARTHEST 0x1p50F

typedef struct bw_points {
    double *values;  /* a row of features for each */
    double *lengths; /* for the cosine */
} bw_points;

typedef struct bw_space {
    bw_knn_metric metric;
    int32_t features;
    double *centre, scale;
    int32_t sketch; /* floats in use; 0 if sketches would say too little */
    float *axes;    /* BW_SKETCH for each feature */
    float *sample, *next_axes;
    double *basis;
} bw_space;

bw_status bw_space_create(bw_space *space, bw_plan *plan, bw_knn_metric metric, int32_t features,
                          bw_error *error);
bw_status bw_points_create(bw_points *points, const bw_space *space, bw_plan *plan, int64_t count,
                           bw_error *error);

/* Call it once the values of these points are set. For the cosine, it makes those that have no
 * length equal, whatever the signs of their zeros. */
void bw_points_measure(const bw_points *points, const bw_space *space, int64_t first, int64_t end);

/* Chooses the centre, scale and axes from a sample of the listed points. Any choice gives the same
 * neighbours, but not in the same time. */
void bw_space_fit(bw_space *space, const bw_points *points, const int32_t *listed, int32_t count,
                  int32_t k);

/* Gives the point as the device sees it, and returns its score against the origin. */
float bw_space_place(const bw_space *space, const bw_points *points, int64_t point, float *placed);

void bw_space_sketch(const bw_space *space, const float *placed, float *sketch);

/* The most that placed points can score before rounding, if their distance is this one. A Euclidean
 * distance is given squared. */
static inline double bw_space_score(const bw_space *space, double distance)
{
    const double least = 1e-30; /* far more than float32 can lose to underflow */
    if (space->metric == BW_KNN_MANHATTAN) {
        return distance * space->scale + least;
    }
    /* A cosine in float64 is itself rounded, by an amount that doesn't shrink with the distance. */
    const double squared =
        space->metric == BW_KNN_COSINE ? 2 * distance + (space->features + 8) * 0x1p-50 : distance;
    return squared * space->scale * space->scale + least;
}

#endif
