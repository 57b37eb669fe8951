/* Lanes for a CPU variant: eight, or sixteen where the processor has vectors that wide and the
 * variant, being written for any width, has the tunable MOST_LANES. */
#if defined(MOST_LANES) && MOST_LANES >= 16 && defined(__AVX512DQ__)
#define LANES 16
#else
#define LANES 8
#endif
#include "prelude/lanes.cl"

/* For factors that are used once. LLVM would put the sum in one's register, and then has to copy it
 * back on every turn of a loop, or spill it. */
#ifdef __FMA__
#define add_product(sum, a, b)                                                                     \
    __asm__("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"((lanes)(b)))
#else
#define add_product(sum, a, b) ((sum) += (a) * (b))
#endif
