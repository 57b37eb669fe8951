/* Eigenvalues and eigenvectors of a symmetric matrix, on the host.
 *
 * `matrix` is full, row-major, n × n and finite. Both solvers give the `count` largest eigenvalues
 * (1 to n of them) in descending order, and their orthonormal vectors, of either sign, as the rows
 * of a count × n array. They are deterministic and allocate nothing. */
#ifndef BW_LINEAR_EIGEN_H
#define BW_LINEAR_EIGEN_H

#include <stdint.h>

/* How many doubles of workspace either solver needs. It need not be initialised. */
int64_t bw_eigen_workspace(int32_t n);

/* The fastest way: Lanczos iteration for a few vectors, else Householder reduction and QR. */
void bw_eigen_leading(const double *matrix, int32_t n, int32_t count, double *values,
                      double *vectors, double *workspace);

/* By cyclic Jacobi rotations. */
void bw_eigen_jacobi(const double *matrix, int32_t n, int32_t count, double *values,
                     double *vectors, double *workspace);

/* The same results from all n eigenpairs as float32 found them: `rough_values` in any order, and
 * `rough_vectors` as rows. It destroys both, and needs 2 n doubles of workspace. */
void bw_eigen_polish(const double *matrix, int32_t n, double *rough_values, double *rough_vectors,
                     int32_t count, double *values, double *vectors, double *workspace);

#endif
