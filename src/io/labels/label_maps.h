/* Label maps in the form that every format writes best. */
#ifndef BW_IO_LABEL_MAPS_H
#define BW_IO_LABEL_MAPS_H

#include "src/io/labels/colour_mask.h"

/* Gives a map the narrowest of uint8, uint16 and int32, and a legend with every label in use.
 * Pixels that are no-data or whose class has an `unlabelled` colour, which may be NULL, become
 * blank. */
bw_status bw_label_map_tidy(bw_raster *map, const bw_colour_set *unlabelled, bw_error *error);

#endif
