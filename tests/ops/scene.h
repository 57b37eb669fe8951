/* Made-up cubes in any type and layout, with the values that the product should see in them. */
#ifndef BW_TESTS_OPS_SCENE_H
#define BW_TESTS_OPS_SCENE_H

#include "host/arena.h"
#include "tests/oracles/oracles.h"

#include <bandwise/model.h>

enum scene_trait {
    SWAPPED = 1 << 0,      /* the other byte order */
    NO_DATA = 1 << 1,      /* a no-data value is declared */
    ZERO_NO_DATA = 1 << 2, /* and it is 0, which a float can also store as -0 */
    HOLES = 1 << 3,        /* some pixels have NaN, infinity or no-data in one band */
    EMPTY = 1 << 4,        /* all have */
    TWINS = 1 << 5,        /* a band repeats another, and one is constant */
    OFFSET = 1 << 6,       /* the values' spread is tiny beside their level */
    SUBSET = 1 << 7,       /* some bands are marked bad, and hold rubbish */
    GAINS = 1 << 8,        /* each band has a gain and an offset */
    WINDOW = 1 << 9,       /* the raster is part of a larger one */
    SWATH = 1 << 10,       /* with HOLES: a margin has no data in any band, and holes are many */
    LAST_SCENE_TRAIT = SWATH
};

typedef struct scene_shape {
    int32_t rows, columns, bands;
    bw_sample_type type;
    bw_interleave interleave;
    unsigned traits;
} scene_shape;

typedef struct scene {
    bw_raster raster;
    int32_t *band_indices; /* of the bands in use */
    oracle_pixels pixels;  /* their values after gain and offset */
    double *level;         /* near each one's mean */
    double *spread;        /* about its standard deviation, unless it is constant */
} scene;

/* Zeroed memory in an arena. Ends the program if there is none. */
void *fixture_array(bw_arena **arena, int64_t count, size_t size);

/* Uniform in [-1, 1). */
double random_signed(uint64_t *random);

scene scene_create(const scene_shape *shape, uint64_t *random, bw_arena **arena);

/* A model for the scene, with labels in no order, whose decision values are from doubtful to
 * beyond the clamp on probabilities. It lies in the arena. */
bw_model *scene_model(const scene *made, int32_t classes, bool probabilities, uint64_t *random,
                      bw_arena **arena);

oracle_model oracle_model_of(const bw_model *model, bw_arena **arena);

#endif
