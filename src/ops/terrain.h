/* The terrain network at every stride-th pixel of an image, a tile of the map at a time.
 *
 * For each tile the pixels that it sees are scaled into a window, a variant computes the network's
 * outputs from that, and these become winners, probabilities and costs on the host. */
#ifndef BW_OPS_TERRAIN_H
#define BW_OPS_TERRAIN_H

#include "cl/terrain/classify/tile.h"
#include "src/models/terrain.h"
#include "src/ops/common/cube.h"

/* Dense planes on the host, of the map's size. Any may be zeroed. */
typedef struct bw_terrain_results {
    bw_raster winners;       /* as cl/winner.h describes them */
    bw_raster probabilities; /* a plane for each class */
    bw_raster costs;
} bw_terrain_results;

typedef struct bw_terrain {
    bw_step step;
    bw_cube *cube;
    const bw_terrain_model *model; /* only while it is created */
    bw_terrain_sizes sizes;
    int32_t stride;
    int64_t rows, columns; /* of the map */

    bw_terrain_tile largest, tile;
    bw_terrain_piece piece;
    bw_image window; /* with no handle unless the variant reads through the texture units */
    bw_buffer *measured, *outputs, *winners, *costs, *terms;
    const bw_kernel *fill_window, *decide;
    float class_terms[BW_MAX_CLASSES][4];
    float unknown_cost, least_cost;

    /* For the variant. */
    bw_buffer *weights[BW_TERRAIN_LAYERS], *biases[BW_TERRAIN_LAYERS];
    bw_buffer *inputs[BW_TERRAIN_LAYERS], *scratch, *queue;
} bw_terrain;

/* `cube` has the model's channels, is read once, and gets its centre here. */
bw_status bw_terrain_create(bw_terrain *terrain, bw_cube *cube, const bw_terrain_model *model,
                            int32_t stride, bw_error *error);

/* A cost is unknown + Σ weight × probability, and at least `least`. An infinite weight counts only
 * where its probability is over a half. Until this call all costs are 0. */
bw_status bw_terrain_set_costs(bw_terrain *terrain, const double *weights, double unknown,
                               double least, bw_error *error);

/* Classifies the frame that the cube's source is attached to. */
bw_status bw_terrain_run(bw_terrain *terrain, const bw_terrain_results *results, bw_error *error);

#endif
