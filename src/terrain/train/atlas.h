/* The labelled parts of the training images, as square tiles one below another. A tile has a core
 * and the margin that the core's patterns need, so a pattern never meets an edge. */
#ifndef BW_TERRAIN_TRAIN_ATLAS_H
#define BW_TERRAIN_TRAIN_ATLAS_H

#include "host/plan.h"

#include "cl/terrain/training.h"

#include <bandwise/terrain_train.h>

enum {
    BW_ATLAS_MARGIN = BW_TERRAIN_PATTERN / 2,
    BW_ATLAS_CORE = BW_ATLAS_SIDE - 2 * BW_ATLAS_MARGIN,
    BW_ATLAS_TILE = BW_ATLAS_SIDE * BW_ATLAS_SIDE,
    BW_NO_OUTPUT = BW_MAX_CLASSES
};

typedef struct bw_atlas_tile {
    int32_t scene, row, column; /* of the core's first pixel */
    int32_t pixels;             /* that are labelled */
    uint64_t classes;           /* a bit for each */
} bw_atlas_tile;

typedef struct bw_atlas {
    const bw_scene *scenes;
    int32_t scene_count, channels;

    /* The classes as the label maps have them, in the order in which they were met. */
    int32_t class_count;
    bw_class classes[BW_MAX_CLASSES];
    uint8_t outputs[BW_MAX_CLASSES]; /* of the model, for the caller to set before filling */
    int64_t labelled_pixels;

    bw_atlas_tile *tiles;
    int64_t tile_count;
    float *values;   /* NaN where a pixel is invalid or unused, until they are scaled */
    uint8_t *labels; /* an output or BW_NO_OUTPUT for each pixel */

    /* The corners of the patterns whose centres are labelled and valid, grouped by output. */
    int32_t *corners;
    int64_t starts[BW_MAX_CLASSES + 1];
} bw_atlas;

/* Checks the scenes, finds their classes, chooses the tiles and makes room for them. */
bw_status bw_atlas_create(bw_atlas *atlas, bw_plan *plan, const bw_scene *scenes, int32_t count,
                          uint64_t seed, bw_error *error);

/* Reads the tiles, and lists the corners. */
bw_status bw_atlas_fill(bw_atlas *atlas, bw_context *context, bw_error *error);

/* Sets a model's scaling to give each channel a mean of 0 and a variance of 1. It needs a corner.
 */
void bw_atlas_measure(const bw_atlas *atlas, bw_terrain_model *model);

void bw_atlas_scale(bw_atlas *atlas, const bw_terrain_model *model);

static inline int64_t bw_atlas_floats(const bw_atlas *atlas)
{
    return atlas->tile_count * BW_ATLAS_TILE * atlas->channels;
}

static inline int64_t bw_atlas_examples(const bw_atlas *atlas, int32_t output)
{
    return atlas->starts[output + 1] - atlas->starts[output];
}

/* A bit for each output that the pattern holds. */
uint64_t bw_atlas_present(const bw_atlas *atlas, int32_t corner);

#endif
