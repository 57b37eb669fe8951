/* A work-item sums up the keys of BW_RUN_PIXELS pixels in a row, so that the host can draw a pixel
 * by reading these sums and then one run. */
#include "cluster/sweep.h"

/* Separate sums, so that the additions don't wait for each other. */
#define WAYS 16

HELPER void add_key(float key, float *sum, float *greatest)
{
    *sum += key;
    *greatest = key > *greatest ? key : *greatest;
}

KERNEL(GROUP)
sum_runs(const __global ushort *restrict labels, const __global float *restrict keys, int pixels,
         __global bw_run_keys *restrict runs)
{
    const int index = group_index() * GROUP + item_index();
    if (index > (pixels - 1) / BW_RUN_PIXELS) {
        return;
    }
    const int first = index * BW_RUN_PIXELS, count = min(pixels - first, BW_RUN_PIXELS);
    labels += first;
    keys += first;
    float sums[WAYS] = {0.0f}, greatest[WAYS] = {0.0f};
    int pixel = 0;
    for (; pixel + WAYS <= count; pixel += WAYS) {
#pragma unroll
        for (int i = 0; i < WAYS; i++) {
            add_key(keys[pixel + i], &sums[i], &greatest[i]);
        }
    }
    bw_run_keys run = {0.0f, 0.0f, 0};
    for (; pixel < count; pixel++) {
        add_key(keys[pixel], &run.sum, &run.greatest);
    }
#pragma unroll
    for (int i = 0; i < WAYS; i++) {
        run.sum += sums[i];
        run.greatest = greatest[i] > run.greatest ? greatest[i] : run.greatest;
    }
    for (pixel = 0; pixel < count; pixel++) {
        run.valid_pixels += labels[pixel] != BW_NO_LABEL;
    }
    runs[index] = run;
}
