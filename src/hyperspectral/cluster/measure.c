/* The top singular value of each node's uncentred pixels, and their direction of most variance.
 *
 * With the mean m, the scatter matrix S and N = size × |m|², σ₁² is the largest eigenvalue of
 * S + N u uᵀ, where u is m's direction. Lanczos's method from u makes S tridiagonal, and the second
 * term then touches only the first entry. So the excess σ₁² - N is found from centred sums alone,
 * however large N is. Spectra are far from the origin, and the steps that the direction takes are
 * usually enough. */
#include "src/hyperspectral/cluster/tree.h"

#include "src/linear/spectrum.h"
#include "src/linear/vectors.h"

#include <math.h>
#include <string.h>

/* With fewer steps for the direction, the clusters fit measurably worse. */
enum { SPREAD_STEPS = 3, MOST_STEPS = 16, BISECTIONS = 32 };

/* Of the excess, as a share of the node's inertia. */
#define TOLERANCE 1e-4
/* Of the trace, likewise. */
#define ROUNDING 1e-6

typedef struct bw_lanczos {
    double *basis; /* MOST_STEPS + 1 vectors */
    double diagonal[MOST_STEPS + 1], beside[MOST_STEPS];
    double mean_term; /* N */
    int32_t steps;
    bool done;
} bw_lanczos;

bw_status bw_tree_prepare_measures(bw_tree *tree, int32_t most_nodes, bw_error *error)
{
    const bw_cube *cube = tree->partition->cube;
    bw_plan *plan = cube->source.plan;
    BW_TRY(BW_PLAN_ARRAY(plan, tree->solvers, most_nodes, error));
    for (int32_t i = 0; i < most_nodes; i++) {
        BW_TRY(BW_PLAN_ARRAY(plan, tree->solvers[i].basis, (MOST_STEPS + 1) * (int64_t)cube->bands,
                             error));
    }
    return BW_OK;
}

static void begin(bw_lanczos *solver, bw_node *node, const bw_cube *cube)
{
    *solver = (bw_lanczos){.basis = solver->basis, .done = node->size < 2 || node->inertia == 0};
    if (solver->done) {
        node->inertia = 0;
        return;
    }
    for (int32_t band = 0; band < cube->bands; band++) {
        solver->basis[band] = cube->centre[band] + node->mean[band];
    }
    const double length = bw_normalise(solver->basis, cube->bands);
    solver->mean_term = (double)node->size * length * length;
    if (length == 0) {
        bw_node_direction(node, solver->basis, cube->bands);
    }
}

/* Whether a value is above every eigenvalue, less N: all pivots of value - matrix are positive. */
static bool is_above(const bw_lanczos *solver, double value)
{
    double pivot = value - solver->diagonal[0];
    for (int32_t i = 1; i <= solver->steps && pivot > 0; i++) {
        const double link = solver->beside[i - 1];
        pivot = value + solver->mean_term - solver->diagonal[i] - link * (link / pivot);
    }
    return pivot > 0;
}

/* The excess if all that is unexplored of S were one eigenvalue, `rest`. */
static double excess_with(bw_lanczos *solver, double rest, double inertia)
{
    solver->diagonal[solver->steps] = rest;
    double low = 0, high = inertia;
    for (int i = 0; i < BISECTIONS; i++) {
        const double middle = (low + high) / 2;
        *(is_above(solver, middle) ? &high : &low) = middle;
    }
    return low;
}

/* Makes the vector after the solver's steps orthogonal to them and of unit length, and returns the
 * length that it had in between. */
static double orthonormalise(const bw_lanczos *solver, int32_t bands)
{
    double *vector = solver->basis + (int64_t)solver->steps * bands;
    bw_deflate(vector, solver->basis, solver->steps, bands);
    return bw_normalise(vector, bands);
}

/* S times the best vector of the steps so far, which costs no further step. That vector's
 * coordinates all have one sign, since the links are positive. */
