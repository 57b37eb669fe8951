/* A work-group takes bands from the queue, and makes each tile in local memory. After the first
 * stage its items share out the surviving windows. With COMPACT they do so again after every stage,
 * and otherwise each takes its windows to the end.
 *
 * With SPILLED, a tile is too large for local memory and lies in the group's part of `spill`. Loops
 * stay rolled, or a Jetson runs out of registers. */
#include "faces/tiles.cl"

#if SPILLED
#define TILE_SPACE __global
#define tile_barrier() group_global_barrier()
#else
#define TILE_SPACE __local
#define tile_barrier() group_barrier()
#endif

typedef uint sums;
typedef int flags;
typedef int scores;

#define load_cells(address) ((sums) * (address))
#define wrapped(sum) ((cell)(sum))
#define column_place(column, step) (column)
#define in_subset(subset, code) ((flags)((subset)[(code) >> 5] >> ((code)&31) & 1))
#define add_where(score, found, weight) ((score) + (-(found) & (weight)))

#include "faces/stage.cl"

/* A window is known by its corner: row × TILE_COLUMNS + column. */
#define MOST_WINDOWS (TILE_COLUMNS * TILE_ROWS / PHASES)

HELPER int pixel_of(const __global uchar *pyramid, const __global int *taps, bw_face_layer layer,
                    int x, int y)
{
    if (SAMPLED) {
        return plane_row(pyramid, layer.plane, y)[x];
    }
    const int across = taps[layer.column_taps + x], down = taps[layer.row_taps + y];
    const int first = across >> 8, second = min(first + 1, layer.plane.width - 1);
    const __global uchar *upper = plane_row(pyramid, layer.plane, down >> 8);
    const __global uchar *lower = plane_row(pyramid, layer.plane, (down >> 8) + 1);
    return rounded(blend(blend(upper[first], lower[first], down & 255),
                         blend(upper[second], lower[second], down & 255), across & 255));
}

/* Each item replaces lines of `length` cells, and one more, by the sums of those before. */
HELPER void accumulate(TILE_SPACE cell *tile, int lines, int line_stride, int length, int stride)
{
#pragma unroll 1
    for (int line = item_index(); line < lines; line += GROUP) {
        TILE_SPACE cell *at = tile + line * line_stride;
        uint sum = 0;
        for (int i = 0; i < length; i++, at += stride) {
            const uint value = *at;
            *at = (cell)sum;
            sum += value;
        }
        *at = (cell)sum;
    }
}

HELPER void make_tile(const __global uchar *pyramid, const __global int *taps, bw_face_layer layer,
                      tile_place place, int width, int height, TILE_SPACE cell *tile)
{
#pragma unroll 1
    for (int i = item_index(); i < height * PITCH; i += GROUP) {
        if (i % PITCH < width) {
            tile[i] =
                (cell)pixel_of(pyramid, taps, layer, place.left + i % PITCH, place.top + i / PITCH);
        }
    }
    tile_barrier();
#if !SAMPLED
    accumulate(tile, height, PITCH, width, 1);
    tile_barrier();
    accumulate(tile, width + 1, 1, height, PITCH);
    tile_barrier();
#endif
}

HELPER bool passes(stage_pointer stage, const TILE_SPACE cell *tile, int window)
{
    return stage_margin(stage, tile + window / TILE_COLUMNS * PITCH + window % TILE_COLUMNS, 0,
                        1) >= 0;
}

/* Lists the windows that pass the first stage and aren't skipped. `skipping` has an entry for each
 * row, and `verdicts` for each window. */
