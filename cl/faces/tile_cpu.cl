/* Makes a tile on a CPU, sixteen pixels at a time. For a step of 2, each row has its even columns
 * and then its odd ones, so that the cells of neighbouring windows lie side by side. */
#include "faces/tiles.cl"
#include "prelude/cpu_lanes.cl"

/* Vectors of any length, at any address. */
#define VECTOR(type, count) type __attribute__((ext_vector_type(count)))
#define LOOSE __attribute__((aligned(1)))
#define converted __builtin_convertvector

typedef VECTOR(cell, 16) cell16;
typedef VECTOR(cell, 8) cell8;
typedef cell16 LOOSE loose_cell16;
typedef cell8 LOOSE loose_cell8;
typedef int16 LOOSE loose_int16;
typedef uint8 LOOSE loose_uint8;
typedef ushort LOOSE loose_ushort;

#define CHUNKS (PITCH / 16)

HELPER int column_place(int column, int step)
{
    return (column & (step - 1)) * (PITCH / 2) + (column >> (step - 1));
}

HELPER void store_chunk(cell *row, int chunk, int step, cell16 cells)
{
    if (step == 1) {
        *(loose_cell16 *)(row + 16 * chunk) = cells;
    } else {
        *(loose_cell8 *)(row + 8 * chunk) = cells.even;
        *(loose_cell8 *)(row + PITCH / 2 + 8 * chunk) = cells.odd;
    }
}

#if SAMPLED

HELPER void make_tile(const __global uchar *pyramid, const __global int *taps, bw_face_layer layer,
                      tile_place place, int width, int height, cell *tile)
{
    for (int y = 0; y < height; y++) {
        const __global uchar *row = plane_row(pyramid, layer.plane, place.top + y) + place.left;
        for (int chunk = 0; 16 * chunk < width; chunk++) {
            store_chunk(tile + y * PITCH, chunk, 2,
                        *(const __global loose_cell16 *)(row + 16 * chunk));
        }
    }
}

#else

#if RUN == 32
typedef VECTOR(uchar, 32) LOOSE loose_uchar32;
typedef VECTOR(short, 32) short32;
typedef VECTOR(ushort, 32) ushort32;

/* Centred, for a signed multiplication. */
HELPER short32 blend_rows(const __global uchar *upper, const __global uchar *lower, ushort weight)
{
    const ushort32 above = converted(*(const __global loose_uchar32 *)upper, ushort32);
    const ushort32 below = converted(*(const __global loose_uchar32 *)lower, ushort32);
    return __builtin_astype(blend(above, below, weight), short32) ^ (short)SHRT_MIN;
}
#endif

/* Sixteen pixels of a layer. A byte past the row's end may be read, but has no weight. */
HELPER int16 resample(const __global uchar *upper, const __global uchar *lower, int down,
                      const __global int *taps)
{
    /* Each row is another page, which the processor doesn't fetch ahead by itself. */
    fetch_ahead(lower + 4 * (lower - upper) + (taps[0] >> 8));
    const int16 across = *(const __global loose_int16 *)taps, weights = across & 255;
#if RUN == 32
    const int first = taps[0] >> 8;
    if ((taps[15] >> 8) - first < 63) {
        const int16 places = (across >> 8) - first;
        const short32 pairs = __builtin_ia32_vpermi2varhi512(
            blend_rows(upper + first, lower + first, down),
            __builtin_astype(places | (places + 1) << 16, short32),
            blend_rows(upper + first + 32, lower + first + 32, down));
        const short32 both = __builtin_astype((256 - weights) | weights << 16, short32);
        return rounded(__builtin_ia32_pmaddwd512(pairs, both) - 256 * SHRT_MIN);
    }
#endif
    ushort16 above, below;
#pragma unroll
    for (int i = 0; i < 16; i++) {
        above[i] = *(const __global loose_ushort *)(upper + (taps[i] >> 8));
        below[i] = *(const __global loose_ushort *)(lower + (taps[i] >> 8));
    }
    const ushort16 low = 255, eight = 8, weight = (ushort)down;
    return rounded(blend(converted(blend(above & low, below & low, weight), int16),
                         converted(blend(above >> eight, below >> eight, weight), int16), weights));
}

HELPER int16 running_sums(int16 values)
{
    values += (int16)(0, values.s012, values.s3456, values.s789abcde);
    values += (int16)((int2)0, values.s01, values.s2345, values.s6789abcd);
    values += (int16)((int4)0, values.s0123, values.s456789ab);
    return values + (int16)((int8)0, values.lo);
}

HELPER void make_tile(const __global uchar *pyramid, const __global int *taps, bw_face_layer layer,
                      tile_place place, int width, int height, cell *tile)
{
    const int chunks = width / 16 + 1;
    cell16 above[CHUNKS];
    for (int chunk = 0; chunk < chunks; chunk++) {
        above[chunk] = 0;
        store_chunk(tile, chunk, layer.step, 0);
    }
    for (int y = 0; y < height; y++) {
        const int down = taps[layer.row_taps + place.top + y];
        const __global uchar *upper = plane_row(pyramid, layer.plane, down >> 8);
        const __global uchar *lower = plane_row(pyramid, layer.plane, (down >> 8) + 1);
        int16 before = 0;
        for (int chunk = 0; chunk < chunks; chunk++) {
            const int16 pixels = resample(upper, lower, down & 255,
                                          taps + layer.column_taps + place.left + 16 * chunk);
            const int16 running = running_sums(pixels);
            above[chunk] += converted(before + running - pixels, cell16);
            before += running.sf;
            store_chunk(tile + (y + 1) * PITCH, chunk, layer.step, above[chunk]);
        }
    }
}

#endif
