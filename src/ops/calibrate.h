/* From stored values to finished spectra in one reading: reflectance, then weighted sums of bands,
 * which stand for every linear step at once, then scaling. A value that is made from one that is
 * invalid is NaN. The result is float32, with each line's bands one after another. */
#ifndef BW_OPS_CALIBRATE_H
#define BW_OPS_CALIBRATE_H

#include "cl/calibrate/task.h"
#include "src/ops/common/pass.h"

typedef struct bw_reflectance_table {
    bw_buffer *buffer;
    bw_table_strides strides;
    bool packed;
    /* Unless zeroed, all of its lines as rows, of which the buffer has so many at a time. */
    bw_raster host;
    int64_t buffer_lines;
} bw_reflectance_table;

/* The bands of a result, as bw_calibrate_task orders them. */
typedef struct bw_band_mix {
    bw_band_sum *sums;
    int32_t sum_count, bands;
    float *weights;
    int32_t weight_count;
    bool scale;
} bw_band_mix;

typedef struct bw_calibrate {
    bw_pass pass;
    bw_calibrate_task task; /* its `ceiling` and `drop_clipped` are the caller's to set */
    const bw_band_mix *mix;
    bw_reflectance_table table;
    bw_buffer *sums, *weights, *clipped;
    int32_t *clipped_counts; /* of each band in use, after bw_calibrate_count() */
    float highest_clipped;

    /* For a CPU. */
    int32_t workers, strip_lines;
    bw_buffer *scratch;

    /* Where the lines in hand go. */
    bw_buffer *result;
    int64_t first_line, result_offset;
    int64_t table_line; /* the first in its buffer */
} bw_calibrate;

/* The cube must be centred on 0, with no gains. The mix must outlive the step. */
bw_status bw_calibrate_create(bw_calibrate *calibrate, bw_cube *cube,
                              const bw_reflectance_table *table, const bw_band_mix *mix,
                              bw_error *error);

/* The result's size, type and strides. */
bw_raster bw_calibrate_layout(const bw_calibrate *calibrate);

/* Takes the mix's weights as they are now. Only those of sums of several bands may change. */
bw_status bw_calibrate_reweigh(bw_calibrate *calibrate, bw_error *error);

/* Starts a frame, with the device idle: forgets what was clipped. */
bw_status bw_calibrate_start(bw_calibrate *calibrate, bw_error *error);

/* The `produce` of the result's bw_supply, whose `user` is the step. */
bw_status bw_calibrate_produce(void *user, int64_t first, int64_t end, bw_buffer *buffer,
                               int64_t offset, bw_error *error);

/* Reads how many samples were clipped since the start, and waits. */
bw_status bw_calibrate_count(bw_calibrate *calibrate, bw_error *error);

#endif
