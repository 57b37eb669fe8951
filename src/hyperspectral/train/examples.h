/* The training set: valid labelled pixels as standardised spectra, ordered by class. */
#ifndef BW_TRAIN_EXAMPLES_H
#define BW_TRAIN_EXAMPLES_H

#include "src/hyperspectral/train/bands.h"
#include "src/hyperspectral/train/pixels.h"

#define BW_NEVER_HELD_OUT (-1)

typedef struct bw_example {
    const float *spectrum;
    int32_t pixel; /* its place in the list */
    int32_t group, scene, region;
    int32_t fold; /* which one holds it out */
} bw_example;

typedef struct bw_examples {
    bw_example *items;
    int32_t count;
    int32_t width; /* of a spectrum, which zeros pad to a multiple of BW_LANES */
    int32_t class_count;
    int32_t class_start[BW_MAX_CLASSES + 1];
    double weights[BW_MAX_CLASSES]; /* by which each class multiplies the cost */
} bw_examples;

/* What the examples were made from, and how. */
typedef struct bw_preparation {
    int32_t labels[BW_MAX_CLASSES]; /* ascending */
    double *centre, *scale;         /* of each band in use */
    double level;
    int32_t glints; /* that were left out */
} bw_preparation;

static inline int32_t bw_class_size(const bw_examples *examples, int32_t class_index)
{
    return examples->class_start[class_index + 1] - examples->class_start[class_index];
}

/* Examples with no spectra, which is enough to deal folds. `labels` gets the classes'. */
bw_status bw_examples_arrange(const bw_pixel_list *list, int32_t labels[BW_MAX_CLASSES],
                              bw_arena **arena, bw_examples *examples, bw_error *error);

/* Drops the invalid pixels and glints from `list`, and refuses fewer than two classes among the
 * rest. */
bw_status bw_examples_create(const bw_scene *scenes, int32_t scene_count,
                             const bw_band_choice *bands, bw_pixel_list *list, bw_arena **arena,
                             bw_examples *examples, bw_preparation *preparation, bw_error *error);

/* About `wanted` examples, spread evenly over each class, sharing the spectra of `all`. No class
 * is cut to fewer than `least`. */
bw_status bw_examples_sample(const bw_examples *all, int32_t wanted, int32_t least,
                             bw_arena **arena, bw_examples *sample, bw_error *error);

/* Sets the weights that the options ask for. `labels` are the classes'. */
bw_status bw_examples_weigh(bw_examples *examples, const int32_t *labels,
                            const bw_train_options *options, bw_error *error);

#endif
