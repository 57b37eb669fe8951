/* Arithmetic that variants share is written once over `lanes`: a vector of floats in a CPU variant,
 * which defines LANES as 8 or 16 before it includes this file, and one float otherwise. A mask is
 * the result of a comparison; combine masks with & and |, and negate one with lanes_not. */

#ifndef LANES
#define LANES 1
#endif

#define PASTE_EXPANDED(a, b) a##b
#define PASTE(a, b) PASTE_EXPANDED(a, b)

#if LANES == 1

typedef float lanes;
typedef int lanes_int;
typedef uint lanes_uint;
typedef int lanes_mask;

#define to_lanes(value) ((float)(value))
#define to_lanes_int(value) ((int)(value))
#define to_lanes_uint(value) ((uint)(value))
#define bits_as_lanes(bits) as_float(bits)
#define lanes_as_int(value) as_int(value)
#define lanes_as_uint(value) as_uint(value)
#define uint_as_lanes_int(bits) ((int)(bits))
#define lanes_not(mask) (!(mask))
#define lanes_select(mask, yes, no) ((mask) ? (yes) : (no))
#define lanes_any(mask) ((mask) != 0)
#define lanes_all(mask) ((mask) != 0)
#define lanes_abs(value) fabs(value)
#define lanes_load(address) (*(address))

#else

typedef PASTE(float, LANES) lanes;
typedef PASTE(int, LANES) lanes_int;
typedef PASTE(uint, LANES) lanes_uint;
typedef lanes_int lanes_mask;
typedef lanes __attribute__((aligned(4))) unaligned_lanes;

/* For reaching single lanes by a variable index. */
typedef union {
    lanes all;
    lanes_int all_int;
    float lane[LANES];
    int lane_int[LANES];
} lanes_array;

#define to_lanes(value) PASTE(convert_float, LANES)(value)
#define to_lanes_int(value) PASTE(convert_int, LANES)(value)
#define to_lanes_uint(value) PASTE(convert_uint, LANES)(value)
#define bits_as_lanes(bits) PASTE(as_float, LANES)(bits)
#define lanes_as_int(value) PASTE(as_int, LANES)(value)
#define lanes_as_uint(value) PASTE(as_uint, LANES)(value)
#define uint_as_lanes_int(bits) lanes_as_int(bits)
#define lanes_not(mask) (~(mask))
#define lanes_select(mask, yes, no) ((mask) ? (yes) : (no))
#define lanes_abs(value) bits_as_lanes(lanes_as_int(value) & 0x7fffffff)
#define lanes_load(address) (*(const __global unaligned_lanes *)(address))
#define lanes_store(address, value) (*(__global unaligned_lanes *)(address) = (value))

/* PoCL's any() and all() take a vector apart lane by lane. */
#if LANES == 16 && defined(__AVX512DQ__)
#define lanes_any(mask) (__builtin_ia32_cvtd2mask512(mask) != 0)
#define lanes_all(mask) (__builtin_ia32_cvtd2mask512(mask) == 0xffff)
#elif LANES == 8 && defined(__AVX__)
#define lanes_any(mask) (__builtin_ia32_movmskps256(as_float8(mask)) != 0)
#define lanes_all(mask) (__builtin_ia32_movmskps256(as_float8(mask)) == 255)
#else
#define lanes_any(mask) any(mask)
#define lanes_all(mask) all(mask)
#endif

/* Lane i of the result is lane chosen[i] of the value. PoCL's shuffle() goes lane by lane too. */
#if LANES == 16 && defined(__AVX512F__)
#define lanes_choose(value, chosen) __builtin_ia32_permvarsf512(value, chosen)
#elif LANES == 8 && defined(__AVX2__)
#define lanes_choose(value, chosen) __builtin_ia32_permvarsf256(value, chosen)
#else
#define lanes_choose(value, chosen) shuffle(value, lanes_as_uint(chosen))
#endif

/* PoCL's prefetch() does nothing. The address may lie outside any buffer. */
#if defined(__x86_64__) || defined(__aarch64__)
#define fetch_ahead(address) __builtin_prefetch((const void *)(ulong)(address), 0, 3)
#else
#define fetch_ahead(address)
#endif

/* Stops LLVM from merging rounds of wide shuffles, which takes three times the instructions. */
#if LANES == 16
#define keep_whole(vector) __asm__("" : "+v"(vector))
#else
#define keep_whole(vector)
#endif

#if LANES == 16

#define LANE_NUMBERS ((int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))

