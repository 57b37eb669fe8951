#include "prelude/lanes.cl"

/* exp(x) - base, for x from -80 to 0, to two units in the last place and as much again as rounding
 * x would cause. With a base of 1 it stays as accurate near 0 as expm1() is. */
HELPER lanes exponential_less(lanes x, float base)
{
    const float rounder = 12582912.0f + 127.0f; /* adding it leaves an exponent in the low bits */
    const lanes shifted = x * 1.44269504f + rounder, power = shifted - rounder;
    const lanes r = x - power * 0.693147182f, square = r * r;
    /* The series in three parts, because one long chain of steps leaves a CPU waiting. */
    const lanes low = r * 0.5f + 1.0f, middle = r * (1.0f / 24.0f) + (1.0f / 6.0f);
    const lanes high = r * (1.0f / 720.0f) + (1.0f / 120.0f);
    const lanes scale = bits_as_lanes(lanes_as_uint(shifted) << 23);
    return ((high * square + middle) * square + low) * (r * scale) + (scale - base);
}
