/* What a module for a file format exports as `bw_module`. Its library is large, so it is loaded
 * only for a file that needs it, and a build may lack it. */
#ifndef BW_IO_MODULE_H
#define BW_IO_MODULE_H

#include "src/io/degrees.h"
#include "src/io/formats.h"
#include "src/io/labels/vector_labels.h"

/* The functions are those of a bw_format. */
typedef struct bw_format_module {
    const char *version;
    bw_status (*examine)(const bw_file *source, bool *recognised, bw_error *error);
    bw_status (*read_raster)(const bw_file *source, const bw_read_options *options,
                             bw_arena **scratch, bw_raster *raster, bw_error *error);
    bw_status (*write_raster)(const bw_sink *sink, const bw_raster *raster, bw_error *error);
    /* As bw_vector_read(), in GDAL's module only. */
    bw_status (*read_vectors)(const char *path, const bw_read_options *options,
                              const bw_raster *grid, bw_raster *map, bw_vector_facts *facts,
                              bw_error *error);
    /* As bw_degrees_convert(), likewise. */
    bw_status (*convert_degrees)(const bw_raster *raster, bw_degrees_way way, bw_point *points,
                                 int64_t count, bool *converted, bw_error *error);
} bw_format_module;

#endif
