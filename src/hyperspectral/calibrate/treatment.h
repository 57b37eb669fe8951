/* What is still to be done to a cube, given what has been, what is asked for and what a model
 * needs. Whatever would be done twice, or differently from a model's training, is refused. */
#ifndef BW_CALIBRATE_TREATMENT_H
#define BW_CALIBRATE_TREATMENT_H

#include "src/hyperspectral/calibrate/lighting.h"
#include "src/hyperspectral/calibrate/recipe.h"

typedef struct bw_request {
    bw_references references;
    bw_steps steps;
    bool processed; /* the cube has been through the steps, though it doesn't say so */
    bool ignore_level;
    bool may_insist; /* the caller has such an option, so a refusal may name it */
} bw_request;

typedef struct bw_treatment {
    bw_recipe recipe; /* of the result */
    bool pending;     /* false: the cube is the result already */
    bw_lighting lighting;

    /* For bw_treatment_check_level(). NULL or 0: there is nothing to check. */
    const char *level_owner;
    bool may_insist;
    double least_level; /* of a capture in its references' units */
} bw_treatment;

/* By the request alone. Bands that the cube or its references can't supply are left out. */
bw_status bw_treatment_plan(bw_treatment *treatment, const bw_raster *cube,
                            const bw_request *request, bw_arena **arena, bw_error *error);

/* To a recipe that isn't empty, of the model or other cube called `owner`. */
bw_status bw_treatment_follow(bw_treatment *treatment, const bw_raster *cube,
                              const bw_request *request, const bw_recipe *wanted, const char *owner,
                              bw_arena **arena, bw_error *error);

/* For a cube with a record of pre-processing. */
bw_status bw_treatment_refuse_repeat(const bw_raster *cube, bw_error *error);

/* Refuses a cube whose record shows that references no longer apply to it. */
bw_status bw_treatment_check_raw(const bw_raster *cube, bw_error *error);

/* Refuses a frame in other units than the recipe started from, such as counts for reflectance,
 * or than its references. Scaling would hide that from any later check. */
bw_status bw_treatment_check_level(const bw_treatment *treatment, const bw_raster *cube,
                                   bw_error *error);

#endif
