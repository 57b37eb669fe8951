/* The input of the hyperspectral jobs, and a synthetic one. */
#ifndef BW_WORKLOADS_SCENE_H
#define BW_WORKLOADS_SCENE_H

#include "src/workloads/workload.h"

#include <bandwise/model.h>

typedef struct bw_tune_scene {
    bw_raster cube;
    const bw_model *model; /* may be NULL */
    /* Of a synthetic cube: each pixel's class in the model, row by row. Otherwise NULL. */
    const uint8_t *classes;
    const bw_raster *labels; /* of a user's cube; may be NULL */
} bw_tune_scene;

typedef struct bw_scene_recipe {
    int32_t rows, columns, bands, classes;
    bw_sample_type type; /* float32 or uint16 */
    bw_interleave interleave;
    int32_t class_vectors; /* of an RBF model; 0: a linear one */
} bw_scene_recipe;

/* A workload's functions, from a bw_scene_recipe to a bw_tune_scene. */
bw_status bw_scene_synthesise(const void *recipe, uint64_t seed, void **scene, bw_error *error);
void bw_scene_destroy(void *scene);

/* The hyperspectral jobs, in the order of their value. */
extern const bw_tune_job *const bw_scene_jobs[];
/* Those that learn from a user's cube. */
extern const bw_tune_job *const bw_autoencoder_learning_jobs[], *const bw_training_jobs[];

/* A user's cube as workloads, which point into this struct. `tune` takes only the first. */
typedef struct bw_own_scene {
    char name[384]; /* room for the longest name of a file */
    bw_tune_scene scene;
    bw_workload workloads[3];
} bw_own_scene;

bw_status bw_own_scene_describe(bw_tune_scene scene, const char *name, bw_own_scene *own,
                                bw_error *error);

#endif
