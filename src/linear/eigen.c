/* Lanczos iteration for one vector at a time. Each starts afresh, orthogonal to those found, since
 * a single Krylov space sees a repeated eigenvalue only once. */
#include "src/linear/eigen.h"

#include "host/numbers.h"
#include "src/linear/householder.h"
#include "src/linear/spectrum.h"
#include "src/linear/vectors.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { MAX_STEPS = 256, ROWS_PER_VECTOR = 16 };
static const double TOLERANCE = 1e-13; /* of a residual, relative to the matrix's norm */

typedef struct lanczos {
    const double *matrix;
    int32_t n, max_steps;
    double *vectors;
    int32_t found;
    int64_t products_left; /* until the whole spectrum would have been cheaper */
    double norm;           /* a lower bound on the matrix's, which soon comes close */
    double *basis;         /* (max_steps + 1) × n */
    double *diagonal, *beside, *ritz_values, *ritz_beside; /* max_steps each */
    double *ritz_vectors;                                  /* max_steps² */
} lanczos;

int64_t bw_eigen_workspace(int32_t n)
{
    return (2 * (int64_t)n + 5) * n;
}

static void remove_components(double *vector, const double *rows, int32_t row_count, int32_t n)
{
    for (int64_t i = row_count - 1; i >= 0; i--) {
        bw_add_scaled(vector, -bw_dot(vector, rows + i * n, n), rows + i * n, n);
    }
}

/* Makes basis row `index` a unit vector orthogonal to all before it, and returns its length. */
static double orthonormalise(const lanczos *state, int32_t index)
{
    double *vector = state->basis + (int64_t)index * state->n;
    for (int pass = 0; pass < 2; pass++) { /* the second removes the first's rounding */
        remove_components(vector, state->basis, index, state->n);
        remove_components(vector, state->vectors, state->found, state->n);
    }
    return bw_normalise(vector, state->n);
}

/* Solves the projected problem, rotating `ritz_vectors`, and returns its largest value's index. */
static int32_t solve_projection(const lanczos *state, int32_t steps, int32_t width)
{
    memcpy(state->ritz_values, state->diagonal, (size_t)steps * sizeof(double));
    memcpy(state->ritz_beside, state->beside, (size_t)steps * sizeof(double));
    bw_spectrum_of_tridiagonal(state->ritz_values, state->ritz_beside, steps, state->ritz_vectors,
                               width);
    return bw_spectrum_largest(state->ritz_values, steps);
}

/* The residual of the best vector so far, which takes only its last coordinate. */
static double residual(const lanczos *state, int32_t steps)
{
    memset(state->ritz_vectors, 0, (size_t)steps * sizeof(double));
    state->ritz_vectors[steps - 1] = 1;
    return state->beside[steps - 1] * fabs(state->ritz_vectors[solve_projection(state, steps, 1)]);
}

/* Improves `vector` within one Krylov space. True if it has converged. */
static bool refine(lanczos *state, double *vector, double *value)
{
    const int32_t n = state->n;
    memcpy(state->basis, vector, (size_t)n * sizeof *vector);
    orthonormalise(state, 0);
    int32_t steps = 0;
    bool converged = false;
    for (int32_t next_check = 6; !converged && steps < state->max_steps;) {
        double *current = state->basis + (int64_t)steps * n;
        bw_multiply(state->matrix, n, current, current + n);
        state->diagonal[steps] = bw_dot(current, current + n, n);
        const double length = state->beside[steps] = orthonormalise(state, steps + 1);
        state->norm = fmax(state->norm, fmax(fabs(state->diagonal[steps]), length));
        converged = length <= TOLERANCE * state->norm;
        if (++steps == next_check && !converged) {
            converged = residual(state, steps) <= TOLERANCE * state->norm;
            next_check += 1 + steps / 4;
        }
    }
    state->products_left -= steps;

    bw_set_identity(state->ritz_vectors, steps);
    const int64_t best = solve_projection(state, steps, steps);
    *value = state->ritz_values[best];
    memset(vector, 0, (size_t)n * sizeof *vector);
    for (int64_t i = 0; i < steps; i++) {
        bw_add_scaled(vector, state->ritz_vectors[best * steps + i], state->basis + i * n, n);
    }
    return converged;
}

/* False if the eigenvalues lie so close that the iteration doesn't pay. */
static bool iterate(lanczos *state, int32_t count, double *values)
{
    uint64_t random = 0;
    for (int32_t i = 0; i < count; state->found = ++i) {
        double *vector = state->vectors + (int64_t)i * state->n;
        for (int32_t j = 0; j < state->n; j++) {
            vector[j] = bw_random_unit(&random) - 0.5;
        }
        do {
            if (state->products_left <= 0) {
                return false;
            }
        } while (!refine(state, vector, &values[i]));
        if (i > 0) { /* equal eigenvalues differ by rounding, either way */
            values[i] = fmin(values[i], values[i - 1]);
        }
    }
    return true;
}

void bw_eigen_leading(const double *matrix, int32_t n, int32_t count, double *values,
                      double *vectors, double *workspace)
{
    if (count <= n / ROWS_PER_VECTOR) {
        const int32_t steps = (int32_t)bw_min(n - count, MAX_STEPS);
        lanczos state = {.matrix = matrix, .n = n, .max_steps = steps, .vectors = vectors};
        state.products_left = INT64_C(2) * n;
        state.basis = workspace;
        state.diagonal = state.basis + (int64_t)(steps + 1) * n;
        state.beside = state.diagonal + steps;
        state.ritz_values = state.beside + steps;
        state.ritz_beside = state.ritz_values + steps;
        state.ritz_vectors = state.ritz_beside + steps;
        if (iterate(&state, count, values)) {
            return;
        }
    }
    bw_eigen_householder(matrix, n, count, values, vectors, workspace);
}