HELPER void sift(stage_pointer stage, const TILE_SPACE cell *tile, tile_place place, int step,
                 __local ushort *verdicts, __local uchar *skipping, __local ushort *survivors,
                 __local int *count)
{
    const int row_step = SAMPLED ? 1 : step, across = TILE_COLUMNS / step;
    const int lines = windows_along(place.rows, 0, row_step);
#pragma unroll 1
    for (int i = item_index(); i < lines * across; i += GROUP) {
        const int y = i / across * row_step, x = i % across * step + (SAMPLED ? y & 1 : 0);
        verdicts[i] = x < place.columns && passes(stage, tile, y * TILE_COLUMNS + x);
    }
    tile_barrier();
#pragma unroll 1
    for (int line = item_index(); line < lines; line += GROUP) {
        bool skipped = place.left > 0 && skipping[line];
        for (int i = 0; i < across; i++) {
            const bool passed = verdicts[line * across + i] != 0;
            if (passed && !skipped) {
                survivors[atomic_add(count, 1)] =
                    (ushort)(line * row_step * TILE_COLUMNS + i * step + (SAMPLED ? line & 1 : 0));
            }
            skipped = !SAMPLED && !skipped && !passed;
        }
        skipping[line] = skipped;
    }
    tile_barrier();
}

/* Takes a window through stages [stage, end), or to the cascade's end if that comes first. */
HELPER bool survives(stage_pointer stage, stage_pointer end, const TILE_SPACE cell *tile,
                     int window)
{
    bool alive = true;
    for (; alive && stage != end && stage->features > 0; stage = next_stage(stage)) {
        alive = passes(stage, tile, window);
    }
    return alive;
}

/* Takes the first list through the later stages. The two take turns, until one stays empty. */
HELPER void finish_windows(stage_pointer cascade, const TILE_SPACE cell *tile, tile_place place,
                           int layer, __local ushort *lists, __local int *counts,
                           __global bw_tally *tally, __global bw_hit *hits, int room)
{
    stage_pointer stage = next_stage(cascade);
    int turn = 0, count = counts[0];
    do {
        const bool last = !COMPACT || stage->features == 0;
        const stage_pointer end = last ? cascade : next_stage(stage);
#pragma unroll 1
        for (int i = item_index(); i < count; i += GROUP) {
            const int window = lists[turn * MOST_WINDOWS + i];
            if (!survives(stage, end, tile, window)) {
                continue;
            }
            if (last) {
                record_hit(tally, hits, room, layer, place.left + window % TILE_COLUMNS,
                           place.top + window / TILE_COLUMNS);
            } else {
                lists[(1 - turn) * MOST_WINDOWS + atomic_add(&counts[1 - turn], 1)] =
                    (ushort)window;
            }
        }
        tile_barrier();
        count = counts[1 - turn];
        if (item_index() == 0) {
            counts[turn] = 0;
        }
        tile_barrier();
        turn = 1 - turn;
        stage = end;
    } while (count > 0);
}

KERNEL(GROUP)
scan(const __global uchar *pyramid, const __global bw_face_layer *layers, const __global int *taps,
     const __global bw_band *bands, int band_end, const __global bw_stage_command *cascade,
     int window_width, int window_height, __global bw_tally *tally, __global bw_hit *hits, int room,
     __global cell *spill)
{
    LOCAL_ARRAY(ushort, lists, 2 * MOST_WINDOWS);
    LOCAL_ARRAY(uchar, skipping, TILE_ROWS);
    LOCAL_ARRAY(int, counts, 2);
    LOCAL_ARRAY(int, taken, 1);
#if SPILLED
    __global cell *tile = spill + (int64_t)group_index() * TILE_CELLS;
#else
    LOCAL_ARRAY(cell, tile, TILE_CELLS);
#endif
    for (;;) {
        if (item_index() == 0) {
            taken[0] = atomic_add(&tally->next_band, 1);
        }
        tile_barrier();
        if (taken[0] >= band_end) {
            break;
        }
        const bw_band band = bands[taken[0]];
        const __global bw_face_layer *layer = layers + band.layer;
        for (int left = 0; left < layer->columns; left += TILE_COLUMNS) {
            const tile_place place = place_tile(*layer, left, band.top);
            if (item_index() == 0) {
                counts[0] = counts[1] = 0;
            }
            make_tile(pyramid, taps, *layer, place, place.columns + window_width - 1,
                      place.rows + window_height - 1, tile);
            sift(cascade, tile, place, layer->step, lists + MOST_WINDOWS, skipping, lists, counts);
            finish_windows(cascade, tile, place, band.layer, lists, counts, tally, hits, room);
        }
    }
}
