/* Dense vectors of doubles on the host. Sums are taken in a fixed order, so results don't depend on
 * the processor's vector width. */
#ifndef BW_LINEAR_VECTORS_H
#define BW_LINEAR_VECTORS_H

#include <stdint.h>

/* Has a static function compiled for AVX2 as well, or also for AVX-512, and the choice made as the
 * program loads. That is before ThreadSanitizer is ready. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_THREAD__)
#define BW_WIDE __attribute__((target_clones("avx2", "default")))
#define BW_WIDEST __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define BW_WIDE
#define BW_WIDEST
#endif

/* For the helpers of those, which are then compiled for the same processor. */
#define BW_INLINED static inline __attribute__((always_inline))

#define BW_LANES 8
typedef float bw_lanes __attribute__((vector_size(4 * BW_LANES)));
typedef int32_t bw_int_lanes __attribute__((vector_size(4 * BW_LANES)));

/* Never for a variable: gcc 7 would keep it misaligned, but store it as aligned. */
typedef bw_lanes bw_unaligned_lanes __attribute__((aligned(4), may_alias));
typedef bw_int_lanes bw_unaligned_int_lanes __attribute__((aligned(4), may_alias));
#define BW_LANES_AT(values, index) (*(bw_unaligned_lanes *)((values) + (index)))
#define BW_LANES_CHOOSE(mask, yes, no)                                                             \
    (((mask) & (bw_int_lanes)(yes)) | (~(mask) & (bw_int_lanes)(no)))
#define BW_LANES_SUM(v)                                                                            \
    ((((v)[0] + (v)[4]) + ((v)[2] + (v)[6])) + (((v)[1] + (v)[5]) + ((v)[3] + (v)[7])))

double bw_dot(const double *a, const double *b, int32_t n);

/* target += factor × source. They must not overlap. */
void bw_add_scaled(double *target, double factor, const double *source, int32_t n);

/* Scales to unit length and returns the old length. A zero vector stays as it is. */
double bw_normalise(double *vector, int32_t n);

/* Removes from `vector` its parts along `count` orthonormal `rows`. */
void bw_deflate(double *vector, const double *rows, int64_t count, int32_t n);

/* result = matrix × vector, for a row-major n × n matrix. */
void bw_multiply(const double *matrix, int32_t n, const double *vector, double *result);

/* (a, b) = (cosine × a - sine × b, sine × a + cosine × b). They must not overlap. */
void bw_rotate(double *a, double *b, double cosine, double sine, int32_t n);

void bw_set_identity(double *matrix, int32_t n);

#endif
