/* The small convolutional network that tells terrain in an overhead image.
 *
 * It sees a pattern of 29 × 29 pixels around the pixel in question, and has four layers:
 *
 *     layer    reads                 through                  and gives
 *     first    channels × 29 × 29    5 × 5 kernels, stride 2  first_maps × 13 × 13
 *     second   those                 5 × 5 kernels, stride 2  second_maps × 5 × 5
 *     hidden   those                 one 5 × 5 kernel each    hidden
 *     last     those                 one weight each          an output for each class
 *
 * Every unit gives 1.7159 × tanh(2x / 3) of its weighted sum x. The image is mirrored about its
 * outermost pixels, so that row -1 is row 1, and as often as a small image needs. A channel enters
 * as (value - centre) × scale, where the value has the raster's gain and offset. A pixel that is
 * no-data in any channel enters as zeros, and gets no class.
 *
 * An output is trained towards +1 or -1. Its probability is piecewise linear: 0 at -1 and below,
 * a half at the class's threshold, and 1 at +1 and above. A map takes the class with the greatest
 * output, and the first of equals.
 *
 * Models come from bw_terrain_model_create(), bw_terrain_model_read() or training, never from the
 * caller's own allocation. Any number of threads may read a model at once. */
#ifndef BANDWISE_TERRAIN_H
#define BANDWISE_TERRAIN_H

#include <bandwise/files.h>

#define BW_TERRAIN_PATTERN 29
#define BW_TERRAIN_KERNEL 5
#define BW_TERRAIN_FIRST_SIDE 13
#define BW_TERRAIN_SECOND_SIDE 5
#define BW_TERRAIN_MAX_CHANNELS 4
#define BW_TERRAIN_MAX_FIRST_MAPS 32
#define BW_TERRAIN_MAX_SECOND_MAPS 128
#define BW_TERRAIN_MAX_HIDDEN 512
#define BW_TERRAIN_MAX_KEPT 1024
#define BW_TERRAIN_KEPT_SIDE 96
#define BW_TERRAIN_KEPT_UNIT 512

typedef struct bw_terrain_sizes {
    int32_t channels; /* 3 or 4 */
    int32_t first_maps, second_maps, hidden;
    int32_t classes; /* 2 to BW_MAX_CLASSES */
} bw_terrain_sizes;

/* Which outputs are trained towards +1. */
typedef enum bw_terrain_targets {
    BW_TERRAIN_CENTRE, /* that of the centre pixel's class */
    BW_TERRAIN_PRESENT /* those of all the classes in the pattern */
} bw_terrain_targets;

enum { BW_TERRAIN_FIRST, BW_TERRAIN_SECOND, BW_TERRAIN_HIDDEN, BW_TERRAIN_LAST, BW_TERRAIN_LAYERS };

typedef struct bw_terrain_layer {
    int32_t outputs, inputs; /* maps or units */
    int32_t side;            /* of its kernels: 5, or 1 in the last layer */
    float *weights;          /* outputs × inputs × side rows × side columns, as in PyTorch */
    float *biases;
} bw_terrain_layer;

typedef struct bw_terrain_model {
    const char *name; /* what messages call it; NULL: "the model" */
    bw_terrain_sizes sizes;
    bw_terrain_targets targets;
    bw_class *classes; /* in ascending label order, which is the order of the outputs */
    float centre[BW_TERRAIN_MAX_CHANNELS], scale[BW_TERRAIN_MAX_CHANNELS];
    bw_terrain_layer layers[BW_TERRAIN_LAYERS];
    float *thresholds; /* for each class, strictly between -1 and 1 */
    /* Square tiles of the training images, which only resuming reads. A pixel is its channels as
     * they enter, times BW_TERRAIN_KEPT_UNIT, and then its class's place from 1, or 0. That is
     * negative where the pixel is no pattern's centre. */
    int16_t *kept;
    int32_t kept_count;
    struct bw_arena *owned;
} bw_terrain_model;

/* The published network: 3 channels, 6 and 50 maps and 100 units. It has 2 classes. */
BW_API bw_terrain_sizes bw_terrain_default_sizes(void);

/* Allocates an untrained model: random weights that keep each layer's variance, labels 1, 2, ...,
 * a scale of 1 and zeros elsewhere. */
BW_API bw_status bw_terrain_model_create(const bw_terrain_sizes *sizes, uint64_t seed,
                                         bw_terrain_model **model, bw_error *error);

/* For keeping a model that belongs to a plan. The copy has no name. */
BW_API bw_status bw_terrain_model_copy(const bw_terrain_model *model, bw_terrain_model **copy,
                                       bw_error *error);

/* Checks that sizes and thresholds are in range, labels ascending and all numbers finite. */
BW_API bw_status bw_terrain_model_check(const bw_terrain_model *model, bw_error *error);

/* Refuses an image whose values are plainly in other units than a trained model's, such as 16 bits
 * for 8. It reads a few hundred pixels. Training does this itself; a mapper doesn't. */
BW_API bw_status bw_terrain_check_units(const bw_terrain_model *model, const bw_raster *image,
                                        bw_error *error);

/* Accepts NULL. */
BW_API void bw_terrain_model_destroy(bw_terrain_model *model);

/* "centre" or "present"; NULL for any other value. */
BW_API const char *bw_terrain_targets_name(bw_terrain_targets targets);

/* Models are safetensors files. See files.h for how outputs are written. */
BW_API bw_status bw_terrain_model_read(const char *path, bw_terrain_model **model, bw_error *error);
BW_API bw_status bw_terrain_model_write(const char *path, const bw_terrain_model *model,
                                        bw_error *error);
BW_API bw_status bw_outputs_write_terrain_model(bw_outputs *outputs, const char *path,
                                                const bw_terrain_model *model, bw_error *error);

#endif
