/* The two roofs of a roofline. Each work-item writes how many additions it did, which both keeps
 * the compiler from dropping them and lets the host check the result. Every sum is a whole number
 * below 2^24, and so exact. */
#include "prelude/lanes.cl"

/* Enough to cover the latency of memory, and of a multiply-add on two ports. */
#define STREAMS 4
#define CHAINS 12

HELPER void write_count(lanes count, __global float *counts)
{
#if LANES == 1
    counts[group_index() * GROUP + item_index()] = count;
#else
    counts[group_index()] = lanes_sum(count);
#endif
}

/* A work-item sets its share of its group's `floats` to 1. */
KERNEL(GROUP) fill(__global lanes *values, int floats)
{
    const int count = floats / LANES;
    for (int i = item_index(); i < count; i += GROUP) {
        values[(int64_t)group_index() * count + i] = lanes_of(1.0f);
    }
}

/* A work-item adds up that share, reading several parts of it side by side. */
KERNEL(GROUP) read_all(const __global lanes *values, int floats, __global float *counts)
{
    const int run = floats / LANES / STREAMS;
    values += (int64_t)group_index() * STREAMS * run;
    lanes sum = lanes_of(0.0f);
#pragma unroll 2
    for (int i = item_index(); i < run; i += GROUP) {
        sum += (values[i] + values[run + i]) + (values[2 * run + i] + values[3 * run + i]);
    }
    write_count(sum, counts);
}

/* A work-item takes independent chains of multiply-adds through 8 x `rounds` steps. */
KERNEL(GROUP) multiply_add(float one, int rounds, __global float *counts)
{
    lanes chains[CHAINS];
#pragma unroll
    for (int i = 0; i < CHAINS; i++) {
        chains[i] = lanes_of(one * (float)i);
    }
    for (int done = 0; done < rounds; done++) {
#pragma unroll
        for (int i = 0; i < 8 * CHAINS; i++) {
            chains[i % CHAINS] = chains[i % CHAINS] * one + one;
        }
    }
    lanes sum = lanes_of(0.0f);
#pragma unroll
    for (int i = 0; i < CHAINS; i++) {
        sum += chains[i] - (float)i;
    }
    write_count(sum, counts);
}
