/* Newton's method with conjugate gradients and an exact line search. Only the rows on the rounded
 * part of the hinge have curvature, so the inner iterations read just those. */
#include "src/hyperspectral/train/solver.h"

#include "host/numbers.h"
#include "src/linear/vectors.h"

#include <math.h>
#include <string.h>

enum { MAX_NEWTON_STEPS = 200, MAX_GRADIENT_STEPS = 500, MAX_SEARCH_STEPS = 30 };
enum { CURVED_ROWS_PER_BAND = 32 };
static const double TOLERANCE = 1e-3; /* the share of the objective that the last step promised */
static const double TRUNCATION = 0.1; /* the share of a step's gain that may be left unfound */

struct bw_solver {
    const bw_plane_problem *problem;
    bw_spectra short_rows; /* those with a loss */
    bw_spectra curved;     /* of those, the ones on the rounded part */
    int32_t curved_positives;
    double *shortfalls, *changes, *factors;               /* by row */
    double *mean, *direction, *residual, *search, *image; /* by band */
    double bias_gradient;
};

bw_solver *bw_solver_create(int32_t capacity, int32_t width, bw_arena **arena)
{
    bw_solver *solver = bw_arena_zeroed(arena, 1, sizeof *solver);
    const float **rows = bw_arena_bulk(arena, INT64_C(2) * capacity, sizeof *rows);
    double *numbers =
        bw_arena_bulk(arena, INT64_C(5) * width + INT64_C(3) * capacity, sizeof *numbers);
    if (!solver || !rows || !numbers) {
        return NULL;
    }
    solver->short_rows = (bw_spectra){.rows = rows, .width = width};
    solver->curved = (bw_spectra){.rows = rows + capacity, .width = width};
    solver->mean = numbers;
    solver->direction = solver->mean + width;
    solver->residual = solver->direction + width;
    solver->search = solver->residual + width;
    solver->image = solver->search + width;
    solver->shortfalls = solver->image + width;
    solver->changes = solver->shortfalls + capacity;
    solver->factors = solver->changes + capacity;
    return solver;
}

static double side_of(const bw_plane_problem *problem, int32_t row)
{
    return row < problem->positives ? 1 : -1;
}

static double weight_of(const bw_plane_problem *problem, int32_t row)
{
    return problem->weights[row >= problem->positives];
}

static double loss_slope(double shortfall)
{
    return shortfall < 1 ? shortfall : 1;
}

/* Lists the rows that matter, leaves the downhill gradient in `residual`, and returns the
 * objective. */
static double linearise(bw_solver *solver, const double *plane)
{
    const bw_plane_problem *problem = solver->problem;
    const int32_t width = problem->spectra.width;
    double loss = 0;
    solver->short_rows.count = solver->curved.count = solver->curved_positives = 0;
    solver->bias_gradient = 0;
    for (int32_t i = 0; i < problem->spectra.count; i++) {
        const double shortfall = solver->shortfalls[i];
        if (shortfall > 0) {
            const double slope = loss_slope(shortfall);
            const double pull = problem->cost * weight_of(problem, i) * slope * side_of(problem, i);
            loss += weight_of(problem, i) * slope * (shortfall - slope / 2);
            solver->bias_gradient -= pull;
            solver->factors[solver->short_rows.count] = pull;
            solver->short_rows.rows[solver->short_rows.count++] = problem->spectra.rows[i];
            if (slope < 1) {
                solver->curved_positives += i < problem->positives;
                solver->curved.rows[solver->curved.count++] = problem->spectra.rows[i];
            }
        }
    }
    for (int32_t i = 0; i < width; i++) {
        solver->residual[i] = -plane[i];
    }
    bw_spectra_accumulate(&solver->short_rows, solver->factors, solver->residual);
    return bw_dot(plane, plane, width) / 2 + problem->cost * loss;
}

/* The weighted scatter of the curved rows about their mean, times a vector. */
static void scatter(const bw_solver *solver, const double *vector, double *image)
{
    const bw_spectra *curved = &solver->curved;
    const double *weights = solver->problem->weights;
    const int32_t split = weights[0] == weights[1] ? 0 : solver->curved_positives;
    const double offset = -bw_dot(solver->mean, vector, curved->width);
    const bw_spectra sides[] = {{curved->rows, split, curved->width},
                                {curved->rows + split, curved->count - split, curved->width}};
    memset(image, 0, (size_t)curved->width * sizeof *image);
    for (int side = split == 0; side < 2; side++) {
        bw_spectra_scatter(&sides[side], vector, offset, image);
        for (int32_t i = 0; i < curved->width; i++) {
            image[i] *= side ? weights[1] : weights[0] / weights[1];
        }
    }
}

/* Solves (I + curvature × scatter of the curved rows about their mean) direction = residual. No
 * eigenvalue is below 1, so the residual's square bounds what is left to gain. */
