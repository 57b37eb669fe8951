/* Label maps from vector files. */
#ifndef BW_IO_VECTOR_LABELS_H
#define BW_IO_VECTOR_LABELS_H

#include "host/rasters/raster.h"

#include <bandwise/files.h>

#define BW_MAX_VECTOR_NAMES 1024

/* Draws a vector file on `grid`, as int32. Names are numbered from 1 in no order, and only they
 * give the map a legend. A file of another kind leaves `facts` zeroed, and is no failure. With a
 * NULL grid, a vector file is refused. */
bw_status bw_vector_read(const char *path, const bw_read_options *options, const bw_raster *grid,
                         bw_raster *map, bw_vector_facts *facts, bw_error *error);

/* Gives the maps that were drawn their final labels, types and legends. A name takes the label that
 * it has in the other maps or the palette; the rest count on from the highest, in byte order. */
bw_status bw_vector_maps_number(bw_raster *maps, const bw_vector_facts *facts, int32_t count,
                                const bw_raster *palette, bw_arena **scratch, bw_error *error);

#endif
