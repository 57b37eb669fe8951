/* Training the network of terrain.h on the device, from images with sparse or full labels.
 *
 * Patterns are drawn at random around labelled pixels, and Adam lowers the squared distance of the
 * outputs from their targets. The rate rises over the first twentieth of the steps, and falls to 0
 * by the last. Then each class's threshold is set where its miss rate equals its false-alarm rate,
 * on a sample of the labelled pixels. In a label map 0 and no-data are unlabelled.
 *
 * Only the tiles of an image that have labels are read. If those are more than the device can
 * hold, or than about 8 million pixels, it learns from a seeded choice that covers every class.
 *
 * A model keeps some of those tiles, and resuming shows them beside the fresh labels. So those may
 * be few, and of one class. If it has kept none, they must have all of its classes. */
#ifndef BANDWISE_TERRAIN_TRAIN_H
#define BANDWISE_TERRAIN_TRAIN_H

#include <bandwise/terrain.h>
#include <bandwise/train.h>

#define BW_TERRAIN_MAX_BATCH 1024

typedef struct bw_terrain_train_options {
    /* A model to go on from, which is left as it is. It keeps its sizes, scaling and targets, and
     * gains an output for each new class. Classes are matched by name, then for a colour mask by
     * colour, and else by label. NULL: start afresh. */
    const bw_terrain_model *resume;
    int32_t first_maps, second_maps, hidden; /* the published sizes by default */
    bw_terrain_targets targets;
    int32_t keep; /* the most tiles in the model, if it has no more classes; 0: none; default 64 */

    int32_t patterns; /* to learn from; 0: 200 for each labelled pixel, up to a million; and at
                         least 50,000 beside kept tiles */
    int32_t batch;    /* patterns in a step; default 64 */
    double rate;      /* at its highest; 0: 0.002, or a quarter of that to resume */
    /* A class is drawn in proportion to its pixels to the power of 1 - balance. So 0 draws all
     * pixels alike, and 1 all classes. Default 0.5. */
    double balance;
    bool augment; /* show patterns in all eight flips and quarter turns; default true */
    uint64_t seed;
} bw_terrain_train_options;

typedef struct bw_terrain_class_fit {
    int64_t pixels, kept_pixels; /* from the scenes, and from the resumed model's tiles */
    double equal_error;          /* the rate of misses and of false alarms at its threshold */
    bool is_new;                 /* to the resumed model */
} bw_terrain_class_fit;

typedef struct bw_terrain_fit {
    int64_t patterns;
    int64_t pixels;         /* of the scenes: labelled, valid and in use */
    int64_t omitted_pixels; /* labelled, but no-data or in tiles for which there was no room */
    double first_cost, last_cost; /* half a pattern's squared error, at the start and the end */
    double accuracy; /* the share of the training pixels that a map gets right, from the sample */
    bw_terrain_class_fit classes[BW_MAX_CLASSES]; /* in the model's order */
} bw_terrain_fit;

typedef struct bw_terrain_trainer bw_terrain_trainer;

BW_API bw_terrain_train_options bw_terrain_train_defaults(void);

/* Each scene's `cube` is an image of 3 or 4 bands. The scenes and any model to resume must outlast
 * the plan. `options` may be NULL. */
BW_API bw_status bw_terrain_trainer_create(bw_context *context, const bw_scene *scenes,
                                           int32_t count, const bw_terrain_train_options *options,
                                           bw_terrain_trainer **trainer, bw_error *error);

/* Trains from the beginning, so every run gives the same model. */
BW_API bw_status bw_terrain_trainer_run(bw_terrain_trainer *trainer, bw_error *error);

/* The results of a run that succeeded. They belong to the plan. */
BW_API const bw_terrain_model *bw_terrain_trainer_model(const bw_terrain_trainer *trainer);
BW_API const bw_terrain_fit *bw_terrain_trainer_fit(const bw_terrain_trainer *trainer);

/* Accepts NULL. */
BW_API void bw_terrain_trainer_destroy(bw_terrain_trainer *trainer);

#endif
