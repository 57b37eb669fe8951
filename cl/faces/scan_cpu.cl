/* A work-item takes bands from the queue, and makes each tile in its own memory. It evaluates a
 * stage on runs of RUN neighbouring windows, a lane for each, and lists the runs in which any
 * survives for the next stage. A run costs about what one window would, so nothing is gathered. */
#if MOST_LANES >= 32 && defined(__AVX512BW__) && defined(__AVX512DQ__) && !WIDE
#define RUN 32
#else
#define RUN 16
#endif
#include "faces/tile_cpu.cl"

#define TILE_SPACE __private

#if WIDE
typedef VECTOR(uint, RUN) sums;
typedef VECTOR(int, RUN) flags;
#else
typedef VECTOR(ushort, RUN) sums;
typedef VECTOR(short, RUN) flags;
#endif
typedef VECTOR(int, RUN) scores;
typedef VECTOR(cell, RUN) LOOSE loose_cells;

#define load_cells(address) converted(*(const loose_cells *)(address), sums)
#define wrapped(sum) (sum)
#define add_where(score, found, weight) (converted(found, scores) ? (score) + (weight) : (score))

#if RUN == 32

HELPER flags in_subset(const __global uint *subset, sums code)
{
    const uint8 table = *(const __global loose_uint8 *)subset;
    const flags word = __builtin_ia32_permvarhi512(__builtin_astype((uint16)(table, table), flags),
                                                   __builtin_astype(code >> (sums)4, flags));
    return (__builtin_astype(word, sums) & (sums)1 << (code & (sums)15)) != (sums)0;
}

HELPER uint negative_lanes(scores values)
{
    return __builtin_ia32_cvtd2mask512(values.lo) | (uint)__builtin_ia32_cvtd2mask512(values.hi)
                                                        << 16;
}

#else

HELPER flags has_bit(sums values, ushort bit)
{
    return (values & bit) != (ushort)0;
}

/* Each bit of the code halves what is left of the subset. */
HELPER flags in_subset(const __global uint *subset, sums code)
{
    const __global ushort *table = (const __global ushort *)subset;
    sums words[16];
#pragma unroll
    for (int i = 0; i < 16; i++) {
        words[i] = table[i];
    }
#pragma unroll
    for (int i = 0; i < 15; i++) {
        const int bit = i < 8 ? 8 : i < 12 ? 4 : i < 14 ? 2 : 1, word = i % bit;
        words[word] = has_bit(code, 16 * bit) ? words[bit + word] : words[word];
    }
#pragma unroll
    for (int i = 0; i < 4; i++) {
        words[0] = has_bit(code, 1 << i) ? words[0] >> (1 << i) : words[0];
    }
    return has_bit(words[0], 1);
}

HELPER uint negative_lanes(scores values)
{
    const int8 bits = (int8)(1, 2, 4, 8, 16, 32, 64, 128);
    const int8 eight = (values.lo >> 31 & bits) | (values.hi >> 31 & bits << 8);
    const int4 four = eight.lo | eight.hi;
    return four.x | four.y | four.z | four.w;
}

#endif

#include "faces/stage.cl"

typedef struct window_run {
    ushort x, y; /* of its first corner in the tile, less the phase across */
    uint alive;  /* a bit for each window */
} window_run;

#define MOST_RUNS (TILE_COLUMNS / RUN * TILE_ROWS / (PHASES * PHASES))

/* The windows that OpenCV doesn't visit, and in bit RUN whether the next run starts with one. In a
 * stretch of rejected windows every other is visited, from the first, and skips the one after. */
HELPER ulong skipped_windows(ulong rejected, ulong first_skipped)
{
    const ulong even = 0x5555555555555555, open = rejected & ~first_skipped;
    /* An addition at its first bit clears a whole stretch. */
    const ulong from_odd = open & (open + (open & ~(open << 1) & even));
    return (open & (from_odd ^ even)) << 1 | first_skipped;
}

HELPER uint rejected_in(stage_pointer stage, const cell *tile, window_run run, int phase,
                        const int step)
{
    return negative_lanes(stage_margin(stage, tile + run.y * PITCH + run.x / step, phase, step));
}

/* Lists the runs in which a window passes every stage, and returns how many. */
HELPER int scan_lattice(stage_pointer stage, const cell *tile, tile_place place, int phase,
                        const int step, uchar *skipping, window_run *runs)
{
    const int across = windows_along(place.columns, phase, step);
    int count = 0;
    for (int y = phase; y < place.rows; y += step) {
        ulong skipped = place.left > 0 && skipping[y];
        for (int first = 0; first < across; first += RUN) {
            window_run run = {first * step, y, ~0u >> (32 - min(across - first, RUN))};
            const uint rejected = rejected_in(stage, tile, run, phase, step);
            skipped = SAMPLED ? 0 : skipped_windows(rejected, skipped);
            run.alive &= ~(rejected | (uint)skipped);
            skipped >>= RUN;
            runs[count] = run;
            count += run.alive != 0;
        }
        skipping[y] = skipped;
    }
    for (stage = next_stage(stage); stage->features > 0 && count > 0; stage = next_stage(stage)) {
        int kept = 0;
        for (int i = 0; i < count; i++) {
            window_run run = runs[i];
            run.alive &= ~rejected_in(stage, tile, run, phase, step);
            runs[kept] = run;
            kept += run.alive != 0;
        }
        count = kept;
    }
    return count;
}

KERNEL(1)
scan(const __global uchar *pyramid, const __global bw_face_layer *layers, const __global int *taps,
     const __global bw_band *bands, int band_end, const __global bw_stage_command *cascade,
     int window_width, int window_height, __global bw_tally *tally, __global bw_hit *hits, int room,
     __global cell *spill)
{
    cell tile[TILE_CELLS] __attribute__((aligned(64)));
    window_run runs[MOST_RUNS];
    uchar skipping[TILE_ROWS];
    for (int taken; (taken = atomic_add(&tally->next_band, 1)) < band_end;) {
        const bw_band band = bands[taken];
        const bw_face_layer layer = layers[band.layer];
        for (int left = 0; left < layer.columns; left += TILE_COLUMNS) {
            const tile_place place = place_tile(layer, left, band.top);
            make_tile(pyramid, taps, layer, place, place.columns + window_width - 1,
                      place.rows + window_height - 1, tile);
            for (int phase = 0; phase < PHASES; phase++) {
                const int count =
                    SAMPLED || layer.step == 2
                        ? scan_lattice(cascade, tile, place, phase, 2, skipping, runs)
                        : scan_lattice(cascade, tile, place, phase, 1, skipping, runs);
                for (int i = 0; i < count * RUN; i++) {
                    const window_run run = runs[i / RUN];
                    if (run.alive >> i % RUN & 1) {
                        record_hit(tally, hits, room, band.layer,
                                   left + run.x + phase + i % RUN * layer.step, band.top + run.y);
                    }
                }
            }
        }
    }
}
