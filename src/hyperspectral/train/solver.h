/* A two-class linear SVM, solved in the primal. It minimises
 *
 *     |w|² / 2  +  C × Σ weight × loss(1 - y (w · x + b))
 *
 * where the loss is the hinge with its corner rounded: 0 for a shortfall s below 0, s² / 2 up to
 * 1, and s - 1/2 beyond. The bias b is not penalised. */
#ifndef BW_TRAIN_SOLVER_H
#define BW_TRAIN_SOLVER_H

#include "host/arena.h"
#include "src/hyperspectral/train/spectra.h"

typedef struct bw_plane_problem {
    bw_spectra spectra;
    int32_t positives; /* the first so many have y = 1, and the rest y = -1 */
    double cost;
    double weights[2]; /* of a row with y = 1, and of one with y = -1 */
} bw_plane_problem;

/* Scratch memory for one thread. */
typedef struct bw_solver bw_solver;

/* For problems of up to `capacity` rows. NULL when memory runs out. */
bw_solver *bw_solver_create(int32_t capacity, int32_t width, bw_arena **arena);

/* Moves `plane`, which is w followed by b, to the minimum. It gets there sooner from the answer to
 * a similar problem. */
void bw_solver_run(bw_solver *solver, const bw_plane_problem *problem, double *plane);

#endif
