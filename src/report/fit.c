#include "src/report/fit.h"

#include <math.h>
#include <stdbool.h>

/* Over a narrow range of sizes, or with few, noise would pass for a curve. */
enum { FEWEST_FOR_POWER = 3, NARROWEST_FOR_POWER = 4, GAIN_FOR_POWER = 4 };

enum { STEPS = 30 };
#define MOST_PULL 0.9

/* Of y on x, with weights. */
typedef struct regression {
    double weight, x, y, xx, xy;
} regression;

static void add_point(regression *sums, double weight, double x, double y)
{
    sums->weight += weight;
    sums->x += weight * x;
    sums->y += weight * y;
    sums->xx += weight * x * x;
    sums->xy += weight * x * y;
}

/* NaN if all x are the same. */
static double slope_of(const regression *sums)
{
    const double spread = sums->weight * sums->xx - sums->x * sums->x;
    return spread > 1e-12 * sums->weight * sums->xx
               ? (sums->weight * sums->xy - sums->x * sums->y) / spread
               : NAN;
}

static bw_fit best_line(const regression *sums)
{
    const double rate = slope_of(sums), fixed = (sums->y - rate * sums->x) / sums->weight;
    if (rate < 0) {
        return (bw_fit){sums->y / sums->weight, 0, 1};
    }
    return fixed >= 0 ? (bw_fit){fixed, rate, 1} : (bw_fit){0, sums->xy / sums->xx, 1};
}

double bw_fit_at(bw_fit fit, double size)
{
    return fit.fixed + fit.rate * pow(size, fit.exponent);
}

/* One Gauss-Newton step: the logarithm's error is taken as linear near the fit so far. */
static bw_fit improved(bw_fit line, const bw_cost *points, int32_t count, int32_t left_out)
{
    regression sums = {0};
    for (int32_t i = 0; i < count; i++) {
        const double fitted = bw_fit_at(line, points[i].size);
        /* The limit keeps a point far below the line from pulling it under 0. */
        const double target = fitted * (1 + fmax(log(points[i].cost / fitted), -MOST_PULL));
        add_point(&sums, i == left_out ? 0 : pow(fitted, -2), points[i].size, target);
    }
    return best_line(&sums);
}

static double squared_errors(bw_fit fit, const bw_cost *points, int32_t count, int32_t left_out)
{
    double sum = 0;
    for (int32_t i = 0; i < count; i++) {
        sum += i == left_out ? 0 : pow(log(bw_fit_at(fit, points[i].size) / points[i].cost), 2);
    }
    return sum;
}

bw_fit bw_fit_costs(const bw_cost *points, int32_t count, int32_t left_out)
{
    regression relative = {0}, logarithms = {0};
    double smallest = INFINITY, largest = 0;
    for (int32_t i = 0; i < count; i++) {
        if (i != left_out) {
            add_point(&relative, pow(points[i].cost, -2), points[i].size, points[i].cost);
            add_point(&logarithms, 1, log(points[i].size), log(points[i].cost));
            smallest = fmin(smallest, points[i].size);
            largest = fmax(largest, points[i].size);
        }
    }
    bw_fit line = best_line(&relative);
    for (int step = 0; step < STEPS; step++) {
        line = improved(line, points, count, left_out);
    }
    const double exponent = slope_of(&logarithms);
    const bw_fit power = {0, exp((logarithms.y - exponent * logarithms.x) / logarithms.weight),
                          exponent};
    const bool curves = logarithms.weight >= FEWEST_FOR_POWER &&
                        largest >= NARROWEST_FOR_POWER * smallest && exponent > 1.05 &&
                        GAIN_FOR_POWER * squared_errors(power, points, count, left_out) <
                            squared_errors(line, points, count, left_out);
    return curves ? power : line;
}

double bw_fit_held_out_error(const bw_cost *points, int32_t count, int32_t left_out)
{
    const bw_cost point = points[left_out];
    return bw_fit_at(bw_fit_costs(points, count, left_out), point.size) / point.cost - 1;
}