static void find_spread(const bw_lanczos *solver, bw_node *node, int32_t bands)
{
    const int32_t steps = solver->steps;
    double values[SPREAD_STEPS], links[SPREAD_STEPS], vectors[SPREAD_STEPS * SPREAD_STEPS];
    memcpy(values, solver->diagonal, sizeof values);
    memcpy(links, solver->beside, sizeof links);
    bw_set_identity(vectors, steps);
    bw_spectrum_of_tridiagonal(values, links, steps, vectors, steps);
    const int64_t top = bw_spectrum_largest(values, steps);
    memset(node->spread, 0, (size_t)bands * sizeof *node->spread);
    for (int64_t i = 0; i <= steps; i++) {
        const double weight = i < steps ? values[top] * vectors[top * steps + i]
                                        : solver->beside[i - 1] * vectors[top * steps + i - 1];
        bw_add_scaled(node->spread, fabs(weight), solver->basis + i * bands, bands);
    }
    const double deviation = sqrt(bw_normalise(node->spread, bands) / (double)node->size);
    for (int32_t band = 0; band < bands; band++) {
        node->spread[band] *= deviation;
    }
}

/* The unexplored eigenvalues lie between 0 and the rest of the trace, which brackets the excess. */
static void step(bw_lanczos *solver, bw_tree *tree, int32_t label)
{
    bw_node *node = &tree->nodes[label];
    const int32_t bands = tree->partition->cube->bands, latest = solver->steps++;
    double *axis = solver->basis + (int64_t)latest * bands, *next = axis + bands;
    node->inertia = bw_scatter_result(&tree->scatter, label, next);
    solver->diagonal[latest] = bw_dot(axis, next, bands);
    solver->beside[latest] = orthonormalise(solver, bands);
    double rest = node->inertia;
    for (int32_t i = 0; i < solver->steps; i++) {
        rest -= solver->diagonal[i];
    }
    /* Once the steps hold all of the trace, more would follow only rounding. */
    bool is_last = solver->steps == bw_min(bands, MOST_STEPS) || rest <= ROUNDING * node->inertia;
    /* S leads nowhere new from here, but has more of its trace elsewhere. */
    if (!is_last && solver->beside[latest] <= 1e-9 * node->inertia) {
        bw_node_direction(node, next, bands);
        orthonormalise(solver, bands);
    }
    /* The only direction that is left holds the rest, which takes no sweep to find. */
    if (!is_last && solver->steps + 1 == bands && bands <= SPREAD_STEPS) {
        solver->diagonal[solver->steps++] = rest;
        is_last = true;
    }
    if (solver->steps == SPREAD_STEPS || (is_last && solver->steps < SPREAD_STEPS)) {
        find_spread(solver, node, bands);
    }
    if (is_last || solver->steps >= SPREAD_STEPS) {
        node->excess = excess_with(solver, 0, node->inertia);
        const double most = is_last ? node->excess : excess_with(solver, rest, node->inertia);
        solver->done = most - node->excess <= TOLERANCE * node->inertia;
    }
}

bw_status bw_tree_measure(bw_tree *tree, int32_t first, int32_t count, bw_error *error)
{
    const bw_cube *cube = tree->partition->cube;
    for (int32_t i = 0; i < count; i++) {
        begin(&tree->solvers[i], &tree->nodes[first + i], cube);
    }
    for (;;) {
        bool any = false;
        bw_scatter_select(&tree->scatter, first, count);
        for (int32_t i = 0; i < count; i++) {
            const bw_lanczos *solver = &tree->solvers[i];
            const bw_node *node = &tree->nodes[first + i];
            if (!solver->done) {
                bw_scatter_want(&tree->scatter, first + i, node->size, node->mean,
                                solver->basis + (int64_t)solver->steps * cube->bands,
                                node->inertia);
                any = true;
            }
        }
        if (!any) {
            return BW_OK;
        }
        BW_TRY(bw_scatter_run(&tree->scatter, error));
        for (int32_t i = 0; i < count; i++) {
            if (!tree->solvers[i].done) {
                step(&tree->solvers[i], tree, first + i);
            }
        }
    }
}
