/* Copying a raster into another sample type or order, without losing a value unasked. */
#ifndef BW_IO_RECAST_H
#define BW_IO_RECAST_H

#include <bandwise/raster.h>

typedef struct bw_recast {
    bw_sample_type type; /* BW_FLOAT16 only if the source has it */
    bw_interleave interleave;
    bool apply_scale; /* store stored × gain + offset, and NaN for no-data; implies `round` */
    bool round;       /* take the nearest value that the type has; one out of range still fails */
} bw_recast;

/* Makes a dense raster in this machine's byte order, which borrows the name and metadata of
 * `source` and keeps to its memory limit. BW_ERROR_DATA names the first sample that would change.
 */
bw_status bw_raster_recast(const bw_raster *source, bw_recast wanted, bw_raster *result,
                           bw_error *error);

/* A sample of a 64-bit integer type, which a double could not hold. Cast it for BW_INT64. */
uint64_t bw_raster_sample_bits(const bw_raster *raster, int64_t offset);

#endif
