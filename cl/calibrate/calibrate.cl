/* A work-item calibrates one pixel. A warp has 32 neighbours in a line, and the group's warps have
 * the same samples of neighbouring lines, so that they share one reading of the table. Bands come
 * a stage at a time, and a sum that goes on into the next stage waits in the result. */
#define STAGE_PIXELS GROUP
#define STAGE_BANDS 32
#include "cube/staging.cl"

#include "calibrate/terms.cl"

#define WARP 32
#define BATCH 8

/* Turns the pixel's stored values, of the bands in use from `first` on, into reflectances. */
HELPER void reflect(__local float *values, int first, int bands, const __global float *own_table,
                    CALIBRATE_PARAMETERS)
{
    for (int block = 0; block < bands; block += BATCH) {
        /* All loads come first, so that they are in flight together. */
        table_entry entries[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            entries[i] = table_entry_at(own_table + table_place(task, first + block + i, 0));
        }
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            if (block + i < bands) {
                float value = values[block + i];
                if (is_clipped(value, task)) {
                    record_clipped(clipped, first + block + i, view.bands, 1, value);
                    value = task.drop_clipped ? NAN : value;
                }
                values[block + i] = reflectance(value, entries[i]);
            }
        }
    }
}

/* Adds the stage to the sums from `open` on. Those that it completes enter `seen`. */
HELPER extent add_to_sums(const __local float *values, int first, int open, extent seen,
                          __global float *spectrum, CALIBRATE_PARAMETERS)
{
    const int end = first + STAGE_BANDS;
    for (int i = open; i < task.sums && sums[i].first < end; i++) {
        const bw_band_sum sum = sums[i];
        __global float *target = spectrum + sum.band * task.result_band;
        const float earlier = sum.first < first ? *target : 0.0f;
        float total = 0.0f;
        for (int band = max(sum.first, first); band < min(sum.end, end); band++) {
            total += values[band - first] * weights[sum.weights + band - sum.first];
        }
        total = finite_or_nan(earlier + total);
        *target = total;
        if (sum.end <= end) {
            seen = extent_add(seen, total);
        }
    }
    return seen;
}

HELPER void finish_spectrum(extent seen, __global float *spectrum, CALIBRATE_PARAMETERS)
{
    const float divisor = extent_divisor(seen, task);
    for (int i = task.scale ? 0 : task.sums; i < task.result_bands; i++) {
        __global float *target = spectrum + sums[i].band * task.result_band;
        *target = i < task.sums ? (*target - seen.least) / divisor : NAN;
    }
}

KERNEL(GROUP)
calibrate(CALIBRATE_PARAMETERS)
{
    LOCAL_ARRAY(stage, staged, 1);
    const int groups = (task.lines + GROUP / WARP - 1) / (GROUP / WARP);
    const int wanted_line = group_index() % groups * (GROUP / WARP) + item_index() / WARP;
    const int wanted_sample = group_index() / groups * WARP + item_index() % WARP;
    const int line = min(wanted_line, task.lines - 1);
    const int sample = min(wanted_sample, view.samples - 1);
    const bool inside = line == wanted_line && sample == wanted_sample;
    staged->offsets[item_index()] =
        view.offset + line * view.line_stride + sample * view.sample_stride;
    staged->states[item_index()] = PIXEL_COUNTED;

    __local float *values = staged->values[item_index()];
    const __global float *own_table =
        table + task.table_offset + line * task.table_strides.line + table_place(task, 0, sample);
    __global float *spectrum = result + task.result_offset + line * task.result_line + sample;
    extent seen = extent_empty();
    int open = 0;
    for (int first = 0; first < view.bands; first += STAGE_BANDS) {
        const int bands = stage_load(staged, first, CUBE_ARGUMENTS);
        if (inside) {
            reflect(values, first, bands, own_table, CALIBRATE_ARGUMENTS);
            seen = add_to_sums(values, first, open, seen, spectrum, CALIBRATE_ARGUMENTS);
        }
        while (open < task.sums && sums[open].end <= first + STAGE_BANDS) {
            open++;
        }
    }
    if (inside) {
        finish_spectrum(seen, spectrum, CALIBRATE_ARGUMENTS);
    }
}
