/* Writing a raster of any strides as a dense array. */
#ifndef BW_IO_DENSE_H
#define BW_IO_DENSE_H

#include <bandwise/raster.h>

#include <stdio.h>

/* Writes the samples in their stored type and byte order. Stops early if the stream fails, which
 * its owner reports. */
bw_status bw_dense_write(const char *path, FILE *stream, const bw_raster *raster,
                         bw_interleave order, bw_error *error);

#endif
