/* Points as they are, in float64, and as the device sees them: centred and scaled so that float32
 * keeps their differences, and with a sketch by which far ones can be passed over. */
#ifndef BW_KNN_SPACE_H
#define BW_KNN_SPACE_H

#include "host/plan.h"

#include <bandwise/knn.h>

typedef struct bw_points {
    double *values;  /* a row of features for each */
    double *lengths; /* for the cosine */
    float *sketches; /* BW_SKETCH for each */
} bw_points;

typedef struct bw_space {
    bw_knn_metric metric;
    int32_t features;
    double *centre, scale;
    int32_t sketch; /* floats in use; 0 if sketches would say too little */
    float *axes;    /* BW_SKETCH for each feature */
    double *sample, *basis, *next_basis;
} bw_space;

bw_status bw_space_create(bw_space *space, bw_plan *plan, bw_knn_metric metric, int32_t features,
                          bw_error *error);
bw_status bw_points_create(bw_points *points, const bw_space *space, bw_plan *plan, int64_t count,
                           bw_error *error);

/* Call it once a point's values are set. */
void bw_points_measure(const bw_points *points, const bw_space *space, int64_t point);

/* Chooses the centre, scale and axes from a sample of the listed points. Any choice gives the same
 * neighbours, but not in the same time. */
void bw_space_fit(bw_space *space, const bw_points *points, const int32_t *listed, int32_t count);

/* Gives the point as the device sees it, and returns its score against the origin. */
double bw_space_place(const bw_space *space, const bw_points *points, int64_t point, float *placed);

void bw_space_sketch(const bw_space *space, const bw_points *points, int64_t point);

/* The most that placed points can score before rounding, if their distance is this one. A Euclidean
 * distance is given squared. */
double bw_space_score(const bw_space *space, double distance);

#endif
