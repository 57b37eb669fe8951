/* An autoencoder for spectra: it learns, without labels, to squeeze each into a short code.
 *
 * The network has four layers of sigmoids: bands → hidden → code → hidden → bands. A value v, after
 * gain and offset, enters as (v - low) / (high - low). Every error here is the mean squared
 * difference between values and their reconstructions, on that scale of 0 to 1.
 *
 * Bands that are marked bad, or are no-data in every pixel of the training cube, are left out. The
 * same cube, options, device, threads and variants give the same bytes. cluster.h makes class maps
 * from the codes. */
#ifndef BANDWISE_AUTOENCODER_H
#define BANDWISE_AUTOENCODER_H

#include <bandwise/files.h>

#define BW_AUTOENCODER_LAYERS 4
#define BW_MAX_CODE 1024
#define BW_MAX_HIDDEN_NEURONS 4096
#define BW_LEAST_ADAM_BATCH 32
#define BW_MAX_ADAM_BATCH 65536
#define BW_MAX_LEARNING_RATE 1000

typedef enum bw_autoencoder_optimizer {
    BW_OPTIMIZER_ADAM, /* on mini-batches */
    BW_OPTIMIZER_DELTA /* the adaptive delta rule with momentum, on all training pixels at once */
} bw_autoencoder_optimizer;

typedef struct bw_autoencoder_sizes {
    int32_t cube_bands; /* of the cubes that it is for */
    int32_t bands;      /* in use */
    int32_t hidden, code;
} bw_autoencoder_sizes;

typedef struct bw_autoencoder_layer {
    int32_t outputs, inputs;
    float *weights; /* outputs × inputs, as in PyTorch */
    float *biases;
} bw_autoencoder_layer;

/* A model comes from training, bw_autoencoder_create() or bw_autoencoder_read(). Any number of
 * threads may read one at once. */
typedef struct bw_autoencoder {
    const char *name; /* what messages call it; NULL: "the model" */
    bw_autoencoder_sizes sizes;
    int32_t *band_indices; /* those in use, ascending from 0 */
    bw_metadata metadata;  /* the training cube's wavelengths, band names and pre-processing */
    double low, high;
    double level; /* a typical value's size, by which other units are noticed; 0: unknown */
    bw_autoencoder_layer layers[BW_AUTOENCODER_LAYERS];

    double error;                     /* on its training pixels */
    int64_t iterations;               /* that it has been trained for, in all runs */
    struct bw_checkpoint *checkpoint; /* what resuming needs; may be NULL */
    struct bw_arena *owned;
} bw_autoencoder;

/* Allocates a model for the first `bands` bands and values from 0 to 1, with weights of 0. */
BW_API bw_status bw_autoencoder_create(const bw_autoencoder_sizes *sizes, bw_autoencoder **model,
                                       bw_error *error);

/* For keeping a model that belongs to a plan. The copy has no name. */
BW_API bw_status bw_autoencoder_copy(const bw_autoencoder *model, bw_autoencoder **copy,
                                     bw_error *error);

/* Checks that its bands ascend, that `low` is below `high`, and that all numbers are finite. */
BW_API bw_status bw_autoencoder_check(const bw_autoencoder *model, bw_error *error);

/* Accepts NULL. */
BW_API void bw_autoencoder_destroy(bw_autoencoder *model);

/* Models are safetensors files. See files.h for how outputs are written. */
BW_API bw_status bw_autoencoder_read(const char *path, bw_autoencoder **model, bw_error *error);
BW_API bw_status bw_autoencoder_write(const char *path, const bw_autoencoder *model,
                                      bw_error *error);
BW_API bw_status bw_outputs_write_autoencoder(bw_outputs *outputs, const char *path,
                                              const bw_autoencoder *model, bw_error *error);

/* One update. */
typedef struct bw_autoencoder_step {
    int64_t iteration; /* from 1, or on from the resumed model's */
    double error;      /* on its batch, before the update */
    double rate;       /* that it used */
} bw_autoencoder_step;

/* Writes CSV, to a path that was reserved for a document, or as a .csv raster. */
BW_API bw_status bw_outputs_write_autoencoder_log(bw_outputs *outputs, const char *path,
                                                  const bw_autoencoder_step *steps, int64_t count,
                                                  bw_error *error);

#define BW_AUTO_ITERATIONS (-1)

