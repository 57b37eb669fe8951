/* A cost, such as time or energy, against the size of the input. */
#ifndef BW_REPORT_FIT_H
#define BW_REPORT_FIT_H

#include <stdint.h>

/* Two to fit, and one to leave out. */
#define BW_FEWEST_SIZES 3

/* Both are above 0. */
typedef struct bw_cost {
    double size, cost;
} bw_cost;

/* fixed + rate × size^exponent, with no part below 0. */
typedef struct bw_fit {
    double fixed, rate, exponent;
} bw_fit;

/* The line with the least squares of error in the logarithm, so that small sizes count as much as
 * large ones, and half a cost is as wrong as twice it. It is a power law instead if the sizes
 * clearly show a cost that grows faster than they do. `left_out` is the index of a point to ignore,
 * or -1. */
bw_fit bw_fit_costs(const bw_cost *points, int32_t count, int32_t left_out);

double bw_fit_at(bw_fit fit, double size);

/* The signed relative error at a point, of the fit to all the others. */
double bw_fit_held_out_error(const bw_cost *points, int32_t count, int32_t left_out);

#endif
