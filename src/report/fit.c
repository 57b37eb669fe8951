#include "src/report/fit.h"

#include <math.h>
#include <stdbool.h>

/* Over a narrow range of sizes, or with few, noise would pass for a curve. */
enum { FEWEST_FOR_POWER = 3, NARROWEST_FOR_POWER = 4, GAIN_FOR_POWER = 4 };

/* Of y on x, with weights. */
typedef struct regression {
    double count, weight, x, y, xx, xy;
} regression;

static void add_point(regression *sums, double weight, double x, double y)
{
    sums->count++;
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

static double error_at(bw_fit fit, bw_cost point)
{
    return bw_fit_at(fit, point.size) / point.cost - 1;
}

bw_fit bw_fit_costs(const bw_cost *points, int32_t count, int32_t left_out)
{
    regression plain = {0}, logarithms = {0};
    double smallest = INFINITY, largest = 0;
    for (int32_t i = 0; i < count; i++) {
        if (i != left_out) {
            add_point(&plain, pow(points[i].cost, -2), points[i].size, points[i].cost);
            add_point(&logarithms, 1, log(points[i].size), log(points[i].cost));
            smallest = fmin(smallest, points[i].size);
            largest = fmax(largest, points[i].size);
        }
    }
    const bw_fit line = best_line(&plain);
    const double exponent = slope_of(&logarithms);
    const bw_fit power = {0, exp((logarithms.y - exponent * logarithms.x) / logarithms.weight),
                          exponent};
    double line_squares = 0, power_squares = 0;
    for (int32_t i = 0; i < count; i++) {
        line_squares += i == left_out ? 0 : pow(error_at(line, points[i]), 2);
        power_squares += i == left_out ? 0 : pow(error_at(power, points[i]), 2);
    }
    const bool curves = plain.count >= FEWEST_FOR_POWER &&
                        largest >= NARROWEST_FOR_POWER * smallest && exponent > 1.05 &&
                        GAIN_FOR_POWER * power_squares < line_squares;
    return curves ? power : line;
}

double bw_fit_held_out_error(const bw_cost *points, int32_t count, int32_t left_out)
{
    return error_at(bw_fit_costs(points, count, left_out), points[left_out]);
}
