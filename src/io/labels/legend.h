/* Classes as files store them: their order, and their form in JSON. */
#ifndef BW_IO_LEGEND_H
#define BW_IO_LEGEND_H

#include "host/rasters/raster.h"

#include <bandwise/report.h>

#include <jansson.h>

/* Whether the raster has a legend and one band, and so is written as a label map. */
bool bw_legend_is_map(const bw_raster *raster);

/* False if two have the same label. */
bool bw_legend_sort(bw_class *classes, int32_t count);

/* A list of {label, name, colour}, without the keys that a class lacks. NULL: out of memory. */
json_t *bw_legend_to_json(const bw_class *classes, int32_t count);

/* Fills as many classes as the list has entries. */
bw_status bw_legend_from_json(const char *path, json_t *list, bw_arena **arena, bw_class *classes,
                              bw_error *error);

#endif