HELPER float lanes_sum(lanes value)
{
    const float8 eight = value.lo + value.hi;
    const float4 four = eight.lo + eight.hi;
    const float2 two = four.lo + four.hi;
    return two.x + two.y;
}

/* Leaves the even lanes of both vectors in `a` and the odd in `b`, within each quarter. */
HELPER void deal_lanes(lanes *a, lanes *b)
{
    const lanes x = *a, y = *b;
    *a = (lanes)(x.s02, y.s02, x.s46, y.s46, x.s8a, y.s8a, x.sce, y.sce);
    *b = (lanes)(x.s13, y.s13, x.s57, y.s57, x.s9b, y.s9b, x.sdf, y.sdf);
}

/* The same with whole quarters. */
HELPER void deal_quarters(lanes *a, lanes *b)
{
    const lanes x = *a, y = *b;
    *a = (lanes)(x.lo.lo, x.hi.lo, y.lo.lo, y.hi.lo);
    *b = (lanes)(x.lo.hi, x.hi.hi, y.lo.hi, y.hi.hi);
}

/* Exchanges rows and lanes of sixteen vectors: each round moves one bit of a lane's number into its
 * row's. Zen 5 runs these shuffles twice as fast as those that may take any lane. */
HELPER void lanes_transpose(lanes rows[LANES])
{
#pragma unroll
    for (int bit = 1; bit < LANES; bit *= 2) {
#pragma unroll
        for (int i = 0; i < LANES; i++) {
            keep_whole(rows[i]);
        }
#pragma unroll
        for (int pair = 0; pair < LANES / 2; pair++) {
            lanes *first = rows + pair / bit * 2 * bit + pair % bit;
            if (bit < 4) {
                deal_lanes(first, first + bit);
            } else {
                deal_quarters(first, first + bit);
            }
        }
    }
#pragma unroll
    for (int i = 0; i < LANES; i++) {
        keep_whole(rows[i]);
    }
}

#else

#define LANE_NUMBERS ((int8)(0, 1, 2, 3, 4, 5, 6, 7))

HELPER float lanes_sum(lanes value)
{
    const float4 four = value.lo + value.hi;
    const float2 two = four.lo + four.hi;
    return two.x + two.y;
}

/* Exchanges rows and lanes of eight vectors. */
HELPER void lanes_transpose(lanes rows[LANES])
{
    lanes pairs[LANES], quads[LANES];
#pragma unroll
    for (int i = 0; i < LANES; i += 2) {
        const lanes a = rows[i], b = rows[i + 1];
        pairs[i] = (float8)(a.s0, b.s0, a.s1, b.s1, a.s4, b.s4, a.s5, b.s5);
        pairs[i + 1] = (float8)(a.s2, b.s2, a.s3, b.s3, a.s6, b.s6, a.s7, b.s7);
    }
#pragma unroll
    for (int i = 0; i < 4; i++) {
        const lanes a = pairs[i / 2 * 4 + i % 2], b = pairs[i / 2 * 4 + i % 2 + 2];
        quads[2 * i] = (float8)(a.s01, b.s01, a.s45, b.s45);
        quads[2 * i + 1] = (float8)(a.s23, b.s23, a.s67, b.s67);
    }
#pragma unroll
    for (int i = 0; i < 4; i++) {
        rows[i] = (float8)(quads[i].lo, quads[i + 4].lo);
        rows[i + 4] = (float8)(quads[i].hi, quads[i + 4].hi);
    }
}

#endif

HELPER float lanes_greatest(lanes value)
{
#if LANES == 16
    const float8 eight = value.lo > value.hi ? value.lo : value.hi;
#else
    const float8 eight = value;
#endif
    const float4 four = eight.lo > eight.hi ? eight.lo : eight.hi;
    const float2 two = four.lo > four.hi ? four.lo : four.hi;
    return two.x > two.y ? two.x : two.y;
}

#endif

#define lanes_of(value) ((lanes)(value))

/* One instruction each, unlike fmin and fmax. If either is NaN they give `b`. */
HELPER lanes lanes_min(lanes a, lanes b)
{
    return lanes_select(a < b, a, b);
}

HELPER lanes lanes_max(lanes a, lanes b)
{
    return lanes_select(a > b, a, b);
}

/* For a result that overflowed, where NaN would mean no-data. */
HELPER lanes lanes_finite(lanes value)
{
    return lanes_max(lanes_min(value, lanes_of(FLT_MAX)), lanes_of(-FLT_MAX));
}
