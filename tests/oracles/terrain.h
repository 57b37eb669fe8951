/* The terrain network, a pattern at a time, and routes. */
#ifndef BW_TESTS_ORACLES_TERRAIN_H
#define BW_TESTS_ORACLES_TERRAIN_H

#include "oracles.h"

enum { ORACLE_PATTERN = 29, ORACLE_TERRAIN_LAYERS = 4 };

typedef struct oracle_terrain_layer {
    int32_t outputs, inputs, side;
    double *weights; /* outputs × inputs × side × side */
    double *biases;
} oracle_terrain_layer;

typedef struct oracle_terrain {
    double centre[4], scale[4];
    oracle_terrain_layer layers[ORACLE_TERRAIN_LAYERS];
} oracle_terrain;

/* The scaled channels × 29 × 29 values around a pixel of an image with so many columns. */
void oracle_terrain_pattern(const oracle_terrain *network, const oracle_pixels *image,
                            int64_t columns, int64_t row, int64_t column, double *pattern);

/* An output for each class. */
void oracle_terrain_outputs(const oracle_terrain *network, const double *pattern, double *outputs);

/* Half the summed squared error. Its derivatives are added to `gradient`, unless that is NULL. */
double oracle_terrain_cost(const oracle_terrain *network, const double *pattern,
                           const double *targets, oracle_terrain *gradient);

double oracle_terrain_probability(double output, double threshold);

void oracle_terrain_release(oracle_terrain *network);

/* Cells are row-major indices. Infinite unless the two are passable neighbours. */
double oracle_step_cost(const double *costs, int64_t columns, int64_t from, int64_t to);

/* The least cost from `start` to every cell, to free(). */
double *oracle_route_costs(const double *costs, int64_t rows, int64_t columns, int64_t start);

#endif
