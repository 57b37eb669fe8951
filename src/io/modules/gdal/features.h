/* The features of a vector file, between reading and drawing. */
#ifndef BW_IO_GDAL_FEATURES_H
#define BW_IO_GDAL_FEATURES_H

#include "src/io/modules/gdal/gdal_module.h"

#include <ogr_api.h>

typedef struct bw_feature {
    OGRGeometryH shape; /* in the grid's coordinates; NULL if it has none */
    const char *text;   /* the field's value, less the blanks around it; NULL if it is empty */
    int32_t label;
} bw_feature;

typedef struct bw_features {
    bw_feature *items; /* to free(), in the file's order */
    int32_t count;
    int64_t room;
} bw_features;

/* Finds the one layer that the options mean, and the index of their field in it. */
bw_status bw_gdal_choose_layer(const char *path, GDALDatasetH dataset,
                               const bw_read_options *options, OGRLayerH *layer, int *field,
                               bw_error *error);

/* Gives the features their labels. If the values are names, the map gets a legend of them. */
bw_status bw_gdal_label_features(const char *path, bw_features *features, bw_arena **scratch,
                                 bw_raster *map, bw_error *error);

#endif
