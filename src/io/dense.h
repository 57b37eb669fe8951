/* Writing a raster of any strides as a dense array. */
#ifndef BW_IO_DENSE_H
#define BW_IO_DENSE_H

#include "src/io/formats.h"

/* Writes the samples in their stored type and byte order to one of the sink's streams, and leaves
 * that after them. */
bw_status bw_dense_write(const bw_sink *sink, FILE *stream, const bw_raster *raster,
                         bw_interleave order, bw_error *error);

#endif
