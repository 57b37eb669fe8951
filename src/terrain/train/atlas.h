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

/* Whether a labelled pixel is the centre of a pattern, and where its label came from. */
enum { BW_FRESH_CENTRE, BW_KEPT_CENTRE, BW_NO_CENTRE };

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
    uint8_t resumed_outputs[BW_MAX_CLASSES]; /* the same for a resumed model's classes */
    int64_t labelled_pixels;

    bw_atlas_tile *tiles, *candidates; /* those of the scenes; and room to choose what is kept */
    int64_t tile_count, kept_count;    /* a resumed model's tiles follow those of the scenes */
    float *values;   /* NaN where a pixel is invalid or unused, until they are scaled */
    uint8_t *labels; /* an output or BW_NO_OUTPUT for each pixel */
    uint8_t *roles;

    /* The corners of the patterns whose centres are labelled and valid, grouped by output. In
     * each group, the fresh ones come first. */
    int32_t *corners;
    int64_t starts[BW_MAX_CLASSES + 1], fresh[BW_MAX_CLASSES];
} bw_atlas;

/* Checks the scenes, finds their classes, chooses the tiles and makes room for them. */
bw_status bw_atlas_create(bw_atlas *atlas, bw_plan *plan, const bw_scene *scenes, int32_t count,
                          int32_t kept_count, uint64_t seed, bw_error *error);

/* Brings at most so many tiles to the front, and returns how many. The classes take turns at
 * choosing, among the shuffled tiles, the next that holds them. */
int64_t bw_atlas_choose(bw_atlas_tile *tiles, int64_t count, int64_t most, int32_t classes,
                        uint64_t seed);

/* Reads the scenes' tiles, and lists the corners. */
bw_status bw_atlas_fill(bw_atlas *atlas, bw_context *context, bw_error *error);

void bw_atlas_list_corners(bw_atlas *atlas);

/* Sets a model's scaling to give each channel a mean of 0 and a variance of 1. It needs a corner.
 */
void bw_atlas_measure(const bw_atlas *atlas, bw_terrain_model *model);

void bw_atlas_scale(bw_atlas *atlas, const bw_terrain_model *model);

/* Adds a model's kept tiles to the scaled atlas. Where a scene has the same tile, its labels win.
 */
bw_status bw_atlas_recall(bw_atlas *atlas, const bw_terrain_model *resumed, bw_error *error);

/* Gives the model, which has room for them, at most so many tiles. */
void bw_atlas_keep(const bw_atlas *atlas, int64_t most, uint64_t seed, bw_terrain_model *model);

static inline int64_t bw_atlas_floats(const bw_atlas *atlas)
{
    return (atlas->tile_count + atlas->kept_count) * BW_ATLAS_TILE * atlas->channels;
}

static inline int64_t bw_atlas_examples(const bw_atlas *atlas, int32_t output)
{
    return atlas->starts[output + 1] - atlas->starts[output];
}

/* A bit for each output that the pattern holds. */
uint64_t bw_atlas_present(const bw_atlas *atlas, int32_t corner);

#endif