static void conjugate_gradients(const bw_solver *solver, double curvature)
{
    const int32_t width = solver->curved.width;
    const size_t size = (size_t)width * sizeof(double);
    double *residual = solver->residual, *search = solver->search, *image = solver->image;
    memset(solver->direction, 0, size);
    memcpy(search, residual, size);
    double square = bw_dot(residual, residual, width), gain = 0;
    for (int32_t step = 1; step <= MAX_GRADIENT_STEPS && square > 0; step++) {
        scatter(solver, search, image);
        for (int32_t i = 0; i < width; i++) {
            image[i] = search[i] + curvature * image[i];
        }
        const double length = square / bw_dot(search, image, width);
        if (!(length > 0 && isfinite(length))) { /* float32 has run out of digits */
            break;
        }
        bw_add_scaled(solver->direction, length, search, width);
        bw_add_scaled(residual, -length, image, width);
        gain += length * square;
        const double next_square = bw_dot(residual, residual, width);
        if (next_square <= TRUNCATION * gain) {
            break;
        }
        const double carried = next_square / square;
        for (int32_t i = 0; i < width; i++) {
            search[i] = residual[i] + carried * search[i];
        }
        square = next_square;
    }
}

/* An even sample of many curved rows gives nearly the same direction, and stays in the cache.
 * Returns how many rows each kept one stands for. */
static double thin_out(bw_solver *solver)
{
    bw_spectra *curved = &solver->curved;
    const int64_t all = curved->count, kept = (int64_t)CURVED_ROWS_PER_BAND * curved->width;
    if (all == 0 || all <= kept) {
        return 1;
    }
    for (int64_t i = 0; i < kept; i++) {
        curved->rows[i] = curved->rows[i * all / kept];
    }
    curved->count = (int32_t)kept;
    solver->curved_positives = (int32_t)bw_divide_up(solver->curved_positives * kept, all);
    return (double)all / (double)kept;
}

/* Sets the Newton direction and returns its bias. Centring the curved rows takes the bias out of
 * the system. */
static double find_direction(bw_solver *solver)
{
    const double curvature = thin_out(solver) * solver->problem->cost;
    const int32_t width = solver->curved.width, count = solver->curved.count;
    const int32_t positives = solver->curved_positives;
    const double *weights = solver->problem->weights;
    const double total = weights[0] * positives + weights[1] * (count - positives);
    for (int32_t i = 0; i < count; i++) {
        solver->factors[i] = weights[i >= positives] / total;
    }
    memset(solver->mean, 0, (size_t)width * sizeof(double));
    bw_spectra_accumulate(&solver->curved, solver->factors, solver->mean);
    bw_add_scaled(solver->residual, solver->bias_gradient, solver->mean, width);
    conjugate_gradients(solver, curvature);
    return -solver->bias_gradient / (curvature * (count ? total : 1)) -
           bw_dot(solver->mean, solver->direction, width);
}

/* The objective's first and second derivatives along the direction, without the penalty's. */
static void loss_derivatives(const bw_solver *solver, double length, double *slope, double *bend)
{
    double first = 0, second = 0;
    for (int32_t i = 0; i < solver->problem->spectra.count; i++) {
        const double change = solver->changes[i];
        const double shortfall = solver->shortfalls[i] + length * change;
        if (shortfall > 0) {
            const double weighted = weight_of(solver->problem, i) * change;
            first += loss_slope(shortfall) * weighted;
            second += shortfall < 1 ? weighted * change : 0;
        }
    }
    *slope = solver->problem->cost * first;
    *bend = solver->problem->cost * second;
}

/* Finds where the piecewise linear slope is zero, by Newton steps inside a bracket. `promise` is
 * how steeply the objective falls at the start. */
static double search_line(const bw_solver *solver, const double *plane, double *promise)
{
    const int32_t width = solver->curved.width;
    const double along = bw_dot(plane, solver->direction, width);
    const double square = bw_dot(solver->direction, solver->direction, width);
    double slope, bend, low = 0, high = INFINITY, length = 1;
    loss_derivatives(solver, 0, &slope, &bend);
    *promise = -(slope + along);
    for (int32_t step = 0; *promise > 0 && step < MAX_SEARCH_STEPS; step++) {
        loss_derivatives(solver, length, &slope, &bend);
        slope += along + length * square;
        if (fabs(slope) <= 0.01 * *promise) {
            return length;
        }
        *(slope < 0 ? &low : &high) = length;
        length -= slope / (bend + square);
        if (!(length > low && length < high)) {
            length = isfinite(high) ? (low + high) / 2 : 2 * low;
        }
    }
    return low;
}

void bw_solver_run(bw_solver *solver, const bw_plane_problem *problem, double *plane)
{
    const int32_t width = problem->spectra.width, count = problem->spectra.count;
    solver->problem = problem;
    bw_spectra_project(&problem->spectra, plane, plane[width], solver->shortfalls);
    for (int32_t i = 0; i < count; i++) {
        solver->shortfalls[i] = 1 - side_of(problem, i) * solver->shortfalls[i];
    }
    for (int32_t step = 0; step < MAX_NEWTON_STEPS; step++) {
        const double objective = linearise(solver, plane);
        const double bias_change = find_direction(solver);
        bw_spectra_project(&problem->spectra, solver->direction, bias_change, solver->changes);
        for (int32_t i = 0; i < count; i++) {
            solver->changes[i] *= -side_of(problem, i);
        }
        double promise;
        const double length = search_line(solver, plane, &promise);
        bw_add_scaled(plane, length, solver->direction, width);
        plane[width] += length * bias_change;
        bw_add_scaled(solver->shortfalls, length, solver->changes, count);
        if (length == 0 || promise <= TOLERANCE * objective) {
            break;
        }
    }
}
