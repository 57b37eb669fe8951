/* Palettes, as bandwise/palette.h describes them. */
#ifndef BW_IO_PALETTE_H
#define BW_IO_PALETTE_H

#include "host/rasters/raster.h"

/* Reads one as a raster's legend; only its name and classes count. A zeroed one is "none". The
 * caller releases it, after a failure too. */
bw_status bw_palette_read(const char *name, bw_raster *palette, bw_error *error);

/* Gives a named, empty palette the classes of the CSV file of that name. */
bw_status bw_palette_read_table(bw_raster *palette, bw_error *error);

/* Gives a map a legend of its labels, with the names and colours that the palette has for them. */
bw_status bw_palette_apply_to_map(const bw_raster *palette, bw_raster *map, bw_error *error);

/* The same for several, but fails if the palette has none of their classes. */
bw_status bw_palette_apply_to_maps(const bw_raster *palette, bw_raster *maps, int32_t count,
                                   bw_error *error);

#endif
