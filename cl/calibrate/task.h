/* What the calibration kernels are told. The host includes this file too. */
#ifndef BW_CL_CALIBRATE_TASK_H
#define BW_CL_CALIBRATE_TASK_H

#ifndef KERNEL
#include <stdint.h>
#endif

/* A sample's reflectance is (stored - dark) × factor. In the table of both, a band of a line is a
 * row of blocks: the darks of some samples, then their factors. A line's bands are padded.
 * In a packed table, a block has a word for each sample: the dark in its lower half, and in the
 * upper the factor's inverse, which is 0 if the sample is invalid. */
#define BW_TABLE_SAMPLES 16
#define BW_TABLE_BLOCK (BW_TABLE_SAMPLES + BW_TABLE_SAMPLES)
#define BW_TABLE_BAND_PADDING 16

/* A CPU takes so many lines at once, of at most so many samples, and in a relay so many sums. */
#define BW_STRIP_LINES 4
#define BW_LONGEST_RUN 1024
#define BW_STAGE_SUMS 4

/* What follows the count of clipped samples in each band: the bits of the highest clipped value,
 * and how many pieces a CPU's workers have taken. */
#define BW_TALLY_HIGHEST 0
#define BW_TALLY_PIECES 1
#define BW_TALLY_EXTRAS 2

/* In floats. A table that is the same for every line, or along a line, has 0 there. */
typedef struct bw_table_strides {
    int64_t line, band, block;
} bw_table_strides;

/* One band of the result: a weighted sum over [first, end) of the bands in use. */
typedef struct bw_band_sum {
    int32_t first, end;
    int32_t weights; /* where its own start */
    int32_t band;    /* of the result */
} bw_band_sum;

typedef struct bw_calibrate_task {
    bw_table_strides table_strides;
    int64_t table_offset, result_offset;
    int64_t stored_end;               /* past the region's last sample */
    int64_t result_line, result_band; /* strides */
    int32_t lines;
    /* In the first `sums`, neither `first` nor `end` ever falls. The other bands are NaN. */
    int32_t sums, result_bands;
    int32_t scale;           /* each spectrum to 0..1 */
    float flatness;          /* a range within this share of the values is rounding */
    float ceiling;           /* stored values from here up are clipped */
    int32_t drop_clipped;    /* and then invalid */
    int32_t run, item_lines; /* the samples and lines of a work-group, or of a CPU's piece */

    /* For a CPU. */
    int32_t item_bands;     /* of a piece */
    int32_t slots;          /* the sums that a worker holds */
    int32_t scratch_floats; /* of each worker */
    int32_t streams;        /* the result is too large for the cache */
} bw_calibrate_task;

#endif
