/* The classes of a map that a job makes, and the way to it from the device's plane indices. */
#ifndef BW_HOST_RASTERS_LEGEND_H
#define BW_HOST_RASTERS_LEGEND_H

#include "host/arena.h"

#include <bandwise/raster.h>

typedef struct bw_legend {
    int32_t count;
    const bw_class *classes; /* in ascending label order, which is that of the planes */
    int32_t no_data;         /* a label that no class has */
    bw_sample_type type;     /* of the map */
} bw_legend;

/* A copy of classes and their names. NULL when memory runs out. */
bw_class *bw_classes_copy(bw_arena **arena, const bw_class *classes, int32_t count);

/* It keeps a copy of the classes, which are in ascending label order. */
bw_status bw_legend_create(bw_legend *legend, const bw_class *classes, int32_t count,
                           bw_arena **arena, bw_error *error);

/* Give a raster its own copy of the classes: as a map's legend, or as the names of its bands. */
bw_status bw_legend_describe_map(const bw_legend *legend, bw_raster *map, bw_error *error);
bw_status bw_legend_name_bands(const bw_legend *legend, bw_raster *probabilities, bw_error *error);

/* Fills a dense map from winners as cl/winner.h describes them. */
void bw_legend_apply(const bw_legend *legend, const uint8_t *winners, const bw_raster *map);

#endif
