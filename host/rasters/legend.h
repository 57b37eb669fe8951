/* From the device's plane indices to a map of the user's own labels. */
#ifndef BW_HOST_RASTERS_LEGEND_H
#define BW_HOST_RASTERS_LEGEND_H

#include "host/error.h"

#include <bandwise/model.h>

typedef struct bw_legend {
    int32_t count;
    bw_class classes[BW_MAX_CLASSES]; /* by plane; the names are the model's */
    int32_t no_data;
    bw_sample_type type;
} bw_legend;

/* For classes in ascending label order. */
bw_legend bw_legend_of_classes(const bw_class *classes, int32_t count);

/* Give a raster its own copy of the classes: as a map's legend, or as the names of its bands. */
bw_status bw_legend_describe_map(const bw_legend *legend, bw_raster *map, bw_error *error);
bw_status bw_legend_name_bands(const bw_legend *legend, bw_raster *probabilities, bw_error *error);

/* Fills a dense map from winners as cl/winner.h describes them. */
void bw_legend_apply(const bw_legend *legend, const uint8_t *winners, const bw_raster *map);

#endif
