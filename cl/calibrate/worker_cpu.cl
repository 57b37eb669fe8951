/* What the CPU's kernels share. A work-item is a worker: it has a part of `scratch`, and takes
 * pieces of the region until none is left. The file that includes this defines calibrate_piece().
 */
#include "cube/tile.cl"

#include "calibrate/terms.cl"

#include "calibrate/spans_cpu.cl"

#define CACHE_LINE_SAMPLES (512 / SAMPLE_BITS)

HELPER void fetch_samples(const __global void *first, const int count)
{
#pragma unroll
    for (int i = 0; i < count; i += CACHE_LINE_SAMPLES) {
        fetch_ahead((const __global STORED *)first + i);
    }
}

/* Any lanes past `count` repeat the last sample. */
HELPER stored_lanes load_strided(const __global STORED *first, long stride, int count)
{
    if (stride == 1 && count >= LANES) {
        return load_run(first);
    }
    stored_lanes raw;
#pragma unroll
    for (int lane = 0; lane < LANES; lane++) {
        raw[lane] = first[min(lane, count - 1) * stride];
    }
    return raw;
}

HELPER __global float *own_scratch(__global float *scratch, const bw_calibrate_task task)
{
    return scratch + (long)group_index() * task.scratch_floats;
}

typedef struct {
    int top, bottom, left, samples, first_band, end_band;
    __global float *corner; /* of the result */
} piece;

/* Pieces go down the image first, so that their part of the table stays in the cache. The last
 * worker to find none left rewinds the count for the next launch. */
HELPER bool take_piece(piece *own, CALIBRATE_PARAMETERS)
{
    __global int *taken = clipped + view.bands + BW_TALLY_PIECES;
    const int down = (task.lines + task.item_lines - 1) / task.item_lines;
    const int across = (view.samples + task.run - 1) / task.run;
    const int count = down * across * ((view.bands + task.item_bands - 1) / task.item_bands);
    const int index = atomic_add(taken, 1);
    if (index == count + group_count() - 1) {
        *taken = 0;
    }
    own->top = index % down * task.item_lines;
    own->bottom = min(own->top + task.item_lines, task.lines);
    own->left = index / down % across * task.run;
    own->samples = min(view.samples - own->left, task.run);
    own->first_band = index / down / across * task.item_bands;
    own->end_band = min(own->first_band + task.item_bands, view.bands);
    own->corner = result + task.result_offset + own->top * task.result_line + own->left;
    return index < count;
}

/* Fills the bands of the result that have no sum. */
HELPER void fill_missing_bands(const piece *own, CALIBRATE_PARAMETERS)
{
    for (int i = task.sums; own->first_band == 0 && i < task.result_bands; i++) {
        for (int line = 0; line < own->bottom - own->top; line++) {
            __global float *row =
                own->corner + line * task.result_line + sums[i].band * task.result_band;
            for (int sample = 0; sample < own->samples; sample++) {
                row[sample] = NAN;
            }
        }
    }
}

typedef struct {
    lanes highest;
    int counts[BAND_ROOM];
} clipping;

/* Counts the clipped among the first `count` lanes, and perhaps drops them. */
HELPER lanes note_clipped(clipping *seen, lanes value, int band, int count,
                          const bw_calibrate_task task)
{
    const lanes_mask over = is_clipped(value, task) & (LANE_NUMBERS < count);
    seen->counts[band] -= (int)lanes_sum(to_lanes(over));
    seen->highest = lanes_select(over, lanes_max(value, seen->highest), seen->highest);
    return lanes_select(over & -task.drop_clipped, lanes_of(NAN), value);
}

HELPER void calibrate_piece(const piece *own, clipping *seen, CALIBRATE_PARAMETERS);

KERNEL(1)
calibrate(CALIBRATE_PARAMETERS)
{
    clipping seen;
    seen.highest = 0.0f;
    for (int band = 0; band < view.bands; band++) {
        seen.counts[band] = 0;
    }
    for (piece own; take_piece(&own, CALIBRATE_ARGUMENTS);) {
        calibrate_piece(&own, &seen, CALIBRATE_ARGUMENTS);
        fill_missing_bands(&own, CALIBRATE_ARGUMENTS);
    }
    finish_streaming();
    const float peak = lanes_greatest(seen.highest);
    for (int band = 0; band < view.bands; band++) {
        if (seen.counts[band]) {
            record_clipped(clipped, band, view.bands, seen.counts[band], peak);
        }
    }
}
