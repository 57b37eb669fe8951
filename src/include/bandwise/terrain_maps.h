/* Maps of an overhead image by a terrain model: classes, probabilities and the cost of crossing.
 *
 * Cell (i, j) of a map is what the network says of the pattern around pixel (i × stride,
 * j × stride). So a map has the image's rows and columns divided by the stride, rounded up. Its
 * georeferencing puts the centre of each cell on the centre of that pixel. terrain.h defines the
 * network, its borders, no-data and probabilities.
 *
 * The work goes by tiles, in about 200 MB at most beside the image and the maps. The same image,
 * model, options, device and variant give the same bytes. */
#ifndef BANDWISE_TERRAIN_MAPS_H
#define BANDWISE_TERRAIN_MAPS_H

#include <bandwise/context.h>
#include <bandwise/terrain.h>

#define BW_TERRAIN_MAX_STRIDE 65536

/* No cell is cheaper, so that a longer route is never free. */
#define BW_TERRAIN_LEAST_COST 0.001
/* The bound on a finite weight's size, and on the cost of unknown terrain. */
#define BW_TERRAIN_MAX_WEIGHT 1e30

typedef struct bw_terrain_map_options {
    int32_t stride;     /* default 1 */
    bool classes;       /* default true */
    bool probabilities; /* default false */
    /* For costs, a weight for each of the model's classes; default NULL. A cell costs
     * unknown_cost + Σ weight × probability, so easy ground has a negative weight. A weight of
     * INFINITY makes a cell impassable if the probability is over a half, and otherwise adds 0. */
    const double *weights;
    double unknown_cost; /* default 1 */
} bw_terrain_map_options;

/* Dense planes. Those that the options don't ask for are zeroed. */
typedef struct bw_terrain_maps {
    bw_raster classes;       /* the model's labels, with its legend and a label for no-data */
    bw_raster probabilities; /* float32, a band for each class; NaN for no-data */
    bw_raster costs;         /* float32; NaN for no-data */
} bw_terrain_maps;

/* A plan: the kernels and buffers for one model, and images of one size, type and layout. */
typedef struct bw_terrain_mapper bw_terrain_mapper;

BW_API bw_terrain_map_options bw_terrain_map_defaults(void);

/* Plans for images like `image`, whose bands are the model's channels. It copies what it needs of
 * the model and of `options`, which may be NULL. */
BW_API bw_status bw_terrain_mapper_create(bw_context *context, const bw_terrain_model *model,
                                          const bw_raster *image,
                                          const bw_terrain_map_options *options,
                                          bw_terrain_mapper **mapper, bw_error *error);

/* Allocates the maps that a run on this image fills. A caller may instead set each one to a view of
 * its own array, of the same size and type, in BW_BSQ order. */
BW_API bw_status bw_terrain_maps_create(const bw_terrain_mapper *mapper, const bw_raster *image,
                                        bw_terrain_maps *maps, bw_error *error);

/* Maps one image. Compiles and allocates nothing. */
BW_API bw_status bw_terrain_mapper_run(bw_terrain_mapper *mapper, const bw_raster *image,
                                       const bw_terrain_maps *maps, bw_error *error);

/* Both accept NULL. */
BW_API void bw_terrain_maps_release(bw_terrain_maps *maps);
BW_API void bw_terrain_mapper_destroy(bw_terrain_mapper *mapper);

#endif
