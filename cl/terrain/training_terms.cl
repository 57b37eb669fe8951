/* What the training kernels share. The macros CHANNELS, FIRST_MAPS and SECOND_MAPS give sizes. */
#include "terrain/training.h"

#define PATTERN 29
#define WINDOW 5
#define FIRST_SIDE 13
#define SECOND_SIDE 5
#define FIRST_AREA (FIRST_SIDE * FIRST_SIDE)
#define SECOND_AREA (SECOND_SIDE * SECOND_SIDE)

HELPER float target_of(const __global bw_pick *pick, int output)
{
    return (pick->positives[output / 32] >> (output % 32) & 1u) ? 1.0f : -1.0f;
}

/* A row or column, counted from the other end if the pose has that flip. */
HELPER int flipped(int place, int pose, int flip)
{
    return (pose & flip) ? PATTERN - 1 - place : place;
}
