/* Random choices for the property tests, whose one optional argument is the seed. */
#ifndef BW_TESTS_PROPERTIES_DRAW_H
#define BW_TESTS_PROPERTIES_DRAW_H

#include "tests/jobs/support.h"

#include <inttypes.h>
#include <math.h>

static inline uint64_t take_seed(int argc, char **argv)
{
    const uint64_t seed = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    printf("seed %" PRIu64 "\n", seed);
    return seed;
}

static inline int32_t draw_between(int64_t least, int64_t most)
{
    return (int32_t)(least + (int64_t)(bw_random_next(&job.random) % (uint64_t)(most - least + 1)));
}

static inline bool draw_flag(void)
{
    return draw_between(0, 1);
}

/* From 1, and as often small as large. */
static inline int32_t draw_size(int32_t most)
{
    return (int32_t)pow(most + 1, bw_random_unit(&job.random));
}

/* With all its digits, and within so many powers of ten of 1. */
static inline double draw_magnitude(int32_t decades)
{
    return pow(10, decades * random_signed(&job.random));
}

#endif