typedef struct bw_autoencoder_options {
    int32_t code;   /* 0, the default: 10 */
    int32_t hidden; /* 0, the default: two thirds of the bands in use */
    bw_autoencoder_optimizer optimizer;
    /* The share of the cube's pixels to train on, spread evenly; the invalid among them are left
     * out. 0, the default: all, or as many as make 2^25 values and fit the memory limit. */
    double sample;
    /* Training ends after `iterations` updates, or soon after its error falls below `error`, which
     * is 0 by default. BW_AUTO_ITERATIONS, the default, is 4000, or 100000 with such a threshold.
     */
    int32_t iterations;
    double error;
    int32_t batch; /* Adam's: a power of two; default 64 */
    double rate;   /* at the start. 0, the default: one that suits the optimiser and the bands */
    uint64_t seed;
    /* A model to go on from, which must outlive the plan. Its bands, sizes and scale are kept. With
     * its own pixels, seed, optimiser and batch, the result is that of one longer run. With others,
     * the optimiser starts afresh from its weights. */
    const bw_autoencoder *resume;
    /* Unless NULL, it is told of every update, a few at a time, on the calling thread. */
    void (*log)(void *user, const bw_autoencoder_step *step);
    void *log_user;
} bw_autoencoder_options;

/* What the latest run did. It belongs to the plan. */
typedef struct bw_autoencoder_fit {
    /* The best weights that it met. NULL if it failed, or was cancelled before training began. */
    const bw_autoencoder *model;
    int64_t pixels; /* that it trained on */
    int64_t iterations;
    bool reached;   /* the threshold */
    bool restarted; /* the resumed model's optimiser state was for other pixels or options */
} bw_autoencoder_fit;

/* A plan: the kernels and buffers for training on cubes of one size, type and layout. */
typedef struct bw_autoencoder_trainer bw_autoencoder_trainer;

BW_API bw_autoencoder_options bw_autoencoder_defaults(void);

/* Plans for cubes like `cube`. `options` may be NULL. */
BW_API bw_status bw_autoencoder_trainer_create(bw_context *context, const bw_raster *cube,
                                               const bw_autoencoder_options *options,
                                               bw_autoencoder_trainer **trainer, bw_error *error);

/* Trains from the start, and reads only the chosen pixels. After BW_CANCELLED the fit has the best
 * model so far. Compiles and allocates nothing. */
BW_API bw_status bw_autoencoder_trainer_run(bw_autoencoder_trainer *trainer, const bw_raster *cube,
                                            bw_error *error);

BW_API const bw_autoencoder_fit *
bw_autoencoder_trainer_latest_fit(const bw_autoencoder_trainer *trainer);

/* Accepts NULL. */
BW_API void bw_autoencoder_trainer_destroy(bw_autoencoder_trainer *trainer);

typedef enum bw_coding {
    /* A cube becomes uint16 planes, one for each code neuron. Their gain is 1 / 65535, an invalid
     * pixel is 0, and their names identify the model. */
    BW_ENCODE,
    /* Such codes in any type that holds them, or floats from 0 to 1, become float32 planes in the
     * training cube's units and with its metadata. An invalid pixel is NaN, and so is a band that
     * the model leaves out. */
    BW_DECODE,
    /* BW_ENCODE, which also decodes to find its error, and so takes about twice as long. */
    BW_ENCODE_WITH_ERROR
} bw_coding;

/* What the latest run of a coder found. It belongs to the plan. */
typedef struct bw_coding_facts {
    int64_t valid_pixels;
    /* Of the encoded cube, or NaN for BW_ENCODE; the model's own error for decoding, which has
     * nothing to compare. */
    double error;
    double ratio;            /* the cube's bytes over the codes' */
    double ratio_with_model; /* over the codes' and the decoder's weights' */
} bw_coding_facts;

/* A plan: the kernels and buffers for inputs of one size, type and layout. It works by regions, so
 * its own memory doesn't grow with them. */
typedef struct bw_coder bw_coder;

/* Plans for inputs like `input`. The model must outlive the plan. */
BW_API bw_status bw_coder_create(bw_context *context, const bw_autoencoder *model, bw_coding coding,
                                 const bw_raster *input, bw_coder **coder, bw_error *error);

/* Makes the raster that a run fills, with the input's georeferencing. It uses the caller's
 * `memory`, or allocates if that is NULL. Release it. */
BW_API bw_status bw_coder_result(const bw_coder *coder, const bw_raster *input, void *memory,
                                 bw_raster *result, bw_error *error);

/* Refuses a cube in other units or wavelengths than the model's, and another model's codes.
 * Compiles and allocates nothing. */
BW_API bw_status bw_coder_run(bw_coder *coder, const bw_raster *input, const bw_raster *result,
                              bw_error *error);

BW_API const bw_coding_facts *bw_coder_latest_facts(const bw_coder *coder);

/* Accepts NULL. */
BW_API void bw_coder_destroy(bw_coder *coder);

#endif
