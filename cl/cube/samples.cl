/* Stored samples as floats, for SAMPLE_BITS, SAMPLE_KIND, BYTE_SWAPPED and HAS_NO_DATA.
 *
 * A kernel sees each value as its distance from a centre that the host chose. The subtraction comes
 * before anything is rounded to 24 bits, so counts with a large offset keep their accuracy. */
#include "cube/view.h"
#include "prelude/lanes.cl"

#if SAMPLE_BITS == 8
#define STORED uchar
#elif SAMPLE_BITS == 16
#define STORED ushort
#elif SAMPLE_BITS == 32
#define STORED uint
#else
#define STORED ulong
#endif

#if LANES == 1
typedef STORED stored_lanes;
#else
typedef PASTE(STORED, LANES) stored_lanes;
#endif

/* How every kernel that reads a cube begins its parameters. `terms` holds each band's centre, in
 * stored units, then each band's gain. A pixel whose place in `excluded` (which may be null) is
 * not 0 has results of its own but enters no sum. */
#define CUBE_PARAMETERS                                                                            \
    const __global STORED *restrict stored, const __global int *restrict band_indices,             \
        const __global float *restrict terms, const __global uchar *restrict excluded,             \
        const bw_cube_view view
#define CUBE_ARGUMENTS stored, band_indices, terms, excluded, view

HELPER lanes_uint swap_word(lanes_uint word)
{
    return (word << 24) | ((word & 0xff00u) << 8) | ((word >> 8) & 0xff00u) | (word >> 24);
}

HELPER lanes signed_value(lanes_uint word)
{
    return to_lanes(uint_as_lanes_int(word));
}

/* `coarse` plus a signed 32-bit integer, whose upper 24 bits a float holds exactly. */
HELPER lanes add_word(lanes coarse, lanes_uint word)
{
    return (coarse + signed_value(word & 0xffffff00u)) + signed_value(word & 0xffu);
}

HELPER lanes half_value(lanes_uint word)
{
    const lanes_uint size = word & 0x7fffu;
    lanes value = bits_as_lanes((size << 13) + (112u << 23));
    value = lanes_select(size < 0x400u, signed_value(size) * 5.9604644775390625e-8f, value);
    value = lanes_select(size >= 0x7c00u, lanes_of(NAN), value);
    return lanes_select(word >= 0x8000u, -value, value);
}

/* A float64 as the sum of two floats: its leading 24 bits, and the other 29. */
HELPER lanes double_minus(lanes_uint high, lanes_uint low, lanes centre)
{
    const lanes_uint sign = high & 0x80000000u, exponent = (high >> 20) & 0x7ffu;
    const lanes leading =
        bits_as_lanes(sign | ((high << 3) - (896u << 23) & 0x7fffffffu) | (low >> 29));
    const lanes unit = bits_as_lanes(sign | ((exponent - 948u) << 23));
    const lanes rest = signed_value(low & 0x1fffffffu) * unit;
    const lanes value = (lanes_select(exponent > 896u, leading, lanes_of(0.0f)) - centre) +
                        lanes_select(exponent > 948u, rest, lanes_of(0.0f));
    return lanes_select(exponent > 1150u, lanes_of(NAN), value);
}

HELPER lanes words_minus(lanes_uint high, lanes_uint low, lanes centre)
{
#if SAMPLE_KIND == BW_SAMPLE_FLOAT && SAMPLE_BITS == 16
    return half_value(low) - centre;
#elif SAMPLE_KIND == BW_SAMPLE_FLOAT && SAMPLE_BITS == 32
    return bits_as_lanes(low) - centre;
#elif SAMPLE_KIND == BW_SAMPLE_FLOAT
    return double_minus(high, low, centre);
#elif SAMPLE_BITS < 32 && SAMPLE_KIND == BW_SAMPLE_SIGNED
    return to_lanes(uint_as_lanes_int(low << (32 - SAMPLE_BITS)) >> (32 - SAMPLE_BITS)) - centre;
#elif SAMPLE_BITS < 32
    return signed_value(low) - centre;
#elif SAMPLE_BITS == 32 && SAMPLE_KIND == BW_SAMPLE_SIGNED
    return add_word(-centre, low);
#else
    /* The low word counts as signed, so that a small negative number has no large parts. */
    const lanes upper = SAMPLE_KIND == BW_SAMPLE_SIGNED ? signed_value(high) : to_lanes(high);
    return add_word((upper + signed_value(low >> 31)) * 4294967296.0f - centre, low);
#endif
}

/* A CPU that has doubles takes a fifth of the instructions with them. */
#if LANES > 1 && SAMPLE_BITS == 64 && SAMPLE_KIND == BW_SAMPLE_FLOAT && defined(cl_khr_fp64)
#define READS_DOUBLES

HELPER lanes native_double_minus(stored_lanes raw, lanes centre)
{
#if BYTE_SWAPPED
    raw = raw << 32 | raw >> 32;
    raw = (raw & 0x0000ffff0000ffffUL) << 16 | (raw >> 16 & 0x0000ffff0000ffffUL);
    raw = (raw & 0x00ff00ff00ff00ffUL) << 8 | (raw >> 8 & 0x00ff00ff00ff00ffUL);
#endif
    typedef PASTE(double, LANES) doubles;
    return __builtin_convertvector(
        __builtin_astype(raw, doubles) - __builtin_convertvector(centre, doubles), lanes);
}
#endif

/* (sample - centre) × gain, which is not finite for a sample that is no-data. */
HELPER lanes sample_value(stored_lanes raw, lanes centre, lanes gain, const bw_cube_view view)
{
    lanes_uint low = to_lanes_uint(raw), high = low ^ low;
#if SAMPLE_BITS == 64 && BYTE_SWAPPED
    high = swap_word(low);
    low = swap_word(to_lanes_uint(raw >> 32));
#elif SAMPLE_BITS == 64
    high = to_lanes_uint(raw >> 32);
#elif BYTE_SWAPPED
    low = swap_word(low) >> (32 - SAMPLE_BITS);
#endif
#ifdef READS_DOUBLES
    const lanes value = native_double_minus(raw, centre) * gain;
#else
    const lanes value = words_minus(high, low, centre) * gain;
#endif
#if HAS_NO_DATA && SAMPLE_BITS == 64
    return lanes_select(((high & view.no_data_mask) == view.no_data_high) &
                            (low == view.no_data_low),
                        lanes_of(NAN), value);
#elif HAS_NO_DATA
    return lanes_select((low & view.no_data_mask) == view.no_data_low, lanes_of(NAN), value);
#else
    return value;
#endif
}

/* Zero while every value so far is finite, and NaN for ever after. */
HELPER lanes add_taint(lanes taint, lanes value)
{
    return value * 0.0f + taint;
}
